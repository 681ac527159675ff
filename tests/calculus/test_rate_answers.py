"""What optimize, solve, dudley and rate say besides the order: regimes, places, sides, constants and refusals."""

import pytest
import sympy

import boundcalc
from boundcalc.calculus import optimization, rates, solving
from boundcalc.errors import InputError
from boundcalc.syntax import evaluated, parse_formula, plain


def only(result):
    assert result.answer.status == "ok", result.answer.message
    (regime,) = result.answer.regimes
    return regime


def equal(formula, text):
    return sympy.simplify(evaluated(formula) / evaluated(parse_formula(text))) == 1


def table(result):
    return {" and ".join(map(plain, regime.when)): regime.value for regime in result.answer.regimes}


def words(regime):
    return " / ".join("".join(p if isinstance(p, str) else plain(p) for p in note) for note in regime.notes)


def test_the_boundary_exponent_gets_its_own_regime_with_a_log():
    found = table(boundcalc.rate("eps^(-w)"))
    assert list(found) == ["w < 2", "w = 2", "w > 2"]
    assert all(map(equal, found.values(), ["n^(-2/(2+w))", "log(n)/sqrt(n)", "n^(-1/w)"]))


def test_regimes_that_agree_on_their_boundary_are_joined():
    found = table(boundcalc.optimize("eps*sqrt(min(eps^(-w), n)/n)", "eps", maximum=True, assume="eps <= 1"))
    assert len(found) == 2


@pytest.mark.parametrize("links", [2, 5, 9])
def test_a_chain_of_any_length(links):
    scales = [f"a_{i}" for i in range(links)]
    steps = (f"{coarse}*sqrt({fine}^(-w)/n)" for fine, coarse in zip(scales, [*scales[1:], "s"], strict=True))
    regime = only(boundcalc.optimize(" + ".join([scales[0], *steps]), scales))
    w, n, s = sympy.symbols("w n s", positive=True)
    weights = [sympy.Rational(3, 4) ** i for i in range(links + 1)]  # (w/2)^i at w = 3/2
    expected = (s * n ** (-sum(weights[:-1]) / 2)) ** (1 / sum(weights))
    assert evaluated(regime.value).subs(w, sympy.Rational(3, 2)) == expected


def test_an_optimum_on_the_boundary():
    regime = only(boundcalc.optimize("x^q", "x", assume="x >= 1/n"))
    assert equal(regime.value, "n^(-q)")
    assert [plain(place) for place in regime.at.values()] == ["1/n"]


def test_a_minimiser_with_its_constants():
    regime = only(boundcalc.optimize("log(K)/eta + eta*T/8", "eta", assume="K >= 2"))
    assert equal(regime.extra["exact_value"], "sqrt(T*log(K)/2)")
    assert all(equal(place, "sqrt(8*log(K)/T)") for place in regime.extra["exact_at"].values())


def test_an_exact_value_that_cancels_is_shown_by_its_order():
    regime = only(boundcalc.optimize("B*(x - 1)^2 + V*x^2", "x"))
    assert "-" not in plain(regime.value)
    assert equal(regime.extra["exact_value"], "B*V/(B + V)")
    assert plain(only(boundcalc.optimize("x + a - 2*sqrt(a*x) + 1/n", "x")).value) == "1/n"


def test_no_constants_are_given_where_a_bound_may_bind():
    assert not only(boundcalc.optimize("a/x + x", "x", assume="x <= 1")).extra


def test_a_chernoff_bound_changes_form_where_the_range_binds():
    result = boundcalc.optimize("exp(s^2*v/2 - s*t)", "s", assume="s <= 1/b")
    assert all(map(equal, table(result).values(), ["exp(-t^2/(2*v))", "exp(v/(2*b^2) - t/b)"]))


def test_an_optimum_that_is_not_reached():
    assert only(boundcalc.optimize("1/(n*x)", "x")).value == 0
    assert only(boundcalc.optimize("x + 1/x", "x", maximum=True)).value == sympy.oo


def test_a_formula_that_dips_below_zero_is_not_given_the_infimum_zero():
    assert boundcalc.optimize("x*(x - 1)*(x - 2)", "x").answer.status == "undecided"


def test_an_unknown_never_comes_back_in_the_answer():
    regime = only(boundcalc.optimize("eta + 1/(eta*T)", "eta", assume="eta ~~ 1/T"))
    assert equal(regime.value, "1 + 1/T")


