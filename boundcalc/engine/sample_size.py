"""The sample size at which an upper bound falls below a target."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Integer, Min, Symbol

from boundcalc import calculus, deadline
from boundcalc.calculus.algebra import collected, extremum, substitute
from boundcalc.derivation import Context, Regime, Relation, Sentence, listed
from boundcalc.engine.evaluation import Point, is_met, rounded, true_bound
from boundcalc.engine.formulas import symbol
from boundcalc.engine.library.statements import UPPER
from boundcalc.engine.problem import Problem
from boundcalc.errors import InputError, Undecided

MAX_SAMPLE_BITS = 200


def with_sample_size(regime: Regime, target: Expr, problem: Problem, point: Point) -> Regime:
    """The regime, with the order of the least n that will do, and the number itself where constants are known."""
    if regime.value is None:
        return regime
    n, context = problem.shared[symbol("n")], problem.context.assuming(*regime.when)
    known = replace(context, assumptions=tuple(a for a in context.assumptions if n not in a.symbols))
    # The trivial branch of a minimum has the order of any constant target, without falling below it.
    value = collected(regime.value)
    falling = [branch for branch in value.args if branch.has(n)] if isinstance(value, Min) else []
    found = list(_thresholds(Relation(extremum(Min, *falling) if falling else value, "<~", target), n, known))
    notes: list[Sentence] = []
    for size, when in found:
        where = (", where ", *listed(when)) if when else ()
        notes.append(("it falls to the order of ", target, " once ", Relation(n, ">~", size), *where))
    if not found:
        notes.append(("no sample size was found from which on this bound is at most of the order of ", target))
    extra = {**regime.extra, "sample_size": [{"when": list(when), "value": size} for size, when in found]}
    least = _least(Relation(regime.value, "<=", target), n, point) if regime.value_is_exact else None
    if least and _is_confirmed(target, context, problem, {**point, n: Integer(least)}):
        notes.append(("at the given values it is at most ", target, f" for {n} = {least}"))
        extra["least_n"] = least
    return replace(regime, notes=(*regime.notes, *notes), extra=extra)


def _is_confirmed(target: Expr, context: Context, problem: Problem, point: Point) -> bool:
    """Whether the point lies in the regime, and the bound holds there and not only for large n."""
    if not all(is_met(assumption, point) for assumption in context.assumptions if not assumption.is_order):
        return False
    bound, level = true_bound(problem, problem.subjects[0], point, UPPER), rounded(substitute(target, point), UPPER)
    return bound is not None and level is not None and bound.value <= level


def _thresholds(claim: Relation, n: Symbol, context: Context) -> Iterator[tuple[Expr, tuple[Relation, ...]]]:
    if n not in claim.symbols:
        return
    try:
        regimes = calculus.solve(claim, n, context)
    except (Undecided, InputError):
        return
    yield from ((r.value, r.when) for r in regimes if r.value is not None and r.extra.get("side") == "above")


def _least(claim: Relation, n: Symbol, point: Point) -> int | None:
    """By doubling and bisection."""
    if not claim.symbols - {n} <= point.keys():
        return None
    claim = claim.map(lambda side: substitute(side, point))

    def suffices(size: int) -> bool:
        deadline.check()
        try:
            return bool(is_met(claim, {n: Integer(size)}))
        except InputError:
            return False

    high = next((1 << bits for bits in range(MAX_SAMPLE_BITS) if suffices(1 << bits)), None)
    if high is None:
        return None
    low = high // 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if suffices(middle) else (middle, high)
    return high
