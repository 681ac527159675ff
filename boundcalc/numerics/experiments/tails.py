"""Maxima and tail bounds. Gaussians are the extreme case among sub-Gaussian variables."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from boundcalc.numerics.experiments.experiment import Experiment, gaussians, geometric, mean_squares
from boundcalc.numerics.solvers.solution import Array

_EXCEEDANCES = 10  # expected in the sample behind one measurement of a quantile


def _quantile(sample: Callable[[], float], delta: float) -> Array:
    values = [sample() for _ in range(math.ceil(_EXCEEDANCES / delta))]
    return np.array([np.quantile(values, 1 - delta, method="normal_unbiased")])


def _expected_max(rng: Generator, draws: int, N: int, sigma: float) -> Array:
    return np.asarray(sigma * gaussians(rng, draws, N).max(axis=1))


def _tail(statistic: Callable[[Array], float], rng: Generator, _: int, N: int, sigma: float, delta: float) -> Array:
    return _quantile(lambda: statistic(sigma * gaussians(rng, N)), delta)


def _realizable_error(rng: Generator, _: int, n: int, N: int, delta: float) -> Array:
    return _quantile(lambda: math.floor(N * rng.random(n).min()) / N, delta)


_SCALE = {"sigma": ("2",)}
_CONFIDENCE = {"delta": ("1/20", "1/100", "1/4")}
_STATISTICS: dict[str, Callable[..., float]] = {
    "average": np.mean,
    "maximum": np.max,
    "mean_square": lambda values: float(mean_squares(values)),
}

EXPERIMENTS = (
    Experiment(
        ("expected_max(subgaussians(N, sigma))",),
        _expected_max,
        "independent Gaussians",
        geometric(200, 20_000),
        _SCALE,
        ("N >= 2",),
        ("N <= 10^7",),
        moving="N",
        draws=16,
    ),
    *(
        Experiment(
            (f"quantile({name}(subgaussians(N, sigma)), delta)",),
            partial(_tail, statistic),
            "sample quantiles for independent Gaussians",
            geometric(50, 5000),
            _SCALE | _CONFIDENCE,
            ("delta < 1/2",),
            ("N/delta <= 10^7",),
            moving="N",
            accuracy=0.02,
        )
        for name, statistic in _STATISTICS.items()
    ),
    Experiment(
        ("realizable_error(finite(N), delta)",),
        _realizable_error,
        "sample quantiles of the worst error among N evenly spaced thresholds that fit a uniform sample",
        geometric(50, 5000),
        {"N": ("10^6", "n^2", "10*n")} | _CONFIDENCE,
        ("delta < 1/2",),
        ("n/delta <= 10^7",),
        accuracy=0.02,
    ),
)
