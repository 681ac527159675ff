"""Relations without sums and integrals that imply a given relation, or follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import sympy
from sympy import Expr, Integral, S, Sum

from boundcalc import prover
from boundcalc.calculus.closure import close
from boundcalc.calculus.enclosures.bounds import Method, enclosures
from boundcalc.calculus.enclosures.enclosure import Enclosure
from boundcalc.derivation import Context, Op, Regime, Relation, Step
from boundcalc.errors import Undecided
from boundcalc.prover.witness.problem import bounded_side
from boundcalc.syntax import nodes

FALSE = Relation(S.One, "<=", S.Zero)

Bounds = tuple[Expr | None, Expr | None]  # from below and from above, where known


@dataclass(frozen=True)
class StandIn:
    """Where `when` holds, `stronger` implies the relation and the relation implies `weaker`. None is not known."""

    stronger: tuple[Relation, ...] | None
    weaker: tuple[Relation, ...] | None
    when: tuple[Relation, ...] = ()
    steps: tuple[Step, ...] = ()


def has_totals(*relations: Relation) -> bool:
    """Whether there is a sum, an integral, or a claim that something is finite."""
    return any(_mentions_total(relation) or bounded_side(relation) is not None for relation in relations)


def _mentions_total(relation: Relation) -> bool:
    return not {Sum, Integral}.isdisjoint(map(type, relation.parts))


def outermost_totals(relation: Relation) -> Iterator[Sum | Integral]:
    pending = [relation.right, relation.left] if _mentions_total(relation) else []
    while pending:
        if isinstance(formula := pending.pop(), Sum | Integral):
            yield formula
        else:
            pending += formula.args


def stand_ins(relation: Relation, context: Context) -> list[StandIn]:
    if not has_totals(relation):
        return [StandIn((relation,), (relation,))]
    relation = relation.mirrored() if relation.op[0] == ">" else relation
    if (finite := bounded_side(relation)) is not None:
        return list(_by_convergence(finite, context))
    return _by_remainder(relation, context) or list((_by_order if relation.is_order else _by_bounds)(relation, context))


def sharper_stand_ins(relation: Relation, context: Context, method: Method) -> list[StandIn]:
    relation = relation.mirrored() if relation.op[0] == ">" else relation
    is_exact = not relation.is_order and bounded_side(relation) is None
    if not (is_exact and any(_by_method(total, context, method) for total in outermost_totals(relation))):
        raise Undecided("the method suits no sum or integral of the claim")
    return list(_by_bounds(relation, context, method))


def _by_method(total: Sum | Integral, context: Context, method: Method | None) -> tuple[Enclosure, ...]:
    """None at all, unless the method gives a bound in some regime."""
    found = enclosures(total, context, method) if method else ()
    return found if any(part.steps for part in found) else ()


def _closed(side: Expr, context: Context) -> tuple[Regime, ...]:
    return close(side, context) if side.has(Sum, Integral) else (Regime(value=side),)


def _by_convergence(side: Expr, context: Context) -> Iterator[StandIn]:
    for regime in _closed(side, context):
        defined = finite_link(regime.value, "=", regime.value)
        yield StandIn(defined, (FALSE,) if regime.value is S.Infinity else defined, regime.when, tuple(regime.steps))


def _by_order(relation: Relation, context: Context) -> Iterator[StandIn]:
    for left in _closed(relation.left, context):
        for right in _closed(relation.right, context.assuming(*left.when)):
            small, large, when, steps = left.value, right.value, left.when + right.when, (*left.steps, *right.steps)
            fails = small is not large and (small is S.Infinity or (large is S.Infinity and relation.op == "~~"))
            form = finite_link(small, relation.op, large)
            yield StandIn(form, (FALSE,) if fails else form, when, steps)


def _by_remainder(relation: Relation, context: Context) -> list[StandIn]:
    """`abs(sum - log(n)) <~ 1`: orders would lose what cancels, but the difference lies between its bounds."""
    gap = relation.left.args[0] if relation.left.func is sympy.Abs else S.Zero
    is_difference = gap.is_Add and any(sympy.Mul.make_args(term)[0].is_negative for term in gap.args)
    if not is_difference or relation.op not in ("<~", "<<") or relation.right.has(Sum, Integral):
        return []
    found = []
    for bounded in _by_bounds(Relation(gap, "=", S.Zero), context):
        sides = [link.left if link.right is S.Zero else link.right for link in bounded.weaker or ()]
        if len(sides) != 2 or bounded.stronger is not None:
            return []
        stronger = tuple(replace(relation, left=nodes.node(sympy.Abs, side)) for side in sides)
        least = nodes.node(sympy.Max, sides[0], nodes.negate(sides[1]), S.Zero)
        found.append(replace(bounded, stronger=stronger, weaker=(replace(relation, left=least),)))
    return found


def _by_bounds(relation: Relation, context: Context, method: Method | None = None) -> Iterator[StandIn]:
    totals = list(dict.fromkeys(outermost_totals(relation)))
    for chosen in product(*(_by_method(total, context, method) or enclosures(total, context) for total in totals)):
        when = tuple(dict.fromkeys(c for enclosure in chosen for c in enclosure.when))
        steps = tuple(step for enclosure in chosen for step in enclosure.steps)
        known = {total: (e.lower, e.upper) for total, e in zip(totals, chosen, strict=True)}
        (low, high), (least, most) = (
            _bounds(s, known, context.assuming(*when)) for s in (relation.left, relation.right)
        )
        if low is S.Infinity and most is not None and not most.has(S.Infinity) and relation.op != "!=":
            yield StandIn(None, (FALSE,), when, steps)
        elif low is high and least is most:
            yield StandIn(same := finite_link(low, relation.op, most), same, when, steps)
        elif relation.op == "=":
            yield StandIn(
                None, (finite_link(low, "<=", most) or ()) + (finite_link(least, "<=", high) or ()), when, steps
            )
        elif relation.op == "!=":
            yield StandIn(None, None, when, steps)
        else:
            yield StandIn(finite_link(high, relation.op, least), finite_link(low, relation.op, most), when, steps)


def _bounds(formula: Expr, known: dict[Expr, Bounds], context: Context) -> Bounds:
    """Carry the bounds on the totals through operations that are proved monotone."""
    if not formula.has(Sum, Integral):
        return formula, formula
    if formula in known:
        low, high = known[formula]
        return low, low if low == high else high
    parts = [_bounds(arg, known, context) for arg in formula.args]

    def built(args: list[Expr | None]) -> Expr | None:
        return None if any(arg is None for arg in args) else formula.func(*args, evaluate=False)

    def shown(side: Expr | None, op: Op) -> bool:
        return side is not None and prover.holds(Relation(side, op, S.Zero), context)

    lower, upper = built([low for low, _ in parts]), built([high for _, high in parts])
    if all(low is high for low, high in parts):
        return lower, lower
    if formula.is_Add or formula.func in (sympy.exp, sympy.Max, sympy.Min):
        return lower, upper
    if formula.is_Mul:
        flips = [low is high and not shown(low, ">=") and shown(low, "<=") for low, high in parts]
        loose = [part for part in parts if part[0] is not part[1]]
        others = [part for part, flip in zip(parts, flips, strict=True) if not flip and [part] != loose]
        if all(shown(low, ">=") for low, _ in others):
            return (upper, lower) if sum(flips) % 2 else (lower, upper)
    elif formula.func is sympy.log and shown(parts[0][0], ">"):
        return lower, upper
    elif formula.is_Pow and parts[1][0] is parts[1][1] and shown(parts[0][0], ">"):
        if shown(formula.exp, ">="):
            return lower, upper
        if shown(formula.exp, "<="):
            return upper, lower
    return None, None


def finite_link(left: Expr | None, op: Op, right: Expr | None) -> tuple[Relation, ...] | None:
    if left is None or right is None or left.has(S.Infinity) or right.has(S.Infinity):
        return None
    return (Relation(left, op, right),)
