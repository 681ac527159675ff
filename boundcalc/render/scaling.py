"""Formulas on a grid where each variable is a power of one large number, so that a rate is an exponent."""

import functools
import itertools
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import sympy
from numpy.typing import NDArray
from scipy.special import binom, factorial
from sympy import Add, Expr, Mul, Pow, S, Symbol

from boundcalc.derivation import Relation
from boundcalc.syntax.nodes import node

Grid: TypeAlias = NDArray[Any]

_LOGARITHM = 1e-8  # the exponent that stands for a logarithm: above a constant's, and too small to see
_TIE = 1e-12
_FOLDS: dict[type, Callable[[Grid, Grid], Grid]] = {
    Add: operator.add,
    Mul: operator.mul,
    Pow: np.power,
    sympy.Min: np.minimum,
    sympy.Max: np.maximum,
    sympy.binomial: binom,
}
_FUNCTIONS: dict[type, Callable[[Grid], Grid]] = {
    sympy.log: np.log,
    sympy.exp: np.exp,
    sympy.Abs: np.abs,
    sympy.floor: np.floor,
    sympy.ceiling: np.ceil,
    sympy.factorial: factorial,
}
_UNKNOWN = np.array(np.nan)


@dataclass(frozen=True)
class Scaling:
    """The value of each fixed symbol and the exponent of each variable. What cannot be told is nan."""

    values: Mapping[Symbol, Grid]
    powers: Mapping[Symbol, Grid]

    def is_fixed(self, formula: Expr) -> bool:
        return self.powers.keys().isdisjoint(formula.free_symbols)

    def value(self, formula: Expr) -> Grid:
        if not formula.args:
            return self.values.get(formula, _UNKNOWN) if formula.is_Symbol else np.array(float(formula))
        if formula.func in _FOLDS:
            return functools.reduce(_FOLDS[formula.func], map(self.value, formula.args))
        return _FUNCTIONS[formula.func](self.value(formula.args[0])) if formula.func in _FUNCTIONS else _UNKNOWN

    def exponent(self, formula: Expr) -> Grid:
        """That of a sum is its largest term's: answers hold no sums that cancel."""
        if self.is_fixed(formula):
            return np.where(self.value(formula) == 0, -np.inf, 0 * self.value(formula))
        if formula.is_Symbol:
            return self.powers[formula]
        if isinstance(formula, Pow):
            return self.exponent(formula.base) * self.value(formula.exp)
        if isinstance(formula, sympy.log):
            return self._of_logarithm(formula.args[0])
        parts = [self.exponent(argument) for argument in formula.args]
        if isinstance(formula, Add | sympy.Max | sympy.Min | Mul):
            fold = _FOLDS[
                Add if isinstance(formula, Mul) else sympy.Min if isinstance(formula, sympy.Min) else sympy.Max
            ]
            return functools.reduce(fold, parts)
        if isinstance(formula, sympy.exp):
            return np.where(parts[0] <= 0, 0.0, np.nan)
        if isinstance(formula, sympy.ceiling):
            return np.maximum(parts[0], 0)
        return parts[0] if isinstance(formula, sympy.Abs | sympy.floor) else _UNKNOWN

    def _of_logarithm(self, argument: Expr) -> Grid:
        size = np.where(abs(self.exponent(argument)) > _TIE, _LOGARITHM, 0 * self.exponent(argument))
        if isinstance(argument, Add) and S.One in argument.args:  # log(1 + x) is x when x is small
            rest = self.exponent(node(Add, *(term for term in argument.args if term is not S.One), S.Zero))
            return np.minimum(rest, size)
        return size

    def holds(self, relation: Relation) -> Grid:
        is_fixed = self.is_fixed(relation.left) and self.is_fixed(relation.right)
        measure = self.value if is_fixed else self.exponent
        gap = measure(relation.right) - measure(relation.left)
        tie = abs(gap) <= _TIE
        if relation.op in ("=", "~~", "!="):
            return tie if relation.op != "!=" else ~tie | (not is_fixed)
        clear = (gap > 0 if relation.op[0] == "<" else gap < 0) & ~tie
        is_strict = relation.op in ("<<", ">>") or (is_fixed and relation.op in ("<", ">"))
        return np.asarray(clear if is_strict else clear | tie)

    def hold(self, relations: tuple[Relation, ...]) -> Grid:
        return functools.reduce(operator.and_, map(self.holds, relations), np.array(True))

    def leaders(self, formula: Expr) -> list[tuple[Grid, Expr]]:
        """Each term that decides the order somewhere, and where."""
        if self.is_fixed(formula) or not isinstance(formula, Add | sympy.Max | sympy.Min | Mul | Pow):
            return [(np.array(True), formula)]
        if isinstance(formula, Pow):
            return [(where, node(Pow, term, formula.exp)) for where, term in self.leaders(formula.base)]
        if isinstance(formula, Mul):
            products = (zip(*choice, strict=True) for choice in itertools.product(*map(self.leaders, formula.args)))
            return [(functools.reduce(operator.and_, masks), node(Mul, *terms)) for masks, terms in products]
        best = self.exponent(formula)
        return [
            (where & (abs(self.exponent(part) - best) <= _TIE), term)
            for part in formula.args
            for where, term in self.leaders(part)
        ]
