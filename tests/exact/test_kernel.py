"""The kernel must reject every certificate of a false claim, however it was come by."""

import copy
import json
import random
import subprocess
import sys

import pytest

from boundcalc.derivation import Relation
from boundcalc.kernel.exact import check
from boundcalc.kernel.exact.checker import goals_of
from boundcalc.kernel.exact.enclosures import precision
from boundcalc.kernel.exact.encoding import encode
from boundcalc.kernel.exact.lemmas import LEMMAS, Instance
from boundcalc.kernel.exact.points import refutes
from boundcalc.kernel.exact.rules import Means
from boundcalc.kernel.translate import from_term, to_term
from boundcalc.prover.exact import algebraic, certify, samples, search
from boundcalc.syntax import Declarations, parse_formula, plain
from tests.exact.support import FALSE, question, truth

X = ["symbol", "x", "positive", False]


def term(text, real=""):
    return to_term(parse_formula(text, Declarations(real=frozenset(real.split()))), frozenset())


def certificate(rule, *parts):
    return {"version": 1, "parts": [{"rule": rule, "parts": list(parts)}]}


def monotone(anchor, direction=1, symbol=X, **more):
    anchor = anchor and encode(term(anchor))
    return {"by": "monotone", "symbol": symbol, "direction": direction, "anchor": anchor, "divisor": "1", **more}


def means(*sums):
    return {"by": "means", "sums": [encode(term(text)) for text in sums]}


def test_a_certificate_can_be_written_by_hand():
    assert check(certificate(means("x^3 + 2")), *question("x^3 + 3 >= 3*x"))
    assert check(certificate(monotone("0")), *question("log(1 + x) <= x"))


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("log(1 + x) >= x", monotone("0")),  # the derivative has the wrong sign
        ("log(x) >= 0", monotone("1")),  # the symbol may lie on the other side of the anchor
        ("log(x) >= 0", monotone("0")),  # the limit is infinite
        ("log(x) >= 0", monotone(None)),  # the segment leaves the positive numbers
        ("log(x) >= 0", monotone("x")),
        ("log(x) > 0 | x >= 1", monotone("1")),  # equality at the anchor
        ("log(x) > 0 | x >= 1", monotone("1", strictly=True)),
        ("exp(x) >= 2 | x >= 1/2", monotone("1/2")),
        ("log(abs(x - 1)) <= 0 | x >= 3", monotone("0")),  # a pole on the way
        ("x - floor(x) >= 1/4 | x >= 1/2", monotone("1/2")),  # jumps on the way
        ("log(x) <= 1 | x <= 3", {"by": "intervals"}),
        ("log(x) <= 1000 | x >= 1", {"by": "intervals"}),
        ("x^2 >= x", {"by": "solver", "engine": "integers"}),
        ("log(x) <= x - 2", {"by": "solver", "engine": "nlsat", "lemmas": [{"name": "tangent", "terms": [X]}]}),
        ("x >= 1", {"by": "split", "term": encode(term("x - 1")), "cases": [6]}),
        ("x >= 1", {"by": "meet", "masks": []}),
        ("x >= 1", {"by": "replace", "symbol": X, "value": "1"}),
        ("x >= 1", {"by": "have", "term": encode(term("x - 1")), "signs": 6}),
        ("x >= 1", {"by": "absurd", "term": X, "signs": 1}),
        ("x >= 1", {"by": "lower", "term": "0"}),
        ("x^2 + 1 >= 3*x", means("x^2 + 1")),
        ("x^2 + 1 >= 3*x", means("3*x^2/2 + 3/2")),  # more than there is to share
        ("x^4 + y^4 + 2 > 4*x*y", means("x^4 + y^4 + 2")),
        ("x^3 + 3 >= 3*x | | x", {"by": "means", "sums": [encode(term("x^3 + 2", "x"))]}),  # x may be negative
        ("2*x - 1/2 >= x^2", means("2*x - 1")),  # a negative weight
        ("x^4 + y^4 + 2 = 4*x*y", means("x^4 + y^4 + 2")),
        ("x >= 1", means("0")),
        ("x <= -1 - x", {"by": "powers", "left": encode(term("-1 - 2*x")), "degree": 2}),
    ],
)
def test_a_step_that_does_not_follow_is_rejected(text, rule):
    assert check(certificate(rule), *question(text)) is None


