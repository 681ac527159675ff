"""Certify that a formula reaches an order at a feasible point of a given order."""

from collections.abc import Mapping

import sympy
from sympy import Expr, Rational, Symbol

from boundcalc.calculus.algebra import collected, multiply
from boundcalc.calculus.balancing.ranges import Range, put, relaxed, strict
from boundcalc.calculus.evidence.checks import is_certified, is_known, survives
from boundcalc.calculus.signs import is_difference
from boundcalc.derivation import Context, Op, Relation
from boundcalc.errors import InputError
from boundcalc.prover import holds

_SCALES = tuple(Rational(*ratio) for ratio in ((1, 1), (1, 2), (2, 1), (1, 3), (1, 8), (8, 1), (1, 64), (64, 1)))


def attained(claim: Relation, place: Mapping[Symbol, Expr], region: Range) -> Mapping[Symbol, Expr] | None:
    """A point at which the claim is proved: `place`, or a multiple of it where constants matter."""
    exact = {x: collected(value) for x, value in place.items()}
    if not (claim.op == ">~" and may_cancel(claim.left, region)) and _holds_nearby(claim, exact, region):
        return place
    for scale in _SCALES:
        point = {x: _admissible(x, multiply(scale, value), region) for x, value in exact.items()}
        try:
            claims = [put(r, point) for r in (claim, *_unclamped(region))]
            if all(survives(r, region.context) for r in claims) and all(holds(r, region.context) for r in claims):
                return point
        except InputError:  # the formula has a pole there
            continue
    return place if _holds_further(claim, exact, region) else None


def _holds_nearby(claim: Relation, place: Mapping[Symbol, Expr], region: Range) -> bool:
    """Whether there are feasible points within constants of the place, and the claim holds at all of them."""
    context = region.outer if all(map(region.is_end, region.constraints)) else region.context
    flat = [c for c in region.constraints if region.is_flat(c)]
    curved = [c for c in region.constraints if c not in flat]
    if not all(_is_evident(r := put(relaxed(c), place)) or holds(r, context) for c in flat):
        return False
    if _is_powers(claim.left, region) and all(c.is_order and region.is_end(c) for c in curved):
        return all(_is_evident(r := put(c, place)) or is_certified(r, context) for c in (*curved, claim))
    near = [Relation(x, "~~", value) for x, value in place.items()]
    nearby = region.outer.assuming(*flat, *near)
    return all(is_known(strict(c), nearby) for c in curved) and holds(claim, nearby)


def _holds_further(claim: Relation, place: Mapping[Symbol, Expr], region: Range) -> bool:
    """Whether some large or small multiple of the place is feasible, and the claim holds at every multiple."""

    def around(op: Op) -> Context:
        return region.outer.assuming(*(Relation(x, op, value) for x, value in place.items()))

    if not region.constraints or any(x.is_integer for x in region.unknowns):
        return False
    sides = (around(">>"), around("<<"))
    return any(all(is_known(c, side) for c in region.constraints) for side in sides) and holds(claim, around("~~"))


def may_cancel(formula: Expr, region: Range) -> bool:
    """Whether an unknown stands in a difference."""
    return any(is_difference(total) and total.has(*region.unknowns) for total in formula.atoms(sympy.Add))


def _is_evident(relation: Relation) -> bool:
    return relation.left == relation.right and "~" in relation.op


def _is_powers(formula: Expr, region: Range) -> bool:
    """Whether its order evidently stays when the unknowns change by constant factors."""
    if formula.is_Symbol:
        return True
    if formula.free_symbols.isdisjoint(region.unknowns):
        return bool(formula.as_coeff_Mul()[0] > 0)
    if formula.is_Pow:
        return region.context.is_constant(formula.exp) and _is_powers(formula.base, region)
    plain = formula.func in (sympy.Add, sympy.Mul, sympy.Min, sympy.Max)
    return plain and all(_is_powers(part, region) for part in formula.args)


def _admissible(x: Symbol, value: Expr, region: Range) -> Expr:
    return sympy.ceiling(value, evaluate=False) if x.is_integer else region.clamped(x, value)


def _unclamped(region: Range) -> list[Relation]:
    """The constraints that clamping does not take care of."""
    return [c for c in region.constraints if c.is_order or not region.is_end(c) or c.left.is_integer]
