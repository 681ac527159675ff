"""Applying one statement to one goal."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from sympy import Expr, Max, Min, S, Symbol, exp, preorder_traversal

from boundcalc import prover
from boundcalc.calculus.algebra import collected, divide, expand, negate, power, symbols, terms
from boundcalc.derivation import Relation
from boundcalc.engine.bounds import Bound, When, joined
from boundcalc.engine.choosing import Choice, Choosing, is_left_to_choice
from boundcalc.engine.formulas import Values, as_power, fill, filled, match, symbol
from boundcalc.engine.library import Library, Premise, Statement
from boundcalc.engine.library.statements import UPPER, Side
from boundcalc.engine.monotonicity import Monotonicity, Need
from boundcalc.engine.obstacles import Clash, Failed, Lacking, Moving, Obstacle, Unsolved
from boundcalc.engine.operators import Operators
from boundcalc.engine.setting import Setting
from boundcalc.errors import InputError
from boundcalc.kernel.domain import is_evidently_positive


@dataclass(frozen=True)
class Tools:
    """What the search lends to each application."""

    library: Library
    setting: Setting
    operators: Operators
    shared: Values  # the user's spelling of the symbols that all rules share
    bounds: Callable[[Expr, Side], list[Bound]]
    fresh: Callable[[str, Expr], Symbol]


@dataclass(frozen=True)
class Progress:
    """An application part of the way through its premises."""

    values: Values
    when: When
    premises: tuple[Bound, ...] = ()


@dataclass(eq=False)
class Application:
    """Each run yields only the bounds that premises found since the last run give."""

    statement: Statement
    subject: Expr
    side: Side
    tools: Tools
    obstacles: list[Obstacle] = field(default_factory=list)
    _starts: list[Progress] | None = None
    _steps: dict[tuple[int, Bound], list[Progress]] = field(default_factory=dict)
    _needs: dict[int, tuple[Expr, Need]] = field(default_factory=dict)
    _concluded: set[int] = field(default_factory=set)

    def run(self, cells: list[When]) -> Iterator[Bound]:
        """The cells confine the application, and are the same in every run."""
        if self._starts is None:
            self._starts = [progress for cell in cells for progress in self._start(cell)]
        for progress in self._starts:
            yield from self._continue(progress)

    def _start(self, when: When) -> list[Progress]:
        statement, values = self.statement, dict[Expr, Expr]()
        if (equations := match(statement.pattern, self.subject, values)) is None:
            return []
        own = {name: self.tools.fresh(name.name, self.subject) for name in statement.own_symbols}
        values = {**self.tools.shared, **values, **own}
        if isinstance(cases := self.tools.setting.admitting(equations, when), Relation):
            return []
        return [found for case in cases for found in self._checked(Progress(values, case), None)]

    def _checked(self, progress: Progress, newest: Symbol | None) -> list[Progress]:
        """The cases in which those hypotheses hold that the newest value completes."""
        rule, values = self.statement.rule, progress.values
        for name in map(symbol, rule.fixed):
            if name in values and (moving := symbols(values[name]) - self.tools.setting.context.parameters):
                self.obstacles.append(Moving(rule, moving))
                return []
        pending = {premise.variable for premise in self.statement.premises} - values.keys()
        due = [c for c in self.statement.when if not c.symbols & pending and (newest is None or newest in c.symbols)]
        due = [c for c in due if not is_left_to_choice(c, rule, values)]
        try:
            conditions = [filled(c, values) for c in due]
        except InputError:
            return []
        return [replace(progress, when=case) for case in self._admitting(conditions, progress.when)]

    def _admitting(self, conditions: list[Relation] | When, when: When) -> list[When]:
        if isinstance(cases := self.tools.setting.admitting(conditions, when), Relation):
            self.obstacles.append(Failed(self.statement.rule, cases))
            return []
        return cases

    def _continue(self, progress: Progress) -> Iterator[Bound]:
        if len(progress.premises) == len(self.statement.premises):
            if id(progress) not in self._concluded:
                self._concluded.add(id(progress))
                yield from self._conclusions(progress)
            return
        premise = self.statement.premises[len(progress.premises)]
        try:
            if id(progress) not in self._needs:
                self._needs[id(progress)] = fill(premise.call, progress.values), self._need(premise, progress)
        except InputError:
            return
        goal, need = self._needs[id(progress)]
        found = [bound for bound in self.tools.bounds(goal, need.side) if bound.is_exact >= need.is_exact]
        if not found:
            self.obstacles.append(Lacking(self.statement.rule, (goal, need.side)))
        for bound in found:
            if (id(progress), bound) not in self._steps:
                self._steps[id(progress), bound] = list(self._using(bound, premise, need, progress))
            for further in self._steps[id(progress), bound]:
                yield from self._continue(further)

    def _need(self, premise: Premise, progress: Progress) -> Need:
        if premise.side is not None:
            return Need(premise.side, premise.is_exact)
        setting = self.tools.setting
        walk = Monotonicity(progress.values, lambda r: setting.holds(r, progress.when), setting.context.is_constant)
        if premise.variable in symbols(self.statement.template):
            return walk.in_formula(premise.variable, self.statement.template, Need(self.side))
        condition = next((c for c in self.statement.when if premise.variable in c.symbols), None)
        return walk.in_condition(premise.variable, condition) if condition else Need(self.side)

    def _using(self, bound: Bound, premise: Premise, need: Need, progress: Progress) -> Iterator[Progress]:
        if (self.subject, self.side) in bound.linear_in and not self.statement.contracts:
            return
        if bound.value is S.Infinity or self._magnifies_constant(bound, premise, progress):
            return
        if premise.power_of:
            readings = list(self._exponents(bound, progress.values[premise.power_of], progress.when))
        else:
            readings = [(bound.value, bound.when)]
        for value, conditions in readings:
            cases = self._admitting(conditions, progress.when)
            if need.is_divisor and not is_evidently_positive(value):
                positive = [self.tools.setting.admitting([Relation(value, ">", S.Zero)], case) for case in cases]
                cases = [case for found in positive if not isinstance(found, Relation) for case in found]
                if not cases:
                    self.obstacles.append(Failed(self.statement.rule, Relation(bound.subject, ">", S.Zero)))
            for case in cases:
                further = Progress({**progress.values, premise.variable: value}, case, (*progress.premises, bound))
                yield from self._checked(further, premise.variable)

    def _magnifies_constant(self, bound: Bound, premise: Premise, progress: Progress) -> bool:
        """Whether an argument that is known only in order went into an exponential."""
        earlier = zip(self.statement.premises, progress.premises, strict=False)
        return any(not b.is_exact and p.variable in symbols(premise.call) for p, b in earlier) and any(
            isinstance(part, exp) or (part.is_Pow and not self.tools.setting.context.is_constant(part.exp))
            for part in preorder_traversal(bound.value)
        )

    def _exponents(self, bound: Bound, scale: Symbol, when: When) -> Iterator[tuple[Expr, When]]:
        """Each w for which the bound is <~ scale^(-w) at small scales, with its conditions."""
        setting, small = self.tools.setting, Relation(scale, "<<", S.One)
        kept = tuple(condition for condition in bound.when if scale not in condition.symbols)
        known = joined(when, kept, (small,))
        if not all(setting.holds(condition, known) for condition in bound.when):
            return
        parts = [as_power(term, scale) for term in terms(expand(bound.value))]
        for k in dict.fromkeys(k for _, k, _ in parts if k != 0 and setting.context.is_constant(k)):
            if all(setting.context.is_constant(weight) and (j, rest) == (k, 1) for weight, j, rest in parts):
                yield negate(k), kept
            else:
                cases = prover.cases(Relation(bound.value, "<~", power(scale, k)), setting.under(known))
                yield from ((negate(k), joined(kept, case.when)) for case in cases if case.holds)

    def _conclusions(self, progress: Progress) -> Iterator[Bound]:
        rule, premises = self.statement.rule, progress.premises
        inherited = frozenset[str]().union(*(premise.assumes for premise in premises))
        assumes = inherited.difference(rule.drops).union(rule.assumes)
        if clash := self._clash(inherited, assumes):
            self.obstacles.append(clash)
            return
        used = zip(self.statement.premises, premises, strict=True)
        is_exact = self.statement.is_exact and not rule.choose and all(b.is_exact or p.power_of for p, b in used)
        linear_in = frozenset(g for p in premises for g in (*p.linear_in, (p.subject, p.side)))
        linear_in = frozenset() if self.statement.contracts else linear_in
        start = Bound(self.subject, self.side, S.Zero, is_exact, (), assumes, rule, premises, None, linear_in)
        excluded = {progress.values.get(name, name) for name in map(symbol, rule.free_of)}
        try:
            found = [bound for case in self._at_scales(progress) for bound in self._values(start, progress, case)]
        except InputError:  # The formula is undefined for these arguments.
            return
        for bound in found:
            if not excluded & symbols(bound.value).union(*(condition.symbols for condition in bound.when)):
                yield bound

    def _clash(self, inherited: frozenset[str], assumes: frozenset[str]) -> Clash | None:
        rule, library = self.statement.rule, self.tools.library
        barred = inherited.intersection(rule.without) | assumes.intersection(library.barred_for(self.subject))
        if barred:
            return Clash(rule, (min(barred),))
        pair = None if rule.reconciles or len(assumes) < 2 else library.clash(assumes)
        return Clash(rule, pair) if pair else None

    def _at_scales(self, progress: Progress) -> list[When]:
        """A premise that is needed at all scales up to some end must hold there, and all the more below."""
        when = progress.when
        moved: list[Relation] = []
        for name, end in self.statement.scales:
            scale, limit = progress.values[name], fill(end, progress.values)
            for condition in (c for c in when if scale in c.symbols):
                turned = condition if condition.op in ("<", "<=", "<~", "<<") else condition.mirrored()
                _, k, rest = as_power(divide(turned.left, turned.right), scale)
                if turned.op[0] != "<" or rest != 1 or not self.tools.setting.holds(Relation(k, ">", S.Zero), when):
                    return []
                closed = replace(turned, op="<=") if turned.op == "<" else turned
                moved.append(filled(closed, {scale: limit}))
            when = tuple(c for c in when if scale not in c.symbols)
        return self._admitting(moved, when)

    def _values(self, start: Bound, progress: Progress, when: When) -> Iterator[Bound]:
        choices: Iterable[tuple[Choice | None, Values, When]] = [(None, progress.values, when)]
        if self.statement.rule.choose:
            choices = Choosing(self.statement, progress.values, self.tools.operators, self.obstacles).choices(when)
        for choice, values, case in choices:
            value = self.tools.setting.specialized(fill(self.statement.template, values), case)
            if value is S.Infinity and self.statement.template is not value:
                continue
            if not start.is_exact and not start.premises and value.has(Min, Max):
                value = collected(self.tools.setting.shortened(value, case))
            closed = list(self.tools.operators.closed(value, case))
            if not closed:
                self.obstacles.append(Unsolved(self.statement.rule, value))
            for formula, final, is_exact in closed:
                # Each branch of a minimum is an upper bound, and one may be free of a symbol that the others have.
                for branch in Min.make_args(formula) if self.side == UPPER and not is_exact else [formula]:
                    yield replace(start, value=branch, when=final, is_exact=start.is_exact and is_exact, choice=choice)
