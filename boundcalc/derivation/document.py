"""The answer of `verify`: a verdict on each step of a document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from boundcalc.derivation.answer import Answer, Sentence
from boundcalc.derivation.relation import Context, Relation

if TYPE_CHECKING:
    from sympy import Expr, Symbol

StepStatus = Literal["proved", "refuted", "undecided", "unchecked", "premise"]


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Verdict:
    status: StepStatus
    message: Sentence = ()
    context: Context = field(default_factory=Context)  # what the verdict rests on
    witness: Mapping[Symbol, Expr] = field(default_factory=dict)  # of the symbols that a counterexample may choose
    repair: tuple[Relation, ...] = ()  # further assumptions under which the step is proved
    comment: str = ""  # what to put after "boundcalc:" to settle the step


@dataclass(frozen=True)
class DocumentStep:
    place: Place  # of its relation sign
    source: str  # that line of the file
    reading: Relation | None
    verdict: Verdict
    definitions: tuple[Relation, ...] = ()  # those that the step uses


@dataclass(frozen=True)
class ChainSummary:
    """A chain from end to end. It is proved when each link is proved or a premise."""

    first: Place
    last: Place
    relation: Relation
    is_proved: bool


@dataclass(frozen=True, kw_only=True)
class Verification(Answer):
    checked: tuple[DocumentStep, ...] = ()
    chains: tuple[ChainSummary, ...] = ()

    @property
    def counts(self) -> dict[StepStatus, int]:
        tally = Counter(step.verdict.status for step in self.checked)
        return {status: tally[status] for status in get_args(StepStatus)}
