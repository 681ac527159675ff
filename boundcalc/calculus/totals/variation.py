"""How an integrand varies over a range: like powers of x, times factors that vanish, times an exponential.

A positive function is *regular*, with a finite set of indices, if for x <= y and every fixed s > 0

    (y/x)^(least index - s)  <~  g(y)/g(x)  <~  (y/x)^(greatest index + s).

The index of x^p is p. Indices add under products, and sums, minima and maxima have those of all their parts.
The log of a regular function has index 0 where it stays away from 0 (Potter's bounds).
"""

from dataclasses import dataclass, field
from itertools import product

import sympy
from sympy import E, Expr, Max, Min, S

from boundcalc.calculus.algebra import (
    add,
    divide,
    exp,
    expand,
    exponent,
    factors,
    log,
    multiply,
    negate,
    power,
    subtract,
    terms,
)
from boundcalc.calculus.regimes.splitting import at_most, decide, sign
from boundcalc.calculus.shortening.guesses import with_logs_joined
from boundcalc.calculus.totals.span import Irregular, Span
from boundcalc.derivation import Op, Relation
from boundcalc.kernel.domain import is_evidently_positive

_STRICT: tuple[tuple[int, Op], ...] = ((-1, "<"), (1, ">"))


def indices(g: Expr, span: Span) -> frozenset[Expr]:
    """Raises Irregular unless the function is proved to be regular."""
    fixed, moving = span.separate(g)
    if not span.is_nonnegative(fixed):
        raise Irregular
    each = []
    for base, k in factors(moving):
        if not span.context.is_constant(k):
            raise Irregular
        each.append([multiply(index, k) for index in _indices_of_base(base, span)])
    return frozenset(exponent(add(*choice)) for choice in product(*each))


def _indices_of_base(base: Expr, span: Span) -> frozenset[Expr]:
    if base == span.x:
        return frozenset([S.One])
    if base.is_Mul:
        return indices(base, span)
    if base.is_Add and (joined := with_logs_joined(base)) != base and not joined.is_Add:
        return indices(joined, span)
    if base.is_Add or base.func in (Min, Max):
        return frozenset().union(*(indices(part, span) for part in base.args))
    if base.func is sympy.log:
        inner = indices(argument := base.args[0], span)
        if span.throughout(base, ">~", S.One):
            return frozenset([S.Zero])
        if S.One in terms(argument):  # log(1 + v) is v, then a log
            return inner
    raise Irregular


def direction(formula: Expr, span: Span) -> int:
    """1 if it grows like a power of x, -1 if it decays like one."""
    signs = {sign(index, span.context) for index in indices(formula, span)}
    if signs not in ({1}, {-1}):
        raise Irregular
    return signs.pop()


def signed(term: Expr, span: Span, *, strictly: bool = False) -> tuple[int, Expr]:
    """The sign of the factors without x, which may take a case split, and the term with that sign removed.

    Unless `strictly`, factors that may be zero count as having either sign.
    """
    fixed, context = span.separate(term)[0], span.context
    if context.is_constant(fixed):
        found = sign(fixed, context)
    elif is_evidently_positive(fixed) or is_evidently_positive(negate(fixed)):
        found = 1 if is_evidently_positive(fixed) else -1
    elif strictly:
        found = next((way for way, op in _STRICT if decide(Relation(fixed, op, S.Zero), context)), 0)
    else:
        found = -1 if at_most(fixed, S.Zero, context) else 1
    return found, multiply(sympy.Integer(found), term)


@dataclass
class Shape:
    """constant * regular * the product of (1 - w)^k over `gaps` * exp(exponent), up to constants.

    Each w is a power c*x^q that is at most 1. With a `ceiling` N, the last factor is min(1, N*exp(exponent)).
    """

    constant: Expr = S.One
    regular: Expr = S.One
    gaps: dict[Expr, Expr] = field(default_factory=dict)
    exponent: Expr = S.Zero
    ceiling: Expr | None = None
    is_rough: bool = False  # the exponent is right only up to a constant factor, and only where it is bounded


