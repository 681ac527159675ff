"""Sums and integrals in TeX: their limits, and how far the term reaches."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, S, Symbol, Tuple

from boundcalc.errors import AmbiguousError, InputError, LimitError
from boundcalc.syntax import opaque, symbols
from boundcalc.syntax.nodes import add, is_visibly_nonnegative, node, substitute
from boundcalc.syntax.spelling import mentions
from boundcalc.syntax.tokens import Token

if TYPE_CHECKING:
    from boundcalc.syntax.parser import Parser


def build(parser: Parser, head: type, body: Expr, index: Symbol, lower: Expr, upper: Expr, first: Token) -> Expr:
    """The sum or integral. Its index is positive only if its range is."""
    for symbol in sorted(body.free_symbols - {index}, key=str):
        if mentions(symbol, index.name):
            raise parser.error(
                f"{symbol.name} depends on {index.name} in an unknown way", first, "write it as a formula"
            )
    if index in lower.free_symbols | upper.free_symbols and head is sympy.Sum:
        raise parser.error(f"the index {index.name} also stands in a limit of its sum", first)
    ranged = index
    if not all(map(is_visibly_nonnegative, (lower,) if head is sympy.Sum else (lower, upper))):
        ranged = Symbol(index.name, real=True)
    elif head is sympy.Sum and not lower.is_positive:
        ranged = Symbol(index.name, nonnegative=True)
    return node(head, body if ranged is index else substitute(body, {index: ranged}), node(Tuple, ranged, lower, upper))


def bound(parser: Parser) -> Expr:
    """The sum or integral that comes next. In a document, one that cannot be opened is opaque."""
    start, tokens, depth, in_bars = parser.at, list(parser.tokens), parser.depth, parser.in_bars
    first = parser.take()
    try:
        return _sum(parser, first) if first.text == r"\sum" else _integral(parser, first)
    except InputError as error:
        if not parser.declarations.in_document or isinstance(error, AmbiguousError | LimitError):
            raise
    parser.tokens, parser.depth, parser.in_bars = tokens, depth, in_bars
    return opaque.taken(parser, start, opaque.after_product(parser, opaque.after_scripts(parser, start + 1)))


def _limit(parser: Parser) -> Expr:
    return parser.argument() if parser.spelling.tex or parser.next.kind == "name" else parser.atom()


def _range(parser: Parser, first: Token) -> tuple[Expr, Expr, Expr | None]:
    """The index and limits under a sum: `j=1`, `j \\ge 1`, `j > k` or `1 \\le j \\le n`."""
    opener = parser.take()
    if opener.kind != "open":
        raise parser.error("this sum has no limits", first, r"write \sum_{j=1}^n")
    sides, signs = [parser.sum()], []
    is_initial = parser.peek(1).text == "["
    while parser.next.kind == "relation":
        signs.append(parser.take().text)
        sides.append(parser.sum())
    parser.close(opener)
    match signs:
        case [r"\in"] if is_initial:  # [n] is {1, ..., n}
            return sides[0], S.One, sides[1]
        case ["="]:
            return sides[0], sides[1], None
        case [">=" | ">" as sign]:
            return sides[0], sides[1] if sign == ">=" else add(sides[1], S.One), S.Infinity
        case ["<=" | "<" as low, "<=" | "<" as high]:
            lower = sides[0] if low == "<=" else add(sides[0], S.One)
            return sides[1], lower, sides[2] if high == "<=" else add(sides[2], S.NegativeOne)
    raise parser.error("the range of this sum is not known", first, r"write \sum_{j=1}^n")


def _sum(parser: Parser, first: Token) -> Expr:
    above = _limit(parser) if parser.accept("^") else None
    if not parser.accept("_"):
        raise parser.error("this sum has no limits", first, r"write \sum_{j=1}^n")
    index, lower, upper = _range(parser, first)
    above = _limit(parser) if above is None and parser.accept("^") else above
    upper = upper if above is None else above
    if upper is None or not index.is_Symbol:
        raise parser.error("a sum needs an index and two limits", first, r"write \sum_{j=1}^n")
    return build(parser, sympy.Sum, parser.product(), index, lower, upper, first)


def _differentials(parser: Parser) -> list[tuple[int, bool]]:
    """Where a `d` stands before a symbol, outside brackets or in a numerator; and whether in a numerator."""
    found: list[tuple[int, bool]] = []
    at, inner_integrals = parser.at, 0
    tokens = parser.tokens
    while tokens[at].kind not in ("relation", "close", ",", "end", "differential"):
        inner_integrals += tokens[at].text == r"\int"
        in_numerator = tokens[at].text == r"\frac" and tokens[at + 1].text == "{"
        position, end = (at + 2, parser.after_group(at + 1) - 1) if in_numerator else (at, at + 1)
        while position < end:
            is_d = tokens[position][:2] == ("name", "d") and tokens[position - 1].kind not in ("^", "_")
            if is_d and tokens[position + 1].kind == "name" and tokens[position + 2].kind != "^":
                found += [(position, in_numerator)] * (inner_integrals == 0)
                inner_integrals = max(inner_integrals - 1, 0)
            position = position + 1 if tokens[position].kind == "bar" else parser.after_group(position)
        at = end + 1 if in_numerator else position
    return found


def _integral(parser: Parser, first: Token) -> Expr:
    limits = {}
    while parser.next.kind in ("_", "^") and parser.next.kind not in limits:
        script = parser.take().kind
        limits[script] = _limit(parser)
    if len(limits) < 2:
        raise parser.error("an integral needs two limits", first, r"write \int_a^b f\,dx")
    start, candidates = parser.at, _differentials(parser)
    if not candidates:
        raise parser.error("this integral has no differential", first, r"end it with \,dx")

    def doubt(candidate: tuple[int, bool]) -> int:
        """`d` may be a dimension too. A differential is set apart, and its variable occurs before it."""
        at, variable = candidate[0], parser.tokens[candidate[0] + 1].text
        before = parser.text[parser.tokens[at - 1].end : parser.tokens[at].end]
        occurs = sum(token.text == variable for token in parser.tokens[start:]) > 1
        return -bool(re.search(r"\\[,;: ]|rm", before)) - 2 * occurs

    at, in_numerator = min(candidates, key=doubt)
    parser.at = at + 1
    index = parser.declarations.symbol(symbols.take_name(parser) or "")
    end, parser.at = parser.at, start
    if in_numerator or at == start:
        alone = parser.tokens[at - 1].text in ("{", "*") or at == start
        parser.tokens[at:end] = [parser.tokens[at]._replace(kind="number", text="1")] * alone
        body = parser.product()
    else:
        parser.tokens[at:end] = [parser.tokens[at]._replace(kind="differential")]
        body = parser.sum()
        if not parser.accept("differential"):
            parser.unexpected()
    return build(parser, sympy.Integral, body, index, limits["_"], limits["^"], first)
