"""Two quantities side by side, regime by regime."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Expr

from boundcalc import prover
from boundcalc.calculus.algebra import collected, divide
from boundcalc.calculus.regimes.conditions import needed, plainest
from boundcalc.derivation import Regime, Relation, Sentence
from boundcalc.engine.bounds import When, joined
from boundcalc.engine.setting import Setting

_VERDICTS = {"<<": "first", "~~": "neither", ">>": "second"}


def compared(firsts: Sequence[Regime], other: Expr, seconds: Sequence[Regime], setting: Setting) -> Iterator[Regime]:
    """The regimes of the first quantity, split so that in each one upper bound is the smaller, or the two agree."""
    for first in firsts:
        for second in seconds:
            when = tuple(condition.map(collected) for condition in joined(first.when, second.when))
            if first.value is None or second.value is None or not setting.is_possible(when):
                continue
            for case, verdict in _orders(collected(first.value), collected(second.value), when, setting):
                bound = Relation(other, "<=" if second.value_is_exact else "<~", second.value)
                notes = (("against ", bound), _verdict(first, second, verdict, case, setting))
                yield replace(
                    first,
                    when=needed(case, setting.context),
                    hypotheses=tuple(dict.fromkeys((*first.hypotheses, *second.hypotheses))),
                    notes=(*first.notes, *notes),
                    steps=(*first.steps, *second.steps),
                    extra={**first.extra, "versus": second.value, "smaller": verdict},
                )


def _orders(a: Expr, b: Expr, when: When, setting: Setting) -> Iterator[tuple[When, str]]:
    """Split by the parameters where they decide, and otherwise by the comparison itself."""
    context = setting.under(when)
    options = [Relation(a, op, b) for op in ("<<", "~~", ">>")]
    for option in options:
        cases = prover.cases(option, context)
        if len(cases) > 1 and not any(set(case.when) <= set(when) for case in cases):
            for case in cases:
                yield from _orders(a, b, joined(when, case.when), setting)
            return
        if cases[0].holds:
            yield when, _VERDICTS[option.op]
            return
    for option in options:
        if not prover.contradictory(context.assuming(option)):
            yield joined(when, (plainest(option, context),)), _VERDICTS[option.op]


def _verdict(first: Regime, second: Regime, smaller: str, when: When, setting: Setting) -> Sentence:
    if smaller == "neither":
        return ("the two upper bounds have the same order",)
    better, worse = (first, second) if smaller == "first" else (second, first)
    ratio = setting.specialized(divide(collected(worse.value), collected(better.value)), when)
    factor = setting.shortened(ratio, when)
    is_certain = worse.lower is not None and setting.holds(Relation(better.value, "<<", worse.lower), when)
    ending = "; so is the quantity, by the other's lower bound" if is_certain else "; this compares the bounds alone"
    return (f"the {smaller} upper bound is smaller, by a factor of ", factor, ending)
