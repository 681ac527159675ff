"""A derivation as a numbered proof, and the routes that lost."""

from collections.abc import Iterator, Sequence

from sympy import Expr

from boundcalc.calculus.algebra import collected, divide
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.simplification import shortest
from boundcalc.derivation import Relation, Sentence, Step
from boundcalc.engine.bounds import Bound, When, joined
from boundcalc.engine.formulas import calls_in
from boundcalc.engine.library import Library
from boundcalc.engine.library.statements import UPPER
from boundcalc.engine.search import Search

_NAMES_OF_A_ROUTE = 3


def proof(bounds: Sequence[Bound], result: Relation, library: Library, seen: set[Bound]) -> Iterator[Step]:
    """The steps that lead to the result, without those already `seen`."""
    for bound in bounds:
        for link in bound.ancestry(seen):
            if link.rule is None:
                continue
            name = link.rule.title or f"the rule {link.rule.id}"
            says: Sentence = (f"By {'CONJECTURE: ' * link.rule.is_conjecture}{name}",)
            if link.choice:
                says += (", at ", Relation(link.choice[0], "~~", tidy(link.choice[1])))
            shown = link.relation
            yield Step((*says, ":"), (Relation(shown.left, shown.op, tidy(shown.right)),), library.citation(link.rule))
    if [(bound.rule is not None, bound.value) for bound in bounds] != [(True, collected(result.right))]:
        yield Step(("Hence, by the best of these:" if len(bounds) > 1 else "Hence:",), (result,))


def losing_routes(winners: Sequence[Bound], when: When, search: Search) -> Iterator[Sentence]:
    """For each step that gives a plain rate, the other routes to it and what they lose."""
    setting, used = search.setting, [link for winner in winners for link in winner.ancestry()]
    own_rules = {link.rule for link in used}
    for link in {(link.subject, link.side): link for link in reversed(used)}.values():
        if link.subject.free_symbols & setting.dummies or any(calls_in(link.value)):
            continue
        goal, seen = (link.subject, link.side), set[Expr]()
        for loser in (*search.table.get(goal, ()), *search.lost.get(goal, ())):
            case = joined(when, loser.when)
            if loser in used or not setting.is_possible(case):
                continue
            value, best = (setting.specialized(bound.value, case) for bound in (loser, link))
            ratio = divide(value, best) if link.side == UPPER else divide(best, value) if value != 0 else None
            value, factor = (
                shortest(value, setting.under(case)),
                shortest(ratio, setting.under(case)) if ratio else None,
            )
            if value in seen or factor is None or setting.is_as_good(loser.value, link.value, link.side, case):
                continue
            seen.add(value)
            names = [step.rule.id for step in loser.ancestry() if step.rule and step.rule not in own_rules]
            route = ", ".join([*dict.fromkeys(names)][-_NAMES_OF_A_ROUTE:]) or "other premises"
            shown = Relation(link.subject, "<~" if link.side == UPPER else ">~", value)
            yield (f"lost, by way of {route}: ", shown, ", by a factor of ", factor)
