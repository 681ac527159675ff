"""Unnamed constants: `C`, `c`, `C_1`. Each occurrence may have a value of its own."""

import re
from collections.abc import Iterator
from itertools import count

import sympy
from sympy import Add, Expr, Integer, Mul, Pow, Rational, S, Symbol

from boundcalc.derivation import Relation
from boundcalc.syntax import substitute
from boundcalc.syntax.nodes import add, node, subtract

_NAME = re.compile(r"[Cc](?:prime|tilde|bar)*(?:\d+|_(?!(?:[nijkt]|\{.*[-+].*\})$).+)?")
_LARGE = Integer(1000)


def constants(formula: Expr | Relation) -> frozenset[Symbol]:
    """Beside `a` and `b`, a `c` is a number like them."""
    symbols = formula.symbols if isinstance(formula, Relation) else formula.free_symbols
    ordinary = "c" if {"a", "b"} <= {symbol.name for symbol in symbols} else ""
    return frozenset(s for s in symbols if _NAME.fullmatch(s.name) and s.name != ordinary and s.is_positive)


def _renamed(constant: Symbol, mark: str) -> Symbol:
    return Symbol(f"{constant.name[0]}_{{{constant.name[1:].strip('_{}')}{mark}}}", positive=True)


def own(premise: Relation, line: int) -> Relation:
    """The premise with constants that no other line shares."""
    renamed = {constant: _renamed(constant, f"({line})") for constant in constants(premise)}
    return premise.map(lambda side: substitute(side, renamed))


def separated(claim: Relation) -> Relation:
    """The claim with another constant at each occurrence."""
    unnamed, numbers = constants(claim), count(1)

    def separate(formula: Expr) -> Expr:
        if formula in unnamed:
            return _renamed(formula, f"[{next(numbers)}]")
        return node(formula.func, *map(separate, formula.args)) if formula.args else formula

    return claim.map(separate) if unnamed else claim


def _scales(formula: Expr, unnamed: frozenset[Symbol]) -> bool:
    """Whether the constants can make it any multiple of itself."""
    if isinstance(formula, Pow):
        return bool(formula.exp.is_Rational and formula.exp != 0) and _scales(formula.base, unnamed)
    if isinstance(formula, Mul):
        holders = [factor for factor in formula.args if not unnamed.isdisjoint(factor.free_symbols)]
        return any(factor in unnamed for factor in holders) or (len(holders) == 1 and _scales(holders[0], unnamed))
    if isinstance(formula, Add | sympy.Min | sympy.Max):
        return all(_scales(argument, unnamed) for argument in formula.args)
    return formula in unnamed


def sufficient(claim: Relation, opens_chain: bool) -> Iterator[Relation]:
    """Claims of which each shows that some choice of the constants on the right works, whatever those on the left are.

    At the start of a chain, a small `c` on the left is ours to choose too, as in `c*n <= ...`.
    """
    yield claim
    chosen = constants(claim) & claim.right.free_symbols
    if not chosen and opens_chain and claim.op in ("<", "<=") and all(c.name[0] == "c" for c in constants(claim)):
        claim, chosen = claim.mirrored(), constants(claim)
    if not chosen or claim.is_order or claim.op == "!=":
        return

    def at(value: Expr, formula: Expr) -> Expr:
        return substitute(formula, dict.fromkeys(chosen, value))

    terms = Add.make_args(claim.right)
    scaled = [term for term in terms if _scales(term, chosen)]
    rest = [at(S.One, term) for term in terms if term not in scaled]
    if scaled and claim.op in ("<", "<="):
        excess = node(sympy.Max, subtract(claim.left, add(*rest)), S.Zero) if rest else claim.left
        yield Relation(excess, "<~", at(S.One, add(*scaled)))
    elif scaled and not rest and claim.op in (">", ">="):
        yield Relation(claim.left, ">~", at(S.One, claim.right))
    for large in (S.One, _LARGE):
        values = {constant: large if constant.name[0] == "C" else Rational(1, large) for constant in chosen}
        yield Relation(claim.left, claim.op, substitute(claim.right, values))
