"""Facts about the signs of terms, what evidently follows from them, and the goals of a proof.

A goal speaks only of points at which its term and those of its facts are defined. So a rule that brings in a new
term must show that it is defined, and the checker does that for the user's own formula.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import algebra, signs
from boundcalc.kernel.algebra import factored, power, product
from boundcalc.kernel.exact import forms
from boundcalc.kernel.exact.enclosures import ball, constant_sign
from boundcalc.kernel.scalars import Ratio, Scalar, is_whole
from boundcalc.kernel.signs import ANY, EACH, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, Signs
from boundcalc.kernel.terms import ONE, UNIT, Atom, Monomial, Term


class Rejected(Undecided):
    """A step does not follow."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)


class Fact(NamedTuple):
    """The term has one of these signs."""

    term: Term
    signs: Signs


def requirements(term: Term) -> Iterator[Fact]:
    """What makes the term defined, innermost first."""
    parts = (term, *(part for atom in forms.atoms(term) for part in atom.inner))
    require(all(ball(c).is_finite() for part in parts for _, c in part.items), "a constant may be undefined")
    for atom, exponent in forms.nested_powers(term):
        if atom.kind == "log":
            yield Fact(atom.inner[0], NONZERO)
        elif atom.kind == "power":
            yield Fact(algebra.extremum("max", atom.inner), POSITIVE)
        elif atom.kind in ("factorial", "binomial"):
            yield Fact(atom.inner[-1], NONNEGATIVE)
            yield Fact(atom.inner[0] - atom.inner[-1], NONNEGATIVE)
        if constant_sign(exponent) == NEGATIVE:
            yield Fact(atom.term, NONZERO)


class Scope:
    """The points at which some facts hold."""

    def __init__(self, facts: tuple[Fact, ...] = ()) -> None:
        self.facts = facts
        self._atom_signs: dict[tuple[Atom, int], Signs] = {}
        self._simplified: dict[Term, Term] = {}

    def given(self, *facts: Fact) -> Scope:
        scope = self
        for fact in facts:
            fact = _tightened(scope.reduced(fact))
            if fact not in scope.facts and not signs.within(fact.term.signs, fact.signs):
                scope = Scope((*scope.facts, fact))
        return scope

    @cached_property
    def symbols(self) -> frozenset[Atom]:
        return frozenset().union(*(fact.term.symbols for fact in self.facts))

    @cached_property
    def is_evidently_empty(self) -> bool:
        return any(not self.signs(fact.term) & fact.signs for fact in self.facts)

    def shows(self, fact: Fact) -> bool:
        """Whether the fact is evident here."""
        if signs.within(fact.term.signs, fact.signs):
            return True
        term, wanted = self.reduced(fact)
        return signs.within(self.signs(term), wanted)

    def signs(self, term: Term, depth: int = 2) -> Signs:
        """The signs left by those of its atoms, and by writing it as multiples of `depth` facts and a rest."""
        if term.signs in EACH:
            return term.signs
        found = term.signs_given(lambda atom: self.atom_signs(atom, depth), constant_sign)
        return found if found in EACH else found & self._by_facts(term, depth)

    def atom_signs(self, atom: Atom, depth: int = 2) -> Signs:
        if atom.signs in EACH:
            return atom.signs
        if (atom, depth) not in self._atom_signs:
            found = atom.signs_given(lambda inner: self.atom_signs(inner, depth), constant_sign)
            if atom.kind == "log" and (side := self.atom_signs(atom.args[0], depth) & NONZERO) in EACH:
                found &= self.signs(forms.expanded(_oriented(atom.inner[0], side) - ONE), depth)
            elif atom.kind in ("max", "min"):
                found &= (signs.largest if atom.kind == "max" else signs.smallest)(
                    self.signs(t, depth) for t in atom.inner
                )
            if any(len(t.items) == 1 and not allowed & ZERO and atom in dict(t.powers) for t, allowed in self.facts):
                found &= NONZERO
            self._atom_signs[atom, depth] = found if found in EACH else found & self._by_facts(atom.term, depth)
        return self._atom_signs[atom, depth]

    def _by_facts(self, term: Term, depth: int) -> Signs:
        found, coefficients = ANY, dict(term.items)
        if len(term.items) == 2 and any(atom.kind == "exp" for atom, _ in term.powers):
            (a, c), (b, d) = term.items
            if a.is_positive and b.is_positive and constant_sign(c) != constant_sign(d):
                logs = algebra.log(a.term.scaled(c)) - algebra.log(b.term.scaled(d))
                found = signs.times(constant_sign(c), self.signs(logs, depth))
        for fact in self.facts if depth else ():
            for ratio in {coefficients[m] / c: None for m, c in fact.term.items if m in coefficients and m is not UNIT}:
                used, rest = signs.times(constant_sign(ratio), fact.signs), term - fact.term.scaled(ratio)
                found &= signs.total([used, self.signs(rest, depth - 1)]) if rest else used
                if found in EACH:
                    return found
        return found

    def simplified(self, term: Term) -> Term:
        """As `forms.simplified`, with the cases of abs, min, max and powers settled where that is evident."""
        if term not in self._simplified:
            result = forms.simplified(term)
            for _ in range(4):
                if (settled := self._settled(result)) == result:
                    break
                result = forms.simplified(settled)
            self._simplified[term] = result
        return self._simplified[term]

    def _settled(self, term: Term) -> Term:
        if not any(atom.kind in ("abs", "max", "min", "power") for atom in forms.atoms(term)):
            return term
        return forms.rebuilt(term, self._settled_power)

    def _settled_power(self, atom: Atom, k: Scalar) -> Term | None:
        if atom.kind == "abs" and type(k) is not Ratio and (whole := mpq(math.floor(k))):
            if (side := self.atom_signs(atom.args[0]) & NONZERO) != NONZERO:
                return product(power(_oriented(atom.inner[0], side), whole), power(atom.term, k - whole))
        elif atom.kind in ("max", "min"):
            kept, loses = list(atom.inner), NONPOSITIVE if atom.kind == "max" else NONNEGATIVE
            for part in atom.inner:
                if any(other != part and self.shows(Fact(part - other, loses)) for other in kept):
                    kept.remove(part)
            if len(kept) < len(atom.inner):
                return power(algebra.extremum(atom.kind, kept), k)
        elif atom.kind == "power":
            base, exponent = atom.inner
            if not self.signs(base) & ZERO:
                return algebra.exp(product(exponent, algebra.log(base)).scaled(k))
            if self.signs(base) == ZERO and self.signs(exponent) == POSITIVE:
                return power(base, k)
        return forms.mapped(atom, k, self._settled)

    def reduced(self, fact: Fact) -> Fact:
        """An equivalent fact without denominators or factors of known sign, turned so as not to say < or <=."""
        monomial, c = factored(self.simplified(fact.term))
        sign, open_factors = constant_sign(c), []
        for atom, k in monomial.powers:
            odd = is_whole(k) and k % 2 == 1
            possible = self.atom_signs(atom) & (NONZERO if constant_sign(k) == NEGATIVE else ANY)
            if (possible := possible if odd else signs.squared(possible)) in EACH:
                sign = signs.times(sign, possible)
            elif atom.kind == "abs":
                open_factors.append((atom.args[0], mpq(2)))
            else:
                open_factors.append((atom, mpq(1 if odd or not is_whole(k) else 2)))
        term = _oriented(_cleared(Monomial.of(open_factors).term), sign).scaled(mpq(sign != ZERO))
        return (
            Fact(-term, signs.negated(fact.signs)) if fact.signs in (NEGATIVE, NONPOSITIVE) else Fact(term, fact.signs)
        )


