"""Whole inputs: a formula, or chains of relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sympy import Expr, S, Symbol

from boundcalc.derivation import Relation
from boundcalc.errors import AmbiguousError, InputError, Undecided
from boundcalc.syntax import symbols
from boundcalc.syntax.declarations import Declarations
from boundcalc.syntax.orders import OrderTerm, order_relations
from boundcalc.syntax.parser import Parser
from boundcalc.syntax.tokens import Token
from boundcalc.syntax.vocabulary import RELATIONS, SYNONYMS

_NO_DECLARATIONS = Declarations()
_LITTLE_O = "\\ll and \\gg were read as little-o: the ratio of the two sides tends to 0 or to infinity."


@dataclass(frozen=True)
class Reading:
    """An input as it was understood: a formula or relations, and what the user should be told."""

    formula: Expr | None = None
    relations: tuple[Relation, ...] = ()
    parameters: frozenset[Symbol] = frozenset()  # declared by a subscript, as in \lesssim_p
    up_to_logs: frozenset[Relation] = frozenset()  # written with a tilde: never to be refuted as they stand
    notes: tuple[str, ...] = ()
    called: frozenset[str] = frozenset()  # in a formula of a document, the symbols that were used as functions


class _Statement(Parser):
    """statement = chain {"," chain};  chain = formula {"," formula} relation formula {relation formula}"""

    def __init__(self, text: str, declarations: Declarations) -> None:
        super().__init__(text, declarations)
        self.subscripts: set[str] = set()
        self.up_to_logs: set[Relation] = set()

    def whole(self, drop_order: bool) -> Reading:
        first = self.formula()
        if self.next.kind == "end":
            return Reading(
                formula=self._lone(first, drop_order), notes=tuple(self.notes), called=frozenset(self.called)
            )
        relations = list(self._chain(first))
        while self.accept(","):
            relations += self._chain(self.formula())
        if self.next.kind != "end":
            self.unexpected()
        mentioned = {symbol for relation in relations for symbol in relation.symbols} if self.subscripts else set()
        parameters = frozenset(symbol for symbol in mentioned if symbol.name in self.subscripts)
        return Reading(None, tuple(relations), parameters, frozenset(self.up_to_logs), tuple(dict.fromkeys(self.notes)))

    def _lone(self, formula: Expr, drop_order: bool) -> Expr:
        if drop_order and isinstance(formula, OrderTerm) and formula.letter in ("O", "Theta"):
            if formula.hides_logs:
                raise Undecided(f"\\tilde {formula.letter} does not say which logarithms it hides")
            self.notes.append(f"The outer {formula.letter}(...) was dropped.")
            formula = formula.args[0]
        if self.has_order_term and formula.has(OrderTerm):
            raise Undecided("order notation has a meaning only on the right of a relation, as in A = O(B)")
        return formula

    def _chain(self, first: Expr) -> Iterator[Relation]:
        lefts = [first]
        while first.is_Symbol and self.accept(","):  # a, b > 0
            lefts.append(self.formula())
        if self.next.kind != "relation":
            self.unexpected("expected a relation, such as <= or <~" if self.next.kind in ("end", ",") else None)
        while self.next.kind == "relation":
            sign = self.take()
            if sign.text == r"\in" and self.next.text in ("(", "["):
                yield from self._interval(lefts)
                return
            if sign.text in ("<~", ">~", "~~", "<<", ">>") and self.next.kind == "_":
                self._declare(symbols.take_subscript(self))
            right = self.formula()
            for left in lefts:
                has_order_term = self.has_order_term and (left.has(OrderTerm) or right.has(OrderTerm))
                yield from self._of_orders(left, sign, right) if has_order_term else [self._link(left, sign, right)]
            lefts = [right]

    def _declare(self, subscript: str) -> None:
        names = re.findall(r"[A-Za-z]+(?:_\w)?", subscript)
        self.subscripts.update(SYNONYMS.get(name, name) for name in names)

    def _interval(self, members: list[Expr]) -> Iterator[Relation]:
        opener, lower = self.take(), self.formula()
        if not self.accept(","):
            self.unexpected("expected an interval, such as (0, 1]")
        upper = self.formula()
        if self.next.text not in (")", "]"):
            self.unexpected("expected ')' or ']'")
        closer = self.take()
        for member in members:
            if lower is not S.NegativeInfinity:
                yield Relation(lower, "<" if opener.text == "(" else "<=", member)
            if upper is not S.Infinity:
                yield Relation(member, "<" if closer.text == ")" else "<=", upper)

    def _of_orders(self, left: Expr, sign: Token, right: Expr) -> list[Relation]:
        relations, terms = order_relations(left, sign.text, right)
        named = {symbol.name for relation in relations for symbol in relation.symbols}
        for term in terms:
            if term.subscript in ("P", "Pbb", "{\\mathbb P}") or (term.subscript == "p" and "p" not in named):
                raise Undecided(f"{term.letter}_P is a statement about probabilities, which is not checked")
            self._declare(term.subscript)
            if term.hides_logs:
                self.up_to_logs.update(relations)
        return relations

    def _link(self, left: Expr, sign: Token, right: Expr) -> Relation:
        if sign.text == r"\to" and right in (S.Infinity, S.Zero):
            return Relation(left, ">>" if right is S.Infinity else "<<", S.One)
        span = (sign.start, sign.end)
        if sign.text in (r"\sim", r"\approx"):
            message = f"ambiguous: write ~~ (the same order) or = (equal), as {self.typed(sign)} has several meanings"
            raise AmbiguousError(message, self.text, span)
        if sign.text not in RELATIONS:
            hint = "the relations are = != < <= > >= <~ >~ ~~ << >>"
            raise InputError(f"'{self.typed(sign)}' is not a relation between numbers", self.text, span, hint)
        if self.typed(sign) in (r"\ll", r"\gg"):
            self.notes.append(_LITTLE_O)
        return Relation(left, RELATIONS[sign.text], right)


def read(text: str, declarations: Declarations = _NO_DECLARATIONS, *, drop_order: bool = False) -> Reading:
    """Read a formula or relations. With `drop_order`, an outer `O(...)` or `Theta(...)` of a formula is dropped."""
    return _Statement(text, declarations).whole(drop_order)


def parse_formula(text: str, declarations: Declarations = _NO_DECLARATIONS) -> Expr:
    """The unevaluated tree of a formula."""
    formula = read(text, declarations).formula
    if formula is None:
        raise InputError("expected a formula, not a relation", text, (0, len(text)))
    return formula


def parse_relations(text: str, declarations: Declarations = _NO_DECLARATIONS) -> tuple[Relation, ...]:
    """The links of a chain, or of several chains with commas between them."""
    reading = read(text, declarations)
    if reading.formula is not None:
        raise InputError("expected a relation, not a formula", text, (0, len(text)), "write a sign such as <= or <~")
    if reading.up_to_logs:
        raise Undecided("\\tilde O does not say which logarithms it hides")
    return reading.relations


@lru_cache(maxsize=128)
def parse_name(text: str) -> str:
    """The name of one symbol in any spelling: `lambda_1` for `\\lambda_1`."""
    parser = Parser(text, Declarations(names=frozenset({text.strip()})))
    name = symbols.take_name(parser)
    if name is None or parser.next.kind != "end" or name in symbols.CONSTANTS:
        raise InputError("expected the name of a symbol", text, (0, len(text)))
    head, bar, subscript = name.partition("_")
    return SYNONYMS.get(head, head) + bar + subscript
