"""Constants of normed spaces, and errors of interpolators."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_PAIRS = 200
_NEAR = 1e-3
_RESOLUTION = 1e-10  # floating point still sees a change of this size in a norm


def conjugate(p: float) -> float:
    return inf if p == 1 else p / (p - 1)


@dataclass(frozen=True)
class Vectors:
    p: float
    d: int

    def norm(self, x: Array) -> float:
        return float(np.linalg.norm(x, self.p))

    def gaussian(self, rng: np.random.Generator) -> Array:
        return rng.standard_normal(self.d)

    def of_first_two(self, a: float, b: float) -> Array:
        return np.pad(np.array([a, b], dtype=float), (0, self.d - 2))


class Matrices(Vectors):
    def norm(self, x: Array) -> float:
        return super().norm(np.linalg.svd(x, compute_uv=False).astype(float))

    def gaussian(self, rng: np.random.Generator) -> Array:
        return rng.standard_normal((self.d, self.d))

    def of_first_two(self, a: float, b: float) -> Array:
        return np.diag(super().of_first_two(a, b))


def two_point(kind: type[Vectors], p: float, r: float, extreme: Callable[[Iterator[float]], float], d: int) -> float:
    """The extreme constant of the two-point inequality with power r, over random pairs and the extremal ones."""
    space, rng = kind(p, d), np.random.default_rng(0)
    pairs = [(space.gaussian(rng), space.gaussian(rng)) for _ in range(_PAIRS)]
    pairs += [
        (space.of_first_two(0, 0), space.of_first_two(1, 0)),
        (space.of_first_two(1, 1), space.of_first_two(_NEAR, -_NEAR)),
        (space.of_first_two(1, 0), space.of_first_two(0, _RESOLUTION ** (1 / r))),
    ]
    size = space.norm
    return extreme(((size(f + g) ** r + size(f - g) ** r) / 2 - size(f) ** r) / size(g) ** r for f, g in pairs)


def mean_norm(kind: type[Vectors], p: float, d: int) -> float:
    space, rng = kind(p, d), np.random.default_rng(0)
    return float(np.mean([space.norm(space.gaussian(rng)) for _ in range(40)]))


def mm_ratio(kind: type[Vectors], p: float, d: int) -> float:
    dimension = kind(p, d).gaussian(np.random.default_rng(0)).size
    return mean_norm(kind, p, d) * mean_norm(kind, conjugate(p), d) / dimension


def on_basis(p: float, sign: int, d: int) -> float:
    """The constant that the unit vectors force: of type for the sign 1, and of cotype for -1."""
    return float((mean_norm(Vectors, p, d) / sqrt(d)) ** sign)


def distortion(p: float, d: int) -> float:
    """Of the identity into Euclidean space, between a unit vector and the diagonal."""
    ratio = Vectors(p, d).norm(np.ones(d)) / sqrt(d)
    return max(ratio, 1 / ratio)


def _least_squared_norms(n: int, d: int) -> Array:
    rng = np.random.default_rng(0)
    designs, noise = rng.standard_normal((20000 // n, n, d)), rng.standard_normal((20000 // n, n, 1))
    return np.asarray((noise * np.linalg.solve(designs @ designs.swapaxes(1, 2), noise)).sum(axis=(1, 2)))


def noise_error(n: int, d: int) -> float:
    return float(_least_squared_norms(n, d).mean())


def noise_norm(n: int, d: int) -> float:
    return float(np.sqrt(_least_squared_norms(n, d)).mean())


def best_loss(n: int, d: int, sigma: float) -> float:
    """For an isotropic design, the best interpolator is the truth plus the least interpolator of the noise."""
    return sigma**2 * (1 + noise_error(n, d))


def complexity(q: float, n: int, d: int) -> float:
    rng = np.random.default_rng(0)
    return (
        float(np.mean([np.linalg.norm(rng.standard_normal(n) @ rng.standard_normal((n, d)), q) for _ in range(40)])) / n
    )


def restricted_eigenvalue(n: int, **junk: float) -> float:
    """With infinitely many junk features, cancelling a signal vector w on the sample costs |X*w|^2/lambda."""
    signal = np.random.default_rng(0).standard_normal((n, 2))
    return float(1 / np.linalg.eigvalsh(np.eye(2) + signal.T @ signal / junk["lambda"])[0])


def ridgeless_trace(n: int, sigma: float, gamma: float) -> float:
    spectrum = np.arange(1, n + 1) ** -0.5
    design = np.random.default_rng(0).standard_normal((n, n)) * np.sqrt(spectrum)
    weights = np.linalg.solve(n * gamma * np.eye(n) + design @ design.T, design)
    return sigma**2 * float((weights**2 * spectrum).sum())
