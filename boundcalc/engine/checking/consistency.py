"""Checks of the rules against each other: no hypothesis is void, and no lower bound exceeds an upper one."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

from sympy import Expr, S

from boundcalc import deadline, prover
from boundcalc.calculus.algebra import collected
from boundcalc.calculus.layout import tidy
from boundcalc.derivation import Context, Relation
from boundcalc.engine.bounds import Bound, joined
from boundcalc.engine.checking.findings import Finding, all_bounds, rules_of
from boundcalc.engine.formulas import calls_in, symbol
from boundcalc.engine.library import Library, Rule, Statement
from boundcalc.engine.library.statements import LOWER, UPPER
from boundcalc.engine.problem import Problem, requirements, unstated
from boundcalc.engine.search import Search
from boundcalc.engine.selection import exclusive
from boundcalc.engine.setting import Setting
from boundcalc.prover.witness import find

_ROUNDS = 10  # of the search for a path


def vacuous(rule: Rule, library: Library) -> Iterator[Finding]:
    if pair := library.clash(frozenset(rule.assumes)):
        yield Finding((rule,), (f"it assumes both {pair[0]} and {pair[1]}, which exclude each other",))
    for statement in library.statements_of(rule):
        conditions = _conditions(statement, library)
        if isinstance(Setting(Context()).admitting(conditions), Relation) or prover.contradictory(Context(conditions)):
            yield Finding((rule,), (f"nothing satisfies {' and '.join(rule.when)} for ", statement.pattern))
            return


def _conditions(statement: Statement, library: Library) -> tuple[Relation, ...]:
    found = (*(link for _, link in requirements(library, statement.pattern, {})), *statement.when)
    usable = (c.map(collected) for c in found if not any(calls_in(c.left)) and not any(calls_in(c.right)))
    return tuple(condition for condition in usable if S.Infinity not in (condition.left, condition.right))


def crossings(library: Library, questions: Sequence[Expr], rules: Collection[Rule]) -> Iterator[Finding]:
    """Derive both bounds for questions on one object, and compare them there and in all that these lead to."""
    context = Context((Relation(symbol("n"), ">>", S.One),))
    for question in questions:
        context = context.assuming(*unstated(library, question, context, {}))
    search = Problem(library, tuple(questions), context, {}).search(is_thorough=True)
    for question in questions:
        all_bounds(search, question)
    yield from (finding for finding in _crossed(search) if any(rule in rules for rule in finding.suspects))


def _crossed(search: Search) -> Iterator[Finding]:
    for (subject, side), uppers in search.table.items():
        for upper, lower in product(uppers, search.table.get((subject, LOWER), ())) if side == UPPER else ():
            deadline.check()
            if not exclusive(upper.assumes, lower.assumes, search.library) and _exceeds(lower, upper, search.setting):
                shown = [Relation(subject, bound.relation.op, tidy(bound.value)) for bound in (lower, upper)]
                yield Finding(rules_of(upper, lower), ("the rules give ", shown[0], " but also ", shown[1]))


def _exceeds(lower: Bound, upper: Bound, setting: Setting) -> bool:
    """Whether a path is found that meets the conditions of both, and on which they cross."""
    if upper.value == lower.value or any(calls_in(upper.value)) or any(calls_in(lower.value)):
        return False
    when = joined(upper.when, lower.when)
    claim = Relation(lower.value, "<=" if lower.is_exact and upper.is_exact else "<~", upper.value)
    if not setting.is_possible(when) or setting.holds(claim, when, quick=True):
        return False
    return find(claim.negations(), setting.under(when), rounds=_ROUNDS) is not None
