"""Unevaluated SymPy nodes. They keep what was typed, and cost no assumption queries."""

import functools
from collections.abc import Mapping

import sympy
from sympy import Add, Basic, Expr, Integer, Mul, Pow, Rational, S, Symbol, Tuple

_NARGS = functools.cache(lambda head: head.nargs)


def node(head: type, *arguments: Basic) -> Expr:
    """`head(*arguments)`, exactly as given."""
    if head is Tuple:
        return Basic.__new__(Tuple, *arguments)
    built = Expr.__new__(head, *arguments)
    if head in (Add, Mul, Pow, sympy.Sum, sympy.Integral):
        built.is_commutative = True
    elif head in (sympy.Min, sympy.Max):
        built._argset = frozenset(arguments)
    else:
        built.nargs = _NARGS(head)
    return built


def add(*terms: Expr) -> Expr:
    return terms[0] if len(terms) == 1 else node(Add, *terms)


def multiply(*factors: Expr) -> Expr:
    flat = [part for factor in factors for part in Mul.make_args(factor) if part is not S.One]
    return node(Mul, *flat) if len(flat) > 1 else flat[0] if flat else S.One


def negate(formula: Expr) -> Expr:
    first, *rest = Mul.make_args(formula)
    return multiply(-first, *rest) if first.is_Number else multiply(S.NegativeOne, formula)


def subtract(left: Expr, right: Expr) -> Expr:
    return left if right is S.Zero else add(left, negate(right))


def divide(top: Expr, bottom: Expr) -> Expr:
    if isinstance(bottom, Integer) and bottom.p:
        return Rational(top.p, bottom.p) if isinstance(top, Integer) else multiply(top, Rational(1, bottom.p))
    return multiply(top, node(Pow, bottom, S.NegativeOne))


def power(base: Expr, exponent: Expr) -> Expr:
    return node(sympy.exp, exponent) if base is S.Exp1 else node(Pow, base, exponent)


def substitute(formula: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """Replace free symbols, and evaluate nothing."""
    if not formula.args:
        return values.get(formula, formula)
    if isinstance(formula, sympy.Sum | sympy.Integral) and len(formula.limits) == 1:
        body, (index, *limits) = formula.args
        limits = [substitute(limit, values) for limit in limits]
        inside = {symbol: value for symbol, value in values.items() if symbol in body.free_symbols - {index}}
        while any(index in value.free_symbols for value in inside.values()):  # rename it, lest it capture them
            fresh = Symbol(f"{index.name}prime", **index.assumptions0)
            body, index = substitute(body, {index: fresh}), fresh
        return node(formula.func, substitute(body, inside), node(Tuple, index, *limits))
    return node(formula.func, *(substitute(argument, values) for argument in formula.args))


def is_visibly_nonnegative(formula: Expr) -> bool:
    """Whether its shape alone shows that it is not negative."""
    if not formula.args:
        return bool(formula.is_extended_nonnegative)
    if isinstance(formula, Pow):
        return is_visibly_nonnegative(formula.base) or (formula.exp.is_Integer and formula.exp.p % 2 == 0)
    if isinstance(formula, Add | Mul | sympy.Min | sympy.Max):
        return all(map(is_visibly_nonnegative, formula.args))
    return isinstance(formula, sympy.exp | sympy.Abs | sympy.factorial)
