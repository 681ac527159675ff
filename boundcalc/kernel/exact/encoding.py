"""Terms as plain data: a rational is a string such as "-3/4", and anything else is a list [operation, *operands]."""

import re
from typing import Any

from gmpy2 import mpq

from boundcalc.kernel import algebra, constants
from boundcalc.kernel.exact.forms import BUILDERS
from boundcalc.kernel.scalars import UNIT, Constant, Polynomial, Ratio, Scalar
from boundcalc.kernel.signs import ANY, NONNEGATIVE, POSITIVE
from boundcalc.kernel.terms import Atom, Term

_RATIONAL = re.compile(r"-?[0-9]{1,20000}(/[1-9][0-9]{0,20000})?")
_RANGES = {"positive": POSITIVE, "nonnegative": NONNEGATIVE, "real": ANY}


def encode(value: Term | Atom) -> Any:
    if isinstance(value, Term):
        products = [
            _join("*", [*[_scalar(c)] * (c != 1 or not m.powers), *(_power(encode(a), k) for a, k in m.powers)])
            for m, c in value.items
        ]
        return _join("+", products) if products else "0"
    if value.kind == "symbol":
        name, possible, integer = value.args
        return ["symbol", name, next(word for word, mask in _RANGES.items() if mask == possible), bool(integer)]
    return [value.kind, *map(encode, value.inner)]


def _join(operation: str, operands: list[Any]) -> Any:
    return operands[0] if len(operands) == 1 else [operation, *operands]


def _power(base: Any, exponent: Scalar) -> Any:
    return base if exponent == 1 else ["^", base, _scalar(exponent)]


def _scalar(scalar: Scalar) -> Any:
    if type(scalar) is not Ratio:
        return str(scalar)
    above = _polynomial(scalar.numerator)
    return above if scalar.denominator == UNIT else ["*", above, ["^", _polynomial(scalar.denominator), "-1"]]


def _polynomial(polynomial: Polynomial) -> Any:
    return _join("+", [_join("*", [str(c), *(_power(_constant(g), k) for g, k in m)]) for m, c in polynomial])


def _constant(g: Constant) -> Any:
    return [g.kind, *map(_scalar, g.args)]


def decode(wanted: type, data: Any) -> Term | Atom:
    """Raises ValueError or TypeError if the data is malformed."""
    term = _term(data)
    if wanted is Term:
        return term
    if len(term.items) != 1 or (atom := term.items[0][0].lone) is None or atom.term != term:
        raise ValueError("not an atom")
    return atom


def _term(data: Any) -> Term:
    match data:
        case str() if _RATIONAL.fullmatch(data):
            return Term.constant(mpq(data))
        case ["pi"]:
            return Term.constant(constants.PI)
        case ["symbol", str(name), str(word), bool(integer)] if word in _RANGES:
            return algebra.symbol(name, _RANGES[word], integer)
        case ["+", *operands]:
            return algebra.total(map(_term, operands))
        case ["*", *operands]:
            return algebra.product(*map(_term, operands))
        case ["^", base, exponent] if (k := _term(exponent)).is_constant:
            return algebra.power(_term(base), k.offset)
        case [str(kind), first, *rest] if kind in BUILDERS:
            return BUILDERS[kind](*map(_term, (first, *rest)))
    raise ValueError("not a term")
