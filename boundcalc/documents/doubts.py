"""Reasons why a counterexample would not show that the author is wrong. Each function gives one, or ""."""

import re
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, Integer, S, Symbol

from boundcalc.claims.refutation import LOOK
from boundcalc.derivation import Context, Relation
from boundcalc.documents.links import Link
from boundcalc.documents.problem import Problem
from boundcalc.documents.proving import prove, shown
from boundcalc.documents.refuting import AS_ORDER, Counterexample, counterexample
from boundcalc.prover.witness import is_met
from boundcalc.syntax import evaluated, substitute
from boundcalc.syntax.nodes import divide, negate, node
from boundcalc.syntax.tokens import scan

NO_LIMIT = "n does not occur in it, and no comment names a limit"
_COUNTS = frozenset("nkmdTNKM")


def before_search(link: Link, problem: Problem, unknown: frozenset[Symbol]) -> str:
    """`unknown` are the symbols that a counterexample may not choose."""
    claim, sign = problem.claim, link.statement.chain.signs[link.position]
    has_limit = problem.n in claim.symbols or any(fact.op in ("<<", ">>") for fact in problem.assumed)
    names = {symbol.name for symbol in unknown}
    is_equation = claim.op == "="
    reasons = {
        link.doubt: link.doubt,
        "it may be about vectors or matrices": problem.arrays(),
        "a tilde does not say which logarithms it hides": link.up_to_logs,
        NO_LIMIT: claim.op in ("<<", ">>") and not has_limit,
        "the limit may be in another variable": sign.op == r"\to" and _moving(problem) != {problem.n},
        "it may be a convention, or a contradiction that is meant": _has_no_arithmetic(claim),
        "the words around it may give it another sense": link.statement.is_loose and _is_bare(problem, unknown),
        "it may be an equation to solve": is_equation and _gives_number(link, problem),
        "it may be an update in an algorithm": is_equation and _is_update(link, problem),
        "i may be the imaginary unit": is_equation and "i" in names,
        "e or pi may be a symbol here": _may_hold_no_constant(claim, problem),
        "it may be meant to show that its symbol is 0": unknown == claim.symbols and _holds_at_zero(claim),
        "a symbol before a bracket may be a function": (names - problem.scope.fixed) & _before_brackets(link.text),
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def after_search(link: Link, problem: Problem, found: Counterexample) -> str:
    if problem.claim.op == "=" and re.search(r"\d\.\d", link.text) and not _is_far_off(problem.claim, found):
        return "its numbers may be rounded"
    if _holds_roughly(link, problem):
        return "it holds up to the factors that the text ignores"
    if _holds_in_base_two(problem):
        return "it holds if logarithms are to base 2"
    return "no whole numbers were among them" * _needs_fractions(problem.claim, found)


def _is_bare(problem: Problem, unknown: frozenset[Symbol]) -> bool:
    """Whether it is an exact step, and no comment says that its symbols are numbers."""
    return not problem.claim.is_order and bool(unknown) and unknown == problem.claim.symbols - {problem.n}


def _moving(problem: Problem) -> frozenset[Symbol]:
    return problem.claim.symbols - problem.context(problem.claim, ()).parameters


def _before_brackets(text: str) -> set[str]:
    """The names that occur only there."""
    applied, bare = set[str](), set[str]()
    for token, after in pairwise(scan(f"{text} .")[0]):
        *factors, last = list(token.text) if token.kind == "word" and token.text.isalpha() else [token.text]
        bare.update(factors)
        (applied if after.text in ("(", "[") else bare).add(last)
    return applied - bare


def _is_far_off(claim: Relation, found: Counterexample) -> bool:
    """Whether one side is further from the other than rounding could explain."""
    point = {**found.found.witness.values, **found.values}
    left, right = (evaluated(substitute(side, point)) for side in (claim.left, claim.right))
    if claim.symbols - point.keys() or left.free_symbols or right.free_symbols:
        return False
    return bool((3 * abs(left - right) - abs(left)).is_positive and (3 * abs(left - right) - abs(right)).is_positive)


def _has_no_arithmetic(claim: Relation) -> bool:
    """`0 = 1` and `1 + 1 = 0` are never slips of the pen."""
    atoms = claim.left.atoms() | claim.right.atoms()
    return atoms <= {S.Zero, S.One, S.NegativeOne} or bool(claim.left.is_Integer and claim.right.is_Integer)


def _gives_number(link: Link, problem: Problem) -> bool:
    """`n - 1 = 3`, with no comment on n."""
    is_number = not (link.relation.left.free_symbols and link.relation.right.free_symbols)
    return is_number and link.relation == problem.claim and not all(map(problem.is_described, problem.claim.symbols))


def _is_update(link: Link, problem: Problem) -> bool:
    """`t = t + 1`"""
    return link.is_update and link.relation.left == problem.claim.left and len(link.statement.chain.signs) == 1


def _may_hold_no_constant(claim: Relation, problem: Problem) -> bool:
    """`\\pi \\le 1` may be about a probability."""
    sides = (claim.left, claim.right)
    is_policy = "pi" in problem.scope.declarations.functions and any(side.has(S.Pi) for side in sides)
    sums = (set(part.args) for side in sides for part in side.atoms(sympy.Add))
    return is_policy or {S.One, negate(S.Pi)} in sums or any(side in (S.Pi, S.Exp1) for side in sides)


def _holds_at_zero(claim: Relation) -> bool:
    """`r \\le r/2`"""
    if len(claim.symbols) != 1 or claim.is_order:
        return False
    zero = dict.fromkeys(claim.symbols, S.Zero)
    return all(evaluated(substitute(side, zero)) == 0 for side in (claim.left, claim.right))


def _holds_roughly(link: Link, problem: Problem) -> bool:
    statement = link.statement
    rough = replace(problem, claim=replace(problem.claim, op=AS_ORDER.get(problem.claim.op, problem.claim.op)))
    return (statement.hides_logs or statement.hides_constants) and bool(
        prove(rough, opens_chain=False, up_to_logs=statement.hides_logs, is_eventual=statement.is_eventual)
    )


def _holds_in_base_two(problem: Problem) -> bool:
    def rebased(formula: Expr) -> Expr:
        inner = node(formula.func, *map(rebased, formula.args)) if formula.args else formula
        return divide(inner, node(sympy.log, Integer(2))) if isinstance(formula, sympy.log) else inner

    claim = problem.claim.map(rebased)
    return claim.op == "=" and claim != problem.claim and shown(claim, problem.context(claim, ()))


def _needs_fractions(claim: Relation, found: Counterexample) -> bool:
    """`2^k \\ge 2k` fails at k = 3/2, but k is likely to count something."""
    counts = {symbol: value for symbol, value in found.values.items() if symbol.name in _COUNTS}
    if claim.is_order or all(value.is_Integer or value.free_symbols for value in counts.values()):
        return False
    whole = {symbol: Symbol(symbol.name, integer=True, positive=True) for symbol in counts}

    def in_whole_numbers(relation: Relation) -> Relation:
        return relation.map(lambda side: substitute(side, whole))

    parameters = frozenset(whole.get(symbol, symbol) for symbol in found.context.parameters)
    context = Context(tuple(map(in_whole_numbers, found.context.assumptions)), parameters)
    return is_met(context, LOOK) and counterexample(in_whole_numbers(claim), context) is None
