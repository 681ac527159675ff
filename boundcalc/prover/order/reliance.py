"""Where a proof rests on more than exact arithmetic."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from boundcalc.derivation import Step, listed
from boundcalc.errors import Undecided
from boundcalc.kernel.axioms import Condition
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import Constant, Ratio
from boundcalc.kernel.signs import EACH
from boundcalc.prover.conditions import as_relation

Z3, INTERVALS = "Z3's decision procedure for arithmetic", "interval arithmetic"


def by_intervals(region: Region) -> Iterator[Step]:
    """For a region that has been asked for the signs that a proof needs."""
    return _said(
        INTERVALS, [c for c in region.settled if c[0].signs not in EACH and _has_irrational(c[0].all_constants)]
    )


def by_z3(region: Region) -> Iterator[Step]:
    unaided = Region(region.conditions, thorough=False)
    return _said(Z3, [condition for condition in region.settled if not _settles(unaided, condition[0])])


def _settles(region: Region, factor: Ratio) -> bool:
    with suppress(Undecided):
        return bool(region.sign(factor))
    return False


def _said(tool: str, conditions: Sequence[Condition]) -> Iterator[Step]:
    if conditions:
        yield Step((f"By {tool}, ", *listed(map(as_relation, conditions)), "."))


def why_empty(region: Region) -> str | None:
    """The tool that shows a region to be empty, if exact arithmetic does not."""
    if not region.is_empty(thorough=False):
        return Z3
    return INTERVALS if _has_irrational(region.constants) else None


def _has_irrational(constants: Iterable[Constant]) -> bool:
    return any(not g.scalar.parameters for g in constants)
