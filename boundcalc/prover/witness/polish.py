"""Make a witness as plain as it can be while it stays one."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from math import lcm

from gmpy2 import mpq

from boundcalc import deadline
from boundcalc.kernel.asymptotics.numbers import floor, sign
from boundcalc.kernel.asymptotics.path import Path
from boundcalc.kernel.asymptotics.scale import ITERATED, UNIT, Scale, Term, collect
from boundcalc.kernel.asymptotics.series import Series
from boundcalc.kernel.scalars import HALF, MAX_DEGREE, ONE, ZERO, Scalar, is_whole
from boundcalc.prover.witness.problem import Problem
from boundcalc.prover.witness.walk import Walk

Terms = tuple[Term, ...]

_PLAIN: list[Terms] = [
    ((UNIT, ONE),),
    ((UNIT, mpq(2)),),
    ((UNIT, HALF),),
    ((ITERATED[0], ONE),),
    ((ITERATED[0] ** -ONE, ONE),),
]
PLAIN_ENOUGH = 9  # a dearer value is worth a search for a way round it


def polished(walk: Walk, path: Path) -> Path:
    problem = walk.problem
    while True:
        cost = _total_cost(problem, path)
        others = chain(_changed_together(path), _changed_singly(problem, path), _rebuilt(walk, path))
        deadline.check()
        plainer = next(
            (other for other in others if _total_cost(problem, other) < cost and problem.is_witness(other)), None
        )
        if plainer is None:
            return path
        path = plainer


def _total_cost(problem: Problem, path: Path) -> int:
    """A symbol that is assumed to tend to a limit counts thrice, so that it tends to be t itself."""
    return sum(_cost(value.terms) * (3 if node in problem.limited else 1) for node, value in path.values.items())


def _changed_together(path: Path) -> Iterator[Path]:
    terms = list(dict.fromkeys(term for value in path.values.values() for term in value.terms if term[0] != UNIT))
    for change in _changes(terms):
        yield Path({node: Series(collect(map(change, value.terms))) for node, value in path.values.items()})


def _changes(terms: list[Term]) -> Iterator[Callable[[Term], Term]]:
    """Put a number, exp(t), a multiple or a power of t for t, or t for a whole term."""
    for term in terms:
        if _cost((term,)) > PLAIN_ENOUGH:
            yield partial(_in_units, term)
    if not terms or any(scale.exponent for scale, _ in terms):
        return
    powers = [scale.powers[0] for scale, _ in terms if scale.powers[0]]
    if not powers:
        yield lambda term: (Scale((*term[0].powers[1:], ZERO)), term[1])
    if not any(any(scale.powers[1:]) for scale, _ in terms) and all(
        is_whole(p) and abs(p) <= MAX_DEGREE for p in powers
    ):
        yield from (partial(_at_number, mpq(number)) for number in (1, 2, 10))
    for factor in dict.fromkeys([*(1 / abs(p) for p in powers), mpq(lcm(*(p.denominator for p in powers)))]):
        if factor != 1:
            yield partial(_at_power, factor)
    if any(weight != 1 for _, weight in terms):
        yield from (partial(_in_units, term) for term in terms if term[0] == ITERATED[0] and term[1] != 1)


def _in_units(unit: Term, term: Term) -> Term:
    return (ITERATED[0] if unit[0] > UNIT else ITERATED[0] ** -ONE, term[1] / unit[1]) if term[0] == unit[0] else term


def _at_number(number: Scalar, term: Term) -> Term:
    return UNIT, term[1] * number ** int(term[0].powers[0])


def _at_power(factor: Scalar, term: Term) -> Term:
    return Scale((term[0].powers[0] * factor, *term[0].powers[1:])), term[1]


def _changed_singly(problem: Problem, path: Path) -> Iterator[Path]:
    for node in problem.free:
        terms = path.values[node].terms
        if (cost := _cost(terms)) > (_cost(_PLAIN[3]) if node in problem.limited else 0):
            plainer = sorted(
                (other for other in dict.fromkeys([*_PLAIN, *_near(terms)]) if _cost(other) < cost), key=_cost
            )
            yield from (path.moved(node, Series(other)) for other in plainer if problem.admits(node, Series(other)))


def _rebuilt(walk: Walk, path: Path) -> Iterator[Path]:
    """Give one symbol a plain value, and let the others follow."""
    problem = walk.problem
    for node in problem.free:
        if _cost(path.values[node].terms) > PLAIN_ENOUGH and len(problem.free) > 1:
            for value in (Series(_PLAIN[0]), Series(_PLAIN[3])):
                links = [*problem.assumptions, *problem.goal]
                if problem.admits(node, value) and (
                    other := walk.mend(path.moved(node, value), links, frozenset([node]))
                ):
                    yield other


def _near(terms: Terms) -> Iterator[Terms]:
    yield terms[:1]
    for place, (scale, weight) in enumerate(terms):
        variants = [(scale, rounded) for rounded in _rounded(weight) if rounded]
        variants += [(other[0][0], weight) for other in _PLAIN[2:]]
        if scale.exponent:
            variants += [(ITERATED[0] ** mpq(power * sign(scale.exponent[0][1])), ONE) for power in (2, 4, 10)]
        for level, power in enumerate(scale.powers):
            for rounded in (ZERO, *_rounded(power)) if power else ():
                variants.append((Scale((*scale.powers[:level], rounded, *scale.powers[level + 1 :])), weight))
        yield from (collect((*terms[:place], variant, *terms[place + 1 :])) for variant in variants)


def _rounded(x: Scalar) -> list[Scalar]:
    unit = ONE * sign(x)
    if x == unit:
        return []
    nearby = [(floor(x * mpq(parts)) + up) / parts for parts in (1, 2, 10) for up in (0, 1)]
    return [unit, 2 * unit, unit / 2, 10 * unit, unit / 10, *nearby]


def _cost(terms: Terms) -> int:
    """Roughly, the effort to read it; 0 for the number 1."""
    total = 8 * (len(terms) - 1) if terms else 1
    for scale, weight in terms:
        total += _length(weight) + (12 + _cost(scale.exponent) if scale.exponent else 0)
        total += sum(4 + 2 * level + _length(power) for level, power in enumerate(scale.powers) if power)
    return total


def _length(x: Scalar) -> int:
    return int(x.numerator.bit_length() + x.denominator.bit_length() - 2 + (x < 0) + (x.denominator > 1))
