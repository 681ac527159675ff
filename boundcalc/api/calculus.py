"""The commands whose answer is a formula in each regime. Each loads its part of the calculus when it is first asked."""

from typing import Literal, Unpack

from sympy import Function, Symbol

from boundcalc.api.asking import ask
from boundcalc.api.question import Formula, Names, Options, Question, Statement
from boundcalc.api.result import Result
from boundcalc.derivation import Answer, Regime, Sentence, listed
from boundcalc.errors import InputError
from boundcalc.syntax.nodes import node

_INF, _SUP, _DUDLEY = map(Function, ("inf", "sup", "dudley"))


def read(formula: Formula, **options: Unpack[Options]) -> Result[Answer]:
    """A formula or a relation as it is understood, unchanged in value."""

    def work(question: Question) -> Answer:
        if isinstance(formula, str) and question.read(formula).relations:
            question.reading = links = question.relations(formula)
            question.context_for(*links, n_grows=False)
            return Answer(command="read", status="ok", claims=links)
        value = question.formula(formula)
        question.context_for(value, n_grows=False)
        return Answer(command="read", status="ok", regimes=(Regime(value=value, value_is_exact=True),))

    return ask("read", options, work)


def simplify(formula: Formula, **options: Unpack[Options]) -> Result[Answer]:
    """The shortest formula of the same order. Sums and integrals become closed forms."""
    from boundcalc.calculus import simplification

    def work(question: Question) -> Answer:
        subject = question.formula(formula, drop_order=True)
        question.reading = (subject,)
        regimes = simplification.simplify(subject, question.context_for(subject))
        return Answer(command="simplify", status="ok", title=("Shortest form",), subject=subject, regimes=regimes)

    return ask("simplify", options, work)


def optimize(formula: Formula, over: Names, *, maximum: bool = False, **options: Unpack[Options]) -> Result[Answer]:
    """The order of the infimum (or supremum) over the positive reals `over`, and where it is reached."""
    from boundcalc.calculus import optimization

    def work(question: Question) -> Answer:
        question.declare(unknowns=over)
        objective = question.formula(formula)
        question.reading = (objective,)
        _require(question.unknowns, objective.free_symbols, "--over")
        regimes = optimization.optimize(objective, question.unknowns, question.context_for(objective), maximum)
        chosen: Sentence = listed(question.unknowns, ", ")
        return Answer(
            command="optimize",
            status="ok",
            title=("Supremum over " if maximum else "Infimum over ", *chosen),
            subject=node(_SUP if maximum else _INF, objective, *question.unknowns),
            regimes=regimes,
        )

    return ask("optimize", options, work)


def solve(relation: Statement, unknown: str | Symbol, **options: Unpack[Options]) -> Result[Answer]:
    """The order of the threshold in `unknown` at which the relation flips, and the side on which it holds."""
    from boundcalc.calculus import solving

    def work(question: Question) -> Answer:
        question.declare(unknowns=unknown)
        links = question.relations(relation)
        if len(links) != 1:
            raise InputError("solve takes one relation", hint="give the others with --assume")
        if len(question.unknowns) != 1:
            raise InputError("--for takes one symbol")
        question.reading = links
        _require(question.unknowns, links[0].symbols, "--for")
        (symbol,) = question.unknowns
        regimes = solving.solve(links[0], symbol, question.context_for(*links))
        return Answer(command="solve", status="ok", title=("Threshold in ", symbol), subject=symbol, regimes=regimes)

    return ask("solve", options, work)


def dudley(entropy: Formula, radius: Formula = 1, **options: Unpack[Options]) -> Result[Answer]:
    """The order of Dudley's bound for a class of the given radius and `entropy`, a formula in eps."""
    from boundcalc.calculus import rates

    def work(question: Question) -> Answer:
        height, width = question.formula(entropy), question.formula(radius)
        question.reading = ("entropy ", height, ", radius ", width)
        context = question.context_for(height, width, question.declarations.symbol("n"))
        regimes = rates.dudley(height, width, context)
        subject = node(_DUDLEY, height, width)
        return Answer(command="dudley", status="ok", title=("Dudley's bound",), subject=subject, regimes=regimes)

    return ask("dudley", options, work)


def rate(entropy: Formula, estimator: Literal["ls", "minimax"] = "ls", **options: Unpack[Options]) -> Result[Answer]:
    """The squared error of an estimator, at noise level 1, over a class with `entropy`, a formula in eps."""
    from boundcalc.calculus import rates

    titles = {"ls": "Squared error of least squares", "minimax": "Minimax squared error"}
    if estimator not in titles:
        raise InputError(f"'{estimator}' is not an estimator", hint="use ls or minimax")

    def work(question: Question) -> Answer:
        height = question.formula(entropy)
        question.reading = ("entropy ", height)
        regimes = rates.rate(height, question.context_for(height, question.declarations.symbol("n")), estimator)
        is_taken = any(symbol.name == "r" for symbol in height.free_symbols)
        square = Symbol("r_n" if is_taken else "r", positive=True) ** 2
        return Answer(command="rate", status="ok", title=(titles[estimator],), subject=square, regimes=regimes)

    return ask("rate", options, work)


def _require(unknowns: tuple[Symbol, ...], present: frozenset[Symbol] | set[Symbol], option: str) -> None:
    if not unknowns:
        raise InputError(f"{option} needs a symbol")
    if not any(symbol in present for symbol in unknowns):
        raise InputError(f"{unknowns[0]}, given with {option}, does not occur in the question")
