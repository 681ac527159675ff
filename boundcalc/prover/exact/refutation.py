"""The search for a point at which the assumptions hold and a relation fails."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from flint import arb
from gmpy2 import mpq
from sympy import Expr, Symbol

from boundcalc import deadline
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.exact import forms, smt
from boundcalc.kernel.exact.checker import conditions_of, fact_of, goals_of
from boundcalc.kernel.exact.enclosures import precision, summands
from boundcalc.kernel.exact.points import refutes
from boundcalc.kernel.exact.scope import Fact, Goal, Scope
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from boundcalc.kernel.terms import Atom, Term
from boundcalc.kernel.translate import from_term, to_term
from boundcalc.prover.exact import algebraic, derivatives, shapes
from boundcalc.prover.exact.roots import roots
from boundcalc.prover.exact.samples import SIMPLE, Point, Rational, first_points, in_range, line, scattered

QUICK_POINTS, THOROUGH_POINTS = 8, 600
CLIMBS, CLIMB_STEPS = 8, 250
MAX_CHECKS = 40
Z3_EFFORT, Z3_SECONDS = 2_000_000, 3.0

Solution = dict[Atom, Term]


def counterexample(relation: Relation, context: Context, thorough: bool = False) -> dict[Symbol, Expr] | None:
    """Exact values of all the symbols at which the assumptions hold, and the relation is defined and false."""
    relations = (*context.assumptions, relation)
    if any(r.is_order for r in relations):
        return None
    try:
        goal = goals_of(relation, context)[-1]
        if goal.is_evident or algebraic.without_solver(goal):
            return None
        symbols = {next(iter(to_term(s, frozenset()).symbols)): s for r in relations for s in r.symbols}
        given = {fact_of(r) for r in chain(context.assumptions, *map(conditions_of, relations))}
        term, allowed = fact_of(relation)
        problem = _Problem(
            frozenset(symbols), sorted(given, key=lambda f: (str(f.term), f.signs)), Fact(term, ANY & ~allowed)
        )
        with precision():
            for solution in islice(chain(problem.solutions(thorough), problem.before_proof(goal)), MAX_CHECKS):
                values = {symbols[x]: from_term(solution[x]) for x in shapes.in_order(symbols)}
                if refutes(values, relation, context):
                    return values
    except (Undecided, ZeroDivisionError):
        return None
    return None


class _Problem:
    """Facts that must hold, and the failure that is sought."""

    def __init__(self, symbols: frozenset[Atom], facts: Sequence[Fact], failure: Fact, solved: int = 0) -> None:
        """The first `solved` facts are equations that a substitution meets, unless its root is spurious."""
        self.symbols, self.facts, self.failure, self.solved = symbols, facts, failure, solved

    def solutions(self, thorough: bool) -> Iterator[Solution]:
        if thorough and not self.solved and all(shapes.is_algebraic(f.term) for f in (*self.facts, self.failure)):
            yield from self._from_z3()
        equation = next((term for term, allowed in self.facts[self.solved :] if allowed == ZERO and term.symbols), None)
        if equation is not None:
            yield from self._on(equation, thorough)
        elif self.failure.signs != ZERO or not self.failure.term.symbols or thorough:
            yield from map(_exact, self._points(thorough))
        if self.failure.signs & ZERO and equation is None and (thorough or self.failure.signs == ZERO):
            yield from self._at_ties(thorough)

    def before_proof(self, goal: Goal) -> Iterator[Solution]:
        """What the first steps of a proof would show: the least value of a quadratic, its samples, and Z3's verdict."""
        for x, place, _ in islice(algebraic.vertices(goal), 1):
            if x in self.symbols and x not in place.symbols:
                yield from islice(self._with(x, place, x.term - place, thorough=False), 1)
        if algebraic.prove(goal):
            return
        if all(allowed != ZERO for _, allowed in goal.scope.facts):
            others = dict.fromkeys(self.symbols, mpq(1))
            for point in first_points(goal):
                if not point.signs(goal.term) & goal.signs:
                    yield _exact(self._simplest(Point(others | point.coordinates)))
        if algebraic.is_false(goal):
            yield from self._from_z3()

    def _on(self, equation: Term, thorough: bool) -> Iterator[Solution]:
        """Solutions at which a term vanishes."""
        solved = [(x, root) for x in shapes.in_order(equation.symbols) for root in roots(equation, x)]
        for x, root in sorted(solved, key=lambda pair: (pair[0].is_integer, shapes.size(pair[1])))[
            : 4 if thorough else 2
        ]:
            yield from islice(self._with(x, root, equation, thorough), MAX_CHECKS // 8)

    def _with(self, x: Atom, value: Term, equation: Term, thorough: bool) -> Iterator[Solution]:
        try:
            facts = [
                Fact(equation, ZERO),
                *(f for f in self.facts if f != (equation, ZERO)),
                Fact(x.term, x.signs),
                self.failure,
            ]
            *facts, failure = (Fact(forms.simplified(forms.substituted(t, x, value)), s) for t, s in facts)
            for solution in _Problem(self.symbols - {x}, facts, failure, self.solved + 1).solutions(thorough):
                for y, number in solution.items():
                    value_here = forms.substituted(solution.get(x, value), y, number)
                    solution = {**solution, x: value_here}
                yield {x: value, **solution}
        except ZeroDivisionError:
            return

    def _at_ties(self, thorough: bool) -> Iterator[Solution]:
        """Where the two sides meet, or touch."""
        term = self.failure.term
        slopes = [view.slope for view in derivatives.views(Goal(Scope(), Fact(term, NONNEGATIVE)))] if thorough else []
        for equation in (term, *slopes[:4]):
            yield from self._on(equation, thorough=False)

    def _points(self, thorough: bool) -> Iterator[Point]:
        points: Iterator[Point] = islice(
            scattered(self.facts, self.symbols), THOROUGH_POINTS if thorough else QUICK_POINTS
        )
        if thorough and len(self.symbols) == 1:
            points = chain(line(Scope().given(*self.facts), next(iter(self.symbols))), points)
        near = []
        for point in points:
            if self._fails(point):
                yield self._simplest(point)
            elif thorough:
                near.append((self._margin(point), point))
        near.sort(key=lambda pair: pair[0])
        generator = random.Random(0)
        for _, point in [*near[: CLIMBS // 2], *near[CLIMBS // 2 :: max(1, len(near) // (4 * CLIMBS))][:CLIMBS]]:
            if self.symbols and self._fails(point := self._climbed(point, generator)):
                yield self._simplest(point)

    def _fails(self, point: Point) -> bool:
        return point.meets([self.failure, *self.facts])

    def _margin(self, point: Point) -> float:
        """How far the point is from failing, as the log of the ratio of the two sides."""
        parts = summands(self.failure.term, point.values)
        above, below = (sum((abs(part) for part in parts if side * part > 0), arb(0)) for side in (1, -1))
        ratio = float((above / below).log())
        signed = {POSITIVE: -ratio, NEGATIVE: ratio}.get(self.failure.signs & NONZERO, abs(ratio))
        return signed if math.isfinite(signed) else math.inf

    def _climbed(self, point: Point, generator: random.Random) -> Point:
        """A random local search for a smaller margin."""
        symbols, best, width = shapes.in_order(self.symbols), self._margin(point), 0.3
        for _ in range(CLIMB_STEPS):
            deadline.check()
            moved = dict(point.coordinates)
            for x in generator.sample(symbols, generator.randint(1, len(symbols))):
                step = mpq(generator.gauss(0, width))
                value = moved[x] * (1 + step if step > 0 else 1 / (1 - step)) if moved[x] else step
                moved[x] = mpq(round(value + step * 3)) if x.is_integer else _rounded(value, 12)
            candidate = Point(moved)
            if self._allows(candidate) and (margin := self._margin(candidate)) < best:
                point, best, width = candidate, margin, min(width * 1.6, 3)
                if self._fails(point):
                    break
            else:
                width = max(width * 0.9, 1e-7)
        return point

    def _allows(self, point: Point) -> bool:
        return all(in_range(*item) for item in point.coordinates.items()) and point.meets(self.facts)

    def _simplest(self, point: Point) -> Point:
        """A failing point whose coordinates are simpler, one at a time."""
        for x in 2 * shapes.in_order(self.symbols):
            value = point.coordinates[x]
            plain = [mpq(0), *(side * s for s in SIMPLE[:3] for side in ((1, -1) if value < 0 else (1,)))]
            for other in (*plain, *(_rounded(value, digits) for digits in (0, 1, 2, 3, 5, 8) if value)):
                if Point({x: other}).height >= Point({x: value}).height or not in_range(x, other):
                    continue
                if self._fails(candidate := Point({**point.coordinates, x: other})):
                    point = candidate
                    break
        return point

    def _from_z3(self) -> Iterator[Solution]:
        import z3

        scope = Scope().given(*self.facts)
        clauses = [[[fact]] for fact in (*scope.facts, scope.reduced(self.failure))]
        whole = any(atom.is_integer for fact in (*self.facts, self.failure) for atom in forms.atoms(fact.term))
        problem = smt.Problem(scope, clauses, "integers" if whole else "nlsat")
        verdict, solver = problem.solve(Z3_EFFORT, Z3_SECONDS)
        if verdict == "sat":
            model = solver.model()
            found = {str(name): model[name] for name in model.decls()}
            coordinates = {}
            for x in self.symbols:
                value = found.get(problem.names.get(x, ""), z3.RealVal(1, model.ctx))
                coordinates[x] = mpq((value.approx(30) if z3.is_algebraic_value(value) else value).as_string())
            yield _exact(self._simplest(point) if self._fails(point := Point(coordinates)) else point)


def _rounded(value: Rational, digits: int) -> Rational:
    """To that many significant digits; with none, the nearest power of ten."""
    if not value:
        return value
    magnitude = math.log10(abs(int(value.numerator))) - math.log10(int(value.denominator))
    if not digits:
        return mpq(10) ** round(magnitude) * (1 if value > 0 else -1)
    unit = mpq(10) ** (math.floor(magnitude) + 1 - digits)
    return round(value / unit) * unit


def _exact(point: Point) -> Solution:
    return {x: Term.constant(value) for x, value in point.coordinates.items()}
