"""Interpolation on Gaussian designs: least lp norm, the best interpolator, and the ridgeless kernel's variance."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from boundcalc.numerics import solvers
from boundcalc.numerics.experiments.experiment import Experiment, gaussians, geometric
from boundcalc.numerics.solvers.solution import Array

Measure = Callable[..., float]  # a generator, a design and the other arguments -> one measurement


def _on_designs(measure: Measure, rng: Generator, draws: int, n: int, d: int, **setting: float | Array) -> Array:
    return np.array([measure(rng, gaussians(rng, n, d), **setting) for _ in range(draws)])


def _fit_noise(rng: Generator, design: Array, p: float) -> solvers.Solution:
    return solvers.min_norm_interpolator(design, gaussians(rng, len(design)), p)


def _errors(rng: Generator, design: Array, p: float, sigma: float, draws: int) -> Array:
    """The errors when the truth is the first basis vector."""
    errors = solvers.min_norm_interpolator(design, design[:, 0] + sigma * gaussians(rng, draws, len(design)), p).x
    errors[:, 0] -= 1
    return errors


def _noise_error(rng: Generator, design: Array, p: float) -> float:
    return float((_fit_noise(rng, design, p).x ** 2).sum())


def _intrinsic_variance(rng: Generator, design: Array, p: float) -> float:
    return float(_fit_noise(rng, design, p).value ** 2)


def _structural_error(rng: Generator, design: Array, p: float, sigma: float) -> float:
    first, second = _errors(rng, design, p, sigma, 2)
    return float(first @ second)


def _risk(rng: Generator, design: Array, p: float, sigma: float) -> float:
    return float((_errors(rng, design, p, sigma, 1) ** 2).sum())


def _least_loss(rng: Generator, design: Array, sigma: float) -> float:
    """With isotropic features, the best interpolator is the truth plus the least interpolator of the noise."""
    return sigma**2 * (1 + _noise_error(rng, design, 2))


def _ridgeless_variance(_: Generator, design: Array, mu: Array, sigma: float, gamma: float) -> float:
    n, d = design.shape
    features = design * np.sqrt(mu[:d])
    response = np.linalg.solve(d * gamma * np.eye(n) + features @ features.T, features)
    return float(sigma**2 * (response**2).sum(axis=0) @ mu[:d])


_WIDE = ("16*n", "8*n^(5/4)", "4*n", "2*n", "n^(3/2)", "n^(7/4)", "n^2", "4096")
_MEMORY = ("n*d <= 3*10^7",)


def _min_norm(quantity: str, measure: Measure, has_signal: bool, path: str) -> Experiment:
    truth = "a basis vector, and the noise level sigma" if has_signal else "zero, and the noise level 1"
    return Experiment(
        (f"{quantity}(min_norm(lp(p, d)))",),
        partial(_on_designs, measure),
        f"the interpolator of least norm on an isotropic Gaussian design; the truth is {truth}",
        geometric(4, 400) if path == "4*n" else geometric(3, 300),
        {"p": ("3/2", "5/4", "1", "2", "7/4"), "d": (path, *_WIDE)},
        ("1 <= p <= 2", "d >= n + 12"),  # nearer to n, rare huge errors hide the rate
        _MEMORY,
        implicit={"sigma": ("1/4",)} if has_signal else {},
        cost=2,
    )


EXPERIMENTS = (
    _min_norm("noise_error", _noise_error, has_signal=False, path="16*n"),
    _min_norm("intrinsic_variance", _intrinsic_variance, has_signal=False, path="16*n"),
    _min_norm("structural_error", _structural_error, has_signal=True, path="4*n"),
    _min_norm("risk", _risk, has_signal=True, path="4*n^(5/4)"),
    Experiment(
        ("loss(min_risk(d))",),
        partial(_on_designs, _least_loss),
        "the interpolator of least risk on an isotropic Gaussian design, with noise level sigma",
        geometric(4, 400),
        {"d": ("3*n + 10", *_WIDE)},
        ("d >= n + 4",),  # nearer to n, the measurements have no variance
        _MEMORY,
        implicit={"sigma": ("1/2",)},
        draws=2,
        cost=2,
    ),
    Experiment(
        ("variance(ridgeless_kernel(mu))",),
        partial(_on_designs, _ridgeless_variance),
        "the trace in the linearised variance, on a Gaussian design with these eigenvalues",
        geometric(8, 800),
        implicit={"d": ("n", "2*n"), "sigma": ("1",), "gamma": ("4",)},
        limits=("n <= 4000", "d <= 4000"),
        cost=2,
    ),
)
