"""Read an entropy, and refuse what cannot be one."""

import sympy
from sympy import Expr, S

from boundcalc.calculus.algebra import multiply, substitute, symbols
from boundcalc.calculus.balancing.envelopes import Envelope, as_formula, image, leaves, smallest
from boundcalc.calculus.balancing.isolation import bound_on
from boundcalc.calculus.balancing.monomials import gate
from boundcalc.calculus.balancing.ranges import without_totals
from boundcalc.calculus.balancing.reading import Guess, Reader, sign_of, with_signs_shown
from boundcalc.calculus.chaining.integrand import EPS, N
from boundcalc.calculus.evidence.checks import is_known
from boundcalc.derivation import Context, Relation
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import conditions
from boundcalc.prover import holds


class NotAnEntropy(InputError):
    """In the regime at hand."""


def up_to(radius: Expr, context: Context) -> Context:
    return context if radius is S.Infinity else context.assuming(Relation(EPS, "<=", radius))


def checked(entropy: Expr, radius: Expr, context: Context) -> Expr:
    """With its sums closed and its signs shown. Raises NotAnEntropy if it is negative or increasing near zero."""
    entropy = without_totals(entropy, [EPS], up_to(radius, context))
    entropy = with_signs_shown(entropy, [EPS], up_to(S.One, context))
    if not entropy or _is_evidently_falling(entropy, context):
        return entropy
    others = symbols(entropy).union(*(r.symbols for r in context.assumptions)) - {EPS}
    exact = (r for r in context.assumptions if not r.is_order and EPS not in r.symbols)
    near_zero = Context((*exact, Relation(EPS, "<<", S.One)), frozenset(others))
    for condition in conditions(entropy):
        if all(is_known(failure, near_zero) for failure in condition.negations()):
            raise NotAnEntropy("the entropy is not defined near eps = 0")
    if is_known(Relation(entropy, "<", S.Zero), near_zero):
        raise NotAnEntropy("the entropy is negative near eps = 0", hint="it is the log of a covering number")
    if is_known(Relation(_halved(entropy), "<", entropy), near_zero):
        raise NotAnEntropy("the entropy increases with eps near 0", hint="smaller balls take more to cover a class")
    return entropy


def steep_cut(entropy: Expr, context: Context) -> Expr | None:
    """The eps at which it equals n, if it has no other variable and outgrows every power as eps -> 0."""
    if symbols(entropy) - context.parameters != {EPS}:
        return None
    near_zero = context.assuming(Relation(EPS, "<<", S.One))
    cut = bound_on(Relation(entropy, ">=", N), EPS, near_zero)
    if cut is None or cut.op != "<=":
        return None
    is_steep = is_known(Relation(_halved(entropy), ">>", entropy), near_zero)
    return cut.right if is_steep else None


def _halved(entropy: Expr) -> Expr:
    return substitute(entropy, {EPS: multiply(S.Half, EPS)})


def _is_evidently_falling(formula: Expr, context: Context) -> bool:
    """Whether it is positive and does not rise near zero, as its form shows."""
    if EPS not in symbols(formula):
        return bool(formula.as_coeff_Mul()[0] > 0)
    if formula.func is sympy.log and formula.has(sympy.Min):
        return False
    if formula.is_Pow and EPS not in symbols(formula.exp):
        way = sign_of(formula.exp, context)
        if formula.base == EPS and way > 0:
            return False
        return not way or (formula.base == EPS if way < 0 else _is_evidently_falling(formula.base, context))
    monotone = formula.func in (sympy.Add, sympy.Mul, sympy.Min, sympy.Max, sympy.exp, sympy.log)
    return monotone and all(_is_evidently_falling(part, context) for part in formula.args)


def order(entropy: Expr, radius: Expr, within: Context) -> Envelope:
    """An envelope that bounds the entropy up to the radius, and has its order well below it.

    `within` bounds eps by the radius. Dudley's bound is concave in the radius, so that is enough.
    A gate marks where the entropy turns negative.
    """
    reader = Reader([EPS], within)
    envelope = reader.read(entropy)
    for guess in dict.fromkeys(reader.guesses):
        _certify(guess, entropy, radius, within)
        if guess.cutoff is not None and _is_summand(guess.part, entropy):
            beyond = within.assuming(Relation(as_formula(guess.cutoff), "<<", S.One))
            if not is_known(Relation(entropy, "<=", S.Zero), beyond):
                raise Undecided("a term of the entropy may turn negative within the radius; log(1 + x) does not")
            envelope = smallest([envelope, image(guess.cutoff, gate)])
    return envelope


def _certify(guess: Guess, entropy: Expr, radius: Expr, within: Context) -> None:
    if any(leaf.gated or leaf.shapes("growth") for leaf in leaves(guess.order)):
        raise Undecided("the entropy has an exponential or a logarithm that cannot be integrated")
    powers = [p.exp for p in entropy.atoms(sympy.Pow) if p.base.has(guess.part)]
    only_raises = guess.is_upper and all(
        sign_of(k, within) > 0 and not (k.is_even and guess.cutoff is not None) for k in powers
    )
    if only_raises:
        inside = within if radius is S.Infinity else within.assuming(Relation(EPS, "<<", radius))
        if guess.cutoff is not None:
            inside = inside.assuming(Relation(as_formula(guess.cutoff), ">>", S.One))
        if guess.part.func is sympy.log and is_known(Relation(guess.part.args[0], ">>", S.One), inside):
            return
    if not holds(Relation(guess.part, "~~", as_formula(guess.order)), inside if only_raises else within):
        raise Undecided("a logarithm or a difference in the entropy comes too close to zero within the radius")


def _is_summand(part: Expr, formula: Expr) -> bool:
    """Whether its sign can cancel other terms, or be cancelled by another factor's."""
    return any(total != part and total.has(part) for total in formula.atoms(sympy.Add))
