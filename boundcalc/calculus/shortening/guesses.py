"""Shorter formulas that may have the same order as a given one. Nothing here is trusted."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, islice, product

import sympy
from sympy import Add, E, Expr, Max, Min, S

from boundcalc.calculus.algebra import (
    Factor,
    add,
    coefficient,
    collected,
    divide,
    expand,
    exponent,
    extremum,
    factors,
    from_factors,
    log,
    multiply,
    negate,
    nodes,
    power,
    rebuild,
    spread,
    substitute,
    subtract,
    symbols,
    terms,
)
from boundcalc.calculus.signs import is_difference
from boundcalc.derivation import Context

_MAX_CHOICES = 32
_MAX_BRANCHING = 4
_COUNTS = (sympy.factorial, sympy.binomial)
_OPAQUE = (*_COUNTS, sympy.Abs, sympy.floor, sympy.ceiling)


@lru_cache(maxsize=8192)
def cost(formula: Expr, parameters: frozenset[sympy.Symbol]) -> tuple[int, int, int]:
    """Mentions of variables, then differences, then everything else. Less is shorter."""
    if formula.is_Atom or symbols(formula) <= parameters:
        return int(formula.is_Symbol and formula not in parameters), 0, nodes(formula)
    mentions, differences, size = map(sum, zip(*(cost(part, parameters) for part in formula.args), strict=True))
    opaque = formula.func in _OPAQUE or (formula.is_Pow and not symbols(formula.exp) <= parameters)
    hidden = formula.func is sympy.log and formula.has(*_COUNTS)  # log(binomial(d, k)) does not show its order
    return (
        mentions + 2 * hidden,
        differences + (formula.is_Add and is_difference(formula)),
        size + (3 if opaque else 1),
    )


def with_soft_logs(formula: Expr) -> Expr:
    """With log(1 + u) for each log(u), which may carry an order for large u over to small u."""
    return substitute(formula, {part: log(add(S.One, part.args[0])) for part in formula.atoms(sympy.log)})


def with_logs_joined(formula: Expr) -> Expr:
    """An equal sum: `k + k*log(d) - k*log(k)` becomes `k*log(e*d/k)`."""
    groups: dict[Expr, list[tuple[Expr, Expr]]] = {}
    others = []
    for term in terms(formula):
        weight, rest = coefficient(term)
        if logs := [base for base, k in factors(rest) if base.func is sympy.log and k == 1]:
            groups.setdefault(divide(rest, logs[-1]), []).append((logs[-1].args[0], weight))
        else:
            others.append(term)
    for term in tuple(others):
        weight, rest = coefficient(term)
        if rest in groups:
            groups[rest].append((E, weight))
            others.remove(term)
    for cofactor, found in groups.items():
        unit = min(abs(weight) for _, weight in found) if len(found) > 1 else found[0][1]
        argument = multiply(*(power(part, weight / unit) for part, weight in found))
        others.append(multiply(unit, cofactor, log(argument)))
    return add(*others)


def factored(formula: Expr) -> Iterator[Expr]:
    """For a sum, minimum or maximum: the factors that several of its parts share, taken out."""
    parts = {part: factors(coefficient(part)[1]) for part in formula.args}
    counts = {factor: sum(factor in found for found in parts.values()) for found in parts.values() for factor in found}
    if not counts or max(counts.values()) < 2:
        return
    commonest = max(counts, key=counts.__getitem__)
    sharing = [part for part, found in parts.items() if commonest in found]
    shared = from_factors(factor for factor in counts if all(factor in parts[part] for part in sharing))
    rests = [divide(part, shared) for part in sharing]
    others = [part for part in parts if part not in sharing]
    root = abs(commonest[1]) if commonest[1].is_Rational else S.One
    if not root.is_Integer and all(k.is_Rational and abs(k) == root for rest in rests for _, k in factors(rest)):
        inside = rebuild(formula, (spread(rest, 1 / root) for rest in rests))
        yield rebuild(formula, [multiply(shared, power(inside, root)), *others])
    yield rebuild(formula, [multiply(shared, rebuild(formula, rests)), *others])


def without_distances(formula: Expr) -> Expr:
    """With |a - b| as a + b, which the other terms of a sum may justify."""
    distances = [part for part in terms(formula) if part.func is sympy.Abs and part.args[0].is_Add]
    return substitute(formula, {d: add(*(coefficient(term)[1] for term in terms(d.args[0]))) for d in distances})


def multiplied_out(formula: Expr) -> Expr:
    """Sums and maxima, under any positive power, opened into the terms of one sum."""

    def parts(base: Expr, k: Expr) -> list[Expr]:
        if base.func in (Add, Max) and not is_difference(base) and coefficient(k)[0] > 0 and not is_difference(k):
            return [power(part, k) for argument in base.args for part in terms(multiplied_out(argument))]
        return [from_factors([(base, k)])]

    choices = [list(islice(product(*(parts(*f) for f in factors(term))), _MAX_CHOICES + 1)) for term in terms(formula)]
    if any(len(found) > _MAX_CHOICES for found in choices):
        return formula
    return add(*(multiply(*choice) for found in choices for choice in found))


def for_product(formula: Expr, context: Context) -> Iterator[Expr]:
    found = factors(formula)
    varying = [factor for factor in found if not context.is_constant(from_factors([factor]))]
    yield from (divide(formula, from_factors([factor])) for factor in varying)  # a factor of order one
    for (a, j), (b, k) in islice(combinations(varying, 2), _MAX_CHOICES):  # two that cancel, or have the same order
        yield divide(formula, from_factors([(a, j), (b, k)]))
        if context.is_constant(j) and context.is_constant(k):
            yield from (multiply(formula, spread(divide(x, y), i)) for x, y, i in ((a, b, k), (b, a, j)))
    branching = [(base, k) for base, k in varying if base.func in (Add, Min, Max) and not is_difference(base)]
    branching = branching if len(branching) <= _MAX_BRANCHING else []
    if len(branching) > 1:
        rest = divide(formula, from_factors(branching))
        choices = product(*([power(part, k) for part in base.args] for base, k in branching))
        yield from (multiply(rest, *choice) for choice in islice(choices, _MAX_CHOICES))
    for base, k in branching:
        yield _pushed_into(base, k, divide(formula, power(base, k)))
    for base, k in varying:
        if base.is_Add and is_difference(base) and context.is_constant(k):  # b*(1 - a/b) is b - a
            below = from_factors((b, -j) for term in base.args for b, j in factors(term) if coefficient(j)[0].p < 0)
            yield multiply(
                divide(formula, power(base, k)), power(expand(multiply(base, below)), k), spread(below, negate(k))
            )
            yield expand(formula)
    for base, k in found:  # a product of logs under one root
        if base.is_Mul or base.is_Pow:
            yield multiply(divide(formula, power(base, k)), spread(base, k))


def _pushed_into(base: Expr, k: Expr, rest: Expr) -> Expr:
    """`a*b/(a + b)` becomes `min(a, b)`."""
    parts = [multiply(rest, power(part, k)) for part in base.args]
    smallest_counts = (base.func is Min) != (coefficient(k)[0] < 0)
    return extremum(Min, *parts) if smallest_counts else extremum(Max, *parts) if base.func is Max else add(*parts)


def for_log(argument: Expr, context: Context) -> Iterator[Expr]:
    """For the log of an argument that is already as short as its order allows."""
    found = [factor for factor in factors(argument) if not context.is_constant(from_factors([factor]))]
    for chosen in islice((c for size in range(len(found)) for c in combinations(found, size + 1)), _MAX_CHOICES):
        for inside in _rescaled(chosen, context):
            yield from (log(inside), log(multiply(E, inside)), log(add(S.One, inside)))
    if not all(context.is_constant(k) for _, k in found):
        yield with_logs_joined(add(*(multiply(k, log(base)) for base, k in found)))
    for base, k in found:
        others = log(divide(argument, from_factors([(base, k)])))
        if base.func is sympy.factorial:
            x = base.args[0]
            yield from (add(multiply(k, x, log(inside)), others) for inside in (x, multiply(E, x)))
        elif base.func is sympy.binomial:
            top, bottom = base.args
            for x, scale in product((bottom, subtract(top, bottom)), (S.One, E)):
                yield add(multiply(k, x, log(multiply(scale, divide(top, x)))), others)


def _rescaled(chosen: tuple[Factor, ...], context: Context) -> Iterator[Expr]:
    """The product with its exponents made plain: log(n^2/delta^3) is of order log(n/delta)."""
    if all(context.is_constant(k) for _, k in chosen):
        yield from_factors((base, S.NegativeOne if coefficient(k)[0] < 0 else S.One) for base, k in chosen)
        for _, unit in chosen:
            inside = from_factors((base, exponent(divide(k, unit))) for base, k in chosen)
            yield from (inside, power(inside, S.NegativeOne))
        yield from_factors(chosen)


def for_function(formula: Expr, context: Context) -> Iterator[Expr]:
    x = formula.args[0]
    match formula.func:
        case sympy.floor:
            yield from (x, S.Zero)
        case sympy.ceiling:
            yield from (x, add(S.One, x))
        case sympy.Abs:
            yield from (x, negate(x))
        case sympy.binomial:
            yield from (power(x, k) for k in (formula.args[1], subtract(x, formula.args[1])) if context.is_constant(k))


def by_definitions(formula: Expr, context: Context) -> Expr:
    """An equal formula, through the assumptions of the form `k = sqrt(n)` on its variables."""
    given = {r.left: collected(r.right) for r in context.assumptions if r.op == "=" and r.left.is_Symbol}
    definitions = {s: value for s, value in given.items() if s not in symbols(value) | context.parameters}
    for _ in definitions:
        formula = substitute(formula, definitions)
    return formula


def by_assumptions(formula: Expr, context: Context) -> Iterator[Expr]:
    """With a symbol replaced by what an assumption says is of its order."""
    for given in context.assumptions:
        if given.op in ("=", "~~") and not context.is_constant(given):
            ratio = divide(collected(given.left), collected(given.right)) if given.right != 0 else S.One
            for base, k in factors(ratio):
                if base.is_Symbol and base in symbols(formula) and context.is_constant(k):
                    yield substitute(formula, {base: divide(base, power(ratio, divide(S.One, k)))})
