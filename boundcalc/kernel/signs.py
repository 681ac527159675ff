"""Sets of possible signs, as bit masks, and their arithmetic."""

from collections.abc import Iterable
from typing import Any

Signs = int
NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
EACH = (POSITIVE, NEGATIVE, ZERO)

# The signs of left - right that each exact relation allows.
OF_RELATION = {"<": NEGATIVE, "=": ZERO, ">": POSITIVE, "<=": NONPOSITIVE, "!=": NONZERO, ">=": NONNEGATIVE}


def of(number: Any) -> Signs:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else ZERO


def within(signs: Signs, allowed: Signs) -> bool:
    return not signs & ~allowed


def negated(signs: Signs) -> Signs:
    return signs & ZERO | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


def squared(signs: Signs) -> Signs:
    return signs & ZERO | (POSITIVE if signs & NONZERO else 0)


def times(a: Signs, b: Signs) -> Signs:
    return (b if a & POSITIVE else 0) | (negated(b) if a & NEGATIVE else 0) | a & ZERO


def total(summands: Iterable[Signs]) -> Signs:
    seen, all_may_vanish = 0, ZERO
    for signs in summands:
        seen |= signs
        all_may_vanish &= signs
    return ANY if seen & NONZERO == NONZERO else seen & NONZERO | all_may_vanish


def largest(arguments: Iterable[Signs]) -> Signs:
    seen, floor = 0, NEGATIVE
    for signs in arguments:
        seen |= signs
        floor = max(floor, signs & -signs)
    return seen & -floor


def smallest(arguments: Iterable[Signs]) -> Signs:
    return negated(largest(map(negated, arguments)))
