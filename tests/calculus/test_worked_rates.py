"""Each question of worked_rates.txt gets its expected order in every regime, and can be explained."""

import re
from itertools import islice
from pathlib import Path

import pytest

import boundcalc
from boundcalc.calculus.evidence.paths import paths
from boundcalc.derivation import Relation
from boundcalc.syntax import Declarations, parse_formula

LINES = (Path(__file__).parent / "worked_rates.txt").read_text().splitlines()
QUESTIONS = [[field.strip() for field in line.split("|")] for line in LINES if line and not line.startswith("#")]
KEYWORDS = {"for": "unknown", "max": "maximum"}


@pytest.mark.parametrize(
    ("command", "text", "options", "assumptions", "expected"), QUESTIONS, ids=[" ".join(q[:2]) for q in QUESTIONS]
)
def test_worked_question(command, text, options, assumptions, expected):
    given = {KEYWORDS.get(key, key): value or True for key, _, value in (o.partition("=") for o in options.split())}
    assume = [part for part in re.split(r",(?![^(]*\))", assumptions) if part]
    answer = getattr(boundcalc, command)(text, assume=assume, **given).answer
    assert answer.status == "ok", answer.message

    truth = parse_formula(expected, Declarations())
    verdicts = []
    for regime in answer.regimes:
        assert list(regime.steps)
        claim = Relation(regime.value, "~~", truth)
        sample = islice(paths(claim.symbols, answer.context.assuming(*regime.when)), 8)
        verdicts += [path.meets(claim.left, "~~", claim.right) for path in sample]
    assert True in verdicts
    assert False not in verdicts
