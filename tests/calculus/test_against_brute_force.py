"""Random optimize, solve, dudley and rate questions, against grids that share no code with the calculus.

A random formula is built twice over: as text, and as a function from the logs of x, n and d to its own log. An answer
is right if its ratio to the truth stays put while log(n) grows a hundredfold, which exposes even a stray log(n)^(1/4).
"""

import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import mpmath
import numpy as np
import pytest
import sympy
from scipy.optimize import linprog, minimize_scalar
from scipy.special import logsumexp

import boundcalc
from boundcalc.syntax import evaluated, parse_formula

SEEDS = range(int(os.environ.get("BOUNDCALC_SEEDS", "12")))
SCALES = (150, 15_000)  # values of log(n)
STEP = 0.5
GROWTHS_OF_D = (0, 0.5, 1)  # d = n^growth
ASSUMED = ["n >> 1", "1 <= d <= n"]


@dataclass
class Formula:
    text: str
    log: Callable


def term(rng, x, powers, *, log_powers=(0, 0, 1, 1, 2, -1), log_signs=(1, -1)):
    a, b, c = rng.choice((0, 0, -1, 1)), rng.choice((0, 0, 1)), Fraction(rng.choice(powers))
    k, p, q = rng.choice(log_powers), rng.choice((0, 0, 1)), rng.choice(log_signs)
    one = rng.choice((1, 3)) if k == 1 else 3
    if x == "eps":  # an entropy has no n, and does not rise
        a, k = 0, k if c else abs(k)
    text = f"n^({a})*d^{b}*{x}^({c})*log({one} + d^{p}*{x}^({q}))^({k})"

    def log(u, log_n, log_d):
        inside = p * log_d + q * u
        tiny = inside < -30 if one == 1 else False
        logarithm = np.where(tiny, inside, np.log(np.logaddexp(np.log(one), np.maximum(inside, -30))))
        return a * log_n + b * log_d + float(c) * u + k * logarithm

    return Formula(text, log)


def total(*parts):
    return Formula(" + ".join(f.text for f in parts), lambda *at: reduce(np.logaddexp, (f.log(*at) for f in parts)))


def least(*parts):
    text = f"min({', '.join(f.text for f in parts)})"
    return Formula(text, lambda *at: reduce(np.minimum, (f.log(*at) for f in parts)))


def mixture(rng, draw):
    return rng.choice((draw, lambda: total(draw(), draw()), lambda: least(draw(), draw())))()


def grid(low, high):
    return np.linspace(low, high, int((high - low) / STEP) + 2)


def last_zero(u, excess):
    last = np.flatnonzero(excess > 0)[-1]
    return np.interp(0, excess[[last + 1, last]], u[[last + 1, last]])


def log_of(formula, log_n, log_d):
    point = {"n": mpmath.exp(log_n), "d": mpmath.exp(log_d)}
    symbols = sorted(formula.free_symbols, key=str)
    value = sympy.lambdify(symbols, formula, [{"Min": min, "Max": max}, "mpmath"])(*(point[s.name] for s in symbols))
    return float(mpmath.log(value))


def applies(condition, growth):
    near, far = (log_of(condition.left / condition.right, scale, growth * scale) for scale in SCALES)
    rises, falls = far - near > 0.5, near - far > 0.5
    order = {"<~": not rises, ">~": not falls, "<<": falls, ">>": rises, "~~": not (rises or falls)}
    return order[condition.op]


def assert_agrees(result, truth):
    assert result.answer.status == "ok", result.answer.message
    for growth in GROWTHS_OF_D:
        (regime,) = [r for r in result.answer.regimes if all(applies(condition, growth) for condition in r.when)]
        near, far = (truth(scale, growth * scale) - log_of(regime.value, scale, growth * scale) for scale in SCALES)
        assert abs(far - near) < 0.7, (regime.value, growth, near, far)


@pytest.mark.parametrize("seed", SEEDS)
def test_optimize(seed):
    rng = random.Random(seed)
    rising = mixture(rng, lambda: term(rng, "x", (1, 2, 3)))
    falling = mixture(rng, lambda: term(rng, "x", (-1, -2, -3), log_signs=(-1,)))
    rising = Formula(f"x*({rising.text})", lambda u, *at, f=rising: u + f.log(u, *at))
    maximum = rng.random() < 0.3
    formula = least(rising, falling) if maximum else total(rising, falling)
    bounds, low, high = rng.choice([([], -3, 3), (["x <= 1"], -3, 0), (["1/n <= x <= n"], -1, 1), (["x >= 1"], 0, 3)])

    def truth(log_n, log_d):
        values = formula.log(grid(low * log_n, high * log_n), log_n, log_d)
        coarse = grid(low * log_n, high * log_n)[values.argmax() if maximum else values.argmin()]
        fine = np.clip(coarse + np.linspace(-STEP, STEP, 101), low * log_n, high * log_n)
        return (max if maximum else min)(formula.log(fine, log_n, log_d))

    assert_agrees(boundcalc.optimize(formula.text, "x", maximum=maximum, assume=[*ASSUMED, *bounds]), truth)


@pytest.mark.parametrize("seed", SEEDS)
def test_solve(seed):
    rng = random.Random(seed)
    falling = mixture(rng, lambda: term(rng, "x", (-1, -2, "-1/2"), log_signs=(-1,)))
    rising = mixture(rng, lambda: term(rng, "x", (1, 2), log_signs=(1,)))

    def truth(log_n, log_d):
        u = grid(-4 * log_n, 4 * log_n)
        return last_zero(u, falling.log(u, log_n, log_d) - rising.log(u, log_n, log_d))

    relation = f"{falling.text} {rng.choice(('<=', '<~'))} {rising.text}"
    result = boundcalc.solve(relation, "x", assume=ASSUMED)
    assert_agrees(result, truth)
    assert {regime.extra["side"] for regime in result.answer.regimes} == {"above"}


