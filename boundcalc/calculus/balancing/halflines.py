"""Where an envelope is at most 1: unions and intersections of half-lines in the unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from sympy import S, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.balancing.envelopes import Envelope, as_formula, extremum
from boundcalc.calculus.balancing.monomials import UNIT, Monomial, Shape, direction, root, scalar_sign, tamed
from boundcalc.calculus.evidence.checks import is_known
from boundcalc.calculus.regimes.splitting import decide
from boundcalc.derivation import Context, Op, Relation
from boundcalc.kernel.scalars import ONE


@dataclass(frozen=True)
class HalfLine:
    threshold: Envelope
    is_above: bool


@dataclass(frozen=True)
class Junction:
    is_intersection: bool
    parts: tuple[Region, ...]


Region: TypeAlias = bool | HalfLine | Junction


def small_where(envelope: Envelope, x: Symbol, context: Context, op: Op) -> Region:
    """Where `envelope op 1`. Unless all half-lines point one way, those that cover or miss the range are left out."""

    def line(monomial: Monomial) -> Region:
        monomial = tamed(monomial, context)
        if scalar_sign(monomial.degree(x), context):
            return HalfLine(root(monomial, x, context), direction(monomial, x, context) < 0)
        flat = monomial.formula
        if monomial.has(x):
            if is_known(Relation(flat, "<~", S.One), context):
                return True
            if is_known(Relation(flat, ">~", S.One), context):
                return False
            return HalfLine(_far_root(monomial, x, context), direction(monomial, x, context) < 0)
        return op != "<<" if monomial == UNIT else decide(Relation(flat, op, S.One), context)

    def in_range(line: HalfLine) -> Region:
        threshold = as_formula(line.threshold)
        if is_known(Relation(x, ">~", threshold), context):
            return line.is_above
        if is_known(Relation(x, "<~", threshold), context):
            return not line.is_above
        return line

    def region(part: Envelope) -> Region:
        return line(part) if isinstance(part, Monomial) else _joined(part.is_max, map(region, part.parts))

    found = region(envelope)
    return _mapped(found, in_range) if isinstance(found, Junction) else found


def _far_root(monomial: Monomial, x: Symbol, context: Context) -> Monomial:
    """Of c*log(e + m)^k. It is an exponential whose order the lost constants decide, so it matters only if beaten."""
    (argument, k), *others = ((m, k) for m, k in monomial.shapes("log") if m.has(x))
    if others:
        return root(monomial, x, context)
    size = (monomial / Monomial([(Shape("log", argument), k)])) ** (-ONE / k)
    return root(argument / Monomial.of(algebra.exp(size.formula)), x, context)


def _joined(is_intersection: bool, parts: Iterable[Region]) -> Region:
    kept: list[Region] = []
    lines: dict[bool, list[Envelope]] = {}
    for part in parts:
        if isinstance(part, bool) and part != is_intersection:
            return part
        same = isinstance(part, Junction) and part.is_intersection == is_intersection
        for inner in part.parts if isinstance(part, Junction) and same else (part,):
            if isinstance(inner, HalfLine):
                lines.setdefault(inner.is_above, []).append(inner.threshold)
            elif not isinstance(inner, bool):
                kept.append(inner)
    kept += [HalfLine(extremum(is_above == is_intersection, ends), is_above) for is_above, ends in lines.items()]
    return Junction(is_intersection, tuple(kept)) if len(kept) > 1 else kept[0] if kept else is_intersection


def _mapped(region: Region, change: Callable[[HalfLine], Region]) -> Region:
    if isinstance(region, Junction):
        return _joined(region.is_intersection, (_mapped(part, change) for part in region.parts))
    return region if isinstance(region, bool) else change(region)


def truth(region: Region, of_line: Callable[[HalfLine], bool]) -> bool:
    return _mapped(region, of_line) is True


def half_lines(region: Region) -> Iterator[HalfLine]:
    if isinstance(region, Junction):
        for part in region.parts:
            yield from half_lines(part)
    elif isinstance(region, HalfLine):
        yield region
