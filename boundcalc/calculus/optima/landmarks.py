"""Places that balancing cannot see, since a part of the formula vanishes there and orders say nothing of it."""

from collections.abc import Iterator
from contextlib import suppress

import sympy
from sympy import Expr, S, Symbol

from boundcalc.calculus.algebra import symbols
from boundcalc.calculus.balancing.isolation import bound_on
from boundcalc.calculus.balancing.ranges import Range
from boundcalc.calculus.evidence.checks import is_positive
from boundcalc.calculus.regimes.splitting import Split
from boundcalc.calculus.signs import is_difference
from boundcalc.derivation import Relation
from boundcalc.errors import InputError


def landmarks(formula: Expr, region: Range) -> list[Expr]:
    """The ends of the range and the zeros of differences and logs, for a continuous formula in one unknown.

    Each is in the range or is a limit of it, as 0 may be.
    """
    x = region.unknowns[0]
    if not region.is_interval or any(c.is_order for c in region.constraints):
        return []
    if formula.has(sympy.floor, sympy.ceiling):
        return []
    zeros = [region.clamped(x, place) for place in _zeros(formula, x, region)]
    ends = [region.clamped(x, end.right) for end in region.constraints]
    return list(dict.fromkeys((*zeros, *ends, *([] if region.ends(x, ">") else [S.Zero]))))


def _zeros(formula: Expr, x: Symbol, region: Range) -> Iterator[Expr]:
    parts = (part for part in sympy.preorder_traversal(formula) if x in symbols(part))
    for part in parts:
        if part.func is sympy.log or is_difference(part):
            with suppress(Split, InputError):
                zero = bound_on(Relation(part, "=", S.Zero), x, region.outer)
                if zero and is_positive(zero.right, region.outer):
                    yield zero.right
