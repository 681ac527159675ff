"""The command `check`, from the question to each form of the answer."""

import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from click.testing import CliRunner

import boundcalc
from boundcalc.cli import main
from boundcalc.errors import InputError, LimitError

MONOTONE = "risk(least_squares(monotone(1)))"


def check(*arguments, **options):
    return boundcalc.check(*arguments, **{"jobs": 1, "timeout": 600, **options})


@pytest.mark.parametrize(
    ("question", "claim", "verdict", "slope"),
    [
        ("risk(least_squares(lipschitz(1)))", None, "agrees", -2 / 3),
        (MONOTONE, None, "agrees", -2 / 3),
        (MONOTONE, "n^(-4/5)", "disagrees", -2 / 3),
        (MONOTONE, r"\gtrsim n^{-4/5}", "slack", -2 / 3),
        (MONOTONE, "Theta(n^(-1/2))", "disagrees", -2 / 3),
        ("risk(smoothing_spline(2))", None, "agrees", -4 / 5),
        ("risk(smoothing_spline(2))", "n^(-2/3)", "slack", -4 / 5),
        ("risk(kernel_ridge(j^(-4)))", None, "agrees", -4 / 5),
        ("chain_radius(lipschitz(1), 1)", None, "slack", -1 / 3),
        ("mean_norm(dual(lp(3, m)))", None, "agrees", 2 / 3),
        ("uniform_convexity(lp(3/2, d))", None, "agrees", 0),
        ("uniform_convexity(lp(3/2, d))", ">= 0.51", "disagrees", 0),
        ("limit_loss(low_norm(junk_features(k, lambda), alpha))", None, "agrees", 0),
        ("limit_loss(low_norm(junk_features(k, lambda), alpha))", "= alpha*sigma^2", "disagrees", 0),
        ("noise_error(min_norm(hilbert(d)))", "= n/d", "disagrees", 0),
        ("quantile(average(subgaussians(N, sigma)))", None, "agrees", -1 / 2),
        ("quantile(average(subgaussians(N, sigma)))", "<= sigma/sqrt(N)", "disagrees", -1 / 2),
    ],
)
def test_verdicts(question, claim, verdict, slope):
    data = check(question, claim).data()["check"]
    assert data["verdict"] == verdict
    assert data["measured_slope"] == pytest.approx(slope, abs=0.04)
    assert data["interval"][0] <= data["measured_slope"] <= data["interval"][1]
    assert data["standard_error"] <= 0.01


@pytest.mark.parametrize(
    ("question", "options", "path"),
    [
        ("gaussian_width(l1_ball(d))", {}, {"d": "n"}),
        ("gaussian_width(l1_ball(d))", {"assume": "d << sqrt(n)"}, {"d": "n^(1/3)"}),
        ("gaussian_width(l1_ball(d))", {"assume": "d ~~ n^(2/3)"}, {"d": "n^(2/3)"}),
        ("gaussian_width(l1_ball(d))", {"const": "d"}, {"d": "64"}),
        ("gaussian_width(sparse(s, m))", {"along": "s = m/10, m = n/10"}, {"m": "n/10", "s": "n/100"}),
        ("gaussian_width(monotone(d))", {}, {"d": "1"}),
    ],
)
def test_the_path_meets_the_assumptions(question, options, path):
    assert check(question, "1", repetitions=2, **options).data()["check"]["path"] == path


def test_sizes_that_break_an_assumption_are_left_out():
    assert check(MONOTONE, "1", assume="n >= 1000").answer.comparison.measurements[0].size >= 1000


def test_a_bound_is_evaluated_where_the_trial_ran():
    points = check("gaussian_width(linear(k))", "k", sizes=[10, 20, 30], repetitions=2).answer.comparison.measurements
    assert [point.predicted for point in points] == [3, 4, 5]


def test_explicit_constants_are_for_noise_level_one():
    assert check(MONOTONE, "<= n^(-2/3)").data()["check"]["path"] == {"sigma": "1"}


def test_an_object_without_an_experiment_lists_others():
    result = check("risk(least_squares(lipschitz(3)))")
    assert result.status == "undecided"
    assert "no experiment" in result.text()
    assert "critical_radius(lipschitz(1))" in result.text()


@pytest.mark.parametrize(
    ("question", "options", "error", "message"),
    [
        ("n^2", {}, InputError, "quantity of an object"),
        (MONOTONE, {"claim": "C/n"}, InputError, "no value for C"),
        (MONOTONE, {"claim": "1/(n - n)"}, InputError, "not a positive number"),
        (MONOTONE, {"claim": "<< 1"}, InputError, "one rate"),
        (MONOTONE, {"along": "z = 1"}, InputError, "plays no part"),
        (MONOTONE, {"along": "sigma = -1"}, InputError, "sigma > 0"),
        (MONOTONE, {"along": "n = 5"}, InputError, "another symbol"),
        (MONOTONE, {"const": "n"}, InputError, "must be a variable"),
        (MONOTONE, {"sizes": "100,200"}, InputError, "three different"),
        (MONOTONE, {"sizes": "a:b"}, InputError, "whole numbers"),
        (MONOTONE, {"sizes": "10:1e9"}, LimitError, "too large"),
        (MONOTONE, {"sizes": "10:100:1e9"}, LimitError, "at most"),
        (MONOTONE, {"repetitions": 10**9}, LimitError, "at most"),
        (MONOTONE, {"seed": -1}, InputError, "at least 0"),
        ("gaussian_width(sparse(k, d))", {"along": "k = 2.5"}, InputError, "whole number"),
        ("gaussian_width(sparse(k, d))", {"assume": "d >= n^2"}, InputError, "no path"),
        ("risk(kernel_ridge(j))", {}, InputError, "non-increasing"),
    ],
)
def test_bad_input(question, options, error, message):
    with pytest.raises(error, match=message):
        check(question, **{"claim": "1/n", **options})


@pytest.mark.parametrize(
    ("options", "code", "verdict"),
    [
        (["--claim=n^(-2/3)"], 0, "agrees"),
        (["--claim=n^(-1/2)"], 0, "slack"),
        (["--claim=1/n"], 1, "disagrees"),
        (["--claim=n^(-2/3)", "--sizes=100,101,102", "--repetitions=2"], 3, "inconclusive"),
    ],
)
def test_exit_codes(options, code, verdict):
    result = CliRunner().invoke(main, ["check", MONOTONE, "--jobs=1", "--json", *options])
    assert (result.exit_code, json.loads(result.stdout)["check"]["verdict"]) == (code, verdict)


def test_the_list():
    assert MONOTONE in CliRunner().invoke(main, ["check", "--list"]).stdout.splitlines()


@pytest.fixture(scope="module")
def result():
    return check(MONOTONE)


def test_only_a_terminal_gets_a_plot(result):
    assert "log-log" not in result.text()
    assert "log-log" in replace(result, answer=replace(result.answer, on_terminal=True)).text()


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_plot(result, tmp_path, suffix, start):
    (axes,) = result.plot(tmp_path / f"plot.{suffix}").axes
    assert (tmp_path / f"plot.{suffix}").read_bytes().startswith(start)
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    assert axes.containers[0].has_yerr
    assert axes.lines[-1].get_ydata() == pytest.approx(axes.lines[0].get_ydata(), rel=0.15)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_report_compiles(result, tmp_path):
    assert "loglogaxis" in result.report(tmp_path / "check.tex")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "check.tex"], cwd=tmp_path, check=True, capture_output=True, input=b""
    )
