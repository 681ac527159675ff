"""Light algebra on SymPy trees, without SymPy's automatic evaluation, which is slow.

It collects like terms and powers, and otherwise keeps the shape that the user wrote: `log(e*d/k)` stays whole.
Start from `collected`. Every function keeps the value wherever the formula is defined.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cmp_to_key, lru_cache
from itertools import product
from math import lcm

import sympy
from sympy import Add, Basic, E, Expr, Integer, Integral, Max, Min, Mul, Pow, Rational, S, Sum, Symbol

from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.kernel.scalars import Ratio
from boundcalc.kernel.translate import from_scalar, to_term
from boundcalc.syntax.nodes import node

Factor = tuple[Expr, Expr]  # a base and its exponent; exp(u) is (e, u)

INFINITE = (S.Infinity, S.NegativeInfinity)

_MAX_BITS = 10_000
_MAX_EXPANDED_TERMS = 64
_IN_ORDER = cmp_to_key(Basic.compare)


def _node(operation: type[Add | Mul], parts: Iterable[Expr]) -> Expr:
    """With the arguments in SymPy's own order, so that equal formulas are equal trees."""
    return operation._from_args(sorted(parts, key=_IN_ORDER), is_commutative=True)


def terms(formula: Expr) -> tuple[Expr, ...]:
    return tuple(Add.make_args(formula))


def coefficient(formula: Expr) -> tuple[Rational, Expr]:
    """The rational factor, and the rest."""
    weight, rest = formula.as_coeff_Mul(rational=True)
    return weight, rest


def factors(formula: Expr) -> list[Factor]:
    return [
        (E, part.args[0]) if part.func is sympy.exp else part.args if part.is_Pow else (part, S.One)
        for part in Mul.make_args(formula)
        if part is not S.One
    ]


def add(*summands: Expr) -> Expr:
    weights: dict[Expr, Rational] = {}
    for outer, inner in map(coefficient, summands):
        for weight, rest in map(coefficient, terms(inner)):
            if rest in INFINITE:
                return outer * weight * rest
            weights[rest] = weights.get(rest, S.Zero) + outer * weight
    return _node(Add, (_scaled(weight, Mul.make_args(rest)) for rest, weight in weights.items() if weight))


def _scaled(weight: Rational, parts: Iterable[Expr]) -> Expr:
    ordered = sorted((part for part in parts if part is not S.One), key=_IN_ORDER)
    return Mul._from_args(ordered if weight is S.One else [weight, *ordered], is_commutative=True)


def negate(formula: Expr) -> Expr:
    return add(multiply(S.NegativeOne, formula))


def subtract(a: Expr, b: Expr) -> Expr:
    return add(a, negate(b))


def multiply(*parts: Expr) -> Expr:
    return from_factors(factor for part in parts for factor in factors(part))


def divide(a: Expr, b: Expr) -> Expr:
    return multiply(a, power(b, S.NegativeOne))


def from_factors(given: Iterable[Factor]) -> Expr:
    """The product of powers whose bases are known to take their exponents."""
    weight, exponents = S.One, dict[Expr, list[Expr]]()
    for base, k in given:
        if base.is_Rational and k.is_Integer and abs(k.p) * (max(abs(base.p), base.q).bit_length() - 1) < _MAX_BITS:
            if not base and k < 0:
                raise InputError("the formula divides by zero")
            weight *= base if k is S.One else Rational(base.p, base.q) ** k
        elif base is not S.One:
            exponents.setdefault(base, []).append(k)
    merged = [(base, _total_exponent(base, found)) for base, found in exponents.items()]
    if any(k.is_Integer and len(exponents[base]) > 1 and not base.is_Symbol and _opens(base) for base, k in merged):
        return multiply(weight, *(power(base, k) for base, k in merged))
    return _scaled(weight, (_raised(base, k) for base, k in merged if k is not S.Zero)) if weight else S.Zero


def _total_exponent(base: Expr, found: list[Expr]) -> Expr:
    return found[0] if len(found) == 1 else add(*found) if base is E else exponent(add(*found))


def _opens(base: Expr) -> bool:
    return bool(base.is_Mul or base.is_Pow or base.is_Rational)


def _raised(base: Expr, k: Expr) -> Expr:
    return base if k is S.One else node(sympy.exp, k) if base is E else node(Pow, base, k)


