from collections import Counter
from itertools import islice

import pytest

from benchmarks.near_misses import oracle
from benchmarks.near_misses.generator import Claim, near_misses
from benchmarks.near_misses.trial import trial


def test_no_verdict_fails_the_oracle():
    tally = Counter(trial(claim, paths=10, repair=True)[0] for claim in islice(near_misses(seed=7), 50))
    assert tally.keys() <= {"proved", "refuted", "undecided"}
    assert tally["proved"] >= 10
    assert tally["refuted"] >= 10
    assert tally["undecided"] <= 3


@pytest.mark.parametrize(
    ("text", "is_false"),
    [
        ("log(n*d) <~ log(n)", True),
        ("n*log(log(n))^(1/9) <~ n", True),
        ("log(1 + d/n) <~ d/n", False),
        ("n + 100*log(n) ~~ n", False),
        ("n/log(log(n)) << n", False),
        ("n^w << n^2", True),
        ("n^((1 + w)^2/(1 + w)) ~~ n^(1 + w)", False),
    ],
)
def test_the_oracle_tells_true_from_false(text, is_false):
    claim = Claim(text, ("n >> 1", "d >= 1", "w <= 2"), ("w",))
    assert (oracle.counterexample(claim, 200) is not None) == is_false


def test_the_oracle_is_not_misled_by_a_constant_beside_a_slow_term():
    claim = Claim("100*log(log(n))^(1/2) <~ max(log(log(n))^(1/2), 100)", ("n >> 1",), ())
    assert oracle.counterexample(claim, 200) is None


def test_the_oracle_rejects_bad_witnesses():
    claim = Claim("d <~ n", ("n >> 1", "d <= n^2"), ())
    assert oracle.is_witness(claim, {"n": "t", "d": "t*log(t)"})
    assert not oracle.is_witness(claim, {"n": "t", "d": "5*t"})
    assert not oracle.is_witness(claim, {"n": "t", "d": "t^3"})
    assert not oracle.is_witness(claim, {"n": "1", "d": "t"})
