"""Which sum, maximum or minimum to split into its cases."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundcalc.kernel import algebra
from boundcalc.kernel.signs import POSITIVE
from boundcalc.kernel.terms import Atom, Term
from boundcalc.prover.order.linear import INFINITE
from boundcalc.prover.order.model import Model
from boundcalc.prover.order.tableau import Task, instance

MANY = 3


class _Extremum(NamedTuple):
    term: Term
    parts: Sequence[Term]
    is_largest: bool  # so that, until it is split, nothing bounds it from above
    split: Task


def broken_maxima(model: Model) -> Iterator[Task]:
    """Split one whose order is that of none of its parts or, before it, those that it leads."""
    tableau = model.tableau
    found = [_Extremum(term, term.summands, True, (instance, "largest", term)) for term in tableau.sums]
    found += [_of(atom) for atom in tableau.atoms if atom.kind in ("max", "min")]
    found = [extremum for extremum in found if extremum.split not in tableau.done]
    for extremum in found:
        if _is_broken(model, extremum):
            yield from _outermost_first(model, extremum, found if len(found) > MANY else ())


def _of(atom: Atom) -> _Extremum:
    return _Extremum(atom.term, atom.inner, atom.kind == "max", (instance, "attained", atom))


def _is_broken(model: Model, extremum: _Extremum) -> bool:
    term, parts, _, (_, lemma, _) = extremum
    if lemma == "largest":
        return bool(model.order(term) - max(map(model.order, model.live(parts))) > INFINITE)
    return bool(model.live([term])) and not any(model.alike(term, part) for part in model.live(parts))


def _outermost_first(model: Model, inner: _Extremum, others: Sequence[_Extremum]) -> Iterator[Task]:
    """In a sum of k maxima, the model would otherwise raise each in turn, and all 2^k cases would be tried."""
    for outer in others:
        loose = [(part, atom) for part in outer.parts for atom in _loose(model, part, outer.is_largest)]
        leads = (
            atom.term == inner.term and model.live([part]) and model.alike(part, outer.term) for part, atom in loose
        )
        if len(loose) >= MANY and any(leads):
            yield from _outermost_first(model, outer, others)
    yield inner.split


def _loose(model: Model, part: Term, upwards: bool) -> list[Atom]:
    """The factors that, until they are split, let a part move without limit in one direction."""
    sign = model.tableau.branch.scalar_sign
    return [
        atom
        for atom, k in algebra.factored(part)[0].powers
        if atom.kind in ("sum", "max", "min") and ((atom.kind != "min") == (sign(k) == POSITIVE)) == upwards
    ]
