"""Results from the literature, compared by plain floating-point evaluation along a path."""

import random
from pathlib import Path

import pytest
import sympy
from mpmath import mp

import boundcalc
from boundcalc.syntax import parse_formula, parse_relations

ROWS = [
    [cell.strip() for cell in line.split("|")]
    for line in (Path(__file__).parent / "rates.txt").read_text().splitlines()
    if not line.startswith("#")
]


def value(formula, point):
    symbols = sorted(formula.free_symbols, key=str)
    return sympy.lambdify(symbols, formula, "mpmath", dummify=True)(*(point[symbol.name] for symbol in symbols))


def same_order(found, expected, path):
    ratios = []
    with mp.workdps(50):
        for digits in (10**3, 10**12):
            t = {"t": mp.mpf(10) ** digits}
            point = {"n": t["t"]} | {link.left.name: value(link.right, t) for link in path}
            ratios.append(value(found, point) / value(parse_formula(expected), point))
    return 0.9 < ratios[1] / ratios[0] < 1.1


def only_regime(question, **options):
    (regime,) = boundcalc.derive(question, timeout=300, **options).answer.regimes
    return regime


@pytest.mark.parametrize(("question", "assume", "const", "path", "upper", "lower"), ROWS, ids=[row[0] for row in ROWS])
def test_known_rate(question, assume, const, path, upper, lower):
    regime = only_regime(question, assume=[assume] if assume else [], const=const)
    path = parse_relations(path) if path else ()
    assert same_order(regime.value, upper, path)
    if lower:
        assert same_order(regime.lower, upper if lower == "same" else lower, path)
    if lower == "same":
        assert regime.extra["tight"]


@pytest.mark.parametrize(
    ("question", "assume", "expected"),
    [
        ("uniform_convexity(lp(p, d))", "1 < p <= 2", "p - 1"),
        ("uniform_smoothness(dual(schatten(p, d)))", "1 < p <= 2", "1/(p - 1)"),
        ("uniform_smoothness(dual(subspace(lp(3, d))), 3/2)", "d >= 2", "1"),
        ("uniform_smoothness(schatten(3/2, d), 5/4)", "d >= 2", "1"),
        ("banach_mazur(dual(lp(oo, d)))", "d >= 2", "sqrt(d)"),
        ("noise_error(min_norm(hilbert(d)))", "d >= n + 2", "n/(d - n - 1)"),
        ("quantile(worst_of(average(bounded_variables(N, b)), M))", "M >= 2", "b*sqrt(log(M/delta)/(2*N))"),
        ("gaussian_width(entropy_class(eps^(-w)))", "w < 2", "24/((2 - w)*sqrt(n))"),
    ],
)
def test_constants_are_kept(question, assume, expected):
    regime = only_regime(question, assume=assume)
    point = {"p": 1.3, "d": 70, "n": 11, "b": 3, "M": 5, "N": 13, "delta": 0.02, "w": 0.7}
    assert regime.value_is_exact
    assert value(regime.value, point) == pytest.approx(value(parse_formula(expected), point))


def test_every_regime_is_listed():
    regimes = boundcalc.derive("risk(least_squares(lipschitz(d)))", timeout=300).data()["results"]
    assert [regime["when"] for regime in regimes] == [["d < 2"], ["d = 2"], ["d > 2"]]


@pytest.mark.parametrize("seed", range(8))
def test_compositions_have_the_rate_of_their_roughest_part(seed):
    """Sums, unions, products and extremes of smooth classes in one variable, against the formula for the roughest."""
    rng, smoothness = random.Random(seed), []

    def build(depth):
        if depth == 0:
            smoothness.append(rng.randint(1, 4))
            return rng.choice(["holder({}, 1)", "sobolev({}, 1)", "total_variation({})"]).format(smoothness[-1])
        operation = rng.choice(["sum", "union", "product", "max", "min", "scale", "compose"])
        other = "3" if operation in ("scale", "compose") else build(rng.randrange(depth))
        return f"{operation}({build(depth - 1)}, {other})"

    regime = only_regime(f"risk(least_squares({build(2)}))")
    assert same_order(regime.value, f"n^(-{2 * min(smoothness)}/{2 * min(smoothness) + 1})", ())
