"""Stand-ins, free of sums and integrals, for a claim and its assumptions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import sympy
from sympy import Expr, Integer, Integral, S, Sum, Symbol, Tuple

from boundcalc import prover
from boundcalc.calculus.algebra import INFINITE, add, outermost, substitute, symbols
from boundcalc.calculus.closure import close
from boundcalc.calculus.enclosures.bounds import Method, enclosures
from boundcalc.calculus.enclosures.enclosure import Enclosure
from boundcalc.calculus.enclosures.sharper import METHODS
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.totals.span import unshifted, with_whole_limits
from boundcalc.derivation import Context, Op, Regime, Relation, Step
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import conditions
from boundcalc.prover.witness.problem import bounded_side
from boundcalc.syntax import nodes

UNROLLED_LIMITS = (1, 2, 3, 5, 10, 30, 300)
MAX_UNROLLED_TERMS = 400
HEAD_TERMS = 20
SHARPER = tuple(METHODS)
FALSE = Relation(S.One, "<=", S.Zero)
_UP_TO: dict[bool, Op] = {True: "<=", False: "<"}  # a sum takes in its ends, and an integral need not

Bounds = tuple[Expr | None, Expr | None]  # from below and from above, where known


@dataclass(frozen=True)
class StandIn:
    """Where `when` holds, `stronger` implies the relation and the relation implies `weaker`. None is not known."""

    stronger: tuple[Relation, ...] | None
    weaker: tuple[Relation, ...] | None
    when: tuple[Relation, ...] = ()
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Case:
    """One regime of a claim: a proof may assume `to_prove`, and a witness must meet `to_refute`."""

    claim: StandIn
    to_prove: Context
    to_refute: Context | None


def has_totals(*relations: Relation) -> bool:
    """Whether there is a sum, an integral, or a claim that something is finite."""
    return any(_mentions_total(relation) or bounded_side(relation) is not None for relation in relations)


def _mentions_total(relation: Relation) -> bool:
    return not {Sum, Integral}.isdisjoint(map(type, relation.parts))


def _plain(context: Context) -> Context:
    """Without the assumptions that have totals."""
    return replace(context, assumptions=tuple(a for a in context.assumptions if not has_totals(a)))


def counting(claims: Sequence[Relation], context: Context) -> Context:
    """With the positive symbols that are limits of the claims' sums at least 1."""
    for total in (total for claim in claims for total in outermost_totals(claim)):
        context = with_whole_limits(total, context)
    return context


def limits(*relations: Relation) -> list[Symbol]:
    """The symbols that are limits of a sum, and so whole numbers."""
    return [end for end in _ends(*relations) if end.is_Symbol]


def ways_to_be_whole(*relations: Relation) -> Iterator[tuple[Relation, ...]]:
    """A limit that is a formula must be whole too. For orders it may tend to infinity instead, and be rounded."""
    ways: dict[Expr, list[Relation]] = {}
    for relation in sorted(relations, key=lambda r: not r.is_order):  # an exact relation has the last word
        for end in _ends(relation):
            if not (end.is_Atom or end.func in (sympy.floor, sympy.ceiling)):
                large = [Relation(end, ">>", S.One)] if relation.is_order else []
                ways[end] = [*large, Relation(end, "<=", sympy.floor(end, evaluate=False))]
    return product(*ways.values())


def _ends(*relations: Relation) -> list[Expr]:
    """The limits of all sums, inner ones too. Of one that moves with an outer index, the symbols that do not."""
    found = []
    for total in (total for relation in relations for total in outermost_totals(relation)):
        free = symbols(total)
        sums = (part for part in sympy.preorder_traversal(total) if isinstance(part, Sum))
        for end in (end for part in sums for limit in part.limits[::-1] for end in limit[1:]):
            found += [unshifted(end)] if symbols(end) <= free else sorted(symbols(end) & free, key=str)
    return list(dict.fromkeys(found))


def outer_conditions(claim: Relation) -> list[Relation]:
    """What the claim needs outside its sums and integrals in order to be defined. A closed form may not show it."""
    return [needed for side in (claim.left, claim.right) for needed in conditions(side) if not has_totals(needed)]


def inner_conditions(claim: Relation, context: Context) -> Iterator[tuple[Relation, Context]]:
    """What the terms of its totals need in order to be defined, each with the range of the index."""
    for total in outermost_totals(claim):
        (index, low, high), body = outermost(total)
        is_sum = isinstance(total, Sum)
        name = unused_symbol(index.name, context, total).name
        x = Symbol(name, real=True, positive=index.is_positive or None, integer=is_sum or None)
        body, op = nodes.substitute(body, {index: x}), _UP_TO[is_sum]
        needs = [c for c in conditions(body) if not has_totals(c) and (is_sum or not _excludes_points(c, x))]
        for first, last in ((low, high), (high, low))[: 1 if is_sum or low in INFINITE or high in INFINITE else 2]:
            inside = counting([claim], _plain(context)).assuming(*_link(first, op, x) or (), *_link(x, op, last) or ())
            yield from ((needed, inside) for needed in needs)
            yield from inner_conditions(Relation(body, "=", S.Zero), inside)


