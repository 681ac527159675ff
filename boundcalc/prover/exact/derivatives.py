"""Moves that argue by the sign of a derivative.

The goal is divided by the coefficient of one of its parts, so that differentiating removes that part. If the
derivative has one sign, the goal is checked at the end of the range. If not, the range is split where it turns.
"""

from collections.abc import Iterator
from itertools import chain, combinations, islice, pairwise
from typing import Literal, NamedTuple

from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel.algebra import factored, product, quotient
from boundcalc.kernel.exact import boxes, calculus, forms, rules
from boundcalc.kernel.exact.enclosures import ball, enclose
from boundcalc.kernel.exact.monotone import Monotone
from boundcalc.kernel.exact.scope import Fact, Goal
from boundcalc.kernel.scalars import Scalar, rough
from boundcalc.kernel.signs import ANY, EACH, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from boundcalc.kernel.terms import ONE, Atom, Monomial, Term
from boundcalc.kernel.terms import ZERO as ORIGIN
from boundcalc.prover.exact import shapes
from boundcalc.prover.exact.move import Move, tentative
from boundcalc.prover.exact.roots import roots, two_exponentials
from boundcalc.prover.exact.samples import Point, Samples

MAX_VIEWS = 5  # for each symbol
MAX_SIZE = 700


class View(NamedTuple):
    """A term divided by a divisor, as a function of x. `slope` has the sign of its derivative."""

    x: Atom
    divisor: Term
    slope: Term

    @property
    def obstacles(self) -> int:
        """The transcendental parts of the slope that move with x."""
        return sum(self.x in atom.symbols for atom in shapes.of_kind(self.slope, *shapes.TRANSCENDENTAL))

    @property
    def difficulty(self) -> int:
        parts = shapes.size(self.slope) + shapes.size(self.divisor)
        nested = any(not shapes.is_algebraic(a.term) for a in shapes.of_kind(self.divisor, "sum"))
        return parts + shapes.TRANSCENDENTAL_WEIGHT * (self.obstacles + nested)


class Plan(NamedTuple):
    """Moves, with a guess at the work that they leave. An `easy` plan leaves a slope that needs no more calculus."""

    difficulty: int
    easy: bool
    moves: Iterator[Move]


def views(goal: Goal) -> list[View]:
    symbols = shapes.in_order(goal.term.symbols) if shapes.size(goal.term) <= MAX_SIZE else []
    found = (sorted(_views(goal, goal.term, x), key=lambda view: view.difficulty)[:MAX_VIEWS] for x in symbols)
    return sorted((view for own in found for view in own), key=lambda view: view.difficulty)[: 3 * MAX_VIEWS]


@tentative
def at_once(goal: Goal, samples: Samples) -> Iterator[Move]:
    """In one symbol: the moves of the first view that leaves an algebraic slope, before any others are worked out."""
    if shapes.of_kind(goal.term, "log") and not shapes.of_kind(goal.term, "exp") and shapes.size(goal.term) <= MAX_SIZE:
        for view in islice((view for view in _views(goal, goal.term, *goal.term.symbols) if not view.obstacles), 1):
            yield from (move for plan in plans(goal, samples, [view]) for move in islice(plan.moves, 1))


def plans(goal: Goal, samples: Samples, candidates: list[View]) -> list[Plan]:
    """Easiest first."""
    found = [plan for view in candidates for plan in _plans(goal, samples, view)]
    return sorted(found, key=lambda plan: plan.difficulty)


