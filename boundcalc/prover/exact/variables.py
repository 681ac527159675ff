"""Moves that leave fewer or plainer variables."""

from collections.abc import Iterator
from itertools import combinations, permutations

from gmpy2 import mpq

from boundcalc.kernel import algebra, signs
from boundcalc.kernel.algebra import product, quotient
from boundcalc.kernel.exact import boxes, forms, rules
from boundcalc.kernel.exact.scope import Fact, Goal
from boundcalc.kernel.signs import ANY, NONNEGATIVE, NONPOSITIVE, POSITIVE
from boundcalc.kernel.terms import ONE, UNIT, Atom, Term
from boundcalc.prover.exact import shapes
from boundcalc.prover.exact.move import Move
from boundcalc.prover.exact.roots import grouped, roots
from boundcalc.prover.exact.samples import Samples

MAX_REDUCTIONS = 24


def without_bystanders(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Forget the symbols that the goal does not mention, after drawing what their facts say of the others."""
    linked = set(goal.term.symbols)
    for _ in goal.scope.facts:
        linked.update(*(term.symbols for term, _ in goal.scope.facts if term.symbols & linked))
    if linked != goal.symbols and any(samples):
        yield Move(rules.Forget(tuple(shapes.in_order(linked))), final=True)
    if not (bystanders := goal.symbols - goal.term.symbols):
        return
    yield Move(rules.Forget(tuple(shapes.in_order(goal.term.symbols))))
    for y in shapes.in_order(bystanders):
        own = [fact for fact in goal.scope.facts if y in fact.term.symbols and fact.signs in (POSITIVE, NONNEGATIVE)]
        for (first, _), (second, _) in permutations(own, 2):
            for root in roots(second, y):
                fact = Fact(forms.substituted(first, y, root), NONNEGATIVE)
                if fact.term.symbols & goal.term.symbols and not goal.scope.shows(fact) and samples.allow(fact):
                    yield Move(rules.Have(*fact))
                    return


def reductions(goal: Goal) -> Iterator[Move]:
    """Changes of variable after which the goal has fewer symbols, or fewer inside its transcendental parts."""
    before = _count(goal.term)
    for definition in list(dict.fromkeys(_combinations(goal.term)))[:MAX_REDUCTIONS]:
        possible = goal.scope.signs(definition)
        new = shapes.fresh(goal, next(s for s in (POSITIVE, NONNEGATIVE, ANY) if signs.within(possible, s)))
        for old in sorted(shapes.in_order(definition.symbols), key=lambda x: x.is_integer):
            if len(found := roots(definition - new.term, old)) == 1 and shapes.is_algebraic(
                found[0]
            ) >= shapes.is_algebraic(definition):
                term = goal.scope.reduced(Fact(forms.substituted(goal.term, old, found[0]), goal.signs)).term
                if _count(term) < before:
                    yield Move(rules.Change(old, new, definition, found[0]))
                    return


def _count(term: Term) -> tuple[int, int]:
    inside = frozenset().union(*(atom.symbols for atom in shapes.of_kind(term, *shapes.TRANSCENDENTAL)))
    return len(term.symbols), len(inside)


def _combinations(term: Term) -> Iterator[Term]:
    """Combinations of symbols that the term may depend on only as a whole."""
    found = [atom.inner[0] for atom in shapes.of_kind(term, "exp")]
    for part in (term, *(atom.term for atom in shapes.of_kind(term, "sum"))):
        by_cofactor = grouped(part, lambda atom: atom.kind != "log")
        found += [
            algebra.exp(logs.varying.scaled(1 / logs.items[-1][1]))
            for logs in by_cofactor.values()
            if all(m.is_log for m, _ in logs.varying.items)
        ]
    for atom in shapes.of_kind(term, "sum"):
        first, *rest = (monomial.term for monomial, _ in atom.term.items)
        found += [quotient(other, first) for other in rest[:2]]
    for x, y in combinations(shapes.in_order(term.symbols), 2):
        found += [quotient(x.term, y.term), product(x.term, y.term)]
        if ANY in (x.signs, y.signs):
            found += [x.term - y.term]
    return (part for part in found if len(part.symbols) > 1 and shapes.is_algebraic(part))


def whole_cases(goal: Goal) -> Iterator[Move]:
    """Take the least value of a whole number apart from the rest."""
    for x in shapes.in_order(goal.term.symbols):
        if x.is_integer:
            low = boxes.ends(goal.scope, x)[0]
            least = algebra.floor(Term.constant(mpq(0) if low is None else low))
            if low is None or least.offset == low:
                yield Move(
                    rules.Split(x.term - least, (NONPOSITIVE, POSITIVE)), cost=0 if len(goal.symbols) == 1 else 3
                )
    for x, y in combinations(shapes.in_order(goal.term.symbols), 2):
        if x.is_integer and y.is_integer and goal.scope.signs(x.term - y.term) not in signs.EACH:
            yield Move(rules.Split(x.term - y.term, signs.EACH), cost=3)


def shifts(goal: Goal) -> Iterator[Move]:
    """Measure a symbol from its bound, or pass to its logarithm or exponential."""
    for x in shapes.in_order(goal.term.symbols):
        if shapes.is_algebraic(goal.term):
            yield from _from_bound(goal, x)
        elif len(goal.term.symbols) == 1:
            new = shapes.fresh(goal, POSITIVE)
            if x.monomial in [atom.args[0] for atom in shapes.of_kind(goal.term, "exp")]:
                yield Move(rules.Change(x, new, algebra.exp(x.term), algebra.log(new.term)), cost=4)
            if any(shapes.of_kind(atom.inner[0], "log") for atom in shapes.of_kind(goal.term, "log")):
                new = shapes.fresh(goal, POSITIVE if goal.scope.signs(algebra.log(x.term)) == POSITIVE else ANY)
                yield Move(rules.Change(x, new, algebra.log(x.term), algebra.exp(new.term)), cost=4)


def _from_bound(goal: Goal, x: Atom) -> Iterator[Move]:
    for term, allowed in goal.scope.facts:
        groups = grouped(term, lambda atom: x in atom.symbols)
        if allowed in (POSITIVE, NONNEGATIVE) and set(groups) == {UNIT, x.monomial}:
            bound, new = -quotient(groups[UNIT], groups[x.monomial]), shapes.fresh(goal, allowed)
            if groups[x.monomial].signs == POSITIVE and signs.within(bound.signs, NONNEGATIVE):
                yield Move(rules.Change(x, new, x.term - bound, bound + new.term), cost=0, final=True)
            elif x.signs == bound.signs == POSITIVE:
                yield Move(rules.Change(x, new, quotient(bound, x.term) - ONE, quotient(bound, ONE + new.term)), cost=2)
