"""The rules of inference. Each takes a goal, and says which other goals would establish it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_
from typing import Annotated, Literal, NamedTuple

from gmpy2 import mpq
from msgspec import Meta, Struct

from boundcalc.derivation import listed
from boundcalc.kernel import algebra, signs
from boundcalc.kernel.algebra import number, power, product, quotient
from boundcalc.kernel.exact import boxes, forms, smt
from boundcalc.kernel.exact.lemmas import Instance, Statement
from boundcalc.kernel.exact.scope import Fact, Goal, Scope, in_turn, require, requirements
from boundcalc.kernel.scalars import Ratio
from boundcalc.kernel.signs import ANY, NONNEGATIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import ONE, Atom, Term

Mask = Annotated[int, Meta(ge=1, le=ANY)]
Words = tuple[str | Term | Fact, ...]


class Inference(NamedTuple):
    says: Words
    goals: Sequence[Goal] = ()


class Rule(Struct, frozen=True, tag=str.lower, tag_field="by", forbid_unknown_fields=True):
    def infer(self, goal: Goal) -> Inference:
        """Raises Rejected if the rule does not apply."""
        raise NotImplementedError


def defined(scope: Scope, *terms: Term) -> tuple[list[Goal], Scope]:
    """The goals that make terms from a certificate defined."""
    return in_turn(scope, (fact for term in terms for fact in requirements(term)))


def require_inequality(goal: Goal) -> None:
    require(goal.signs in (POSITIVE, NONNEGATIVE), "the goal is not an inequality")


class Split(Rule, frozen=True):
    """Cases on the sign of a term."""

    term: Term
    cases: tuple[Mask, ...]

    def infer(self, goal: Goal) -> Inference:
        require(reduce(or_, self.cases, 0) == ANY and ANY not in self.cases, "a split leaves out a case")
        sides, scope = defined(goal.scope, self.term)
        facts = [Fact(self.term, case) for case in self.cases]
        return Inference((), [*sides, *(Goal(scope.given(f), goal.fact, ("Case ", f, ".")) for f in facts)])


class Have(Rule, frozen=True):
    """Show a fact first, then use it."""

    term: Term
    signs: Mask

    def infer(self, goal: Goal) -> Inference:
        sides, scope = defined(goal.scope, self.term)
        fact = Fact(self.term, self.signs)
        return Inference((), [*sides, Goal(scope, fact), Goal(scope.given(fact), goal.fact)])


class Forget(Rule, frozen=True):
    """Keep only the facts about some symbols."""

    kept: tuple[Atom, ...]

    def infer(self, goal: Goal) -> Inference:
        facts = tuple(fact for fact in goal.scope.facts if fact.term.symbols.issubset(self.kept))
        return Inference((), [Goal(Scope(facts), goal.fact)])


class Absurd(Rule, frozen=True):
    """One of the facts fails wherever the others hold."""

    term: Term
    signs: Mask

    def infer(self, goal: Goal) -> Inference:
        fact = Fact(self.term, self.signs)
        require(fact in goal.scope.facts, "there is no such fact")
        others = Scope(tuple(other for other in goal.scope.facts if other != fact))
        denial = Fact(self.term, ANY & ~self.signs)
        return Inference(("This case is empty, because ", denial, " in it."), [Goal(others, denial)])


class Meet(Rule, frozen=True):
    """An equation from two inequalities, or a goal from a stronger one."""

    masks: tuple[Mask, ...]

    def infer(self, goal: Goal) -> Inference:
        require(signs.within(reduce(and_, self.masks, ANY), goal.signs), "the parts do not give the goal")
        facts = [Fact(goal.term, mask) for mask in self.masks]
        return Inference(("It is enough that ", *listed(facts), "."), [Goal(goal.scope, fact) for fact in facts])


class Factors(Rule, frozen=True):
    """The sign of a product, from those of its factors."""

    masks: tuple[Mask, ...]

    def infer(self, goal: Goal) -> Inference:
        require(len(goal.term.items) == 1, "the goal is not a product")
        known = dict(zip((atom for atom, _ in goal.term.powers), self.masks, strict=True))
        found = goal.term.signs_given(known.__getitem__, signs.of)
        require(signs.within(found, goal.signs), "the signs of the factors do not give the goal")
        goals = [Goal(goal.scope, Fact(atom.term, mask)) for atom, mask in known.items() if mask != ANY]
        return Inference(("Take the factors of ", goal.term, " one at a time."), goals)


class Lower(Rule, frozen=True):
    """Pass to a smaller term, perhaps with a lemma to show that it is smaller."""

    term: Term
    strictly: bool = False
    lemma: Instance | None = None

    def infer(self, goal: Goal) -> Inference:
        require_inequality(goal)
        statement = self.lemma.statement() if self.lemma else Statement("", [], [[]])
        require(len(statement.cases) == 1, "the lemma has several cases")
        sides, scope = in_turn(goal.scope, [*statement.conditions, *requirements(self.term)])
        gap = Fact(goal.term - self.term, POSITIVE if self.strictly else NONNEGATIVE)
        rest = Fact(self.term, NONNEGATIVE if self.strictly else goal.signs)
        reason = (
            (f"By {statement.name}, ", statement.cases[0][0], ". So ")
            if self.lemma
            else ("The gap between the sides is at least ", self.term, ". So ")
        )
        says = (*reason, "it is enough that ", rest, ".") if self.term else (*reason, "the claim follows.")
        return Inference(says, [*sides, Goal(scope.given(*statement.cases[0]), gap), Goal(scope, rest)])


class Parts(Rule, frozen=True):
    """A sum, none of whose parts is negative. A strict goal takes its strictness from the first part."""

    terms: tuple[Term, ...]

    def infer(self, goal: Goal) -> Inference:
        require_inequality(goal)
        sides, scope = defined(goal.scope, *self.terms)
        require(goal.scope.reduced(Fact(algebra.total(self.terms), goal.signs)) == goal.fact, "the parts do not add up")
        facts = [Fact(term, NONNEGATIVE if i else goal.signs) for i, term in enumerate(self.terms or (number(0),))]
        goals = [Goal(scope, fact, ("The part ", fact, ".")) for fact in facts if fact.term or fact.signs == POSITIVE]
        return Inference(("Add up the following.",), [*sides, *goals])


class Means(Rule, frozen=True):
    """Each sum of positive terms is at least their geometric mean, weighted by their coefficients, times the weight."""

    sums: tuple[Term, ...]

    def infer(self, goal: Goal) -> Inference:
        require_inequality(goal)
        require(all(term.items for term in self.sums), "a mean is taken of nothing")
        items = [item for term in self.sums for item in term.items]
        require(all(m.is_positive and type(c) is not Ratio and c > 0 for m, c in items), "a term may not be positive")
        sides, scope = defined(goal.scope, *self.sums)
        facts = [Fact(term - _geometric_mean(term), NONNEGATIVE) for term in self.sums]
        rest = Fact(goal.term - algebra.total(fact.term for fact in facts), goal.signs)
        ending = (". So it is enough that ", rest, ".") if rest.term else (". So the claim follows.",)
        return Inference(("By the weighted AM-GM inequality, ", *listed(facts), *ending), [*sides, Goal(scope, rest)])


def _geometric_mean(term: Term) -> Term:
    weight = sum(c for _, c in term.items)
    return product(*(power(monomial.term, c / weight) for monomial, c in term.items)).scaled(weight)


class Logarithms(Rule, frozen=True):
    """Write the goal as left >= right, and take logarithms."""

    left: Term

    def infer(self, goal: Goal) -> Inference:
        left, right = self.left, self.left - goal.term
        sides, scope = in_turn(goal.scope, [*requirements(left), Fact(left, POSITIVE), Fact(right, POSITIVE)])
        fact = Fact(algebra.log(left) - algebra.log(right), goal.signs)
        return Inference(("Take logarithms: it is enough that ", fact, "."), [*sides, Goal(scope, fact)])


class Exponentials(Rule, frozen=True):
    """Divide by a positive term, and take exponentials."""

    divisor: Term

    def infer(self, goal: Goal) -> Inference:
        sides, scope = in_turn(goal.scope, [*requirements(self.divisor), Fact(self.divisor, POSITIVE)])
        exponent = forms.expanded(scope.simplified(quotient(goal.term, self.divisor)))
        fact = Fact(algebra.exp(exponent) - ONE, goal.signs)
        return Inference(("Take exponentials: it is enough that ", fact, "."), [*sides, Goal(scope, fact)])


class Powers(Rule, frozen=True):
    """Write the goal as left >= right, and raise both sides to a power."""

    left: Term
    degree: Annotated[int, Meta(ge=2, le=algebra.MAX_EXPANDED_POWER)]

    def infer(self, goal: Goal) -> Inference:
        require_inequality(goal)
        sides, scope = in_turn(goal.scope, [*requirements(self.left), Fact(self.left, NONNEGATIVE)])
        fact = Fact(power(self.left, mpq(self.degree)) - power(self.left - goal.term, mpq(self.degree)), goal.signs)
        says = (f"Raise both sides to the power {self.degree}: it is enough that ", fact, ".")
        return Inference(says, [*sides, Goal(scope, fact)])


def _rewritten(scope: Scope, goal: Goal, symbol: Atom, value: Term, known: Sequence[Fact] = ()) -> Goal:
    """The goal with a value in place of a symbol that equals it."""
    facts = [*known, *scope.facts, Fact(symbol.term, symbol.signs), goal.fact]
    *facts, last = (Fact(forms.substituted(term, symbol, value), allowed) for term, allowed in facts)
    return Goal(Scope().given(*sorted(facts, key=lambda fact: len(fact.term.symbols))), last)


class Replace(Rule, frozen=True):
    """Eliminate a symbol by an equation."""

    symbol: Atom
    value: Term

    def infer(self, goal: Goal) -> Inference:
        require(self.symbol.kind == "symbol", "only a symbol can be replaced")
        equation = Fact(self.symbol.term - self.value, ZERO)
        sides, scope = in_turn(goal.scope, [*requirements(self.value), equation])
        says = ("Put ", self.value, " for ", self.symbol.term, ", which equals it.")
        return Inference(says, [*sides, _rewritten(scope, goal, self.symbol, self.value)])


class Change(Rule, frozen=True):
    """Change variables: `new` stands for `definition`, and the `old` symbol is `inverse`."""

    old: Atom
    new: Atom
    definition: Term
    inverse: Term

    def infer(self, goal: Goal) -> Inference:
        old, new = self.old, self.new
        require(old.kind == new.kind == "symbol", "only symbols can be exchanged")
        require(new not in goal.symbols | self.definition.symbols | {old}, "the new symbol is in use")
        require(self.definition.is_integer or not new.is_integer, "the new symbol need not be whole")
        facts = [*requirements(self.definition), Fact(self.definition, new.signs)]
        for term, allowed in (*requirements(self.inverse), Fact(old.term - self.inverse, ZERO)):
            facts.append(Fact(forms.substituted(term, new, self.definition), allowed))
        sides, scope = in_turn(goal.scope, facts)
        after = _rewritten(scope, goal, old, self.inverse, list(requirements(self.inverse)))
        says = ("Write ", new.term, " for ", self.definition, ": it is enough that ", after.fact, ".")
        return Inference(says, [*sides, after])


class Factorials(Rule, frozen=True):
    """Write binomials as factorials, and factorials that differ by a few factors through the smallest of them."""

    def infer(self, goal: Goal) -> Inference:
        term = goal.term
        for atom in reversed(forms.atoms(term)):
            if atom.kind == "binomial":
                top, bottom = atom.inner
                below = product(algebra.factorial(bottom), algebra.factorial(top - bottom))
                term = forms.substituted(term, atom, quotient(algebra.factorial(top), below))
        factorials = [atom for atom in forms.atoms(term) if atom.kind == "factorial"]
        for atom in factorials:
            gaps = (forms.simplified(atom.inner[0] - other.inner[0]) for other in factorials)
            whole = [gap.offset for gap in gaps if gap.is_constant and type(gap.offset) is not Ratio]
            count = int(max(gap for gap in whole if gap.denominator == 1 and gap <= algebra.MAX_EXPANDED_POWER))
            factors = [atom.inner[0] - number(j) for j in range(count)]
            term = forms.substituted(term, atom, product(algebra.factorial(atom.inner[0] - number(count)), *factors))
        after = Goal(goal.scope, Fact(term, goal.signs))
        return Inference(("Cancel factorials: it is enough that ", after.fact, "."), [after])


class Solver(Rule, frozen=True):
    """Z3 finds no point at which the facts and some lemmas hold and the goal fails."""

    engine: Literal["nlsat", "smt", "integers"]
    lemmas: tuple[Instance, ...] = ()

    def problem(self, goal: Goal) -> smt.Problem:
        clauses: list[smt.Clause] = [[[fact]] for fact in (Fact(goal.term, ANY & ~goal.signs), *goal.scope.facts)]
        for statement in (lemma.statement() for lemma in self.lemmas):
            require(all(map(goal.scope.shows, statement.conditions)), "the conditions of a lemma are not evident")
            clauses.append([[goal.scope.reduced(fact) for fact in case] for case in statement.cases])
        return smt.Problem(goal.scope, clauses, self.engine)

    def infer(self, goal: Goal) -> Inference:
        require(self.problem(goal).verdict() == "unsat", "Z3 does not confirm the step")
        names = dict.fromkeys(lemma.statement().name for lemma in self.lemmas)
        using = (", given ", *listed(names)) if names else ()
        return Inference(("By Z3's decision procedure for arithmetic", *using, ", ", goal.fact, "."))


class Intervals(Rule, frozen=True):
    """The term is positive on a bounded box."""

    def infer(self, goal: Goal) -> Inference:
        require(goal.signs & POSITIVE and boxes.is_positive(goal), "interval arithmetic does not confirm the step")
        return Inference(("By interval arithmetic on this bounded range, ", Fact(goal.term, POSITIVE), "."))
