"""The shortest formula of the same order, found from the inside out.

Order is kept by products, fixed powers, minima, maxima and sums of terms that are not negative. So each part in
such a place is replaced on its own, by the shortest guess that the prover shows to have the same order.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import sympy
from sympy import Add, Expr, Max, Min, S

from boundcalc import deadline
from boundcalc.calculus import guesses
from boundcalc.calculus.algebra import (
    add,
    coefficient,
    collected,
    expand,
    extremum,
    factors,
    from_factors,
    log,
    multiply,
    negate,
    power,
    rebuild,
    subtract,
    symbols,
    terms,
)
from boundcalc.calculus.crosscheck import plausible
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes import Split, sign
from boundcalc.calculus.taylor import Expansion
from boundcalc.derivation import Context, Op, Relation, Sentence, Step
from boundcalc.errors import InputError
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.prover import cases, holds

_MAX_DEPTH = 4  # guesses about guesses


class Shortener:
    """Shortens formulas in one context. If `splits`, it asks for regimes where the parameters decide the result."""

    def __init__(self, context: Context, *, splits: bool = False, depth: int = 0) -> None:
        self.context = context
        self.steps: list[Step] = []
        self._splits = splits
        self._depth = depth
        self._symbols: frozenset[sympy.Symbol] = frozenset()
        self._known: dict[Expr, Expr] = {}
        self._unrecorded: set[Expr] = set()

    def shortest(self, formula: Expr) -> Expr:
        """For a formula without sums or integrals."""
        formula = collected(formula)
        self._symbols |= symbols(formula)
        if formula.is_Add and not self._is_positive(formula) and self._seems(formula, "<=", S.Zero):
            return negate(self.shortest(negate(formula)))
        defined = guesses.by_definitions(formula, self.context)
        if defined != formula and self._cost(self._explore(defined))[0] <= self._cost(formula)[0]:
            self._record(formula, defined, ("By the definitions among the assumptions,",))
            formula = defined
        result = self._shorten(formula)
        return self._best(result, guesses.by_assumptions(result, self.context), "By the assumptions,", raw=True)

    def _shorten(self, formula: Expr) -> Expr:
        if formula not in self._known:
            deadline.check()
            self._known[formula] = formula  # a guess may lead back to it
            result = self._known[formula] = self._shorter(formula)
            self._known[result] = result
            if self._depth and result != formula:
                self._unrecorded.add(formula)
        elif formula in self._unrecorded and not self._depth:
            self._unrecorded.remove(formula)
            self._record(formula, self._known[formula], ("Up to constants,",))
        return self._known[formula]

    def _shorter(self, formula: Expr) -> Expr:
        if symbols(formula) <= self.context.parameters:
            return self._constant(formula)
        if formula.is_Symbol:
            return self._best(formula, [S.One], "By the assumptions,")
        if formula.func in (Add, Min, Max):
            return self._comparison(formula)
        if formula.is_Mul or formula.is_Pow or formula.func is sympy.exp:
            return self._product(formula)
        if formula.func is sympy.log:
            return self._best(formula, self._for_log(formula), "Within the logarithm only the order matters:")
        return self._best(formula, [S.One, *guesses.for_function(formula, self.context)], "Up to constants,", raw=True)

    # Guessing and certifying

    def _seems(self, left: Expr, op: Op, right: Expr) -> bool:
        return plausible(Relation(left, op, right), self.context, self._symbols)

    def _is_positive(self, formula: Expr) -> bool:
        return is_evidently_positive(formula) or self._seems(formula, ">=", S.Zero)

    def _certified(self, old: Expr, new: Expr, *says: str | Expr) -> bool:
        proved = holds(Relation(old, "~~", new), self.context, quick=self._depth > 1)
        if proved:
            self._record(old, new, says)
        return proved

    def _record(self, old: Expr, new: Expr, says: Sentence) -> None:
        if not self._depth:
            self.steps.append(Step(says, (Relation(tidy(old), "~~", tidy(new)),)))

    def _cost(self, formula: Expr) -> tuple[int, ...]:
        return guesses.cost(formula, self.context.parameters)

    def _best(self, formula: Expr, candidates: Iterable[Expr], reason: str, *, raw: bool = False) -> Expr:
        """The shortest candidate that is proved to have the same order, or the formula itself.

        `raw` candidates may be longer than the formula until they are shortened in turn.
        """
        found: list[Expr] = []
        with suppress(InputError):  # a guess may divide by zero
            found.extend(candidate for candidate in candidates if candidate != formula)
        found = list(dict.fromkeys(found))
        if raw:
            found = [self._explore(c) for c in found if self._seems(formula, "~~", c)]
        for candidate in sorted(found, key=self._cost):
            if self._cost(candidate) >= self._cost(formula):
                break
            if self._seems(formula, "~~", candidate) and self._certified(formula, candidate, reason):
                return self._shorten(candidate)
        return formula

    def _explore(self, guess: Expr) -> Expr:
        """Shorten a guess without recording the steps."""
        if self._depth >= _MAX_DEPTH:
            return guess
        self._depth += 1
        try:
            return self._shorten(guess)
        finally:
            self._depth -= 1

    # Constants and products

    def _constant(self, formula: Expr) -> Expr:
        if formula.has(S.Infinity, S.NegativeInfinity):
            return formula
        try:
            return sympy.Integer(sign(formula, self.context))
        except Split:
            if self._splits:
                raise
            return formula

    def _product(self, formula: Expr) -> Expr:
        parts = []
        for base, k in factors(formula):
            whole = from_factors([(base, k)])
            if symbols(whole) <= self.context.parameters:
                parts.append(self._constant(whole))
            elif not symbols(k) <= self.context.parameters:
                parts.append(self._without_offset(base, k))
            elif k.is_Integer and (opposite := self._opposite(base)) is not None:
                parts += [power(S.NegativeOne, k), power(self._shorten(opposite), k)]
            else:
                parts.append(power(self._shorten(base), k))
        result = multiply(*parts)
        if not (result.is_Mul or result.is_Pow or result.func is sympy.exp):
            return self._shorten(result)
        if self._grows_fast(result):
            result = self._by_series(result, "Expanding the exponent, and dropping its bounded terms,")
        if result.is_Mul or result.is_Pow or result.func is sympy.exp:
            found = list(guesses.for_product(result, self.context))
            result = self._best(result, [S.One, *(g for g in found if g.func not in (Add, Min, Max))], "Here")
            result = self._best(result, [g for g in found if g.func in (Add, Min, Max)], "Here", raw=True)
        return result

    def _without_offset(self, base: Expr, k: Expr) -> Expr:
        """2^(j + 1) has the order of 2^j."""
        if self.context.is_constant(base) and is_evidently_positive(base):
            k = add(*(term for term in terms(k) if not self.context.is_constant(term)))
        return from_factors([(base, k)])

    def _opposite(self, base: Expr) -> Expr | None:
        """Minus a log or a difference that seems to be negative: log(1/delta) for log(delta)."""
        if base.func not in (sympy.log, Add) or self._is_positive(base) or not self._seems(base, "<=", S.Zero):
            return None
        return negate(base) if base.is_Add else log(power(base.args[0], S.NegativeOne))

    def _grows_fast(self, formula: Expr) -> bool:
        return any(
            base.func in (sympy.factorial, sympy.binomial) or not symbols(k) <= self.context.parameters
            for base, k in factors(formula)
        )

    # Sums, minima and maxima

    def _comparison(self, formula: Expr) -> Expr:
        if formula.is_Add and not all(map(self._is_positive, terms(formula))):
            return self._difference(formula)
        if (pruned := self._pruned(formula)) != formula:
            return self._shorten(pruned)
        changed = rebuild(formula, map(self._shorten, formula.args))
        if changed != formula:
            signed = formula.is_Add and not is_evidently_positive(formula)
            if not signed or all(self._is_proved_positive(term) for term in terms(formula)):
                return self._shorten(changed)
        if self._splits:
            self._split_on_parameters(formula)
        regrouped = [*guesses.factored(formula)]
        if formula.is_Add:
            regrouped += [
                guesses.multiplied_out(formula),
                guesses.with_logs_joined(formula),
                guesses.without_distances(formula),
            ]
        return self._best(formula, [S.One, *regrouped], "Collecting terms,", raw=True)

    def _is_proved_positive(self, formula: Expr) -> bool:
        return is_evidently_positive(formula) or holds(Relation(formula, ">=", S.Zero), self.context)

    def _pruned(self, formula: Expr) -> Expr:
        """Without the parts that do not affect the order. One proof for all of them is tried first."""
        for trusting in (True, False):
            kept = sorted(formula.args, key=self._cost, reverse=True)
            for part in tuple(kept):
                rest = [other for other in kept if other != part]
                if rest and self._seems(formula, "~~", shorter := rebuild(formula, rest)):
                    proof_is_due = not trusting and not holds(Relation(formula, "~~", shorter), self.context)
                    kept = kept if proof_is_due else rest
            result = rebuild(formula, kept)
            if result == formula or not trusting or holds(Relation(formula, "~~", result), self.context):
                break
        if result != formula:
            what = {Add: "terms that the rest dominates", Max: "smaller parts", Min: "larger parts"}[formula.func]
            self._record(formula, result, (f"Drop the {what}:",))
        return result

    def _split_on_parameters(self, formula: Expr) -> None:
        if not any(symbols(p.exp) & self.context.parameters for p in formula.atoms(sympy.Pow)):
            return
        for part in formula.args:
            rest = rebuild(formula, (other for other in formula.args if other != part))
            found = cases(Relation(part, ">~" if formula.func is Min else "<~", rest), self.context)
            if len({case.holds for case in found}) > 1:
                raise Split(case.when for case in found)

    def _difference(self, formula: Expr) -> Expr:
        joined = guesses.with_logs_joined(formula)
        if not joined.is_Add:
            return self._shorten(joined)
        if (result := self._by_series(formula, "Expand, and keep the leading terms that do not cancel:")) != formula:
            return result
        if (pruned := self._pruned(formula)) != formula:
            return self._shorten(pruned)
        content = min(abs(coefficient(term)[0]) for term in terms(formula))
        regrouped = [
            add(multiply(1 / content, formula)),
            expand(formula),
            joined,
            *list(guesses.factored(formula))[-1:],
        ]
        result = min((formula, *regrouped), key=self._cost)
        if result == formula:
            return self._best(formula, [S.One], "Here")
        self._record(formula, result, ("Collecting terms,",))
        return self._shorten(result)

    # Series and logs

    def _by_series(self, formula: Expr, reason: str) -> Expr:
        expansion = Expansion(self.context, self._symbols)
        for guess in expansion.leading_terms(formula):
            if self._seems(formula, "~~", guess):
                formula = self._best(formula, [self._explore(guess)], reason)
                break
        if (comparison := expansion.open_comparison) and not self._depth and guesses.is_difference(formula):
            # The leading term on each side of the comparison: 1 - exp(-x) is x, then 1.
            sides = (comparison, Relation(comparison.right, "<~", comparison.left))
            found = [Shortener(self.context.assuming(side), depth=1).shortest(formula) for side in sides]
            return self._best(formula, [extremum(Min, *found), add(*found)], reason, raw=True)
        return formula

    def _for_log(self, formula: Expr) -> Iterator[Expr]:
        argument = formula.args[0]
        yield S.One
        if self._seems(argument, "~~", S.One):
            yield self._explore(subtract(argument, S.One))
            yield from map(self._explore, islice(Expansion(self.context, self._symbols).leading_terms(formula), 2))
        if argument.is_Add and any(term.is_Rational for term in terms(argument)):
            yield log(add(S.One, self._explore(add(*(term for term in terms(argument) if not term.is_Rational)))))
        for inside in dict.fromkeys((argument, self._explore(argument))):
            for guess in guesses.for_log(inside, self.context):
                yield (
                    guess if guess.func is sympy.log or not self._seems(formula, "~~", guess) else self._explore(guess)
                )
