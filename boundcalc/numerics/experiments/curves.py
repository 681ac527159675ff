"""Least squares and widths for classes of functions on [0, 1], observed on the regular grid."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from boundcalc.errors import Undecided
from boundcalc.numerics import solvers
from boundcalc.numerics.experiments.experiment import Experiment, gaussians, geometric, mean_squares, signs
from boundcalc.numerics.solvers.solution import Array, Solution

Fit = Callable[..., tuple[Array, Array]]  # the grid and the noise -> the truth and its estimates
Width = Callable[[Array, float], Solution]


def _lipschitz(x: Array, noise: Array) -> tuple[Array, Array]:
    truth = np.sin(2 * np.pi * x) / (4 * np.pi)
    return truth, solvers.fit_lipschitz(truth + noise, bound=1).x


def _monotone(x: Array, noise: Array) -> tuple[Array, Array]:
    return 2 * x - 1, solvers.fit_monotone(2 * x - 1 + noise, bound=1).x


def _convex(x: Array, noise: Array) -> tuple[Array, Array]:
    truth = (2 * x - 1) ** 2 - 0.5
    return truth, _bounded(solvers.fit_convex(truth + noise).x)


def _variation(x: Array, noise: Array, k: int) -> tuple[Array, Array]:
    truth = (x - 0.5) ** k / math.factorial(k)
    noisy = truth + noise
    fit = solvers.fit_total_variation(noisy) if k == 1 else solvers.fit_spline_variation(noisy, k - 1)
    return truth, _bounded(fit.x)


def _bounded(fits: Array) -> Array:
    """A fit that was not held to [-1, 1], but lies there, is least squares over the bounded class too."""
    if np.abs(fits).max() > 1:
        raise Undecided("a fit left [-1, 1], which its solver does not enforce: lower the noise level")
    return fits


def _risk(fit: Fit, rng: Generator, draws: int, n: int, sigma: float, R: float = 1, **shape: int) -> Array:
    truth, estimates = fit(np.linspace(0, 1, n), sigma / R * gaussians(rng, draws, n), **shape)
    return R**2 * mean_squares(estimates - truth)


def _local_width(width: Width, rng: Generator, draws: int, n: int, s: float, **_: int) -> Array:
    return width(gaussians(rng, draws, n), s * math.sqrt(n)).value / n


def _critical_radius(width: Width, rng: Generator, draws: int, n: int, sigma: float, **_: int) -> Array:
    g = gaussians(rng, draws, n)
    return np.array([solvers.critical_radius(lambda s: sigma * width(g, s * math.sqrt(n)).value.mean() / n, 0.03).x])


def _global_width(
    support: Callable[[Array], Array], noise: Callable[..., Array], rng: Generator, draws: int, n: int
) -> Array:
    return support(noise(rng, draws, n)) / n


def _lipschitz_support(g: Array) -> Array:
    return solvers.lipschitz_width(g, math.sqrt(g.shape[1]), bound=1).value


def _monotone_support(g: Array) -> Array:
    """The extreme points are single steps from -1 to 1."""
    sums = g.cumsum(axis=1)
    return np.asarray(sums[:, -1] - 2 * sums.min(axis=1, initial=0))


def _variation_support(g: Array) -> Array:
    """The best function is 1 or -1, but for one step of height 1, or two of height 1/2."""
    sums = np.pad(g.cumsum(axis=1), ((0, 0), (1, 0)))
    sums *= np.where(sums[:, -1:] < 0, -1, 1)
    dip = (np.maximum.accumulate(sums, axis=1) - sums).max(axis=1)
    return np.asarray(sums[:, -1] + np.max([-sums.min(axis=1), sums.max(axis=1) - sums[:, -1], dip / 2], axis=0))


def _about_ramp(g: Array, radius: float) -> Solution:
    return solvers.monotone_width(g, radius, centre=np.linspace(-1, 1, g.shape[1]), bound=1)


def _least_squares(
    names: tuple[str, ...], fit: Fit, truth: str, sigma: str, sizes: tuple[int, ...], draws: int, *needs: str
) -> Experiment:
    return Experiment(
        tuple(
            f"risk(least_squares({form}{level}))"
            for level in ("", ", sigma")
            for name in names
            for form in (name, f"scale({name}, R)")
        ),
        partial(_risk, fit),
        f"least squares on the regular grid, with Gaussian noise of level sigma; the truth is {truth}",
        sizes,
        {"R": ("n^(1/8)", "1"), "k": ("1", "2")},
        ("n >= 8", *needs),
        implicit={"sigma": (sigma,)},
        draws=draws,
    )


def _widths(
    names: tuple[str, ...], width: Width, support: Callable[[Array], Array], centre: str, unit: str
) -> Iterator[Experiment]:
    """`unit` is a noise level at which the class shows its rate from small samples on."""

    def forms(*patterns: str) -> tuple[str, ...]:
        return tuple(pattern.format(name) for pattern in patterns for name in names)

    yield Experiment(
        forms("local_width({}, s)", "chain_width({}, s, k)"),
        partial(_local_width, width),
        f"the exact local width about {centre}, on the regular grid",
        geometric(100, 10_000),
        {"s": (f"2*{unit}*n^(-1/3)", f"{unit}/5")},
        draws=2,
    )
    yield Experiment(
        forms("critical_radius({})", "chain_radius({}, k)"),
        partial(_critical_radius, width),
        f"the radius s at which sigma times the exact local width about {centre} is s^2, on the regular grid",
        geometric(64, 6400),
        implicit={"sigma": (unit,)},
    )
    for quantity, noise in (("gaussian_width", gaussians), ("rademacher", signs)):
        yield Experiment(
            forms(quantity + "({})"),
            partial(_global_width, support, noise),
            "the exact supremum for each draw of the noise, on the regular grid",
            geometric(20, 2000) if support is _lipschitz_support else geometric(200, 20_000),
            draws=8,
        )


_LIPSCHITZ = ("lipschitz(1)", "holder(1, 1)")

EXPERIMENTS = (
    _least_squares(_LIPSCHITZ, _lipschitz, "sin(2*pi*x)/(4*pi)", "1/20", geometric(400, 40_000), 1),
    _least_squares(("monotone(1)",), _monotone, "2*x - 1", "1/4", geometric(200, 20_000), 8),
    _least_squares(("convex(1)",), _convex, "(2*x - 1)^2 - 1/2", "1/100", geometric(32, 3200), 2),
    _least_squares(
        ("total_variation(k)",),
        _variation,
        "(x - 1/2)^k/k!",
        "1/(25*8^(k-1)*factorial(k))",
        geometric(50, 5000),
        2,
        "k <= 3",
    ),
    *_widths(_LIPSCHITZ, partial(solvers.lipschitz_width, bound=1), _lipschitz_support, "zero", "(1/10)"),
    *_widths(("monotone(1)",), _about_ramp, _monotone_support, "2*x - 1", "(1/2)"),
    *_widths(("total_variation(1)",), solvers.total_variation_width, _variation_support, "zero", "(1/4)"),
)
