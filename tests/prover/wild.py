"""Random claims in the whole formula language, and a numerical oracle that shares nothing with the prover."""

import sympy
from mpmath import mp, mpf

from boundcalc.derivation import Context, Relation
from boundcalc.syntax import Declarations, parse_relations

DECLARATIONS = Declarations(real=frozenset("z"), integer=frozenset("j"))
ASSUMPTIONS = [
    *["x >> 1", "x << 1", "x >= 1", "x <= 1", "x >= 2", "x <= 1/2", "y >= 1", "y <= 1", "y >> 1", "y << 1"],
    *["x <= y", "x < y", "2*x <= y", "x + 1 <= y", "y <~ x", "y << x", "x ~~ y", "y^2 <= x", "log(y) <= x"],
    *["p < 1", "p <= 1", "p >= 1", "1 < p <= 2", "z <= 1", "abs(z) <= x", "j > 1", "j <= x", "x*y = 1"],
]
SHAPES = [
    *["({} + {})", "({} + {})", "({} - {})", "({} - {})", "({}*{})", "({}*{})", "({}/({}))", "sqrt({})", "({})^2"],
    *["({})^p", "({})^(p - 1)", "log({})", "log(1 + {})", "log(1 + {})", "exp({})", "exp(-{})", "min({}, {})"],
    *["max({}, {})", "abs({})", "floor({})", "ceiling({})", "({})^({})", "factorial({})", "binomial({} + 1, {})"],
]
LEAVES = ["x"] * 8 + ["y"] * 5 + ["1", "1", "2", "(1/2)", "(1/x)", "p", "z", "j", "e"]
NUMBERS = [(1, 1), (1, 1), (2, 1), (1, 2), (3, 1), (3, 2), (1, 10), (9, 10), (7, 1)]
NEAR, FAR = (2**6, 2**8, 2**9), (2**20, 2**60, 2**180)


def formula(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES)
    shape = rng.choice(SHAPES)
    return shape.format(*(formula(rng, depth - 1) for _ in range(shape.count("{}"))))


def question(rng):
    """A claim whose sides often share a part, with its context and its text."""
    left, right = formula(rng, rng.choice([1, 2, 2, 3])), formula(rng, rng.choice([0, 1, 2]))
    if rng.random() < 0.4:
        right = left.replace("x", rng.choice(["y", "(x + 1)", "(2*x)", "(x + y)"]), rng.choice([1, 9]))
    if rng.random() < 0.5:
        left, right = right, left
    text = f"{left} {rng.choice(['<~', '<~', '<~', '<<', '~~', '<=', '<'])} {right}"
    assumed = rng.sample(ASSUMPTIONS, rng.choice([0, 1, 2, 2, 3]))
    assumptions = tuple(r for a in assumed for r in parse_relations(a, DECLARATIONS))
    (claim,) = parse_relations(text, DECLARATIONS)
    return claim, Context(assumptions, frozenset([DECLARATIONS.symbol("p")])), f"{text} | {'; '.join(assumed)} | p"


class Undefined(Exception):
    pass


def value(node, point):
    """Raises Undefined outside the domain, and OverflowError where the working precision cannot tell."""
    if node.is_Symbol:
        return point[node.name]
    if node.is_Atom:
        return mpf(node.p) / node.q if node.is_Rational else +mp.e
    a, *rest = args = [value(arg, point) for arg in node.args]
    if any(x and abs(mp.mag(x)) > 1500 for x in args):
        raise OverflowError
    if node.is_Add:
        total = mp.fsum(args)
        return _snapped(total, max(map(abs, args)))
    if node.is_Mul:
        return mp.fprod(args)
    if node.is_Pow:
        if (a == 0 and rest[0] < 0) or (a < 0 and (rest[0] != int(rest[0]) or node.exp.free_symbols)):
            raise Undefined
        return mp.sign(a) ** int(rest[0]) * value_of_power(abs(a), rest[0]) if a < 0 else value_of_power(a, rest[0])
    if node.func is sympy.log:
        if a <= 0:
            raise Undefined
        return _snapped(mp.log(a), 1)
    if node.func in (sympy.floor, sympy.ceiling):
        nearest = mp.nint(a)
        return nearest if not _snapped(a - nearest, abs(a)) else (mp.floor if node.func is sympy.floor else mp.ceil)(a)
    if node.func in (sympy.factorial, sympy.binomial):
        if node.func is sympy.binomial and node.args[1].is_Integer:
            return mp.fprod((a - i) / (i + 1) for i in range(int(rest[0])))
        parts = [a] if node.func is sympy.factorial else [a, rest[0], _snapped(a - rest[0], abs(a))]
        if min(parts) < 0:
            raise Undefined
        return _exp(mp.loggamma(a + 1) - sum(mp.loggamma(part + 1) for part in parts[1:]))
    return {sympy.exp: _exp, sympy.Abs: abs, sympy.Min: min, sympy.Max: max}[node.func](*args)


