"""Quantities that cannot be opened: norms, expectations, probabilities, suprema, unknown functions.

Each is a symbol whose name is its normalised TeX, and which knows no more than its sign.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from sympy import Expr, S, Symbol

from boundcalc.derivation import Relation
from boundcalc.syntax.spelling import is_opaque, tex_name
from boundcalc.syntax.tokens import Token
from boundcalc.syntax.vocabulary import BINDERS, DECORATED, DECORATIONS, FOREIGN_FUNCTIONS

if TYPE_CHECKING:
    from boundcalc.syntax.parser import Parser

_PROBABILITY = re.compile(r"\\mathbb P|\\Pr(?![a-z])|\\mathbf P|\\mathrm\{(Pr|Prob)\}")
_NONNEGATIVE = re.compile(r"\\\||\||\\mathrm\{(Var|var|KL|TV|rank|diam|vol|Vol)\}|\\dim")
_SPELLED = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "*": r"\cdot", "<~": r"\lesssim", ">~": r"\gtrsim"}
_ENDS_PRODUCT = ("+", "-", "wedge", "vee", "over", "relation", "close", ",", "end", "differential")
_LABELS = ("*", r"\star", "'", r"\top", r"\dagger", r"\intercal", r"\perp", r"\circ", "+", "-", r"\prime")


def is_letter(name: str) -> bool:
    return bool(DECORATED.fullmatch(name))


def known_bounds(symbols: Iterable[Symbol]) -> tuple[Relation, ...]:
    """What the meaning of opaque quantities says beyond their signs: a probability is at most 1."""
    probabilities = (s for s in symbols if is_opaque(s) and s.is_nonnegative and _PROBABILITY.match(s.name))
    return tuple(Relation(symbol, "<=", S.One) for symbol in sorted(probabilities, key=str))


def normalised(tokens: Sequence[Token]) -> str:
    """One spelling of a run of tokens, in TeX: no sizes, no spaces, no braces around a single token."""
    words: list[str] = []
    for position, (kind, text, _, _) in enumerate(tokens):
        if kind == "name":
            words.append(tex_name(text))
        elif kind in ("function", "operator"):
            builtin = text in ("log", "exp", "min", "max")
            words.append(f"\\{text}" if builtin else tex_name(text))
        elif text == "}" and position >= 2 and words[-2:-1] == ["{"] and re.fullmatch(r"\\[A-Za-z]+|.", words[-1]):
            del words[-2]
        else:
            words.append("*" if text == "*" and words[-1:] in (["^"], ["_"], ["{"]) else _SPELLED.get(text, text))
    return re.sub(r"(\\[A-Za-z]+)\0(?=[A-Za-z])|(?<=\d)\0(?=\d)", r"\1 ", "\0".join(words)).replace("\0", "")


def taken(parser: Parser, start: int, end: int, nonnegative: bool = False) -> Expr:
    """The tokens from `start` to `end` as one quantity."""
    parser.at = end
    name = normalised(parser.tokens[start:end])
    name = name if is_opaque(Symbol(name)) else f"{{{name}}}"
    is_nonnegative = nonnegative or _NONNEGATIVE.match(name) or _PROBABILITY.match(name)
    return Symbol(name, nonnegative=True) if is_nonnegative else Symbol(name, real=True)


def after_argument(parser: Parser, at: int) -> int:
    """The position after the TeX argument at `at`."""
    while parser.tokens[at].kind == "command" and parser.tokens[at].text[1:] in DECORATIONS:
        at += 1
    return parser.after_group(at)


def is_label(parser: Parser, at: int) -> bool:
    """Whether the superscript at `at` is no power: `^\\top`, `^{(k)}`, `^{\\mathrm{LS}}`."""
    inner = [token for token in parser.tokens[at + 1 : after_argument(parser, at + 1)] if token.text not in "{}"]
    texts = [token.text for token in inner]
    if len(inner) == 1:
        is_word = inner[0].kind == "name" and parser.typed(inner[0]).startswith(("\\math", "\\text", "{"))
        is_sign = texts[0] == "-" and parser.tokens[at + 1].text != "{"
        return is_word or (texts[0] in _LABELS and not is_sign)
    braced = parser.tokens[at + 1].text == "{"
    return braced and len(texts) == 3 and (texts[0], texts[2]) == ("(", ")")


def after_scripts(parser: Parser, at: int) -> int:
    while parser.tokens[at].kind in ("_", "^"):
        parser.at = at + 1
        if parser.spelling.tex:
            parser.cut_one_character()
        at = after_argument(parser, at + 1)
    return at


def after_product(parser: Parser, at: int) -> int:
    """The position of the next `+`, `-` or relation outside brackets."""
    while (token := parser.tokens[at]).kind not in _ENDS_PRODUCT:
        if token.kind == "bar" and token.text == "|" and parser.in_bars:
            break
        at = after_argument(parser, at + 1) if token.kind in ("^", "_") else parser.after_group(at)
    return at


def _double_bars(parser: Parser) -> int | None:
    """The position of the closing pair, if `||x||` comes next."""
    if not (parser.next[:2] == parser.peek(1)[:2] == ("bar", "|")):
        return None
    bars = (at for at in range(parser.at + 2, len(parser.tokens) - 1) if parser.tokens[at].text == "|")
    at = next(bars, None)
    return at if at and parser.tokens[at][:2] == parser.tokens[at + 1][:2] == ("bar", "|") else None


def is_next(parser: Parser) -> bool:
    kind, text, _, _ = parser.next
    if kind in ("open", "bar"):
        if text == "|" and parser.declarations.in_document:  # the size of a set, or the length of a vector
            inside = parser.peek(1)
            is_capital = inside.kind == "name" and len(inside.text) == 1 and inside.text.isupper()
            if is_capital and parser.peek(2).text == "|" and not parser.declarations.declares(inside.text):
                return True
            if inside.text[1:] in DECORATIONS and DECORATIONS[inside.text[1:]] in ("cal", "scr", "bf", "bb"):
                return True
        return text in (r"\|", r"\langle") or _double_bars(parser) is not None
    if kind == "function":
        return text in ("min", "max") and parser.peek(1).kind == "_"
    if kind == "operator":
        is_foreign = text in FOREIGN_FUNCTIONS or not parser.spelling.tex
        return text not in parser.declarations.calls and (parser.declarations.in_document or not is_foreign)
    foreign = parser.declarations.in_document and text[1:] in FOREIGN_FUNCTIONS
    return kind == "command" and (text == r"\Pr" or text[1:] in BINDERS or foreign)


def quantity(parser: Parser) -> Expr:
    """The opaque quantity that comes next."""
    start, first = parser.at, parser.next
    if first.kind not in ("open", "bar"):
        binds = first.kind == "function" or first.text[1:] in BINDERS or first.text in BINDERS
        return _operator(parser, start, start + 1, binds)
    if closing := _double_bars(parser):
        for at in (closing, start):
            parser.tokens[at : at + 2] = [Token("bar", r"\|", parser.tokens[at].start, parser.tokens[at + 1].end)]
    parser.at = parser.after_group(start)
    if parser.next.kind == "^":  # \|x\|^2_2: the subscript belongs to the norm
        middle, end = after_argument(parser, parser.at + 1), after_scripts(parser, at := parser.at)
        parser.tokens[at:end], parser.at = parser.tokens[middle:end] + parser.tokens[at:middle], at
    if parser.accept("_"):
        if parser.spelling.tex:
            parser.cut_one_character()
        parser.at = after_argument(parser, parser.at)
    return taken(parser, start, parser.at)


def _operator(parser: Parser, start: int, at: int, binds: bool) -> Expr:
    """An operator takes the bracket after it, or else the whole product."""
    parser.at = at
    named_end = after_argument(parser, at + 1) if parser.next.kind == "_" else at
    parser.at = at = after_scripts(parser, at)
    if not binds and not parser.starts_factor() and parser.tokens[start].kind == "operator":
        return taken(parser, start, named_end)  # Regret_T^2 is a square
    bracket = parser.tokens[at].text
    if bracket in ("(", "[", r"\{") and not binds:
        return taken(parser, start, parser.after_group(at))
    end = after_product(parser, at + (parser.tokens[at].kind == "-" and binds))
    operand = parser.tokens[at:end]
    is_size = bool(operand) and operand[0].text in ("|", r"\|") and after_scripts(parser, parser.after_group(at)) == end
    keeps_sign = normalised(parser.tokens[start:at]).startswith((r"\mathbb E", r"\sup", r"\max", r"\inf", r"\min"))
    return taken(parser, start, end, nonnegative=is_size and keeps_sign)


def is_functional(name: str, following: Token) -> bool:
    """Whether the name is that of an expectation or a probability."""
    head = name.partition("_")[0]
    return head in ("Ebb", "Pbb", *BINDERS) or (head in ("Ebf", "Pbf", "Pr", "Prob") and following.kind == "open")


def functional(parser: Parser, name: str) -> Expr:
    """`\\mathbb{E}[X]` or `\\mathbb{P}(A)`. After a round bracket, a power belongs inside: `\\mathbb{E}(X - m)^2`."""
    start = parser.at
    at = after_scripts(parser, after_argument(parser, start))
    if name.partition("_")[0] in BINDERS:
        return _operator(parser, start, at, binds=True)
    binds = name.startswith("E") and parser.tokens[at].text == "("
    if binds:
        following = parser.tokens[parser.after_group(at)]
        binds = following.kind in ("^", "name", "open")
    return _operator(parser, start, at, binds)


def decorated_formula(parser: Parser) -> Expr:
    """A decoration over more than a name: `\\overline{XY}`, `\\mathbf{1}\\{A\\}`."""
    start, first = parser.at, parser.next
    if not parser.declarations.in_document:
        raise parser.error(f"{first.text} can only decorate a single symbol", first)
    end = after_scripts(parser, after_argument(parser, start))
    return taken(parser, start, parser.after_group(end) if parser.tokens[end].text in ("(", "[", r"\{") else end)
