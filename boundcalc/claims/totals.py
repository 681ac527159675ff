"""A claim with sums and integrals: its regimes, its whole limits, and what it needs in order to be defined."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, product

import sympy
from sympy import Expr, Integer, Integral, S, Sum, Symbol, Tuple

from boundcalc import prover, syntax
from boundcalc.calculus.algebra import INFINITE, add, outermost, substitute, symbols
from boundcalc.calculus.enclosures.sharper import METHODS
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.totals.span import unshifted, with_whole_limits
from boundcalc.claims.stand_ins import FALSE as FALSE
from boundcalc.claims.stand_ins import StandIn, finite_link, sharper_stand_ins, stand_ins
from boundcalc.claims.stand_ins import has_totals as has_totals
from boundcalc.claims.stand_ins import outermost_totals as outermost_totals
from boundcalc.derivation import Context, Op, Relation
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import conditions
from boundcalc.prover import exact
from boundcalc.syntax import nodes

UNROLLED_LIMITS = (1, 2, 3, 5, 10, 30, 300)
MAX_UNROLLED_TERMS = 400
HEAD_TERMS = 20
SHARPER = tuple(METHODS)
_PIECEWISE = (sympy.Min, sympy.Max, sympy.floor, sympy.ceiling)
_UP_TO: dict[bool, Op] = {True: "<=", False: "<"}  # a sum takes in its ends, and an integral need not


@dataclass(frozen=True)
class Case:
    """One regime of a claim: a proof may assume `to_prove`, and a witness must meet `to_refute`."""

    claim: StandIn
    to_prove: Context
    to_refute: Context | None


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
    require_defined_around_totals(claim, context)
    for total in outermost_totals(claim):
        for body, x, inside in _bodies(total, counting([claim], _plain(context))):
            needs = (c for c in conditions(body) if isinstance(total, Sum) or not _excludes_points(c, x, inside))
            yield from ((needed, inside) for needed in needs if not has_totals(needed))
            yield from inner_conditions(Relation(body, "=", S.Zero), inside)


def _bodies(total: Sum | Integral, context: Context) -> Iterator[tuple[Expr, Symbol, Context]]:
    """The body in a new index, and its range: forwards, and for a finite integral also backwards."""
    (index, low, high), body = outermost(total)
    is_sum = isinstance(total, Sum)
    name = unused_symbol(index.name, context, total).name
    x = Symbol(name, real=True, positive=index.is_positive or None, integer=is_sum or None)
    body, op = nodes.substitute(body, {index: x}), _UP_TO[is_sum]
    for first, last in ((low, high), (high, low))[: 1 if is_sum or low in INFINITE or high in INFINITE else 2]:
        yield body, x, context.assuming(*finite_link(first, op, x) or (), *finite_link(x, op, last) or ())


def _excludes_points(condition: Relation, x: Symbol, inside: Context) -> bool:
    """An integrand may be singular at single points. Whether the integral then converges is for its closed form."""
    if x not in condition.symbols or not (condition.op == "!=" or condition.left.func is sympy.Abs):
        return False
    divisor = condition.left.args[0] if condition.left.func is sympy.Abs else condition.left
    kinks = [
        *divisor.atoms(*_PIECEWISE),
        *(part for inner in divisor.atoms(sympy.Add) for part in inner.atoms(sympy.Abs)),
    ]
    may_vanish_on_interval = any(x in part.free_symbols for part in kinks)
    return not may_vanish_on_interval or _is_true(Relation(divisor, "!=", S.Zero), inside)


def require_defined_around_totals(claim: Relation, context: Context) -> None:
    """Raise Undecided unless it is shown, say, that a sum under a root is not negative."""
    for needed in (c for side in (claim.left, claim.right) for c in conditions(side) if has_totals(c)):
        ways = [replace(needed, op=op) for op in ((">", "<") if needed.op == "!=" else (needed.op,))]
        if needed not in context.assumptions and not any(_is_shown(way, counting([claim], context)) for way in ways):
            raise Undecided(f"the claim must be defined, and {syntax.plain(needed)} could not be proved")


def _is_shown(condition: Relation, context: Context) -> bool:
    """By the signs of the terms of its totals, or else by their bounds."""
    names = (f"total {i}" for i in count())

    def signed(part: Expr) -> Expr:
        if isinstance(part, Sum | Integral):
            return _signed(part, next(names), _plain(context))
        return nodes.node(part.func, *map(signed, part.args)) if part.args else part

    if _is_true(condition.map(signed), _plain(context)):
        return True
    return condition in context.assumptions or all(
        _is_true(link, case.to_prove) for case in cases(condition, context) for link in case.claim.stronger or (FALSE,)
    )


def _signed(total: Sum | Integral, name: str, context: Context) -> Symbol:
    """A symbol that stands for the total, and is positive or not negative if that is."""
    (_, low, high), _ = outermost(total)
    body, x, inside = next(_bodies(total, context))
    is_sum = isinstance(total, Sum)

    def runs(op: Op) -> bool:
        return low is S.NegativeInfinity or high is S.Infinity or _is_true(Relation(low, op, high), context)

    def has_sign(term: Expr, op: Op, where: Context) -> bool:
        return (_is_shown if term.has(Sum, Integral) else _is_true)(Relation(term, op, S.Zero), where)

    if not ((is_sum or runs("<=")) and has_sign(body, ">=", inside)):
        return Symbol(name, real=True)
    is_positive = runs(_UP_TO[is_sum]) and (
        has_sign(body, ">", inside)
        or (is_sum and high not in INFINITE and has_sign(nodes.substitute(body, {x: high}), ">", context))
    )
    return Symbol(name, positive=True) if is_positive else Symbol(name, nonnegative=True)


def _is_true(relation: Relation, context: Context) -> bool:
    return prover.holds(relation, context, quick=True) or exact.certify(relation, context) is not None


def cases(claim: Relation, context: Context, method: str | None = None) -> list[Case]:
    """Regimes that cover the context. One of SHARPER may bound the claim's totals; Undecided if it suits none."""
    if not (method or has_totals(claim, *context.assumptions)):
        return [Case(StandIn((claim,), (claim,)), context, context)]
    closed = [assumption for assumption in context.assumptions if has_totals(assumption)]
    context, found = counting([claim], _plain(context)), []
    options = sharper_stand_ins(claim, context, METHODS[method]) if method else stand_ins(claim, context)
    for own, *assumed in product(options, *(stand_ins(relation, context) for relation in closed)):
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
