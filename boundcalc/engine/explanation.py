"""A derivation as a numbered proof, and the routes that lost."""

from collections.abc import Iterator, Sequence

from sympy import Expr

from boundcalc.calculus.algebra import collected, divide
from boundcalc.calculus.layout import tidy
from boundcalc.derivation import Relation, Sentence, Step
from boundcalc.engine.bounds import Bound, When, joined
from boundcalc.engine.formulas import calls_in, subterms
from boundcalc.engine.library import Library
from boundcalc.engine.library.statements import UPPER
from boundcalc.engine.ranking import is_as_good
from boundcalc.engine.search import Search
from boundcalc.engine.setting import Setting

_NAMES_OF_A_ROUTE = 3


def proof(bounds: Sequence[Bound], result: Relation, library: Library, seen: set[Bound]) -> Iterator[Step]:
    """The steps that lead to the result, without those already `seen`."""
    for bound in bounds:
        for link in bound.ancestry(seen):
            if link.rule is None:
                continue
            name = link.rule.title or f"the rule {link.rule.id}"
            says: Sentence = ("CONJECTURE: " * link.rule.is_conjecture + name[0].upper() + name[1:],)
            if link.choice:
                says += (", at ", Relation(link.choice[0], "~~", tidy(link.choice[1])))
            shown = link.relation
            yield Step((*says, ":"), (Relation(shown.left, shown.op, tidy(shown.right)),), library.citation(link.rule))
    if [(bound.rule is not None, bound.value) for bound in bounds] != [(True, collected(result.right))]:
        yield Step(("Hence, by the best of these:" if len(bounds) > 1 else "Hence:",), (result,))


def definitions(bounds: Sequence[Bound], library: Library) -> Iterator[Step]:
    """What the names in a derivation mean."""
    terms = (term for bound in bounds for link in bound.ancestry() for term in subterms(link.subject))
    for name in dict.fromkeys(term.name for term in terms):
        signature = library.words[name]
        if meaning := signature.meaning:
            yield Step((library.words.formula(signature.signature), f": {meaning}."))


def losing_routes(winners: Sequence[Bound], when: When, search: Search) -> Iterator[Sentence]:
    """For each step that gives a plain rate, the other routes to it and what they lose."""
    setting, used = search.setting, [link for winner in winners for link in winner.ancestry()]
    own_rules = {link.rule for link in used}
    said: set[tuple[Expr, Expr]] = set()
    for link in reversed(used):
        if link.subject.free_symbols & setting.dummies or any(calls_in(link.value)):
            continue
        goal = link.subject, link.side
        for loser in (*search.table.get(goal, ()), *search.lost.get(goal, ())):
            case = joined(when, loser.when)
            if loser.value == 0 or not setting.is_possible(case) or not _is_worse(loser, link, case, setting):
                continue
            value, best = (setting.specialized(bound.value, case) for bound in (loser, link))
            factor = setting.shortened(divide(value, best) if link.side == UPPER else divide(best, value), case)
            value = setting.shortened(value, case)
            if (link.subject, value) not in said:
                said.add((link.subject, value))
                names = [step.rule.id for step in loser.ancestry() if step.rule and step.rule not in own_rules]
                route = ", ".join([*dict.fromkeys(names)][-_NAMES_OF_A_ROUTE:]) or "other premises"
                shown = Relation(link.subject, "<~" if link.side == UPPER else ">~", value)
                yield ("lost by a factor of ", factor, ": ", shown, f" ({route})")


def _is_worse(loser: Bound, winner: Bound, when: When, setting: Setting) -> bool:
    return (
        winner.value != 0
        and is_as_good(winner.value, loser.value, winner.side, when, setting)
        and not is_as_good(loser.value, winner.value, winner.side, when, setting)
    )