@tentative
def _plans(goal: Goal, samples: Samples, view: View) -> Iterator[Plan]:
    x, easy = view.x, not view.obstacles or two_exponentials(view.slope, view.x) is not None
    if (side := samples.signs(view.divisor)) not in (POSITIVE, NEGATIVE):
        for atom, _ in factored(view.divisor)[0].powers:
            if samples.signs(atom.term) not in (POSITIVE, NEGATIVE) and (found := roots(atom.term, x)):
                split = rules.Split(x.term - found[0] if len(found) == 1 else atom.term, EACH)
                extra = shapes.weight(split.term) + (0 if found[0] in _touching(goal, x) else shapes.weight(goal.term))
                yield Plan(view.difficulty + extra, easy and shapes.is_algebraic(split.term), iter([Move(split)]))
        return
    view = view if side == POSITIVE else View(x, -view.divisor, -view.slope)
    if (seen := samples.signs(view.slope) & NONZERO) in (POSITIVE, NEGATIVE):
        direction: Literal[1, -1] = 1 if seen == POSITIVE else -1
        for anchor in _anchors(goal, samples, x, direction):
            left = _left_at(goal, samples, x, anchor)
            if left is not None:
                yield Plan(view.difficulty + left, easy or not left, _monotone(goal, samples, view, direction, anchor))
    elif seen:
        for root in dict.fromkeys((*_touching(goal, x), *roots(view.slope, x))):
            if (
                samples.signs(x.term - root) & NONZERO == NONZERO
                and (left := _left_at(goal, samples, x, root)) is not None
            ):
                move = Move(rules.Split(x.term - root, (NONNEGATIVE, NONPOSITIVE)))
                yield Plan(view.difficulty + left + 2 * shapes.weight(root), easy or not left, iter([move]))
        if len(goal.symbols) == 1 and (cut := _cut(goal, list(samples), view)) is not None:
            move = Move(rules.Split(x.term - Term.constant(cut), (NONNEGATIVE, NONPOSITIVE)))
            yield Plan(view.difficulty + 10, easy, iter([move]))


def _left_at(goal: Goal, samples: Samples, x: Atom, anchor: Term | None) -> int | None:
    """The weight of the goal that is left at an anchor, or None if that goal looks false."""
    try:
        if anchor is not None:
            value = goal.scope.simplified(forms.substituted(goal.term, x, anchor))
            return (
                (shapes.weight(value) if value.symbols else int(bool(value)))
                if samples.allow(Fact(value, NONNEGATIVE))
                else None
            )
    except ZeroDivisionError:
        return shapes.weight(goal.term) // 4
    return shapes.weight(goal.term) // 4


@tentative
def cases(goal: Goal, samples: Samples, candidates: list[View]) -> Iterator[Move]:
    """Cases on the sign of a slope, which serves a concave function, and on which bound of a symbol is the larger."""
    terms = [view.slope for view in candidates[:3] if len(goal.symbols) > 1 and not roots(view.slope, view.x)]
    for x in shapes.in_order(goal.term.symbols):
        terms += [a - b for a, b in combinations([*_boundaries(goal, x), ORIGIN], 2)]
    for term in terms:
        if samples.signs(term) & NONZERO == NONZERO:
            yield Move(rules.Split(term, (NONNEGATIVE, NONPOSITIVE)))


def _views(goal: Goal, term: Term, x: Atom) -> Iterator[View]:
    if calculus.is_smooth(term, x):
        for divisor in dict.fromkeys(_divisors(goal, term, x)):
            try:
                slope = calculus.derivative(goal.scope.simplified(quotient(term, divisor)), x)
                yield View(x, divisor, goal.scope.reduced(Fact(slope, NONNEGATIVE)).term)
            except Undecided:  # too large
                continue


def _divisors(goal: Goal, term: Term, x: Atom) -> Iterator[Term]:
    """One, and the parts in x of the coefficients of the highest and lowest powers of each atom."""
    yield ONE
    for atom in dict(term.powers):
        if x in atom.symbols:
            groups = forms.coefficients(term, atom)
            ordered = sorted(groups, key=lambda key: rough(key.powers[0][1]) if key.powers else 0)
            candidates = [groups[ordered[-1]]]
            if atom.kind != "log":
                candidates += [product(key.term, groups[key]) for key in (ordered[0], ordered[-1])]
                candidates += [key.term for key in ordered[1:-1][:2]]
            for candidate in candidates:
                factors = factored(goal.scope.simplified(candidate))[0].powers
                yield Monomial.of(item for item in factors if x in item[0].symbols).term


