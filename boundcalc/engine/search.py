"""Backward chaining with a table: every goal keeps the bounds that no other supersedes.

A goal that is met again while it is being solved answers with what it has so far, and the search is then repeated
until no table changes. That is the fixed point of the cyclic rules.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby

from sympy import Expr, S, Symbol

from boundcalc import deadline
from boundcalc.engine.application import Application, Tools
from boundcalc.engine.bounds import Bound, Goal, When
from boundcalc.engine.formulas import Values, is_call, replaced, subterms, symbol
from boundcalc.engine.library import Library, Rule
from boundcalc.engine.library.statements import BOTH, LOWER, UPPER, Side
from boundcalc.engine.obstacles import Lacking, Obstacle, in_the_way
from boundcalc.engine.operators import Operators
from boundcalc.engine.ranking import supersedes
from boundcalc.engine.setting import Setting

MAX_ROUNDS = 12
MAX_DEPTH = 60
MAX_GOALS = 5000
MAX_BOUNDS = 24  # for one goal


class Search:
    def __init__(
        self,
        library: Library,
        setting: Setting,
        shared: Values,
        taken: set[Symbol],
        *,
        conjectures: bool,
        is_thorough: bool,
    ) -> None:
        """`taken` are the question's symbols, which no rule may use as its own. A thorough search goes past facts."""
        self.library, self.setting, self.shared = library, setting, shared
        self._conjectures, self._is_thorough = conjectures, is_thorough
        self._taken = {name.name for name in taken}
        self.table: dict[Goal, list[Bound]] = {}
        self.lost: dict[Goal, list[Bound]] = {}
        self.unused_conjectures: dict[Expr, dict[Rule, None]] = {}
        self._applications: dict[Goal, list[Application]] = {}
        self._objects: dict[Goal, list[Bound]] = {}
        self._detours: dict[Goal, list[Obstacle]] = {}
        self._carried: set[tuple[Expr, Bound, Bound]] = set()
        self._visited: set[Goal] = set()
        self._stack: list[Goal] = []
        self._settled: dict[Application, list[When]] = {}
        self._read_early: set[Goal] = set()
        self._is_stale = False
        operators = Operators(setting, self._fresh("eps", S.One), shared.get(symbol("n"), symbol("n")))
        self._tools = Tools(library, setting, operators, shared, self._bounds, self._fresh)

    def solve(self, subject: Expr, side: Side) -> list[Bound]:
        for _ in range(MAX_ROUNDS):
            self._visited, self._read_early, self._is_stale = set(), set(), False
            found = self._bounds(subject, side)
            if not self._is_stale:
                break
        return found

    def obstacles(self, subject: Expr, side: Side) -> list[Obstacle]:
        met = {
            goal: [*self._detours.get(goal, ()), *(o for a in self._applications.get(goal, ()) for o in a.obstacles)]
            for goal in self.table
        }
        return list(in_the_way((subject, side), met, {goal for goal, found in self.table.items() if found}))

    def _fresh(self, name: str, subject: Expr) -> Symbol:
        used = self._taken | {s.name for s in self.library.words.open_symbols(subject)}
        spellings = (f"{name}_{i}" if i else name for i in count())
        self.setting.dummies.add(found := symbol(next(s for s in spellings if s not in used)))
        return found

    def _bounds(self, subject: Expr, side: Side) -> list[Bound]:
        if side == BOTH:
            return list(self._values(subject))
        goal = subject, side
        if goal in self._stack:
            self._read_early.add(goal)
        elif goal not in self._visited and len(self._stack) < MAX_DEPTH:
            deadline.check()
            self._visited.add(goal)
            if len(self.table) < MAX_GOALS:
                self.table.setdefault(goal, [])
                self._stack.append(goal)
                self._expand(goal)
                self._stack.pop()
        return list(self.table.get(goal, ()))

    def _values(self, subject: Expr) -> Iterator[Bound]:
        """The upper bounds that are also lower bounds."""
        for upper in self._bounds(subject, UPPER):
            for lower in self._bounds(subject, LOWER):
                if (upper.value, upper.when, upper.assumes) == (lower.value, lower.when, lower.assumes):
                    yield upper if lower.is_exact else lower

    def _expand(self, goal: Goal) -> None:
        subject, side = goal
        equals = [(term, link) for term in subterms(subject) if term != subject for link in self._related(term, BOTH)]
        definition = self._definition(equals)
        applications = self._applications_for(goal)
        if definition:  # What the built-in rules say of a defined object, they say of its definition.
            equals, applications = definition, [a for a in applications if not a.statement.rule.block.is_builtin]
        unsettled: list[When] = [()]
        for application in applications:
            if not application.statement.rule.last_resort:
                self._run(application, goal, unsettled if application.statement.premises else [()])
                for when in self._settled.get(application, ()):
                    unsettled = self.setting.outside(unsettled, when)
                if not unsettled:
                    return
        if not definition and self.library.grows(subject):
            equals += [(subject.args[0], found) for found in self._related(subject.args[0], side)]
        for term, link in equals:
            self._carry(goal, replaced(subject, term, link.value), link)
        for application in applications:
            if application.statement.rule.last_resort and self._needs(application.statement.rule, goal):
                self._run(application, goal, unsettled)

    def _definition(self, equals: list[tuple[Expr, Bound]]) -> list[tuple[Expr, Bound]]:
        """The equations of the first object that they replace in every case."""
        for term, group in groupby(equals, key=lambda pair: pair[0]):
            cells, found = list[When]([()]), list[tuple[Expr, Bound]]()
            for _, link in group:
                if not link.assumes:
                    cells, found = self.setting.outside(cells, link.when), [*found, (term, link)]
                    if not cells:
                        return found
        return []

    def _run(self, application: Application, goal: Goal, cells: list[When]) -> None:
        """A two-sided fact settles the goal where it holds: other rules are then tried only elsewhere."""
        for bound in application.run(cells):
            self._admit(goal, bound)
            if application.statement.side == BOTH and not (bound.assumes or bound.premises or self._is_thorough):
                self._settled.setdefault(application, []).append(bound.when)

    def _needs(self, last_resort: Rule, goal: Goal) -> bool:
        """Bounds under a hypothesis that the rule does without do not count against it."""
        others = (bound for bound in self.table[goal] if not (bound.rule and bound.rule.last_resort))
        return all(bound.assumes.intersection(last_resort.without) for bound in others)

    def _applications_for(self, goal: Goal) -> list[Application]:
        if goal not in self._applications:
            subject, side = goal
            is_quantity = self.library.words.is_quantity(subject)
            skipped = () if self.setting.constants_matter else self.library.skipped_for(subject)
            self._applications[goal] = []
            for statement in self.library.statements_about(subject):
                if statement.rule.id in skipped or statement.side not in (side, BOTH if is_quantity else side):
                    continue
                if statement.rule.is_conjecture and not self._conjectures:
                    self.unused_conjectures.setdefault(subject, {})[statement.rule] = None
                elif statement.is_exact or not self.setting.constants_matter:
                    self._applications[goal].append(Application(statement, subject, side, self._tools))
        return self._applications[goal]

    def _related(self, term: Expr, side: Side) -> list[Bound]:
        """The objects that equal this one, hold it, or lie in it."""
        if (term, side) not in self._objects:
            self._objects[term, side] = []
            found = [bound for application in self._applications_for((term, side)) for bound in application.run([()])]
            self._objects[term, side] = [bound for bound in found if is_call(bound.value)]
        return self._objects[term, side]

    def _carry(self, goal: Goal, other: Expr, link: Bound) -> None:
        """Take over the bounds on the same quantity of a related object."""
        subject, side = goal
        self._detours.setdefault(goal, []).append(Lacking(None, (other, side)))
        for bound in self._bounds(other, side):
            if (subject, link, bound) in self._carried or goal in bound.linear_in:
                continue
            self._carried.add((subject, link, bound))
            assumes = link.assumes | bound.assumes
            cases = self.setting.admitting(bound.when, link.when)
            if isinstance(cases, list) and not (link.assumes and self.library.clash(assumes)):
                carried = Bound(subject, side, bound.value, bound.is_exact, (), assumes, None, (link, bound))
                for case in cases:
                    self._admit(goal, replace(carried, when=case, linear_in=bound.linear_in | {(other, side)}))

    def _admit(self, goal: Goal, bound: Bound) -> None:
        kept, lost = self.table[goal], self.lost.setdefault(goal, [])
        if self.setting.constants_matter and not bound.is_exact:
            return
        if any(supersedes(other, bound, self.setting) for other in kept):
            lost.append(bound)
            return
        beaten = [other for other in kept if supersedes(bound, other, self.setting)]
        if not beaten and (len(kept) >= MAX_BOUNDS or _rests_on(bound, goal)):
            return
        lost += beaten
        kept[:] = [*(other for other in kept if other not in beaten), bound]
        self._is_stale |= goal in self._read_early


def _rests_on(bound: Bound, goal: Goal) -> bool:
    return any((other.subject, other.side) == goal for other in bound.ancestry() if other is not bound)
