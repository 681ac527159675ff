"""The engine on small rule bases of its own."""

import json
import math
import random

import pytest

import boundcalc
from boundcalc.errors import InputError

THING = '[[object]]\nsignature = "thing(x)"\nkind = "thing"\n' + "".join(
    f'[[quantity]]\nsignature = "q{name}(T)"\ntakes = {{ T = "thing" }}\n' for name in "abcde"
)


def base(*rules):
    """Each rule is a statement, or a statement and further keys."""
    entries = [(rule, {}) if isinstance(rule, str) else rule for rule in rules]
    return THING + "".join(
        f'[[rule]]\nid = "r{i}"\nstates = ["{text}"]\n' + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
        for i, (text, keys) in enumerate(entries)
    )


def ask(folder, question="qa(thing(x))", **options):
    return boundcalc.derive(question, rules=folder, timeout=300, **options).data()


def bounds(folder, **options):
    (result,) = ask(folder, **options)["results"]
    return result.get("lower"), result.get("value")


def test_a_divisor_takes_the_opposite_bound(rules):
    folder = rules(base("qa(T) = 1/qb(T)", "qb(thing(x)) <= 4", "qb(thing(x)) >= 2"))
    assert bounds(folder) == ("1/4", "1/2")


def test_a_subtracted_quantity_needs_the_opposite_bound_with_its_constant(rules):
    assert bounds(rules(base("qa(T) <= 9 - qb(T)", "qb(thing(x)) >= 2", "qb(thing(x)) <= 5"))) == (None, "7")
    assert ask(rules(base("qa(T) <= 9 - qb(T)", "qb(thing(x)) >~ 2")))["status"] == "undecided"


def test_a_hidden_constant_never_enters_an_exponential(rules):
    assert ask(rules(base("qa(T) <~ exp(qb(T))", "qb(thing(x)) <~ x")))["status"] == "undecided"
    assert bounds(rules(base("qa(T) <= exp(qb(T))", "qb(thing(x)) <= x"))) == (None, "exp(x)")


def test_one_inexact_step_hides_the_constant(rules):
    assert bounds(rules(base("qa(T) <= 3*qb(T)", "qb(thing(x)) <~ x"))) == (None, "x")
    assert bounds(rules(base("qa(T) <= 3*qb(T)", "qb(thing(x)) <= x"))) == (None, "3*x")


def test_a_cycle_is_followed_for_as_long_as_it_gains(rules):
    folder = rules(base("qa(thing(x)) <~ x", "qa(T) <~ qb(T)", "qb(thing(x)) <~ max(sqrt(qa(thing(x))), x^(1/8))"))
    assert bounds(folder, assume="x >= 1") == (None, "x^(1/8)")


def test_an_endless_regress_ends(rules):
    assert ask(rules(base("qa(thing(x)) <= qa(thing(x + 1))")))["status"] == "undecided"


@pytest.mark.parametrize("seed", range(15))
def test_cyclic_rules_reach_the_fixed_point_of_plain_iteration(rules, seed):
    rng, names = random.Random(seed), "abcde"
    facts = {name: rng.randint(1, 90) for name in rng.sample(names, 2)}
    links = [(rng.choice(names), rng.randint(1, 3), rng.choice(names), rng.choice(names)) for _ in range(9)]
    best = {name: facts.get(name, math.inf) for name in names}
    for _ in range(20):
        for left, factor, a, b in links:
            best[left] = min(best[left], factor * best[a] + best[b])
    statements = [f"q{left}(T) <= {factor}*q{a}(T) + q{b}(T)" for left, factor, a, b in links]
    folder = rules(base(*statements, *(f"q{name}(thing(x)) <= {number}" for name, number in facts.items())))
    for name in names:
        found = [result["value"] for result in ask(folder, f"q{name}(thing(x))").get("results", [])]
        assert found == ([] if best[name] == math.inf else [str(best[name])])


def test_a_hypothesis_is_discharged_or_becomes_a_regime(rules):
    folder = rules(base(("qa(thing(x)) <~ 1", {"when": ["x <= n"]}), "qa(thing(x)) <~ n"))
    assert bounds(folder, assume="x^2 <= n") == (None, "1")
    assert [(r["when"], r["value"]) for r in ask(folder)["results"]] == [(["x <= n"], "1"), (["x > n"], "n")]


def test_exclusive_hypotheses_are_not_combined(rules):
    facts = ("qb(thing(x)) <= 1", {"assumes": ["grid"]}), ("qc(thing(x)) <= 1", {"assumes": ["drawn"]})
    answer = ask(rules(base("qa(T) <= qb(T) + qc(T)", *facts)))
    assert answer["status"] == "undecided"
    assert "would mix" in answer["message"]