def power(base: Expr, k: Expr) -> Expr:
    k = exponent(k)
    if k is S.One or k is S.Zero:
        return base if k is S.One else S.One
    if base is E:
        return exp(k)
    if base is S.Infinity and k.is_Rational:
        return base if k > 0 else S.Zero
    if base.is_Rational and not k.is_Integer:
        return _power_of_number(base, k)
    if k.is_Integer:
        return spread(base, k)
    free = [(b, j) for b, j in factors(base) if is_evidently_positive(b)]
    rest = [(b, j) for b, j in factors(base) if not is_evidently_positive(b)]
    if not rest or (
        len(rest) == 1 and not rest[0][0].is_Rational and not (rest[0][1].is_Integer and rest[0][1].p % 2 == 0)
    ):
        return spread(base, k)
    return multiply(spread(from_factors(free), k), Pow(from_factors(rest), k, evaluate=False))


def spread(base: Expr, k: Expr) -> Expr:
    """base^k, taken factor by factor: for a whole k, or factors that cannot be negative."""
    raised = ((b, exponent(multiply(j, k))) for b, j in factors(base))
    return multiply(*(power(b, j) if _reopens(b, j) else _raised(b, j) for b, j in raised))


def _reopens(base: Expr, k: Expr) -> bool:
    return bool(not k.is_Integer if base.is_Rational else k.is_Integer and _opens(base))


def _power_of_number(base: Rational, k: Expr) -> Expr:
    if base is S.One or (base is S.Zero and is_evidently_positive(k)):
        return base
    if base.p == 1:
        return _power_of_number(Integer(base.q), negate(k))
    if k.is_Rational and base > 0 and max(base.p, base.q, abs(k.p), k.q) < _MAX_BITS:
        return base**k
    return Pow(base, k, evaluate=False)


@lru_cache(maxsize=4096)
def exponent(formula: Expr) -> Expr:
    """The shortest spelling of a rational function, such as 2/(2 + w) for 1 - w/(2 + w)."""
    if formula.is_Atom or not formula.has(Add, sympy.log):
        return formula
    try:
        scalar = to_term(formula, frozenset(formula.free_symbols)).offset
    except Undecided:
        return formula
    if type(scalar) is not Ratio:
        return from_scalar(scalar)
    if any(g.kind != "parameter" for g in scalar.constants):
        return formula
    content, irreducible = scalar.factors
    parts = [(from_scalar(content), S.One)]
    for polynomial, k in irreducible:
        scale = lcm(*(int(c.denominator) for _, c in polynomial.numerator))
        parts += [(from_scalar(polynomial * scale), Integer(k)), (Integer(scale), Integer(-k))]
    factored = from_factors(parts)
    return min((formula, expand(factored), factored), key=_clumsiness)


def _clumsiness(formula: Expr) -> tuple[bool, bool, int]:
    """Worse than length: fractions within a denominator, and a sum of which a term has such a denominator."""
    sums = [part.base for part in formula.atoms(Pow) if part.base.is_Add and coefficient(part.exp)[0].p < 0]
    fractions = any(not weight.is_Integer for part in sums for weight in part.atoms(Rational))
    return fractions, bool(sums) and formula.is_Add, nodes(formula)


def exp(argument: Expr) -> Expr:
    """With exp(c*log(x)) written as x^c."""
    parts, rest = [], []
    for term in terms(add(*map(_with_logs_outside, terms(argument)))):
        logs = [base for base, k in factors(term) if base.func is sympy.log and k is S.One]
        logs = [base for base in logs if symbols(base)] or logs
        if len(logs) == 1:
            parts.append(power(logs[0].args[0], divide(term, logs[0])))
        else:
            rest.append(term)
    return multiply(*parts, from_factors([(E, add(*rest))]))


def _with_logs_outside(term: Expr) -> Expr:
    hidden = any(base.is_Add and k is S.One and all(t.has(sympy.log) for t in base.args) for base, k in factors(term))
    return expand(term) if hidden else term


def log(argument: Expr) -> Expr:
    if argument is S.Zero:
        raise InputError("the formula takes the logarithm of zero")
    if argument is S.One or argument is S.Infinity:
        return S.Zero if argument is S.One else argument
    (base, k), *others = factors(argument)
    return k if base is E and not others else node(sympy.log, argument)


