"""A derived bound as a number, at given values of the symbols."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from decimal import Context as Rounding

from flint import arb, ctx
from sympy import Expr, Symbol

from boundcalc import syntax
from boundcalc.calculus.algebra import collected, substitute
from boundcalc.calculus.evidence.numeric import evaluate
from boundcalc.derivation import Context, Regime, Relation, Sentence
from boundcalc.engine.bounds import Bound
from boundcalc.engine.formulas import is_call
from boundcalc.engine.library.statements import LOWER, UPPER, Side
from boundcalc.engine.problem import Problem, as_subject, bound_symbols, unstated
from boundcalc.engine.ranges import WITH_CONSTANT_ONE
from boundcalc.engine.setting import Setting
from boundcalc.errors import InputError

Point = Mapping[Symbol, Expr]

_DIGITS = 4
_BITS = 200


@dataclass(frozen=True)
class Number:
    """Rounded away from the quantity, so that a true bound stays one."""

    value: Decimal
    side: Side
    is_true_bound: bool
    hypotheses: tuple[str, ...] = ()

    def data(self) -> dict[str, object]:
        side = "upper" if self.side == UPPER else "lower"
        return {"side": side, "value": f"{self.value:g}", "true_bound": self.is_true_bound}


def rounded(formula: Expr, side: Side) -> Decimal | None:
    try:
        with ctx.workprec(_BITS):
            ball = arb(0) if formula == 0 else evaluate(formula, {})
            end = ball.upper() if side == UPPER else ball.lower()
            mantissa, exponent = map(int, end.man_exp())
    except ArithmeticError:
        return None
    rounding = Rounding(_DIGITS, ROUND_CEILING if side == UPPER else ROUND_FLOOR)
    if formula.is_Rational:
        return rounding.divide(formula.p, formula.q)
    if abs(exponent) > 100_000:
        return None
    return rounding.divide(mantissa << max(exponent, 0), 1 << max(-exponent, 0))


def is_met(relation: Relation, point: Point) -> bool | None:
    """At one point. An order relation is read with the constant 1."""
    if not relation.symbols <= point.keys():
        return None
    there = relation.map(lambda side: substitute(side, point))
    return Setting(Context()).truth(replace(there, op=WITH_CONSTANT_ONE.get(there.op, there.op)))


def check_point(problem: Problem, point: Point) -> None:
    for assumption in problem.context.assumptions:
        if not assumption.is_order and is_met(assumption, point) is False:
            raise InputError(f"the values of --at break the assumption {syntax.plain(assumption)}")


def true_bound(problem: Problem, subject: Expr, point: Point, side: Side) -> Number | None:
    """The best bound from rules that keep their constants, all of whose hypotheses hold at the point."""
    library = problem.library
    variables = bound_symbols(library, subject)

    def at_point(term: Expr) -> Expr:
        if not is_call(term):
            return substitute(term, point)
        own = dict(library.words.bound_symbols(term))
        inside = ({s: v for s, v in point.items() if s.name != own.get(a)} for a in term.args)
        return term.func(
            *(substitute(a, p) if a in own else at_point(a) for a, p in zip(term.args, inside, strict=True))
        )

    shared = {name: own if own.name in variables else point.get(own, own) for name, own in problem.shared.items()}
    there = as_subject(library, at_point(subject))
    unstated(library, there, Context(), shared)
    search = Problem(library, (there,), Context(), shared, problem.conjectures).search(constants_matter=True)
    found = [b for b in search.solve(there, side) if not b.when and not b.value.free_symbols]
    numbers = [(value, bound) for bound in found if (value := rounded(bound.value, side)) is not None]
    if not numbers:
        return None
    value, bound = min(numbers, key=lambda pair: pair[0] * side)
    return Number(value, side, True, tuple(_hypotheses(bound, problem)))


def _hypotheses(bound: Bound, problem: Problem) -> Iterator[str]:
    yield from (f"CONJECTURE {rule.id}" for rule in bound.conjectures)
    yield from (problem.library.hypothesis(name).text for name in sorted(bound.assumes))


def numbers(problem: Problem, subject: Expr, regimes: tuple[Regime, ...], point: Point) -> Iterator[Number]:
    """The true bounds, and the orders of those whose constants are hidden."""
    conditions = (s for regime in regimes for condition in regime.when for s in condition.symbols)
    formulas = (
        s for r in regimes for formula in (r.value, r.lower) if formula is not None for s in formula.free_symbols
    )
    if lacking := sorted(map(str, {*conditions, *formulas} - point.keys())):
        raise InputError(f"--at gives no value to {', '.join(lacking)}")
    here = next((r for r in regimes if all(is_met(condition.map(collected), point) for condition in r.when)), Regime())
    for side, formula, is_exact in ((UPPER, here.value, here.value_is_exact), (LOWER, here.lower, here.lower_is_exact)):
        if found := true_bound(problem, subject, point, side):
            yield found
        if formula is not None and not is_exact and (value := rounded(substitute(formula, point), side)) is not None:
            yield Number(value, side, False)


def sentence(number: Number, point: Point) -> Sentence:
    where = ", ".join(f"{name} = {syntax.plain(value)}" for name, value in point.items())
    if not number.is_true_bound:
        bound = "upper" if number.side == UPPER else "lower"
        return (f"at {where}, the {bound} bound is about {number.value:g}: only an order, as its constant is hidden",)
    provided = f", if {'; '.join(number.hypotheses)}" if number.hypotheses else ""
    return (
        f"at {where}, it is at {'most' if number.side == UPPER else 'least'} {number.value:g}: a true bound{provided}",
    )
