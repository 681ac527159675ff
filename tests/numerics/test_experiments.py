"""Each experiment measures what its name says: against closed forms, CVXPY, or the model written out in full."""

import math

import cvxpy as cp
import numpy as np
import pytest
from scipy.stats import chi2, norm

import boundcalc
from boundcalc.numerics import solvers
from boundcalc.numerics.experiments import EXPERIMENTS, curves


def measure(name, draws=1, trials=1, **setting):
    (experiment,) = (experiment for experiment in EXPERIMENTS if experiment.name == name)
    rng = np.random.default_rng(0)
    return np.concatenate([experiment.trial(rng, draws, **setting) for _ in range(trials)])


def close(ours, theirs):
    """Within four standard errors."""
    error = math.hypot(*(np.std(values) / math.sqrt(np.size(values)) for values in (ours, theirs)))
    return abs(np.mean(ours) - np.mean(theirs)) < 4 * error


@pytest.mark.parametrize("question", [question for experiment in EXPERIMENTS for question in experiment.questions])
def test_every_listed_question_runs(question):
    text = question.replace("(mu)", "(j^(-2))")
    text = text.replace("k)", "2)") if "chain" in text else text
    answer = boundcalc.check(text, "1", sizes=(64, 80, 100), repetitions=2, jobs=1).answer
    assert len(answer.comparison.measurements) == 3
    assert all(point.mean > 0 for point in answer.comparison.measurements)


@pytest.mark.parametrize(
    ("name", "setting", "exact"),
    [
        ("noise_error(min_norm(lp(p, d)))", {"draws": 600, "n": 4, "d": 20, "p": 2}, 4 / 15),
        ("risk(min_norm(lp(p, d)))", {"draws": 600, "n": 4, "d": 20, "p": 2, "sigma": 2}, 16 / 20 + 4 * 4 / 15),
        ("structural_error(min_norm(lp(p, d)))", {"draws": 600, "n": 4, "d": 20, "p": 2, "sigma": 1}, 16 / 20),
        ("mean_width(lp(p, d))", {"draws": 600, "d": 9, "p": math.inf}, 9 * math.sqrt(2 / math.pi)),
        ("mean_norm(schatten(p, d))", {"draws": 600, "d": 2, "p": 2}, 3 * math.sqrt(2 * math.pi) / 4),
        ("risk(least_squares(linear(k)))", {"draws": 600, "n": 1000, "k": 7}, 0.007),
        ("expected_max(subgaussians(N, sigma))", {"draws": 2000, "N": 2, "sigma": 3}, 3 / math.sqrt(math.pi)),
        (
            "quantile(average(subgaussians(N, sigma)), delta)",
            {"trials": 100, "N": 4, "sigma": 2, "delta": 0.1},
            norm.isf(0.1),
        ),
        (
            "quantile(mean_square(subgaussians(N, sigma)), delta)",
            {"trials": 100, "N": 4, "sigma": 2, "delta": 0.1},
            chi2.isf(0.1, 4),
        ),
        ("realizable_error(finite(N), delta)", {"trials": 100, "n": 9, "N": 10**6, "delta": 0.1}, 1 - 0.1 ** (1 / 9)),
    ],
)
def test_closed_forms(name, setting, exact):
    assert close(measure(name, **setting), exact)


@pytest.mark.parametrize(
    ("support", "shape"),
    [(curves._monotone_support, lambda f: cp.diff(f) >= 0), (curves._variation_support, lambda f: cp.tv(f) <= 1)],
)
def test_global_widths(support, shape):
    noise, f, g = np.random.default_rng(1).normal(size=(60, 7)), cp.Variable(7), cp.Parameter(7)
    problem = cp.Problem(cp.Maximize(g @ f), [shape(f), cp.abs(f) <= 1])
    for g.value, ours in zip(noise, support(noise), strict=True):
        assert ours == pytest.approx(problem.solve(cp.CLARABEL), rel=1e-6)


def test_the_junk_limit_matches_the_model_with_many_junk_features():
    n, k, junk, weight, rng = 6, 2, 200, 3.0, np.random.default_rng(2)
    covariance, truth = np.repeat([1, weight / junk], [k, junk]), np.eye(k + junk)[0]
    norms, losses = [], []
    for _ in range(80):
        design = rng.normal(size=(n, k + junk)) * np.sqrt(covariance)
        y = design @ truth + rng.normal(size=n)
        norms.append(np.linalg.norm(np.linalg.pinv(design) @ y))
        losses.append(
            1 + solvers.worst_interpolator(design, y, 2 * norms[-1], covariance=covariance, truth=truth).value
        )
    setting = {"draws": 300, "n": n, "k": k, "sigma": 1, "lambda": weight}
    assert close(measure("squared_norm(min_norm(junk_features(k, lambda)))", **setting), np.square(norms))
    assert close(measure("limit_loss(low_norm(junk_features(k, lambda), alpha))", alpha=2, **setting), losses)


def test_the_ridgeless_trace_is_the_variance_of_the_linearised_fit():
    n, mu, rng = 5, 1 / np.arange(1.0, 9), np.random.default_rng(3)
    design, x = rng.normal(size=(4000, n, 8)) * np.sqrt(mu), rng.normal(size=(4000, 8, 1)) * np.sqrt(mu)[:, None]
    weights = np.linalg.solve(np.eye(n) / 2 + design @ design.mT / 8, design @ x / 8)
    ours = measure("variance(ridgeless_kernel(mu))", 300, n=n, d=8, mu=mu, sigma=1, gamma=0.5)
    assert close(ours, (weights**2).sum(axis=(1, 2)))
