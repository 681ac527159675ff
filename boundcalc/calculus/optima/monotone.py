"""The best end of the range, for a formula whose form shows that it is monotone."""

import sympy
from sympy import Expr, Max, Min, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import extremum, factors, symbols
from boundcalc.calculus.balancing.ranges import Range
from boundcalc.calculus.balancing.reading import sign_of
from boundcalc.calculus.evidence.checks import is_positive
from boundcalc.derivation import Context


def best_end(formula: Expr, region: Range, maximum: bool) -> Expr | None:
    """For one real unknown between exact bounds."""
    x = region.unknowns[0]
    if not region.is_interval or any(c.is_order for c in region.constraints):
        return None
    if not (way := _slope(formula, x, region.context)):
        return None
    is_upper = (way > 0) == maximum
    ends = [end.right for end in region.ends(x, "<" if is_upper else ">")]
    return extremum(Min if is_upper else Max, *ends) if ends else None


def _slope(formula: Expr, x: Symbol, context: Context) -> int | None:
    """1 if it never falls as x grows, -1 if it never rises, 0 if it is constant."""

    def common(slopes: list[int | None], way: int = 1) -> int | None:
        found = set(slopes) - {0}
        return way * slope if len(found) == 1 and (slope := found.pop()) else None

    if formula == x or x not in symbols(formula):
        return int(formula == x)
    if formula.func in (sympy.Add, Min, Max, sympy.log, sympy.exp):
        return common([_slope(part, x, context) for part in formula.args])
    if formula.is_Mul:
        moving = [part for part in formula.args if x in symbols(part)]
        if len(moving) > 1 and not all(is_positive(part, context) for part in moving):
            return None
        factor = algebra.multiply(*(part for part in formula.args if part not in moving))
        return common([_slope(part, x, context) for part in moving], sign_of(factor, context))
    if not (formula.is_Pow and is_positive(formula.base, context)):
        return None
    ((base, k),) = factors(formula)
    return _slope(algebra.multiply(k, algebra.log(base)), x, context)
