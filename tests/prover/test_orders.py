import json
import random
from pathlib import Path

import pytest

from boundcalc import prover
from boundcalc.errors import InputError
from boundcalc.kernel.asymptotics.leading import Leading
from boundcalc.kernel.order import codec, proof
from boundcalc.prover.order.cells import Cover
from boundcalc.prover.order.explain import explain
from boundcalc.syntax import parse_formula, plain
from tests.prover import wild
from tests.prover.questions import question

CLAIMS = [line for line in Path(__file__).with_name("claims.txt").read_text().splitlines() if line[0] != "#"]


@pytest.mark.parametrize("line", CLAIMS)
def test_true_claims_are_proved_and_false_ones_are_not(line):
    claim, context = question(line[2:])
    found = prover.certify(claim, context)
    assert (found is not None) == (line[0] == "T")
    if found is not None:
        proof.check(codec.decode(json.loads(json.dumps(codec.encode(found)))), claim, context)
        assert explain(found, claim, context)
    if isinstance(found, Leading) and "(1+1/n)^n ~~" not in line:  # the lemmas take seconds over that one
        assert explain(Cover(context).prove(claim), claim, context)


def test_no_wild_claim_that_is_proved_has_a_counterexample():
    proved = 0
    for seed in range(300):
        rng = random.Random(seed)
        try:
            claim, context, text = wild.question(rng)
        except InputError:
            continue
        if prover.holds(claim, context, quick=True):
            proved += 1
            assert wild.counterexample(claim, context, rng, tries=25) is None, text
    assert proved > 50


@pytest.mark.parametrize("text", ["x^2 <~ x", "log(x) <= x", "exp(2*x) <~ exp(x)", "x + 1 <= 2*x", "x << x + y"])
def test_the_oracle_sees_false_claims(text):
    claim, context = question(text.replace("log(x)", "log(x - 1)"))
    assert wild.counterexample(claim, context, random.Random(0))


@pytest.mark.parametrize("shape", ["{sums} <~ {all}", "max({maxima}) <~ {all}"])
def test_the_cases_of_many_maxima_add_up_and_do_not_multiply(shape):
    rng = random.Random(0)
    terms = [f"{a}^({rng.randint(-3, 3)}/2)*{b}^({k}/7)" for k in range(1, 17) for a, b in [rng.sample("uvxy", 2)]]
    pairs = list(zip(terms, terms[1:] + terms[:1], strict=True))
    sums, maxima = " + ".join(f"max({a}, {b})" for a, b in pairs), ", ".join(f"{a} + {b}" for a, b in pairs)
    steps = list(prover.certify(*question(shape.format(sums=sums, maxima=maxima, all=" + ".join(terms)))).refutations)
    for step in steps:
        steps += step.cases
    assert sum(not step.cases for step in steps) <= 2 * len(terms)


def regimes(cases):
    return [(" and ".join(map(plain, when)), label) for when, label in cases]


def test_cases_find_the_boundary():
    assert regimes(prover.cases(*question("n^(-2/(2+w)) <~ n^(-1/2) | n >> 1 | w"))) == [
        ("w <= 2", True),
        ("w > 2", False),
    ]
    assert regimes(prover.cases(*question("log(n)/n^a <~ 1/n | n >> 1 | a"))) == [("a <= 1", False), ("a > 1", True)]


def test_sign_cases_respect_the_assumptions():
    _, context = question("1 <= 1 | j >= 2; b <= 1 | j b")
    b, j = sorted(context.parameters, key=str)
    assert regimes(prover.sign_cases(j / b - 2, context))[-1][1] == 1
    assert [sign for _, sign in prover.sign_cases(j / b - 2, context)] == [0, 1]
    assert prover.sign_cases(parse_formula("log(3) - 1"), context) == [((), 1)]


@pytest.mark.parametrize(
    ("assumed", "expected"),
    [
        ("n >> 1; n <= 5", True),
        ("w < 1; w > 2", True),
        ("d << n; n <= d^(1/2); d >= 1", True),
        ("1 < j; j < 2", True),
        ("a + b <= 1; a >= 2/3; b >= 2/3", True),
        ("d << n; log(d) >= 1", False),
        ("w^2 = 4; w > 1", False),
    ],
)
def test_contradictions(assumed, expected):
    assert prover.contradictory(question(f"1 <= 1 | {assumed} | w")[1]) == expected


def test_sign_cases_may_have_an_irrational_boundary():
    _, context = question("1 <= 1 | | w")
    assert regimes(prover.sign_cases(parse_formula("w^2 - 2"), context)) == [
        ("w^2 < 2", -1),
        ("w^2 = 2", 0),
        ("w^2 > 2", 1),
    ]
