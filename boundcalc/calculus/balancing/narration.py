"""The steps of a balancing argument, in the words of a textbook."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from sympy import Expr, Symbol

from boundcalc.calculus.balancing.elimination import Elimination
from boundcalc.calculus.balancing.monomials import Monomial
from boundcalc.calculus.balancing.writing import displayed
from boundcalc.calculus.layout import tidy
from boundcalc.derivation import Context, LazySteps, Op, Relation, Sentence, Step, listed


def in_turn(*parts: Iterable[Step]) -> LazySteps:
    """One argument after another. Generators among them run when the steps are first read."""
    return LazySteps(lambda: chain(*parts))


def point(at: Mapping[Symbol, Expr], op: Op = "~~") -> Sentence:
    return listed((Relation(x, op, value) for x, value in at.items()), ", ")


def eliminations(rounds: Sequence[Elimination], maximum: bool, context: Context) -> Iterator[Step]:
    def shown(term: Monomial) -> Expr:
        return displayed(term**-1 if maximum else term, context)

    for done in rounds:
        for meeting in done.meetings:
            place = Relation(done.x, "~~", displayed(meeting.place, context))
            says: Sentence
            if any(term.shapes("growth") for term in meeting.terms):
                says = ("Taking logarithms, the exponential is balanced at ",) if meeting.terms[1:] else ()
                says = (*(says or ("The exponential is best at the end of the range, ",)), place, ".")
                yield Step(says)
                continue
            if len(meeting.terms) == 1:
                says = ("The term ", shown(meeting.terms[0]), " is best at the end of the range, ", place)
            else:
                up, down = map(shown, meeting.terms[::-1] if maximum else meeting.terms)
                says = ("The term ", up, " rises with ", done.x, " and ", down, " falls. They balance at ", place)
            yield Step((*says, ", which gives ", shown(meeting.height), "."))


def thresholds(x: Symbol, left: Expr, right: Expr, places: Sequence[Expr]) -> Iterator[Step]:
    if places:
        says = ("Balancing the terms of ", tidy(left), " against those of ", tidy(right), " suggests a flip at ")
        yield Step((*says, *listed(Relation(x, "~~", place) for place in places), "."))


def gap(bounds: Sequence[Relation], claim: Relation) -> Iterator[Step]:
    yield Step(("Indeed, for ", *listed(bounds), ",") if bounds else ("Throughout,",), (claim.map(tidy),))
