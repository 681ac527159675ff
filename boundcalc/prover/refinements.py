"""What to try when a branch has a model: the lemmas that the model breaks, then those that may say more.

Each refinement looks at the branch and its model, and proposes tasks. The first to propose a new one is followed.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from boundcalc.kernel import algebra, series
from boundcalc.kernel.branch import Rejected
from boundcalc.kernel.scalars import is_whole
from boundcalc.kernel.signs import NEGATIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import ONE, UNIT, Atom, Monomial, Term
from boundcalc.kernel.terms import ZERO as NOTHING
from boundcalc.prover.linear import INFINITE, Programs
from boundcalc.prover.tableau import Instance, Tableau, Task, compare, form, has_logs, instance, is_logarithmic

Refinement = Callable[[Tableau, Programs], Iterator[Task]]


def _order(model: Programs, term: Term) -> Any:
    """The logarithm of a term in the model, up to a constant."""
    return model.value(algebra.log_monomial(algebra.factored(term)[0]))


def _live(tableau: Tableau, terms: list[Term] | tuple[Term, ...]) -> list[Term]:
    """The terms that are known not to be zero."""
    branch = tableau.branch
    return [t for t in terms if not t.signs_given(branch.possible, branch.scalar_sign) & ZERO]


def _first_new(tableau: Tableau, tasks: Iterator[Task]) -> Iterator[Task]:
    """One split at a time: the model may mend the others by itself."""
    for task in tasks:
        if task not in tableau.done:
            yield task
            return


def broken_maxima(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """A sum, maximum or minimum whose order is that of none of its parts."""

    def broken() -> Iterator[Task]:
        for term in tableau.sums:
            if _order(model, term) - max(_order(model, part) for part in _live(tableau, term.summands)) > INFINITE:
                yield instance, "largest", term
        for atom in tableau.atoms:
            if atom.kind in ("max", "min") and _live(tableau, [atom.term]):
                order = _order(model, atom.term)
                if all(abs(order - _order(model, part)) > INFINITE for part in _live(tableau, atom.inner)):
                    yield instance, "attained", atom

    return _first_new(tableau, broken())


def broken_sizes(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """A term that is infinite by its value and not by its order, or the other way round."""
    broken = (
        t for t, (size, log) in tableau.forms.items() if (model.value(size) > INFINITE) != (model.value(log) > INFINITE)
    )
    return _first_new(tableau, ((instance, "size", term) for term in broken))


def broken_scales(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """A term that the rows bound by terms of smaller order."""
    forms = [(term, size, log, model.value(log)) for term, (size, log) in tableau.forms.items()]
    for term, size, log, order in [*reversed(forms), (ONE, ONE, NOTHING, 0)]:
        smaller = [other for other, _, _, below in forms if order - below > INFINITE]
        if order > INFINITE:
            found = model.triangle(tableau.rows, size, smaller, tableau.branch.log(term))
        else:
            found = model.triangle(tableau.rows, size, smaller, None) if smaller else None
        if found and (task := (instance, "triangle", term, *found)) not in tableau.done:
            yield task
            return


def exact_values(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """The exact facts as rows on values, where values matter."""
    if tableau.forms or tableau.values or "exact goal" in tableau.done:
        yield from ((instance, "values", fact) for fact in tableau.exact)


def value_orders(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """Tie to their orders the monomials that share a row with another."""
    for row in tableau.rows:
        if len(row.term.items) > 1:
            yield from ((form, m.term) for m, _ in row.term.items if m is not UNIT and not m.is_log)


def _mixed_forms(tableau: Tableau) -> list[Term]:
    return [term for term in tableau.forms if len(term.items) > 1 and not is_logarithmic(term)]


def _compare_parts(tableau: Tableau, term: Term, closely: bool) -> Iterator[Instance]:
    a, b = tableau.parts(term)
    if a and b:
        yield from compare(tableau, a, b, closely)


def differences(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """Compare what is added in a sum with what is subtracted; closely, if the model lets them cancel."""
    for term in _mixed_forms(tableau):
        yield _compare_parts, term, False
        with suppress(Rejected):
            a, b = tableau.parts(term)
            if a and b and abs(_order(model, a) - _order(model, b)) < INFINITE:
                yield _compare_parts, term, True


def _pivot(tableau: Tableau, model: Programs, term: Term) -> Term | None:
    """The summand that leads a sum in the model, if the sum does not cancel."""
    with suppress(Rejected):
        sign = tableau.branch.sign(term)
        parts = [p for p in _live(tableau, term.summands) if not has_logs(p) and tableau.branch.sign(p) == sign]
        pivot = max(parts, key=lambda part: _order(model, part), default=None)
        if pivot is not None and abs(_order(model, term) - _order(model, pivot)) < INFINITE:
            return pivot
    return None


def _against_pivot(tableau: Tableau, term: Term, pivot: Term) -> Iterator[Instance]:
    return compare(tableau, tableau.branch.size(term), tableau.branch.size(pivot), True)


def small_logarithms(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """log(1 + u) is about u: for the sums whose logarithms stand in a form that the model keeps bounded."""
    for term, (_, log) in list(tableau.forms.items()):
        if is_logarithmic(term) and model.value(log) < INFINITE:
            inner = [m.powers[0][0].args[0] for m, _ in term.varying.items]
            if len(inner) <= 2 and any(atom.kind == "sum" for atom in inner):
                yield _exponentiate, term
            yield from _near_pivots(tableau, model, inner)


def _near_pivots(tableau: Tableau, model: Programs, atoms: list[Atom]) -> Iterator[Task]:
    for atom in atoms:
        if atom.kind == "sum" and (pivot := _pivot(tableau, model, atom.term)) is not None:
            yield _against_pivot, atom.term, pivot


def _exponentiate(tableau: Tableau, term: Term) -> Iterator[Instance]:
    """Compare a with b, for a term that is log(a/b)."""
    monomial, c = algebra.factored(algebra.exp(term))
    sides = {POSITIVE: [Term.constant(c)], NEGATIVE: [ONE], ZERO: []}
    for atom, exponent in monomial.powers:
        sign = tableau.branch.scalar_sign(exponent)
        base = tableau.branch.size(atom.args[0].term if atom.kind == "abs" else atom.term)
        sides[sign].append(algebra.power(base, -exponent if sign == NEGATIVE else exponent))
    return compare(tableau, algebra.product(*sides[POSITIVE]), algebra.product(*sides[NEGATIVE]), True)


def _open(tableau: Tableau, term: Term) -> Iterator[Instance]:
    if (opened := series.opened(tableau.branch, term)) != term:
        tableau.plan(form, opened)
        yield "expansion", term


def _can_open(term: Term) -> bool:
    return any(atom.kind in ("sum", "abs") and is_whole(k) and k > 0 for atom, k in term.powers)


def products(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """Multiply out the sums that hold products of sums."""
    yield from ((_open, term) for term in _mixed_forms(tableau) if _can_open(term))
    yield from ((_open, m.term) for m in tableau.values if m.lone and _can_open(m.term))


def _simpler(tableau: Tableau, term: Term) -> Term:
    return algebra.total(tableau.logarithms.get(m, m.term).scaled(c) for m, c in term.items)


def exponents(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """Study as one form each row on orders that has the argument of an exponential in it."""
    limits = [row.term for row in tableau.rows if row.kind in ("bounded", "falls")]
    for term in (*limits, *tableau.forms):
        simpler = _simpler(tableau, term)
        if len(simpler.items) > 1 and not is_logarithmic(simpler):
            yield form, simpler


def counting(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """The bounds on factorials and binomials that are sharp for small arguments."""
    for term in tableau.forms:
        for atom in (m.powers[0][0].args[0] for m, _ in term.items if m.is_log):
            if atom.kind == "factorial":
                yield instance, "factorial_bounds", atom
            elif atom.kind == "binomial":
                yield from ((instance, "binomial_bounds", atom, mirrored) for mirrored in (0, 1))
    for atom in tableau.atoms:
        if atom.kind == "binomial":
            yield instance, "binomial_bounds", atom, 0


def _bound_by(tableau: Tableau, monomial: Monomial, bound: Term) -> Iterator[Instance]:
    yield from compare(tableau, tableau.branch.size(monomial.term), tableau.branch.size(bound), False)
    tableau.plan(form, bound)
    yield from _open(tableau, bound)


def rescaled_facts(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """From T >= k*log(n), bound T/k where it stands beside log(n): use a fact to trade an atom for others."""
    monomials = {m: None for term in _mixed_forms(tableau) for m, _ in term.varying.items if not m.is_log}
    for left, _, right in tableau.exact:
        if len(_live(tableau, (left, right))) < 2:
            continue
        ratio = algebra.quotient(right, left)
        exponents = dict(algebra.factored(ratio)[0].powers)
        for monomial in monomials:
            for atom, exponent in monomial.powers:
                if atom in exponents and tableau.branch.scalar_sign(exponents[atom]) != ZERO:
                    bound = algebra.product(monomial.term, algebra.power(ratio, -exponent / exponents[atom]))
                    if any(map(_is_familiar(tableau, monomial), algebra.expand(bound).items)):
                        yield _bound_by, monomial, bound


def _is_familiar(tableau: Tableau, other_than: Monomial) -> Callable[[tuple[Monomial, Any]], bool]:
    def is_familiar(item: tuple[Monomial, Any]) -> bool:
        m = item[0]
        return m is not other_than and (
            m is UNIT or m in tableau.done or bool(m.lone and m.lone.kind in ("log", "abs"))
        )

    return is_familiar


def _taylor(tableau: Tableau, term: Term, pivots: tuple[tuple[Atom, Term], ...], order: int) -> Iterator[Instance]:
    expanded = series.expanded(tableau.branch, term, dict(pivots), order)
    if len(expanded.items) <= 24:
        yield "taylor", term, pivots, order
        tableau.plan(form, expanded)


def _expansions(order: int) -> Refinement:
    def expansions(tableau: Tableau, model: Programs) -> Iterator[Task]:
        """Taylor's formula, for the sums whose leading terms cancel in the model."""
        for term, (_, log) in list(tableau.forms.items()):
            atoms = list(dict.fromkeys(atom for atom, _ in term.powers))
            if len(term.items) < 2 or _can_open(term) or any(atom.kind == "remainder" for atom in atoms):
                continue
            scales = [0 if m.is_log else _order(model, m.term) for m, _ in term.items]
            if is_logarithmic(term) and model.value(log) > -INFINITE:
                continue
            if max(scales) - model.value(log) < INFINITE and not has_logs(term):
                continue
            if pivots := tuple(_pivots(tableau, model, atoms)):
                yield _taylor, term, pivots, order

    return lambda tableau, model: _first_new(tableau, expansions(tableau, model))


