"""Choosing the path of an experiment: a value for every symbol at each size, within the assumptions."""

import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb
from sympy import Expr, S, Symbol

from boundcalc import deadline, prover, syntax
from boundcalc.api import experiments, expressions
from boundcalc.api.experiments import Match
from boundcalc.calculus.evidence.numeric import evaluate
from boundcalc.derivation import Context, Relation
from boundcalc.derivation.experiment import is_by_value
from boundcalc.engine.library import Library
from boundcalc.errors import InputError, LimitError
from boundcalc.numerics.experiments.experiment import SEQUENCE_LENGTH, SEQUENCES, WHOLE, Setting, geometric

_CONSTANTS = ("2", "1", "1/2", "3/2", "3", "3/4", "1/4", "4")  # for a symbol about which the experiment knows nothing
_MOST_PATHS = 2000
_COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}


@dataclass(frozen=True)
class Option:
    """A bound that may be tested, and where it applies."""

    bound: Relation
    when: tuple[Relation, ...] = ()


@dataclass(frozen=True)
class Sweep:
    """Each symbol as a formula in the moving one, and the sizes that this takes."""

    moving: Symbol
    path: Mapping[Symbol, Expr]
    arguments: Mapping[str, Expr]
    sizes: tuple[int, ...]

    @cached_property
    def _points(self) -> dict[int, dict[Expr, float]]:
        whole = {formula for name, formula in self.arguments.items() if name in WHOLE}
        points: dict[int, dict[Expr, float]] = {size: {self.moving: size} for size in self.sizes}
        for point, (symbol, formula) in itertools.product(points.values(), self.path.items()):
            is_rounded = formula.has(self.moving) and (symbol in whole or symbol.is_integer)
            point[symbol] = _whole(_number(formula, point)) if is_rounded else _number(formula, point)
        return points

    def value(self, formula: Expr, size: int) -> float:
        return _number(formula, self._points[size])

    def holds_at(self, relation: Relation, size: int) -> bool:
        link = relation.mirrored() if relation.op in (">", ">=") else relation
        left, right = self.value(link.left, size), self.value(link.right, size)
        return bool(_COMPARISONS[link.op](right if math.isclose(left, right) else left, right))

    def holds_eventually(self, relation: Relation) -> bool:
        along = relation.map(lambda side: syntax.substitute(side, self.path))
        return prover.holds(along, Context((Relation(self.moving, ">>", S.One),)))

    def setting(self, size: int) -> Setting:
        return {name: self._argument(name, formula, size) for name, formula in self.arguments.items()}

    def _argument(self, name: str, formula: Expr, size: int) -> float | np.ndarray:
        if name in SEQUENCES:
            known = {symbol.name: value for symbol, value in self._points[size].items()}
            function = expressions.vectorized(syntax.evaluated(formula), ["j", *known])
            terms: np.ndarray = function(np.arange(1, SEQUENCE_LENGTH + 1), *known.values())
            if not (0 < terms[0] < math.inf and terms[-1] >= 0 and np.all(terms[1:] <= terms[:-1])):
                raise InputError(f"the eigenvalues {syntax.plain(formula)} must be positive and non-increasing in j")
            return terms
        value = self.value(formula, size)
        if name in WHOLE and not value.is_integer() and not formula.has(self.moving, *self._varying):
            raise InputError(f"{syntax.plain(formula)} must be a whole number, not {value:g}")
        return int(_whole(value)) if name in WHOLE else value

    @property
    def _varying(self) -> list[Symbol]:
        return [symbol for symbol, formula in self.path.items() if formula.has(self.moving)]


