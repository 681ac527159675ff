"""Functions, roots and fractions, and how far an argument without brackets reaches."""

from __future__ import annotations

import difflib
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, Rational, S

from boundcalc.errors import AmbiguousError
from boundcalc.syntax import binders
from boundcalc.syntax.nodes import divide, multiply, node, power
from boundcalc.syntax.plain import plain
from boundcalc.syntax.tokens import Token
from boundcalc.syntax.vocabulary import FOREIGN_FUNCTIONS, FUNCTIONS, SIGNS

if TYPE_CHECKING:
    from boundcalc.syntax.parser import Parser

_UNARY = {
    "log": sympy.log,
    "exp": sympy.exp,
    "abs": sympy.Abs,
    "floor": sympy.floor,
    "ceiling": sympy.ceiling,
    "factorial": sympy.factorial,
}
_BRACKETS = ("(", "[", r"\{", "{")
_OWN_ARGUMENT = (r"\sqrt", r"\sum", r"\int", "√")  # these start a new factor, as a function does


def applied(parser: Parser) -> Expr:
    """The function, root or command that comes next, with its arguments."""
    first = parser.take()
    match first.kind, first.text:
        case "command", r"\frac":
            return divide(parser.argument(), parser.argument())
        case "command", r"\binom":
            return parser.bounded(node(sympy.binomial, parser.argument(), parser.argument()), first)
        case "command", r"\sqrt":
            degree = parser.group() if parser.next.text == "[" else sympy.Integer(2)
            radicand = parser.atom() if parser.next.kind == "name" and parser.peek(1).kind == "_" else parser.argument()
            if radicand.is_Integer and parser.next.kind == "number" and parser.next.start == parser.last.end:
                typed = f"{radicand}{parser.take().text}"
                parser.ambiguous(first, f"sqrt({typed})", f"sqrt({typed[0]})*{typed[1:]}")
            return parser.bounded(power(radicand, divide(S.One, degree)), first)
        case ("root", _) | ("function", "sqrt"):
            return _root(parser, first)
        case "function", "log" | "exp":
            return _elementary(parser, first)
        case "function", _:
            return _call(parser, first)
        case "operator", name if name in parser.declarations.calls and parser.next.text == "(":
            return node(sympy.Function(name), *_arguments(parser, first))
    name = first.text.lstrip("\\")
    if name in FOREIGN_FUNCTIONS:
        raise parser.error(f"{name} is not a function of the language", first, "give its value a name")
    known = SIGNS if first.kind == "command" else (*FUNCTIONS, *parser.declarations.calls)
    close = difflib.get_close_matches(first.text, sorted(known), n=1, cutoff=0.7)
    hint = f"did you mean {close[0]}?" if close else "give its value a name, or write * for a product"
    raise parser.error(f"unknown {'command' if first.kind == 'command' else 'function'} {first.text}", first, hint)


def _arguments(parser: Parser, name: Token) -> list[Expr]:
    if parser.next.text not in _BRACKETS:
        raise parser.error(f"{name.text} needs its arguments in brackets", name)
    if (parser.next.text, parser.peek(1).text) == ("(", ")"):
        parser.at += 2
        return []
    if parser.next.text == "{" and parser.peek(1).text in _BRACKETS:  # \min{\{a, b\}}
        inner_end = parser.after_group(parser.at + 1)
        if parser.tokens[inner_end].text == "}":
            del parser.tokens[inner_end], parser.tokens[parser.at]
    return parser.listed()


def _call(parser: Parser, first: Token) -> Expr:
    name, arguments = first.text, _arguments(parser, first)
    if name in ("min", "max") and len(arguments) >= 2:
        return node(sympy.Min if name == "min" else sympy.Max, *arguments)
    if name == "sum" and len(arguments) == 2 and parser.declarations.calls:  # the sum of two classes
        return node(sympy.Function(name), *arguments)
    if name in ("sum", "integral") and len(arguments) == 4:
        body, index, lower, upper = arguments
        if not index.is_Symbol:
            raise parser.error(f"the second argument of {name} must be a symbol", first, f"write {name}(f, x, a, b)")
        return binders.build(parser, sympy.Sum if name == "sum" else sympy.Integral, body, index, lower, upper, first)
    if name == "binomial" and len(arguments) == 2:
        return parser.bounded(node(sympy.binomial, *arguments), first)
    if name in _UNARY and len(arguments) == 1:
        return parser.bounded(node(_UNARY[name], *arguments), first)
    count = {"min": "two or more", "max": "two or more", "sum": "four", "integral": "four", "binomial": "two"}
    raise parser.error(f"{name} takes {f'{count[name]} arguments' if name in count else 'one argument'}", first)


