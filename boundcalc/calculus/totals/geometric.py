"""Sums whose terms change too fast for a comparison with the integral: factorials, and exp(-4^j)."""

import sympy
from sympy import Expr, S

from boundcalc.calculus.algebra import (
    add,
    divide,
    exp,
    expand,
    factors,
    log,
    multiply,
    negate,
    power,
    rebuild,
    subtract,
)
from boundcalc.calculus.evidence.checks import proves
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.regimes.splitting import at_most, sign
from boundcalc.calculus.totals.span import Irregular, Span
from boundcalc.calculus.totals.theorems import Total
from boundcalc.calculus.totals.variation import shape_of, split_exponent
from boundcalc.derivation import Relation, Step
from boundcalc.kernel.domain import is_evidently_positive

_MAX_STEP = 8


def by_ratios(f: Expr, span: Span, steps: list[Step]) -> Expr:
    """Terms that fall or rise at least geometrically, from some fixed index on, have the order of the largest."""
    if not (span.discrete and span.throughout(f, ">", S.Zero)):
        raise Irregular
    ratio = multiply(*(_step_ratio(base, k, span) for base, k in factors(f)))
    pairs = span.between(span.low, add(span.high, S.NegativeOne))
    late = pairs.inside.assuming(Relation(span.x, ">>", S.One))
    for end, q in ((span.low, ratio), (span.high, power(ratio, S.NegativeOne))):
        if pairs.throughout(subtract(S.One, q), ">~", S.One) or (
            pairs.throughout(q, "<~", S.One) and proves(Relation(q, "<<", S.One), late)
        ):
            says = ("The ratio of successive terms is ", tidy(ratio), ", so the term at ", tidy(end), " dominates.")
            steps.append(Step(says))
            return end if end is S.Infinity else span.at(f, end)
    raise Irregular


def _step_ratio(base: Expr, k: Expr, span: Span) -> Expr:
    """The factor by which base^k changes from x to x + 1."""

    def factorial_ratio(argument: Expr) -> Expr:
        step = subtract(span.at(argument, add(span.x, S.One)), argument)
        if not (step.is_Integer and abs(step) <= _MAX_STEP):
            raise Irregular
        above = multiply(*(add(argument, sympy.Integer(i + 1)) for i in range(step)))
        return divide(above, multiply(*(add(argument, sympy.Integer(-i)) for i in range(-step))))

    if base.func is sympy.factorial and not span.varies(k):
        return power(factorial_ratio(base.args[0]), k)
    if base.func is sympy.binomial and not span.varies(k):
        top, bottom = base.args
        below = multiply(factorial_ratio(bottom), factorial_ratio(subtract(top, bottom)))
        return power(divide(factorial_ratio(top), below), k)
    return divide(span.at(whole := power(base, k), add(span.x, S.One)), whole)


def on_geometric_grid(f: Expr, span: Span, steps: list[Step], total: Total) -> Expr:
    """For g(y)*exp(-c*y^q) at y = r^x, with g regular and q > 0.

    Once c*y^q is of order one, the first term dominates. Until then each term is the integral of the function
    over y up to r*y, against dy/y.
    """
    nested = [p for _, k in factors(f) for p in k.atoms(sympy.Pow, sympy.exp) if span.varies(p.as_base_exp()[1])]
    if not (span.discrete and nested):
        raise Irregular
    base, k = min(nested, key=sympy.default_sort_key).as_base_exp()
    rate = divide(split_exponent(multiply(k, log(base)), span)[1], span.x)
    if not (span.context.is_constant(rate) and sign(rate, span.context) > 0):
        raise Irregular
    y = unused_symbol("y", span.inside, f)
    low, high = (end if end is S.Infinity else exp(multiply(rate, end)) for end in (span.low, add(span.high, S.One)))
    grid = Span(y, low, high, False, span.context)
    body = _in_powers(f, divide(log(y), rate), span)
    shape = shape_of(body, grid)
    decay = grid.monomial(negate(shape.exponent))
    if shape.gaps or shape.ceiling or shape.is_rough or not (decay and grid.is_nonnegative(decay[0])):
        raise Irregular
    if sign(decay[1], span.context) <= 0:
        raise Irregular
    steps.append(
        Step(("Put ", Relation(y, "=", tidy(exp(multiply(rate, span.x)))), ", which runs over a geometric grid."))
    )
    start = grid.at(negate(shape.exponent), low)
    if span.outside(start, ">~", S.One) or not (
        span.outside(start, "<~", S.One) or at_most(start, S.One, span.context)
    ):
        steps.append(Step(("The terms fall faster than geometrically, so the first dominates.",)))
        return span.at(f, span.low)
    return total(divide(body, y), grid)


def _in_powers(f: Expr, x: Expr, span: Span) -> Expr:
    """With x put in, and each fixed base raised to a multiple of log(y) written as a power of y."""
    if f == span.x or not span.varies(f):
        return x if f == span.x else f
    parts = [_in_powers(part, x, span) for part in f.args]
    if f.is_Pow and not span.varies(f.base) and is_evidently_positive(f.base):
        return exp(expand(multiply(parts[1], log(f.base))))
    return rebuild(f, parts)
