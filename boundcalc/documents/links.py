"""A step as it was written, and whether it has the shape of a claim."""

from dataclasses import dataclass

import sympy

from boundcalc.derivation import Relation
from boundcalc.documents.sentences import Statement


@dataclass(frozen=True)
class Link:
    statement: Statement
    position: int
    relation: Relation
    expanded: Relation  # with the definitions written out
    up_to_logs: bool

    @property
    def text(self) -> str:
        return self.statement.chain.link(self.position)

    @property
    def stands_alone(self) -> bool:
        return self.statement.chain.display and not self.statement.chain.is_remark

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
