import random

import pytest

from benchmarks.near_misses.generator import Claim
from benchmarks.near_misses.oracle import is_witness
from boundcalc.derivation import Context
from boundcalc.prover.witness import find
from boundcalc.syntax import Declarations, parse_relations, plain


def witness(claim, assumptions=(), parameters=(), rounds=30, **declared):
    declarations = Declarations(**{kind: frozenset(names) for kind, names in declared.items()})
    given = tuple(link for text in assumptions for link in parse_relations(text, declarations))
    context = Context(given, frozenset(map(declarations.symbol, parameters)))
    found = find(parse_relations(claim, declarations)[0].negations()[:1], context, rounds=rounds)
    return found and {symbol.name: plain(value) for symbol, value in found.polished().values.items()}


@pytest.mark.parametrize(
    ("claim", "assumptions", "parameters"),
    [
        ("min(m*h, k*log(m)/h) <~ sqrt(k*m)", ("m >> 1", "2 <= k <= m"), ()),
        ("min(m*h, k*log(log(m))/h) <~ sqrt(k*m)", ("m >> 1", "2 <= k <= m"), ()),
        ("1 <~ log(d/n)", ("n >> 1", "d > n"), ()),
        ("x*y <~ x*sqrt(log(1 + x)) + exp(y)", (), ()),
        ("k <~ log(n)/log(log(n))^2", ("n >> 1", "k >= 2", "k*log(k) ~~ log(n)"), ()),
        ("n^(1/w) << n^(1/2)", ("n >> 1", "w >= 2"), ("w",)),
        ("h <~ 1/n", ("n >> 1", "n*h^3 = 2"), ()),
        ("a <~ 1", ("2 <= a", "2*a <= b", "3*b < c", "c <= a^2"), ()),
        ("1/(1 - g) <~ 1", ("g < 1",), ()),
    ],
)
def test_witnesses_pass_the_oracle(claim, assumptions, parameters):
    assert is_witness(Claim(claim, assumptions, parameters), witness(claim, assumptions, parameters))


@pytest.mark.parametrize("count", [2, 6, 12])
def test_a_narrow_cone_is_found_by_the_linear_program_alone(count):
    rng = random.Random(count)
    names = "abcdfghkmnpq"[:count]
    weights = [rng.randint(1, 5) for _ in names]
    terms = [f"{name}^({sum(weights)}/{weight})" for name, weight in zip(names, weights, strict=True)]
    young = f"{'*'.join(names)} <~ {' + '.join(terms)}"
    near_miss = young.replace(" <~", "*a^(1/50) <~")
    assert witness(young, rounds=3) is None
    assert is_witness(Claim(near_miss, (), ()), witness(near_miss, rounds=0))


def test_witnesses_are_plain():
    assert witness("sqrt(d/n) <~ d/n", ["n >> 1"]) == {"d": "1", "n": "t"}
    assert witness("1 <~ log(d/n)", ["n >> 1", "d > n"]) == {"d": "t + 1", "n": "t"}
    assert witness("3^m <~ m", ["m >> 1"]) == {"m": "t"}


def test_parameters_come_first_and_t_last():
    assert list(witness("t*x^w <~ 1", parameters=["w"])) == ["w", "x", "t"]


def test_parameters_stay_fixed():
    assert witness("c*n <~ n", ["n >> 1"], parameters=["c"]) is None


def test_declared_ranges_are_honoured():
    assert witness("1 <~ k", integer=["k"]) is None
    assert witness("k <~ 1", ["n >> 1", "k ~~ log(n)"], integer=["k"]) == {"k": "ceiling(log(t))", "n": "t"}
    assert witness("abs(x) <~ 1", ["x <= 0"], real=["x"]) == {"x": "-t"}


def test_a_solved_equality_keeps_its_signs():
    assert witness("y <= 1", ["sqrt(x) + y = 1"]) is None
    assert witness("y <= 1", ["x + y = 1"]) is None


def test_the_order_of_the_assumptions_is_of_no_account():
    assumptions = ["n >> 1", "1 <= k", "k <= d", "d <= n^2"]
    assert witness("k*log(d) <~ n", assumptions) == witness("k*log(d) <~ n", assumptions[::-1])


def test_a_huge_power_of_t_is_never_evaluated_at_a_number():
    assert witness("y <~ x^(10^15)", ["x >> 1"]).keys() == {"x", "y"}
