"""What exact bounds need to know of a function on a range: that it is defined, its limits, and its trend."""

from contextlib import suppress

import sympy
from sympy import Expr, Max, Min, S

from boundcalc.calculus.algebra import (
    INFINITE,
    add,
    derivative,
    expand,
    multiply,
    negate,
    symbols,
    terms,
)
from boundcalc.calculus.evidence.checks import proves
from boundcalc.calculus.shortening.guesses import with_logs_joined
from boundcalc.calculus.totals.span import Irregular, Span
from boundcalc.derivation import Context, Relation
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import conditions
from boundcalc.prover import holds


def is_defined(f: Expr, span: Span) -> bool:
    return all(holds(condition, span.interior) for condition in conditions(f))


def limit(primitive: Expr, end: Expr, span: Span) -> Expr:
    """The value at an end. At an open one, every term with x must tend to 0 or to a value that it takes there."""
    if not (end in INFINITE or (end is S.Zero and span.x.is_positive)):
        return value_at(primitive, end, span)
    x = sympy.Symbol(span.x.name, positive=True)
    exact = tuple(r for r in span.context.assumptions if not r.is_order)
    others = frozenset().union(symbols(primitive), *(r.symbols for r in exact)) - {span.x}
    near = Context((*exact, Relation(x, "<<" if end is S.Zero else ">>", S.One)), others)
    result = []
    for term in terms(with_logs_joined(expand(primitive))):
        moving = span.at(span.separate(term)[1], negate(x) if end is S.NegativeInfinity else x)
        if not span.varies(term):
            result.append(term)
        elif not proves(Relation(sympy.Abs(moving, evaluate=False), "<<", S.One), near):
            if end is not S.Zero:
                raise Irregular
            result.append(value_at(term, end, span))
    return add(*result)


def value_at(formula: Expr, point: Expr, span: Span) -> Expr:
    try:
        value = span.at(formula, point)
    except InputError:
        raise Irregular from None
    if not all(holds(condition, span.context) for condition in conditions(value)):
        raise Irregular
    return value


def trend(f: Expr, span: Span) -> int:
    """1 if it is proved not to decrease on the range, and -1 if not to increase."""
    if f.func in (Min, Max):
        trends = {trend(part, span) for part in f.args if span.varies(part)}
        if len(trends) != 1:
            raise Irregular
        return trends.pop()
    if f.is_Pow and not span.varies(f.exp) and not f.base.is_Symbol and span.is_nonnegative(f.base):
        for way in (1, -1):
            if span.is_nonnegative(multiply(sympy.Integer(way), f.exp)):
                return way * trend(f.base, span)
    slope = slope_of(f, span)
    for prove in (proves, _is_true):
        for way in (-1, 1):
            if prove(Relation(multiply(sympy.Integer(way), slope), ">=", S.Zero), span.inside):
                return way
    raise Irregular


def slope_of(f: Expr, span: Span) -> Expr:
    try:
        return derivative(f, span.x)
    except Undecided:
        raise Irregular from None


def end_value(f: Expr, end: Expr, span: Span) -> Expr | None:
    with suppress(Irregular):
        return limit(f, end, span)
    return None


def _is_true(relation: Relation, context: Context) -> bool:
    from boundcalc.prover.exact import certify  # slow to load, and rarely needed

    return certify(relation, context) is not None
