"""The normal form of a formula: a sum of monomials in atoms, with scalar coefficients and exponents.

Products of sums stay unexpanded, each sum being one atom. Atoms and monomials are interned.

| atom | arguments | value |
| --- | --- | --- |
| symbol | its name | a variable |
| sum | a term | that term |
| log | an atom | log|atom|; unspecified at zero |
| exp | a monomial | its exponential |
| abs | an atom | its absolute value; only atoms that cannot be negative take powers that are not whole |
| max, min, floor | terms | as named |
| power | two terms | |base|^exponent, where the base may be zero |
| factorial, binomial | terms | as named; unspecified but positive outside their domain |
| stirling | a term x | x! / (x^x * exp(-x) * sqrt(1 + x)), which lies between 1 and e |
| remainder | see `series` | the positive factor in Lagrange's remainder |
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from boundcalc.kernel import scalars, signs
from boundcalc.kernel.scalars import Ratio, Scalar, evident_signs, is_whole
from boundcalc.kernel.signs import ANY, NONNEGATIVE, POSITIVE, Signs


class Atom:
    _interned: ClassVar[WeakValueDictionary[tuple[str, tuple[Any, ...]], Atom]] = WeakValueDictionary()

    def __init__(self, kind: str, args: tuple[Any, ...]) -> None:
        self.kind, self.args = kind, args
        self.key: str = f"{kind}({','.join(map(repr if kind == 'symbol' else str, args))})"
        self.signs: Signs = self.signs_given(lambda atom: atom.signs, evident_signs)

    @classmethod
    def of(cls, kind: str, *args: Any) -> Atom:
        return cls._interned.get((kind, args)) or cls._interned.setdefault((kind, args), cls(kind, args))

    def __str__(self) -> str:
        return self.key

    def signs_given(self, of_atom: Callable[[Atom], Signs], of_scalar: Callable[[Scalar], Signs]) -> Signs:
        """The signs that follow from those of its parts."""
        match self.kind:
            case "symbol":
                return int(self.args[1])
            case "log":
                return ANY
            case "abs":
                return signs.squared(of_atom(self.args[0]))
            case "exp" | "factorial" | "binomial" | "stirling" | "remainder":
                return POSITIVE
        parts: list[Signs] = [term.signs_given(of_atom, of_scalar) for term in self.args]
        match self.kind:
            case "sum":
                return parts[0]
            case "max":
                return signs.largest(parts)
            case "min":
                return signs.smallest(parts)
            case "floor":
                return parts[0] | (signs.ZERO if parts[0] & POSITIVE else 0)
        return NONNEGATIVE if parts[0] & signs.ZERO else POSITIVE

    @cached_property
    def monomial(self) -> Monomial:
        return Monomial.of([(self, scalars.ONE)])

    @cached_property
    def term(self) -> Term:
        return self.monomial.term

    @cached_property
    def inner(self) -> tuple[Term, ...]:
        """Its arguments that are formulas."""
        return tuple(a if type(a) is Term else a.term for a in self.args if type(a) in (Term, Monomial, Atom))

    @cached_property
    def symbols(self) -> frozenset[Atom]:
        return frozenset([self]) if self.kind == "symbol" else frozenset().union(*(t.symbols for t in self.inner))

    @cached_property
    def divisors(self) -> frozenset[Scalar]:
        return frozenset().union(*(t.divisors for t in self.inner))

    @property
    def is_integer(self) -> bool:
        if self.kind in ("sum", "max", "min", "abs"):
            return all(term.is_integer for term in self.inner)
        return self.kind == "floor" or (self.kind == "symbol" and bool(self.args[2]))


class Monomial:
    _interned: ClassVar[WeakValueDictionary[tuple[tuple[int, Scalar], ...], Monomial]] = WeakValueDictionary()

    def __init__(self, powers: tuple[tuple[Atom, Scalar], ...]) -> None:
        self.powers = powers
        self.key = "*".join([f"{atom.key}^{exponent}" for atom, exponent in powers])
        self.lone: Atom | None = powers[0][0] if len(powers) == 1 and powers[0][1] == 1 else None
        self.is_log = self.lone is not None and self.lone.kind == "log"
        self.is_sum = self.lone is not None and self.lone.kind == "sum"
        self.is_positive = all(atom.signs == POSITIVE for atom, _ in powers)

    @classmethod
    def of(cls, factors: Iterable[tuple[Atom, Scalar]]) -> Monomial:
        totals: dict[Atom, Scalar] = {}
        for atom, exponent in factors:
            totals[atom] = totals[atom] + exponent if atom in totals else exponent
        powers = tuple(sorted([item for item in totals.items() if item[1]], key=_first_key))
        key = tuple([(id(atom), exponent) for atom, exponent in powers])  # holding the atoms would keep them alive
        return cls._interned.get(key) or cls._interned.setdefault(key, cls(powers))

    def __mul__(self, other: Monomial) -> Monomial:
        if not (self.powers and other.powers):
            return self if self.powers else other
        return Monomial.of(self.powers + other.powers)

    def __str__(self) -> str:
        return self.key

    def signs_given(self, of_atom: Callable[[Atom], Signs], of_scalar: Callable[[Scalar], Signs]) -> Signs:
        result = POSITIVE
        if not self.is_positive:
            for atom, exponent in self.powers:
                factor = of_atom(atom)
                if factor & signs.ZERO and of_scalar(exponent) != POSITIVE:
                    factor |= POSITIVE  # 0^0 is 1, and so, for want of a value, may 1/0 be
                even = is_whole(exponent) and exponent.numerator % 2 == 0
                result = signs.times(result, signs.squared(factor) if even else factor)
        return result

    @cached_property
    def term(self) -> Term:
        return Term.of([(self, scalars.ONE)])


class Term:
    """A sum of scalar multiples of monomials, none of which is a bare sum."""

    def __init__(self, items: tuple[tuple[Monomial, Scalar], ...]) -> None:
        self.items = items
        self._hash = 0  # found when it is needed, since a new rational is slow to hash

    @classmethod
    def of(cls, summands: Iterable[tuple[Monomial, Scalar]]) -> Term:
        totals: dict[Monomial, Scalar] = {}
        for monomial, c in summands:
            if monomial.is_sum:
                for inner, d in monomial.powers[0][0].args[0].items:
                    totals[inner] = totals[inner] + c * d if inner in totals else c * d
            else:
                totals[monomial] = totals[monomial] + c if monomial in totals else c
        return cls(tuple(sorted([item for item in totals.items() if item[1]], key=_first_key)))

    @classmethod
    def constant(cls, scalar: Scalar) -> Term:
        return cls(((UNIT, scalar),) if scalar else ())

    def __hash__(self) -> int:
        if not self._hash:
            self._hash = hash(self.items)
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Term and self.items == other.items

    def __bool__(self) -> bool:
        return bool(self.items)

    def __add__(self, other: Term) -> Term:
        return Term.of(self.items + other.items) if self.items and other.items else self if self.items else other

    def __neg__(self) -> Term:
        return Term(tuple([(monomial, -c) for monomial, c in self.items]))

    def __sub__(self, other: Term) -> Term:
        return Term.of([*self.items, *[(monomial, -c) for monomial, c in other.items]]) if other.items else self

    def __str__(self) -> str:
        return "+".join([f"{c}*{monomial.key}" for monomial, c in self.items])

    def scaled(self, factor: Scalar) -> Term:
        if factor == 1:
            return self
        return Term(tuple([(monomial, c * factor) for monomial, c in self.items]) if factor else ())

    def signs_given(self, of_atom: Callable[[Atom], Signs], of_scalar: Callable[[Scalar], Signs]) -> Signs:
        return signs.total([signs.times(of_scalar(c), m.signs_given(of_atom, of_scalar)) for m, c in self.items])

    @cached_property
    def signs(self) -> Signs:
        """The signs that are evident from its form."""
        return self.signs_given(lambda atom: atom.signs, evident_signs)

    @property
    def is_constant(self) -> bool:
        return not self.items or self.items[-1][0] is UNIT

    @cached_property
    def is_logarithmic(self) -> bool:
        """Whether it is linear in logarithms, like the logarithm of a product of powers."""
        return all(monomial.is_log or monomial is UNIT for monomial, _ in self.items)

    @property
    def offset(self) -> Scalar:
        """The constant summand."""
        return self.items[0][1] if self.items and self.items[0][0] is UNIT else scalars.ZERO

    @property
    def varying(self) -> Term:
        """All but the constant summand."""
        return Term(self.items[1:]) if self.items and self.items[0][0] is UNIT else self

    @property
    def summands(self) -> list[Term]:
        return [Term((item,)) for item in self.items]

    @property
    def powers(self) -> Iterator[tuple[Atom, Scalar]]:
        return (power for monomial, _ in self.items for power in monomial.powers)

    @cached_property
    def symbols(self) -> frozenset[Atom]:
        return frozenset().union(*(atom.symbols for atom, _ in self.powers))

    @cached_property
    def divisors(self) -> frozenset[Scalar]:
        """The scalars that must not vanish for its coefficients and exponents to be defined."""
        found: frozenset[Scalar] = frozenset()
        for monomial, c in self.items:
            if type(c) is Ratio:
                found |= c.divisors
            for atom, exponent in monomial.powers:
                found |= atom.divisors | exponent.divisors if type(exponent) is Ratio else atom.divisors
        return found

    @property
    def is_integer(self) -> bool:
        whole = all(atom.is_integer and is_whole(k) and k > 0 for atom, k in self.powers)
        return whole and all(scalars.is_integer(c) for _, c in self.items)


def _first_key(item: tuple[Atom | Monomial, Scalar]) -> str:
    return item[0].key


UNIT = Monomial.of([])
ZERO, ONE = Term(()), UNIT.term
