"""The table of lemmas. Each takes a branch and some terms, checks its side conditions, and returns cases.

One of the cases must hold, with all of its statements. So no case is a contradiction.
"""

from collections.abc import Callable, Sequence

from boundcalc.kernel import algebra, series
from boundcalc.kernel.algebra import number, product, total
from boundcalc.kernel.branch import Branch, Fact, Row, Signed, Statement, require
from boundcalc.kernel.scalars import HALF, Scalar
from boundcalc.kernel.signs import EACH, NEGATIVE, POSITIVE, ZERO, Signs
from boundcalc.kernel.terms import ONE, Atom, Term

Cases = list[list[Statement]]
LEMMAS: dict[str, Callable[..., Cases]] = {}
_RANK = {NEGATIVE: -1, ZERO: 0, POSITIVE: 1}


def lemma(function: Callable[..., Cases]) -> Callable[..., Cases]:
    LEMMAS[function.__name__] = function
    return function


def _has_sign(term: Term, sign: Signs) -> list[Statement]:
    if sign == ZERO:
        return [Row(term, "<="), Row(-term, "<=")]
    return [Row(-term if sign == POSITIVE else term, "<")]


def _bounded(term: Term) -> Row:
    return Row(term.varying, "bounded")


def _falls(term: Term) -> Row:
    return Row(term.varying, "falls")


def _steady(term: Term) -> list[Statement]:
    return [_bounded(term), _bounded(-term)]


def _combination(branch: Branch, rows: Sequence[tuple[Row, Scalar]]) -> tuple[Term, set[str]]:
    """A sum of established rows with nonnegative weights, and the kinds of those that count in it."""
    kinds: set[str] = set()
    for row, weight in rows:
        branch.recall(row)
        require((sign := branch.scalar_sign(weight)) != NEGATIVE, "a row has a negative weight")
        if sign == POSITIVE:
            kinds.add(row.kind)
    return total(row.term.scaled(weight) for row, weight in rows), kinds


def _constant(branch: Branch, term: Term) -> Scalar:
    require(all(branch.scalar_sign(c) == ZERO for _, c in term.varying.items), "the rows do not cancel")
    return term.offset


# Linear arithmetic


@lemma
def contradiction(branch: Branch, rows: Sequence[tuple[Row, Scalar]]) -> Cases:
    """The rows add up to a constant that cannot be as small as they say (Farkas)."""
    term, kinds = _combination(branch, rows)
    constant = _constant(branch, term)
    if "falls" not in kinds:
        require("bounded" not in kinds, "a bounded constant is no contradiction")
        sign = branch.scalar_sign(constant)
        require(sign == POSITIVE or (sign == ZERO and "<" in kinds), "the rows add up to a true statement")
    return []


@lemma
def multiple(branch: Branch, row: Row, factor: Term) -> Cases:
    """An exact row may be multiplied by a positive term."""
    branch.recall(row)
    branch.require_defined(row.term)
    branch.log(factor)
    require(row.kind in ("<", "<="), "the row is not exact")
    return [[Row(algebra.distribute(row.term, branch.size(factor)), row.kind)]]


@lemma
def triangle(
    branch: Branch, term: Term, rows: Sequence[tuple[Row, Scalar]], parts: Sequence[tuple[Term, Scalar]], own: Scalar
) -> Cases:
    """If |term| <= sum of parts + own*log|term| + O(1), then |term| is O(some part) or O(1)."""
    combined, kinds = _combination(branch, rows)
    order = branch.log(term)
    rest = branch.size(term) - combined - order.scaled(own) - total(part.scaled(weight) for part, weight in parts)
    constant = _constant(branch, rest)
    cases: Cases = [[_bounded(order - branch.log(part, exact=False))] for part, _ in parts]
    if own or "bounded" in kinds or branch.scalar_sign(constant) == POSITIVE:
        cases.append([_bounded(order)])
    return cases


# From facts and signs to rows


@lemma
def sign(branch: Branch, atom: Atom) -> Cases:
    """An atom is positive, negative or zero."""
    return [[Signed(atom, s), *_has_sign(atom.term, s)] for s in EACH if s & atom.signs]


@lemma
def signed(branch: Branch, term: Term) -> Cases:
    """A term has the sign that its factors give it."""
    return [_has_sign(term, branch.sign(term))]


@lemma
def values(branch: Branch, fact: Fact) -> Cases:
    """An exact relation is linear in the monomials."""
    branch.recall(fact)
    left, op, right = fact
    if op == "!=":
        return [[Fact(left, "<", right)], [Fact(right, "<", left)]]
    if op == "=":
        return [_has_sign(left - right, ZERO)]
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
        return [[_falls(branch.log(left, exact=False) - branch.log(right, exact=False))] if a else []]
    if a != b or a == 0:
        return [[]] if (op != "=" if a < b else a == b and op != "<") else []
    if op == "<~":
        return [[_bounded(branch.log(left, exact=False) - branch.log(right, exact=False))] if a > 0 else []]
    difference = branch.log(left) - branch.log(right) if a > 0 else branch.log(right) - branch.log(left)
    return [_has_sign(difference, ZERO) if op == "=" else [Row(difference, "<" if op == "<" else "<=")]]


