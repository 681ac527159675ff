"""The search for a proof: moves are tried in order, those that samples refute are dropped, and the depth grows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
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
from boundcalc.prover.exact.samples import Samples

ALLOWANCES = (3, 6, 10, 15, 24)  # the total cost of the moves along one branch, in each round
MAX_MOVES = 900
MAX_DEPTH = 80
SAMPLE_SIZE = 80

Key = tuple[tuple[Fact, ...], Fact]


class _Option(NamedTuple):
    move: Move
    goals: list[Goal]  # those left by the rule, and then those left by its sequel
    sequel_from: int | None = None

    def proof(self, parts: tuple[Proof, ...]) -> Proof:
        if self.sequel_from is None or self.move.then is None:
            return Proof(self.move.rule, parts)
        return Proof(self.move.rule, (*parts[: self.sequel_from], Proof(self.move.then, parts[self.sequel_from :])))


def certify(relation: Relation, context: Context) -> dict[str, Any] | None:
    """A certificate that the relation is defined and true under the exact assumptions, if one is found."""
    try:
        with precision():
            parts = _Search().run([goal for goal in goals_of(relation, context) if not goal.is_evident])
    except (Undecided, ZeroDivisionError):
        return None
    return None if parts is None else Certificate(1, parts).as_data()


class _Search:
    def __init__(self) -> None:
        self.tried = 0
        self._samples: dict[tuple[tuple[Fact, ...], frozenset[Atom]], Samples] = {}
        self._options: dict[Key, Iterator[_Option]] = {}
        self._proved: dict[Key, Proof | None] = {}
        self._failed: dict[Key, int] = {}  # with the largest allowance that was not enough
        self._open: set[Key] = set()

    def run(self, goals: Sequence[Goal]) -> tuple[Proof, ...] | None:
        parts = []
        for goal in goals:
            proof = self._direct(goal)
            if proof is None and self._is_plausible(goal):
                proof = next((found for allowance in ALLOWANCES if (found := self._prove(goal, allowance))), None)
            if proof is None:
                return None
            parts.append(proof)
        return tuple(parts)

    def samples(self, goal: Goal) -> Samples:
        key = (goal.scope.facts, goal.symbols)
        if key not in self._samples:
            self._samples[key] = Samples(goal.scope, goal.symbols, SAMPLE_SIZE)
        return self._samples[key]

    def _is_plausible(self, goal: Goal) -> bool:
        return self.samples(goal).allow(goal.fact)

    def _direct(self, goal: Goal) -> Proof | None:
        key = (goal.scope.facts, goal.fact)
        if key not in self._proved:
            self._proved[key] = algebraic.prove(goal)
        return self._proved[key]

    def _prove(self, goal: Goal, allowance: int) -> Proof | None:
        key = (goal.scope.facts, goal.fact)
        if proof := self._direct(goal):
            return proof
        if key in self._open or self._failed.get(key, -1) >= allowance or len(self._open) > MAX_DEPTH:
            return None
        self._open.add(key)
        self._options[key], options = tee(self._options.get(key) or self._viable(goal))
        for option in options:
            left = allowance - option.move.cost
            if left >= 0 and (parts := self._prove_all(option.goals, left)) is not None:
                proof = self._proved[key] = option.proof(parts)
                break
            if option.move.final or left < 0:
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
        try:
            for move in moves(goal, self.samples(goal)):
                deadline.check()
                self.tried += 1
                if self.tried > MAX_MOVES:
                    return
                if option := self._option(goal, move):
                    yield option
        except (Undecided, ZeroDivisionError):
            return

    def _option(self, goal: Goal, move: Move) -> _Option | None:
        try:
            *first, last = move.rule.infer(goal).goals or [None]
            option = _Option(move, [subgoal for subgoal in (*first, last) if subgoal and not subgoal.is_evident])
            if move.then and last and not last.is_evident:
                sequel = [subgoal for subgoal in move.then.infer(last).goals if not subgoal.is_evident]
                option = _Option(move, [*option.goals[:-1], *sequel], len(option.goals) - 1)
            return option if all(map(self._is_plausible, option.goals)) else None
        except (Undecided, ZeroDivisionError):
            return None
