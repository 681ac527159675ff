"""The inequalities that are taken as known. Factorials and binomials of real numbers use the gamma function."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from boundcalc.kernel import constants, scalars
from boundcalc.kernel.algebra import binomial, exp, factorial, floor, log, number, power, product, quotient, total
from boundcalc.kernel.exact.scope import Fact, require, requirements
from boundcalc.kernel.signs import EACH, NONNEGATIVE, POSITIVE
from boundcalc.kernel.terms import ONE, Term


class Statement(NamedTuple):
    """Where the conditions hold, so do all the facts of one of the cases."""

    name: str
    conditions: Sequence[Fact]
    cases: Sequence[Sequence[Fact]]


LEMMAS: dict[str, Callable[..., Statement]] = {}


class Instance(Struct, frozen=True, forbid_unknown_fields=True):
    """A lemma, and the terms to which it is applied."""

    name: str
    terms: tuple[Term, ...]

    def statement(self) -> Statement:
        require(self.name in LEMMAS, "there is no such lemma")
        require(LEMMAS[self.name].__code__.co_argcount == len(self.terms), "a lemma is given the wrong terms")
        name, conditions, cases = LEMMAS[self.name](*self.terms)
        return Statement(name, [*(fact for term in self.terms for fact in requirements(term)), *conditions], cases)


def lemma(function: Callable[..., Statement]) -> Callable[..., Statement]:
    LEMMAS[function.__name__] = function
    return function


def _positive(*terms: Term) -> list[Fact]:
    return [Fact(term, POSITIVE) for term in terms]


def _at_most(smaller: Term, larger: Term) -> Fact:
    return Fact(larger - smaller, NONNEGATIVE)


def _both_ways(smaller: Term, larger: Term, strictly: bool = False) -> list[list[Fact]]:
    """An inequality between positive terms, and the same between their logarithms."""
    allowed = POSITIVE if strictly else NONNEGATIVE
    return [[Fact(larger - smaller, allowed), Fact(log(larger) - log(smaller), allowed)]]


def _raised(base: Term, exponent: Term) -> Term:
    return exp(product(exponent, log(base)))


def _stirling(x: Term, correction: Term) -> Term:
    root = power(x.scaled(constants.PI * 2), scalars.HALF)
    return product(root, _raised(x, x), exp(correction - x))


@lemma
def logarithm_increases(a: Term, b: Term) -> Statement:
    cases = [[Fact(a - b, sign), Fact(log(a) - log(b), sign)] for sign in EACH]
    return Statement("the monotonicity of the logarithm", _positive(a, b), cases)


@lemma
def tangent(a: Term) -> Statement:
    return Statement("the tangent bound on the logarithm", _positive(a), [[_at_most(log(a), a - ONE)]])


@lemma
def means(a: Term, b: Term, weight: Term) -> Statement:
    geometric = product(_raised(a, weight), _raised(b, ONE - weight))
    arithmetic = product(weight, a) + product(ONE - weight, b)
    conditions = [*_positive(a, b), Fact(weight, NONNEGATIVE), _at_most(weight, ONE)]
    return Statement("the weighted AM-GM inequality", conditions, [[_at_most(geometric, arithmetic)]])


@lemma
def floor_above(x: Term) -> Statement:
    return Statement("the definition of the floor", [], [[_at_most(floor(x), x)]])


@lemma
def floor_below(x: Term) -> Statement:
    return Statement("the definition of the floor", [], [[Fact(floor(x) - x + ONE, POSITIVE)]])


@lemma
def factorial_above_power(x: Term) -> Statement:
    bound = product(_raised(x, x), exp(-x))
    return Statement("a weak form of Stirling's bound", _positive(x), _both_ways(bound, factorial(x), strictly=True))


@lemma
def factorial_above_power_from_one(x: Term) -> Statement:
    bound = product(_raised(x, x), exp(ONE - x))
    return Statement("a weak form of Stirling's bound", [_at_most(ONE, x)], _both_ways(bound, factorial(x)))


@lemma
def factorial_above_stirling(x: Term) -> Statement:
    bound = _stirling(x, number(0))
    return Statement("Stirling's lower bound", _positive(x), _both_ways(bound, factorial(x), strictly=True))


@lemma
def factorial_below_stirling_from_one(x: Term) -> Statement:
    bound = product(power(x, scalars.HALF), _raised(x, x), exp(ONE - x))
    return Statement("Stirling's upper bound", [_at_most(ONE, x)], _both_ways(factorial(x), bound))


@lemma
def factorial_below_series(x: Term) -> Statement:
    bound = _stirling(x, quotient(number(1, 12), x))
    return Statement("Stirling's series", _positive(x), _both_ways(factorial(x), bound, strictly=True))


@lemma
def factorial_above_series(x: Term) -> Statement:
    bound = _stirling(x, quotient(number(1, 12), x) - quotient(number(1, 360), product(x, x, x)))
    return Statement("Stirling's series", _positive(x), _both_ways(bound, factorial(x), strictly=True))


@lemma
def binomial_above_one(n: Term, k: Term) -> Statement:
    conditions = [Fact(k, NONNEGATIVE), _at_most(k, n)]
    return Statement("the log-convexity of the factorial", conditions, _both_ways(ONE, binomial(n, k)))


@lemma
def binomial_above_power(n: Term, k: Term) -> Statement:
    cases = _both_ways(_raised(quotient(n, k), k), binomial(n, k))
    return Statement("the standard lower bound on a binomial", [_at_most(ONE, k), _at_most(k, n)], cases)


@lemma
def binomial_below_power(n: Term, k: Term) -> Statement:
    cases = _both_ways(binomial(n, k), quotient(_raised(n, k), factorial(k)))
    return Statement("the standard upper bound on a binomial", [_at_most(ONE, k), _at_most(k, n)], cases)


@lemma
def binomial_below_choices(n: Term, k: Term) -> Statement:
    """With n - k fixed, the logarithm of the binomial is concave in k, and the bound is exact at 0 and 1."""
    cases = _both_ways(binomial(n, k), _raised(n - k + ONE, k))
    return Statement("the log-concavity of a binomial", [_at_most(ONE, k), _at_most(k, n)], cases)


@lemma
def binomial_below_entropy(n: Term, k: Term) -> Statement:
    entropy = total([product(n, log(n)), -product(k, log(k)), -product(n - k, log(n - k))])
    return Statement("the entropy bound on a binomial", _positive(k, n - k), _both_ways(binomial(n, k), exp(entropy)))
