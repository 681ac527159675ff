"""Optimise over y = exp(u(x)) in place of x: exponentials become powers, and powers become logs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import E, Expr, S, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import add, divide, expand, factors, multiply, power, substitute, symbols, terms
from boundcalc.calculus.balancing.ranges import Range, put, relaxed
from boundcalc.calculus.balancing.reading import sign_of, with_signs_shown
from boundcalc.calculus.evidence.checks import is_known
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.regimes.splitting import decide
from boundcalc.derivation import Context, Op, Relation
from boundcalc.errors import Undecided


@dataclass(frozen=True)
class Rescaling:
    """For a formula all of whose exponentials are powers of y = exp(scale * x^degree)."""

    original_formula: Expr
    region: Range
    x: Symbol
    y: Symbol
    scale: Expr
    degree: Expr

    @classmethod
    def of(cls, formula: Expr, region: Range) -> Rescaling | None:
        """None if no exponent that mentions an unknown can be large, or if they are not all of that kind."""
        context = region.context
        for _, exponent in _exponentials(formula, region):
            for term in terms(exponent):
                if symbols(term).isdisjoint(region.unknowns):
                    continue
                size = multiply(
                    *(power(b, k) for b, k in factors(term) if b.func is sympy.log or not context.is_constant(b))
                )
                x, *others = (x for x in region.unknowns if x in symbols(size))
                degree = dict(factors(size)).get(x, S.Zero)
                scale = divide(size, power(x, degree))
                if others or x in symbols(scale) or not context.is_constant(degree):
                    return None
                if x.is_integer and not (degree == 1 and context.is_constant(scale)):
                    raise Undecided(f"rounding {x} to a whole number may change the order of an exponential")
                if not is_known(Relation(size, "<~", S.One), context):
                    y = unused_symbol("y", context, formula)
                    found = cls(formula, region, x, y, scale, degree)
                    return found if found._applies() else None
        return None

    @property
    def _exponent(self) -> Expr:
        return multiply(self.scale, power(self.x, self.degree))

    @property
    def is_small(self) -> Relation:
        return Relation(tidy(self._exponent), "<~", S.One)

    @property
    def is_large(self) -> Relation:
        return Relation(tidy(self._exponent), ">=", S.One)

    @property
    def definition(self) -> Relation:
        return Relation(self.y, "=", algebra.exp(self._exponent))

    def _rate(self, exponent: Expr) -> Expr:
        return add(*(divide(term, self._exponent) for term in terms(exponent) if self.x in symbols(term)))

    def _applies(self) -> bool:
        rates = (self._rate(exponent) for _, exponent in _exponentials(self.original_formula, self.region))
        bounds = (c for c in self.region.constraints if self.x in c.symbols)
        return all(map(self.region.context.is_constant, rates)) and all(map(self.region.is_end, bounds))

    def _x_at(self, exponent: Expr) -> Expr:
        return power(divide(exponent, self.scale), divide(S.One, self.degree))

    def _is_met(self, part: Relation) -> bool:
        """Whether the range reaches into that part."""
        rises = sign_of(self.degree, self.region.context) > 0
        ends = self.region.ends(self.x, ">" if rises == (part.op == "<~") else "<")
        needs = (put(relaxed(part) if end.is_order else part, {self.x: end.right}) for end in ends)
        return all(decide(need, self.region.context) for need in needs)

    def small(self) -> Range | None:
        """The part of the range where the exponent is bounded, unless the other part takes it in."""
        context = self.region.context
        if is_known(self.is_large, context) or not self._is_met(self.is_small):
            return None
        return replace(self.region, context=context.assuming(self._bound_on_x("<~")))

    def _bound_on_x(self, op: Op) -> Relation:
        bound = Relation(self.x, op, self._x_at(S.One))
        return bound if sign_of(self.degree, self.region.context) > 0 else replace(bound, op=bound.mirrored().op)

    def large(self) -> Range | None:
        """The range of y where the exponent is not small."""
        if not self._is_met(self.is_large):
            return None
        context = self.region.context
        log_y = algebra.log(self.y)
        found = [r for r in context.assumptions if self.x not in r.symbols]
        found += [*self.region.consequences, Relation(self.y, ">=", E)]
        for end in self.region.constraints:
            if end.left == self.x:
                op = (end if sign_of(self.degree, context) > 0 else end.mirrored()).op
                size = substitute(self._exponent, {self.x: end.right})
                found.append(Relation(log_y, op, size) if end.is_order else Relation(self.y, op, algebra.exp(size)))
        unknowns = tuple(self.y if x == self.x else x for x in self.region.unknowns)
        return Range(unknowns, Context(tuple(dict.fromkeys(found)), context.parameters))

    def formula(self) -> Expr:
        """In terms of y."""
        changes: dict[Expr, Expr] = {self.x: self._x_at(algebra.log(self.y))}
        for whole, exponent in _exponentials(self.original_formula, self.region):
            if self.x not in symbols(exponent):
                continue
            rest = add(*(term for term in terms(exponent) if self.x not in symbols(term)))
            changes[whole] = multiply(algebra.exp(rest), power(self.y, self._rate(exponent)))
        return algebra.collected(substitute(self.original_formula, changes))

    def original(self, at: Mapping[Symbol, Expr]) -> dict[Symbol, Expr]:
        """The point in terms of x. Its exponent is right up to an added constant."""
        if not at:
            return {}
        base, k = at[self.y].args if at[self.y].is_Pow else (at[self.y], S.One)
        exponent = multiply(algebra.collected(k), algebra.log(algebra.collected(base)))
        if not is_known(Relation(at[self.y], ">>", S.One), self.region.context):
            exponent = add(S.One, exponent) if symbols(exponent) else S.One
        return {x: tidy(self._x_at(exponent)) if x == self.x else at[x] for x in self.region.unknowns}


def _exponentials(formula: Expr, region: Range) -> Iterator[tuple[Expr, Expr]]:
    """The parts that are exp(u) for a u with an unknown in it, each with its u."""
    if symbols(formula).isdisjoint(region.unknowns):
        return
    if formula.is_Pow or formula.func is sympy.exp:
        ((base, k),) = factors(formula)
        if not region.context.is_constant(k):
            exponent = expand(multiply(k, algebra.log(base)))
            yield formula, with_signs_shown(exponent, region.unknowns, region.context)
            return
    for part in formula.args:
        yield from _exponentials(part, region)
