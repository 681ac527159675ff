"""Write a formula as a person would, without changing its value."""

from sympy import Add, E, Expr, Integral, Mul, Pow, Sum

from boundcalc.calculus.algebra import (
    Factor,
    coefficient,
    collected,
    divide,
    exponent,
    factors,
    from_factors,
    negate,
    terms,
)

_MAX_INNER_POWER = 2


def tidy(formula: Expr) -> Expr:
    """Factors under a shared root are grouped: `sqrt(k*log(e*d/k)/n)`, `(log(n)/n)^(1/w)`.

    The result is an unevaluated tree, whose grouping and order a printer should keep.
    """
    return _arranged(collected(formula))


def _arranged(formula: Expr) -> Expr:
    if formula.is_Atom or isinstance(formula, Sum | Integral):
        return formula
    if formula.is_Add:
        return Add(*map(_arranged, sorted(terms(formula), key=_place_in_sum)), evaluate=False)
    if formula.is_Mul or formula.is_Pow:
        return _product(formula)
    return formula.func(*map(_arranged, formula.args), evaluate=False)


def _is_negative(formula: Expr) -> bool:
    """Whether it is written with a minus sign throughout."""
    return all(coefficient(term)[0] < 0 for term in terms(formula))


def _place_in_sum(term: Expr) -> tuple[bool, bool]:
    return _is_negative(term), term != 1 and term.is_Number


def _place_in_product(factor: Factor) -> tuple[int, str]:
    """Constants, then letters, then sums, then functions; roots and exponentials last."""
    base, k = factor
    if base.is_number and k.is_Rational:
        return 0, ""
    rank = 1 if base.is_Symbol else 2 if base.is_Add else 6 if base.is_number else 4
    return rank + (0 if k.is_Integer else 1 if k.is_Rational and abs(k.p) > 1 else 2), getattr(base, "name", "")


def _product(formula: Expr) -> Expr:
    weight, rest = coefficient(formula)
    waiting = sorted(factors(rest), key=_place_in_product)
    parts: list[Expr] = []
    while waiting:
        root, group = max((_under_root(k, waiting) for _, k in waiting), key=lambda found: len(found[1]))
        if len(group) < 2:
            break
        inside = from_factors((base, exponent(divide(k, root))) for base, k in group)
        parts.append(Pow(_arranged(inside), _arranged(root), evaluate=False))
        waiting = [factor for factor in waiting if factor not in group]
    plain = [_power(base, k) for base, k in waiting]
    late = sum(base is E and not k.is_Rational for base, k in waiting)
    ordered = [*plain[: len(plain) - late], *parts, *plain[len(plain) - late :]]
    return Mul(*([] if weight == 1 else [weight]), *ordered, evaluate=False)


def _power(base: Expr, k: Expr) -> Expr:
    if base is E and k != 1:
        return from_factors([(E, _arranged(k))])
    weight, rest = coefficient(k)
    if base.is_Integer and weight.is_Integer and 1 < abs(weight) <= _MAX_INNER_POWER and rest != 1:
        base, k = base ** abs(weight), divide(k, abs(weight))  # 4^n
    return _arranged(base) if k == 1 else Pow(_arranged(base), _arranged(k), evaluate=False)


def _under_root(k: Expr, given: list[Factor]) -> tuple[Expr, list[Factor]]:
    """The factors whose exponents are small whole multiples of k, with the power that they share."""
    if k.is_Integer:
        return k, []
    largest = 1 if k.is_Rational else _MAX_INNER_POWER
    ratios = {factor: exponent(divide(factor[1], k)) for factor in given if not factor[1].is_Integer}
    group = [factor for factor, ratio in ratios.items() if ratio.is_Integer and abs(ratio) <= largest]
    backwards = _is_negative(k) or any(term.is_Rational and term < 0 for term in terms(k))
    upside_down = backwards and any(ratios[factor] < 0 for factor in group)
    return negate(k) if upside_down else k, group
