"""Sums and integrals with their constants: exact closed forms, or else bounds from both sides."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import sympy
from sympy import Expr, Integral, Max, Min, S, Sum

from boundcalc.calculus.algebra import (
    INFINITE,
    add,
    collected,
    derivative,
    divide,
    exp,
    expand,
    extremum,
    factors,
    multiply,
    negate,
    nodes,
    power,
    subtract,
    terms,
)
from boundcalc.calculus.enclosures.behaviour import end_value, is_defined, limit, trend, value_at
from boundcalc.calculus.enclosures.classical import classical
from boundcalc.calculus.enclosures.enclosure import Enclosure, added, scaled, stated
from boundcalc.calculus.enclosures.primitives import antiderivative, partial_sum, powers_and_exponent
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes.splitting import Split, by_regime
from boundcalc.calculus.totals.breaks import find_break, place
from boundcalc.calculus.totals.orders import Totals
from boundcalc.calculus.totals.span import Irregular, Span, is_open, require_uncancelled, span_of, with_whole_limits
from boundcalc.derivation import Context, Regime, Step

_MAX_WRITTEN_OUT = 200
_HEAD_END = sympy.Integer(8)


Method = Callable[[Expr, Span], Enclosure]  # raises Irregular if it does not apply


@lru_cache(maxsize=32)  # proof and refutation ask in turn
def enclosures(total: Sum | Integral, context: Context, method: Method | None = None) -> tuple[Enclosure, ...]:
    """Enclosures whose conditions cover the context, by the standard methods or by the one that is given."""

    def compute(regime: Context) -> Iterator[Regime]:
        found = enclosure(collected(total), regime, method)
        if found.is_unknown and not method:
            found = _divergent(collected(total), regime)
        yield Regime(value=found.upper, lower=found.lower, steps=found.steps)

    require_uncancelled(total)
    regimes = by_regime(compute, with_whole_limits(total, context))
    return tuple(Enclosure(r.lower, r.value, tuple(r.steps), r.when) for r in regimes)


def _divergent(total: Sum | Integral, context: Context) -> Enclosure:
    body, span, orientation = span_of(total, context)
    if span.discrete and span.low not in INFINITE and span.high not in INFINITE:
        return Enclosure()
    steps: list[Step] = []
    with suppress(Irregular):
        if orientation > 0 and not body.has(Sum, Integral) and Totals(steps).of(body, span) is S.Infinity:
            value = span.divergent()
            return Enclosure(value, value, tuple(steps) if value else ())
    return Enclosure()


def enclosure(total: Sum | Integral, context: Context, method: Method | None = None) -> Enclosure:
    """In one regime; it may ask for a split."""
    body, span, orientation = span_of(total, context)
    if not orientation:
        return Enclosure(S.Zero, S.Zero)
    found = enclose(body, span, method)
    return found if orientation > 0 else scaled(found, S.NegativeOne, span)


def enclose(f: Expr, span: Span, method: Method | None = None) -> Enclosure:
    """Saved certificates rest on the bounds of the standard methods. Better ones belong in `sharper.py`."""
    fixed, moving = span.separate(f)
    if moving.has(Sum, Integral):
        return Enclosure() if method else _nested(f, span)
    if not is_defined(moving, span):
        return Enclosure()
    standard = (_written_out, _classical, _closed, _even, _in_pieces, _by_integral, _termwise, _by_shape, _with_head)
    for attempt in (method,) if method else (*standard, _by_weight):
        with suppress(Irregular):
            return scaled(attempt(moving, span), fixed, span)
    return Enclosure()


# Closed forms


def _written_out(f: Expr, span: Span) -> Enclosure:
    if not (span.discrete and span.length.is_Integer and span.length <= _MAX_WRITTEN_OUT):
        raise Irregular
    value = add(*(span.at(f, add(span.low, sympy.Integer(i))) for i in range(span.length)))
    return stated(f, span, value, value, "Term by term,")


def _classical(f: Expr, span: Span) -> Enclosure:
    if (found := classical(f, span)) is None:
        raise Irregular
    return stated(f, span, found[1], found[1], f"By {found[0]},")


def _closed(f: Expr, span: Span) -> Enclosure:
    if span.discrete:
        if span.low in INFINITE:
            raise Irregular
        partial, offset = partial_sum(f, span)
        value = add(limit(partial, span.high, span), offset)
        value = min((value, expand(value)), key=nodes)
        says: tuple[str | Expr, ...] = ("The partial sums have a closed form:",)
    else:
        primitive = antiderivative(f, span)
        value = subtract(limit(primitive, span.high, span), limit(primitive, span.low, span))
        says = ("An antiderivative is ", tidy(primitive), ", so")
    return stated(f, span, value, value, *says)


def _even(f: Expr, span: Span) -> Enclosure:
    if span.discrete or span.low != negate(span.high) or span.at(f, negate(span.x)) != f:
        raise Irregular
    half = replace(span, x=sympy.Symbol(span.x.name, positive=True), low=S.Zero)
    return scaled(added([enclose(span.at(f, half.x), half)]), sympy.Integer(2), span)


def _in_pieces(f: Expr, span: Span) -> Enclosure:
    if span.discrete or not f.has(Min, Max) or not span.x.is_positive:
        raise Irregular
    found = find_break(f, span, keeping="value")
    if side := place(found.point, span):
        return enclose(found.before if side > 0 else found.after, span)
    pieces = ((found.before, span.between(span.low, found.point)), (found.after, span.between(found.point, span.high)))
    total = added([enclose(*piece) for piece in pieces])
    return replace(total, steps=(Step(("Split the range at ", tidy(found.point), ".")), *total.steps))


def _termwise(f: Expr, span: Span) -> Enclosure:
    if len(parts := terms(expand(f))) < 2:
        raise Irregular
    return added([enclose(part, span) for part in parts])


def _nested(f: Expr, span: Span) -> Enclosure:
    totals = [base for base, k in factors(f) if isinstance(base, Sum | Integral) and k == 1]
    try:
        inner = enclosure(totals[0], span.inside) if totals else Enclosure()
    except Split as split:
        if any(span.x in condition.symbols for case in split.cases for condition in case):
            return Enclosure()
        raise
    if not inner.is_exact:
        return Enclosure()
    outer = enclose(multiply(divide(f, totals[0]), inner.lower), span)
    return replace(outer, steps=(*inner.steps, *outer.steps))


# Bounds


def _by_integral(f: Expr, span: Span) -> Enclosure:
    """A monotone sum exceeds its integral by at least its smallest term and at most its largest."""
    if not span.discrete or span.low in INFINITE:
        raise Irregular
    way = trend(f, span)
    integral = added([enclose(f, replace(span, discrete=False))])
    least, most = (end_value(f, end, span) for end in (span.low, span.high)[::way])
    if span.high is S.Infinity and least is None and way < 0 and span.is_nonnegative(f):
        least = S.Zero
    found = added([integral, Enclosure(least, most)])
    series = classical(f, span.between(span.low, S.Infinity))
    if series and found.upper is not None and span.is_nonnegative(f):
        found = replace(found, upper=extremum(Min, found.upper, series[1]))
    says = f"The terms {'increase' if way > 0 else 'decrease'}, so compare the sum with the integral:"
    shown = stated(f, span, found.lower, found.upper, says)
    shown = replace(shown, steps=(*integral.steps, *shown.steps))
    with suppress(Irregular):
        if not integral.is_exact and shown.upper is not None:
            weighted = _by_weight(f, span)
            return Enclosure(shown.lower, extremum(Min, shown.upper, weighted.upper), (*shown.steps, *weighted.steps))
    return shown


def _by_weight(f: Expr, span: Span) -> Enclosure:
    """The logarithms of a product at their largest, as in the sum of sqrt(log(t)/t)."""
    base, outer = (f.base, f.exp) if f.is_Pow and f.exp.is_Rational else (f, S.One)
    if not all(span.is_nonnegative(factor) for factor, _ in factors(base)):
        raise Irregular
    parts = [power(factor, multiply(k, outer)) for factor, k in factors(base)]
    weight = multiply(*(part for part in parts if part.has(sympy.log)))
    rest = multiply(*(part for part in parts if not part.has(sympy.log)))
    if not (span.varies(weight) and span.varies(rest)):
        raise Irregular
    most = end_value(weight, span.high if trend(weight, span) > 0 else span.low, span)
    inner = enclose(rest, span)
    if most is None or inner.upper is None:
        raise Irregular
    shown = stated(f, span, None, multiply(most, inner.upper), "Take the logarithms at their largest:")
    return replace(shown, steps=(*inner.steps, *shown.steps))


def _by_shape(f: Expr, span: Span) -> Enclosure:
    if span.discrete:
        return _binomial_tail(f, span) if f.func is sympy.binomial else _geometric_tail(f, span)
    if span.high is S.Infinity:
        return _exponential_tail(f, span)
    lower = upper = None
    with suppress(Irregular):
        ends = [end_value(f, end, span) for end in (span.low, span.high)[:: trend(f, span)]]
        lower, upper = (None if end is None else multiply(span.length, end) for end in ends)
    if f.is_Pow and f.exp.is_Rational and 0 < f.exp < 1 and (inner := enclose(f.base, span).upper) is not None:
        upper = multiply(power(span.length, 1 - f.exp), power(inner, f.exp))
        return stated(f, span, lower, upper, "By monotonicity and Jensen's inequality,")
    if lower is None and upper is None:
        raise Irregular
    return stated(f, span, lower, upper, "The integrand is monotone, so")


def _exponential_tail(f: Expr, span: Span) -> Enclosure:
    """For exp(-H) with H = c*x^q and q >= 1: f/H' is above the tail, and for q = 2 Birnbaum's bound is below it."""
    g, h = powers_and_exponent(f, span)
    found = span.monomial(size := negate(h))
    if span.varies(g) or not found or is_open(span.low) or not span.x.is_positive:
        raise Irregular
    if not (
        span.outside(found[1], ">=", S.One)
        and span.outside(multiply(g, found[0]), ">", S.Zero)
        and span.is_nonnegative(g)
    ):
        raise Irregular
    slope = derivative(size, span.x)
    upper = value_at(divide(f, slope), span.low, span)
    root = power(add(multiply(slope, slope), multiply(sympy.Integer(4), derivative(slope, span.x))), S.Half)
    lower = value_at(divide(add(f, f), add(slope, root)), span.low, span) if found[1] == 2 else S.Zero
    if whole := classical(f, span.between(S.Zero, S.Infinity)):  # H(a + y) >= H(a) + H(y), and f <= g below a
        upper = extremum(Min, upper, multiply(whole[1], span.at(exp(h), span.low)))
        lower = extremum(Max, lower, subtract(whole[1], multiply(g, span.low)))
    return stated(f, span, lower, upper, "By the bounds on Mills' ratio,")


def _with_head(f: Expr, span: Span) -> Enclosure:
    """The first terms of a series one by one: the rest may be monotone although the whole is not."""
    if not (span.discrete and span.high is S.Infinity and span.low.is_Integer and span.low < _HEAD_END):
        raise Irregular
    return added([enclose(f, span.between(span.low, _HEAD_END - 1)), enclose(f, span.between(_HEAD_END, span.high))])


def _geometric_tail(f: Expr, span: Span) -> Enclosure:
    """For x^p*r^x with p >= 0, the ratio of successive terms is largest at the start."""
    g, h = powers_and_exponent(f, span)
    found = span.monomial(g)
    if not (found and span.x.is_positive and span.separate(h)[1] == span.x and all(map(span.is_nonnegative, found))):
        raise Irregular
    first = value_at(f, span.low, span)
    ratio = divide(value_at(f, add(span.low, S.One), span), first)
    if (span.low.is_Integer and span.low < _HEAD_END and span.high is S.Infinity) or not span.outside(
        ratio, "<", S.One
    ):
        raise Irregular  # for a series, its first terms give better bounds
    return stated(f, span, first, divide(first, subtract(S.One, ratio)), "By comparison with a geometric series,")


def _binomial_tail(f: Expr, span: Span) -> Enclosure:
    if f.args[1] != span.x or span.varies(top := f.args[0]):
        raise Irregular
    if not (span.outside(span.high, ">=", S.One) and span.outside(span.low, ">=", S.Zero)):
        raise Irregular
    upper = power(divide(multiply(sympy.E, top), span.high), span.high)
    lower = span.at(f, span.high)
    if span.low == 0:
        lower = power(extremum(Max, divide(top, span.high), sympy.Integer(2)), span.high)
    return stated(f, span, lower, upper, "By its last term, and by the binomial theorem,")
