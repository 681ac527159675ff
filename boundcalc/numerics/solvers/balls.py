"""Ellipsoids and l1 balls: each needs one multiplier per draw."""

import numpy as np
from numpy.typing import ArrayLike

from boundcalc.errors import InputError
from boundcalc.numerics.solvers.roots import crossing
from boundcalc.numerics.solvers.solution import (
    Array,
    Indices,
    Solution,
    certified,
    dots,
    in_blocks,
    norms,
    require_positive,
    rows,
)


def fit_ellipsoid(y: ArrayLike, eigenvalues: ArrayLike) -> Solution:
    """Minimise `|y - f|^2/2` over `sum(f^2/eigenvalues) <= 1`."""
    data = rows(y)
    mu = _axes(eigenvalues, data.shape[1])
    weighted = data**2 * mu
    start = np.sqrt(weighted.sum(axis=1)).clip(1e-100)
    t = crossing(lambda t, live: -np.log(dots(weighted[live], (mu + t[:, None]) ** -2.0)) / 2, start)[:, None]
    fit = data * mu / (mu + t)
    dual = data - fit
    fit /= np.maximum(1, np.sqrt(fit**2 @ (1 / mu)))[:, None]
    bound = dots(dual, data - dual / 2) - np.sqrt(dual**2 @ mu)
    return certified(y, fit, dots(data - fit, data - fit) / 2, bound, dots(data, data))


def ellipsoid_width(g: ArrayLike, radius: float, eigenvalues: ArrayLike) -> Solution:
    """Maximise `<g, h>` over `|h| <= radius` and `sum(h^2/eigenvalues) <= 1`."""
    noise = rows(g)
    require_positive(radius=radius)
    steep = radius**2 / _axes(eigenvalues, noise.shape[1])
    gauges = np.column_stack([np.ones_like(steep), steep])

    def shrunk(part: Array, t: Array) -> Array:
        denominator: Array = np.multiply.outer(t, steep)
        denominator += 1
        np.divide(part, denominator, out=denominator)
        return denominator

    def residual(t: Array, live: Indices) -> Array:
        sizes = np.concatenate(
            [np.square(shrunk(noise[live[part]], t[part])) @ gauges for part in blocks if part.start < len(live)]
        )
        return np.asarray(np.log(sizes[:, 0] / sizes[:, 1]))

    blocks = in_blocks(noise, 16384)
    t = crossing(residual, np.ones(len(noise)), 2e-7)
    best = shrunk(noise, t)
    bound = radius * np.sqrt((1 + t) * dots(noise, best))
    best *= radius / np.sqrt((best**2 @ gauges).max(axis=1, keepdims=True)).clip(1e-150)
    return certified(g, best, dots(noise, best), bound)


def l1_width(g: ArrayLike, radius: float, size: float = 1.0) -> Solution:
    """Maximise `<g, h>` over `|h| <= radius` and `sum(abs(h)) <= size`, by soft thresholding."""
    noise = rows(g)
    require_positive(radius=radius, size=size)
    ratio = (size / radius) ** 2
    ranked = np.zeros((len(noise), noise.shape[1] + 1))
    np.abs(noise, out=ranked[:, 1:])
    ranked.sort(axis=1)
    ranked = ranked[:, ::-1]
    largest = ranked[:, :1].copy()
    head = int(min(noise.shape[1], 4 * ratio + 8))
    while (depth := _threshold_depth(largest - ranked[:, : head + 1], ratio, head == noise.shape[1])) is None:
        head = min(noise.shape[1], 2 * head)
    threshold = largest - depth.clip(1e-9 * largest, largest)
    best = noise - noise.clip(-threshold, threshold)
    length = norms(best)
    mass = np.abs(best).sum(axis=1)
    best /= np.maximum(length / radius, mass / size).clip(1e-150)[:, None]
    return certified(g, best, dots(noise, best), size * threshold[:, 0] + radius * length)


def _threshold_depth(depths: Array, ratio: float, complete: bool) -> Array | None:
    """How far below the largest entry the threshold lies when `(l1 norm/l2 norm)^2 = ratio`, if within `depths`."""
    count = np.arange(1, depths.shape[1])
    mean = depths[:, :-1].cumsum(axis=1) / count
    spread = np.maximum((depths[:, :-1] ** 2).cumsum(axis=1) / count - mean**2, 0)
    passed = (count > ratio) & ((count - ratio) * (depths[:, 1:] - mean) ** 2 >= ratio * spread)
    found = passed.any(axis=1)
    if not (complete or found.all()):
        return None
    at = np.arange(len(depths)), passed.argmax(axis=1)
    depth = mean[at] + np.sqrt(ratio * spread[at] / np.where(found, count[at[1]] - ratio, 1))
    return np.where(found, depth, np.inf)[:, None]


def _axes(eigenvalues: ArrayLike, n: int) -> Array:
    mu: Array = rows(eigenvalues, "the eigenvalues", n)[0]
    if mu.min() <= 0:
        raise InputError("the eigenvalues must be positive")
    return mu
