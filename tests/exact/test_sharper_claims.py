"""Claims that need the further bounds on sums and integrals, and their certificates."""

import json

import pytest

from boundcalc import prove, recheck
from boundcalc.claims.totals import SHARPER
from boundcalc.errors import InputError

# A true claim, its assumptions, and a false neighbour.
CLAIMS = [
    ("sum(1/j^3, j, 1, oo) <= 5/4", [], "sum(1/j^3, j, 1, oo) <= 1.202"),
    ("sum(1/j^3, j, 1, oo) >= 1.202", [], "sum(1/j^3, j, 1, oo) >= 1.2021"),
    ("sum(delta/j^(3/2), j, 1, n) <= 2.62*delta", [], "sum(delta/j^(3/2), j, 1, n) <= 2*delta"),
    ("integral(sqrt(log(1 + 2/x)), x, 0, 1) <= 1.36", [], "integral(sqrt(log(1 + 2/x)), x, 0, 1) <= 1.3"),
    ("sum(binomial(n, j), j, 0, d) <= (n + 1)^d", ["d <= n"], "sum(binomial(n, j), j, 0, d) <= n^d"),
    ("sum(binomial(n, j), j, 0, d) <= 2^n", ["d <= n"], "sum(binomial(n, j), j, 0, d) < 2^n"),
    ("sum(x^j/factorial(j), j, 0, n) <= exp(x)", [], "sum(x^j/factorial(j), j, 0, n) <= exp(x) - 1"),
    ("sum(x^j/factorial(j), j, 2, oo) = exp(x) - 1 - x", [], "sum(x^j/factorial(j), j, 2, oo) = exp(x) - 1"),
    (
        "sum(j*binomial(n, j)*p^j*(1 - p)^(n - j), j, 0, n) = n*p",
        ["p < 1"],
        "sum(j*binomial(n, j)*p^j*(1 - p)^(n - j), j, 0, n) = p",
    ),
    ("sum(exp(-a*j^2), j, 1, oo) <= sqrt(pi/a)/2", [], "sum(exp(-a*j^2), j, 1, oo) <= sqrt(pi/a)/4"),
    ("sum(1/j^2, j, m, oo) <= 1/(m - 1/2)", [], "sum(1/j^2, j, m, oo) <= 1/m"),
]


@pytest.mark.parametrize(("true", "assume", "false"), CLAIMS)
def test_a_certificate_fits_its_claim_and_no_false_neighbour(true, assume, false, tmp_path):
    file = tmp_path / "proof.json"
    assert prove(true, assume=assume, save=file).status == recheck(file).status == "proved"
    data = json.loads(file.read_text())
    assert data["arguments"][0]["by"] in SHARPER
    data["claims"] = [false]
    for method in SHARPER:
        data["arguments"][0]["by"] = method
        file.write_text(json.dumps(data))
        with pytest.raises(InputError, match="rejected"):
            recheck(file)


@pytest.mark.parametrize(("assume", "false"), [case[1:] for case in CLAIMS[:6]])
def test_the_false_neighbours_are_refuted(assume, false):
    assert prove(false, assume=assume).status == "refuted"
