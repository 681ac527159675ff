"""Interpolators of least norm."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import LinAlgError, blas, cho_factor, cho_solve, lapack

from boundcalc import deadline
from boundcalc.errors import InputError
from boundcalc.numerics.solvers import homotopy
from boundcalc.numerics.solvers.solution import TOLERANCE, Array, NotConverged, Solution, dots, norms, rows


def lp_norm(vectors: Array, p: float) -> Array:
    """The norm of each row, without overflow at large `p`."""
    sizes = np.abs(vectors)
    largest = sizes.max(axis=-1)
    if math.isinf(p):
        return np.asarray(largest)
    return np.asarray(largest * ((sizes / np.maximum(largest, 1e-300)[..., None]) ** p).sum(axis=-1) ** (1 / p))


def conjugate(p: float) -> float:
    """The exponent of the dual norm."""
    return math.inf if p == 1 else 1 / (1 - 1 / p)


def min_norm_interpolator(design: ArrayLike, y: ArrayLike, p: float = 2.0) -> Solution:
    """Minimise the lp norm of `w` subject to `design @ w = y`, for `1 <= p <= 2`.

    The gap is the larger of the duality gap and the relative residual of the equations.
    """
    matrix = rows(design, "the design")
    data = rows(y, length=len(matrix))
    if not 1 <= p <= 2:
        raise InputError(f"p must lie between 1 and 2, not {p}")
    if len(matrix) > matrix.shape[1]:
        raise InputError("interpolation needs at least as many columns as rows in the design")

    def gap(row: Array, primal: Array, dual: Array) -> float:
        if not row.any():
            return 0.0
        bound = row @ dual / lp_norm(dual @ matrix, conjugate(p))
        return float(np.maximum(abs(1 - bound / lp_norm(primal, p)), norms(matrix @ primal - row) / norms(row)))

    if p == 1:
        pairs = [homotopy.follow_path(matrix, row) for row in data]
        pairs = [
            pair if gap(row, *pair) <= TOLERANCE else homotopy.linear_program(matrix, row)
            for row, pair in zip(data, pairs, strict=True)
        ]
    else:
        starts = _solve_positive(matrix @ matrix.T, data, "the rows of the design are dependent")
        pairs = [_dual_newton(matrix, row, start, conjugate(p)) for row, start in zip(data, starts, strict=True)]
    weights, shape = np.array([pair[0] for pair in pairs]), np.shape(y)[:-1]
    gaps = np.array([gap(row, *pair) for row, pair in zip(data, pairs, strict=True)])
    return Solution(weights.reshape(*shape, -1), lp_norm(weights, p).reshape(shape)[()], gaps.reshape(shape)[()])


def kernel_interpolator(gram: ArrayLike, y: ArrayLike) -> Solution:
    """The coefficients of the interpolator of least kernel norm, and that norm. The gap is the relative residual."""
    matrix = rows(gram, "the kernel matrix")
    data = rows(y, length=len(matrix))
    if matrix.shape[0] != matrix.shape[1] or not np.allclose(matrix, matrix.T):
        raise InputError("the kernel matrix must be symmetric")
    weights, shape = _solve_positive(matrix, data, "the kernel matrix is not positive definite"), np.shape(y)[:-1]
    gap = norms(weights @ matrix - data) / norms(data).clip(1e-300)
    return Solution(
        weights.reshape(*shape, -1), np.sqrt(dots(weights, data)).reshape(shape)[()], gap.reshape(shape)[()]
    )


def _solve_positive(matrix: Array, data: Array, failure: str) -> Array:
    try:
        return cho_solve(cho_factor(matrix), data.T).T
    except LinAlgError as error:
        raise NotConverged(failure) from error


def _dual_newton(design: Array, y: Array, dual: Array, final: float) -> tuple[Array, Array]:
    """Maximise `<y, u> - sum(abs(design.T @ u)^q)/q` by damped Newton steps, raising `q` from 2 to its final value."""
    primal = z = dual @ design
    if final == 2 or not y.any():
        return primal, dual
    q, transposed = min(final, 6.0), np.ascontiguousarray(design.T)
    for _ in range(500):
        deadline.check()
        largest = np.abs(z).max()  # only the direction matters: keep the largest entry at 1, and scale y to suit
        dual, z = dual / largest, z / largest
        curvature = np.abs(z) ** (q - 2)
        gradient = curvature * z
        mass = gradient @ z
        scale = mass / (y @ dual)
        residual = scale * y - design @ gradient
        kept = np.flatnonzero(curvature > 1e-12)
        weighted = transposed[kept] * np.sqrt((q - 1) * curvature[kept, None])
        hessian = blas.dsyrk(1.0, weighted.T)
        hessian.flat[:: len(y) + 1] *= 1 + 1e-13
        hessian.flat[:: len(y) + 1] += 1e-14 * hessian.diagonal().mean()
        move = lapack.dposv(hessian, residual, overwrite_a=True)[1]
        shift, decrement = move @ design, residual @ move
        if q == final and decrement * q < 1e-4 * mass:
            primal = (gradient + (q - 1) * curvature * shift) / scale
            bound = y @ (dual + move) / lp_norm(z + shift, q)
            if abs(1 - bound / lp_norm(primal, conjugate(q))) < TOLERANCE / 2 > norms(design @ primal - y) / norms(y):
                return primal, dual + move
        length = _line_search(z, shift, scale * (y @ move), q)
        dual, z = dual + length * move, z + length * shift
        if decrement * q < 0.05 * mass:
            q = min(final, 2.5 * q)
    return primal, dual


def _line_search(z: Array, shift: Array, gain: float, q: float) -> float:
    """A step near the best, by bisection on the derivative."""

    def slope(length: float) -> float:
        moved = np.clip(z + length * shift, -(cap := math.exp(100 / q)), cap)
        return float((np.abs(moved) ** (q - 2) * moved) @ shift - gain)

    low, high, length, first = 0.0, math.inf, 1.0, slope(0.0)
    for _ in range(60):
        here = slope(length)
        if abs(here) <= -0.15 * first:
            break
        low, high = (length, high) if here < 0 else (low, length)
        length = 1.6 * length if math.isinf(high) else (low + high) / 2
    return length
