"""Lemmas of linear arithmetic on rows."""

from collections.abc import Sequence

from boundcalc.kernel import algebra
from boundcalc.kernel.algebra import total
from boundcalc.kernel.order.branch import Branch, Row, require
from boundcalc.kernel.order.lemmas.table import Cases, bounded, lemma
from boundcalc.kernel.scalars import Scalar
from boundcalc.kernel.signs import NEGATIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import Term


def _combination(branch: Branch, rows: Sequence[tuple[Row, Scalar]]) -> tuple[Term, set[str]]:
    """A sum of established rows with nonnegative weights, and the kinds of those that count in it."""
    kinds: set[str] = set()
    for row, weight in rows:
        branch.recall(row)
        require((sign := branch.scalar_sign(weight)) != NEGATIVE, "a row has a negative weight")
        if sign == POSITIVE:
            kinds.add(row.kind)
    return total(row.term.scaled(weight) for row, weight in rows), kinds


def _constant(branch: Branch, term: Term) -> Scalar:
    require(all(branch.scalar_sign(c) == ZERO for _, c in term.varying.items), "the rows do not cancel")
    return term.offset


@lemma
def contradiction(branch: Branch, rows: Sequence[tuple[Row, Scalar]]) -> Cases:
    """The rows add up to a constant that cannot be as small as they say (Farkas)."""
    term, kinds = _combination(branch, rows)
    constant = _constant(branch, term)
    if "falls" not in kinds:
        require("bounded" not in kinds, "a bounded constant is no contradiction")
        sign = branch.scalar_sign(constant)
        require(sign == POSITIVE or (sign == ZERO and "<" in kinds), "the rows add up to a true statement")
    return []


@lemma
def multiple(branch: Branch, row: Row, factor: Term) -> Cases:
    """An exact row may be multiplied by a positive term."""
    branch.recall(row)
    branch.require_defined(row.term)
    branch.log(factor)
    require(row.kind in ("<", "<="), "the row is not exact")
    return [[Row(algebra.distribute(row.term, branch.size(factor)), row.kind)]]


@lemma
def triangle(
    branch: Branch, term: Term, rows: Sequence[tuple[Row, Scalar]], parts: Sequence[tuple[Term, Scalar]], own: Scalar
) -> Cases:
    """If |term| <= sum of parts + own*log|term| + O(1), then |term| is O(some part) or O(1)."""
    combined, kinds = _combination(branch, rows)
    order = branch.log(term)
    rest = branch.size(term) - combined - order.scaled(own) - total(part.scaled(weight) for part, weight in parts)
    constant = _constant(branch, rest)
    cases: Cases = [[bounded(order - branch.log(part, exact=False))] for part, _ in parts]
    if own or "bounded" in kinds or branch.scalar_sign(constant) == POSITIVE:
        cases.append([bounded(order)])
    return cases
