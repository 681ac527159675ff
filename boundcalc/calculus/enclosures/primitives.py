"""Antiderivatives and antidifferences of elementary terms, with their constants."""

from itertools import combinations

import sympy
from sympy import E, Expr, Integer, S

from boundcalc import deadline
from boundcalc.calculus.algebra import (
    add,
    derivative,
    divide,
    exp,
    expand,
    exponent,
    factors,
    from_factors,
    log,
    multiply,
    negate,
    power,
    substitute,
    subtract,
    terms,
)
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.regimes.splitting import decide, sign
from boundcalc.calculus.totals.span import Irregular, Span
from boundcalc.calculus.totals.variation import exponent_of, split_exponent
from boundcalc.derivation import Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.domain import is_evidently_positive

MAX_DEGREE = 12


def is_zero(formula: Expr, span: Span) -> bool:
    """For a formula without x. It may take a case split."""
    if span.context.is_constant(formula):
        return not sign(formula, span.context)
    if is_evidently_positive(formula) or span.outside(formula, ">", S.Zero) or span.outside(formula, "<", S.Zero):
        return False
    return not decide(Relation(formula, "!=", S.Zero), span.context)


def powers_and_exponent(f: Expr, span: Span) -> tuple[Expr, Expr]:
    """(g, h) with f = g*exp(h), where only h has x in exponents, and each of its terms has x."""
    growing = [(base, k) for base, k in factors(f) if span.varies(k)]
    fixed, h = split_exponent(add(*(exponent_of(base, k, span) for base, k in growing)), span)
    return multiply(divide(f, from_factors(growing)), exp(fixed)), h


def linear(formula: Expr, span: Span) -> tuple[Expr, Expr] | None:
    """(a, b), if the formula is a + b*x."""
    offset, moving = split_exponent(formula, span)
    slope, rest = span.separate(moving)
    return (offset, slope) if rest == span.x else None


def antiderivative(f: Expr, span: Span) -> Expr:
    """Valid on any interval of the range on which the integrand is defined."""
    deadline.check()
    fixed, moving = span.separate(f)
    if moving == 1:
        return multiply(f, span.x)
    if not moving.is_Add and (
        found := _by_substitution(moving, span) or _by_parts(moving, span) or _by_shift(moving, span)
    ):
        return multiply(fixed, found)
    parts = terms(expand(moving))
    parts = parts if len(parts) > 1 else _partial_fractions(moving, span)
    return multiply(fixed, add(*(antiderivative(part, span) for part in parts)))


def _slope(formula: Expr, span: Span) -> Expr:
    try:
        slope = derivative(formula, span.x)
    except Undecided:
        raise Irregular from None
    return add(*split_exponent(slope, span)) if slope.is_Add else slope


def _by_substitution(f: Expr, span: Span) -> Expr | None:
    """For c*u'*u^k and c*h'*exp(h)."""
    g, h = powers_and_exponent(f, span)
    if h != 0:
        ratio = divide(g, slope := _slope(h, span))
        if is_zero(span.separate(slope)[0], span):
            return antiderivative(g, span)
        return None if span.varies(ratio) else multiply(ratio, exp(h))
    for base, k in factors(f):
        slope = _slope(base, span)
        if span.varies(ratio := divide(f, multiply(power(base, k), slope))) or is_zero(span.separate(slope)[0], span):
            continue
        if not is_zero(higher := exponent(add(k, S.One)), span):
            return divide(multiply(ratio, power(base, higher)), higher)
        for inside in (base, negate(base)):
            if span.is_nonnegative(inside):
                return multiply(ratio, log(inside))
    return None


def _by_parts(f: Expr, span: Span) -> Expr | None:
    """For x^p*log(c*x^q)^m and x^(q*m + q - 1)*exp(c*x^q), with a whole m: each step lowers it by one."""
    g, h = powers_and_exponent(f, span)
    if h != 0:
        u = divide(g, _slope(h, span))
        if not ((outer := span.monomial(u)) and (inner := span.monomial(h))):
            return None
        m, v = exponent(divide(outer[1], inner[1])), exp(h)
    else:
        logs = [(base, k) for base, k in factors(f) if base.func is sympy.log and span.monomial(base.args[0])]
        if len(logs) != 1 or not span.monomial(rest := divide(f, u := from_factors(logs))):
            return None
        m, v = logs[0][1], antiderivative(rest, span)
    if not (m.is_Integer and 0 < m <= MAX_DEGREE):
        return None
    return subtract(multiply(u, v), antiderivative(multiply(_slope(u, span), v), span))


