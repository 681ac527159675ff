"""Dudley's bound, and the rates of estimation that an entropy implies."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import sympy
from sympy import Expr, Max, Min, Mul, S

from boundcalc.calculus import entropy as entropies
from boundcalc.calculus.algebra import collected, divide, expand, extremum, multiply, power, rebuild, symbols, terms
from boundcalc.calculus.balancing.chaining import EPS, Integrand, N
from boundcalc.calculus.balancing.envelopes import Envelope, as_formula, image, largest, normal_form
from boundcalc.calculus.balancing.evidence import is_known, survives
from boundcalc.calculus.balancing.monomials import Monomial, direction, root
from boundcalc.calculus.balancing.reading import Reader, sign_of
from boundcalc.calculus.balancing.writing import written
from boundcalc.calculus.guesses import is_difference
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes import by_regime, merge
from boundcalc.calculus.simplification import shortest
from boundcalc.calculus.solving import solve
from boundcalc.derivation import Context, Regime, Relation, Step
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import conditions


def dudley(entropy: Expr, radius: Expr, context: Context) -> tuple[Regime, ...]:
    """The order of the infimum over 0 <= a <= radius of a + integral(sqrt(entropy/n), eps, a, radius)."""
    if EPS in symbols(radius):
        raise InputError("the radius cannot depend on eps")
    radius = collected(radius)

    def compute(height: Expr, regime: Context) -> Iterator[Regime]:
        if radius is not S.Infinity and sign_of(radius, regime) <= 0:
            raise entropies.NotAnEntropy("the radius is not positive")
        end = None if radius is S.Infinity else Reader([EPS], regime).read(radius)
        within = regime if end is None else regime.assuming(Relation(EPS, "<=", radius))
        try:
            integrands = _integrands(height, radius, within)
        except Undecided:
            is_bounded = end is not None and is_known(Relation(radius, "<~", S.One), regime)
            if not (is_bounded and (steep := _by_cut(height, radius, regime))):
                raise
            yield steep
            return
        bounds = [bound for integrand in integrands if (bound := integrand.integral(end)) is not None]
        if len(bounds) < len(integrands):
            yield Regime(value=S.Infinity, notes=(("diverges",),))
            return
        value = written(largest(bounds), regime)
        _check(height, radius, value, regime)
        steps = (*_explained(height, radius, integrands, bounds), _in_all(height, radius, value))
        yield Regime(value=value, steps=steps)

    return _in_every_regime(compute, entropy, context)


def rate(entropy: Expr, context: Context, estimator: str = "ls") -> tuple[Regime, ...]:
    """The squared error r^2. For "ls", Dudley's bound at radius r is r^2; for "minimax", the entropy at r is n*r^2."""
    return _in_every_regime({"ls": _least_squares, "minimax": _minimax}[estimator], entropy, context)


def _in_every_regime(
    compute: Callable[[Expr, Context], Iterator[Regime]], entropy: Expr, context: Context
) -> tuple[Regime, ...]:
    """A regime in which the input is bad gets a note and no value, provided that it is good in another."""
    if any(symbol.name in ("eps", "n") and symbol not in (EPS, N) for symbol in symbols(entropy)):
        raise InputError("eps and n are positive reals here, and cannot be declared otherwise")
    if EPS in context.parameters:
        raise InputError("eps is the argument of the entropy, and cannot be a parameter")
    context = replace(context, assumptions=tuple(r for r in context.assumptions if EPS not in r.symbols))
    faults: list[InputError] = []

    def guarded(regime: Context) -> Iterator[Regime]:
        regime = regime.assuming(*(c for c in conditions(entropy, assumed=True) if EPS not in c.symbols))
        try:
            height = entropies.checked(entropy, regime)
            yield from compute(height, regime) if height else [Regime(value=S.Zero, value_is_exact=True)]
        except entropies.NotAnEntropy as fault:
            faults.append(fault)
            yield Regime(notes=((fault.message,),))

    regimes = by_regime(guarded, context)
    if len(faults) == len(regimes):
        raise faults[0]
    return merge(regimes, context)


def _integrands(height: Expr, radius: Expr, within: Context) -> list[Integrand]:
    """One for each term of the entropy: the bound for a sum is the sum of the bounds."""
    summands = normal_form(entropies.order(height, radius, within), is_max=True)
    return [Integrand.of(summand, within) for summand in summands]


def _by_cut(height: Expr, radius: Expr, context: Context) -> Regime | None:
    """For a bounded radius and an entropy so steep that the integral beyond the cut does not count."""
    if (cut := entropies.steep_cut(height, context)) is None:
        return None
    value = shortest(extremum(Min, radius, cut), context)
    says = ("The entropy outgrows every power, so the bound is the cut, where the entropy reaches ", N, ":")
    return Regime(value=value, steps=(Step(says, (Relation(_truncated(height, radius), "~~", value),)),))


