"""Coefficients. An irrational one is exact, as a scalar of the kernel, or else enclosed in an interval.

Intervals are far quicker, but cannot tell that log(4) - 2*log(2) is 0. The two kinds are never mixed.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from gmpy2 import iroot, mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import constants, signs
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import ONE, ZERO, Ratio, Scalar, whole_power

MAX_FLOOR = 2**50
MAX_EXACT_FACTORIAL = 1000

_region: ContextVar[Region | None] = ContextVar("region", default=None)


class Unknown(Undecided):
    """The expansion is too short, or the numbers too rough or too large, to tell."""


class Undefined(Undecided):
    """The formula certainly has no value."""


class Unsigned(Undecided):
    """A coefficient is not shown to be positive, or to be negative, throughout the region. More terms cannot help."""


@contextmanager
def signs_in(region: Region) -> Iterator[None]:
    """Let exact coefficients and exponents depend on parameters, which range over the region."""
    outer = _region.set(region)
    try:
        yield
    finally:
        _region.reset(outer)


class Interval:
    """An interval that does arithmetic with rationals."""

    __slots__ = ("ball",)

    def __init__(self, ball: Any) -> None:
        self.ball = ball

    def __add__(self, other: Scalar) -> Interval:
        return Interval(self.ball + enclosure(other))

    def __mul__(self, other: Scalar) -> Interval:
        return Interval(self.ball * enclosure(other))

    def __neg__(self) -> Interval:
        return Interval(-self.ball)

    def __rtruediv__(self, other: Scalar) -> Interval:
        return Interval(enclosure(other) / self.ball)

    __radd__, __rmul__ = __add__, __mul__


_RATIONAL = type(ONE)


def is_rational(x: Scalar) -> bool:
    return type(x) is _RATIONAL


def is_whole(x: Scalar) -> bool:
    """True only if it is known to be a whole number."""
    return type(x) is _RATIONAL and x.denominator == 1


def enclosure(x: Scalar) -> Any:
    return x.ball if type(x) is Interval else _enclosure(x)


@lru_cache(maxsize=1024)
def _enclosure(x: Scalar) -> Any:
    if type(x) is Ratio and x.parameters:
        raise Unknown
    return constants.interval(x, {})


def enclosed(x: Scalar) -> Scalar:
    return Interval(enclosure(x)) if type(x) is Ratio else x


def may_vanish(x: Scalar) -> bool:
    return type(x) is Interval and not (x.ball > 0 or x.ball < 0)


def sign(x: Scalar) -> int:
    """It is 0 only for the rational number 0."""
    if type(x) is Ratio and (region := _region.get()):
        with suppress(Undecided, ZeroDivisionError):
            if (found := region.sign(x)) != signs.ZERO:
                return 1 if found == signs.POSITIVE else -1
        raise Unsigned
    value = x if type(x) is _RATIONAL else enclosure(x)
    if value > 0:
        return 1
    if value < 0:
        return -1
    if type(x) is not _RATIONAL:
        raise Unknown
    return 0


def floor(x: Scalar) -> Scalar:
    if is_rational(x):
        return constants.floor(x)
    if not abs(enclosure(x)) < MAX_FLOOR or not (whole := enclosure(x).floor()).is_exact():
        raise Unknown
    if not enclosure(x) > whole:  # it may be whole, and then what is added to it matters
        raise Unknown
    return constants.rational(whole)


def power(x: Scalar, exponent: Scalar, exact: bool) -> Scalar:
    """For a base that is not 0."""
    if x == 1:
        return x
    if not is_whole(exponent) and sign(x) < 0:
        raise Undefined if is_rational(exponent) else Unknown
    if is_rational(x) and is_rational(exponent) and (root := _root(x, exponent.denominator)):
        return whole_power(root, int(exponent.numerator))
    return constants.power(x, exponent) if exact else Interval(enclosure(x) ** enclosure(exponent))


def _root(x: Scalar, degree: int) -> Scalar | None:
    if degree == 1:
        return x
    if degree > max(x.numerator.bit_length(), x.denominator.bit_length()):
        return None
    (above, is_root), (below, is_other_root) = iroot(x.numerator, degree), iroot(x.denominator, degree)
    return mpq(above, below) if is_root and is_other_root else None


def log(x: Scalar, exact: bool) -> Scalar:
    """For a positive number."""
    return ZERO if x == 1 else constants.log(x) if exact else Interval(enclosure(x).log())


def exp(x: Scalar, exact: bool) -> Scalar:
    return ONE if not x else constants.exp(x) if exact else Interval(enclosure(x).exp())


def log_factorial(x: Scalar, exact: bool) -> Scalar:
    """For a number that is not negative."""
    if exact and not (type(x) is Ratio and x.parameters) and not enclosure(x) < MAX_EXACT_FACTORIAL:
        raise Unknown
    return constants.log(constants.factorial(x)) if exact else Interval((enclosure(x) + 1).lgamma())
