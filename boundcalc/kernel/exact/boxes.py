"""Positivity on a bounded box, by bisection and ball arithmetic."""

from collections.abc import Sequence

from flint import arb

from boundcalc import deadline
from boundcalc.kernel.exact import calculus
from boundcalc.kernel.exact.enclosures import Ball, ball, ball_signs, constant_sign, enclose, precision
from boundcalc.kernel.exact.scope import Goal, Scope
from boundcalc.kernel.scalars import ZERO, Scalar
from boundcalc.kernel.signs import NEGATIVE, NONZERO, POSITIVE
from boundcalc.kernel.terms import Atom, Term

MAX_BOXES = 20_000


def ends(scope: Scope, x: Atom) -> tuple[Scalar | None, Scalar | None]:
    """The best constant bounds that the facts give for a symbol, None where there is none."""
    best = {POSITIVE: None if scope.atom_signs(x) & NEGATIVE else ZERO}
    best[NEGATIVE] = None if scope.atom_signs(x) & POSITIVE else ZERO
    for term, allowed in scope.facts:
        if allowed != NONZERO and len(term.varying.items) == 1 and term.items[-1][0].lone is x:
            slope = term.items[-1][1]
            side, end = constant_sign(slope), -term.offset / slope
            if best[side] is None or constant_sign(end - best[side]) == side:
                best[side] = end
    return best[POSITIVE], best[NEGATIVE]


def is_positive(goal: Goal, budget: int = MAX_BOXES) -> bool:
    """Whether the goal's term is shown to be positive throughout its scope."""
    symbols = sorted(goal.term.symbols, key=str)
    bounds = [ends(goal.scope, x) for x in symbols]
    if any(end is None for pair in bounds for end in pair):
        return False
    facts = [fact for fact in goal.scope.facts if fact.term.symbols <= goal.term.symbols]
    with precision():
        pending = [([(ball(low).lower(), ball(high).upper()) for low, high in bounds], 0)]
        for _ in range(budget):
            deadline.check()
            box, depth = pending.pop()
            values = {x: low.union(high) for x, (low, high) in zip(symbols, box, strict=True)}
            outside = any(not ball_signs(enclose(term, values)) & allowed for term, allowed in facts)
            if not (outside or _is_positive_on(goal.term, symbols, values)):
                if not symbols or depth > 150:
                    return False
                low, high = box[i := depth % len(box)]
                middle = ((low * high).sqrt() if 0 < 4 * low < high else (low + high) / 2).mid()
                pending += [([*box[:i], half, *box[i + 1 :]], depth + 1) for half in ((low, middle), (middle, high))]
            if not pending:
                return True
    return False


def _is_positive_on(term: Term, symbols: Sequence[Atom], values: dict[Atom, Ball]) -> bool:
    direct = enclose(term, values)
    if direct > 0 or not (direct.is_finite() and all(calculus.is_smooth(term, x) for x in symbols)):
        return bool(direct > 0)
    spread = sum(enclose(calculus.derivative(term, x), values) * arb(0, values[x].rad()) for x in symbols)
    return bool(enclose(term, {x: values[x].mid() for x in symbols}) + spread > 0)  # the mean value theorem