def _least_squares(height: Expr, context: Context) -> Iterator[Regime]:
    # Dudley's bound never exceeds the radius. So radii of order 1 are above the critical one, whatever the entropy.
    try:
        integrands = _integrands(height, S.One, context.assuming(Relation(EPS, "<<", S.One)))
    except Undecided:
        if not (steep := _by_cut(height, S.One, context)):
            raise
        yield steep
        return
    radius = Monomial.of(EPS)
    bounds = [bound for integrand in integrands if (bound := integrand.integral(radius)) is not None]

    def critical(bound: Monomial) -> Monomial:
        if direction(excess := bound / radius**2, EPS, context) >= 0:
            raise Undecided("the entropy rises too fast with eps for a critical radius to exist")
        return root(excess, EPS, context) ** 2

    value = written(image(largest(bounds), critical), context)
    r = power(collected(value), S.Half)
    _check(height, r, value, context)
    name = _fresh_radius(height)
    renamed = [image(bound, lambda m: m.at(EPS, Monomial.of(name), context)) for bound in bounds]
    last = Step(
        ("The bound over ", name**2, " falls as ", name, " grows, and is of order 1 at the critical radius:"),
        (Relation(name**2, "~~", value),),
    )
    yield Regime(value=value, steps=(*_explained(height, name, integrands, renamed), last))


def _minimax(height: Expr, context: Context) -> Iterator[Regime]:
    balance = Relation(height, "~~", multiply(N, power(EPS, S(2))))
    name = _fresh_radius(height)
    try:
        regimes = solve(balance, EPS, context)
    except Undecided:  # The formula may misbehave far from 0, as 1/log(log(1/eps)) does.
        regimes = solve(balance, EPS, context.assuming(Relation(EPS, "<<", S.One)))
        if not all(r.value and is_known(Relation(r.value, "<<", S.One), context.assuming(*r.when)) for r in regimes):
            raise
    for regime in regimes:
        if regime.value is None:
            raise Undecided("the entropy never meets n*eps^2")
        value = tidy(_squared(collected(regime.value)))
        first = Step(("The minimax radius ", name, " is the ", EPS, " at which"), (balance.map(tidy),))
        last = Step(("Squaring,",), (Relation(name**2, "~~", value),))
        yield Regime(when=regime.when, value=value, steps=(first, *regime.steps, last))


def _squared(formula: Expr) -> Expr:
    """Term by term, which keeps the order."""
    spreads = formula.func in (Mul, Min, Max) or (formula.is_Add and not is_difference(formula))
    return rebuild(formula, map(_squared, formula.args)) if spreads else power(formula, S(2))


def _fresh_radius(height: Expr) -> sympy.Symbol:
    taken = {symbol.name for symbol in symbols(height)}
    return sympy.Symbol(next(name for name in ("r", "s", "rho", "delta", "r_n") if name not in taken), positive=True)


def _truncated(height: Expr, radius: Expr) -> Expr:
    """The best cut is where the integrand is 1."""
    integrand = extremum(Min, S.One, power(divide(extremum(Max, height, S.Zero), N), S.Half))
    return sympy.Integral(integrand, (EPS, S.Zero, radius))


def _check(height: Expr, radius: Expr, value: Expr, context: Context) -> None:
    """By quadrature. That may miss one of several peaks, so a sum gets a second try, term by term."""
    if survives(Relation(_truncated(height, radius), "~~", value), context):
        return
    separately = sympy.Add(*(_truncated(term, radius) for term in terms(expand(height))), evaluate=False)
    if not survives(Relation(separately, "~~", value), context):
        raise Undecided("the answer that was found fails a numerical check")


def _explained(height: Expr, radius: Expr, integrands: list[Integrand], bounds: list[Envelope]) -> Iterator[Step]:
    yield Step(
        ("The best cut is where the entropy reaches ", N, ", so Dudley's bound is ", _truncated(height, radius), ".")
    )
    for integrand, bound in zip(integrands, bounds, strict=True):
        heights = (*integrand.rising[1:], *integrand.level, *integrand.falling)
        parts = [(m / Monomial.of(EPS)) ** 2 * Monomial.of(N) for m in heights]
        subject = ("The term ", tidy(extremum(Min, *(m.formula for m in parts)))) if parts else ("The exponential",)
        if integrand.level:
            verdict = " gives every dyadic scale above the cut the same weight, which adds a logarithm."
        elif integrand.falling or not parts:
            verdict = " makes the integral diverge at 0, so the scales near the cut dominate."
        else:
            verdict = " keeps the integral finite at 0, so the largest scales dominate."
        yield Step((*subject, verdict, " It contributes ", tidy(as_formula(bound)), "."))


def _in_all(height: Expr, radius: Expr, value: Expr) -> Step:
    return Step(("Dropping what the rest dominates,",), (Relation(_truncated(height, radius), "~~", value),))
