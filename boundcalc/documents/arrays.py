"""Steps about vectors and matrices, as steps about numbers.

Products are multiplied out in their order, and each product of arrays becomes one unknown. What then holds for all
real values of the unknowns is linear in them, so it holds for arrays too.
"""

import re
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from sympy import Abs, Add, Expr, Integral, Mul, Pow, S, Sum, Symbol

from boundcalc.derivation import Relation
from boundcalc.documents.kinds import Kind
from boundcalc.documents.notation import TRANSPOSE, leading_name
from boundcalc.documents.scope import Scope
from boundcalc.errors import Undecided
from boundcalc.syntax import is_opaque, plain
from boundcalc.syntax.nodes import add, multiply, node

MAX_TERMS = 200
MAX_POWER = 4
_IDENTITY = ("I", "I_d", "I_p", "Ibf")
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
        name = leading_name(symbol.name)
        is_value = "(" in symbol.name.replace("^{(", "") and re.fullmatch(r"[a-z]\w*(?<!bf)", name)  # f(x)
        is_array = _OPAQUE_ARRAY.fullmatch(symbol.name) or (scope.kind(name) == Kind.ARRAY and not is_value)
        return bool(is_array) and not symbol.is_nonnegative

    marked = frozenset(filter(is_marked, symbols))
    groups = (
        group
        for r in relations
        for group in ([r.symbols] if r.op == "=" else [r.left.free_symbols, r.right.free_symbols])
    )
    beside = {symbol for group in groups if not marked.isdisjoint(group) for symbol in group}
    return marked | {symbol for symbol in beside if symbol.name[0].isupper() and symbol.name not in scope.described}


def as_numbers(relation: Relation, arrays: frozenset[Symbol]) -> Relation:
    return relation.map(lambda side: add(*map(_unknown, _terms(side, arrays))))


def _unknown(term: _Term) -> Expr:
    name = " ".join(f"({plain(factor)})" if factor.args else factor.name for factor in term.factors)
    return multiply(term.coefficient, Symbol(f"{{{name}}}", real=True)) if name else term.coefficient


def _terms(formula: Expr, arrays: frozenset[Symbol]) -> list[_Term]:
    if arrays.isdisjoint(formula.free_symbols):
        return [_Term(formula)]
    if not formula.args or isinstance(formula, Sum | Integral):
        return [_Term(S.One, (formula,))]
    parts = [_terms(part, arrays) for part in formula.args]
    if not any(term.factors for part in parts for term in part):
        return [_Term(node(formula.func, *(add(*map(_unknown, part)) for part in parts)))]
    if isinstance(formula, Add):
        return [term for part in parts for term in part]
    if isinstance(formula, Mul):
        return [_Term(_unknown(term)) if _is_form(term) else term for term in reduce(_product, parts)]
    if isinstance(formula, Pow) and formula.exp.is_Integer and 1 <= formula.exp <= MAX_POWER:
        return reduce(_product, parts[:1] * int(formula.exp))
    if isinstance(formula, Abs):
        return [_Term(Symbol(f"|{plain(formula.args[0])}|", nonnegative=True))]
    return [_Term(S.One, (formula,))]


def _is_form(term: _Term) -> bool:
    """Whether it is a number such as `x^\\top A y`, with a small letter at each end."""
    if len(term.factors) < 2 or term.factors[0].args or term.factors[-1].args:
        return False
    first, last = term.factors[0].name, term.factors[-1].name
    is_row = re.search(rf"{TRANSPOSE}\}}*$", first) and leading_name(first)[:1].islower()
    return bool(is_row) and last[0].islower() and not is_opaque(term.factors[-1])


def _product(left: list[_Term], right: list[_Term]) -> list[_Term]:
    if len(left) * len(right) > MAX_TERMS:
        raise Undecided(f"multiplied out, its vectors and matrices make over {MAX_TERMS} terms")
    return [_Term(multiply(a.coefficient, b.coefficient), _joined(a.factors, b.factors)) for a in left for b in right]


def _joined(*parts: tuple[Expr, ...]) -> tuple[Expr, ...]:
    factors = sum(parts, ())
    return tuple(factor for factor in factors if not (factor.is_Symbol and factor.name in _IDENTITY)) or factors[:1]
