"""Seeded paths that meet the assumptions. They can expose a false relation; they never prove one."""

import random
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, count
from typing import Literal, NamedTuple

from sympy import Expr, Mul, Pow, S, Symbol

from boundcalc import deadline
from boundcalc.calculus.algebra import collected, divide, factors, power, symbols
from boundcalc.calculus.evidence.trends import Course, Path
from boundcalc.derivation import Context, Relation
from boundcalc.syntax.nodes import node

# Claims fail in the corners, so a variable is often constant or next to a bound that an assumption gives.
Style = Literal["moving", "at a formula", "at a number", "constant", "fixed"]
_STYLES: tuple[Style, ...] = ("moving", "at a formula", "at a number", "constant", "moving")

_COUNTS = (1, 5, 9, 11, 13)  # how many paths, by the number of symbols that are free to take any size
_ATTEMPTS_PER_PATH = 2
_PLANNED_DRAWS = 3
_DRAWS = 8
_SOLO_PATHS = 5

_SIZES = (1, 1.25, 1.5, 2, 2, 3, 4, 8, 32)
_GROWTHS = ((1, 0), (1, 0), (0.5, 0), (0.25, 0), (2, 0), (1, -1), (0, 1))  # powers of t and of log(t)


class _Bound(NamedTuple):
    at: Expr
    side: int  # 1 if the symbol must lie above, -1 if below, 0 if that is not known
    is_equal: bool
    is_far: bool  # for << and >>


class _Sampler:
    """The paths of one context, drawn as they are asked for."""

    def __init__(self, names: frozenset[Symbol], context: Context) -> None:
        self._assumptions = context.assumptions
        ordered = sorted(names, key=lambda symbol: symbol.name)
        self._parameters = [symbol for symbol in ordered if symbol in context.parameters]
        self._variables = [symbol for symbol in ordered if symbol not in context.parameters]
        limits = [symbols_of(r) for r in context.assumptions if r.op in ("<<", ">>")]
        self._clocks = {symbol for found in limits if len(found) == 1 for symbol in found}  # such as n, for n >> 1
        self._count = _COUNTS[min(len(names) - bool(self._clocks), len(_COUNTS) - 1)]
        self._found: list[Path] = []
        self._seeds = iter(range(_ATTEMPTS_PER_PATH * self._count + 2))

    def __iter__(self) -> Iterator[Path]:
        for index in range(self._count):
            if index == len(self._found):
                if (path := next(filter(None, map(self._draw, self._seeds)), None)) is None:
                    return
                self._found.append(path)
            yield self._found[index]

    def _draw(self, seed: int) -> Path | None:
        deadline.check()
        rng, path = _seeded(seed), Path()
        variables = sorted(_shuffled(self._variables, rng), key=lambda symbol: symbol not in self._clocks)
        for symbol in (*_shuffled(self._parameters, rng), *variables):
            known = {*path.courses, symbol}
            due = [r for r in self._assumptions if symbol in symbols_of(r) and symbols_of(r) <= known]
            bounds = [bound for r in due if (bound := _bound(r, symbol))]
            styles = chain(self._planned(seed, symbol), (_STYLES[int(next(rng) * len(_STYLES))] for _ in range(_DRAWS)))
            for style in styles:
                is_alone = style == "moving" and not bounds and len(self._variables) - len(self._clocks) == 1
                # A lone free variable tends to infinity on the first path, and to zero on a later one.
                leads = [_Bound(S.One, -1 if seed else 1, False, False)] if is_alone and seed < len(_STYLES) else bounds
                course = _course(leads, rng, "fixed" if symbol in self._parameters else style)
                if not symbol.is_nonnegative and next(rng) < 0.3:
                    course = course._replace(size=-course.size)
                longer = path.extended(symbol, course)
                if all(longer.meets(r.left, r.op, r.right) for r in due):
                    path = longer
                    break
            else:
                return None
        return path

    def _planned(self, seed: int, symbol: Symbol) -> list[Style]:
        """The first paths try one style for all variables, and the next ones move one variable at a time."""
        if seed < len(_STYLES):
            return [_STYLES[seed]] * _PLANNED_DRAWS
        if seed - len(_STYLES) < min(len(self._variables), _SOLO_PATHS):
            return ["moving" if symbol == self._variables[seed - len(_STYLES)] else "constant"] * _PLANNED_DRAWS
        return []


def _course(bounds: list[_Bound], rng: Iterator[float], style: Style) -> Course:
    if equal := [bound for bound in bounds if bound.is_equal]:
        return Course(equal[0].at)
    far = [bound for bound in bounds if bound.is_far]
    edges = [b for b in bounds if style == ("at a number" if b.at.is_number else "at a formula") and b.at != 0]
    options = [*far, *bounds] if far else edges or [*bounds, *bounds, _Bound(S.One, 0, False, False)]
    bound = options[int(next(rng) * len(options))]
    side = bound.side or (1 if next(rng) < 0.5 else -1)
    anchor, size = S.One if bound.at == 0 else bound.at, _SIZES[int(next(rng) * len(_SIZES))] ** side
    if edges and not far:
        return Course(anchor, gap=side)
    if style != "fixed" and (far or style in ("moving", "at a formula")):
        a, b = _GROWTHS[int(next(rng) * len(_GROWTHS))]
        return Course(anchor, size, side * a, side * b)
    return Course(anchor, size)


def _seeded(seed: int) -> Iterator[float]:
    """Numbers in [0, 1). Seeding a generator costs more than drawing a path."""
    numbers = _random_numbers()
    return (numbers[i % len(numbers)] for i in count(seed * 97))


@lru_cache(maxsize=1)
def _random_numbers() -> list[float]:
    rng = random.Random(0)
    return [rng.random() for _ in range(2003)]


def _shuffled(names: list[Symbol], rng: Iterator[float]) -> list[Symbol]:
    return sorted(names, key=lambda _: next(rng))


@lru_cache(maxsize=1024)
def _bound(relation: Relation, symbol: Symbol) -> _Bound | None:
    """Where the two sides are equal, if the symbol stands alone or as a plain power."""
    for r in (relation, relation.mirrored()):
        if symbol in symbols(r.right):
            continue
        k = dict(factors(left := collected(r.left))).get(symbol)
        if k is not None and symbol not in symbols(k) | symbols(rest := divide(left, power(symbol, k))):
            at = node(Pow, node(Mul, r.right, node(Pow, rest, S.NegativeOne)), divide(S.One, k))
            side = {">": 1, "<": -1}.get(r.op[0], 0) * (-1 if k.is_negative else 1) if k.is_Rational else 0
            at = r.right if left == symbol or r.right == 0 else at
            return _Bound(at, 0 if r.right == 0 else side, r.op in ("=", "~~"), r.op in ("<<", ">>"))
    return None


@lru_cache(maxsize=4096)
def symbols_of(relation: Relation) -> frozenset[Symbol]:
    return symbols(relation.left) | symbols(relation.right)


@lru_cache(maxsize=256)
def paths(names: frozenset[Symbol], context: Context) -> Iterable[Path]:
    """Paths for these symbols and those of the assumptions. There may be none, if the assumptions are hard to meet."""
    return _sampler(names.union(*map(symbols_of, context.assumptions)), context)


_sampler = lru_cache(maxsize=256)(_Sampler)
