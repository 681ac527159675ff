"""Ways to learn more about a form that may hide a cancellation. Each brings new terms into the branch."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from boundcalc.kernel import algebra
from boundcalc.kernel.order import series
from boundcalc.kernel.order.branch import Rejected
from boundcalc.kernel.scalars import HALF, is_whole
from boundcalc.kernel.signs import NEGATIVE, ZERO
from boundcalc.kernel.terms import ONE, UNIT, Atom, Monomial, Term
from boundcalc.prover.order.model import Model
from boundcalc.prover.order.tableau import Instance, Tableau, Task, compare, form, has_logs

MAX_SUMMANDS = 24

Guess = Callable[[Model, Term], Iterator[Task]]


def _is_mixed(term: Term) -> bool:
    return len(term.items) > 1 and not term.is_logarithmic


def _may_cancel(model: Model, term: Term) -> bool:
    """Whether the model lets what is added meet what is subtracted."""
    if not _is_mixed(term):
        return False
    with suppress(Rejected):
        a, b = model.tableau.parts(term)
        return bool(a and b) and (model.alike(a, b) or has_logs(term))
    return True


def _compare_parts(tableau: Tableau, term: Term, closely: bool) -> Iterator[Instance]:
    a, b = tableau.parts(term)
    if a and b:
        yield from compare(tableau, a, b, closely)


def signs_of_differences(model: Model, term: Term) -> Iterator[Task]:
    if _is_mixed(term):
        yield _compare_parts, term, False


def sizes_of_differences(model: Model, term: Term) -> Iterator[Task]:
    if _may_cancel(model, term):
        yield _compare_parts, term, True


def _compare_sizes(tableau: Tableau, a: Term, b: Term, closely: bool) -> Iterator[Instance]:
    return compare(tableau, tableau.branch.size(a), tableau.branch.size(b), closely)


def _exponentiate(tableau: Tableau, term: Term) -> Iterator[Instance]:
    """Compare a with b, for a term that is log(a/b)."""
    monomial, c = algebra.factored(series.exponential(tableau.branch, term))
    below = Monomial.of((atom, -k) for atom, k in monomial.powers if tableau.branch.scalar_sign(k) == NEGATIVE)
    return _compare_sizes(tableau, (monomial * below).term.scaled(c), below.term, True)


def small_logarithms(model: Model, term: Term) -> Iterator[Task]:
    """log(a/b) is about (a - b)/b, and log(1 + u) about u, where the model keeps the logarithm bounded."""
    if not model.outgrows(term, ONE) and len(term.varying.items) <= 3:
        inner = [m.powers[0][0].args[0] for m, _ in term.items if m.is_log]
        has_exponentials = any(factor.kind == "exp" for a in inner if a.kind == "sum" for factor, _ in a.term.powers)
        is_ratio = term.is_logarithmic and (not term.offset or model.outgrows(ONE, term))
        if has_exponentials or (is_ratio and any(atom.kind in ("sum", "log") for atom in inner)):
            yield _exponentiate, term


def sums_in_logarithms(model: Model, term: Term) -> Iterator[Task]:
    """A small logarithm may be bounded through a sum that is near one of its summands."""
    if term.is_logarithmic and (model.outgrows(ONE, term) or (model.claimed is not None and model.alike(ONE, term))):
        for atom in model.tableau.atoms:
            if atom.kind == "sum" and model.tableau.depths[atom] == 0:
                yield from ((_compare_sizes, atom.term, pivot, True) for pivot in model.pivots(atom.term))


def _rewrite(tableau: Tableau, term: Term, rewritten: Term, *lemma: object) -> Iterator[Instance]:
    if rewritten != term and len(rewritten.items) <= MAX_SUMMANDS:
        yield lemma
        tableau.plan(form, rewritten)


def _open(tableau: Tableau, term: Term) -> Iterator[Instance]:
    return _rewrite(tableau, term, series.opened(tableau.branch, term), "expansion", term)


def _can_open(term: Term) -> bool:
    small = range(1, algebra.MAX_EXPANDED_POWER + 1)
    return any(atom.kind in ("sum", "abs") and is_whole(k) and k in small for atom, k in term.powers)


def products(model: Model, term: Term) -> Iterator[Task]:
    if _can_open(term) and (len(term.items) > 1 or term.items[0][0].lone):
        yield _open, term


def _study(tableau: Tableau, term: Term) -> Iterator[Instance]:
    """A new way to write a form, which multiplies out to it."""
    tableau.plan(form, term)
    return _open(tableau, term)


def squares(model: Model, term: Term) -> Iterator[Task]:
    """Complete the square of two summands, where their geometric mean is a third."""
    if 2 < len(term.items) <= 8 and _may_cancel(model, term):
        sign = model.tableau.branch.scalar_sign
        for a, b in combinations(term.summands, 2):
            ((m, c),), ((n, d),) = a.items, b.items
            mean = Monomial.of((atom, k * HALF) for atom, k in (m * n).powers)
            if m.is_positive and n.is_positive and sign(c) == sign(d) and mean in dict(term.items):
                yield _study, algebra.power(algebra.power(a, HALF) - algebra.power(b, HALF), 1 / HALF)


def collected_logarithms(model: Model, term: Term) -> Iterator[Task]:
    """k*log(x) - k*log(k) is k*log(x/k), and a*log(x) + b*log(x) is (a + b)*log(x)."""
    pairs, others = [], []
    for summand in term.summands:
        ((monomial, c),) = summand.items
        log = next((atom for atom, k in monomial.powers if k == 1 and atom.term.is_logarithmic), None)
        if log is None:
            others.append(summand)
        else:
            pairs.append((Monomial.of(power for power in monomial.powers if power[0] is not log).term, log.term, c))
    for side in (0, 1):
        groups: dict[Term, list[Term]] = {}
        for pair in pairs:
            groups.setdefault(pair[side], []).append(pair[1 - side].scaled(pair[2]))
        if any(len(group) > 1 for shared, group in groups.items() if shared != ONE) and _may_cancel(model, term):
            collected = (algebra.product(shared, algebra.total(group)) for shared, group in groups.items())
            yield _study, algebra.total((*others, *collected))


def _bound_by(tableau: Tableau, term: Term, bound: Term) -> Iterator[Instance]:
    yield from _compare_sizes(tableau, term, bound, False)
    yield from _open(tableau, bound)


def rescaled_facts(model: Model, term: Term) -> Iterator[Task]:
    """From T >= k*log(n), bound T/k where it stands beside log(n): use a fact to trade an atom for others."""
    tableau = model.tableau
    if not _is_mixed(term) or not _may_cancel(model, term):
        return
    for left, _, right in tableau.exact:
        if len(model.live((left, right))) < 2:
            continue
        ratio = algebra.quotient(right, left)
        exponents = dict(algebra.factored(ratio)[0].powers)
        for monomial in (m for m, _ in term.items if not m.is_log):
            for atom, k in monomial.powers:
                if atom in exponents and tableau.branch.scalar_sign(exponents[atom]) != ZERO:
                    bound = algebra.product(monomial.term, algebra.power(ratio, -k / exponents[atom]))
                    if any(m is not monomial and _is_familiar(tableau, m) for m, _ in algebra.expand(bound).items):
                        yield _bound_by, monomial.term, bound


def _is_familiar(tableau: Tableau, monomial: Monomial) -> bool:
    return monomial is UNIT or monomial in tableau.done or bool(monomial.lone and monomial.lone.kind in ("log", "abs"))


def _taylor(tableau: Tableau, term: Term, pivots: tuple[tuple[Atom, Term], ...], order: int) -> Iterator[Instance]:
    expanded = series.expanded(tableau.branch, term, dict(pivots), order)
    return _rewrite(tableau, term, expanded, "taylor", term, pivots, order)


def _taylor_of_logarithms(tableau: Tableau, term: Term, inverted: int, order: int) -> Iterator[Instance]:
    expanded = series.expanded_logarithms(tableau.branch, term, bool(inverted), order)
    return _rewrite(tableau, term, expanded, "taylor_of_logarithms", term, inverted, order)


def _is_expandable(model: Model, term: Term) -> bool:
    cancels = _may_cancel(model, term) or (len(term.items) > 2 and has_logs(term) and model.outgrows(ONE, term))
    return cancels and not any(atom.kind == "remainder" for atom, _ in term.powers)


def logarithms_near_one(model: Model, term: Term) -> Iterator[Task]:
    """Taylor's formula about 1, if each logarithm that is a factor is bounded in the model."""
    if _is_mixed(term) and _is_expandable(model, term):
        factors = [
            a.term for m, _ in term.items if not m.is_log for a, k in m.powers if k == 1 and a.term.is_logarithmic
        ]
        lone = Term.of(item for item in term.items if item[0].is_log)
        logarithms = [*factors, lone] if lone else factors
        if logarithms and not any(model.outgrows(log, ONE) for log in logarithms):
            yield from ((_taylor_of_logarithms, term, inverted, 2) for inverted in (0, 1))