class Planner:
    """Tries the user's values, then those that the assumptions suggest, then the experiment's own."""

    def __init__(self, match: Match, library: Library, context: Context, along: Sequence[Relation], n: Symbol) -> None:
        self.experiment, self.library, self.context = match.experiment, library, context
        implicit = {name: Symbol(name, positive=True) for name in self.experiment.implicit}
        declared = {symbol.name: symbol for link in (*context.assumptions, *along) for symbol in link.symbols}
        self.arguments = {self.experiment.moving: n} | {name: declared.get(name, implicit[name]) for name in implicit}
        self.noise = None if "sigma" in match.arguments else self.arguments.get("sigma")  # if the question is silent
        self.arguments |= match.arguments
        self.moving = self.arguments[self.experiment.moving]
        if not self.moving.is_Symbol or self.moving in context.parameters:
            shown = syntax.plain(self.moving)
            raise InputError(f"this experiment lets {self.experiment.moving} grow, so {shown} must be a variable")
        self.forced, self.given = match.forced, dict(match.forced)
        for link in along:
            if link.op != "=" or not link.left.is_Symbol or link.left == self.moving:
                hint = f"write --along 'd = 4*{self.moving}', and choose {self.moving} with --sizes"
                raise InputError(f"{syntax.plain(link)} does not give another symbol a value", hint=hint)
            if self.given.setdefault(link.left, link.right) != link.right:
                raise InputError(f"{link.left} is already {syntax.plain(self.given[link.left])} in this experiment")

    def plan(self, options: Sequence[Option], sizes: tuple[int, ...] | None) -> tuple[Sweep, Option]:
        """The first path on which everything holds; failing that, the first on which it does for the larger sizes."""
        needs, limits = self._relations(self.experiment.needs), self._relations(self.experiment.limits)
        symbols = self._symbols(options)
        assumptions = [link for link in self.context.assumptions if link.symbols & symbols]
        assumptions += [Relation(symbol, ">", S.Zero) for symbol in self.given if symbol.is_positive]
        if idle := self.given.keys() - symbols.union(*(link.symbols for link in assumptions if link.right != 0)):
            raise InputError(f"{min(map(str, idle))} plays no part in this experiment")
        partial, obstacle = None, None
        for path in self._paths(symbols.union(*(link.symbols for link in assumptions))):
            sweep = Sweep(self.moving, path, self.arguments, sizes or self.experiment.sizes)
            for option in options:
                conditions = (*needs, *assumptions, *option.when, *self._unit_noise(option.bound), *limits)
                failed, kept = _obstacle(sweep, conditions)
                if failed is None:
                    return sweep, option
                obstacle = obstacle or failed
                if sizes is None and partial is None and kept and kept[-1] == sweep.sizes[-1] >= 10 * kept[0]:
                    shorter = Sweep(self.moving, path, self.arguments, geometric(kept[0], kept[-1]))
                    partial = None if _obstacle(shorter, conditions)[0] else (shorter, option)
        if partial:
            return partial
        if obstacle in limits:
            raise LimitError(f"this experiment is too large: it is limited to {syntax.plain(obstacle)}")
        message = "no path was found that meets the assumptions"
        if self.experiment.needs:
            message += f" and what {self.experiment.name} needs ({', '.join(self.experiment.needs)})"
        if obstacle:
            message += f"; the first one tried fails {syntax.plain(obstacle)}"
        raise InputError(message, hint="give values with --along, such as 'd = n^(3/2)', and sizes with --sizes")

    def _unit_noise(self, bound: Relation) -> list[Relation]:
        """Explicit constants that do not mention the noise level are for level 1."""
        is_silent = self.noise is not None and is_by_value(bound.op) and self.noise not in bound.symbols
        return [Relation(self.noise, "=", S.One)] * is_silent

    def _symbols(self, options: Sequence[Option]) -> set[Symbol]:
        formulas = (
            *self.arguments.values(),
            *(option.bound.right for option in options),
            *self.given.values(),
            *self.forced,
        )
        symbols = {symbol for formula in formulas for symbol in formula.free_symbols}
        return {symbol for symbol in symbols if symbol.name != "j" or not SEQUENCES & self.arguments.keys()}

    def _paths(self, symbols: set[Symbol]) -> Iterator[dict[Symbol, Expr]]:
        others = sorted(symbols - {self.moving}, key=str)
        for values in itertools.islice(itertools.product(*(self._values(symbol) for symbol in others)), _MOST_PATHS):
            deadline.check()
            path = dict(zip(others, values, strict=True))
            for _ in others:
                path = {symbol: syntax.substitute(value, path) for symbol, value in path.items()}
                if all(value.free_symbols <= {self.moving} for value in path.values()):
                    break
            allowed = {symbol: set() if symbol in self.context.parameters else {self.moving} for symbol in others}
            if all(path[symbol].free_symbols <= allowed[symbol] for symbol in others):
                yield path

    def _values(self, symbol: Symbol) -> list[Expr]:
        if symbol in self.given:
            return [self.given[symbol]]
        links = [side for link in self.context.assumptions for side in (link, link.mirrored()) if side.left == symbol]
        values = [link.right for link in links if link.op in ("=", "~~")]
        choices = {**self.experiment.choices, **self.experiment.implicit}
        roles = [name for name, formula in self.arguments.items() if formula == symbol]
        if not values and not any(formula.has(symbol) for formula in self.arguments.values()):
            raise InputError(
                f"the experiment has no value for {symbol}", hint=f"give one, as in --along '{symbol} = 1'"
            )
        texts = [text for role in roles for text in choices.get(role, ())] or list(_CONSTANTS)
        texts += ["1"] * (symbol == self.noise)
        values += [self._own(experiments.read(text, self.library)) for text in texts]
        values += [link.right for link in links if link.op in ("<=", ">=", "<~", ">~") and link.right.free_symbols]
        fixed = self.context.fixing(symbol)
        region = tuple(link for link in fixed.assumptions if fixed.is_constant(link) and not link.is_order)
        if links and symbol in (sample := prover.sample_parameters(Context(region, fixed.parameters)) or {}):
            values.append(sample[symbol])
        return values

    def _relations(self, texts: Iterable[str]) -> list[Relation]:
        links = [
            link
            for text in texts
            for link in syntax.parse_relations(text, experiments.declarations(text, self.library))
        ]
        return [link.map(self._own) for link in links if all(symbol.name in self.arguments for symbol in link.symbols)]

    def _own(self, formula: Expr) -> Expr:
        """An experiment's formula in the symbols of the question."""
        return syntax.substitute(formula, {symbol: self.arguments[symbol.name] for symbol in formula.free_symbols})


def _obstacle(sweep: Sweep, conditions: Sequence[Relation]) -> tuple[Relation | None, list[int]]:
    """A condition that fails on the sweep, if any does, and the sizes at which all hold."""
    failed, kept = None, list(sweep.sizes)
    for condition in sorted(conditions, key=lambda link: link.is_order):
        if condition.is_order:
            passing = kept if sweep.holds_eventually(condition) else []
        else:
            passing = [size for size in kept if sweep.holds_at(condition, size)]
        failed, kept = failed or (condition if passing != kept else None), passing
        if not kept:
            break
    return failed, kept


def _number(formula: Expr, point: Mapping[Expr, float]) -> float:
    """Not a number where the formula is undefined."""
    if formula in point or formula is S.Infinity:
        return float(point.get(formula, math.inf))
    try:
        return float(evaluate(formula, {symbol: arb(value) for symbol, value in point.items()}))
    except ArithmeticError:
        return math.nan


def _whole(value: float) -> float:
    return max(1.0, float(round(value))) if 0 < value < math.inf else value
