"""From a problem to its regimes: the best bounds in each, what they assume, and how far apart they are."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

from sympy import Expr, Max, S, Symbol

from boundcalc import deadline
from boundcalc.calculus.algebra import collected, divide, factors, from_factors, multiply, symbols
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes.merging import merge
from boundcalc.derivation import Answer, LazySteps, Regime, Relation, Sentence, Step, listed
from boundcalc.engine.bounds import Bound, When
from boundcalc.engine.explanation import definitions, losing_routes, proof
from boundcalc.engine.formulas import fill
from boundcalc.engine.library.entries import Quantity
from boundcalc.engine.library.statements import LOWER, UPPER, Side
from boundcalc.engine.obstacles import BOUND_NAMES, Moving, reasons
from boundcalc.engine.ranking import pruned
from boundcalc.engine.search import Search
from boundcalc.engine.selection import Cell, Selection, exclusive, hypotheses
from boundcalc.errors import OutOfTime, Undecided

_NOT_COMPARED: Sentence = ("the two bounds hold under hypotheses that exclude each other, and are not compared",)


@dataclass(frozen=True, kw_only=True)
class Derived(Answer):
    glossary: Sequence[Step] = ()  # what the names in the steps mean, for a reader who cannot look them up


@dataclass
class Derivation:
    """The bounds on one quantity."""

    search: Search
    subject: Expr

    def __post_init__(self) -> None:
        self.library, self.setting = self.search.library, self.search.setting
        self.selection = Selection(self.setting, self.library)
        self.uppers, self.lowers = self._solved(UPPER), self._solved(LOWER)

    def _solved(self, side: Side) -> list[Bound]:
        """A bound in which a rule's own variable is left over says nothing about the question."""
        found = self.search.solve(self.subject, side)
        return [bound for bound in found if not symbols(bound.value) & self.setting.dummies]

    def wants_fixed(self) -> frozenset[Symbol]:
        """The symbols that stop a route by moving, where there is no other route but a last resort."""
        if any(not (bound.rule and bound.rule.last_resort) for bound in self.search.table[self.subject, self._side]):
            return frozenset()
        stopped = (o for o in self.search.obstacles(self.subject, self._side) if isinstance(o, Moving))
        return frozenset[Symbol]().union(*(obstacle.symbols for obstacle in stopped))

    def answer(self, routes: bool = False) -> Answer:
        regimes, notes = self.regimes(routes), list(self._conjecture_notes())
        if not regimes:
            return Answer(command="derive", status="undecided", message=self.missing(self._side), notes=tuple(notes))
        if not self.uppers and self._side == UPPER:
            notes.append(self.missing(UPPER))
        if self.setting.ran_out_of_time:
            notes.append(("a route ran out of time; a larger --timeout may give a better bound",))
        if gaps := [Regime(when=cell.when) for cell in self._cells if not cell.uppers and not cell.lowers]:
            notes += [("no bound is known where ", *listed(gap.when)) for gap in merge(gaps, self.setting.context)]
        comparisons = LazySteps(self._comparisons)
        return Derived(
            command="derive",
            status="ok",
            title=(self.library.words[self.subject.name].meaning.partition(":")[0] or self.subject.name,),
            subject=self.subject,
            regimes=tuple(replace(r, steps=LazySteps(partial(chain, r.steps, comparisons))) for r in regimes),
            notes=tuple(notes),
            glossary=LazySteps(lambda: definitions(self._winners, self.library)),
        )

    def regimes(self, routes: bool = False) -> tuple[Regime, ...]:
        found = (self._regime(cell, routes) for cell in self._cells if cell.uppers or cell.lowers)
        return tuple(map(self._with_gap, merge(found, self.setting.context)))

    def mentions(self, name: Symbol) -> bool:
        links = (link for bound in self._winners for link in bound.ancestry())
        return any(name in relation.symbols for link in links for relation in (link.relation, *link.when))

    @cached_property
    def _winners(self) -> list[Bound]:
        return [bound for cell in self._cells for bound in (*cell.uppers, *cell.lowers)]

    @cached_property
    def _cells(self) -> list[Cell]:
        return self.selection.cells(self.uppers, self.lowers)

    @cached_property
    def _side(self) -> Side:
        """The side that matters most: the upper, unless all rules bound such a quantity from below."""
        return (
            LOWER if {statement.side for statement in self.library.statements_about(self.subject)} == {LOWER} else UPPER
        )

    def missing(self, side: Side) -> Sentence:
        said = reasons(self.subject, self.search.obstacles(self.subject, side), self.library)
        return (f"No rule gives {BOUND_NAMES[side]}", self.subject, ".", *said)

    def _conjecture_notes(self) -> Iterator[Sentence]:
        wanted = {link.subject for bound in (*self.uppers, *self.lowers) for link in bound.ancestry()} | {self.subject}
        unused = self.search.unused_conjectures
        if names := sorted({rule.id for subject in wanted for rule in unused.get(subject, ())}):
            yield (f"conjectures that bear on this, unused without --conjectures: {', '.join(names)}",)

    def _comparisons(self) -> list[Step]:
        """The related quantities that the signature asks to be shown beside this one, as far as time allows."""
        signature, found = self.library.words[self.subject.name], list[Step]()
        with suppress(OutOfTime, Undecided), deadline.limit(deadline.DEFAULT_SECONDS):
            assert isinstance(signature, Quantity)
            if not signature.beside_if or self.search.solve(self._related(signature.beside_if), UPPER):
                for other in map(self._related, signature.beside):
                    found += self._comparison(other) if other != self.subject else ()
        return found

    def _related(self, text: str) -> Expr:
        words = self.library.words
        return fill(words.completed(words.formula(text), is_pattern=True), words.arguments(self.subject))

    def _comparison(self, other: Expr) -> Iterator[Step]:
        for cell in self.selection.cells(self.search.solve(other, UPPER), ()):
            if cell.uppers:
                says = ("For comparison", *((", where ", *listed(cell.when)) if cell.when else ()), ":")
                rule = next(link.rule for link in reversed([*cell.uppers[0].ancestry()]) if link.rule)
                yield Step(says, (self._result(other, cell.uppers, cell.when),), self.library.citation(rule))

    def _result(self, subject: Expr, bounds: Sequence[Bound], when: When) -> Relation:
        formula, is_upper = self.selection.combined(bounds, when), bounds[0].side == UPPER
        if all(bound.is_exact for bound in bounds):
            return Relation(subject, "<=" if is_upper else ">=", tidy(formula))
        # A factor such as the noise level is worth showing even where it is held fixed.
        kept = self.setting.context.parameters.intersection(self.search.shared.values())
        weight = from_factors(factor for factor in factors(formula) if factor[0] in kept)
        rest = divide(formula, weight)
        rest = self.setting.shortened(pruned(rest, when, self.setting) if is_upper else rest, when)
        return Relation(subject, "<~" if is_upper else ">~", tidy(multiply(weight, collected(rest))) if kept else rest)

    def _regime(self, cell: Cell, routes: bool) -> Regime:
        when = tuple(
            c if c.op == "=" else c.map(lambda side: self.setting.specialized(side, cell.when)) for c in cell.when
        )
        regime, seen = Regime(when=when, hypotheses=tuple(self._hypotheses(cell))), set[Bound]()
        for bounds in filter(None, (cell.uppers, cell.lowers)):
            result = self._result(self.subject, bounds, cell.when)
            if bounds is cell.uppers:
                regime = replace(regime, value=result.right, value_is_exact=not result.is_order)
            else:
                regime = replace(regime, lower=result.right, lower_is_exact=not result.is_order)
            lost = losing_routes(bounds, cell.when, self.search) if routes else ()
            steps = proof(bounds, result, self.library, seen)
            regime = replace(regime, steps=(*regime.steps, *steps), notes=(*regime.notes, *lost))
        if exclusive(hypotheses(cell.uppers), hypotheses(cell.lowers), self.library):
            return replace(regime, notes=(_NOT_COMPARED, *regime.notes), extra={"tight": False})
        return regime

    def _hypotheses(self, cell: Cell) -> Iterator[str]:
        signature = self.library.words[self.subject.name]
        ignored = signature.ignores if isinstance(signature, Quantity) else ()
        said: set[str] = set()
        for bounds in (cell.uppers, cell.lowers):
            texts = [f"CONJECTURE {rule.id}: {rule.title}" for bound in bounds for rule in bound.conjectures]
            texts += [self.library.hypothesis(name).text for name in sorted(hypotheses(bounds).difference(ignored))]
            suffix = " (for the lower bound)" if bounds is cell.lowers and cell.uppers else ""
            yield from (text + suffix for text in dict.fromkeys(texts) if text not in said)
            said.update(texts)

    def _with_gap(self, regime: Regime) -> Regime:
        if regime.value is None or regime.lower is None or _NOT_COMPARED in regime.notes:
            return regime
        upper, lower = collected(regime.value), collected(regime.lower)
        when = tuple(condition.map(collected) for condition in regime.when)
        if upper == lower and regime.value_is_exact and regime.lower_is_exact:
            note, extra = ("exact: the bounds are equal",), {"tight": True}
        elif self.setting.holds(Relation(upper, "<~", lower), when):
            note, extra = ("tight: the bounds have the same order",), {"tight": True}
            if not regime.value_is_exact and not regime.lower_is_exact:
                regime = replace(regime, lower=regime.value)
        elif lower is S.Zero:
            return regime
        else:
            ratio = divide(upper, lower)
            gap = tidy(ratio) if lower.has(Max) else self.setting.shortened(ratio, when)
            return replace(
                regime, notes=(("gap: a factor of ", gap), *regime.notes), extra={"tight": False, "gap": gap}
            )
        return replace(regime, notes=(note, *regime.notes), extra=extra)
