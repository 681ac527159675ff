"""The range of a sum or an integral, and what can be proved uniformly over it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, Integral, S, Sum, Symbol, Tuple

from boundcalc.calculus.algebra import (
    INFINITE,
    Factor,
    add,
    collected,
    factors,
    from_factors,
    outermost,
    substitute,
    subtract,
    symbols,
)
from boundcalc.calculus.evidence.checks import proves
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.regimes.splitting import at_most, decide
from boundcalc.derivation import Context, Op, Relation
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.prover import contradictory
from boundcalc.syntax.nodes import node


class Irregular(Undecided):
    """The theorem in hand does not cover the integrand. Another may."""

    def __init__(self, reason: str = "no closed form of the same order was found for a sum or an integral") -> None:
        super().__init__(reason)


@dataclass(frozen=True)
class Span:
    """`x` runs from `low` up to `high`, in steps of one if `discrete`.

    The prover takes `x` as one more variable, so its constants hold for the whole range at once.
    """

    x: Symbol
    low: Expr
    high: Expr
    discrete: bool
    context: Context

    @cached_property
    def inside(self) -> Context:
        ends = (Relation(self.x, ">=", self.low), Relation(self.x, "<=", self.high))
        evident = (S.Infinity, S.NegativeInfinity, *[S.Zero] * bool(self.x.is_positive))
        return self.context.assuming(*(end for end in ends if end.right not in evident))

    @property
    def interior(self) -> Context:
        """Where the terms must be defined: an integrand may be singular at the ends of its range."""
        if self.discrete:
            return self.inside
        ends = (Relation(self.x, ">", self.low), Relation(self.x, "<", self.high))
        return self.context.assuming(*(end for end in ends if end.right not in INFINITE))

    @property
    def length(self) -> Expr:
        """For a sum, the number of terms."""
        return add(subtract(self.high, self.low), S.One if self.discrete else S.Zero)

    def divergent(self) -> Expr:
        """The value of a total that diverges: infinite, but 0 in the regime where its range shrinks to a point."""
        is_wide = self.discrete or self.low in INFINITE or self.high in INFINITE
        return S.Infinity if is_wide or decide(Relation(self.low, "<", self.high), self.context) else S.Zero

    def between(self, low: Expr, high: Expr) -> Span:
        return replace(self, low=low, high=high)

    def throughout(self, left: Expr, op: Op, right: Expr) -> bool:
        return proves(Relation(left, op, right), self.inside, (self.x,))

    def outside(self, left: Expr, op: Op, right: Expr) -> bool:
        """Whether a relation without `x` is proved."""
        return proves(Relation(left, op, right), self.context)

    def is_nonnegative(self, formula: Expr) -> bool:
        if formula is S.Zero or formula is S.Infinity or is_evidently_positive(formula):
            return True
        return (self.throughout if self.varies(formula) else self.outside)(formula, ">=", S.Zero)

    def varies(self, formula: Expr) -> bool:
        return self.x in symbols(formula)

    def separate(self, formula: Expr) -> tuple[Expr, Expr]:
        """The factors without `x`, and those with it."""
        fixed: list[Factor] = []
        moving: list[Factor] = []
        for base, k in factors(formula):
            (moving if self.varies(base) or self.varies(k) else fixed).append((base, k))
        return from_factors(fixed), from_factors(moving)

    def monomial(self, formula: Expr) -> tuple[Expr, Expr] | None:
        """(c, q), if the formula is c*x^q for a fixed q."""
        fixed, moving = self.separate(formula)
        match factors(moving):
            case []:
                return fixed, S.Zero
            case [(self.x, q)] if self.context.is_constant(q):
                return fixed, q
        return None

    def at(self, formula: Expr, point: Expr) -> Expr:
        return substitute(formula, {self.x: point})

    def total(self, body: Expr) -> Expr:
        """The sum or integral itself, to be shown."""
        return node(
            Sum if self.discrete else Integral, tidy(body), node(Tuple, self.x, tidy(self.low), tidy(self.high))
        )


def is_open(end: Expr) -> bool:
    """Whether it is an end that a positive variable only tends to."""
    return end is S.Zero or end is S.Infinity


def span_of(total: Sum | Integral, context: Context) -> tuple[Expr, Span, int]:
    """The body, the range, and 1; or -1 for an integral that runs backwards, and 0 for an empty sum."""
    (index, low, high), body = outermost(total)
    if low.has(Sum, Integral) or high.has(Sum, Integral):
        raise Undecided("a limit of a sum or an integral is itself one")
    discrete = isinstance(total, Sum)
    if low in INFINITE or high in INFINITE:
        ordered = low is S.NegativeInfinity or high is S.Infinity
    else:
        ordered = decide(Relation(low, "<=", high), context) if discrete else at_most(low, high, context)
    empty = not ordered if discrete else low == high
    low, high = (low, high) if ordered else (high, low)
    x = unused_symbol(index.name, context, total)
    if not (
        (low is S.Zero and not discrete) or is_evidently_positive(low) or proves(Relation(low, ">", S.Zero), context)
    ):
        x = Symbol(x.name, real=True)
    return substitute(body, {index: x}), Span(x, low, high, discrete, context), 0 if empty else 1 if ordered else -1


def require_uncancelled(formula: Expr) -> None:
    """Raise Undecided if collecting the terms of a total would hide an inner one that may diverge."""
    for total in formula.atoms(Sum, Integral):
        body = outermost(total)[1]
        endless = [inner for inner in body.atoms(Sum, Integral) if isinstance(inner, Integral) or inner.has(*INFINITE)]
        if not all(collected(body).has(collected(inner)) for inner in endless):
            raise Undecided("an inner sum or integral cancels, and it may diverge")


def unshifted(end: Expr) -> Expr:
    """A limit without its whole summands: m is whole if m + 1 is."""
    rest = [part for part in end.args if not part.is_Integer] if end.is_Add else [end]
    return unshifted(rest[0]) if end.is_Add and len(rest) == 1 else end


def with_whole_limits(formula: Expr, context: Context) -> Context:
    """The limits of a sum are whole numbers, so a positive symbol that is one is at least 1."""
    ends = {unshifted(end) for total in formula.atoms(Sum) for limit in total.limits for end in limit[1:]}
    counts = sorted((end for end in ends & symbols(formula) if end.is_positive), key=str)
    missing = [at_least_one for end in counts if not proves(at_least_one := Relation(end, ">=", S.One), context)]
    if missing and contradictory(context.assuming(*missing)):
        raise InputError("the limits of a sum are whole numbers, and the assumptions leave none")
    return context.assuming(*missing)
