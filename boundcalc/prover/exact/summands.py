"""Moves that take a long sum apart, so that the work grows with its length and no faster."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from boundcalc.kernel.algebra import number, total
from boundcalc.kernel.exact import boxes, rules
from boundcalc.kernel.exact.enclosures import Ball, ball, enclose
from boundcalc.kernel.exact.scope import Goal
from boundcalc.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE
from boundcalc.kernel.terms import Term
from boundcalc.prover.exact.move import Move, tentative
from boundcalc.prover.exact.samples import Point, Samples

MIN_TAIL = 6  # samples
LONG = 6  # summands


@tentative
def moves(goal: Goal, samples: Samples) -> Iterator[Move]:
    """On the goal as it was stated, before its denominators were cleared."""
    term, allowed = goal.stated
    if not term.symbols <= goal.symbols:
        return
    term = -term if allowed in (NEGATIVE, NONPOSITIVE) else term
    for parts in (_independent(term, samples), _absorbed(term, list(samples))):
        if parts and len(term.items) > 2 and term not in parts:
            yield Move(rules.Parts((*parts, term - total(parts))), cost=0)


@tentative
def tails(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Cut off a stretch, next to an end that intervals cannot reach, on which the summands can be shared."""
    if len(goal.symbols) != 1 or len(goal.term.items) < 3:
        return
    [x], points = goal.symbols, list(samples)
    for end, inwards in zip(boxes.ends(goal.scope, x), (points, points[::-1]), strict=True):
        if end is None or not enclose(goal.term, {x: ball(end)}).is_finite():
            reach = _reach(goal.term, inwards)
            if MIN_TAIL < reach < len(points):
                cut = min(inwards[max(1, reach - 12) : reach - 3], key=lambda point: point.height).coordinates[x]
                if not cut or 1e-4 < abs(cut) < 1e6:
                    yield Move(rules.Split(x.term - Term.constant(cut), (NONNEGATIVE, NONPOSITIVE)), cost=2)
                    return


def _reach(term: Term, points: Sequence[Point]) -> int:
    """The length of the shortest run from the first point on which the summands cannot be shared."""
    return bisect(range(len(points)), False, lo=MIN_TAIL, key=lambda count: not _absorbed(term, points[:count]))


def _independent(term: Term, samples: Samples) -> list[Term]:
    """The groups of summands that share no symbol, each raised by the whole number that it seems to need."""
    groups: list[Term] = []
    for summand in term.varying.summands:
        linked = [group for group in groups if group.symbols & summand.symbols]
        groups = [*(group for group in groups if group not in linked), total([summand, *linked])]
    if len(groups) < 2:
        return []
    needs = [_largest([-point.value(group) for point in samples]) for group in groups]
    if not all(map(math.isfinite, needs)):
        return []
    return [group + number(math.ceil(need - 1e-9)) for group, need in zip(groups, needs, strict=True)]


def _absorbed(term: Term, points: Sequence[Point]) -> list[Term]:
    """Each summand that can be negative, with its share of the positive summand that covers it best."""
    values = {summand: [point.value(summand) for point in points] for summand in term.summands}
    covers = [summand for summand, seen in values.items() if not any(value <= 0 for value in seen)]
    claims: dict[Term, list[tuple[Term, float]]] = {}
    for summand in (summand for summand, seen in values.items() if any(value < 0 for value in seen)):
        needs = {c: _largest([-a / b for a, b in zip(values[summand], values[c], strict=True)]) for c in covers}
        if not needs:
            return []
        cover = min(needs, key=needs.__getitem__)
        claims.setdefault(cover, []).append((summand, needs[cover]))
        if sum(need for _, need in claims[cover]) > 1 + 1e-9:
            return []
    parts = []
    for cover, claimed in claims.items():
        shares = [mpq(1, len(claimed))] * len(claimed)
        if any(need > share + 1e-9 for (_, need), share in zip(claimed, shares, strict=True)):
            weights = [max(1, math.ceil(60 * need - 1e-6)) for _, need in claimed]
            shares = [mpq(weight, sum(weights)) for weight in weights]
        parts += [summand + cover.scaled(share) for (summand, _), share in zip(claimed, shares, strict=True)]
    return parts


def _largest(values: list[Ball]) -> float:
    """Of those that rounding has not blurred."""
    sharp = (value for value in values if value.rad() < 1e-12 * (1 + abs(value.mid())))
    return max(map(float, sharp), default=math.inf)
