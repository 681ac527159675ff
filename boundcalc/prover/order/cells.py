"""From proofs at sample points to proofs for all values of the parameters.

The kernel replays a refutation with symbolic parameters. The signs that it asks for mark out the cell in which the
refutation is good, and the rest of the region is covered in the same way.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from sympy import Expr, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.order.branch import Rejected
from boundcalc.kernel.order.claim import Goal, goals, premises
from boundcalc.kernel.order.proof import Cell, Empty, Proof, Split, check_cell
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import Constant, Ratio, Scalar
from boundcalc.kernel.signs import EACH, Signs
from boundcalc.kernel.translate import from_scalar, to_term
from boundcalc.prover.order.search import Doubt, refute
from boundcalc.prover.sampling import Point, points, sample
from boundcalc.prover.witness import find

MAX_CELLS = 200
WITNESS_ROUNDS = 2

Splits = list[tuple[Scalar, Signs]]


class Probe(Region):
    """A region that settles an open sign by narrowing itself to the side on which a point lies."""

    def __init__(self, region: Region, point: Point) -> None:
        super().__init__(region.conditions)
        self._point = point
        self.splits: Splits = []

    def _settle(self, factor: Ratio) -> Signs:
        if (sign := self.evident(factor)) not in EACH:
            sign = self._point.sign(factor)
            self.splits.append((factor, sign))
        return sign


class Cover:
    def __init__(self, context: Context, quick: bool = False) -> None:
        self.context = context
        self._quick = quick
        self.region = Region(premises(context).conditions)
        self.parameters: list[Constant] = [
            to_term(p, context.parameters).offset.constants[0] for p in context.parameters
        ]
        self._cells = iter(range(MAX_CELLS))

    def prove(self, relation: Relation | None) -> Proof:
        """A proof throughout the region, checked by the kernel cell by cell. Raises Undecided if none is found."""
        wanted = list(goals(relation, self.context))
        cells: list[Cell] = []

        def is_false() -> bool:
            return any(find([denial], self.context, rounds=0) for denial in relation.negations()) if relation else False

        def prove_in(region: Region) -> Proof:
            try:
                point = self.sample(region)
            except Undecided:  # such as w^2 = 2: the proof for a neighbour may reach this far
                for cell in cells:
                    with suppress(Rejected, Undecided, ZeroDivisionError):
                        check_cell(cell, wanted, region)
                        return cell
                raise
            if point is None:
                return Empty()
            if (found := self.attempt(wanted, region, point, is_false)) is None:
                raise Undecided("no proof was found")
            cells.append(found[0])
            return _around(region, found[1], found[0], prove_in)

        return prove_in(self.region)

    def sample(self, region: Region) -> Point | None:
        if next(self._cells, None) is None:
            raise Undecided("the parameters split into too many regimes")
        return sample(region, self.parameters)

    def attempt(
        self, wanted: Sequence[Goal], region: Region, point: Point, is_futile: Callable[[], bool] = bool
    ) -> tuple[Cell, Splits] | None:
        """Refutations found at a point, and the signs that bound their cell. `is_futile` may end a long search."""
        refutations = []
        with suppress(Rejected, Undecided, ZeroDivisionError):
            for goal in wanted:
                if (refutation := refute(goal, point, self._quick, self._doubt(goal, point, is_futile))) is None:
                    return None
                refutations.append(refutation)
            cell, probe = Cell(tuple(refutations)), Probe(region, point)
            check_cell(cell, wanted, probe)
            return cell, probe.splits
        return None

    def _doubt(self, goal: Goal, point: Point, is_futile: Callable[[], bool]) -> Doubt:
        return cache(lambda closely: is_futile() or (closely and self._fails(goal, point)))

    def _fails(self, goal: Goal, point: Point) -> bool:
        """Whether a witness against the goal is quickly found, so that the search may be given up."""
        fixed = (Relation(symbol, "=", value) for symbol, value in self.values_at(point).items())
        return find([goal.negation], self.context.assuming(*fixed), rounds=WITNESS_ROUNDS) is not None

    def values_at(self, point: Point) -> dict[Symbol, Expr]:
        parameters = self.context.parameters
        return {p: from_scalar(point.value(to_term(p, parameters).offset)) for p in sorted(parameters, key=str)}

    def partition(self, relation: Relation) -> Iterator[tuple[Region, bool]]:
        """Cells that cover the region, each with whether the relation is proved in it."""
        wanted = list(goals(relation, self.context))
        denials = [list(goals(negation, self.context)) for negation in relation.negations()]
        pending = [self.region]
        while pending:
            region = pending.pop()
            if (point := self.sample(region)) is not None:
                is_proved, splits = self._verdict(wanted, denials, region, point)
                for scalar, sign in splits:
                    pending += [region.where(scalar, other) for other in EACH if other != sign]
                    region = region.where(scalar, sign)
                yield region, is_proved

    def split(self, region: Region, factor: Ratio) -> list[Region]:
        """The parts of a region, by the sign of a factor, that are not shown to be empty."""
        if region.evident(factor) in EACH:
            return [region]
        parts = (region.where(factor, sign) for sign in EACH)
        return [
            part
            for part in parts
            if not part.is_empty(thorough=False) and (next(points(part, ()), None) or not part.is_empty())
        ]

    def _verdict(
        self, wanted: list[Goal], denials: list[list[Goal]], region: Region, point: Point
    ) -> tuple[bool, Splits]:
        for goal_list in (wanted, *denials):
            if found := self.attempt(goal_list, region, point):
                return goal_list is wanted, found[1]
        if self.parameters:
            for other in self._spread(region, point):
                if found := self.attempt(wanted, region, other):
                    return True, found[1]
        return False, []

    def _spread(self, region: Region, tried: Point) -> list[Point]:
        """Further points: the corners of a sample of the region, and its simplest members."""
        found = list(islice(points(region, self.parameters), 200))
        corners = []
        for g in sorted(self.parameters):
            values = [p.values[g] for p in found]
            corners += [found[values.index(pick(values))] for pick in (min, max) if found]
        simple = sorted(found, key=lambda p: sum(x.denominator * 4 + x.numerator for x in p.values.values()))
        distinct = {tuple(p.values.items()): p for p in (*corners[:6], *simple[:3]) if p.values != tried.values}
        return list(distinct.values())


def _around(
    region: Region, splits: Sequence[tuple[Scalar, Signs]], cell: Cell, elsewhere: Callable[[Region], Proof]
) -> Proof:
    if not splits:
        return cell
    (scalar, sign), *rest = splits
    cases = [
        _around(region.where(scalar, s), rest, cell, elsewhere) if s == sign else elsewhere(region.where(scalar, s))
        for s in EACH
    ]
    return Split(scalar, tuple(cases))
