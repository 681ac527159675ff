"""One open branch of the search, and the lemmas that it calls for at once.

A task is a generator that yields instances of lemmas. If it needs the sign of an atom, it waits for a split on that.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from boundcalc.kernel import algebra, scalars
from boundcalc.kernel.order.branch import Branch, Fact, Row, Signed, Statement
from boundcalc.kernel.order.lemmas.functions import logarithm
from boundcalc.kernel.signs import NEGATIVE, OF_RELATION, POSITIVE, ZERO
from boundcalc.kernel.terms import UNIT, Atom, Monomial, Term

LONG_SUM = 8  # a longer one that cannot cancel is studied by its orders alone, which is cheaper

Instance = tuple[Any, ...]  # a lemma's name and arguments
Task = tuple[Any, ...]  # a function of the tableau and further arguments, that yields instances


class Tableau:
    def __init__(self, branch: Branch) -> None:
        self.branch = branch
        self.rows: list[Row] = []
        self.limits: list[Term] = []  # the logarithms of the ratios in the order relations
        self.exact: list[Fact] = []
        self.tasks: list[Task] = []
        self.waiting: list[tuple[Task, Atom]] = []
        self.done: set[Any] = set()  # tasks, instances, and what has been looked at
        self.values: list[Monomial] = []  # those that stand in rows, other than logarithms
        self.forms: dict[Term, tuple[Term, Term]] = {}  # terms known by value and by order: |term| and log|term|
        self.zeros: list[Term] = []  # would-be forms that vanish on this branch
        self.sums: list[Term] = []  # that cannot cancel
        self.atoms: list[Atom] = []
        self.logarithms: dict[Monomial, list[Term]] = {}  # what a logarithm may be, in simpler atoms
        self.rounds: dict[Callable[..., Any], int] = {}
        self.depths: dict[Any, int] = {}  # of tasks, forms and atoms: how many guesses led to each
        self.depth = 0  # of the task in hand

    def copy(self) -> Tableau:
        other = copy.copy(self)
        other.__dict__ = {name: part if name == "depth" else part.copy() for name, part in vars(self).items()}
        return other

    def is_new(self, item: Any) -> bool:
        if item in self.done:
            return False
        self.done.add(item)
        return True

    def plan(self, *task: Any) -> None:
        if self.is_new(task):
            self.tasks.append(task)
            self.depths[task] = self.depth

    def add(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            self.branch.add([statement])
            if type(statement) is Row:
                self.rows.append(statement)
                self.meet(statement.term, urgent=statement.kind in ("bounded", "falls"))
            elif type(statement) is Fact:
                self.plan(state_fact, statement)
            elif type(statement) is Signed:
                self.plan(describe, statement.atom)
                if statement.sign == ZERO:
                    self.plan(form, statement.atom.term)
                self.tasks += [task for task, atom in self.waiting]
                self.waiting = []

    def meet(self, term: Term, urgent: bool) -> None:
        """Take note of the monomials of a linear term. Those of an urgent one are tied to their orders at once."""
        for monomial, _ in term.items:
            if monomial is UNIT:
                continue
            if self.is_new(monomial):
                if monomial.is_log:
                    atom = monomial.powers[0][0].args[0]
                    if atom.kind != "symbol" or atom.is_integer:
                        self.plan(describe, atom)
                    if atom.kind == "log":
                        self.plan(form, atom.term)
                else:
                    self.values.append(monomial)
                    if monomial.is_positive:
                        self.plan(instance, "signed", monomial.term)
            if urgent and not monomial.is_log:
                self.plan(form, monomial.term)

    def parts(self, term: Term) -> tuple[Term, Term]:
        """Positive or zero terms a and b with term = a - b. The lone logarithms stay together."""
        pieces = term.summands
        if has_logs(term):
            pieces = [
                *(p for p in pieces if not p.is_logarithmic),
                algebra.total(p for p in pieces if p.is_logarithmic),
            ]
        signed = [(piece, self.branch.sign(piece)) for piece in pieces]
        a, b = (algebra.total(piece for piece, s in signed if s == sign) for sign in (POSITIVE, NEGATIVE))
        return a, -b


def has_logs(term: Term) -> bool:
    return any(monomial.is_log for monomial, _ in term.items)


def normalised(term: Term) -> Term:
    """One choice among the nonzero multiples of a term."""
    if len(term.items) == 1:
        return term.items[0][0].term
    return term.scaled(1 / (algebra.factored(term)[1] or scalars.ONE))


def instance(tableau: Tableau, *lemma: Any) -> Iterator[Instance]:
    yield lemma


def state_fact(tableau: Tableau, fact: Fact) -> Iterator[Instance]:
    left, op, right = fact
    if op == "<" and left and right and left.is_integer and right.is_integer:
        yield "next_integer", fact
        return
    if op in OF_RELATION:
        if op == "!=" or (left.is_logarithmic and right.is_logarithmic):
            yield "values", fact
            return
        shift = [(m, -c) for side in (left, right) for m, c in side.items if _is_subtracted(tableau, side, m, c)]
        if shift and (len(left.items) > 1 or len(right.items) > 1):
            yield "shift", fact, Term.of(shift)
            return
        if tableau.is_new(fact):
            tableau.exact.append(fact)
        if not (left and right) or has_logs(left) or has_logs(right) or (left - right).is_constant:
            yield "values", fact
    count = len(tableau.rows)
    yield "logarithms", fact
    if op not in OF_RELATION and not tableau.depth:
        tableau.limits += [row.term for row in tableau.rows[count:]]


def _is_subtracted(tableau: Tableau, side: Term, monomial: Monomial, c: Any) -> bool:
    return monomial.is_positive and tableau.branch.scalar_sign(c) == NEGATIVE and not side.is_logarithmic


def describe(tableau: Tableau, atom: Atom) -> Iterator[Instance]:
    """The lemmas that tie an atom to its parts."""
    if tableau.is_new(atom):
        tableau.atoms.append(atom)
        tableau.depths[atom] = tableau.depth
    if atom.kind == "sum":
        tableau.plan(describe_sum, atom.term)
    elif atom.kind == "binomial":
        yield "binomial_bounds", atom, 0
    elif atom.kind not in ("symbol", "log", "exp", "abs"):
        tableau.plan(define, atom)
    if atom.is_integer and atom.kind in ("symbol", "floor", "sum") and _is_nonzero(tableau, atom.term):
        yield "integer", atom


def define(tableau: Tableau, atom: Atom) -> Iterator[Instance]:
    yield "definition", atom
    if atom.kind in ("factorial", "binomial") or (atom.kind == "power" and _is_nonzero(tableau, atom.inner[0])):
        tableau.logarithms[_log_of(atom.term)] = [logarithm(tableau.branch, atom)]


def _log_of(term: Term) -> Monomial:
    """The logarithm of an atom, given as a term."""
    return algebra.log(term).items[-1][0]


def _is_nonzero(tableau: Tableau, term: Term) -> bool:
    return tableau.branch.sign(term) != ZERO


def describe_sum(tableau: Tableau, term: Term) -> Iterator[Instance]:
    has_exponentials = any(atom.kind in ("exp", "power") for atom, _ in term.powers)
    if has_logs(term):
        is_plain = len(term.items) <= LONG_SUM and not has_exponentials
        if is_plain or len(set(map(tableau.branch.sign, term.summands))) > 1:
            tableau.plan(form, term)
            return
    a, b = tableau.parts(term)
    if a and b:
        tableau.plan(form, term)
        yield "monotone", a, b
    elif a or b:
        if tableau.branch.sign(term) != (POSITIVE if a else NEGATIVE):
            yield from (("signed", summand) for summand in term.summands)
        yield "summands", term
        tableau.sums.append(term)
        if has_exponentials:
            live = (part for part in term.summands if _is_nonzero(tableau, part))
            tableau.logarithms[_log_of(term)] = [tableau.branch.log(part, exact=False) for part in live]
        tableau.depths.setdefault(term, tableau.depth)
    else:
        yield from (("signed", summand) for summand in (term, *term.summands))


def form(tableau: Tableau, term: Term) -> Iterator[Instance]:
    """Let the value of a term and its order inform each other."""
    if term.is_constant:
        return
    if term != (term := normalised(term)):
        tableau.plan(form, term)
        return
    tableau.meet(term, urgent=True)
    sign = tableau.branch.sign(term)
    yield "signed", term
    tableau.depths.setdefault(term, tableau.depth)
    if sign == ZERO:
        tableau.zeros.append(term)
    else:
        order = tableau.branch.log(term, exact=False)
        tableau.forms[term] = term if sign == POSITIVE else -term, order
        tableau.meet(order, urgent=True)


def compare(tableau: Tableau, a: Term, b: Term, closely: bool) -> Iterator[Instance]:
    """Tie a - b to log(a/b) by sign and, if `closely`, by size."""
    a, b = sorted((a, b), key=str)
    yield "monotone", a, b
    if closely and not (ratio := tableau.branch.log(a) - tableau.branch.log(b)).is_constant:
        tableau.plan(form, a - b)
        tableau.plan(form, ratio)
        if tableau.branch.sign(a - b) != ZERO:
            yield "gap", a, b
