"""Each tool, asked as its users would ask it. A peer is handed parsed formulas; boundcalc starts from the text."""

import gc
import math
import operator
import pkgutil
import time
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from typing import NamedTuple
from unittest import mock

import sympy
import z3
from speed_questions import Question
from sympy import Expr, Symbol, oo

import boundcalc.calculus
import boundcalc.claims
import boundcalc.prover
from boundcalc import deadline, syntax
from boundcalc.errors import OutOfTime

CAP = 5.0  # seconds; a tool that takes longer has not answered
n, eps, r = sympy.symbols("n eps r", positive=True)


class Timing(NamedTuple):
    seconds: float
    is_right: bool
    called_z3: bool


def _verdict(holds: object) -> str:
    return {True: "proved", False: "refuted"}.get(holds, "undecided")


def _boundcalc(question: Question, _: object) -> object:
    if question.kind in ("prove", "inequality"):
        return boundcalc.prove(question.text).status
    return getattr(boundcalc, question.kind)(question.text, *filter(None, [question.option]))


def limit_verdict(claim: boundcalc.Relation, x: Symbol, end: Expr) -> str:
    """What SymPy's limit of the ratio says of an order claim."""
    ratio = sympy.limit(claim.left / claim.right, x, end)
    small, large = ratio == 0, ratio == oo
    if not (small or large or ratio.is_finite):
        return "undecided"
    return _verdict({"<<": small, "<~": not large, ">>": large, ">~": not small, "~~": not (small or large)}[claim.op])


def _sympy(question: Question, given: boundcalc.Relation | Expr) -> object:
    x = Symbol(question.option, positive=True)
    match question.kind:
        case "prove":
            return limit_verdict(given, n, oo)
        case "simplify":
            return sympy.O(given.doit(), (n, oo)).expr
        case "optimize":
            return sympy.simplify(given.subs(x, sympy.solve(given.diff(x), x)[0]))
        case "solve":
            return sympy.solve(given.left - given.right, x)[-1]
    if question.option == "minimax":
        return sympy.solve(given.subs(eps, r) - n * r**2, r)[0] ** 2
    return sympy.solve(sympy.integrate(sympy.sqrt(given / n), (eps, 0, r)) - r**2, r)[0] ** 2


def _z3(_: Question, claim: boundcalc.Relation) -> object:
    unknowns = {symbol: z3.Real(symbol.name) for symbol in sorted(claim.symbols, key=str)}

    def term(formula: Expr) -> z3.ArithRef:
        if formula.is_Atom:
            return unknowns[formula] if formula.is_Symbol else z3.Q(formula.p, formula.q)
        if formula.is_Pow:
            product = reduce(operator.mul, [term(formula.base)] * abs(formula.exp.p))
            return product if formula.exp.p > 0 else 1 / product
        return reduce(operator.add if formula.is_Add else operator.mul, map(term, formula.args))

    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=int(1000 * CAP))
    fails = {"<=": operator.gt, ">=": operator.lt}[claim.op](term(claim.left), term(claim.right))
    solver.add(fails, *(unknown > 0 for unknown in unknowns.values()))
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()), "undecided")


def _asymptotic(_: Question, claim: boundcalc.Relation) -> object:
    from asymptotic import big_o, little_o

    small, large = (claim.right, claim.left) if claim.op == ">~" else (claim.left, claim.right)
    holds = (little_o if claim.op == "<<" else big_o)(small, large, n)
    return _verdict(holds and big_o(large, small, n) if claim.op == "~~" else holds)


TOOLS: dict[str, Callable[..., object]] = {
    "boundcalc": _boundcalc,
    "SymPy": _sympy,
    "Z3": _z3,
    "asymptotic": _asymptotic,
}


def time_each(tool: str, questions: list[Question]) -> dict[Question, Timing]:
    """The processor time of each question, asked once. Run it in a fresh process."""
    timings, warm = {}, set()
    for room in (boundcalc.calculus, boundcalc.claims, boundcalc.prover):  # loading code counts under start-up
        for module in pkgutil.walk_packages(room.__path__, f"{room.__name__}."):
            import_module(module.name)
    gc.freeze()  # or a full collection of the loaded modules is charged to whichever question it falls on
    with mock.patch.object(z3.Solver, "check", autospec=True, side_effect=z3.Solver.check) as check:
        for question in questions:
            reading = syntax.read(question.text)
            given = (
                reading.relations[0].map(syntax.evaluated) if reading.relations else syntax.evaluated(reading.formula)
            )
            calls, start = check.call_count, time.process_time()
            try:
                with deadline.limit(CAP if question.kind in warm else 60):
                    answer = TOOLS[tool](question, given)
            except (Exception, OutOfTime):
                answer = "undecided"
            seconds = time.process_time() - start
            if question.kind in warm:
                timings[question] = Timing(seconds, _is_right(answer, question.expected), check.call_count > calls)
            warm.add(question.kind)
    return timings


def _is_right(answer: object, expected: str) -> bool:
    """A formula is right if its ratio to the expected one is about the same at two distant values of n."""
    if isinstance(answer, boundcalc.Result):
        answer = answer.value if answer else "undecided"
    if isinstance(answer, str):
        return answer == expected
    ratio = abs(answer / syntax.evaluated(syntax.parse_formula(expected)))
    near, far = (ratio.subs({s: 10**k if s == n else 3 for s in ratio.free_symbols}).evalf(30) for k in (20, 80))
    return bool(near.is_positive and far.is_positive) and math.isclose(far / near, 1, rel_tol=0.2)
