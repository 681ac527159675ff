"""Sums or integrals over one range, compared term by term."""

from collections.abc import Iterator

from sympy import Expr, Integral, S, Sum, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import INFINITE, outermost, subtract
from boundcalc.calculus.naming import unused_symbol
from boundcalc.claims import totals
from boundcalc.derivation import Context, Op, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.syntax import nodes

_UNLIKE = "the sides are not sums or integrals over one range"


def requirements(claim: Relation, context: Context) -> Iterator[tuple[Relation, Context]]:
    """Relations that together imply the claim, each with its context. The first is that between the terms."""
    claim = claim.mirrored() if claim.op == ">=" else claim
    found = list(dict.fromkeys(totals.outermost_totals(claim)))
    if claim.op not in ("<=", "=") or len(found) < 2 or len({total.func for total in found}) > 1:
        raise Undecided(_UNLIKE)
    context = totals.counting([claim], context)
    totals.require_defined_around_totals(claim, context)
    (index, low, high), _ = outermost(found[0])
    is_sum = isinstance(found[0], Sum)
    sign = "positive" if is_evidently_positive(low) or (low is S.Zero and not is_sum) else "real"
    name = unused_symbol(index.name, context, nodes.add(claim.left, claim.right)).name
    x = Symbol(name, integer=is_sum or None, **{sign: True})
    bodies = {total: _aligned(total, x, low, high) for total in found}
    (left, left_rest), (right, right_rest) = (_split(side, bodies) for side in (claim.left, claim.right))
    up_to: Op = "<=" if is_sum else "<"
    ends = [Relation(a, up_to, b) for a, b in ((low, x), (x, high)) if a not in INFINITE and b not in INFINITE]
    inside = context.assuming(*ends)
    yield Relation(left, claim.op, right), inside
    yield from ((Relation(body, "=", body), inside) for body in bodies.values())  # also where a total cancels
    yield Relation(left_rest, claim.op, right_rest), context
    yield from ((needed, context) for needed in totals.outer_conditions(claim))
    if len(ends) == 2:
        yield Relation(low, "<=", nodes.add(high, S.One) if is_sum else high), context
    if not is_sum or len(ends) < 2:
        yield from ((Relation(total, "<", S.Infinity), context) for total in found)


def _aligned(total: Sum | Integral, x: Symbol, low: Expr, high: Expr) -> Expr:
    """The body, with its index shifted to run from `low` to `high`."""
    (index, first, last), body = outermost(total)
    pairs = ((first, low), (last, high))
    if any(a != b for a, b in pairs if a in INFINITE or b in INFINITE) or any(
        e.has(Sum, Integral) for e in (low, high)
    ):
        raise Undecided(_UNLIKE)
    shift, *others = {subtract(algebra.collected(a), algebra.collected(b)) for a, b in pairs if a not in INFINITE} or {
        S.Zero
    }
    if others or not shift.is_Integer:
        raise Undecided(_UNLIKE)
    return nodes.substitute(body, {index: nodes.add(x, shift) if shift else x})


def _split(side: Expr, bodies: dict[Expr, Expr]) -> tuple[Expr, Expr]:
    """A side that is linear in its totals, as the body of a single total and the rest."""
    names = {total: Symbol(f"total {position}", real=True) for position, total in enumerate(bodies)}
    body_of = {names[total]: body for total, body in bodies.items()}
    inside, rest = [], []
    for term in algebra.terms(algebra.expand(algebra.substitute(side, names))):
        held = body_of.keys() & term.free_symbols
        if not held:
            rest.append(term)
            continue
        name = held.pop()
        weight = algebra.divide(term, name)
        if (name, S.One) not in algebra.factors(term) or body_of.keys() & weight.free_symbols:
            raise Undecided(_UNLIKE)
        inside.append(body_of[name] if weight is S.One else nodes.multiply(weight, body_of[name]))
    return nodes.add(*inside) if inside else S.Zero, algebra.add(*rest)
