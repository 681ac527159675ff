"""One Lagrange multiplier for each draw, all found at once."""

from collections.abc import Callable

import numpy as np

from boundcalc import deadline
from boundcalc.numerics.solvers.solution import Array, Indices

_REACH = 45.0  # a multiplier this far from its start, in logs, stands for 0 or infinity


def crossing(residual: Callable[[Array, Indices], Array], start: Array, tolerance: float = 1e-8) -> Array:
    """For each row, the `t > 0` at which `residual(t, rows)` rises through zero.

    This is the secant method in `log(t)`, kept inside a bracket, and is fastest when the residual is the
    log of something near a power of `t`. The last call for each row is at the `t` returned.
    """
    found = np.zeros(len(start))
    live = np.arange(len(start))
    here, low, high = np.zeros(len(start)), np.full(len(start), -np.inf), np.full(len(start), np.inf)
    last, last_value, older_value = here, np.full(len(start), np.nan), high
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for _ in range(200):
            deadline.check()
            found[live] = here
            value = residual(start[live] * np.exp(here), live).clip(-_REACH, _REACH)
            low, high = np.where(value < 0, here, low), np.where(value > 0, here, high)
            slope = (value - last_value) / (here - last)
            stride = 2 + np.abs(here)
            step = np.where(np.isnan(last_value), -value, np.where(slope > 0, -value / slope, -value * np.inf))
            guess = here + np.clip(np.where(step == 0, -value, step), -stride, stride)
            stalled = np.isfinite(high - low) & (np.abs(value) > np.abs(older_value) / 2)
            guess = np.where(stalled | (guess <= low) | (guess >= high), (low + high) / 2, guess)
            going = (np.abs(value) > tolerance) & (np.abs(here) < _REACH) & (high - low > 1e-14) & np.isfinite(guess)
            if not going.any():
                break
            live, low, high, older_value = live[going], low[going], high[going], last_value[going]
            last, last_value, here = here[going], value[going], guess[going]
    return start * np.exp(found)