def test_a_worse_bound_survives_where_the_better_one_is_excluded(rules):
    facts = ("qb(thing(x)) <= 1", {"assumes": ["grid"]}), "qb(thing(x)) <= 5"
    assert bounds(rules(base(("qa(T) <= qb(T)", {"assumes": ["drawn"]}), *facts))) == (None, "5")


def test_bounds_under_exclusive_hypotheses_are_not_called_tight(rules):
    folder = rules(base(("qa(thing(x)) <~ x", {"assumes": ["grid"]}), ("qa(thing(x)) >~ x", {"assumes": ["drawn"]})))
    assert "not compared" in boundcalc.derive("qa(thing(x))", rules=folder).text()


def test_a_conjecture_is_used_only_on_request_and_is_marked(rules):
    folder = rules(base("qa(T) <= qb(T)", ("qb(thing(x)) <= 1", {"status": "conjecture"}), "qb(thing(x)) <= 2"))
    assert bounds(folder) == (None, "2")
    assert "r1" in boundcalc.derive("qa(thing(x))", rules=folder).text()
    assert bounds(folder, conjectures=True) == (None, "1")
    assert "CONJECTURE r1" in boundcalc.derive("qa(thing(x))", rules=folder, conjectures=True).text()


def test_the_missing_fact_and_the_failed_hypothesis_are_named(rules):
    assert "an upper bound on qb(thing(x))" in ask(rules(base("qa(T) <= qb(T)")))["message"]
    assert "needs x <= 1" in ask(rules(base(("qa(thing(x)) <= 1", {"when": ["x <= 1"]}))), assume="x > 2")["message"]


def test_an_entropy_in_the_population_norm_does_not_feed_dudley():
    assert boundcalc.derive("risk(least_squares(convex(3)))").data()["results"][0]["value"] == "1"


def test_a_fact_on_the_grid_does_not_bound_the_generalization_gap():
    assert "grid" not in boundcalc.derive("generalization(monotone(3))").text()


def test_the_users_symbols_are_not_captured():
    for name in ("eps", "r", "t"):
        question = f"risk(least_squares(scale(lipschitz(1), {name})))"
        (result,) = boundcalc.derive(question, assume=f"1 <= {name} <= n").data()["results"]
        assert result["lower"] == f"({name}/n)^(2/3)" == result["value"]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("entropy(holdr(beta, d))", "did you mean holder"),
        ("entropy(lp(1, d))", "expected a class"),
        ("type_constant(lp(1/2, d))", "needs p >= 1"),
        ("entropy(holder(beta))", "holder(beta, d)"),
        ("lipschitz(1)", "a quantity of an object"),
        ("entropy(lipschitz(3/2))", "cannot be an argument"),
        ("entropy(scale(lipschitz(1), -1))", "cannot be an argument"),
        ("risk(kernel_ridge(-1/j^2))", "is negative"),
        ("risk(least_squares(entropy_class(eps)))", "rises with eps"),
        ("entropy(scale(lipschitz(1), -R))", "must be positive"),
        ("risk(kernel_ridge(1/j))", "diverges"),
        ("entropy(lipschitz(n))", "must be held fixed"),
        ("chain_radius(lipschitz(1), k)", "whole number"),
        ("entropy(finite(entropy(vc(1))))", "cannot stand inside"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(question, words):
    with pytest.raises(InputError) as error:
        boundcalc.derive(question)
    assert words in f"{error.value} {error.value.hint}"


def test_a_symbol_is_not_fixed_unasked_if_an_assumption_makes_it_grow():
    answer = boundcalc.derive("entropy(convex_hull(halfspaces(d)))", assume=["eps << 1", "d >= 1/eps"]).answer
    assert not answer.context.parameters
    assert [str(regime.value) for regime in answer.regimes] == ["d/eps**2"]
    assert boundcalc.derive("noise_error(min_norm(lp(p, d)))", assume=["p = 1 + 1/log(d)", "d >= n^2"]).status == "ok"


def test_convexity_passes_to_a_larger_power():
    (regime,) = boundcalc.derive("uniform_convexity(lp(3, d), 4)").answer.regimes
    assert regime.lower == regime.value == 1


def test_a_variable_of_a_rule_is_never_left_in_an_answer(rules):
    folder = rules("""
[[quantity]]
signature = "spread(x)"

[[rule]]
id = "spread"
states = ["spread(x) <~ x*t"]
scales = { t = "1" }
""")
    assert boundcalc.derive("spread(a)", rules=folder).status == "undecided"


def test_a_sum_of_rates_keeps_no_dominated_term():
    question = "minimax(max(halfspaces(V), sparse(s, d)))"
    (result,) = boundcalc.derive(question, assume=["V <= n", "s <= d <= n"], timeout=300).data()["results"]
    assert "log(e*n/V)" in result["value"] and "log(e*n/s)" in result["value"]
    assert result["value"].count("+") == 1
