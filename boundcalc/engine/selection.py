"""Split the assumptions into cells, in each of which the same bounds are the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from sympy import Expr, Max, Min

from boundcalc import deadline, prover
from boundcalc.calculus.algebra import collected, extremum, symbols
from boundcalc.derivation import Relation
from boundcalc.engine.bounds import Bound, When, joined
from boundcalc.engine.library import Library
from boundcalc.engine.library.statements import UPPER
from boundcalc.engine.ranking import Sense, is_as_good
from boundcalc.engine.setting import Setting
from boundcalc.errors import Undecided

MAX_CELLS = 100


@dataclass(frozen=True)
class Cell:
    when: When
    uppers: tuple[Bound, ...]  # several where none is always the best: the bound is the least of them
    lowers: tuple[Bound, ...]


def hypotheses(bounds: Sequence[Bound]) -> frozenset[str]:
    return frozenset[str]().union(*(bound.assumes for bound in bounds))


def exclusive(first: frozenset[str], second: frozenset[str], library: Library) -> bool:
    return any(library.clash(frozenset((a, b))) for a in first - second for b in second - first)


@dataclass
class Selection:
    setting: Setting
    library: Library

    def cells(self, uppers: Sequence[Bound], lowers: Sequence[Bound]) -> list[Cell]:
        found: list[Cell] = []
        waiting: list[When] = [()]
        for _ in range(2 * MAX_CELLS):
            deadline.check()
            when = waiting.pop()
            best, cases = self._best(uppers, when, frozenset())
            if not cases:
                worst, cases = self._best(lowers, when, hypotheses(best))
                if not cases:
                    found.append(Cell(when, best, worst))
            waiting += [joined(when, case) for case in reversed(cases)]
            if not waiting:
                return found
        raise Undecided(f"the answer has more than {MAX_CELLS} regimes; add assumptions")

    def combined(self, bounds: Sequence[Bound], when: When) -> Expr:
        values = (self.setting.specialized(bound.value, when) for bound in bounds)
        return extremum(Min if bounds[0].side == UPPER else Max, *values)

    def _best(
        self, bounds: Sequence[Bound], when: When, beside: frozenset[str]
    ) -> tuple[tuple[Bound, ...], list[When]]:
        """The best of the bounds that hold throughout; or else the cases into which the cell must be split."""
        sure, unsure = [], []
        for bound in sorted(bounds, key=lambda b: (exclusive(b.assumes, beside, self.library), *_rank(b))):
            verdicts = [self.setting.truth(condition, when) for condition in bound.when]
            if all(verdicts):
                sure.append(bound)
            elif False not in verdicts:
                unsure.append((bound, bound.when[verdicts.index(None)]))
        best = self._unbeaten(sure, when)
        for bound, condition in unsure:
            if not any(self._beats(other, bound, joined(when, bound.when)) for other in best):
                return best, self.setting.cases_of(condition, when)
        return best, next(self._parameter_splits(best, when), [])

    def _beats(self, a: Bound, b: Bound, when: When) -> bool:
        """An explicit constant is worth a regime of its own, unless that is a single point."""
        senses: tuple[Sense, ...] = ("in order",)
        if b.is_exact and not any(condition.op == "=" and not a.is_exact for condition in b.when):
            senses = ("exactly", "strictly") if a.is_exact else ("strictly",)
        return any(is_as_good(a.value, b.value, a.side, when, self.setting, sense) for sense in senses)

    def _unbeaten(self, bounds: list[Bound], when: When) -> tuple[Bound, ...]:
        """Of two that tie, the earlier stays, unless the later is exactly better."""
        setting, kept = self.setting, list[Bound]()
        for bound in bounds:
            rival = next((b for b in kept if is_as_good(b.value, bound.value, bound.side, when, setting)), None)
            if rival and not self._is_exactly_better(bound, rival, when):
                continue
            others = [b for b in kept if not is_as_good(bound.value, b.value, bound.side, when, setting)]
            if not exclusive(bound.assumes, hypotheses(others), self.library):
                kept = [*others, bound]
        return tuple(kept)

    def _is_exactly_better(self, a: Bound, b: Bound, when: When) -> bool:
        def at_least_as_good(first: Bound, second: Bound) -> bool:
            return is_as_good(first.value, second.value, a.side, when, self.setting, "exactly")

        return a.is_exact and b.is_exact and at_least_as_good(a, b) and not at_least_as_good(b, a)

    def _parameter_splits(self, best: Sequence[Bound], when: When) -> Iterator[list[When]]:
        """Where the parameters alone say which of two bounds is the better."""
        context = self.setting.under(when)
        for a, b in permutations(best, 2):
            if (symbols(a.value) | symbols(b.value)) & context.parameters:
                cases = prover.cases(Relation(a.value, "<~", b.value), context)
                found = [tuple(condition.map(collected) for condition in case.when) for case in cases]
                if len(found) > 1 and not any(set(case) <= set(when) for case in found):
                    yield [case for case in found if self.setting.is_possible(joined(when, case))]


def _rank(bound: Bound) -> tuple[bool, bool, int]:
    """Among bounds of one order: theorems first, then explicit constants, then fewer hypotheses."""
    return bool(bound.conjectures), not bound.is_exact, len(bound.assumes)
