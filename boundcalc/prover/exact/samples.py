"""Seeded rational points that meet some facts. They guide the search, and prove nothing."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import gmpy2
from flint import arb, fmpq
from gmpy2 import mpq, mpz

from boundcalc import deadline
from boundcalc.kernel import constants
from boundcalc.kernel.exact.boxes import ends
from boundcalc.kernel.exact.enclosures import Ball, Values, ball, enclose
from boundcalc.kernel.exact.scope import Fact, Goal, Scope
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, Signs
from boundcalc.kernel.terms import Atom, Term
from boundcalc.prover.exact.roots import roots

Rational: TypeAlias = Any  # gmpy2.mpq

SIMPLE = [mpq(p, q) for p, q in ((1, 1), (2, 1), (1, 2), (3, 1), (1, 3), (4, 1), (1, 4), (10, 1), (1, 10), (3, 2))]
_DECADES = [mpq(10) ** k * m for k in range(-3, 4) for m in (1, mpq(3, 2), 2, mpq(5, 2), 3, 4, 5, 6, 8)]
_OFFSETS = [
    *SIMPLE,
    *_DECADES,
    *(mpq(10) ** (s * k) for k in (4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 100, 500) for s in (1, -1)),
]
_HUGE = arb(2) ** 50_000
_PATIENCE = 40  # failures in a row


class Density(NamedTuple):
    """How many points are drawn, and for a lone symbol, at what distances from its bounds and at how many quarters."""

    size: int
    offsets: tuple[Rational, ...]
    quarters: int


SPARSE = Density(16, (*SIMPLE, mpq(6), *(mpq(m) ** s for m in (30, 100, 1000, 10**6) for s in (1, -1))), 4)
DENSE = Density(48, tuple(_OFFSETS), 12)


class Point:
    def __init__(self, coordinates: dict[Atom, Rational]) -> None:
        self.coordinates = coordinates
        self.values: Values = {x: _ball(value) for x, value in coordinates.items()}

    def extended(self, x: Atom, value: Rational) -> Point:
        point = Point({})
        point.coordinates, point.values = {**self.coordinates, x: value}, {**self.values, x: _ball(value)}
        return point

    def value(self, term: Term) -> Ball:
        return enclose(term, self.values)

    def signs(self, term: Term) -> Signs:
        """The sign of a term; zero if it looks like a true tie; any if it is undefined or lost in rounding."""
        value = self.value(term)
        if value > 0:
            return POSITIVE
        if value < 0:
            return NEGATIVE
        return ZERO if value == 0 or (abs(value) < 1e-60 and self.height <= 12 * len(self.coordinates)) else ANY

    def meets(self, facts: Iterable[Fact]) -> bool:
        """Equations are met if rounding may account for the gap."""
        for term, allowed in facts:
            if not (_may_vanish(self.value(term)) if allowed == ZERO else not self.signs(term) & ~allowed):
                return False
        return True

    @property
    def height(self) -> int:
        """The bits that it takes to write the point down."""
        return sum(c.numerator.bit_length() + c.denominator.bit_length() for c in self.coordinates.values())


def _may_vanish(value: Ball) -> bool:
    return bool(value.contains(0) and value.rad() < 1e-30)


def _ball(value: Rational) -> Ball:
    return arb(fmpq(int(value.numerator), int(value.denominator)))


def nearby(value: Ball, bits: int = 40) -> Rational | None:
    """A simple rational that agrees with the value to about that many bits."""
    if not abs(value) < _HUGE:
        return None
    if value.contains(0) or abs(value) * _HUGE < 1:
        return mpq(0)
    return mpq(gmpy2.f2q(gmpy2.mpfr(constants.rational(value.mid())), -bits))


def in_range(x: Atom, value: Rational) -> bool:
    sign = POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO
    return bool(sign & x.signs) and (value.denominator == 1 or not x.is_integer)


def line(scope: Scope, x: Atom, density: Density = DENSE) -> list[Point]:
    """Points in increasing order, at all scales of distance from the bounds of a lone symbol and from 0 and 1."""
    low, high = (None if end is None else nearby(ball(end)) for end in ends(scope, x))
    found = {mpq(k, 4) for k in range(-density.quarters, density.quarters + 1)}
    if low is not None and high is not None:
        found |= {low + (high - low) * t / (1 + t) for t in density.offsets}
    else:
        centre = next((end for end in (low, high) if end is not None), 0)
        unit = mpq(10) ** max(0, len(str(mpz(abs(centre)))) - 2)
        found |= {centre + side * t * unit for t in density.offsets for side in (1, -1)}
    found |= {end for end in (low, high) if end is not None} | {1 + mpq(side, 100) for side in (1, -1)}
    if x.is_integer:
        found = {mpq(math.ceil(value)) for value in found} | {
            mpq(math.ceil(low or 0) + k) for k in range(density.size * 2 // 3)
        }
    inside = (v for v in sorted(found) if in_range(x, v) and (low is None or v >= low) and (high is None or v <= high))
    return [point for value in inside if (point := Point({x: value})).meets(scope.facts)]


def scattered(facts: Sequence[Fact], symbols: Iterable[Atom], seed: int = 0) -> Iterator[Point]:
    """Points without end, simple ones first, unless the facts prove too hard to meet."""
    plan, generator, failures = _plan(facts, symbols), random.Random(seed + len(facts)), 0
    for count in range(10**9):
        deadline.check()
        point: Point | None = Point({})
        for x, decided, boundaries in plan:
            point = point and _extended(point, x, decided, boundaries, generator, plain=count < 6)
        failures = 0 if point else failures + 1
        if point:
            yield point
        if failures > _PATIENCE or not plan:
            return


def _plan(facts: Sequence[Fact], symbols: Iterable[Atom]) -> list[tuple[Atom, list[Fact], list[Term]]]:
    """An order for the symbols, each with the facts that it completes and the values at which those flip."""
    plan, left = [], sorted(symbols, key=str)

    def unfitness(x: Atom) -> tuple[int, bool, int]:
        own = [fact for fact in facts if x in fact.term.symbols]
        alone = sum(len(fact.term.symbols) == 1 for fact in own)
        return sum(not roots(fact.term, x) for fact in own), x.is_integer, alone

    while left:
        left.remove(x := min(reversed(left), key=unfitness))
        decided = [fact for fact in facts if x in fact.term.symbols]
        facts = [fact for fact in facts if x not in fact.term.symbols]
        plan.append((x, decided, [root for fact in decided for root in roots(fact.term, x)]))
    return plan[::-1]


def _extended(
    point: Point, x: Atom, facts: list[Fact], boundaries: list[Term], generator: random.Random, plain: bool
) -> Point | None:
    cuts = sorted({cut for root in boundaries if (cut := nearby(point.value(root))) is not None} | {mpq(0)})
    for _ in range(16):
        value = _proposal(cuts, list(point.coordinates.values()), generator, plain)
        value = mpq(math.ceil(value)) if x.is_integer else value if x.signs & NEGATIVE else abs(value)
        if in_range(x, value) and (found := point.extended(x, value)).meets(facts):
            return found
    return None


def _proposal(cuts: list[Rational], others: list[Rational], generator: random.Random, plain: bool) -> Rational:
    scale, kind = generator.random(), generator.random()
    if plain or scale < 0.3:
        offset = generator.choice(SIMPLE)
    else:
        spread = 1 if scale < 0.65 else 3 if scale < 0.9 else 9
        offset = mpq(generator.randint(10, 99), 30) * mpq(10) ** generator.randint(-spread, spread)
    side, i = generator.choice((1, -1)), generator.randrange(len(cuts))
    if kind < 0.12 or (plain and kind > 0.75):
        return cuts[i]
    if kind < 0.27:
        return generator.choice([*others, SIMPLE[0]]) * (1 if plain else 1 + side * offset / (20 + 20 * offset))
    if kind < 0.65 and i:
        return cuts[i - 1] + (cuts[i] - cuts[i - 1]) * offset / (1 + offset)
    return cuts[i] + side * offset * (abs(cuts[i]) if cuts[i] and generator.random() < 0.5 else 1)


def drawn(goal: Goal, density: Density, inherited: Iterable[Point] = ()) -> Iterator[Point]:
    """Points of the goal's scope, with some of those of a wider one."""
    if len(goal.symbols) == 1 and (points := line(goal.scope, next(iter(goal.symbols)), density)):
        return iter(points)
    kept = islice((point for point in inherited if point.meets(goal.scope.facts)), density.size * 3 // 4)
    return islice(chain(kept, scattered(goal.scope.facts, goal.symbols, density.size)), density.size)


@lru_cache(maxsize=8)
def first_points(goal: Goal) -> tuple[Point, ...]:
    """Those of the user's own goal, which serve the look for a counterexample and then the first search for a proof."""
    return tuple(drawn(goal, SPARSE))


class Samples:
    """The points of one scope, drawn as they are needed."""

    def __init__(self, source: Iterable[Point], density: Density) -> None:
        self.density = density
        self._signs: dict[Term, Signs] = {}
        self._drawn: list[Point] = []
        self._source = iter(source)

    def __iter__(self) -> Iterator[Point]:
        for i in range(10**9):
            if i == len(self._drawn):
                if (point := next(self._source, None)) is None:
                    return
                self._drawn.append(point)
            yield self._drawn[i]

    def signs(self, term: Term) -> Signs:
        """The signs that were seen for certain; any, if it changes sign."""
        if term not in self._signs:
            seen = 0
            for point in self:
                seen |= 0 if (sign := point.signs(term)) == ANY else sign
                if seen & POSITIVE and seen & NEGATIVE:
                    seen = ANY
                    break
            self._signs[term] = seen
        return self._signs[term]

    def allow(self, fact: Fact) -> bool:
        if fact.signs in (NONNEGATIVE, POSITIVE) and fact.term in self._signs:
            return not self._signs[fact.term] & ~fact.signs
        return all(point.signs(fact.term) & fact.signs for point in self)
