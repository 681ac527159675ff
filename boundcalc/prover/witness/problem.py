"""What a witness must meet, with the equalities among the assumptions solved for one symbol each."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import sympy
from sympy import Add, Expr, Mul, Pow, S, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.kernel.asymptotics.leading import limit_in
from boundcalc.kernel.asymptotics.path import Graph, Link, Node, Path
from boundcalc.kernel.asymptotics.series import Series


class Problem:
    """`goal` must hold under `context`. Every symbol in `symbols` gets a value too, and those in `whole` whole ones."""

    def __init__(
        self,
        goal: Sequence[Relation],
        context: Context,
        symbols: Iterable[Symbol],
        whole: Collection[Symbol],
        definitions: Mapping[Symbol, Expr] | None = None,
    ) -> None:
        assumptions = sorted(context.assumptions, key=_shape)
        sides = [side for relation in (*goal, *assumptions) for side in (relation.left, relation.right)]
        found = (symbol for side in sides for symbol in _occurrences(side, {}))
        self.symbols = list(dict.fromkeys([*found, *sorted(symbols, key=str)]))
        self.parameters = context.parameters
        self._definitions = dict(definitions or {})
        self._whole = {symbol for symbol in self.symbols if symbol in whole or symbol.is_integer}
        self._limits = dict(filter(None, map(limit_in, assumptions)))
        conditions = [kept for relation in assumptions for kept in self._eliminate(relation)]
        conditions += [
            Relation(S.Zero, "<" if s.is_positive else "<=", s) for s in self._definitions if s.is_nonnegative
        ]

        self.graph = Graph(self._definitions, self._whole)
        for symbol in self.symbols:
            self.graph.node(symbol)
        self.goal = [link for relation in goal for link in self.graph.links(relation)]
        self.assumptions = [link for relation in conditions for link in self.graph.links(relation)]
        self.free = list(self.graph.symbols)
        self.fixed = frozenset(node for node, symbol in self.graph.symbols.items() if symbol in context.parameters)
        self.limited = {node: self._limits[s] for node, s in self.graph.symbols.items() if s in self._limits}
        self._free_in: dict[Node | Link, list[Node]] = {}

    @property
    def is_forced(self) -> bool:
        """Whether its one symbol tends to a limit and nothing is rounded, so that all paths behave alike."""
        return len(self.free) == len(self.limited) == 1 and not self.graph.rounds

    def is_witness(self, path: Path) -> bool:
        in_range = all(self.admits(node, value) for node, value in path.values.items())
        return in_range and all(map(path.meets, self.goal)) and all(map(path.meets, self.assumptions))

    def admits(self, node: Node, value: Series) -> bool:
        """Whether the value is in the symbol's own range, and constant if the symbol is a parameter."""
        symbol = self.graph.symbols[node]
        if node in self.fixed and value.number is None:
            return False
        return value.sign >= (1 if symbol.is_positive else 0 if symbol.is_nonnegative else -1)

    def free_in(self, part: Node | Link) -> list[Node]:
        if part not in self._free_in:
            self._free_in[part] = [node for node in self.free if node in part.symbols]
        return self._free_in[part]

    def _eliminate(self, relation: Relation) -> list[Relation]:
        """Turn an equality into a definition if one of its symbols can be isolated. Returns what is left to check."""
        if (finite := bounded_side(relation)) is not None:
            return [Relation(finite, "=", finite)]
        if relation.op != "=":
            return [relation]
        occurring = [s for side in (relation.left, relation.right) for s in _occurrences(side, self._definitions)]
        constant = self.parameters.issuperset(occurring)
        options = [
            (symbol, *solved)
            for symbol in occurring
            if occurring.count(symbol) == 1 and symbol not in self._whole and (symbol in self.parameters) == constant
            for side in (relation, relation.mirrored())
            if (solved := _isolate(symbol, side.left, side.right))
        ]
        if not options:
            return [relation]
        symbol, value, conditions = min(options, key=lambda o: (o[0] in self._limits, len(_shape_of(o[1]))))
        self._definitions[symbol] = value
        # The equality now holds wherever its sides are defined.
        return [*conditions, *(Relation(side, "=", side) for side in (relation.left, relation.right))]


def bounded_side(relation: Relation) -> Expr | None:
    """The x of `x < oo`, which says only that x has a value."""
    if relation.right is S.Infinity and relation.op in ("<", "<="):
        return relation.left
    return relation.right if relation.left is S.Infinity and relation.op in (">", ">=") else None


def _isolate(symbol: Symbol, side: Expr, value: Expr) -> tuple[Expr, list[Relation]] | None:
    """The symbol's value where side = value, and the conditions for that."""
    if symbol not in side.free_symbols:
        return None
    conditions = []
    while side != symbol:
        inner = next(arg for arg in side.args if symbol in arg.free_symbols)
        others = [arg for arg in side.args if arg is not inner]
        if side.is_Add:
            value = Add(value, *(Mul(-1, other, evaluate=False) for other in others), evaluate=False)
        elif side.is_Mul:
            value = Mul(value, *map(_reciprocal, others), evaluate=False)
        elif side.is_Pow and inner is side.base:
            conditions.append(Relation(S.Zero, "<", value))
            value = Pow(value, _reciprocal(side.exp), evaluate=False)
        elif side.is_Pow:
            value = Mul(
                sympy.log(value, evaluate=False), _reciprocal(sympy.log(side.base, evaluate=False)), evaluate=False
            )
        elif side.func in (sympy.log, sympy.exp):
            value = side.inverse()(value, evaluate=False)
        else:
            return None
        side = inner
    return value, conditions


def _reciprocal(formula: Expr) -> Expr:
    return Pow(formula, -1, evaluate=False)


def _occurrences(formula: Expr, definitions: dict[Symbol, Expr]) -> Iterator[Symbol]:
    if formula in definitions:
        yield from _occurrences(definitions[formula], definitions)
    elif formula.is_Symbol:
        yield formula
    for arg in formula.args:
        yield from _occurrences(arg, definitions)


def _shape(relation: Relation) -> tuple[list[str], str, list[str]]:
    """A sort key, so that the order of the assumptions is of no account. Names only break ties."""
    sides = (relation.left, relation.right)
    names = [symbol.name for side in sides for symbol in _occurrences(side, {})]
    return _shape_of(relation.left) + _shape_of(relation.right), relation.op, names


def _shape_of(formula: Expr) -> list[str]:
    head = f"{formula.p}/{formula.q}" if formula.is_Rational else type(formula).__name__
    return [head, *(part for arg in formula.args for part in _shape_of(arg))]
