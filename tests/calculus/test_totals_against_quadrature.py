"""Random sums and integrals against brute force: their ratio to the closed form must not drift with the scale."""

import operator
import random

import mpmath
import numpy as np
import pytest
import sympy
from scipy.special import logsumexp

import boundcalc

COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
POWERS = ("-2", "-1", "-1", "-1/2", "1/2", "1")

# Each factor, with its log as a function of u = log(x), log(m) and log(n). The index is called x.
FACTORS = {
    "x": lambda u, m, n: u,
    "(x + m)": lambda u, m, n: np.logaddexp(u, m),
    "(x^2 + n)": lambda u, m, n: np.logaddexp(2 * u, n),
    "min(x, m)": lambda u, m, n: np.minimum(u, m),
    "max(x^2, m)": lambda u, m, n: np.maximum(2 * u, m),
    "min(1/n, 1/x^2)": lambda u, m, n: np.minimum(-n, -2 * u),
    "log(e + x)": lambda u, m, n: np.log(np.logaddexp(1, u)),
    "log(1 + m/x)": lambda u, m, n: np.where(m - u < -30, m - u, np.log(np.logaddexp(0, np.maximum(m - u, -30)))),
}
BELOW_N = {"log(e*n/x)": lambda u, m, n: np.log(1 + n - u)}
ABOVE_ONE = {"log(e*x)": lambda u, m, n: np.log(1 + u)}
CUTOFFS = {
    "exp(-x/m)": lambda u, m, n: -np.exp(u - m),
    "exp(-x^2/n)": lambda u, m, n: -np.exp(2 * u - n),
    "exp(-m/x)": lambda u, m, n: -np.exp(m - u),
    "min(1, n*exp(-x))": lambda u, m, n: np.minimum(0, n - np.exp(u)),
}
RANGES = [("1", "n"), ("m", "n"), ("1", "oo"), ("m", "oo"), ("m", "2*m"), ("0", "n"), ("0", "oo")]


def question(rng):
    low, high = rng.choice(RANGES)
    discrete = low != "0" and rng.random() < 0.5
    factors = FACTORS | (BELOW_N if high == "n" else {}) | (ABOVE_ONE if low != "0" else {})
    chosen = [(name, rng.choice(POWERS)) for name in ["x", *rng.sample(sorted(factors), rng.randint(0, 2))]]
    chosen += [(rng.choice(sorted(CUTOFFS)), "1")] * (rng.random() < 0.4)

    def log_term(u, m, n):
        return sum(float(sympy.Rational(k)) * (factors | CUTOFFS)[name](u, m, n) for name, k in chosen)

    body = "*".join(f"{name}^({k})" for name, k in chosen)
    return f"{'sum' if discrete else 'integral'}({body}, x, {low}, {high})", log_term, low, high, discrete


def brute_force(log_term, low, high, discrete, m, n, reach):
    """The log of the total, with an open end cut at exp(reach)."""
    ends = {"0": -reach, "1": 0, "m": m, "2*m": m + np.log(2), "n": n, "oo": reach}
    a, b, pieces = ends[low], ends[high], []
    if discrete and a < 10:
        j = np.arange(round(np.exp(a)), min(round(np.exp(min(b, 20))), round(np.exp(a)) + 500) + 1)
        pieces.append(logsumexp(log_term(np.log(j), m, n)))
        a = np.log(j[-1] + 0.5)
    if a < b:
        crowded = np.geomspace(1e-10, 1, 3000) * (b - a)
        edges = np.unique(np.concatenate([np.linspace(a, b, 20_000), a + crowded, b - crowded]))
        u = (edges[1:] + edges[:-1]) / 2
        pieces.append(logsumexp(log_term(u, m, n) + u + np.log(np.diff(edges))))
    return logsumexp(pieces)


def closed_form(regimes, m, n):
    def value(formula):
        names = sorted(formula.free_symbols, key=str)
        return sympy.lambdify(names, formula, "mpmath")(*(mpmath.exp({"m": m, "n": n}[s.name]) for s in names))

    found = [r.value for r in regimes if all(COMPARE[c.op](value(c.left), value(c.right)) for c in r.when)]
    assert found, "no regime covers this point"
    return np.inf if found[0] is sympy.oo else float(mpmath.log(value(found[0])))


def disagreement(seed):
    """None if the answer agrees with brute force, "undecided" if there is none, and otherwise the question."""
    text, *problem = question(random.Random(seed))
    answer = boundcalc.simplify(text, assume=["2 <= m <= n/2"]).answer
    if answer.status != "ok":
        return "undecided"
    for log_m in (lambda n: np.log(3), np.log, lambda n: n / 4, lambda n: 3 * n / 4, lambda n: n - np.log(3)):
        gaps = []
        for n in (100.0, 900.0):
            with np.errstate(over="ignore", invalid="ignore"):
                truth, further = (brute_force(*problem, log_m(n), n, reach * n) for reach in (6, 60))
            claimed = closed_form(answer.regimes, log_m(n), n)
            if claimed == np.inf:
                if not further > truth + 0.05:
                    return text
            elif abs(claimed) < 10 * n:  # beyond that an exponential is too steep for the grid
                gaps.append(truth - claimed)
        if len(gaps) == 2 and not abs(gaps[1] - gaps[0]) < 0.6:  # a stray sqrt(log) would give 1.1
            return text
    return None


def test_random_totals_agree_with_brute_force():
    outcomes = [disagreement(seed) for seed in range(24)]
    assert [text for text in outcomes if text not in (None, "undecided")] == []
    assert outcomes.count("undecided") <= 2


@pytest.mark.parametrize(("wrong", "seed"), [("log(n)", 1), ("1/sqrt(n)", 2)])
def test_the_oracle_notices_a_wrong_factor(wrong, seed, monkeypatch):
    simplify = boundcalc.simplify
    monkeypatch.setattr(boundcalc, "simplify", lambda text, **options: simplify(f"{wrong}*{text}", **options))
    assert disagreement(seed) not in (None, "undecided")
