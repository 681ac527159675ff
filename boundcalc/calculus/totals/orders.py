"""The order of one sum or integral: rewrite, split and shift it until one of the `theorems` applies."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import sympy
from sympy import Add, Expr, Max, Min, S

from boundcalc import deadline
from boundcalc.calculus.algebra import (
    INFINITE,
    add,
    coefficient,
    derivative,
    divide,
    extremum,
    factors,
    log,
    multiply,
    negate,
    power,
    rebuild,
    subtract,
    terms,
)
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes.splitting import at_most, decide, sign
from boundcalc.calculus.shortening.shortener import Shortener
from boundcalc.calculus.totals.breaks import find_break, place, special_points
from boundcalc.calculus.totals.geometric import by_ratios, on_geometric_grid
from boundcalc.calculus.totals.span import Irregular, Span
from boundcalc.calculus.totals.theorems import Theorems, scaled
from boundcalc.derivation import Relation, Step
from boundcalc.errors import InputError, Undecided

_MAX_DEPTH = 8
_MAX_ATTEMPTS = 30
_MAX_POINTS = 3
_TWO = sympy.Integer(2)


class _UndefinedTerm(InputError):
    """A term of the sum itself has no value."""


class Totals:
    """Closes sums and integrals, and notes how in `steps`."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps
        self._theorems = Theorems(self._over_positives, steps)
        self._open: list[tuple[Expr, Span]] = []
        self._attempts = 0

    def of(self, f: Expr, span: Span) -> Expr:
        """For any range with low <= high. Until it is moved to the positive numbers, `x` may be a real symbol."""
        low, high = span.low, span.high
        if not span.varies(f):
            return scaled(f, span.length, span)
        if low is not S.NegativeInfinity and (low is S.Zero or decide(Relation(low, ">=", S.Zero), span.context)):
            return self._moved(f, span, S.Zero, 1)
        if high is not S.Infinity and at_most(high, S.Zero, span.context):
            return self._moved(f, span, S.Zero, -1)
        whole_line = (low, high) == (S.NegativeInfinity, S.Infinity) and not span.discrete
        centre = next(special_points(f, span), S.Zero) if whole_line else S.Zero
        left = span.between(low, add(centre, S.NegativeOne) if span.discrete else centre)
        return _sum([self._moved(f, left, centre, -1), self._moved(f, span.between(centre, high), centre, 1)], span)

    def _moved(self, f: Expr, span: Span, origin: Expr, way: int) -> Expr:
        """In the variable way*(x - origin), which must not be negative."""
        x, unit = sympy.Symbol(span.x.name, positive=True), sympy.Integer(way)
        low, high = (add(multiply(unit, subtract(end, origin))) for end in (span.low, span.high)[::way])
        moved = replace(span, x=x, low=low, high=high)
        body = span.at(f, add(origin, multiply(unit, x)))
        if origin != 0 or way < 0:
            self._steps.append(Step(("Change the variable:",), (Relation(span.total(f), "=", moved.total(body)),)))
        return self._over_positives(body, moved)

    def _over_positives(self, f: Expr, span: Span) -> Expr:
        fixed, moving = span.separate(f)
        if moving == 1:
            return scaled(fixed, span.length, span)
        if (moving, span) in self._open or len(self._open) >= _MAX_DEPTH or self._attempts >= _MAX_ATTEMPTS:
            raise Irregular
        self._open.append((moving, span))
        self._attempts += 1
        try:
            value = self._first_that_works(moving, span)
        finally:
            self._open.pop()
        self._steps.append(
            Step(("Hence",), (Relation(span.total(moving), "=" if value in INFINITE else "~~", tidy(value)),))
        )
        return scaled(fixed, value, span)

    def _first_that_works(self, f: Expr, span: Span) -> Expr:
        methods = [self._theorems.apply, self._geometric, self._shortened, self._termwise, self._broken, self._shifted]
        if span.discrete and not span.context.is_constant(span.low) and not span.outside(span.low, ">~", S.One):
            methods = [self._from_one, self._peeled]
        elif span.discrete and span.context.is_constant(span.low) and not sign(span.low, span.context):
            methods = [self._from_one, self._peeled] if span.x not in dict(factors(f)) else [self._peeled]
        elif span.discrete and span.low.is_Integer and _vanishes(f, span):
            methods.insert(1, self._peeled)
        elif span.discrete and span.low == 1:
            methods.append(self._peeled)
        return self._first_of(partial(method, f, span) for method in methods)

    def _first_of(self, attempts: Iterable[Callable[[], Expr]]) -> Expr:
        for attempt in attempts:
            deadline.check()
            done = len(self._steps)
            try:
                return attempt()
            except _UndefinedTerm:
                raise
            except (Irregular, InputError):  # an attempt may evaluate the integrand where it is singular
                del self._steps[done:]
        raise Irregular

    # Rewriting the integrand

    def _shortened(self, f: Expr, span: Span) -> Expr:
        shorter = Shortener(span.inside).shortest(f)
        if shorter == f or not (span.is_nonnegative(shorter) or span.is_nonnegative(negate(shorter))):
            raise Irregular
        self._steps.append(Step(("Throughout the range,",), (Relation(tidy(f), "~~", tidy(shorter)),)))
        return self._over_positives(shorter, span)

    def _termwise(self, f: Expr, span: Span) -> Expr:
        parts = next(_as_sums(f, span), None)
        if parts is None or not all(map(span.is_nonnegative, parts)):
            raise Irregular
        self._steps.append(Step(("Take the terms one by one:",), (Relation(tidy(f), "~~", tidy(add(*parts))),)))
        return _sum([self._over_positives(part, span) for part in parts], span)

    def _geometric(self, f: Expr, span: Span) -> Expr:
        if f.has(sympy.factorial, sympy.binomial):
            return by_ratios(f, span, self._steps)
        return on_geometric_grid(f, span, self._steps, self._over_positives)

    # Cutting and moving the range

    def _broken(self, f: Expr, span: Span) -> Expr:
        found = find_break(f, span, keeping="point")
        match place(found.point, span):
            case -1:
                return self._over_positives(found.after, span)
            case 1:
                return self._over_positives(found.before, span)
        return self._split(found.before, found.after, found.point, span)

    def _split(self, before: Expr, after: Expr, point: Expr, span: Span) -> Expr:
        """A sum may be cut between two terms if its terms change by no more than a constant factor there."""
        if span.discrete and not (_is_level(before, point, span) and _is_level_or_falls(after, point, span)):
            raise Irregular
        self._steps.append(Step(("Split the range at ", tidy(point), ".")))
        below, above = span.between(span.low, point), span.between(point, span.high)
        return _sum([self._over_positives(before, below), self._over_positives(after, above)], span)

    def _shifted(self, f: Expr, span: Span) -> Expr:
        """Measure x from a point where the integrand is singular or peaks; far from that point, leave it be."""
        points = islice(dict.fromkeys(special_points(f, span)), _MAX_POINTS)
        return self._first_of(partial(self._around, f, point, span) for point in points)

    def _around(self, f: Expr, point: Expr, span: Span) -> Expr:
        if point == 0:
            raise Irregular
        side = place(point, span)
        if not side:
            if span.discrete and not _is_whole(subtract(point, span.low), span):
                raise Irregular
            below = span.between(span.low, add(point, S.NegativeOne) if span.discrete else point)
            if span.discrete and not decide(Relation(below.low, "<=", below.high), span.context):
                return self._around(f, span.low, span)
            return _sum(
                [self._near(f, point, 1, below), self._near(f, point, -1, span.between(point, span.high))], span
            )
        return self._near(f, point, side, span)

    def _near(self, f: Expr, point: Expr, side: int, span: Span) -> Expr:
        """For a point at or beyond the upper end (side = 1) or the lower end (side = -1)."""
        whole = partial(self._moved, f, span, point, -side)
        return self._first_of([whole, partial(self._near_in_part, f, point, side, span)])

    def _near_in_part(self, f: Expr, point: Expr, side: int, span: Span) -> Expr:
        """Move only the part within a factor 2 of the point, since powers of x are singular elsewhere."""
        edge = multiply(point, power(_TWO, sympy.Integer(-side)))
        if not span.is_nonnegative(point) or place(edge, span) or (span.discrete and not _is_level(f, edge, span)):
            raise Irregular
        far, near = (span.between(span.low, edge), span.between(edge, span.high))[::side]
        self._steps.append(Step(("Split the range at ", tidy(edge), ".")))
        return _sum([self._shortened(f, far), self._moved(f, near, point, -side)], span)

    def _from_one(self, f: Expr, span: Span) -> Expr:
        return self._moved(f, span, add(span.low, S.NegativeOne), 1)

    def _peeled(self, f: Expr, span: Span) -> Expr:
        try:
            first, second = span.at(f, span.low), add(span.low, S.One)
        except InputError as error:
            raise _UndefinedTerm(f"in one term of a sum, {error.message}") from None
        if span.high is not S.Infinity and not decide(Relation(span.high, ">=", second), span.context):
            return first
        self._steps.append(Step(("Set the first term, ", tidy(first), ", apart.")))
        return _sum([first, self._over_positives(f, span.between(second, span.high))], span)


