"""The further bounds on sums and integrals, against mpmath's summation and quadrature."""

import random

import mpmath
import pytest
import sympy

from boundcalc.calculus.enclosures.bounds import enclosures
from boundcalc.calculus.enclosures.sharper import METHODS
from boundcalc.derivation import Context
from boundcalc.syntax import parse_formula, parse_relations
from tests.calculus.test_enclosures import met, value

TERMS = ["j^(-{p})", "1/(j + {c})^{p}", "log(j + 1)/j^{p}", "exp(-j/{c})*sqrt(j)", "exp(-j^2/{c})", "1/(j^2 + {c})"]
SMOOTH = ["j^(-r)", "j^r", "1/(j + r)", "log(j + r)", "exp(-r*j^2)", "sqrt(j + s)", "-j^{p}", "j*exp(-j/{c})", "r^j"]
SMOOTH += ["sqrt((j - 3/2)^2)", "(j - {c})^3", "1/(j - 3/4)", "min(j, {c})"]
INTEGRANDS = ["sqrt(log(1 + {c}/x))", "exp(-x^2/{c})", "1/({c} + x^{p})", "x^(-1/3)*exp(-x)", "(x - {c})*exp(-x^{p})"]
WEIGHTS = ["1/factorial(j)", "binomial(n, j)", "binomial(n + s, j)"]
SHAPES = {
    "intervals": [f"sum({f}, j, {{low}}, {high})" for f in TERMS for high in ("oo", "oo", "n", "300")]
    + [f"integral({f}, x, {ends})" for f in INTEGRANDS for ends in ("0, {c}", "1/{c}, pi", "{c}, 0")]
    + [f"integral({f}, x, 0, oo)" for f in INTEGRANDS[1:]],
    "shifted integral": [f"sum({f}, j, {ends})" for f in SMOOTH for ends in ("1, n", "{low} + 1, n", "m, n")],
    "convexity": [f"sum({f}, j, {ends})" for f in SMOOTH for ends in ("1, n", "m, n")] + ["sum(j^(-{p}), j, m, oo)"],
    "whole series": [
        f"sum({front}*{w}, j, {ends})"
        for front in ("r^j", "j*r^j", "-j^2/{c}^j", "1")
        for w in WEIGHTS
        for ends in ("0, n", "{low}, n", "0, m", "m, n", *["{low}, oo"] * ("factorial" in w))
    ],
    "counting": [f"sum({w}, j, {ends})" for w in WEIGHTS[1:] for ends in ("0, m", "{low}, m", "0, m - 1", "m, n")],
}


def truth(total, point):
    """Slow series and integrals are carried far by Euler-Maclaurin, or in the logarithm of the variable."""
    ((index, low, high),) = total.limits
    if high is not sympy.oo or total.has(sympy.factorial, sympy.exp):
        return value(total, point)

    def term(x):
        return value(total.function, {**point, index.name: mpmath.mpf(x)})

    far = mpmath.quad(lambda u: term(mpmath.exp(u)) * mpmath.exp(u), [mpmath.log(400), 20, 60, 200])
    if isinstance(total, sympy.Integral):
        return mpmath.quad(term, [value(low, point), 1, 10, 400]) + far
    return sum(map(term, range(int(value(low, point)), 400))) + far + term(400) / 2 - mpmath.diff(term, 400) / 12


@pytest.mark.parametrize("name", METHODS)
def test_a_total_lies_between_its_bounds(name):
    generator, context, checked = random.Random(name), Context(parse_relations("m <= n")), 0
    for _ in range(40):
        numbers = {
            "p": generator.choice(["(3/2)", "2", "3"]),
            "c": generator.choice("235"),
            "low": generator.choice("12"),
        }
        total = parse_formula(generator.choice(SHAPES[name]).format(**numbers))
        found = enclosures(total, context, METHODS[name])
        for _ in range(3):
            m = generator.randint(1, 4)
            sizes = {"m": m, "n": m + generator.choice([0, 1, 7]), "r": generator.choice([0.25, 1, 2]), "s": 0.5}
            point = {symbol: mpmath.mpf(size) for symbol, size in sizes.items()}
            enclosure = next(e for e in found if met(e.when, point))
            if enclosure.steps:
                checked += 1
                exact = truth(total, point)
                slack = 1e-8 * (1 + abs(exact))
                assert enclosure.lower is None or value(enclosure.lower, point) <= exact + slack, (total, point)
                assert enclosure.upper is None or value(enclosure.upper, point) >= exact - slack, (total, point)
    assert checked >= 30


@pytest.mark.parametrize(
    ("text", "known", "width"),
    [
        ("sum(1/j^3, j, 1, oo)", mpmath.zeta(3), 1e-8),
        ("sum(j^(-3/2), j, 1, oo)", mpmath.zeta(1.5), 1e-4),
        ("sum(exp(-2^j), j, 0, oo)", sum(mpmath.exp(-(2**j)) for j in range(9)), 1e-8),
        ("integral(1/(1 + x^2), x, 0, 1)", mpmath.pi / 4, 1e-3),
        ("integral(sqrt(log(1/x)), x, 0, 1)", mpmath.gamma(1.5), 3e-3),
    ],
)
def test_intervals_are_narrow(text, known, width):
    [found] = enclosures(parse_formula(text), Context(), METHODS["intervals"])
    assert known - width < float(found.lower) <= known <= float(found.upper) < known + width


@pytest.mark.parametrize(
    "text",
    [
        "sum(1/j, j, 1, oo)",
        "sum(1/(j*log(j)), j, 2, oo)",
        "sum(exp(j/1000 - 100), j, 1, oo)",  # tiny as far as it is added up
        "sum(1/j^2 + 1/(1 + (j - 5000)^2), j, 1, oo)",
        "sum(1/(j - 2000)^2, j, 1, oo)",
        "sum((1500 - j)/j^4, j, 1, n)",  # the partial sums overshoot the series
        "integral(1/x, x, 0, 1)",
        "integral(1/(x - 1/3)^2, x, 0, 1)",
        "integral(sqrt(x - 1/3), x, 0, 1)",
    ],
)
def test_intervals_give_no_bound_where_the_numbers_deceive(text):
    assert all(e.is_unknown for e in enclosures(parse_formula(text), Context(), METHODS["intervals"]))
