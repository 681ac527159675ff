"""Fourier-Motzkin elimination on polynomial conditions, each monomial being taken as an unknown of its own."""

import math
from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

from gmpy2 import mpq

from boundcalc.kernel import signs
from boundcalc.kernel.axioms import Condition
from boundcalc.kernel.scalars import ONE, Powers, Ratio, Scalar, powers_signs
from boundcalc.kernel.signs import NEGATIVE, POSITIVE, ZERO

MAX_ROWS = 400

Inequality = tuple[dict[Powers, Any], bool]  # the sum is positive if the flag is set, else nonnegative


def is_infeasible(conditions: Iterable[Condition]) -> bool:
    """Whether conditions on polynomials are shown to contradict each other."""
    given: list[tuple[Scalar, bool]] = []
    for scalar, allowed in dict.fromkeys(conditions):
        if type(scalar) is not Ratio:
            if not signs.of(scalar) & allowed:
                return True
            continue
        sides = [side for side, excluded in ((scalar, NEGATIVE), (-scalar, POSITIVE)) if not allowed & excluded]
        given += [_tightened(side, strict=not allowed & ZERO) for side in sides]
    rows = [(dict(scalar.numerator), strict) for scalar, strict in given]
    monomials = {powers for row, _ in rows for powers in row} | {()}
    if any(sum(k for _, k in powers) > 1 for powers in monomials):
        for powers in sorted(monomials):
            if not (possible := powers_signs(powers)) & NEGATIVE:
                rows.append(({powers: ONE}, possible == POSITIVE))
        for (a, strict_a), (b, strict_b) in combinations(given, 2):
            if type(both := a * b) is Ratio and all(powers in monomials for powers, _ in both.numerator):
                rows.append((dict(both.numerator), strict_a and strict_b))
    return _eliminate(rows)


def _tightened(scalar: Ratio, strict: bool) -> tuple[Scalar, bool]:
    """Round the constant summand, where the others can only be integers."""
    if not all(g.integer for g in scalar.constants):
        return scalar, strict
    varying = [c for powers, c in scalar.numerator if powers]
    whole = scalar * mpq(math.lcm(*(c.denominator for c in varying)), math.gcd(*(c.numerator for c in varying)))
    offset = dict(whole.numerator).get((), mpq(0))
    return whole - offset + mpq(math.ceil(offset) - 1 if strict else math.floor(offset)), False


def _eliminate(rows: list[Inequality]) -> bool:
    while True:
        counts: dict[Powers, list[int]] = {}
        for row, strict in rows:
            if not any(row) and (row.get((), 0) < 0 or (strict and not row.get(()))):
                return True
            for powers, c in row.items():
                if powers:
                    counts.setdefault(powers, [0, 0])[c > 0] += 1
        if not counts:
            return False
        unknown = min(counts, key=lambda powers: math.prod(counts[powers]))
        if math.prod(counts[unknown]) > MAX_ROWS:
            return False
        above, below = ([r for r in rows if side * r[0].get(unknown, 0) > 0] for side in (1, -1))
        rows = [r for r in rows if unknown not in r[0]]
        for (a, strict_a), (b, strict_b) in product(above, below):
            combined = {p: c for p in a | b if (c := a.get(p, 0) / a[unknown] - b.get(p, 0) / b[unknown])}
            rows.append((combined, strict_a or strict_b))