@lemma
def dichotomy(branch: Branch, term: Term) -> Cases:
    """A term is bounded above, or tends to infinity."""
    return [[_bounded(term)], [_falls(-term)]]


@lemma
def size(branch: Branch, term: Term) -> Cases:
    """A term and its logarithm are both bounded above, or both tend to infinity."""
    value, order = branch.size(term), branch.log(term, exact=False)
    return [[_bounded(value), _bounded(order)], [_falls(-value), _falls(-order)]]


# Sums and differences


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
        return [_has_sign(branch.log(parts[0]) - order, ZERO)]
    return [[Row(branch.log(part) - order, "<") for part in parts]]


@lemma
def largest(branch: Branch, term: Term) -> Cases:
    """A sum of k terms that cannot cancel is at most k times one of them."""
    parts = _summands(branch, term)
    share = branch.log(term) - algebra.log(number(len(parts)))
    return [[Row(share - branch.log(part), "<=")] for part in parts]


def _log_ratio(branch: Branch, a: Term, b: Term) -> Term:
    require(branch.sign(a) == branch.sign(b) == POSITIVE, "the terms are not positive")
    return branch.log(a) - branch.log(b)


@lemma
def monotone(branch: Branch, a: Term, b: Term) -> Cases:
    """For positive a and b, log(a/b) has the sign of a - b, and |a - b| is less than the larger."""
    ratio, sign = _log_ratio(branch, a, b), branch.sign(a - b)
    smaller = [Row(branch.log(a - b) - branch.log(a if sign == POSITIVE else b), "<")] if sign != ZERO else []
    return [[*_has_sign(ratio, sign), *_has_sign(a - b, sign), *smaller]]


@lemma
def gap(branch: Branch, a: Term, b: Term) -> Cases:
    """For positive a and b, |a - b| is of the order of max(a, b) * min(1, |log(a/b)|)."""
    ratio = _log_ratio(branch, a, b)
    relative = branch.log(a - b, exact=False) - branch.log(a if branch.sign(ratio) == POSITIVE else b, exact=False)
    return [
        [_bounded(branch.size(ratio)), *_steady(relative - branch.log(ratio, exact=False))],
        [_falls(-branch.size(ratio)), *_steady(relative)],
    ]


@lemma
def tangent(branch: Branch, term: Term) -> Cases:
    """log(x) <= x - 1."""
    return [[Row(branch.log(term) - branch.size(term) + ONE, "<=")]]


@lemma
def expansion(branch: Branch, term: Term) -> Cases:
    """Products may be multiplied out, and absolute values opened where signs are known."""
    return [_has_sign(term - series.opened(branch, term), ZERO)]


@lemma
def taylor(branch: Branch, term: Term, pivots: Sequence[tuple[Atom, Term]], order: int) -> Cases:
    """Taylor's formula, with Lagrange's remainder."""
    return [_has_sign(term - series.expanded(branch, term, dict(pivots), order), ZERO)]


@lemma
def taylor_of_logarithms(branch: Branch, term: Term, inverted: int, order: int) -> Cases:
    """Taylor's formula for each log(r) in a term: in powers of r - 1 or, if `inverted`, of 1/r - 1."""
    return [_has_sign(term - series.expanded_logarithms(branch, term, bool(inverted), order), ZERO)]


# Functions


@lemma
def definition(branch: Branch, atom: Atom) -> Cases:
    """What defines a maximum, minimum, floor, power, factorial, binomial or remainder."""
    value, order = atom.term, algebra.log_atom(atom)
    match atom.kind, atom.inner:
        case "max", arguments:
            return [[Fact(argument, "<=", value) for argument in arguments]]
        case "min", arguments:
            return [[Fact(value, "<=", argument) for argument in arguments]]
        case "floor", (x,):
            return [[Fact(value, "<=", x), Fact(x, "<", value + ONE)]]
        case "power", (base, exponent) if branch.sign(base) == ZERO:
            require(branch.sign(exponent) != NEGATIVE, "a step divides by zero")
            return [[Fact(value, "=", number(0 if branch.sign(exponent) == POSITIVE else 1))]]
        case "power", _ if branch.sign(atom.term) == ZERO:
            return []
        case "stirling", _:
            return [[Row(-order, "<="), Row(order - ONE, "<=")]]
        case "remainder", (u, _):
            branch.require_defined(u)
            vanishes: Cases = [[Fact(ONE + u, "<<", ONE)]] if atom.args[0] != "exp" else []
            require(not vanishes or branch.sign(ONE + u) == POSITIVE, "the expansion is out of range")
            return [_steady(order), [Fact(ONE, "<<", algebra.absolute(u))], *vanishes]
    return [_has_sign(order - logarithm(branch, atom), ZERO)]


