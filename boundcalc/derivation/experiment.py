"""The outcome of a numerical experiment, as plain data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from boundcalc.derivation.answer import Answer
from boundcalc.derivation.relation import Op, Relation

if TYPE_CHECKING:
    from sympy import Symbol

Verdict = Literal["agrees", "slack", "disagrees", "inconclusive"]


@dataclass(frozen=True)
class Measurement:
    """The mean of the repetitions at one size, with its standard error, beside the value of the bound."""

    size: int
    mean: float
    error: float
    repetitions: int
    predicted: float


@dataclass(frozen=True)
class Comparison:
    """Measurements against a bound. Slopes are those of log against log, and absent if too little was measured."""

    verdict: Verdict
    reason: str
    measurements: tuple[Measurement, ...]
    predicted_slope: float
    measured_slope: float | None = None
    interval: tuple[float, float] | None = None  # for the measured slope, at 95%
    standard_error: float | None = None  # of the slope, from sampling alone
    value_error: float | None = None  # of the mean ratio to an explicit bound, where they are too close to tell apart


@dataclass(frozen=True, kw_only=True)
class Check(Answer):
    """What `check` returns. Its one regime holds the bound that was tested."""

    comparison: Comparison
    bound: Relation  # the quantity, against the derived bound or the user's claim
    claimed: bool
    setup: str  # the truth and the design, in words
    moving: Symbol  # the size that grows
    path: tuple[Relation, ...]  # the value of every other symbol
    seed: int
    on_terminal: bool = False  # the text then includes a plot

    @property
    def verdict(self) -> Verdict:
        return self.comparison.verdict


def is_by_value(op: Op) -> bool:
    """Whether a bound with this relation has explicit constants."""
    return op in ("=", "<", "<=", ">", ">=")
