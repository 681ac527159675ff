"""Definite sums and integrals that have no elementary primitive: Euler's integrals and the binomial theorem."""

import sympy
from sympy import Expr, S

from boundcalc.calculus.algebra import add, divide, exp, exponent, factors, multiply, negate, power, subtract
from boundcalc.calculus.enclosures.primitives import MAX_DEGREE, linear, powers_and_exponent
from boundcalc.calculus.totals.span import Span
from boundcalc.calculus.totals.variation import split_exponent
from boundcalc.syntax.nodes import node

Named = tuple[str, Expr]


def classical(f: Expr, span: Span) -> Named | None:
    """The name of the formula that applies, and the value."""
    rules = (
        (_binomial_theorem, _exponential_series, _zeta)
        if span.discrete
        else (_gamma, _log_moment, _beta, _beta_on_half_line)
    )
    return next(filter(None, (rule(f, span) for rule in rules)), None)


def _gamma_function(s: Expr, span: Span) -> Expr | None:
    if s.is_Rational and s.q <= 2 and 0 < s <= MAX_DEGREE:
        return add(sympy.gamma(s))
    if span.outside(s, ">=", S.One):
        return node(sympy.factorial, exponent(subtract(s, S.One)))
    return divide(node(sympy.factorial, s), s) if span.outside(s, ">", S.Zero) else None


def _power_of_x(g: Expr, span: Span) -> tuple[Expr, Expr] | None:
    """(c, p + 1), if g is c*x^p. Here p may vary."""
    fixed, moving = span.separate(g)
    p = dict(factors(moving)).get(span.x, S.Zero)
    return (fixed, exponent(add(p, S.One))) if moving == power(span.x, p) and not span.varies(p) else None


def _gamma(f: Expr, span: Span) -> Named | None:
    g, h = powers_and_exponent(f, span)
    front, decay = _power_of_x(g, span), span.monomial(negate(h))
    if (span.low, span.high) != (0, S.Infinity) or not (front and decay):
        return None
    (c, p), (rate, q) = front, decay
    if not (span.outside(rate, ">", S.Zero) and span.outside(q, ">", S.Zero)):
        return None
    value = _gamma_function(s := exponent(divide(p, q)), span)
    return value and ("Euler's gamma integral", divide(multiply(c, value), multiply(q, power(rate, s))))


def _log_moment(f: Expr, span: Span) -> Named | None:
    """x^p*log(b/x)^m from 0 to b."""
    for base, m in factors(f):
        if span.low == 0 and base.func is sympy.log and base.args[0] == divide(span.high, span.x):
            front = _power_of_x(divide(f, power(base, m)), span)
            if front and not span.varies(m) and span.outside(front[1], ">", S.Zero):
                value = _gamma_function(s := exponent(add(m, S.One)), span)
                scale = divide(power(span.high, front[1]), power(front[1], s))
                return value and ("Euler's gamma integral", multiply(front[0], value, scale))
    return None


def _beta(f: Expr, span: Span) -> Named | None:
    """x^p*(a - c*x)^k from 0 to a/c."""
    for base, k in factors(f):
        line, front = base.is_Add and linear(base, span), _power_of_x(divide(f, power(base, k)), span)
        if line and front and span.low == 0 and span.high == negate(divide(*line)) and not span.varies(k):
            p, q = front[1], exponent(add(k, S.One))
            first, second, both = (_gamma_function(s, span) for s in (p, q, exponent(add(p, q))))
            if first and second and both:
                value = divide(multiply(front[0], first, second, power(line[0], k), power(span.high, p)), both)
                return "Euler's beta integral", value
    return None


def _beta_on_half_line(f: Expr, span: Span) -> Named | None:
    """x^p/(a + c*x^q)^k from 0 to infinity, where no elementary primitive is to be had."""
    for base, k in factors(f):
        if not (base.is_Add and (span.low, span.high) == (0, S.Infinity)) or span.varies(k):
            continue
        a, moving = split_exponent(base, span)
        inner, front = span.monomial(moving), _power_of_x(divide(f, power(base, k)), span)
        if inner and front and inner[1] != 1 and all(span.outside(part, ">", S.Zero) for part in (a, *inner)):
            s = exponent(divide(front[1], inner[1]))
            first, second, both = (_gamma_function(exponent(t), span) for t in (s, negate(add(k, s)), negate(k)))
            if first and second and both:
                scale = multiply(front[0], power(a, k), power(divide(a, inner[0]), s))
                return "Euler's beta integral", divide(multiply(scale, first, second), multiply(both, inner[1]))
    return None


def _geometric_factor(f: Expr, weight: Expr, span: Span) -> tuple[Expr, Expr] | None:
    """(c, r), if f is c*r^x*weight."""
    g, h = powers_and_exponent(divide(f, weight), span)
    rate = divide(h, span.x)
    return None if span.varies(g) or span.varies(rate) or span.low != 0 else (g, exp(rate))


def _binomial_theorem(f: Expr, span: Span) -> Named | None:
    found = _geometric_factor(f, node(sympy.binomial, span.high, span.x), span)
    return found and ("the binomial theorem", multiply(found[0], power(add(S.One, found[1]), span.high)))


def _exponential_series(f: Expr, span: Span) -> Named | None:
    found = span.high is S.Infinity and _geometric_factor(f, divide(S.One, node(sympy.factorial, span.x)), span)
    return ("the exponential series", multiply(found[0], exp(found[1]))) if found else None


def _zeta(f: Expr, span: Span) -> Named | None:
    found = span.monomial(f)
    if not (found and span.high is S.Infinity and span.low.is_Integer and 0 < span.low <= MAX_DEGREE):
        return None
    if not (found[1].is_even and -MAX_DEGREE <= found[1] < 0):
        return None
    head = (-(sympy.Integer(j) ** found[1]) for j in range(1, span.low))
    return "Euler's formula for the zeta function", multiply(found[0], add(sympy.zeta(-found[1]), *head))
