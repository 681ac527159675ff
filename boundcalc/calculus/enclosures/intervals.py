"""Sums and integrals of a formula in the index alone, by interval arithmetic."""

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from flint import arb
from sympy import Expr, Integer, Min, Rational, S, Symbol

from boundcalc import deadline
from boundcalc.calculus.algebra import multiply, power, symbols
from boundcalc.calculus.enclosures.behaviour import is_defined, trend
from boundcalc.calculus.enclosures.bounds import enclose
from boundcalc.calculus.enclosures.enclosure import Enclosure, stated
from boundcalc.calculus.totals.span import Irregular, Span
from boundcalc.derivation import Context
from boundcalc.errors import Undecided
from boundcalc.kernel.exact import enclosures
from boundcalc.kernel.exact.enclosures import Ball, precision
from boundcalc.kernel.translate import to_term

FAR, NEAR = Integer(1000), Rational(1, 2**40)  # beyond these, the rest is bounded by a formula
BISECTIONS = 2000
NEGLIGIBLE = 1e-9
POWERS_AT_INFINITY = (Integer(2), Rational(199, 100), Rational(3, 2), Rational(11, 10))
POWERS_AT_ZERO = (S.Half, Rational(9, 10))

Function = Callable[[Ball], Ball]


def by_intervals(f: Expr, span: Span) -> Enclosure:
    """A long sum of terms that are not negative, or one up to a symbol, is at most its series."""
    numbers = replace(span, context=Context())
    is_cut_short = span.discrete and span.high is not S.Infinity and not (span.high.is_Integer and span.high < FAR)
    if is_cut_short:
        numbers = numbers.between(span.low, S.Infinity)
    if symbols(f) - {span.x} or symbols(numbers.low) or symbols(numbers.high):
        raise Irregular
    if not is_defined(f, numbers) or (is_cut_short and not numbers.is_nonnegative(f)):
        raise Irregular
    with precision():
        lower, upper = _decimals((_sum if span.discrete else _integral)(f, numbers))
    if is_cut_short:
        return stated(
            f, span, span.at(f, span.low), upper, "No term is negative, so by interval arithmetic on the series,"
        )
    return stated(f, span, lower, upper, "By interval arithmetic,")


def _sum(f: Expr, span: Span) -> Ball:
    if not (span.low.is_Integer and abs(span.low) < FAR):
        raise Irregular
    value = _function(f, span.x)
    head = sum((value(arb(j)) for j in range(span.low, min(span.high + 1, FAR))), arb(0))
    return head + _rest(f, span.between(FAR, S.Infinity)) if span.high is S.Infinity else head


def _integral(f: Expr, span: Span) -> Ball:
    value, low, high, rest = _function(f, span.x), span.low, span.high, arb(0)
    if high is S.Infinity and _number(low) < int(FAR):
        high, rest = FAR, _rest(f, span.between(FAR, high))
    if low is S.Zero and not value(arb(0).union(_number(NEAR))).is_finite() and _number(high) > _number(NEAR):
        low, rest = NEAR, rest + _rest(f, span.between(low, NEAR))
    return rest + _bisected(value, _number(low), _number(high))


def _bisected(value: Function, low: Ball, high: Ball) -> Ball:
    """Upper and lower Riemann sums, with the piece that is least well known halved again and again."""
    order = count()

    def piece(a: Ball, b: Ball) -> tuple[float, int, Ball, Ball, Ball]:
        area = (b - a) * value(a.union(b))
        return -float(area.rad()) if area.is_finite() else -math.inf, next(order), a, b, area

    pieces = [piece(low, high)]
    for _ in range(BISECTIONS):
        deadline.check()
        _, _, a, b, _ = heapq.heappop(pieces)
        middle = ((a * b).sqrt() if 0 < 4 * a < b else (a + b) / 2).mid()
        heapq.heappush(pieces, piece(a, middle))
        heapq.heappush(pieces, piece(middle, b))
    return sum((area for *_, area in pieces), arb(0))


def _rest(f: Expr, span: Span) -> Ball:
    """The total from FAR on, or from 0 to NEAR."""
    x = Symbol(span.x.name, positive=True)
    best = None
    for bound in _estimates(span.at(f, x), replace(span, x=x)):
        if bound.is_finite():
            best = bound if best is None else best.intersection(bound)
            if best.rad() < NEGLIGIBLE:
                break
    if best is None:
        raise Irregular
    return best


def _estimates(f: Expr, span: Span) -> Iterator[Ball]:
    """By comparison with a power of x that meets f at the inner end of the range, and by the standard methods."""
    end, way, powers = (NEAR, 1, POWERS_AT_ZERO) if span.low is S.Zero else (FAR, -1, POWERS_AT_INFINITY)
    for p in powers if span.is_nonnegative(f) else ():
        with suppress(Irregular):
            if trend(multiply(power(span.x, p), f), span) == way:
                width = _number(end / abs(p - 1) + int(span.discrete))
                yield arb(0).union(width * _function(f, span.x)(_number(end)))
                break
    for part in f.args if f.func is Min and span.is_nonnegative(f) else ():
        with suppress(Irregular):
            yield arb(0).union(_rest(part, span))
    with suppress(Irregular):
        found = enclose(f, span)
        if found.lower is not None and found.upper is not None:
            yield _number(found.lower).union(_number(found.upper))


def _function(f: Expr, x: Symbol) -> Function:
    """It encloses f wherever that is defined."""
    try:
        term, [atom] = to_term(f, frozenset()), to_term(x, frozenset()).symbols
    except Undecided:
        raise Irregular from None
    return lambda at: enclosures.enclose(term, {atom: at})


def _number(formula: Expr) -> Ball:
    return _function(formula, Symbol("x"))(arb(0))


def _decimals(value: Ball) -> tuple[Expr, Expr]:
    """The ends of an interval, rounded outwards."""
    if not abs(value) < 1e100:
        raise Irregular
    blur = max(float(value.rad()), NEGLIGIBLE * abs(float(value)), 1e-100)
    unit = Integer(10) ** math.floor(math.log10(blur) - 0.5)
    units = value / _number(unit)
    return int(units.lower().floor().unique_fmpz()) * unit, int(units.upper().ceil().unique_fmpz()) * unit
