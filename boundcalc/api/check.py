"""A bound beside a numerical experiment."""

import math
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack, cast

from sympy import Expr, Integral, Sum

import boundcalc.render.experiment  # noqa: F401 (registers how a comparison is shown)
from boundcalc import deadline, syntax
from boundcalc.api import experiments
from boundcalc.api.asking import ask
from boundcalc.api.derive import derive, library_in
from boundcalc.api.question import Formula, Options, Question, Statements
from boundcalc.api.result import Result
from boundcalc.api.sweep import Option, Planner, Sweep
from boundcalc.derivation import Answer, Op, Regime, Relation, Status
from boundcalc.derivation.experiment import Check, Verdict, is_by_value
from boundcalc.engine.problem import as_subject
from boundcalc.errors import InputError, LimitError, Undecided
from boundcalc.numerics.experiments.experiment import Experiment, geometric
from boundcalc.numerics.statistics import Prediction
from boundcalc.numerics.store import Store
from boundcalc.numerics.study import study
from boundcalc.numerics.workers import workers
from boundcalc.render.progress import progress_bar
from boundcalc.render.text import sentence

SECONDS = 18.0  # the time limit of a default check, which leaves room to start up within 20
SWEEP_SECONDS = 3600.0  # that of one with the user's own sizes or repetitions

_STATUS: dict[Verdict, Status] = {"agrees": "ok", "slack": "ok", "disagrees": "refuted", "inconclusive": "undecided"}
_RELATION_OR_ORDER = re.compile(
    r"\s*([<>=~≤≥≲≳≍]|\\(leq?|geq?|lesssim|gtrsim|asymp)\b|(?P<order>(O|\\?Theta|\\?Omega|Θ|Ω|\\mathcal\{O\})(\\left)?\())"
)
_MOST_SIZES, _LARGEST_SIZE, _MOST_REPETITIONS, _MOST_JOBS = 100, 10**12, 10**5, 256


def check(
    quantity: Formula,
    claim: Formula | None = None,
    *,
    along: Statements = (),
    sizes: str | Iterable[int] | None = None,
    repetitions: int | None = None,
    seed: int | None = None,
    save: str | PathLike[str] | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    interactive: bool = False,
    **options: Unpack[Options],
) -> Result[Answer]:
    """Measure `quantity` over a range of sizes, and compare it with the derived bound or with `claim`.

    A claim is an upper bound up to constants, unless it starts with a relation, as in ">~ n/d" or "<= 2/n".
    `along` gives values to the other symbols, as in "d = 4*n, p = 3/2". `sizes` is a list, or "LOW:HIGH[:COUNT]".
    `repetitions` fixes the number of draws at each size. `save` keeps the trials in a file, and resumes from it.
    `jobs` is the number of processes, and `cluster` the address of a Dask scheduler. `interactive` shows progress and
    a plot, on a terminal. Once anything was measured, the result's `answer` is a `Check`.
    """

    def work(question: Question) -> Answer:
        _require_between(
            repetitions=(repetitions, 2, _MOST_REPETITIONS), jobs=(jobs, 1, _MOST_JOBS), seed=(seed, 0, 2**63)
        )
        chosen = None if sizes is None else _sizes(sizes)
        library = library_in(options.get("rules", ()))
        question.declare(calls=library.words.names)
        if isinstance(quantity, str):
            library.words.check_spelling(quantity)
        asked = question.formula(quantity)
        if not library.words.is_quantity(asked):
            raise InputError("check takes a quantity of an object", hint="see `boundcalc check --list`")
        subject = as_subject(library, asked)
        question.reading = (subject,)
        match = experiments.find(subject, library)
        n = question.declarations.symbol("n")
        if claim is None:
            bounds = _derived(question, quantity, subject)
        else:
            bound = _claimed(question, subject, claim)
            question.context_for(subject, bound.right, *[n] * (match.experiment.moving == "n"))
            bounds = {Option(bound): _regime(Regime(), bound)}
        sweep, option = Planner(match, library, question.context, question.relations(along), n).plan([*bounds], chosen)

        experiment = match.experiment
        prediction = _prediction(experiment, sweep, option.bound, Undecided if claim is None else InputError)
        settings = {size: sweep.setting(size) for size in sweep.sizes}
        store = Store(None if save is None else Path(save), experiment.name, experiment.setup, _arguments(sweep), seed)
        with (
            workers(jobs, cluster, deadline.remaining() - min(1.5, deadline.remaining() / 4)) as pool,
            progress_bar("trials", interactive and sys.stderr.isatty()) as progress,
        ):
            comparison = study(experiment, settings, prediction, store, pool, repetitions, progress)
            if pool.seconds_left() <= 0:
                question.notes.append(("The time was up before all repetitions were done; --timeout allows more.",))
        return Check(
            command="check",
            status=_STATUS[comparison.verdict],
            title=("A numerical check",),
            subject=subject,
            regimes=(bounds[option],),
            message=() if _STATUS[comparison.verdict] == "ok" else (comparison.reason,),
            comparison=comparison,
            bound=option.bound,
            claimed=claim is not None,
            setup=experiment.setup,
            moving=sweep.moving,
            path=tuple(Relation(symbol, "=", syntax.evaluated(value)) for symbol, value in sweep.path.items()),
            seed=store.header.seed,
            on_terminal=interactive and sys.stdout.isatty(),
        )

    is_default = sizes is None and repetitions is None
    return ask("check", options, work, default_timeout=SECONDS if is_default else SWEEP_SECONDS)


