"""Read a formula as an envelope in its unknowns."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from math import prod

import sympy
from sympy import E, Expr, Max, Min, S, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import add, coefficient, factors, multiply, negate, subtract, symbols, terms
from boundcalc.calculus.balancing.envelopes import (
    Envelope,
    extremum,
    image,
    largest,
    leaves,
    over,
    raised,
    reciprocal,
    smallest,
    times,
)
from boundcalc.calculus.balancing.monomials import UNIT, Monomial, Shape, gate, soft_log
from boundcalc.calculus.evidence.checks import is_known
from boundcalc.calculus.regimes.splitting import Split, sign
from boundcalc.calculus.signs import is_difference, opposite, signed_parts
from boundcalc.calculus.simplification import shortest
from boundcalc.derivation import Context, Op, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.kernel.scalars import ONE, Scalar
from boundcalc.kernel.translate import to_term
from boundcalc.prover import holds

_SIGNS: dict[int, Op] = {1: ">", -1: "<", 0: "="}


def sign_of(formula: Expr, context: Context) -> int:
    """The sign of a formula without unknowns, in a regime of its own if need be."""
    if is_evidently_positive(formula):
        return 1
    if context.is_constant(formula):
        return sign(formula, context)
    if formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer):
        return prod(sign_of(base, context) ** abs(int(k) if k.is_Integer else 1) for base, k in factors(formula))
    left, right = (formula.args[0], S.One) if formula.func is sympy.log else signed_parts(formula)
    cases = {way: Relation(left, op, right) for way, op in _SIGNS.items()}
    for way, case in cases.items():
        if case in context.assumptions or holds(Relation(formula, case.op, S.Zero), context):
            return way
    possible = [case for case in cases.values() if not is_known(case.negations()[0], context)]
    raise Split([case] for case in possible)


def with_signs_shown(formula: Expr, unknowns: Collection[Symbol], context: Context) -> Expr:
    """The same formula, in which every known factor is positive and a negative term has a negative coefficient."""

    def known(part: Expr) -> Expr:
        result = []
        for base, k in factors(part):
            way = 1 if base.is_Rational else sign_of(base, context)
            if way < 0:
                result += [(S.NegativeOne, k), (opposite(base), k)]
            else:
                result.append((base if way else S.Zero, k))
        return multiply(*(algebra.power(base, k) for base, k in result))

    def is_small(argument: Expr) -> bool:
        if argument.is_Add and is_evidently_positive(argument) and argument.as_coeff_Add()[0] >= 1:
            return False
        if argument.is_Add and is_known(Relation(argument, "<=", S.One), context):
            return True
        if not is_known(Relation(argument, "<~", S.One), context):
            return False
        return is_known(Relation(argument, "<=", S.One), context) or not is_known(
            Relation(argument, ">~", S.One), context
        )

    def show(part: Expr) -> Expr:
        if symbols(part).isdisjoint(unknowns):
            return known(part)
        if part.is_Pow and symbols(part.exp).isdisjoint(unknowns):
            return algebra.power(show(part.base), part.exp)
        if part.func is sympy.log:
            tame, exponent = split_exponential(part.args[0], context)
            if exponent:
                return show(add(exponent, algebra.log(tame)))
            whole = algebra.log(argument := show(tame))
            return negate(opposite(whole)) if whole.func is sympy.log and is_small(argument) else whole
        if part.is_Mul or part.func in (Min, Max, sympy.exp):
            return algebra.rebuild(part, map(show, part.args))
        return add(*map(show, part.args)) if part.is_Add else part

    return show(formula)


def split_exponential(formula: Expr, context: Context) -> tuple[Expr, Expr]:
    """A product of fixed powers and a u such that the formula is that product times exp(u).

    Each logarithm stays in one piece: (n/V)^V gives u = V*log(n/V).
    """
    tame, bases = [], dict[Expr, Expr]()
    for base, k in factors(formula):
        if context.is_constant(k):
            tame.append((base, k))
        else:
            weight, rest = coefficient(k)
            bases[rest] = multiply(bases.get(rest, S.One), algebra.power(base, weight))
    return algebra.from_factors(tame), add(*(multiply(k, algebra.log(base)) for k, base in bases.items()))


@dataclass(frozen=True)
class Guess:
    """A part that was read as `order`, which it may fail to have: a log near its zero, a difference."""

    part: Expr
    order: Envelope
    cutoff: Envelope | None  # the part is negative where this is small
    is_upper: bool  # the part never exceeds it by more than a constant factor


class Reader:
    """Reads formulas whose signs are shown. The result has the same order, except for the parts in `guesses`."""

    def __init__(self, unknowns: Collection[Symbol], context: Context) -> None:
        self.unknowns, self.context = frozenset(unknowns), context
        self.guesses: list[Guess] = []

    def read(self, formula: Expr) -> Envelope:
        """The order of its absolute value."""
        if formula.is_Add and not self._is_known(formula):
            return self._sum(formula)
        tame, exponent = split_exponential(formula, self.context)
        parts = [raised(self._factor(base), self._scalar(k), self.context) for base, k in factors(tame)]
        if exponent:
            known = self._is_known(exponent)
            parts.append(Monomial.of(algebra.divide(formula, tame)) if known else self._exponential(exponent))
        return reduce(times, parts) if parts else UNIT

    def _is_known(self, formula: Expr) -> bool:
        return self.unknowns.isdisjoint(symbols(formula))

    def _scalar(self, constant: Expr) -> Scalar:
        return to_term(constant, self.context.parameters).offset

    def _knows(self, left: Expr, op: Op, right: Expr) -> bool:
        return is_known(Relation(left, op, right), self.context)

    def _guessed(self, part: Expr, order: Envelope, cutoff: Envelope | None = None, is_upper: bool = True) -> Envelope:
        self.guesses.append(Guess(part, order, cutoff, is_upper))
        return order if cutoff is None else smallest([order, image(cutoff, gate)])

    def _factor(self, base: Expr) -> Envelope:
        if self.context.is_constant(base):
            return UNIT
        if base.is_Symbol or self._is_known(base):
            return Monomial.of(base)
        if base.is_Add or base.is_Mul or base.is_Pow or base.func is sympy.exp:
            return self.read(base)
        argument = base.args[0]
        match base.func:
            case sympy.Min | sympy.Max:
                kept = [part for part in base.args if base.func is Min or not (part.is_Number and part <= 0)]
                if any(coefficient(part)[0] <= 0 for part in kept):
                    raise Undecided("a minimum or maximum has a part that is not positive")
                return extremum(base.func is Max, map(self.read, kept))
            case sympy.log:
                return self._log(base, argument)
            case sympy.ceiling:
                return self._guessed(base, largest([UNIT, self.read(argument)]))
            case sympy.floor | sympy.Abs:
                return self._guessed(base, self.read(argument), is_upper=base.func is sympy.floor)
            case sympy.factorial:
                return self._guessed(base, self._steep(times(self.read(argument), self._soft_log(argument)), None))
            case sympy.binomial if self.context.is_constant(base.args[1]):
                return self._guessed(base, raised(self.read(argument), self._scalar(base.args[1]), self.context))
            case sympy.binomial:
                ratio = algebra.divide(argument, base.args[1])
                return self._guessed(base, self._steep(times(self.read(base.args[1]), self._soft_log(ratio)), None))
        raise Undecided(f"an unknown stands inside {base.func.__name__}, which cannot be balanced")

    def _soft_log(self, argument: Expr) -> Envelope:
        return image(self.read(argument), lambda monomial: soft_log(monomial, self.context))

    def _log(self, whole: Expr, argument: Expr) -> Envelope:
        constant, rest = argument.as_coeff_Add(rational=True)
        if constant == 1:
            if not is_evidently_positive(rest) and not self._knows(rest, ">=", S.Zero):
                return self._guessed(whole, self._soft_log(argument))
            if self._knows(rest, ">~", S.One):
                return self._soft_log(rest)
            return smallest([self.read(rest), self._soft_log(rest)])
        if is_evidently_positive(argument) and any(t is E or (t.is_Rational and t > 1) for t in terms(argument)):
            return self._soft_log(argument)
        inverse = algebra.power(argument, S.NegativeOne)
        if inverse.is_Add and inverse.as_coeff_Add()[0] == 1 and is_difference(inverse):  # log(1/(1 - u)) is about u
            return self._guessed(whole, self.read(subtract(S.One, inverse)), is_upper=False)
        if self._knows(argument, ">~", S.One):
            return self._guessed(whole, self._soft_log(argument))
        inside = self.read(argument)
        invertible = all(any(map(leaf.degree, self.unknowns)) for leaf in leaves(inside))
        return self._guessed(whole, self._soft_log(argument), inside if invertible else None)

    def _sum(self, formula: Expr) -> Envelope:
        plus, minus = signed_parts(formula)
        if not (plus and minus):
            return largest(map(self.read, terms(formula)))
        for one, other in ((plus, minus), (minus, plus)):
            if one is S.One and other.func is sympy.exp:
                size = self.read(other.args[0])
                if one is plus:
                    return self._guessed(formula, smallest([UNIT, size]))
                return self._guessed(formula, times(smallest([UNIT, size]), self.read(other)))
        larger, smaller = self.read(plus), self.read(minus)
        if set(leaves(larger)) & set(leaves(smaller)) - {UNIT}:  # the leading terms may cancel
            leading = algebra.collected(shortest(formula, self.context))
            if not any(map(is_difference, leading.atoms(sympy.Add))):
                return self._guessed(formula, self.read(leading))
        return self._guessed(formula, larger, None if self._knows(minus, "<~", plus) else over(larger, smaller))

    def _exponential(self, exponent: Expr) -> Envelope:
        exponent = with_signs_shown(algebra.expand(exponent), self.unknowns, self.context)
        known = algebra.exp(add(*filter(self._is_known, terms(exponent))))
        moving = add(*(term for term in terms(exponent) if not self._is_known(term)))
        up, down = (
            self.read(side) if side and not self._knows(side, "<~", S.One) else None for side in signed_parts(moving)
        )
        return times(self.read(known), self._steep(up, down))

    @staticmethod
    def _steep(up: Envelope | None, down: Envelope | None) -> Envelope:
        """exp(up - down)."""

        def grown(exponent: Envelope | None) -> Envelope:
            if exponent is None:
                return UNIT
            return largest([UNIT, image(exponent, lambda m: m if m.gated else Monomial([(Shape("growth", m), ONE)]))])

        return times(grown(up), reciprocal(grown(down)))
