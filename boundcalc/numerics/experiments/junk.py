"""The junk-feature model, in its exact limit of infinitely many junk features.

There the junk part of the design is `sqrt(lambda)` times an orthonormal system, and adds nothing to the risk. Only the
span of the signal features and the noise matters, so a rotation leaves `k + 1` equations in `2*k + 1` unknowns.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from boundcalc.numerics import solvers
from boundcalc.numerics.experiments.experiment import Experiment, gaussians, geometric
from boundcalc.numerics.solvers.solution import Array


@dataclass(frozen=True)
class _Sample:
    n: int
    sigma: float
    design: Array
    y: Array
    truth: Array
    covariance: Array  # its diagonal

    def least(self) -> solvers.Solution:
        return solvers.min_norm_interpolator(self.design, self.y)


def _trial(
    measure: Callable[..., float], rng: Generator, draws: int, n: int, k: int, sigma: float, **setting: float
) -> Array:
    junk = math.sqrt(setting.pop("lambda")) * np.eye(k + 1)
    truth, covariance = np.eye(2 * k + 1)[0], np.repeat([1.0, 0.0], [k, k + 1])
    results = []
    for _ in range(draws):
        columns = gaussians(rng, k + 1, n)
        rotated = np.linalg.cholesky(columns @ columns.T).T
        design = np.hstack([rotated[:, :k], junk])
        sample = _Sample(n, sigma, design, design @ truth + sigma * rotated[:, k], truth, covariance)
        results.append(measure(sample, **setting))
    return np.array(results)


def _restricted_eigenvalue(sample: _Sample) -> float:
    kernel = np.linalg.svd(sample.design)[2][len(sample.design) :]
    return float(np.linalg.eigvalsh(kernel * sample.covariance @ kernel.T)[-1])


def _squared_norm(sample: _Sample) -> float:
    return float(sample.least().value ** 2)


def _worst_loss(sample: _Sample, alpha: float = 1) -> float:
    radius = alpha * sample.least().value
    worst = solvers.worst_interpolator(
        sample.design, sample.y, radius, covariance=sample.covariance, truth=sample.truth
    )
    return float(sample.sigma**2 + worst.value)


def _uniform_gap(sample: _Sample) -> float:
    """The population loss less the training loss is a quadratic: take its extreme of either sign on the ball."""
    form = np.diag(sample.covariance) - sample.design.T @ sample.design / sample.n
    linear = sample.y @ sample.design / sample.n - sample.truth
    constant = sample.sigma**2 + 1 - sample.y @ sample.y / sample.n
    radius = sample.least().value
    return max(
        float(sign * constant + solvers.maximize_quadratic(sign * form, sign * linear, radius).value)
        for sign in (1, -1)
    )


def _experiment(
    questions: tuple[str, ...], measure: Callable[..., float], what: str, junk: str = "sqrt(n)", is_limit: bool = False
) -> Experiment:
    return Experiment(
        tuple(question.format("junk_features(k, lambda)") for question in questions),
        partial(_trial, measure),
        f"{what}, with infinitely many junk features, a truth of unit norm and noise level sigma",
        geometric(1000, 100_000),
        {"k": ("3", "1"), "lambda": (junk, "n^(1/4)", "n^(3/4)", "10"), "alpha": ("2", "3/2", "1")},
        ("1 <= k < n", "alpha >= 1"),
        ("n*k <= 3*10^7", "k <= 1000"),
        implicit={"sigma": ("1",)},
        draws=4,
        is_limit=is_limit,
    )


EXPERIMENTS = (
    _experiment(("restricted_eigenvalue({})",), _restricted_eigenvalue, "the exact restricted eigenvalue"),
    _experiment(("squared_norm(min_norm({}))",), _squared_norm, "the interpolator of least norm"),
    _experiment(("uniform_gap({})",), _uniform_gap, "the exact largest gap on the ball of the least norm", "10"),
    _experiment(
        ("limit_loss(low_norm({}, alpha))", "limit_loss(min_norm({}))"),
        _worst_loss,
        "the exact worst interpolator within the norm allowed",
        is_limit=True,
    ),
)
