"""Proofs that need no samples: a few cheap steps of algebra, and then Z3."""

from collections.abc import Iterator

from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import signs
from boundcalc.kernel.algebra import product, quotient
from boundcalc.kernel.exact import forms, rules
from boundcalc.kernel.exact.checker import AnyRule, Proof
from boundcalc.kernel.exact.lemmas import Instance
from boundcalc.kernel.exact.scope import Goal
from boundcalc.kernel.exact.smt import Engine
from boundcalc.kernel.scalars import Ratio, is_whole
from boundcalc.kernel.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import UNIT, Atom
from boundcalc.kernel.terms import ZERO as NOTHING
from boundcalc.prover.exact import shapes

CHEAP_DEPTH = 3
CHEAP_SIZE = 120
EFFORT, SECONDS = 300_000, 2.0


def prove(goal: Goal) -> Proof | None:
    if not shapes.is_algebraic(goal.term):
        return None
    if proof := _cheaply(goal, CHEAP_DEPTH):
        return proof
    return next((Proof(rule) for rule in solver_calls(goal, (), EFFORT, SECONDS)), None)


def solver_calls(goal: Goal, lemmas: tuple[Instance, ...], effort: int, seconds: float) -> Iterator[rules.Solver]:
    """A call of Z3 that succeeds, if there is one."""
    terms = [goal.term, *(fact.term for fact in goal.scope.facts)]
    whole = any(atom.is_integer for term in terms for atom in forms.atoms(term))
    engines: list[Engine] = ["smt", "nlsat"] if lemmas else ["nlsat", "smt"]
    satisfiable = False
    for engine in [*engines, "integers"] if whole else engines:
        if engine == "integers" or not satisfiable:
            rule = rules.Solver(engine, lemmas)
            verdict = rule.problem(goal).verdict(effort, seconds)
            satisfiable = verdict == "sat"
            if verdict == "unsat":
                yield rule
                return


def is_false(goal: Goal) -> bool:
    """Whether Z3 finds that it fails, with nothing left out of what Z3 is told."""
    terms = [goal.term, *(fact.term for fact in goal.scope.facts)]
    if not all(shapes.is_algebraic(term) and not any(a.is_integer for a in forms.atoms(term)) for term in terms):
        return False
    return rules.Solver("nlsat").problem(goal).verdict(EFFORT, SECONDS) == "sat"


def split_on(atom: Atom) -> rules.Split:
    """The cases of an absolute value, or of the first two arguments of a maximum or minimum."""
    return rules.Split(atom.inner[0] - (NOTHING if atom.kind == "abs" else atom.inner[1]), (NONNEGATIVE, NONPOSITIVE))


def kinks(goal: Goal) -> list[Atom]:
    """The atoms that are given by cases, innermost first."""
    found = shapes.of_kind(goal.term, *shapes.PIECEWISE)
    return [a for a in found if a.kind != "abs" or goal.scope.signs(a.inner[0]) & signs.NONZERO == signs.NONZERO]


def _cheaply(goal: Goal, depth: int) -> Proof | None:
    if not depth or goal.signs not in (POSITIVE, NONNEGATIVE) or shapes.size(goal.term) > CHEAP_SIZE:
        return None
    try:
        if (rule := _cheap_rule(goal)) is None:
            return None
        parts = []
        for subgoal in rule.infer(goal).goals:
            if not subgoal.is_evident:
                if (proof := _cheaply(subgoal, depth - 1)) is None:
                    return None
                parts.append(proof)
    except (Undecided, ZeroDivisionError):
        return None
    return Proof(rule, tuple(parts))


def _cheap_rule(goal: Goal) -> AnyRule | None:
    if found := kinks(goal):
        return split_on(found[0]) if len(found) <= 2 else None
    return without_root(goal) or completed_square(goal)


def without_root(goal: Goal) -> rules.Powers | None:
    """Raise to a power, to be rid of a root of a sum."""
    for atom, k in goal.term.powers:
        if atom.kind in ("sum", "abs") and type(k) is not Ratio and 1 < k.denominator <= 4:
            groups = forms.coefficients(goal.term, atom)
            if len(groups) == 2 and UNIT in groups:
                for left in (groups[UNIT], goal.term - groups[UNIT]):
                    if all(signs.within(goal.scope.signs(t), NONNEGATIVE) for t in (left, left - goal.term)):
                        return rules.Powers(left, int(k.denominator))
    return None


def completed_square(goal: Goal) -> rules.Lower | None:
    """Pass to the least value of a quadratic in one atom, where no fact restricts the atoms."""
    if goal.term.symbols & goal.scope.symbols or not all(is_whole(k) for _, k in goal.term.powers):
        return None
    for atom in dict(goal.term.powers):
        groups = forms.coefficients(goal.term, atom)
        a, b, c = (groups.pop(key, NOTHING) for key in (atom.monomial * atom.monomial, atom.monomial, UNIT))
        if b and not groups and a.signs == POSITIVE and (b.signs & ~ZERO != POSITIVE or atom.signs != POSITIVE):
            return rules.Lower(c - quotient(product(b, b), a.scaled(mpq(4))))
    return None
