"""An experiment: how to measure a quantity at one size. It never knows what rate to expect."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from boundcalc.numerics.solvers.solution import Array

Choices = Mapping[str, tuple[str, ...]]  # the values to try for each argument, best first
Setting = Mapping[str, float | Array]  # the arguments of a trial

WHOLE = frozenset({"n", "d", "k", "m", "g", "N", "rank"})  # arguments that are rounded to whole numbers
SEQUENCES = frozenset({"mu"})  # arguments that are formulas in j, passed as their values at j = 1, 2, ...
SEQUENCE_LENGTH = 16384


@dataclass(frozen=True)
class Experiment:
    """`trial(rng, draws, **setting)` returns independent measurements, whose mean is the quantity.

    Its arguments are `moving`, the keys of `implicit` and the symbols of the question that was asked. Formulas and
    relations are text in those symbols; a relation on an argument that is absent is ignored.
    """

    questions: tuple[str, ...]
    trial: Callable[..., Array]
    setup: str  # the truth and the design, in words
    sizes: tuple[int, ...]
    choices: Choices = field(default_factory=dict)
    needs: tuple[str, ...] = ()  # where the trial makes sense
    limits: tuple[str, ...] = ("n <= 10^6",)  # where it fits in memory
    implicit: Choices = field(default_factory=dict)  # arguments that no question names, such as the noise level
    moving: str = "n"
    draws: int = 1  # in one trial at the largest size
    cost: float = 1.0  # the time of a draw grows about like this power of the size
    is_limit: bool = False  # the quantity is the limit of the measurements
    accuracy: float = 1e-5  # the relative error of a measurement that no number of draws removes

    @property
    def name(self) -> str:
        return self.questions[0]

    def draws_at(self, size: int) -> int:
        """More where they are cheap: for a given time, the error is least with draws inverse to the root of cost."""
        return math.ceil(self.draws * min(128, (self.sizes[-1] / size) ** (self.cost / 2)))


def geometric(smallest: int, largest: int, count: int = 6) -> tuple[int, ...]:
    return tuple(sorted({round(size) for size in np.geomspace(smallest, largest, count)}))


def gaussians(rng: np.random.Generator, *shape: int) -> Array:
    return rng.standard_normal(shape)


def signs(rng: np.random.Generator, *shape: int) -> Array:
    return 2.0 * rng.integers(2, size=shape) - 1


def singular_values(rng: np.random.Generator, draws: int, d: int) -> Array:
    """Those of standard Gaussian matrices, largest first."""
    return np.asarray(np.linalg.svd(gaussians(rng, draws, d, d), compute_uv=False), dtype=float)


def mean_squares(errors: Array) -> Array:
    return np.asarray(np.mean(errors**2, axis=-1))
