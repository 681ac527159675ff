"""Orders of magnitude that can be inverted: products of powers, logs and steep factors, without constants."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sympy import E, Expr, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.regimes.splitting import Split, sign
from boundcalc.derivation import Context
from boundcalc.errors import Undecided
from boundcalc.kernel import signs
from boundcalc.kernel.scalars import ONE, ZERO, Ratio, Scalar, evident_signs, rough
from boundcalc.kernel.translate import from_scalar, to_term

MAX_LOGS = 4


@dataclass(frozen=True)
class Shape:
    """A function of a monomial m.

    log     log(e + m), which is never small and moves more slowly than any power
    gate    zero where m < 1 and infinite where m > 1
    growth  exp(m) where m > 1, and zero elsewhere
    """

    kind: Literal["log", "gate", "growth"]
    argument: Monomial


class Monomial:
    """A product of powers of shapes and of positive formulas. An unknown is never hidden inside such a formula."""

    def __init__(self, factors: Iterable[tuple[Expr | Shape, Scalar]] = ()) -> None:
        totals: dict[Expr | Shape, Scalar] = {}
        for base, k in factors:
            totals[base] = totals.get(base, ZERO) + k
        self.powers = {base: k for base, k in totals.items() if k}
        self._hash = hash(frozenset(self.powers.items()))

    @classmethod
    def of(cls, base: Expr | Shape) -> Monomial:
        return cls([(base, ONE)])

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Monomial) and self.powers == other.powers

    def __mul__(self, other: Monomial) -> Monomial:
        gate = next((factor for factor in (self, other) if factor.gated), None)
        return gate or Monomial([*self.powers.items(), *other.powers.items()])

    def __truediv__(self, other: Monomial) -> Monomial:
        return self * other**-1

    def __pow__(self, exponent: Scalar) -> Monomial:
        if self.gated:
            return gate(self.gated**exponent)
        return Monomial((base, k * exponent) for base, k in self.powers.items())

    def shapes(self, kind: str) -> list[tuple[Monomial, Scalar]]:
        """The arguments and exponents of its shapes of one kind."""
        return [(base.argument, k) for base, k in self.powers.items() if type(base) is Shape and base.kind == kind]

    def without(self, kind: str) -> Monomial:
        return Monomial((base, k) for base, k in self.powers.items() if type(base) is not Shape or base.kind != kind)

    def degree(self, x: Symbol) -> Scalar:
        return self.powers.get(x, ZERO)

    def is_below(self, other: Monomial) -> bool:
        """Whether the other is evidently this one times logs, none of which is small."""
        if self.gated or other.gated or self == other:
            return False
        ratio = other / self
        return not ratio.without("log").powers and all(
            evident_signs(k) == signs.POSITIVE for k in ratio.powers.values()
        )

    def has(self, x: Symbol) -> bool:
        return x in self.powers or any(type(base) is Shape and base.argument.has(x) for base in self.powers)

    @cached_property
    def gated(self) -> Monomial | None:
        """The argument, if this is a gate. A gate swallows the factors beside it."""
        return next((argument for argument, _ in self.shapes("gate")), None)

    @cached_property
    def formula(self) -> Expr:
        """With a growth as a plain exponential, which is only a guess: its argument has lost its constants."""
        if self.gated:
            raise Undecided("a part of the formula changes sign where it is to be balanced")
        return algebra.multiply(*(algebra.power(_spelt(base), from_scalar(k)) for base, k in self.powers.items()))

    def at(self, x: Symbol, value: Monomial, context: Context) -> Monomial:
        """With the value in place of x."""
        if not self.has(x):
            return self
        result = UNIT
        for base, k in self.powers.items():
            if not isinstance(base, Shape):
                factor = value if base == x else Monomial.of(base)
            elif base.kind == "log":
                factor = soft_log(base.argument.at(x, value, context), context)
            else:
                factor = Monomial.of(Shape(base.kind, base.argument.at(x, value, context)))
            result *= factor**k
        return result


UNIT = Monomial()


def _spelt(base: Expr | Shape) -> Expr:
    if not isinstance(base, Shape):
        return base
    inside = base.argument.formula
    return algebra.log(algebra.add(E, inside)) if base.kind == "log" else algebra.exp(inside)


def as_monomial(formula: Expr, context: Context) -> Monomial:
    """For a positive formula with no unknown in it."""
    return Monomial(
        (base, to_term(k, context.parameters).offset)
        if context.is_constant(k)
        else (algebra.from_factors([(base, k)]), ONE)
        for base, k in algebra.factors(formula)
        if not (context.is_constant(base) and context.is_constant(k))
    )


def gate(argument: Monomial) -> Monomial:
    return Monomial.of(Shape("gate", argument.gated or argument))


def scalar_sign(scalar: Scalar, context: Context) -> int:
    evident = {signs.POSITIVE: 1, signs.ZERO: 0, signs.NEGATIVE: -1}.get(evident_signs(scalar))
    return sign(from_scalar(scalar), context) if evident is None else evident


def soft_log(argument: Monomial, context: Context) -> Monomial:
    """log(e + argument), in a normal form: its order changes with neither a power of the argument nor its own log."""
    if argument.gated:
        return argument
    if argument.shapes("growth"):
        raise Undecided("an exponential inside a logarithm is in the way")
    if argument == UNIT:
        return UNIT
    powers = argument.without("log")
    if powers not in (UNIT, argument):
        own = (normalised(powers, context), normalised(powers**-1, context), UNIT)

        def is_own(inner: Monomial) -> bool:
            nested = (deeper for deeper, _ in inner.shapes("log"))
            return normalised(inner.without("log"), context) in own and all(map(is_own, nested))

        argument = Monomial(
            (base, k) for base, k in argument.powers.items() if not (type(base) is Shape and is_own(base.argument))
        )
    return Monomial.of(Shape("log", normalised(argument, context)))


def normalised(monomial: Monomial, context: Context) -> Monomial:
    """The positive power of it that has the simplest exponents."""
    candidates = []
    for k in dict.fromkeys((monomial.without("log").powers or monomial.powers).values()):
        try:
            if way := scalar_sign(k, context):
                candidates.append(monomial ** (ONE / (k * way)))
        except Split:
            continue
    return min(candidates, key=_complexity, default=monomial)


def _complexity(monomial: Monomial) -> tuple[int, int, float]:
    exponents = monomial.powers.values()
    symbolic = sum(len(k.numerator) + 2 * len(k.denominator) for k in exponents if type(k) is Ratio)
    fractional = sum(k.denominator != 1 for k in exponents if type(k) is not Ratio)
    return symbolic, fractional, sum(float(rough(k)) for k in exponents)


def tamed(monomial: Monomial, context: Context) -> Monomial:
    """A product of powers and logs that is below 1 in the same place. Taking logs, exp(u) <= m is u <= log(m).

    Of several exponentials on one side it keeps one: an envelope that has their product has each of them as well.
    """
    if monomial.gated:
        return tamed(monomial.gated, context)
    exponents = {scalar_sign(k, context): u for u, k in monomial.shapes("growth")}
    if not exponents:
        return monomial
    rest = monomial.without("growth")
    up = exponents.get(1) or soft_log(rest, context)
    down = exponents.get(-1) or soft_log(rest**-1, context)
    return tamed(up / down, context)


def direction(monomial: Monomial, x: Symbol, context: Context) -> int:
    """1 if it rises with x, -1 if it falls, and 0 if it stays, up to constants."""
    monomial = tamed(monomial, context)
    if way := scalar_sign(monomial.degree(x), context):
        return way
    logs = [(argument, k) for argument, k in monomial.shapes("log") if argument.has(x)]
    ways = {scalar_sign(k, context) * direction(argument, x, context) for argument, k in logs} - {0}
    if len(ways) > 1:
        raise Undecided(f"logarithms of {x} pull in opposite directions, with no power of {x} beside them")
    return ways.pop() if ways else 0


def root(monomial: Monomial, x: Symbol, context: Context) -> Monomial:
    """The order of the x at which it crosses 1.

    Leaving out a factor L = log(e + m(x)) moves the root by a power of L at most, which does not change the order
    of L. So each log is evaluated at the root of the other factors, and then the power of x is solved for.
    """
    monomial = tamed(monomial, context)
    if not scalar_sign(degree := monomial.degree(x), context):
        raise Undecided(f"only a logarithm of {x} is left to balance, so the hidden constants decide the order of {x}")
    logs = [Monomial([(base, k)]) for base, k in monomial.powers.items() if base != x and Monomial.of(base).has(x)]
    if len(logs) > MAX_LOGS:
        raise Undecided(f"a term has more than {MAX_LOGS} different logarithms of {x}")
    rest = monomial / Monomial([(x, degree)])
    for factor in logs:
        rest *= factor.at(x, root(monomial / factor, x, context), context) / factor
    found: Monomial = rest ** (-ONE / degree)
    return found
