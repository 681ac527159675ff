"""The prover on claims from the literature, and on variations of them that an independent oracle judges."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sympy import E, Rational, Symbol

from boundcalc import deadline
from boundcalc.errors import OutOfTime
from boundcalc.prover.exact import certify, counterexample
from tests.exact.support import FALSE, TRUE, decide, is_proved, judged, near_miss, question, random_claim


@pytest.mark.parametrize("text", TRUE)
def test_true_claims_are_proved(text):
    assert judged(text, seed=0, tries=20) == "proved"


@pytest.mark.parametrize("text", FALSE)
def test_false_claims_are_refuted(text):
    assert judged(text, seed=0) == "refuted"


@pytest.mark.parametrize("generate", [near_miss, random_claim])
def test_no_verdict_on_generated_claims_is_wrong(generate):
    verdicts = [judged(generate(random.Random(seed)), seed) for seed in range(80)]
    assert verdicts.count("proved") >= 10
    assert verdicts.count("refuted") >= 30


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(x - 1) + x >= 1",
        "sqrt(x - 1) >= 0",
        "x/x = 1 | | x",
        "1/(x - 1)^2 >= 0",
        "log(x) - log(x) = 0 | | x",
        "1/(n - n) <= 1/(n - n)",
        "exp(log(x - 1)) <= x",
        "x^p >= 0 | | x",
    ],
)
def test_what_is_undefined_somewhere_is_neither_proved_nor_refuted(text):
    assert decide(*question(text)) is None


def test_an_assumption_implies_that_it_is_defined():
    assert is_proved(*question("x > 1 | log(x - 1) <= 5"))


def test_a_whole_power_in_an_assumption_does_not_make_its_base_positive():
    assert not is_proved(*question("x >= 0 | x^n <= 1 | x | n"))


def test_order_assumptions_are_ignored_by_proofs_and_stop_counterexamples():
    assert is_proved(*question("log(n) <= n | n >> 1"))
    assert decide(*question("n >= 2 | n >> 1")) is None


def test_contradictory_assumptions_give_no_counterexample():
    assert counterexample(*question("x <= 0 | x >= 2, exp(x) <= 3"), thorough=True) is None


def test_a_counterexample_is_simple_and_names_every_symbol():
    point = counterexample(*question("x + 1/x > 2 | y >= 3"), thorough=True)
    assert point[Symbol("x", positive=True)] == 1
    assert isinstance(point[Symbol("y", positive=True)], Rational)


def test_a_strict_claim_fails_where_its_sides_touch():
    assert counterexample(*question("log(x)^2 < 4*x/e^2 | x >= 1"), thorough=True) == {Symbol("x", positive=True): E**2}


def test_the_order_of_the_assumptions_does_not_matter():
    first, second = (f"k*log(e*d/k) <= s*log(e*d/s) | {given}" for given in ("k <= s, s <= d", "s <= d, k <= s"))
    assert certify(*question(first)) == certify(*question(second)) is not None


def test_threads_share_nothing_that_breaks():
    claims = [question(f"(x + y)^4 + log(1 + x) <= {c}*(x^4 + y^4) + x") for c in range(8, 16)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda pair: is_proved(*pair), claims))


def test_the_time_limit_stops_the_search():
    with pytest.raises(OutOfTime), deadline.limit(-1):
        certify(*question("x*exp(-x) <= 3/7"))
