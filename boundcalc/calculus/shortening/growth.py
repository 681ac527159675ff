"""The evident order of a formula in one growing variable, which needs no search: powers first, then logs."""

from sympy import Expr, Rational, S, Symbol, log

from boundcalc.calculus.algebra import coefficient, factors, from_factors, symbols, terms
from boundcalc.calculus.algebra import log as logarithm
from boundcalc.derivation import Context, Relation


def evident_order(formula: Expr, context: Context) -> Expr | None:
    """n^p*log(n)^q, for a formula in n >> 1 alone in which no leading term is negative or cancels."""
    names = list(symbols(formula))
    if len(names) != 1 or Relation(n := names[0], ">>", S.One) not in context.assumptions:
        return None
    found = _exponents(formula, n)
    return found and from_factors(zip((n, logarithm(n)), found, strict=True))


def _exponents(formula: Expr, n: Symbol) -> tuple[Rational, Rational] | None:
    """None unless the formula is positive from some point on."""
    if formula == n:
        return S.One, S.Zero
    if formula.is_Atom and formula.is_positive:  # a number, as there is no other symbol
        return S.Zero, S.Zero
    if formula.func is log:
        inner = _exponents(formula.args[0], n)
        return (S.Zero, S.One) if inner and inner[0].p > 0 else None
    if formula.is_Add:
        parts = [(_exponents(rest, n), weight.p > 0) for weight, rest in map(coefficient, terms(formula))]
        known = [found for found, _ in parts if found]
        return max(known) if len(known) == len(parts) and (max(known), False) not in parts else None
    weight, rest = coefficient(formula)
    if weight.p <= 0 or not (formula.is_Mul or formula.is_Pow):
        return None
    p = q = S.Zero
    for base, k in factors(rest):
        if not (k.is_Rational and (found := _exponents(base, n))):
            return None
        p, q = p + k * found[0], q + k * found[1]
    return p, q
