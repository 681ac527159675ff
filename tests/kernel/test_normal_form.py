import random

from mpmath import mp

from boundcalc.errors import InputError, Undecided
from boundcalc.kernel import algebra
from boundcalc.kernel.translate import from_term, to_term
from boundcalc.syntax import parse_formula
from tests.prover import wild


def test_the_normal_form_and_its_expansion_keep_the_value():
    rng, compared = random.Random(0), 0
    parameters = frozenset([wild.DECLARATIONS.symbol("p")])
    with mp.workprec(3200):
        for _ in range(300):
            text, point = wild.formula(rng, 3), wild.path(rng)[0]
            try:
                formula = parse_formula(text, wild.DECLARATIONS)
                expected, term = wild.value(formula, point), to_term(formula, parameters)
                found = [wild.value(from_term(form), point) for form in (term, algebra.expand(term))]
            except (wild.Undefined, OverflowError, Undecided, InputError):
                continue
            compared += 1
            assert all(mp.almosteq(x, expected, 1e-40, 1e-400) for x in found), text
    assert compared > 150


def test_equal_formulas_have_one_normal_form():
    parameters = frozenset([wild.DECLARATIONS.symbol("p")])
    for a, b in [
        ("8^(log(x)/log(2) + 2)", "64*x^3"),
        ("1/sqrt(2)", "sqrt(8)/4"),
        ("x^((p^2 - 1)/(p + 1))", "x^p/x"),
        ("2^(p - 1)*4^p", "8^p/2"),
        ("log(6*x*y)", "log(2*x) + log(3*y)"),
    ]:
        left, right = (to_term(parse_formula(text), parameters) for text in (a, b))
        assert left == right, a
