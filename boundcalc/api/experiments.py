"""Finding the experiment for a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Expr, Function, S

from boundcalc import syntax
from boundcalc.engine.formulas import is_call
from boundcalc.engine.library import Library
from boundcalc.errors import Undecided
from boundcalc.numerics.experiments import EXPERIMENTS
from boundcalc.numerics.experiments.experiment import Experiment


@dataclass(frozen=True)
class Match:
    """An experiment, and what the question gives for each of its arguments."""

    experiment: Experiment
    arguments: dict[str, Expr]
    forced: dict[Expr, Expr]  # symbols for which it has one value only, as d = 1 in lipschitz(d)


def find(subject: Expr, library: Library) -> Match:
    """The first experiment that fits as asked, or else by choosing values for some symbols."""
    asked, found = _canonical(subject), []
    for experiment in EXPERIMENTS:
        for text in experiment.questions:
            if text.startswith(f"{subject.name}("):
                match = Match(experiment, {}, {})
                pattern = read(text, library)
                if len(pattern.args) < len(asked.args):
                    pattern = library.words.call(pattern)  # fills in the defaults
                if _fits(pattern, asked, match):
                    found.append(match)
    if not found:
        raise Undecided(f"there is no experiment for {syntax.plain(subject)}. {' '.join(_nearest(subject))}")
    return min(found, key=lambda match: len(match.forced))


def read(text: str, library: Library) -> Expr:
    return syntax.parse_formula(text, declarations(text, library))


def declarations(text: str, library: Library) -> syntax.Declarations:
    """In an experiment's own formulas, each word that is not called is one symbol."""
    return syntax.Declarations(names=frozenset(re.findall(r"[A-Za-z]+\b(?!\()", text)), calls=library.words.names)


def _fits(pattern: Expr, formula: Expr, match: Match) -> bool:
    if pattern.is_Symbol:
        match.arguments[pattern.name] = formula
        return not is_call(formula)
    if is_call(pattern):
        same_head = is_call(formula) and (formula.name, len(formula.args)) == (pattern.name, len(pattern.args))
        return same_head and all(_fits(*pair, match) for pair in zip(pattern.args, formula.args, strict=True))
    return bool(pattern == (match.forced.setdefault(formula, pattern) if formula.is_Symbol else formula))


def _canonical(formula: Expr) -> Expr:
    """With Hilbert spaces and duals written as the lp or Schatten spaces that they are."""
    if not is_call(formula):
        return formula
    parts = [_canonical(part) for part in formula.args]
    if formula.name == "hilbert":
        return Function("lp")(S(2), *parts)
    if formula.name == "dual" and is_call(parts[0]) and parts[0].name in ("lp", "schatten"):
        p, d = parts[0].args
        return parts[0].func(S.Infinity if p == 1 else 1 / (1 - 1 / p), d)
    return formula.func(*parts)


def _nearest(subject: Expr) -> Iterator[str]:
    def calls(text: str) -> list[str]:
        return re.findall(r"(\w+)\(", text)

    quantity, *_, innermost = calls(syntax.plain(subject)) * 2
    names = [experiment.name for experiment in EXPERIMENTS]
    for label, near in (
        (f"With {innermost}", [name for name in names if innermost in calls(name)]),
        (f"For {quantity}", [name for name in names if quantity == calls(name)[0]]),
    ):
        if near:
            yield f"{label} there are: {'; '.join(near)}."
    yield "`boundcalc check --list` shows all."
