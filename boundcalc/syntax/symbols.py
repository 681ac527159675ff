"""Names with their decorations and subscripts, and what a bracket after a name means."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sympy import Expr, S

from boundcalc.errors import AmbiguousError
from boundcalc.syntax import opaque, orders
from boundcalc.syntax.nodes import multiply, substitute
from boundcalc.syntax.plain import plain
from boundcalc.syntax.tokens import Token
from boundcalc.syntax.vocabulary import DECORATIONS

if TYPE_CHECKING:
    from boundcalc.syntax.parser import Parser

CONSTANTS = {"e": S.Exp1, "pi": S.Pi, "oo": S.Infinity}
SPECIAL_FUNCTIONS = ("Gamma", "Phi")  # before a bracket, as likely a function as a factor
_AFTER_OPERAND = frozenset(("+", "-", "*", "/", "relation", "close", ",", "end"))
_MARKS = {"*": "star", r"\star": "star", "'": "prime"}


def _symbol(parser: Parser, name: str) -> Expr:
    return CONSTANTS[name] if name in CONSTANTS else parser.declarations.symbol(name)


def single(parser: Parser) -> Expr:
    """One name, with no script: an argument without braces."""
    if parser.spelling.tex:
        parser.cut_one_character()
    return _symbol(parser, parser.take().text)


def is_next(parser: Parser) -> bool:
    """Whether a name comes next, perhaps decorated or in braces of its own."""
    token = parser.next
    if token.text == "{":
        start = parser.at
        found, parser.at = _decorated(parser), start
        return found is not None
    return token.kind == "name" or (token.kind == "command" and token.text[1:] in DECORATIONS)


def _decorated(parser: Parser) -> tuple[str, str] | None:
    """The name under any decorations, and a subscript inside their braces. None if they cover more than a name."""
    suffixes, braces = [], 0
    while True:
        token = parser.next
        if token.kind == "command" and token.text[1:] in DECORATIONS:
            suffixes.append(DECORATIONS[token.text[1:]])
        elif token.text == "{":
            braces += 1
        else:
            break
        parser.take()
    if token.kind != "name":
        return None
    head, _, subscript = parser.take().text.partition("_")
    for _ in range(braces):
        if parser.next.kind == "_":
            subscript = take_subscript(parser)
        if parser.next.text != "}":
            return None
        parser.take()
    return head + "".join(reversed(suffixes)), subscript


def take_subscript(parser: Parser) -> str:
    """The text after a `_`: `eff` for `_{\\mathrm{eff}}`, `{t+1}` for `_{t + 1}`."""
    bar = parser.take()
    token = parser.next
    if parser.spelling.tex and token.kind == "number" and token.text.isdigit() and len(token.text) > 1:
        parser.take()
        parser.ambiguous(bar, f"_{{{token.text}}}", f"_{token.text[0]}*{token.text[1:]}")
    if parser.spelling.tex:
        parser.cut_one_character()
    if token.kind in ("end", "close", "relation", "unknown", "^", "_", ","):
        parser.unexpected("expected a subscript")
    start, parser.at = parser.at, opaque.after_argument(parser, parser.at)
    inner = [part for part in parser.tokens[start : parser.at] if part.text not in ("{", "}")]
    if inner and all(part.kind in ("name", "number", "function", "operator") for part in inner):
        joined = "".join(part.text for part in inner)
        if re.fullmatch(r"\w+", joined):
            return joined
    braced = token.text == "{"
    return f"{{{opaque.normalised(parser.tokens[start + braced : parser.at - braced])}}}"


def _take_mark(parser: Parser) -> str:
    """A prime or a star, which is part of the name."""
    if parser.accept("'"):
        return "prime"
    star, after = parser.next, parser.peek(1)
    if parser.declarations.in_document and parser.typed(star) == "*" and star.start == parser.last.end:
        is_sign = after.kind in ("+", "-") and after.start > star.end
        if is_sign or after.kind in ("relation", "close", "end", ",", "/", "^"):  # x* in plain text
            parser.take()
            return "star"
    if parser.next.kind == "^":
        braced = parser.peek(1).text == "{" and parser.peek(3).text == "}"
        if mark := _MARKS.get(parser.peek(1 + braced).text):
            parser.at += 4 if braced else 2
            return mark
    return ""


def _hoist_subscript(parser: Parser) -> None:
    """Reorder `^2_1` into `_1^2`."""
    if parser.next.kind == "^":
        middle = opaque.after_argument(parser, parser.at + 1)
        if parser.tokens[middle].kind == "_" and (parser.spelling.tex or parser.peek(1).kind != "name"):
            start, parser.at = parser.at, middle + 1
            if parser.spelling.tex:
                parser.cut_one_character()
            end, parser.at = opaque.after_argument(parser, middle + 1), start
            parser.tokens[start:end] = parser.tokens[middle:end] + parser.tokens[start:middle]


def take_name(parser: Parser) -> str | None:
    """The full name that comes next."""
    found = _decorated(parser)
    if found is None:
        return None
    head, subscript = found
    while parser.next.kind in ("_", "^", "'", "*"):
        _hoist_subscript(parser)
        if parser.next.kind == "_" and not subscript:
            subscript = take_subscript(parser)
        elif mark := _take_mark(parser):
            head += mark
        else:
            break
    return f"{head}_{subscript}" if subscript else head


def named(parser: Parser) -> Expr:
    """What starts with a name: a symbol, a call, an order term, an expectation or a probability."""
    start, first = parser.at, parser.tokens[parser.at]
    if first.kind == "name" and len(first.text) == 1 and _stands_alone(parser):
        parser.at += 1
        return _symbol(parser, first.text)
    name = take_name(parser)
    if name is None:
        parser.at = start
        return opaque.decorated_formula(parser)
    if opaque.is_functional(name, parser.next):
        parser.at = start
        return opaque.functional(parser, name)
    if parser.next.text in ("(", "[", r"\{", "{") and (term := orders.order_term(parser, name)) is not None:
        return term
    if (meaning := dict(parser.declarations.abbreviations).get(name)) and not meaning.parameters:
        return meaning.value
    if meaning and parser.next.text == "(":
        arguments = parser.listed()
        if len(arguments) != len(meaning.parameters):
            raise parser.error(f"{name} was defined with another number of arguments", first)
        return parser.bounded(substitute(meaning.value, dict(zip(meaning.parameters, arguments, strict=True))), first)
    if parser.declarations.in_document and (end := _end_of_call(parser, name)):
        parser.called |= {name} if parser.next.text == "(" else set()
        return opaque.taken(parser, start, end)
    if parser.next.text == "(" and name not in CONSTANTS and _looks_like_call(parser, name, parser.at):
        _refuse_call(parser, name, first)
    return _symbol(parser, name)


def _stands_alone(parser: Parser) -> bool:
    """The common case, in which nothing after a letter can change what it means."""
    declarations, after = parser.declarations, parser.tokens[parser.at + 1]
    return after.kind in _AFTER_OPERAND and not (declarations.in_document or declarations.abbreviations)


def _looks_like_call(parser: Parser, name: str, at: int) -> bool:
    """Whether the bracket at `at` holds a list or a lone symbol or number."""
    end = parser.after_group(at) - 1
    operands, position = 0, at + 1
    while position < end:
        token = parser.tokens[position]
        if token.kind == "," or token.text in (";", r"\mid") or token.kind == "relation":
            return True
        if token.kind == "_" or (token.kind == "^" and opaque.is_label(parser, position)):
            position = opaque.after_argument(parser, position + 1)
            continue
        if token.kind != "'" and token.text[1:] not in DECORATIONS:
            operands += 1 if token.kind in ("name", "number") or token.text in ("{", "*") else 2
        position = position + 1 if token.kind == "bar" else parser.after_group(position)
    return operands <= 1 or name in SPECIAL_FUNCTIONS


def _end_of_call(parser: Parser, name: str) -> int | None:
    """Where the call ends, if in a document this name is applied or indexed: `f(x)`, `f^{-1}(x)`, `x^{(k)}`."""
    at = parser.at
    labelled = parser.next.kind == "^" and opaque.is_label(parser, at)
    if parser.next.kind == "^":
        at = opaque.after_argument(parser, at + 1)
    bracket = parser.tokens[at].text
    if bracket in ("(", "[", r"\{") and name != "e":
        head = name.partition("_")[0]
        is_word = not opaque.is_letter(head)
        if is_word or name in parser.declarations.functions or _looks_like_call(parser, name, at):
            end = parser.after_group(at)
            while parser.tokens[end].text == "(" and _looks_like_call(parser, "", end):  # L(P)(f, g)
                end = parser.after_group(end)
            return end
    return at if labelled else None


def _refuse_call(parser: Parser, name: str, first: Token) -> None:
    arguments = parser.listed()
    product = plain(multiply(_symbol(parser, name), *arguments))
    message = f"ambiguous: write {product} or, if {name} is a function, give its value a name"
    raise AmbiguousError(message, parser.text, parser.span(first))
