"""Join regimes whose results agree, and simplify their conditions."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

from sympy import Expr, S

from boundcalc import deadline
from boundcalc.calculus.algebra import collected
from boundcalc.calculus.evidence.checks import proves
from boundcalc.calculus.regimes import conditions
from boundcalc.derivation import Context, Regime, Relation, Step, listed


def merge(regimes: Iterable[Regime], context: Context) -> tuple[Regime, ...]:
    """The same results in fewer regimes, which cover what the given ones cover."""
    found = [replace(r, when=tuple(conditions.plainest(c, context) for c in r.when)) for r in regimes]
    apart: set[tuple[conditions.When, conditions.When]] = set()
    # Regimes with the same formula go first: that takes no proof, and leaves the boundaries to their neighbours.
    while pairs := [
        (i, j)
        for i, j in combinations(range(len(found)), 2)
        if (found[i].when, found[j].when) not in apart and conditions.neighbours(found[i].when, found[j].when)
    ]:
        deadline.check()
        i, j = min(
            pairs, key=lambda pair: (_is_torn(found[pair[0]], found[pair[1]]), _differ(*map(found.__getitem__, pair)))
        )
        if joined := _join(found[i], found[j], context):
            found[i] = joined
            del found[j]
        else:
            apart.add((found[i].when, found[j].when))
    return tuple(replace(regime, when=conditions.needed(regime.when, context)) for regime in found)


def _differ(first: Regime, second: Regime) -> bool:
    return bool((first.value, first.lower) != (second.value, second.lower))


def _is_torn(first: Regime, second: Regime) -> bool:
    """Whether their union would leave out a boundary, as `w != 2` does."""
    return any(c.op == "!=" for _, _, either in conditions.neighbours(first.when, second.when) for c in either)


def _join(first: Regime, second: Regime, context: Context) -> Regime | None:
    if (when := conditions.union(first.when, second.when, context)) is None:
        return None
    # A formula from the inside of a region is likelier to extend to its boundary than the other way round.
    pair = sorted((first, second), key=lambda regime: sum(c.op in ("=", "~~") for c in regime.when))
    for kept, other in (pair, pair[::-1]):
        if _extends(kept, other, context.assuming(*other.when)):
            return replace(kept, when=when, steps=_steps(first, second, kept))
    return None


def _extends(kept: Regime, other: Regime, context: Context) -> bool:
    """Whether all that `kept` says is true in the regime of `other` too."""

    def agree(a: Expr | None, b: Expr | None, exactly: bool = False) -> bool:
        if a is None or b is None or a.has(S.Infinity) or b.has(S.Infinity):
            return bool(a == b)
        return collected(a) == collected(b) or proves(Relation(a, "=" if exactly else "~~", b), context)

    return (
        _form(kept) == _form(other)
        and agree(kept.value, other.value, kept.value_is_exact)
        and agree(kept.lower, other.lower, kept.lower_is_exact)
        and all(agree(place, other.at[symbol]) for symbol, place in kept.at.items())
    )


def _form(regime: Regime) -> object:
    """What a regime says apart from its value, wherever that is repeated, and the other formulas that may vary."""

    def masked(part: object) -> object:
        if isinstance(part, Relation):
            return masked((part.left, part.op, part.right))
        if isinstance(part, tuple | list):
            return [masked(item) for item in part]
        return None if isinstance(part, Expr) and part in (regime.value, regime.lower, *regime.at.values()) else part

    flags = (regime.value_is_exact, regime.lower_is_exact, set(regime.hypotheses), set(regime.at))
    return flags, masked(regime.notes), masked(list(regime.extra.items()))


def _steps(first: Regime, second: Regime, kept: Regime) -> tuple[Step, ...]:
    """The steps that they share, then those of each case."""
    shared = 0
    while shared < min(len(first.steps), len(second.steps)) and first.steps[shared] == second.steps[shared]:
        shared += 1
    cases = []
    for regime in (first, second):
        steps = tuple(regime.steps)[shared:]
        if regime.value is not None and kept.value is not None and regime.value != kept.value:
            steps += (Step(("Here the two formulas agree.",), (Relation(regime.value, "~~", kept.value),)),)
        if steps:
            cases.append(as_case(regime.when, steps))
    return (*tuple(first.steps)[:shared], *cases)


def as_case(when: conditions.When, steps: Iterable[Step]) -> Step:
    return Step(("Suppose that ", *listed(when), "."), substeps=tuple(steps))
