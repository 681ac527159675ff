"""Hold every derived bound on a measurable quantity against its measurement."""

from collections.abc import Collection, Iterator, Sequence
from math import log

from sympy import Expr, Rational, Symbol, preorder_traversal

from boundcalc import deadline
from boundcalc.calculus.algebra import substitute
from boundcalc.calculus.layout import tidy
from boundcalc.derivation import Context, Relation
from boundcalc.engine.bounds import Bound
from boundcalc.engine.checking.experiments import EXPERIMENTS, Experiment
from boundcalc.engine.checking.findings import Finding, all_bounds, rules_of
from boundcalc.engine.evaluation import is_met, rounded
from boundcalc.engine.formulas import is_call, symbol
from boundcalc.engine.library import Library, Rule
from boundcalc.engine.library.statements import UPPER
from boundcalc.engine.problem import Problem, as_subject, unstated

_MAX_DRIFT = 0.08  # of log(measured/bound) against the log of the size that moves
_MIN_POINTS = 3

Point = dict[Symbol, Expr]


def tested(library: Library, rules: Collection[Rule]) -> tuple[set[Rule], list[Finding]]:
    """The rules behind some bound that a measurement could have contradicted, and the contradictions."""
    reached, findings = set[Rule](), list[Finding]()
    named = _objects_named(library, rules)
    for experiment in EXPERIMENTS:
        deadline.check()
        subject = as_subject(library, library.words.formula(experiment.question))
        if named is not None and not named & {term.name for term in preorder_traversal(subject) if is_call(term)}:
            continue
        context = Context(unstated(library, subject, Context(), {}))
        search = Problem(library, (subject,), context, {}).search(is_thorough=True)
        bounds = [b for b in all_bounds(search, subject) if any(rule in rules for rule in rules_of(b))]
        points = [{symbol(name): Rational(value) for name, value in point.items()} for point in experiment.points]
        measured = [experiment.measure(**point) for point in experiment.points] if bounds else []
        for bound in bounds:
            pairs = list(_comparable(bound, experiment, points, measured))
            if len(pairs) >= (1 if bound.is_exact else _MIN_POINTS):
                reached.update(rules_of(bound))
                findings += _contradictions(bound, experiment, pairs)
    return reached, findings


def _objects_named(library: Library, rules: Collection[Rule]) -> set[str] | None:
    """None if one of the rules is about all objects of a kind."""
    patterns = [statement.pattern for rule in rules for statement in library.statements_of(rule)]
    names = [
        {term.name for term in preorder_traversal(p) if is_call(term) and not library.words.is_quantity(term)}
        for p in patterns
    ]
    return set[str]().union(*names) if all(names) else None


def _comparable(
    bound: Bound, experiment: Experiment, points: Sequence[Point], measured: Sequence[float]
) -> Iterator[tuple[Point, float, float]]:
    if bound.side == UPPER or not experiment.is_witness:
        for point, truth in zip(points, measured, strict=True):
            applies = bound.value.free_symbols <= point.keys() and all(is_met(c, point) for c in bound.when)
            if applies and (value := rounded(substitute(bound.value, point), bound.side)) is not None:
                yield point, truth, float(value)


def _contradictions(bound: Bound, experiment: Experiment, pairs: list[tuple[Point, float, float]]) -> Iterator[Finding]:
    claim = Relation(bound.subject, bound.relation.op, tidy(bound.value))
    if bound.is_exact:
        for point, truth, value in pairs:
            if bound.side * (truth - value) > experiment.tolerance * max(abs(truth), abs(value), experiment.tolerance):
                where = "".join(f" at {name} = {float(number):g}" for name, number in list(point.items())[:1])
                yield Finding(rules_of(bound), (claim, f" fails{where}: {truth:.4g} was measured, against {value:.4g}"))
                return
    elif all(truth > 0 and value > 0 for _, truth, value in pairs):
        # A hidden constant allows any ratio, but not one that has passed 1 and keeps growing.
        (before, *earlier), (after, *later) = pairs[-_MIN_POINTS], pairs[-1]
        size = max(before, key=lambda name: abs(log(after[name] / before[name])))
        drift = log(later[0] / later[1] / (earlier[0] / earlier[1])) / abs(log(after[size] / before[size]))
        if bound.side * drift > _MAX_DRIFT and bound.side * (later[0] - later[1]) > 0:
            yield Finding(
                rules_of(bound), (claim, f" fails: the measured exponent of {size} is off by {abs(drift):.2f}")
            )
