"""Claims to test on, seeded variations of them, and an mpmath oracle that shares no code with the prover."""

import json
import math
import operator
import random
import re
from pathlib import Path

import mpmath
import sympy

from boundcalc.derivation import Context
from boundcalc.kernel.exact import check
from boundcalc.prover.exact import certify, counterexample
from boundcalc.syntax import Declarations, parse_relations

LINES = [line for line in (Path(__file__).parent / "claims.txt").read_text().splitlines() if line[:2] in ("T ", "F ")]
TRUE = [line[2:] for line in LINES if line[0] == "T"]
FALSE = [line[2:] for line in LINES if line[0] == "F"]


def question(text):
    """From "claim | assumptions | real symbols | integer symbols"."""
    claim, assumptions, real, integer = (part.strip() for part in f"{text}|||".split("|")[:4])
    declared = Declarations(real=frozenset(real.split()), integer=frozenset(integer.split()))
    return parse_relations(claim, declared)[0], Context(parse_relations(assumptions, declared) if assumptions else ())


def is_proved(relation, context):
    """Whether a certificate is found. One that is found must survive JSON and pass the kernel."""
    if (certificate := certify(relation, context)) is None:
        return False
    assert check(json.loads(json.dumps(certificate)), relation, context)
    return True


def decide(relation, context):
    """True, a counterexample, or None."""
    point = counterexample(relation, context)
    if point is None and is_proved(relation, context):
        return True
    return counterexample(relation, context, thorough=True) if point is None else point


def near_miss(generator):
    """A true claim with one number, sign, function, relation, assumption or range changed."""
    while True:
        text = generator.choice(TRUE)
        claim, assumptions, real, integer = (part.strip() for part in f"{text}|||".split("|")[:4])
        kind = generator.random()
        if kind < 0.1 and assumptions:
            parts = re.split(r",(?![^(]*\))", assumptions)
            parts.pop(generator.randrange(len(parts)))
            assumptions = ",".join(parts)
        elif kind < 0.2:
            names = re.findall(r"\b[a-df-zA-Z]\b", claim) or [""]
            real, integer = (real, "") if integer else (f"{real} {generator.choice(names)}", integer)
        elif kind < 0.35:
            assumptions = _changed(assumptions, generator)
        else:
            claim = _changed(claim, generator)
        changed = f"{claim} | {assumptions} | {real} | {integer}"
        if question(changed) != question(text):
            return changed


_SWAPS = {"<=": ["<", ">=", "="], ">=": [">", "<="], "+": ["-"], "-": ["+"], "*": ["/"], "min": ["max"], "max": ["min"]}
_SWAPS |= {"log": ["sqrt"], "sqrt": ["log", "abs"], "floor": ["ceiling"], "ceiling": ["floor"], "<": ["<=", "!="]}


def _changed(text, generator):
    places = list(re.finditer(r"(?<![\w.])\d+(\.\d+)?|<=|>=|<|[-+*]|min|max|log|sqrt|floor|ceiling", text))
    if not places:
        return text
    place = generator.choice(places)
    old = place.group()
    new = generator.choice(_SWAPS.get(old) or [f"({old}+1)", f"({old}*0.99)", f"({old}*1.01)", f"({old}/2)"])
    return text[: place.start()] + new + text[place.end() :]


def random_claim(generator):
    """A comparison of two random formulas in x and y, which may be undefined in places."""

    def formula(depth):
        if depth == 0 or generator.random() < 0.15:
            return generator.choice(["x", "x", "x", "y", "1", "2", "(1/2)"])
        shapes = ["({} + {})", "({} + {})", "({} - {})", "({}*{})", "({}/{})", "log({})", "log(1 + {})", "exp({})"]
        shapes += ["exp(-{})", "sqrt({})", "({})^2", "({})^y", "abs({})", "min({}, {})", "max({}, {})", "floor({})"]
        return generator.choice(shapes).format(formula(depth - 1), formula(depth - 1))

    assumptions = generator.choice(["", "", "x <= 1", "x >= 1", "x <= y", "x < 2, y >= 1", "-1 <= x <= 1", "x >= 0"])
    real, integer = generator.choice([("", ""), ("", ""), ("x", ""), ("", "x")])
    op = generator.choice(["<=", "<=", "<=", "<", ">=", ">", "!="])
    return f"{formula(generator.randint(2, 3))} {op} {formula(2)} | {assumptions} | {real} | {integer}"


