"""Lemmas on sums and differences."""

from collections.abc import Sequence

from boundcalc.kernel import algebra
from boundcalc.kernel.algebra import number
from boundcalc.kernel.order import series
from boundcalc.kernel.order.branch import Branch, Row, require
from boundcalc.kernel.order.lemmas.table import Cases, bounded, falls, has_sign, lemma, log_ratio, steady
from boundcalc.kernel.signs import POSITIVE, ZERO
from boundcalc.kernel.terms import ONE, Atom, Term


def _summands(branch: Branch, term: Term) -> list[Term]:
    """Those that are not zero, which must agree in sign."""
    found = [(summand, sign) for summand in term.summands if (sign := branch.sign(summand)) != ZERO]
    require(len({sign for _, sign in found}) == 1, "the summands may cancel")
    return [summand for summand, _ in found]


@lemma
def summands(branch: Branch, term: Term) -> Cases:
    """A sum that cannot cancel is larger than each summand."""
    parts, order = _summands(branch, term), branch.log(term)
    if len(parts) == 1:
        return [has_sign(branch.log(parts[0]) - order, ZERO)]
    return [[Row(branch.log(part) - order, "<") for part in parts]]


@lemma
def largest(branch: Branch, term: Term) -> Cases:
    """A sum of k terms that cannot cancel is at most k times one of them."""
    parts = _summands(branch, term)
    share = branch.log(term) - algebra.log(number(len(parts)))
    return [[Row(share - branch.log(part), "<=")] for part in parts]


@lemma
def monotone(branch: Branch, a: Term, b: Term) -> Cases:
    """For positive a and b, log(a/b) has the sign of a - b, and |a - b| is less than the larger."""
    ratio, sign = log_ratio(branch, a, b), branch.sign(a - b)
    smaller = [Row(branch.log(a - b) - branch.log(a if sign == POSITIVE else b), "<")] if sign != ZERO else []
    return [[*has_sign(ratio, sign), *has_sign(a - b, sign), *smaller]]


@lemma
def gap(branch: Branch, a: Term, b: Term) -> Cases:
    """For positive a and b, |a - b| is of the order of max(a, b) * min(1, |log(a/b)|)."""
    ratio = log_ratio(branch, a, b)
    relative = branch.log(a - b, exact=False) - branch.log(a if branch.sign(ratio) == POSITIVE else b, exact=False)
    return [
        [bounded(branch.size(ratio)), *steady(relative - branch.log(ratio, exact=False))],
        [falls(-branch.size(ratio)), *steady(relative)],
    ]


@lemma
def tangent(branch: Branch, term: Term) -> Cases:
    """log(x) <= x - 1."""
    return [[Row(branch.log(term) - branch.size(term) + ONE, "<=")]]


@lemma
def expansion(branch: Branch, term: Term) -> Cases:
    """Products may be multiplied out, and absolute values opened where signs are known."""
    return [has_sign(term - series.opened(branch, term), ZERO)]


@lemma
def taylor(branch: Branch, term: Term, pivots: Sequence[tuple[Atom, Term]], order: int) -> Cases:
    """Taylor's formula, with Lagrange's remainder."""
    return [has_sign(term - series.expanded(branch, term, dict(pivots), order), ZERO)]


@lemma
def taylor_of_logarithms(branch: Branch, term: Term, inverted: int, order: int) -> Cases:
    """Taylor's formula for each log(r) in a term: in powers of r - 1 or, if `inverted`, of 1/r - 1."""
    return [has_sign(term - series.expanded_logarithms(branch, term, bool(inverted), order), ZERO)]
