"""The search for a refutation at one point of the parameters: depth first, with backjumping.

It is not trusted. Lemmas are applied as the tasks propose them, and those that a refutation does not use are dropped.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from boundcalc import deadline
from boundcalc.errors import Undecided
from boundcalc.kernel.order.branch import Branch, Fact, Rejected, Statement, Unsigned
from boundcalc.kernel.order.claim import Goal
from boundcalc.kernel.order.lemmas import LEMMAS, Cases
from boundcalc.kernel.order.proof import Refutation
from boundcalc.kernel.signs import EACH, OF_RELATION
from boundcalc.kernel.terms import Atom
from boundcalc.prover.order.guesses import STRATEGIES, Strategy
from boundcalc.prover.order.linear import Programs
from boundcalc.prover.order.model import Model
from boundcalc.prover.order.refinements import guess, mend
from boundcalc.prover.order.tableau import LONG_SUM, Instance, Tableau, has_logs
from boundcalc.prover.sampling import Point

ROUTINE_EFFORT = 500_000  # in rows of linear programs, for the lemmas that a model breaks
QUICK_EFFORTS, FULL_EFFORTS = (1500,), (70_000, 20_000, 20_000, 20_000)  # for each strategy, from its first guess on
DOUBTFUL_EFFORT, SUSPICIOUS_EFFORT = 300, 2000  # past these a counterexample is worth a glance, and a look

Doubt = Callable[[bool], bool]  # whether a glance, or with True a closer look, finds a counterexample


def refute(goal: Goal, point: Point, quick: bool, is_false: Doubt) -> Refutation | None:
    for strategy, effort in zip(STRATEGIES, QUICK_EFFORTS if quick else FULL_EFFORTS, strict=False):
        with suppress(Exhausted):
            return Search(goal, point, strategy, effort, is_false).run()
    return None


class Exhausted(Undecided):
    """A search has used up its effort."""


class Closed(NamedTuple):
    refutation: Refutation
    uses: set[Statement]


class Applied(NamedTuple):
    instance: Instance
    cases: Cases  # without what the branch knew already
    read: set[Statement]


class Search:
    def __init__(self, goal: Goal, point: Point, strategy: Strategy, effort: int, is_false: Doubt) -> None:
        self._effort, self._limit, self._is_false = effort, ROUTINE_EFFORT, is_false
        self._strategy = strategy
        self._programs = Programs(point)
        self._root = Tableau(Branch(point.sign))
        self._root.branch.add(goal.signs)
        self._root.add([*_relevant(goal.given, goal.denial), goal.denial])
        left, op, right = goal.denial
        self._allowance = sum(len(side.items) for side in (left, right)) ** 2
        self._claimed = left - right if op in OF_RELATION else None

    def run(self) -> Refutation | None:
        closed = self._close(self._root)
        return closed.refutation if closed else None

    def _close(self, tableau: Tableau) -> Closed | None:
        chain: list[Applied] = []
        closed = None
        while closed is None:
            step = self._run_tasks(tableau, chain) or self._decide(tableau)
            if step is not None:
                if (closed := self._split(tableau, step)) is None:
                    return None
            elif not tableau.tasks:
                return None
        for step in reversed(chain):
            if not closed.uses.isdisjoint(step.cases[0]):
                closed = _joined(step, [closed])
        return closed

    def _apply(self, tableau: Tableau, instance: Instance) -> Applied:
        branch = tableau.branch
        read: set[Statement] = set()
        branch.read = read
        cases = LEMMAS[instance[0]](branch, *instance[1:])
        branch.read = set()
        return Applied(instance, [[s for s in case if s not in branch.statements] for case in cases], read)

    def _run_tasks(self, tableau: Tableau, chain: list[Applied]) -> Applied | None:
        """Apply the lemmas with one case, until a task proposes one with none or several."""
        while tableau.tasks:
            deadline.check()
            task = tableau.tasks.pop()
            tableau.depth = tableau.depths[task]
            try:
                for instance in task[0](tableau, *task[1:]):
                    if instance in tableau.done:
                        continue
                    step = self._apply(tableau, instance)
                    tableau.done.add(instance)
                    if len(step.cases) != 1:
                        tableau.tasks.append(task)  # to be taken up again in each case
                        return step
                    chain.append(step)
                    tableau.add(step.cases[0])
            except Unsigned as missing:
                tableau.waiting.append((task, missing.atom))
            except (Rejected, Undecided, ZeroDivisionError):
                continue
        return None

    def _decide(self, tableau: Tableau) -> Applied | None:
        """Close the branch, split it on a sign, or plan more tasks."""
        if self._programs.effort > self._limit:
            raise Exhausted("the claim splits into too many cases")
        if (rows := self._programs.contradiction(tableau.rows)) is not None:
            return Applied(("contradiction", rows), [], {row for row, _ in rows})
        if tableau.waiting:
            task, atom = min(tableau.waiting, key=lambda waiting: len(waiting[1].key))
            tableau.depth = tableau.depths[task]
            return self._apply(tableau, ("sign", _innermost(tableau.branch, atom)))
        model = Model(tableau, self._programs, self._claimed)
        excess = self._programs.effort - self._allowance
        if excess > DOUBTFUL_EFFORT and self._is_false(excess > SUSPICIOUS_EFFORT):
            return None
        if not mend(model) and model.values_matter:
            is_simple = all(atom.kind in ("symbol", "log") for atom in tableau.atoms)  # so a witness comes cheap
            if not self._is_false(is_simple):
                self._limit = min(self._limit, self._programs.effort + self._effort)
                guess(model, self._strategy)
        return None

    def _split(self, tableau: Tableau, step: Applied) -> Closed | None:
        closures = []
        for i, case in enumerate(step.cases):
            child = tableau.copy() if i + 1 < len(step.cases) else tableau
            child.add(case)
            closed = self._close(child)
            if closed is None or closed.uses.isdisjoint(case):
                return closed
            closures.append(closed)
        return _joined(step, closures)


def _joined(step: Applied, closures: Sequence[Closed]) -> Closed:
    uses = step.read.union(*(closed.uses.difference(case) for closed, case in zip(closures, step.cases, strict=True)))
    return Closed(Refutation(step.instance[0], step.instance[1:], tuple(c.refutation for c in closures)), uses)


def _innermost(branch: Branch, atom: Atom) -> Atom:
    """The atom, or one inside it whose sign may settle its own."""
    if atom.kind in ("sum", "max", "min", "power") and not any(
        has_logs(t) and len(t.items) <= LONG_SUM for t in atom.inner
    ):
        for inner, _ in (power for term in atom.inner for power in term.powers):
            if branch.possible(inner) not in EACH:
                return _innermost(branch, inner.args[0] if inner.kind == "abs" else inner)
    return atom


def _relevant(facts: Sequence[Fact], denial: Fact) -> list[Fact]:
    """The facts that are linked to the denial through shared variables."""
    linked, size = set(denial.left.symbols | denial.right.symbols), 0
    symbols = [fact.left.symbols | fact.right.symbols for fact in facts]
    while len(linked) > size:
        size = len(linked)
        linked.update(*(own for own in symbols if not own.isdisjoint(linked)))
    return [fact for fact, own in zip(facts, symbols, strict=True) if own <= linked or not linked]
