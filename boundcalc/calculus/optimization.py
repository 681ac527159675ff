"""The order of an infimum or supremum. Elimination guesses it; the prover certifies the bound and its attainment."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

import sympy
from sympy import Expr, Max, Min, S, Symbol

from boundcalc.calculus.algebra import add, collected, extremum, substitute, symbols
from boundcalc.calculus.balancing.elimination import Elimination, eliminate
from boundcalc.calculus.balancing.envelopes import (
    Envelope,
    Extremum,
    largest,
    normal_form,
    reciprocal,
    smallest,
)
from boundcalc.calculus.balancing.monomials import Monomial, as_monomial
from boundcalc.calculus.balancing.narration import eliminations, in_turn, point
from boundcalc.calculus.balancing.ranges import Range, domain, in_every_regime, put, strict, without_totals
from boundcalc.calculus.balancing.reading import Reader, with_signs_shown
from boundcalc.calculus.balancing.writing import written
from boundcalc.calculus.evidence.checks import is_certified, is_known, survives
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.optima.attainment import attained, may_cancel
from boundcalc.calculus.optima.exponentials import Rescaling
from boundcalc.calculus.optima.landmarks import landmarks
from boundcalc.calculus.optima.monotone import best_end
from boundcalc.calculus.optima.stationary import Turn, sign_change, turning_point
from boundcalc.calculus.regimes.splitting import Split, at_most
from boundcalc.calculus.signs import is_difference
from boundcalc.calculus.simplification import shortest
from boundcalc.derivation import Context, LazySteps, Regime, Relation, Sentence, Step
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.prover import holds

_T = TypeVar("_T")


def optimize(formula: Expr, over: Sequence[Symbol], context: Context, maximum: bool = False) -> tuple[Regime, ...]:
    """Assumptions that mention `over` are constraints. The value is 0 or `oo` where the formula has no such bound."""
    for x in over:
        if not x.is_positive:
            raise InputError(f"{x} is declared real, but an optimum is taken over positive numbers")

    def compute(regime: Context) -> Iterator[Regime]:
        objective = without_totals(formula, over, regime)
        objective = with_signs_shown(objective, over, regime)
        if symbols(objective).isdisjoint(over):
            steps = (Step(("Here the formula is ", tidy(objective), ", whatever the choice.")),)
            yield Regime(value=shortest(objective, Range(tuple(over), regime).outer), steps=steps)
        else:
            problem = _Problem(objective, Range(tuple(over), regime), maximum)
            yield problem.solved(with_constants=not formula.has(sympy.Sum, sympy.Integral))

    return in_every_regime(compute, context, domain(formula))


@dataclass(frozen=True)
class _Candidate:
    """A value that the formula is proved to reach."""

    value: Expr
    at: Mapping[Symbol, Expr] = field(default_factory=dict)
    steps: Sequence[Step] = ()


@dataclass(frozen=True)
class _Problem:
    formula: Expr
    region: Range
    maximum: bool

    @property
    def context(self) -> Context:
        return self.region.context

    def solved(self, *, with_constants: bool) -> Regime:
        # Constants decide where an exponential cancels against other terms, so balancing would search in vain.
        is_delicate = self.formula.is_Add and self.formula.has(sympy.exp) and may_cancel(self.formula, self.region)
        if with_constants and is_delicate and (exact := self._exactly()):
            return self._by_order(exact)
        try:
            regime = self._best_of(self._candidates())
        except Undecided:
            if with_constants and (exact := self._exactly() or self._at_an_end()):
                return self._by_order(exact)
            if with_constants and (found := self._among_landmarks()):
                return self._best_of(found)
            raise
        return self._with_constants(regime) if with_constants else regime

    # Guessing and certifying

    def _candidates(self) -> list[_Candidate]:
        """Values that are reached, such that the best of them bounds the formula everywhere."""
        if rescaling := Rescaling.of(self.formula, self.region):
            with suppress(Undecided):
                return list(self._across(rescaling))
        return self._bounding([self._reached(*guess) for guess in self._guesses()])

    def _guesses(self) -> list[tuple[Expr, list[Elimination]]]:
        order = Reader(self.region.unknowns, self.context).read(self.formula)
        order = largest([_positive_part(reciprocal(order) if self.maximum else order), *self.region.gates()])
        guesses = [self._guess(terms) for terms in normal_form(order, is_max=False)]
        return self._unbeaten(guesses, [value for value, _ in guesses])

    def _among_landmarks(self) -> list[_Candidate]:
        """The values there, if they bound the formula: alone, or else with those that balancing reaches."""
        x = self.region.unknowns[0]
        found = []
        for place in landmarks(self.formula, self.region):
            with suppress(InputError, Undecided):  # a pole
                height = substitute(self.formula, {x: place})
                if holds(Relation(height, ">=", S.Zero), self.region.outer) and (height or not self.maximum):
                    value, at = shortest(height, self.region.outer), {x: tidy(place)}
                    says = ("At ", *point(at, "="), ", or in the limit there,")
                    found.append(_Candidate(value, at, in_turn(_stated(says, Relation(self.formula, "~~", value)))))
        if found:
            with suppress(Undecided):
                return self._bounding(self._unbeaten(found, [candidate.value for candidate in found]))
            with suppress(Undecided):
                found += [self._reached(*guess) for guess in self._guesses()]
                return self._bounding(self._unbeaten(found, [candidate.value for candidate in found]))
        return []

    def _bounding(self, found: list[_Candidate]) -> list[_Candidate]:
        """The candidates, once the best of them is proved to be a bound."""
        value = self._combined(found)
        if value not in (S.Zero, S.Infinity):
            bound = Relation(self.formula, "<~" if self.maximum else ">~", value)
            signed = self.maximum and not is_evidently_positive(self.formula)
            claim = replace(bound, left=extremum(Max, self.formula, S.Zero)) if signed else bound
            if not is_certified(claim, self.context):
                raise Undecided("the optimum that balancing suggests could not be proved to be a bound")
            last = _stated(("No choice does better: at every admissible point,",), bound)
            found[-1] = replace(found[-1], steps=in_turn(found[-1].steps, last))
        elif value is S.Zero and not holds(Relation(self.formula, ">=", S.Zero), self.context):
            raise Undecided("the formula may be negative")
        return found

    def _guess(self, terms: Sequence[Monomial]) -> tuple[Expr, list[Elimination]]:
        rounds = eliminate(terms, self.region.unknowns, self.context)
        heights = [term for term in rounds[-1].remaining if not term.gated]
        if not heights:
            return (S.Infinity if self.maximum else S.Zero), rounds
        return written(reciprocal(largest(heights)) if self.maximum else largest(heights), self.region.outer), rounds

    def _reached(self, value: Expr, rounds: Sequence[Elimination]) -> _Candidate:
        if value in (S.Zero, S.Infinity):
            return self._approached(value, rounds)
        claim = Relation(self.formula, ">~" if self.maximum else "<~", value)
        if (at := attained(claim, self._place(rounds, value), self.region)) is None:
            raise Undecided("the optimum that balancing suggests could not be proved to be reached")
        at = {x: tidy(at[x]) for x in self.region.unknowns}
        choice = _stated(
            ("With ", *point(at), ", which the constraints allow," if self.region.constraints else ","), claim
        )
        return _Candidate(value, at, in_turn(eliminations(rounds, self.maximum, self.context), choice))

    def _approached(self, limit: Expr, rounds: Sequence[Elimination]) -> _Candidate:
        """With all else fixed, the formula passes every level."""
        level = sympy.Dummy("t", positive=True)
        others = symbols(self.formula).union(*(r.symbols for r in self.context.assumptions)) - {*self.region.unknowns}
        kept = tuple(r for r in self.context.assumptions if not r.is_order or r.symbols - others)
        fixed = Context((*kept, Relation(level, ">>" if self.maximum else "<<", S.One)), frozenset(others))
        claim = Relation(self.formula, ">~" if self.maximum else "<~", level)
        if attained(claim, self._place(rounds, level), replace(self.region, context=fixed)) is None:
            raise Undecided("no optimum was found; the formula may be negative, or cancel")
        return _Candidate(limit, steps=(Step(("Nothing holds the formula back: it tends to ", limit, ".")),))

    def _place(self, rounds: Sequence[Elimination], value: Expr) -> dict[Symbol, Expr]:
        """Back-substitution."""
        level = as_monomial(collected(value), self.context)
        place: dict[Symbol, Expr] = {}
        known: dict[Symbol, Monomial] = {}

        def settle(monomial: Monomial) -> Monomial:
            for x, order in known.items():
                monomial = monomial.at(x, order, self.context)
            return monomial

        for done in reversed(rounds):
            place[done.x] = written(done.place(level**-1 if self.maximum else level, settle), self.region.outer)
            known[done.x] = as_monomial(collected(place[done.x]), self.context)
        return place

    def _across(self, rescaling: Rescaling) -> Iterator[_Candidate]:
        """Where the exponent is bounded, and where it is not."""
        if small := rescaling.small():
            found = replace(self, region=small)._candidates()
            yield from _introduced(found, ("Where ", rescaling.is_small, ", the exponential is of order 1."))
        if large := rescaling.large():
            found = _Problem(rescaling.formula(), large, self.maximum)._candidates()
            says = ("Where ", rescaling.is_large, ", take ", rescaling.definition, " as the unknown.")
            yield from (replace(c, at=rescaling.original(c.at)) for c in _introduced(found, says))

    def _unbeaten(self, items: Sequence[_T], values: Sequence[Expr]) -> list[_T]:
        kept = list(range(len(items)))
        for i in range(len(items)):
            if any(j != i and self._is_as_good(values[j], values[i]) for j in kept):
                kept.remove(i)
        return [items[i] for i in kept]

    def _is_as_good(self, a: Expr, b: Expr) -> bool:
        if limits := {a, b} & {S.Zero, S.Infinity}:
            return a in limits
        return a == b or is_known(Relation(a, ">~" if self.maximum else "<~", b), self.region.outer)

    def _combined(self, found: Sequence[_Candidate]) -> Expr:
        if len(found) == 1:
            return found[0].value
        values = [collected(candidate.value) for candidate in found]
        return shortest(add(*values) if self.maximum else extremum(Min, *values), self.region.outer)

    # Reporting

    def _best_of(self, candidates: Sequence[_Candidate]) -> Regime:
        found = self._unbeaten(candidates, [candidate.value for candidate in candidates])
        steps = in_turn(*(candidate.steps for candidate in candidates))
        if len(found) > 1:
            notes = tuple((c.value, " is reached at ", *point(c.at)) for c in found)
            return Regime(value=self._combined(found), notes=notes, steps=steps)
        (best,) = found
        if not best.at:
            note = "unbounded" if self.maximum else "approached, but not reached"
            return Regime(value=best.value, value_is_exact=True, notes=((note,),), steps=steps)
        return Regime(value=best.value, at=best.at, steps=steps)

    def _with_constants(self, regime: Regime) -> Regime:
        if not regime.at:
            return regime
        try:
            inside = all(is_known(put(strict(c), regime.at), self.context) for c in self.region.constraints)
            exact = self._exactly() if inside else None
        except (Split, Undecided):
            exact = None
        return regime if exact is None else _beside(regime, exact)

    def _by_order(self, exact: Regime) -> Regime:
        """An exact value in which terms cancel hides its order, so that is shown first."""
        height = collected(exact.value)
        if not (exact.value_is_exact and any(map(is_difference, height.atoms(sympy.Add)))):
            return exact
        if (value := shortest(height, self.region.outer)) == tidy(height):
            return exact
        steps = in_turn(exact.steps, _stated(("Up to constants,",), Relation(height, "~~", value)))
        return _beside(replace(exact, value=value, value_is_exact=False, steps=steps), exact)

    def _at_an_end(self) -> Regime | None:
        x = self.region.unknowns[0]
        if (end := best_end(self.formula, self.region, self.maximum)) is None:
            return None
        try:
            height = substitute(self.formula, {x: end})
        except InputError:  # a pole
            return None
        bound = Relation(self.formula, "<=" if self.maximum else ">=", tidy(height))
        if not (holds(Relation(height, ">=", S.Zero), self.region.outer) and survives(bound, self.context)):
            return None
        says = ("The formula is monotone in ", x, ", so the best point is the end ", Relation(x, "=", tidy(end)), ":")
        value = shortest(height, self.region.outer)
        return Regime(value=value, at={x: tidy(end)}, steps=in_turn(_stated(says, bound)))

    def _turn(self) -> Turn | None:
        x, *others = self.region.unknowns
        if others or x.is_integer:
            return None
        turn = turning_point(self.formula, x, self.context)
        if turn is None and self.region.is_interval:
            turn = sign_change(self.formula, x, self.region.interior)
        return turn if turn and turn.is_maximum == self.maximum else None

    def _exactly(self) -> Regime | None:
        """By the derivative, for one unknown on an interval."""
        x = self.region.unknowns[0]
        if (turn := self._turn()) is None:
            return None
        place = inner = collected(turn.place)
        for c in self.region.constraints:
            if c.is_order or not self.region.is_end(c):
                if not is_known(put(c, {x: inner}), self.context):
                    return None
            elif c.op == "=" or not at_most(*((place, c.right) if "<" in c.op else (c.right, place)), self.context):
                place = c.right
        height = substitute(self.formula, {x: place})
        best = turn if place == inner else replace(turn, place=tidy(place), value=tidy(height))
        if not survives(Relation(height, "=", best.value), self.context):
            raise Undecided("the optimum that was found fails a numerical check")
        says = ("The derivative changes sign once, at ", Relation(x, "=", turn.place), ". At the nearest admissible")
        steps = _stated((*says, " point, ", Relation(x, "=", best.place), ","), Relation(self.formula, "=", best.value))
        return Regime(value=best.value, value_is_exact=True, at={x: best.place}, steps=in_turn(steps))


def _beside(regime: Regime, exact: Regime) -> Regime:
    note = ("exactly ", exact.value, ", at ", *point(exact.at, "="))
    return replace(regime, notes=(note,), extra={"exact_value": exact.value, "exact_at": exact.at})


def _stated(says: Sentence, claim: Relation) -> Iterator[Step]:
    yield Step(says, (replace(claim, left=tidy(claim.left)),))


def _positive_part(order: Envelope) -> Envelope:
    """Without the places where a part of it vanishes. Should the optimum lie there, the proof fails."""
    if isinstance(order, Monomial):
        return order
    kept = [part for part in order.parts if order.is_max or isinstance(part, Extremum) or not part.gated]
    return (largest if order.is_max else smallest)(map(_positive_part, kept or order.parts))


def _introduced(found: Sequence[_Candidate], says: Sentence) -> list[_Candidate]:
    steps = LazySteps(lambda: [Step(says, substeps=tuple(step for candidate in found for step in candidate.steps))])
    return [replace(candidate, steps=() if i else steps) for i, candidate in enumerate(found)]