def extremum(kind: type[Min | Max], *arguments: Expr) -> Expr:
    flat = {part for argument in arguments for part in (argument.args if argument.func is kind else (argument,))}
    if numbers := {part for part in flat if part.is_Number}:
        best = (min if kind is Min else max)(numbers)
        flat = flat - numbers if best is kind.identity and flat != numbers else flat - numbers | {best}
    return flat.pop() if len(flat) == 1 else node(kind, *sorted(flat, key=_IN_ORDER))


def expand(formula: Expr) -> Expr:
    """Multiply out the sums among the factors of each term, unless that gives too many terms."""
    result = []
    for term in terms(formula):
        choices: list[tuple[Expr, ...]] = []
        count = 1
        for base, k in factors(term):
            repeats = int(k) if base.is_Add and k.is_Integer and 0 < k < _MAX_EXPANDED_TERMS else 0
            choices += [terms(expand(base))] * repeats if repeats else [(_raised(base, k),)]
            count *= len(choices[-1]) ** repeats
        result += [multiply(*choice) for choice in product(*choices)] if count <= _MAX_EXPANDED_TERMS else [term]
    return add(*result)


_BUILDERS: Mapping[type, Callable[..., Expr]] = {
    Add: add,
    Mul: multiply,
    Pow: power,
    sympy.exp: exp,
    sympy.log: lambda x, *base: divide(log(x), log(*base)) if base else log(x),
    Min: lambda *arguments: extremum(Min, *arguments),
    Max: lambda *arguments: extremum(Max, *arguments),
}


def rebuild(formula: Expr, arguments: Iterable[Expr]) -> Expr:
    """The outermost operation of the formula, on other arguments."""
    arguments = tuple(arguments)
    if builder := _BUILDERS.get(type(formula)):
        return builder(*arguments)
    small = all(argument.is_Rational and abs(argument) < _MAX_EXPANDED_TERMS for argument in arguments)
    return formula.func(*arguments, evaluate=small)


def substitute(formula: Expr, changes: Mapping[Expr, Expr]) -> Expr:
    """Replace whole subformulas, and collect the result."""
    if formula in changes:
        return changes[formula]
    if isinstance(formula, Sum | Integral):
        (index, *limits), body = outermost(formula)
        inner = {old: new for old, new in changes.items() if not old.has(index)}
        ends = (substitute(limit, changes) for limit in limits)
        return node(formula.func, substitute(body, inner), node(sympy.Tuple, index, *ends))
    return rebuild(formula, (substitute(part, changes) for part in formula.args)) if formula.args else formula


@lru_cache(maxsize=1024)
def collected(formula: Expr) -> Expr:
    return substitute(formula, {})


def derivative(formula: Expr, x: Symbol) -> Expr:
    """Raises Undecided for a function with corners or jumps."""
    if x not in symbols(formula):
        return S.Zero
    if formula.is_Symbol:
        return S.One
    if formula.is_Add:
        return add(*(derivative(term, x) for term in formula.args))
    if formula.func is sympy.log:
        return divide(derivative(formula.args[0], x), formula.args[0])
    if not (formula.is_Mul or formula.is_Pow or formula.func is sympy.exp):
        raise Undecided(f"cannot differentiate {formula.func.__name__}")
    rates = [divide(multiply(k, derivative(base, x)), base) for base, k in factors(formula) if x in symbols(base)]
    rates += [multiply(derivative(k, x), log(base)) for base, k in factors(formula) if x in symbols(k)]
    return add(*(multiply(formula, rate) for rate in rates))


def outermost(total: Sum | Integral) -> tuple[tuple[Symbol, Expr, Expr], Expr]:
    """The index with its limits, and the body. SymPy stores nested totals as one."""
    *inner, (index, low, high) = total.limits
    return (index, low, high), node(total.func, total.function, *total.args[1:-1]) if inner else total.function


@lru_cache(maxsize=8192)
def nodes(formula: Expr) -> int:
    return 1 + sum(map(nodes, formula.args))


@lru_cache(maxsize=8192)
def symbols(formula: Expr) -> frozenset[Symbol]:
    """The free symbols, remembered."""
    if formula.is_Atom:
        return frozenset([formula] if formula.is_Symbol else [])
    if isinstance(formula, Sum | Integral):
        (index, *ends), body = outermost(formula)
        return (symbols(body) - {index}).union(*map(symbols, ends))
    return frozenset().union(*map(symbols, formula.args))
