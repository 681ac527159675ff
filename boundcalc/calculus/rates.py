"""Dudley's bound, and the rates of estimation that an entropy implies."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import Expr, Max, Min, Mul, Pow, S, Symbol, exp, log

from boundcalc.calculus.algebra import add, collected, extremum, multiply, power, rebuild, symbols
from boundcalc.calculus.balancing.envelopes import Envelope, image, largest, leaves, normal_form, over
from boundcalc.calculus.balancing.monomials import Monomial, direction, root
from boundcalc.calculus.balancing.narration import in_turn
from boundcalc.calculus.balancing.ranges import domain, in_every_regime, put
from boundcalc.calculus.balancing.reading import Reader, sign_of
from boundcalc.calculus.balancing.writing import written
from boundcalc.calculus.chaining import entropy as entropies
from boundcalc.calculus.chaining.integrand import EPS, Integrand, N
from boundcalc.calculus.chaining.narration import chaining, dudley_integral
from boundcalc.calculus.chaining.quadrature import check_integral
from boundcalc.calculus.chaining.slow import SlowEntropy
from boundcalc.calculus.evidence.checks import is_certified, is_known, survives
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.shortening.guesses import with_logs_joined
from boundcalc.calculus.signs import is_difference
from boundcalc.calculus.simplification import shortest
from boundcalc.calculus.solving import solve
from boundcalc.derivation import Context, LazySteps, Regime, Relation, Step
from boundcalc.errors import InputError, Undecided
from boundcalc.syntax import substitute
from boundcalc.syntax.nodes import node

_Compute = Callable[[Expr, Expr, Context], Iterator[Regime]]  # from an entropy and a radius

_FAR = exp(4)


def dudley(entropy: Expr, radius: Expr, context: Context) -> tuple[Regime, ...]:
    """The order of the infimum over 0 <= a <= radius of a + integral(sqrt(entropy/n), eps, a, radius)."""
    if any(symbol.name == EPS.name for symbol in symbols(radius)):
        raise InputError("the radius cannot depend on eps")
    return _for_entropy(_dudley, entropy, radius, context)


def rate(entropy: Expr, context: Context, estimator: str = "ls") -> tuple[Regime, ...]:
    """The squared error r^2. For "ls", Dudley's bound at radius r is r^2; for "minimax", the entropy at r is n*r^2."""
    compute, radius = {"ls": (_least_squares, S.One), "minimax": (_minimax, S.Infinity)}[estimator]
    return _for_entropy(compute, entropy, radius, context)


def _for_entropy(compute: _Compute, entropy: Expr, radius: Expr, context: Context) -> tuple[Regime, ...]:
    """A regime in which the input is bad gets a note and no value, provided that it is good in another."""
    given = symbols(entropy).union(symbols(radius), context.parameters, *(r.symbols for r in context.assumptions))
    if any(symbol.name == EPS.name and (symbol != EPS or symbol in context.parameters) for symbol in given):
        raise InputError("eps is the argument of the entropy: a positive real number, and no parameter")
    n = next((symbol for symbol in given if symbol.name == N.name), N)
    if not n.is_positive:
        raise InputError("n is the sample size, and cannot be declared real")
    # What holds for real n holds for whole n.
    entropy, radius = (substitute(formula, {n: N}) for formula in (entropy, radius))
    known = (r if n == N else put(r, {n: N}) for r in context.assumptions if EPS not in r.symbols)
    context = Context(tuple(known), frozenset(N if symbol == n else symbol for symbol in context.parameters))
    faults: list[InputError] = []

    def attempted(height: Expr, regime: Context) -> list[Regime]:
        try:
            return list(compute(height, collected(radius), regime))
        except Undecided:
            if slow := SlowEntropy.of(height, regime):
                return [_slowly(compute, slow, collected(radius))]
            # A term may turn negative while the sum does not, as in log(d) + log(1/eps).
            if (joined := with_logs_joined(height)) == height:
                raise
            return list(compute(joined, collected(radius), regime))

    def guarded(regime: Context) -> Iterator[Regime]:
        try:
            height = entropies.checked(entropy, radius, regime)
            yield from attempted(height, regime) if height else [Regime(value=S.Zero, value_is_exact=True)]
        except entropies.NotAnEntropy as fault:
            faults.append(fault)
            yield Regime(notes=((fault.message,),))

    regimes = in_every_regime(guarded, context, (c for c in domain(entropy, radius) if EPS not in c.symbols))
    if all(regime.value is None for regime in regimes):
        raise faults[0]
    return regimes if n == N else tuple(_renamed(regime, n) for regime in regimes)


