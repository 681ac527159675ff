"""The exceptions that boundcalc raises on purpose."""

import os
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


def reason_for(failure: BaseException) -> str:
    """Why a question that raised `failure` is undecided. BOUNDCALC_DEBUG raises an internal error again."""
    match failure:
        case Undecided():
            return str(failure)
        case OutOfTime():
            return "out of time; --timeout sets the limit"
        case MemoryError():
            return "out of memory"
        case RecursionError():
            return "the question is nested too deeply"
    if os.environ.get("BOUNDCALC_DEBUG"):
        raise failure
    return f"internal error ({type(failure).__name__}: {failure}); set BOUNDCALC_DEBUG=1 to see where"
