"""Quantities that can be measured from their definitions, with no help from any rule."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from boundcalc.engine.checking.measures import entropies, norms, tails, widths


@dataclass(frozen=True)
class Experiment:
    question: str
    measure: Callable[..., float]
    points: Sequence[Mapping[str, float]]  # along one path, the largest last
    is_witness: bool = False  # one case of a supremum, which can contradict only upper bounds
    tolerance: float = 0.05


def _path(**ladders: Sequence[float] | float) -> list[dict[str, float]]:
    length = max(len(ladder) if isinstance(ladder, Sequence) else 1 for ladder in ladders.values())
    return [{name: x[i] if isinstance(x, Sequence) else x for name, x in ladders.items()} for i in range(length)]


def _spaces() -> list[Experiment]:
    found = []
    for text in ("1", "5/4", "3/2", "2", "3", "5"):
        p = float(Fraction(text))
        conjugate = norms.conjugate(p)
        for name, space, points in (
            (f"lp({text}, d)", norms.Vectors, _path(d=[2, 5])),
            (f"schatten({text}, d)", norms.Matrices, _path(d=[2, 3])),
            (f"Lp({text})", norms.Vectors, _path(d=4)),
        ):
            powers = {"2": 2.0, text: p}
            for quantity, extreme, allowed in (("convexity", min, p >= 2), ("smoothness", max, p <= 2)):
                for label, r in powers.items():
                    if r == 2 or allowed:
                        measure = partial(norms.two_point, space, p, r, extreme)
                        is_unbounded = extreme is max and r > p
                        found.append(
                            Experiment(f"uniform_{quantity}({name}, {label})", measure, points, is_unbounded, 0.01)
                        )
        for name, space, sizes in (
            (f"lp({text}, d)", norms.Vectors, _path(d=[64, 512, 4096])),
            (f"schatten({text}, d)", norms.Matrices, _path(d=[8, 24, 72])),
        ):
            found += [
                Experiment(f"mean_norm({name})", partial(norms.mean_norm, space, p), sizes),
                Experiment(f"mean_width({name})", partial(norms.mean_norm, space, conjugate), sizes),
                Experiment(f"mm_ratio({name})", partial(norms.mm_ratio, space, p), sizes),
            ]
            # On a basis, type is attained for p <= 2, and cotype and the distance to Hilbert space for p >= 2.
            on_basis, sizes = partial(norms.on_basis, p), _path(d=[64, 512, 4096])
            found += [
                Experiment(f"type_constant({name})", partial(on_basis, 1), sizes, is_witness=True),
                Experiment(f"cotype_constant({name})", partial(on_basis, -1), sizes, is_witness=True),
                Experiment(f"banach_mazur({name})", partial(norms.distortion, p), sizes, tolerance=0.01),
            ]
    return found


_SIZES = [256, 1024, 4096]
_SCALES = [2.0**-10, 2.0**-14, 2.0**-18]
_DELTAS = [0.2, 0.02, 0.002]
_WIDE = _path(n=10**6, d=[32, 256, 2048])

EXPERIMENTS = [
    *_spaces(),
    Experiment("noise_error(min_norm(hilbert(d)))", norms.noise_error, _path(n=[8, 16, 32], d=[20, 80, 320])),
    Experiment("Mn(min_norm(hilbert(d)))", norms.noise_norm, _path(n=16, d=[64, 256, 1024])),
    Experiment("Gn(min_norm(lp(3/2, d)))", partial(norms.complexity, 3), _path(n=16, d=[64, 512, 4096])),
    Experiment("loss(min_risk(d))", norms.best_loss, _path(n=8, d=[20, 80], sigma=2)),
    Experiment(
        "restricted_eigenvalue(junk_features(2, lambda))",
        norms.restricted_eigenvalue,
        _path(n=[32, 128, 512], **{"lambda": 4}),
    ),
    *(
        Experiment(
            f"{name}(ridgeless_kernel(j^(-1/2)))", norms.ridgeless_trace, _path(n=[32, 96, 288], sigma=1, gamma=1), True
        )
        for name in ("variance", "split_variance")
    ),
    Experiment("expected_max(subgaussians(N, sigma))", tails.expected_max, _path(N=[2, 100, 10**6], sigma=3), True),
    Experiment(
        "expectation(maximum(subgaussians(N, sigma)))", tails.expected_max, _path(N=[10, 10**3, 10**6], sigma=3), True
    ),
    Experiment(
        "quantile(average(subgaussians(N, sigma)))", tails.average, _path(N=9, sigma=2, delta=[0.1, 1e-30]), True
    ),
    Experiment(
        "quantile(maximum(subgaussians(N, sigma)))", tails.maximum, _path(N=10**4, sigma=2, delta=[0.1, 1e-30]), True
    ),
    Experiment(
        "quantile(worst_of(average(subgaussians(1, sigma)), N))",
        tails.maximum,
        _path(N=10**6, sigma=2, delta=_DELTAS),
        True,
    ),
    Experiment(
        "quantile(mean_square(subgaussians(N, sigma)))",
        tails.mean_square,
        _path(N=[1, 50, 1], sigma=2, delta=[0.1, 1e-3, 1e-30]),
        True,
    ),
    Experiment(
        "quantile(average(bounded_variables(N, 1)))", partial(tails.coin, 0.5), _path(N=1000, delta=[0.1, 1e-30]), True
    ),
    Experiment(
        "quantile(average(bernstein_variables(N, 1/10, 1)))",
        partial(tails.coin, 0.01),
        _path(N=1000, delta=[0.1, 1e-9]),
        True,
    ),
    Experiment(
        "quantile(bounded_differences(N, 1/N))", partial(tails.coin, 0.5), _path(N=1000, delta=[0.1, 1e-30]), True
    ),
    Experiment("quantile(nonnegative(m))", tails.two_point, _path(m=3, delta=_DELTAS), True),
    Experiment("realizable_error(finite(N))", tails.realizable_error, _path(N=10**6, n=[100, 1000], delta=0.01), True),
    Experiment("gaussian_width(finite(N))", widths.finite, _path(n=256, N=[4, 64, 1024]), True),
    Experiment("gaussian_width(linear(d))", partial(widths.ball, 2), _WIDE),
    Experiment("gaussian_width(parametric(d))", partial(widths.ball, 2), _WIDE),
    Experiment("gaussian_width(l1_ball(d))", partial(widths.ball, 1), _WIDE),
    Experiment("gaussian_width(lq_ball(1/2, d))", partial(widths.ball, 1), _WIDE),
    Experiment("gaussian_width(convex_hull(scale(l1_ball(d), 1)))", partial(widths.ball, 1), _WIDE),
    Experiment("gaussian_width(sum(l1_ball(d), linear(d)))", widths.sum_of_balls, _WIDE),
    Experiment("gaussian_width(union(l1_ball(d), linear(d)))", partial(widths.ball, 2), _WIDE),
    Experiment("gaussian_width(hilbert_ball())", widths.hilbert_ball, _path(n=_SIZES), True),
    Experiment("rademacher(norm_ball(1, 1))", widths.hilbert_ball, _path(n=_SIZES), True),
    Experiment(
        "gaussian_width(sparse(k, d))", partial(widths.sparse, m=1), _path(n=10**6, k=[4, 16, 64], d=[256, 1024, 4096])
    ),
    Experiment(
        "gaussian_width(group_sparse(4, 64, m))", partial(widths.sparse, k=4, d=64), _path(n=10**6, m=[64, 256, 1024])
    ),
    Experiment("gaussian_width(low_rank(2, d))", partial(widths.low_rank, 2), _path(n=10**6, d=[16, 48, 144])),
    Experiment("gaussian_width(nuclear_ball(d))", partial(widths.low_rank, 1), _path(n=10**6, d=[16, 48, 144])),
    Experiment("gaussian_width(monotone(1))", widths.monotone, _path(n=_SIZES)),
    Experiment("gaussian_width(lipschitz(1))", widths.lipschitz, _path(n=_SIZES)),
    Experiment("gaussian_width(entropy_class(4/eps))", widths.lipschitz, _path(n=_SIZES), True),
    Experiment("generalization(vc(1))", widths.thresholds, _path(n=_SIZES), True),
    Experiment("risk(least_squares(linear(k)))", widths.linear_risk, _path(n=10**6, k=[4, 32, 256])),
    Experiment("risk(least_squares(monotone(1)))", widths.isotonic_risk, _path(n=_SIZES)),
    Experiment("risk(kernel_ridge(j^(-2)))", partial(widths.ridge_risk, 2), _path(n=[10**4, 10**6, 10**8])),
    Experiment("risk(smoothing_spline(2))", partial(widths.ridge_risk, 4), _path(n=[10**4, 10**6, 10**8])),
    Experiment("minimax(sobolev(2, 1))", partial(widths.ridge_risk, 4), _path(n=[10**4, 10**6, 10**8])),
    Experiment("entropy(linear(8))", partial(entropies.ball, 2, 8), _path(eps=_SCALES)),
    Experiment("entropy(l1_ball(8))", partial(entropies.ball, 1, 8), _path(eps=_SCALES)),
    Experiment("entropy(lq_ball(1/2, 8))", partial(entropies.ball, 0.5, 8), _path(eps=_SCALES)),
    Experiment("entropy(rkhs(j^(-3)))", partial(entropies.ellipsoid, 1.5), _path(eps=_SCALES)),
    Experiment("entropy(sobolev(2, 1))", partial(entropies.ellipsoid, 2), _path(eps=_SCALES)),
    Experiment("entropy(sobolev(3, 2))", partial(entropies.ellipsoid, 1.5), _path(eps=_SCALES)),
    Experiment("entropy(besov(3, 2, 2))", partial(entropies.ellipsoid, 1.5), _path(eps=_SCALES)),
    Experiment("entropy(holder(1/2, 1))", partial(entropies.wavelet_box, 0.5, 1), _path(eps=_SCALES)),
    Experiment("entropy(holder(3/2, 2))", partial(entropies.wavelet_box, 1.5, 2), _path(eps=_SCALES)),
    Experiment("entropy(lipschitz(3))", partial(entropies.wavelet_box, 1, 3), _path(eps=_SCALES)),
    Experiment("entropy(total_variation(2))", partial(entropies.wavelet_box, 2, 1), _path(eps=_SCALES), True),
    Experiment("entropy(convex_lipschitz(3))", partial(entropies.wavelet_box, 2, 3), _path(eps=_SCALES), True),
    Experiment("entropy(monotone(1))", entropies.staircases, _path(eps=_SCALES)),
    Experiment("entropy(analytic(1))", entropies.power_series, _path(eps=[2.0**-40, 2.0**-80, 2.0**-160])),
]
