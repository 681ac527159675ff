"""Total variation on a line, by the taut string.

The fit is the slope of the shortest path through a tube about the partial sums of the data. Between two points of that
path, the places where the tube lies furthest from the chord are on the path too. Each round splits every chord at them.
"""

import numpy as np
from numpy.typing import ArrayLike

from boundcalc import deadline
from boundcalc.numerics.solvers.roots import crossing
from boundcalc.numerics.solvers.solution import (
    TOLERANCE,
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


def denoise_total_variation(y: ArrayLike, penalty: float) -> Solution:
    """Minimise `|y - f|^2/2 + penalty*TV(f)`, where `TV(f)` is the sum of the absolute differences."""
    data = rows(y)
    require_positive(penalty=penalty)
    fit = _denoise(data, np.full(len(data), penalty))
    residual = data - fit
    value = dots(residual, residual) / 2 + penalty * _variation(fit)
    dual, reach = _dual_point(residual)
    dual *= (penalty / np.maximum(penalty, reach))[:, None]
    return certified(y, fit, value, dots(dual, data) - dots(dual, dual) / 2, dots(data, data))


def fit_total_variation(y: ArrayLike, variation: float = 1.0) -> Solution:
    """Minimise `|y - f|^2/2` over `TV(f) <= variation`."""
    data = rows(y)
    require_positive(variation=variation)
    fit = data.copy()

    def residual(penalty: Array, live: Indices) -> Array:
        fit[live] = part = _denoise(data[live], penalty)
        reached = _variation(part)
        settled = penalty * np.abs(reached - variation) <= TOLERANCE / 8 * norms(data[live] - part) ** 2
        return np.where(settled, 0, np.log(variation / reached))

    crossing(residual, _dual_point(data)[1] / 8, 0)
    level = fit.mean(axis=1, keepdims=True)
    dual, reach = _dual_point(data - fit)
    fit = level + (fit - level) / np.maximum(1, _variation(fit) / variation)[:, None]
    bound = dots(dual, data - dual / 2) - variation * reach
    return certified(y, fit, dots(data - fit, data - fit) / 2, bound, dots(data, data))


def total_variation_width(g: ArrayLike, radius: float, variation: float = 1.0) -> Solution:
    """Maximise `<g, h>` over `|h| <= radius` and `TV(h) <= variation`."""
    noise = rows(g)
    require_positive(radius=radius, variation=variation)
    fit = noise.copy()

    def residual(penalty: Array, live: Indices) -> Array:
        fit[live] = part = _denoise(noise[live], penalty)
        excess = np.nan_to_num(np.log(variation / radius * norms(part) / _variation(part)), nan=1)
        vanishing = radius * norms(part) < 2e-7 * variation * penalty  # centred noise may never reach the sphere
        return np.where(vanishing, np.maximum(excess, 0), excess)

    crossing(residual, _dual_point(noise)[1] / 4, 1e-7)
    dual, reach = _dual_point(noise - fit)
    best = fit / np.maximum(norms(fit) / radius, _variation(fit) / variation).clip(np.finfo(float).tiny)[:, None]
    return certified(g, best, dots(noise, best), variation * reach + radius * norms(noise - dual))


def _variation(fit: Array) -> Array:
    return np.asarray(np.abs(fit[:, 1:] - fit[:, :-1]).sum(axis=1))


def _dual_point(residual: Array) -> tuple[Array, Array]:
    """The centred residual `u`, and the least `c` with `<u, f> <= c*TV(f)` for all `f`."""
    centred = residual - residual.mean(axis=1, keepdims=True)
    return centred, np.abs(centred.cumsum(axis=1)).max(axis=1)


def _denoise(data: Array, penalty: Array) -> Array:
    return np.concatenate([_taut_string(data[block], penalty[block]) for block in in_blocks(data, 32768)])


def _taut_string(data: Array, penalty: Array) -> Array:
    """Lay the rows end to end, with the string pinned between them."""
    draws, n = data.shape
    level = data.mean(axis=1, keepdims=True)
    sums = np.zeros(data.size + 1)
    np.cumsum(data - level, out=sums[1:])
    position, inner = np.arange(data.size, dtype=float), sums[:-1]
    rounding = 1e-14 * np.abs(sums).max()
    knots = np.arange(draws + 1) * n
    heights = sums[knots]
    while True:
        deadline.check()
        starts, lengths = knots[:-1], knots[1:] - knots[:-1]
        slopes = (heights[1:] - heights[:-1]) / lengths
        tilted = np.repeat(slopes, lengths)
        tilted *= position - np.repeat(position[starts], lengths)
        np.subtract(inner, tilted, out=tilted)
        reach = penalty[starts // n]
        found, levels = [knots], [heights]
        for side, extreme in ((1, np.maximum), (-1, np.minimum)):
            furthest = extreme.reduceat(tilted, starts)
            outside = side * (furthest - heights[:-1]) > reach * (1 + 1e-12) + rounding
            if outside.any():
                touched = np.flatnonzero(tilted == np.repeat(np.where(outside, furthest, np.nan), lengths))
                found.append(touched)
                levels.append(sums[touched] - side * penalty[touched // n])
        if len(found) == 1:
            return np.asarray(np.repeat(slopes, lengths).reshape(draws, n) + level)
        order = np.argsort(merged := np.concatenate(found), kind="stable")
        knots, heights = merged[order], np.concatenate(levels)[order]
