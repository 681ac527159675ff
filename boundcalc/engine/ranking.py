"""Which of two bounds is the better. A mistake here could cost a route, but could never make an answer false."""

from functools import lru_cache
from itertools import product
from typing import Literal

from sympy import Expr, S

from boundcalc.calculus.algebra import add, coefficient, factors, from_factors, multiply, power, terms
from boundcalc.derivation import Relation
from boundcalc.engine.bounds import Bound, When
from boundcalc.engine.formulas import calls_in
from boundcalc.engine.library.statements import UPPER, Side
from boundcalc.engine.setting import Setting

Sense = Literal["in order", "exactly", "strictly"]

_MAX_TERMS = 12


def is_as_good(a: Expr, b: Expr, side: Side, when: When, setting: Setting, sense: Sense = "in order") -> bool:
    a, b = setting.specialized(a, when), setting.specialized(b, when)
    if any(calls_in(a)) or any(calls_in(b)):
        return a == b and sense != "strictly"
    small, large = (a, b) if side == UPPER else (b, a)
    if sense == "exactly" or setting.constants_matter:
        return setting.holds(Relation(small, "<=", large), when, quick=not setting.constants_matter)
    if sense == "strictly":
        return setting.holds(Relation(small, "<<", large), when, quick=True)
    # Term by term, the questions are easier and recur.
    larges = _orders(large)
    return all(
        part in larges
        or any(setting.holds(Relation(part, "<~", other), when, quick=True) for other in larges)
        or (len(larges) > 1 and setting.holds(Relation(part, "<~", add(*larges)), when, quick=True))
        for part in _orders(small)
    )


def supersedes(a: Bound, b: Bound, setting: Setting) -> bool:
    """Whether `b` is of no use to whoever has `a`."""
    if not (a.assumes <= b.assumes and all(setting.truth(condition, b.when) for condition in a.when)):
        return False
    if a.value == b.value:
        return a.is_exact >= b.is_exact
    if b.is_exact and not a.is_exact:
        return is_as_good(a.value, b.value, a.side, b.when, setting, "strictly")
    if not is_as_good(a.value, b.value, a.side, b.when, setting):
        return False
    return not b.is_exact or not is_as_good(b.value, a.value, a.side, b.when, setting, "exactly")


def pruned(formula: Expr, when: When, setting: Setting) -> Expr:
    """An upper bound without the terms that another dominates. Proofs about two terms are quicker than about all."""
    kept = list(_orders(formula))
    if not formula.is_Add or not all(setting.holds(Relation(part, ">=", S.Zero), when, quick=True) for part in kept):
        return formula
    for part in tuple(kept):
        if any(setting.holds(Relation(part, "<~", other), when, quick=True) for other in kept if other != part):
            kept.remove(part)
    return add(*kept)


@lru_cache(maxsize=4096)
def _orders(formula: Expr) -> tuple[Expr, ...]:
    """Terms whose sum has the order of the formula: `(2*a + b)^2/n` gives a^2/n and b^2/n."""
    if formula == 0 or any(coefficient(term)[0] < 0 for term in terms(formula)):
        return (formula,)
    found: list[Expr] = []
    for term in terms(formula):
        choices = [
            [power(part, k) for part in _orders(base)]
            if base.is_Add and k.is_Rational and k > 0
            else [from_factors([(base, k)])]
            for base, k in factors(term)
            if not (base.is_Rational and k.is_Rational)
        ]
        found += [multiply(S.One, *choice) for choice in product(*choices)]
    return tuple(dict.fromkeys(found)) if len(found) <= _MAX_TERMS else (formula,)
