"""The shortest formula of the same order, in every regime."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Integral, Max, Min, Sum

from boundcalc.calculus.algebra import INFINITE, collected, extremum, factors, outermost
from boundcalc.calculus.evidence.checks import crosscheck, proves
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes.merging import as_case, merge
from boundcalc.calculus.regimes.splitting import by_regime
from boundcalc.calculus.shortening.shortener import Shortener
from boundcalc.calculus.totals.span import with_whole_limits
from boundcalc.derivation import Context, Regime, Relation, Step
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import conditions
from boundcalc.syntax import plain, substitute


def simplify(formula: Expr, context: Context) -> tuple[Regime, ...]:
    """Sums and integrals become closed forms. The value is `oo` where one of them diverges."""

    def compute(regime: Context) -> Iterator[Regime]:
        closed, steps = _closed(formula, regime)
        if closed in INFINITE:
            yield Regime(value=closed, notes=(("diverges",),), steps=tuple(steps))
            return
        shortener = Shortener(regime, splits=True)
        value = shortener.shortest(closed)
        for difference, guess in shortener.unproved.items():
            if value.has(difference):
                raise Undecided(
                    f"{plain(tidy(difference))} seems to have order {plain(tidy(guess))}, but no proof was found"
                )
        crosscheck(formula, value, regime)
        says = "Constant factors do not count, and nothing else can be dropped:"
        steps += shortener.steps or [Step((says,), (Relation(tidy(closed), "~~", tidy(value)),))] * (not steps)
        yield Regime(value=tidy(value), steps=tuple(steps))

    context = with_whole_limits(formula, context)
    needs = _open_conditions(formula, context)
    notes = tuple(("only where it is defined, which needs ", condition) for condition in needs)
    regimes = _as_one(merge(by_regime(compute, context), context), context)
    return tuple(replace(regime, notes=(*regime.notes, *notes)) for regime in regimes)


def _open_conditions(formula: Expr, context: Context) -> list[Relation]:
    """What the formula needs in order to be defined, beyond the assumptions. Raises InputError if one must fail."""
    needs = list(conditions(formula))
    for total in sorted(formula.atoms(Sum, Integral), key=plain):
        (index, low, _), body = outermost(total)
        is_reached = isinstance(total, Sum) and low not in INFINITE
        needs += conditions(substitute(body, {index: low}) if is_reached else body)
    free = (c for c in dict.fromkeys(needs) if c.symbols <= formula.free_symbols and not c.left.has(Sum, Integral))
    unproved = [condition for condition in free if not proves(condition, context)]
    for condition in unproved:
        if proves(condition.negations()[0], context):
            raise InputError(f"the formula is not defined under the assumptions: it needs {plain(condition)}")
    return unproved


def _as_one(regimes: tuple[Regime, ...], context: Context) -> tuple[Regime, ...]:
    """Two powers of the variables, each on one side of a threshold, are their minimum or their maximum."""
    values = [collected(regime.value) for regime in regimes]
    if len(regimes) != 2 or all(map(context.is_constant, regimes[0].when)):
        return regimes
    if all(base.is_Symbol and context.is_constant(k) for value in values for base, k in factors(value)):
        for joined in (extremum(Min, *values), extremum(Max, *values)):
            if all(proves(Relation(r.value, "~~", joined), context.assuming(*r.when)) for r in regimes):
                return (
                    Regime(value=shortest(joined, context), steps=tuple(as_case(r.when, r.steps) for r in regimes)),
                )
    return regimes


def _closed(formula: Expr, context: Context) -> tuple[Expr, list[Step]]:
    if not formula.has(Sum, Integral):
        return formula, []
    from boundcalc.calculus.closure import Closure  # most questions never load it

    closure = Closure(context)
    return closure.closed(formula), closure.steps


def shortest(formula: Expr, context: Context, quick: bool = False) -> Expr:
    """One formula for the whole context, with no numerical check. For formulas without sums or integrals.

    `quick` gives up early on hard proofs, and so may keep a term that could go.
    """
    try:
        return tidy(Shortener(context, quick=quick).shortest(formula))
    except Undecided:
        return tidy(formula)
