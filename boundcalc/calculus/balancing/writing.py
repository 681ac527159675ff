"""From an envelope to the formula that a person would write."""

from sympy import E, Expr, S, log

from boundcalc.calculus import algebra
from boundcalc.calculus.balancing.envelopes import Envelope, as_formula, extremum, image, leaves, parts_of
from boundcalc.calculus.balancing.monomials import UNIT, Monomial, Shape, normalised
from boundcalc.calculus.evidence.checks import is_known
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.simplification import shortest
from boundcalc.derivation import Context, Op, Relation

_HIGH_POWER = 16
_DEEPEST_SHORTENED = 2  # with deeper logs, the search for a shorter formula takes seconds


def displayed(envelope: Envelope, context: Context) -> Expr:
    """For a step of an argument, where a part that is dropped would puzzle the reader."""
    return tidy(as_formula(image(envelope, lambda monomial: _with_plain_logs(monomial, context))))


def written(envelope: Envelope, context: Context) -> Expr:
    """The shortest formula that the prover shows to have its order."""
    envelope = _pruned(image(envelope, lambda monomial: _with_plain_logs(monomial, context)), context)
    found = list(leaves(envelope))
    bases = [base for leaf in found for base in leaf.powers if isinstance(base, Expr)]
    is_short = len(found) <= 2 and all((base.args[0] if base.func is log else base).is_Symbol for base in bases)
    if is_short or max(map(_depth, bases), default=0) > _DEEPEST_SHORTENED:
        return tidy(as_formula(envelope))
    return shortest(as_formula(envelope), context)


def _depth(formula: Expr) -> int:
    """How deeply its logs nest."""
    return int(formula.func is log) + max(map(_depth, formula.args), default=0)


def _pruned(envelope: Envelope, context: Context) -> Envelope:
    """Without the parts that another one beats. Proofs about two parts are much quicker than about all at once."""
    if isinstance(envelope, Monomial):
        return envelope
    parts = parts_of(extremum(envelope.is_max, (_pruned(part, context) for part in envelope.parts)), envelope.is_max)
    kept = {part: as_formula(part) for part in parts}
    for part in sorted(parts, key=lambda part: -algebra.nodes(kept[part])):
        rivals = (formula for other, formula in kept.items() if other is not part)
        if any(is_known(Relation(kept[part], "<~" if envelope.is_max else ">~", r), context) for r in rivals):
            del kept[part]
    return extremum(envelope.is_max, kept)


def _with_plain_logs(monomial: Monomial, context: Context) -> Monomial:
    result = monomial.without("log")
    for argument, k in monomial.shapes("log"):
        result *= _plain_log(_without_slow_factors(argument, context), context) ** k
    return result


def _plain_log(argument: Monomial, context: Context) -> Monomial:
    """log(e + m) is 1, log(m) or log(e*m), where the size of m is known."""
    inside = _with_plain_logs(argument, context).formula

    def compares(op: Op) -> bool:
        return is_known(Relation(inside, op, S.One), context)

    if compares(">>"):
        return Monomial.of(algebra.log(inside))
    if compares("<~"):
        return UNIT
    return Monomial.of(algebra.log((algebra.multiply if compares(">=") else algebra.add)(E, inside)))


def _without_slow_factors(argument: Monomial, context: Context) -> Monomial:
    """In log(e + p*log(q)^k), the inner log does not count if q is at most a power of p or of 1/p."""
    inner = {base: q for base in argument.powers if (q := _inside_log(base)) is not None}
    powers = Monomial((base, k) for base, k in argument.powers.items() if base not in inner)

    def is_slow(base: Expr | Shape) -> bool:
        bounds = (Relation(inner[base], "<~", (powers**k).formula) for k in (_HIGH_POWER, -_HIGH_POWER))
        if not any(is_known(bound, context) for bound in bounds):
            return False
        return isinstance(base, Shape) or is_known(Relation(base, ">~", S.One), context)

    if powers == UNIT:
        return argument
    kept = Monomial((base, k) for base, k in argument.powers.items() if base not in inner or not is_slow(base))
    return normalised(kept, context)


def _inside_log(base: Expr | Shape) -> Expr | None:
    if isinstance(base, Shape):
        return base.argument.formula
    return base.args[0] if base.func is log else None