def _slowly(compute: _Compute, slow: SlowEntropy, radius: Expr) -> Regime:
    """The scale that counts is the radius, given or critical; or the cut, if the integral diverges at 0."""
    way = 1 if compute is _minimax else sign_of(add(slow.degree, S(2)), slow.context)
    if not way:
        raise Undecided("the entropy is eps^(-2) times a slowly varying factor whose integral is not known")

    def answer(height: Expr) -> Regime:
        regime, *others = compute(height, radius, slow.context)
        if others or regime.value is S.Infinity:
            raise Undecided("no single scale decides the answer for this slowly varying entropy")
        return regime

    def scale(value: Expr) -> Expr:
        return collected(value) if way < 0 else radius if compute is _dudley else power(collected(value), S.Half)

    return slow.settled(answer, scale)


def _renamed(regime: Regime, n: Symbol) -> Regime:
    value = None if regime.value is None else substitute(regime.value, {N: n})
    return replace(regime, value=value, when=tuple(c.map(lambda side: substitute(side, {N: n})) for c in regime.when))


def _dudley(height: Expr, radius: Expr, context: Context) -> Iterator[Regime]:
    if radius is not S.Infinity and sign_of(radius, context) <= 0:
        raise entropies.NotAnEntropy("the radius is not positive")
    end = None if radius is S.Infinity else Reader([EPS], context).read(radius)
    within = entropies.up_to(radius, context)
    try:
        integrands = _integrands(height, radius, within)
    except Undecided:
        is_bounded = end is not None and is_known(Relation(radius, "<~", S.One), context)
        if not (is_bounded and (steep := _by_cut(height, radius, context))):
            raise
        yield steep
        return
    parts = _integrated(integrands, end)
    if len(parts) < len(integrands):
        yield Regime(value=S.Infinity, notes=(("diverges",),))
        return
    value = written(largest(bound for _, bound in parts), context)
    check_integral(height, radius, integrands, value, context)

    def steps() -> Iterator[Step]:
        yield from chaining(height, radius, parts, context)
        yield Step(("Under the assumptions,",), (Relation(dudley_integral(height, radius), "~~", value),))

    yield Regime(value=value, steps=LazySteps(steps))


def _integrands(height: Expr, radius: Expr, within: Context) -> list[Integrand]:
    """One for each term of the entropy: the bound for a sum is the sum of the bounds."""
    summands = normal_form(entropies.order(height, radius, within), is_max=True)
    return [Integrand.of(summand, within) for summand in summands]


def _integrated(integrands: list[Integrand], radius: Envelope | None) -> list[tuple[Integrand, Envelope]]:
    """Those whose integral converges, each with its order."""
    return [(integrand, bound) for integrand in integrands if (bound := integrand.integral(radius)) is not None]


def _by_cut(height: Expr, radius: Expr, context: Context) -> Regime | None:
    """For a bounded radius and an entropy so steep that the integral beyond the cut does not count."""
    if (cut := entropies.steep_cut(height, context)) is None:
        return None
    value = shortest(extremum(Min, radius, cut), context)
    says = ("The entropy outgrows every power, so the bound is the cut, where the entropy reaches ", N, ":")
    return Regime(value=value, steps=(Step(says, (Relation(dudley_integral(height, radius), "~~", value),)),))


