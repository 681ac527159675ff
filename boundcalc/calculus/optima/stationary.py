"""Optima with their constants, where the derivative has a root in closed form.

That is so for a monotone function of a*x^p + b*x^q, for x^r * exp(a*x^p), and if x occurs once in the derivative.
"""

from dataclasses import dataclass

import sympy
from sympy import Add, Expr, Mul, Pow, S, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import add, divide, expand, factors, multiply, negate, power, symbols, terms
from boundcalc.calculus.balancing.isolation import bound_on
from boundcalc.calculus.balancing.reading import sign_of
from boundcalc.calculus.evidence.checks import is_positive
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.signs import opposite
from boundcalc.derivation import Context, Relation
from boundcalc.errors import InputError, Undecided


@dataclass(frozen=True)
class Turn:
    """The only point at which a formula turns: it falls and then rises, or the reverse."""

    place: Expr
    value: Expr
    is_maximum: bool


def turning_point(formula: Expr, x: Symbol, context: Context) -> Turn | None:
    moving = [(base, k) for base, k in factors(formula) if x in symbols(base) | symbols(k)]
    if len(moving) == 1 and not formula.is_Add and (turn := _inside(formula, *moving[0], x, context)):
        return turn
    if len(moving) == 2 and (turn := _damped_power(formula, dict(moving), x, context)):
        return turn
    summands = terms(expand(formula))
    powers: dict[Expr, Expr] = {}
    for term in summands:
        if (found := _as_power(term, x)) is None:
            return None
        powers[found[1]] = add(powers.get(found[1], S.Zero), found[0])
    offset = powers.pop(S.Zero, S.Zero)
    if len(powers) != 2:
        return None
    (p, a), (q, b) = sorted(powers.items(), key=lambda item: -sign_of(item[0], context))
    if (way := sign_of(a, context) * sign_of(p, context)) * sign_of(b, context) * sign_of(q, context) >= 0:
        return None
    if not (way := way * sign_of(gap := algebra.subtract(p, q), context)):
        return None
    ratio = divide(_size(multiply(b, q), context), _size(multiply(a, p), context))
    share = divide(gap, negate(q))
    share = multiply(sympy.Integer(sign_of(share, context)), _size(share, context), a)
    height = _neat(share, ratio, divide(p, gap))
    value = Add(height, tidy(offset), evaluate=False) if offset else height
    if len(terms(total := add(algebra.collected(height), offset))) <= len(terms(offset)):  # like terms meet
        value = tidy(total) if offset else height
    return Turn(_neat(S.One, ratio, divide(S.One, gap)), value, way < 0)


def sign_change(formula: Expr, x: Symbol, context: Context) -> Turn | None:
    """Where the derivative changes sign, for a formula that is smooth on the open interval that x ranges over."""
    is_product = all(is_positive(base, context) for base, _ in factors(formula))
    logarithm = add(*(multiply(k, algebra.log(base)) for base, k in factors(formula)))
    try:
        slope = algebra.derivative(logarithm if is_product and not formula.is_Add else formula, x)
        below = {b for term in terms(slope) for b, k in factors(term) if k == -1 and x in symbols(b)}
        cleared = add(*(multiply(term, *(b for b in below if is_positive(b, context))) for term in terms(slope)))
        bounds = (bound_on(Relation(expand(form), ">=", S.Zero), x, context) for form in (slope, cleared))
        if (rises := next(filter(None, bounds), None)) is None:
            return None
        place = rises.right
        return Turn(tidy(place), tidy(_by_logs(algebra.substitute(formula, {x: place}))), rises.op == "<=")
    except (InputError, Undecided):
        return None


def _by_logs(formula: Expr) -> Expr:
    """Multiplied out, with each log once: (u + v)*log(1 + u/v) - u."""
    weights: dict[Expr, Expr] = {}
    for term in terms(expand(formula)):
        logs = algebra.from_factors((base, k) for base, k in factors(term) if base.func is sympy.log)
        weights[logs] = add(weights.get(logs, S.Zero), divide(term, logs))
    return add(*(multiply(weight, logs) for logs, weight in weights.items()))


def _neat(factor: Expr, base: Expr, k: Expr) -> Expr:
    """factor * base^k, multiplied out unless that scatters roots of numbers about."""
    k = algebra.exponent(k)
    has_number = algebra.coefficient(base)[0] != 1
    if k.is_Rational and (k.q <= 2 or not has_number):
        return tidy(multiply(factor, power(base, k)))
    whole = Pow(tidy(base), k, evaluate=False)
    return whole if factor is S.One else Mul(*Mul.make_args(tidy(factor)), whole, evaluate=False)


def _size(formula: Expr, context: Context) -> Expr:
    """Its absolute value, as a product of positive factors."""
    return multiply(*(power(b if sign_of(b, context) > 0 else opposite(b), k) for b, k in factors(formula)))


def _as_power(term: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The coefficient and the exponent."""
    exponent = dict(factors(term)).get(x, S.Zero)
    rest = algebra.from_factors((base, k) for base, k in factors(term) if base != x)
    return None if x in symbols(rest) | symbols(exponent) else (rest, exponent)


def _inside(formula: Expr, base: Expr, k: Expr, x: Symbol, context: Context) -> Turn | None:
    """For a multiple of base^k, in which only the base or only the exponent moves."""
    inner, slope = (k, algebra.log(base)) if x in symbols(k) else (base, k)
    if x in symbols(slope) or not (inner.is_Add or inner.is_Mul):
        return None
    if (turn := turning_point(inner, x, context)) is None:
        return None
    height = algebra.collected(turn.value)
    if inner is base and k is not S.One and sign_of(height, context) * (-1 if turn.is_maximum else 1) <= 0:
        return None  # the base reaches zero
    factor = divide(formula, power(base, k))
    if not (way := sign_of(slope, context) * sign_of(factor, context)):
        return None
    value = multiply(factor, power(height, k) if inner is base else power(base, height))
    return Turn(turn.place, tidy(value), turn.is_maximum == (way > 0))


def _damped_power(formula: Expr, moving: dict[Expr, Expr], x: Symbol, context: Context) -> Turn | None:
    if (r := moving.get(x)) is None or sympy.E not in moving or x in symbols(r):
        return None
    if (found := _as_power(moving[sympy.E], x)) is None:
        return None
    a, p = found
    factor = divide(formula, algebra.from_factors(moving.items()))
    if sign_of(r, context) * sign_of(a, context) * sign_of(p, context) >= 0 or not (way := sign_of(factor, context)):
        return None
    ratio = divide(_size(r, context), _size(multiply(a, p), context))
    value = _neat(factor, divide(ratio, sympy.E), divide(r, p))
    return Turn(_neat(S.One, ratio, divide(S.One, p)), value, sign_of(a, context) * way < 0)
