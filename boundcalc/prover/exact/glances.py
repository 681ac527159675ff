"""What the normal form shows of an exact relation without any search. It guides the guesses at a repair."""

from collections.abc import Iterator
from contextlib import suppress

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.algebra import exp
from boundcalc.kernel.exact import forms
from boundcalc.kernel.exact.checker import goals_of
from boundcalc.kernel.exact.scope import Fact
from boundcalc.kernel.terms import ONE, Term
from boundcalc.prover.exact import algebraic


def is_evident(relation: Relation, context: Context) -> bool:
    """Whether it evidently holds wherever it is defined."""
    with suppress(Undecided, ZeroDivisionError):
        return goals_of(relation, context)[-1].is_evident
    return False


def gaps(inequality: Relation, context: Context) -> Iterator[Term]:
    """Sums whose sign would settle it: the difference of its sides, and the least value of that in one symbol."""
    with suppress(Undecided, ZeroDivisionError):
        goal = goals_of(inequality, context)[-1]
        gap = forms.expanded(goal.term)
        if gap.is_logarithmic:
            gap = forms.expanded(goal.scope.reduced(Fact(exp(gap) - ONE, goal.signs)).term)
        yield gap
        if len(gap.items) > 2 and (least := algebraic.least_value(goal)) is not None:
            yield forms.expanded(goal.scope.reduced(Fact(least, goal.signs)).term)
