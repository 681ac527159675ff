"""The constants of normed spaces. Those defined by a supremum are estimated from within, on trial vectors."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from boundcalc.numerics.experiments.experiment import Experiment, gaussians, geometric, signs, singular_values
from boundcalc.numerics.solvers.interpolation import conjugate, lp_norm
from boundcalc.numerics.solvers.solution import Array

Spectrum = Callable[[Generator, int, int], Array]  # the numbers whose lp norm is that of a standard Gaussian member


def _mean_norm(spectrum: Spectrum, rng: Generator, draws: int, d: int, p: float) -> Array:
    return lp_norm(spectrum(rng, draws, d), p)


def _mean_width(spectrum: Spectrum, rng: Generator, draws: int, d: int, p: float) -> Array:
    return _mean_norm(spectrum, rng, draws, d, conjugate(p))


def _mm_ratio(spectrum: Spectrum, rng: Generator, draws: int, d: int, p: float) -> Array:
    dimension = d if spectrum is gaussians else d**2
    return _mean_norm(spectrum, rng, draws, d, p) * _mean_width(spectrum, rng, draws, d, p) / dimension


def _gaussian_sum_ratios(rng: Generator, draws: int, d: int, p: float) -> Array:
    """The root of `E|sum g_i*x_i|^2/sum |x_i|^2` for one vector, for the basis, and for the Rademacher functions."""
    count = int(math.log2(d))
    rademacher = 1.0 - 2 * ((np.arange(2**count) >> np.arange(count)[:, None]) & 1)
    basis = np.mean(lp_norm(gaussians(rng, draws, d), p) ** 2) / d
    walsh = np.mean(lp_norm(gaussians(rng, draws, count) @ rademacher, p) ** 2) / (lp_norm(rademacher, p) ** 2).sum()
    return np.sqrt([1, basis, walsh])


def _type(rng: Generator, draws: int, d: int, p: float) -> Array:
    return np.asarray(_gaussian_sum_ratios(rng, draws, d, p).max(keepdims=True))


def _cotype(rng: Generator, draws: int, d: int, p: float) -> Array:
    return np.asarray(1 / _gaussian_sum_ratios(rng, draws, d, p).min(keepdims=True))


def _curvature(extreme: np.ufunc, rng: Generator, draws: int, d: int, p: float) -> Array:
    """The extreme of `((|f + g|^2 + |f - g|^2)/2 - |f|^2)/|g|^2` over random pairs."""
    ratios = []
    for support, noise in ((2, signs), (2, gaussians), (d, signs), (d, gaussians)):
        f, g = noise(rng, 2, 32, support)
        for step in (1e-3 * g, g):
            middle = (lp_norm(f + step, p) ** 2 + lp_norm(f - step, p) ** 2) / 2
            ratios.append((middle - lp_norm(f, p) ** 2) / lp_norm(step, p) ** 2)
    return np.array([extreme.reduce(np.concatenate(ratios))])


_EXPONENTS = {"p": ("3/2", "3", "1", "2", "5/4", "4", "8")}
_IN_LP = partial(Experiment, choices=_EXPONENTS, needs=("p >= 1", "d >= 2"), limits=("d <= 10^6",), moving="d")


def _means(quantity: str, trial: Callable[..., Array]) -> Iterator[Experiment]:
    setup = "the norms of standard Gaussian members"
    yield _IN_LP((f"{quantity}(lp(p, d))",), partial(trial, gaussians), setup, geometric(200, 20_000), draws=4)
    question, sizes = f"{quantity}(schatten(p, d))", geometric(4, 400)
    yield _IN_LP((question,), partial(trial, singular_values), setup, sizes, limits=("d <= 2000",), cost=2)


_FAMILIES = "the worst of three families of vectors (one vector, the basis, the Rademacher functions): a lower estimate"
_PAIRS = "the worst of 256 random pairs, sparse and dense, near and far: an estimate from within"

EXPERIMENTS = (
    *_means("mean_norm", _mean_norm),
    *_means("mean_width", _mean_width),
    *_means("mm_ratio", _mm_ratio),
    *(
        _IN_LP(
            (f"{quantity}(lp(p, d))",),
            trial,
            _FAMILIES,
            geometric(64, 16384, 5),
            draws=32,
            limits=("d <= 10^5",),
            cost=0,
            accuracy=0.05,
        )
        for quantity, trial in (("type_constant", _type), ("cotype_constant", _cotype))
    ),
    *(
        _IN_LP(
            (f"{quantity}(lp(p, d))",),
            partial(_curvature, extreme),
            _PAIRS,
            geometric(10, 1000),
            choices={"p": exponents},
            limits=("d <= 10^5",),
            accuracy=1e-3,
        )
        for quantity, extreme, exponents in (
            ("uniform_convexity", np.minimum, ("3/2", "5/4", "2")),
            ("uniform_smoothness", np.maximum, ("3", "4", "2")),
        )
    ),
)
