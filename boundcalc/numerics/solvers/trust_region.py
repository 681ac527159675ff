"""The largest value of any quadratic on a ball, and with it the worst interpolator of low norm."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from boundcalc.errors import InputError
from boundcalc.numerics.solvers.roots import crossing
from boundcalc.numerics.solvers.solution import Array, Solution, certified, dots, norms, rows


def maximize_quadratic(matrix: ArrayLike, linear: ArrayLike, radius: ArrayLike) -> Solution:
    """Maximise `z @ matrix @ z + 2*linear @ z` over `|z| <= radius`, by the secular equation. Strong duality holds."""
    form = rows(matrix, "the matrix")
    if form.shape[0] != form.shape[1]:
        raise InputError("the matrix must be square")
    values, vectors = np.linalg.eigh((form + form.T) / 2)
    b = rows(linear, "the linear term", len(values)) @ vectors
    radii = _radii(radius, len(b))
    base = max(values[-1], 0.0)
    distance, scale = base - values, np.abs(values).max() * radii**2 + norms(b) * radii
    start = (scale / radii.clip(1e-50) ** 2).clip(1e-100)
    shift = crossing(lambda t, live: np.log(radii[live] / norms(b[live] / (distance + t[:, None]))), start, 1e-9)
    shift = np.where(b.any(axis=1), shift, 1e-20 * start)
    z = b / (distance + shift[:, None])
    bound = (base + shift) * radii**2 + dots(b, z)
    z *= np.minimum(1, radii / norms(z).clip(1e-150))[:, None]
    if values[-1] > 0:  # in the hard case the top eigenvector takes up the rest of the radius
        z[:, -1] = np.copysign(np.sqrt(np.maximum(radii**2 - dots(z[:, :-1], z[:, :-1]), 0)), b[:, -1])
    return certified(linear, z @ vectors.T, dots(z, values * z + 2 * b), np.where(radii > 0, bound, 0), scale)


def worst_interpolator(
    design: ArrayLike, y: ArrayLike, radius: ArrayLike, *, covariance: ArrayLike, truth: ArrayLike
) -> Solution:
    """Maximise the risk `(w - truth) @ covariance @ (w - truth)` over `|w| <= radius` with `design @ w = y`.

    The covariance is a matrix, or the vector of its diagonal.
    """
    matrix = rows(design, "the design")
    n, d = matrix.shape
    data, sigma, target = rows(y, length=n), rows(covariance, "the covariance", d), rows(truth, "the truth", d)
    if n >= d or len(sigma) not in (1, d):
        raise InputError("the design needs more columns than rows, and the covariance one row and column for each")
    basis, triangle = np.linalg.qr(matrix.T, mode="complete")
    if np.abs(triangle.diagonal()).min() <= 1e-12 * np.abs(triangle).max():
        raise InputError("the rows of the design are dependent")
    least, kernel = solve_triangular(triangle[:n], data.T, trans="T").T @ basis[:, :n].T, basis[:, n:].T
    spare = _radii(radius, len(data)) ** 2 - dots(least, least)
    if np.any(spare < -1e-10 * dots(least, least)):
        raise InputError(f"no interpolator has so small a norm: the least is {norms(least).max():.6g}")

    def weigh(vectors: Array) -> Array:
        return vectors * sigma if len(sigma) == 1 else vectors @ sigma

    pull = weigh(least - target)
    excess = maximize_quadratic(weigh(kernel) @ kernel.T, pull @ kernel.T, np.sqrt(spare.clip(0)))
    risk = dots(pull, least - target) + excess.value
    return certified(y, least + excess.x @ kernel, risk, risk + excess.gap * excess.value)


def _radii(radius: ArrayLike, draws: int) -> Array:
    radii = rows(np.ravel(radius), "the radius")[0]
    if len(radii) not in (1, draws) or radii.min() < 0:
        raise InputError("the radius must be one non-negative number, or one for each draw")
    return np.broadcast_to(radii, draws)
