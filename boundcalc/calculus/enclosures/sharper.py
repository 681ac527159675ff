"""Further bounds on sums and integrals, for claims that the standard ones leave open."""

from contextlib import suppress
from dataclasses import replace

import sympy
from sympy import Expr, Integer, S

from boundcalc.calculus.algebra import (
    INFINITE,
    add,
    derivative,
    divide,
    exp,
    factors,
    multiply,
    power,
    substitute,
    subtract,
)
from boundcalc.calculus.enclosures.behaviour import end_value, is_defined, slope_of, trend
from boundcalc.calculus.enclosures.bounds import Method, enclose
from boundcalc.calculus.enclosures.enclosure import Enclosure, added, stated
from boundcalc.calculus.enclosures.intervals import by_intervals
from boundcalc.calculus.enclosures.primitives import MAX_DEGREE, powers_and_exponent
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.totals.span import Irregular, Span, span_of


def _widened(f: Expr, span: Span, below: Expr, above: Expr) -> tuple[Expr, Span]:
    """The terms of a sum as an integrand on a wider range, where they must be defined."""
    if not span.discrete or span.low in INFINITE:
        raise Irregular
    wide = replace(span, low=subtract(span.low, below), high=add(span.high, above), discrete=False)
    f, wide, _ = span_of(wide.total(f), span.context)
    if not is_defined(f, wide):
        raise Irregular
    return f, wide


def _by_shifted_integral(f: Expr, span: Span) -> Enclosure:
    g, wide = _widened(f, span, S.One, S.Zero)
    decreases, integral = trend(g, wide) < 0, added([enclose(g, wide)])
    lower, upper = (None, integral.upper) if decreases else (integral.lower, None)
    says = (
        f"The terms {'decrease' if decreases else 'increase'}: compare each with the integral over the step before it."
    )
    return _after(integral, stated(f, span, lower, upper, says))


def _by_convexity(f: Expr, span: Span) -> Enclosure:
    """The Hermite-Hadamard inequality: the midpoint rule errs to one side, and the trapezoid rule to the other."""
    g, wide = _widened(f, span, S.Half, S.Half)
    if not is_defined(slope := slope_of(g, wide), wide):
        raise Irregular
    is_convex = trend(slope, wide) > 0
    midpoints, trapezoids = added([enclose(g, wide)]), Enclosure()
    ends = [end_value(f, end, span) for end in (span.low, span.high)]
    with suppress(Irregular):
        mean = None if None in ends else multiply(S.Half, add(*ends))
        trapezoids = added([enclose(f, replace(span, discrete=False)), Enclosure(mean, mean)])
    lower, upper = (trapezoids.lower, midpoints.upper) if is_convex else (midpoints.lower, trapezoids.upper)
    says = f"The terms are {'convex' if is_convex else 'concave'}, so by the midpoint and trapezoid rules,"
    return _after(midpoints, _after(trapezoids, stated(f, span, lower, upper, says)))


def _after(earlier: Enclosure, found: Enclosure) -> Enclosure:
    return replace(found, steps=(*earlier.steps, *found.steps))


def _by_whole_series(f: Expr, span: Span) -> Enclosure:
    """Part of the exponential series or of a binomial expansion, perhaps with a power of the index as a weight."""
    special = [(base, k) for base, k in factors(f) if base.func in (sympy.factorial, sympy.binomial)]
    if not span.discrete or len(special) != 1 or not span.outside(span.low, ">=", S.Zero):
        raise Irregular
    [(base, k)], r = special, unused_symbol("r", span.inside, f)
    if base.func is sympy.factorial and (base.args[0], k) == (span.x, -1):
        name, whole, last = "the exponential series", exp(r), S.Infinity
    elif _is_binomial(base, span) and k == 1:
        name, whole, last = "the binomial theorem", power(add(S.One, r), base.args[0]), base.args[0]
    else:
        raise Irregular
    c, degree, ratio = _weights(divide(f, power(base, k)), span)
    if degree and span.high != last and last is not S.Infinity:  # the top need not be whole then
        raise Irregular
    for _ in range(degree):
        whole = multiply(r, derivative(whole, r))
    has_head = span.low.is_Integer and span.low <= MAX_DEGREE
    head = [span.at(f, Integer(j)) for j in range(span.low if has_head else 0)]
    value = subtract(multiply(c, substitute(whole, {r: ratio})), add(*head))
    if has_head and span.high == last:
        return stated(f, span, value, value, f"By {name},")
    return stated(f, span, span.at(f, span.low), value, f"No term is negative, so by {name},")


def _weights(f: Expr, span: Span) -> tuple[Expr, int, Expr]:
    """(c, m, r), if f is c*x^m*r^x with a whole m, and c and r positive."""
    g, h = powers_and_exponent(f, span)
    found, rate = span.monomial(g), divide(h, span.x)
    if not (found and found[1].is_Integer and 0 <= found[1] <= MAX_DEGREE) or span.varies(rate):
        raise Irregular
    if not all(span.outside(part, ">", S.Zero) for part in (found[0], exp(rate))):
        raise Irregular
    return found[0], int(found[1]), exp(rate)


def _is_binomial(f: Expr, span: Span) -> bool:
    """Whether it is binomial(n, x), with n beyond the range."""
    is_alike = f.func is sympy.binomial and f.args[1] == span.x and not span.varies(f.args[0])
    return bool(is_alike and span.high not in INFINITE and span.outside(span.high, "<=", f.args[0]))


def _by_counting(f: Expr, span: Span) -> Enclosure:
    """There are no more sets of 1 to d out of n things than lists of d of them. It holds for a real n >= d too."""
    if not (span.discrete and _is_binomial(f, span) and span.outside(span.low, ">=", S.Zero)):
        raise Irregular
    top = f.args[0]
    if not span.outside(span.high, ">=", S.One):
        upper = power(add(top, S.One), span.high)
    else:
        upper = add(power(top, span.high), S.Zero if span.outside(span.low, ">=", S.One) else S.One)
    return stated(f, span, S.One, upper, "Count the subsets by lists of their members:")


# Certificates name these, so none may be renamed or give other bounds.
METHODS: dict[str, Method] = {
    "counting": _by_counting,
    "whole series": _by_whole_series,
    "shifted integral": _by_shifted_integral,
    "convexity": _by_convexity,
    "intervals": by_intervals,
}
