"""Smoothing splines by Reinsch's method: one banded Cholesky factor serves all draws."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded

from boundcalc.errors import InputError
from boundcalc.numerics.solvers.solution import (
    Array,
    NotConverged,
    Solution,
    certified,
    design_points,
    dots,
    in_blocks,
    require_positive,
    rows,
)


def smoothing_spline(y: ArrayLike, penalty: float, order: int = 2, *, points: ArrayLike | None = None) -> Solution:
    """Minimise `|y - f|^2 + penalty*integral((derivative number order of f)^2)`. Order 2 is the cubic spline."""
    data = rows(y)
    require_positive(penalty=penalty)
    if order not in (1, 2, 3, 4) or data.shape[1] <= order:
        raise InputError("the order must be 1, 2, 3 or 4, and less than the number of points")
    grid = design_points(points, data.shape[1])
    stencil, gram = _differences(grid, order), _gram(grid, order)
    system = np.zeros_like(stencil)
    system[:order] = gram
    count = stencil.shape[1]
    for lag in range(min(order + 1, count)):
        system[lag, : count - lag] += penalty * (stencil[lag:, : count - lag] * stencil[: order + 1 - lag, lag:]).sum(0)
    try:
        factor, gram_factor = (cholesky_banded(bands, lower=True) for bands in (system, gram))
    except LinAlgError as error:
        raise NotConverged("the spline's equations are too ill-conditioned at this order and size") from error

    def differences(values: Array) -> Array:
        windows = np.lib.stride_tricks.sliding_window_view(values, order + 1, axis=1)
        return np.asarray(np.einsum("dik,ki->di", windows, stencil))

    def solve(bands: Array, right: Array) -> Array:
        return cho_solve_banded((bands, True), right.T, check_finite=False).T

    fit, value, bound = np.empty_like(data), np.empty(len(data)), np.empty(len(data))
    for block in in_blocks(data, 16384):
        right = differences(data[block])
        derivative = solve(factor, right)
        residual = np.zeros_like(data[block])
        for lag in range(order + 1):
            residual[:, lag : lag + count] += penalty * stencil[lag] * derivative
        fit[block] = data[block] - residual
        bends, misfit = differences(fit[block]), dots(residual, residual)
        value[block] = misfit + penalty * dots(bends, solve(gram_factor, bends))
        roughness = sum(
            (2 if lag else 1) * dots(derivative[:, lag:] * gram[lag, : count - lag], derivative[:, : count - lag])
            for lag in range(min(order, count))
        )
        bound[block] = 2 * dots(residual, data[block]) - misfit - penalty * roughness
    return certified(y, fit, value, bound, dots(data, data))


def _differences(grid: Array, order: int) -> Array:
    """Column `i` takes `order + 1` values to the integral of the derivative against B-spline `i` (Peano's kernel)."""
    windows = np.array([grid[lag : len(grid) - order + lag] for lag in range(order + 1)])
    spans = windows[:, None] - windows + np.eye(order + 1)[:, :, None]
    return np.asarray(math.factorial(order - 1) * (windows[-1] - windows[0]) / spans.prod(axis=1))


def _gram(grid: Array, order: int) -> Array:
    """The lower bands of the inner products of the B-splines of that order, by Gauss's rule on each gap."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    gaps, count = np.diff(grid), len(grid) - order
    knots = np.pad(grid, order - 1, mode="edge")
    samples = grid[:-1, None] + gaps[:, None] * (nodes + 1) / 2
    values = BSpline.design_matrix(samples.ravel(), knots, order - 1, extrapolate=True).data.reshape(-1, order, order)
    bands = np.zeros((order, len(gaps) + order - 1))
    for first in range(order):
        for lag in range(order - first):
            bands[lag, first : first + len(gaps)] += (
                (values[..., first] * values[..., first + lag]) @ weights * gaps / 2
            )
    return bands[:, order - 1 : order - 1 + count]
