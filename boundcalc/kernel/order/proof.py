"""Certificates of order claims, and their checker."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from boundcalc import deadline
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics.leading import Leading, settled
from boundcalc.kernel.order.branch import Branch, Rejected, require
from boundcalc.kernel.order.claim import Goal, goals, premises
from boundcalc.kernel.order.lemmas import LEMMAS
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import Ratio, Scalar
from boundcalc.kernel.signs import EACH, ZERO
from boundcalc.kernel.terms import Atom, Term


class Refutation(NamedTuple):
    """An instance of a lemma, and a refutation of each of its cases."""

    lemma: str
    args: tuple[Any, ...]
    cases: tuple[Refutation, ...]


class Split(NamedTuple):
    """A proof for each sign of a scalar: positive, negative and zero."""

    scalar: Scalar
    cases: tuple[Proof, ...]


class Cell(NamedTuple):
    """A refutation for each goal of the claim, good throughout a region of the parameters."""

    refutations: tuple[Refutation, ...]


class Empty(NamedTuple):
    """No values of the parameters are left."""


Proof = Split | Cell | Empty | Leading


def check(proof: Proof, relation: Relation | None, context: Context) -> None:
    """Re-check a proof against the user's own formulas, or raise Rejected."""
    try:
        if isinstance(proof, Leading) and relation:
            found = (own for _, own in settled(relation, context))
            require(proof in found, "the leading terms are not those of a true claim")
        else:
            _check(proof, list(goals(relation, context)), Region(premises(context).conditions))
    except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, Undecided) as error:
        raise Rejected(f"a step does not apply ({error})") from error


def _check(proof: Proof, wanted: Sequence[Goal], region: Region) -> None:
    if isinstance(proof, Split):
        require(type(proof.scalar) is Ratio and len(proof.cases) == len(EACH), "a split leaves out a case")
        defined = (region.excludes(d, ZERO, thorough=True) for d in _divisors(proof.scalar))
        require(all(defined), "a split is on a number that may be undefined")
        for sign, case in zip(EACH, proof.cases, strict=True):
            _check(case, wanted, region.where(proof.scalar, sign))
    elif isinstance(proof, Empty):
        require(region.is_empty(), "a case of the parameters is left out")
    elif isinstance(proof, Cell):
        check_cell(proof, wanted, region)
    else:
        raise Rejected("leading terms cannot stand for a part of a proof")


def check_cell(cell: Cell, wanted: Sequence[Goal], region: Region) -> None:
    require(len(cell.refutations) == len(wanted), "a part of the claim is left out")
    for refutation, goal in zip(cell.refutations, wanted, strict=True):
        root = Branch(region.sign)
        root.add((*goal.signs, *goal.given, goal.denial))
        pending = [(refutation, root)]
        while pending:
            deadline.check()
            step, branch = pending.pop()
            require(ZERO not in map(region.sign, _divisors(*step.args)), "a step divides by zero")
            cases = LEMMAS[step.lemma](branch, *step.args)
            require(len(cases) == len(step.cases), "a split leaves out a case")
            for statements, continuation in zip(cases, step.cases, strict=True):
                child = branch if len(cases) == 1 else branch.copy()
                child.add(statements)
                pending.append((continuation, child))


def _divisors(*arguments: Any) -> list[Scalar]:
    parts = list(arguments)
    found: set[Scalar] = set()
    for part in parts:
        if isinstance(part, tuple):
            parts += part
        elif isinstance(part, (Term, Atom, Ratio)):
            found |= part.divisors
    return sorted(found, key=str)
