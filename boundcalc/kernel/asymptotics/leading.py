"""Claims in one variable that tends to a limit. The leading terms of the user's own formulas decide them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from sympy import Add, Expr, S, Symbol, ceiling, floor

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics import numbers, series
from boundcalc.kernel.asymptotics.path import Graph, Path
from boundcalc.kernel.asymptotics.scale import ITERATED, UNIT, Scale, Term
from boundcalc.kernel.asymptotics.series import Care, Series
from boundcalc.kernel.axioms import Condition
from boundcalc.kernel.order.claim import premises
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import ONE
from boundcalc.kernel.signs import NONPOSITIVE
from boundcalc.kernel.translate import to_term

CARES = tuple(Care(terms, exact=True, whole_t=False) for terms in (2, 4, 7))
GROWING, SHRINKING = series.monomial(ITERATED[0]), series.monomial(UNIT / ITERATED[0])


class Leading(NamedTuple):
    """The leading terms of the sides of an order relation, or that of the difference in an exact one."""

    terms: tuple[Any, ...]


def limit_in(relation: Relation) -> tuple[Symbol, Series] | None:
    """For `x >> 1` or `x << 1`, the plainest path of x."""
    if relation.op in ("<<", ">>"):
        relation = relation if relation.left.is_Symbol else relation.mirrored()
        if relation.left.is_Symbol and relation.right is S.One:
            return relation.left, GROWING if relation.op == ">>" else SHRINKING
    return None


def settled(relation: Relation, context: Context) -> Iterator[tuple[Expansion, Leading | None]]:
    """The expansions that settle the relation, each with its proof, or with None if the relation always fails."""
    with suppress(Undecided):  # a function that has no expansion
        for expansion in _expansions(relation, context):
            with suppress(Undecided):
                yield expansion, expansion.proof()


def _expansions(relation: Relation, context: Context) -> Iterator[Expansion]:
    """The ways to expand a relation whose one variable is positive and tends to a limit; none for any other."""
    variables = relation.symbols - context.parameters
    limits = filter(None, map(limit_in, context.assumptions)) if len(variables) == 1 else ()
    if not (limit := next((limit for limit in limits if limit[0] in variables and limit[0].is_positive), None)):
        return
    conditions = premises(context).conditions
    yield Expansion(relation, limit, context.parameters, conditions, {})
    # A floor is its argument less a share in [0, 1]. Each sign is then decided on a compact range, over which the
    # coefficients are continuous. So the error terms are uniform, and the share may vary with t.
    rounded = dict.fromkeys(p for p in relation.parts if p.func in (floor, ceiling) and limit[0] in p.free_symbols)
    taken = {symbol.name for symbol in relation.symbols | context.parameters}
    names = (name for i in count(1) if (name := f"theta_{i}") not in taken)
    if shares := {part: Symbol(next(names), nonnegative=True) for part in rounded}:
        parameters = context.parameters.union(shares.values())
        conditions += tuple((to_term(share, parameters).offset - ONE, NONPOSITIVE) for share in shares.values())
        yield Expansion(relation, limit, parameters, conditions, shares)


class Expansion:
    """A relation whose one variable is t or 1/t, for real t, under some conditions on the parameters."""

    def __init__(
        self,
        relation: Relation,
        limit: tuple[Symbol, Series],
        parameters: frozenset[Symbol],
        conditions: Iterable[Condition],
        shares: Mapping[Expr, Symbol],
    ) -> None:
        """`shares` name what each floor takes away, and what each ceiling adds."""
        self.relation, self.variable, self.grows = relation, limit[0], limit[1] is GROWING
        self.region = Region(conditions, thorough=False)
        self.unrounded = {
            part: Add(part.args[0], -share if part.func is floor else share, evaluate=False)
            for part, share in shares.items()
        }
        self._graph = Graph(self.unrounded, ())
        self._links = self._graph.links(relation)
        values = {
            node: limit[1] if s == self.variable else series.constant(to_term(s, parameters).offset)
            for node, s in self._graph.symbols.items()
        }
        self._path = Path(values, CARES)

    def proof(self) -> Leading | None:
        """None if the relation fails along every sequence. Raises Undecided if it is faulty, or cannot be told."""
        compared = self.compared()
        with numbers.signs_in(self.region):
            if self.relation.is_order and min(side.sign for side in compared) < 0:
                raise Undecided("a side is negative")
            holds = all(map(self._path.decide, self._links))
        return Leading(tuple([_as_data(value.terms[:1]) for value in compared])) if holds else None

    def compared(self) -> list[Series]:
        """The sides of an order relation, or the difference in an exact one."""
        left, right = self._graph.node(self.relation.left), self._graph.node(self.relation.right)
        with numbers.signs_in(self.region):
            value = self._path.value
            return [value(left), value(right)] if self.relation.is_order else [value(left, right)]

    def of(self, formula: Expr, cares: Sequence[Care] = CARES) -> Series:
        with numbers.signs_in(self.region):
            return Path(self._path.values, cares).value(self._graph.node(formula))

    def outgrows(self, a: Scale, b: Scale) -> bool:
        with numbers.signs_in(self.region):
            return b < a


def _as_data(terms: tuple[Term, ...]) -> tuple[Any, ...]:
    return tuple([(weight, scale.powers, _as_data(scale.exponent)) for scale, weight in terms])
