"""Proofs that need no samples: a few cheap steps of algebra, and then Z3."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import signs
from boundcalc.kernel.algebra import product, quotient
from boundcalc.kernel.exact import forms, rules
from boundcalc.kernel.exact.checker import AnyRule, Proof
from boundcalc.kernel.exact.lemmas import Instance
from boundcalc.kernel.exact.scope import Goal
from boundcalc.kernel.exact.smt import Engine, Problem
from boundcalc.kernel.scalars import is_whole
from boundcalc.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import UNIT, Atom, Monomial, Term
from boundcalc.kernel.terms import ZERO as NOTHING
from boundcalc.prover.exact import means, shapes

CHEAP_DEPTH = 3
CHEAP_SIZE = 120
EFFORT, SECONDS = 300_000, 2.0


@lru_cache(maxsize=64)
def prove(goal: Goal) -> Proof | None:
    if not shapes.is_algebraic(goal.term) or is_long(goal):
        return None
    if (rule := _definition(goal) or _without_last_root(goal)) and (proof := _by(rule, goal, prove)):
        return proof
    return without_solver(goal) or next((Proof(rule) for rule in solver_calls(goal, (), EFFORT, SECONDS)), None)


@lru_cache(maxsize=64)  # the look for a counterexample asks first
def without_solver(goal: Goal) -> Proof | None:
    return _cheaply(CHEAP_DEPTH, goal) if shapes.is_algebraic(goal.term) and not is_long(goal) else None


def is_long(goal: Goal) -> bool:
    """Whether it has so many denominators or cases that it is better taken apart first."""
    return len(shapes.of_kind(goal.stated.term, "sum", *shapes.PIECEWISE)) > 8


def solver_calls(goal: Goal, lemmas: tuple[Instance, ...], effort: int, seconds: float) -> Iterator[rules.Solver]:
    """A call of Z3 that succeeds, if there is one."""
    terms = [goal.term, *(fact.term for fact in goal.scope.facts)]
    whole = any(atom.is_integer for term in terms for atom in forms.atoms(term))
    engines: list[Engine] = ["smt", "nlsat"] if lemmas or is_long(goal) else ["nlsat", "smt"]
    satisfiable = False
    for engine in [*engines, "integers"] if whole else engines:
        if engine == "integers" or not satisfiable:
            rule = rules.Solver(engine, lemmas)
            verdict = _verdict(rule.problem(goal), effort, seconds)
            satisfiable = verdict == "sat"
            if verdict == "unsat":
                yield rule
                return


def is_false(goal: Goal) -> bool:
    """Whether Z3 finds that it fails, with nothing left out of what Z3 is told."""
    terms = [goal.term, *(fact.term for fact in goal.scope.facts)]
    if is_long(goal) or not all(
        shapes.is_algebraic(term) and not any(a.is_integer for a in forms.atoms(term)) for term in terms
    ):
        return False
    problem = rules.Solver("nlsat").problem(goal)
    return problem.is_faithful and _verdict(problem, EFFORT, SECONDS) == "sat"


def _verdict(problem: Problem, effort: int, seconds: float) -> str:
    known = _attempts(problem.engine, problem.text)
    if effort not in known:
        known[effort] = problem.verdict(effort, seconds)
    return known[effort]


@lru_cache(maxsize=256)
def _attempts(engine: Engine, text: str) -> dict[int, str]:
    """Z3's verdicts by effort, so that a later round does not repeat a call that settled nothing."""
    return {}


def split_on(atom: Atom) -> rules.Split:
    """The cases of an absolute value, or of the first two arguments of a maximum or minimum."""
    return rules.Split(atom.inner[0] - (NOTHING if atom.kind == "abs" else atom.inner[1]), (NONNEGATIVE, NONPOSITIVE))


def kinks(goal: Goal) -> list[Atom]:
    """The atoms that are given by cases, innermost first."""
    found = shapes.of_kind(goal.term, *shapes.PIECEWISE)
    return [a for a in found if a.kind != "abs" or goal.scope.signs(a.inner[0]) & signs.NONZERO == signs.NONZERO]


