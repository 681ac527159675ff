"""Seeded paths c * t^a * log(t)^b that meet the assumptions, and the trend of a relation along them.

Paths can expose a false relation. They never prove one.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from flint import arb, ctx
from sympy import Expr, S, Symbol

from boundcalc import deadline
from boundcalc.calculus.numeric import Point, evaluate
from boundcalc.derivation import Context, Op, Relation

Quantity = Expr | Callable[[Point], arb]

# Ladders of (log(t), bits). The far one shows even loglog factors; the near one serves exponentials and cancellation.
_LADDERS = (((10**3, 128), (10**6, 128), (10**12, 128)), ((20, 640), (60, 640), (180, 2048), (900, 8192)))
_DRIFT = 1.35  # a ratio that grows by this factor on every rung is unbounded
_ATTEMPTS = 16
_DRAWS = 12

_NUMBERS = (0.125, 0.25, 0.5, 0.75, 1, 1, 1.25, 1.5, 2, 2, 2.5, 3, 4, 6, 30)
_POWERS = (-2, -1, -0.5, 0, 0, 0.5, 1, 1, 1.5, 2)
_LOG_POWERS = (0, 0, 0, 0, 1, -1, 2)


@dataclass(frozen=True)
class _Course:
    """anchor * coefficient * t^power * log(t)^log_power, where the anchor is a formula in earlier symbols."""

    anchor: Expr
    coefficient: float
    power: float = 0
    log_power: int = 0

    def at(self, log_t: int, point: Point) -> arb:
        growth = arb(self.power * log_t).exp() * arb(log_t) ** self.log_power
        return evaluate(self.anchor, point) * self.coefficient * growth


@dataclass
class Path:
    """A course for each symbol, as t -> oo."""

    courses: dict[Symbol, _Course] = field(default_factory=dict)
    _points: dict[int, Point] = field(default_factory=dict)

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
    return bool(growth > _DRIFT if op == "<~" else growth * _DRIFT > 1)


class _Sampler:
    """The paths of one context, drawn as they are asked for."""

    def __init__(self, symbols: frozenset[Symbol], context: Context) -> None:
        self._context = context
        self._order = sorted(symbols, key=lambda symbol: (symbol not in context.parameters, symbol.name))
        self._drawn: dict[int, Path | None] = {}

    def __iter__(self) -> Iterator[Path]:
        for seed in range(_ATTEMPTS):
            if seed not in self._drawn:
                self._drawn[seed] = self._draw(random.Random(seed))
            if path := self._drawn[seed]:
                yield path

    def _draw(self, rng: random.Random) -> Path | None:
        deadline.check()
        path = Path()
        for symbol in sorted(self._order, key=lambda symbol: (symbol not in self._context.parameters, rng.random())):
            known = {*path.courses, symbol}
            due = [r for r in self._context.assumptions if symbol in _symbols(r) and _symbols(r) <= known]
            for _ in range(_DRAWS):
                longer = path.extended(symbol, self._course(symbol, due, rng))
                if all(longer.meets(r.left, r.op, r.right) for r in due):
                    path = longer
                    break
            else:
                return None
        return path

    def _course(self, symbol: Symbol, due: list[Relation], rng: random.Random) -> _Course:
        """Often on or near a bound that an assumption gives: that is where claims fail."""
        bounds = [r for given in due for r in (given, given.mirrored()) if r.left == symbol not in r.right.free_symbols]
        if equal := [r.right for r in bounds if r.op in ("=", "~~")]:
            return _Course(equal[0], 1)
        anchor = rng.choice([S.One, *(r.right for r in bounds if r.right != 0)])
        size = rng.choice(_NUMBERS) * (1 if symbol.is_nonnegative else rng.choice((1, -1)))
        if symbol in self._context.parameters:
            return _Course(anchor, size)
        return _Course(anchor, rng.choice((1, size)), rng.choice(_POWERS), rng.choice(_LOG_POWERS))


_sampler = lru_cache(maxsize=256)(_Sampler)


@lru_cache(maxsize=1024)
def _symbols(relation: Relation) -> frozenset[Symbol]:
    return relation.symbols


def paths(symbols: Iterable[Symbol], context: Context) -> Iterable[Path]:
    """Paths for these symbols and those of the assumptions. There may be none, if the assumptions are hard to meet."""
    return _sampler(frozenset(symbols).union(*map(_symbols, context.assumptions)), context)