def _derived(question: Question, quantity: Formula, subject: Expr) -> dict[Option, Regime]:
    """In each regime the upper bound, or the lower if that is all there is."""
    answer = derive(quantity, **question.options).answer
    question.context, question.defaults = answer.context, answer.defaults
    bounds = {}
    for regime in answer.regimes:
        if regime.value is not None:
            is_equal = regime.value == regime.lower and regime.lower_is_exact
            bound = Relation(subject, ("=" if is_equal else "<=") if regime.value_is_exact else "<~", regime.value)
        elif regime.lower is not None:
            bound = Relation(subject, ">=" if regime.lower_is_exact else ">~", regime.lower)
        else:
            continue
        bounds[Option(bound, regime.when)] = _regime(regime, bound)
    if not bounds:
        raise Undecided(f"no bound was derived (--claim gives one): {sentence(answer.message)}")
    return bounds


def _claimed(question: Question, subject: Expr, claim: Formula) -> Relation:
    if not isinstance(claim, str) or not (start := _RELATION_OR_ORDER.match(claim)):
        return Relation(subject, "<~", question.formula(claim))
    first, *rest = question.relations(f"1 {'= ' if start['order'] else ''}{claim}")
    if rest or first.op in ("<<", ">>"):
        raise InputError("a claim is one rate, after <~, >~, ~~, <=, >= or = if it is not an upper bound")
    return Relation(subject, cast(Op, {"<": "<=", ">": ">="}.get(first.op, first.op)), first.right)


def _regime(regime: Regime, bound: Relation) -> Regime:
    """The regime with just the sides that are tested."""
    return replace(
        regime,
        value=None if bound.op in (">=", ">~") else bound.right,
        lower=None if bound.op in ("<=", "<~") else bound.right,
        value_is_exact=bound.op in ("=", "<="),
        lower_is_exact=bound.op in ("=", ">="),
    )


def _prediction(experiment: Experiment, sweep: Sweep, bound: Relation, failure: type[Exception]) -> Prediction:
    values = {size: sweep.value(bound.right, size) for size in sweep.sizes}
    for size, value in values.items():
        if not 1e-150 < value < 1e150:
            message = (
                f"{syntax.plain(bound.right)} is not a positive number of ordinary size at {sweep.moving} = {size}"
            )
            raise failure(f"{message}, so it has no slope to compare")
    by_quadrature = is_by_value(bound.op) and bound.right.has(Sum, Integral)
    return Prediction(bound.op, values, experiment.is_limit, max(experiment.accuracy, 0.05 * by_quadrature))


def _arguments(sweep: Sweep) -> dict[str, str]:
    return {name: syntax.plain(syntax.substitute(formula, sweep.path)) for name, formula in sweep.arguments.items()}


def _sizes(given: str | Iterable[int]) -> tuple[int, ...]:
    hint = "write 100,1000,10000, or LOW:HIGH, or LOW:HIGH:COUNT"
    try:
        numbers = [float(part) for part in (re.split("[,:]", given) if isinstance(given, str) else given)]
    except (TypeError, ValueError) as error:
        raise InputError("the sizes must be whole numbers", hint=hint) from error
    if not all(math.isfinite(number) and number.is_integer() for number in numbers):
        raise InputError("the sizes must be whole numbers", hint=hint)
    sizes = [int(number) for number in numbers]
    for size in sizes:
        _require_between(size=(size, 2, _LARGEST_SIZE))
    if isinstance(given, str) and ":" in given:
        if len(sizes) > 3 or "," in given:
            raise InputError(f"'{given}' is not a range of sizes", hint=hint)
        _require_between(count=(sizes[2] if len(sizes) > 2 else None, 3, _MOST_SIZES))
        sizes = list(geometric(*sizes))
    if len(set(sizes)) < 3:
        raise InputError("a slope and its interval need at least three different sizes", hint=hint)
    _require_between(count=(len(set(sizes)), 3, _MOST_SIZES))
    return tuple(sorted(set(sizes)))


def _require_between(**ranges: tuple[int | None, int, int]) -> None:
    for name, (number, low, high) in ranges.items():
        if number is not None and not (isinstance(number, int) and number >= low):
            raise InputError(f"the {name} must be a whole number, at least {low}")
        if number is not None and number > high:
            raise LimitError(f"the {name} may be at most {high}")
