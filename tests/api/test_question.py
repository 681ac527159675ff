"""How a question is read: parameters, defaults, SymPy input and bad input."""

import pytest
import sympy

import boundcalc
from boundcalc import InputError, Relation


@pytest.mark.parametrize(
    ("formula", "options", "parameters"),
    [
        ("n^(-w)", {}, ["w"]),
        ("n^(-w)", {"var": "w"}, []),
        ("2^m + n^n + d^n + d^eps", {}, []),
        ("sum(q^j, j, 1, m)", {}, []),
        ("d/n", {"assume": "d <= n^a"}, ["a"]),
        ("p^k", {"const": "p"}, ["p"]),
        (r"\sigma^2 + \lambda_1", {"const": [r"\sigma, λ₁"]}, ["lambda_1", "sigma"]),
    ],
)
def test_parameters(formula, options, parameters):
    assert boundcalc.read(formula, **options).data()["parameters"] == parameters


def test_a_subscript_on_the_relation_declares_a_parameter():
    assert boundcalc.prove(r"p n \lesssim_p n")
    assert not boundcalc.prove(r"p n \lesssim n")


@pytest.mark.parametrize(
    ("ask", "defaults"),
    [
        (lambda: boundcalc.simplify("n + 1"), ["n >> 1"]),
        (lambda: boundcalc.simplify("d + 1", assume="d >= n"), ["n >> 1"]),
        (lambda: boundcalc.rate("1/eps"), ["n >> 1"]),
        (lambda: boundcalc.prove("log(n) << n"), ["n >> 1"]),
        (lambda: boundcalc.simplify("n + 1", assume="1 << n"), []),
        (lambda: boundcalc.simplify("n + 1", const="n"), []),
        (lambda: boundcalc.simplify("d + 1"), []),
        (lambda: boundcalc.prove("n >= 1"), []),
        (lambda: boundcalc.solve("d/n <= eps", "n"), []),
        (lambda: boundcalc.optimize("n + d/n", "n"), []),
    ],
)
def test_n_grows_by_default(ask, defaults):
    assert ask().data()["defaults"] == defaults


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"assume": ["d < 1", "k < 2", "d > 3"]}, "nothing satisfies d < 1, d > 3$"),
        ({"assume": "n <= 10"}, "nothing satisfies n >> 1, n <= 10$"),
        ({"assume": "d < 0"}, "nothing satisfies d < 0$"),
        ({"assume": "d"}, "expected a relation"),
        ({"const": "d", "var": "d"}, "both held fixed and free"),
        ({"const": "d+1"}, "name of a symbol"),
        ({"timeout": 0}, "positive number of seconds"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        boundcalc.simplify("d/n", **options)


def test_a_misspelled_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="asume"):
        boundcalc.simplify("d/n", asume="d <= n")


def test_sympy_input_comes_back_in_the_callers_symbols():
    d, n = sympy.symbols("d n")
    result = boundcalc.simplify(sympy.sqrt(d / n) + 0.5 * d / n, assume=[d <= n])
    assert result.value.subs({d: 4, n: 100}) == sympy.Rational(1, 5)
    assert boundcalc.prove(Relation(sympy.log(n), "<<", n**0.1))
    assert boundcalc.simplify(sympy.Sum(1 / d, (d, 1, n))).value == sympy.log(n)


def test_a_sympy_symbol_keeps_its_range():
    x = sympy.Symbol("x", real=True)
    result = boundcalc.prove(x**3 + 1 > 0, assume="x < 5")
    assert result.status == "refuted"
    assert result.witness[x] <= -1


@pytest.mark.parametrize("formula", [sympy.sin(sympy.Symbol("x")), sympy.I, sympy.nan, float("nan"), None, b"n"])
def test_what_the_language_lacks_is_refused(formula):
    with pytest.raises(InputError, match="not in the formula language"):
        boundcalc.simplify(formula)
