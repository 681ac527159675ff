"""Moves that leave fewer or plainer variables."""

from collections.abc import Iterator
from itertools import combinations, islice, permutations

from gmpy2 import mpq

from boundcalc.kernel import algebra, signs
from boundcalc.kernel.algebra import product, quotient
from boundcalc.kernel.exact import boxes, forms, rules
from boundcalc.kernel.exact.forms import grouped
from boundcalc.kernel.exact.scope import Fact, Goal, requirements
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from boundcalc.kernel.terms import ONE, UNIT, Atom, Term
from boundcalc.prover.exact import shapes
from boundcalc.prover.exact.move import Move, tentative
from boundcalc.prover.exact.roots import roots
from boundcalc.prover.exact.samples import Samples

MAX_REDUCTIONS = 24


@tentative
def without_bystanders(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Forget the symbols that the goal does not mention, after drawing what their facts say of the others."""
    linked = set(goal.term.symbols)
    for _ in goal.scope.facts:
        linked.update(*(term.symbols for term, _ in goal.scope.facts if term.symbols & linked))
    if linked != goal.symbols:
        yield Move(rules.Forget(tuple(shapes.in_order(linked))), cost=0, final=True)
    if not (bystanders := goal.symbols - goal.term.symbols):
        return
    yield Move(rules.Forget(tuple(shapes.in_order(goal.term.symbols))), cost=0)
    for y in shapes.in_order(bystanders):
        own = [fact for fact in goal.scope.facts if y in fact.term.symbols and fact.signs in (POSITIVE, NONNEGATIVE)]
        for (first, _), (second, _) in permutations(own, 2):
            for root in roots(second, y):
                fact = Fact(forms.substituted(first, y, root), NONNEGATIVE)
                if fact.term.symbols & goal.term.symbols and not goal.scope.shows(fact) and samples.allow(fact):
                    yield Move(rules.Have(*fact))
                    return


def contradictions(goal: Goal) -> Iterator[Move]:
    """Show that a fact fails given the others, the latest first."""
    for term, allowed in reversed(goal.scope.facts):
        yield Move(rules.Absurd(term, allowed))


@tentative
def reductions(goal: Goal) -> Iterator[Move]:
    """Changes of variable after which the goal has fewer symbols, or is shorter with fewer in its exponents."""
    for x in shapes.in_order(goal.term.symbols):
        if len(goal.term.symbols) > 2 and goal.scope.atom_signs(x) == NEGATIVE:  # ratios need positive symbols
            yield from (Move(change, cost=0) for change in _changes(goal, -x.term))
    for definition in list(dict.fromkeys(_combinations(goal.term)))[:MAX_REDUCTIONS]:
        for change in _changes(goal, definition):
            term = goal.scope.reduced(Fact(forms.substituted(goal.term, change.old, change.inverse), goal.signs)).term
            shorter = shapes.size(term) < shapes.size(goal.term) and _entanglement(term) < _entanglement(goal.term)
            if len(term.symbols) < len(goal.term.symbols) or (
                shorter and len(definition.items) == 1 and shapes.is_algebraic(definition)
            ):
                yield Move(change, cost=0)
                return


def _changes(goal: Goal, definition: Term) -> Iterator[rules.Change]:
    """The ways to trade a symbol for one that stands for the definition."""
    possible = goal.scope.signs(definition)
    new = shapes.fresh(goal, next(s for s in (POSITIVE, NONNEGATIVE, ANY) if signs.within(possible, s)))
    for old in sorted(shapes.in_order(definition.symbols), key=lambda x: x.is_integer):
        for inverse in roots(definition - new.term, old)[:1]:
            if all(goal.scope.shows(fact) for fact in requirements(inverse)):
                yield rules.Change(old, new, definition, inverse)


def _entanglement(term: Term) -> int:
    return sum(len(atom.symbols) for atom in shapes.of_kind(term, *shapes.TRANSCENDENTAL))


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
    return (part for part in found if len(part.symbols) > 1)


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


@tentative
def shifts(goal: Goal) -> Iterator[Move]:
    """Measure a symbol from its bound or by another one, or pass to its logarithm or exponential."""
    exponents = [atom.inner[0] for atom in shapes.of_kind(goal.term, "exp")]
    if len(goal.term.symbols) == 2 and exponents and all(_is_at_most_quadratic(exponent) for exponent in exponents):
        for x, y in permutations(shapes.in_order(goal.term.symbols)):
            yield from (Move(change, cost=2) for change in islice(_changes(goal, quotient(x.term, y.term)), 1))
    for x in shapes.in_order(goal.term.symbols):
        if shapes.is_algebraic(goal.term):
            yield from _from_bound(goal, x)
        elif len(goal.term.symbols) == 1:
            new = shapes.fresh(goal, POSITIVE)
            if x.monomial in [atom.args[0] for atom in shapes.of_kind(goal.term, "exp")]:
                yield Move(rules.Change(x, new, algebra.exp(x.term), algebra.log(new.term)), cost=2)
            if any(shapes.of_kind(atom.inner[0], "log") for atom in shapes.of_kind(goal.term, "log")):
                new = shapes.fresh(goal, POSITIVE if goal.scope.signs(algebra.log(x.term)) == POSITIVE else ANY)
                yield Move(rules.Change(x, new, algebra.log(x.term), algebra.exp(new.term)), cost=2)


def _is_at_most_quadratic(term: Term) -> bool:
    return all(atom.kind == "symbol" and k in (1, 2) for atom, k in term.powers) and sum(k for _, k in term.powers) <= 2


def _from_bound(goal: Goal, x: Atom) -> Iterator[Move]:
    for term, allowed in goal.scope.facts:
        groups = forms.parts_in(term, x)
        if allowed in (POSITIVE, NONNEGATIVE) and set(groups) == {UNIT, x.monomial}:
            bound, new = -quotient(groups[UNIT], groups[x.monomial]), shapes.fresh(goal, allowed)
            if groups[x.monomial].signs == POSITIVE and signs.within(bound.signs, NONNEGATIVE):
                yield Move(rules.Change(x, new, x.term - bound, bound + new.term), cost=0, final=True)
            elif x.signs == bound.signs == POSITIVE:
                yield Move(rules.Change(x, new, quotient(bound, x.term) - ONE, quotient(bound, ONE + new.term)), cost=2)
