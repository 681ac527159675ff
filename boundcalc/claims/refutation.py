"""Refute a claim with a checked witness, and say what happens there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from sympy import Symbol

from boundcalc import prover
from boundcalc.claims import totals
from boundcalc.claims.wording import located, outcome
from boundcalc.derivation import Context, Relation, Sentence, Step
from boundcalc.errors import Undecided
from boundcalc.prover import exact
from boundcalc.prover.witness import Witness, find

# Rounds of search: before any proof, before that of a hard repair, after a quick proof fails, and at the end.
GLANCE, LOOK, SEARCH, LAST_RESORT = 0, 2, 24, 90


@dataclass(frozen=True)
class Refutation:
    """A path on which `failed` fails. That is the claim, or what the claim implies once its sums are closed."""

    failed: Relation
    witness: Witness
    steps: tuple[Step, ...] = ()
    is_implied: bool = False

    def polished(self) -> Refutation:
        return replace(self, witness=self.witness.polished())

    @property
    def reason(self) -> Sentence:
        if self.is_implied and self.failed is totals.FALSE:
            return *located(self.witness), "a sum or integral diverges."
        if self.is_implied and not self.failed.is_order:
            return *located(self.witness), "the claim would give ", self.failed, ", which is false."
        return *located(self.witness), *outcome(self.failed, self.witness), "."


def refute(claim: Relation, context: Context, rounds: int, others: Sequence[Relation] = ()) -> Refutation | None:
    """The symbols of `others` get values too."""
    relations = (claim, *others, *context.assumptions)
    symbols = frozenset().union(*(relation.symbols for relation in relations))
    whole = totals.limits(*relations)
    for case in _cases(claim, context, rounds):
        for weaker, way in product(case.claim.weaker or (), totals.ways_to_be_whole(*relations)):
            if case.to_refute and (found := _refute(weaker, case.to_refute.assuming(*way), rounds, symbols, whole)):
                return replace(found, steps=case.claim.steps, is_implied=weaker not in (claim, claim.mirrored()))
    return None


def _cases(claim: Relation, context: Context, rounds: int) -> Iterator[totals.Case]:
    with suppress(Undecided):
        yield from totals.cases(claim, context)
    if rounds > GLANCE and not claim.is_order:
        yield from totals.unrolled(claim, context, far=rounds == LAST_RESORT)


def _refute(
    claim: Relation, context: Context, rounds: int, symbols: frozenset[Symbol], whole: Sequence[Symbol]
) -> Refutation | None:
    pointwise = not (whole or any(relation.is_order for relation in (claim, *context.assumptions)))
    if pointwise and rounds in (GLANCE, LAST_RESORT):
        point = exact.counterexample(claim, context, thorough=rounds == LAST_RESORT)
        if point is not None and symbols <= point.keys():
            return Refutation(claim, Witness.at(point, context.parameters))
        if rounds == GLANCE:
            return None
    for narrowed in _suspects(claim, context, rounds):
        for negation in claim.negations():
            if witness := find([negation], narrowed, rounds=rounds, symbols=symbols, whole=whole):
                return Refutation(claim, witness)
            # Where expansion cannot tell, as for 2^floor(log(n)), the prover may show that every path will do.
            fails_always = rounds == LAST_RESORT and prover.holds(negation, narrowed, quick=True)
            if fails_always and (witness := find([], narrowed, rounds=SEARCH, symbols=symbols, whole=whole)):
                return Refutation(claim, witness)
    return None


def _suspects(claim: Relation, context: Context, rounds: int) -> Iterator[Context]:
    """Where to look: in the last resort, only among the values of the parameters for which there is no proof."""
    if rounds == LAST_RESORT and context.parameters:
        yield from (context.assuming(*case.when) for case in prover.cases(claim, context) if not case.holds)
    else:
        yield context