def _pivots(tableau: Tableau, model: Programs, atoms: list[Atom]) -> Iterator[tuple[Atom, Term]]:
    for atom in atoms:
        inner = atom.args[0] if atom.kind in ("log", "abs") else atom
        if atom.kind == "exp" and _order(model, atom.inner[0]) < INFINITE:
            yield atom, NOTHING
        elif inner.kind == "sum" and (pivot := _pivot(tableau, model, inner.term)) is not None:
            yield inner, pivot


def every_maximum(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """Where values matter, a maximum is one of its arguments exactly."""
    atoms = tableau.atoms if tableau.forms or "exact goal" in tableau.done else []
    return _first_new(tableau, ((instance, "attained", atom) for atom in atoms if atom.kind in ("max", "min")))


def all_near_pivots(tableau: Tableau, model: Programs) -> Iterator[Task]:
    """A bounded logarithm may be bounded below through a sum that the facts mention."""
    if any(is_logarithmic(term) and model.value(log) < -INFINITE for term, (_, log) in tableau.forms.items()):
        yield from _near_pivots(tableau, model, list(tableau.atoms))


def tangents(tableau: Tableau, model: Programs) -> Iterator[Task]:
    if "exact goal" in tableau.done:
        yield from ((instance, "tangent", term) for term in tableau.forms)
        for term in tableau.sums:
            yield from ((instance, "tangent", algebra.quotient(term, p)) for p in _live(tableau, term.summands))


# In the order in which they are tried, each with the number of times that one branch may follow it.
REFINEMENTS: list[tuple[Refinement, float]] = [
    (broken_maxima, 200),
    (broken_sizes, 60),
    (broken_scales, 60),
    (exact_values, 60),
    (value_orders, 20),
    (counting, 2),
    (differences, 8),
    (small_logarithms, 3),
    (every_maximum, 12),
    (products, 4),
    (exponents, 2),
    (rescaled_facts, 3),
    (_expansions(2), 2),
    (_expansions(3), 2),
    (all_near_pivots, 1),
    (tangents, 1),
    (_expansions(5), 1),
]
