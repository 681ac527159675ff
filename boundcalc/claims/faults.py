"""Places in the allowed region where a claim is undefined, or a side of an order relation is negative."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sympy import S

from boundcalc import syntax
from boundcalc.claims import totals
from boundcalc.claims.argument import argue
from boundcalc.claims.refutation import SEARCH, Refutation, refute
from boundcalc.claims.wording import located
from boundcalc.derivation import Context, Relation, Sentence
from boundcalc.errors import InputError
from boundcalc.kernel.domain import conditions


@dataclass(frozen=True)
class Fault:
    """A condition of the claim that was not proved, and a place where it fails, if one was found."""

    condition: Relation
    is_sign: bool
    place: Refutation | None

    @property
    def reason(self) -> Sentence:
        if self.place is None:
            wanted = "no side may be negative" if self.is_sign else "the claim must be defined"
            return f"{wanted}, and ", self.condition, " could not be proved."
        if self.is_sign:
            return *located(self.place.witness), "the side ", self.condition.left, " is negative."
        return *located(self.place.witness), "the claim is undefined: it needs ", self.condition, "."


def faults(claims: Sequence[Relation], context: Context) -> Iterator[Fault]:
    """Each is looked for where the earlier conditions hold. Raises InputError if a claim is defined nowhere."""
    sides = [(side, claim.is_order) for claim in claims for side in (claim.left, claim.right)]
    needed = {condition: False for side, _ in sides for condition in conditions(side)}
    for side, is_order in sides:
        if is_order:
            needed.setdefault(Relation(side, ">=", S.Zero), True)
    for condition, is_sign in needed.items():
        if totals.has_totals(condition) or argue(condition, context):
            continue
        place = refute(condition, context, SEARCH, claims)
        if place and not is_sign and argue(condition.negations()[0], context):
            raise InputError(f"the claim is undefined for all allowed values: it needs {syntax.plain(condition)}")
        yield Fault(condition, is_sign, place and place.polished())
        context = context.assuming(condition)
