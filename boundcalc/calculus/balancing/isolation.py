"""Undo, exactly, the operations around an unknown: from R/3^T <= eps to T >= log(R/eps)/log(3)."""

from collections.abc import Iterable
from dataclasses import dataclass

import sympy
from sympy import Expr, Mul, S, Symbol

from boundcalc import deadline
from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import add, divide, expand, factors, multiply, negate, power, subtract, symbols, terms
from boundcalc.calculus.balancing.reading import sign_of, split_exponential
from boundcalc.calculus.evidence.checks import is_known, is_positive
from boundcalc.calculus.signs import is_difference, opposite
from boundcalc.derivation import Context, Relation
from boundcalc.kernel.domain import is_evidently_positive


def isolate(relation: Relation, x: Symbol, context: Context) -> Relation | bool:
    """An exact relation in a form that is equivalent where it is defined, with as little around x as can be.

    The left side is x if that occurred once. A truth value means that the relation does not depend on x.
    """
    seen = [relation.map(algebra.collected)]
    while isinstance(step := _Step(seen[-1], x, context).taken(), Relation) and step not in seen:
        deadline.check()
        seen.append(step)
    return step if isinstance(step, bool) else seen[-1]


def bound_on(relation: Relation, x: Symbol, context: Context) -> Relation | None:
    """The relation with x alone on its left and nowhere on its right, if it can be brought into that form."""
    found = isolate(relation, x, context)
    return found if isinstance(found, Relation) and found.left == x and x not in symbols(found.right) else None


@dataclass(frozen=True)
class _Step:
    relation: Relation
    x: Symbol
    context: Context

    def taken(self) -> Relation | bool | None:
        left, right = self.relation.left, self.relation.right
        if self.x not in symbols(left):
            if self.x in symbols(right):
                return self.relation.mirrored()
            return self._settled(sign_of(subtract(left, right), self.context))
        if logs := self._with_logs_taken(left, right):
            return logs
        if self.x in symbols(right):
            ratio = divide(left, right) if is_evidently_positive(right) else None
            if ratio is not None and len(self._moving(Mul.make_args(ratio))) < 2:
                return self._becomes(ratio, S.One)
            return self._collected(subtract(left, right))
        if left.is_Add or left.is_Mul:
            return self._without_known_parts(left, right)
        if left.func is sympy.log:
            return self._becomes(left.args[0], algebra.exp(right))
        if left.is_Pow or left.func is sympy.exp:
            return self._without_power(*factors(left)[0], right)
        return self._settled(1) if left == self.x and sign_of(right, self.context) <= 0 else None

    def _becomes(self, left: Expr, right: Expr, way: int = 1) -> Relation:
        return Relation(left, (self.relation if way > 0 else self.relation.mirrored()).op, right)

    def _settled(self, way: int) -> bool:
        """Its truth, given the sign of left - right."""
        return way != 0 if self.relation.op == "!=" else "=><"[way] in self.relation.op

    def _moving(self, parts: Iterable[Expr]) -> list[Expr]:
        return [part for part in parts if self.x in symbols(part)]

    def _log(self, formula: Expr) -> Expr:
        """Its logarithm, written in logarithms that are positive where that is known."""
        tame, exponent = split_exponential(formula, self.context)
        if exponent:
            logs: dict[Expr, Expr] = {part: self._log(part.args[0]) for part in exponent.atoms(sympy.log)}
            return add(algebra.substitute(exponent, logs), self._log(tame))
        whole = algebra.log(formula)
        below = whole.func is sympy.log and is_known(Relation(formula, "<=", S.One), self.context)
        return negate(opposite(whole)) if below else whole

    def _with_logs_taken(self, left: Expr, right: Expr) -> Relation | None:
        """For products such as (n/V)^V * exp(-n) or a^x / b^x. A lone exponential beside powers is better left."""
        both = [(base, k) for side in (left, right) for base, k in factors(side)]
        steep = [(base, k) for base, k in both if not self.context.is_constant(k) and self._moving((base, k))]
        moving = [factor for factor in both if self._moving(factor)]
        if not (any(self._moving([base]) for base, _ in steep) or 1 < len(steep) == len(moving)):
            return None
        if not all(is_positive(base, self.context) for base, _ in both):
            return None
        tame, _ = split_exponential(ratio := divide(left, right), self.context)
        return self._becomes(self._log(divide(ratio, tame)), self._log(power(tame, S.NegativeOne)))

    def _without_known_parts(self, left: Expr, right: Expr) -> Relation | None:
        moving, *others = self._moving(left.args)
        if others:
            return self._collected(subtract(left, right))
        rest = [part for part in left.args if part != moving]
        if left.is_Add:
            return self._becomes(moving, subtract(right, add(*rest)))
        way = sign_of(factor := multiply(*rest), self.context)
        if way < 0:
            right, factor = negate(right), negate(factor)
        return self._becomes(moving, divide(right, factor), way) if way else self._becomes(S.Zero, right)

    def _without_power(self, base: Expr, k: Expr, right: Expr) -> Relation | bool | None:
        if not (is_evidently_positive(base) or is_known(Relation(base, ">=", S.Zero), self.context)):
            return None
        if sign_of(right, self.context) <= 0:
            return self._settled(1) if is_evidently_positive(base) else None
        if self.x in symbols(k):
            return (
                self._becomes(multiply(k, self._log(base)), self._log(right))
                if is_positive(base, self.context)
                else None
            )
        if not (way := sign_of(k, self.context)):
            return self._becomes(S.One, right)
        return self._becomes(base, power(right, divide(S.One, k)), way)

    def _collected(self, difference: Expr) -> Relation | None:
        """With like terms of opposite signs joined, as in x <= rho*x + b: their orders alone would not tell."""
        below = {b for term in terms(difference) for b, k in factors(term) if k == -1 and b.is_Add and b.has(self.x)}
        common = multiply(*filter(is_evidently_positive, below))
        cleared = expand(add(*(multiply(term, common) for term in terms(difference))))
        groups: dict[Expr, Expr] = {}
        for term in terms(cleared):
            part = multiply(*self._moving(Mul.make_args(term)))
            groups[part] = add(groups.get(part, S.Zero), divide(term, part))
        known = negate(groups.pop(S.One, S.Zero))
        if len(groups) > 1 and not any(map(is_difference, (known, *groups.values()))):
            return None
        summands = [multiply(weight, part) for part, weight in groups.items()]
        if len(groups) > 1 and is_difference(known) and (way := sign_of(known, self.context)):
            size = known if way > 0 else negate(known)
            return self._becomes(add(*(divide(summand, size) for summand in summands)), sympy.Integer(way))
        return self._becomes(add(*summands), known)
