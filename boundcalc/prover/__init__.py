"""Decide relations under a context. What it proves, the kernel has checked; what it does not prove may be true."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from sympy import Expr, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.proof import Proof
from boundcalc.kernel.region import Region
from boundcalc.kernel.signs import NEGATIVE, POSITIVE
from boundcalc.kernel.translate import to_term
from boundcalc.prover.cells import Cover, Probe, Splits
from boundcalc.prover.conditions import described
from boundcalc.prover.sampling import Point
from boundcalc.prover.witness import is_met

__all__ = ["Case", "Proof", "cases", "certify", "contradictory", "holds", "sample_parameters", "sign_cases"]


class Case(NamedTuple):
    when: tuple[Relation, ...]
    holds: bool


@lru_cache(maxsize=1024)
def certify(relation: Relation | None, context: Context, quick: bool = False) -> Proof | None:
    """A proof that the relation is defined and holds for all allowed parameters; with None, that nothing is allowed."""
    with suppress(Undecided):
        return Cover(context, quick).prove(relation)
    return None


def holds(relation: Relation, context: Context, quick: bool = False) -> bool:
    """`quick` gives up early on the hard cases, for a caller that can do without."""
    return certify(relation, context, quick) is not None


def contradictory(context: Context) -> bool:
    """Whether it is proved that nothing meets the assumptions."""
    return not is_met(context) and certify(None, context, quick=True) is not None


def cases(relation: Relation, context: Context) -> list[Case]:
    """A partition of the parameters into where the relation is proved and where it is not."""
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

    def sign_in(region: Region, point: Point) -> tuple[int, Splits]:
        probe = Probe(region, point)
        try:
            return {POSITIVE: 1, NEGATIVE: -1}.get(probe.sign(term.offset), 0), probe.splits
        except ZeroDivisionError:
            raise Undecided("a formula is undefined for some allowed values of the parameters") from None

    return described(cover.region, cover.cells(sign_in))


def sample_parameters(context: Context) -> dict[Symbol, Expr] | None:
    """Generic rational values of the parameters that meet the assumptions on them alone."""
    with suppress(Undecided):
        cover = Cover(context)
        if point := cover.sample(cover.region):
            return cover.values_at(point)
    return None
