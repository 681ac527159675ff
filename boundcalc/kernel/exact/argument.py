"""A checked proof, told in steps that a person can read. Nothing here bears on the verdict."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Expr

from boundcalc.derivation import Op, Relation, Sentence, Step
from boundcalc.kernel import signs
from boundcalc.kernel.exact.enclosures import constant_sign
from boundcalc.kernel.exact.rules import Words
from boundcalc.kernel.exact.scope import Fact, Goal, Scope
from boundcalc.kernel.scalars import Ratio
from boundcalc.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from boundcalc.kernel.terms import Atom, Term
from boundcalc.kernel.translate import from_scalar, from_term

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
        elif part is node.parts[-1] and (part.goal.stated.term or not node.says):
            yield from _steps(part)
        elif part.says is not None:
            yield _aside(part, ("Here we use that ", part.goal.stated, "."))


def _aside(node: Node, title: Words) -> Step:
    value = node.goal.scope.simplified(node.goal.stated.term)
    repeats = value in title or -value in title
    obvious = node.says is None and repeats and not _has_irrational_coefficient(node.goal)
    return Step(_sentence(title, node.goal.scope), substeps=() if obvious else tuple(_steps(node)))


def _has_irrational_coefficient(goal: Goal) -> bool:
    return any(type(c) is Ratio for term in (goal.scope.simplified(goal.stated.term), goal.term) for _, c in term.items)


def _why_evident(goal: Goal) -> Words:
    if goal.scope.is_evidently_empty:
        return ("The conditions contradict each other here.",)
    term = goal.scope.simplified(goal.stated.term)
    if not term:
        return ("The two sides are the same once simplified.",)
    end = ", with constants bounded by interval arithmetic." if _has_irrational_coefficient(goal) else "."
    start = "The number " if term.is_constant else "The signs of its parts show that "
    return (start, term, f" {_WORDS[goal.stated.signs]}{end}")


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
    """As a person would write it: sums turned to be positive, x^p for exp(p*log(x)), and no needless bars."""
    summands = []
    for monomial, c in term.items:
        factors = [from_scalar(c)]
        for atom, k in monomial.powers:
            if atom.kind == "sum" and signs.within(scope.atom_signs(atom), NONPOSITIVE):
                factors += [_formula(-atom.term, scope) ** from_scalar(k), (-1) ** from_scalar(k)]
            else:
                factors.append(_power(atom, from_scalar(k), scope))
        summands.append(sympy.powsimp(sympy.Mul(*factors), combine="exp"))
    return sympy.Add(*summands)


def _power(atom: Atom, exponent: Expr, scope: Scope) -> Expr:
    if atom.kind == "exp":
        argument = exponent * _formula(atom.inner[0], scope)
        logs = [factor for factor in sympy.Mul.make_args(argument) if isinstance(factor, sympy.log)]
        return logs[0].args[0] ** (argument / logs[0]) if len(logs) == 1 else sympy.exp(argument)
    if atom.kind in ("log", "abs"):
        side = scope.atom_signs(atom.args[0])
        size = _formula(atom.inner[0] if side & POSITIVE else -atom.inner[0], scope)
        size = sympy.Abs(size, evaluate=False) if side & NONZERO == NONZERO else size
        return (sympy.log(size) if atom.kind == "log" else size) ** exponent
    return (_formula(atom.term, scope) if atom.kind == "sum" else from_term(atom.term)) ** exponent
