"""Widths and risks by simulation. Linear classes are on an orthonormal design, where the noise is white."""

from collections.abc import Callable
from math import inf, sqrt

import numpy as np
from scipy.optimize import isotonic_regression

from boundcalc.engine.checking.measures.norms import Array

_DRAWS = 200


def _mean(statistic: Callable[[Array], float | np.floating], *shape: int, draws: int = _DRAWS) -> float:
    rng = np.random.default_rng(0)
    return sum(float(statistic(rng.standard_normal(shape))) for _ in range(draws)) / draws


def finite(n: int, N: int) -> float:
    signs = np.random.default_rng(1).choice([-1.0, 1.0], (N, n))
    return _mean(lambda noise: np.max(signs @ noise), n) / n


def ball(p: int, n: int, d: int) -> float:
    return _mean(lambda noise: np.linalg.norm(noise, inf if p == 1 else 2), d) / sqrt(n)


def sum_of_balls(n: int, d: int) -> float:
    return ball(1, n, d) + ball(2, n, d)


def hilbert_ball(n: int) -> float:
    """On orthonormal points."""
    return _mean(np.linalg.norm, n) / n


def sparse(n: int, k: int, d: int, m: int) -> float:
    return _mean(lambda noise: sqrt(np.sort((noise**2).sum(axis=1))[-k:].sum()), d, m, draws=20) / sqrt(n)


def low_rank(r: int, n: int, d: int) -> float:
    return _mean(lambda noise: np.linalg.norm(np.linalg.svd(noise, compute_uv=False)[:r]), d, d, draws=10) / sqrt(n)


def monotone(n: int) -> float:
    """The extreme points are the steps from -1 to 1."""
    return _mean(lambda noise: noise.sum() - 2 * min(0, np.cumsum(noise).min()), n) / n


def lipschitz(n: int) -> float:
    """Of those that vanish at 1, by summation by parts."""
    return _mean(lambda noise: np.abs(np.cumsum(noise)).mean(), n) / n


def thresholds(n: int) -> float:
    rng, ranks = np.random.default_rng(0), np.arange(1, n + 1) / n
    return float(np.abs(np.sort(rng.random((_DRAWS, n))) - ranks).max(axis=1).mean())


def linear_risk(n: int, k: int) -> float:
    return _mean(lambda noise: min(1.0, float(noise @ noise) / n), k)


def isotonic_risk(n: int) -> float:
    truth = np.linspace(-1, 1, n)
    return _mean(lambda noise: np.mean((isotonic_regression(truth + noise).x.clip(-1, 1) - truth) ** 2), n)


def ridge_risk(decay: float, n: int) -> float:
    """At the worst truth and the best penalty, for the eigenvalues j^(-decay)."""
    spectrum, penalty = np.arange(1.0, 20_000) ** -decay, np.geomspace(1e-9, 1, 100)[:, None]
    shrinkage = spectrum / (spectrum + penalty)
    return float(np.min((spectrum * (1 - shrinkage) ** 2).max(axis=1) + (shrinkage**2).sum(axis=1) / n))