def logarithm(branch: Branch, atom: Atom) -> Term:
    """The logarithm of a power, a factorial or a binomial, in simpler atoms."""
    for argument in atom.inner:
        branch.require_defined(argument)
    if atom.kind == "power":
        return product(atom.inner[1], branch.log(atom.inner[0]))
    if atom.kind == "factorial":
        (x,) = atom.inner
        return (
            algebra.distribute(x, branch.log(x) - ONE) + _stirling(branch, x) if _is_positive(branch, x) else number(0)
        )
    require(atom.kind == "binomial", "the atom has no definition")
    top, bottom = atom.inner
    parts = (bottom, top - bottom)
    if False in [_is_positive(branch, part) for part in parts]:
        return number(0)
    entropy = total(product(part, _log_ratio(branch, top, part)) for part in parts)
    return entropy + _stirling(branch, top) - total(_stirling(branch, part) for part in parts)


def _is_positive(branch: Branch, x: Term) -> bool:
    require(branch.sign(x) != NEGATIVE, "the factorial of a negative number")
    return branch.sign(x) == POSITIVE


def _stirling(branch: Branch, x: Term) -> Term:
    """log(x!) - x*log(x/e)."""
    return branch.log(ONE + x).scaled(HALF) + algebra.log_atom(Atom.of("stirling", x))


@lemma
def attained(branch: Branch, atom: Atom) -> Cases:
    """A maximum or minimum is one of its arguments."""
    require(atom.kind in ("max", "min"), "not a maximum or minimum")
    return [[Fact(atom.term, "=", argument)] for argument in atom.inner]


@lemma
def integer(branch: Branch, atom: Atom) -> Cases:
    """An integer that is not zero is at least 1 in size."""
    require(atom.is_integer, "not an integer")
    return [[Fact(ONE, "<=", branch.size(atom.term))]]


@lemma
def next_integer(branch: Branch, fact: Fact) -> Cases:
    """Integers that differ do so by at least 1."""
    branch.recall(fact)
    require(fact.op == "<" and fact.left.is_integer and fact.right.is_integer, "not a strict relation of integers")
    return [[Fact(fact.left + ONE, "<=", fact.right)]]


@lemma
def factorial_bounds(branch: Branch, atom: Atom) -> Cases:
    """log(x!) is convex and vanishes at 0 and 1, so it is at least (x - 1)*log(2) from 2 on."""
    require(atom.kind == "factorial", "not a factorial")
    (x,), order, two = atom.inner, algebra.log_atom(atom), number(2)
    return [
        [Fact(two, "<=", x), Row(product(x - ONE, algebra.log(two)) - order, "<=")],
        [Fact(ONE, "<=", x), Fact(x, "<", two), Row(-order, "<=")],
        [Fact(x, "<", ONE)],
    ]


@lemma
def falling_power(branch: Branch, atom: Atom) -> Cases:
    """d^k * exp(-k^2/(d - k)) <= (d - k)^k <= binomial(d, k) * k! <= d^k for 1 <= k <= d."""
    require(atom.kind == "binomial", "not a binomial")
    d, k = atom.inner
    _log_ratio(branch, d, k)
    excess = algebra.log_atom(atom) + algebra.log(algebra.factorial(k)) - product(k, branch.log(d))
    bounds: list[Statement] = [Row(excess, "<=")]
    if branch.sign(d - k) == POSITIVE:
        bounds.append(Row(-excess - algebra.quotient(product(k, k), d - k), "<="))
    return [bounds, [Fact(k, "<", ONE)], [Fact(d, "<", k)]]


@lemma
def binomial_bounds(branch: Branch, atom: Atom, mirrored: int) -> Cases:
    """(d/k)^k <= binomial(d, k) <= min((e*d/k)^k, d^k, 2^d) for 1 <= k <= d, and the same with d - k for k."""
    require(atom.kind == "binomial", "not a binomial")
    (d, k), order = atom.inner, algebra.log_atom(atom)
    k = d - k if mirrored else k
    ratio = _log_ratio(branch, d, k)
    above = (product(k, ratio + ONE), product(k, branch.log(d)), product(d, algebra.log(number(2))))
    bounds: list[Statement] = [Row(product(k, ratio) - order, "<="), *(Row(order - bound, "<=") for bound in above)]
    return [bounds, [Fact(k, "<", ONE)], [Fact(d, "<", k)]]
