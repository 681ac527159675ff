"""Regions of the parameters as the conditions that a person would write."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from boundcalc.derivation import Op, Relation
from boundcalc.kernel import signs
from boundcalc.kernel.axioms import Condition
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import UNIT, Ratio, quotient
from boundcalc.kernel.signs import EACH
from boundcalc.kernel.translate import from_scalar

Label = TypeVar("Label")
_OPS: dict[int, Op] = {1: "<", 2: "=", 3: "<=", 4: ">", 5: "!=", 6: ">="}


def described(base: Region, cells: Iterable[tuple[Region, Label]]) -> list[tuple[tuple[Relation, ...], Label]]:
    """The cells of a partition of `base`: neighbours with one label joined, and implied conditions left out."""
    tree = [(cell.conditions[len(base.conditions) :], label) for cell, label in cells]
    return [(tuple(map(as_relation, _essential(base, path))), label) for path, label in _joined(tree)]


def _joined(cells: Sequence[tuple[tuple[Condition, ...], Label]]) -> list[tuple[tuple[Condition, ...], Label]]:
    if len({label for _, label in cells}) <= 1:
        return [((), label) for _, label in cells[:1]]
    scalar = cells[0][0][0][0]
    groups: dict[tuple[tuple[tuple[Condition, ...], Label], ...], int] = {}
    for sign in sorted(EACH):
        if below := [(path[1:], label) for path, label in cells if path[0][1] == sign]:
            subtree = tuple(_joined(below))
            groups[subtree] = groups.get(subtree, 0) | sign
    return [(((scalar, allowed), *path), label) for subtree, allowed in groups.items() for path, label in subtree]


def _essential(base: Region, path: Sequence[Condition]) -> list[Condition]:
    kept = list(path)
    for condition in path:
        others = Region((*base.conditions, *(c for c in kept if c != condition)))
        if all(others.excludes(condition[0], s, thorough=False) for s in EACH if s & ~condition[1]):
            kept.remove(condition)
    return kept


def as_relation(condition: Condition) -> Relation:
    """A condition on a polynomial, with no minus signs: `w < 2`, `d > 2*beta`."""
    polynomial: Ratio = condition[0]
    allowed = condition[1]
    if polynomial.denominator != UNIT:
        return Relation(from_scalar(polynomial), _OPS[allowed], from_scalar(polynomial * 0))
    varying = [c for powers, c in polynomial.numerator if any(g.scalar.parameters for g, _ in powers)]
    unit = min(varying or [1], key=lambda c: (abs(c), -c))
    polynomial, allowed = polynomial / unit, signs.times(signs.of(unit), allowed)
    left = quotient(tuple(item for item in polynomial.numerator if item[1] > 0), UNIT)
    if all(c > 0 for _, c in polynomial.numerator):
        left = quotient(tuple(item for item in polynomial.numerator if item[0]), UNIT)
    return Relation(from_scalar(left), _OPS[allowed], from_scalar(left - polynomial))
