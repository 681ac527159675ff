"""Between a caller's SymPy objects and our unevaluated trees, in both directions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, cast

import sympy
from sympy import Expr, S, Symbol
from sympy.core.function import AppliedUndef

from boundcalc import syntax
from boundcalc.derivation import Op, Regime, Relation
from boundcalc.errors import InputError
from boundcalc.syntax.nodes import node

_OPERATIONS = (
    *(sympy.Add, sympy.Mul, sympy.Pow, sympy.log, sympy.exp, sympy.Min, sympy.Max, sympy.Abs),
    *(sympy.floor, sympy.ceiling, sympy.factorial, sympy.binomial, AppliedUndef),
)


def adopt(given: object, own_symbol: Callable[[Symbol], Symbol]) -> Expr:
    """The same formula in our symbols, with decimals made exact."""
    if isinstance(given, int | Fraction):
        return sympy.Rational(given.numerator, given.denominator)
    if isinstance(given, float | sympy.Float) and math.isfinite(given):
        return adopt(Fraction(str(given)), own_symbol)
    if isinstance(given, Symbol):
        return own_symbol(given)
    if isinstance(given, Expr) and (given.is_Rational or given in (S.Exp1, S.Pi, S.Infinity, S.NegativeInfinity)):
        return given
    if isinstance(given, sympy.Sum | sympy.Integral) and all(len(limits) == 3 for limits in given.limits):
        formula = adopt(given.function, own_symbol)
        for limits in given.limits:
            formula = given.func(formula, tuple(adopt(part, own_symbol) for part in limits))
        return formula
    if isinstance(given, _OPERATIONS):
        return node(given.func, *(adopt(part, own_symbol) for part in given.args))
    raise InputError(f"{given!r} is not in the formula language")


def links(given: object) -> tuple[Relation, ...]:
    """The relations that a SymPy statement makes. SymPy turns one that it sees is true into `True`."""
    if isinstance(given, Relation):
        return (given,)
    if isinstance(given, sympy.Rel):
        return (Relation(given.lhs, cast(Op, given.rel_op.replace("==", "=")), given.rhs),)
    if isinstance(given, sympy.And):
        return tuple(link for part in given.args for link in links(part))
    if given is S.true:
        return ()
    raise InputError(f"{given!r} is not a relation", hint="write it as text, or as Relation(left, '<~', right)")


def redeclared(declarations: syntax.Declarations, symbol: Symbol) -> syntax.Declarations:
    """The declarations, with the range that a real symbol carries."""
    name = frozenset({symbol.name})
    return replace(
        declarations,
        real=declarations.real if symbol.is_positive else declarations.real | name,
        integer=declarations.integer | name if symbol.is_integer else declarations.integer,
    )


def restored(regime: Regime, originals: Mapping[Symbol, Symbol]) -> Regime:
    """The regime as ordinary, evaluated SymPy expressions in the caller's own symbols."""

    def restore(formula: Expr | None) -> Expr | None:
        return None if formula is None else syntax.evaluated(syntax.substitute(formula, originals))

    return replace(
        regime,
        when=tuple(relation.map(restore) for relation in regime.when),
        value=restore(regime.value),
        lower=restore(regime.lower),
        at={restore(symbol): restore(value) for symbol, value in regime.at.items()},
    )


def piecewise(pieces: Sequence[tuple[tuple[Relation, ...], Expr]]) -> Expr:
    """One expression for all the regimes. An order relation becomes the comparison that it is with constant 1."""
    signs = {"=": "==", "~~": "==", "<~": "<=", ">~": ">=", "<<": "<", ">>": ">"}
    branches = [
        (formula, sympy.And(*(sympy.Rel(link.left, link.right, signs.get(link.op, link.op)) for link in when)))
        for when, formula in pieces
    ]
    return sympy.Piecewise(*branches)


def vectorized(formula: Expr, names: Sequence[str]) -> Callable[..., Any]:
    """A NumPy function of the named symbols, which takes them by position or by name."""
    import numpy as np

    symbols = {symbol.name: symbol for symbol in formula.free_symbols}
    order = list(names) or sorted(symbols)
    if missing := sorted(symbols.keys() - set(order)):
        raise InputError(f"the formula also depends on {', '.join(missing)}")
    # SymPy writes source code for this, so no name that a user chose may reach it.
    neutral = {symbol: sympy.Dummy() for symbol in formula.atoms(Symbol)}
    arguments = [neutral[symbols[name]] if name in symbols else sympy.Dummy() for name in order]
    compiled = sympy.lambdify(arguments, formula.xreplace(neutral), ["scipy", "numpy"])
    if formula.has(sympy.Sum, sympy.Integral):
        scalar = compiled
        compiled = np.vectorize(lambda *values: scalar(*(int(x) if x.is_integer() else x for x in values)), [float])

    def function(*positional: Any, **named: Any) -> Any:
        values = dict(zip(order, positional, strict=False)) | named
        if len(positional) + len(named) != len(order) or values.keys() != set(order):
            raise TypeError(f"the arguments are {', '.join(order) or 'none'}")
        arrays = np.broadcast_arrays(*(np.asarray(values[name], dtype=float) for name in order))
        with np.errstate(all="ignore"):  # each branch is computed everywhere, also outside its regime
            return compiled(*arrays) + np.zeros(np.broadcast_shapes(*(array.shape for array in arrays)))

    return function
