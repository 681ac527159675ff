"""Asymptotic series with exact coefficients and a rigorous error term."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import takewhile
from typing import NamedTuple

from gmpy2 import mpq

from boundcalc.kernel import constants, scalars
from boundcalc.kernel.asymptotics import numbers
from boundcalc.kernel.asymptotics.numbers import Interval, Undefined, Unknown, is_whole
from boundcalc.kernel.asymptotics.scale import UNIT, Scale, Term, collect
from boundcalc.kernel.scalars import HALF, Scalar

MAX_EXPANDED_POWER = 12
MAX_FALLING_FACTORS = 30


class Care(NamedTuple):
    """How many terms to keep, whether irrational coefficients are exact or intervals, and whether t is whole."""

    terms: int
    exact: bool
    whole_t: bool = True


class Series:
    """The sum of `terms`, largest first, plus O(`error`). Without an error it is exact.

    Operations keep a limited number of terms, and raise Unknown when those do not settle the result.
    """

    __slots__ = ("error", "terms")

    def __init__(self, terms: tuple[Term, ...] = (), error: Scale | None = None) -> None:
        self.terms = terms
        self.error = error

    @property
    def sign(self) -> int:
        if self.terms:
            return numbers.sign(self.terms[0][1])
        if self.error:
            raise Unknown
        return 0

    @property
    def size(self) -> Scale | None:
        """A scale that it does not outgrow. None for 0."""
        return self.terms[0][0] if self.terms else self.error

    @property
    def number(self) -> Scalar | None:
        """Its value, if it does not depend on t."""
        if self.error or any(scale != UNIT for scale, _ in self.terms):
            return None
        return self.terms[0][1] if self.terms else scalars.ZERO

    def enclosed(self) -> Series:
        """With intervals for its irrational coefficients."""
        return Series(tuple([(scale, numbers.enclosed(weight)) for scale, weight in self.terms]), self.error)

    def times(self, scale: Scale, weight: Scalar = scalars.ONE) -> Series:
        """For a weight that is not 0."""
        return Series(tuple([(s * scale, w * weight) for s, w in self.terms]), self.error and self.error * scale)

    def __neg__(self) -> Series:
        return Series(tuple([(scale, -weight) for scale, weight in self.terms]), self.error)


def constant(value: Scalar) -> Series:
    return Series(((UNIT, value),) if value else ())


def monomial(scale: Scale, weight: Scalar = scalars.ONE) -> Series:
    return Series(((scale, weight),))


ZERO, ONE = constant(scalars.ZERO), constant(scalars.ONE)


def _cut(terms: Iterable[Term], errors: Iterable[Scale | None], care: Care) -> Series:
    error = max(filter(None, errors), default=None)
    kept = collect(terms if error is None else [term for term in terms if error < term[0]])
    end = care.terms
    if not care.exact:
        end = next((at for at, term in enumerate(kept[:end]) if numbers.may_vanish(term[1])), end)
    return Series(kept[:end], kept[end][0] if len(kept) > end else error)


def add(parts: Sequence[Series], care: Care) -> Series:
    return _cut([term for part in parts for term in part.terms], [part.error for part in parts], care)


def subtract(a: Series, b: Series, care: Care) -> Series:
    return add((a, -b), care)


def multiply(parts: Sequence[Series], care: Care) -> Series:
    def pair(a: Series, b: Series) -> Series:
        if len(b.terms) == 1 and not b.error:
            return a.times(*b.terms[0])
        if len(a.terms) == 1 and not a.error:
            return b.times(*a.terms[0])
        errors = [x.error * y.size for x, y in ((a, b), (b, a)) if x.error and y.size]
        return _cut([(s * z, v * w) for s, v in a.terms for z, w in b.terms], errors, care)

    return reduce(pair, parts)


def _split(x: Series) -> tuple[Scale, Scalar, Series]:
    """The scale, weight and small r with x = weight*scale*(1 + r), for x of a known sign."""
    scale, weight = x.terms[0]
    rest = Series(x.terms[1:], x.error)
    return scale, weight, rest.times(scale**-scalars.ONE, 1 / weight) if rest.size else ZERO


def _taylor(first: Scalar, ratio: Callable[[int], Scalar], small: Series, care: Care) -> Series:
    """first*small + ..., where the coefficient of small^(k+1) is ratio(k) times that of small^k."""
    if small.size is None:
        return ZERO
    parts = [small.times(UNIT, first)]
    total = _cut(parts[0].terms, [parts[0].error, small.size ** mpq(care.terms + 1)], care)
    for k in range(1, care.terms):
        if ratio(k) == 0 or (total.error and not total.error < small.size ** mpq(k + 1)):
            break
        parts.append(multiply((parts[-1], small), care).times(UNIT, ratio(k)))
        total = add((total, parts[-1]), care)
    return total


def power(base: Series, exponent: Series, care: Care) -> Series:
    p = exponent.number
    if p is not None and is_whole(p) and 0 < p <= MAX_EXPANDED_POWER and len(base.terms) != 1:
        return multiply([ONE, *[base] * int(p)], care)
    if base.sign == 0:
        if exponent.sign < 0:
            raise Undefined
        if exponent.sign == 0:
            raise Unknown  # conventions differ
        return ZERO
    if p is None or type(p) is Interval:
        if base.sign < 0:
            raise Unknown  # the exponent may be whole
        return exp(multiply((exponent, log(base, care)), care), care)
    if p == 0:
        return ONE
    scale, weight, small = _split(base)
    if small is ZERO:
        return monomial(scale**p, numbers.power(weight, p, care.exact))
    if is_whole(p) and 0 < p <= MAX_EXPANDED_POWER:
        return multiply([base] * int(p), care)
    near_one = add((ONE, _taylor(p, lambda k: (p - mpq(k)) * mpq(1, k + 1), small, care)), care)
    return near_one.times(scale**p, numbers.power(weight, p, care.exact))


def divide(a: Series, b: Series, care: Care) -> Series:
    return multiply((a, power(b, -ONE, care)), care)


def log(x: Series, care: Care) -> Series:
    if x.sign <= 0:
        raise Undefined
    scale, weight, small = _split(x)
    rest = _taylor(scalars.ONE, lambda k: mpq(-k, k + 1), small, care)
    logs = Series(scale.log())
    return _cut(
        [*(logs if care.exact else logs.enclosed()).terms, (UNIT, numbers.log(weight, care.exact)), *rest.terms],
        [rest.error],
        care,
    )


def _parts(x: Series) -> tuple[tuple[Term, ...], Scalar, Series]:
    """The unbounded terms, the constant and the rest, for x known to within o(1)."""
    if x.error and not x.error < UNIT:
        raise Unknown
    large = tuple(takewhile(lambda term: term[0] > UNIT, x.terms))
    rest = x.terms[len(large) :]
    if rest and rest[0][0] == UNIT:
        return large, rest[0][1], Series(rest[1:], x.error)
    return large, scalars.ZERO, Series(rest, x.error)


def exp(x: Series, care: Care) -> Series:
    large, middle, small = _parts(x)
    if any(type(weight) is Interval for _, weight in large):
        raise Unknown  # scales are compared exactly
    near_one = add((ONE, _taylor(scalars.ONE, lambda k: mpq(1, k + 1), small, care)), care)
    return near_one.times(Scale.exp(large), numbers.exp(middle, care.exact))


def maximum(parts: Sequence[Series], care: Care) -> Series:
    def pair(a: Series, b: Series) -> Series:
        gap = subtract(a, b, care)
        if gap.error and not gap.terms:  # they agree as far as they are known
            return add((a, gap), care)
        return a if gap.sign >= 0 else b

    return reduce(pair, parts)


def _is_polynomial(terms: Iterable[Term]) -> bool:
    return all(
        is_whole(weight) and is_whole(scale.powers[0]) and not any(scale.powers[1:] + scale.exponent)
        for scale, weight in terms
    )


def floor(x: Series, care: Care) -> Series:
    if not x.error or x.error < UNIT:
        large, middle, small = _parts(x)
        is_integer = _is_polynomial(large) if care.whole_t else not large
        if is_integer and (small.terms or not small.error or not is_whole(middle)):
            below = is_whole(middle) and small.sign < 0
            return add((Series(large), constant(numbers.floor(middle) - below)), care)
    return _cut(x.terms, [x.error, UNIT], care)


def _log_factorial(x: Series, care: Care) -> Series:
    if x.sign < 0:
        raise Undefined
    if x.size is None or not x.size > UNIT:
        _, middle, small = _parts(x)
        return _cut([(UNIT, numbers.log_factorial(middle, care.exact))], [small.size], care)
    stirling = [
        multiply((add((x, constant(HALF)), care), log(x, care)), care),
        -x,
        constant(numbers.log(mpq(2) * constants.PI, care.exact) * HALF),
        divide(constant(mpq(1, 12)), x, care),
        Series((), x.size ** mpq(-3)),
    ]
    return add(stirling, care)


def factorial(x: Series, care: Care) -> Series:
    return exp(_log_factorial(x, _for_stirling(care)), care)


def _for_stirling(care: Care) -> Care:
    """The first four terms of a factorial's logarithm make up only its leading term."""
    return care._replace(terms=max(care.terms, 5))


def binomial(n: Series, k: Series, care: Care) -> Series:
    rest = subtract(n, k, care)
    if k.sign < 0 or rest.sign < 0:
        raise Unknown  # conventions differ
    for few in (k.number, rest.number):
        if few is not None and is_whole(few) and few <= MAX_FALLING_FACTORS:
            falling = [subtract(n, constant(mpq(j)), care).times(UNIT, mpq(1, j + 1)) for j in range(int(few))]
            return multiply([ONE, *falling], care)
    longer = _for_stirling(care)
    top, first, second = (_log_factorial(x, longer) for x in (n, k, rest))
    return exp(add((top, -first, -second), longer), care)
