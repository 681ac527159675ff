"""What `:=` adds to a scope."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from sympy import Rational, Symbol

from boundcalc import syntax
from boundcalc.derivation import Relation
from boundcalc.documents.items import Chain, Item
from boundcalc.documents.scope import Scope
from boundcalc.errors import InputError, Undecided
from boundcalc.syntax.declarations import Abbreviation
from boundcalc.syntax.nodes import power
from boundcalc.syntax.spelling import mentions

_USUAL_FUNCTIONS = frozenset(("f", "g", "F", "E", "P", "phi", "psi", "ell", "Psi", "zeta"))
_CALL = re.compile(r"(.+?)(?:\\left|\\bigl?)?\s*\((.*?)(?:\\right|\\bigr?)?\s*\)")


def reader(chain: Chain, scope: Scope) -> syntax.Declarations:
    return replace(scope.declarations, in_document=True, tex=chain.tex)


def functions_in(items: Iterable[Item]) -> frozenset[str]:
    """The symbols that the document uses as functions, as in `N(\\epsilon)`. So `N(\\epsilon/2)` is no product."""
    names = set(_USUAL_FUNCTIONS)
    for chain in (item for item in items if isinstance(item, Chain)):
        for side in (side for side in chain.sides if "(" in side):
            with suppress(InputError, Undecided):
                names |= syntax.read(side, syntax.Declarations(in_document=True, tex=chain.tex)).called
    return frozenset(name for name in names if not re.fullmatch(r"[nCc](_.*)?", name))


def _name(text: str, chain: Chain, scope: Scope) -> str | None:
    with suppress(InputError):
        name = syntax.parse_name(text)
        is_word = name.isalpha() and len(name) > 1 and name in text and not text.startswith(("\\", "{"))
        return None if chain.tex and is_word and not scope.declarations.declares(name) else name
    return None


def define(chain: Chain, position: int, scope: Scope) -> tuple[Scope, Relation | None]:
    """The scope after a link with `:=` or `=:`, and the equation that it states if that can be read."""
    target, source = chain.sides[position : position + 2][:: 1 if chain.signs[position].op == ":=" else -1]
    declarations = reader(chain, scope)
    value = None
    with suppress(InputError, Undecided):
        value = syntax.parse_formula(source, declarations)
    if name := _name(target, chain, scope):
        return scope.defining(name, value), None if value is None else Relation(declarations.symbol(name), "=", value)
    if call := _CALL.fullmatch(target):
        name, arguments = (
            _name(call[1], chain, scope),
            [_name(part.strip(), chain, scope) for part in call[2].split(",")],
        )
        if name and all(arguments):
            scope = scope.abbreviating(name, None)
            declarations = reader(chain, scope)
            parameters = tuple(declarations.symbol(str(argument)) for argument in arguments)
            if value is not None and not any(mentions(s, p.name) for s in value.free_symbols for p in parameters):
                scope = scope.abbreviating(name, Abbreviation(parameters, value))
    with suppress(InputError, Undecided):
        if value is not None:
            equation = Relation(syntax.parse_formula(target, declarations), "=", value)
            base, exponent = equation.left.args if equation.left.is_Pow else (None, None)
            is_positive = isinstance(base, Symbol) and scope.ranged(base).is_positive
            if base and is_positive and isinstance(exponent, Rational) and exponent:  # r^2 := d/n
                return scope.defining(base.name, power(value, 1 / exponent)), equation
            return scope.given(equation), equation
    return scope, None
