"""Exact series, written as formulas."""

from collections.abc import Iterable

import sympy
from sympy import Add, Expr, Mul, Pow, Symbol

from boundcalc.kernel.asymptotics.scale import Scale, Term
from boundcalc.kernel.scalars import Scalar
from boundcalc.kernel.translate import from_scalar

T = Symbol("t", positive=True)


def of_terms(terms: Iterable[Term], x: Symbol = T, *, inverted: bool = False) -> Expr:
    """With x for t, or with 1/x if it is `inverted`."""
    return _joined(Add, [_joined(Mul, [from_scalar(weight), *_factors(s, x, inverted)]) for s, weight in terms])


def _factors(scale: Scale, x: Symbol, inverted: bool) -> list[Expr]:
    factors = [_power(x, -scale.powers[0] if inverted else scale.powers[0])]
    base = Pow(x, -1, evaluate=False) if inverted else x
    for power in scale.powers[1:] if any(scale.powers[1:]) else ():
        base = sympy.log(base, evaluate=False)
        factors.append(_power(base, power))
    if scale.exponent:
        factors.append(sympy.exp(of_terms(scale.exponent, x, inverted=inverted), evaluate=False))
    return factors


def _power(base: Expr, power: Scalar) -> Expr:
    return base if power == 1 else Pow(base, from_scalar(power), evaluate=False) if power else sympy.S.One


def _joined(operation: type[Expr], parts: list[Expr]) -> Expr:
    return operation(*(part for part in parts if part is not operation.identity), evaluate=False)
