"""Every solver against CVXPY, on seeded random problems of awkward shapes and scales."""

import math

import cvxpy as cp
import numpy as np
import pytest
from scipy.interpolate import make_interp_spline, make_smoothing_spline

from boundcalc import deadline
from boundcalc.errors import InputError, OutOfTime
from boundcalc.numerics import solvers
from boundcalc.numerics.solvers import homotopy, lipschitz

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # CVXPY remarks on its own accuracy


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def sample(rng, least=2):
    """Uneven points, and three draws on them: noise, a noisy wave, and small whole numbers (so ties)."""
    n = int(rng.choice([least, least + 1, 12, 40]))
    x = np.cumsum(rng.uniform(0.2, 1, n)) / n
    return x, np.array([rng.normal(size=n), np.sin(7 * x) + rng.normal(size=n) / 10, rng.integers(-2, 3, n)])


def spread(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def agrees(solution, draws, size, objective, constraints=lambda x, y: []):
    """Our point is feasible, and both it and our value match CVXPY's optimum."""
    x, y = cp.Variable(size), cp.Parameter(draws.shape[1])
    problem = cp.Problem(objective(x, y), constraints(x, y))
    for y.value, ours, value in zip(draws, solution.x, solution.value, strict=True):
        best = pytest.approx(problem.solve(solver=cp.CLARABEL), rel=5e-6, abs=2e-7)
        x.value = ours
        assert all(np.max(constraint.violation()) < 1e-7 for constraint in problem.constraints)
        assert problem.objective.value == best
        assert value == best


def misfit(f, y):
    return cp.Minimize(cp.sum_squares(y - f) / 2)


def gain(h, g):
    return cp.Maximize(g @ h)


def within(f, bound):
    return [cp.abs(f) <= bound] if bound < math.inf else []


def test_lipschitz(rng):
    x, y = sample(rng)
    constant, radius, bound = spread(rng, 0.1, 30), spread(rng, 0.03, 10), rng.choice([0.4, math.inf])
    centre = rng.choice([0, 1]) * np.minimum(constant * x, 0.4)

    def member(f):
        return [cp.abs(cp.diff(f)) <= constant * np.diff(x), *within(f, bound)]

    agrees(solvers.fit_lipschitz(y, constant, points=x, bound=bound), y, len(x), misfit, lambda f, _: member(f))
    width = solvers.lipschitz_width(y, radius, constant, centre=centre, points=x, bound=bound)
    agrees(width, y, len(x), gain, lambda h, _: [cp.norm(h) <= radius, *member(centre + h)])


def test_monotone(rng):
    x, y = sample(rng)
    radius, bound = spread(rng, 0.03, 10), rng.choice([1, math.inf])

    def member(f):
        return [cp.diff(f) >= 0, *within(f, bound)]

    agrees(solvers.fit_monotone(y, bound), y, len(x), misfit, lambda f, _: member(f))
    width = solvers.monotone_width(y, radius, centre=x, bound=bound)
    agrees(width, y, len(x), gain, lambda h, _: [cp.norm(h) <= radius, *member(x + h)])
    agrees(solvers.monotone_width(y, radius), y, len(x), gain, lambda h, _: [cp.norm(h) <= radius, cp.diff(h) >= 0])


def test_total_variation(rng):
    x, y = sample(rng)
    size, radius = spread(rng, 0.03, 10), spread(rng, 0.03, 10)
    denoised = solvers.denoise_total_variation(y, size)
    agrees(denoised, y, len(x), lambda f, y: misfit(f, y) + cp.Minimize(size * cp.tv(f)))
    agrees(solvers.fit_total_variation(y, size), y, len(x), misfit, lambda f, _: [cp.tv(f) <= size])
    width = solvers.total_variation_width(y, radius, size)
    agrees(width, y, len(x), gain, lambda h, _: [cp.norm(h) <= radius, cp.tv(h) <= size])


def test_convex(rng):
    x, y = sample(rng, 3)
    agrees(solvers.fit_convex(y, points=x), y, len(x), misfit, lambda f, _: [cp.diff(cp.diff(f) / np.diff(x)) >= 0])


def test_local_width_of_any_set_with_a_projection(rng):
    x, g = sample(rng, 3)
    bowl, radius = np.linspace(-1, 1, len(x)) ** 2, spread(rng, 0.03, 10)
    width = solvers.local_width(solvers.fit_convex, g, radius, centre=bowl)
    agrees(width, g, len(x), gain, lambda h, _: [cp.norm(h) <= radius, cp.diff(bowl + h, 2) >= 0])


@pytest.mark.parametrize("degree", [0, 1, 2, 3])
def test_adaptive_spline(rng, degree):
    x, y = sample(rng, degree + 2)
    knots = x[(degree + 1) // 2 : len(x) - 1 - degree // 2]
    powers = (x[:, None] > knots) * (x[:, None] - knots) ** degree / math.factorial(degree)
    jumps = np.linalg.inv(np.hstack([np.vander(x, degree + 1), powers]))[degree + 1 :]
    penalty, size = spread(rng, 0.01, 1) / 20**degree, spread(rng, 0.1, 3) * 8**degree
    weights, free = size * cp.Variable(len(knots)), cp.Variable(degree + 1)
    loss = cp.sum_squares(y[1] - powers @ weights - np.vander(x, degree + 1) @ free) / 2

    ours = solvers.adaptive_spline(y, degree, penalty, points=x)
    best = cp.Problem(cp.Minimize(loss + penalty * cp.norm1(weights))).solve(solver=cp.CLARABEL)
    reached = ((y[1] - ours.x[1]) ** 2).sum() / 2 + penalty * np.abs(jumps @ ours.x[1]).sum()
    assert [ours.value[1], reached] == pytest.approx([best, best], rel=1e-5, abs=1e-7)

    ours = solvers.fit_spline_variation(y, degree, size, points=x)
    best = cp.Problem(cp.Minimize(loss), [cp.norm1(weights) <= size]).solve(solver=cp.CLARABEL)
    assert best * (1 - 1e-2) - 1e-7 <= ours.value[1] <= best * (1 + 1e-5) + 1e-7  # CVXPY stops short at degree 3
    assert np.abs(ours.x @ jumps.T).sum(axis=1).max() <= size * (1 + 1e-5)


def test_balls(rng):
    x, y = sample(rng)
    mu, radius, size = np.exp(3 * rng.normal(size=len(x))), spread(rng, 0.03, 10), spread(rng, 0.1, 10)

    def inside(f):
        return cp.norm(cp.multiply(mu**-0.5, f)) <= 1

    agrees(solvers.fit_ellipsoid(y, mu), y, len(x), misfit, lambda f, _: [inside(f)])
    agrees(solvers.ellipsoid_width(y, radius, mu), y, len(x), gain, lambda h, _: [cp.norm(h) <= radius, inside(h)])
    agrees(solvers.l1_width(y, radius, size), y, len(x), gain, lambda h, _: [cp.norm(h) <= radius, cp.norm1(h) <= size])
    design = rng.normal(size=(len(x), int(rng.choice([1, 5, 60]))))
    lasso = solvers.fit_l1_ball(design, y, size)
    agrees(lasso, y, design.shape[1], lambda w, y: misfit(design @ w, y), lambda w, _: [cp.norm1(w) <= size])


@pytest.mark.parametrize("p", [1, 1.01, 1.25, 2])
def test_min_norm(rng, p):
    x, y = sample(rng, 1)
    shape = len(x), len(x) * int(rng.choice([1, 3]))
    design = rng.choice([-1.0, 1.0], (len(x), 8 * len(x))) if rng.random() < 0.3 else rng.normal(size=shape)
    y = np.vstack([y[:2], design[:, 0]])
    ours = solvers.min_norm_interpolator(design, y, p)
    agrees(ours, y, design.shape[1], lambda w, _: cp.Minimize(cp.pnorm(w, p)), lambda w, y: [design @ w == y])


def test_the_path_needs_no_fallback_in_general_position(rng):
    design, y = rng.normal(size=(30, 150)), rng.normal(size=30)
    np.testing.assert_allclose(homotopy.follow_path(design, y)[0], homotopy.linear_program(design, y)[0], atol=1e-7)


def test_kernel_interpolator(rng):
    x, y = sample(rng)
    gram = np.exp(-np.abs(x[:, None] - x))
    root = np.linalg.cholesky(gram).T
    ours = solvers.kernel_interpolator(gram, y)
    agrees(ours, y, len(x), lambda a, _: cp.Minimize(cp.norm(root @ a)), lambda a, y: [gram @ a == y])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_smoothing_spline(rng, order):
    x, y = sample(rng, 5)
    penalty = spread(rng, 0.02, 0.3) ** (2 * order)
    natural = [(k, np.zeros(len(x))) for k in range(order, 2 * order - 1)]
    basis = make_interp_spline(x, np.eye(len(x)), 2 * order - 1, bc_type=(natural, natural) if natural else None)
    nodes, weights = np.polynomial.legendre.leggauss(4)
    at = (x[:-1, None] + np.diff(x)[:, None] * (nodes + 1) / 2).ravel()
    rough = np.sqrt(penalty * np.outer(np.diff(x) / 2, weights).ravel())[:, None] * basis(at, order)
    ours = solvers.smoothing_spline(y, penalty, order, points=x)
    agrees(ours, y, len(x), lambda f, y: cp.Minimize(cp.sum_squares(y - f) + cp.sum_squares(rough @ f)))
    if order == 2:
        np.testing.assert_allclose(ours.x[0], make_smoothing_spline(x, y[0], lam=penalty)(x), atol=1e-8)


@pytest.mark.parametrize("hard", [False, True])
def test_worst_interpolator(rng, hard):
    n, d = 3, 7
    design, y, root = rng.normal(size=(n, d)), rng.normal(size=n), rng.normal(size=(d, d))
    covariance, truth = (np.eye(d), np.zeros(d)) if hard else (root @ root.T, rng.normal(size=d))
    radius = np.linalg.norm(np.linalg.pinv(design) @ y) * spread(rng, 1.05, 4)
    ours = solvers.worst_interpolator(design, y, radius, covariance=covariance, truth=truth)
    level, ball = cp.Variable(), cp.Variable(nonneg=True)
    lift = np.column_stack([np.linalg.svd(design)[2][n:].T, np.linalg.pinv(design) @ y])
    error, corner = lift - np.outer(truth, np.eye(d - n + 1)[-1]), np.diag(np.eye(d - n + 1)[-1])
    form = (level - ball * radius**2) * corner + ball * lift.T @ lift - error.T @ covariance @ error
    assert ours.value == pytest.approx(cp.Problem(cp.Minimize(level), [form >> 0]).solve(cp.CLARABEL), rel=1e-5)
    assert (ours.x - truth) @ covariance @ (ours.x - truth) == pytest.approx(ours.value)
    assert np.linalg.norm(ours.x) <= radius * (1 + 1e-9)
    np.testing.assert_allclose(design @ ours.x, y, atol=1e-9)


def test_a_concave_quadratic_may_peak_inside_the_ball():
    assert solvers.maximize_quadratic(-np.diag([1.0, 4.0]), [1, 2], 10).x == pytest.approx([1, 0.5])


@pytest.mark.parametrize("w", [0.5, 1, 3, 7])
def test_entropy_integral(w):
    cut = 1e4 ** (-1 / w)
    exact = cut + (1 - cut ** (1 - w / 2)) / (1 - w / 2) / 100
    assert solvers.entropy_integral(lambda eps: eps**-w, 1, 1e4).value == pytest.approx(exact)
    assert solvers.entropy_integral(lambda eps: eps**-w, cut / 2, 1e4).value == pytest.approx(cut / 2)


def test_critical_radius():
    assert solvers.critical_radius(lambda r: math.sqrt(r / 8000)).x == pytest.approx(0.05)
    assert solvers.critical_radius(lambda r: min(r, 0.01) / 5).x == pytest.approx(math.sqrt(0.002), rel=1e-5)


ON_DATA = [
    solvers.fit_lipschitz,
    solvers.fit_monotone,
    solvers.fit_convex,
    solvers.fit_total_variation,
    lambda y: solvers.denoise_total_variation(y, 1),
    lambda y: solvers.adaptive_spline(y, 1, 1),
    lambda y: solvers.smoothing_spline(y, 1),
    lambda y: solvers.fit_ellipsoid(y, np.ones(6)),
    lambda y: solvers.min_norm_interpolator(np.eye(6, 9), y, 1),
    lambda y: solvers.min_norm_interpolator(np.eye(6, 9), y, 1.5),
    lambda g: solvers.l1_width(g, 1),
    lambda g: solvers.ellipsoid_width(g, 1, np.ones(6)),
    lambda g: solvers.monotone_width(g, 1),
    lambda g: solvers.total_variation_width(g, 1),
    lambda g: solvers.lipschitz_width(g, 1),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", ON_DATA)
def test_degenerate_and_bad_data(solver):
    assert solver(np.zeros(6)).value == pytest.approx(0)
    assert solver(np.ones(6)).gap <= 1e-6
    for bad in ([], [1, 2, 3, 4, 5, math.nan], np.ones((2, 2, 6)), "six"):
        with pytest.raises(InputError):
            solver(bad)


def test_a_fit_that_did_not_converge_is_refused(monkeypatch):
    monkeypatch.setattr(lipschitz, "_step", lambda *_: None)
    with pytest.raises(solvers.NotConverged, match="relative gap"):
        solvers.fit_lipschitz(np.arange(9.0))


@pytest.mark.parametrize("p", [1, 1.5, 2])
def test_an_impossible_interpolation_is_refused(p):
    with pytest.raises(solvers.NotConverged):
        solvers.min_norm_interpolator(np.ones((2, 4)), [1, 2], p)


def test_solvers_obey_the_time_limit():
    with deadline.limit(-1), pytest.raises(OutOfTime):
        solvers.fit_lipschitz(np.arange(9.0))
