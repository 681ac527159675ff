"""Minimise the largest of some monomials, by eliminating one unknown after another as Fourier and Motzkin do.

Each term is small on one side of a threshold. Half-lines have a common point as soon as any two of them do, so the
minimum is the largest of the values at which a rising term meets a falling term or an end of the range.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sympy import Symbol

from boundcalc import deadline
from boundcalc.calculus.balancing.envelopes import Envelope, largest, smallest
from boundcalc.calculus.balancing.monomials import UNIT, Monomial, direction, gate, root
from boundcalc.derivation import Context
from boundcalc.errors import Undecided

MAX_TERMS = 400


@dataclass(frozen=True)
class Meeting:
    """Where two terms cross, or where one term meets an end of the range."""

    terms: tuple[Monomial, ...]
    place: Monomial
    height: Monomial


class Elimination:
    """Removes x from `terms`, in which a gate is a constraint. What is left is in `remaining`."""

    def __init__(self, terms: Iterable[Monomial], x: Symbol, context: Context) -> None:
        self.x, self._context = x, context
        groups: dict[tuple[int, bool], list[Monomial]] = {}
        for term in terms:
            groups.setdefault((direction(term, x, context), bool(term.gated)), []).append(term)
        self._rising, self._falling = groups.get((1, False), []), groups.get((-1, False), [])
        self._lows, self._highs = ([root(end, x, context) for end in groups.get((way, True), [])] for way in (-1, 1))
        if (len(self._rising) + len(self._highs)) * (len(self._falling) + len(self._lows)) > MAX_TERMS:
            raise Undecided("there are too many terms to balance")
        self._crossings = {(up, down): root(up / down, x, context) for down in self._falling for up in self._rising}
        self.meetings = [
            *(self._meeting(place, *pair) for pair, place in self._crossings.items()),
            *(self._meeting(end, term) for term in self._rising for end in self._lows),
            *(self._meeting(end, term) for term in self._falling for end in self._highs),
        ]
        met = {term for meeting in self.meetings for term in meeting.terms}
        self._unopposed = [term for term in (*self._rising, *self._falling) if term not in met]
        self.remaining = list(
            dict.fromkeys(
                [
                    *(meeting.height for meeting in self.meetings),
                    *groups.get((0, False), []),
                    *(self._floor(term) for term in self._unopposed if self._levels_off(term)),
                    *groups.get((0, True), []),
                    *(gate(low / high) for low in self._lows for high in self._highs),
                ]
            )
        )

    def _meeting(self, place: Monomial, *terms: Monomial) -> Meeting:
        deadline.check()
        heights = (term.at(self.x, place, self._context) for term in terms)
        return Meeting(
            terms, place, min(heights, key=lambda height: (len(height.shapes("growth")), len(height.shapes("log"))))
        )

    def _levels_off(self, term: Monomial) -> bool:
        """Whether it is made of logs that tend to 1 on the side where it is small."""
        way = direction(term, self.x, self._context)
        logs = [argument for argument, _ in term.shapes("log") if argument.has(self.x)]
        only_logs = not (term.degree(self.x) or term.shapes("growth"))
        return only_logs and all(direction(m, self.x, self._context) == way for m in logs)

    def _floor(self, term: Monomial) -> Monomial:
        return Monomial((base, k) for base, k in term.powers.items() if not Monomial.of(base).has(self.x))

    def place(self, level: Monomial, settle: Callable[[Monomial], Monomial]) -> Envelope:
        """A best x, given the final minimum `level`. `settle` puts in the unknowns that were eliminated later."""

        def small_enough(term: Monomial) -> list[Monomial]:
            logs = [argument for argument, _ in term.shapes("log") if argument.has(self.x)]
            return [root(m, self.x, self._context) for m in (logs if self._levels_off(term) else [term / level])]

        lows, highs = list(self._lows), list(self._highs)
        for term in self._unopposed:
            (highs if term in self._rising else lows).extend(small_enough(term))
        balanced = [
            smallest(settle(self._crossings[up, down]) for up in self._rising) for down in self._falling if self._rising
        ]
        if self._falling and not self._rising and self._highs:
            return smallest(map(settle, highs))
        wanted = [*balanced, *map(settle, lows)]
        return smallest([*([largest(wanted)] if wanted else []), *map(settle, highs)] or [UNIT])


def eliminate(terms: Sequence[Monomial], unknowns: Sequence[Symbol], context: Context) -> list[Elimination]:
    """One elimination for each unknown. The one that occurs in the fewest terms goes first."""
    done: list[Elimination] = []
    left = list(unknowns)
    while left:
        x = min(left, key=lambda x: sum(term.has(x) for term in terms))
        left.remove(x)
        done.append(Elimination(terms, x, context))
        terms = done[-1].remaining
    return done
