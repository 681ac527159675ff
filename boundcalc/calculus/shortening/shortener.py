"""The shortest formula of the same order, found from the inside out.

Order is kept by products, fixed powers, minima, maxima and sums of terms that are not negative. So each part in
such a place is replaced on its own, by the shortest guess that the prover shows to have the same order.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy
from sympy import Add, Expr, Max, Min, S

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
from boundcalc.calculus.evidence.checks import is_nonnegative, proves
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes.splitting import Split, sign
from boundcalc.calculus.shortening import guesses
from boundcalc.calculus.shortening.certifying import Certifier
from boundcalc.calculus.shortening.growth import evident_order
from boundcalc.calculus.shortening.taylor import Expansion
from boundcalc.calculus.signs import is_difference, opposite
from boundcalc.derivation import Context, Op, Relation
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.prover import cases, holds

_PARTNERS: tuple[Op, ...] = ("~~", "<~")


class Shortener(Certifier):
    """Shortens formulas in one context. If `splits`, it asks for regimes where the parameters decide the result."""

    def __init__(self, context: Context, *, splits: bool = False, depth: int = 0, quick: bool = False) -> None:
        super().__init__(context, depth=depth, quick=quick)
        self._splits = splits
        self.unproved: dict[Expr, Expr] = {}  # differences whose leading term was found but not proved

    def shortest(self, formula: Expr) -> Expr:
        """For a formula without sums or integrals."""
        for part in sympy.preorder_traversal(formula):
            if part.is_Symbol:
                self._rank.setdefault(part, len(self._rank))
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

    def _shorter(self, formula: Expr) -> Expr:
        if symbols(formula) <= self.context.parameters:
            return self._constant(formula)
        if (order := self._evident(formula)) is not None:
            return order
        if formula.is_Symbol:
            return self._best(formula, [S.One], "By the assumptions,")
        if formula.func in (Add, Min, Max):
            return self._comparison(formula)
        if formula.is_Mul or formula.is_Pow or formula.func is sympy.exp:
            return self._product(formula)
        if formula.func is sympy.log:
            return self._logarithm(formula)
        return self._best(formula, [S.One, *guesses.for_function(formula, self.context)], "Up to constants,", raw=True)

    def _evident(self, formula: Expr) -> Expr | None:
        order = evident_order(formula, self.context)
        if order is None and formula.is_Add and len(symbols(formula)) == 1:
            order = evident_order(expand(formula), self.context)
        if order is not None and order != coefficient(formula)[1]:
            self._record(
                formula, order, ("The highest power leads, and among equal powers the highest power of the log:",)
            )
        return order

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
            elif k.is_Integer and (flipped := self._flipped(base)) is not None:
                parts += [power(S.NegativeOne, k), power(self._shorten(flipped), k)]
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
        """For a fixed base, without the bounded terms of the exponent: 2^(j + 1) has the order of 2^j."""
        whole = from_factors([(base, k)])
        if not (self.context.is_constant(base) and is_evidently_positive(base)):
            return whole
        options = (add(*(t for t in terms(spelling) if not self._is_bounded(t))) for spelling in (k, expand(k)))
        shorter = min((whole, *(from_factors([(base, option)]) for option in options)), key=self._cost)
        if shorter != whole:
            self._record(whole, shorter, ("Bounded terms of an exponent do not count:",))
        return shorter

    def _is_bounded(self, term: Expr) -> bool:
        size = Relation(coefficient(term)[1], "<~", S.One)
        return self.context.is_constant(term) or proves(size, self.context, self._symbols)

    def _flipped(self, base: Expr) -> Expr | None:
        """Minus a log or a difference that seems to be negative: log(1/delta) for log(delta)."""
        if base.func not in (sympy.log, Add) or self._is_positive(base) or not self._seems(base, "<=", S.Zero):
            return None
        return opposite(base)

    def _grows_fast(self, formula: Expr) -> bool:
        return any(
            base.func in (sympy.factorial, sympy.binomial) or not symbols(k) <= self.context.parameters
            for base, k in factors(formula)
        )

    # Sums, minima and maxima

    def _comparison(self, formula: Expr) -> Expr:
        if formula.is_Add and not all(map(self._is_positive, terms(formula))):
            return self._difference(formula)
        # A proof about plain parts is easy, so compound ones are shortened before they are compared.
        plain = not any(part.has(Add, Min, Max) for part in formula.args)
        for attempt in (self._pruned, self._partwise)[:: 1 if plain else -1]:
            if (changed := attempt(formula)) != formula:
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

    def _partwise(self, formula: Expr, parts: Iterable[Expr] | None = None) -> Expr:
        """With each part shortened. That keeps its sign, so the short form is the one to prove positive."""
        shorter = [self._shorten(part) for part in parts or formula.args]
        result = rebuild(formula, shorter)
        return (
            result
            if result == formula or not formula.is_Add or all(is_nonnegative(part, self.context) for part in shorter)
            else formula
        )

    def _pruned(self, formula: Expr) -> Expr:
        """Without the parts that do not affect the order. One proof for all of them is tried first."""
        for trusting in (True, False):
            kept = sorted(formula.args, key=self._preference, reverse=True)
            for part in tuple(kept):
                rest = [other for other in kept if other != part]
                if rest and self._seems(formula, "~~", shorter := rebuild(formula, rest)):
                    proof_is_due = not trusting and not holds(
                        Relation(formula, "~~", shorter), self.context, self._quick
                    )
                    kept = kept if proof_is_due else rest
            result = rebuild(formula, kept)
            if result == formula or not trusting or holds(Relation(formula, "~~", result), self.context, self._quick):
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
        groups = self._cancelling_groups(formula)
        if (
            len(groups) > 1
            and all(map(self._is_positive, groups))
            and (new := self._partwise(formula, groups)) != formula
        ):
            return self._shorten(new)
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

    def _cancelling_groups(self, formula: Expr) -> list[Expr]:
        """The terms, with each negative one joined to a positive one that seems to be of its order, or else larger."""
        groups = {term: [term] for term in terms(formula) if self._is_positive(term)}
        for term in terms(formula):
            if term not in groups:
                partner = next((p for op in _PARTNERS for p in groups if self._seems(negate(term), op, p)), None)
                if partner is None:
                    return [formula]
                groups[partner].append(term)
        return [add(*group) for group in groups.values()]

    # Series and logs

    def _by_series(self, formula: Expr, reason: str) -> Expr:
        expansion = Expansion(self.context, self._symbols)
        guess = next((g for g in expansion.leading_terms(formula) if self._seems(formula, "~~", g)), None)
        if guess is not None:
            guess = self._explore(guess)
            if (result := self._best(formula, [guess], reason)) != formula:
                return result
            if self._cost(guess) < self._cost(formula) and self._cancels(formula):
                self.unproved[formula] = guess
        if expansion.open_comparison and not self._depth and (formula.func is sympy.log or is_difference(formula)):
            return self._across(formula, expansion.open_comparison)
        return formula

    def _cancels(self, formula: Expr) -> bool:
        """Whether it is a difference that seems to be smaller than its terms."""
        return formula.is_Add and not all(self._seems(t, "<~", formula) for t in terms(formula) if self._is_positive(t))

    def _across(self, formula: Expr, comparison: Relation) -> Expr:
        """One formula from the orders on both sides of a comparison: 1 - exp(-x) is x, then 1, so min(x, 1)."""
        sides = [self.context.assuming(side) for side in (replace(comparison, op="<="), replace(comparison, op=">="))]
        found = [Shortener(side, depth=1).shortest(formula) for side in sides]
        if any(self._cost(order) >= self._cost(formula) for order in found):
            return formula
        softened = (guesses.with_soft_logs(order) for order in found if order.has(sympy.log))
        for joined in map(self._explore, (extremum(Min, *found), add(*found), *softened)):
            claims = [Relation(order, "~~", joined) for order in found]
            if self._cost(joined) < self._cost(formula) and all(map(proves, claims, sides)):
                says = (
                    "Where ",
                    replace(comparison, op="<=").map(tidy),
                    " it has order ",
                    tidy(found[0]),
                    ", and elsewhere ",
                    tidy(found[1]),
                    ":",
                )
                self._record(formula, joined, says)
                return joined
        return formula

    def _logarithm(self, formula: Expr) -> Expr:
        argument = formula.args[0]
        excess = subtract(argument, S.One)
        if self._seems(argument, "~~", S.One):
            shorter = self._explore(excess)
            if self._cost(shorter) < self._cost(formula) and holds(Relation(argument, "~~", S.One), self.context):
                self._record(formula, excess, ("The argument has order one, so",))
                return self._shorten(excess)
        if S.One in terms(argument) and self._is_positive(excess):  # log(1 + v) keeps the order of v >= 0
            shorter = self._shorten(excess)
            if shorter != excess and is_nonnegative(shorter, self.context):
                return self._shorten(log(add(S.One, shorter)))
        result = self._best(formula, self._for_log(formula), "Within the logarithm only the order matters:")
        return self._by_series(formula, "By expanding it,") if result == formula and self._has_exp(argument) else result

    def _has_exp(self, formula: Expr) -> bool:
        return any(self._grows_fast(term) for term in terms(expand(formula)))

    def _for_log(self, formula: Expr) -> Iterator[Expr]:
        argument = formula.args[0]
        yield S.One
        if argument.is_Add and any(term.is_Rational for term in terms(argument)):
            yield log(add(S.One, self._explore(add(*(term for term in terms(argument) if not term.is_Rational)))))
        for inside in dict.fromkeys((argument, self._explore(argument))):
            for guess in guesses.for_log(inside, self.context):
                is_final = guess.func is sympy.log or not self._seems(formula, "~~", guess)
                yield guess if is_final else self._explore(guess)
