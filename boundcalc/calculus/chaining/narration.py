"""The steps of a chaining argument, in the words of a textbook."""

from collections.abc import Iterator, Sequence

from sympy import Expr, Integral, Min, Pow, S

from boundcalc.calculus.algebra import divide, extremum
from boundcalc.calculus.balancing.envelopes import Envelope
from boundcalc.calculus.balancing.monomials import Monomial
from boundcalc.calculus.balancing.writing import displayed
from boundcalc.calculus.chaining.integrand import EPS, Integrand, N
from boundcalc.calculus.layout import tidy
from boundcalc.derivation import Context, Sentence, Step


def dudley_integral(entropy: Expr, radius: Expr) -> Expr:
    root = Pow(tidy(divide(entropy, N)), S.Half, evaluate=False)
    return Integral(Min(S.One, root, evaluate=False), (EPS, S.Zero, tidy(radius)))


def chaining(
    entropy: Expr, radius: Expr, parts: Sequence[tuple[Integrand, Envelope]], context: Context
) -> Iterator[Step]:
    """How each term of the entropy adds to Dudley's bound."""
    says = ("Chain down to the scale at which the entropy reaches ", N, ", and pay that scale for the rest.")
    yield Step((*says, " Dudley's bound is then ", dudley_integral(entropy, radius), "."))
    if len(parts) > 1:
        yield Step(("Up to constants, the bound for a sum of entropies is the sum of their bounds.",))
    for integrand, bound in parts:
        subject: Sentence = ("An exponential term",)
        if heights := (*integrand.rising[1:], *integrand.level, *integrand.falling):
            terms = ((height / Monomial.of(EPS)) ** 2 * Monomial.of(N) for height in heights)
            subject = ("For ", tidy(extremum(Min, *(term.formula for term in terms))), ",")
        if not heights:
            verdict = " is so steep that only the last scale counts"
        elif integrand.level:
            verdict = " a whole range of dyadic scales weigh about the same, and their number is a logarithm"
        elif integrand.falling and integrand.rising[1:]:
            verdict = " the scales at which the two parts cross weigh the most"
        elif integrand.falling:
            verdict = " the integral would diverge at 0, so the finest scales weigh the most"
        else:
            verdict = " the integral converges at 0, so the coarsest scales weigh the most"
        yield Step((*subject, verdict, ". This gives ", displayed(bound, context), "."))
