"""Local search over paths: give a subformula the value that a relation wants, and solve downwards for one symbol."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from random import Random

from gmpy2 import mpq

from boundcalc import deadline
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics import series
from boundcalc.kernel.asymptotics.numbers import Unknown, enclosure, is_rational
from boundcalc.kernel.asymptotics.path import Link, Node, Path
from boundcalc.kernel.asymptotics.scale import ITERATED, Scale
from boundcalc.kernel.asymptotics.series import ONE, Care, Series, constant, monomial
from boundcalc.kernel.scalars import HALF, Scalar
from boundcalc.prover.witness.problem import Problem

CARE = Care(3, exact=False)
MAX_DENOMINATOR = 1000
TRIES_PER_MOVE = 6

_T, _LOG, _LOGLOG = ITERATED[:3]
_LARGE = [monomial(s) for s in (_T, _T, _T, _T ** mpq(2), _T**HALF, _T ** mpq(1, 4), _LOG, _LOG, _LOG**HALF, _LOGLOG)]
_FACTORS = [constant(mpq(x)) for x in ("2", "2", "2", "3", "3/2", "4", "5/4", "10", "11/10", "100", "1000")]
_SPREAD = [constant(mpq(x)) for x in ("10", "1/10", "3/2", "2/3", "3", "2", "1/3", "5")]  # for parameters, at first

Move = tuple[Node, Series]


class Walk:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._spread = iter(_SPREAD)

    @cached_property
    def random(self) -> Random:
        return Random(0)

    @cached_property
    def _balances(self) -> list[tuple[Node, Node]]:
        inner = (pair for link in self.problem.goal for pair in _balances(link.left, link.right))
        return [*dict.fromkeys(inner), *((link.left, link.right) for link in self.problem.assumptions if link.symbols)]

    def mend(self, path: Path, links: Sequence[Link], held: frozenset[Node] = frozenset()) -> Path | None:
        """A path near this one that meets the links, with the symbols in `held` left alone."""
        failing = [link for link in links if not path.meets(link)]
        last: frozenset[Node] = frozenset()  # what moved last stays, so that a change runs along a chain
        for _ in range(8 + 4 * len(failing)):
            if not failing:
                return path
            link = self.random.choice(failing)
            if link.symbols <= held:
                return None
            if moved := self._try(path, link, held if link.symbols <= held | last else held | last):
                now = [link for link in links if not moved.meets(link)]
                if len(now) <= len(failing):
                    path, failing, last = moved, now, _changed(path, moved)
                    continue
            last = frozenset()
        return None if failing else path

    def wander(self, path: Path, steps: int) -> Path | None:
        """Move towards the goal from a path that meets the assumptions, and keep meeting them."""
        for _ in range(steps):
            failing = [link for link in self.problem.goal if not path.meets(link)]
            if not failing:
                break
            link = self.random.choice(failing) if self.random.random() < 0.5 else None
            if moved := self._try(path, link, frozenset()):
                path = self.mend(moved, self.problem.assumptions, _changed(path, moved)) or path
        return path if self.problem.is_witness(path) else None

    def scatter(self, path: Path, symbols: Sequence[Node]) -> Path:
        for symbol in symbols:
            fixed = symbol in self.problem.fixed
            spread = next(self._spread, None) if fixed else None
            path = self._apply(path, symbol, spread or self._vary(ONE, fixed)) or path
        return path

    def _try(self, path: Path, link: Link | None, held: frozenset[Node]) -> Path | None:
        for attempt in range(TRIES_PER_MOVE):
            deadline.check()
            try:
                if link and attempt < TRIES_PER_MOVE - 2:
                    symbol, value = self._towards(path, link, held)
                elif not link and self._balances and self.random.random() < 0.6:
                    symbol, value = self._balance(path)
                else:
                    symbol, value = self._anywhere(
                        path, self.problem.free_in(link) if link else self.problem.free, held
                    )
                if moved := self._apply(path, symbol, value):
                    return moved
            except Undecided:
                continue
        return None

    def _towards(self, path: Path, link: Link, held: frozenset[Node]) -> Move:
        """Lower the left side or raise the right one, until the link holds."""
        raising = bool(link.right.symbols - held) and (link.left.symbols <= held or self.random.random() < 0.5)
        side, other = (link.right, link.left) if raising else (link.left, link.right)
        level, still = path.value(other), side.symbols - held <= self.problem.fixed
        draw = self.random.random()
        if link.op == "=" or (link.op in ("<=", "<~") and draw < 0.6):
            target = level
        elif link.op in ("<<", "<~"):
            target = self._scaled(level if level.sign > 0 else ONE, self.random.choice(_LARGE), raising)
        elif level.sign == 0 or draw > 0.85:
            target = self._shifted(level, self._vary(ONE, still), raising)
        else:
            factor = self.random.choice(_FACTORS[:6] if still or draw < 0.7 else _LARGE)
            target = self._scaled(level, factor, raising == (level.sign > 0))
        return self._solve(path, side, target, held)

    def _balance(self, path: Path) -> Move:
        """Bring two rival subformulas level, or nearly so."""
        side, other = self.random.sample(self.random.choice(self._balances), 2)
        side, other = (side, other) if side.symbols else (other, side)
        level = path.value(other)
        level = level if level.sign * path.value(side).sign >= 0 else -level
        draw, up = self.random.random(), self.random.random() < 0.5
        if other is _WHOLE:
            level = self._shifted(monomial(_T), series.ZERO if up else constant(HALF), True)
        elif draw < 0.3:
            level = self._shifted(level, self._scaled(level, self.random.choice(_LARGE), False), up)
        elif draw < 0.4:
            level = self._shifted(level, ONE, up)
        elif draw < 0.7:
            level = self._vary(level, False)
        return self._solve(path, side, level, frozenset())

    def _anywhere(self, path: Path, symbols: Sequence[Node], held: frozenset[Node]) -> Move:
        movable = [symbol for symbol in symbols if symbol not in held]
        if not movable:
            raise Unknown
        symbol = self.random.choice(movable)
        draw = self.random.random()
        if draw < 0.3 and not self.problem.graph.symbols[symbol].is_positive:
            return symbol, -path.values[symbol] if draw < 0.2 else series.ZERO
        if draw > 0.9:
            return symbol, ONE
        if draw > 0.4 and self.problem.graph.rounds:  # such as 2*t + 1, to leave a remainder
            step, offset = (mpq(self.random.choice(pool)) for pool in (("1", "2", "2", "3"), ("1", "1", "1/2", "-1")))
            return symbol, series.add((monomial(_T, step), constant(offset)), CARE)
        start = path.values[symbol] if draw < 0.6 and path.values[symbol].terms else ONE
        return symbol, self._vary(start, symbol in self.problem.fixed)

    def _vary(self, value: Series, still: bool) -> Series:
        factors = _FACTORS if still or self.random.random() < 0.25 else _LARGE
        return self._scaled(value, self.random.choice(factors), self.random.random() < 0.5)

    @staticmethod
    def _scaled(value: Series, factor: Series, up: bool) -> Series:
        return series.multiply((value, factor), CARE) if up else series.divide(value, factor, CARE)

    @staticmethod
    def _shifted(value: Series, gap: Series, up: bool) -> Series:
        return series.add((value, gap if up else -gap), CARE)

    def _solve(self, path: Path, node: Node, target: Series, held: frozenset[Node]) -> Move:
        """A value for one occurrence of one symbol that gives the node about the target value."""
        if not node.symbols <= held | self.problem.fixed and self.random.random() < 0.9:
            held |= self.problem.fixed
        while node.kind != "Symbol":
            places = [place for place, arg in enumerate(node.args) if not arg.symbols <= held]
            if not places:
                raise Unknown
            place = self.random.choice(places)
            if node.kind in ("Add", "Mul", "Pow", "log", "exp"):
                target = self._undo(path, node, place, target)
            node = node.args[place]
        return node, target

    @staticmethod
    def _undo(path: Path, node: Node, place: int, target: Series) -> Series:
        others = [path.value(arg) for at, arg in enumerate(node.args) if at != place]
        match node.kind, place:
            case "Add", _:
                exact = series.subtract(target, series.add(others, CARE), CARE)
                now = path.value(node.args[place]).sign
                return exact if exact.terms and exact.sign * now >= 0 else target if target.sign * now >= 0 else -target
            case "Mul", _:
                return series.divide(target, series.multiply(others, CARE), CARE)
            case "Pow", 0:
                return series.power(target, series.divide(ONE, others[0], CARE), CARE)
            case "Pow", _:
                return series.divide(series.log(target, CARE), series.log(others[0], CARE), CARE)
        return (series.exp if node.kind == "log" else series.log)(target, CARE)

    def _apply(self, path: Path, symbol: Node, value: Series) -> Path | None:
        """The path with a short, exact stand-in for the value, unless that is out of the symbol's range."""
        fixed = symbol in self.problem.fixed
        terms = value.terms[: 1 if fixed or self.random.random() < 0.2 else 2]
        if not all(_is_plain(scale) for scale, _ in terms):
            return None
        value = Series(tuple((scale, self._rounded(weight)) for scale, weight in terms))
        if not self.problem.admits(symbol, value) or value.terms == path.values[symbol].terms:
            return None
        return path.moved(symbol, value)

    def _rounded(self, weight: Scalar) -> Scalar:
        if is_rational(weight) and min(weight.denominator, abs(weight.numerator)) <= MAX_DENOMINATOR:
            return weight
        size = float(enclosure(weight))
        if not 1e-30 < abs(size) < 1e30:
            raise Unknown
        near = Fraction(size if abs(size) > 1 else 1 / size).limit_denominator(self.random.choice((1, 2, 10, 100)))
        return mpq(near) if abs(size) > 1 else 1 / mpq(near)


