"""Seeded properties: printing then reading keeps the value, and no text makes the parser crash."""

import random

import mpmath
import pytest
import sympy

from boundcalc.errors import BoundcalcError
from boundcalc.syntax import Declarations, evaluated, latex, parse_formula, plain, read
from boundcalc.syntax.nodes import add, divide, multiply, negate, node, power
from boundcalc.syntax.vocabulary import SIGNS

NAMES = [
    "n",
    "d",
    "p",
    "i",
    "u",
    "o",
    "O",
    "l",
    "g",
    "E",
    "eps",
    "Gamma",
    "lambda_1",
    "d_eff",
    "width",
    "h1",
    "xbar",
    "rstar",
    "x_ik",
]
NUMBERS = [*map(sympy.Rational, ("1", "2", "3", "12", "-1", "-2", "1/2", "-1/2", "3/2", "-2/3")), sympy.E, sympy.pi]
VALUES = {
    sympy.Add: lambda *terms: mpmath.fsum(terms),
    sympy.Mul: lambda *factors: mpmath.fprod(factors),
    sympy.Pow: mpmath.power,
    sympy.log: mpmath.log,
    sympy.exp: mpmath.exp,
    sympy.Abs: abs,
    sympy.Min: min,
    sympy.Max: max,
    sympy.floor: mpmath.floor,
    sympy.ceiling: mpmath.ceil,
    sympy.factorial: mpmath.factorial,
    sympy.binomial: mpmath.binomial,
}


def tree(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(NUMBERS) if rng.random() < 0.3 else sympy.Symbol(rng.choice(NAMES), positive=True)
    one, two, three = (tree(rng, depth - 1) for _ in range(3))
    j = sympy.Symbol("j", positive=True)
    return rng.choice(
        [
            *[add(one, two), add(one, negate(two)), multiply(one, two), multiply(one, two, three), divide(one, two)]
            * 2,
            *[power(one, two), power(one, rng.choice(NUMBERS)), node(sympy.log, one)] * 2,
            negate(one),
            node(rng.choice([sympy.exp, sympy.Abs, sympy.floor, sympy.ceiling, sympy.factorial]), one),
            node(rng.choice([sympy.Min, sympy.Max, sympy.binomial]), one, two),
            one if one.has(j) else node(sympy.Sum, divide(one, j), node(sympy.Tuple, j, sympy.S.One, sympy.Integer(3))),
        ]
    )


def value(formula, point):
    """An evaluator that shares nothing with the printers."""
    if formula.is_Symbol:
        return point[formula.name]
    if not formula.args:
        result = mpmath.mpmathify(formula.evalf(60))
    elif isinstance(formula, sympy.Sum):
        result = mpmath.fsum(value(formula.function, {**point, "j": j}) for j in (1, 2, 3))
    else:
        result = VALUES[formula.func](*(value(argument, point) for argument in formula.args))
    if not isinstance(result, mpmath.mpf) or not 1e-3 < abs(result) < 1e3:
        raise ArithmeticError
    return result


@pytest.mark.parametrize("printer", [plain, latex])
@pytest.mark.parametrize("prepare", [lambda formula: formula, evaluated], ids=["as typed", "evaluated"])
def test_printing_then_reading_keeps_the_value(printer, prepare):
    rng, compared = random.Random(0), 0
    with mpmath.workdps(50):
        for _ in range(500):
            formula, point = tree(rng, 3), {name: mpmath.mpf(rng.uniform(1.1, 3)) for name in NAMES}
            try:
                expected = value(formula, point)
            except (ArithmeticError, ValueError):
                continue
            text = printer(prepare(formula))
            try:
                assert mpmath.almosteq(value(parse_formula(text), point), expected, 1e-30), text
            except ArithmeticError:
                continue
            compared += 1
    assert compared > 200


@pytest.mark.parametrize("in_document", [False, True])
def test_any_text_is_read_or_refused(in_document):
    rng = random.Random(1)
    common = [
        *"nnxxd12 ()()^_{}+-/|",
        "log",
        "sum",
        "O",
        r"\frac",
        r"\sum",
        r"\int",
        r"\hat",
        r"\mathbb",
        "E",
        r"\left",
        r"\right",
    ]
    rare = [
        *SIGNS,
        *"²₁½.$&'\0\u0302é٣",
        "1e5",
        "0",
        r"\mathrm{ab}",
        r"\operatorname{f}",
        r"\sup",
        r"\foo",
        "x_",
        "min",
    ]
    accepted = 0
    for _ in range(8000):
        text = "".join(
            rng.choice(common if rng.random() < 0.8 else rare) + rng.choice(["", " "]) for _ in range(rng.randint(1, 9))
        )
        try:
            reading = read(text, Declarations(in_document=in_document))
        except BoundcalcError:
            continue
        accepted += 1
        for item in reading.relations or [reading.formula]:
            assert plain(item)
            assert latex(item)
    assert accepted > 300
