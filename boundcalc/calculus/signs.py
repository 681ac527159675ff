"""The signs that the form of a formula shows."""

import sympy
from sympy import Expr, S

from boundcalc.calculus.algebra import add, coefficient, log, negate, power, terms


def is_difference(formula: Expr) -> bool:
    return len({coefficient(term)[0] < 0 for term in terms(formula)}) > 1


def signed_parts(formula: Expr) -> tuple[Expr, Expr]:
    """P and N such that the formula is P - N, by the signs of the coefficients."""
    plus = [term for term in terms(formula) if coefficient(term)[0] > 0]
    return add(*plus), add(*(negate(term) for term in terms(formula) if term not in plus))


def opposite(formula: Expr) -> Expr:
    """Minus the formula: log(1/delta) for log(delta)."""
    return log(power(formula.args[0], S.NegativeOne)) if formula.func is sympy.log else negate(formula)
