"""More points at which a relation fails, made from one. They rule out guesses at a repair, and prove nothing."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from gmpy2 import mpq
from sympy import Expr, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.kernel.exact.checker import fact_of, goals_of
from boundcalc.kernel.exact.enclosures import precision
from boundcalc.kernel.exact.scope import Fact
from boundcalc.kernel.signs import ANY
from boundcalc.kernel.terms import Atom
from boundcalc.kernel.translate import to_term
from boundcalc.prover.exact.samples import Point, Rational, in_range

SCALES = (mpq(16), mpq(1, 16))
STRETCHES = (mpq(4), mpq(1, 4), mpq(-1))


class Neighbours:
    """A counterexample with rational coordinates, and those that come of scaling or exchanging them."""

    def __init__(self, values: Mapping[Symbol, Expr], relation: Relation, context: Context) -> None:
        goal = goals_of(relation, context)[-1]
        facts = [Fact(goal.stated.term, ANY & ~goal.stated.signs), *goal.scope.facts]
        start = {x: mpq(v.p, v.q) for symbol, v in values.items() for x in to_term(symbol, frozenset()).symbols}
        with precision():
            moved = (Point(c) for c in _variations(start) if all(in_range(*item) for item in c.items()))
            self._points = [Point(start), *(point for point in moved if point.meets(facts))]

    def meet(self, conditions: Iterable[Relation]) -> bool:
        """Whether one of them meets all the conditions."""
        facts = [fact_of(condition) for condition in conditions]
        return any(point.meets(facts) for point in self._points)


def _variations(start: dict[Atom, Rational]) -> Iterator[dict[Atom, Rational]]:
    yield from ({x: value * scale for x, value in start.items()} for scale in SCALES)
    yield from ({**start, x: start[x] * stretch} for x in start for stretch in STRETCHES)
    yield from ({**start, x: start[y], y: start[x]} for x, y in combinations(start, 2) if start[x] != start[y])
