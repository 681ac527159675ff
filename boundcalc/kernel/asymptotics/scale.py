"""Orders of growth as t -> oo: powers of t and of its iterated logs, times an exponential."""

from __future__ import annotations

from collections.abc import Iterable
from operator import add, itemgetter
from typing import TypeAlias

from boundcalc.kernel.asymptotics.numbers import Unknown, sign
from boundcalc.kernel.scalars import ONE, ZERO, Scalar

LEVELS = 5  # t, log(t), log(log(t)), ...

Term: TypeAlias = "tuple[Scale, Scalar]"


class Scale:
    """t^a * log(t)^b * ... * exp(exponent). The exponent's terms are unbounded, and none is a plain iterated log."""

    __slots__ = ("exponent", "powers")

    def __init__(self, powers: tuple[Scalar, ...], exponent: tuple[Term, ...] = ()) -> None:
        self.powers = powers
        self.exponent = exponent

    def __hash__(self) -> int:
        return hash(self.powers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scale) and self.powers == other.powers and self.exponent == other.exponent

    def __lt__(self, other: Scale) -> bool:
        if self.exponent == other.exponent:
            try:
                return self.powers < other.powers
            except TypeError:  # irrational powers have no `<`
                return next(sign(a - b) for a, b in zip(self.powers, other.powers, strict=True) if a != b) < 0
        return sign((self / other).log()[0][1]) < 0

    def __mul__(self, other: Scale) -> Scale:
        if self is UNIT or other is UNIT:
            return other if self is UNIT else self
        powers = tuple(map(add, self.powers, other.powers))
        if self.exponent and other.exponent:
            return Scale(powers, collect(self.exponent + other.exponent))
        return Scale(powers, self.exponent or other.exponent)

    def __truediv__(self, other: Scale) -> Scale:
        inverse: Scale = other**-ONE
        return self * inverse

    def __pow__(self, power: Scalar) -> Scale:
        if not power or self is UNIT:
            return UNIT
        exponent = self.exponent and tuple((scale, weight * power) for scale, weight in self.exponent)
        return Scale(tuple([own and own * power for own in self.powers]), exponent)

    def log(self) -> tuple[Term, ...]:
        if self.powers[-1]:
            raise Unknown
        logs = tuple([term for term in zip(ITERATED[1:], self.powers, strict=False) if term[1]])
        return collect(self.exponent + logs) if self.exponent and logs else self.exponent or logs

    @staticmethod
    def exp(unbounded: Iterable[Term]) -> Scale:
        powers, others = [ZERO] * LEVELS, []
        for scale, weight in unbounded:
            if not scale.exponent and scale.powers in _LOGS:
                powers[_LOGS.index(scale.powers)] = weight
            else:
                others.append((scale, weight))
        return Scale(tuple(powers), tuple(others))


def collect(terms: Iterable[Term]) -> tuple[Term, ...]:
    """The terms with like ones added up, the largest first."""
    merged: list[Term] = []
    for term in sorted(terms, key=itemgetter(0), reverse=True):
        if merged and (last := merged[-1][0]).powers == term[0].powers and last.exponent == term[0].exponent:
            merged[-1] = (last, merged[-1][1] + term[1])
        else:
            merged.append(term)
    return tuple(filter(itemgetter(1), merged))


UNIT = Scale((ZERO,) * LEVELS)
ITERATED = tuple(Scale(tuple(ONE if at == level else ZERO for at in range(LEVELS))) for level in range(LEVELS))
_LOGS = [log.powers for log in ITERATED[1:]]
