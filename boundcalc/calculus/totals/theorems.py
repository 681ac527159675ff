"""The order of a sum or an integral whose integrand has a known shape (see `variation`).

Write D(g) for the sum of x*g(x) over the ends of the range [a, b] and the powers of 2 between them.

1. Condensation. For a regular g, the integral has order (1 - a/b)*D(g), and for a >~ 1 the sum has order
   (b - a + 1)/b * D(g).
2. D(g) is b*g(b) if every index exceeds -1, and a*g(a) if every index is below -1. If all are -1, it is a sum
   over u = log(x). It adds over the pieces of a range.
3. A factor (1 - w)^k with k > -1 counts at the end where the power w is smallest.
4. An exponential exp(h) with |x*h'| >~ 1 puts the mass within 1/|h'| of the end where h is largest.
5. If |h| grows like a power from order one, exp(-|h|) cuts the range off where |h| reaches order one, and
   min(1, N*exp(-|h|)) where it reaches log(e*N).
"""

from collections.abc import Callable

import sympy
from sympy import E, Expr, Max, Min, S

from boundcalc import deadline
from boundcalc.calculus.algebra import (
    INFINITE,
    add,
    derivative,
    divide,
    exp,
    exponent,
    extremum,
    factors,
    from_factors,
    log,
    multiply,
    power,
    substitute,
    subtract,
    terms,
)
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.regimes.splitting import at_most, sign
from boundcalc.calculus.shortening import guesses
from boundcalc.calculus.totals.breaks import crosses_at, find_break, level_points
from boundcalc.calculus.totals.span import Irregular, Span, is_open
from boundcalc.calculus.totals.variation import Shape, direction, indices, shape_of, signed
from boundcalc.derivation import Relation, Sentence, Step
from boundcalc.errors import Undecided

Total = Callable[[Expr, Span], Expr]


