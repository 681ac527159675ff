"""What every solver returns, and how each reads its arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundcalc.errors import InputError, Undecided

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

TOLERANCE = 1e-6


class NotConverged(Undecided):
    """A solver could not certify its result."""


@dataclass(frozen=True)
class Solution:
    """An optimum `x`, its objective `value`, and the relative `gap` that certifies it.

    With one draw per row of the data, each field has one entry per draw. No solution has a gap above 1e-6.
    """

    x: Array
    value: Array
    gap: Array

    def __post_init__(self) -> None:
        if not np.all(self.gap <= TOLERANCE):
            raise NotConverged(f"a solver stopped at a relative gap of {np.max(self.gap):.1e}, above {TOLERANCE:.0e}")


def certified(data: ArrayLike, x: Array, value: Array, bound: Array, scale: Array | float = 0.0) -> Solution:
    """The solution for each row of `data`, given a dual bound. Values far below `scale` are rounding error."""
    gap = np.abs(value - bound) / np.maximum(np.abs(value), 1e-8 * scale + np.finfo(float).tiny)
    shape = np.shape(data)[:-1]
    return Solution(x.reshape(*shape, -1), value.reshape(shape)[()], gap.reshape(shape)[()])


def rows(data: ArrayLike, name: str = "the data", length: int | None = None) -> Array:
    """A vector or a matrix of finite numbers, as a matrix."""
    try:
        array = np.asarray(data, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers") from error
    if array.ndim not in (1, 2) or not array.size or not np.isfinite(array).all():
        raise InputError(f"{name} must be a non-empty vector or matrix of finite numbers")
    if length not in (None, array.shape[-1]):
        raise InputError(f"{name} must have {length} entries in each row, not {array.shape[-1]}")
    return np.atleast_2d(array)


def design_points(points: ArrayLike | None, n: int) -> Array:
    """The user's points, or the regular grid on [0, 1]."""
    if points is None:
        return np.linspace(0, 1, n)
    grid: Array = rows(points, "the points", n)[0]
    if np.any(np.diff(grid) <= 0):
        raise InputError("the points must be strictly increasing")
    return grid


def require_positive(**numbers: float) -> None:
    for name, number in numbers.items():
        if not number > 0:
            raise InputError(f"the {name} must be positive, not {number}")


def dots(left: Array, right: Array) -> Array:
    """The inner product of each pair of rows."""
    products: Array = np.vecdot(left, right)
    return products


def norms(matrix: Array) -> Array:
    return np.sqrt(dots(matrix, matrix))


def in_blocks(matrix: Array, entries: int) -> list[slice]:
    """Groups of rows with about so many entries, so that the work on each stays in the cache."""
    height = max(1, entries // matrix.shape[1])
    return [slice(start, start + height) for start in range(0, len(matrix), height)]
