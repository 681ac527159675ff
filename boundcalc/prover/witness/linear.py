"""Candidate paths from linear programming: products become sums, and sums become maxima.

An order t^a * log(t)^b * ... is the number a*B^3 + b*B^2 + ... for a huge B, and the smallest unit stands for the
gap that `<<` needs. Signs, cancellation and coefficients are ignored, so a candidate is only a place to start.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gmpy2 import f2q, mpq

from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics.numbers import is_rational
from boundcalc.kernel.asymptotics.path import Link, Node, Path
from boundcalc.kernel.asymptotics.scale import LEVELS, Scale
from boundcalc.kernel.scalars import HALF, ONE, ZERO, Scalar
from boundcalc.prover.simplex import Simplex, Vector

_BASE = mpq(2) ** 64
_T, _LOG, _LOGLOG, _LOG3, _GAP = _UNITS = tuple(_BASE**k for k in reversed(range(LEVELS)))
_SUBPOLYNOMIAL, _HUGE = _T / 256, _T * _BASE
_LOGS = [(unit / 2**32, unit / _BASE) for unit in _UNITS]  # the least order on each level, and that of its log
_GAPS = (_T, _LOG, _LOG / 2, _LOG / 4, _LOGLOG, _LOG / 16, _LOGLOG / 2, _LOG3)  # the plainest first


@dataclass(frozen=True, eq=False)
class Order:
    """The order of a formula: `offset` + the weighted sum of `parts`, or their "max", "min", "log" or "exp"."""

    kind: str
    parts: tuple[tuple[Order, Scalar], ...] = ()
    offset: Scalar = ZERO
    symbol: Node | None = None


Choice = tuple[Order, bool]  # an order that must be bounded, and whether from above
Choices = dict[Choice, Order]  # the bound that stands in for each
Conditions = list[tuple[Order, frozenset[Choice]]]  # each with the choices that it comes from
Row = tuple[Vector, Scalar, frozenset[Choice]]

_FLAT = Order("sum")


def _sum(*parts: tuple[Order, Scalar], offset: Scalar = ZERO) -> Order:
    return Order("sum", tuple(part for part in parts if part[0] is not _FLAT), offset)


def _of(kind: str, *orders: Order) -> Order:
    if all(order is _FLAT for order in orders):
        return _FLAT
    return orders[0] if kind in ("max", "min") and len(orders) == 1 else Order(kind, tuple((o, ONE) for o in orders))


def is_linear(node: Node) -> bool:
    """Whether the orders of its symbols all but decide its own: no differences, exponentials or factorials."""
    if node.kind == "Pow":
        return bool(node.args[0].symbols or not node.args[1].symbols) and is_linear(node.args[0])
    if node.value:
        return node.value.sign >= 0
    return node.kind in ("Symbol", "Add", "Mul", "Max", "Min", "log") and all(map(is_linear, node.args))


class Relaxation:
    """The links of a problem as conditions `order <= 0`, at the parameter values of `path`."""

    def __init__(self, path: Path, variables: Sequence[Node], programs: int) -> None:
        self._path = path
        self._variables = variables
        self._orders = {node: Order("symbol", symbol=node) for node in variables}
        self._programs = programs  # how many may still be solved

    def candidates(self, links: Sequence[Link]) -> Iterator[dict[Node, Scale]]:
        conditions: Conditions = [(condition, frozenset()) for link in links for condition in self._conditions(link)]
        for point, met in self._search(conditions, {}, []):
            digits = {node: _digits(point.symbols[node]) for node in self._variables}
            for gap in _GAPS:
                units = (*_UNITS[:-1], gap)
                wide = {node: sum(d * unit for d, unit in zip(own, units, strict=True)) for node, own in digits.items()}
                widened = _Point(wide, gap)
                if all(widened[condition] <= 0 for condition, _ in met):
                    yield {node: Scale(_digits(value)) for node, value in wide.items()}
                    break

    def _conditions(self, link: Link) -> list[Order]:
        if link.op in ("<~", "<<"):
            small, large = [link.left], [link.right]
        else:
            (small, to_large), (large, to_small) = self._by_sign(link.left), self._by_sign(link.right)
            small, large = small + to_small, large + to_large
        if link.op == "!=" or not (small and large):
            return []
        low, high = (_of("max", *map(self._order, side)) for side in (small, large))
        conditions = [_sum((low, ONE), (high, -ONE), *[(_STRICT, ONE)] * (link.op == "<<"))]
        return [*conditions, _sum((low, -ONE), (high, ONE))] if link.op == "=" else conditions

    def _by_sign(self, node: Node) -> tuple[list[Node], list[Node]]:
        """The summands that look positive, and those that look negative."""
        if node.kind == "Add":
            split = [self._by_sign(arg) for arg in node.args]
            return [x for part in split for x in part[0]], [x for part in split for x in part[1]]
        sign = self._sign(node)
        return [node] * (sign > 0), [node] * (sign < 0)

    def _sign(self, node: Node) -> int:
        if node.value:
            return node.value.sign
        negative = node.kind == "Mul" and sum(self._sign(arg) < 0 for arg in node.args) % 2
        return -1 if negative else 1

    def _order(self, node: Node) -> Order:
        if node not in self._orders:
            self._orders[node] = _FLAT if node.symbols.isdisjoint(self._variables) else self._translate(node)
        return self._orders[node]

    def _translate(self, node: Node) -> Order:
        orders = [self._order(arg) for arg in node.args]
        match node.kind:
            case "Mul":
                return _sum(*((order, ONE) for order in orders))
            case "Add" | "Max" | "Abs" | "floor":
                return _of("max", *orders)
            case "ceiling":
                return _of("max", _FLAT, *orders)
            case "Min":
                return _of("min", *orders)
            case "Pow" if orders[1] is _FLAT:
                return _sum((orders[0], self._rational(node.args[1])))
            case "Pow" if orders[0] is _FLAT:
                return self._exponential(node.args[1])
            case "exp":
                return self._exponential(node.args[0])
            case "log":
                summands = node.args[0].args if node.args[0].kind == "Add" else ()
                rest = [arg for arg in summands if not (arg.value and arg.value.number == 1)]
                if len(rest) == len(summands) - 1:
                    return _of("min", _of("max", *map(self._order, rest)), _of("log", *orders))
                return _of("log", *orders)
        return _FLAT

    def _exponential(self, exponent: Node) -> Order:
        up, down = (_of("exp", _of("max", *map(self._order, side))) for side in self._by_sign(exponent))
        return _sum((up, ONE), (down, -ONE))

    def _rational(self, node: Node) -> Scalar:
        try:
            number = self._path.value(node).number
        except Undecided:
            return ONE
        return ONE if number is None or not is_rational(number) else number

    def _search(
        self, conditions: Conditions, choices: Choices, rows: list[Row]
    ) -> Generator[tuple[_Point, Conditions], None, frozenset[Choice]]:
        """Add the rows that the last point violates. Where a condition can be met in several ways, try each.

        Returns the choices that are to blame for there being no more points, so that the others are not revisited.
        """
        while self._programs:
            self._programs -= 1
            simplex = Simplex()  # a fresh one starts from 0, and so moves few variables
            if conflict := simplex.solve([simplex.at_most(*row) for row in rows]):
                return frozenset().union(*(reasons for reasons, _ in conflict))
            point = _Point({node: simplex.value(node) for node in self._variables})
            violated = [_Tangent(point, choices, c, set(reasons)) for c, reasons in conditions if point[c] > 0]
            if not violated:
                yield point, conditions
                break
            if cuts := [tangent.row for tangent in violated if not tangent.open and tangent.row not in rows]:
                rows = rows + cuts
                continue
            if (choice := next((choice for tangent in violated for choice in tangent.open), None)) is None:
                break
            blamed: frozenset[Choice] = frozenset()
            for bound, needs in _ways(*choice, point):
                further = [(need, frozenset([choice])) for need in needs]
                own = yield from self._search(conditions + further, {**choices, choice: bound}, rows)
                if choice not in own:
                    return own
                blamed |= own
            return blamed - {choice}
        return frozenset(choices)


_STRICT = Order("gap")


class _Point(dict[Order, Scalar]):
    """The value of each order, given those of the symbols."""

    def __init__(self, symbols: Mapping[Node, Scalar], gap: Scalar = _GAP) -> None:
        super().__init__({_STRICT: gap})
        self.symbols = symbols

    def __missing__(self, order: Order) -> Scalar:
        values = [self[part] * weight for part, weight in order.parts]
        if order.symbol:
            value = self.symbols[order.symbol]
        elif order.kind == "sum":
            value = sum(values, order.offset)
        elif order.kind == "log":
            value = next((log for least, log in _LOGS if abs(values[0]) > least), ZERO)
        elif order.kind == "exp":
            value = (
                ZERO if values[0] <= 0 else _SUBPOLYNOMIAL if values[0] < _LOG else _T if values[0] == _LOG else _HUGE
            )
        else:
            value = max(values) if order.kind == "max" else min(values)
        self[order] = value
        return value


def _ways(order: Order, upper: bool, point: _Point) -> list[tuple[Order, list[Order]]]:
    """The bounds on an order from one side, each with the conditions under which it is one."""
    if order.kind in ("max", "min"):
        parts = sorted((part for part, _ in order.parts), key=lambda part: point[part], reverse=not upper)
        return [(part, []) for part in parts]
    inner = order.parts[0][0]

    def level(value: Scalar) -> Order:
        return _sum(offset=value)

    def beyond(side: int, value: Scalar) -> Order:
        return _sum((inner, -ONE * side), offset=value)

    if order.kind == "exp" and upper:
        below = _sum((inner, ONE), (_STRICT, ONE), offset=-_LOG)
        return [(_FLAT, [inner]), (level(_T), [beyond(-1, -_LOG)]), (level(_SUBPOLYNOMIAL), [below])]
    if order.kind == "exp":
        return [(_FLAT, []), (level(_T), [beyond(1, _LOG)]), (level(_HUGE), [beyond(1, 2 * _LOG)])]
    if upper:
        bounded = [(level(unit / _BASE), [beyond(side, -8 * unit) for side in (1, -1)]) for unit in (_LOG, _LOGLOG)]
        return [(_FLAT, [beyond(1, ZERO), beyond(-1, ZERO)]), (level(_LOG), []), *bounded]
    far = [(level(unit / _BASE), [beyond(side, size * unit)]) for unit, size in _FAR for side in (1, -1)]
    return [*far[:2], (_FLAT, []), *far[2:]]


_FAR = ((_T, ONE), (_LOG, HALF))


@dataclass
class _Tangent:
    """The linear piece of a condition that is in force at a point, and the choices that it still rests on."""

    point: _Point
    choices: Choices
    condition: Order
    reasons: set[Choice]
    weights: dict[Node, Scalar] = field(default_factory=dict)
    offset: Scalar = ZERO
    open: list[Choice] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._add(self.condition, ONE)

    @property
    def row(self) -> Row:
        return [item for item in self.weights.items() if item[1]], -self.offset, frozenset(self.reasons)

    def _add(self, order: Order, weight: Scalar) -> None:
        upper = weight > 0
        if order.symbol:
            self.weights[order.symbol] = self.weights.get(order.symbol, ZERO) + weight
        elif order.kind in ("sum", "gap"):
            self.offset += weight * (order.offset if order.kind == "sum" else _GAP)
            for part, factor in order.parts:
                self._add(part, weight * factor)
        elif order.kind == ("max" if upper else "min"):
            pick = max if upper else min
            self._add(pick((part for part, _ in order.parts), key=lambda part: self.point[part]), weight)
        elif (order, upper) in self.choices:
            self.reasons.add((order, upper))
            self._add(self.choices[order, upper], weight)
        else:
            self.open.append((order, upper))


def _digits(value: Scalar) -> tuple[Scalar, ...]:
    digits = []
    for unit in _UNITS:
        rough = float(value / unit) if value else 0.0
        digits.append(mpq(f2q(rough, 1e-9)) if abs(rough) > 1e-9 else ZERO)
        value -= digits[-1] * unit
    return tuple(digits)
