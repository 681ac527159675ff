"""The sample size at which an upper bound falls below a target."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Integer, Symbol

from boundcalc import calculus, deadline
from boundcalc.calculus.algebra import collected, substitute
from boundcalc.derivation import Context, Regime, Relation, Sentence
from boundcalc.engine.bounds import listed
from boundcalc.engine.evaluation import Point, is_met
from boundcalc.errors import InputError, Undecided

MAX_SAMPLE_BITS = 200


def with_sample_size(regime: Regime, target: Expr, n: Symbol, context: Context, point: Point) -> Regime:
    """The regime, with the order of the least n that will do, and the number itself where constants are known."""
    if regime.value is None:
        return regime
    known = context.assuming(*regime.when)
    on_n = tuple(a for a in known.assumptions if n in a.symbols)
    known = replace(known, assumptions=tuple(a for a in known.assumptions if a not in on_n))
    found = list(_thresholds(Relation(collected(regime.value), "<~", target), n, known))
    notes: list[Sentence] = []
    for size, when in found:
        where = (", where ", *listed(when)) if when else ()
        notes.append(("it falls to the order of ", target, " once ", Relation(n, ">~", size), *where))
    if not found:
        notes.append(("no sample size was found from which on this bound is at most of the order of ", target))
    extra = {"sample_size": [{"when": list(when), "value": size} for size, when in found]}
    if regime.value_is_exact and (least := _least(Relation(regime.value, "<=", target), on_n, n, point)):
        notes.append(("at the given values it is at most ", target, f" for {n} = {least}"))
        return replace(regime, notes=(*regime.notes, *notes), extra={**regime.extra, **extra, "least_n": least})
    return replace(regime, notes=(*regime.notes, *notes), extra={**regime.extra, **extra})


def _thresholds(claim: Relation, n: Symbol, context: Context) -> Iterator[tuple[Expr, tuple[Relation, ...]]]:
    if n not in claim.symbols:
        return
    try:
        regimes = calculus.solve(claim, n, context)
    except (Undecided, InputError):
        return
    yield from ((r.value, r.when) for r in regimes if r.value is not None and r.extra.get("side") == "above")


def _least(claim: Relation, conditions: tuple[Relation, ...], n: Symbol, point: Point) -> int | None:
    """By doubling and bisection. The claim and the exact conditions are proved at the number that is returned."""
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
    there = {**point, n: Integer(high)}
    return high if all(is_met(condition, there) for condition in conditions if not condition.is_order) else None
