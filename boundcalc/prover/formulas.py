"""Exact series, written as formulas."""

from collections.abc import Iterable

from sympy import Expr, Pow, S, Symbol, exp, log

from boundcalc.kernel.asymptotics.scale import Scale, Term
from boundcalc.kernel.scalars import ONE, Scalar
from boundcalc.kernel.translate import from_scalar
from boundcalc.syntax.nodes import add, multiply, node

T = Symbol("t", positive=True)


def of_terms(terms: Iterable[Term], x: Symbol = T, *, inverted: bool = False) -> Expr:
    """With x for t, or with 1/x if it is `inverted`."""
    products = [multiply(from_scalar(weight), *_factors(scale, x, inverted)) for scale, weight in terms]
    return add(*products) if products else S.Zero


def _factors(scale: Scale, x: Symbol, inverted: bool) -> list[Expr]:
    factors = [_power(x, -scale.powers[0] if inverted else scale.powers[0])]
    base = _power(x, -ONE) if inverted else x
    for exponent in scale.powers[1:] if any(scale.powers[1:]) else ():
        base = node(log, base)
        factors.append(_power(base, exponent))
    if scale.exponent:
        factors.append(node(exp, of_terms(scale.exponent, x, inverted=inverted)))
    return factors


def _power(base: Expr, exponent: Scalar) -> Expr:
    return base if exponent == 1 else node(Pow, base, from_scalar(exponent)) if exponent else S.One