def _only_argument(parser: Parser, first: Token) -> Expr:
    arguments = _arguments(parser, first)
    if len(arguments) != 1:
        hint = "write log(x)/log(b) for the base b" if first.text == "log" else None
        raise parser.error(f"{first.text} takes one argument", first, hint)
    return arguments[0]


def _runs_on(parser: Parser, argument: Expr) -> bool:
    """Whether a factor follows that may or may not belong to the argument."""
    following = parser.next
    is_new = following.kind == "function" or (following.text in _OWN_ARGUMENT and not argument.is_Number)
    return parser.starts_factor() and not is_new


def _root(parser: Parser, first: Token) -> Expr:
    """`√x`: on paper a bar shows how far it reaches, and copying loses the bar."""
    exponent = Rational(1, {"∛": 3, "∜": 4}.get(first.text, 2))
    if parser.next.text in _BRACKETS:
        return power(_only_argument(parser, first), exponent)
    radicand = parser.factor()
    root = power(radicand, exponent)
    if parser.accept("/"):
        bottom = parser.signed()
        parser.ambiguous(first, power(divide(radicand, bottom), exponent), divide(root, bottom))
    if parser.next.kind != "root" and _runs_on(parser, radicand):
        rest = parser.juxtaposed()
        parser.ambiguous(first, power(multiply(radicand, rest), exponent), multiply(root, rest))
    return root


def _elementary(parser: Parser, first: Token) -> Expr:
    """`log` or `exp`, perhaps with a base and a power before the argument."""
    base: Expr | None = None
    exponent: Expr | None = None
    iterated = False
    while parser.next.kind in ("_", "^"):
        if parser.next.kind == "_" and base is None and first.text == "log":
            parser.take()
            base = parser.argument() if parser.spelling.tex else _bare(parser)
        elif parser.next.kind == "^" and exponent is None:
            parser.take()
            iterated = (parser.next.text, parser.peek(1).text, parser.peek(3).text) == ("{", "(", ")")
            exponent = parser.argument() if parser.spelling.tex else _bare(parser)
        else:
            parser.unexpected()

    def apply(argument: Expr) -> Expr:
        value = parser.bounded(node(_UNARY[first.text], argument), first)
        value = value if base in (None, S.Exp1) else divide(value, node(sympy.log, base))
        return value if exponent is None else parser.bounded(power(value, exponent), first)

    visible = parser.next.text in _BRACKETS[:3] or (parser.next.text == "{" and parser.peek(1).text in _BRACKETS[:3])
    braced = parser.next.text == "{"
    start = parser.next
    argument = _only_argument(parser, first) if visible or braced else parser.atom()
    if parser.next.kind == "!" and not visible:
        argument = parser.scripted(argument, start)
    if exponent is S.NegativeOne:
        inverse = "exp" if first.text == "log" else "log"
        parser.ambiguous(first, apply(argument), node(_UNARY[inverse], argument))
    if iterated:
        parser.ambiguous(first, apply(argument), f"{first.text}({first.text}({plain(argument)}))")
    if parser.next.kind == "^" and not visible:
        parser.take()
        outer = parser.argument()
        parser.ambiguous(first, apply(power(argument, outer)), power(apply(argument), outer))
    if visible or braced or start.kind == "function":
        return apply(argument)
    if _runs_on(parser, argument):
        rest = parser.juxtaposed()
        whole = multiply(argument, rest)
        if parser.accept("/"):
            bottom = parser.signed()
            parser.ambiguous(first, apply(divide(whole, bottom)), divide(apply(whole), bottom))
        parser.ambiguous(first, apply(whole), multiply(rest, apply(argument)))
    if parser.next.kind in ("wedge", "vee"):
        lattice = sympy.Min if parser.take().kind == "wedge" else sympy.Max
        other = parser.product()
        parser.ambiguous(first, node(lattice, apply(argument), other), apply(node(lattice, argument, other)))
    if argument.is_Integer and parser.next.kind == "/" and (argument == 1 or parser.peek(1).text in ("delta", "eps")):
        parser.take()
        bottom = parser.signed()
        meant = apply(divide(argument, bottom))
        if argument != 1:
            parser.ambiguous(first, meant, divide(apply(argument), bottom))
        raise AmbiguousError(f"ambiguous: did you mean {plain(meant)}?", parser.text, parser.span(first))
    return apply(argument)


def _bare(parser: Parser) -> Expr:
    """A script of a function outside TeX, where a number may have several digits."""
    return parser.argument() if parser.next.kind == "name" else parser.atom()
