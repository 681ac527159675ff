"""The conditions under which a formula is defined."""

from collections.abc import Iterator
from functools import lru_cache

import sympy
from sympy import Expr, S

from boundcalc.derivation import Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.algebra import MAX_EXPANDED_POWER
from boundcalc.kernel.scalars import Ratio, Scalar
from boundcalc.kernel.translate import to_term


def is_evidently_positive(formula: Expr) -> bool:
    """Whether its form shows that it is positive wherever it is defined."""
    if formula.is_Atom:
        return bool(formula.is_positive)
    if formula.is_Pow:
        return is_evidently_positive(formula.args[0])
    if formula.is_Add or formula.is_Mul or formula.func in (sympy.Min, sympy.Max):
        return all(map(is_evidently_positive, formula.args))
    return formula.func is sympy.exp


@lru_cache(maxsize=4096)
def conditions(formula: Expr, assumed: bool = False) -> tuple[Relation, ...]:
    """What must hold for the formula to be a real number, innermost first and without the evident.

    A power with a symbolic exponent needs a base that is not negative. 0^0 counts as undefined in a claim,
    but is not ruled out by an `assumed` formula. The bodies of sums and integrals are left to those who close them.
    """
    if formula.is_Atom:
        return ()
    if isinstance(formula, sympy.Sum | sympy.Integral):
        return tuple(c for limit in formula.limits for end in limit[1:] for c in conditions(end, assumed))
    inner = [condition for part in formula.args for condition in conditions(part, assumed)]
    return tuple(dict.fromkeys((*inner, *_own_conditions(formula, assumed))))


def _own_conditions(formula: Expr, assumed: bool) -> Iterator[Relation]:
    if formula.func is sympy.binomial:
        top, bottom = formula.args
        if not is_evidently_positive(bottom):
            yield Relation(bottom, ">=", S.Zero)
        if not (bottom.is_Integer and bottom <= MAX_EXPANDED_POWER):  # small ones are polynomials
            yield Relation(top, ">=", bottom)
    elif (formula.is_Pow or formula.func in (sympy.log, sympy.factorial)) and not is_evidently_positive(
        argument := formula.args[0]
    ):
        if formula.is_Pow:
            yield from _power_conditions(argument, formula.args[1], assumed)
        else:
            yield Relation(argument, ">" if formula.func is sympy.log else ">=", S.Zero)


def _power_conditions(base: Expr, exponent: Expr, assumed: bool) -> Iterator[Relation]:
    value = _rational(exponent)
    if value is None:
        if assumed and _counts(exponent):
            raise Undecided("a base that may be negative is raised to a power that may be whole")
        yield Relation(base, ">=", S.Zero)
        if not (assumed or is_evidently_positive(exponent)):
            yield Relation(sympy.Max(base, exponent, evaluate=False), ">", S.Zero)
    elif value.denominator != 1:
        yield Relation(base, ">=" if value > 0 else ">", S.Zero)
    elif value < 0:
        yield Relation(base, "!=", S.Zero)


def _counts(exponent: Expr) -> bool:
    """Whether it depends on its symbols only through whole numbers, so that the base need not be positive."""
    if exponent.func in (sympy.floor, sympy.ceiling) or exponent.is_Symbol:
        return not exponent.is_Symbol or bool(exponent.is_integer)
    parts = [part for part in exponent.args if part.free_symbols]
    return bool(parts) and all(map(_counts, parts))


def _rational(formula: Expr) -> Scalar | None:
    """Its value, if it is a rational number however written."""
    try:
        term = to_term(formula, frozenset())
    except Undecided:
        return None
    return term.offset if term.is_constant and type(term.offset) is not Ratio else None
