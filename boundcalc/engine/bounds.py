"""A derived bound, with all that it rests on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Expr, Symbol

from boundcalc.derivation import Op, Relation
from boundcalc.engine.library import Rule
from boundcalc.engine.library.statements import BOTH, LOWER, UPPER, Side

When = tuple[Relation, ...]
Goal = tuple[Expr, Side]  # a quantity, and the side from which to bound it

_SIGNS: dict[Side, tuple[Op, Op]] = {UPPER: ("<~", "<="), LOWER: (">~", ">="), BOTH: ("~~", "=")}


@dataclass(frozen=True, eq=False)
class Bound:
    """For an object, `value` is one that holds it, lies in it or equals it."""

    subject: Expr
    side: Side
    value: Expr
    is_exact: bool
    when: When = ()
    assumes: frozenset[str] = frozenset()  # the verbal hypotheses
    rule: Rule | None = None  # None for a step by equality or inclusion of objects, which its first premise gives
    premises: tuple[Bound, ...] = ()
    choice: tuple[Symbol, Expr] | None = None
    linear_in: frozenset[Goal] = frozenset()  # going round a cycle to one of these goals cannot gain

    @property
    def relation(self) -> Relation:
        return Relation(self.subject, _SIGNS[self.side][self.is_exact], self.value)

    def ancestry(self, seen: set[Bound] | None = None) -> Iterator[Bound]:
        """Each bound in the derivation once, after its premises."""
        seen = set() if seen is None else seen
        if self not in seen:
            seen.add(self)
            for premise in self.premises:
                yield from premise.ancestry(seen)
            yield self

    @property
    def conjectures(self) -> list[Rule]:
        return [*{bound.rule: None for bound in self.ancestry() if bound.rule and bound.rule.is_conjecture}]


def joined(*parts: When) -> When:
    return tuple(dict.fromkeys(condition for part in parts for condition in part))
