"""Evaluate formulas in ball arithmetic, whose error bounds tell when cancellation has eaten the precision.

Sums and integrals are evaluated to a few per cent, which is enough to see an order of growth.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from math import exp, expm1, inf, isfinite, isnan, log, nan, prod

import sympy
from flint import arb
from sympy import Expr, Integral, Rational, Sum

from boundcalc import deadline

# The values of the symbols. Evaluation adds those of the subformulas that it meets.
Point = dict[Expr, arb]

_RELIABLE_BITS = 2
_QUADRATURE_ERROR = arb(1, 1 / 32)
_MAX_NODES = 1200
_CONFIRMING_REACH = 1e10  # a range this long is asked for only to confirm a drift, so its grid is fine
_STRAIGHT = 0.2  # a cell whose midpoint is this close to the chord, in units of log, is not refined
_NEGLIGIBLE = 6  # in units of log: a cell this far below the heaviest one is not refined
_FEW = 1000
_END_TERMS = 3  # terms that are added one by one at each end of a long sum

_OPERATIONS: Mapping[type, Callable[..., arb]] = {
    sympy.Add: lambda *terms: sum(terms[1:], terms[0]),
    sympy.Mul: lambda *factors: prod(factors[1:], start=factors[0]),
    sympy.Min: lambda *values: reduce(lambda a, b: a if a < b else b if b < a else a.min(b), values),
    sympy.Max: lambda *values: reduce(lambda a, b: a if a > b else b if b > a else a.max(b), values),
    sympy.Pow: lambda base, exponent: base if base == 0 and exponent > 0 else base**exponent,
    sympy.Abs: abs,
    sympy.exp: lambda x: x.exp(),
    sympy.log: lambda x: x.log(),
    sympy.floor: lambda x: x.floor(),
    sympy.ceiling: lambda x: x.ceil(),
    sympy.factorial: lambda x: (x + 1).gamma(),
    sympy.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    type(sympy.E): arb.const_e,
    type(sympy.pi): arb.pi,
    type(sympy.oo): arb.pos_inf,
    type(-sympy.oo): arb.neg_inf,
}


def evaluate(formula: Expr, point: Point) -> arb:
    """The value at the working precision. Raises ArithmeticError unless its leading digits are certain."""
    value = _ball(formula, point)
    if not _is_reliable(value):
        raise ArithmeticError
    return value


def _is_reliable(value: arb) -> bool:
    return bool(value.is_finite() and value.rel_accuracy_bits() >= _RELIABLE_BITS)


def _ball(formula: Expr, point: Point) -> arb:
    if (value := point.get(formula)) is not None:
        return value
    if formula.func is sympy.log and formula.args[0].is_Add and formula.args[0].args[0] is sympy.S.One:
        value = sum((_ball(term, point) for term in formula.args[0].args[1:]), arb(0)).log1p()
    elif operation := _OPERATIONS.get(type(formula)):
        value = operation(*[_ball(argument, point) for argument in formula.args])
    elif isinstance(formula, Rational):
        return arb(formula.p) / formula.q
    elif isinstance(formula, Sum | Integral):
        value = _total(formula, point)
    else:
        raise ArithmeticError
    point[formula] = value
    return value


def _total(formula: Sum | Integral, point: Point) -> arb:
    if len(formula.limits) > 1 or formula.function.has(Sum, Integral):
        raise ArithmeticError  # a nested quadrature is not quick
    ((index, *limits),) = formula.limits
    low, high = (_ball(limit, point) for limit in limits)
    outer = {symbol: value for symbol, value in point.items() if symbol.is_Symbol}

    reach = 64 + 32 * max((abs(float(abs(value).log())) for value in outer.values() if value != 0), default=0)

    def term(x: arb) -> arb:
        return _ball(formula.function, {**outer, index: x})

    if isinstance(formula, Integral):
        return _integrate(term, low, high, reach)
    if any(abs(end) < _FEW and not end.contains_integer() for end in (low, high)):
        raise ArithmeticError  # the limits of a sum are whole numbers
    if high - low < 4 * _END_TERMS:
        return sum((term(low + step) for step in range(4 * _END_TERMS) if not low + step > high), arb(0))
    ends = [end + way * step for end, way in ((low, 1), (high, -1)) if end.is_finite() for step in range(_END_TERMS)]
    return sum(map(term, ends), _integrate(term, low + _END_TERMS - 0.5, high - _END_TERMS + 0.5, reach))


def _integrate(function: Callable[[arb], arb], low: arb, high: arb, reach: float) -> arb:
    """The integral of a positive function, over |u| <= reach for u = log((x - low)/(high - x)) or log(x - low).

    On a log scale, powers of x are straight lines in u, so a few nodes cover a range of any length.
    """
    if not (low.is_finite() and low < high):
        raise ArithmeticError
    length = high - low
    values: dict[float, arb] = {}

    def add_node(u: float) -> None:
        offset = arb(u).exp()
        x, slope = offset, offset
        if length.is_finite():
            x, slope = length * offset / (1 + offset), length * offset / (1 + offset) ** 2
        values[u] = function(low + x) * slope
        if values[u] < 0 or len(values) > _MAX_NODES:
            raise ArithmeticError

    step = 4.0 if reach < _CONFIRMING_REACH else 1.1
    for u in (0, *(way * step**k for way in (1, -1) for k in range(2 + int(log(reach, step))))):
        add_node(u)
    straight: set[float] = set()  # the left ends of the cells that need no refining
    while True:
        deadline.check()
        peak = max(values.values(), key=lambda value: value.mid() if _is_reliable(value) else 0)
        if not (_is_reliable(peak) and peak > 0):
            raise ArithmeticError
        heights = {u: _height(values[u], peak) for u in sorted(values)}
        cells = [(u, v) for u, v in _weighty_cells(heights) if u not in straight]
        if not cells:
            nodes = list(heights)
            top = max(nodes, key=lambda u: heights[u] == 0)
            if not all(heights[u] > -_NEGLIGIBLE for u in nodes[max(nodes.index(top) - 1, 0) :][:3]):
                raise ArithmeticError  # a peak too narrow for the grid
            if heights[nodes[0]] > -_NEGLIGIBLE or heights[nodes[-1]] > -_NEGLIGIBLE:
                raise ArithmeticError  # a tail longer than the grid
            return _QUADRATURE_ERROR * peak * sum(_area(v - u, heights[u], heights[v]) for u, v in pairwise(heights))
        for u, v in cells:
            add_node(middle := (u + v) / 2)
            if v - u < 0.5 and isnan(heights[u] + heights[v]):
                raise ArithmeticError
            if v - u < 0.5 or abs(_height(values[middle], peak) - (heights[u] + heights[v]) / 2) < _STRAIGHT:
                straight |= {u, middle}


def _height(value: arb, peak: arb) -> float:
    """log(value/peak); not a number where the value is unknown and may matter."""
    if not _is_reliable(value):
        return -inf if value * 10**9 < peak else nan
    return float((value.mid() / peak.mid()).log()) if value > 0 else -inf


def _weighty_cells(heights: Mapping[float, float]) -> list[tuple[float, float]]:
    """The cells that are near the highest node, or next to a local maximum, where a higher one may hide."""
    nodes = list(heights)
    weighty = {u for u in nodes if heights[u] > -_NEGLIGIBLE}
    triples = zip(nodes, nodes[1:], nodes[2:], strict=False)
    weighty |= {v for u, v, w in triples if heights[u] < heights[v] > heights[w]}
    return [(u, v) for u, v in pairwise(nodes) if u in weighty or v in weighty]


def _area(width: float, left: float, right: float) -> float:
    """The integral of exp(height) over a cell on which the height is linear."""
    if not isfinite(left + right):
        return 0
    drop = abs(left - right)
    return width * exp(max(left, right)) * (-expm1(-drop) / drop if drop else 1)
