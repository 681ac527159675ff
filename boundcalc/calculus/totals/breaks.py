"""Points at which an integrand changes its form: where two branches cross, or a factor vanishes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice, product
from typing import Literal

import sympy
from sympy import Add, E, Expr, Max, Min, S

from boundcalc.calculus.algebra import (
    add,
    divide,
    extremum,
    factors,
    from_factors,
    log,
    multiply,
    negate,
    power,
    rebuild,
    substitute,
    terms,
)
from boundcalc.calculus.evidence.checks import proves
from boundcalc.calculus.regimes.splitting import at_most, sign
from boundcalc.calculus.totals.span import Irregular, Span, is_open
from boundcalc.calculus.totals.variation import exponent_of, signed, split_exponent
from boundcalc.derivation import Relation
from boundcalc.kernel.domain import is_evidently_positive

_MAX_BRANCHES = 16


@dataclass(frozen=True)
class Break:
    """The integrand has the order of `before` up to the point, and of `after` from it on."""

    point: Expr
    before: Expr
    after: Expr


def find_break(f: Expr, span: Span, *, keeping: Literal["value", "point", "order"]) -> Break:
    """The first crossing of two branches.

    With "value" the pieces equal the integrand. With "order" even the point may be off by a constant factor.
    """
    for node, (u, v), without_u, without_v in _choices(f, span, keeping != "value"):
        if not (span.is_nonnegative(u) and span.is_nonnegative(v)) or 0 in (u, v):
            continue
        if crossing := _crossing(divide(u, v), span, exactly=keeping != "order"):
            point, rising, proved = crossing
            sides = [_replaced(f, node, new, span) for new in (without_u, without_v)]
            if proved or crosses_at(divide(u, v), point, 1 if rising else -1, span):
                return Break(point, *(sides if rising != (node.func is Min) else sides[::-1]))
    raise Irregular


def crosses_at(ratio: Expr, point: Expr, way: int, span: Span) -> bool:
    """Whether the ratio is bounded up to the point and bounded below from it on (for way = -1, the reverse)."""
    sides = [Relation(span.x, "<=", point), Relation(span.x, ">=", point)][::way]
    claims = [Relation(ratio, "<~", S.One), Relation(ratio, ">~", S.One)]
    return all(proves(claim, span.inside.assuming(side)) for side, claim in zip(sides, claims, strict=True))


def _replaced(f: Expr, node: Expr, new: Expr, span: Span) -> Expr:
    """Replace a sum only where that keeps the order: not inside a log or an exponent."""
    if node.func in (Min, Max):
        return substitute(f, {node: new})
    if f == node:
        return new
    if f.is_Pow and span.context.is_constant(f.exp):
        return power(_replaced(f.base, node, new, span), f.exp)
    if f.func in (sympy.Mul, Min, Max) or (f.is_Add and all(map(span.is_nonnegative, f.args))):
        return rebuild(f, (_replaced(part, node, new, span) for part in f.args))
    return f


def _choices(f: Expr, span: Span, keeps_order: bool) -> Iterator[tuple[Expr, tuple[Expr, Expr], Expr, Expr]]:
    """Innermost first: a node, two of its branches, and the node without the one and without the other."""
    if not span.varies(f):
        return
    positive = f.is_Add and all(map(span.is_nonnegative, f.args))
    passes = f.func in (sympy.Mul, Min, Max) or positive or (f.is_Pow and span.context.is_constant(f.exp))
    for part in f.args:
        yield from _choices(part, span, keeps_order and passes)
    if f.func in (Min, Max) or (positive and keeps_order):
        for pair in combinations(f.args, 2):
            first, second = (rebuild(f, (part for part in f.args if part != gone)) for gone in pair)
            yield f, pair, first, second
    elif keeps_order and f.func is sympy.log and S.One in terms(f.args[0]):
        v = add(f.args[0], S.NegativeOne)
        if span.is_nonnegative(v):
            yield f, (S.One, v), log(multiply(E, v)), v


def _crossing(ratio: Expr, span: Span, *, exactly: bool) -> tuple[Expr, bool, bool] | None:
    """Where a ratio passes 1, whether it rises, and whether that needs no proof because it is a plain power."""
    fixed, moving = span.separate(ratio)
    if not is_evidently_positive(fixed) and not span.outside(fixed, ">", S.Zero):
        return None
    if found := span.monomial(ratio):
        way = sign(found[1], span.context)
        return (power(fixed, divide(S.NegativeOne, found[1])), way > 0, True) if way else None
    if all(span.varies(k) and not span.varies(base) for base, k in factors(moving)):
        return _exponential_crossing(fixed, moving, span)
    if not exactly and (guess := _root_with_logs(ratio, span)):
        return guess[0], guess[1] > 0, False
    return None


def _exponential_crossing(fixed: Expr, moving: Expr, span: Span) -> tuple[Expr, bool, bool] | None:
    offset, h = split_exponent(add(*(exponent_of(base, k, span) for base, k in factors(moving))), span)
    if not (found := span.monomial(h)):
        return None
    (way, size), turn = signed(h, span, strictly=True), sign(found[1], span.context)
    if not way * turn:
        return None
    target = add(log(power(fixed, sympy.Integer(-way))), multiply(sympy.Integer(-way), offset))  # size = target
    if at_most(target, S.Zero, span.context):
        return S.Zero if turn > 0 else S.Infinity, way * turn > 0, True
    return power(divide(target, span.separate(size)[0]), divide(S.One, found[1])), way * turn > 0, True


def _root_with_logs(formula: Expr, span: Span) -> tuple[Expr, int] | None:
    """A guess at where c*x^q*(logs) is 1, from one step of fixed-point iteration, and the sign of q."""
    logs = from_factors((b, k) for b, k in factors(formula) if b.func is sympy.log and span.varies(b))
    if not (found := span.monomial(divide(formula, logs))) or not (way := sign(found[1], span.context)):
        return None
    root = divide(S.NegativeOne, found[1])
    return power(multiply(found[0], span.at(logs, power(found[0], root))), root), way


def level_points(formula: Expr, span: Span) -> Iterator[Expr]:
    """Guesses at where a regular function has order one, from the places where its branches do."""

    def branches(g: Expr) -> list[Expr]:
        if g.func in (Add, Min, Max) and span.varies(g):
            return [branch for part in g.args for branch in branches(part)]
        if g.is_Mul or g.is_Pow:
            choices = product(*([power(branch, k) for branch in branches(base)] for base, k in factors(g)))
            return [multiply(*choice) for choice in islice(choices, _MAX_BRANCHES)]
        return [g]

    roots = list(dict.fromkeys(found[0] for g in branches(formula) if (found := _root_with_logs(g, span))))
    yield from roots
    if len(roots) > 1:
        yield from (add(*roots), extremum(Min, *roots))


def special_points(f: Expr, span: Span) -> Iterator[Expr]:
    """Where a log or a difference of powers vanishes, or a quadratic exponent is stationary."""
    if not span.varies(f):
        return
    for part in f.args:
        yield from special_points(part, span)
    if f.func is sympy.log and (found := span.monomial(f.args[0])):
        yield power(found[0], divide(S.NegativeOne, found[1]))
    elif f.is_Add or f.func is sympy.exp:
        fixed, moving = split_exponent(f if f.is_Add else f.args[0], span)
        weights = {found[1]: found[0] for term in terms(moving) if (found := span.monomial(term))}
        if len(weights) != len(terms(moving)) or not weights:
            return
        if f.func is sympy.exp and set(weights) == {1, 2}:
            yield divide(weights[S.One], multiply(sympy.Integer(-2), weights[sympy.Integer(2)]))
        elif f.is_Add and len(weights) == 1 and fixed != 0:
            ((q, weight),) = weights.items()
            level = negate(divide(fixed, weight))
            if q == 1 or is_evidently_positive(level):
                yield power(level, divide(S.One, q))


def place(point: Expr, span: Span) -> int:
    """-1 if the point is at or below the range, 1 if it is at or above it, and 0 if it lies within."""
    if is_open(point):
        return -1 if point is S.Zero else 1
    if point == span.low or not at_most(span.low, point, span.context):
        return -1
    return int(span.high is not S.Infinity and at_most(span.high, point, span.context))
