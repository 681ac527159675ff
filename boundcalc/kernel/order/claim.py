"""From the user's own relation and assumptions to the statements that a proof must refute."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sympy import S, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel import signs
from boundcalc.kernel.axioms import Condition
from boundcalc.kernel.domain import conditions
from boundcalc.kernel.order.branch import Fact
from boundcalc.kernel.translate import to_term


@dataclass(frozen=True)
class Premises:
    """The assumptions, with their being defined: conditions on the parameters, and facts on the variables."""

    conditions: tuple[Condition, ...]
    facts: tuple[Fact, ...]


@dataclass(frozen=True)
class Goal:
    """To establish `relation`, the `denial`, which says `negation`, must be refuted from the facts that are `given`."""

    relation: Relation
    negation: Relation
    denial: Fact
    given: tuple[Fact, ...]


def facts_of(relation: Relation, parameters: frozenset[Symbol]) -> list[Fact]:
    left, right = to_term(relation.left, parameters), to_term(relation.right, parameters)
    match relation.op:
        case "~~":
            return [Fact(left, "<~", right), Fact(right, "<~", left)]
        case ">" | ">=" | ">~" | ">>":
            return facts_of(relation.mirrored(), parameters)
        case op:
            return [Fact(left, op, right)]


def _is_evident(fact: Fact) -> bool:
    allowed = signs.OF_RELATION.get(fact.op)
    return allowed is not None and signs.within((fact.left - fact.right).signs, allowed)


@lru_cache(maxsize=4096)
def _assumed(relation: Relation, parameters: frozenset[Symbol]) -> tuple[Fact, ...]:
    with suppress(Undecided):  # to leave an assumption out is always sound
        implied = (*conditions(relation.left, True), *conditions(relation.right, True), relation)
        return tuple(fact for r in implied for fact in facts_of(r, parameters) if not _is_evident(fact))
    return ()


@lru_cache(maxsize=256)
def premises(context: Context) -> Premises:
    found = {fact for relation in context.assumptions for fact in _assumed(relation, context.parameters)}
    on_parameters, on_variables = [], []
    for fact in sorted(found, key=lambda f: (str(f.left), f.op, str(f.right))):
        if fact.op in signs.OF_RELATION and (difference := fact.left - fact.right).is_constant:
            on_parameters.append((difference.offset, signs.OF_RELATION[fact.op]))
        else:
            on_variables.append(fact)
    return Premises(tuple(on_parameters), tuple(on_variables))


def goals(relation: Relation | None, context: Context) -> Iterator[Goal]:
    """That the relation is defined, that the sides of an order relation are not negative, and that it holds.

    With no relation, the goal is that nothing meets the assumptions.
    """
    given = premises(context).facts
    relation = relation or Relation(S.One, "<=", S.Zero)
    sides = (relation.left, relation.right)
    needed = [condition for side in sides for condition in conditions(side)]
    if relation.is_order:
        needed += [Relation(side, ">=", S.Zero) for side in sides]
    for step in (*dict.fromkeys(needed), relation):
        facts = facts_of(step, context.parameters)
        if all(fact in given or _is_evident(fact) for fact in facts):
            continue
        for negation in step.negations():
            yield Goal(step, negation, facts_of(negation, context.parameters)[0], given)
        given = (*given, *facts)
