"""A claim must be defined around its sums and integrals, and a witness must give their limits whole values."""

import pytest

from boundcalc import prove


@pytest.mark.parametrize(
    "claim",
    [
        "sum(j - 1, j, 1, T)^2/sum(j - 1, j, 1, T) <~ T^2",
        "sum(log(j), j, 1, T)/sum(log(j), j, 1, T) ~~ 1",
        "sum(j - 1, j, 1, T)^2/sum(j - 1, j, 1, T) <= sum(j, j, 1, T)",
        "sqrt(sum(-j, j, 1, T))^4 ~~ T^4",
        "sum(sqrt(sum(-i, i, 1, j))^2, j, 1, T) <= 0",
        "sum(j, j, 2, T)/sum(j, j, 2, T) <~ 1",
        "sqrt(integral(x, x, 1, T))^4 <~ 1 + T^4",
        "integral(max(x - 1, 0)/max(x - 1, 0), x, 0, 2) = 2",
        "integral(floor(x)/floor(x), x, 0, 1) <= 1",
        "integral((abs(x - 1) + x - 1)/(abs(x - 1) + x - 1), x, 0, 2) <= 2",
    ],
)
def test_cancelling_a_total_does_not_hide_that_the_claim_is_undefined(claim):
    answer = prove(claim).data(False)
    assert answer["status"] == "undecided"
    assert "must be defined" in answer["message"]


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("sum(j - 1, j, 1, T)^2/sum(j - 1, j, 1, T) <~ T^2", ["T >= 2"]),
        ("1/sum(log(j)/j, j, 1, n) ~~ 1/log(n)^2", []),
        ("log(log(sum(j, j, 1, n))) ~~ log(log(n))", []),
        ("sum(1/sqrt(sum(i, i, 1, j)), j, 1, n) ~~ log(n)", []),
        ("1/integral(exp(-x^2), x, 0, t) >~ 1/t", []),
        ("integral(1/sqrt(abs(x - 1)), x, 0, 2) <~ 1", []),
        ("integral(1/max(x, 1/n), x, 0, 1) ~~ log(n)", []),
    ],
)
def test_a_total_of_the_right_sign_may_be_divided_by(claim, assume):
    assert prove(claim, assume=assume).status == "proved"


@pytest.mark.parametrize("claim", ["sum(sum(1, i, 1, m), j, 1, 3) <= 3", "integral(sum(x, i, 1, m), x, 0, 1) <= 1/2"])
def test_the_limit_of_an_inner_sum_is_whole_in_a_witness(claim):
    assert prove(claim, assume="m < 2").status != "refuted"
    assert prove(claim, assume="m < 3").data(False)["witness"] == {"m": "2"}
