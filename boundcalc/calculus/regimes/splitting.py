"""Split a computation over regimes.

A computation is written as if the context settled every comparison. Where it does not, `sign`, `decide` and
`at_most` interrupt it, and `by_regime` runs it again in each case.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sympy import Expr

from boundcalc import deadline
from boundcalc.calculus.evidence.checks import proves
from boundcalc.derivation import Context, Regime, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.prover import sign_cases

MAX_REGIMES = 200


class Split(Exception):
    """The result depends on which of these cases holds. Together they cover the context."""

    def __init__(self, cases: Iterable[Sequence[Relation]]) -> None:
        self.cases = [tuple(case) for case in cases]


def by_regime(compute: Callable[[Context], Iterable[Regime]], context: Context) -> tuple[Regime, ...]:
    """The results of a computation in all the cases that it asks for, each with its conditions."""
    found: list[Regime] = []
    waiting: list[tuple[Relation, ...]] = [()]
    for _ in range(2 * MAX_REGIMES):
        deadline.check()
        when = waiting.pop()
        narrower = context.assuming(*when)
        try:
            found += [replace(regime, when=(*when, *regime.when)) for regime in list(compute(narrower))]
        except Split as split:
            if any(set(case) <= set(narrower.assumptions) for case in split.cases):
                raise Undecided("a case split does not settle the comparison that it was made for") from None
            waiting += [tuple(dict.fromkeys((*when, *case))) for case in reversed(split.cases)]
        if not waiting:
            return tuple(found)
    raise Undecided(f"the answer has more than {MAX_REGIMES} regimes")


def sign(constant: Expr, context: Context) -> int:
    """The sign of a formula in the parameters."""
    if constant.is_Rational:
        return int(constant.p > 0) - int(constant.p < 0)
    if is_evidently_positive(constant):
        return 1
    cases = sign_cases(constant, context)
    if len({found for _, found in cases}) != 1:
        raise Split(when for when, _ in cases)
    return int(cases[0][1])


def decide(relation: Relation, context: Context) -> bool:
    """Whether a relation holds, or else one of its negations."""
    options = (relation, *relation.negations())
    return _first_true(options, options, context) == relation


def at_most(a: Expr, b: Expr, context: Context) -> bool:
    """True if a <= b, and False if a >= b: for choices in which a tie may go either way."""
    if a.is_Number and b.is_Number:
        return bool(a <= b)
    below = Relation(a, "<=", b)
    return a == b or _first_true((below, Relation(a, ">=", b)), (below, Relation(a, ">", b)), context) == below


def _first_true(options: Sequence[Relation], cases: Sequence[Relation], context: Context) -> Relation:
    for case in cases:
        if case in context.assumptions:
            return case
    for option in options:
        if proves(option, context):
            return option
    raise Split([case] for case in cases)
