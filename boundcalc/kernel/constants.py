"""Functions of scalars, in a normal form that knows log(4) = 2*log(2) and sqrt(2)^2 = 2."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from typing import Any

import gmpy2
from flint import arb, fmpq
from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import signs
from boundcalc.kernel.scalars import (
    MAX_DEGREE,
    ONE,
    UNIT,
    ZERO,
    Constant,
    Ratio,
    Scalar,
    evident_signs,
    is_integer,
    is_whole,
    quotient,
    whole_power,
)
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs

PI = Constant.of("pi", (), POSITIVE).scalar
_SMALL_PRIMES = [p for p in range(2, 200) if gmpy2.is_prime(p)]


def parameter(name: str, possible: Signs = POSITIVE, integer: bool = False) -> Scalar:
    return Constant.of("parameter", (name,), possible, integer).scalar


@lru_cache(maxsize=4096)
def log(scalar: Scalar) -> Scalar:
    """log|scalar|, for a scalar that is not zero."""
    if not scalar:
        raise ZeroDivisionError
    if type(scalar) is not Ratio:
        return _log_whole(abs(scalar.numerator)) - _log_whole(scalar.denominator)
    content, factors = scalar.factors
    return sum((_log_irreducible(f) * mpq(k) for f, k in factors), log(content))


def _log_whole(number: Any) -> Scalar:
    result = ZERO
    for prime in _SMALL_PRIMES:
        if number == 1:
            return result
        number, count = gmpy2.remove(number, prime)
        if count:
            result += Constant.of("log", (mpq(prime),), POSITIVE).scalar * mpq(count)
    return result if number == 1 else result + Constant.of("log", (mpq(number),), POSITIVE).scalar


def _log_irreducible(factor: Ratio) -> Scalar:
    g = factor.constants[0]
    if factor is g.scalar:
        if g.kind == "exp":
            return g.args[0]
        if g.kind == "abs":
            return log(g.args[0])
    return Constant.of("log", (factor,), ANY).scalar


@lru_cache(maxsize=4096)
def exp(scalar: Scalar) -> Scalar:
    if type(scalar) is Ratio and scalar.denominator != UNIT:
        return Constant.of("exp", (scalar,), POSITIVE).scalar
    result = ONE
    for powers, c in scalar.numerator if type(scalar) is Ratio else [((), scalar)]:
        unit = quotient(((powers, ONE),), UNIT)
        whole, rest = divmod(c.numerator, c.denominator)
        if max(abs(whole), c.denominator) > MAX_DEGREE:
            result *= Constant.of("exp", (unit * c,), POSITIVE).scalar
            continue
        g = powers[0][0] if len(powers) == 1 and powers[0][1] == 1 else None
        undoes = g and g.kind == "log" and evident_signs(g.args[0]) == POSITIVE
        base = g.args[0] if g and undoes else Constant.of("exp", (unit,), POSITIVE).scalar
        result *= whole_power(base, int(whole))
        if rest:
            root = Constant.of("exp", (unit / c.denominator,), POSITIVE)
            root.root = (int(c.denominator), base)
            result *= whole_power(root.scalar, int(rest))
    return result


def power(base: Scalar, exponent: Scalar) -> Scalar:
    """base^exponent for a whole exponent, and |base|^exponent for any other."""
    if is_whole(exponent):
        return whole_power(base, int(exponent))
    if base == 1:
        return ONE
    if not base and evident_signs(exponent) == POSITIVE:
        return ZERO
    if type(base) is not Ratio and base:
        return exp(exponent * log(base))
    if base and all(f.signs == POSITIVE for f, _ in base.factors[1]):
        return exp(exponent * log(base))
    return Constant.of("power", (base, exponent), NONNEGATIVE).scalar


def known_signs(scalar: Scalar) -> Signs:
    """The signs that are left after a look at its form or, if it has no parameters, at an enclosure."""
    if type(scalar) is not Ratio or scalar.signs in signs.EACH or scalar.parameters:
        return evident_signs(scalar)
    enclosure = interval(scalar, {})
    return POSITIVE if enclosure > 0 else NEGATIVE if enclosure < 0 else scalar.signs


def absolute(scalar: Scalar) -> Scalar:
    if signs.within(known_signs(scalar), NONNEGATIVE):
        return scalar
    if signs.within(known_signs(scalar), NONPOSITIVE):
        return -scalar
    lead = scalar.numerator[-1][1]
    return Constant.of("abs", (scalar / lead,), NONNEGATIVE).scalar * abs(lead)


def extremum(kind: str, scalars: Iterable[Scalar]) -> Scalar:
    """The "max" or "min" of scalars."""
    loses = NONPOSITIVE if kind == "max" else NONNEGATIVE
    given = sorted(set(scalars), key=str)
    kept = [a for a in given if not any(a != b and signs.within(known_signs(a - b), loses) for b in given)]
    if len(kept) == 1:
        return kept[0]
    possible = (signs.largest if kind == "max" else signs.smallest)(map(evident_signs, kept))
    return Constant.of(kind, tuple(kept), possible).scalar


def floor(scalar: Scalar) -> Scalar:
    if type(scalar) is not Ratio:
        return mpq(scalar.numerator // scalar.denominator)
    if not scalar.parameters and (whole := interval(scalar, {}).floor().unique_fmpz()) is not None:
        return mpq(int(whole))
    return scalar if is_integer(scalar) else Constant.of("floor", (scalar,), ANY, integer=True).scalar


def factorial(scalar: Scalar) -> Scalar:
    """Gamma(1 + |scalar|)."""
    if is_whole(scalar) and abs(scalar) <= 1000:
        return mpq(gmpy2.fac(int(abs(scalar))))
    return Constant.of("factorial", (scalar,), POSITIVE).scalar


_ON_INTERVALS: dict[str, Callable[..., Any]] = {
    "pi": arb.pi,
    "log": lambda x: abs(x).log(),
    "exp": arb.exp,
    "power": lambda x, r: abs(x) ** r,
    "abs": abs,
    "max": lambda *xs: reduce(arb.max, xs),
    "min": lambda *xs: reduce(arb.min, xs),
    "floor": arb.floor,
    "factorial": lambda x: (1 + abs(x)).gamma(),
}


def interval(scalar: Scalar, point: Mapping[Constant, Any]) -> Any:
    """A rigorous enclosure of the value at rational values of the parameters."""
    if type(scalar) is not Ratio:
        return arb(fmpq(int(scalar.numerator), int(scalar.denominator)))

    def enclosure(g: Constant) -> Any:
        if g.kind == "parameter":
            return interval(point[g], point)
        return _ON_INTERVALS[g.kind](*(interval(a, point) for a in g.args))

    return scalar.at(enclosure, lambda c: interval(c, point))


def rational(exact: Any) -> Any:
    """An interval of radius zero, such as a midpoint, as a rational number."""
    if not exact.is_finite() or abs(exact.man_exp()[1]) > 100_000:
        raise Undecided("a constant in the formula is undefined or too large to work with")
    mantissa, exponent = exact.man_exp()
    return int(mantissa) * mpq(2) ** int(exponent)


# How to build each kind of constant from its arguments.
BUILDERS: dict[str, Callable[..., Scalar]] = {
    "pi": lambda: PI,
    "log": log,
    "exp": exp,
    "power": power,
    "abs": absolute,
    "max": lambda *args: extremum("max", args),
    "min": lambda *args: extremum("min", args),
    "floor": floor,
    "factorial": factorial,
}
