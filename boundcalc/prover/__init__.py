"""Decide relations under a context. What it proves, the kernel has checked; what it does not prove may be true."""

from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple

from sympy import Expr, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics.leading import Leading, settled
from boundcalc.kernel.order.claim import premises
from boundcalc.kernel.order.proof import Proof
from boundcalc.kernel.scalars import Ratio
from boundcalc.kernel.signs import NEGATIVE, POSITIVE, ZERO
from boundcalc.kernel.translate import to_term
from boundcalc.prover.conditions import described
from boundcalc.prover.order.cells import Cover
from boundcalc.prover.witness import is_met

__all__ = [
    "Case",
    "Proof",
    "always_fails",
    "cases",
    "certify",
    "contradictory",
    "holds",
    "sample_parameters",
    "sign_cases",
]

_UNITS = {NEGATIVE: -1, ZERO: 0, POSITIVE: 1}


class Case(NamedTuple):
    when: tuple[Relation, ...]
    holds: bool


@lru_cache(maxsize=1024)
def certify(relation: Relation | None, context: Context, *, quick: bool = False) -> Proof | None:
    """A proof that the relation is defined and holds for all allowed parameters; with None, that nothing is allowed."""
    if relation and (verdict := _by_leading_terms(relation, context)) is not None:
        return verdict or None
    with suppress(Undecided):
        return Cover(context, quick).prove(relation)
    return None


def always_fails(relation: Relation, context: Context) -> bool:
    """True only if it is defined, has no negative side, and fails along every path and for all parameters."""
    return _by_leading_terms(relation, context) is False


@lru_cache(maxsize=16)
def _by_leading_terms(relation: Relation, context: Context) -> Leading | Literal[False] | None:
    """A proof, False if the relation always fails, or None if leading terms cannot tell."""
    for _, proof in settled(relation, context):
        if proof or len(premises(context).facts) == 1:  # further facts might contradict the limit
            return proof or False
    return None


def holds(relation: Relation, context: Context, quick: bool = False) -> bool:
    """`quick` gives up early on the hard cases, for a caller that can do without."""
    return certify(relation, context, quick=quick) is not None


def contradictory(context: Context) -> bool:
    """Whether it is proved that nothing meets the assumptions."""
    return not is_met(context) and certify(None, context, quick=True) is not None


def cases(relation: Relation, context: Context) -> list[Case]:
    """A partition of the parameters into where the relation is proved and where it is not."""
    if (verdict := _by_leading_terms(relation, context)) is not None:
        return [Case((), bool(verdict))]
    with suppress(Undecided):
        cover = Cover(context)
        if cover.parameters:
            return [Case(*case) for case in described(cover.region, cover.partition(relation))]
    return [Case((), holds(relation, context))]


def sign_cases(constant: Expr, context: Context) -> list[tuple[tuple[Relation, ...], int]]:
    """A partition of the parameters by the sign (-1, 0 or 1) of a formula in them."""
    term, cover = to_term(constant, context.parameters), Cover(context)
    if not term.is_constant:
        raise Undecided("the sign of a formula that varies was asked for")

    cells = [cover.region]
    for factor, _ in term.offset.factors[1] if type(term.offset) is Ratio else ():
        cells = [part for cell in cells for part in cover.split(cell, factor)]
    try:
        return described(cover.region, [(cell, _UNITS[cell.sign(term.offset)]) for cell in cells])
    except ZeroDivisionError:
        raise Undecided("a formula is undefined for some allowed values of the parameters") from None


def sample_parameters(context: Context) -> dict[Symbol, Expr] | None:
    """Generic rational values of the parameters that meet the assumptions on them alone."""
    with suppress(Undecided):
        cover = Cover(context)
        if point := cover.sample(cover.region):
            return cover.values_at(point)
    return None
