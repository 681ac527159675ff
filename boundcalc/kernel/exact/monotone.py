"""The rule that a function which is not negative at one point, and grows away from it, is not negative."""

from __future__ import annotations

from typing import Literal

from gmpy2 import mpq

from boundcalc.kernel import algebra, signs
from boundcalc.kernel.exact import calculus, forms
from boundcalc.kernel.exact.rules import Inference, Rule, Words, require_inequality
from boundcalc.kernel.exact.scope import Fact, Goal, Scope, in_turn, require, requirements
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE
from boundcalc.kernel.terms import Atom, Term


class Monotone(Rule, frozen=True):
    """Follow f = goal / divisor along the segment from the anchor to the symbol's value, other symbols held fixed.

    The symbol lies above the anchor if `direction` is 1. No anchor means infinity. A strict goal takes its
    strictness from the derivative if `strictly`, else from the anchor. A `carried` term is one that is not
    negative at the symbol's value and grows towards the anchor, so that it is not negative on the whole segment.
    """

    symbol: Atom
    direction: Literal[1, -1]
    anchor: Term | None
    divisor: Term
    strictly: bool = False
    carried: Term | None = None

    def infer(self, goal: Goal) -> Inference:
        x, anchor = self.symbol, self.anchor
        require_inequality(goal)
        require(x.kind == "symbol" and (anchor is None or x not in anchor.symbols), "the anchor moves with the symbol")
        require(anchor is not None or self.direction == -1 or x.signs == ANY, "the segment leaves the symbol's range")
        f = goal.scope.simplified(algebra.quotient(goal.term, self.divisor))
        require(calculus.is_smooth(f, x), "the function may not be smooth")
        value, by_limit, at_anchor = self._value(f)

        facts = [*requirements(self.divisor), Fact(self.divisor, POSITIVE)]
        if anchor is not None:
            facts += requirements(anchor)
            facts += [Fact(anchor, NONNEGATIVE)] * (x.signs != ANY)
            facts += [Fact(self._away(x.term - anchor), POSITIVE if self.strictly or by_limit else NONNEGATIVE)]
        if self.carried is not None:
            facts += [*requirements(self.carried), Fact(self.carried, NONNEGATIVE)]
        sides, scope = in_turn(goal.scope, facts)

        fixed = Scope(tuple(fact for fact in scope.facts if x not in fact.term.symbols))
        kept = [found for fact in scope.facts if (found := self._kept(fact, fixed))]
        conditions, end = in_turn(self._at_anchor(fixed, kept), at_anchor)
        start = Goal(end, Fact(value, NONNEGATIVE if self.strictly else goal.signs), self._start_role(value, by_limit))
        says = ("Consider ", forms.regrouped(f), " as a function of ", x.term, ".")
        return Inference(says, [*sides, *conditions, start, *self._on_segment(f, fixed, kept, goal)])

    def _away(self, term: Term) -> Term:
        return term.scaled(mpq(self.direction))

    def _value(self, f: Term) -> tuple[Term, bool, list[Fact]]:
        """The value at the anchor, whether it is a limit, and the conditions under which it is right."""
        x, anchor = self.symbol, self.anchor
        if anchor is not None:
            poles = []
            for pole in calculus.poles(f, x):
                poles.append(Fact(forms.simplified(forms.substituted(pole, x, anchor)), NONZERO))
                if not poles[-1].term:
                    break
            else:
                return forms.substituted(f, x, anchor), False, poles
        u = algebra.symbol("distance to the anchor")
        require(not u.symbols & (f.symbols | (anchor or f).symbols), "the symbol of the limit is in use")
        near = -self._away(algebra.power(u, mpq(-1))) if anchor is None else anchor + self._away(u)
        limit = calculus.Limit(*u.symbols)
        return limit.of(forms.substituted(f, x, near)), True, limit.conditions

    def _kept(self, fact: Fact, fixed: Scope) -> tuple[Fact, bool] | None:
        """An inequality that evidently gains on the way to the anchor, and whether it does so strictly."""
        x, (term, allowed) = self.symbol, fact
        if x not in term.symbols or allowed not in (POSITIVE, NONNEGATIVE) or not calculus.is_smooth(term, x):
            return None
        if not all(fixed.shows(Fact(part, NONZERO)) for part in calculus.singularities(term, x)):
            return None
        slope = fixed.signs(fixed.simplified(self._away(calculus.derivative(term, x))))
        return (fact, slope == NEGATIVE) if signs.within(slope, NONPOSITIVE) else None

    def _at_anchor(self, fixed: Scope, kept: list[tuple[Fact, bool]]) -> Scope:
        if self.anchor is not None:
            for (term, allowed), _ in kept:
                if not calculus.poles(term, self.symbol) or fixed.shows(Fact(self.anchor, POSITIVE)):
                    fixed = fixed.given(Fact(forms.substituted(term, self.symbol, self.anchor), allowed))
        return fixed

    def _on_segment(self, f: Term, fixed: Scope, kept: list[tuple[Fact, bool]], goal: Goal) -> list[Goal]:
        """The goals at a point strictly inside the segment. It goes by the symbol's name, but need not be whole."""
        x = self.symbol
        t = Atom.of("symbol", x.args[0], ANY if x.signs == ANY else POSITIVE, False)
        used = goal.symbols.union(*(term.symbols for term in (f, self.anchor, self.carried) if term), fixed.symbols)
        require(t is x or t not in used, "two symbols share a name")
        scope = self._at_anchor(fixed, kept)
        if self.anchor is not None:
            scope = scope.given(Fact(self._away(t.term - self.anchor), POSITIVE))
        for (term, allowed), strictly in kept:
            scope = scope.given(Fact(forms.substituted(term, x, t.term), POSITIVE if strictly else allowed))
        goals: list[Goal] = []
        if self.carried is not None:
            require(calculus.is_smooth(self.carried, x), "the carried term may not be smooth")
            carried = forms.substituted(self.carried, x, t.term)
            goals, scope = in_turn(scope, [Fact(part, NONZERO) for part in calculus.singularities(carried, t)])
            slope = Fact(self._away(calculus.derivative(carried, t)), NONPOSITIVE)
            goals.append(
                Goal(scope, slope, ("The condition ", Fact(carried, NONNEGATIVE), " lasts, by its derivative."))
            )
            scope = scope.given(Fact(carried, NONNEGATIVE))
        f = forms.substituted(f, x, t.term)
        smooth, scope = in_turn(scope, [Fact(part, NONZERO) for part in calculus.singularities(f, t)])
        change = scope.simplified(calculus.derivative(f, t))
        trend, side = ("increases", "negative") if self.direction == 1 else ("decreases", "positive")
        word = f"not {side}" if not self.strictly else "positive" if self.direction == 1 else "negative"
        role = (f"It {trend}, since its derivative ", change, f" is {word}.")
        return [
            *goals,
            *smooth,
            Goal(scope, Fact(self._away(change), POSITIVE if self.strictly else NONNEGATIVE), role),
        ]

    def _start_role(self, value: Term, by_limit: bool) -> Words:
        x, value = self.symbol.term, forms.simplified(value)
        if self.anchor is not None and not by_limit:
            return ("Where ", x, " is ", self.anchor, ", it equals ", value, ".")
        where = self.anchor if self.anchor is not None else "infinity" if self.direction == -1 else "minus infinity"
        return ("As ", x, " tends to ", where, ", it tends to ", value, ".")
