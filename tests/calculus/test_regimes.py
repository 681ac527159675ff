"""Splitting a computation over regimes, and merging them again."""

import pytest
import sympy

from boundcalc.calculus import merge
from boundcalc.calculus.regimes.splitting import at_most, by_regime, sign
from boundcalc.derivation import Context, Regime
from boundcalc.syntax import parse_formula, parse_relations, plain

W = parse_formula("w")
CONTEXT = Context(parse_relations("n >> 1"), frozenset([W]))


def shown(regimes):
    return {", ".join(map(plain, regime.when)): plain(regime.value) for regime in regimes}


def regime(when, value, **more):
    return Regime(parse_relations(when), parse_formula(value), **more)


def test_a_computation_is_run_again_in_each_case():
    def compute(context):
        larger = at_most(parse_formula("d"), parse_formula("n"), context) if sign(W - 2, context) > 0 else None
        yield Regime(value=sympy.Integer({None: 0, True: 1, False: 2}[larger]))

    expected = {"w < 2": "0", "w = 2": "0", "w > 2, d <= n": "1", "w > 2, d > n": "2"}
    assert shown(by_regime(compute, CONTEXT)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"w < 2": "n", "w = 2": "n", "w > 2": "n"}, {"": "n"}),
        ({"w < 2": "n", "w = 2": "n*log(n)", "w > 2": "n"}, {"w != 2": "n", "w = 2": "n*log(n)"}),
        ({"w < 2": "n^(w/2)", "w = 2": "n", "w > 2": "n^3"}, {"w <= 2": "n^(w/2)", "w > 2": "n^3"}),
        ({"w < 1": "1", "w >= 1, w < 2": "n", "w >= 2": "n"}, {"w < 1": "1", "w >= 1": "n"}),
        ({"d << n": "n", "d ~~ n": "d", "d >> n": "d"}, {"d << n": "n", "d >~ n": "d"}),
        ({"d <= n": "n", "d > n": "d"}, {"d <= n": "n", "d > n": "d"}),
        ({"w > 1, w > 2": "n"}, {"w > 2": "n"}),
        ({"1 <= r^(-1/w)": "r", "1 > r^(-1/w)": "1"}, {"r <= 1": "r", "r > 1": "1"}),
    ],
)
def test_merge(given, expected):
    assert shown(merge([regime(*item) for item in given.items()], CONTEXT)) == expected


@pytest.mark.parametrize(
    "difference",
    [{"hypotheses": ("Gaussian design",)}, {"lower": sympy.S.One}, {"notes": (("tight",),)}, {"value_is_exact": True}],
)
def test_regimes_that_say_different_things_stay_apart(difference):
    assert len(merge([regime("w < 2", "n"), regime("w >= 2", "n", **difference)], CONTEXT)) == 2


def test_exact_values_must_be_equal_not_just_of_one_order():
    regimes = [regime("w < 2", "n", value_is_exact=True), regime("w >= 2", "2*n", value_is_exact=True)]
    assert len(merge(regimes, CONTEXT)) == 2
