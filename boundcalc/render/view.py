"""What a picture varies and what it holds fixed: the user's choices, completed by ones that show something."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from sympy import Expr, Pow, Rational, S, Symbol, log

from boundcalc.derivation import Answer, Relation
from boundcalc.errors import InputError
from boundcalc.render import phrases
from boundcalc.render.scaling import Grid, Scaling
from boundcalc.syntax.nodes import power

Span = tuple[float, float]

_POINTS = {1: 1201, 2: 361}  # along each axis
_SPANS_OF_PARAMETERS = ((0.0, 4.0), (0.0, 24.0))
_SPANS_OF_EXPONENTS = ((0.0, 3.0), (-3.0, 0.0), (0.0, 12.0))
_SPARE_VALUES = (S.One, Rational(2), Rational(3, 2), S.Half, Rational(4), Rational(1000), Rational(1, 1000))
_MOST_TRIES = 200


@dataclass(frozen=True)
class Wishes:
    axes: Mapping[Symbol, Span | None] = field(default_factory=dict)
    fixed: Mapping[Symbol, Expr] = field(default_factory=dict)


@dataclass(frozen=True)
class View:
    """A variable is `base^a` and its axis is `a`. With no base, every axis is the symbol's own value."""

    base: Symbol | None
    direction: int  # -1 when the base tends to 0
    parameters: frozenset[Symbol]
    axes: Mapping[Symbol, Span]
    fixed: Mapping[Symbol, Expr]

    def is_exponent(self, symbol: Symbol) -> bool:
        return self.base is not None and symbol not in self.parameters

    def is_logarithmic(self, symbol: Symbol) -> bool:
        return self.base is None and symbol not in self.parameters

    def ticks(self) -> list[Grid]:
        count = _POINTS[len(self.axes)]
        spaces = (np.geomspace if self.is_logarithmic(symbol) else np.linspace for symbol in self.axes)
        return [space(*span, count) for space, span in zip(spaces, self.axes.values(), strict=True)]

    def scaling(self) -> Scaling:
        values: dict[Symbol, Grid] = {}
        powers = {} if self.base is None else {self.base: np.array(float(self.direction))}
        scaling = Scaling(values, powers)
        for symbol, grid in zip(self.axes, np.meshgrid(*self.ticks()), strict=True):
            (powers if self.is_exponent(symbol) else values)[symbol] = grid
        for symbol, formula in sorted(self.fixed.items(), key=lambda item: len(item[1].free_symbols)):
            if self.is_exponent(symbol):
                powers[symbol] = scaling.exponent(formula)
            else:
                values[symbol] = scaling.value(formula)
        return scaling

    def regimes(self, answer: Answer) -> Grid:
        """The index of the regime at each point; -1 where the assumptions fail or there is none."""
        scaling = self.scaling()
        index = np.full([_POINTS[len(self.axes)]] * len(self.axes), -1)
        for count, regime in reversed(list(enumerate(answer.regimes))):
            index = np.where(scaling.hold(regime.when), count, index)
        signs = (Relation(symbol, ">", S.Zero) for symbol in scaling.values if symbol.is_positive)
        return np.where(scaling.hold((*_assumptions(answer), *signs)), index, -1)


def choose(answer: Answer, wishes: Wishes) -> View:
    """The first view in which the assumptions leave something to see, cropped to it."""
    for view in itertools.islice(_candidates(answer, wishes), _MOST_TRIES):
        inside = view.regimes(answer) >= 0
        if inside.mean() > 0.02:
            spans = {}
            for axis, (symbol, ticks) in enumerate(zip(view.axes, view.ticks(), strict=True)):
                (seen,) = np.nonzero(inside.any(axis=axis) if inside.ndim == 2 else inside)
                spans[symbol] = wishes.axes.get(symbol) or (ticks[seen[0] - (seen[0] == 1)], ticks[seen[-1]])
            return View(view.base, view.direction, view.parameters, spans, view.fixed)
    raise InputError("the assumptions leave nothing to draw", hint="choose a view with --axis p=1:2 and --fix d=n^2")


