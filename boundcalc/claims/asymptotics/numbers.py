"""Coefficients: the kernel's scalars, free of parameters, so that interval arithmetic gives their signs."""

from functools import lru_cache
from typing import Any

from boundcalc.errors import Undecided
from boundcalc.kernel import constants
from boundcalc.kernel.scalars import Ratio, Scalar, is_whole

MAX_FLOOR = 2**50


class Unknown(Undecided):
    """The expansion is too short, or the numbers too large, to tell."""


class Undefined(Undecided):
    """The formula certainly has no value."""


@lru_cache(maxsize=1024)
def enclosure(x: Scalar) -> Any:
    return constants.interval(x, {})


def sign(x: Scalar) -> int:
    value = enclosure(x) if type(x) is Ratio else x
    if value > 0:
        return 1
    if value < 0:
        return -1
    if type(x) is Ratio:
        raise Unknown
    return 0


def floor(x: Scalar) -> Scalar:
    if type(x) is not Ratio:
        return constants.floor(x)
    if not abs(enclosure(x)) < MAX_FLOOR or not (whole := enclosure(x).floor()).is_exact():
        raise Unknown
    return constants.rational(whole)


def power(x: Scalar, exponent: Scalar) -> Scalar:
    """For a base that is not 0."""
    if not is_whole(exponent) and sign(x) < 0:
        raise Unknown if type(exponent) is Ratio else Undefined
    return constants.power(x, exponent)