def _sum(values: list[Expr], span: Span) -> Expr:
    """Orders add only if they have the same sign."""
    if all(map(span.is_nonnegative, values)) or all(span.is_nonnegative(negate(value)) for value in values):
        return add(*values)
    raise Irregular


def _vanishes(f: Expr, span: Span) -> bool:
    """Whether a factor makes the first term zero."""
    return any(span.at(base, span.low) == 0 for base, _ in factors(f))


def _is_whole(formula: Expr, span: Span) -> bool:
    """Symbols are whole if they are declared so, or are a limit of the sum but for a whole number."""
    ends = {subtract(end, end.as_coeff_Add()[0]) for end in (span.low, span.high) if end.as_coeff_Add()[0].is_Integer}
    parts = map(coefficient, terms(formula))
    return all(weight.is_Integer and ((rest.is_Atom and rest.is_integer) or rest in ends) for weight, rest in parts)


def _slope(f: Expr, point: Expr, span: Span) -> Expr:
    """The derivative of log(f) at a point."""
    try:
        return span.at(add(*(derivative(multiply(k, log(base)), span.x) for base, k in factors(f))), point)
    except (Undecided, InputError):
        raise Irregular from None


def _is_level(f: Expr, point: Expr, span: Span) -> bool:
    slope = _slope(f, point, span)
    return slope == 0 or span.outside(sympy.Abs(slope, evaluate=False), "<~", S.One)


def _is_level_or_falls(f: Expr, point: Expr, span: Span) -> bool:
    slope = _slope(f, point, span)
    return slope == 0 or span.outside(extremum(Max, slope, S.Zero), "<~", S.One)


def _as_sums(f: Expr, span: Span) -> Iterator[list[Expr]]:
    """Lists of terms whose sum has the order of f, if none of them is negative."""
    for base, k in factors(f):
        if not (span.varies(base) and span.context.is_constant(k) and sign(k, span.context) > 0):
            continue
        rest = divide(f, power(base, k))
        if base.func in (Add, Max) and (k == 1 or all(map(span.is_nonnegative, base.args))):
            yield [multiply(rest, power(part, k)) for part in base.args]
        elif base.func is Min:  # min(a, b + c) has the order of min(a, b) + min(a, c)
            for part in base.args:
                if (inner := next(_as_sums(part, span), None)) and all(map(span.is_nonnegative, inner)):
                    others = [other for other in base.args if other != part]
                    yield [multiply(rest, power(rebuild(base, [*others, term]), k)) for term in inner]