def _excludes_points(condition: Relation, x: Symbol) -> bool:
    """An integrand may be singular at single points. Whether the integral then converges is for its closed form."""
    return x in condition.symbols and (condition.op == "!=" or condition.left.func is sympy.Abs)


def cases(claim: Relation, context: Context, method: str | None = None) -> list[Case]:
    """Regimes that cover the context. One of SHARPER may bound the claim's totals; Undecided if it suits none."""
    if not (method or has_totals(claim, *context.assumptions)):
        return [Case(StandIn((claim,), (claim,)), context, context)]
    closed = [assumption for assumption in context.assumptions if has_totals(assumption)]
    context, found = counting([claim], _plain(context)), []
    stand_ins = _sharper(claim, context, METHODS[method]) if method else _stand_ins(claim, context)
    for own, *assumed in product(stand_ins, *(_stand_ins(relation, context) for relation in closed)):
        when = tuple(dict.fromkeys(c for part in (own, *assumed) for c in part.when))
        steps = tuple(step for part in (*assumed, own) for step in part.steps)
        here = context.assuming(*when)
        to_prove = here.assuming(*(r for part in assumed for r in part.weaker or ()))
        to_refute = here.assuming(*(r for part in assumed for r in part.stronger or ()))
        known = all(part.stronger is not None for part in assumed)
        to_refute = to_refute.assuming(*outer_conditions(claim))
        found.append(Case(replace(own, when=when, steps=steps), to_prove, to_refute if known else None))
    return found


def unrolled(claim: Relation, context: Context, far: bool) -> Iterator[Case]:
    """Small values of the limits, with the sums written out, and then sharper bounds. These cases serve to refute."""
    ends = limits(claim)
    for values in (
        product(UNROLLED_LIMITS[: None if far and len(ends) == 1 else 4], repeat=len(ends)) if len(ends) <= 2 else ()
    ):
        pinned = dict(zip(ends, map(Integer, values), strict=True))
        written = {total: _written_out(total, pinned) for total in outermost_totals(claim)}
        if written and None not in written.values():
            here = context.assuming(*(Relation(end, "=", value) for end, value in pinned.items()))
            here = here.assuming(*outer_conditions(claim))
            with suppress(Undecided, InputError):
                yield from cases(claim.map(partial(substitute, changes=written)), here)
    for method in SHARPER if far else ():
        with suppress(Undecided):
            yield from cases(claim, context, method)


def _written_out(total: Sum | Integral, pinned: dict[Symbol, Integer]) -> Expr | None:
    (index, *ends), body = outermost(total)
    low, high = (substitute(end, pinned) for end in ends)
    tail = []
    if isinstance(total, Sum) and low.is_Integer and high is S.Infinity:
        tail, high = [nodes.node(Sum, body, nodes.node(Tuple, index, low + HEAD_TERMS, high))], low + HEAD_TERMS - 1
    if not (isinstance(total, Sum) and low.is_Integer and high.is_Integer and 0 <= high - low < MAX_UNROLLED_TERMS):
        return None
    with suppress(InputError):  # a term is undefined at these limits, which the assumptions may rule out
        return add(*(substitute(body, {index: Integer(j)}) for j in range(low, high + 1)), *tail)
    return None


def outermost_totals(relation: Relation) -> Iterator[Sum | Integral]:
    pending = [relation.right, relation.left] if _mentions_total(relation) else []
    while pending:
        if isinstance(formula := pending.pop(), Sum | Integral):
            yield formula
        else:
            pending += formula.args


def _stand_ins(relation: Relation, context: Context) -> list[StandIn]:
    if not has_totals(relation):
        return [StandIn((relation,), (relation,))]
    relation = relation.mirrored() if relation.op[0] == ">" else relation
    if (finite := bounded_side(relation)) is not None:
        return list(_by_convergence(finite, context))
    return _by_remainder(relation, context) or list((_by_order if relation.is_order else _by_bounds)(relation, context))


def _sharper(relation: Relation, context: Context, method: Method) -> list[StandIn]:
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
        defined = _link(regime.value, "=", regime.value)
        yield StandIn(defined, (FALSE,) if regime.value is S.Infinity else defined, regime.when, tuple(regime.steps))


def _by_order(relation: Relation, context: Context) -> Iterator[StandIn]:
    for left in _closed(relation.left, context):
        for right in _closed(relation.right, context.assuming(*left.when)):
            small, large, when, steps = left.value, right.value, left.when + right.when, (*left.steps, *right.steps)
            fails = small is not large and (small is S.Infinity or (large is S.Infinity and relation.op == "~~"))
            form = _link(small, relation.op, large)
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
            yield StandIn(same := _link(low, relation.op, most), same, when, steps)
        elif relation.op == "=":
            yield StandIn(None, (_link(low, "<=", most) or ()) + (_link(least, "<=", high) or ()), when, steps)
        elif relation.op == "!=":
            yield StandIn(None, None, when, steps)
        else:
            yield StandIn(_link(high, relation.op, least), _link(low, relation.op, most), when, steps)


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


def _link(left: Expr | None, op: Op, right: Expr | None) -> tuple[Relation, ...] | None:
    if left is None or right is None or left.has(S.Infinity) or right.has(S.Infinity):
        return None
    return (Relation(left, op, right),)
