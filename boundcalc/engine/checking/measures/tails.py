"""Exact quantiles of particular variables, which no tail bound may undercut."""

from math import expm1, log1p, sqrt

import numpy as np
from scipy import special


def _gaussian_quantile(delta: float) -> float:
    return -float(special.ndtri(delta))


def expected_max(N: int, sigma: float) -> float:
    levels = (np.arange(1000) + 0.5) / 1000
    return sigma * float(np.mean(-special.ndtri(-np.expm1(np.log(levels) / N))))


def average(N: int, sigma: float, delta: float) -> float:
    return sigma * _gaussian_quantile(delta) / sqrt(N)


def maximum(N: int, sigma: float, delta: float) -> float:
    return sigma * _gaussian_quantile(-expm1(log1p(-delta) / N))


def mean_square(N: int, sigma: float, delta: float) -> float:
    return sigma**2 * float(special.chdtri(N, delta)) / N


def coin(p: float, N: int, delta: float) -> float:
    """Of the share of heads, less its mean."""
    return int(np.argmax(special.bdtrc(np.arange(N + 1), N, p) <= delta)) / N - p


def two_point(m: float, delta: float) -> float:
    """Of a variable that is 0, or large with a probability just above delta."""
    return m / (1.001 * delta)


def realizable_error(N: int, n: int, delta: float) -> float:
    """The error at which one of N independent classifiers fits the sample with probability delta."""
    return 1 - float((-expm1(log1p(-delta) / N)) ** (1 / n))
