"""Exact rewritings of a term that bring its cancellations to light.

Taylor's formula is written with a "remainder" atom (function, u, r, k): the factor by which the k-th term must be
multiplied to make the formula exact. By Lagrange's form it is positive, and of order 1 unless |u| -> oo or 1 + u -> 0.
"""

from collections.abc import Mapping
from functools import reduce

from boundcalc.kernel import algebra, scalars
from boundcalc.kernel.algebra import distribute, expand, power, product, total
from boundcalc.kernel.branch import Branch, require
from boundcalc.kernel.scalars import Scalar, is_whole
from boundcalc.kernel.signs import NEGATIVE, POSITIVE
from boundcalc.kernel.terms import ONE, Atom, Monomial, Term

MAX_ORDER = 6


def _require_defined_throughout(branch: Branch, term: Term) -> None:
    branch.require_defined(term)
    for atom, _ in term.powers:
        if atom.kind in ("sum", "abs"):
            _require_defined_throughout(branch, atom.inner[0])


def opened(branch: Branch, term: Term) -> Term:
    """The term multiplied out, with whole powers of absolute values opened."""
    _require_defined_throughout(branch, term)
    items = []
    for monomial, c in expand(term).items:
        powers = []
        for atom, exponent in monomial.powers:
            if atom.kind == "abs" and is_whole(exponent):
                atom = atom.args[0]
                c = -c if exponent.numerator % 2 and branch.atom_sign(atom) == NEGATIVE else c
            powers.append((atom, exponent))
        items.append((Monomial.of(powers), c))
    return expand(Term.of(items))


def expanded(branch: Branch, term: Term, pivots: Mapping[Atom, Term], order: int) -> Term:
    """The term with Taylor's formula put in for some atoms.

    An exponential is expanded about zero. A sum, under a power or a logarithm, is expanded about its pivot.
    """
    require(1 <= order <= MAX_ORDER, "the order of an expansion is out of range")
    _require_defined_throughout(branch, term)
    return total(
        reduce(distribute, (_factor(branch, atom, k, pivots, order) for atom, k in monomial.powers), Term.constant(c))
        for monomial, c in term.items
    )


def _factor(branch: Branch, atom: Atom, exponent: Scalar, pivots: Mapping[Atom, Term], order: int) -> Term:
    unchanged = Monomial.of([(atom, exponent)]).term
    if atom.kind == "exp" and atom in pivots:
        return _series(branch, "exp", atom.inner[0].scaled(exponent), scalars.ZERO, order)
    inner = atom.args[0] if atom.kind in ("log", "abs") else atom
    if inner.kind != "sum" or inner not in pivots:
        return unchanged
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
        return unchanged
    return expand(power(branch.log(pivot) + _series(branch, "log", u, scalars.ZERO, order), exponent))


def _series(branch: Branch, function: str, u: Term, r: Scalar, order: int) -> Term:
    """exp(u), log(1 + u) or (1 + u)^r."""
    _require_defined_throughout(branch, u)
    summands, coefficient, raised = [] if function == "log" else [ONE], scalars.ONE, ONE
    for j in range(1, order + 1):
        raised = distribute(raised, u)
        if function == "log":
            coefficient = (-scalars.ONE) ** (j + 1) / j
        else:
            coefficient = coefficient * (scalars.ONE if function == "exp" else r - (j - 1) * scalars.ONE) / j
        summands.append(raised.scaled(coefficient))
    last = product(power(u, order * scalars.ONE), Atom.of("remainder", function, u, Term.constant(r), order).term)
    return total([*summands[:-1], last.scaled(coefficient)])
