"""Formulas as graphs, and their values and truth along a path."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import sympy
from gmpy2 import mpq
from sympy import Expr, Symbol

from boundcalc.derivation import Op, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel import constants, scalars
from boundcalc.kernel.asymptotics import series
from boundcalc.kernel.asymptotics.numbers import Undefined, Unknown, Unsigned
from boundcalc.kernel.asymptotics.series import Care, Series

CARES = (Care(2, False), Care(6, False), Care(4, True), Care(12, True))  # each is tried when the last cannot tell

_OPERATIONS: dict[str, Callable[[Sequence[Series], Care], Series]] = {
    "Add": series.add,
    "Mul": series.multiply,
    "Max": series.maximum,
    "Min": lambda x, care: -series.maximum([-part for part in x], care),
    "Abs": lambda x, care: series.maximum([x[0], -x[0]], care),
    "Pow": lambda x, care: series.power(x[0], x[1], care),
    "log": lambda x, care: series.log(x[0], care),
    "exp": lambda x, care: series.exp(x[0], care),
    "floor": lambda x, care: series.floor(x[0], care),
    "ceiling": lambda x, care: -series.floor(-x[0], care),
    "factorial": lambda x, care: series.factorial(x[0], care),
    "binomial": lambda x, care: series.binomial(x[0], x[1], care),
}
_symbols = attrgetter("symbols")
_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), "!=": (-1, 1)}


class Node:
    """A subformula: a symbol, a number, or an operation named as in SymPy. Equal ones are one object."""

    __slots__ = ("args", "kind", "symbols", "value")

    def __init__(self, kind: str, args: tuple[Node, ...] = (), value: Series | None = None) -> None:
        self.kind = kind
        self.args = args
        self.value = value
        self.symbols: frozenset[Node] = frozenset([self] if kind == "Symbol" else ()).union(*map(_symbols, args))


class Link(NamedTuple):
    """A relation between nodes, with the side that is claimed smaller on the left."""

    left: Node
    op: Op
    right: Node

    @property
    def symbols(self) -> frozenset[Node]:
        return self.left.symbols | self.right.symbols


class Graph:
    """Translates formulas, with some symbols replaced by their definitions.

    A symbol in `whole` is the ceiling of a free one, so every path gives it whole values.
    """

    def __init__(self, definitions: Mapping[Symbol, Expr], whole: Container[Symbol]) -> None:
        self.definitions = definitions
        self.whole = whole
        self.symbols: dict[Node, Symbol] = {}  # the free ones, in order of appearance
        self._nodes: dict[Expr, Node] = {}

    @property
    def rounds(self) -> bool:
        return any(node.kind in ("floor", "ceiling") for node in self._nodes.values())

    def node(self, formula: Expr) -> Node:
        if (node := self._nodes.get(formula)) is None:
            node = self._nodes[formula] = self._translate(formula)
        return node

    def links(self, relation: Relation) -> list[Link]:
        relation = relation.mirrored() if relation.op[0] == ">" else relation
        left, right = self.node(relation.left), self.node(relation.right)
        if relation.op == "~~":
            return [Link(left, "<~", right), Link(right, "<~", left)]
        return [Link(left, relation.op, right)]

    def _translate(self, formula: Expr) -> Node:
        if self.definitions and formula in self.definitions:
            return self.node(self.definitions[formula])
        if formula.is_Symbol:
            node = Node("Symbol")
            self.symbols[node] = formula
            return Node("ceiling", (node,)) if self.whole and formula in self.whole else node
        if formula.is_Rational:
            return Node("Number", value=series.constant(mpq(formula.p, formula.q)))
        if formula is sympy.E or formula is sympy.pi:
            return Node(
                "Number", value=series.constant(constants.PI if formula is sympy.pi else constants.exp(scalars.ONE))
            )
        kind = type(formula).__name__
        if kind not in _OPERATIONS or formula.func is not getattr(sympy, kind):
            raise Undecided(f"nothing is known about {kind} in a claim")
        if kind == "Pow" and formula.base is sympy.E:
            return Node("exp", (self.node(formula.exp),))
        return Node(kind, tuple(map(self.node, formula.args)))


class Path:
    """A series for each symbol. What it reports holds for all large t."""

    def __init__(self, values: Mapping[Node, Series], cares: Sequence[Care] = CARES) -> None:
        self.values = values
        self._known: dict[Care, dict[Node, Series]] = {care: {} for care in cares}
        self._is_exact = cares[0].exact
        self._signed: dict[tuple[Node, Node | None, bool], Series] = {}
        self._truths: dict[Link, bool] = {}

    def moved(self, symbol: Node, value: Series) -> Path:
        path = Path({**self.values, symbol: value}, list(self._known))
        for care, known in self._known.items():
            path._known[care].update(item for item in known.items() if symbol not in item[0].symbols)
        path._truths = {link: truth for link, truth in self._truths.items() if symbol not in link.symbols}
        return path

    def value(self, node: Node, minus: Node | None = None, *, exact: bool = False) -> Series:
        """An expansion of a formula or of a difference, long enough to show its sign. Raises Undecided."""
        if (found := self._signed.get((node, minus, exact))) is None:
            found = self._signed[node, minus, exact] = self._shortest(node, minus, exact)
        return found

    def _shortest(self, node: Node, minus: Node | None, exact: bool) -> Series:
        for care in self._known:
            if (exact and not care.exact) or (care is CARES[-1] and not self._is_plain()):
                continue
            try:
                result = self._expand(node, care)
                if minus is not None:
                    result = series.ZERO if minus is node else series.subtract(result, self._expand(minus, care), care)
                _ = result.sign
                return result.enclosed() if care.exact and not (exact or self._is_exact) else result
            except (Undefined, Unsigned):
                raise
            except Undecided:
                continue
        raise Unknown

    def _is_plain(self) -> bool:
        """Whether each symbol is a multiple of a power of t. On other paths the longest expansions cost too much."""
        scales = [[scale for scale, _ in value.terms] for value in self.values.values()]
        return all(len(own) <= 1 and not any(s.exponent or any(s.powers[1:]) for s in own) for own in scales)

    def meets(self, link: Link) -> bool:
        """True only if the link certainly holds, with no negative side if it is about orders."""
        if link not in self._truths:
            try:
                self._truths[link] = self.decide(link)
            except Undecided:
                self._truths[link] = False
        return self._truths[link]

    def decide(self, link: Link) -> bool:
        """Whether the link holds. Raises Undecided."""
        if link.op in _SIGNS:
            return self.value(link.left, link.right).sign in _SIGNS[link.op]
        small, large = self.value(link.left), self.value(link.right)
        if small.sign < 0 or large.sign < 0:
            return False
        if small.size is None or large.size is None:
            return small.size is None and (link.op == "<~" or large.size is not None)
        return small.size < large.size if link.op == "<<" else not large.size < small.size

    def _expand(self, node: Node, care: Care) -> Series:
        known = self._known[care]
        if (value := known.get(node)) is None:
            if node.args:
                value = _OPERATIONS[node.kind]([self._expand(arg, care) for arg in node.args], care)
            else:
                value = node.value or self.values[node]
                value = value if care.exact else value.enclosed()
            known[node] = value
        return value
