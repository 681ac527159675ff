"""Local widths of any convex set that can be projected on, critical radii, and entropy integrals."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad
from scipy.optimize import brentq

from boundcalc.numerics.solvers.roots import crossing
from boundcalc.numerics.solvers.solution import (
    TOLERANCE,
    Array,
    Indices,
    Solution,
    certified,
    dots,
    norms,
    require_positive,
    rows,
)


def local_width(
    fit: Callable[[Array], Solution], g: ArrayLike, radius: float, *, centre: ArrayLike | None = None
) -> Solution:
    """Maximise `<g, h>` over `|h| <= radius` with `centre + h` in a convex set, on which `fit` projects exactly.

    The maximiser is the projection of `centre + t*g`, for the `t` at which it reaches the sphere,
    or for a large `t` if it never does.
    """
    noise = rows(g)
    require_positive(radius=radius)
    middle = 0.0 if centre is None else rows(centre, "the centre", noise.shape[1])
    best, bound, scale = np.zeros_like(noise), np.zeros(len(noise)), radius * norms(noise)

    def residual(t: Array, live: Indices) -> Array:
        projection = fit(middle + t[:, None] * noise[live])
        h = projection.x - middle
        length = norms(h)
        best[live] = h / np.maximum(1, length / radius)[:, None]
        bound[live] = dots(noise[live], h) + ((radius**2 - length**2) / 2 + projection.gap * projection.value) / t
        value = dots(noise[live], best[live])
        excess = (bound[live] - value) / (TOLERANCE / 2 * np.maximum(value, 1e-8 * scale[live]))
        return np.where(excess > 1, np.maximum(np.log(length / radius), -np.log(2 * excess)), 0)

    crossing(residual, 4 * radius / norms(noise).clip(1e-100), 0)
    return certified(g, best, dots(noise, best), np.minimum(bound, scale), scale)


def critical_radius(width: Callable[[float], float], guess: float = 1.0) -> Solution:
    """The `r` with `width(r) = r^2`, for a width with `width(r)/r` non-increasing. The gap is the relative residual."""
    require_positive(guess=guess)
    residuals = np.zeros(1)

    def residual(r: Array, _: Indices) -> Array:
        residuals[:] = np.log(r**2 / width(float(r[0]))) / 2
        return residuals.copy()

    radius = crossing(residual, np.array([guess]), TOLERANCE)
    return Solution(radius[0], radius[0] ** 2, np.abs(residuals[0]))


def entropy_integral(entropy: Callable[[float], float], radius: float, n: float) -> Solution:
    """Dudley's bound: the least of `a + integral(sqrt(H/n), eps, a, radius)`, for a non-increasing entropy `H`.

    `x` is the best `a`, and the gap is the quadrature's own estimate of its relative error.
    """
    require_positive(radius=radius, n=n)

    def height(log_eps: float) -> float:
        try:
            return math.sqrt(max(entropy(math.exp(log_eps)), 0) / n)
        except OverflowError:
            return math.inf

    top = math.log(radius)
    cut = top - 60
    if height(top) >= 1:
        cut = top
    elif height(cut) > 1:
        cut = brentq(lambda log_eps: min(height(log_eps), 2) - 1, cut, top)
    area, error, *_ = quad(lambda u: height(u) * math.exp(u), cut, top, epsabs=0, limit=200, full_output=True)
    value = math.exp(cut) + area
    return Solution(np.array(math.exp(cut))[()], np.array(value)[()], np.array(error / value)[()])
