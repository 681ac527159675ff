"""Where a proof rests on more than exact arithmetic."""

from collections.abc import Iterable, Iterator

from boundcalc.derivation import Relation, Step, listed
from boundcalc.errors import Undecided
from boundcalc.kernel.axioms import Condition
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import Constant, Ratio
from boundcalc.kernel.signs import EACH, Signs
from boundcalc.prover.conditions import as_relation

Z3, INTERVALS = "Z3's decision procedure for arithmetic", "interval arithmetic"


class Audited(Region):
    """A region that notes which of the signs that it is asked for come from Z3 or from intervals."""

    def __init__(self, conditions: Iterable[Condition]) -> None:
        super().__init__(conditions)
        self._unaided = Region(self.conditions, thorough=False)
        self._noted: dict[str, list[Relation]] = {}

    def _settle(self, factor: Ratio) -> Signs:
        sign = super()._settle(factor)
        try:
            self._unaided.sign(factor)
            tool = INTERVALS if factor.signs not in EACH and _has_irrational(factor.all_constants) else None
        except Undecided:
            tool = Z3
        if tool:
            self._noted.setdefault(tool, []).append(as_relation((factor, sign)))
        return sign

    def steps(self) -> Iterator[Step]:
        for tool, relations in self._noted.items():
            yield Step((f"By {tool}, ", *listed(relations), "."))


def why_empty(region: Region) -> str | None:
    """The tool that shows a region to be empty, if exact arithmetic does not."""
    if not region.is_empty(thorough=False):
        return Z3
    return INTERVALS if _has_irrational(region.constants) else None


def _has_irrational(constants: Iterable[Constant]) -> bool:
    return any(not g.scalar.parameters for g in constants)
