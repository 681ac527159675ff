"""Comparisons that need no prover: of two numbers, of powers, and of a symbol with a number."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, inf

from sympy import Expr, S, Symbol

from boundcalc.derivation import Op, Relation

# An end of a range is a number and a nudge: (2, 1) lies just above 2.
End = tuple[Fraction | float, int]

WITH_CONSTANT_ONE: dict[Op, Op] = {"<~": "<=", ">~": ">=", "~~": "=", "<<": "<", ">>": ">"}

_TESTS: dict[str, Callable[[int, int], object]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def compare_numbers(relation: Relation) -> bool | None:
    """The truth of an exact relation between rationals, or of one in which a side is infinite."""
    left, right = relation.left, relation.right
    if S.Infinity in (left, right):
        test = _TESTS[WITH_CONSTANT_ONE.get(relation.op, relation.op)]
        return bool(test(left is S.Infinity, right is S.Infinity))
    if left.is_Rational and right.is_Rational and not relation.is_order:
        return bool(_TESTS[relation.op](left.p * right.q, right.p * left.q))
    return None


def compare_powers(ratio: Sequence[tuple[Expr, Expr]], op: Op, assumed: Sequence[Relation]) -> bool | None:
    """The truth of an order relation from the ratio of its sides, if its factors all grow or all fall."""
    if not all(k.is_Rational and Relation(base, ">>", S.One) in assumed for base, k in ratio):
        return None
    signs = {1 if k.p > 0 else -1 for _, k in ratio} or {0}
    return bool(_TESTS[WITH_CONSTANT_ONE[op]](signs.pop(), 0)) if len(signs) == 1 else None


@lru_cache(maxsize=1024)
def simple(relation: Relation) -> Relation | None:
    """An exact comparison of a symbol with a rational, with the symbol first."""
    for turned in (relation, relation.mirrored()):
        if turned.left.is_Symbol and turned.right.is_Rational and not turned.is_order:
            return turned
    return None


@dataclass(frozen=True)
class Range:
    low: End
    high: End
    is_whole: bool

    @staticmethod
    def of(symbol: Symbol, relations: Iterable[Relation], is_whole: bool) -> "Range":
        found = Range((0, 1) if symbol.is_positive else (-inf, 0), (inf, 0), is_whole)
        for relation in relations:
            if (plain := simple(relation)) and plain.left == symbol:
                found = found._meeting(plain)
        return found

    def decides(self, plain: Relation) -> bool | None:
        if plain.op == "!=":
            equal = self.decides(plain.negations()[0])
            return None if equal is None else not equal
        narrower = self._meeting(plain)
        if narrower.low > narrower.high:
            return False
        return True if narrower == self._rounded() else None

    def _meeting(self, plain: Relation) -> "Range":
        number = Fraction(plain.right.p, plain.right.q)
        low = (number, int(plain.op == ">")) if plain.op in (">", ">=", "=") else self.low
        high = (number, -int(plain.op == "<")) if plain.op in ("<", "<=", "=") else self.high
        return Range(max(low, self.low), min(high, self.high), self.is_whole)._rounded()

    def _rounded(self) -> "Range":
        if not self.is_whole:
            return self
        (low, above), (high, below) = self.low, self.high
        if low != -inf:
            low = floor(low) + 1 if above else ceil(low)
        if high != inf:
            high = ceil(high) - 1 if below else floor(high)
        return Range((low, 0), (high, 0), True)
