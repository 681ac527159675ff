"""A numerical check of Dudley's integral, on the entropy as it was given."""

from collections.abc import Iterator, Sequence

from sympy import Add, E, Expr, Integral, Max, Min, Mul, Pow, Rational, S, log

from boundcalc.calculus.algebra import expand, symbols, terms
from boundcalc.calculus.chaining.integrand import EPS, Integrand, N
from boundcalc.calculus.evidence.checks import survives
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.syntax import substitute
from boundcalc.syntax.nodes import divide, node


def check_integral(entropy: Expr, radius: Expr, parts: Sequence[Integrand], value: Expr, context: Context) -> None:
    """Raise Undecided unless some estimate of the integral has the order of the value. The cheap ones go first."""

    def estimates() -> Iterator[Expr]:
        yield node(Max, *(area for part in parts for area in _areas(entropy, radius, part)))
        yield Integral(_integrand(entropy), (EPS, S.Zero, radius))
        # Quadrature may miss one of several peaks.
        yield node(Add, *(Integral(_integrand(term), (EPS, S.Zero, radius)) for term in terms(expand(entropy))))

    names = symbols(entropy).union(symbols(radius), [N]) - {EPS}
    if not any(survives(Relation(estimate, "~~", value), context, names) for estimate in estimates()):
        raise Undecided("the answer that was found fails a numerical check")


def _integrand(entropy: Expr) -> Expr:
    return node(Min, S.One, node(Pow, divide(node(Max, entropy, S.Zero), N), S.Half))


def _areas(entropy: Expr, radius: Expr, part: Integrand) -> Iterator[Expr]:
    """Of rectangles under the integrand on a logarithmic scale: one at each peak, and one along each plateau."""
    weight = node(Mul, EPS, _integrand(entropy))
    starts, stops = ([node(Min, radius, place.formula) for place in places] for places in part.landmarks())

    def height(place: Expr) -> Expr:
        return substitute(weight, {EPS: node(Mul, S.Half, place)})

    for stop in stops if radius is S.Infinity else (radius, *stops):
        yield height(stop)
        for start in starts:
            ratio = divide(stop, start)
            inner = (node(Mul, start, node(Pow, ratio, Rational(k, 4))) for k in (1, 3))
            yield node(Mul, node(log, node(Add, E, ratio)), node(Min, *map(height, inner)))
