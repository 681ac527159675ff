"""Entropies with a factor such as exp(sqrt(log(1/eps))), which lies between all logs and all powers.

It moves more slowly than any power, so only its value at the scale that decides the answer counts (Karamata).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy
from sympy import E, Expr, S

from boundcalc.calculus.algebra import exp, factors, from_factors, multiply, substitute, symbols, terms
from boundcalc.calculus.balancing.narration import in_turn
from boundcalc.calculus.chaining.integrand import EPS
from boundcalc.calculus.evidence.checks import is_certified, is_known
from boundcalc.calculus.layout import tidy
from boundcalc.derivation import Context, Regime, Relation, Step
from boundcalc.errors import Undecided

_ROUNDS = 3


@dataclass(frozen=True)
class SlowEntropy:
    """rest * factor, where the rest is a multiple of eps^degree."""

    rest: Expr
    degree: Expr
    factor: Expr
    context: Context

    @classmethod
    def of(cls, entropy: Expr, context: Context) -> "SlowEntropy | None":
        powers = dict(factors(entropy))
        exponent = powers.pop(E, S.Zero)
        degree = _degree(rest := from_factors(powers.items()), context)
        if degree is None or not all(_is_root_of_log(term, context) for term in terms(exponent)):
            return None
        return cls(rest, degree, exp(exponent), context)

    def settled(self, answer: Callable[[Expr], Regime], scale: Callable[[Expr], Expr]) -> Regime:
        """Hold the factor at the `scale` of the last answer, until that no longer changes its order."""
        regime = answer(self.rest)
        for _ in range(_ROUNDS):
            held = self._at(place := scale(regime.value))
            regime = answer(multiply(self.rest, held))
            if is_certified(Relation(self._at(scale(regime.value)), "~~", held), self.context):
                says = (tidy(self.factor), " varies slowly, so hold it at the scale that decides the answer, ")
                step = Step(("The factor ", *says, Relation(EPS, "=", tidy(place)), "."))
                return replace(regime, steps=in_turn([step], regime.steps))
        raise Undecided("the scale at which a slowly varying factor of the entropy counts was not found")

    def _at(self, place: Expr) -> Expr:
        return substitute(self.factor, {EPS: place})


def _degree(formula: Expr, context: Context) -> Expr | None:
    """The k in c*eps^k."""
    powers = dict(factors(formula))
    k = powers.pop(EPS, S.Zero)
    return k if context.is_constant(k) and EPS not in symbols(from_factors(powers.items())) else None


def _is_root_of_log(term: Expr, context: Context) -> bool:
    """Whether it is a constant times log(c*eps^k)^q, for 0 < q < 1."""
    match [(base, q) for base, q in factors(term) if not (context.is_constant(base) and context.is_constant(q))]:
        case [(base, q)] if base.func is sympy.log and _degree(base.args[0], context) and context.is_constant(q):
            return is_known(Relation(q, ">", S.Zero), context) and is_known(Relation(q, "<", S.One), context)
    return False
