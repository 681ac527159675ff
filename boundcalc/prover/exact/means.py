"""Sums of powers that AM-GM settles: each negative summand is a mean of shares of the positive ones."""

from collections.abc import Iterator

from gmpy2 import mpq

from boundcalc.kernel.exact import rules
from boundcalc.kernel.scalars import Ratio, Scalar
from boundcalc.kernel.terms import Atom, Monomial, Term
from boundcalc.prover.simplex import Constraint, Simplex

MAX_SHARES = 80


def covering(term: Term) -> rules.Means | None:
    """The shares are found by a linear program. There are some only if the term is not negative where all is 1."""
    if not all(m.is_positive and type(c) is not Ratio for m, c in term.items) or sum(c for _, c in term.items) < 0:
        return None
    if any(type(k) is Ratio for _, k in term.powers):
        return None
    stock = {m: c for m, c in term.items if c > 0}
    offers = {m: _offers(m, list(stock)) for m, c in term.items if c < 0}
    if not (offers and all(offers.values()) and sum(map(len, offers.values())) <= MAX_SHARES):
        return None
    simplex = Simplex()
    if simplex.solve(list(_constraints(simplex, dict(term.items), offers))):
        return None
    return rules.Means(tuple(Term.of((m, simplex.value((m, mean))) for m in own) for mean, own in offers.items()))


def _exponent(monomial: Monomial, atom: Atom) -> Scalar:
    return next((k for own, k in monomial.powers if own is atom), mpq(0))


def _offers(mean: Monomial, monomials: list[Monomial]) -> list[Monomial]:
    """Those that can have a share in the mean: where its exponent is extreme, theirs must be the same."""
    for atom in dict.fromkeys(atom for monomial in (*monomials, mean) for atom, _ in monomial.powers):
        gaps = {m: _exponent(m, atom) - _exponent(mean, atom) for m in monomials}
        if not min(gaps.values(), default=0) < 0 < max(gaps.values(), default=0):
            monomials = [m for m in monomials if not gaps[m]]
    return monomials


def _constraints(
    simplex: Simplex, coefficients: dict[Monomial, Scalar], offers: dict[Monomial, list[Monomial]]
) -> Iterator[Constraint]:
    one = mpq(1)
    for mean, own in offers.items():
        equations = [([((m, mean), one) for m in own], -coefficients[mean])]
        for atom in dict.fromkeys(atom for monomial in (*own, mean) for atom, _ in monomial.powers):
            gaps = [((m, mean), gap) for m in own if (gap := _exponent(m, atom) - _exponent(mean, atom))]
            equations.append((gaps, mpq(0)))
        for vector, total in equations:
            yield simplex.at_most(vector, total, None)
            yield simplex.at_most([(share, -c) for share, c in vector], -total, None)
        yield from (simplex.at_most([((m, mean), -one)], mpq(0), None) for m in own)
    for m, c in coefficients.items():
        if c > 0:
            yield simplex.at_most([((m, mean), one) for mean, own in offers.items() if m in own], c, None)
