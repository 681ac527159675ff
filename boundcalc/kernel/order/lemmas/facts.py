"""Lemmas that turn facts and signs into rows."""

from boundcalc.kernel.order.branch import Branch, Fact, Row, Signed, require
from boundcalc.kernel.order.lemmas.table import Cases, bounded, falls, has_sign, lemma
from boundcalc.kernel.signs import EACH, NEGATIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import Atom, Term

_RANK = {NEGATIVE: -1, ZERO: 0, POSITIVE: 1}


@lemma
def sign(branch: Branch, atom: Atom) -> Cases:
    """An atom is positive, negative or zero."""
    return [[Signed(atom, s), *has_sign(atom.term, s)] for s in EACH if s & atom.signs]


@lemma
def signed(branch: Branch, term: Term) -> Cases:
    """A term has the sign that its factors give it."""
    return [has_sign(term, branch.sign(term))]


@lemma
def values(branch: Branch, fact: Fact) -> Cases:
    """An exact relation is linear in the monomials."""
    branch.recall(fact)
    left, op, right = fact
    if op == "!=":
        return [[Fact(left, "<", right)], [Fact(right, "<", left)]]
    if op == "=":
        return [has_sign(left - right, ZERO)]
    require(op in ("<", "<="), "the relation is not exact")
    return [[Row(left - right, "<" if op == "<" else "<=")]]


@lemma
def shift(branch: Branch, fact: Fact, term: Term) -> Cases:
    """A term may be added to both sides of an exact relation."""
    branch.recall(fact)
    require(fact.op not in ("<~", "<<"), "the relation is not exact")
    return [[Fact(fact.left + term, fact.op, fact.right + term)]]


@lemma
def logarithms(branch: Branch, fact: Fact) -> Cases:
    """A relation is one between the signs of its sides, or between their logarithms."""
    branch.recall(fact)
    left, op, right = fact
    require(op != "!=", "the relation is no comparison")
    b = _RANK[branch.sign(right)]
    if op == "<<" and b <= 0:
        return []
    a = _RANK[branch.sign(left)]
    if op == "<<":
        return [[falls(branch.log(left, exact=False) - branch.log(right, exact=False))] if a else []]
    if a != b or a == 0:
        return [[]] if (op != "=" if a < b else a == b and op != "<") else []
    if op == "<~":
        return [[bounded(branch.log(left, exact=False) - branch.log(right, exact=False))] if a > 0 else []]
    difference = branch.log(left) - branch.log(right) if a > 0 else branch.log(right) - branch.log(left)
    return [has_sign(difference, ZERO) if op == "=" else [Row(difference, "<" if op == "<" else "<=")]]


@lemma
def dichotomy(branch: Branch, term: Term) -> Cases:
    """A term is bounded above, or tends to infinity."""
    return [[bounded(term)], [falls(-term)]]


@lemma
def size(branch: Branch, term: Term) -> Cases:
    """A term and its logarithm are both bounded above, or both tend to infinity."""
    value, order = branch.size(term), branch.log(term, exact=False)
    return [[bounded(value), bounded(order)], [falls(-value), falls(-order)]]
