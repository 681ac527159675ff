"""The rows of a branch as linear programs, at one point of the parameters.

The search lets huge numbers stand for the infinite ones. That can lose a proof but not forge one: the weights of a
conflict are worked out again with symbolic parameters, and the kernel checks them.
"""

from collections import deque
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from boundcalc.kernel import scalars
from boundcalc.kernel.order.branch import Row
from boundcalc.kernel.scalars import Ratio, Scalar
from boundcalc.kernel.terms import ONE, UNIT, Monomial, Term
from boundcalc.prover.sampling import Point
from boundcalc.prover.simplex import Conflict, Constraint, Simplex

Weighted = tuple[tuple[Any, Scalar], ...]

_BOUNDS = {"<=": mpq(0), "<": -(mpq(2) ** -256), "bounded": mpq(2) ** 256, "falls": -(mpq(2) ** 512)}
INFINITE = mpq(2) ** 384
_LARGE_CONSTANT = "the constant of O(1)"


class _Direction(NamedTuple):
    """A solution of the leading parts of some rows."""

    values: dict[Hashable, Any]
    meets: set[Row]


class Programs:
    def __init__(self, point: Point) -> None:
        self._point = point
        self._whole, self._leading = Simplex(), Simplex()
        self._directions: deque[_Direction] = deque(maxlen=48)
        self.effort = 0  # the rows of all the programs that were solved
        self._constraints: dict[Row, Constraint] = {}
        self._homogeneous: dict[Hashable, Constraint] = {}

    def _vector(self, term: Term) -> list[tuple[Hashable, Any]]:
        value = self._point.value
        return [(m, x) for m, c in term.items if (x := value(c) if type(c) is Ratio else c)]

    def value(self, term: Term) -> Any:
        """The value of a term in the last model."""
        model, value = self._whole.value, self._point.value
        return sum([value(c) if m is UNIT else value(c) * model(m) for m, c in term.items])

    def contradiction(self, rows: Sequence[Row]) -> Weighted | None:
        """Rows with weights that add up to a contradiction. If there are none, a model is kept."""
        self.effort += len(rows)
        for row in rows:
            if row not in self._constraints:
                bound = _BOUNDS[row.kind] - self._point.value(row.term.offset)
                self._constraints[row] = self._whole.at_most(self._vector(row.term.varying), bound, row)
        conflict = self._whole.solve([self._constraints[row] for row in rows])
        return None if conflict is None else self._symbolic(conflict, [row.term.varying for row, _ in conflict])

    def triangle(
        self, rows: Sequence[Row], size: Term, smaller: Sequence[Term], order: Term | None
    ) -> tuple[Weighted, Weighted, Scalar] | None:
        """Bound `size` by the rows and the smaller terms: the weights of those, and that of its logarithm `order`.

        All is divided by `size`, so that what is smaller becomes zero. With an `order`, `size` is infinite.
        """
        negligible = [*smaller, order, ONE] if order is not None else smaller
        if any(self._fits(known, rows, size, negligible) for known in reversed(self._directions)):
            return None
        self.effort += len(rows)
        constraints = [self._leading_part(row, row.term, row.kind == "bounded") for row in rows]
        constraints += [self._leading_part((term, sign), term.scaled(sign)) for term in negligible for sign in _SIGNS]
        constraints.append(self._leading_part((ONE, _SIGNS[1]), -ONE))
        constraints.append(self._leading.at_most(self._vector(-size), mpq(-1), None))
        if order is not None:
            constraints.append(self._leading.at_most([(_LARGE_CONSTANT, mpq(1))], mpq(0), _LARGE_CONSTANT))
        conflict = self._leading.solve(constraints)
        if conflict is None:
            self._directions.append(_Direction(self._leading.solution(), set(rows)))
            return None
        conflict = sorted((item for item in conflict if item[0] != _LARGE_CONSTANT), key=lambda x: x[0] is not None)
        terms = [-size if r is None else r.term if type(r) is Row else r[0].scaled(r[1]) for r, _ in conflict]
        if any(type(r) is tuple and r[0] == ONE for r, _ in conflict):
            kept = [i for i, (r, _) in enumerate(conflict) if not (type(r) is tuple and r[0] == ONE)]
            conflict, terms = [conflict[i] for i in kept], [terms[i].varying for i in kept]
        weights = self._symbolic(conflict, terms)[1:]
        signed = [(r[0], weight * r[1]) for r, weight in weights if type(r) is tuple]
        own = sum((weight for term, weight in signed if term == order), scalars.ZERO)
        return tuple(w for w in weights if type(w[0]) is Row), tuple(w for w in signed if w[0] != order), own

    def _fits(self, direction: _Direction, rows: Sequence[Row], size: Term, negligible: Sequence[Term]) -> bool:
        """Whether an earlier solution shows again that there is no such bound."""
        values, value = direction.values, self._point.value

        def at(term: Term) -> Any:
            return sum([value(c) * values[m] for m, c in term.items if m in values])

        if at(size) <= 0 or any(map(at, negligible)) or (ONE in negligible and _LARGE_CONSTANT in values):
            return False
        for row in rows:
            if row not in direction.meets:
                if at(row.term) > (values.get(_LARGE_CONSTANT, 0) if row.kind == "bounded" else 0):
                    return False
                direction.meets.add(row)
        return True

    def _leading_part(self, reason: Hashable, term: Term, bounded: bool = False) -> Constraint:
        if (constraint := self._homogeneous.get(reason)) is None:
            vector = self._vector(term) + [(_LARGE_CONSTANT, mpq(-1))] * bounded
            constraint = self._homogeneous[reason] = self._leading.at_most(vector, mpq(0), reason)
        return constraint

    def _symbolic(self, conflict: Conflict, terms: Sequence[Term]) -> Weighted:
        """The weights that cancel the terms for symbolic parameters too, the first being 1."""
        weights = [weight / conflict[0][1] for _, weight in conflict]
        if any(type(c) is Ratio for term in terms for _, c in term.items):
            weights = self._eliminate(terms, weights)
        return tuple((reason, weight) for (reason, _), weight in zip(conflict, weights, strict=True))

    def _eliminate(self, terms: Sequence[Term], weights: list[Scalar]) -> list[Scalar]:
        equations: dict[Monomial, dict[int, Scalar]] = {}
        for i, term in enumerate(terms):
            for monomial, c in term.items:
                equations.setdefault(monomial, {})[i] = c
        pending = sorted(equations.values(), key=lambda e: (sum(type(c) is Ratio for c in e.values()), len(e)))
        solved: list[tuple[int, dict[int, Scalar]]] = []
        while pending:
            equation = pending.pop(0)
            usable = [i for i, c in equation.items() if i and self._point.value(c)]
            if usable:
                pivot = min(usable, key=lambda i: type(equation[i]) is Ratio)
                divisor = -equation.pop(pivot)
                solution = {i: c / divisor for i, c in equation.items()}
                solved.append((pivot, solution))
                for other in pending:
                    if factor := other.pop(pivot, None):
                        for i, c in solution.items():
                            other[i] = other.get(i, scalars.ZERO) + factor * c
        for pivot, solution in reversed(solved):
            weights[pivot] = sum((c * weights[i] for i, c in solution.items()), scalars.ZERO)
        return weights


_SIGNS = (mpq(1), mpq(-1))
