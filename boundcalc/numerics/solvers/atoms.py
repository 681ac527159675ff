"""Fits that are sparse sums of atoms: convex functions, adaptive splines and the lasso.

A small working set grows by the atoms that the residual favours most. Each subproblem is one call of Lawson and
Hanson's non-negative least squares.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from scipy.optimize import nnls

from boundcalc import deadline
from boundcalc.errors import InputError
from boundcalc.numerics.solvers.solution import (
    Array,
    Indices,
    NotConverged,
    Solution,
    certified,
    design_points,
    dots,
    require_positive,
    rows,
)


@dataclass(frozen=True)
class _Dictionary:
    free: Array  # orthonormal rows that cost nothing
    atoms: Callable[[Indices], Array]  # the chosen atoms, as rows
    correlate: Callable[[Array], Array]  # the inner product of a vector with every atom
    signed: bool = True
    ordered: bool = True  # neighbours are alike, so only local peaks are worth adding

    def outside_free(self, vectors: Array) -> Array:
        return vectors - vectors @ self.free.T @ self.free


def fit_convex(y: ArrayLike, *, points: ArrayLike | None = None) -> Solution:
    """Minimise `|y - f|^2/2` over convex `f`."""
    data = rows(y)
    grid = design_points(points, data.shape[1])
    hinges = _truncated_powers(grid, 1, signed=False)
    residual = np.array([_pursue(row, hinges)[0] for row in data])
    bowl = hinges.outside_free((grid - grid.mean()) ** 2)  # meets every hinge at an acute angle
    excess = np.array([np.max(hinges.correlate(row) / hinges.correlate(bowl), initial=0) for row in residual])
    dual = residual - excess[:, None] * bowl
    return certified(y, data - residual, dots(residual, residual) / 2, dots(dual, data - dual / 2), dots(data, data))


def adaptive_spline(y: ArrayLike, degree: int, penalty: float, *, points: ArrayLike | None = None) -> Solution:
    """Minimise `|y - f|^2/2 + penalty*TV(derivative number degree of f)` over splines with knots at the points."""
    data = rows(y)
    require_positive(penalty=penalty)
    powers = _truncated_powers(design_points(points, data.shape[1]), degree)
    fits = [_pursue(row, powers, penalty=penalty) for row in data]
    residual = np.array([fit[0] for fit in fits])
    value = dots(residual, residual) / 2 + penalty * np.array([np.abs(fit[1]).sum() for fit in fits])
    dual = residual * (penalty / np.maximum(penalty, _reach(residual, powers)))[:, None]
    return certified(y, data - residual, value, dots(dual, data - dual / 2), dots(data, data))


def fit_spline_variation(
    y: ArrayLike, degree: int, variation: float = 1.0, *, points: ArrayLike | None = None
) -> Solution:
    """Minimise `|y - f|^2/2` over the splines of `adaptive_spline` whose total variation is at most `variation`."""
    data = rows(y)
    require_positive(variation=variation)
    powers = _truncated_powers(design_points(points, data.shape[1]), degree)
    residual = np.array([_pursue(row, powers, budget=variation)[0] for row in data])
    return _within_budget(y, data - residual, residual, variation * _reach(residual, powers))


def fit_l1_ball(design: ArrayLike, y: ArrayLike, size: float = 1.0) -> Solution:
    """Minimise `|y - design @ w|^2/2` over `sum(abs(w)) <= size`."""
    matrix = rows(design, "the design")
    data = rows(y, length=len(matrix))
    require_positive(size=size)
    columns = _Dictionary(np.zeros((0, len(matrix))), lambda at: matrix.T[at], lambda r: r @ matrix, ordered=False)
    weights = np.array([_pursue(row, columns, budget=size)[1] for row in data])
    residual = data - weights @ matrix.T
    return _within_budget(y, weights, residual, size * _reach(residual, columns))


def _within_budget(y: ArrayLike, x: Array, residual: Array, support: Array) -> Solution:
    data = rows(y)
    bound = np.maximum(dots(residual, data - residual / 2) - support, 0)
    return certified(y, x, dots(residual, residual) / 2, bound, dots(data, data))


def _reach(residual: Array, dictionary: _Dictionary) -> Array:
    return np.array([np.abs(dictionary.correlate(row)).max(initial=0) for row in residual])


def _truncated_powers(grid: Array, degree: int, signed: bool = True) -> _Dictionary:
    """The atoms `max(x - knot, 0)^degree/degree!`, beside the polynomials of that degree."""
    if degree not in (0, 1, 2, 3):
        raise InputError(f"the degree must be 0, 1, 2 or 3, not {degree}")
    x = grid - grid[-1]
    knots = x[(degree + 1) // 2 : len(x) - 1 - degree // 2]
    powers = x ** np.arange(degree + 1)[:, None]
    binomial = np.array(
        [(-knots) ** (degree - k) / (math.factorial(k) * math.factorial(degree - k)) for k in range(degree + 1)]
    )

    def atoms(at: Indices) -> Array:
        reach = np.maximum(x - knots[at, None], 0)
        return np.asarray(reach**degree / math.factorial(degree) if degree else np.sign(reach))

    def correlate(vector: Array) -> Array:
        tails = np.cumsum((powers * vector)[:, ::-1], axis=1)[:, ::-1]
        return np.asarray((binomial * tails[:, (degree + 1) // 2 + 1 :][:, : len(knots)]).sum(axis=0))

    return _Dictionary(np.linalg.qr(powers.T)[0].T, atoms, correlate, signed)


def _pursue(y: Array, dictionary: _Dictionary, penalty: float = 0.0, budget: float = math.inf) -> tuple[Array, Array]:
    """The residual of the best fit, and the weight of every atom."""
    residual = target = dictionary.outside_free(dictionary.outside_free(y))
    chosen, signs, weights, atoms = np.zeros(0, np.intp), np.zeros(0), np.zeros(0), np.zeros((0, len(y)))
    objective = math.inf
    while True:
        deadline.check()
        correlation = dictionary.correlate(residual)
        merit = np.abs(correlation) if dictionary.signed else correlation
        price = penalty if math.isinf(budget) else (atoms @ residual) @ weights / budget
        wanted = merit > max(price, 0) * (1 + 1e-9)
        if dictionary.ordered:
            wanted[1:] &= merit[1:] >= merit[:-1]
            wanted[:-1] &= merit[:-1] >= merit[1:]
        wanted[chosen[signs * correlation[chosen] > 0]] = False
        new = np.flatnonzero(wanted)
        previous, objective = objective, residual @ residual / 2 + penalty * weights.sum()
        if not len(new) or objective >= previous:
            every = np.zeros(len(correlation))
            np.add.at(every, chosen, signs * weights)
            return dictionary.outside_free(residual), every
        new = new[np.argsort(-merit[new])[: 16 + len(chosen)]]
        chosen, signs = np.append(chosen, new), np.append(signs, np.sign(correlation[new]))
        atoms = np.vstack([atoms, dictionary.outside_free(dictionary.atoms(new)) * np.sign(correlation[new, None])])
        weights = _best_weights(atoms, target, penalty, budget)
        used = weights > 0
        chosen, signs, weights, atoms = chosen[used], signs[used], weights[used], atoms[used]
        residual = target - weights @ atoms


def _best_weights(atoms: Array, target: Array, penalty: float, budget: float) -> Array:
    size = float(np.linalg.norm(target))
    stacked = np.vstack([atoms, target / size]).T
    triangle = np.triu(lapack.dgeqrt(min(8, *stacked.shape), stacked, overwrite_a=True)[0][: len(atoms) + 1])
    basis, aim = triangle[:, :-1], triangle[:, -1]
    if math.isfinite(budget):  # the nearest point of a convex hull, zero included
        corners = np.column_stack([basis * (budget / size), np.zeros(len(aim))]) - aim[:, None]
        shares = _least_distance(corners, np.ones(len(atoms) + 1))
        return np.asarray(budget * shares[:-1] / shares.sum())
    gains = aim @ basis - penalty / size  # the dual problem is a least-distance problem
    shares = _least_distance(basis, gains)
    return np.asarray(size * shares / (1 - gains @ shares))


def _least_distance(matrix: Array, last_row: Array) -> Array:
    system = np.vstack([matrix, last_row])
    lengths = np.linalg.norm(system, axis=0).clip(1e-150)
    try:
        return np.asarray(nnls(system / lengths, np.eye(len(system))[-1], maxiter=50 * len(last_row))[0] / lengths)
    except RuntimeError as error:
        raise NotConverged("non-negative least squares did not converge") from error
