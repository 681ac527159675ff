"""Which bound on a quantity may be put in its place in a formula."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Abs, Expr, Integral, Max, Min, S, Sum, Symbol, exp, log

from boundcalc.calculus.algebra import symbols
from boundcalc.derivation import Relation
from boundcalc.engine.formulas import Values, fill, is_call
from boundcalc.engine.library.statements import BOTH, LOWER, SIDES, UPPER, Side
from boundcalc.kernel.domain import is_evidently_positive

_OPPOSITE: dict[Side, Side] = {UPPER: LOWER, LOWER: UPPER, BOTH: BOTH}


@dataclass(frozen=True)
class Need:
    side: Side
    is_exact: bool = False  # a hidden constant would not come out as a constant factor
    is_divisor: bool = False

    def flipped(self) -> "Need":
        return replace(self, side=_OPPOSITE[self.side])

    def exactly(self) -> "Need":
        return replace(self, is_exact=True)


@dataclass(frozen=True)
class Monotonicity:
    """Follows a quantity, which is never negative, from the top of a template down to its place."""

    values: Values
    holds: Callable[[Relation], bool]
    is_constant: Callable[[Expr], bool]

    def in_condition(self, variable: Symbol, condition: Relation) -> Need:
        """The bound whose meeting the condition makes the quantity meet it."""
        side = {"<": UPPER, "<<": UPPER, ">": LOWER, ">>": LOWER, **SIDES}.get(condition.op, BOTH)
        need = Need(side, not condition.is_order)
        if variable in symbols(condition.left):
            return self.in_formula(variable, condition.left, need)
        return self.in_formula(variable, condition.right, need.flipped())

    def in_formula(self, variable: Symbol, formula: Expr, need: Need) -> Need:
        """The bound on the variable, which occurs once, that gives the needed bound on the formula."""
        if formula == variable:
            return need
        inner = next(part for part in formula.args if variable in symbols(part))
        others = [part for part in formula.args if part is not inner]
        return self.in_formula(variable, inner, self._inward(formula, inner, others, need))

    def _inward(self, formula: Expr, inner: Expr, others: list[Expr], need: Need) -> Need:
        unknown = Need(BOTH, is_exact=True)
        if formula.is_Add:
            return need if all(self._sign(part) == 1 for part in others) else need.exactly()
        if formula.is_Mul:
            signs = list(map(self._sign, others))
            if 0 in signs:
                return unknown
            return need.flipped().exactly() if signs.count(-1) % 2 else need
        if formula.is_Pow and inner is formula.base and self._sign(inner) == 1:
            need = need if self._is_bounded(fill(formula.exp, self.values)) else need.exactly()
            return {1: need, -1: replace(need.flipped(), is_divisor=True), 0: unknown}[self._sign(formula.exp)]
        if isinstance(formula, log):
            is_padded = inner.is_Add and any(part in (S.One, S.Exp1) for part in inner.args)
            return need if is_padded else need.exactly()
        if isinstance(formula, exp):
            return need.exactly()
        if isinstance(formula, Min | Max) or (is_call(formula) and formula.name == "dudley"):
            return need
        return need if isinstance(formula, Sum | Integral) and inner is formula.function else unknown

    def _is_bounded(self, exponent: Expr) -> bool:
        return self.is_constant(exponent) or self.holds(Relation(Abs(exponent, evaluate=False), "<~", S.One))

    def _sign(self, template: Expr) -> int:
        """1 if it is never negative, -1 if it is never positive, and 0 if neither is known."""
        if is_evidently_positive(template) or is_call(template):
            return 1
        if template.is_Mul and all(self._sign(part) == 1 for part in template.args):
            return 1
        formula = fill(template, self.values)
        if self.holds(Relation(formula, ">=", S.Zero)):
            return 1
        return -1 if self.holds(Relation(formula, "<=", S.Zero)) else 0
