"""The search for a shorter formula: guesses are screened numerically, ranked by length, and then proved."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress

import sympy
from sympy import Expr, S

from boundcalc import deadline
from boundcalc.calculus.algebra import symbols
from boundcalc.calculus.evidence.checks import plausible
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.shortening import guesses
from boundcalc.derivation import Context, Op, Relation, Sentence, Step
from boundcalc.errors import InputError
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.prover import holds

_MAX_DEPTH = 4  # guesses about guesses
_THOROUGH_DEPTH = 2  # deeper guesses get only a quick attempt at a proof


class Certifier(ABC):
    """Remembers what it has shortened in one context, and notes each replacement in `steps`."""

    def __init__(self, context: Context, *, depth: int = 0, quick: bool = False) -> None:
        self.context, self._quick = context, quick
        self.steps: list[Step] = []
        self._depth = depth
        self._symbols: frozenset[sympy.Symbol] = frozenset()
        self._rank: dict[sympy.Symbol, int] = {}
        self._known: dict[Expr, Expr] = {}
        self._unrecorded: set[Expr] = set()

    @abstractmethod
    def _shorter(self, formula: Expr) -> Expr:
        """A formula that is proved to have the same order and sign."""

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

    def _seems(self, left: Expr, op: Op, right: Expr) -> bool:
        return plausible(Relation(left, op, right), self.context, self._symbols)

    def _is_positive(self, formula: Expr) -> bool:
        return is_evidently_positive(formula) or self._seems(formula, ">=", S.Zero)

    def _certified(self, old: Expr, new: Expr, *says: str | Expr) -> bool:
        proved = holds(Relation(old, "~~", new), self.context, self._quick or self._depth > _THOROUGH_DEPTH)
        if proved:
            self._record(old, new, says)
        return proved

    def _record(self, old: Expr, new: Expr, says: Sentence) -> None:
        if not self._depth:
            self.steps.append(Step(says, (Relation(tidy(old), "~~", tidy(new)),)))

    def _cost(self, formula: Expr) -> tuple[int, ...]:
        return guesses.cost(formula, self.context.parameters)

    def _preference(self, formula: Expr) -> tuple[tuple[int, ...], list[int]]:
        """Between formulas of equal length, the symbols that the user wrote first win, whatever their names."""
        return self._cost(formula), sorted(self._rank.get(symbol, len(self._rank)) for symbol in symbols(formula))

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
        for candidate in sorted(found, key=self._preference):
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
