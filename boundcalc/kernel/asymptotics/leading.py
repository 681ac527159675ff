"""Claims in one variable that tends to a limit. The leading terms of the user's own formulas decide them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sympy import Expr, S, Symbol

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics import numbers, series
from boundcalc.kernel.asymptotics.path import Graph, Path
from boundcalc.kernel.asymptotics.scale import ITERATED, UNIT, Scale, Term
from boundcalc.kernel.asymptotics.series import Care, Series
from boundcalc.kernel.region import Region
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


def sole_variable(relation: Relation, context: Context) -> tuple[Symbol, Series] | None:
    """The relation's variable with its path, if it has just one, which is positive and tends to a limit."""
    if len(variables := relation.symbols - context.parameters) == 1:
        limits = filter(None, map(limit_in, context.assumptions))
        return next((limit for limit in limits if limit[0] in variables and limit[0].is_positive), None)
    return None


class Expansion:
    """A relation whose one variable is t or 1/t, for real t, throughout a region of the parameters."""

    def __init__(self, relation: Relation, context: Context, region: Region) -> None:
        """Raises Undecided if the relation is of another kind."""
        if (limit := sole_variable(relation, context)) is None:
            raise Undecided("the claim is not about one variable that tends to a limit")
        self.relation, self.variable, self.grows = relation, limit[0], limit[1] is GROWING
        self._region, self._graph = region, Graph({}, ())
        self._links = self._graph.links(relation)
        values = {
            node: limit[1] if s == self.variable else series.constant(to_term(s, context.parameters).offset)
            for node, s in self._graph.symbols.items()
        }
        self._path = Path(values, CARES)

    def proof(self) -> Leading | None:
        """None if the relation fails along every sequence. Raises Undecided if it is faulty, or cannot be told."""
        compared = self.compared()
        with numbers.signs_in(self._region):
            if self.relation.is_order and min(side.sign for side in compared) < 0:
                raise Undecided("a side is negative")
            holds = all(map(self._path.decide, self._links))
        return Leading(tuple([_as_data(value.terms[:1]) for value in compared])) if holds else None

    def compared(self) -> list[Series]:
        """The sides of an order relation, or the difference in an exact one."""
        left, right = self._graph.node(self.relation.left), self._graph.node(self.relation.right)
        with numbers.signs_in(self._region):
            value = self._path.value
            return [value(left), value(right)] if self.relation.is_order else [value(left, right)]

    def of(self, formula: Expr, cares: Sequence[Care] = CARES) -> Series:
        with numbers.signs_in(self._region):
            return Path(self._path.values, cares).value(self._graph.node(formula))

    def outgrows(self, a: Scale, b: Scale) -> bool:
        with numbers.signs_in(self._region):
            return b < a


def _as_data(terms: tuple[Term, ...]) -> tuple[Any, ...]:
    return tuple([(weight, scale.powers, _as_data(scale.exponent)) for scale, weight in terms])
