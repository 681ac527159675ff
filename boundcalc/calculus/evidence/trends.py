"""Paths c * t^a * log(t)^b for the symbols, and the trend of a relation along one as t grows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from flint import arb, ctx
from sympy import Expr, Symbol

from boundcalc.calculus.evidence.numeric import Point, evaluate
from boundcalc.derivation import Op

Quantity: TypeAlias = Expr | Callable[[Point], arb]
Ladder = tuple[tuple[int, int], ...]  # values of log(t), each with its bits of precision

# The far ladder shows even loglog factors. The near one serves exponentials and cancellation.
_NEAR: Ladder = ((20, 640), (60, 640), (180, 2048), (900, 8192))
LADDERS = (((10**6, 128), (10**12, 128)), _NEAR)
QUADRATURE_LADDERS = (((10**3, 128), *LADDERS[0]), _NEAR)  # the last rung is reached only to confirm a drift

_DRIFT = arb(1.35)  # a ratio that grows by this factor from each rung to the next is unbounded
_MIRRORED: dict[Op, Op] = {">": "<", ">=": "<=", ">~": "<~", ">>": "<<"}


class Course(NamedTuple):
    """anchor * size * t^power * log(t)^log_power * (1 + gap/log(t)), for an anchor in earlier symbols."""

    anchor: Expr
    size: float = 1
    power: float = 0
    log_power: int = 0
    gap: int = 0


@lru_cache(maxsize=4096)
def _factor(size: float, power: float, log_power: int, gap: int, log_t: int, bits: int) -> arb:
    with ctx.workprec(bits):
        return size * arb(power * log_t).exp() * arb(log_t) ** log_power * (1 + arb(gap) / log_t)


@dataclass
class Path:
    courses: dict[Symbol, Course] = field(default_factory=dict)
    _points: dict[int, Point] = field(default_factory=dict)
    _complete: set[int] = field(default_factory=set)  # the points that have a value for every symbol

    @property
    def moving(self) -> int:
        """How many symbols move like a power of t."""
        return sum(course.power != 0 for course in self.courses.values())

    def extended(self, symbol: Symbol, course: Course) -> Path:
        return Path({**self.courses, symbol: course}, {log_t: point.copy() for log_t, point in self._points.items()})

    def meets(self, left: Quantity, op: Op, right: Quantity, ladders: tuple[Ladder, ...] = LADDERS) -> bool | None:
        """Whether the relation seems to hold along the path; None if it cannot be evaluated."""
        outer = ctx.prec
        try:
            for ladder in ladders:
                try:
                    return self._climb(left, op, right, ladder)
                except ArithmeticError:
                    continue
            return None
        finally:
            ctx.prec = outer

    def _climb(self, left: Quantity, op: Op, right: Quantity, ladder: Ladder) -> bool:
        if op in _MIRRORED:
            left, op, right = right, _MIRRORED[op], left
        if op not in ("<~", "~~", "<<"):
            return _compare(op, *self._values(left, right, *ladder[1]))
        before = self._values(left, right, *ladder[0])
        rising, falling = True, op == "~~"
        for rung in ladder[1:]:
            after = self._values(left, right, *rung)
            rising = rising and _rises(before, after, op == "<<")
            falling = falling and _rises(before[::-1], after[::-1], False)
            if not (rising or falling):
                return True
            before = after
        return False

    def _values(self, left: Quantity, right: Quantity, log_t: int, bits: int) -> tuple[arb, arb]:
        ctx.prec = bits
        point = self._points.setdefault(log_t, {})
        if log_t not in self._complete:
            for symbol, (anchor, *growth) in self.courses.items():
                if symbol not in point:
                    value = evaluate(anchor, point) * _factor(*growth, log_t, bits)
                    point[symbol] = value.mid().ceil() if symbol.is_integer else value
            self._complete.add(log_t)
        # The right side goes first: in a check it is the cheap one, and may already be out of range.
        second = evaluate(right, point) if isinstance(right, Expr) else right(point)
        return evaluate(left, point) if isinstance(left, Expr) else left(point), second


def _compare(op: Op, a: arb, b: arb) -> bool:
    """Values that the precision cannot tell apart count as equal, but not as a reason against `<`."""
    if not a.overlaps(b):
        return op == "!=" or (op != "=" and bool(a < b))
    if op in ("<", "!=") and not (a - b).is_zero():
        raise ArithmeticError
    return op in ("<=", "=")


def _rises(before: tuple[arb, arb], after: tuple[arb, arb], strictly: bool) -> bool:
    """Whether the step speaks against a <~ b, or `strictly` against a << b."""
    (a0, b0), (a, b) = before, after
    if not (a > 0 and b > 0):
        return bool(a > 0 or (a == 0 and b < 0))
    if not (a0 > 0 and b0 > 0):
        return False
    return bool(a * b0 * _DRIFT > b * a0 if strictly else a > b and a * b0 > b * a0 * _DRIFT)
