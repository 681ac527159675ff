"""A certificate that is altered, or shown for another claim, is rejected."""

import copy
import random

import pytest

from boundcalc import prover
from boundcalc.derivation import Context
from boundcalc.kernel.order import codec
from boundcalc.kernel.order.branch import Rejected
from boundcalc.kernel.order.proof import Cell, Empty, Refutation, Split, check
from boundcalc.kernel.translate import to_term
from boundcalc.syntax import Declarations, parse_relations
from tests.prover.questions import question

# A true claim, and a false neighbour.
PAIRS = [
    ("d/n <~ sqrt(d/n) | d <= n", "d/n <~ sqrt(d/n) | d <= n^2"),
    ("n^(-2/(2+w)) <~ n^(-1/w) | n >> 1; w >= 2 | w", "n^(-2/(2+w)) <~ n^(-1/w) | n >> 1; w >= 1 | w"),
    ("log(1+d/n) <~ log(d/n) | d >= 2*n", "log(1+d/n) <~ log(d/n) | d > n"),
    ("exp(-n*x^2) <~ 1/n | n >> 1; x^2 >= log(n)/n", "exp(-n*x^2) <~ 1/n | n >> 1; x^2 >~ log(n)/n"),
    ("x^2 <~ exp(x)-1-x | x <= 1", "x <~ exp(x)-1-x | x <= 1"),
    ("1 <~ log(j) | j > 1", "1 <~ log(x) | x > 1"),
]


@pytest.mark.parametrize(("true", "false"), PAIRS)
def test_no_alteration_of_a_certificate_proves_the_false_neighbour(true, false):
    table = codec.encode(prover.certify(*question(true)))
    check(codec.decode(table), *question(true))
    rng, neighbour = random.Random(0), question(false)
    for trial in range(150):
        altered = copy.deepcopy(table)
        for _ in range(trial and rng.choice([1, 1, 2])):
            i = rng.randrange(len(altered))
            j = rng.randrange(len(altered[i]))
            altered[i][j] = rng.choice([rng.randrange(i + 1), rng.choice(altered)[-1], "-1", "0", "falls", None, 1.5])
        with pytest.raises(Rejected):
            check(codec.decode(altered), *neighbour)


@pytest.mark.parametrize("forged", [Empty(), Cell(()), Cell((Refutation("contradiction", ((),), ()),))])
def test_empty_proofs_are_rejected(forged):
    with pytest.raises(Rejected):
        check(forged, *question("n <~ 1 | n >> 1"))


def test_a_case_may_not_be_left_out():
    claim, context = question("a + b <~ max(a, b)")
    (step,) = prover.certify(claim, context).refutations

    def pruned(step):
        return step._replace(cases=tuple(map(pruned, step.cases[:1])))

    with pytest.raises(Rejected, match="leaves out"):
        check(Cell((pruned(step),)), claim, context)


def test_a_split_may_not_skip_the_zeros_of_a_denominator():
    """The signs of 1/w^2 leave out w = 0, where the claim is false."""
    declarations = Declarations(real=frozenset("w"))
    (claim,), context = parse_relations("1 <~ w^2", declarations), Context((), frozenset([declarations.symbol("w")]))
    w = to_term(declarations.symbol("w"), context.parameters).offset
    sides = [prover.certify(claim, context.assuming(*parse_relations(s, declarations))) for s in ("w > 0", "w < 0")]
    with pytest.raises(Rejected, match="undefined"):
        check(Split(1 / (w * w), (Split(w, (*sides, Empty())), Empty(), Empty())), claim, context)
