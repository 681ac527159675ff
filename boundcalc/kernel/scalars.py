"""Scalars: exact rational functions of the parameters and of constants such as log(2).

A scalar is a gmpy2 rational or a `Ratio`. Ratios are interned, so equal ones are identical.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, ClassVar, TypeAlias
from weakref import WeakValueDictionary

import flint
from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import signs
from boundcalc.kernel.signs import NONZERO, POSITIVE, Signs

Scalar: TypeAlias = Any  # mpq | Ratio; gmpy2 ships no types
Powers: TypeAlias = "tuple[tuple[Constant, int], ...]"
Polynomial: TypeAlias = "tuple[tuple[Powers, Any], ...]"

ZERO, ONE, HALF = mpq(0), mpq(1), mpq(1, 2)
UNIT: Polynomial = (((), ONE),)
MAX_BITS = 1_000_000
MAX_DEGREE = 64


class Constant:
    """A parameter, or a function of scalars that the field treats as one more indeterminate.

    A root carries the relation `self ** degree == radicand`.
    """

    _interned: ClassVar[WeakValueDictionary[str, Constant]] = WeakValueDictionary()

    def __init__(self, key: str, kind: str, args: tuple[Any, ...], possible: Signs, integer: bool) -> None:
        self.key, self.kind, self.args, self.signs, self.integer = key, kind, args, possible, integer
        self.root: tuple[int, Scalar] | None = None
        self.scalar: Scalar = Ratio(((((self, 1),), ONE),), UNIT)

    @classmethod
    def of(cls, kind: str, args: tuple[Any, ...], possible: Signs, integer: bool = False) -> Constant:
        key = f"{kind}({','.join(map(repr if kind == 'parameter' else str, args))}){possible}{'i' * integer}"
        return cls._interned.get(key) or cls._interned.setdefault(key, cls(key, kind, args, possible, integer))

    def __lt__(self, other: Constant) -> bool:
        return self.key < other.key


class Ratio:
    """A quotient of coprime polynomials in constants, with a monic denominator."""

    _interned: ClassVar[WeakValueDictionary[tuple[Polynomial, Polynomial], Ratio]] = WeakValueDictionary()

    def __init__(self, numerator: Polynomial, denominator: Polynomial) -> None:
        self.numerator, self.denominator = numerator, denominator

    def __add__(self, other: Scalar) -> Scalar:
        return _add(self, other) if other else self

    def __mul__(self, other: Scalar) -> Scalar:
        return self if other == 1 else _multiply(self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Scalar:
        return _multiply(self, -ONE)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar) -> Scalar:
        return self * (ONE / other)

    def __rtruediv__(self, other: Scalar) -> Scalar:
        return self.inverse * other

    def __str__(self) -> str:
        return self.key

    @cached_property
    def inverse(self) -> Scalar:
        return quotient(self.denominator, self.numerator)

    @cached_property
    def key(self) -> str:
        def text(polynomial: Polynomial) -> str:
            return "+".join(str(c) + "".join(f"*{g.key}^{k}" for g, k in powers) for powers, c in polynomial)

        return f"[{text(self.numerator)}|{text(self.denominator)}]"

    @cached_property
    def constants(self) -> tuple[Constant, ...]:
        return _constants(self.numerator, self.denominator)

    @cached_property
    def all_constants(self) -> tuple[Constant, ...]:
        """The constants, and those inside them."""
        parts = (a for g in self.constants for a in (*g.args, g.root and g.root[1]))
        inner = (g for part in parts if type(part) is Ratio for g in part.all_constants)
        return tuple(sorted({*self.constants, *inner}))

    @cached_property
    def parameters(self) -> tuple[Constant, ...]:
        return tuple(g for g in self.all_constants if g.kind == "parameter")

    @cached_property
    def signs(self) -> Signs:
        """The signs that are evident from the coefficients."""
        return signs.times(polynomial_signs(self.numerator), polynomial_signs(self.denominator) & NONZERO)

    @cached_property
    def divisors(self) -> frozenset[Scalar]:
        """The denominators, here or inside a constant, that are not evidently nonzero."""
        inner = (a.divisors for g in self.constants for a in g.args if type(a) is Ratio)
        own = [quotient(self.denominator, UNIT)] if polynomial_signs(self.denominator) & signs.ZERO else []
        return frozenset(own).union(*inner)

    @cached_property
    def factors(self) -> tuple[Any, tuple[tuple[Ratio, int], ...]]:
        """A rational number and irreducible monic polynomials with their powers."""
        (content, above), (divisor, below) = _factor(self.numerator), _factor(self.denominator)
        return content / divisor, (*above, *((f, -k) for f, k in below))

    @cached_property
    def rough(self) -> float:
        """The value at a fixed generic point, which orders scalars in a way that respects addition."""
        return float(self.at(lambda g: 1 + zlib.crc32(g.key.encode()) / 2**32))

    def at(self, value: Callable[[Constant], Any], number: Callable[[Any], Any] = lambda c: c) -> Any:
        """Evaluate in any ring, given the values of the constants and a conversion of rationals."""
        above = polynomial_at(self.numerator, value, number)
        return above if self.denominator == UNIT else above / polynomial_at(self.denominator, value, number)


def polynomial_at(polynomial: Polynomial, value: Callable[[Constant], Any], number: Callable[[Any], Any]) -> Any:
    return sum(math.prod((value(g) for g, k in powers for _ in range(k)), start=number(c)) for powers, c in polynomial)


def evident_signs(scalar: Scalar) -> Signs:
    return scalar.signs if type(scalar) is Ratio else signs.of(scalar)


def is_whole(scalar: Scalar) -> bool:
    """Whether it is a whole number, with no parameter in it."""
    return type(scalar) is not Ratio and scalar.denominator == 1


def is_integer(scalar: Scalar) -> bool:
    """Whether it is an integer for all values of the parameters."""
    if type(scalar) is not Ratio:
        return is_whole(scalar)
    whole = all(c.denominator == 1 for _, c in scalar.numerator)
    return whole and scalar.denominator == UNIT and all(g.integer for g in scalar.constants)


def rough(scalar: Scalar) -> Any:
    return scalar.rough if type(scalar) is Ratio else scalar


def whole_power(base: Scalar, exponent: int) -> Scalar:
    if type(base) is not Ratio:
        bits = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
        if abs(exponent) * bits > MAX_BITS:
            raise Undecided("a number in the formula is too large to work with")
        return base ** (exponent % 2) if abs(base) == 1 else base**exponent if base or exponent <= 0 else ZERO
    if abs(exponent) > MAX_DEGREE:
        raise Undecided("a power of the parameters is too high to work with")
    return math.prod([base if exponent >= 0 else base.inverse] * abs(exponent), start=ONE)


def quotient(numerator: Polynomial, denominator: Polynomial) -> Scalar:
    """The scalar in lowest terms, with whole powers of roots taken out."""
    if not denominator:
        raise ZeroDivisionError
    if not numerator:
        return ZERO
    if len(denominator) == 1:
        lift = tuple((g, g.root[0] - k) for g, k in denominator[0][0] if g.root and k < g.root[0])
        if lift:
            numerator, denominator = _times(numerator, ((lift, ONE),)), _times(denominator, ((lift, ONE),))
    if any(g.root and k >= g.root[0] for powers, _ in (*numerator, *denominator) for g, k in powers):
        return _reduced(numerator) / _reduced(denominator)
    if denominator[-1][0] and numerator[-1][0]:
        constants = _constants(numerator, denominator)
        above, below = _to_flint(numerator, constants), _to_flint(denominator, constants)
        if not (common := above.gcd(below)).is_one():
            numerator, denominator = _from_flint(above / common, constants), _from_flint(below / common, constants)
    if (lead := denominator[-1][1]) != 1:
        numerator, denominator = _scaled(numerator, 1 / lead), _scaled(denominator, 1 / lead)
    return _intern(numerator, denominator)


def _intern(numerator: Polynomial, denominator: Polynomial) -> Scalar:
    if denominator == UNIT and not numerator[-1][0]:
        return numerator[0][1]
    (powers, c), *others = numerator
    if denominator == UNIT and not others and c == 1 and len(powers) == 1 and powers[0][1] == 1:
        return powers[0][0].scalar  # kept by its constant, which a key in the table would keep alive
    key = numerator, denominator
    return Ratio._interned.get(key) or Ratio._interned.setdefault(key, Ratio(*key))


def _reduced(polynomial: Polynomial) -> Scalar:
    result = ZERO
    for powers, summand in polynomial:
        for g, k in powers:
            whole, rest = divmod(k, g.root[0]) if g.root else (0, k)
            summand *= whole_power(g.scalar, rest) * (whole_power(g.root[1], whole) if g.root else ONE)
        result += summand
    return result


@lru_cache(maxsize=8192)
def _add(a: Ratio, b: Scalar) -> Scalar:
    if type(b) is not Ratio:
        return _intern(_collect((*a.numerator, *_scaled(a.denominator, b))), a.denominator)
    if a.denominator == b.denominator:
        return quotient(_collect((*a.numerator, *b.numerator)), a.denominator)
    crossed = (*_times(a.numerator, b.denominator), *_times(b.numerator, a.denominator))
    return quotient(_collect(crossed), _times(a.denominator, b.denominator))


@lru_cache(maxsize=8192)
def _multiply(a: Ratio, b: Scalar) -> Scalar:
    if type(b) is not Ratio:
        return _intern(_scaled(a.numerator, b), a.denominator) if b else ZERO
    return quotient(_times(a.numerator, b.numerator), _times(a.denominator, b.denominator))


def _collect(summands: Iterable[tuple[Powers, Any]]) -> Polynomial:
    totals: dict[Powers, Any] = {}
    for powers, c in summands:
        totals[powers] = totals.get(powers, ZERO) + c
    return tuple(sorted(item for item in totals.items() if item[1]))


def _scaled(polynomial: Polynomial, factor: Any) -> Polynomial:
    return tuple((powers, c * factor) for powers, c in polynomial)


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    def merged(left: Powers, right: Powers) -> Powers:
        powers = dict(left)
        for g, k in right:
            powers[g] = powers.get(g, 0) + k
        return tuple(sorted(powers.items()))

    return a if b == UNIT else b if a == UNIT else _collect((merged(p, q), c * d) for p, c in a for q, d in b)


def _constants(*polynomials: Polynomial) -> tuple[Constant, ...]:
    return tuple(sorted({g for polynomial in polynomials for powers, _ in polynomial for g, _ in powers}))


def powers_signs(powers: Powers, of: Callable[[Constant], Signs] = lambda g: g.signs) -> Signs:
    result = POSITIVE
    for g, k in powers:
        result = signs.times(result, of(g) if k % 2 else signs.squared(of(g)))
    return result


def polynomial_signs(polynomial: Polynomial, of: Callable[[Constant], Signs] = lambda g: g.signs) -> Signs:
    return signs.total(signs.times(signs.of(c), powers_signs(powers, of)) for powers, c in polynomial)


def _factor(polynomial: Polynomial) -> tuple[Any, list[tuple[Ratio, int]]]:
    if len(polynomial) == 1:
        return polynomial[0][1], [(g.scalar, k) for g, k in polynomial[0][0]]
    parts, content = [(polynomial, 1)], ONE
    if any(sum(k for _, k in powers) > 1 for powers, _ in polynomial):
        constants = _constants(polynomial)
        unit, found = _to_flint(polynomial, constants).factor()
        parts, content = [(_from_flint(f, constants), int(k)) for f, k in found], mpq(int(unit.p), int(unit.q))
    content = math.prod((f[-1][1] ** k for f, k in parts), start=content)
    return content, [(_intern(_scaled(f, 1 / f[-1][1]), UNIT), k) for f, k in parts]


def _to_flint(polynomial: Polynomial, constants: tuple[Constant, ...]) -> Any:
    ring = flint.fmpq_mpoly_ctx.get(("x", len(constants)), "lex")
    return ring.from_dict(
        {
            tuple(dict(powers).get(g, 0) for g in constants): flint.fmpq(int(c.numerator), int(c.denominator))
            for powers, c in polynomial
        }
    )


def _from_flint(polynomial: Any, constants: tuple[Constant, ...]) -> Polynomial:
    return _collect(
        (tuple((g, int(k)) for g, k in zip(constants, degrees, strict=True) if k), mpq(int(c.p), int(c.q)))
        for degrees, c in polynomial.terms()
    )
