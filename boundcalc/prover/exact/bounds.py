"""Moves that choose instances of the lemmas."""

from collections.abc import Iterator
from itertools import combinations, islice

from boundcalc.kernel import algebra
from boundcalc.kernel.algebra import product, quotient
from boundcalc.kernel.exact import forms, rules
from boundcalc.kernel.exact.forms import grouped
from boundcalc.kernel.exact.lemmas import LEMMAS, Instance
from boundcalc.kernel.exact.scope import Fact, Goal
from boundcalc.kernel.scalars import HALF
from boundcalc.kernel.signs import EACH, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import ONE, UNIT, Atom, Term
from boundcalc.prover.exact import algebraic, shapes
from boundcalc.prover.exact.move import Move, tentative
from boundcalc.prover.exact.roots import roots
from boundcalc.prover.exact.samples import Samples, nearby

MAX_LEMMAS = 24
QUICK, THOROUGH = (40_000, 1.0), (600_000, 3.0)  # Z3's effort, and the seconds after which it is stopped anyway


@tentative
def solver_calls(goal: Goal, thorough: bool) -> Iterator[Move]:
    """Z3, with what relates the logarithms and exponentials to one another."""
    instances = dict.fromkeys(_instances(goal, thorough))
    usable = (lemma for lemma in instances if all(map(goal.scope.shows, lemma.statement().conditions)))
    lemmas = tuple(islice(usable, MAX_LEMMAS))
    if not shapes.is_algebraic(goal.term) or lemmas or thorough or algebraic.is_long(goal):
        for rule in algebraic.solver_calls(goal, lemmas, *(THOROUGH if thorough else QUICK)):
            yield Move(rule, cost=0)


def _instances(goal: Goal, thorough: bool) -> Iterator[Instance]:
    terms = [goal.term, *(fact.term for fact in goal.scope.facts)]
    arguments = list(dict.fromkeys(_argument(goal, a) for term in terms for a in shapes.of_kind(term, "log", "exp")))
    inside = frozenset().union(*(argument.symbols for argument in arguments))
    pairs = []
    for term in terms:
        left = shapes.positive_part(term)
        if term.symbols <= inside or not shapes.is_algebraic(term):
            if len(term.items) == 2:
                pairs.append((left, left - term))
            elif shapes.of_kind(term, "exp") and len(term.items) <= 4:
                pairs += [(a, b) for a in left.summands for b in (left - term).summands]
        if all(m.is_log for m, _ in term.varying.items):
            pairs.append((algebra.exp(term), ONE))
    pairs += [(argument, ONE) for argument in arguments]
    pairs += [(a, b) for a, b in combinations(arguments, 2) if thorough or a.symbols & b.symbols]
    yield from (Instance("logarithm_increases", pair) for pair in pairs if all(pair))
    yield from (Instance("tangent", (point,)) for term in terms for point in _balancing(term))
    if thorough:
        yield from (Instance("tangent", (t,)) for a in arguments for t in (a, quotient(ONE, a)))


def _balancing(term: Term) -> Iterator[Term]:
    """Where a term has both a*x and b*log(x), the tangents that use up half of a*x, or all of it."""
    for atom in dict(term.powers):
        if atom.kind == "log" and (x := atom.args[0]).kind == "symbol":
            groups = forms.parts_in(term, x)
            if set(groups) - {UNIT} == {x.monomial, atom.monomial}:
                point = -quotient(product(groups[x.monomial], x.term), groups[atom.monomial])
                yield from (point.scaled(HALF), point)


def _argument(goal: Goal, atom: Atom) -> Term:
    """The positive term whose logarithm the atom is about."""
    return atom.term if atom.kind == "exp" else goal.scope.simplified(algebra.absolute(atom.inner[0]))


def cancellations(goal: Goal) -> Iterator[Move]:
    if _specials(goal.term) > 1 and _specials(rules.Factorials().infer(goal).goals[0].term) < _specials(goal.term):
        yield Move(rules.Factorials(), cost=0)


def _specials(term: Term) -> int:
    return len(shapes.of_kind(term, "factorial", "binomial"))