class Theorems:
    """Applies the theorems above, and notes each use in `steps`. `total` closes the sums that they lead to."""

    def __init__(self, total: Total, steps: list[Step]) -> None:
        self._total, self._steps = total, steps

    def apply(self, f: Expr, span: Span) -> Expr:
        """For a range of positive numbers, bounded away from 0 if it is discrete."""
        shape = shape_of(f, span)
        parts = [
            found for term in terms(shape.exponent) if term != 0 and (found := signed(term, span, strictly=True))[0]
        ]
        if parts and shape.gaps:
            raise Irregular
        value = self._exponential(shape, parts, span) if parts else self._condensed(shape, span)
        return scaled(shape.constant, value, span)

    def _say(self, *says: str | Expr | Relation) -> None:
        sentence: Sentence = tuple(tidy(part) if isinstance(part, Expr) else part for part in says)
        self._steps.append(Step(sentence))

    # Powers and logs

    def _condensed(self, shape: Shape, span: Span) -> Expr:
        gaps = _far_gaps(shape.gaps, span)
        if shape.gaps:
            self._say("A factor vanishes or blows up near one end like a power above -1, so take it at the other end.")
        return _weighted(self._dyadic(shape.regular, span), span, gaps)

    def _dyadic(self, g: Expr, span: Span) -> Expr:
        deadline.check()
        signs = {sign(exponent(add(index, S.One)), span.context) for index in indices(g, span)}
        mass = multiply(span.x, g)
        if signs == {0}:
            return self._on_log_scale(mass, span)
        if len(signs) == 1:
            end = span.high if signs == {1} else span.low
            outcome = ("it diverges at ", end) if is_open(end) else ("the block next to ", end, " dominates")
            self._say(
                *_block(mass, span),
                ". That ",
                "grows" if signs == {1} else "decays",
                " geometrically, so ",
                *outcome,
                ".",
            )
            return S.Infinity if is_open(end) else span.at(mass, end)
        return self._in_two_pieces(g, span)

    def _in_two_pieces(self, g: Expr, span: Span) -> Expr:
        found = find_break(g, span, keeping="order")
        point = found.point
        if not is_open(span.low) and span.outside(point, "<~", span.low):
            return self._dyadic(found.after, span)
        if not is_open(span.high) and span.outside(point, ">~", span.high):
            return self._dyadic(found.before, span)
        if not is_open(span.low) and not at_most(span.low, point, span.context):
            return self._dyadic(found.after, span)
        if not is_open(span.high) and not at_most(point, span.high, span.context):
            return self._dyadic(found.before, span)
        self._say(
            "Split the range at ", point, ": ", g, " has order ", found.before, " below it and ", found.after, " above."
        )
        below, above = span.between(span.low, point), span.between(point, span.high)
        return add(self._dyadic(found.before, below), self._dyadic(found.after, above))

    def _on_log_scale(self, mass: Expr, span: Span) -> Expr:
        """Every dyadic block has about the same mass, so the blocks are counted: hence the extra log."""
        level = (f for f in factors(mass) if f[0] != span.x or sign(f[1], span.context))
        mass = _with_plain_logs(from_factors(level), span)
        logs = sorted(
            (a for a in mass.atoms(sympy.log) if span.varies(a) and span.monomial(a.args[0])),
            key=sympy.default_sort_key,
        )
        if not span.varies(mass):
            self._say(*_block(mass, span), ". That is the same for each block, so count the blocks.")
            endless = is_open(span.low) or is_open(span.high)
            return S.Infinity if endless else multiply(mass, log(multiply(E, divide(span.high, span.low))))
        scale = next((a for a in logs if span.throughout(a, ">~", S.One)), None)
        if scale is None:
            return self._in_two_pieces(divide(mass, span.x), span)
        u = unused_symbol("u", span.inside, mass, span.x)
        c, q = span.monomial(scale.args[0]) or (S.One, S.One)
        changes = {}
        for other in logs:
            d, p = span.monomial(other.args[0]) or (S.One, S.One)
            ratio = exponent(divide(p, q))
            changes[other] = add(multiply(ratio, u), log(divide(d, power(c, ratio))))
        body = substitute(mass, changes)
        if span.varies(body):
            raise Irregular
        ends = [S.Infinity if is_open(end) else span.at(scale, end) for end in (span.low, span.high)]
        low, high = ends[:: sign(q, span.context)]
        self._say(*_block(mass, span), ". Sum over the blocks, numbered by ", Relation(u, "=", tidy(scale)), ".")
        return self._total(body, Span(u, low, high, True, span.context))

    # Exponentials

    def _exponential(self, shape: Shape, parts: list[tuple[int, Expr]], span: Span) -> Expr:
        g = shape.regular
        indices(g, span)
        if len({way for way, _ in parts}) > 1 or (shape.is_rough and parts[0][0] > 0):
            raise Irregular
        up, size = parts[0][0] > 0, add(*(part for _, part in parts))
        near, far = (span.low, span.high)[:: (way := direction(size, span))]
        start = S.Zero if is_open(near) else span.at(size, near)
        steep = shape.ceiling is None and not shape.is_rough and not is_open(near) and _is_steep(size, way, span)
        if steep and span.outside(start, ">~", S.One):
            return self._at_end(shape, size, far if up else near, span)
        if not (is_open(near) or span.outside(start, "<~", S.One)):
            if not steep:
                raise Irregular
            if not at_most(_without_constants(start, span), S.One, span.context):
                return self._at_end(shape, size, far if up else near, span)
        if up and (is_open(far) or shape.ceiling is not None):
            return self._at_end(shape, size, far, span)
        level = S.One if shape.ceiling is None else log(multiply(E, shape.ceiling))
        mass = self._cut_off(g, divide(size, level), way, span)
        if up:
            if not _is_steep(size, way, span):
                raise Irregular
            peak = multiply(span.x, g, exp(size), power(add(S.One, size), S.NegativeOne))
            self._say("Beyond that it grows so fast that only the end at ", far, " counts.")
            mass = add(mass, span.at(peak, far))
        return _weighted(mass, span, {})

    def _at_end(self, shape: Shape, size: Expr, end: Expr, span: Span) -> Expr:
        if shape.ceiling is not None:
            raise Irregular
        if is_open(end):
            self._say("The exponential outgrows every power, so it diverges at ", end, ".")
            return S.Infinity
        width = span.at(divide(span.x, size), end)
        self._say(
            "The exponential changes by a constant factor over a distance ",
            width,
            " from ",
            end,
            ", where the mass lies.",
        )
        narrow = span.discrete and span.context.is_constant(width)
        width = S.Zero if narrow else extremum(Min, width, subtract(span.high, span.low))
        height = span.at(multiply(shape.regular, exp(shape.exponent)), end)
        return multiply(height, add(S.One, width) if span.discrete else width)

    def _cut_off(self, g: Expr, size: Expr, way: int, span: Span) -> Expr:
        """D(g) over the part of the range on which `size` is bounded."""
        if found := span.monomial(size):
            point = power(_without_constants(found[0], span), divide(S.NegativeOne, found[1]))
        else:
            points = (point for point in level_points(size, span) if crosses_at(size, point, way, span))
            if (point := next(points, None)) is None:
                raise Irregular
        self._say("The exponential factor has order one until ", span.x, " has order ", point, ".")
        if not (is_open(span.low) or span.outside(point, ">=", span.low)):
            point = extremum(Max, point, span.low)
        if not (is_open(span.high) or span.outside(point, "<=", span.high)):
            point = extremum(Min, point, span.high)
        return self._dyadic(g, span.between(span.low, point) if way > 0 else span.between(point, span.high))


