"""Rigorous enclosures of terms, in ball arithmetic."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import flint
from flint import arb

from boundcalc.errors import Undecided
from boundcalc.kernel import constants, signs
from boundcalc.kernel.scalars import Ratio, Scalar
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Signs
from boundcalc.kernel.terms import Atom, Term

Ball: TypeAlias = Any  # flint.arb; flint ships no types
Values: TypeAlias = dict[Atom, Ball]  # of the symbols, and of the other atoms once they have been needed

BITS = 256


def precision(bits: int = BITS) -> AbstractContextManager[Any]:
    """Balls are rigorous at any precision, and narrow within this."""
    context: AbstractContextManager[Any] = flint.ctx.workprec(bits)
    return context


def ball_signs(ball: Ball) -> Signs:
    if ball > 0:
        return POSITIVE
    if ball < 0:
        return NEGATIVE
    return ZERO if ball == 0 else NONNEGATIVE if ball >= 0 else NONPOSITIVE if ball <= 0 else ANY


@lru_cache(maxsize=8192)
def ball(scalar: Scalar) -> Ball:
    with precision():
        return constants.interval(scalar, {})


def constant_sign(scalar: Scalar) -> Signs:
    if type(scalar) is not Ratio:
        return signs.of(scalar)
    if (sign := ball_signs(ball(scalar))) not in signs.EACH:
        raise Undecided("a constant is too close to zero to tell its sign")
    return sign


def magnitude_power(base: Ball, exponent: Ball) -> Ball:
    """|base|^exponent, also where the base may vanish."""
    if base > 0:
        return base**exponent
    if base < 0:
        return (-base) ** exponent
    return (base.abs_upper() ** exponent).union(0) if exponent > 0 else arb.nan()


def binomial(top: Ball, bottom: Ball) -> Ball:
    return (top + 1).gamma() * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()


_FUNCTIONS: dict[str, Callable[..., Ball]] = {
    "sum": lambda x: x,
    "log": lambda x: abs(x).log(),
    "exp": arb.exp,
    "abs": abs,
    "max": lambda *xs: reduce(arb.max, xs),
    "min": lambda *xs: reduce(arb.min, xs),
    "floor": arb.floor,
    "power": magnitude_power,
    "factorial": lambda x: (x + 1).gamma(),
    "binomial": binomial,
}


@lru_cache(maxsize=4096)
def _compiled(term: Term) -> list[tuple[Ball, list[tuple[Atom, Ball | None, bool]]]]:
    """Coefficients, and for each factor its exponent (None for 1) and whether it keeps the sign of the atom."""
    return [
        (ball(c), [(a, None if k == 1 else ball(k), type(k) is not Ratio and k % 2 == 1) for a, k in monomial.powers])
        for monomial, c in term.items
    ]


def summands(term: Term, values: Values) -> list[Ball]:
    """An enclosure of each summand; not finite where it may be undefined."""
    found = []
    for value, factors in _compiled(term):
        for atom, exponent, odd in factors:
            if (x := values.get(atom)) is None:
                x = values[atom] = _FUNCTIONS[atom.kind](*[enclose(part, values) for part in atom.inner])
            if exponent is not None and atom.kind == "exp" and not x > 0:  # too wide a ball to raise to a power
                x = (enclose(atom.inner[0], values) * exponent).exp()
            elif exponent is not None:
                x = x * magnitude_power(x, exponent - 1) if odd else magnitude_power(x, exponent)
            value = value * x
        found.append(value)
    return found


def enclose(term: Term, values: Values) -> Ball:
    return sum(summands(term, values), arb(0))