class _Unclear(Exception):
    """Rounding, or the size of a number, hides the answer."""


def _real_power(base, exponent):
    if base and abs(exponent * mpmath.log(abs(base))) > 1e6:
        raise _Unclear
    if (base < 0 and exponent != int(exponent)) or (base == 0 and exponent < 0):
        raise ValueError
    return base**exponent


def _real_log(x):
    if x <= 0:
        raise ValueError
    return mpmath.log(x)


def _floor(x):
    return mpmath.nint(x) if abs(x - mpmath.nint(x)) < _TIE else mpmath.floor(x)


def _sum(*xs):
    total = mpmath.fsum(xs)
    if total and abs(total) < _TIE * max(map(abs, xs)):
        return mpmath.mpf(0)
    return total


_TIE = mpmath.mpf(10) ** -130
_FUNCTIONS = {
    sympy.Add: _sum,
    sympy.Mul: lambda *xs: mpmath.fprod(xs),
    sympy.Pow: _real_power,
    sympy.log: _real_log,
    sympy.exp: lambda x: _real_power(+mpmath.e, x),
    sympy.Abs: abs,
    sympy.Max: max,
    sympy.Min: min,
    sympy.floor: _floor,
    sympy.ceiling: lambda x: -_floor(-x),
    sympy.factorial: mpmath.factorial,
    sympy.binomial: mpmath.binomial,
}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">=": operator.ge}
_COMPARISONS[">"] = operator.gt


def _value(formula, point):
    if formula.is_Symbol:
        return _value(point[formula], {})
    if formula.is_Atom:
        return (
            mpmath.mpf(formula.p) / formula.q
            if formula.is_Rational
            else +(mpmath.pi if formula is sympy.pi else mpmath.e)
        )
    value = _FUNCTIONS[type(formula)](*(_value(part, point) for part in formula.args))
    if value and not 1e-50 < abs(value) < 1e50 and point:
        raise _Unclear
    return value


def truth(relation, point):
    """True, False, "undefined" or "unclear"."""
    try:
        with mpmath.workdps(150):
            return _COMPARISONS[relation.op](_sum(_value(relation.left, point), -_value(relation.right, point)), 0)
    except (ValueError, ZeroDivisionError):
        return "undefined"
    except _Unclear:
        return "unclear"


def is_in_range(symbol, value):
    return not (symbol.is_positive and _value(value, {}) <= 0) and not (symbol.is_integer and not value.is_Integer)


def is_valid_counterexample(point, relation, context):
    met = all(truth(assumption, point) in (True, "unclear") for assumption in context.assumptions)
    return met and all(is_in_range(*item) for item in point.items()) and truth(relation, point) in (False, "unclear")


def violation(relation, context, generator, tries):
    """A random point that meets the assumptions, at which the relation is false or undefined."""
    symbols = sorted(relation.symbols.union(*(a.symbols for a in context.assumptions)), key=str)
    for _ in range(tries):
        point = {}
        for symbol in symbols:
            size = generator.choice(
                [0, 1, 1, 2, 3, 0.5, 0.25, *(10 ** generator.gauss(0, w) for w in (0.2, 0.5, 0.5, 1, 1, 3))]
            )
            size = sympy.Rational(math.ceil(size) if symbol.is_integer else size)
            point[symbol] = size if symbol.is_positive or generator.random() < 0.5 else -size
        allowed = all(is_in_range(*item) for item in point.items())
        met = allowed and all(truth(assumption, point) is True for assumption in context.assumptions)
        if met and truth(relation, point) in (False, "undefined"):
            return point
    return None


def judged(text, seed, tries=150):
    """The verdict ("proved", "refuted" or "undecided"), once the oracle has found no fault with it."""
    relation, context = question(text)
    verdict = decide(relation, context)
    if verdict is True:
        assert violation(relation, context, random.Random(seed), tries) is None, text
        return "proved"
    if verdict is None:
        return "undecided"
    assert is_valid_counterexample(verdict, relation, context), text
    return "refuted"
