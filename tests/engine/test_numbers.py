"""--at, --target, --versus and --routes."""

import math
import random

import pytest

import boundcalc
from boundcalc.errors import InputError


def numbers(question, at):
    found = boundcalc.derive(question, at=at, timeout=300).data()["at"]
    return {(number["side"], number["true_bound"]): float(number["value"]) for number in found}


@pytest.mark.parametrize("seed", range(10))
def test_a_true_bound_is_rounded_outwards(seed):
    rng = random.Random(seed)
    n = rng.randint(1, 500)
    d = n + rng.randint(2, 900)
    found = numbers("noise_error(min_norm(hilbert(d)))", {"n": n, "d": d})
    assert found["lower", True] <= n / (d - n - 1) <= found["upper", True] <= found["lower", True] * 1.001


def test_a_hidden_constant_gives_only_an_order():
    assert numbers("minimax(lipschitz(d))", "n=10000, d=2") == pytest.approx(
        {("upper", False): 0.01, ("lower", False): 0.01}, rel=1e-3
    )


def test_a_route_with_constants_is_found_behind_a_better_order():
    assert numbers("type_constant(lp(p, d))", "p=5, d=10000")["upper", True] == 2


def test_a_hypothesis_that_fails_at_the_point_gives_no_true_bound():
    assert ("upper", True) not in numbers("noise_error(min_norm(hilbert(d)))", "n=50, d=51")


@pytest.mark.parametrize(("at", "words"), [("n=10", "no value to N"), ("n=10, N=1", "break"), ("n=N", "does not give")])
def test_bad_values_are_refused(at, words):
    with pytest.raises(InputError, match=words):
        boundcalc.derive("rademacher(finite(N))", at=at)


def test_the_sample_size_is_that_of_hoeffdings_inequality():
    answer = boundcalc.derive("quantile(average(bounded_variables(n, 1)))", target="1/50", at="delta=1/100")
    assert answer.data()["results"][0]["least_n"] == math.ceil(math.log(100) * 50**2 / 2)


def test_the_order_of_the_sample_size():
    (result,) = boundcalc.derive("minimax(lipschitz(2))", target="eps").data()["results"]
    assert [size["value"] for size in result["sample_size"]] == ["1/eps^2"]


def test_two_objects_are_compared_in_every_regime():
    results = boundcalc.derive("minimax(holder(beta, 1))", versus="monotone(1)", timeout=300).data()["results"]
    verdicts = [(result["when"], result["smaller"]) for result in results]
    assert verdicts == [(["beta < 1"], "second"), (["beta = 1"], "neither"), (["beta > 1"], "first")]


def test_the_routes_that_lost_are_shown_with_their_factor():
    text = boundcalc.derive("k_convexity(lp(1, d))", routes=True, timeout=300).text()
    assert "lost by a factor of sqrt(log(d)): k_convexity(lp(1, d)) <~ log(d)" in text


def test_the_trivial_branch_of_a_minimum_does_not_meet_a_constant_target():
    (result,) = boundcalc.derive("rademacher(finite(N))", target="1/10").data()["results"]
    assert [size["value"] for size in result["sample_size"]] == ["log(N)"]
