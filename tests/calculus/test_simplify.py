"""Worked formulas, regimes, refusals and explanations of `simplify`."""

from pathlib import Path

import pytest
import sympy

import boundcalc
from boundcalc.calculus import close, simplification
from boundcalc.calculus.algebra import collected
from boundcalc.calculus.evidence.checks import crosscheck
from boundcalc.calculus.layout import tidy
from boundcalc.derivation import Context
from boundcalc.errors import InputError, Undecided
from boundcalc.prover import holds
from boundcalc.syntax import parse_formula, parse_relations, plain

LINES = Path(__file__).with_name("worked_orders.txt").read_text().splitlines()
WORKED = [line for line in LINES if line and not line.startswith("#")]


def answer(formula, assume="", const=""):
    return boundcalc.simplify(
        formula, assume=[assume] if assume else [], const=const.split(",") if const else []
    ).answer


def results(*question):
    return {", ".join(map(plain, regime.when)): plain(regime.value) for regime in answer(*question).regimes}


@pytest.mark.parametrize("line", WORKED)
def test_worked_formula(line):
    formula, assume, expected, *const = (part.strip() for part in line.split("|"))
    (regime,) = answer(formula, assume, *const).regimes
    assert regime.when == ()
    assert collected(regime.value) == collected(parse_formula(expected)), plain(regime.value)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (("sum(j^(-a), j, 1, n)",), {"a < 1": "n^(1-a)", "a = 1": "log(n)", "a > 1": "1"}),
        (("sum(j^(-a), j, m, oo)",), {"a <= 1": "oo", "a > 1": "m^(1-a)"}),
        (("sum(1/(j*log(j)^a), j, 2, n)",), {"a < 1": "log(n)^(1-a)", "a = 1": "log(log(n))", "a > 1": "1"}),
        (("sum(2^((a - 1)*j), j, 1, M)", "", "a"), {"a < 1": "1", "a = 1": "M", "a > 1": "2^(M*(a-1))"}),
        (("integral(x^(-w/2), x, a, 1)", "a <= 1/2"), {"w < 2": "1", "w = 2": "log(1/a)", "w > 2": "a^(1-w/2)"}),
        (("integral(exp(-x^2/2), x, u, oo)",), {"u <= 1": "1", "u > 1": "exp(-u^2/2)/u"}),
        (("sum(rho^j, j, 0, oo)",), {"rho < 1": "1/(1 - rho)", "rho >= 1": "oo"}),
        (("n^a*log(n) + n",), {"a < 1": "n", "a >= 1": "n^a*log(n)"}),
        (("(w - 2)*n + sqrt(n)", "w >= 2", "w"), {"w = 2": "sqrt(n)", "w > 2": "n"}),
    ],
)
def test_every_regime_is_listed(question, expected):
    assert results(*question) == expected


def test_divergence_is_said_in_words():
    (regime,) = answer("integral(1/x, x, 0, 1)").regimes
    assert (regime.value, regime.notes) == (sympy.oo, (("diverges",),))


@pytest.mark.parametrize(
    "formula",
    [
        "sum((-1)^j/j, j, 1, n)",
        "integral(1/(x - 1), x, 0, 2)",
        "integral(sqrt(1 - x), x, 0, 2)",
        "sum(1/j, j, 1, oo) - sum(1/j, j, 1, oo)",
    ],
)
def test_what_no_theorem_covers_is_undecided(formula):
    assert answer(formula).status == "undecided"


@pytest.mark.parametrize("formula", ["integral(sqrt(x - 1), x, 0, 1)", "n^sum(1/j^3, j, 1, oo)"])
def test_no_order_is_made_up_for_a_total(formula):
    assert answer(formula).status == "undecided"


@pytest.mark.parametrize("formula", ["sqrt(1 - n)", "1/(n - n)", "sum(1/j, j, 0, n)", "sum(1/(n - j), j, 1, n)"])
def test_an_undefined_formula_is_bad_input(formula):
    with pytest.raises(InputError):
        answer(formula)


@pytest.mark.parametrize("formula", ["n + d", "n - d", "log(1 + x)", "min(a, b)", "factorial(n)", "exp(-n*eps^2)"])
def test_a_shortest_formula_is_left_alone(formula):
    (regime,) = answer(formula, "d <= n" if formula == "n - d" else "").regimes
    assert collected(regime.value) == collected(parse_formula(formula))
    assert regime.steps


@pytest.mark.parametrize(("first", "second"), [("a", "b"), ("b", "a")])
def test_a_tie_goes_to_the_symbol_written_first(first, second):
    assert results(f"log({first}*{second})", "a ~~ b, a >= 2, b >= 2") == {"": f"log({first})"}


@pytest.mark.parametrize(
    ("formula", "written"),
    [
        ("sqrt(k)*sqrt(log(e*d/k))/sqrt(n)", "sqrt(k*log(e*d/k)/n)"),
        ("n^(-1/w)*log(n)^(1/w)", "(log(n)/n)^(1/w)"),
        ("n^(q/2 - 1)*log(d)^(1 - q/2)", "(log(d)/n)^(1-q/2)"),
        ("sqrt(d)*r*sqrt(log(e/r))", "r*sqrt(d*log(e/r))"),
        ("exp(k)*d^k/k^k", "(e*d/k)^k"),
    ],
)
def test_roots_are_shared_as_a_person_would(formula, written):
    assert plain(tidy(parse_formula(formula))) == written


@pytest.mark.parametrize("formula", ["sqrt(d/n) + 3*d/n + log(2*d)/n", "n*(sqrt(n + 1) - sqrt(n))*log(1 + d/n)"])
def test_each_step_is_true_on_its_own(formula):
    found = answer(formula, "1 <= d <= n")
    shown = [relation for step in found.regimes[0].steps for relation in step.shows]
    assert shown
    assert all(holds(relation, found.context) for relation in shown)


@pytest.mark.parametrize(
    ("truth", "right", "wrong"),
    [
        ("n*log(n) + n", "n*log(n)", "n"),
        ("sqrt(n + 1) - sqrt(n)", "1/sqrt(n)", "1/n"),
        ("sum(1/j, j, 1, n)", "log(n)", "1"),
        ("sum(1/(j*log(j)), j, 2, n)", "log(log(n))", "1"),
        ("integral(exp(-x^2), x, log(n), oo)", "exp(-log(n)^2)/log(n)", "exp(-log(n)^2)"),
        ("integral(min(1, sqrt((sqrt(n)/x + 1/x^3)/n^2)), x, 0, 1)", "n^(-2/3)", "n^(-1/2)"),
    ],
)
def test_the_numerical_check_tells_right_from_wrong(truth, right, wrong):
    context = Context(parse_relations("n >> 1"))
    crosscheck(parse_formula(truth), parse_formula(right), context)
    with pytest.raises(Undecided):
        crosscheck(parse_formula(truth), parse_formula(wrong), context)


def test_a_failed_check_gives_undecided_and_never_the_answer(monkeypatch):
    monkeypatch.setattr(simplification.Shortener, "shortest", lambda self, formula: sympy.S.One)
    found = answer("n + log(n)")
    assert (found.status, found.regimes) == ("undecided", ())


def test_close_leaves_the_rest_of_the_formula():
    (regime,) = close(parse_formula("n + 3*sum(1/j, j, 1, n)"), Context(parse_relations("n >> 1")))
    assert collected(regime.value) == collected(parse_formula("n + 3*log(n)"))
