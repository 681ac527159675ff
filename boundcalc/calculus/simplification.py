"""The shortest formula of the same order, in every regime."""

from collections.abc import Iterator

from sympy import Expr, Integral, S, Sum

from boundcalc.calculus.algebra import collected
from boundcalc.calculus.crosscheck import crosscheck
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes import by_regime, merge
from boundcalc.calculus.shortening import Shortener
from boundcalc.calculus.span import with_whole_limits
from boundcalc.derivation import Context, Regime, Step
from boundcalc.errors import Undecided


def simplify(formula: Expr, context: Context) -> tuple[Regime, ...]:
    """Sums and integrals become closed forms. The value is `oo` where one of them diverges."""

    def compute(regime: Context) -> Iterator[Regime]:
        closed, steps = _closed(collected(formula), regime)
        if closed in (S.Infinity, S.NegativeInfinity):
            yield Regime(value=closed, notes=(("diverges",),), steps=tuple(steps))
            return
        shortener = Shortener(regime, splits=True)
        value = shortener.shortest(closed)
        crosscheck(formula, value, regime)
        yield Regime(value=tidy(value), steps=(*steps, *shortener.steps))

    context = with_whole_limits(formula, context)
    return merge(by_regime(compute, context), context)


def _closed(formula: Expr, context: Context) -> tuple[Expr, list[Step]]:
    if not formula.has(Sum, Integral):
        return formula, []
    from boundcalc.calculus.closure import Closure  # most questions never load it

    closure = Closure(context)
    return closure.of(formula), closure.steps


def shortest(formula: Expr, context: Context) -> Expr:
    """One formula for the whole context, with no numerical check. For formulas without sums or integrals."""
    try:
        return tidy(Shortener(context).shortest(formula))
    except Undecided:
        return tidy(formula)