@pytest.mark.parametrize(
    ("relation", "side"), [("d/m <= eps", "above"), ("m^2 <~ d*m + 1", "below"), ("exp(-m*d) >= 1/2", "below")]
)
def test_the_side_on_which_a_relation_holds(relation, side):
    assert only(boundcalc.solve(relation, "m")).extra["side"] == side


def test_an_iteration_count_with_its_constants():
    regime = only(boundcalc.solve("B/5^T <= tol", "T", assume="tol <= B/3"))
    assert equal(regime.extra["exact_value"], "log(B/tol)/log(5)")


def test_all_thresholds_are_shown_and_the_largest_is_the_value():
    regime = only(boundcalc.solve("3^m >= C*m", "m", assume="C >> 1"))
    assert [plain(place) for place in regime.extra["thresholds"]] == ["1/C", "log(C)"]
    assert plain(regime.value) == "log(C)"
    assert words(regime) == "holds for m <~ 1/C, and for m >~ log(C)"


def test_a_regime_in_which_the_relation_never_holds():
    holds, fails = boundcalc.solve("sqrt(d/m) + b <~ eps", "m").answer.regimes
    assert equal(holds.value, "d/eps^2")
    assert fails.value is None
    assert words(fails) == "fails for every m"


def test_a_threshold_that_depends_on_the_hidden_constant_says_so():
    assert "hidden constant" in words(only(boundcalc.solve("log(m) <~ d", "m", assume="d >> 1")))


def test_an_integral_to_infinity_may_diverge():
    assert only(boundcalc.dudley("1/eps", "oo")).value == sympy.oo


@pytest.mark.parametrize("estimator", ["ls", "minimax"])
@pytest.mark.parametrize(
    ("entropy", "cause"),
    [
        ("-1/eps", "negative"),
        ("log(eps)", "negative"),
        ("1 - 1/eps", "negative"),
        ("eps^2", "increases"),
        ("1 + eps", "increases"),
        ("exp(-1/eps)", "increases"),
        ("sqrt(log(eps))", "not defined"),
    ],
)
def test_a_bad_entropy_is_bad_input(entropy, cause, estimator):
    with pytest.raises(InputError, match=cause):
        boundcalc.rate(entropy, estimator)


def test_an_entropy_that_is_bad_in_one_regime_only():
    result = boundcalc.rate("eps^(1 - w)", assume="w < 3")
    assert [regime.value is None for regime in result.answer.regimes] == [True, False]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: boundcalc.dudley("1/eps", "eps"), "radius"),
        (lambda: boundcalc.dudley("1/eps", "-1"), "radius"),
        (lambda: boundcalc.rate("1/eps", const="eps"), "parameter"),
        (lambda: boundcalc.optimize("x^2 + 1", "x", real="x"), "positive"),
        (lambda: boundcalc.optimize("x + sqrt(log(x))", "x", assume="x <= 1/2"), "defined nowhere"),
        (lambda: boundcalc.solve("x != n", "x"), "!="),
    ],
)
def test_other_bad_input(ask, cause):
    with pytest.raises(InputError, match=cause):
        ask()


@pytest.mark.parametrize("spoiler", ["log(n)", "1/log(n)"])
@pytest.mark.parametrize(
    ("module", "ask"),
    [
        (optimization, lambda: boundcalc.optimize("h + log(1/h)/(n*h)", "h", assume="h <= 1/2")),
        (solving, lambda: boundcalc.solve("k*log(k) <= n", "k", assume="k >= 2")),
        (rates, lambda: boundcalc.dudley("eps^(-2)")),
        (rates, lambda: boundcalc.rate("eps^(-3)")),
    ],
)
def test_a_wrong_guess_is_never_shown(monkeypatch, module, ask, spoiler):
    assert ask().answer.status == "ok"
    right = module.written
    monkeypatch.setattr(module, "written", lambda *args: evaluated(right(*args)) * evaluated(parse_formula(spoiler)))
    assert ask().answer.status == "undecided"


def test_the_sample_size_may_be_declared_whole():
    regime = only(boundcalc.rate("log(n)/eps", integer="n"))
    n = sympy.Symbol("n", integer=True, positive=True)
    assert evaluated(regime.value) == sympy.log(n) ** sympy.Rational(2, 3) / n ** sympy.Rational(2, 3)
