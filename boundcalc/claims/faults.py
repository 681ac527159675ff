"""Places in the allowed region where a claim is undefined, or a side of an order relation is negative."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from sympy import Expr, S

from boundcalc import syntax
from boundcalc.claims import totals
from boundcalc.claims.argument import argue
from boundcalc.claims.refutation import SEARCH, Refutation, refute
from boundcalc.claims.wording import located
from boundcalc.derivation import Context, Relation, Sentence
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.asymptotics.numbers import Undefined
from boundcalc.kernel.domain import conditions, is_evidently_positive


@dataclass(frozen=True)
class Fault:
    """A condition of the claim that was not proved, and a place where it fails, if one was found."""

    condition: Relation
    kind: Literal["negative", "undefined", "unsupported"]  # such as (-1)^n, 0^0 or binomial(1, 2)
    place: Refutation | None

    @property
    def reason(self) -> Sentence:
        if self.place is None:
            wanted = "no side may be negative" if self.kind == "negative" else "the claim must be defined"
            return f"{wanted}, and ", self.condition, " could not be proved."
        where = located(self.place.witness)
        if self.kind == "negative":
            return *where, "the side ", self.condition.left, " is negative."
        outside = "the claim is undefined" if self.kind == "undefined" else "the claim is outside the supported domain"
        return *where, f"{outside}: it needs ", self.condition, "."


def faults(claims: Sequence[Relation], context: Context) -> Iterator[Fault]:
    """Each is looked for where the earlier conditions hold. Raises InputError if a claim is defined nowhere."""
    sides = [(side, claim.is_order) for claim in claims for side in (claim.left, claim.right)]
    needed = {condition: False for side, _ in sides for condition in conditions(side)}
    for side, is_order in sides:
        if is_order and not is_evidently_positive(side):
            needed.setdefault(Relation(side, ">=", S.Zero), True)
    for condition, is_sign in needed.items():
        if totals.has_totals(condition) or argue(condition, context, thorough=False):
            continue
        place = refute(condition, context, SEARCH, claims)
        if not place and argue(condition, context):
            continue
        if is_sign:
            yield Fault(condition, "negative", place and place.polished())
        elif not (place and _is_undefined((side for side, _ in sides), place)):
            yield Fault(condition, "unsupported", place and place.polished())
        elif argue(condition.negations()[0], context):
            raise InputError(f"the claim is undefined for all allowed values: it needs {syntax.plain(condition)}")
        else:
            yield Fault(condition, "undefined", place.polished())
        context = context.assuming(condition)


def _is_undefined(sides: Iterable[Expr], place: Refutation) -> bool:
    for side in sides:
        try:
            place.witness.expansion(side)
        except Undecided as reason:
            if isinstance(reason, Undefined):
                return True
    return False
