"""What is known about names before a formula is read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sympy import Expr, Pow, Symbol, preorder_traversal

from boundcalc.derivation import Relation


class Abbreviation(NamedTuple):
    """What a document has defined a function or an indexed symbol to be."""

    parameters: tuple[Symbol, ...]
    value: Expr


@dataclass(frozen=True)
class Declarations:
    real: frozenset[str] = frozenset()
    integer: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()  # further names that are never split into letters
    calls: frozenset[str] = frozenset()  # the catalogue's names
    in_document: bool = False  # calls and unknown operators are opaque quantities, not errors
    tex: bool = False  # the text is TeX, even where it has no backslash
    functions: frozenset[str] = frozenset()  # symbols that a document applies to arguments
    abbreviations: tuple[tuple[str, Abbreviation], ...] = ()

    def symbol(self, name: str) -> Symbol:
        if name in self.integer:
            return Symbol(name, integer=True) if name in self.real else Symbol(name, integer=True, positive=True)
        return Symbol(name, real=True) if name in self.real else Symbol(name, positive=True)

    def declares(self, name: str) -> bool:
        return name in self.names or name in self.real or name in self.integer


def default_parameters(
    formulas: Iterable[Expr | Relation], declared: Iterable[Symbol] = (), moving: Iterable[Symbol] = ()
) -> frozenset[Symbol]:
    """The declared parameters, and the symbols in the exponent of a varying base that does not contain them.

    Those in `moving`, `n`, `eps` and bound symbols are never parameters by default.
    """
    fixed = frozenset(declared)
    found: set[Symbol] = set()
    for formula in formulas:
        for side in (formula.left, formula.right) if isinstance(formula, Relation) else (formula,):
            for node in preorder_traversal(side):
                if isinstance(node, Pow) and not node.exp.is_Number and node.base.free_symbols - fixed:
                    found |= (node.exp.free_symbols - node.base.free_symbols) & side.free_symbols
    return fixed | {symbol for symbol in found.difference(moving) if symbol.name not in ("n", "eps")}