def _expansions(order: int) -> Guess:
    def expansions(model: Model, term: Term) -> Iterator[Task]:
        """Taylor's formula, about the summands that lead in the model."""
        if _is_expandable(model, term) and not _can_open(term) and (pivots := dict(_pivots(model, term))):
            yield _taylor, term, tuple(pivots.items()), order

    return expansions


def _pivots(model: Model, term: Term) -> Iterator[tuple[Atom, Term]]:
    for atom, _ in term.powers:
        inner = atom.args[0] if atom.kind in ("log", "abs") else atom
        if atom.kind == "exp":
            is_plain = all(factor.kind == "symbol" for factor, _ in atom.args[0].powers)
            if model.outgrows(ONE, atom.inner[0]) or (is_plain and model.alike(ONE, atom.inner[0])):
                yield atom, ONE
        elif inner.kind == "sum" and (pivots := model.pivots(inner.term)):
            yield inner, pivots[0]


class Move(NamedTuple):
    propose: Guess
    deeper: int = 1  # how much deeper its terms lie than the form
    most: int | None = 1  # the most tasks that it may plan at once


Strategy = tuple[Move, ...]

_COLLECT, _OPEN = Move(collected_logarithms, 0, None), Move(products, 0, None)
_SIGNS, _SIZES, _SMALL = Move(signs_of_differences, most=None), Move(sizes_of_differences), Move(small_logarithms)
_NEAR_ONE, _SECOND, _THIRD = Move(logarithms_near_one), Move(_expansions(2)), Move(_expansions(3), deeper=2)
_OTHERS = Move(rescaled_facts), Move(sums_in_logarithms)

# All guesses together settle most claims. Where they bury the one that matters, a narrower choice is tried.
STRATEGIES: tuple[Strategy, ...] = (
    (_COLLECT, _SIGNS, _SMALL, Move(squares, most=None), _SIZES, _NEAR_ONE, _OPEN, _SECOND, *_OTHERS, _THIRD),
    (_OPEN, _SECOND, _SMALL, _THIRD, _SIGNS),
    (_SIZES, _NEAR_ONE, _SMALL, _SIGNS),
    (_COLLECT, _NEAR_ONE, _SMALL, _SIGNS, _OPEN),
)
