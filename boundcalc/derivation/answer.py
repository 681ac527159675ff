"""The answer to a question, as plain data that every output format reads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from boundcalc.derivation.relation import Context, Relation

if TYPE_CHECKING:
    from sympy import Expr, Symbol

Status = Literal["ok", "proved", "refuted", "undecided"]

# Words and formulas in reading order, with their own spaces. Each format escapes the words and prints the formulas.
Sentence: TypeAlias = "tuple[str | Expr | Relation, ...]"


Part = TypeVar("Part")


def listed(parts: Iterable[Part], between: str = " and ") -> tuple[Part | str, ...]:
    """The parts with a word between them, as a piece of a sentence."""
    pieces: list[Part | str] = [piece for part in parts for piece in (between, part)]
    return tuple(pieces[1:])


@dataclass(frozen=True)
class Citation:
    key: str
    authors: tuple[str, ...]
    title: str
    year: int | None
    venue: str = ""
    at: str = ""  # the place in the work, such as "Theorem 3.1"


@dataclass(frozen=True)
class Step:
    """One step of an argument: a sentence, then the relations that it establishes."""

    says: Sentence
    shows: tuple[Relation, ...] = ()
    citation: Citation | None = None
    substeps: tuple[Step, ...] = ()  # the steps of one case of a split


class LazySteps(Sequence[Step]):
    """A readable argument costs more than the verdict, so it is written when it is first read."""

    def __init__(self, write: Callable[[], Iterable[Step]]) -> None:
        self._write = write

    @cached_property
    def _steps(self) -> tuple[Step, ...]:
        return tuple(self._write())

    def __getitem__(self, index: Any) -> Any:
        return self._steps[index]

    def __len__(self) -> int:
        return len(self._steps)


@dataclass(frozen=True)
class Regime:
    """The result where all of `when` holds."""

    when: tuple[Relation, ...] = ()
    value: Expr | None = None  # for `derive`, the upper bound
    lower: Expr | None = None
    value_is_exact: bool = False  # constants included, not just the order
    lower_is_exact: bool = False
    at: Mapping[Symbol, Expr] = field(default_factory=dict)  # where an optimum is reached
    hypotheses: tuple[str, ...] = ()  # those that are not about numbers, such as "Gaussian design"
    notes: tuple[Sentence, ...] = ()  # always shown: "tight", the side on which a relation holds
    steps: Sequence[Step] = ()  # shown by --explain
    extra: Mapping[str, object] = field(default_factory=dict)  # further JSON keys; formulas are printed


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a command returns. Commands with more to say (`verify`, `check`) extend it."""

    command: str
    status: Status
    title: Sentence = ()  # what the results are, in words: "Squared error of least squares"
    subject: Expr | None = None  # the left side of a displayed result: `risk(...)`, or the input of `simplify`
    reading: Sentence = ()  # the question as it was understood
    claims: tuple[Relation, ...] = ()  # for `prove`
    context: Context = field(default_factory=Context)
    defaults: tuple[Relation, ...] = ()  # the assumptions that the user did not give
    regimes: tuple[Regime, ...] = ()
    message: Sentence = ()  # why, when undecided or refuted
    witness: Mapping[Symbol, Expr] = field(default_factory=dict)  # formulas in t, parameters first
    repair: tuple[Relation, ...] = ()  # further assumptions under which a refuted claim is proved
    notes: tuple[Sentence, ...] = ()
    steps: Sequence[Step] = ()
    extra: Mapping[str, object] = field(default_factory=dict)
    seconds: float = 0.0
