"""Time each solver beside its baseline, in CPU time, on the same draws.

    OMP_NUM_THREADS=1 python benchmarks/solvers.py [WORD ...]

A CVXPY problem is compiled once, outside the timing, with the draw as a parameter. Our time includes all set-up and
the certificate. The last column is the largest relative difference between the two optimal values.
"""

import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cvxpy as cp
import numpy as np
from scipy.interpolate import make_smoothing_spline
from scipy.linalg import null_space
from sklearn.linear_model import lars_path

from boundcalc.numerics import solvers

rng = np.random.default_rng(0)
ACCURACY = {"solver": cp.CLARABEL, "tol_gap_rel": 1e-6, "tol_gap_abs": 1e-7, "tol_feas": 1e-7}


@dataclass
class Race:
    draws: np.ndarray
    ours: Callable  # all draws -> one figure for each
    theirs: Callable  # one draw -> its figure
    at_once: bool = False  # the baseline takes all draws too


def modelled(build, n, **options):
    data = cp.Parameter(n)
    problem = cp.Problem(*build(data))

    def solve(draw):
        data.value = draw
        return problem.solve(**(options or ACCURACY))

    return solve


def noise(n, entries=200_000):
    return rng.standard_normal((entries // n, n))


def values(solver, *arguments, **options):
    return lambda draws: solver(draws, *arguments, **options).value


def fit_race(draws, ours, constraints=lambda f: [], penalty=lambda f: 0):
    f = cp.Variable(draws.shape[1])
    return Race(
        draws, ours, modelled(lambda y: (cp.Minimize(cp.sum_squares(y - f) / 2 + penalty(f)), constraints(f)), f.size)
    )


def width_race(n, radius, solver, constraints):
    h = cp.Variable(n)
    baseline = modelled(lambda g: (cp.Maximize(g @ h), [cp.norm(h) <= radius, *constraints(h)]), n)
    return Race(noise(n), values(solver, radius), baseline)


def ramp(n):
    return np.linspace(0, 1, n) + 0.3 * noise(n)


def interpolation(n, p=1.0):
    d = n * (4 if n <= 100 else 10)
    design, w = rng.standard_normal((n, d)), cp.Variable(d)
    baseline = modelled(lambda y: (cp.Minimize(cp.pnorm(w, p)), [design @ w == y]), n)
    return Race(noise(n, 2000), values(partial(solvers.min_norm_interpolator, design), p), baseline)


def against_lars(n):
    d = n * (4 if n <= 100 else 10)
    design = rng.standard_normal((n, d))

    def lars(y):
        return np.abs(lars_path(design, y, method="lasso", max_iter=20 * n, return_path=False)[2]).sum()

    return Race(noise(n, 2000), values(partial(solvers.min_norm_interpolator, design), 1), lars)


def ellipsoid(n):
    mu = np.arange(1.0, n + 1) ** -2
    return width_race(
        n, 0.1, partial(solvers.ellipsoid_width, eigenvalues=mu), lambda h: [cp.norm(cp.multiply(mu**-0.5, h)) <= 1]
    )


def lipschitz(f):
    return [cp.diff(f) <= 1 / (f.size - 1), cp.diff(f) >= -1 / (f.size - 1)]


def denoising(n):
    penalty = 0.3 * n ** (1 / 3)
    return fit_race(ramp(n), values(solvers.denoise_total_variation, penalty), penalty=lambda f: penalty * cp.tv(f))


def spline(n, at_once=False):
    x, penalty = np.linspace(0, 1, n), 1e-4 * n**0.2

    def misfit(draws, fit):
        return ((draws - fit) ** 2).sum(axis=-1)

    return Race(
        ramp(n),
        lambda draws: misfit(draws, solvers.smoothing_spline(draws, penalty).x),
        lambda y: misfit(y, make_smoothing_spline(x, y.T, lam=penalty)(x).T),
        at_once,
    )


def worst(d):
    n = d // 3
    design, spectrum, truth = rng.standard_normal((n, d)), 1 / np.arange(1, d + 1), np.eye(d)[0]
    kernel, inverse = null_space(design), np.linalg.pinv(design)
    multiplier, level = cp.Variable(nonneg=True), cp.Variable((1, 1))

    def dual(data):  # the linear term, then the squared radius
        corner = multiplier * np.eye(d - n) - kernel.T * spectrum @ kernel
        block = cp.bmat([[corner, data[:-1, None]], [data[None, :-1], level]])
        return cp.Minimize(level[0, 0] + multiplier * data[-1]), [block >> 0]

    program = modelled(dual, d - n + 1, solver=cp.SCS, eps=1e-6)

    def theirs(y):
        error = inverse @ y - truth
        return error**2 @ spectrum + program(np.append(error * spectrum @ kernel, 9 - ((inverse @ y) ** 2).sum()))

    ours = values(partial(solvers.worst_interpolator, design), 3, covariance=spectrum, truth=truth)
    return Race(noise(n, 100 * n), ours, theirs)


# name: (the race at a size, the small and large sizes, the target for each)
RACES = {
    "least l1 norm": (interpolation, (100, 200), (8, 50)),
    "least l1 norm, against lars_path": (against_lars, (100, 200), (1, 1)),
    "least l1.25 norm": (partial(interpolation, p=1.25), (100, 200), (50, 60)),
    "least l1.05 norm": (partial(interpolation, p=1.05), (100, 200), (50, 60)),
    "least l1 norm, tiny": (interpolation, (20,), None),
    "least l1.25 norm, tiny": (partial(interpolation, p=1.25), (20,), None),
    "ellipsoid, local width": (ellipsoid, (100, 4000), (100, 150)),
    "l1 ball, local width": (
        lambda n: width_race(n, 0.3, solvers.l1_width, lambda h: [cp.norm1(h) <= 1]),
        (100, 4000),
        (100, 1000),
    ),
    "monotone, local width": (
        lambda n: width_race(n, 1, solvers.monotone_width, lambda h: [cp.diff(h) >= 0]),
        (100, 4000),
        (100, 1000),
    ),
    "Lipschitz, fit": (lambda n: fit_race(ramp(n), values(solvers.fit_lipschitz), lipschitz), (100, 4000), (6, 10)),
    "Lipschitz, local width": (
        lambda n: width_race(n, n ** (1 / 6) / 2, solvers.lipschitz_width, lipschitz),
        (100, 4000),
        (6, 10),
    ),
    "total variation, penalised fit": (denoising, (100, 4000), (25, 200)),
    "total variation, constrained fit": (
        lambda n: fit_race(ramp(n), values(solvers.fit_total_variation), lambda f: [cp.tv(f) <= 1]),
        (100, 4000),
        (25, 200),
    ),
    "total variation, local width": (
        lambda n: width_race(n, n ** (1 / 6) / 2, solvers.total_variation_width, lambda h: [cp.tv(h) <= 1]),
        (100, 4000),
        (25, 200),
    ),
    "smoothing spline, against SciPy draw by draw": (spline, (100, 4000), (40, 60)),
    "smoothing spline, against SciPy on all draws at once": (partial(spline, at_once=True), (100, 4000), None),
    "worst interpolator (d)": (worst, (30, 150), (25, 300)),
    "convex fit": (
        lambda n: fit_race(ramp(n)[:100] ** 2, values(solvers.fit_convex), lambda f: [cp.diff(f, 2) * n >= 0]),
        (100, 4000),
        None,
    ),
}


def run(race):
    """Seconds per draw for each side, and how far their values differ. Each keeps its best of three turns."""
    race.theirs(race.draws[0])
    ours = theirs = np.inf
    for _ in range(3):
        start = time.process_time()
        mine = race.ours(race.draws)
        ours = min(ours, (time.process_time() - start) / len(mine))
        start, others = time.process_time(), []
        if race.at_once:
            others = race.theirs(race.draws)
        while len(others) < len(mine) and time.process_time() - start < 0.3:
            others.append(race.theirs(race.draws[len(others)]))
        theirs = min(theirs, (time.process_time() - start) / len(others))
    return ours, theirs, np.abs(np.array(others) / mine[: len(others)] - 1).max()


def main(words):
    warnings.simplefilter("ignore", UserWarning)
    print("| problem | size | ours, ms | baseline, ms | ratio | target | values differ by |\n" + "| --- " * 7 + "|")
    for name, (race, sizes, targets) in RACES.items():
        if words and not any(word in name for word in words):
            continue
        for size, target in zip(sizes, targets or [None] * len(sizes), strict=True):
            ours, theirs, difference = run(race(size))
            goal = "none" if target is None else f"{target}{'' if theirs / ours >= target else ', missed'}"
            times = f"{ours * 1e3:.3g} | {theirs * 1e3:.4g} | {theirs / ours:.1f}"
            print(f"| {name} | {size} | {times} | {goal} | {difference:.0e} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