def _least_squares(height: Expr, _radius: Expr, context: Context) -> Iterator[Regime]:
    # Dudley's bound never exceeds the radius. So radii of order 1 are above the critical one, whatever the entropy.
    try:
        integrands = _integrands(height, S.One, _near_zero(context))
    except Undecided:
        if not (steep := _by_cut(height, S.One, context)):
            raise
        yield steep
        return
    value = _squared_root(largest(bound for _, bound in _integrated(integrands, Monomial.of(EPS))), context)
    check_integral(height, power(collected(value), S.Half), integrands, value, context)

    def steps() -> Iterator[Step]:
        r = unused_symbol("r", context, height)
        yield from chaining(height, r, _integrated(integrands, Monomial.of(r)), context)
        says = ("Divided by ", r**2, ", the bound falls as ", r, " grows. The critical radius is where it meets ")
        yield Step((*says, r**2, ":"), (Relation(r**2, "~~", value),))

    yield Regime(value=value, steps=LazySteps(steps))


def _near_zero(context: Context) -> Context:
    return context.assuming(Relation(EPS, "<<", S.One))


def _minimax(height: Expr, _radius: Expr, context: Context) -> Iterator[Regime]:
    balance = Relation(height, "~~", multiply(N, power(EPS, S(2))))
    r = unused_symbol("r", context, height)

    def steps(argument: Iterable[Step], value: Expr) -> Iterator[Step]:
        yield Step(("The minimax radius ", r, " is the ", EPS, " at which ", balance.map(tidy), "."))
        yield from argument
        yield Step(("Its square is the error:",), (Relation(r**2, "~~", value),))

    if (value := _small_minimax(height, context)) is not None:
        says = ("Each term of the entropy, divided by ", tidy(balance.right), ", falls as ", EPS, " grows. Solve for")
        argument = [Step((*says, " its power of ", EPS, ", and put that value back into its logarithms."))]
        yield Regime(value=value, steps=in_turn(steps(argument, value)))
        return
    try:
        regimes = solve(balance, EPS, context)
    except Undecided:
        if not (steep := _steep_minimax(height, context)):
            raise
        regimes = (steep,)
    for regime in regimes:
        if regime.value is None:
            raise Undecided("the entropy never meets n*eps^2")
        value = tidy(_squared(collected(regime.value)))
        yield Regime(when=regime.when, value=value, steps=in_turn(steps(regime.steps, value)))


def _steep_minimax(height: Expr, context: Context) -> Regime | None:
    """The radius at which the entropy equals n, if it is down to n*eps^2 within a constant factor of that."""
    if (cut := entropies.steep_cut(height, context)) is None:
        return None
    beyond = Relation(substitute(height, {EPS: multiply(_FAR, cut)}), "<<", multiply(N, power(cut, S(2))))
    if not is_certified(beyond, context):
        return None
    says = ("The entropy equals ", N, " at ", Relation(EPS, "=", tidy(cut)), ", and a constant factor further on,")
    return Regime(value=cut, steps=(Step(says, (beyond,)),))


def _small_minimax(height: Expr, context: Context) -> Expr | None:
    """For powers and logs whose error is known to be bounded, so that only their order near 0 matters."""
    if not height.has(log) or height.has(exp):
        return None
    with suppress(Undecided):
        order = entropies.order(height, S.One, _near_zero(context))
        if not any(leaf.gated or leaf.shapes("growth") for leaf in leaves(order)):
            value = _squared_root(over(order, Monomial.of(N)), context)
            half = node(Mul, S.Half, node(Pow, value, S.Half))
            check = Relation(substitute(height, {EPS: half}), "~~", node(Mul, N, value))
            if is_known(Relation(value, "<~", S.One), context) and survives(check, context):
                return value
    return None


def _squared_root(bound: Envelope, context: Context) -> Expr:
    """The order of eps^2 where it meets the bound."""

    def meeting(term: Monomial) -> Monomial:
        if direction(excess := term / Monomial.of(EPS) ** 2, EPS, context) >= 0:
            raise Undecided("the entropy rises too fast with eps for a critical radius to exist")
        return root(excess, EPS, context) ** 2

    return written(image(bound, meeting), context)


def _squared(formula: Expr) -> Expr:
    """Term by term, which keeps the order."""
    spreads = formula.func in (Mul, Min, Max) or (formula.is_Add and not is_difference(formula))
    return rebuild(formula, map(_squared, formula.args)) if spreads else power(formula, S(2))
