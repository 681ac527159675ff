"""Smoothing and locally adaptive splines. The penalty is found by search on pilot draws, not taken from a theorem."""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from numpy.random import Generator

from boundcalc.errors import Undecided
from boundcalc.numerics import solvers
from boundcalc.numerics.experiments.experiment import Experiment, gaussians, geometric, mean_squares, signs
from boundcalc.numerics.solvers.solution import Array

# The losses on given noise, for an order of smoothness and a bandwidth: a unit for the penalty that suits every n.
Losses = Callable[[Array, int, float], Array]

_WAVES = 512
_STRIDE = 1.3


@lru_cache(maxsize=16)
def _rough_truth(n: int, m: int) -> Array:
    """Waves that share the seminorm equally between octaves, so that every bandwidth meets some of it."""
    j = np.arange(1, _WAVES + 1)
    heights = signs(np.random.default_rng(0), _WAVES) * np.sqrt(2 / j / (1 / j).sum()) / (np.pi * j) ** m
    waves = np.polynomial.polynomial.polyval(np.exp(1j * np.linspace(0, np.pi, n)), [0, *heights])
    return np.asarray(waves.real if m % 2 else waves.imag)  # derivative m vanishes at the ends, as a spline's does


def _smoothing(noise: Array, m: int, bandwidth: float) -> Array:
    n = noise.shape[1]
    truth = _rough_truth(n, m)
    return mean_squares(solvers.smoothing_spline(truth + noise, n * bandwidth ** (2 * m), m).x - truth)


def _adaptive(noise: Array, k: int, bandwidth: float) -> Array:
    n = noise.shape[1]
    truth = np.abs(np.linspace(-0.5, 0.5, n) ** (k + 1)) / math.factorial(k + 1)
    y, penalty = truth + noise, n * bandwidth ** (2 * k + 2)
    fit = solvers.adaptive_spline(y, k, penalty) if k else solvers.denoise_total_variation(y, penalty)
    return mean_squares(fit.x - truth)


@lru_cache(maxsize=64)
def _pilot_bandwidth(losses: Losses, n: int, order: int, level: float, draws: int) -> float:
    return _best_bandwidth(losses, level * gaussians(np.random.default_rng(n), draws, n), order)


def _best_bandwidth(losses: Losses, noise: Array, order: int) -> float:
    """Narrow the bandwidth until the loss rises, then take the vertex of a parabola."""
    n = noise.shape[1]
    heights: list[float] = []
    for bandwidth in 0.3 / _STRIDE ** np.arange(math.log(30 * n, _STRIDE)):
        try:
            heights.append(math.log(losses(noise, order, bandwidth).mean()))
        except solvers.NotConverged:  # the widest are too ill-conditioned: start from the next
            heights.clear()
            continue
        if len(heights) >= 3 and heights[-2] == min(heights) < min(heights[0] - 0.1, heights[-1]):
            wider, middle, narrower = heights[-3:]
            return float(bandwidth * _STRIDE ** (1 + (narrower - wider) / (2 * (wider - 2 * middle + narrower))))
        if heights[-1] > min(heights) + 1:
            break
    raise Undecided(f"the best penalty at n = {n} lies outside the range that can be searched")


def _risk(losses: Losses, rng: Generator, draws: int, n: int, sigma: float, J: float, **order: int) -> Array:
    (smoothness,) = order.values()
    bandwidth = _pilot_bandwidth(losses, n, smoothness, sigma / J, 2 * draws)
    return J**2 * losses(sigma / J * gaussians(rng, draws, n), smoothness, bandwidth)


def _tuning(rng: Generator, draws: int, n: int, m: int, sigma: float, J: float) -> Array:
    return np.array([_best_bandwidth(_smoothing, sigma / J * gaussians(rng, draws, n), m) ** (2 * m)])


def _variation_risk(rng: Generator, draws: int, n: int, sigma: float, J: float, k: int) -> Array:
    return _risk(_adaptive, rng, draws, n, sigma, J, k=k - 1)


_SMOOTHERS = ("smoothing_spline(m, J)", "penalized(sobolev(m, 1), J, 2)")
_SMOOTH_SETUP = (
    f"on the regular grid, with Gaussian noise of level sigma; the truth is a sum of {_WAVES} waves"
    " with seminorm J, shared equally between octaves"
)
_SMOOTH_CHOICES = {"m": ("2", "1", "3"), "J": ("1", "n^(1/8)")}
_ADAPTIVE_SETUP = (
    "the locally adaptive spline of degree {0}, with the penalty that was best on pilot draws, on the regular grid,"
    " with Gaussian noise of level sigma; the truth is J*abs(x - 1/2)^{1}/{1}!"
)
_ADAPTIVE_CHOICES = {"k": ("1", "2"), "J": ("1", "n^(1/8)")}

EXPERIMENTS = (
    Experiment(
        tuple(f"risk({name})" for name in _SMOOTHERS),
        partial(_risk, _smoothing),
        f"the smoothing spline with the penalty that was best on pilot draws, {_SMOOTH_SETUP}",
        geometric(64, 6400),
        _SMOOTH_CHOICES,
        ("m <= 3", "n >= 8"),
        implicit={"sigma": ("1/(50*60^(m-1))",)},
        draws=12,
    ),
    Experiment(
        tuple(f"tuning({name})" for name in _SMOOTHERS),
        _tuning,
        f"the penalty that gives the smoothing spline its least error, {_SMOOTH_SETUP}",
        geometric(100, 10_000),
        _SMOOTH_CHOICES,
        ("m <= 3", "n >= 8"),
        implicit={"sigma": ("1/(50*300^(m-1))",)},
        draws=4,
    ),
    Experiment(
        ("risk(adaptive_spline(k, J))",),
        partial(_risk, _adaptive),
        _ADAPTIVE_SETUP.format("k", "(k+1)"),
        geometric(32, 3200),
        _ADAPTIVE_CHOICES,
        ("k <= 2", "n >= 8"),
        implicit={"sigma": ("1/(50*20^k)",)},
        draws=2,
    ),
    Experiment(
        ("risk(penalized(total_variation(k), J, 1))",),
        _variation_risk,
        _ADAPTIVE_SETUP.format("(k-1)", "k"),
        geometric(32, 3200),
        _ADAPTIVE_CHOICES,
        ("1 <= k <= 3", "n >= 8"),
        implicit={"sigma": ("1/(50*20^(k-1))",)},
        draws=2,
    ),
)
