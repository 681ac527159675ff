"""Undo, exactly, the operations around an unknown: from R/3^T <= eps to T >= log(R/eps)/log(3)."""

from collections.abc import Iterable

import sympy
from sympy import Expr, Mul, S, Symbol

from boundcalc import deadline
from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import (
    add,
    collected,
    divide,
    expand,
    factors,
    multiply,
    power,
    subtract,
    symbols,
)
from boundcalc.calculus.balancing.evidence import is_known
from boundcalc.calculus.balancing.reading import opposite, sign_of, split_exponential
from boundcalc.derivation import Context, Relation
from boundcalc.kernel.domain import is_evidently_positive


def isolate(relation: Relation, x: Symbol, context: Context) -> Relation | bool:
    """An exact relation in a form that is equivalent where it is defined, with as little around x as can be.

    The left side is x if that occurred once. A truth value means that the relation does not depend on x.
    """
    relation = relation.map(collected)
    while isinstance(step := _undone(relation, x, context), Relation):
        deadline.check()
        relation = step
    return relation if step is None else step


def _undone(relation: Relation, x: Symbol, context: Context) -> Relation | bool | None:
    left, right = relation.left, relation.right

    def becomes(new_left: Expr, new_right: Expr, way: int = 1) -> Relation:
        return Relation(new_left, (relation if way > 0 else relation.mirrored()).op, new_right)

    def settled(way: int) -> bool:
        """Its truth, given the sign of left - right."""
        return (relation.op == "!=" and way != 0) or (relation.op != "!=" and "=><"[way] in relation.op)

    def is_positive(formula: Expr) -> bool:
        return is_evidently_positive(formula) or is_known(Relation(formula, ">=", S.Zero), context)

    if is_evidently_positive(left) and is_evidently_positive(right) and not (left.is_Add or right.is_Add):
        ratio = divide(left, right)
        if any(x in symbols(base) and not context.is_constant(k) for base, k in factors(ratio)):
            tame, exponent = split_exponential(ratio, context)
            return becomes(expand(exponent), logarithm(power(tame, S.NegativeOne), context))
    if x in symbols(right):
        if x not in symbols(left):
            return relation.mirrored()
        ratio = divide(left, right)
        joins = len(_moving(Mul.make_args(ratio), x)) < 2 and is_evidently_positive(right)
        return becomes(ratio, S.One) if joins else None
    if x not in symbols(left):
        return settled(sign_of(subtract(left, right), context))
    if left.is_Add or left.is_Mul:
        moving, *others = _moving(left.args, x)
        if others:
            return None
        rest = [part for part in left.args if part != moving]
        if left.is_Add:
            return becomes(moving, subtract(right, add(*rest)))
        way = sign_of(factor := multiply(*rest), context)
        return becomes(moving, divide(right, factor), way) if way else becomes(S.Zero, right)
    if left.func is sympy.log:
        return becomes(left.args[0], algebra.exp(right))
    if not (left.is_Pow or left.func is sympy.exp):
        return settled(1) if left == x and x.is_positive and sign_of(right, context) <= 0 else None
    ((base, k),) = factors(left)
    if not is_positive(base):
        return None
    if sign_of(right, context) <= 0:
        return settled(1) if is_evidently_positive(base) else None
    if x in symbols(k):
        return becomes(multiply(k, logarithm(base, context)), logarithm(right, context))
    if not (way := sign_of(k, context)):
        return becomes(S.One, right)
    return becomes(base, power(right, divide(S.One, k)), way)


def _moving(parts: Iterable[Expr], x: Symbol) -> list[Expr]:
    return [part for part in parts if x in symbols(part)]


def logarithm(formula: Expr, context: Context) -> Expr:
    """log(formula), written as minus a positive log where it is below 1."""
    tame, exponent = split_exponential(formula, context)
    if exponent:
        return add(exponent, logarithm(tame, context))
    if (whole := algebra.log(formula)).func is not sympy.log:
        return whole
    below = formula < 1 if formula.is_Rational else is_known(Relation(formula, "<=", S.One), context)
    return algebra.negate(opposite(whole)) if below else whole