def _candidates(answer: Answer, wishes: Wishes) -> Iterator[View]:
    parameters, assumptions = answer.context.parameters, _assumptions(answer)
    ranked = _by_interest(answer)
    everything = {*ranked, *(symbol for relation in assumptions for symbol in relation.symbols)}
    if strangers := sorted({*wishes.axes, *wishes.fixed} - everything, key=str):
        raise InputError(f"{strangers[0]} does not occur in the answer")
    variables = sorted(
        everything - parameters - {*wishes.fixed}, key=lambda s: (s.name != "n", s not in ranked, s.name)
    )
    base = next((symbol for symbol in variables if symbol not in wishes.axes or symbol.name == "n"), None)
    pinned = (link for link in assumptions if link.op in ("=", "~~") and link.left.is_Symbol and link.left != base)
    fixed = {link.left: link.right for link in pinned if link.left not in wishes.axes} | dict(wishes.fixed)
    free = [symbol for symbol in ranked if symbol != base and symbol not in fixed]
    axes = list(wishes.axes) or [symbol for symbol in free if _shows(answer, symbol)][:2]
    if not axes or base in axes or parameters.issuperset(ranked):  # no exponent varies: draw the bounds themselves
        axes, base = axes or [base], None
    if None in axes or len(axes) > 2:
        raise InputError("a picture needs one or two symbols that vary")
    spare = sorted(everything - {base, *axes, *fixed}, key=str)

    def spans(symbol: Symbol) -> tuple[Span, ...]:
        if wish := wishes.axes.get(symbol):
            return (wish,)
        if symbol in parameters:
            return _SPANS_OF_PARAMETERS if symbol.is_positive else ((-4.0, 4.0),)
        return ((10.0, 1e6), (1e-6, 0.1)) if base is None else _SPANS_OF_EXPONENTS

    def values(symbol: Symbol) -> tuple[Expr, ...]:
        is_free = symbol in parameters or base is None
        return _SPARE_VALUES if is_free else (S.One, *(power(base, a) for a in (S.Half, Rational(2), -S.Half)))

    for chosen in itertools.product(*map(values, spare)):
        for direction, extent in itertools.product((1, -1), itertools.product(*map(spans, axes))):
            held = fixed | dict(zip(spare, chosen, strict=True))
            yield View(base, direction, parameters, dict(zip(axes, extent, strict=True)), held)


def _assumptions(answer: Answer) -> list[Relation]:
    """Without the constraints on what was chosen or solved for, which is gone from the answer."""
    gone = {answer.subject} if answer.command == "solve" else {s for regime in answer.regimes for s in regime.at}
    return [relation for relation in answer.context.assumptions if gone.isdisjoint(relation.symbols)]


def _shows(answer: Answer, symbol: Symbol) -> bool:
    """Whether it occurs outside a logarithm, where it can move an exponent or a boundary."""

    def occurs(formula: Expr) -> bool:
        return bool(formula == symbol or (not isinstance(formula, log) and any(map(occurs, formula.args))))

    sides = [side for regime in answer.regimes for link in regime.when for side in (link.left, link.right)]
    return symbol in answer.context.parameters or any(map(occurs, (*phrases.formulas(answer), *sides)))


def _by_interest(answer: Answer) -> list[Symbol]:
    """The symbols of the answer: first those that decide the regime, then those in exponents."""
    formulas = phrases.formulas(answer)
    deciding = {symbol for regime in answer.regimes for relation in regime.when for symbol in relation.symbols}
    raised = {symbol for formula in formulas for part in formula.atoms(Pow) for symbol in part.exp.free_symbols}
    symbols = deciding.union(*(formula.free_symbols for formula in formulas))
    scales = ("sigma", "L", "B", "R")  # by custom these only set the units
    return sorted(symbols, key=lambda s: (s not in deciding, s not in raised, s.name in scales, s.name))
