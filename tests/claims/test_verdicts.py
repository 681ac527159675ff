import pytest

from boundcalc import prove
from boundcalc.claims import settle
from boundcalc.derivation import Context
from boundcalc.errors import InputError
from boundcalc.syntax import parse_relations


def ask(claim, *assume, **options):
    return prove(claim, assume=assume, **options).data(True)


@pytest.mark.parametrize(
    ("claim", "assume", "repair"),
    [
        ("d/n <~ sqrt(d/n)", [], ["d <~ n"]),
        ("sigma*sqrt(d/n) + b*d/n <~ sigma*sqrt(d/n)", [], ["b^2*d <~ n*sigma^2"]),
        ("sqrt(a*b) <~ min(a, b)", [], ["a ~~ b"]),
        ("log(n*d) <~ log(n)", ["d >= 1"], ["log(d) <~ log(n)"]),
        ("log(1 + d/n) ~~ log(d/n)", ["d > n"], ["d >= 2*n"]),
        ("log(e*d/k) <~ log(d/k)", ["1 <= k < d"], ["d >= 2*k"]),
        ("d*exp(-n*eps^2) <~ 1/n", ["d >= 1"], ["eps^2*n >= log(d*n)"]),
        ("1 - 2*eta*mu + eta^2*L^2 <= 1 - eta*mu", [], ["mu >= L^2*eta"]),
        ("x <= x^2", [], ["x >= 1"]),
        ("d/n <= sqrt(d/n)", [], ["d <= n"]),
    ],
)
def test_repairs(claim, assume, repair):
    answer = ask(claim, *assume)
    assert (answer["status"], answer["repair"]) == ("refuted", repair)
    assert ask(claim, *assume, *repair)["status"] == "proved"


@pytest.mark.parametrize(("claim", "assume"), [("n <~ log(n)", []), ("d/n <~ sqrt(d/n)", ["d >> n"]), ("x <= 1", [])])
def test_no_repair_contradicts_the_assumptions_or_repeats_the_claim(claim, assume):
    answer = ask(claim, *assume)
    assert answer["status"] == "refuted"
    assert "repair" not in answer


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        ("n^(-2/(2 + w)) <~ n^(-1/2)", [["w <= 2"]]),
        ("n^(-2/(2 + w)) ~~ n^(-1/2)", [["w = 2"]]),
        ("sum(j^(-w), j, 1, n) <~ 1", [["w > 1"]]),
        ("sum(j^(-w), j, 1, oo) < oo", [["w > 1"]]),
        ("log(1 + x) >= x - w*x^2", [["w >= 1/2"]]),
        ("(1 + x)^w >= 1 + w*x", [["w >= 1"]]),
    ],
)
def test_the_values_of_a_parameter_for_which_it_holds(claim, ranges):
    assert ask(claim, const="w")["holds_for"] == ranges


def test_a_chain_names_the_link_that_fails_and_gives_every_symbol_a_value():
    answer = ask("a <~ a + d <~ d <~ d + b")
    assert "the link a + d <~ d fails" in answer["message"]
    assert answer["witness"].keys() == {"a", "b", "d"}


@pytest.mark.parametrize(
    ("claim", "words", "repair"),
    [
        ("sqrt(x - 1) <= x", "undefined", ["x >= 1"]),
        ("log(x) <~ x", "log(x) is negative", ["x >= 1"]),
        ("k*log(d/k) <~ d", "is negative", ["k <= d"]),
        ("(x - 1)/(x - 1) = 1", "undefined", ["x - 1 != 0"]),
    ],
)
def test_undefined_and_negative_sides_are_reported(claim, words, repair):
    answer = ask(claim)
    assert (answer["status"], answer["repair"]) == ("undecided", repair)
    assert words in answer["message"]


def test_a_negative_upper_bound_refutes():
    answer = ask("1 <~ x - 2", "x < 1")
    assert answer["status"] == "refuted"
    assert "negative" in answer["message"]


def test_a_refutation_still_reports_where_the_claim_is_undefined():
    assert "undefined" in " ".join(ask("sqrt(x - 1) <= 1")["notes"])


@pytest.mark.parametrize("claim", ["1/(n - n) <~ 1", "log(-x) <= 1"])
def test_a_claim_that_is_defined_nowhere_is_bad_input(claim):
    with pytest.raises(InputError, match="undefined"):
        ask(claim)


