"""Expansions are compared with mpmath at large t: what they leave out must be within their error term."""

import random

import mpmath
import pytest
import sympy

from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics import series
from boundcalc.kernel.asymptotics.numbers import Undefined, Unknown
from boundcalc.kernel.asymptotics.path import Graph, Path
from boundcalc.kernel.asymptotics.scale import ITERATED
from boundcalc.kernel.scalars import ONE
from boundcalc.prover.formulas import T, of_terms
from boundcalc.syntax import parse_formula, parse_relations

FUNCTIONS = {sympy.Add: lambda *x: sum(x), sympy.Mul: lambda *x: mpmath.fprod(x), sympy.Pow: mpmath.power}
FUNCTIONS |= {sympy.log: mpmath.log, sympy.exp: mpmath.exp, sympy.Abs: abs, sympy.Max: max, sympy.Min: min}
FUNCTIONS |= {sympy.floor: mpmath.floor, sympy.ceiling: mpmath.ceil, sympy.factorial: mpmath.factorial}


def along_t():
    graph = Graph({}, ())
    return graph, Path({graph.node(T): series.monomial(ITERATED[0])})


def expand(text, exact=True):
    graph, path = along_t()
    return path.value(graph.node(parse_formula(text)), exact=exact)


def numeric(formula, t):
    if formula == T:
        return t
    if formula.is_Atom:
        return formula._to_mpmath(mpmath.mp.prec)
    return FUNCTIONS[formula.func](*(numeric(arg, t) for arg in formula.args))


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["t", "t", "1/t", "1", "2", "e", "1/2", "sqrt(t)", "(t + 1)", "log(t)"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    shapes = ["({a} + {b})", "({a} - {b})", "({a} - {b})", "({a}*{b})", "({a}/({b}))", "sqrt(abs({a}))", "({a})^3"]
    shapes += ["log(1 + abs({a}))", "exp(({a})/(1 + abs({a})))", "max({a}, {b})", "min({a}, {b})", "floor({a})"]
    shapes += ["(1 + 1/t)^(min({a}, t))", "ceiling({a})", "abs({a})^(-2/3)"]
    return rng.choice(shapes).format(a=a, b=b)


def test_random_expansions_enclose_the_true_value():
    rng, checked = random.Random(0), 0
    for _ in range(400):
        text = random_formula(rng, 3)
        try:
            value = expand(text)
        except Undecided:
            continue
        with mpmath.workdps(3000):
            t = mpmath.mpf(10) ** 150 + 1
            truth, known = numeric(parse_formula(text), t), numeric(of_terms(value.terms), t)
            allowed = 1e4 * numeric(of_terms([(value.error, ONE)]), t) if value.error else mpmath.mpf(10) ** -1500
            assert abs(truth - known) <= allowed, text
        rough = expand(text, exact=False)
        assert (rough.sign, rough.size) == (value.sign, value.size), text
        checked += 1
    assert checked > 300


@pytest.mark.parametrize(
    ("text", "leading"),
    [
        ("sqrt(t + 1) - sqrt(t)", "1/(2*sqrt(t))"),
        ("e - (1 + 1/t)^t", "e/(2*t)"),
        ("factorial(t)/(t/e)^t", "sqrt(2*pi*t)"),
        ("binomial(2*t, t)/4^t", "1/sqrt(pi*t)"),
        ("binomial(t, 3)", "t^3/6"),
        ("log(4*t) - 2*log(2) - log(t + 1)", "-1/t"),
        ("t^(1/log(t)) - 1", "e - 1"),
        ("ceiling(t + 1/t) - t", "1"),
        ("log(log(t^2 + t)) - log(log(t))", "log(2)"),
    ],
)
def test_leading_terms(text, leading):
    assert sympy.simplify(of_terms(expand(text).terms[:1]).doit() / parse_formula(leading).doit()) == 1


@pytest.mark.parametrize("text", ["log(1 - t)", "1/(t - t)", "sqrt(1/t - 1)", "0*log(t - t)", "factorial(-t)"])
def test_undefined(text):
    with pytest.raises(Undefined):
        expand(text)


@pytest.mark.parametrize("text", ["floor(sqrt(t)) - sqrt(t)", "floor(t/2) - t/2", "(-1)^t", "(t - t)^(t - t)"])
def test_what_has_no_expansion_is_unknown(text):
    with pytest.raises(Unknown):
        expand(text)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("log(t)^9 << exp(sqrt(log(t))) << t^(1/100) << t^log(2) << t << t^log(t) << 2^t << 3^t", True),
        ("exp(t + 1) ~~ exp(t)", True),
        ("exp(2*t) ~~ exp(t)", False),
        ("t < t + 1/t", True),
        ("-t <~ t", False),
        ("t - t << 1/t", True),
        ("t - t << t - t", False),
    ],
)
def test_relations(text, truth):
    graph, path = along_t()
    assert all(path.meets(link) for relation in parse_relations(text) for link in graph.links(relation)) == truth
