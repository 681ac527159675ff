"""The exceptions that boundcalc raises on purpose."""

from dataclasses import dataclass


class BoundcalcError(Exception):
    """The base of all of them."""


@dataclass
class InputError(BoundcalcError):
    """Bad input: the cause, and the place in a formula (`text`, `span`) or a file (`file`, `line`)."""

    message: str
    text: str | None = None
    span: tuple[int, int] | None = None
    hint: str | None = None
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line) if part is not None)
        return f"{place} {self.message}".strip()


class AmbiguousError(InputError):
    """A formula that two readers would read differently."""


class LimitError(InputError):
    """Input past a stated limit."""


class Undecided(BoundcalcError):
    """No answer could be certified; the message says what was in the way."""


class OutOfTime(BaseException):
    """The time limit passed. Not an Exception, so that no library's handler swallows it."""