def shape_of(f: Expr, span: Span) -> Shape:
    shape, exponents, capped = Shape(), [], []
    for base, k in factors(f):
        if w := _rough_decay(base, k, span):
            exponents.append(negate(multiply(k, w)))
            shape.is_rough = True
        elif span.varies(k) or not span.context.is_constant(k):
            exponents.append(exponent_of(base, k, span))
        elif base.func is Min and any(span.varies(k) for part in base.args for _, k in factors(part)):
            capped.append((base, k))
        else:
            _add_power(shape, base, k, span)
    if capped:
        if len(capped) > 1 or exponents:
            raise Irregular
        return _with_ceiling(shape, *capped[0], span)
    fixed, shape.exponent = split_exponent(add(*exponents), span)
    shape.constant = multiply(shape.constant, exp(fixed))
    return shape


def _rough_decay(base: Expr, k: Expr, span: Span) -> Expr | None:
    """The power w in (1 - w)^k, if k grows: that is below exp(-k*w), and of order one while k*w is."""
    if not (base.is_Add and span.varies(base)) or span.varies(k) or span.context.is_constant(k):
        return None
    w = subtract(S.One, base)
    fits = span.monomial(w) and span.is_nonnegative(w) and span.is_nonnegative(base)
    return w if fits and span.outside(k, ">>", S.One) else None


def exponent_of(base: Expr, k: Expr, span: Span) -> Expr:
    """log(base^k), once the base is proved positive."""
    if not (is_evidently_positive(base) or span.throughout(base, ">", S.Zero)):
        raise Irregular
    return multiply(k, log(base))


def split_exponent(h: Expr, span: Span) -> tuple[Expr, Expr]:
    """The terms without x, and those with it, collected by their factors with x."""
    weights: dict[Expr, list[Expr]] = {}
    for term in terms(expand(h)):
        fixed, moving = span.separate(term)
        weights.setdefault(moving, []).append(fixed)
    return add(*weights.pop(S.One, [])), add(*(multiply(add(*found), part) for part, found in weights.items()))


def _add_power(shape: Shape, base: Expr, k: Expr, span: Span) -> None:
    try:
        indices(base, span)
    except Irregular:
        base, w = _vanishing(base, span)
        if not span.throughout(w, "<=", S.One):
            raise
        if sign(k, span.context) >= 0 or not span.throughout(subtract(S.One, w), ">~", S.One):
            shape.gaps[w] = exponent(add(shape.gaps.get(w, S.Zero), k))
    fixed, moving = span.separate(power(base, k))
    shape.constant, shape.regular = multiply(shape.constant, fixed), multiply(shape.regular, moving)


def _vanishing(base: Expr, span: Span) -> tuple[Expr, Expr]:
    """(g, w) such that the base has the order of g*(1 - w) where w <= 1, for a regular g and a power w."""
    if base.func is sympy.log and span.monomial(argument := base.args[0]) and is_evidently_positive(argument):
        return log(multiply(E, argument)), power(argument, S.NegativeOne)
    if base.is_Add:
        parts = [add(*(term for term in terms(base) if span.varies(term) == side)) for side in (False, True)]
        if parts[0] != 0 and span.monomial(parts[1]):
            (first, u), (second, v) = (signed(part, span) for part in parts)
            if first * second == -1:
                return (u, divide(v, u)) if first > 0 else (v, divide(u, v))
    raise Irregular


def _with_ceiling(shape: Shape, minimum: Expr, k: Expr, span: Span) -> Shape:
    """For min(A, B*exp(h))^k, where A and B are free of x."""
    if len(minimum.args) != 2 or sign(k, span.context) <= 0:
        raise Irregular
    cap, decaying = sorted(minimum.args, key=span.varies)
    fixed, moving = span.separate(decaying)
    inner = shape_of(moving, span)
    if span.varies(cap) or inner != Shape(inner.constant, exponent=inner.exponent):
        raise Irregular
    ratio = divide(multiply(fixed, inner.constant), cap)
    if not (span.is_nonnegative(cap) and span.outside(ratio, ">=", S.One)):
        raise Irregular
    shape.constant = multiply(shape.constant, power(cap, k))
    shape.exponent, shape.ceiling = multiply(k, inner.exponent), power(ratio, k)
    return shape
