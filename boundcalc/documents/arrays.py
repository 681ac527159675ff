"""Steps about vectors and matrices, as steps about numbers.

Products are multiplied out in their order, and each product of arrays becomes one unknown. What then holds for all
real values of the unknowns is linear in them, so it holds for arrays too.
"""

import re
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from sympy import Abs, Add, Expr, Integral, Mul, Pow, S, Symbol

from boundcalc.derivation import Relation
from boundcalc.documents.kinds import TRANSPOSE, Kind, leading_name
from boundcalc.documents.scope import Scope
from boundcalc.errors import Undecided
from boundcalc.syntax import is_opaque, plain
from boundcalc.syntax.nodes import add, multiply

MAX_TERMS = 200
MAX_POWER = 4
_OPAQUE_ARRAY = re.compile(rf"(?:\\nabla|\\mathrm\{{diag).*|(?:\\mathbb E|\\sum).*{TRANSPOSE}.*|.*{TRANSPOSE}\}}*")


class _Term(NamedTuple):
    coefficient: Expr
    factors: tuple[Expr, ...] = ()


def arrays_in(relations: Sequence[Relation], scope: Scope) -> frozenset[Symbol]:
    """The symbols that may be arrays. Beside a marked one, so may any capital that no comment names.

    A function under an integral sign counts as one, since it may depend on the variable.
    """
    symbols = {symbol for relation in relations for symbol in relation.symbols}
    integrals = (part for r in relations for side in (r.left, r.right) for part in side.atoms(Integral))
    integrated = {symbol for part in integrals for symbol in part.function.free_symbols}

    def is_marked(symbol: Symbol) -> bool:
        if not is_opaque(symbol):
            is_function = scope.kind(symbol.name) or symbol.name in scope.declarations.functions
            return scope.kind(symbol.name) == Kind.ARRAY or bool(is_function and symbol in integrated)
        is_array = _OPAQUE_ARRAY.fullmatch(symbol.name) or scope.kind(leading_name(symbol.name)) == Kind.ARRAY
        return bool(is_array) and not symbol.is_nonnegative

    marked = frozenset(filter(is_marked, symbols))
    return marked and marked | {s for s in symbols if s.name[0].isupper() and s.name not in scope.described}


def as_numbers(relation: Relation, arrays: frozenset[Symbol]) -> Relation:
    def unknown(term: _Term) -> Expr:
        name = " ".join(f"({plain(factor)})" if factor.args else factor.name for factor in term.factors)
        return multiply(term.coefficient, Symbol(f"{{{name}}}", real=True)) if name else term.coefficient

    return relation.map(lambda side: add(*map(unknown, _terms(side, arrays))))


def _terms(formula: Expr, arrays: frozenset[Symbol]) -> list[_Term]:
    if arrays.isdisjoint(formula.free_symbols):
        return [_Term(formula)]
    if isinstance(formula, Add):
        return [term for part in formula.args for term in _terms(part, arrays)]
    if isinstance(formula, Mul):
        return reduce(_product, (_terms(part, arrays) for part in formula.args))
    if isinstance(formula, Pow) and formula.exp.is_Integer and 1 <= formula.exp <= MAX_POWER:
        return reduce(_product, [_terms(formula.base, arrays)] * int(formula.exp))
    if isinstance(formula, Abs):
        return [_Term(Symbol(f"|{plain(formula.args[0])}|", nonnegative=True))]
    return [_Term(S.One, (formula,))]


def _product(left: list[_Term], right: list[_Term]) -> list[_Term]:
    if len(left) * len(right) > MAX_TERMS:
        raise Undecided(f"multiplied out, its vectors and matrices make over {MAX_TERMS} terms")
    return [_Term(multiply(a.coefficient, b.coefficient), a.factors + b.factors) for a in left for b in right]
