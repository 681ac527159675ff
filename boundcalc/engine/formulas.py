"""Formulas that name objects and quantities: matching them, and filling in templates."""

from collections.abc import Iterator, Mapping
from functools import cache

from sympy import Abs, Expr, Function, Integral, Max, S, Sum, Symbol
from sympy.core.function import AppliedUndef

from boundcalc.calculus.algebra import add, exponent, factors, from_factors, negate, rebuild, substitute, symbols
from boundcalc.derivation import Relation
from boundcalc.kernel.domain import is_evidently_positive

OPERATORS = {"at": 3, "dudley": 2}  # what a rule may call besides objects and quantities, with how many arguments

Values = Mapping[Expr, Expr]


@cache
def symbol(name: str) -> Symbol:
    return Symbol(name, positive=True)


def is_call(formula: Expr) -> bool:
    return isinstance(formula, AppliedUndef)


def calls_in(formula: Expr) -> Iterator[AppliedUndef]:
    """The outermost calls in a formula."""
    if is_call(formula):
        yield formula
    else:
        for part in formula.args:
            yield from calls_in(part)


def subterms(term: Expr) -> Iterator[AppliedUndef]:
    """The objects in a goal, innermost first, and then the goal."""
    if is_call(term):
        for part in term.args:
            yield from subterms(part)
        yield term


def fill(template: Expr, values: Values) -> Expr:
    """The template with all values put in at once, and collected."""
    if template in values:
        return values[template]
    if not template.args:
        return template
    if isinstance(template, Sum | Integral):
        limits = (tuple(fill(part, values) for part in limit) for limit in template.limits)
        return template.func(fill(template.function, values), *limits)
    parts = [fill(part, values) for part in template.args]
    if is_call(template):
        if template.name == "at" and (values.get(template.args[0]) is not None):
            return substitute(parts[0], {parts[1]: parts[2]})
        return template.func(*map(_reduced, parts))
    if S.Infinity in parts and (template.is_Add or template.is_Mul or template.is_Pow):
        return template.func(*parts)
    if isinstance(template, Max) and any(map(is_evidently_positive, parts)):
        parts = [part for part in parts if part != 0]
    if isinstance(template, Abs):
        parts = [max(parts[0], negate(parts[0]), key=lambda part: bool(part.as_coeff_Add()[0] < 0))]
    built = rebuild(template, parts)
    return _reduced(built) if built.is_Add else built


def filled(relation: Relation, values: Values) -> Relation:
    return relation.map(lambda side: fill(side, values))


def _reduced(formula: Expr) -> Expr:
    """A rational function in its shortest spelling, so that the conjugate of the conjugate of p is p."""
    return exponent(formula) if _is_rational(formula) else formula


def _is_rational(formula: Expr) -> bool:
    if formula.is_Pow:
        return bool(formula.exp.is_Integer) and _is_rational(formula.base)
    if formula.is_Add or formula.is_Mul:
        return all(map(_is_rational, formula.args))
    return bool(formula.is_Symbol or formula.is_Rational)


def match(pattern: Expr, term: Expr, values: dict[Expr, Expr]) -> list[Relation] | None:
    """Extend `values` so that the pattern gives the term. Returns the equations that this takes, if it can be done."""
    if pattern.is_Symbol and pattern not in values:
        values[pattern] = term
        return []
    if is_call(pattern):
        if not is_call(term) or (pattern.name, len(pattern.args)) != (term.name, len(term.args)):
            return None
        found = [match(*pair, values) for pair in zip(pattern.args, term.args, strict=True)]
        return None if None in found else [equation for part in found for equation in part or ()]
    wanted = values.get(pattern, pattern)
    if wanted == term:
        return []
    return None if is_call(wanted) or is_call(term) else [Relation(term, "=", wanted)]


def as_power(formula: Expr, variable: Symbol) -> tuple[Expr, Expr, Expr]:
    """The product c*variable^k*rest as (c, k, rest), where c is free of the variable."""
    found = factors(formula)
    free = [factor for factor in found if not any(variable in symbols(part) for part in factor)]
    powers = [factor for factor in found if factor[0] == variable and variable not in symbols(factor[1])]
    rest = [factor for factor in found if factor not in free and factor not in powers]
    return from_factors(free), add(*(k for _, k in powers)), from_factors(rest)


def replaced(goal: Expr, old: Expr, new: Expr) -> Expr:
    """The goal with one object in the place of another."""
    if goal == old:
        return new
    return goal.func(*(replaced(part, old, new) for part in goal.args)) if is_call(goal) else goal


def call(name: str, *arguments: Expr) -> Expr:
    return Function(name)(*arguments)
