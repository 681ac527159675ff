"""An answer does not depend on the hash seed, the order of the assumptions, the symbols' names or earlier questions."""

import json
import os
import random
import re
import subprocess
import sys

import pytest
import sympy

from boundcalc import syntax

# (arguments, assumptions)
QUESTIONS = [
    (["prove", "sqrt(k*log(d)/n) <~ k*log(d)/n"], ["2 <= k", "k <= d", "d <= n"]),
    (["prove", "k*log(e*d/k) <~ d"], ["1 <= k", "k <= d"]),
    (["prove", "n^(-1/w) <~ n^(-2/(2+w))"], []),
    (["prove", "(k + d)^2 <= 2*k^2 + 2*d^2"], []),
    (["prove", "k*d <= k + d"], ["k >= 1", "d >= 1"]),
    (["simplify", "sqrt(k/n) + k/n + sqrt(d/n) + log(d)/n"], ["2 <= k", "k <= d", "d <= n"]),
    (["simplify", "k*sum(j^(-w), j, 1, d)"], ["2*k <= d", "k >= 1"]),
    (["simplify", "log(k*d) + log(k + d) + log(n)"], ["k ~~ d", "d >= n"]),
    (["optimize", "k*h^w + d/(n*h)", "--over=h"], ["k >= 1", "d >= 1"]),
    (["optimize", "k/h + h*d", "--over=h"], ["h <= 1", "d >= 1"]),
    (["solve", "k*log(n)/n <= h", "--for=n"], ["k >= 1", "h <= 1/10", "n >= 3"]),
    (["dudley", "k*log(1/eps) + eps^(-w)"], ["k >= 1", "k <= n"]),
    (["rate", "--entropy=k*eps^(-w)"], ["k >= 1", "k <= n"]),
    (["derive", "risk(least_squares(holder(w, d)))"], ["d >= 1", "w <= 1"]),
    (["derive", "risk(least_squares(sparse(k, d)))"], ["k >= 1", "2*k <= d", "d <= n"]),
]
RENAMED = {"k": "A", "d": "z", "h": "b", "w": "a"}  # reverses their alphabetical order


def renamed(text, names):
    return re.sub(r"\b[A-Za-z]\b", lambda letter: names.get(letter[0], letter[0]), text)


def answers(seed, names=None):
    """By question, from a fresh process that asks them, and lists their assumptions, in an order of its own."""
    shuffle = random.Random(seed)
    lines = []
    for number, (args, assumed) in shuffle.sample(list(enumerate(QUESTIONS)), len(QUESTIONS)):
        args = [*args, *(f"--assume={relation}" for relation in shuffle.sample(assumed, len(assumed))), "--explain"]
        lines.append(json.dumps({"id": number, "args": [renamed(arg, names or {}) for arg in args]}))
    output = subprocess.check_output(
        [sys.executable, "-m", "boundcalc", "batch", "--timeout=300", "-"],
        input="\n".join(lines),
        text=True,
        env=os.environ | {"PYTHONHASHSEED": str(seed)},
    )
    return {answer["id"]: answer | {"seconds": 0} for answer in map(json.loads, output.splitlines())}


@pytest.fixture(scope="module")
def first():
    found = answers(0)
    assert {answer["status"] for answer in found.values()} == {"ok", "proved", "refuted"}
    return found


@pytest.mark.parametrize("seed", [1, 2])
def test_every_word_is_the_same(first, seed):
    assert answers(seed) == first


def test_the_formulas_are_the_same_under_other_names(first):
    def meaning(answer, names):
        """Each formula's value at one point, since renaming may reorder its terms."""
        point = {"n": 10**6, "k": 7, "d": 41, "h": sympy.Rational(1, 13), "w": sympy.Rational(3, 7), "sigma": 3}
        values = {sympy.Symbol(names.get(name, name), positive=True): sympy.S(x) for name, x in point.items()}
        formulas = [
            regime[side] for regime in answer.get("results", ()) for side in ("value", "lower") if side in regime
        ]
        numbers = (syntax.evaluated(syntax.substitute(syntax.parse_formula(f), values)) for f in formulas)
        return answer["status"], sorted(f"{float(number):.9g}" for number in numbers)

    other = answers(3, RENAMED)
    assert {n: meaning(answer, RENAMED) for n, answer in other.items()} == {n: meaning(a, {}) for n, a in first.items()}
