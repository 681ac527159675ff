"""The check that a relation fails at a point, made on the user's own formulas."""

from collections.abc import Callable, Mapping
from functools import reduce
from math import prod

import sympy
from flint import arb, fmpq
from sympy import Expr, S, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel import signs
from boundcalc.kernel.exact import enclosures, forms
from boundcalc.kernel.exact.checker import conditions_of, fact_of
from boundcalc.kernel.exact.enclosures import Ball, ball_signs, constant_sign, precision
from boundcalc.kernel.signs import ANY, EACH, Signs
from boundcalc.kernel.translate import to_term

_FUNCTIONS: dict[type, Callable[..., Ball]] = {
    sympy.Add: lambda *xs: sum(xs),
    sympy.Mul: lambda *xs: prod(xs),
    sympy.Pow: pow,
    sympy.log: lambda x, *base: x.log() / base[0].log() if base else x.log(),
    sympy.exp: arb.exp,
    sympy.Abs: abs,
    sympy.Max: lambda *xs: reduce(arb.max, xs),
    sympy.Min: lambda *xs: reduce(arb.min, xs),
    sympy.floor: arb.floor,
    sympy.ceiling: arb.ceil,
    sympy.factorial: lambda x: (x + 1).gamma(),
    sympy.binomial: enclosures.binomial,
}


def refutes(point: Mapping[Symbol, Expr], relation: Relation, context: Context) -> bool:
    """Whether the symbols are in their ranges, the assumptions hold, and the relation is defined and false."""
    try:
        with precision():
            ranges = (_is_in_range(symbol, value) for symbol, value in point.items())
            needed = (c for r in context.assumptions for c in (*conditions_of(r), r))
            denial = (*conditions_of(relation), *relation.negations())
            return all(ranges) and all(_holds(r, point) for r in (*needed, *denial))
    except (Undecided, ZeroDivisionError):
        return False


def _is_in_range(symbol: Symbol, value: Expr) -> bool:
    if value.free_symbols or (symbol.is_integer and not value.is_Integer):
        return False
    sign = _sign(Relation(value, "=", S.Zero), {})
    return signs.within(sign, to_term(symbol, frozenset()).signs)


def _holds(relation: Relation, point: Mapping[Symbol, Expr]) -> bool:
    return signs.within(_sign(relation, point), signs.OF_RELATION[relation.op])


def _sign(relation: Relation, point: Mapping[Symbol, Expr]) -> Signs:
    """Of left - right: by intervals, and exactly where those cannot tell it from zero."""
    if (sign := ball_signs(_enclose(relation.left, point) - _enclose(relation.right, point))) in EACH:
        return sign
    term = fact_of(relation).term
    for symbol in sorted(relation.symbols, key=lambda symbol: symbol.name):
        term = forms.substituted(term, *to_term(symbol, frozenset()).symbols, to_term(point[symbol], frozenset()))
    return constant_sign(term.offset) if term.is_constant else ANY


def _enclose(formula: Expr, point: Mapping[Symbol, Expr]) -> Ball:
    if formula.is_Rational:
        return arb(fmpq(formula.p, formula.q))
    if formula.is_Symbol:
        return _enclose(point[formula], {})
    if formula is S.Pi or formula is S.Exp1:
        return arb.pi() if formula is S.Pi else arb.const_e()
    if type(formula) not in _FUNCTIONS:
        raise Undecided(f"{type(formula).__name__} has no value")
    return _FUNCTIONS[type(formula)](*(_enclose(part, point) for part in formula.args))
