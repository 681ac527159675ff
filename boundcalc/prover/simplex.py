"""An exact simplex method for a changing set of linear constraints (Dutertre and de Moura 2006)."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from boundcalc import deadline

Number = Any  # a gmpy2 rational
Vector = Sequence[tuple[Hashable, Number]]
_ZERO = mpq(0)


class Constraint(NamedTuple):
    """scale * (one unknown of the tableau) <= scale * bound."""

    unknown: int
    scale: Number
    bound: Number
    reason: Any


Conflict = list[tuple[Any, Number]]  # reasons with positive weights, whose constraints add up to 0 <= a negative number


class Simplex:
    """The tableau and the last solution are kept between calls, so that a small change costs little."""

    def __init__(self) -> None:
        self._unknowns: dict[Hashable, int] = {}
        self._definitions: dict[int, Sequence[tuple[int, Number]]] = {}  # of the slack unknowns
        self._rows: dict[int, dict[int, Number]] = {}  # each basic unknown in terms of the others
        self._values: dict[int, Number] = {}  # of the unknowns that are in the tableau

    def at_most(self, vector: Vector, bound: Number, reason: Any) -> Constraint:
        """The constraint sum(coefficient * variable) <= bound. The coefficients are not zero."""
        if not vector:
            return Constraint(-1, _ZERO, bound, reason)
        scale = vector[0][1]
        if len(vector) == 1:
            return Constraint(self._variable(vector[0][0]), scale, bound / scale, reason)
        definition = tuple([(self._variable(variable), c / scale) for variable, c in vector])
        slack = self._unknowns.setdefault(definition, len(self._unknowns))
        self._definitions[slack] = definition
        return Constraint(slack, scale, bound / scale, reason)

    def _variable(self, name: Hashable) -> int:
        if (unknown := self._unknowns.get(name)) is None:
            unknown = self._unknowns[name] = len(self._unknowns)
            self._values[unknown] = _ZERO
        return unknown

    def value(self, variable: Hashable) -> Number:
        """Its value in the last solution."""
        return self._values.get(self._unknowns.get(variable, -1), _ZERO)

    def solution(self) -> dict[Hashable, Number]:
        """The variables that are not zero in the last solution."""
        values, slacks = self._values, self._definitions
        return {name: values[u] for name, u in self._unknowns.items() if u not in slacks and values[u]}

    def solve(self, constraints: Iterable[Constraint]) -> Conflict | None:
        """Find a solution, or return a minimal conflict."""
        lower: dict[int, Constraint] = {}
        upper: dict[int, Constraint] = {}
        for constraint in constraints:
            unknown, scale, bound, _ = constraint
            if scale > 0:
                if unknown not in upper or bound < upper[unknown].bound:
                    upper[unknown] = constraint
            elif scale < 0:
                if unknown not in lower or bound > lower[unknown].bound:
                    lower[unknown] = constraint
            elif bound < 0:
                return [(constraint.reason, mpq(1))]
        for unknown, least in lower.items():
            if unknown in upper and least.bound > (most := upper[unknown]).bound:
                return [(least.reason, -1 / least.scale), (most.reason, 1 / most.scale)]
        self._load(lower, upper)
        return self._repair(lower, upper)

    def _load(self, lower: dict[int, Constraint], upper: dict[int, Constraint]) -> None:
        """Keep just the slacks that are bounded in the tableau, and move the nonbasic unknowns into their bounds."""
        rows, values = self._rows, self._values
        for idle in [u for u in rows if u not in lower and u not in upper and u in self._definitions]:
            del rows[idle], values[idle]
        for bounds, too_far in ((lower, -1), (upper, 1)):
            for unknown, constraint in bounds.items():
                if unknown not in values:
                    row: dict[int, Number] = {}
                    for variable, c in self._definitions[unknown]:
                        _add_multiple(row, rows.get(variable) or {variable: 1}, c)
                    rows[unknown] = row
                    values[unknown] = sum([c * values[variable] for variable, c in row.items()], _ZERO)
                elif unknown not in rows and (change := constraint.bound - values[unknown]) * too_far < 0:
                    self._move(unknown, change)

    def _move(self, unknown: int, change: Number) -> None:
        values = self._values
        values[unknown] += change
        for basic, row in self._rows.items():
            if unknown in row:
                values[basic] += row[unknown] * change

    def _repair(self, lower: dict[int, Constraint], upper: dict[int, Constraint]) -> Conflict | None:
        rows, values = self._rows, self._values
        while True:
            deadline.check()
            broken = [
                u
                for u in rows
                if (u in lower and values[u] < lower[u].bound) or (u in upper and values[u] > upper[u].bound)
            ]
            if not broken:
                return None
            basic = min(broken)  # Bland's rule, which cannot cycle
            rising = basic in lower and values[basic] < lower[basic].bound
            violated = lower[basic] if rising else upper[basic]
            conflict = [(violated.reason, 1 / abs(violated.scale))]
            for unknown, c in sorted(rows[basic].items()):
                limit = (upper if (c > 0) == rising else lower).get(unknown)
                if limit is None or values[unknown] != limit.bound:
                    self._move(unknown, (violated.bound - values[basic]) / c)
                    self._pivot(basic, unknown)
                    break
                conflict.append((limit.reason, abs(c / limit.scale)))
            else:
                return conflict

    def _pivot(self, leaving: int, entering: int) -> None:
        old = self._rows.pop(leaving)
        inverse = 1 / old.pop(entering)
        new = {unknown: -c * inverse for unknown, c in old.items()}
        new[leaving] = inverse
        for row in self._rows.values():
            if entering in row:
                _add_multiple(row, new, row.pop(entering))
        self._rows[entering] = new


def _add_multiple(row: dict[int, Number], other: dict[int, Number], factor: Number) -> None:
    for unknown, c in other.items():
        if total := row.get(unknown, _ZERO) + c * factor:
            row[unknown] = total
        else:
            del row[unknown]
