"""The best bounds that the rules give on a named quantity."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from typing import TypeAlias, Unpack

from sympy import Expr, Symbol

from boundcalc import syntax
from boundcalc.api.asking import ask
from boundcalc.api.question import Formula, Options, Question
from boundcalc.api.result import Result
from boundcalc.calculus.algebra import collected
from boundcalc.derivation import Answer, Relation
from boundcalc.engine import problem as problems
from boundcalc.engine.deriving import Derivation
from boundcalc.engine.formulas import is_call, symbol
from boundcalc.engine.library import Library, load
from boundcalc.engine.library.statements import UPPER
from boundcalc.engine.problem import Problem
from boundcalc.errors import InputError, Undecided

Values: TypeAlias = str | Iterable[str] | Mapping[str, Formula]


def derive(
    quantity: Formula,
    *,
    at: Values = (),
    target: Formula | None = None,
    versus: Formula | None = None,
    routes: bool = False,
    conjectures: bool = False,
    **options: Unpack[Options],
) -> Result[Answer]:
    """The best upper and lower bounds on `quantity`, such as "risk(least_squares(holder(beta, d)))".

    `at` gives numbers to the symbols, as in "n=1000, d=50". `target` asks for the sample size at which the upper
    bound falls to it. `versus` is a second quantity to compare with, or an object to put in the first one's place.
    `routes` adds the routes that lost, and `conjectures` allows rules that are not proved.
    """

    def work(question: Question) -> Answer:
        library = library_in(options.get("rules", ()))
        question.declare(calls=library.words.names)
        subjects = [problems.as_subject(library, _named(question, library, quantity))]
        if versus is not None:
            subjects.append(problems.rival(library, subjects[0], _named(question, library, versus)))
        question.reading = tuple(part for subject in subjects for part in (" against ", subject))[1:]
        point = dict(_point(question, at))
        level = None if target is None else collected(question.formula(target))
        problem = _problem(question, library, tuple(subjects), level, conjectures)
        problem, derivations = _derived(question, problem)
        answer = derivations[0].answer(routes)
        if answer.status == "ok" and versus is not None:
            answer = _compared(answer, derivations[1])
        if answer.status == "ok" and (level is not None or point):
            answer = _with_numbers(answer, problem, level, point)
        _drop_idle_default(question, derivations)
        return answer

    return ask("derive", options, work)


def library_in(folders: str | PathLike[str] | Iterable[str | PathLike[str]]) -> Library:
    return load([folders] if isinstance(folders, str | PathLike) else list(folders))


def _named(question: Question, library: Library, given: Formula) -> Expr:
    if isinstance(given, str):
        library.words.check_spelling(given)
    return question.formula(given)


def _point(question: Question, at: Values) -> Iterator[tuple[Symbol, Expr]]:
    if isinstance(at, Mapping):
        links = [Relation(question.formula(name), "=", question.formula(value)) for name, value in at.items()]
    else:
        links = list(question.relations(at))
    for link in links:
        value = collected(link.right)
        if link.op != "=" or not link.left.is_Symbol or not value.is_number or is_call(value):
            raise InputError(f"{syntax.plain(link)} does not give a number to a symbol", hint="write --at n=1000,d=50")
        if not value.is_finite or (link.left.is_positive and not value.is_positive):
            raise InputError(f"{link.left} is a positive number, so it cannot be {syntax.plain(value)}")
        yield link.left, value


def _problem(
    question: Question, library: Library, subjects: tuple[Expr, ...], level: Expr | None, conjectures: bool
) -> Problem:
    """With the parameters and the default assumptions that the names in the subjects call for."""
    own = question.declarations.symbol
    shared = {symbol(name): own(name) for name in library.shared_symbols}
    moving = question.moving | {own("n")}
    fixed = {name for subject in subjects for name in problems.needed_fixed(library, subject, moving)}
    context = question.context_for(*subjects, own("n"), *([] if level is None else [level]), fixed=fixed)
    bound = {own(name) for subject in subjects for name in problems.bound_symbols(library, subject)}
    context = replace(context, parameters=context.parameters - bound)
    usual = {name for subject in subjects for name in problems.usually_fixed(library, subject)}
    context = context.fixing(*problems.fixable(usual - moving, context))
    for subject in subjects:
        for defaults_of in (problems.presumed, problems.unstated):
            defaults = defaults_of(library, subject, context, shared)
            question.defaults += defaults
            context = context.assuming(*defaults)
    question.context = context
    return Problem(library, subjects, context, shared, conjectures)


def _derived(question: Question, problem: Problem) -> tuple[Problem, list[Derivation]]:
    """A symbol becomes a parameter if a rule needs that, and there is no bound otherwise."""
    search = problem.search()
    derivations = [Derivation(search, subject) for subject in problem.subjects]
    wanted = {name for derivation in derivations for name in derivation.wants_fixed()}
    if wanted := problems.fixable(wanted - question.moving, problem.context):
        question.context = question.context.fixing(*wanted)
        return _derived(question, replace(problem, context=question.context))
    return problem, derivations


def _compared(answer: Answer, other: Derivation) -> Answer:
    from boundcalc.engine.comparison import compared

    if not other.uppers:
        return replace(answer, status="undecided", regimes=(), message=other.missing(UPPER))
    if not (regimes := tuple(compared(answer.regimes, other.subject, other.regimes(), other.setting))):
        raise Undecided("there is no regime in which both quantities have an upper bound")
    return replace(answer, regimes=regimes)


def _with_numbers(answer: Answer, problem: Problem, level: Expr | None, point: Mapping[Symbol, Expr]) -> Answer:
    from boundcalc.engine import evaluation
    from boundcalc.engine.sample_size import with_sample_size

    n = problem.shared[symbol("n")]
    evaluation.check_point(problem, point)
    if level is not None:
        regimes = (with_sample_size(regime, level, problem, point) for regime in answer.regimes)
        answer = replace(answer, regimes=tuple(regimes))
    if point and (level is None or n in point):
        numbers = list(evaluation.numbers(problem, problem.subjects[0], answer.regimes, point))
        notes = [evaluation.sentence(number, point) for number in numbers] or [("no bound covers the values of --at",)]
        answer = replace(answer, notes=(*answer.notes, *notes), extra={"at": [number.data() for number in numbers]})
    return answer


def _drop_idle_default(question: Question, derivations: list[Derivation]) -> None:
    """Do not say that n grows in an answer that has nothing to do with n."""
    n = question.declarations.symbol("n")
    idle = [default for default in question.defaults if default.symbols == {n} and default.is_order]
    others = [assumption for assumption in question.context.assumptions if assumption not in idle]
    if not any(d.mentions(n) for d in derivations) and not any(n in assumption.symbols for assumption in others):
        question.defaults = tuple(default for default in question.defaults if default not in idle)
        question.context = replace(question.context, assumptions=tuple(others))
