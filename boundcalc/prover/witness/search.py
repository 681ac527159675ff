"""Start from linear programs, walk on from there, and keep only what rigorous expansion confirms."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from sympy import Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.prover.asymptotics import series
from boundcalc.prover.asymptotics.path import Path
from boundcalc.prover.witness.linear import Relaxation, is_linear
from boundcalc.prover.witness.problem import Problem
from boundcalc.prover.witness.walk import Walk
from boundcalc.prover.witness.witness import Witness

CANDIDATES_PER_PROGRAM = 6
STEPS_PER_CANDIDATE = 3
STEPS_PER_ROUND = 14


def find(
    goal: Sequence[Relation],
    context: Context,
    *,
    rounds: int,
    symbols: Collection[Symbol] = (),
    whole: Collection[Symbol] = (),
) -> Witness | None:
    """A path that meets the assumptions and the goal, or None if `rounds` rounds of search find none.

    With no rounds, only a linear program is tried, if it suits the goal.
    `symbols` get a value even if nothing mentions them, and those in `whole` get whole values.
    """
    try:
        problem = Problem(goal, context, symbols, whole)
    except Undecided:
        return None
    path = next(filter(None, _attempts(Walk(problem), rounds)), None)
    return path and Witness(problem, path)


def _attempts(walk: Walk, rounds: int) -> Iterator[Path | None]:
    problem = walk.problem
    origin = Path(dict.fromkeys(problem.free, series.ONE))
    if problem.is_witness(origin):
        yield origin
    parameters = [node for node in problem.free if node in problem.fixed]
    variables = [node for node in problem.free if node not in problem.fixed]
    ranges = [link for link in problem.assumptions if link.symbols <= problem.fixed]
    programs = [[*problem.assumptions, *problem.goal], problem.assumptions]
    if not all(is_linear(side) for link in problem.goal for side in (link.left, link.right)):
        rounds = max(rounds, 1)
    tried, starts = set(), []
    for turn in range(rounds + 1 if problem.free else 0):
        path = walk.mend(walk.scatter(origin, parameters) if turn > 1 else origin, ranges)
        for whole_problem, links in zip((True, False), programs[: turn + 1], strict=False):
            if path and (key := (whole_problem, *(path.values[node].terms for node in parameters))) not in tried:
                tried.add(key)
                for scales in islice(Relaxation(path, variables).candidates(links), CANDIDATES_PER_PROGRAM):
                    values = {node: series.monomial(scale) for node, scale in scales.items()}
                    if start := walk.mend(Path({**path.values, **values}), problem.assumptions):
                        starts.append(start)
                        yield walk.wander(start, STEPS_PER_CANDIDATE)
        if starts and turn % 3:
            yield walk.wander(walk.random.choice(starts), STEPS_PER_ROUND)
        elif turn and path and (start := walk.mend(walk.scatter(path, variables), problem.assumptions)):
            starts.append(start)
            yield walk.wander(start, STEPS_PER_ROUND)
