"""Start from linear programs, walk on from there, and keep only what rigorous expansion confirms."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice

from sympy import Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics import series
from boundcalc.kernel.asymptotics.path import Link, Path
from boundcalc.prover.witness.linear import Relaxation, is_linear
from boundcalc.prover.witness.problem import Problem
from boundcalc.prover.witness.walk import Walk
from boundcalc.prover.witness.witness import Witness

PROGRAMS_PER_ROUND = 50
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

    With no rounds, only the linear programs are tried.
    `symbols` get a value even if nothing mentions them, and those in `whole` get whole values.
    """
    unmentioned = frozenset(symbols).difference(*[relation.symbols for relation in (*goal, *context.assumptions)])
    return _find(tuple(goal), context, rounds, unmentioned, tuple(whole))


@lru_cache(maxsize=8)  # a witness that ends the search for a proof is asked for again, to be shown
def _find(
    goal: Sequence[Relation], context: Context, rounds: int, symbols: Collection[Symbol], whole: Collection[Symbol]
) -> Witness | None:
    try:
        problem = Problem(goal, context, symbols, whole)
    except Undecided:
        return None
    path = next(filter(None, _attempts(Walk(problem), rounds)), None)
    return Witness(problem, path) if path else None


@lru_cache(maxsize=256)
def is_met(context: Context, rounds: int = 2) -> bool:
    """True if values were found that meet the assumptions."""
    return not context.assumptions or find([], context, rounds=rounds) is not None


def _attempts(walk: Walk, rounds: int) -> Iterator[Path | None]:
    problem = walk.problem
    origin = Path({node: problem.limited.get(node, series.ONE) for node in problem.free})
    if problem.is_witness(origin):
        yield origin
    if problem.is_forced and all(map(origin.meets, problem.assumptions)):
        return
    parameters = [node for node in problem.free if node in problem.fixed]
    variables = [node for node in problem.free if node not in problem.fixed]
    ranges = [link for link in problem.assumptions if link.symbols <= problem.fixed]
    suits = all(is_linear(side) for link in problem.goal for side in (link.left, link.right))

    def starts_from(path: Path, links: list[Link], most: int) -> Iterator[Path]:
        for scales in islice(Relaxation(path, variables, PROGRAMS_PER_ROUND * (1 + rounds)).candidates(links), most):
            values = {node: series.monomial(scale) for node, scale in scales.items()}
            if start := walk.mend(Path({**path.values, **values}), problem.assumptions):
                yield start

    tried, starts = set(), []
    for turn in range(max(rounds, 1) if problem.free else 0):
        if not (path := walk.mend(walk.scatter(origin, parameters) if turn else origin, ranges)):
            continue
        if path is not origin and not problem.goal and problem.is_witness(path):
            yield path
        if (key := tuple(path.values[node].terms for node in parameters)) not in tried:
            tried.add(key)
            programs = [(problem.assumptions + problem.goal, CANDIDATES_PER_PROGRAM if rounds or suits else 1)]
            programs += [(problem.assumptions, CANDIDATES_PER_PROGRAM if rounds else int(not suits))]
            for start in chain.from_iterable(starts_from(path, links, most) for links, most in programs if most):
                starts.append(start)
                yield walk.wander(start, STEPS_PER_CANDIDATE if rounds or suits else 0)
        if rounds and starts and turn % 3 < 2:
            yield walk.wander(walk.random.choice(starts), STEPS_PER_ROUND)
        elif rounds and (scattered := walk.mend(walk.scatter(path, variables), problem.assumptions)):
            starts.append(scattered)
            yield walk.wander(scattered, STEPS_PER_ROUND)
