"""What to try when a branch has a model: first the lemmas that the model breaks, then guesses, shallow ones first."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise, permutations

from gmpy2 import mpq

from boundcalc.kernel import algebra
from boundcalc.kernel.order.branch import Row
from boundcalc.kernel.terms import ONE, UNIT, Atom, Monomial, Term
from boundcalc.prover.order.guesses import Strategy
from boundcalc.prover.order.linear import INFINITE
from boundcalc.prover.order.maxima import broken_maxima
from boundcalc.prover.order.model import Model
from boundcalc.prover.order.tableau import Tableau, Task, compare, define, form, instance

MAX_DEPTH = 3

Refinement = Callable[[Model], Iterator[Task]]


def mend(model: Model) -> bool:
    """Plan the lemmas that the model breaks. Return whether there are any."""
    return _follow_first(model, _FIRST)


def guess(model: Model, strategy: Strategy) -> None:
    """Plan the tasks of the first guess that has new ones."""
    tableau = model.tableau
    for depth in range(MAX_DEPTH):
        terms = [term for term in (*tableau.forms, *tableau.zeros) if tableau.depths[term] == depth]
        terms = [term for term in terms if len(term.items) == 1 or algebra.factored(term)[0].is_sum]
        for propose, deeper, most in strategy:
            if _follow(tableau, (task for term in terms for task in propose(model, term)), deeper, most):
                return
        if depth == 0 and _follow_first(model, _EARLY):
            return
    _follow_first(model, _LAST)


def _follow(tableau: Tableau, tasks: Iterable[Task], deeper: int, most: int | None) -> bool:
    for task in list(islice((task for task in tasks if task not in tableau.done), most)):
        tableau.depth = deeper + next((tableau.depths[a] for a in task[1:] if a in tableau.depths), 0)
        tableau.plan(*task)
    return bool(tableau.tasks)


def _follow_first(model: Model, refinements: Iterable[tuple[Refinement, int | None, int]]) -> bool:
    rounds = model.tableau.rounds
    for refinement, most, limit in refinements:
        if rounds.get(refinement, 0) < limit and _follow(model.tableau, refinement(model), 0, most):
            rounds[refinement] = rounds.get(refinement, 0) + 1
            return True
    return False


def broken_sizes(model: Model) -> Iterator[Task]:
    """A term that is infinite by its value and not by its order, or the other way round."""
    value = model.programs.value
    for term, (size, order) in model.tableau.forms.items():
        if (value(size) > INFINITE) != (value(order) > INFINITE):
            yield instance, "size", term


def broken_scales(model: Model) -> Iterator[Task]:
    """A term that the rows bound by terms of smaller order."""
    tableau = model.tableau
    forms = [(term, size, model.programs.value(order)) for term, (size, order) in tableau.forms.items()]
    for term, size, order in [*forms, (ONE, ONE, 0)]:
        smaller = [other for other, _, below in forms if order - below > INFINITE]
        own = tableau.branch.log(term) if order > INFINITE else None
        if (smaller or own is not None) and (found := model.programs.triangle(tableau.rows, size, smaller, own)):
            yield instance, "triangle", term, *found


def broken_rankings(model: Model) -> Iterator[Task]:
    """The same, if the logarithms of the forms are ranked as the model ranks them: split on that ranking."""
    tableau = model.tableau
    ranked = [(term, size, order, model.programs.value(order)) for term, (size, order) in tableau.forms.items()]
    large = [entry for entry in ranked if entry[3] > -INFINITE]
    valued = {monomial for term in tableau.forms for monomial, _ in term.items if monomial.is_log}
    logs = [
        e for e in ranked if e[0].is_logarithmic or (not tableau.depths[e[0]] and valued.issuperset(dict(e[2].items)))
    ]
    shared = [-order for _, _, order, _ in large]
    shared += [a - b for _, _, a, x in logs for _, _, b, y in logs if x - y < INFINITE]
    for (*_, a, x), (*_, b, y) in pairwise(sorted((e for e in ranked if not tableau.depths[e[0]]), key=lambda e: e[3])):
        shared += [a - b, b - a] if y - x < INFINITE else []
    for term, size, order, level in large:
        if level > INFINITE:
            supposed = [*shared, *(other - order for _, _, other, below in large if below - level < INFINITE)]
            rows = [row for t in supposed if t and (row := Row(t, "bounded")) not in tableau.branch.statements]
            smaller = [other for other, _, _, below in ranked if level - below > INFINITE]
            if found := model.programs.triangle([*tableau.rows, *rows], size, smaller, tableau.branch.log(term)):
                yield from ((instance, "dichotomy", row.term) for row, _ in found[0] if row in rows)


def exact_values(model: Model) -> Iterator[Task]:
    """The exact facts as rows on values, where values matter."""
    if model.values_matter or model.tableau.values:
        yield from ((instance, "values", fact) for fact in model.tableau.exact)


def value_orders(model: Model) -> Iterator[Task]:
    """Tie to their orders the monomials that share a row with another, and the difference in an exact goal."""
    for row in model.tableau.rows:
        if len(row.term.items) > 1:
            yield from ((form, m.term) for m, _ in row.term.items if m is not UNIT and not m.is_log)
    if model.claimed is not None:
        yield form, model.claimed


def exponents(model: Model) -> Iterator[Task]:
    """Study as one form each row on orders that has the argument of an exponential in it."""
    tableau = model.tableau
    shallow = [term for term in tableau.forms if tableau.logarithms and not tableau.depths[term]]
    for term in (*tableau.limits, *shallow):
        for simpler in islice(_simpler(tableau, term), 8):
            logs = Term.of(item for item in simpler.items if item[0].is_log)
            if term in tableau.limits and len(logs.items) > 2 and abs(model.programs.value(logs)) < INFINITE:
                simpler -= logs  # they add O(1) to a row that cannot tell
            if len(simpler.items) > 1 and not simpler.is_logarithmic:
                yield form, simpler


def _simpler(tableau: Tableau, term: Term) -> Iterator[Term]:
    """The term with the logarithms of sums, powers and factorials replaced, in every way."""
    for monomial, c in term.items:
        if monomial in tableau.logarithms:
            for replacement in tableau.logarithms[monomial]:
                yield from _simpler(tableau, term + (replacement - monomial.term).scaled(c))
            return
    yield term


def every_maximum(model: Model) -> Iterator[Task]:
    """Where values matter, so does which part of a sum or maximum leads, even if the model has one that does."""
    tableau = model.tableau
    if model.values_matter:
        yield from ((instance, "attained", atom) for atom in tableau.atoms if atom.kind in ("max", "min"))
        if any(model.outgrows(term, ONE) for term in tableau.forms):
            yield from ((instance, "largest", term) for term in tableau.sums if tableau.depths[term] <= 1)


def counting(model: Model) -> Iterator[Task]:
    """Finer bounds on factorials and binomials."""
    for atom in model.tableau.atoms:
        if atom.kind == "factorial" and model.is_delicate:
            yield instance, "factorial_bounds", atom
        elif atom.kind == "binomial":
            if any(_doubles(term, atom.inner[0]) for term in model.tableau.limits):
                yield instance, "central_bound", atom
            if model.alike(*atom.inner) and algebra.log_atom(atom) in model.tableau.forms:
                yield instance, "binomial_bounds", atom, 1
            if algebra.factorial(atom.inner[1]) in (other.term for other in model.tableau.atoms):
                yield instance, "falling_power", atom
            yield from _multiples(model.tableau, atom)
            yield define, atom


def _doubles(logarithm: Term, count: Term) -> bool:
    """Whether it is that of a formula with the factor 2^(-count), or with its reciprocal."""
    weights, own = dict(logarithm.items), algebra.product(count, algebra.log(algebra.number(2))).varying
    return any(all(weights.get(m) == c for m, c in side.items) for side in (own, -own))


def _multiples(tableau: Tableau, atom: Atom) -> Iterator[Task]:
    """The bounds on a logarithm, multiplied by the factors that stand beside it elsewhere."""
    log = Atom.of("log", atom)
    for monomial in tableau.values:
        if (log, 1) in monomial.powers:
            factor = Monomial.of(power for power in monomial.powers if power[0] is not log).term
            for row in tableau.rows:
                if row.kind == "<=" and log.monomial in dict(row.term.items) and len(row.term.items) == 2:
                    yield instance, "multiple", row, factor


def broken_constants(model: Model) -> Iterator[Task]:
    """A term whose value and logarithm lie on different sides of some simple number."""
    tableau, value = model.tableau, model.programs.value
    if model.is_delicate:
        found: list[tuple[int, int, Term, Term]] = []
        for term, (size, _) in tableau.forms.items():
            if tableau.depths[term] <= 1:
                by_order = mpq(math.exp(max(-40, min(40, value(tableau.branch.log(term))))))
                if cut := _simplest_between(*sorted((by_order, value(size)))):
                    found.append((cut.numerator * cut.denominator, len(found), size, Term.constant(cut)))
        yield from ((compare, size, cut, False) for *_, size, cut in sorted(found))


def _simplest_between(low: mpq, high: mpq) -> mpq | None:
    for denominator in (1, 2, 4, 8):
        if (cut := mpq(math.floor(low * denominator) + 1, denominator)) < high and cut <= 64:
            return cut
    return None


def halves(model: Model) -> Iterator[Task]:
    """Inside an exponential, it may matter that one large logarithm is at least half of another."""
    tableau = model.tableau
    if any(not term.is_logarithmic for term in tableau.limits):
        logs = [t for t in tableau.forms if t.is_logarithmic and not tableau.depths[t] and model.outgrows(t, ONE)]
        for a, b in permutations(logs, 2):
            if model.alike(a, b):
                yield compare, tableau.forms[a][0].scaled(mpq(2)), tableau.forms[b][0], False


def tangents(model: Model) -> Iterator[Task]:
    tableau = model.tableau
    if model.is_delicate:
        yield from ((instance, "tangent", term) for term in tableau.forms if tableau.depths[term] <= 1)


# Each with the most tasks that it may plan at once, and the most times that one branch may follow it.
_FIRST: list[tuple[Refinement, int | None, int]] = [
    (broken_maxima, 1, 200),
    (broken_sizes, 1, 60),
    (broken_scales, 1, 60),
    (exact_values, None, 60),
    (value_orders, None, 20),
    (counting, 1, 8),
    (exponents, None, 3),
    (every_maximum, 1, 12),
    (broken_rankings, 1, 12),
]
_EARLY: list[tuple[Refinement, int | None, int]] = [(tangents, None, 1)]
_LAST: list[tuple[Refinement, int | None, int]] = [(broken_constants, 1, 6), (halves, 1, 4)]
