"""Lemmas on maxima, floors, powers, factorials and binomials."""

from boundcalc.kernel import algebra
from boundcalc.kernel.algebra import number, product, total
from boundcalc.kernel.order.branch import Branch, Fact, Row, Statement, require
from boundcalc.kernel.order.lemmas.table import Cases, has_sign, lemma, log_ratio, steady
from boundcalc.kernel.scalars import HALF
from boundcalc.kernel.signs import NEGATIVE, POSITIVE, ZERO
from boundcalc.kernel.terms import ONE, Atom, Term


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
            return [steady(order), [Fact(ONE, "<<", algebra.absolute(u))], *vanishes]
    return [has_sign(order - logarithm(branch, atom), ZERO)]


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
    entropy = total(product(part, log_ratio(branch, top, part)) for part in parts)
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
    log_ratio(branch, d, k)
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
    ratio = log_ratio(branch, d, k)
    above = (product(k, ratio + ONE), product(k, branch.log(d)), product(d, algebra.log(number(2))))
    bounds: list[Statement] = [Row(product(k, ratio) - order, "<="), *(Row(order - bound, "<=") for bound in above)]
    return [bounds, [Fact(k, "<", ONE)], [Fact(d, "<", k)]]


@lemma
def central_bound(branch: Branch, atom: Atom) -> Cases:
    """binomial(d, k) <= binomial(d, d/2) <= 2^d/sqrt(d) for 0 < k <= d, by log-convexity and Gautschi's inequality."""
    require(atom.kind == "binomial", "not a binomial")
    d, k = atom.inner
    log_ratio(branch, d, k)
    bound = product(d, algebra.log(number(2))) - branch.log(d).scaled(HALF)
    return [[Row(algebra.log_atom(atom) - bound, "<=")], [Fact(d, "<", k)]]
