"""Exact rewritings of a term that bring its cancellations to light.

Taylor's formula is written with a "remainder" atom (function, u, r, k): the factor by which the k-th term must be
multiplied to make the formula exact. By Lagrange's form it is positive, and of order 1 unless |u| -> oo or 1 + u -> 0.
"""

from collections.abc import Callable, Mapping
from functools import reduce

from gmpy2 import mpq

from boundcalc.kernel import algebra, scalars
from boundcalc.kernel.algebra import distribute, expand, power, product, total
from boundcalc.kernel.order.branch import Branch, require
from boundcalc.kernel.scalars import Scalar, is_whole
from boundcalc.kernel.signs import NEGATIVE, POSITIVE
from boundcalc.kernel.terms import ONE, Atom, Monomial, Term

MAX_ORDER = 6


def _require_defined_throughout(branch: Branch, term: Term) -> None:
    branch.require_defined(term)
    for atom, _ in term.powers:
        if atom.kind in ("sum", "abs"):
            _require_defined_throughout(branch, atom.inner[0])


def unsigned(branch: Branch, term: Term) -> Term:
    """The term with whole powers of absolute values opened."""
    items = []
    for monomial, c in term.items:
        powers = []
        for atom, exponent in monomial.powers:
            if atom.kind == "abs" and is_whole(exponent):
                atom = atom.args[0]
                c = -c if exponent.numerator % 2 and branch.atom_sign(atom) == NEGATIVE else c
            powers.append((atom, exponent))
        items.append((Monomial.of(powers), c))
    return Term.of(items)


def opened(branch: Branch, term: Term) -> Term:
    """The term multiplied out."""
    _require_defined_throughout(branch, term)
    return expand(unsigned(branch, expand(term)))


def exponential(branch: Branch, logarithm: Term) -> Term:
    """The product with a given logarithm."""
    for monomial, _ in logarithm.varying.items:
        if monomial.is_log:
            branch.log(monomial.powers[0][0].args[0].term)
    return unsigned(branch, algebra.exp(logarithm))


def expanded_logarithms(branch: Branch, term: Term, inverted: bool, order: int) -> Term:
    """The term with Taylor's formula about 1 put in for each logarithm that is a factor, and for the lone ones."""
    _require_defined_throughout(branch, term)
    direction = -scalars.ONE if inverted else scalars.ONE

    def near_one(logarithm: Term) -> Term:
        u = exponential(branch, logarithm.scaled(direction)) - ONE
        return _series(branch, "log", u, scalars.ZERO, order).scaled(direction)

    def factor(atom: Atom, exponent: Scalar) -> Term | None:
        return near_one(atom.term) if exponent == 1 and atom.term.is_logarithmic else None

    lone = Term.of(item for item in term.items if item[0].is_log)
    return _substituted(term - lone, factor) + (near_one(lone) if lone else lone)


def _substituted(term: Term, factor: Callable[[Atom, Scalar], Term | None]) -> Term:
    """The term with each power of an atom replaced. Only the factors that change are multiplied out."""
    summands = []
    for monomial, c in term.items:
        changed = {atom: new for atom, k in monomial.powers if (new := factor(atom, k)) is not None}
        kept = Monomial.of(power for power in monomial.powers if power[0] not in changed)
        series = reduce(distribute, changed.values(), Term.constant(c))
        summands.append(Term.of((kept * m, d) for m, d in series.items))
    return total(summands)


def expanded(branch: Branch, term: Term, pivots: Mapping[Atom, Term], order: int) -> Term:
    """The term with Taylor's formula put in for some atoms.

    An exponential is expanded about zero. A sum, under a power or a logarithm, is expanded about its pivot.
    """
    _require_defined_throughout(branch, term)
    return _substituted(term, lambda atom, exponent: _factor(branch, atom, exponent, pivots, order))


def _factor(branch: Branch, atom: Atom, exponent: Scalar, pivots: Mapping[Atom, Term], order: int) -> Term | None:
    if atom.kind == "exp" and atom in pivots:
        return _series(branch, "exp", atom.inner[0].scaled(exponent), scalars.ZERO, order)
    inner = atom.args[0] if atom.kind in ("log", "abs") else atom
    if inner.kind != "sum" or inner not in pivots:
        return None
    pivot = pivots[inner]
    branch.log(pivot)
    _require_defined_throughout(branch, inner.term)
    _require_defined_throughout(branch, pivot)
    u = distribute(inner.term, power(pivot, -scalars.ONE)) - ONE
    require(len(pivot.items) == 1 and branch.sign(ONE + u) == POSITIVE, "the pivot and the sum differ in sign")
    if atom.kind != "log":
        lead = power(algebra.absolute(pivot) if atom.kind == "abs" else pivot, exponent)
        return distribute(lead, _series(branch, "power", u, exponent, order))
    if not (is_whole(exponent) and exponent > 0):
        return None
    return expand(power(branch.log(pivot) + _series(branch, "log", u, scalars.ZERO, order), exponent))


def _series(branch: Branch, function: str, u: Term, r: Scalar, order: int) -> Term:
    """exp(u), log(1 + u) or (1 + u)^r."""
    require(1 <= order <= MAX_ORDER, "the order of an expansion is out of range")
    _require_defined_throughout(branch, u)
    summands, coefficient = [] if function == "log" else [ONE], scalars.ONE
    for j in map(mpq, range(1, order + 1)):
        if function == "log":
            coefficient = (-1) ** int(j + 1) / j
        else:
            coefficient = coefficient * (scalars.ONE if function == "exp" else r - (j - 1)) / j
        summands.append(power(u, j).scaled(coefficient))
    return total(
        [*summands[:-1], product(summands[-1], Atom.of("remainder", function, u, Term.constant(r), order).term)]
    )
