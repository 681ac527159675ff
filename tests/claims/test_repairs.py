"""Repairs of false claims: each is proved, can be met, and is no stronger than the one on record."""

from pathlib import Path

import pytest

from boundcalc import prove, prover
from boundcalc.claims.refutation import SEARCH, refute
from boundcalc.claims.repair import parameter_ranges
from boundcalc.derivation import Context
from boundcalc.kernel.exact import smt
from boundcalc.syntax import parse_relations

LINES = [line for line in (Path(__file__).parent / "repairs.txt").read_text().splitlines() if line[0] != "#"]


@pytest.mark.parametrize("line", LINES)
def test_a_repair_is_proved_and_as_weak_as_the_one_on_record(line):
    question, recorded = (part.strip() for part in line.split("=>"))
    claim, assumed, parameters = (part.strip() for part in f"{question}||".split("|")[:3])

    def ask(relation, *further):
        return prove(relation, assume=list(filter(None, (assumed, *further))), const=parameters.split()).data(False)

    answer = ask(claim)
    assert answer["status"] == "refuted"
    assert "repair" in answer or not recorded
    if repair := answer.get("repair"):
        repaired = ask(claim, *repair)
        assert repaired["status"] == "proved"
        assert "No values" not in " ".join(repaired.get("notes", ()))
    if recorded and recorded != ", ".join(repair):
        assert all(ask(condition, recorded)["status"] == "proved" for condition in repair)


@pytest.mark.parametrize(
    ("claim", "repair"),
    [
        ("x^2*y <= x^3 + y^2", "x <= 4"),
        ("a^3*b <= a^4 + b^2", "a <= 2"),
        ("t^2/(v + b*t) >= t^2/(2*v)", "v >= b*t"),
        ("1/(n + 1) >= 3/(4*n)", "n >= 3"),
    ],
)
def test_plain_algebra_is_refuted_and_repaired_without_z3(claim, repair, monkeypatch):
    monkeypatch.setattr(smt.Problem, "solve", lambda *_: pytest.fail("Z3 was called"))
    assert prove(claim).data(False)["repair"] == [repair]


def ranges(text, assumed):
    [claim] = parse_relations(text)
    context = Context(parse_relations(assumed), frozenset(s for s in claim.symbols if s.name == "q"))
    return parameter_ranges(claim, [claim], context, refute(claim, context, SEARCH).witness)


def test_a_witness_for_all_parameters_spares_the_search_for_a_range(monkeypatch):
    monkeypatch.setattr(prover, "cases", lambda *_: pytest.fail("the parameters were searched"))
    assert ranges("(log(d)/n)^(1 - q/2) <~ log(d)/n", "n >> 1, d >= 2, log(d) <= n, q <= 1") == []


@pytest.mark.parametrize(
    ("claim", "assumed", "found"),
    [
        ("d^(1/q) <~ sqrt(d)", "d >= 1", "q >= 2"),
        ("d <~ n", "n >> 1, d <= n^q", "q <= 1"),
        ("d^q <~ d^q*n/d", "n >> 1, d = n^q", "q <= 1"),
    ],
)
def test_a_witness_for_some_parameters_hides_no_range(claim, assumed, found):
    assert prove(claim, assume=assumed, const="q").data(False)["holds_for"] == [[found]]
