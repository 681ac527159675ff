"""Formulas in plain syntax, with every product starred."""

from collections.abc import Sequence

import sympy
from sympy import Add, Expr, Pow, S

from boundcalc.derivation import Relation
from boundcalc.syntax.shapes import Quotient, is_quotient, quotient, terms

_CONSTANTS = {S.Exp1: "e", S.Pi: "pi", S.Infinity: "oo"}
_NAMES = {"Min": "min", "Max": "max", "Abs": "abs"}


def plain(item: Expr | Relation | Sequence[Relation]) -> str:
    """A formula, a relation, or a chain of relations that share their sides."""
    if isinstance(item, Relation | Sequence):
        links = [item] if isinstance(item, Relation) else item
        return _formula(links[0].left) + "".join(f" {link.op} {_formula(link.right)}" for link in links)
    return _formula(item)


def plain_operand(formula: Expr, gap: str = " ") -> str:
    """In brackets, unless it could be the base of a power as it is."""
    text = _formula(formula, gap)
    is_power = isinstance(formula, Pow) and formula.exp is not S.Half
    return f"({text})" if is_power or isinstance(formula, Add) or is_quotient(formula) else text


def _formula(formula: Expr, gap: str = " ") -> str:
    """`gap` stands around `+` and `-`; exponents have none."""
    if formula.is_Symbol:
        return str(formula.name)
    if formula.is_Integer:
        return str(formula.p)
    if isinstance(formula, Add):
        first, *rest = terms(formula)
        signed = (f"{gap}{'-' if term.negative else '+'}{gap}{_quotient(term, gap)}" for term in rest)
        return "-" * first.negative + _quotient(first, gap) + "".join(signed)
    if is_quotient(formula):
        parts = quotient(formula)
        return "-" * parts.negative + _quotient(parts, gap)
    if isinstance(formula, Pow):
        if formula.exp is S.Half:
            return f"sqrt({_formula(formula.base, gap)})"
        is_bare = formula.exp.is_Symbol or formula.exp in _CONSTANTS or (formula.exp.is_Integer and formula.exp.p > 1)
        exponent = _formula(formula.exp, "")
        return f"{plain_operand(formula.base, gap)}^{exponent if is_bare else f'({exponent})'}"
    if isinstance(formula, sympy.Sum | sympy.Integral):
        text = _formula(formula.function)
        for limit in formula.limits:
            text = f"{type(formula).__name__.lower()}({text}, {', '.join(map(_formula, limit))})"
        return text
    if formula.is_Atom:
        return _CONSTANTS.get(formula) or str(formula)
    name = type(formula).__name__
    return f"{_NAMES.get(name, name)}({', '.join(_formula(argument, gap) for argument in formula.args)})"


def _quotient(parts: Quotient, gap: str) -> str:
    def product(factors: list[Expr]) -> str:
        return "*".join(f"({_formula(f, gap)})" if isinstance(f, Add) else _formula(f, gap) for f in factors) or "1"

    if len(parts.top) == 1 and not parts.bottom and not parts.negative:
        return _formula(parts.top[0], gap)
    bottom = [
        f"({_formula(f, gap)})" if isinstance(f, Add) or is_quotient(f) else _formula(f, gap) for f in parts.bottom
    ]
    if not bottom:
        return product(parts.top)
    return f"{product(parts.top)}/{bottom[0] if len(bottom) == 1 else '(' + '*'.join(bottom) + ')'}"
