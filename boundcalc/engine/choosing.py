"""Choose the free variable of a rule, such as the scale in Fano's inequality.

The conclusion holds for every value that meets the conditions, and the best value makes one of them tight.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Expr, Symbol

from boundcalc.calculus.algebra import divide, expand, substitute, symbols, terms
from boundcalc.derivation import Op, Relation
from boundcalc.engine.bounds import When
from boundcalc.engine.formulas import Values, as_power, fill, filled, symbol
from boundcalc.engine.library import Rule, Statement
from boundcalc.engine.obstacles import Failed, Obstacle, Unsolved
from boundcalc.engine.operators import Case, Operators
from boundcalc.engine.ranges import simple

Choice = tuple[Symbol, Expr]

# The chosen value is known only in order, and so is the truth of a condition on it.
_IN_ORDER: dict[Op, Op] = {"<": "<~", "<=": "<~", ">": ">~", ">=": ">~", "=": "~~"}


def is_left_to_choice(condition: Relation, rule: Rule, values: Values) -> bool:
    return bool(rule.choose) and any(
        values[symbol(rule.choose)] in symbols(values.get(s, s)) for s in condition.symbols
    )


@dataclass
class Choosing:
    statement: Statement
    values: Values
    operators: Operators
    obstacles: list[Obstacle]

    def __post_init__(self) -> None:
        self._name = symbol(self.statement.rule.choose)
        self._chosen = self.values[self._name]
        self._bounded = {premise.variable for premise in self.statement.premises}
        self._templates = [c for c in self.statement.when if is_left_to_choice(c, self.statement.rule, self.values)]

    def choices(self, when: When) -> Iterator[tuple[Choice, Values, When]]:
        """Powers are tried first. The calculus is asked only about the rule's first condition, and only if need be."""
        ranges = [condition for condition in when if self._chosen in condition.symbols]
        others = tuple(condition for condition in when if condition not in ranges)
        conditions = [*(filled(c, self.values) for c in self._templates), *ranges]
        solvable = [i for i, condition in enumerate(conditions) if condition.op not in ("<<", ">>", "!=")]
        easy = [i for i in solvable if self._is_of_powers(conditions[i])]
        is_found = False
        for i in (*easy, *({0} & {*solvable} - {*easy})):
            if is_found and (i not in easy or not self._bounded & symbols(self.statement.template)):
                return
            points = self._points(i, conditions, others)
            if not points:
                self.obstacles.append(Unsolved(self.statement.rule, conditions[i]))
            for point, case in points:
                values = self._values_at(point, i)
                rest = [filled(c, values) for j, c in enumerate(self._templates) if j != i]
                rest += [filled(c, {self._chosen: point}) for c in ranges if c != conditions[i]]
                for final in self._admitting(rest, case):
                    is_found |= final == others and (i == 0 or 0 not in easy)
                    yield (self._chosen, point), values, final

    def _points(self, tight: int, conditions: list[Relation], others: When) -> list[Case]:
        """The calculus is told the variable's range, since a logarithm may vanish outside it and give a root."""
        within: When = ()
        if not self._is_of_powers(conditions[tight]):
            within = tuple(c for c in conditions[1:] if (c.op == "<<" or simple(c)) and self._is_of_powers(c))
        found = self.operators.meeting(conditions[tight], self._chosen, (*others, *within))
        return [(point, tuple(c for c in case if c not in within)) for point, case in found]

    def _is_of_powers(self, condition: Relation) -> bool:
        parts = [as_power(term, self._chosen) for term in terms(expand(divide(condition.left, condition.right)))]
        turned = [as_power(term, self._chosen) for term in terms(expand(divide(condition.right, condition.left)))]
        return any(all(rest == 1 for _, _, rest in found) for found in (parts, turned))

    def _values_at(self, point: Expr, tight: int) -> Values:
        moved = {name: substitute(self.values[name], {self._chosen: point}) for name in (self._name, *self._bounded)}
        values = {**self.values, **moved}
        for condition in self._templates[tight : tight + 1]:
            # Where a premise's bound meets a plain formula, that formula is the simpler name for it.
            for turned in (condition, condition.mirrored()):
                if turned.left in self._bounded and not symbols(turned.right) & self._bounded:
                    values[turned.left] = fill(turned.right, values)
        return values

    def _admitting(self, conditions: list[Relation], when: When) -> list[When]:
        found = self.operators.setting.admitting([replace(c, op=_IN_ORDER.get(c.op, c.op)) for c in conditions], when)
        if isinstance(found, Relation):
            self.obstacles.append(Failed(self.statement.rule, found))
            return []
        return found
