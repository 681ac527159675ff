"""Bounds on a sum or an integral, and their arithmetic."""

from dataclasses import dataclass, replace

from sympy import Expr

from boundcalc.calculus.algebra import add, multiply, negate
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.totals.span import Irregular, Span
from boundcalc.derivation import Op, Relation, Step


@dataclass(frozen=True)
class Enclosure:
    """Where `when` holds, lower <= total <= upper. They are equal for a closed form, and None where unknown."""

    lower: Expr | None = None
    upper: Expr | None = None
    steps: tuple[Step, ...] = ()
    when: tuple[Relation, ...] = ()

    @property
    def is_exact(self) -> bool:
        return self.lower is not None and self.lower == self.upper

    @property
    def is_unknown(self) -> bool:
        return self.lower is None and self.upper is None


def stated(f: Expr, span: Span, lower: Expr | None, upper: Expr | None, *says: str | Expr) -> Enclosure:
    total = span.total(f)
    if lower is not None and lower == upper:
        return Enclosure(lower, lower, (Step(says, (Relation(total, "=", tidy(lower)),)),))
    sides: tuple[tuple[Op, Expr | None], ...] = ((">=", lower), ("<=", upper))
    shows = tuple(Relation(total, op, tidy(bound)) for op, bound in sides if bound is not None)
    return Enclosure(lower, upper, (Step(says, shows),))


def scaled(found: Enclosure, factor: Expr, span: Span) -> Enclosure:
    lower, upper = (None if bound is None else multiply(factor, bound) for bound in (found.lower, found.upper))
    if found.is_exact or span.is_nonnegative(factor):
        return replace(found, lower=lower, upper=upper)
    return replace(found, lower=upper, upper=lower) if span.is_nonnegative(negate(factor)) else Enclosure()


def added(parts: list[Enclosure]) -> Enclosure:
    lowers, uppers = [part.lower for part in parts], [part.upper for part in parts]
    lower, upper = (None if None in bounds else add(*bounds) for bounds in (lowers, uppers))
    if lower is None and upper is None:
        raise Irregular
    return Enclosure(lower, upper, tuple(step for part in parts for step in part.steps))
