"""The search for a proof. Moves are tried best first, and those whose subgoals fail at a sample are dropped.

Each round allows a branch more departures from the best move (limited discrepancy search; Harvey and Ginsberg 1995).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import tee
from typing import Any, NamedTuple

from boundcalc import deadline
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.exact.checker import Certificate, Proof, goals_of
from boundcalc.kernel.exact.enclosures import precision
from boundcalc.kernel.exact.scope import Fact, Goal
from boundcalc.kernel.terms import Atom
from boundcalc.prover.exact import algebraic
from boundcalc.prover.exact.move import Move
from boundcalc.prover.exact.moves import moves
from boundcalc.prover.exact.refutation import counterexample
from boundcalc.prover.exact.samples import DENSE, SPARSE, Density, Samples, drawn, first_points

DETOUR = 5  # the further cost for each better move that is passed over
MOVES_BEFORE_DOUBT = 50  # and then a thorough look for a counterexample
MAX_DEPTH = 80

Key = tuple[tuple[Fact, ...], Fact]


class Effort(NamedTuple):
    allowances: tuple[int, ...]  # the total cost of the moves along one branch, in each round
    moves: int
    density: Density


HASTY = Effort((12,), 12, SPARSE)  # enough for most claims
FULL = Effort((12, 17, 22, 28, 36), 500, DENSE)


class _Option(NamedTuple):
    move: Move
    goals: list[Goal]


def certify(relation: Relation, context: Context) -> dict[str, Any] | None:
    """A certificate that the relation is defined and true under the exact assumptions, if one is found."""
    certificate = _certificate(relation, context)
    return None if certificate is None else certificate.as_data()


@lru_cache(maxsize=32)  # one question may come back to a goal that has failed
def _certificate(relation: Relation, context: Context) -> Certificate | None:
    def is_false() -> bool:
        return counterexample(relation, _exact(context), thorough=True) is not None

    searches, parts = [_Search(effort, is_false) for effort in (HASTY, FULL)], []
    try:
        with precision():
            for goal in goals_of(relation, context):
                if not goal.is_evident:
                    if (proof := next(filter(None, (search.run(goal) for search in searches)), None)) is None:
                        return None
                    parts.append(proof)
    except (Undecided, ZeroDivisionError):
        return None
    return Certificate(1, tuple(parts))


def _exact(context: Context) -> Context:
    return Context(tuple(relation for relation in context.assumptions if not relation.is_order))


class _Search:
    def __init__(self, effort: Effort, is_false: Callable[[], bool]) -> None:
        self._effort, self._is_false, self._tried = effort, is_false, 0
        self._samples: dict[tuple[tuple[Fact, ...], frozenset[Atom]], Samples] = {}
        self._options: dict[Key, Iterator[_Option]] = {}
        self._proved: dict[Key, Proof | None] = {}
        self._failed: dict[Key, int] = {}  # with the largest allowance that was not enough
        self._open: set[Key] = set()

    def run(self, goal: Goal) -> Proof | None:
        proof = self._direct(goal)
        if proof is None and not algebraic.is_false(goal) and self._is_plausible(goal):
            return next(filter(None, (self._prove(goal, allowance) for allowance in self._effort.allowances)), None)
        return proof

    def samples(self, goal: Goal, parent: Goal | None = None) -> Samples:
        key = (goal.scope.facts, goal.symbols)
        if key not in self._samples:
            inherited = self.samples(parent) if parent and parent.symbols == goal.symbols else ()
            density = self._effort.density
            is_first = parent is None and density is SPARSE
            self._samples[key] = Samples(first_points(goal) if is_first else drawn(goal, density, inherited), density)
        return self._samples[key]

    def _is_plausible(self, goal: Goal, parent: Goal | None = None) -> bool:
        return self.samples(goal, parent).allow(goal.fact)

    def _direct(self, goal: Goal) -> Proof | None:
        key = (goal.scope.facts, goal.fact)
        if key not in self._proved:
            self._proved[key] = algebraic.prove(goal)
        return self._proved[key]

    def _prove(self, goal: Goal, allowance: int) -> Proof | None:
        key = (goal.scope.facts, goal.fact)
        if proof := self._direct(goal):
            return proof
        if self._tried > self._effort.moves:
            return None
        if key in self._open or self._failed.get(key, -1) >= allowance or len(self._open) > MAX_DEPTH:
            return None
        self._open.add(key)
        self._options[key], options = tee(self._options.get(key) or self._viable(goal))
        for spare in range(allowance, -1, -DETOUR):
            if (option := next(options, None)) is None:
                break
            move, subgoals = option
            if spare >= move.cost and (parts := self._prove_all(subgoals, spare - move.cost)) is not None:
                proof = self._proved[key] = Proof(move.rule, parts)
            if proof or move.final:
                break
        self._open.remove(key)
        self._failed[key] = allowance
        return proof

    def _prove_all(self, goals: Iterable[Goal], allowance: int) -> tuple[Proof, ...] | None:
        parts = []
        for goal in goals:
            if (proof := self._prove(goal, allowance)) is None:
                return None
            parts.append(proof)
        return tuple(parts)

    def _viable(self, goal: Goal) -> Iterator[_Option]:
        """The moves that the kernel accepts and whose subgoals look true."""
        seen = set()
        for move in moves(goal, self.samples(goal)):
            deadline.check()
            if move.rule in seen:
                continue
            seen.add(move.rule)
            self._tried += 1
            if self._tried == MOVES_BEFORE_DOUBT and self._is_false():
                self._tried = self._effort.moves + 1
            if self._tried > self._effort.moves:
                return
            if option := self._option(goal, move):
                yield option

    def _option(self, goal: Goal, move: Move) -> _Option | None:
        try:
            subgoals = [subgoal for subgoal in move.rule.infer(goal).goals if not subgoal.is_evident]
            if any((subgoal.scope.facts, subgoal.fact) in self._open for subgoal in subgoals):
                return None
            return _Option(move, subgoals) if all(self._is_plausible(subgoal, goal) for subgoal in subgoals) else None
        except (Undecided, ZeroDivisionError):
            return None
