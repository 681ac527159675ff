"""Solvers that use each problem's structure and certify their results.

Data is a vector, or a matrix with one draw in each row. Norms are Euclidean unless named.
"""

from boundcalc.numerics.solvers.atoms import adaptive_spline, fit_convex, fit_l1_ball, fit_spline_variation
from boundcalc.numerics.solvers.balls import ellipsoid_width, fit_ellipsoid, l1_width
from boundcalc.numerics.solvers.interpolation import kernel_interpolator, min_norm_interpolator
from boundcalc.numerics.solvers.lipschitz import fit_lipschitz, lipschitz_width
from boundcalc.numerics.solvers.monotone import fit_monotone, monotone_width
from boundcalc.numerics.solvers.solution import NotConverged, Solution
from boundcalc.numerics.solvers.splines import smoothing_spline
from boundcalc.numerics.solvers.trust_region import maximize_quadratic, worst_interpolator
from boundcalc.numerics.solvers.variation import denoise_total_variation, fit_total_variation, total_variation_width
from boundcalc.numerics.solvers.widths import critical_radius, entropy_integral, local_width

__all__ = [
    "NotConverged",
    "Solution",
    "adaptive_spline",
    "critical_radius",
    "denoise_total_variation",
    "ellipsoid_width",
    "entropy_integral",
    "fit_convex",
    "fit_ellipsoid",
    "fit_l1_ball",
    "fit_lipschitz",
    "fit_monotone",
    "fit_spline_variation",
    "fit_total_variation",
    "kernel_interpolator",
    "l1_width",
    "lipschitz_width",
    "local_width",
    "maximize_quadratic",
    "min_norm_interpolator",
    "monotone_width",
    "smoothing_spline",
    "total_variation_width",
    "worst_interpolator",
]
