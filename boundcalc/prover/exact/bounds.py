"""Moves that choose instances of the lemmas."""

from collections.abc import Iterator
from itertools import combinations, islice

from boundcalc.kernel import algebra
from boundcalc.kernel.algebra import product, quotient
from boundcalc.kernel.exact import forms, rules
from boundcalc.kernel.exact.lemmas import LEMMAS
from boundcalc.kernel.exact.scope import Fact, Goal
from boundcalc.kernel.signs import EACH, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import ONE, UNIT, Atom, Term
from boundcalc.prover.exact import algebraic, shapes
from boundcalc.prover.exact.move import Move
from boundcalc.prover.exact.roots import grouped, roots
from boundcalc.prover.exact.samples import Samples

MAX_LEMMAS = 24
QUICK, THOROUGH = (40_000, 1.0), (600_000, 3.0)  # Z3's effort, and the seconds after which it is stopped anyway


def solver_calls(goal: Goal, thorough: bool) -> Iterator[Move]:
    """Z3, with what relates the logarithms and exponentials to one another."""
    instances = dict.fromkeys(_instances(goal, thorough))
    usable = (lemma for lemma in instances if not lemma.statement(goal.scope)[1])
    lemmas = tuple(islice(usable, MAX_LEMMAS))
    if not shapes.is_algebraic(goal.term) or lemmas or thorough:
        for rule in algebraic.solver_calls(goal, lemmas, *(THOROUGH if thorough else QUICK)):
            yield Move(rule)


def _instances(goal: Goal, thorough: bool) -> Iterator[rules.Lemma]:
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
    yield from (rules.Lemma("logarithm_increases", pair) for pair in pairs if all(pair))
    if thorough:
        yield from (rules.Lemma("tangent", (t,)) for a in arguments for t in (a, quotient(ONE, a)))


def _argument(goal: Goal, atom: Atom) -> Term:
    """The positive term whose logarithm the atom is about."""
    return atom.term if atom.kind == "exp" else goal.scope.simplified(algebra.absolute(atom.inner[0]))


def cancellations(goal: Goal) -> Iterator[Move]:
    after = rules.Factorials().infer(goal).goals[0]
    if _specials(after.term) < _specials(goal.term):
        yield Move(rules.Factorials())


def _specials(term: Term) -> int:
    return len(shapes.of_kind(term, "factorial", "binomial"))


def of_special_functions(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Replace the outermost floor, factorial or binomial by a bound on it."""
    for atom in shapes.of_kind(goal.term, "floor", "factorial", "binomial")[-1:]:
        for name in LEMMAS:
            if name.startswith(atom.kind):
                yield from _bounded(goal, samples, rules.Lemma(name, atom.inner), atom, cost=0)
        for edge in (*atom.inner[-1:], *(atom.inner[0] - part for part in atom.inner[1:]), atom.inner[-1] - ONE):
            if atom.kind != "floor" and goal.scope.signs(edge) & ZERO and goal.scope.signs(edge) != ZERO:
                yield Move(rules.Split(edge, EACH), cost=1)
        if atom.kind == "binomial":
            yield Move(rules.Factorials(), cost=1)
        if atom.kind == "floor":
            yield from _first_values(goal, atom)


def _first_values(goal: Goal, floor: Atom) -> Iterator[Move]:
    """A floor is the whole number next to zero, or beyond it."""
    for step in range(1, 4):
        for term in (floor.term - algebra.number(step), -floor.term - algebra.number(step)):
            if goal.scope.signs(term) not in (POSITIVE, NONNEGATIVE) and goal.scope.signs(term) & POSITIVE:
                yield Move(rules.Split(term, (NONNEGATIVE, 1)), cost=2)
                return


def _bounded(goal: Goal, samples: Samples, lemma: rules.Lemma, atom: Atom, cost: int) -> Iterator[Move]:
    """State a lemma that bounds the atom, and once it is stated, put the bound in the atom's place."""
    statement = LEMMAS[lemma.name](*lemma.terms)
    [[fact]] = statement.cases
    groups = grouped(fact.term, lambda other: other is atom)
    if set(groups) != {UNIT, atom.monomial} or not all(samples.allow(condition) for condition in statement.conditions):
        return
    lower = forms.substituted(goal.term, atom, -quotient(groups[UNIT], groups[atom.monomial]))
    if samples.allow(Fact(goal.term - lower, NONNEGATIVE)) and samples.allow(Fact(lower, NONNEGATIVE)):
        strictly = goal.signs == fact.signs == POSITIVE
        yield Move(lemma, cost, then=rules.Lower(lower, strictly))


def tangents(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Replace a logarithm or an exponential by a tangent."""
    if len(goal.term.symbols) > 1:
        for atom in shapes.of_kind(goal.term, "log", "exp"):
            argument = _argument(goal, atom)
            for term in (argument, quotient(ONE, argument)):
                if atom.kind == "log" or term == argument:
                    yield from _bounded(goal, samples, rules.Lemma("tangent", (term,)), atom, cost=3)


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
                    lemma = rules.Lemma("means", (a, b, w))
                    [[fact]] = LEMMAS["means"](a, b, w).cases
                    yield Move(lemma, cost=1, then=rules.Lower(goal.term - fact.term))