def _by(rule: AnyRule, goal: Goal, finish: Callable[[Goal], Proof | None]) -> Proof | None:
    parts = []
    try:
        for subgoal in rule.infer(goal).goals:
            if not subgoal.is_evident:
                if (proof := finish(subgoal)) is None:
                    return None
                parts.append(proof)
    except (Undecided, ZeroDivisionError):
        return None
    return Proof(rule, tuple(parts))


def _cheaply(depth: int, goal: Goal) -> Proof | None:
    if not depth or goal.signs == signs.NONZERO or shapes.size(goal.term) > CHEAP_SIZE:
        return None
    if proof := _by_means(goal):
        return proof
    if found := kinks(goal):
        rule: AnyRule | None = split_on(found[0]) if len(found) <= 2 else None
    else:
        rule = None if goal.signs == ZERO else _without_root(goal) or _completed_square(goal)
    return None if rule is None else _by(rule, goal, partial(_cheaply, depth - 1))


def _by_means(goal: Goal) -> Proof | None:
    rule = means.covering(goal.term) if goal.signs in (POSITIVE, NONNEGATIVE) else None
    return _by(rule, goal, lambda _: None) if rule else None


def _definition(goal: Goal) -> rules.Replace | None:
    """An assumption that gives a symbol's value outright."""
    for term, allowed in goal.scope.facts:
        for x in shapes.in_order(term.symbols) if allowed == ZERO else ():
            groups = forms.parts_in(term, x)
            if (
                set(groups) == {UNIT, x.monomial}
                and groups[x.monomial].signs in (POSITIVE, NEGATIVE)
                and not x.is_integer
            ):
                return rules.Replace(x, -quotient(groups[UNIT], groups[x.monomial]))
    return None


def _without_last_root(goal: Goal) -> rules.Powers | None:
    radicals = {key for key in map(_radical, (monomial for monomial, _ in goal.term.items)) if key is not UNIT}
    return _without_root(goal) if len(radicals) == 1 and goal.signs in (POSITIVE, NONNEGATIVE) else None


def _radical(monomial: Monomial) -> Monomial:
    return Monomial.of((atom, k % 1) for atom, k in monomial.powers)


def _without_root(goal: Goal) -> rules.Powers | None:
    """Move the summands with the longest root in them to one side, and raise both sides to its degree."""
    radical = max(
        (_radical(monomial) for monomial, _ in goal.term.items), key=lambda key: shapes.size(key.term), default=UNIT
    )
    degree = math.lcm(*(int(k.denominator) for _, k in radical.powers))
    if not 1 < degree <= 4 or (len(radical.powers) == 1 and radical.powers[0][0].kind == "symbol"):
        return None
    rooted = Term.of(item for item in goal.term.items if _radical(item[0]) is radical)
    for left in (rooted, goal.term - rooted):
        if all(signs.within(goal.scope.signs(side), NONNEGATIVE) for side in (left, left - goal.term)):
            return rules.Powers(left, degree)
    return None


def _completed_square(goal: Goal) -> rules.Lower | None:
    return None if (least := least_value(goal)) is None else rules.Lower(least)


def least_value(goal: Goal) -> Term | None:
    """That of the goal's term as a quadratic in one atom, unless facts about the atom are likely to matter."""
    vertex = next(vertices(goal), None)
    return vertex.least if vertex else None


class Vertex(NamedTuple):
    """A quadratic in the atom is least at this place."""

    atom: Atom
    place: Term
    least: Term


def vertices(goal: Goal) -> Iterator[Vertex]:
    if not all(is_whole(k) for _, k in goal.term.powers):
        return
    for atom in dict(goal.term.powers):
        if len(goal.term.symbols) > 1 and atom.symbols & goal.scope.symbols:
            continue
        groups = forms.coefficients(goal.term, atom)
        a, b, c = (groups.pop(key, NOTHING) for key in (atom.monomial * atom.monomial, atom.monomial, UNIT))
        if b and not groups and a.signs == POSITIVE and (b.signs & ~ZERO != POSITIVE or atom.signs != POSITIVE):
            yield Vertex(atom, quotient(b, a.scaled(mpq(-2))), c - quotient(product(b, b), a.scaled(mpq(4))))