def value_of_power(base, exponent):
    return _exp(exponent * mp.log(base)) if base else mpf(exponent == 0)


def _exp(x):
    if abs(x) > 1000:
        raise OverflowError
    return mp.exp(x)


def _snapped(x, scale):
    return x if abs(x) > scale * mpf(2) ** -2900 else mpf(0)


def path(rng, reaches=(NEAR, FAR)):
    """Three points, ever further along a random path."""

    def number():
        return mp.fdiv(*rng.choice(NUMBERS))

    def motion():
        c, shift, a = number(), rng.choice([0, 0, 0, 1]), rng.choice([0, 0, 0, 1, 1, -1, -1, 2, -2])
        return lambda t: shift + c * t**a

    x, y, z, sign, p = motion(), motion(), motion(), rng.choice([1, -1, 0]), number()
    tie = rng.choice([None] * 4 + [lambda v: v, lambda v: v + 1, lambda v: 2 * v, lambda v: 1 / v])
    j = rng.choice([lambda t: mpf(1), lambda t: mpf(2), lambda t: t])
    scales = rng.choice(reaches)
    return [{"x": x(t), "y": tie(x(t)) if tie else y(t), "z": sign * z(t), "p": p, "j": j(t)} for t in map(mpf, scales)]


def truth(relation: Relation, points):
    """True or False where the three points leave no doubt, else None."""
    if relation.op in (">", ">=", ">~", ">>"):
        return truth(relation.mirrored(), points)
    pairs = [(value(relation.left, point), value(relation.right, point)) for point in points]
    if not relation.is_order:
        gaps = [_snapped(b - a, abs(a)) for a, b in pairs]
        verdicts = {{"<": gap > 0, "<=": gap >= 0, "=": gap == 0}[relation.op] for gap in gaps}
        return verdicts.pop() if len(verdicts) == 1 else None
    if all(min(pair) < 0 for pair in pairs):
        raise Undefined
    if all(b == 0 for _, b in pairs):
        return relation.op != "<<" and all(a == 0 for a, _ in pairs)
    if all(a == 0 < b for a, b in pairs):
        return relation.op != "~~"
    if min(map(min, pairs)) <= 0:
        return None
    first, second, third = (a / b for a, b in pairs)
    rises, falls = third > 1.9 * second > 3.6 * first, 3.6 * third < 1.9 * second < first
    steady = abs(third / second - 1) < 1e-9 and abs(second / first - 1) < 1e-3
    if not (rises or falls or steady):
        return None
    return {"<~": not rises, "<<": falls, "~~": steady}[relation.op]


def counterexample(claim, context, rng, tries=60, reaches=(NEAR, FAR)):
    """A path on which the assumptions plainly hold, and the claim plainly fails or is undefined."""
    with mp.workprec(3200):
        for _ in range(tries):
            points = path(rng, reaches)
            try:
                if not all(truth(assumption, points) for assumption in context.assumptions):
                    continue
            except (Undefined, OverflowError):
                continue
            try:
                if truth(claim, points) is not False:
                    continue
            except OverflowError:
                continue
            except Undefined:
                pass
            return {name: mp.nstr(x, 5) for name, x in points[-1].items()}
    return None
