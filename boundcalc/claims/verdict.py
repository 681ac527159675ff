"""From a claim to its verdict."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sympy import Expr, S

from boundcalc import deadline, prover, syntax
from boundcalc.claims import argument, totals
from boundcalc.claims.argument import Argument, argue
from boundcalc.claims.faults import Fault, faults
from boundcalc.claims.refutation import GLANCE, LAST_RESORT, SEARCH, Refutation, refute
from boundcalc.claims.repair import mends, parameter_ranges, weakest
from boundcalc.claims.wording import evidence, located
from boundcalc.derivation import Answer, Context, LazySteps, Relation, Sentence, Step, listed
from boundcalc.errors import InputError, OutOfTime, Undecided
from boundcalc.kernel.asymptotics.path import Graph
from boundcalc.prover.witness import find, is_met

ROUTINE_CLAIM = 30  # subformulas
SECONDS_FOR_REPAIR = 3.0  # and at most half of the time left, so that it cannot cost the verdict


def settle(claims: Sequence[Relation], context: Context, *, witness: bool = True, repair: bool = True) -> Answer:
    """The verdict on the links of a chain. Without `witness` it is never "refuted".

    Raises InputError if the assumptions contradict each other, or a claim is defined nowhere.
    """
    undecided = Answer(command="prove", status="undecided", claims=tuple(claims), context=context)
    arguments: dict[Relation, Argument] = {}

    def unproved() -> list[Relation]:
        return [claim for claim in claims if claim not in arguments]

    def refutation(links: Iterable[Relation], rounds: int) -> Answer | None:
        for claim in links if witness else ():
            if found := refute(claim, context, rounds, claims):
                return _refuted(undecided, claim, found.polished(), repair)
        return None

    def proof(thorough: bool) -> Answer | None:
        arguments.update((c, found) for c in unproved() if (found := argue(c, context, thorough=thorough)))
        return None if unproved() else proved(undecided, [(claim, arguments[claim]) for claim in claims])

    # Proof and refutation take turns, each with more effort than before.
    routine = [claim for claim in claims if _is_routine(claim, context)]
    answer = refutation([claim for claim in claims if claim not in routine], GLANCE) or proof(thorough=False)
    answer = answer or refutation([claim for claim in unproved() if claim in routine], GLANCE)
    if answer := answer or refutation(unproved(), SEARCH):
        return answer
    _require_consistent(context)
    found_faults = list(faults(unproved(), context)) if witness else []
    is_faulty = any(fault.place for fault in found_faults)
    answer = None if is_faulty else proof(thorough=True)
    return answer or refutation(unproved(), LAST_RESORT) or _unsettled(undecided, unproved()[0], found_faults, repair)


def _is_routine(claim: Relation, context: Context) -> bool:
    """Whether a proof is tried before any glance at counterexamples, because a failed one would cost little."""
    is_short = len(claim.parts) <= ROUTINE_CLAIM
    return claim.is_order and is_short and not totals.has_totals(claim, *context.assumptions)


def _require_consistent(context: Context) -> tuple[Sentence, ...]:
    """Raise InputError if nothing meets the assumptions. Return a warning if that could not be told."""
    if is_met(context):
        return ()
    if argue(totals.FALSE, context):
        raise InputError("the assumptions are contradictory: nothing satisfies them all")
    if totals.has_totals(*context.assumptions) or is_met(context, LAST_RESORT):
        return ()
    return (("No values that meet all the assumptions were found. If there are none, the claim says nothing.",),)


def proved(answer: Answer, arguments: Sequence[tuple[Relation, Argument]]) -> Answer:
    def write() -> Iterator[Step]:
        for claim, found in arguments:
            steps = tuple(argument.steps(found, claim, answer.context))
            yield from steps if len(arguments) == 1 else (Step(("The link ", claim, "."), substeps=steps),)

    return replace(answer, status="proved", steps=LazySteps(write), notes=_require_consistent(answer.context))


def _refuted(answer: Answer, claim: Relation, refutation: Refutation, repair: bool) -> Answer:
    failed, witness, assumptions = refutation.failed, refutation.witness, answer.context.assumptions
    if opaque := [symbol for symbol in witness.values if syntax.is_opaque(symbol)]:
        answer = replace(answer, message=("the claim does not follow from what is known of ", *listed(opaque), "."))
    else:
        link = ("the link ", claim, " fails: ") if len(answer.claims) > 1 else ()
        steps = LazySteps(lambda: (*refutation.steps, *evidence(failed, assumptions, witness)))
        answer = replace(
            answer, status="refuted", message=(*link, *refutation.reason), witness=witness.values, steps=steps
        )
    if not repair or (len(answer.claims) == 1 and prover.always_fails(claim, answer.context)):
        return answer
    try:
        with deadline.limit(min(SECONDS_FOR_REPAIR, deadline.remaining() / 2)):
            placed = (fault for fault in faults(answer.claims, answer.context) if fault.place)
            answer = replace(answer, notes=tuple(("Also, ", *fault.reason) for fault in placed))
            return _repaired(answer, claim, refutation)
    except OutOfTime:
        return replace(answer, notes=(*answer.notes, ("The search for a repair was cut short.",)))


def _repaired(answer: Answer, claim: Relation, refutation: Refutation) -> Answer:
    """With a range of the parameters as its repair, unless that is a single value and there is another way."""
    context = totals.counting(answer.claims, answer.context)
    ranges = parameter_ranges(claim, answer.claims, context, refutation.witness)
    wide = [when for when in ranges if all(condition.op != "=" for condition in when)]
    best = next(iter(wide), ()) or weakest(refutation, answer.claims, context) or next(iter(ranges), ())
    ranges = ranges or [best] * (bool(best) and all(map(answer.context.is_constant, best)))
    notes = (("It also holds if ", *listed(when), ".") for when in ranges if when != best)
    return replace(answer, repair=best, notes=(*notes, *answer.notes), extra={"holds_for": ranges} if ranges else {})


def _unsettled(answer: Answer, claim: Relation, found: Sequence[Fault], repair: bool) -> Answer:
    claims, context = answer.claims, totals.counting(answer.claims, answer.context)
    if not found:
        ranges = parameter_ranges(claim, claims, context) if repair else []
        notes = tuple(("It is proved if ", *listed(when), ".") for when in ranges)
        return replace(answer, message=_obstacle(claim, context), notes=notes)
    conditions = tuple(dict.fromkeys(c for fault in found for c in _plainly(fault, context))) if repair else ()
    answer = replace(
        answer,
        message=next((fault for fault in found if fault.place), found[0]).reason,
        repair=conditions if conditions and mends(conditions, claims, context) else (),
    )
    symbols = frozenset().union(*(link.symbols for link in (*claims, *context.assumptions)))
    negative = [fault.condition.left for fault in found if fault.place and not any(map(syntax.is_opaque, symbols))]
    for small, large in _ordered_sides(claim):
        goal = [Relation(large, "<", S.Zero), Relation(small, ">=", S.Zero)]
        if large in negative and (place := find(goal, context, rounds=SEARCH, symbols=symbols)):
            place = place.polished()
            message = (*located(place), "the side ", large, " is negative and the other is not.")
            return replace(answer, status="refuted", message=message, witness=place.values)
    return answer


def _plainly(fault: Fault, context: Context) -> tuple[Relation, ...]:
    """Such as `d >= 1` for `log(d)/n >= 0`."""
    condition = fault.condition
    return (fault.place and condition.op != "!=" and weakest(fault.place, [condition], context)) or (condition,)


def _ordered_sides(claim: Relation) -> list[tuple[Expr, Expr]]:
    """The pairs (A, B) for which the claim says A <= C*B."""
    forward, backward = (claim.left, claim.right), (claim.right, claim.left)
    return {"<~": [forward], ">~": [backward], "~~": [forward, backward]}.get(claim.op, [])


def _obstacle(claim: Relation, context: Context) -> Sentence:
    """What was in the way."""
    try:
        for needed, inside in totals.inner_conditions(claim, context):
            if not argue(needed, inside):
                return "each term of a sum or integral must be defined, and ", needed, " could not be proved."
        for case in totals.cases(claim, context):
            if case.claim.stronger is None:
                return ("a sum or integral diverges, or no bound on it is known that would settle ", claim, ".")
            for link in case.claim.stronger:
                Graph({}, ()).links(link)
                if not argue(link, case.to_prove):
                    where = ("where ", *listed(case.claim.when), ", ") if case.claim.when else ()
                    need = ("it would follow from ", link, ", which") if link != claim else (claim,)
                    return *where, *need, " was not proved by the lemmas at hand, and no counterexample was found."
    except Undecided as reason:
        return (f"{reason}.",)
    return claim, " was not proved."
