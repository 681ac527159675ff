"""Relations between formulas, and the context in which they are claimed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from sympy import Expr, Symbol

Op = Literal["=", "!=", "<", "<=", ">", ">=", "<~", ">~", "~~", "<<", ">>"]

_MIRRORED: dict[Op, Op] = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "<~": ">~", ">~": "<~", "<<": ">>", ">>": "<<"}
_NEGATED: dict[Op, Op] = {"=": "!=", "<": ">=", ">": "<=", "<~": ">>", ">~": "<<"}
_NEGATED |= {negation: op for op, negation in _NEGATED.items()}


@dataclass(frozen=True)
class Relation:
    """One link of a chain, such as `d/n <~ 1`."""

    left: Expr
    op: Op
    right: Expr

    @property
    def is_order(self) -> bool:
        return self.op in ("<~", ">~", "~~", "<<", ">>")

    @cached_property
    def parts(self) -> Sequence[Expr]:
        """Both sides, and all their subformulas."""
        found = [self.left, self.right]
        for part in found:
            found += part.args
        return found

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        if any(hasattr(kind, "bound_symbols") for kind in set(map(type, self.parts))):
            return frozenset(self.left.free_symbols | self.right.free_symbols)
        return frozenset([part for part in self.parts if part.is_Symbol])

    def mirrored(self) -> Relation:
        """The same statement with its sides swapped."""
        return Relation(self.right, _MIRRORED.get(self.op, self.op), self.left)

    def negations(self) -> tuple[Relation, ...]:
        """The ways to fail: where this relation fails, one of these holds along a subsequence."""
        ops: tuple[Op, ...] = ("<<", ">>") if self.op == "~~" else (_NEGATED[self.op],)
        return tuple(Relation(self.left, op, self.right) for op in ops)

    def map(self, change: Callable[[Expr], Expr]) -> Relation:
        return Relation(change(self.left), self.op, change(self.right))


@dataclass(frozen=True)
class Context:
    """The assumptions in force, defaults included, and the symbols that are held fixed.

    A symbol's own range is in its SymPy assumptions: positive unless declared otherwise.
    """

    assumptions: tuple[Relation, ...] = ()
    parameters: frozenset[Symbol] = frozenset()

    def assuming(self, *relations: Relation) -> Context:
        return Context(tuple(dict.fromkeys((*self.assumptions, *relations))), self.parameters) if relations else self

    def fixing(self, *symbols: Symbol) -> Context:
        return replace(self, parameters=self.parameters.union(symbols))

    def is_constant(self, formula: Expr | Relation) -> bool:
        """Whether it mentions parameters only."""
        return (formula.symbols if isinstance(formula, Relation) else formula.free_symbols) <= self.parameters
