"""Verdicts on synthetic measurements, whose true slopes and means are known."""

import math

import numpy as np
import pytest

from boundcalc.numerics.statistics import Prediction, compare

SIZES = (100, 250, 630, 1600, 4000, 10_000)


def samples(mean, seed=0, count=80):
    """Skewed, as squared errors are."""
    rng = np.random.default_rng(seed)
    return {n: mean(n) * rng.chisquare(20, count) / 20 for n in SIZES}


def bound(op, value, **options):
    return Prediction(op, {n: value(n) for n in SIZES}, **options)


def test_the_interval_covers_the_true_slope_about_as_often_as_it_says():
    intervals = [
        compare(samples(lambda n: 3 / n**0.5, seed, 12), bound("<~", lambda n: 1 / n)).interval for seed in range(400)
    ]
    assert 0.93 <= np.mean([low <= -0.5 <= high for low, high in intervals]) <= 0.995


def test_log_factors_are_accounted_for():
    data = samples(lambda n: 7 * math.log(n) ** 2 / n)
    assert compare(data, bound("<~", lambda n: math.log(n) ** 2 / n)).verdict == "agrees"
    assert compare(data, bound("<~", lambda n: 1 / n)).verdict == "disagrees"


@pytest.mark.parametrize(
    ("op", "if_faster", "if_slower"),
    [("<~", "disagrees", "slack"), (">~", "slack", "disagrees"), ("~~", "disagrees", "disagrees")],
)
def test_each_relation_forbids_its_own_side(op, if_faster, if_slower):
    data = samples(lambda n: n**-0.5)
    verdicts = [compare(data, bound(op, lambda n, a=a: n**-a)).verdict for a in (0.62, 0.5, 0.38, 0.55)]
    assert verdicts == [if_faster, "agrees", if_slower, "inconclusive"]


def test_a_slope_that_has_not_settled_is_no_alarm():
    comparison = compare(samples(lambda n: 1 + 1e4 / n**2, count=10_000), bound(">~", lambda n: 1))
    assert comparison.measured_slope < -0.1
    assert comparison.verdict == "inconclusive"


@pytest.mark.parametrize(
    ("op", "constant", "verdict"),
    [
        ("<=", 0.9, "disagrees"),
        ("<=", 1, "agrees"),
        ("<=", 2, "agrees"),
        (">=", 1.1, "disagrees"),
        ("=", 1.1, "disagrees"),
    ],
)
def test_explicit_constants_are_compared_by_value(op, constant, verdict):
    assert compare(samples(lambda n: 1 / n), bound(op, lambda n: constant / n)).verdict == verdict


def test_an_explicit_bound_that_holds_everywhere_is_not_contradicted_by_a_slope():
    assert compare(samples(lambda n: n**0.2), bound("<=", lambda n: 100)).verdict == "inconclusive"


def test_a_limit_is_judged_by_where_the_measurements_are_heading():
    data = samples(lambda n: 4 + 5 / n**0.5, count=100_000)
    assert compare(data, bound("=", lambda n: 4)).verdict == "disagrees"
    assert compare(data, bound("=", lambda n: 4, is_limit=True)).verdict == "agrees"
    assert compare(data, bound("=", lambda n: 3.7, is_limit=True)).verdict == "disagrees"


@pytest.mark.parametrize("spoilt", [[], [1.0], [-1.0, -2.0]])
def test_too_little_gives_no_slope(spoilt):
    comparison = compare(samples(lambda n: 1) | {100: spoilt}, bound("<~", lambda n: 1))
    assert (comparison.verdict, comparison.interval) == ("inconclusive", None)
