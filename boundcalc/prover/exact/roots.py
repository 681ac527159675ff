"""Guesses at the zeros of a term. Some may be spurious, and whoever uses one checks it."""

from collections.abc import Iterator
from functools import lru_cache

from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import algebra, scalars
from boundcalc.kernel.algebra import factored, power, product, quotient
from boundcalc.kernel.exact import forms
from boundcalc.kernel.exact.forms import grouped
from boundcalc.kernel.scalars import Ratio, is_whole
from boundcalc.kernel.signs import NEGATIVE, POSITIVE
from boundcalc.kernel.terms import UNIT, ZERO, Atom, Monomial, Term


def two_exponentials(term: Term, x: Atom) -> tuple[Term, Term] | None:
    """The two summands, if the term is a*exp(f) + b*exp(g) with a and b algebraic in x."""
    groups = grouped(term, lambda atom: x in atom.symbols and atom.kind in ("exp", "log"))
    if len(groups) != 2 or any(atom.kind == "log" for key in groups for atom, _ in key.powers):
        return None
    first, second = (product(key.term, forms.simplified(c)) for key, c in groups.items())
    return first, second


@lru_cache(maxsize=4096)
def roots(term: Term, x: Atom) -> tuple[Term, ...]:
    found: list[Term] = []
    try:
        found += (forms.simplified(root) for root in _roots(term, x, 6) if x not in root.symbols)
    except (ZeroDivisionError, Undecided):
        return ()
    return tuple(dict.fromkeys(root for root in found if x.signs & NEGATIVE or root.signs != NEGATIVE))


def _roots(term: Term, x: Atom, depth: int) -> Iterator[Term]:
    if not depth:
        return
    for atom, k in factored(forms.simplified(term))[0].powers:
        if x in atom.symbols and type(k) is not Ratio and k > 0:
            yield from _of_sum(atom.term, x, depth - 1) if atom.kind == "sum" else _of_atom(atom, ZERO, x, depth - 1)


def _of_sum(term: Term, x: Atom, depth: int) -> Iterator[Term]:
    groups = forms.parts_in(term, x)
    if len(groups) == 2:
        (low, a), (high, b) = sorted(groups.items(), key=lambda item: item[0].key)
        yield from _of_product(factored(quotient(high.term, low.term))[0], -quotient(a, b), x, depth)
    elif (sides := two_exponentials(term, x)) is not None:
        yield from _roots(algebra.log(sides[0]) - algebra.log(sides[1]), x, depth)
    elif all(monomial is UNIT or monomial.is_log for monomial in groups):
        lead = next(c for monomial, c in groups.items() if monomial is not UNIT)
        exponent = algebra.total(product(m.term, forms.simplified(quotient(c, lead))) for m, c in groups.items())
        if all(forms.simplified(quotient(c, lead)).is_constant for m, c in groups.items() if m is not UNIT):
            yield from _roots(algebra.exp(exponent) - UNIT.term, x, depth)
    elif len(groups) == 3 and UNIT in groups:
        for monomial, b in groups.items():
            if monomial is not UNIT and (a := groups.get(monomial * monomial, ZERO)):
                root = power(forms.simplified(product(b, b) - product(a, groups[UNIT]).scaled(mpq(4))), scalars.HALF)
                for signed in (root, -root):
                    yield from _of_product(monomial, quotient(signed - b, a.scaled(mpq(2))), x, depth)


def _of_product(monomial: Monomial, value: Term, x: Atom, depth: int) -> Iterator[Term]:
    """Where the monomial takes the value."""
    if len(monomial.powers) > 1:
        if value and (value.signs != NEGATIVE or not monomial.is_positive):
            yield from _roots(algebra.log(monomial.term) - algebra.log(value), x, depth)
        return
    [(atom, k)] = monomial.powers
    if not value.signs & ~NEGATIVE and not atom.signs & NEGATIVE:
        return
    size = power(value, 1 / k)
    yield from _of_atom(atom, size, x, depth)
    if atom.signs & NEGATIVE and is_whole(k) and abs(k) != 1:
        yield from _of_atom(atom, -size, x, depth)


def _of_atom(atom: Atom, value: Term, x: Atom, depth: int) -> Iterator[Term]:
    if atom is x:
        yield value
        return
    if atom.kind == "exp":
        targets = [algebra.log(value)] if value else []
    elif atom.kind in ("log", "abs"):
        size = algebra.exp(value) if atom.kind == "log" else value
        targets = [size] if atom.inner[0].signs == POSITIVE else [size, -size]
    else:
        targets = [value] if atom.kind in ("sum", "max", "min", "floor") else []
    for part in atom.inner:
        for target in targets:
            yield from _roots(part - target, x, depth)