@pytest.mark.parametrize("text", FALSE[::2])
def test_a_search_that_believes_everything_cannot_prove_a_false_claim(text, monkeypatch):
    monkeypatch.setattr(samples.Samples, "allow", lambda *_: True)
    monkeypatch.setattr(algebraic, "is_false", lambda _: False)
    credulous = search._Search(search.FULL._replace(moves=25), lambda: False)
    with precision():
        assert not all(goal.is_evident or credulous.run(goal) for goal in goals_of(*question(text)))


PAIRS = [
    ("(1 + x)*log(1 + x) - x >= x^2/(2 + 2*x/3)", "(1 + x)*log(1 + x) - x >= x^2/(2 + x/2)"),
    ("exp(x) <= 1 + x + x^2 | x <= 1.79 | x", "exp(x) <= 1 + x + x^2 | x <= 1.8 | x"),
    ("(x + y)^p <= x^p + y^p | p <= 1", "(x + y)^p <= x^p + y^p | p <= 2"),
    ("2^n >= n + 1 | | | n", "2^n >= n + 1"),
    ("factorial(n) >= (n/e)^n", "factorial(n) >= (n/2)^n"),
    ("x/y + y/z + z/x >= 3", "x/y + y/z + z/x >= 3.01"),
    ("(x + y)^4 <= 8*(x^4 + y^4)", "(x + y)^4 <= 7*(x^4 + y^4)"),
]


def _places(data):
    for key in range(len(data)) if isinstance(data, list) else data if isinstance(data, dict) else ():
        yield data, key
        yield from _places(data[key])


@pytest.mark.parametrize(("true", "false"), PAIRS)
def test_no_tampering_makes_a_certificate_fit_a_false_claim(true, false):
    original, generator = json.loads(json.dumps(certify(*question(true)))), random.Random(0)
    assert check(original, *question(true))
    assert check(original, *question(false)) is None
    junk = [
        None,
        True,
        0,
        -1,
        4,
        7,
        1.5,
        "",
        "0",
        "-1",
        "1/0",
        "__import__('os')",
        [],
        {},
        ["log", "0"],
        ["^", "0", "-1"],
    ]
    junk += [["^", "9", ["^", "9", "99"]], ["exp"], ["factorial", "10000000000"], ["max"], ["log", X, X], ["^", X, X]]
    for _ in range(150):
        tampered = copy.deepcopy(original)
        places = list(_places(tampered))
        (holder, key), (source, other) = generator.choice(places), generator.choice(places)
        holder[key] = copy.deepcopy(generator.choice([generator.choice(junk), source[other]]))
        assert check(tampered, *question(false)) is None


@pytest.mark.parametrize("data", [None, [], {}, {"version": 2, "parts": []}, {"version": 1, "parts": [], "more": 1}])
def test_malformed_certificates_are_rejected(data):
    assert check({"version": 1, "parts": []}, *question("x >= 0"))
    assert check(data, *question("x >= 0")) is None


def test_a_certificate_that_is_nested_without_end_is_rejected():
    proof = {"rule": {"by": "intervals"}}
    for _ in range(20_000):
        proof = {"rule": {"by": "forget", "kept": []}, "parts": [proof]}
    assert check({"version": 1, "parts": [proof]}, *question("log(1 + x) <= x")) is None


