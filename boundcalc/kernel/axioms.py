"""What is known of the constants that the field of scalars treats as indeterminates."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from boundcalc.kernel import constants
from boundcalc.kernel.scalars import ONE, Constant, Scalar
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, Signs

Condition = tuple[Scalar, Signs]  # the scalar has one of these signs
Clause = list[Condition]  # at least one of them holds


def axioms(present: Sequence[Constant]) -> Iterator[Clause]:
    for g in present:
        if g.signs != ANY:
            yield [(g.scalar, g.signs)]
        if g.scalar.parameters:
            yield from _definition(g)
        elif (enclosure := constants.interval(g.scalar, {})).is_finite():
            yield [(g.scalar - constants.rational(enclosure.lower()), NONNEGATIVE)]
            yield [(g.scalar - constants.rational(enclosure.upper()), NONPOSITIVE)]
    for g, h in combinations(present, 2):
        if g.kind == h.kind and g.kind in ("log", "exp") and (g.scalar.parameters or h.scalar.parameters):
            outside = [(x.args[0], NONPOSITIVE) for x in (g, h)] if g.kind == "log" else []
            yield from _same_sign(g.args[0] - h.args[0], g.scalar - h.scalar, outside)


def _same_sign(a: Scalar, b: Scalar, unless: Clause) -> Iterator[Clause]:
    for x, y in permutations((a, b)):
        yield [*unless, (x, NONPOSITIVE), (y, POSITIVE)]
        yield [*unless, (x, NONNEGATIVE), (y, NEGATIVE)]


def _definition(g: Constant) -> Iterator[Clause]:
    value, x = g.scalar, g.args[0]
    match g.kind:
        case "log":
            yield from _same_sign(x - ONE, value, [(x, NONPOSITIVE)])
            yield from _same_sign(-x - ONE, value, [(x, NONNEGATIVE)])
            yield [(x, NONPOSITIVE), (x - ONE - value, NONNEGATIVE)]
        case "exp":
            yield from _same_sign(x, value - ONE, [])
            yield [(value - ONE - x, NONNEGATIVE)]
        case "power":
            yield [(x, ZERO), (value, POSITIVE)]
            yield [(x, NONZERO), (g.args[1], NONPOSITIVE), (value, ZERO)]
            yield from _same_sign((x - ONE) * g.args[1], value - ONE, [(x, NONPOSITIVE)])
        case "abs" | "max" | "min":
            arguments = (x, -x) if g.kind == "abs" else g.args
            yield from ([(value - a, NONPOSITIVE if g.kind == "min" else NONNEGATIVE)] for a in arguments)
            yield [(value - a, ZERO) for a in arguments]
        case "floor":
            yield [(x - value, NONNEGATIVE)]
            yield [(x - value - ONE, NEGATIVE)]