def entropy(rng):
    powers = (0, -1, -2, -2, -3)
    return mixture(rng, lambda: term(rng, "eps", powers, log_powers=(0, 0, 0, 1, 1, 2, -1), log_signs=(-1,)))


def weights(height, u, log_n, log_d):
    """The logs of the areas under min(1, sqrt(H/n)) on the cells of the grid."""
    return u + np.minimum(0, (height.log(u, log_n, log_d) - log_n) / 2) + np.log(STEP)


@pytest.mark.parametrize("seed", SEEDS)
def test_dudley(seed):
    rng = random.Random(seed)
    height = entropy(rng)
    radius, a, b = rng.choice([("1", 0, 0), ("n^(-1/4)", -0.25, 0), ("1/d", 0, -1), ("d", 0, 1)])

    def truth(log_n, log_d):
        return logsumexp(weights(height, grid(-3 * log_n, a * log_n + b * log_d), log_n, log_d))

    assert_agrees(boundcalc.dudley(height.text, radius, assume=ASSUMED), truth)


@pytest.mark.parametrize("seed", SEEDS)
def test_least_squares_rate(seed):
    height = entropy(random.Random(seed))

    def truth(log_n, log_d):
        u = grid(-3 * log_n, 10)
        return 2 * last_zero(u, np.logaddexp.accumulate(weights(height, u, log_n, log_d)) - 2 * u)

    assert_agrees(boundcalc.rate(height.text, assume=ASSUMED), truth)


@pytest.mark.parametrize("seed", SEEDS)
def test_minimax_rate(seed):
    height = entropy(random.Random(seed))

    def truth(log_n, log_d):
        u = grid(-3 * log_n, 3 * log_n)
        return 2 * last_zero(u, height.log(u, log_n, log_d) - log_n - 2 * u)

    assert_agrees(boundcalc.rate(height.text, "minimax", assume=ASSUMED), truth)


@pytest.mark.parametrize("seed", SEEDS)
def test_optimize_with_an_exponential(seed):
    rng = random.Random(seed)
    c, g, a, b = rng.choice((1, 2, -1, -3)), rng.choice((1, 2, 0.5)), rng.choice((0, 1, -1)), rng.choice((1, 2))
    if c > 0:
        text, first, second = f"x^({a})*exp({c}*x^{g})/n + x^(-{b})", -1, 0
    else:
        text, first, second = f"x^({a})*exp({c}*x^{g}) + x^({b})/n", 0, -1

    def truth(log_n, _):
        x = np.linspace(0, 2 * log_n, 40 * log_n)[20:] ** (1 / g)
        return np.logaddexp(first * log_n + a * np.log(x) + c * x**g, second * log_n - np.sign(c) * b * np.log(x)).min()

    assert_agrees(boundcalc.optimize(text, "x", assume="x >= 1"), truth)


@pytest.mark.parametrize("seed", SEEDS)
def test_several_unknowns_with_a_symbolic_exponent(seed):
    """On the scale of log(n), the minimum of a sum of powers is a linear program."""
    rng = random.Random(seed)
    exponents = ("0", "1", "-1", "2", "-1/2", "w", "-w", "1 - w")
    rows = [[rng.choice(exponents), rng.choice(exponents[:5]), rng.choice(("0", "-1", "1"))] for _ in range(3)]
    text = " + ".join(f"x^({a})*y^({b})*n^({c})" for a, b, c in rows)
    answer = boundcalc.optimize(text, "x,y", assume=["1/n <= x <= n", "1/n <= y <= x"], const="w").answer
    assert answer.status == "ok", answer.message
    for w in map(sympy.Rational, ("1/3", "1/2", "1", "3/2", "2", "5")):

        def at(formula, w=w):
            return evaluated(formula).subs(sympy.Symbol("w", positive=True), w)

        numbers = np.array([[float(at(parse_formula(entry))) for entry in row] for row in rows])
        matrix = [*([a, b, -1] for a, b, _ in numbers), [-1, 1, 0]]
        best = linprog([0, 0, 1], matrix, [*-numbers[:, 2], 0], bounds=[(-1, 1), (-1, 1), (None, None)]).fun
        (regime,) = [r for r in answer.regimes if all(sympy.Rel(at(c.left), at(c.right), ops(c)) for c in r.when)]
        assert log_of(at(regime.value), 10**6, 0) / 10**6 == pytest.approx(best, abs=1e-4)


def ops(condition):
    return "==" if condition.op == "=" else condition.op


@pytest.mark.parametrize("seed", SEEDS)
def test_minimisers_with_constants(seed):
    rng = random.Random(seed)
    a, b, p, q = (Fraction(rng.randint(1, 9), rng.randint(1, 4)) for _ in range(4))
    (regime,) = boundcalc.optimize(f"({a})*x^({p}) + ({b})*d*x^(-{q})", "x").answer.regimes
    best = minimize_scalar(lambda u: a * np.exp(float(p) * u) + b * np.e * np.exp(-float(q) * u))
    (place,) = regime.extra["exact_at"].values()
    assert log_of(regime.extra["exact_value"], 0, 1) == pytest.approx(np.log(best.fun), abs=1e-8)
    assert log_of(place, 0, 1) == pytest.approx(best.x, abs=1e-4)
