"""Lipschitz functions on a line: Mehrotra's interior-point method, with all draws in one tridiagonal system."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from boundcalc import deadline
from boundcalc.errors import InputError
from boundcalc.numerics.solvers.solution import (
    TOLERANCE,
    Array,
    Solution,
    certified,
    design_points,
    dots,
    in_blocks,
    norms,
    require_positive,
    rows,
)

_SIDES = np.array([-1.0, 1.0])[:, None, None]  # how the slacks to the upper and lower limits move


def fit_lipschitz(
    y: ArrayLike, constant: float = 1.0, *, points: ArrayLike | None = None, bound: float = math.inf
) -> Solution:
    """Minimise `|y - f|^2/2` over `f` with that Lipschitz constant and `abs(f) <= bound`."""
    data = rows(y)
    limits = _limits(data.shape[1], constant, points, bound)
    fit, gain = _solve(data, limits, np.zeros(data.shape[1]), None)
    energy = dots(data, data) / 2
    return certified(y, fit, dots(data - fit, data - fit) / 2, energy - gain, energy)


def lipschitz_width(
    g: ArrayLike,
    radius: float,
    constant: float = 1.0,
    *,
    centre: ArrayLike | None = None,
    points: ArrayLike | None = None,
    bound: float = math.inf,
) -> Solution:
    """Maximise `<g, h>` over `|h| <= radius` with `centre + h` in the class of `fit_lipschitz`."""
    noise = rows(g)
    n = noise.shape[1]
    require_positive(radius=radius)
    limits = _limits(n, constant, points, bound)
    middle = np.zeros(n) if centre is None else rows(centre, "the centre", n)[0]
    if np.any(np.abs(_constrained(middle[None], len(limits))) > limits * (1 + 1e-9)):
        raise InputError("the centre is not in the class")
    best, gain = _solve(noise, limits, middle, radius)
    return certified(g, best, dots(noise, best), gain, radius * norms(noise))


def _limits(n: int, constant: float, points: ArrayLike | None, bound: float) -> Array:
    """The largest size of each difference, then of each value if they are bounded."""
    require_positive(constant=constant, bound=bound)
    if n < 2:
        raise InputError("a Lipschitz constraint needs at least two points")
    steps = constant * np.diff(design_points(points, n))
    return steps if math.isinf(bound) else np.concatenate([steps, np.full(n, bound)])


def _constrained(x: Array, count: int) -> Array:
    steps = x[:, 1:] - x[:, :-1]
    return steps if count == steps.shape[1] else np.hstack([steps, x])


def _transposed(forces: Array, n: int) -> Array:
    total = np.zeros((len(forces), n)) if forces.shape[1] < n else forces[:, n - 1 :].copy()
    total[:, 1:] += forces[:, : n - 1]
    total[:, :-1] -= forces[:, : n - 1]
    return total


def _solve(b: Array, limits: Array, centre: Array, radius: float | None) -> tuple[Array, Array]:
    """Leave out the bound on values at first, as it doubles the work and seldom binds."""
    n = b.shape[1]
    best, gain = np.empty_like(b), np.empty(len(b))
    for block in in_blocks(b, 8192):
        best[block], gain[block] = _interior_point(b[block], limits[: n - 1], centre, radius)
        if len(limits) >= n and np.abs(centre + best[block]).max() > limits[-1]:
            best[block], gain[block] = _interior_point(b[block], limits, centre, radius)
    return best, gain


def _interior_point(b: Array, limits: Array, centre: Array, radius: float | None) -> tuple[Array, Array]:
    """Maximise `<b, h>` in a ball, or `<b, h> - |h|^2/2` if there is none. Returns `h` and a bound on the maximum."""
    draws, n = b.shape
    offset = _constrained(centre[None], len(limits))
    size = norms(b) + np.finfo(float).tiny ** 0.25
    if radius is None:
        h = np.broadcast_to(b.mean(axis=1, keepdims=True) * (len(limits) < n), b.shape).copy()
        curvature, room = np.ones(draws), np.zeros(draws)
    else:
        h = np.tile(-centre * min(0.5, radius / (2 * np.linalg.norm(centre) + radius)), (draws, 1))
        curvature, room = size / (radius * n**0.25), np.full(draws, radius**2 / 2)
    slack = limits + _SIDES * (offset + _constrained(h, len(limits)))
    force = (size[:, None] * limits.min()) / slack
    best, bound, live = np.empty_like(b), np.empty(draws), np.arange(draws)
    for _ in range(100):
        deadline.check()
        net = force[0] - force[1]
        pull = b - _transposed(net, n)
        support = np.abs(net) @ limits - net @ offset[0]
        if radius is None:
            point, dual = h, dots(pull, pull) / 2 + support
            primal, scale = dots(b - h / 2, h), dots(b - h, b - h) / 2
        else:
            point, dual = h / np.maximum(1, norms(h) / radius)[:, None], radius * norms(pull) + support
            primal = scale = dots(b, point)
        best[live], bound[live] = point, dual
        going = dual - primal > TOLERANCE / 2 * np.maximum(scale, 1e-8 * size[live] * (radius or size[live] / 2))
        if not going.any():
            break
        if not going.all():
            live, b, h, curvature, room = live[going], b[going], h[going], curvature[going], room[going]
            slack, force = slack[:, going], force[:, going]
        _step(b, h, slack, force, curvature, room, radius)
    return best, bound


def _factored(springs: Array, anchors: Array) -> Callable[[Array], Array]:
    """The inverse of `diag(anchors) + D.T @ diag(springs) @ D`, for each row."""
    beside = np.zeros_like(anchors)
    np.negative(springs, out=beside[:, :-1])
    diagonal = anchors - beside
    diagonal[:, 1:] += springs
    diagonal *= 1 + 5e-16  # rounding must not swallow the anchors
    factors = lapack.dpttrf(diagonal.ravel(), beside.ravel()[:-1], overwrite_d=True, overwrite_e=True)[:2]
    return lambda right: lapack.dpttrs(*factors, right.ravel())[0].reshape(anchors.shape)


def _step(b: Array, h: Array, slack: Array, force: Array, curvature: Array, room: Array, radius: float | None) -> None:
    """One predictor-corrector step, in place. `curvature` and `room` are the ball's multiplier and slack."""
    n, count = b.shape[1], slack.shape[2]
    inverse = 1 / slack
    weight = force[0] * inverse[0] + force[1] * inverse[1]
    solve = _factored(weight[:, : n - 1], curvature[:, None] + (weight[:, n - 1 :] if count >= n else np.zeros(n)))

    def direction(right: Array, ball_target: Array | float) -> tuple[Array, Array]:
        """The move in `h`, and the relative move in `room`."""
        free = solve(right - curvature[:, None] * h)
        if radius is None:
            return free, room
        push = (ball_target * room / curvature + (dots(h, h) - radius**2) / 2 + dots(h, free)) / stiffness
        return free - push[:, None] * bent, (ball_target - push) / curvature - 1

    def longest(*relative_moves: Array) -> Array:
        worst = np.min([move if move.ndim == 1 else move.min(axis=(0, 2)) for move in relative_moves], axis=0)
        return np.asarray(1 / np.maximum(1, -worst / 0.99))

    bent = h if radius is None else solve(h)
    stiffness = room / curvature + dots(h, bent)
    move, ball = direction(b, 0.0)
    relative = _SIDES * _constrained(move, count) * inverse
    opposite = -1 - relative
    length = longest(relative, opposite, *(() if radius is None else (ball, -1 - ball)))
    gap = dots(slack, force).sum(axis=0) + room * curvature
    second_order = force * relative * opposite
    predicted = (1 - length) * gap + length**2 * dots(slack, second_order).sum(axis=0)
    centring = np.clip(predicted / gap, 0, 1) ** 3 * gap / (2 * count)
    target = centring[:, None] * inverse - second_order
    ball_target = 0.0 if radius is None else centring * math.sqrt(count) / room + curvature * ball * (1 + ball)

    move, ball = direction(b - _transposed(target[0] - target[1], n), ball_target)
    relative = _SIDES * _constrained(move, count) * inverse
    opposite = target / force - 1 - relative
    ball_opposite = ball_target / curvature - 1 - ball
    # The ball was linearised: trust that for a move of one radius, and a fall of its multiplier to a fifth.
    length = longest(
        relative, opposite, *(() if radius is None else (ball, ball_opposite * 1.25, -norms(move) / radius))
    )
    h += length[:, None] * move
    slack *= 1 + length[:, None] * relative
    force *= 1 + length[:, None] * opposite
    if radius is not None:
        room *= 1 + length * ball
        curvature *= 1 + length * ball_opposite
