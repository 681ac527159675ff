"""From the user's own relation and assumptions to goals, and the check that a certificate closes them all."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import msgspec

from boundcalc import deadline
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel import domain, signs
from boundcalc.kernel.exact import encoding, rules
from boundcalc.kernel.exact.argument import Argument, Node
from boundcalc.kernel.exact.monotone import Monotone
from boundcalc.kernel.exact.scope import Fact, Goal, Scope, in_turn, require
from boundcalc.kernel.signs import NONNEGATIVE, POSITIVE
from boundcalc.kernel.terms import ONE
from boundcalc.kernel.translate import to_term

AnyRule = (
    rules.Split
    | rules.Have
    | rules.Forget
    | rules.Absurd
    | rules.Meet
    | rules.Factors
    | rules.Lower
    | rules.Parts
    | rules.Means
    | rules.Logarithms
    | rules.Exponentials
    | rules.Powers
    | rules.Replace
    | rules.Change
    | rules.Factorials
    | rules.Solver
    | rules.Intervals
    | Monotone
)


class Proof(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A rule, and a proof of each goal that it leaves and that is not evident."""

    rule: AnyRule
    parts: tuple[Proof, ...] = ()


class Certificate(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1]
    parts: tuple[Proof, ...]

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.to_builtins(self, enc_hook=encoding.encode)
        return data


def fact_of(relation: Relation) -> Fact:
    left, right = (to_term(side, frozenset()) for side in (relation.left, relation.right))
    return Fact(left - right, signs.OF_RELATION[relation.op])


def conditions_of(relation: Relation, assumed: bool = False) -> tuple[Relation, ...]:
    return (*domain.conditions(relation.left, assumed), *domain.conditions(relation.right, assumed))


def _scope_of(assumptions: Sequence[Relation], claim: Relation) -> Scope:
    """The exact assumptions, each with what makes it defined. Leaving one out is sound, so unusable ones are."""
    scope, groups = Scope(), []
    for symbol in sorted({s for r in (*assumptions, claim) for s in r.symbols}, key=lambda s: s.name):
        if (term := to_term(symbol, frozenset())).is_integer and term.signs == POSITIVE:
            scope = scope.given(Fact(term - ONE, NONNEGATIVE))
    for relation in assumptions:
        try:
            if not relation.is_order:
                groups.append([fact_of(r) for r in (*conditions_of(relation, assumed=True), relation)])
        except Undecided:
            continue
    for group in sorted(groups, key=lambda facts: (len(text := str(facts[-1].term)), text, facts[-1].signs)):
        scope = scope.given(*group)
    return scope


@lru_cache(maxsize=64)
def goals_of(relation: Relation, context: Context) -> tuple[Goal, ...]:
    """That the relation is defined, and then that it holds."""
    require(not relation.is_order, "the claim is not exact")
    scope = _scope_of(context.assumptions, relation)
    goals, scope = in_turn(scope, map(fact_of, conditions_of(relation)))
    return (*goals, Goal(scope, fact_of(relation)))


def check(certificate: object, relation: Relation, context: Context) -> Argument | None:
    """The argument that the relation is defined and true under the exact assumptions, or None if it is not shown."""
    try:
        parts = msgspec.convert(certificate, Certificate, dec_hook=encoding.decode).parts
        return Argument(_closed(goals_of(relation, context), parts))
    except (Undecided, msgspec.ValidationError, ValueError, ArithmeticError, RecursionError):
        return None


def _closed(goals: Sequence[Goal], proofs: Sequence[Proof]) -> tuple[Node, ...]:
    require(sum(not goal.is_evident for goal in goals) == len(proofs), "the proofs do not match the goals")
    remaining, nodes = iter(proofs), []
    for goal in goals:
        deadline.check()
        if goal.is_evident:
            nodes.append(Node(goal, None, ()))
        else:
            proof = next(remaining)
            says, subgoals = proof.rule.infer(goal)
            nodes.append(Node(goal, says, _closed(subgoals, proof.parts)))
    return tuple(nodes)