def scaled(constant: Expr, value: Expr, span: Span) -> Expr:
    """constant * value, for a value that may be infinite."""
    if value not in INFINITE:
        return multiply(constant, value)
    way, size = signed(constant, span)
    if way and not span.outside(size, ">", S.Zero):
        raise Undecided("a divergent sum or integral has a factor that may be zero")
    return way * value if way else S.Zero


def _block(mass: Expr, span: Span) -> Sentence:
    return ("The block from ", span.x, " to ", multiply(sympy.Integer(2), span.x), " adds about ", mass)


def _without_constants(formula: Expr, span: Span) -> Expr:
    """Of the same order. Only positive factors go: a minus sign may belong to a negative log."""
    parts = (from_factors([factor]) for factor in factors(formula))
    return multiply(*(p for p in parts if not (span.context.is_constant(p) and span.is_nonnegative(p))))


def _is_steep(size: Expr, way: int, span: Span) -> bool:
    """Whether x*h' has the order of h, as it has for a power."""
    if all(span.monomial(term) for term in terms(size)):
        return True
    try:
        return span.throughout(multiply(sympy.Integer(way), span.x, derivative(size, span.x)), "~~", size)
    except Undecided:
        return False


def _far_gaps(gaps: dict[Expr, Expr], span: Span) -> dict[Expr, Expr]:
    """Each w at the end where it is smallest, once the conditions of the theorem are proved."""
    result: dict[Expr, Expr] = {}
    poles, zeros = {1: S.One, -1: S.One}, set()
    for w, k in gaps.items():
        way = direction(w, span)
        far, near = (span.low, span.high)[::way]
        if sign(k, span.context) >= 0:
            zeros.add(way)
        else:
            poles[way] = exponent(add(poles[way], k))
            distance = span.at(multiply(span.x, subtract(S.One, w)), near)
            if sign(poles[way], span.context) <= 0 or (span.discrete and not span.outside(distance, ">~", S.One)):
                raise Irregular
        if not is_open(far):
            least = span.at(w, far)
            result[least] = add(result.get(least, S.Zero), k)
    if span.discrete and len(zeros) > 1 and not span.outside(span.length, ">=", sympy.Integer(3)):
        raise Irregular
    return result


def _weighted(mass: Expr, span: Span, gaps: dict[Expr, Expr]) -> Expr:
    """D times the share that a short range has of a dyadic block, and times the factors (1 - w)^k."""
    if mass is S.Infinity:
        return mass
    if not (is_open(span.low) or is_open(span.high)):
        if not span.discrete:
            w = divide(span.low, span.high)
            gaps = {**gaps, w: add(gaps.get(w, S.Zero), S.One)}
        elif not (span.context.is_constant(span.low) or span.outside(span.length, ">~", span.high)):
            mass = multiply(mass, divide(span.length, span.high))
    for w, k in gaps.items():
        padded, bare = (log(divide(top, w)) for top in (E, S.One))
        if span.outside(subtract(S.One, w), ">~", S.One):
            continue
        # log(1/w) has the order of (1 - w)*log(e/w)
        factor = divide(bare, padded) if (padded, k) in factors(mass) else subtract(S.One, w)
        mass = multiply(mass, power(factor, k))
    return mass


def _with_plain_logs(mass: Expr, span: Span) -> Expr:
    """With logs of sums replaced by logs of powers, and sums of logs joined, where the order is the same."""
    parts = []
    for base, k in factors(mass):
        base = guesses.with_logs_joined(base) if base.is_Add else base
        if base.func is sympy.log and base.args[0].is_Add:
            options = (log(multiply(c, term)) for term in terms(base.args[0]) for c in (S.One, E, power(E, 2 * S.One)))
            base = next((option for option in options if span.throughout(base, "~~", option)), base)
        parts.append(power(base, k))
    return multiply(*parts)
