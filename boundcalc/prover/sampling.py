"""Rational points in a region of the parameters. The search works at one; the kernel never relies on it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import constants, signs
from boundcalc.kernel.axioms import Condition
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import ONE, ZERO, Constant, Ratio, Scalar, polynomial_at
from boundcalc.kernel.signs import Signs

MAX_TRIALS = 150
_FRACTIONS = [mpq(*f) for f in ((7, 17), (11, 19), (9, 23), (16, 29), (14, 31), (22, 37), (19, 41))]
_EXACT: dict[str, Any] = {"abs": abs, "max": max, "min": min, "floor": constants.floor}


class Point:
    """Values of the parameters. Irrational constants are rounded."""

    def __init__(self, values: dict[Constant, Any]) -> None:
        self.values = values
        self._scalars: dict[Ratio, Any] = {}

    def value(self, scalar: Scalar) -> Any:
        if type(scalar) is not Ratio:
            return scalar
        if (value := self._scalars.get(scalar)) is None:
            value = self._scalars[scalar] = scalar.at(self._constant)
        return value

    def sign(self, scalar: Scalar) -> Signs:
        return signs.of(self.value(scalar))

    def _constant(self, g: Constant) -> Any:
        if g.kind == "parameter":
            return self.values[g]
        if not g.scalar.parameters:
            return constants.rational(constants.interval(g.scalar, {}).mid())
        arguments = [self.value(a) for a in g.args]
        if g.kind in _EXACT:
            return _EXACT[g.kind](*arguments)
        if all(a.denominator.bit_length() < 24 for a in arguments):  # keep identities such as log(6) = log(2) + log(3)
            return self.value(constants.BUILDERS[g.kind](*arguments))
        return constants.rational(constants.interval(g.scalar, self.values).mid())

    def meets(self, conditions: Sequence[Condition]) -> bool:
        with suppress(ZeroDivisionError, Undecided):
            return all(self.sign(scalar) & allowed for scalar, allowed in conditions)
        return False


def points(region: Region, parameters: Sequence[Constant]) -> Iterator[Point]:
    """Some points of the region, generic ones first."""
    order = sorted({*parameters, *(g for g in region.constants if g.kind == "parameter")}, key=_integers_first)
    due: dict[Constant | None, list[Condition]] = {}
    for condition in region.conditions:
        involved = condition[0].parameters if type(condition[0]) is Ratio else ()
        due.setdefault(max(involved, key=_integers_first, default=None), []).append(condition)
    trials = iter(range(MAX_TRIALS * max(1, len(order))))

    def extend(values: dict[Constant, Any]) -> Iterator[Point]:
        if len(values) == len(order):
            yield Point(values)
            return
        g = order[len(values)]
        for value, _ in zip(_candidates(g, values, due.get(g, [])), trials, strict=False):
            if signs.of(value) & g.signs and Point(values | {g: value}).meets(due.get(g, [])):
                yield from extend(values | {g: value})

    if Point({}).meets(due.get(None, [])):
        yield from extend({})


def sample(region: Region, parameters: Sequence[Constant]) -> Point | None:
    """A point of the region; None if it is empty. Raises Undecided if neither can be shown."""
    if len(region.conditions) > 1 and len(region.constants) > 1 and region.is_empty(thorough=False):
        return None
    for point in islice(points(region, parameters), 1):
        return point
    if region.is_empty():
        return None
    if any(len(x.sexpr()) > 1000 for x in region.ask_z3[1].values()):
        raise Undecided("the parameters of one of the cases are too large to work with")
    exact = {g: x if hasattr(x, "as_fraction") else x.approx(12) for g, x in region.ask_z3[1].items()}
    fixed = [(g.scalar - mpq(str(x.as_fraction())), signs.ZERO) for g, x in exact.items() if g.kind == "parameter"]
    for point in islice(points(Region([*region.conditions, *fixed]), parameters), 1):
        return point
    raise Undecided("no rational values of the parameters were found for one of the cases")


def _integers_first(g: Constant) -> tuple[bool, str]:
    return not g.integer, g.key


def _candidates(g: Constant, values: dict[Constant, Any], conditions: Sequence[Condition]) -> Iterator[Any]:
    """Values between, at and beyond the places where the conditions change."""
    roots = {ZERO}
    for scalar, _ in conditions:
        for factor, _ in scalar.factors[1]:
            with suppress(ZeroDivisionError, Undecided):
                at_one, at_two = (Point(values | {g: x}) for x in (ONE, 2 * ONE))
                a, b = (polynomial_at(factor.numerator, p._constant, mpq) for p in (at_one, at_two))
                roots.add(1 - a / (b - a))  # exact if the factor is linear
    ends, share = sorted(roots), _FRACTIONS[len(values) % len(_FRACTIONS)]
    found: list[Any] = ends[:] if any(allowed == signs.ZERO for _, allowed in conditions) else []
    for part, reach in (
        (share, 1 + share),
        (share / 8, share / 4),
        (1 - share / 8, 4 + share),
        (share / 97, 31 + share),
    ):
        found += [ends[-1] + reach, *(a + (b - a) * part for a, b in pairwise(ends)), ends[0] - reach]
    found += [*ends, *(mpq(k, 2) for k in range(1, 9)), 1000 + share]
    if g.integer:
        found = [constants.floor(x) + step for x in found for step in (1, 0)]
    return iter(dict.fromkeys(found))
