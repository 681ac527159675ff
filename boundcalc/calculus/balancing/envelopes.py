"""Envelopes: nested maxima and minima of monomials. A sum has the order of its largest term."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, permutations, product
from math import prod
from typing import TypeAlias

from sympy import Expr, Min

from boundcalc import deadline
from boundcalc.calculus import algebra
from boundcalc.calculus.balancing.monomials import UNIT, Monomial, scalar_sign
from boundcalc.derivation import Context
from boundcalc.errors import Undecided
from boundcalc.kernel.scalars import Scalar

MAX_ALTERNATIVES = 512


@dataclass(frozen=True)
class Extremum:
    is_max: bool
    parts: tuple[Envelope, ...]


Envelope: TypeAlias = Monomial | Extremum


def extremum(is_max: bool, parts: Iterable[Envelope]) -> Envelope:
    """Flattened, and with shared parts taken out: max(min(c, a), min(c, b)) is min(c, max(a, b))."""
    deadline.check()
    flat = tuple(dict.fromkeys(inner for part in parts for inner in parts_of(part, is_max)))
    bare = [part for part in flat if isinstance(part, Monomial)]
    beaten = {a if is_max else b for a, b in permutations(bare, 2) if a.is_below(b)}
    flat = tuple(part for part in flat if part not in beaten)
    if len(flat) == 1:
        return flat[0]
    rivals = [parts_of(part, not is_max) for part in flat]
    shared = [inner for inner in rivals[0] if all(inner in others for others in rivals)]
    if not shared:
        return Extremum(is_max, flat)
    rests = [[inner for inner in others if inner not in shared] for others in rivals]
    if all(rests):
        shared.append(extremum(is_max, (extremum(not is_max, rest) for rest in rests)))
    return extremum(not is_max, shared)


def largest(parts: Iterable[Envelope]) -> Envelope:
    return extremum(True, parts)


def smallest(parts: Iterable[Envelope]) -> Envelope:
    return extremum(False, parts)


def parts_of(envelope: Envelope, is_max: bool) -> tuple[Envelope, ...]:
    """Its parts, when it is seen as a maximum or as a minimum."""
    return envelope.parts if isinstance(envelope, Extremum) and envelope.is_max == is_max else (envelope,)


def leaves(envelope: Envelope) -> Iterator[Monomial]:
    if isinstance(envelope, Monomial):
        yield envelope
    else:
        for part in envelope.parts:
            yield from leaves(part)


def image(envelope: Envelope, function: Callable[[Monomial], Envelope], *, falling: bool = False) -> Envelope:
    """Under a monotone function."""
    if isinstance(envelope, Monomial):
        return function(envelope)
    return extremum(envelope.is_max != falling, (image(part, function, falling=falling) for part in envelope.parts))


def times(a: Envelope, b: Envelope) -> Envelope:
    return image(a, lambda left: image(b, lambda right: left * right))


def reciprocal(envelope: Envelope) -> Envelope:
    return image(envelope, lambda monomial: monomial**-1, falling=True)


def over(a: Envelope, b: Envelope) -> Envelope:
    return times(a, reciprocal(b))


def raised(envelope: Envelope, exponent: Scalar, context: Context) -> Envelope:
    way = 1 if isinstance(envelope, Monomial) else scalar_sign(exponent, context)
    return image(envelope, lambda monomial: monomial**exponent, falling=way < 0) if way else UNIT


def normal_form(envelope: Envelope, *, is_max: bool) -> list[tuple[Monomial, ...]]:
    """As a maximum of minima, or as a minimum of maxima."""
    if isinstance(envelope, Monomial):
        return [(envelope,)]
    forms = [normal_form(part, is_max=is_max) for part in envelope.parts]
    if envelope.is_max == is_max:
        groups = list(chain(*forms))
    elif prod(map(len, forms)) > MAX_ALTERNATIVES:
        raise Undecided("the formula has too many nested minima and maxima")
    else:
        groups = [tuple(dict.fromkeys(chain(*choice))) for choice in product(*forms)]
    kept: list[tuple[Monomial, ...]] = []
    for group in sorted(groups, key=len):
        if not any(set(other) <= set(group) for other in kept):
            kept.append(group)
    return kept


def as_formula(envelope: Envelope) -> Expr:
    if isinstance(envelope, Monomial):
        return envelope.formula
    parts = map(as_formula, envelope.parts)
    return algebra.add(*parts) if envelope.is_max else algebra.extremum(Min, *parts)
