"""Non-decreasing sequences, on SciPy's isotonic regression."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from boundcalc.errors import InputError
from boundcalc.numerics.solvers.solution import (
    Array,
    Solution,
    certified,
    dots,
    in_blocks,
    norms,
    require_positive,
    rows,
)
from boundcalc.numerics.solvers.widths import local_width


def fit_monotone(y: ArrayLike, bound: float = math.inf) -> Solution:
    """Minimise `|y - f|^2/2` over non-decreasing `f` with `abs(f) <= bound`."""
    data = rows(y)
    require_positive(bound=bound)
    fit, pulled = _isotonic(data)
    fit, relaxed = fit.clip(-bound, bound), pulled.clip(-bound, bound)
    dual = dots(data - relaxed, data - relaxed) / 2 + dots(data - pulled, relaxed)
    return certified(y, fit, dots(data - fit, data - fit) / 2, dual, dots(data, data))


def monotone_width(
    g: ArrayLike, radius: float, *, centre: ArrayLike | None = None, bound: float = math.inf
) -> Solution:
    """Maximise `<g, h>` over `|h| <= radius` with `centre + h` in the class of `fit_monotone`."""
    if centre is not None or bound < math.inf:
        if centre is not None and (np.any(np.diff(middle := rows(centre)) < 0) or np.abs(middle).max() > bound):
            raise InputError("the centre is not in the class")
        return local_width(partial(fit_monotone, bound=bound), g, radius, centre=centre)
    noise = rows(g)
    require_positive(radius=radius)
    fit, pulled = _isotonic(noise)  # at the tip of a cone, the best direction is the projection
    fit *= (radius / norms(fit).clip(1e-100))[:, None]
    return certified(g, fit, dots(noise, fit), radius * norms(pulled), radius * norms(noise))


def _isotonic(data: Array) -> tuple[Array, Array]:
    """The fit, and the data less a member of the polar cone: equal if the fit is optimal."""
    fit, pulled = np.empty_like(data), np.empty_like(data)
    for block in in_blocks(data, 16384):
        part = data[block]
        if len(part) == 1:
            fit[block] = isotonic_regression(part[0]).x
        else:  # each row is lifted clear of the one before, so that one call fits them all
            lift = 2 * np.ptp(part) * np.arange(len(part))[:, None]
            fit[block] = isotonic_regression((part + lift).ravel()).x.reshape(part.shape) - lift
        multipliers = np.maximum(np.cumsum(part - fit[block], axis=1), 0)
        multipliers[:, -1] = 0
        np.subtract(part, multipliers, out=pulled[block])
        pulled[block, 1:] += multipliers[:, :-1]
    return fit, pulled
