"""Seeded paths c * t^a * log(t)^b that meet the assumptions, and the trend of a relation along them.

Paths can expose a false relation. They never prove one.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, pairwise

from flint import arb, ctx
from sympy import Expr, Mul, Pow, S, Symbol

from boundcalc import deadline
from boundcalc.calculus.algebra import collected, divide, factors, power, symbols
from boundcalc.calculus.numeric import Point, evaluate
from boundcalc.derivation import Context, Op, Relation
from boundcalc.syntax.nodes import node

Quantity = Expr | Callable[[Point], arb]

# Ladders of (log(t), bits). The far one shows even loglog factors; the near one serves exponentials and cancellation.
_LADDERS = (((10**3, 128), (10**6, 128), (10**12, 128)), ((20, 640), (60, 640), (180, 2048), (900, 8192)))
_DRIFT = 1.35  # a ratio that grows by this factor on every rung is unbounded
_ATTEMPTS = 24
_DRAWS = 10
_SOLO_PATHS = 6

_NUMBERS = (0.125, 0.25, 0.5, 0.75, 1, 1, 1.25, 1.5, 2, 2, 2.5, 3, 4, 6, 30)
_GROWTHS = ((1, 0), (-1, 0), (0.5, 0), (-0.5, 0), (2, 0), (-2, 0), (1, -1), (-1, 1), (0, 1), (0, -1))  # of t and log(t)


@dataclass(frozen=True)
class _Course:
    """anchor * coefficient * t^power * log(t)^log_power * (1 + gap/log(t)), for an anchor in earlier symbols."""

    anchor: Expr
    coefficient: float
    power: float = 0
    log_power: int = 0
    gap: int = 0

    def at(self, log_t: int, point: Point) -> arb:
        growth = arb(self.power * log_t).exp() * arb(log_t) ** self.log_power
        return evaluate(self.anchor, point) * self.coefficient * growth * (1 + arb(self.gap) / log_t)


@dataclass
class Path:
    """A course for each symbol, as t -> oo."""

    courses: dict[Symbol, _Course] = field(default_factory=dict)
    _points: dict[int, Point] = field(default_factory=dict)

    @property
    def moving(self) -> int:
        """How many symbols move like a power of t."""
        return sum(course.power != 0 for course in self.courses.values())

    def extended(self, symbol: Symbol, course: _Course) -> Path:
        return Path({**self.courses, symbol: course}, {log_t: dict(point) for log_t, point in self._points.items()})

    def _point(self, log_t: int) -> Point:
        point = self._points.setdefault(log_t, {})
        for symbol, course in self.courses.items():
            if symbol not in point:
                value = course.at(log_t, point)
                point[symbol] = value.mid().ceil() if symbol.is_integer else value
        return point

    def meets(self, left: Quantity, op: Op, right: Quantity) -> bool | None:
        """Whether the relation seems to hold along the path; None if it cannot be evaluated."""
        for ladder in _LADDERS:
            values = (self._values(left, right, *rung) for rung in ladder)
            try:
                return not all(_fails(before, op, after) for before, after in pairwise(values))
            except ArithmeticError:
                continue
        return None

    def _values(self, left: Quantity, right: Quantity, log_t: int, bits: int) -> tuple[arb, arb]:
        with ctx.workprec(bits):
            point = self._point(log_t)
            # The right side goes first: in a check it is the cheap one, and may already be out of range.
            second, first = (evaluate(side, point) if isinstance(side, Expr) else side(point) for side in (right, left))
            return first, second


def _fails(before: tuple[arb, arb], op: Op, after: tuple[arb, arb]) -> bool:
    """Whether the values of the two sides, at one rung and the next, speak against the relation."""
    a, b = after
    match op:
        case ">" | ">=" | ">~" | ">>":
            return _fails(before[::-1], Relation(S.One, op, S.One).mirrored().op, (b, a))
        case "<":
            return not a < b
        case "<=":
            return bool(a > b)
        case "=" | "!=":
            return bool(a.overlaps(b)) != (op == "=")
        case "~~":
            return _fails(before, "<~", after) or _fails(before, ">~", after)
    if not (a > 0 and b > 0):
        return bool(a > 0 or (a == 0 and b < 0))
    if not (before[0] > 0 and before[1] > 0):
        return False
    growth = a / b * before[1] / before[0]
    return bool(growth > _DRIFT and a > b if op == "<~" else growth * _DRIFT > 1)


class _Sampler:
    """The paths of one context, drawn as they are asked for."""

    def __init__(self, names: frozenset[Symbol], context: Context) -> None:
        self._context = context
        self._order = sorted(names, key=lambda symbol: symbol.name)
        self._drawn: dict[int, Path | None] = {}

    def __iter__(self) -> Iterator[Path]:
        for seed in range(_ATTEMPTS):
            if seed not in self._drawn:
                self._drawn[seed] = self._draw(seed)
            if path := self._drawn[seed]:
                yield path

    def _draw(self, seed: int) -> Path | None:
        """On the first path all variables move if they can, on the next none, then one at a time; then any."""
        deadline.check()
        rng, path = random.Random(seed), Path()
        variables = [symbol for symbol in self._order if symbol not in self._context.parameters]
        plans = [variables, [], *([symbol] for symbol in variables[:_SOLO_PATHS])]
        for symbol in sorted(self._order, key=lambda symbol: (symbol not in self._context.parameters, rng.random())):
            known = {*path.courses, symbol}
            due = [r for r in self._context.assumptions if symbol in _symbols(r) and _symbols(r) <= known]
            planned = [symbol in plans[seed]] * (_DRAWS // 2) if seed < len(plans) else []
            moves = chain(planned, (rng.random() < 0.5 for _ in range(_DRAWS)))
            longer = (path.extended(symbol, self._course(symbol, due, rng, moves=move)) for move in moves)
            found = next((p for p in longer if all(p.meets(r.left, r.op, r.right) for r in due)), None)
            if found is None:
                return None
            path = found
        return path

    def _course(self, symbol: Symbol, due: list[Relation], rng: random.Random, *, moves: bool) -> _Course:
        """Often constant, or next to a bound that an assumption gives: that is where claims fail."""
        bounds = [(r.op, bound) for r in due if (bound := _bound(r, symbol)) is not None]
        if equal := [bound for op, bound in bounds if op in ("=", "~~")]:
            return _Course(equal[0], 1)
        anchor = rng.choice([S.One, *(bound for _, bound in bounds)])
        size = rng.choice(_NUMBERS) * (1 if symbol.is_nonnegative else rng.choice((1, -1)))
        if symbol in self._context.parameters:
            return _Course(anchor, size)
        if moves:
            return _Course(anchor, size, *rng.choice(_GROWTHS))
        if bounds and rng.random() < 0.6:
            return _Course(rng.choice(bounds)[1], 1, gap=rng.choice((1, -1)))
        return _Course(anchor, size)


@lru_cache(maxsize=1024)
def _bound(relation: Relation, symbol: Symbol) -> Expr | None:
    """The value at which the two sides are equal, if the symbol stands alone or as a plain power."""
    for left, right in ((relation.left, relation.right), (relation.right, relation.left)):
        if right == 0 or symbol in symbols(right):
            continue
        k = dict(factors(left := collected(left))).get(symbol)
        if k is not None and symbol not in symbols(k) | symbols(rest := divide(left, power(symbol, k))):
            return (
                right
                if left == symbol
                else node(Pow, node(Mul, right, node(Pow, rest, S.NegativeOne)), divide(S.One, k))
            )
    return None


_sampler = lru_cache(maxsize=256)(_Sampler)


@lru_cache(maxsize=1024)
def _symbols(relation: Relation) -> frozenset[Symbol]:
    return relation.symbols


def paths(names: Iterable[Symbol], context: Context) -> Iterable[Path]:
    """Paths for these symbols and those of the assumptions. There may be none, if the assumptions are hard to meet."""
    return _sampler(frozenset(names).union(*map(_symbols, context.assumptions)), context)
