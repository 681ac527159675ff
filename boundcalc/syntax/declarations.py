"""What is known about names before a formula is read."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from sympy import Expr, Pow, S, Symbol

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
        return _symbol(name, name in self.real, name in self.integer)

    def declares(self, name: str) -> bool:
        return name in self.names or name in self.real or name in self.integer


@lru_cache(maxsize=128)  # SymPy's own cache takes far longer to ask
def _symbol(name: str, is_real: bool, is_integer: bool) -> Symbol:
    if is_integer:
        return Symbol(name, integer=True) if is_real else Symbol(name, integer=True, positive=True)
    return Symbol(name, real=True) if is_real else Symbol(name, positive=True)


def default_parameters(
    formulas: Iterable[Expr | Relation], declared: Iterable[Symbol] = (), moving: Iterable[Symbol] = ()
) -> frozenset[Symbol]:
    """The declared parameters, and the symbols in the exponent of a varying base that does not contain them.

    Those in `moving`, `n`, `eps`, bound symbols and those indexed by a variable, such as `k_n`, are never parameters
    by default.
    """
    fixed = frozenset(declared)
    found: set[Symbol] = set()
    relations = [formula if isinstance(formula, Relation) else Relation(formula, "=", S.Zero) for formula in formulas]
    for whole in relations:
        for node in [part for part in whole.parts if type(part) is Pow and not part.exp.is_Number]:
            if (varying := node.base.free_symbols) - fixed and (own := node.exp.free_symbols - varying - fixed):
                found.update(*(own & side.free_symbols for side in (whole.left, whole.right) if side.has(node)))
    if found := {symbol for symbol in found.difference(moving) if symbol.name not in ("n", "eps")}:
        names = {"n", *(symbol.name for whole in relations for symbol in whole.symbols)}
        variables = names - {symbol.name for symbol in fixed | found}
        return fixed | {symbol for symbol in found if symbol.name.partition("_")[2] not in variables}
    return fixed