@tentative
def _monotone(
    goal: Goal, samples: Samples, view: View, direction: Literal[1, -1], anchor: Term | None
) -> Iterator[Move]:
    x, f = view.x, quotient(goal.term, view.divisor)
    strictly = goal.signs == POSITIVE and (anchor is None or not _is_positive_at(f, x, anchor, samples))
    for carried in chain([None], _carried(goal, samples, x, direction)):
        yield Move(Monotone(x, direction, anchor, view.divisor, strictly, carried), cost=2)
    if anchor is None:
        return
    if goal.signs == POSITIVE and not strictly:
        return
    if goal.scope.signs(x.term - anchor) & ZERO and (strictly or calculus.poles(f, x)):
        yield Move(rules.Split(x.term - anchor, EACH))


def _is_positive_at(f: Term, x: Atom, anchor: Term, samples: Samples) -> bool:
    try:
        return samples.signs(forms.substituted(f, x, anchor)) == POSITIVE
    except ZeroDivisionError:
        return False


def _boundaries(goal: Goal, x: Atom) -> list[Term]:
    return list(dict.fromkeys(root for term, _ in goal.scope.facts if x in term.symbols for root in roots(term, x)))


def _anchors(goal: Goal, samples: Samples, x: Atom, direction: Literal[1, -1]) -> Iterator[Term | None]:
    """The bounds that the symbol lies beyond, nearest first."""
    found = [*_boundaries(goal, x), *_touching(goal, x), *[ORIGIN] * (direction == 1 or x.signs == ANY)]

    def is_behind(anchor: Term) -> bool:
        return samples.signs((x.term - anchor).scaled(mpq(direction))) in (POSITIVE, NONNEGATIVE)

    yield from dict.fromkeys(anchor for anchor in found if not anchor.is_constant and is_behind(anchor))
    numbers = sorted({a for a in found if a.is_constant}, key=lambda a: (-direction * ball(a.offset).mid(), str(a)))
    yield next(filter(is_behind, numbers), None)


def _carried(goal: Goal, samples: Samples, x: Atom, direction: int) -> Iterator[Term]:
    """Facts that cannot be solved for x, in a form that gains on the way to the anchor."""
    for term, allowed in goal.scope.facts:
        if x in term.symbols and allowed in (POSITIVE, NONNEGATIVE) and not roots(term, x):
            for view in sorted(_views(goal, term, x), key=lambda view: view.difficulty):
                if samples.signs(view.divisor) == POSITIVE and samples.allow(
                    Fact(view.slope.scaled(mpq(direction)), NONPOSITIVE)
                ):
                    yield quotient(term, view.divisor)
                    break


def _touching(goal: Goal, x: Atom) -> Iterator[Term]:
    """Plain values of x at which the goal's term vanishes identically."""
    found = [ONE, ORIGIN, *(y.term for y in shapes.in_order(goal.term.symbols - {x}))]
    for atom in shapes.of_kind(goal.term, "log", "exp"):
        found += roots(atom.term if atom.kind == "log" else atom.inner[0], x) if x in atom.symbols else ()
    for value in dict.fromkeys(found):
        try:
            if not goal.scope.simplified(forms.substituted(goal.term, x, value)):
                yield value
        except ZeroDivisionError:
            continue


def _cut(goal: Goal, points: list[Point], view: View) -> Scalar | None:
    """A point at which the sides touch, or one that parts the turns from an end at which intervals cannot work."""
    x = view.x
    for point in points[1:-1]:
        if point.signs(goal.term) == ZERO:
            return point.coordinates[x]
    signed = [point for point in points if point.signs(view.slope) in (POSITIVE, NEGATIVE)]
    turns = [i for i, (a, b) in enumerate(pairwise(signed)) if a.signs(view.slope) != b.signs(view.slope)]
    if not turns:
        return None
    for end, stretch in zip(
        boxes.ends(goal.scope, x), (signed[: turns[0] + 1][::-1], signed[turns[-1] + 1 :]), strict=True
    ):
        if end is None or not enclose(goal.term, {x: ball(end)}) > 0:
            inside = [point for point in stretch[:6] if point.coordinates[x] != end]
            if inside:
                return min(inside, key=lambda point: point.height).coordinates[x]
    return None
