"""The interpolator of least l1 norm, as the end of the lasso path (Osborne, Presnell and Turlach 2000)."""

import numpy as np
from scipy.linalg import blas
from scipy.optimize import linprog

from boundcalc import deadline
from boundcalc.numerics.solvers.solution import Array, NotConverged


def follow_path(design: Array, y: Array) -> tuple[Array, Array]:
    """A primal and a dual point. The rows of the active columns' pseudo-inverse are kept by rank-one updates."""
    n, d = design.shape
    correlation = y @ design
    level = start = float(np.abs(correlation).max())
    entering = int(np.abs(correlation).argmax())
    active, signs, weights = np.zeros(n, np.intp), np.zeros(n), np.zeros(n)
    columns, inverse = np.zeros((n, n)), np.zeros((n, n))
    dual, size, left = np.zeros(n), 0, -1
    with np.errstate(divide="ignore", invalid="ignore"):
        for _ in range(20 * n if level else 0):
            deadline.check()
            if entering >= 0:
                column = design[:, entering]
                shares = inverse[:size] @ column
                normal = column - shares @ columns[:size]
                normal -= (inverse[:size] @ normal) @ columns[:size]
                normal /= normal @ normal
                if size:
                    blas.dger(-1.0, normal, shares, a=inverse[:size].T, overwrite_a=True)
                active[size], signs[size], weights[size] = entering, np.sign(correlation[entering]), 0
                columns[size], inverse[size] = column, normal
                size += 1
            dual = signs[:size] @ inverse[:size]
            velocity, drift = inverse[:size] @ dual, dual @ design
            step, entering, leaving = level, -1, -1
            if size < n:  # the reciprocal of the step at which each correlation reaches the level, on either side
                urgency = np.fmax((1 - drift) / (level - correlation), (1 + drift) / (level + correlation))
                urgency[active[:size]] = 0
                if left >= 0:
                    side = np.sign(correlation[left])
                    urgency[left] = (1 + side * drift[left]) / (2 * level)
                if urgency[first := int(urgency.argmax())] * step > 1 + 1e-9:
                    step, entering = 1 / urgency[first], first
            urgency = -velocity / weights[:size]
            urgency[weights[:size] == 0] = 0
            if urgency[first := int(urgency.argmax())] * step > 1 + 1e-9:
                step, entering, leaving = 1 / urgency[first], -1, first
            weights[:size] += step * velocity
            correlation -= step * drift
            level, left = level - step, -1
            if not level > 1e-13 * start:
                break
            if leaving >= 0:
                left, row, size = active[leaving], inverse[leaving].copy(), size - 1
                for store in (active, signs, weights, columns, inverse):
                    store[leaving] = store[size]
                if size:
                    blas.dger(-1 / (row @ row), row, inverse[:size] @ row, a=inverse[:size].T, overwrite_a=True)
    primal = np.zeros(d)
    primal[active[:size]] = weights[:size] + inverse[:size] @ (y - weights[:size] @ columns[:size])
    return primal, dual


def linear_program(design: Array, y: Array) -> tuple[Array, Array]:
    """The same by HiGHS: slower, but untroubled by the ties that derail a path."""
    d = design.shape[1]
    time_limit = max(deadline.remaining(), 0)
    result = linprog(np.ones(2 * d), A_eq=np.hstack([design, -design]), b_eq=y, options={"time_limit": time_limit})
    deadline.check()
    if result.x is None:
        raise NotConverged("no interpolator was found: the rows of the design may be dependent")
    return result.x[:d] - result.x[d:], result.eqlin.marginals
