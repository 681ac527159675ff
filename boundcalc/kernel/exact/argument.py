"""A checked proof, told in steps that a person can read. Nothing here bears on the verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr

from boundcalc.derivation import Op, Relation, Sentence, Step
from boundcalc.kernel import signs
from boundcalc.kernel.exact.enclosures import constant_sign
from boundcalc.kernel.exact.rules import Words
from boundcalc.kernel.exact.scope import Fact, Goal, Scope
from boundcalc.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from boundcalc.kernel.terms import Term
from boundcalc.kernel.translate import from_term, to_term

_OPS: dict[int, Op] = {NEGATIVE: "<", ZERO: "=", POSITIVE: ">", NONPOSITIVE: "<=", NONZERO: "!=", NONNEGATIVE: ">="}


class Node(NamedTuple):
    goal: Goal
    says: Words | None  # None if the goal is evident
    parts: tuple[Node, ...]


class Argument(NamedTuple):
    nodes: tuple[Node, ...]  # the conditions for the claim to be defined, then the claim

    def steps(self) -> tuple[Step, ...]:
        *conditions, claim = self.nodes
        steps = [_aside(node, ("The claim is defined, since ", node.goal.stated, ".")) for node in conditions]
        if not claim.goal.is_evident:
            steps.append(Step(_sentence(("The claim comes down to ", claim.goal.fact, "."), claim.goal.scope)))
        return (*steps, *_steps(claim))


def _steps(node: Node) -> Iterator[Step]:
    scope = node.goal.scope
    if node.says is None:
        yield Step(_sentence(_why_evident(node.goal), scope))
        return
    if node.says:
        yield Step(_sentence(node.says, node.parts[-1].goal.scope if node.parts else scope))
    for part in node.parts:
        if part.goal.role:
            yield _aside(part, part.goal.role)
        elif part is node.parts[-1]:
            yield from _steps(part)
        elif not part.goal.is_evident:
            yield _aside(part, ("First, ", part.goal.stated, "."))


def _aside(node: Node, title: Words) -> Step:
    obvious = node.says is None and node.goal.stated.term.is_constant
    return Step(_sentence(title, node.goal.scope), substeps=() if obvious else tuple(_steps(node)))


def _why_evident(goal: Goal) -> Words:
    if goal.scope.is_evidently_empty:
        return ("The conditions contradict each other here.",)
    term = goal.scope.simplified(goal.stated.term)
    if not term:
        return ("The two sides are the same once simplified.",)
    claim = (term, f" {_WORDS[goal.stated.signs]}")
    if term.is_constant:
        return (
            "The number ",
            *claim,
            "." if type(term.offset) is type(Term(()).offset) else ", by interval arithmetic.",
        )
    return ("The signs of its parts show that ", *claim, ".")


_WORDS = {
    NEGATIVE: "is negative",
    ZERO: "is zero",
    POSITIVE: "is positive",
    NONPOSITIVE: "is not positive",
    NONZERO: "is not zero",
    NONNEGATIVE: "is not negative",
}


def _sentence(words: Words, scope: Scope) -> Sentence:
    return tuple(
        _relation(word, scope) if isinstance(word, Fact) else _formula(word, scope) if isinstance(word, Term) else word
        for word in words
    )


def _relation(fact: Fact, scope: Scope) -> Relation:
    """With the negative summands moved to the other side, and a lone number on the right."""
    left = Term.of(item for item in fact.term.items if constant_sign(item[1]) == POSITIVE)
    relation = Relation(_formula(left, scope), _OPS[fact.signs], _formula(left - fact.term, scope))
    return relation.mirrored() if left.is_constant and not fact.term.is_constant else relation


def _formula(term: Term, scope: Scope) -> Expr:
    def without_bars(argument: Expr) -> Expr:
        side = scope.signs(to_term(argument, frozenset()))
        if signs.within(side, NONNEGATIVE):
            return argument
        return -argument if signs.within(side, NONPOSITIVE) else sympy.Abs(argument, evaluate=False)

    return from_term(term).replace(sympy.Abs, without_bars).replace(sympy.exp, _as_power)


def _as_power(argument: Expr) -> Expr:
    logs: Sequence[Expr] = [factor for factor in sympy.Mul.make_args(argument) if isinstance(factor, sympy.log)]
    return logs[0].args[0] ** (argument / logs[0]) if len(logs) == 1 else sympy.exp(argument)
