"""Closed forms and bounds with constants, against direct summation and quadrature."""

import operator
import random

import mpmath
import pytest
import sympy

from boundcalc.calculus.enclosures.bounds import enclosures
from boundcalc.derivation import Context
from boundcalc.syntax import evaluated, parse_formula, parse_relations

COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}

EXACT = [
    ("sum(j^3, j, m, n)", "m <= n"),
    ("sum(2*j - 1, j, 1, n)", ""),
    ("sum(r^j, j, 0, n)", ""),
    ("sum(j^2*r^j, j, 1, n)", ""),
    ("sum(j*r^j, j, 1, oo)", "r <= 1/2"),
    ("sum(exp(-r*j), j, m, oo)", "r >= 1"),
    ("sum((1 - r)^(n - j), j, 1, n)", "r < 1"),
    ("sum(1/(j*(j + 1)), j, 1, n)", ""),
    ("sum(1/(j*(j + 2)), j, 1, oo)", ""),
    ("sum(sqrt(j + 1) - sqrt(j), j, m, n)", "m <= n"),
    ("sum(1/j^4, j, 3, oo)", ""),
    ("sum(log(j), j, 1, n)", ""),
    ("sum(1/sqrt(j), j, 1, 7)", ""),
    ("sum(binomial(n, j)*r^j*(1 - r)^(n - j), j, 0, n)", "r < 1"),
    ("sum(r^j/factorial(j), j, 0, oo)", ""),
    ("sum(sum(i, i, 1, j), j, 1, n)", ""),
    ("integral(x^(-r/2), x, s, 1)", "s < 1"),
    ("integral(log(1/x), x, 0, r)", ""),
    ("integral(x*log(x)^2, x, 1, r)", ""),
    ("integral(1/(x*log(x)), x, 2, r)", "r >= 2"),
    ("integral(x*sqrt(log(r/x)), x, 0, r)", ""),
    ("integral(exp(-r*x^2), x, -oo, oo)", ""),
    ("integral(x*exp(-x^2/(2*s^2)), x, r, oo)", ""),
    ("integral(x^2*exp(-r*x), x, 0, s)", ""),
    ("integral(x^r*exp(-s*x), x, 0, oo)", ""),
    ("integral(min(1, n*exp(-x/s)), x, 0, oo)", "n >= 1"),
    ("integral(min(1, r/x^2), x, 0, s)", ""),
    ("integral(1/(x*(x + r)), x, 1, oo)", ""),
    ("integral(1/(r + x^2), x, 0, oo)", ""),
    ("integral(x^r*(2 - x)^s, x, 0, 2)", ""),
    ("integral(x*log(1 + r*x), x, 0, s)", ""),
    ("integral(x^3 - x, x, -r, s)", ""),
]
BOUNDED = [
    ("sum(1/j, j, m, n)", "m <= n"),
    ("sum(sqrt(j), j, 1, n)", ""),
    ("sum(j^(-r), j, 1, n)", ""),
    ("sum(1/j^3, j, m, oo)", ""),
    ("sum(-1/(j + r), j, 0, n)", ""),
    ("sum(log(j)/j, j, 3, n)", "n >= 3"),
    ("sum(exp(-j^2), j, 1, oo)", ""),
    ("sum(sqrt(j)*2^(-j), j, 1, oo)", ""),
    ("sum(sqrt(j)*3^(-j), j, m, n)", "m <= n"),
    ("sum(log(j)/j^4, j, 1, oo)", ""),
    ("sum(1/j^2, j, 1, n)", ""),
    ("sum(min(1, r/j^2), j, 1, n)", ""),
    ("sum(binomial(n, j), j, 0, m)", "m <= n"),
    ("integral(sqrt(log(1/x)), x, 0, r)", "r <= 1"),
    ("integral(exp(-x^2/2), x, r, oo)", ""),
    ("integral(min(1, n*exp(-x^2/2)), x, 0, oo)", "n >= 2"),
    ("integral(exp(x^2), x, 0, r)", ""),
]


def value(formula, point):
    if isinstance(formula, sympy.Sum | sympy.Integral):
        ((index, *ends),) = formula.limits
        low, high = (value(end, point) for end in ends)

        def term(x):
            return value(formula.function, {**point, index.name: mpmath.mpf(x)})

        if isinstance(formula, sympy.Sum):
            return (
                mpmath.nsum(term, [low, high]) if high == mpmath.inf else sum(map(term, range(int(low), int(high) + 1)))
            )
        if mpmath.isfinite(high) and formula.has(sympy.Min):
            return mpmath.quad(term, mpmath.linspace(low, high, 40), maxdegree=3)
        return mpmath.quad(term, [low, *(x / 2 for x in range(1, 40) if formula.has(sympy.Min) and low < x / 2), high])
    if formula.is_Atom:
        return point[formula.name] if formula.is_Symbol else mpmath.mpf(float(formula))
    functions = {"Add": lambda *a: sum(a), "Mul": lambda *a: mpmath.fprod(a), "Pow": pow, "Min": min, "Max": max}
    name = type(formula).__name__
    return (functions.get(name) or getattr(mpmath, name))(*(value(part, point) for part in formula.args))


def met(relations, point):
    return all(COMPARE[r.op](value(r.left, point), value(r.right, point)) for r in relations)


def enclose(text, assume=""):
    context = Context(parse_relations(assume) if assume else ())
    return parse_formula(text), context, enclosures(parse_formula(text), context)


@pytest.mark.parametrize(("text", "assume"), EXACT + BOUNDED)
def test_the_total_lies_between_its_bounds(text, assume):
    total, context, found = enclose(text, assume)
    rng = random.Random(text)
    draws = (
        {
            "m": rng.randint(1, 4),
            "n": rng.randint(1, 9),
            "r": rng.choice([0.25, 0.5, 1, 2, 3]),
            "s": rng.choice([0.5, 2]),
        }
        for _ in range(40)
    )
    points = [{name: mpmath.mpf(x) for name, x in point.items()} for point in draws]
    points = [point for point in points if met(context.assumptions, point)][:3]
    assert points
    for point in points:
        truth = value(total, point)
        enclosure, *_ = (e for e in found if met(e.when, point))
        slack = (1e-3 if total.has(sympy.Min) else 1e-7) * (1 + abs(truth))
        assert value(enclosure.lower, point) - slack <= truth <= value(enclosure.upper, point) + slack
        assert enclosure.is_exact or (text, assume) in BOUNDED


def test_the_harmonic_sum_has_the_textbook_upper_bound():
    (found,) = enclose("sum(1/t, t, 1, T)")[2]
    assert evaluated(found.upper) == evaluated(parse_formula("1 + log(T)"))


def test_a_divergent_sum_is_infinite():
    (found,) = enclose("sum(1/j, j, 1, oo)")[2]
    assert found.lower is found.upper is sympy.oo


@pytest.mark.parametrize("text", ["integral(1/x, x, -1, 2)", "integral(1/(x - 1), x, 0, 3)", "sum((-1)^j/j, j, 1, n)"])
def test_no_bound_across_a_pole_or_for_alternating_terms(text):
    assert all(e.lower is None and e.upper is None for e in enclose(text)[2])
