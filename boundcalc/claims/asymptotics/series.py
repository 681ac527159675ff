"""Asymptotic series with exact coefficients and a rigorous error term. The variable t runs through the integers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from gmpy2 import mpq

from boundcalc.claims.asymptotics import numbers
from boundcalc.claims.asymptotics.numbers import Undefined, Unknown
from boundcalc.claims.asymptotics.scale import UNIT, Scale, Term, collect
from boundcalc.kernel import constants, scalars
from boundcalc.kernel.scalars import HALF, Scalar, is_whole

MAX_EXPANDED_POWER = 12
MAX_FALLING_FACTORS = 30


class Series:
    """The sum of `terms`, largest first, plus O(`error`). Without an error it is exact.

    Operations keep at most `depth` terms, and raise Unknown when those do not settle the result.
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


def _cut(terms: Iterable[Term], errors: Iterable[Scale | None], depth: int) -> Series:
    error = max(filter(None, errors), default=None)
    kept = collect(terms if error is None else [term for term in terms if error < term[0]])
    return Series(kept[:depth], kept[depth][0] if len(kept) > depth else error)


def add(parts: Sequence[Series], depth: int) -> Series:
    return _cut([term for part in parts for term in part.terms], [part.error for part in parts], depth)


def subtract(a: Series, b: Series, depth: int) -> Series:
    return add((a, -b), depth)


def multiply(parts: Sequence[Series], depth: int) -> Series:
    def pair(a: Series, b: Series) -> Series:
        if len(b.terms) == 1 and not b.error:
            return a.times(*b.terms[0])
        if len(a.terms) == 1 and not a.error:
            return b.times(*a.terms[0])
        errors = [x.error * y.size for x, y in ((a, b), (b, a)) if x.error and y.size]
        return _cut([(s * z, v * w) for s, v in a.terms for z, w in b.terms], errors, depth)

    return reduce(pair, parts)


def _split(x: Series) -> tuple[Scale, Scalar, Series]:
    """The scale, weight and small r with x = weight*scale*(1 + r), for x of a known sign."""
    scale, weight = x.terms[0]
    rest = Series(x.terms[1:], x.error)
    return scale, weight, rest.times(scale**-scalars.ONE, 1 / weight) if rest.size else ZERO


def _taylor(first: Scalar, ratio: Callable[[int], Scalar], small: Series, depth: int) -> Series:
    """first*small + ..., where the coefficient of small^(k+1) is ratio(k) times that of small^k."""
    if small.size is None:
        return ZERO
    parts = [small.times(UNIT, first)]
    total = _cut(parts[0].terms, [parts[0].error, small.size ** mpq(depth + 1)], depth)
    for k in range(1, depth):
        if ratio(k) == 0 or (total.error and not total.error < small.size ** mpq(k + 1)):
            break
        parts.append(multiply((parts[-1], small), depth).times(UNIT, ratio(k)))
        total = add((total, parts[-1]), depth)
    return total


def power(base: Series, exponent: Series, depth: int) -> Series:
    p = exponent.number
    if p is not None and is_whole(p) and 0 <= p <= MAX_EXPANDED_POWER and len(base.terms) != 1:
        return multiply([ONE, *[base] * int(p)], depth)
    if base.sign == 0:
        if exponent.sign < 0:
            raise Undefined
        return ZERO if exponent.sign else ONE
    if p is None:
        if base.sign < 0:
            raise Unknown  # the exponent may be whole
        return exp(multiply((exponent, log(base, depth)), depth), depth)
    if p == 0:
        return ONE
    scale, weight, small = _split(base)
    if small is ZERO:
        return monomial(scale**p, numbers.power(weight, p))
    if is_whole(p) and 0 < p <= MAX_EXPANDED_POWER:
        return multiply([base] * int(p), depth)
    near_one = add((ONE, _taylor(p, lambda k: (p - mpq(k)) * mpq(1, k + 1), small, depth)), depth)
    return near_one.times(scale**p, numbers.power(weight, p))


def divide(a: Series, b: Series, depth: int) -> Series:
    return multiply((a, power(b, -ONE, depth)), depth)


def log(x: Series, depth: int) -> Series:
    if x.sign <= 0:
        raise Undefined
    scale, weight, small = _split(x)
    rest = _taylor(scalars.ONE, lambda k: mpq(-k, k + 1), small, depth)
    return _cut([*scale.log(), (UNIT, constants.log(weight)), *rest.terms], [rest.error], depth)


def _parts(x: Series) -> tuple[tuple[Term, ...], Scalar, Series]:
    """The unbounded terms, the constant and the rest, for x known to within o(1)."""
    if x.error and not x.error < UNIT:
        raise Unknown
    small = Series(tuple(term for term in x.terms if term[0] < UNIT), x.error)
    return tuple(term for term in x.terms if term[0] > UNIT), dict(x.terms).get(UNIT, scalars.ZERO), small


def exp(x: Series, depth: int) -> Series:
    large, middle, small = _parts(x)
    near_one = add((ONE, _taylor(scalars.ONE, lambda k: mpq(1, k + 1), small, depth)), depth)
    return near_one.times(Scale.exp(large), constants.exp(middle))


def maximum(parts: Sequence[Series], depth: int) -> Series:
    def pair(a: Series, b: Series) -> Series:
        gap = subtract(a, b, depth)
        if gap.error and not gap.terms:  # they agree as far as they are known
            return add((a, gap), depth)
        return a if gap.sign >= 0 else b

    return reduce(pair, parts)


def _is_polynomial(terms: Iterable[Term]) -> bool:
    return all(
        is_whole(weight) and is_whole(scale.powers[0]) and not any(scale.powers[1:] + scale.exponent)
        for scale, weight in terms
    )


def floor(x: Series, depth: int) -> Series:
    if not x.error or x.error < UNIT:
        large, middle, small = _parts(x)
        if _is_polynomial(large) and (small.terms or not small.error or not is_whole(middle)):
            below = is_whole(middle) and small.sign < 0
            return add((Series(large), constant(numbers.floor(middle) - below)), depth)
    return _cut(x.terms, [x.error, UNIT], depth)


def _log_factorial(x: Series, depth: int) -> Series:
    if x.sign < 0:
        raise Undefined
    if x.size is None or not x.size > UNIT:
        _, middle, small = _parts(x)
        return _cut([(UNIT, constants.log(constants.factorial(middle)))], [small.size], depth)
    stirling = [
        multiply((add((x, constant(HALF)), depth), log(x, depth)), depth),
        -x,
        constant(constants.log(mpq(2) * constants.PI) * HALF),
        divide(constant(mpq(1, 12)), x, depth),
        Series((), x.size ** mpq(-3)),
    ]
    return add(stirling, depth)


def factorial(x: Series, depth: int) -> Series:
    return exp(_log_factorial(x, depth), depth)


def binomial(n: Series, k: Series, depth: int) -> Series:
    rest = subtract(n, k, depth)
    if k.sign < 0 or rest.sign < 0:
        raise Unknown  # conventions differ
    for few in (k.number, rest.number):
        if few is not None and is_whole(few) and few <= MAX_FALLING_FACTORS:
            falling = [subtract(n, constant(mpq(j)), depth).times(UNIT, mpq(1, j + 1)) for j in range(int(few))]
            return multiply([ONE, *falling], depth)
    top, first, second = (_log_factorial(x, depth) for x in (n, k, rest))
    return exp(add((top, -first, -second), depth), depth)
