"""O, o, Omega, omega and Theta: terms that turn an equation into an order relation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import sympy
from sympy import Add, Expr, Function, Mul, S

from boundcalc.derivation import Op, Relation
from boundcalc.errors import Undecided
from boundcalc.syntax.nodes import add, is_visibly_nonnegative, multiply, node, subtract
from boundcalc.syntax.spelling import ORDER_NAME

if TYPE_CHECKING:
    from boundcalc.syntax.parser import Parser

_MEANING: dict[str, Op] = {"O": "<~", "o": "<<", "Omega": ">~", "omega": ">>", "Theta": "~~"}
_DIFFERENT_KINDS = "the order terms on the two sides are of different kinds"
_SIGNS_BEFORE = {"<~": ("<=", "<", "<~"), "<<": ("<=", "<", "<~"), ">~": (">=", ">", ">~"), ">>": (">=", ">", ">~")}


class OrderTerm(Function):  # type: ignore[misc]
    """`O(size)` and its kin. The second argument is the name as typed, such as `Otilde_p`."""

    @property
    def letter(self) -> str:
        return self._part("letter")

    @property
    def hides_logs(self) -> bool:
        return "tilde" in self._part("marks")

    @property
    def subscript(self) -> str:
        return self._part("subscript")

    def _part(self, group: str) -> str:
        match = ORDER_NAME.fullmatch(self.args[1].name)
        return (match and match[group]) or ""


def order_term(parser: Parser, name: str) -> Expr | None:
    """The order term, if that is what the name before this bracket starts."""
    match = ORDER_NAME.fullmatch(name)
    if not match or (match["subscript"] and match["letter"] not in "Oo" and match["subscript"].isdigit()):
        return None
    parser.has_order_term = True
    return node(OrderTerm, parser.group(), sympy.core.symbol.Str(name))


def _terms(side: Expr) -> Iterator[Expr]:
    """The terms of a side, with `x*(1 + o(1))` multiplied out."""
    for term in Add.make_args(side):
        factors = Mul.make_args(term)
        holders = [factor for factor in factors if factor.has(OrderTerm)]
        if len(holders) == 1 and isinstance(holders[0], Add):
            others = [factor for factor in factors if factor is not holders[0]]
            yield from (multiply(*others, *Mul.make_args(part)) for part in _terms(holders[0]))
        else:
            yield term


def _split(side: Expr) -> tuple[Expr, list[OrderTerm], bool]:
    """A side as its ordinary part, the order terms added to it, and whether one of those is subtracted."""
    ordinary, terms, subtracted = [], [], False
    for term in _terms(side):
        factors = Mul.make_args(term)
        inner = [factor for factor in factors if isinstance(factor, OrderTerm)]
        others = [factor for factor in factors if not isinstance(factor, OrderTerm)]
        if len(inner) > 1 or any(part.has(OrderTerm) for part in (*others, *(found.args[0] for found in inner))):
            raise Undecided("order notation is understood only as a whole side, or as a term added to one")
        if not inner:
            ordinary.append(term)
            continue
        subtracted |= sum(other.is_Rational and other.p < 0 for other in others) % 2 == 1
        others = [abs(other) if other.is_Rational else other for other in others]
        is_signed = inner[0].letter not in ("O", "o")
        scaled = multiply(*(others if is_signed else map(_size, others)), inner[0].args[0])
        terms.append(node(OrderTerm, scaled, inner[0].args[1]))
    return add(*ordinary) if ordinary else S.Zero, terms, subtracted


def _size(formula: Expr) -> Expr:
    return formula if is_visibly_nonnegative(formula) else node(sympy.Abs, formula)


def _excess(formula: Expr, bound: Expr) -> Expr:
    return node(sympy.Max, subtract(formula, bound), S.Zero)


def order_relations(left: Expr, sign: str, right: Expr) -> tuple[list[Relation], list[OrderTerm]]:
    """What `left = ... O(...)` says, read from left to right; and its order terms."""
    (start, before, is_flipped), (main, terms, subtracted) = _split(left), _split(right)
    letters = {term.letter for term in terms}
    if len(letters) != 1 or (len(terms) > 1 and not letters <= {"O", "o"}):
        raise Undecided("order notation reads from left to right, with one kind of term on the right")
    op = _MEANING[terms[0].letter]
    size = add(*(term.args[0] for term in terms))
    if subtracted and not before and sign in (">=", ">") and op in ("<~", "<<"):  # A >= 1 - o(1)
        return [Relation(_excess(main, start), op, size)], terms
    if sign not in ("=", r"\in", *_SIGNS_BEFORE.get(op, ("~~",))):
        raise Undecided(f"'{sign}' before {terms[0].letter}(...) has no agreed meaning")
    if op in ("<~", "<<"):
        one_sided = main is not S.Zero and sign not in ("=", r"\in")
        gap = _excess(start, main) if one_sided else _size(subtract(start, main))
        if before and one_sided and start != main and [(t.letter, t.args[0]) for t in before] != [(*letters, size)]:
            raise Undecided("an inequality with order terms on both sides is read only if they are the same")
        signed = [term.args[0] for term in before if term.letter == "Theta"]
        if one_sided and signed and (is_flipped or not all(map(is_visibly_nonnegative, signed))):
            raise Undecided(f"'{sign}' after a Theta(...) that may be negative has no agreed meaning")
        return _absorbed([] if before and start == main else [gap], before, op, size), [*before, *terms]
    if subtracted and sign != "=":
        raise Undecided(f"'{sign}' before a subtracted {terms[0].letter}(...) has no agreed meaning")
    if not before:
        return [Relation(subtract(main, start) if subtracted else subtract(start, main), op, size)], terms
    letter = before[0].letter
    is_covered = letter == "Theta" or (letter in ("Omega", "omega") and op != "~~")
    if not (is_covered and start == main == 0 and len(before) == 1 and is_flipped == subtracted):
        raise Undecided(_DIFFERENT_KINDS)
    return [Relation(before[0].args[0], ">~" if letter == "omega" else op, size)], [*before, *terms]


def _absorbed(gap: list[Expr], before: list[OrderTerm], op: Op, size: Expr) -> list[Relation]:
    """`O(a) = O(b)`: whatever the left side stands for, the right side covers it. For `o(a)`, `a <~ b` is enough."""
    if any(term.letter not in ("O", "o", "Theta") for term in before):
        raise Undecided(_DIFFERENT_KINDS)
    parts: dict[Op, list[Expr]] = {op: gap}
    for term in before:
        parts.setdefault("<~" if term.letter == "o" else op, []).append(_size(term.args[0]))
    links = [Relation(add(*sizes), own, size) for own, sizes in parts.items() if sizes]
    return [link for link in links if link != Relation(_size(size), "<~", size)] or links
