"""Random formulas against plain high-precision evaluation: their ratio to the answer must not drift."""

import random

import mpmath
import sympy

import boundcalc
from boundcalc.syntax import parse_formula

LEAVES = ["n", "n", "d", "d", "eps", "1", "2", "log(n)", "log(1/eps)", "log(e*n/d)", "(2*n - d)"]
SHAPES = ["({} + {})"] * 3 + ["{}*{}", "{}/({})", "min({}, {})", "max({}, {})", "sqrt({}*{})", "log(1 + {}/({}))"]

# Values of d and eps that meet the assumptions, as functions of n.
ASSUME = ["1 <= d <= n", "eps <= 1/2"]
DIMENSIONS = [lambda n: 1, mpmath.log, mpmath.cbrt, lambda n: n / mpmath.log(n), lambda n: n]
ACCURACIES = [lambda n: mpmath.mpf(1) / 2, lambda n: 1 / mpmath.log(n), lambda n: 1 / n**2]


def formula(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice(LEAVES)
    return "(" + rng.choice(SHAPES).format(formula(rng, depth - 1), formula(rng, depth - 1)) + ")"


def value(tree, point):
    if tree.is_Atom:
        return mpmath.mpf(
            point[tree.name] if tree.is_Symbol else mpmath.e if tree is sympy.E else mpmath.mpf(tree.p) / tree.q
        )
    if tree.func is sympy.log and tree.args[0].is_Add and 1 in (terms := list(tree.args[0].args)):
        terms.remove(1)
        return mpmath.log1p(sum(value(term, point) for term in terms))
    parts = [value(part, point) for part in tree.args]
    functions = {"Add": mpmath.fsum, "Mul": mpmath.fprod, "Min": min, "Max": max}
    name = type(tree).__name__
    return functions[name](parts) if name in functions else getattr(mpmath, name.replace("Pow", "power"))(*parts)


def drift(given, found):
    """The largest factor by which the ratio moves, as log(n) goes from 100 to 2500."""
    worst = 1
    with mpmath.workdps(1200):
        for d in DIMENSIONS:
            for eps in ACCURACIES:
                points = [{"n": n, "d": d(n), "eps": eps(n)} for n in (mpmath.exp(100), mpmath.exp(2500))]
                before, after = (value(given, point) / value(found, point) for point in points)
                worst = max(worst, after / before, before / after)
    return worst


def test_random_formulas_keep_their_order():
    shortened = 0
    for seed in range(20):
        text = formula(random.Random(seed), 3)
        (regime,) = boundcalc.simplify(text, assume=ASSUME).answer.regimes
        assert drift(parse_formula(text), regime.value) < 1.8, text
        shortened += sympy.count_ops(regime.value) < sympy.count_ops(parse_formula(text))
    assert shortened >= 12


def test_the_oracle_notices_a_lost_root_of_a_log():
    assert drift(parse_formula("d*sqrt(log(1/eps))"), parse_formula("d")) > 1.8
