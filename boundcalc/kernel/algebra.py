"""Arithmetic on terms. Each function is right wherever the operation that it names is defined."""

import math
from collections.abc import Iterable
from functools import lru_cache, reduce

from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import constants, scalars, signs
from boundcalc.kernel.scalars import Ratio, Scalar, is_whole
from boundcalc.kernel.signs import NEGATIVE, POSITIVE, Signs
from boundcalc.kernel.terms import UNIT, Atom, Monomial, Term

MAX_EXPANDED_POWER = 8
MAX_EXPANDED_SIZE = 4000


def symbol(name: str, possible: Signs = POSITIVE, integer: bool = False) -> Term:
    return Atom.of("symbol", name, possible, integer).term


def number(numerator: int, denominator: int = 1) -> Term:
    return Term.constant(mpq(numerator, denominator))


def total(terms: Iterable[Term]) -> Term:
    return Term.of([item for term in terms for item in term.items])


def factored(term: Term) -> tuple[Monomial, Scalar]:
    """The term as one product: its common factors and denominators, times a sum that has none."""
    return term.items[0] if len(term.items) == 1 else _factored_sum(term)


@lru_cache(maxsize=8192)
def _factored_sum(term: Term) -> tuple[Monomial, Scalar]:
    if not term:
        return UNIT, scalars.ZERO
    exponents: dict[Atom, list[Scalar]] = {}
    for atom, exponent in term.powers:
        exponents.setdefault(atom, []).append(exponent)
    common = []
    for atom, found in exponents.items():
        if atom.signs == POSITIVE or not any(type(exponent) is Ratio for exponent in found):
            least = min(found if len(found) == len(term.items) else [*found, scalars.ZERO], key=scalars.rough)
            if least:
                common.append((atom, least))
    if common:
        divisor = Monomial.of((atom, -exponent) for atom, exponent in common)
        rest, c = factored(Term.of((monomial * divisor, c) for monomial, c in term.items))
        return Monomial.of(common) * rest, c
    lead = term.items[-1][1]
    if type(lead) is Ratio and lead.signs & signs.ZERO and any(type(c / lead) is Ratio for _, c in term.items):
        lead = lead.numerator[-1][1]
    return Atom.of("sum", term.scaled(1 / lead)).monomial, lead


def product(*terms: Term) -> Term:
    coefficient, varying = scalars.ONE, []
    for term in terms:
        if term.is_constant:
            coefficient *= term.offset
        else:
            varying.append(term)
    if len(varying) == 1:
        return varying[0].scaled(coefficient)
    powers: list[tuple[Atom, Scalar]] = []
    for term in varying:
        monomial, c = factored(term)
        powers += monomial.powers
        coefficient *= c
    return Term.of([(Monomial.of(powers), coefficient)])


def quotient(numerator: Term, denominator: Term) -> Term:
    return product(numerator, power(denominator, -scalars.ONE))


def magnitude(atom: Atom) -> Atom:
    return Atom.of("abs", atom) if atom.signs & NEGATIVE else atom


def power(base: Term, exponent: Scalar) -> Term:
    """base^exponent for a whole exponent, and |base|^exponent for any other."""
    if exponent == 1:
        return base
    monomial, c = factored(base)
    whole = is_whole(exponent)
    raised = Monomial.of([(atom if whole else magnitude(atom), k * exponent) for atom, k in monomial.powers])
    return Term.of([(raised, constants.power(c, exponent))])


def varying_power(base: Term, exponent: Term) -> Term:
    if exponent.is_constant:
        return power(base, exponent.offset)
    if base.signs == POSITIVE:
        return exp(product(exponent, log(base)))
    return Atom.of("power", base, exponent).term


def absolute(term: Term) -> Term:
    monomial, c = factored(term)
    return Term.of([(Monomial.of((magnitude(atom), k) for atom, k in monomial.powers), constants.absolute(c))])


def log_atom(atom: Atom) -> Term:
    if atom.kind == "exp":
        return atom.inner[0]
    return Atom.of("log", atom.args[0] if atom.kind == "abs" else atom).term


@lru_cache(maxsize=8192)
def log_monomial(monomial: Monomial) -> Term:
    return Term.of([(m, c * k) for atom, k in monomial.powers for m, c in log_atom(atom).items])


def log(term: Term) -> Term:
    """log|term|."""
    monomial, c = factored(term)
    return log_monomial(monomial) if c == 1 else log_monomial(monomial) + Term.constant(constants.log(c))


def exp(term: Term) -> Term:
    powers = [
        (magnitude(monomial.powers[0][0].args[0]) if monomial.is_log else Atom.of("exp", monomial), c)
        for monomial, c in term.varying.items
    ]
    return Term.of([(Monomial.of(powers), constants.exp(term.offset))])


def extremum(kind: str, terms: Iterable[Term]) -> Term:
    """The "max" or "min" of terms."""
    given = set(terms)
    if fixed := [term.offset for term in given if term.is_constant]:
        given = {term for term in given if not term.is_constant} | {Term.constant(constants.extremum(kind, fixed))}
    return given.pop() if len(given) == 1 else Atom.of(kind, *sorted(given, key=str)).term


def floor(term: Term) -> Term:
    if term.is_constant:
        return Term.constant(constants.floor(term.offset))
    return term if term.is_integer else Atom.of("floor", term).term


def ceiling(term: Term) -> Term:
    return -floor(-term)


def factorial(term: Term) -> Term:
    return Term.constant(constants.factorial(term.offset)) if term.is_constant else Atom.of("factorial", term).term


def binomial(top: Term, bottom: Term) -> Term:
    for k in (bottom, top - bottom):
        if k.is_constant and is_whole(k.offset) and 0 <= k.offset <= MAX_EXPANDED_POWER:
            count = int(k.offset)
            return product(*(top - number(j) for j in range(count)), number(1, math.factorial(count)))
    if top.is_constant and bottom.is_constant:
        return quotient(factorial(top), product(factorial(bottom), factorial(top - bottom)))
    return Atom.of("binomial", top, bottom).term


def distribute(a: Term, b: Term) -> Term:
    """The product, multiplied out."""
    if len(a.items) * len(b.items) > MAX_EXPANDED_SIZE:
        raise Undecided("a product is too large to multiply out")
    return Term.of([(m * n, c * d) for m, c in a.items for n, d in b.items])


def expand(term: Term) -> Term:
    """Multiply out the small natural powers of sums."""
    return total(_expand_monomial(monomial).scaled(c) for monomial, c in term.items)


@lru_cache(maxsize=4096)
def _expand_monomial(monomial: Monomial) -> Term:
    sums = {a: int(k) for a, k in monomial.powers if a.kind == "sum" and is_whole(k) and 0 < k <= MAX_EXPANDED_POWER}
    if not sums:
        return monomial.term
    rest = Monomial.of(power for power in monomial.powers if power[0] not in sums).term
    return expand(reduce(distribute, (atom.term for atom, k in sums.items() for _ in range(k)), rest))
