"""A proof by leading terms, as a person would write it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from sympy import Expr, postorder_traversal

from boundcalc.derivation import Relation, Sentence, Step
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics.leading import CARES, Expansion
from boundcalc.kernel.asymptotics.scale import Scale, Term
from boundcalc.kernel.scalars import ONE
from boundcalc.prover.formulas import of_terms
from boundcalc.prover.order.reliance import by_intervals


def steps(expansion: Expansion) -> Iterator[Step]:
    relation, compared = expansion.relation, expansion.compared()
    yield from by_intervals(expansion.region)
    if equations := tuple(Relation(part, "=", value) for part, value in expansion.unrounded.items()):
        yield Step(("What follows holds uniformly in each theta between 0 and 1, where",), equations)
    yield Step(("Expand in series as ", expansion.variable, " grows." if expansion.grows else " tends to 0."))
    yield from _cancellations(expansion)
    names = ("left side", "right side") if relation.is_order else ("left side less the right side",)
    for name, value in zip(names, compared, strict=True):
        leading = ("has the leading term ", _formula(value.terms[:1], expansion)) if value.terms else ("is 0",)
        yield Step((f"The {name} ", *leading, "."))
    if not relation.is_order:
        yield Step(("So from some point on,",), (relation,))
    elif (left := compared[0].size) and (right := compared[1].size):
        yield Step(("So ", *_ratio(left, right, expansion), "."))


def _ratio(left: Scale, right: Scale, expansion: Expansion) -> Sentence:
    if left == right:
        return ("the two sides have the same order",)
    trend = "tends to 0" if expansion.outgrows(right, left) else "grows without bound"
    return "left/right has the order of ", _formula([(left / right, ONE)], expansion), f", which {trend}"


def _cancellations(expansion: Expansion) -> Iterator[Step]:
    """For each sum that is smaller than its summands, these as far as the sum's own leading term."""
    sides = (expansion.relation.left, expansion.relation.right)
    for total in dict.fromkeys(node for side in sides for node in postorder_traversal(side) if node.is_Add):
        with suppress(Undecided):  # only the sides need have leading terms
            value, parts = expansion.of(total), total.args
            size = value.size
            if size and any(expansion.outgrows(expansion.of(part).size or size, size) for part in parts):
                shown = [step for part in parts for step in _as_far_as(size, part, expansion)]
                lead = _formula(value.terms[:1], expansion)
                yield Step(("The largest terms of ", total, " cancel, and leave ", lead, "."), substeps=tuple(shown))


def _as_far_as(size: Scale, formula: Expr, expansion: Expansion) -> Iterator[Step]:
    expansions = (expansion.of(formula, cares=CARES[least:]) for least in range(len(CARES)))
    value = next((v for v in expansions if not v.error or expansion.outgrows(size, v.error)), None)
    if value and value.error:
        kept = _formula([term for term in value.terms if not expansion.outgrows(size, term[0])], expansion)
        yield Step(("Up to smaller terms, ", Relation(formula, "=", kept), "."))


def _formula(terms: Iterable[Term], expansion: Expansion) -> Expr:
    return of_terms(terms, expansion.variable, inverted=not expansion.grows)
