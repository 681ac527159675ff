"""The verdict on one step: proved, refuted, or undecided with what would settle it."""

from contextlib import suppress

from sympy import S

from boundcalc import deadline
from boundcalc.claims.refutation import GLANCE, LOOK, Refutation, refute
from boundcalc.claims.repair import weakest
from boundcalc.derivation import Context, Relation, Sentence, listed
from boundcalc.derivation.document import Verdict
from boundcalc.documents import doubts
from boundcalc.documents.constants import constants
from boundcalc.documents.links import Link
from boundcalc.documents.problem import Problem
from boundcalc.documents.proving import prove
from boundcalc.documents.refuting import Refuter
from boundcalc.errors import OutOfTime
from boundcalc.syntax import is_opaque, plain

SHARE_FOR_PROOF = 0.6  # of the time for a step, so that a hard proof cannot cost the search for a counterexample
REPAIR_SECONDS = 0.3  # for an undecided step; a refuted one may use half of the time that is left


def decide(link: Link, problem: Problem) -> Verdict:
    statement = link.statement
    is_late = True
    with suppress(OutOfTime), deadline.limit(deadline.remaining() * SHARE_FOR_PROOF):
        proved = prove(
            problem, opens_chain=link.position == 0, up_to_logs=link.up_to_logs, is_eventual=statement.is_eventual
        )
        if proved:
            return proved
        is_late = False
    refuter = Refuter(problem, statement.is_eventual)
    doubt = doubts.before_search(link, problem, refuter.others - refuter.unnamed)
    is_free = link.is_condition and not problem.scope.relates(problem.claim)
    if (
        not doubt
        and not (link.is_condition and refuter.others)
        and (not is_free or link.stands_alone or statement.is_conclusion)
    ):
        found = refuter.refute(everywhere=link.is_wanted or link.is_choice or (is_free and not statement.is_conclusion))
        if found and not (doubt := doubts.after_search(link, problem, found)):
            seconds = deadline.remaining() / 2
            repair = () if refuter.unnamed else _repair(found.found, refuter.claim, found.context, seconds)
            return Verdict("refuted", found.message, found.context, found.values, repair, _assume(repair))
    if is_late:
        raise OutOfTime
    return _undecided(link, problem, doubt or "it may be a condition" * link.is_wanted)


def _repair(found: Refutation, claim: Relation, context: Context, seconds: float) -> tuple[Relation, ...]:
    """Further assumptions under which the claim is proved, unless they only say it again."""
    with suppress(OutOfTime), deadline.limit(seconds):
        repair = weakest(found, (claim,), context)
        restates = any(len(plain(condition)) > max(20, 0.6 * len(plain(claim))) for condition in repair)
        return () if restates else repair
    return ()


def _assume(relations: tuple[Relation, ...]) -> str:
    return f"assume {', '.join(map(plain, relations))}" if relations else ""


def _undecided(link: Link, problem: Problem, doubt: str) -> Verdict:
    claim = problem.claim
    context = problem.context(claim, problem.premises)
    if opaque := sorted(filter(is_opaque, claim.symbols), key=str):
        return Verdict(
            "undecided", ("it depends on what is known about ", *listed(opaque[:3], ", ")), context, comment="given"
        )
    if arrays := sorted(problem.arrays(), key=str):
        return Verdict("undecided", (*listed(arrays, ", "), " may be vectors or matrices"), context, comment="given")
    if link.is_condition:
        return Verdict("undecided", ("it reads like a hypothesis",), context, comment=_assume((link.relation,)))
    if doubt == doubts.NO_LIMIT:
        return Verdict("undecided", (doubt,), context, comment="given")
    found = (
        None if link.up_to_logs or constants(claim) else refute(claim, context, GLANCE) or refute(claim, context, LOOK)
    )
    if found is None:
        return Verdict("undecided", ("no proof and no counterexample was found",), context, comment="given")
    unknown = sorted((symbol for symbol in claim.symbols if not problem.is_described(symbol)), key=str)
    why: Sentence = (doubt or "the text may rule them out",)
    if signed := [symbol for symbol in sorted(claim.symbols, key=str) if problem.scope.kind(symbol.name)]:
        why = (doubt,) if doubt else ("the text lets ", *listed(signed, ", "), " be negative or zero")
    elif unknown and not doubt:
        why = ("no comment describes ", *listed(unknown, ", "))
    repair = _repair(found, claim, context, REPAIR_SECONDS)
    positive = tuple(Relation(symbol, ">", S.Zero) for symbol in unknown if not (doubt or signed))
    comment = _assume(repair or positive) or "given"
    return Verdict("undecided", ("it fails for some values, but ", *why), context, repair=repair, comment=comment)
