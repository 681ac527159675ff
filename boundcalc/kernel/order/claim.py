"""From the user's own relation and assumptions to the statements that a proof must refute."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sympy import S, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel import scalars, signs
from boundcalc.kernel.axioms import Condition
from boundcalc.kernel.domain import conditions
from boundcalc.kernel.order.branch import Branch, Fact, Signed
from boundcalc.kernel.scalars import evident_signs
from boundcalc.kernel.terms import Atom
from boundcalc.kernel.translate import to_term

_BEYOND_ONE = {"<=": (signs.POSITIVE,), "<": (signs.POSITIVE, signs.ZERO)}


@dataclass(frozen=True)
class Premises:
    """The assumptions, with their being defined: conditions on the parameters, and facts on the variables."""

    conditions: tuple[Condition, ...]
    facts: tuple[Fact, ...]
    signs: tuple[Signed, ...]  # of the logarithms of the variables that a fact puts on one side of 1


@dataclass(frozen=True)
class Goal:
    """To establish `relation`, the `denial`, which says `negation`, must be refuted from the facts that are `given`."""

    relation: Relation
    negation: Relation
    denial: Fact
    given: tuple[Fact, ...]
    signs: tuple[Signed, ...]


def facts_of(relation: Relation, parameters: frozenset[Symbol]) -> list[Fact]:
    left, right = to_term(relation.left, parameters), to_term(relation.right, parameters)
    match relation.op:
        case "~~":
            return [Fact(left, "<~", right), Fact(right, "<~", left)]
        case ">" | ">=" | ">~" | ">>":
            return facts_of(relation.mirrored(), parameters)
        case op:
            return [Fact(left, op, right)]


def _is_evident(fact: Fact, known: Iterable[Signed] = ()) -> bool:
    if fact.op not in signs.OF_RELATION:
        return False
    branch = Branch(evident_signs)
    branch.add(known)
    return signs.within(
        (fact.left - fact.right).signs_given(branch.possible, evident_signs), signs.OF_RELATION[fact.op]
    )


def _signs_of_logarithms(facts: Iterable[Fact]) -> Iterator[Signed]:
    """From `n >> 1`, `d >= 2` or `eps < 1`. Most claims need these, and would otherwise each prove them."""
    for left, op, right in facts:
        for bound, side, sign in ((left, right, signs.POSITIVE), (right, left, signs.NEGATIVE)):
            x = side.items[0][0].lone if len(side.items) == 1 and side.items[0][1] == 1 else None
            if x and x.kind == "symbol" and x.signs == signs.POSITIVE and bound.is_constant:
                beyond_one = signs.times(sign, evident_signs(bound.offset - scalars.ONE))
                if bound.signs == signs.POSITIVE and (op == "<<" or beyond_one in _BEYOND_ONE.get(op, ())):
                    yield Signed(Atom.of("log", x), sign)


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
    return Premises(tuple(on_parameters), tuple(on_variables), tuple(dict.fromkeys(_signs_of_logarithms(on_variables))))


def goals(relation: Relation | None, context: Context) -> Iterator[Goal]:
    """That the relation is defined, that the sides of an order relation are not negative, and that it holds.

    With no relation, the goal is that nothing meets the assumptions.
    """
    given, known = premises(context).facts, premises(context).signs
    relation = relation or Relation(S.One, "<=", S.Zero)
    sides = (relation.left, relation.right)
    needed = [condition for side in sides for condition in conditions(side)]
    if relation.is_order:
        needed += [Relation(side, ">=", S.Zero) for side in sides]
    for step in (*dict.fromkeys(needed), relation):
        facts = facts_of(step, context.parameters)
        if all(fact in given or _is_evident(fact, known) for fact in facts):
            continue
        for negation in step.negations():
            yield Goal(step, negation, facts_of(negation, context.parameters)[0], given, known)
        given = (*given, *facts)
