"""Linear classes. On an orthogonal design the data reduce to the coefficients plus white noise of level 1/sqrt(n)."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from boundcalc.numerics import solvers
from boundcalc.numerics.experiments.experiment import (
    Choices,
    Experiment,
    gaussians,
    geometric,
    mean_squares,
    signs,
    singular_values,
)
from boundcalc.numerics.solvers.solution import Array, norms

Support = Callable[..., Array]  # draws of the supremum of <z, theta> over the class, for standard Gaussian z


def _linear(rng: Generator, draws: int, k: int) -> Array:
    return norms(gaussians(rng, draws, k))


def _sparse(rng: Generator, draws: int, k: int, d: int) -> Array:
    return _group_sparse(rng, draws, k, d, 1)


def _group_sparse(rng: Generator, draws: int, k: int, g: int, m: int) -> Array:
    return norms(np.partition(norms(gaussians(rng, draws, g, m)), g - k, axis=1)[:, g - k :])


def _low_rank(rng: Generator, draws: int, d: int, rank: int = 1) -> Array:
    return norms(singular_values(rng, draws, d)[:, :rank])


def _l1(rng: Generator, draws: int, d: int) -> Array:
    return _sparse(rng, draws, 1, d)


def _finite(rng: Generator, draws: int, N: int) -> Array:
    return np.asarray(gaussians(rng, draws, N).max(axis=1))


def _width(support: Support, rng: Generator, draws: int, n: int, **sizes: int) -> Array:
    return support(rng, draws, **sizes) / math.sqrt(n)


def _cone_risk(support: Support, rng: Generator, draws: int, n: int, **sizes: int) -> Array:
    """The class is a cone cut to the unit ball, so at the truth zero the fit's norm is the supremum, cut at 1."""
    return np.minimum(_width(support, rng, draws, n, **sizes), 1) ** 2


def _l1_local_width(rng: Generator, draws: int, n: int, d: int, s: float) -> Array:
    return solvers.l1_width(gaussians(rng, draws, d) / math.sqrt(n), s).value


def _l1_critical_radius(rng: Generator, draws: int, n: int, d: int) -> Array:
    noise = gaussians(rng, draws, d) / math.sqrt(n)
    return np.array([solvers.critical_radius(lambda s: solvers.l1_width(noise, s).value.mean()).x])


def _lasso(rng: Generator, draws: int, n: int, d: int) -> Array:
    design, active = gaussians(rng, n, d), min(d, math.ceil(math.sqrt(n / math.log(d + 1))))
    signal = design[:, :active].mean(axis=1)
    fits = solvers.fit_l1_ball(design, signal + gaussians(rng, draws, n)).x @ design.T
    return np.array([mean_squares(fits - signal).mean()])  # the draws share a design, so they count as one


def _norm_ball(noise: Support, rng: Generator, draws: int, n: int, B: float = 1, xi: float = 1) -> Array:
    points = gaussians(rng, n, 16)
    points *= math.sqrt(xi) / norms(points)[:, None]
    return np.array([B * norms(noise(rng, draws, n) @ points).mean() / n])


def _orthogonal(questions: tuple[str, ...], trial: Support, setup: str, choices: Choices, *needs: str) -> Experiment:
    return Experiment(
        questions, trial, f"{setup}, on an orthogonal design", geometric(4000, 400_000), choices, needs, draws=1
    )


def _global(name: str, support: Support, choices: Choices, *needs: str) -> Experiment:
    setup = "the exact supremum for each draw of the noise"
    return _orthogonal((f"gaussian_width({name})",), partial(_width, support), setup, choices, *needs)


def _cone(name: str, support: Support, choices: Choices, *needs: str) -> Iterator[Experiment]:
    yield _global(name, support, choices, *needs)
    setup = "the radius s at which the exact local width about zero is s^2"
    yield _orthogonal((f"critical_radius({name})",), partial(_width, support), setup, choices, *needs)
    setup = "least squares at the truth zero, with noise level 1"
    yield _orthogonal((f"risk(least_squares({name}))",), partial(_cone_risk, support), setup, choices, *needs)


_SOME = ("sqrt(n)", "n^(1/3)", "8", "2", "1")
_MANY = ("n", "n/4", "n^(3/4)", "sqrt(n)", "n^(1/3)", "64")
_SIDE = ("sqrt(n)/2", "n^(1/3)", "8")

EXPERIMENTS = (
    *_cone("linear(k)", _linear, {"k": _SOME}, "k <= n"),
    *_cone("sparse(k, d)", _sparse, {"k": _SOME, "d": _MANY}, "k <= d <= n"),
    *_cone(
        "group_sparse(k, g, m)",
        _group_sparse,
        {"k": ("n^(1/4)", "2", "1"), "g": ("n^(2/3)", "16"), "m": ("n^(1/4)", "4")},
        "k <= g",
        "g*m <= n",
    ),
    *_cone("low_rank(rank, d)", _low_rank, {"rank": ("2", "n^(1/8)", "1"), "d": _SIDE}, "rank <= d", "d^2 <= n"),
    _global("nuclear_ball(d)", _low_rank, {"d": _SIDE}, "d^2 <= n"),
    _global("l1_ball(d)", _l1, {"d": _MANY}, "d <= n"),
    _global("finite(N)", _finite, {"N": _MANY}, "2 <= N <= n"),
    _orthogonal(
        ("local_width(l1_ball(d), s)",),
        _l1_local_width,
        "the exact local width about zero",
        {"d": _MANY, "s": ("n^(-1/4)", "1/4")},
        "d <= n",
    ),
    _orthogonal(
        ("critical_radius(l1_ball(d))",),
        _l1_critical_radius,
        "the radius s at which the exact local width about zero is s^2",
        {"d": _MANY},
        "d <= n",
    ),
    Experiment(
        ("risk(least_squares(l1_ball(d)))",),
        _lasso,
        "least squares on a Gaussian design, with noise level 1; the truth has sqrt(n/log(d + 1)) equal entries",
        geometric(20, 2000),
        {"d": ("n", "2*n", "n^(3/4)", "n^(1/3)", "16")},
        limits=("n*d <= 3*10^7",),
        draws=2,
    ),
    *(
        Experiment(
            (f"{quantity}(hilbert_ball())", f"{quantity}(norm_ball(B, xi))"),
            partial(_norm_ball, noise),
            "the exact supremum for each draw of the noise, on points drawn from a sphere in 16 dimensions",
            geometric(100, 10_000),
            {"B": ("2",), "xi": ("3",)},
            draws=16,
            cost=0,
        )
        for quantity, noise in (("gaussian_width", gaussians), ("rademacher", signs))
    ),
)
