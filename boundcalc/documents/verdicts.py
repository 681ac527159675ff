"""The verdict on one step: proved, refuted, or undecided with what would settle it."""

import re
from contextlib import suppress
from dataclasses import dataclass

import sympy
from sympy import Expr, Integer, S

from boundcalc import deadline
from boundcalc.claims.refutation import GLANCE, LOOK, Refutation, refute
from boundcalc.claims.repair import weakest
from boundcalc.claims.wording import listed
from boundcalc.derivation import Context, Relation, Sentence
from boundcalc.derivation.document import Verdict
from boundcalc.documents.constants import constants
from boundcalc.documents.problem import Problem
from boundcalc.documents.proving import prove, shown
from boundcalc.documents.refuting import Refuter
from boundcalc.documents.sentences import Statement
from boundcalc.errors import OutOfTime
from boundcalc.syntax import is_opaque, plain
from boundcalc.syntax.nodes import divide, node
from boundcalc.syntax.tokens import scan

REPAIR_SECONDS = 0.3  # for an undecided step; a refuted one may use half of the time that is left


@dataclass(frozen=True)
class Link:
    """A step as it was written."""

    statement: Statement
    position: int
    relation: Relation
    up_to_logs: bool

    @property
    def text(self) -> str:
        return self.statement.chain.link(self.position)

    def is_condition(self, expanded: Relation) -> bool:
        """Whether it has the shape of a choice or a restriction: `\\eta = 1/L`, or in a line of text `\\eta L \\le 1`."""
        chain = self.statement.chain
        if not chain.display or chain.is_remark:
            occurrences = [part for side in (expanded.left, expanded.right) for part in sympy.preorder_traversal(side)]
            symbols = [part for part in occurrences if part.is_Symbol]
            if symbols and len(symbols) == len(set(symbols)) and expanded == self.relation:
                return True
        left, right = (
            written.is_Symbol and written == side and side not in other.free_symbols
            for written, side, other in (
                (self.relation.left, expanded.left, expanded.right),
                (self.relation.right, expanded.right, expanded.left),
            )
        )
        is_range = re.fullmatch(r"[-\d.\s]+", chain.sides[0]) and len(chain.signs) == 2
        is_choice = self.position == 0 and left and self.relation.op == "="
        return bool(is_choice or ((left or right) and (len(chain.signs) == 1 or is_range or not chain.display)))


def decide(link: Link, problem: Problem) -> Verdict:
    statement = link.statement
    proved = prove(
        problem, opens_chain=link.position == 0, up_to_logs=link.up_to_logs, is_eventual=statement.is_eventual
    )
    if proved:
        return proved
    refuter = Refuter(problem, statement.is_eventual)
    is_condition = link.is_condition(problem.claim)
    is_asserted = statement.is_conclusion or (statement.chain.display and not statement.chain.is_remark)
    doubt = _doubt(link, problem, refuter)
    if not doubt and not (is_condition and (refuter.others or not is_asserted)):
        found = refuter.refute(everywhere=is_condition)
        if found and not (doubt := _in_base_two(problem)):
            repair = (
                _repair(found.found, refuter.claim, found.context, deadline.remaining() / 2)
                if not refuter.unnamed
                else ()
            )
            return Verdict("refuted", found.message, found.context, found.values, repair, _assume(repair))
    return _undecided(link, problem, refuter, doubt, is_condition)


def _doubt(link: Link, problem: Problem, refuter: Refuter) -> str:
    """Why a counterexample would not show that the author is wrong."""
    claim, sign = problem.claim, link.statement.chain.signs[link.position]
    limits = [fact for fact in problem.assumed if fact.op in ("<<", ">>")]
    tokens = scan(link.text)[0]
    before_bracket = {
        token.text[-1:] if token.kind == "word" else token.text
        for token, after in zip(tokens, tokens[1:], strict=False)
        if after.text in ("(", "[")
    }
    reasons = {
        link.statement.doubt: bool(link.statement.doubt),
        "a tilde does not say which logarithms it hides": link.up_to_logs,
        "no limit is named": claim.op in ("<<", ">>") and problem.n not in claim.symbols and not limits,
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
    with suppress(OutOfTime), deadline.limit(seconds):
        return weakest(found, (claim,), context)
    return ()


def _assume(relations: tuple[Relation, ...]) -> str:
    return f"assume {', '.join(map(plain, relations))}" if relations else ""


def _undecided(link: Link, problem: Problem, refuter: Refuter, doubt: str, is_condition: bool) -> Verdict:
    claim = problem.claim
    context = problem.context(claim, problem.premises)
    if opaque := sorted(filter(is_opaque, claim.symbols), key=str):
        return Verdict(
            "undecided", ("it depends on what is known about ", *listed(opaque[:3], ", ")), context, comment="given"
        )
    if is_condition:
        return Verdict("undecided", ("it reads like a hypothesis",), context, comment=_assume((link.relation,)))
    if claim.op in ("<<", ">>") and doubt == "no limit is named":
        return Verdict("undecided", ("n does not occur in it, and no comment names a limit",), context, comment="given")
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