def _oriented(term: Term, side: Signs) -> Term:
    return -term if side == NEGATIVE else term


def _cleared(term: Term) -> Term:
    """A positive multiple without fractions in its coefficients."""
    scale = forms.common_denominator(term)
    term = _oriented(term.scaled(scale), constant_sign(scale))
    return term.scaled(mpq(math.lcm(*(int(c.denominator) for _, c in term.items if type(c) is not Ratio))))


def _tightened(fact: Fact) -> Fact:
    """An inequality on a whole number, rounded: n > 5/2 gives n >= 3."""
    term, allowed = fact
    if allowed not in (POSITIVE, NONNEGATIVE) or term.is_constant or any(type(c) is Ratio for _, c in term.items):
        return fact
    term = term.scaled(mpq(1, math.gcd(*(int(c) for _, c in term.varying.items))))
    if not term.varying.is_integer:
        return fact
    offset = math.floor(term.offset) if allowed == NONNEGATIVE else math.ceil(term.offset) - 1
    return Fact(term.varying + algebra.number(int(offset)), NONNEGATIVE)


class Goal:
    """A fact that is to be shown throughout a scope. `term` and `signs` are its reduced form."""

    def __init__(self, scope: Scope, stated: Fact, role: tuple[str | Term | Fact, ...] = ()) -> None:
        self.scope, self.stated, self.role = scope, stated, role
        self.term, self.signs = stated if signs.within(stated.term.signs, stated.signs) else scope.reduced(stated)

    @cached_property
    def is_evident(self) -> bool:
        return signs.within(self.scope.signs(self.term), self.signs) or self.scope.is_evidently_empty

    @property
    def fact(self) -> Fact:
        return Fact(self.term, self.signs)

    @property
    def symbols(self) -> frozenset[Atom]:
        return self.term.symbols | self.scope.symbols


def in_turn(scope: Scope, facts: Iterable[Fact]) -> tuple[list[Goal], Scope]:
    """Goals for the facts that are not evident, each given those before it, and the scope with them all."""
    goals = []
    for fact in facts:
        if not (goal := Goal(scope, fact)).is_evident:
            goals.append(goal)
            scope = scope.given(fact)
    return goals, scope