def of_special_functions(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Replace a floor, factorial or binomial by a bound on it."""
    found = [*shapes.of_kind(goal.term, "floor", "factorial"), *shapes.of_kind(goal.term, "binomial")][::-1]
    for atom in found[:3]:
        for name in LEMMAS:
            if name.startswith(atom.kind):
                yield from _bounded(goal, samples, Instance(name, atom.inner), atom)
    for atom in found[:1]:
        for edge in (*atom.inner[-1:], *(atom.inner[0] - part for part in atom.inner[1:]), atom.inner[-1] - ONE):
            if atom.kind != "floor" and goal.scope.signs(edge) & ZERO and goal.scope.signs(edge) != ZERO:
                yield Move(rules.Split(edge, EACH), cost=1)
        if atom.kind == "binomial":
            yield Move(rules.Factorials(), cost=1)
        if atom.kind == "floor":
            yield from _first_values(goal, samples, atom)


@tentative
def _first_values(goal: Goal, samples: Samples, floor: Atom) -> Iterator[Move]:
    """Bound a floor by the value nearest to zero that it is seen to take, or take that value as a case."""
    seen = [nearby(point.value(floor.term)) for point in samples]
    if whole := [value for value in seen if value is not None and value.denominator == 1]:
        nearest = Term.constant(min(whole, key=abs))
        lower = forms.substituted(goal.term, floor, nearest)
        if samples.allow(Fact(lower, goal.signs)):
            yield Move(rules.Lower(lower))
        if goal.scope.signs(floor.term - nearest) != ZERO:
            yield Move(rules.Split(floor.term - nearest, EACH), cost=2)


@tentative
def _bounded(goal: Goal, samples: Samples, lemma: Instance, atom: Atom) -> Iterator[Move]:
    """Put the bound that a lemma gives in the place of an atom."""
    statement = lemma.statement()
    fact = statement.cases[0][0]
    groups = forms.coefficients(fact.term, atom)
    if set(groups) != {UNIT, atom.monomial} or not all(samples.allow(condition) for condition in statement.conditions):
        return
    lower = forms.substituted(goal.term, atom, -quotient(groups[UNIT], groups[atom.monomial]))
    if samples.allow(Fact(goal.term - lower, NONNEGATIVE)) and samples.allow(Fact(lower, NONNEGATIVE)):
        yield Move(rules.Lower(lower, goal.signs == fact.signs == POSITIVE, lemma))


@tentative
def by_facts(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Where the goal and a fact are both linear in a symbol, put the fact's bound in its place."""
    for x in shapes.in_order(goal.term.symbols):
        if set(forms.parts_in(goal.term, x)) == {UNIT, x.monomial}:
            for term, _ in goal.scope.facts:
                if len(term.symbols) > 1 and set(groups := forms.parts_in(term, x)) == {UNIT, x.monomial}:
                    lower = forms.substituted(goal.term, x, -quotient(groups[UNIT], groups[x.monomial]))
                    if goal.scope.shows(Fact(goal.term - lower, NONNEGATIVE)) and samples.allow(
                        Fact(lower, goal.signs)
                    ):
                        yield Move(rules.Lower(lower))


def without_a_summand(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Drop as many transcendental summands as can be spared."""
    term = goal.term
    for summand in sorted(goal.term.summands, key=shapes.size, reverse=True):
        if not shapes.is_algebraic(summand) and goal.scope.shows(Fact(summand, NONNEGATIVE)):
            term = term - summand if samples.allow(Fact(term - summand, goal.signs)) else term
    if term != goal.term:
        yield Move(rules.Lower(term))


def tangents(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Replace a logarithm or an exponential by a tangent."""
    if len(goal.term.symbols) > 1:
        for atom in shapes.of_kind(goal.term, "log", "exp"):
            argument = _argument(goal, atom)
            for term in (argument, quotient(ONE, argument)):
                if atom.kind == "log" or term == argument:
                    yield from _bounded(goal, samples, Instance("tangent", (term,)), atom)


@tentative
def means(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Where a negative summand is a weighted geometric mean of two positive ones, bound it by AM-GM."""
    positive = shapes.positive_part(goal.term)
    if len(goal.term.symbols) < 2 or not shapes.of_kind(goal.term, "exp") or len(goal.term.items) > 6:
        return
    weight = shapes.fresh(goal, POSITIVE)
    for target in (positive - goal.term).summands:
        for a, b in combinations(positive.summands, 2):
            if all(term.signs == POSITIVE for term in (a, b, target)):
                gap = product(weight.term, algebra.log(quotient(a, b))) - algebra.log(quotient(target, b))
                logs = grouped(forms.expanded(gap), lambda atom: atom.kind == "log")
                found = {root for key, c in logs.items() if key is not UNIT for root in roots(c, weight)}
                if len(found) == 1 and samples.allow(Fact(product(w := found.pop(), w - ONE), NONPOSITIVE)):
                    lemma = Instance("means", (a, b, w))
                    if not (w.is_constant and w.offset in (0, 1)):
                        yield Move(rules.Lower(goal.term - lemma.statement().cases[0][0].term, lemma=lemma))
