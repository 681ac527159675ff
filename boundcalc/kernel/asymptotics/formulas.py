"""Exact series, written as formulas in t."""

from collections.abc import Iterable
from itertools import accumulate

import sympy
from sympy import Add, Expr, Mul, Symbol

from boundcalc.kernel.asymptotics.scale import LEVELS, Scale, Term
from boundcalc.kernel.translate import from_scalar

T = Symbol("t", positive=True)
_ITERATED = tuple(accumulate(range(LEVELS - 1), lambda x, _: sympy.log(x, evaluate=False), initial=T))


def of_terms(terms: Iterable[Term]) -> Expr:
    return _joined(Add, [_joined(Mul, [from_scalar(weight), *_factors(scale)]) for scale, weight in terms])


def _factors(scale: Scale) -> list[Expr]:
    factors = [
        base if power == 1 else sympy.Pow(base, from_scalar(power), evaluate=False)
        for base, power in zip(_ITERATED, scale.powers, strict=True)
        if power
    ]
    return [*factors, sympy.exp(of_terms(scale.exponent), evaluate=False)] if scale.exponent else factors


def _joined(operation: type[Expr], parts: list[Expr]) -> Expr:
    return operation(*(part for part in parts if part is not operation.identity), evaluate=False)