@pytest.mark.parametrize("name", LEMMAS)
def test_each_lemma_holds_at_random_points(name):
    names, generator, tested = "abc"[: LEMMAS[name].__code__.co_argcount], random.Random(0), 0
    statement = Instance(name, tuple(map(term, names))).statement()
    operators = {1: "<", 2: "=", 4: ">", 5: "!=", 6: ">="}

    def holds(facts, point):
        return all(truth(Relation(from_term(t), operators[s], parse_formula("0")), point) is True for t, s in facts)

    for _ in range(60):
        sizes = (generator.choice([1, 2, 3, 7, 40, 100, 101, 130, 200, 250, 700, 900]) for _ in names)
        point = {parse_formula(n): parse_formula(f"{size}/100") for n, size in zip(names, sizes, strict=True)}
        if holds(statement.conditions, point) and not (name.endswith("series") and min(point.values()) < 0.1):
            tested += 1
            assert any(holds(case, point) for case in statement.cases), point
    assert tested >= 5


def test_what_the_rule_of_means_leaves_is_smaller_than_the_goal():
    generator = random.Random(0)
    bases = ["x", "y", "(x + y)", "exp(x)", "max(x, 2)"]

    def summand():
        powers = (f"{generator.choice(bases)}^({generator.randint(-4, 4)}/{generator.randint(1, 3)})" for _ in "ab")
        return f"{generator.randint(1, 9)}/{generator.randint(1, 4)}*{'*'.join(powers)}"

    for _ in range(60):
        sums = tuple(term(" + ".join(summand() for _ in range(generator.randint(1, 3)))) for _ in "ab")
        goal = goals_of(*question(f"x + y >= {summand()}"))[-1]
        rest = Means(sums).infer(goal).goals[-1].stated.term
        point = {parse_formula(name): parse_formula(f"{generator.randint(1, 40)}/10") for name in "xy"}
        assert truth(Relation(from_term(rest), "<=", from_term(goal.term)), point) is True


@pytest.mark.parametrize(
    "text",
    [
        "a/(b + c) + b/(a + c) + c/(a + b) >= 3/2",
        "x^2*y^2*(x^2 + y^2) + 1 >= 3*x^2*y^2",
        "a*b*c <= a^4/4 + b^4/4 + c^2/2",
        "x^4 + y^4 + 3 > 4*x*y",
    ],
)
def test_means_are_found(text):
    assert any("AM-GM" in line for line in _told(text))


@pytest.mark.parametrize(
    ("text", "value", "fails"),
    [
        ("x^2 <= 2", "3/2", True),
        ("x^2 <= 2", "sqrt(2)", False),
        ("x^2 < 2", "sqrt(2)", True),
        ("x^2 <= 2", "-2", False),  # out of range
        ("x^2 <= 2 | | | x", "3/2", False),
        ("x^2 <= 2 | x <= 1", "2", False),
        ("(x - 2)/(x - 2) <= 0", "2", False),  # undefined
        ("x <= 1 | sqrt(1 - x)^2 <= 5", "2", False),
    ],
)
def test_a_point_is_checked_on_the_users_formula(text, value, fails):
    relation, context = question(text)
    assert refutes(dict.fromkeys(relation.symbols, parse_formula(value)), relation, context) is fails


def _told(text):
    def lines(steps):
        for step in steps:
            yield "".join(part if isinstance(part, str) else plain(part) for part in step.says)
            yield from lines(step.substeps)

    return list(lines(check(certify(*question(text)), *question(text)).steps()))


def test_steps_say_what_they_rest_on():
    assert any("Z3" in line for line in _told("(x + y)^4 <= 8*(x^4 + y^4) | | x y"))
    assert any("interval arithmetic" in line for line in _told("exp(x) <= 2 + x^2 | 1/2 <= x <= 1"))
    assert not any("Z3" in line or "interval" in line for line in _told("log(1 + x) <= x"))


def test_bennett_against_bernstein_takes_a_few_lines():
    lines = _told(PAIRS[0][0])
    assert len(lines) <= 6
    assert any("derivative" in line for line in lines)


def test_the_kernel_loads_neither_the_search_nor_z3():
    code = "import sys, boundcalc.kernel.exact; print([m for m in sys.modules if m == 'z3' or '.prover' in m])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