def _changed(path: Path, moved: Path) -> frozenset[Node]:
    return frozenset(node for node, value in moved.values.items() if value is not path.values[node])


def _is_plain(scale: Scale) -> bool:
    """Whether a reader could take it in."""
    numbers = (*scale.powers, *(x for inner, weight in scale.exponent for x in (weight, *inner.powers)))
    rational = all(is_rational(x) and x.denominator <= MAX_DENOMINATOR for x in numbers)
    return rational and len(scale.exponent) <= 1 and not any(inner.exponent for inner, _ in scale.exponent)


def _balances(*nodes: Node) -> Iterator[tuple[Node, Node]]:
    """Pairs of subformulas whose ratio decides how the formulas behave."""
    for node in nodes:
        if node.symbols:
            if node.kind in ("Add", "Max", "Min", "binomial"):
                yield from ((a, b) for a, b in zip(node.args, node.args[1:] + node.args[:1], strict=True) if a.symbols)
            elif node.kind in ("log", "exp", "floor") or (node.kind == "Pow" and node.args[1].symbols):
                yield node.args[0], _ONE
            if node.kind in ("floor", "ceiling"):
                yield node.args[0], _WHOLE
            yield from _balances(*node.args)


_ONE = Node("Number", value=ONE)
_WHOLE = Node("Number", value=ONE)  # stands for t, or for t + 1/2, where rounding is decided
