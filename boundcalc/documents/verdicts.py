"""The verdict on one step: proved, refuted, or undecided with what would settle it."""

import re
from contextlib import suppress
from itertools import pairwise

import sympy
from sympy import Expr, Integer, S

from boundcalc import deadline
from boundcalc.claims.refutation import GLANCE, LOOK, Refutation, refute
from boundcalc.claims.repair import weakest
from boundcalc.claims.wording import listed
from boundcalc.derivation import Context, Relation, Sentence
from boundcalc.derivation.document import Verdict
from boundcalc.documents.constants import constants
from boundcalc.documents.links import Link
from boundcalc.documents.problem import Problem
from boundcalc.documents.proving import prove, shown
from boundcalc.documents.refuting import Refuter
from boundcalc.errors import OutOfTime
from boundcalc.syntax import is_opaque, plain
from boundcalc.syntax.nodes import divide, node
from boundcalc.syntax.tokens import scan

_NO_LIMIT = "n does not occur in it, and no comment names a limit"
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
    doubt = _doubt(link, problem, refuter)
    is_free = link.is_condition and not _is_tied(problem)
    if (
        not doubt
        and not (link.is_condition and refuter.others)
        and (not is_free or link.stands_alone or statement.is_conclusion)
    ):
        found = refuter.refute(
            everywhere=statement.is_wanted or link.is_choice or (is_free and not statement.is_conclusion)
        )
        if found and not (doubt := _in_base_two(problem)):
            seconds = deadline.remaining() / 2
            repair = () if refuter.unnamed else _repair(found.found, refuter.claim, found.context, seconds)
            return Verdict("refuted", found.message, found.context, found.values, repair, _assume(repair))
    if is_late:
        raise OutOfTime
    return _undecided(link, problem, doubt or "it may be a condition" * statement.is_wanted)


def _is_tied(problem: Problem) -> bool:
    """Whether a comment relates its symbols already. Then it is no new condition, but meant to follow."""
    return any(len(fact.symbols & problem.claim.symbols) > 1 for fact in problem.assumed)


def _doubt(link: Link, problem: Problem, refuter: Refuter) -> str:
    """Why a counterexample would not show that the author is wrong."""
    claim, sign = problem.claim, link.statement.chain.signs[link.position]
    limits = [fact for fact in problem.assumed if fact.op in ("<<", ">>")]
    tokens = scan(link.text)[0]
    before_bracket = {
        token.text[-1:] if token.kind == "word" else token.text
        for token, after in pairwise(tokens)
        if after.text in ("(", "[")
    }
    reasons = {
        link.statement.doubt: bool(link.statement.doubt),
        "a tilde does not say which logarithms it hides": link.up_to_logs,
        _NO_LIMIT: claim.op in ("<<", ">>") and problem.n not in claim.symbols and not limits,
        "its numbers may be rounded": claim.op == "=" and bool(re.search(r"\d\.\d", link.text)),
        "it may be an equation to solve": claim.op == "=" and bool(claim.symbols) and _gives_number(link, problem),
        "a symbol before a bracket may be a function": any(
            s.name in before_bracket for s in refuter.others - refuter.unnamed
        ),
        "the limit may be in another variable": sign.op == r"\to" and claim.symbols != {problem.n},
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def _gives_number(link: Link, problem: Problem) -> bool:
    """`n - 1 = 3`, with no comment on n."""
    is_number = not (link.relation.left.free_symbols and link.relation.right.free_symbols)
    return is_number and link.relation == problem.claim and not all(map(problem.is_described, problem.claim.symbols))


def _in_base_two(problem: Problem) -> str:
    def rebased(formula: Expr) -> Expr:
        inner = node(formula.func, *map(rebased, formula.args)) if formula.args else formula
        return divide(inner, node(sympy.log, Integer(2))) if isinstance(formula, sympy.log) else inner

    claim = problem.claim.map(rebased)
    holds = claim.op == "=" and claim != problem.claim and shown(claim, problem.context(claim, ()))
    return "it holds if logarithms are to base 2" * holds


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
    if link.is_condition:
        return Verdict("undecided", ("it reads like a hypothesis",), context, comment=_assume((link.relation,)))
    if doubt == _NO_LIMIT:
        return Verdict("undecided", (doubt,), context, comment="given")
    found = (
        None if link.up_to_logs or constants(claim) else refute(claim, context, GLANCE) or refute(claim, context, LOOK)
    )
    if found is None:
        return Verdict("undecided", ("no proof and no counterexample was found",), context, comment="given")
    unknown = sorted((symbol for symbol in claim.symbols if not problem.is_described(symbol)), key=str)
    why: Sentence = (doubt or "the text may rule them out",)
    if unknown and not doubt:
        why = ("no comment describes ", *listed(unknown, ", "))
    repair = _repair(found, claim, context, REPAIR_SECONDS)
    positive = tuple(Relation(symbol, ">", S.Zero) for symbol in unknown if not doubt)
    comment = _assume(repair or positive) or "given"
    return Verdict("undecided", ("it fails for some values, but ", *why), context, repair=repair, comment=comment)