def _by_shift(f: Expr, span: Span) -> Expr | None:
    """For x^m*g(u), with a whole m and a positive linear u: integrate in u."""
    m = dict(factors(f)).get(span.x, S.Zero)
    lines = [part for part in divide(f, power(span.x, m)).atoms(sympy.Add) if span.varies(part)]
    if len(lines) != 1 or not (m.is_Integer and 0 <= m <= MAX_DEGREE and (line := linear(lines[0], span))):
        return None
    u = unused_symbol("u", span.inside, f)
    g = substitute(divide(f, power(span.x, m)), {lines[0]: u})
    if span.varies(g) or is_zero(line[1], span) or not span.is_nonnegative(lines[0]):
        return None
    polynomial = expand(power(divide(subtract(u, line[0]), line[1]), m))
    primitive = antiderivative(expand(multiply(g, polynomial)), Span(u, S.Zero, S.Infinity, False, span.context))
    return divide(substitute(primitive, {u: lines[0]}), line[1])


def _partial_fractions(f: Expr, span: Span) -> tuple[Expr, ...]:
    """1/(u*v) as (c/u - d/v)/k, for linear u and v."""
    poles = [(base, found) for base, k in factors(f) if k.is_Integer and k < 0 and (found := linear(base, span))]
    for (u, (a, b)), (v, (c, d)) in combinations(poles, 2):
        if not is_zero(k := expand(subtract(multiply(b, c), multiply(a, d))), span):  # k = b*v - d*u
            return multiply(f, v, divide(b, k)), negate(multiply(f, u, divide(d, k)))
    raise Irregular


def partial_sum(f: Expr, span: Span) -> tuple[Expr, Expr]:
    """(G, c) such that the sum from the lower limit up to x is G(x) + c."""
    parts = terms(expand(f))
    if len(parts) == 1 and any(span.varies(base) and k == -1 for base, k in factors(f)):
        parts = _partial_fractions(f, span)
    if len(parts) == 2:
        for ahead, behind in (parts, parts[::-1]):
            for lag in (1, 2, 3):
                if expand(add(ahead, span.at(behind, add(span.x, Integer(lag))))) == 0:  # the sum telescopes
                    last = (span.at(ahead, add(span.x, Integer(-i))) for i in range(lag))
                    return add(*last), add(*(span.at(behind, add(span.low, Integer(i))) for i in range(lag)))
    total = add(*(_antidifference(part, span) for part in parts))
    return span.at(total, add(span.x, S.One)), negate(span.at(total, span.low))


def _antidifference(f: Expr, span: Span) -> Expr:
    """G with G(x + 1) - G(x) = f(x), for log(x) and for x^m*r^x with a whole m."""
    g, h = powers_and_exponent(f, span)
    fixed, moving = span.separate(g)
    if h == 0 and moving == log(span.x):
        return multiply(fixed, log(sympy.factorial(add(span.x, S.NegativeOne), evaluate=False)))
    found, rate = span.monomial(moving), span.separate(h)
    if not (found and found[1].is_Integer and 0 <= found[1] <= MAX_DEGREE) or (h != 0 and rate[1] != span.x):
        raise Irregular
    m = int(found[1])
    if h == 0 or is_zero(rate[0], span):
        return multiply(fixed, add(*(_faulhaber(m, k, span) for k in range(m + 1))))
    # With D the forward difference, G = r^x * sum((-r*D)^k x^m / (r - 1)^(k + 1)).
    r = exp(expand(rate[0]))
    below_one = span.outside(rate[0], "<", S.Zero)
    gap, unit = (subtract(S.One, r), S.NegativeOne) if below_one else (subtract(r, S.One), S.One)
    series, difference = [], moving
    for k in map(Integer, range(m + 1)):
        series.append(multiply(unit, power(negate(multiply(unit, r)), k), difference, power(gap, -k - 1)))
        difference = expand(subtract(span.at(difference, add(span.x, S.One)), difference))
    return multiply(fixed, power(r, span.x) if r != E else exp(span.x), add(*series))


def _faulhaber(m: int, k: int, span: Span) -> Expr:
    bernoulli = -S.Half if k == 1 else sympy.bernoulli(k)
    return multiply(sympy.binomial(m + 1, k) * bernoulli / (m + 1), power(span.x, Integer(m + 1 - k)))
