"""Kernel and Sobolev balls, in the eigenbasis of the kernel matrix: there the noise is white, of level 1/sqrt(n)."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from boundcalc.errors import Undecided
from boundcalc.numerics import solvers
from boundcalc.numerics.experiments.experiment import SEQUENCE_LENGTH, Choices, Experiment, gaussians, geometric
from boundcalc.numerics.solvers.solution import Array, dots, norms

Measure = Callable[..., Array]  # the noise, the eigenvalues and the noise level -> the measurements


def _least_squares(noise: Array, mu: Array, _: float) -> Array:
    return norms(solvers.fit_ellipsoid(noise, mu).x) ** 2


def _kernel_ridge(noise: Array, mu: Array, level: float) -> Array:
    """At the penalty with the least worst-case risk, and at the truth that is worst for it."""

    def parts(penalty: float) -> tuple[float, int, Array]:
        kept = mu / (mu + penalty)
        bias = mu * (1 - kept) ** 2
        return bias.max() + level**2 * kept @ kept, int(bias.argmax()), kept

    _, worst, kept = min(map(parts, level**2 * np.geomspace(0.1, 10 * len(mu), 30)), key=lambda part: part[0])
    truth = np.sqrt(mu) * (np.arange(len(mu)) == worst)
    return norms(kept * (truth + noise) - truth) ** 2


def _global_width(noise: Array, mu: Array, _: float) -> Array:
    return np.sqrt(dots(noise * mu, noise))


def _local_width(noise: Array, mu: Array, _: float, s: float) -> Array:
    return solvers.ellipsoid_width(noise, s, mu).value


def _critical_radius(noise: Array, mu: Array, level: float) -> Array:
    return np.array([solvers.critical_radius(lambda s: _local_width(noise, mu, level, s).mean(), level).x])


def _kernel(measure: Measure, rng: Generator, draws: int, n: int, mu: Array, R: float = 1, **radius: float) -> Array:
    spectrum, level = R**2 * mu[:n], 1 / math.sqrt(n)
    unresolved = spectrum[spectrum < level**2 * np.arange(1, len(spectrum) + 1)]
    if n > len(mu) and spectrum[len(mu) // 2 :].sum() > 0.15 * unresolved.sum():
        raise Undecided(f"the eigenvalues fall too slowly to be cut after {len(mu)}: try sizes up to that")
    spectrum = spectrum[: max(1, np.count_nonzero(spectrum > 1e-5 * min(level, *radius.values(), 1) ** 2))]
    return measure(level * gaussians(rng, draws, len(spectrum)), spectrum, level, **radius)


def _sobolev(measure: Measure, rng: Generator, draws: int, order: float, d: int, **setting: float) -> Array:
    mu = np.arange(1.0, SEQUENCE_LENGTH + 1) ** (-2 * order / d)
    return _kernel(measure, rng, draws, mu=mu, **setting)  # type: ignore[arg-type]


def _experiment(
    questions: tuple[str, ...],
    trial: Measure,
    setup: str,
    choices: Choices,
    needs: tuple[str, ...] = (),
) -> Experiment:
    design = (
        f"on a design whose kernel matrix has the class's eigenvalues, cut after {SEQUENCE_LENGTH} or where negligible"
    )
    return Experiment(
        questions, trial, f"{setup}, {design}", geometric(10**4, 10**7), choices, needs, (), draws=12, cost=0.3
    )


def _family(name: str, trial: Measure, choices: Choices, *needs: str) -> Iterator[Experiment]:
    for pattern, measure, setup in (
        ("risk(least_squares({}))", _least_squares, "least squares at the truth zero, with noise level 1"),
        ("gaussian_width({})", _global_width, "the exact supremum for each draw of the noise"),
        ("local_width({}, s)", _local_width, "the exact local width about zero"),
        ("critical_radius({})", _critical_radius, "the radius s at which the exact local width about zero is s^2"),
    ):
        questions = pattern.format(name), pattern.format(f"scale({name}, R)")
        radius = {"s": ("n^(-1/3)", "1/10")} if measure is _local_width else {}
        yield _experiment(
            questions, partial(trial, measure), setup, {**choices, **radius, "R": ("n^(1/8)", "1")}, needs
        )


EXPERIMENTS = (
    _experiment(
        ("risk(kernel_ridge(mu))",),
        partial(_kernel, _kernel_ridge),
        "kernel ridge regression at its best penalty and the worst truth for that, with noise level 1",
        {},
    ),
    *_family("rkhs(mu)", _kernel, {}),
    *_family("sobolev(order, d)", _sobolev, {"order": ("2", "1", "3"), "d": ("1", "2", "3")}, "2*order > d"),
)