def test_a_power_of_a_negative_number_is_not_called_undefined():
    assert "undefined" not in ask("(-1)^k <= 1", integer="k").get("message", "")


@pytest.mark.parametrize("assumption", ["x < x", "x^2 + 1 <= x", "exp(x) <= x", "x << x"])
def test_contradictory_assumptions_prove_nothing(assumption):
    with pytest.raises(InputError, match="contradictory"):
        settle(parse_relations("x <= 1"), Context(parse_relations(assumption)))


def test_an_opaque_quantity_is_never_chosen():
    answer = ask(r"\|x\| \le \|x\|^2")
    assert answer["status"] == "undecided"
    assert "witness" not in answer


def test_without_witnesses_nothing_is_refuted():
    assert settle(parse_relations("x <~ 1"), Context(), witness=False).status == "undecided"
    assert settle(parse_relations("x <~ x + 1"), Context(), witness=False).status == "proved"


def test_the_limit_of_a_sum_is_whole_in_a_witness():
    assert ask("sum(1, j, 1, n/2) >= 1", "n >= 1")["status"] != "refuted"
    assert ask("sum(1/j, j, 1, n) <= log(n) + 3/5", "n >= 1")["witness"] == {"n": "1"}


def test_closing_a_sum_does_not_hide_a_zero_denominator():
    answer = ask("sum(1/j, j, 1, n)*(x - 1)/(x - 1) <~ log(n)")
    assert answer["status"] == "undecided"
    assert "x - 1 != 0" in answer["message"]


def test_a_huge_constant_is_not_written_out():
    assert ask("x <~ factorial(w*10^6)", const="w")["witness"] == {"w": "1", "x": "t"}
    assert len(ask("x^(10^6) <= 3")["message"]) < 100


def test_sums_in_assumptions():
    assert ask("x <~ log(n)", "x <~ sum(1/j, j, 1, n)")["status"] == "proved"
    assert ask("x << log(n)", "x <~ sum(1/j, j, 1, n)")["witness"] == {"n": "t", "x": "log(t)"}


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("3 - sum(1/j^2, j, 1, n) >= 1", "proved"),
        ("2 - sum(1/j^2, j, 1, n) >= 1", "refuted"),
        ("1/sum(1/sqrt(j), j, 1, n) >= 1/(2*sqrt(n))", "proved"),
        ("1/sum(1/sqrt(j), j, 1, n) >= 1/sqrt(n)", "refuted"),
        ("sum(1/sqrt(j), j, 1, n)^2 <= 4*n", "proved"),
    ],
)
def test_bounds_on_sums_are_used_in_the_right_direction(claim, status):
    assert ask(claim, "n >= 1")["status"] == status


def test_a_refutation_is_explained():
    shown = [relation for step in ask("sqrt(d/n) <~ d/n")["explanation"] for relation in step.get("shows", [])]
    assert {"n = t", "d/n = 1/t"} <= set(shown)


@pytest.mark.parametrize(
    "claim",
    [
        "sum(j/j, j, 0, n) <= n + 1",
        "sum(0*log(j - 5) + 1, j, 1, n) <~ n",
        "sum(sum((i - 2)/(i - 2), i, 1, j), j, 1, n) <~ n^2",
        "integral(sqrt(x - 1)^2, x, 0, 4) >= 0",
        "sum(j^2 + sqrt(j - 2), j, 1, n) >~ n^2",
        "integral(exp(-sqrt(a - 1)*x), x, 0, 1) <= 1",
    ],
)
def test_closing_a_total_does_not_hide_an_undefined_term(claim):
    answer = ask(claim)
    assert answer["status"] == "undecided"
    assert "must be defined" in answer["message"]


@pytest.mark.parametrize(
    ("claim", "wrong"),
    [
        ("integral(sqrt(x^2), x, 1 - a, 1) <= 1/2", "proved"),
        ("integral(sqrt(x^2), x, log(1/2), 0) <= 0", "proved"),
        ("integral(sqrt(x^2), x, 0, -1) >= 0", "proved"),
        ("sum(sqrt(j^2), j, 1 - n, n) <= n", "proved"),
        ("sum(1, j, 1, T/2) ~~ T", "refuted"),
        ("sum(1/j, j, 1, oo) <= 2*sum(1/j, j, 1, oo)", "refuted"),
    ],
)
def test_the_range_of_a_total_is_not_misjudged(claim, wrong):
    assert ask(claim)["status"] != wrong
