import os
import random
from contextlib import suppress

import pytest

from boundcalc import prove, prover
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.asymptotics.leading import settled
from boundcalc.prover.order.cells import Cover
from tests.prover import wild
from tests.prover.questions import question

ROUNDS = int(os.environ.get("BOUNDCALC_FUZZ", "300"))


def by_leading_terms(claim, context):
    """True, False, or None where they cannot tell."""
    return next((proof is not None for _, proof in settled(claim, context)), None)


def by_lemmas(claim, context):
    with suppress(Undecided):
        return Cover(context, quick=True).prove(claim) is not None
    return False


def test_leading_terms_agree_with_numbers_and_with_the_lemmas():
    verdicts = []
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        claim = ""
        with suppress(InputError):
            claim = wild.question(rng)[2].split("|")[0].replace("y", "x").replace("z", "(p - 1)").replace("j", "x")
        text = f"{claim} | {rng.choice(['x >> 1', 'x << 1'])}; {rng.choice(['', 'p < 1', 'p > 1', 'p >= 1'])} | p"
        try:
            claim, context = question(text)
        except InputError:
            continue
        verdicts.append(verdict := by_leading_terms(claim, context))
        if verdict:
            assert wild.counterexample(claim, context, rng, tries=40, reaches=[wild.FAR]) is None, text
            assert not any(by_lemmas(negation, context) for negation in claim.negations()), text
        elif verdict is False:
            assert not by_lemmas(claim, context), text
    assert min(verdicts.count(True), verdicts.count(False)) > ROUNDS / 8


@pytest.mark.parametrize(
    "text",
    [
        "n^(a - 1) << 1 | n >> 1; a <= 1 | a",
        "(a - 1)^2*n + 1 ~~ n | n >> 1 | a",
        "1/(a - 1) <~ n | n >> 1; a >= 1 | a",
        "(n + 1)^a - n^a - a*n^(a - 1) + n^(-9) ~~ n^(a - 2) | n >> 1; a >= 1 | a",
        "exp((a - 1)*n) >> n | n >> 1; a >= 1 | a",
        "floor(n) = n | n >> 1",
        "n - floor(n) << 1 | n >> 1",
        "n^(n - floor(n)) << n | n >> 1",
        "n^(n - floor(n)) >> 1 | n >> 1",
        "(n - floor(n))*n + 1 ~~ n | n >> 1",
        "1 <~ ceiling(n) - floor(n) | n >> 1",
        "2^floor(n) < 2^n | n >> 1",
        "log(1 - n) <~ n | n >> 1",
        "d/n << 1 | n >> 1",
    ],
)
def test_a_claim_that_fails_only_here_and_there_is_not_proved(text):
    assert by_leading_terms(*question(text)) is None
    assert not prover.holds(*question(text), quick=True)


@pytest.mark.parametrize(
    ("claim", "assume", "says"),
    [
        ("(n + 1)^a - n^a ~~ n^(a - 1)", [], "(n + 1)^a = n^a + a*n^(a-1)"),
        ("h*log(1/h) << 1", ["h << 1"], "the order of h*log(1/h), which tends to 0"),
        ("binomial(n, floor(n/2)) ~~ 2^n/sqrt(n)", [], "floor(n/2) = n/2 - theta_1"),
        ("n^log(3) >> n*log(n)", [], "By interval arithmetic, log(3) > 1."),
        ("x <~ x^log(3)", ["x >= 1"], "By interval arithmetic, log(3) > 1."),
        ("x^(a*b) <~ x^(a^2 + b^2)", ["x >= 1"], "By Z3's decision procedure"),
    ],
)
def test_the_proof_says_what_it_rests_on(claim, assume, says):
    assert says in prove(claim, assume=assume).text(explain=True)


def test_a_proof_in_exact_arithmetic_names_no_other_tool():
    text = prove("x^(-2/(2 + w)) <~ x^(-1/2)", assume=["x >= 1", "w <= 2"]).text(explain=True)
    assert "Proof" in text
    assert "Z3" not in text
    assert "interval" not in text
