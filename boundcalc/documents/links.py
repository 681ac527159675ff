"""A step as it was written, and whether it has the shape of a claim."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from boundcalc.derivation import Relation
from boundcalc.documents.scope import Scope
from boundcalc.documents.sentences import Statement
from boundcalc.syntax.nodes import is_visibly_nonnegative


@dataclass(frozen=True)
class Link:
    statement: Statement
    position: int
    relation: Relation
    expanded: Relation  # with the definitions written out
    up_to_logs: bool

    @classmethod
    def of(cls, statement: Statement, position: int, written: Relation, scope: Scope, up_to_logs: bool = False) -> Link:
        return cls(statement, position, written.map(scope.ranged), written.map(scope.expand), up_to_logs)

    @property
    def text(self) -> str:
        return self.statement.chain.link(self.position)

    @property
    def stands_alone(self) -> bool:
        return self.statement.chain.display and not self.statement.chain.is_remark

    @property
    def follows_choice(self) -> bool:
        """In "take m = 4d = O(d)", only the first link is a choice. The others are claims."""
        return self.statement.chooses and self.position > 0 and self.statement.chain.signs[0].op in ("=", ":=")

    @property
    def is_claimed(self) -> bool:
        """Whether it follows a choice, and cannot be a range for it as in "take h = 1/L < 1"."""
        is_defined = self.statement.chain.signs[0].op == ":="
        return self.follows_choice and (is_defined or self.relation.op == "=" or self.relation.is_order)

    @property
    def is_wanted(self) -> bool:
        return self.statement.is_wanted and not self.is_claimed

    @property
    def doubt(self) -> str:
        """Why the wording forbids refuting it."""
        return self.statement.chain.doubt if self.is_claimed else self.statement.doubt

    @property
    def is_update(self) -> bool:
        """`t = t + 1` in an algorithm."""
        return self.relation.op == "=" and self.relation.left in self.relation.right.free_symbols

    @property
    def is_default(self) -> bool:
        """`\\sigma^2 > 0`, `p < \\infty` or `n \\to \\infty` in a line of text: true by convention, so no step."""
        rising = self.relation.mirrored() if self.relation.op[0] == ">" else self.relation
        small, large = rising.left, rising.right
        if self.stands_alone or self.expanded != self.relation or rising.op[0] != "<":
            return False
        if rising.op == "<<":
            return small == 1 and str(large) == "n"
        is_product = not large.has(sympy.Add, sympy.Function) and all(s.is_positive for s in large.free_symbols)
        is_sign = large.is_Symbol or (rising.op == "<" and large.free_symbols and is_visibly_nonnegative(large))
        return bool((small == 0 and is_product and is_sign) or (small.is_Symbol and large == sympy.oo))

    @property
    def is_choice(self) -> bool:
        """`\\eta = 1/L`"""
        return self.position == 0 and self.relation.op == "=" and _isolates(self.relation, self.expanded)

    @property
    def is_condition(self) -> bool:
        """A choice, a range such as `0 < \\eta \\le 1/L`, or in a line of text a mere ratio: `\\eta L \\le 1`."""
        left = _isolates(self.relation, self.expanded)
        right = _isolates(self.relation.mirrored(), self.expanded.mirrored())
        chain = self.statement.chain
        if self.stands_alone:
            is_range = len(chain.signs) == 2 and chain.sides[0].lstrip("-").isdigit()
            return self.is_choice or (left and len(chain.signs) == 1) or (is_range and (left or right))
        sides = (self.relation.left, self.relation.right)
        symbols = [part for side in sides for part in sympy.preorder_traversal(side) if part.is_Symbol]
        return left or right or (self.expanded == self.relation and 0 < len(symbols) == len(set(symbols)))


def _isolates(written: Relation, expanded: Relation) -> bool:
    """Whether the left side is a symbol that has no definition and does not occur on the right."""
    return (
        bool(written.left.is_Symbol)
        and written.left == expanded.left
        and written.left not in expanded.right.free_symbols
    )
