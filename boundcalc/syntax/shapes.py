"""How a person lays out a sum, a quotient or a list of conditions. Both printers follow it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sympy import Add, Expr, Integer, Mul, Pow, Rational, S

from boundcalc.derivation import Relation
from boundcalc.syntax.nodes import node


class Quotient(NamedTuple):
    negative: bool
    top: list[Expr]
    bottom: list[Expr]


def _factors(formula: Expr) -> Iterator[Expr]:
    for factor in Mul.make_args(formula):
        yield from _factors(factor) if isinstance(factor, Mul) else (factor,)


def quotient(formula: Expr) -> Quotient:
    """A product as its sign, and the factors above and below the bar."""
    negative, top, numbers = False, [], []
    bottom: list[Expr] = []
    factors = list(_factors(formula))
    for factor in factors:
        if isinstance(factor, Rational):
            negative ^= factor.p < 0
            top += [Integer(abs(factor.p))] * (abs(factor.p) != 1)
            numbers += [Integer(factor.q)] * (factor.q != 1)
        elif factor is S.NegativeInfinity:
            negative = not negative
            top.append(S.Infinity)
        elif isinstance(factor, Pow) and _goes_below(factor.exp, alone=len(factors) == 1):
            lowered = factor.base if factor.exp is S.NegativeOne else node(Pow, factor.base, -factor.exp)
            is_product = isinstance(lowered, Mul) and not any(_is_signed_or_inverted(f) for f in _factors(lowered))
            bottom += _factors(lowered) if is_product else (lowered,)
        else:
            top.append(factor)
    return Quotient(negative, top, numbers + bottom)


def _goes_below(exponent: Expr, alone: bool) -> bool:
    """`1/n^2` and `d/n^(2/3)`, but `n^(-2/3)`."""
    return isinstance(exponent, Rational) and exponent.p < 0 and (not alone or exponent.q == 1 or exponent == -S.Half)


def _is_signed_or_inverted(factor: Expr) -> bool:
    if isinstance(factor, Rational):
        return bool(factor.p < 0 or factor.q != 1)
    return isinstance(factor, Pow) and _goes_below(factor.exp, alone=False)


def is_quotient(formula: Expr) -> bool:
    """Whether it is written with a sign, a star or a bar."""
    if isinstance(formula, Pow):
        return _goes_below(formula.exp, alone=True)
    return isinstance(formula, Mul) or formula is S.NegativeInfinity or _is_signed_or_inverted(formula)


def terms(formula: Add) -> list[Quotient]:
    """The terms of a sum, a positive one first: `p - 1`, not `-1 + p`."""
    found = [quotient(term) for term in formula.args]
    first = next((position for position, term in enumerate(found) if not term.negative), 0)
    return [found[first], *found[:first], *found[first + 1 :]]


def chains(relations: Iterable[Relation]) -> list[tuple[Relation, ...]]:
    """Conditions joined where they share a side: `w > 0` and `w < 2` become `0 < w < 2`."""

    def rising(relation: Relation) -> Relation:
        return relation.mirrored() if relation.op.startswith(">") else relation

    joined: list[tuple[Relation, ...]] = []
    for relation in dict.fromkeys(relations):
        link = rising(relation)
        for position, chain in enumerate(joined):
            links = tuple(map(rising, chain))
            if not (link.op.startswith("<") and links[0].op.startswith("<")):
                continue
            if links[-1].right == link.left and link.left.free_symbols:
                joined[position] = (*links, link)
                break
            if link.right == links[0].left and link.right.free_symbols:
                joined[position] = (link, *links)
                break
        else:
            turned = relation.right.free_symbols and not relation.left.free_symbols
            joined.append((relation.mirrored() if turned else relation,))
    return joined
