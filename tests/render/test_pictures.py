"""What a picture shows is what the answer says."""

import random

import mpmath
import numpy as np
import pytest
from sympy import Symbol, lambdify

import boundcalc
from boundcalc.render.scaling import Scaling
from boundcalc.syntax import evaluated, parse_formula


def test_the_curve_is_the_exponent_and_the_boundary_is_marked():
    curve, boundary = boundcalc.rate("eps^(-w)").plot().axes[0].lines
    w, exponent = (values[1:] for values in curve.get_data())
    assert exponent == pytest.approx(np.where(w < 2, -2 / (2 + w), -1 / w), abs=1e-4)
    assert boundary.get_xdata()[0] == pytest.approx(2, abs=0.01)


def test_a_phase_diagram_names_the_term_that_leads_at_each_point():
    axes = boundcalc.simplify("d/n + n^(-p)").plot(axes=["p=0:1", "d=0:1"]).axes[0]
    names = [text.get_text() for text in axes.get_legend().get_texts()]
    regions = dict(zip(names[:2], (fill.get_paths()[0] for fill in axes.collections), strict=False))
    assert [name for name, path in regions.items() if path.contains_point((0.2, 0.2))] == ["$n^{-p}$"]
    assert [name for name, path in regions.items() if path.contains_point((0.8, 0.8))] == [r"$\frac{d}{n}$"]


def test_both_bounds_are_drawn():
    axes = boundcalc.derive("risk(least_squares(lipschitz(d)))", const="d").plot().axes[0]
    upper, lower = (line.get_ydata() for line in axes.lines[:2])
    assert np.nanmin(upper - lower) > -1e-4
    assert np.nanmax(upper - lower) > 0.05


def test_the_axis_is_cropped_to_the_assumptions():
    axes = boundcalc.simplify("n^(-1/p)", assume="1 <= p <= 2").plot().axes[0]
    assert axes.get_xlim() == pytest.approx((1, 2))


@pytest.mark.parametrize(("kind", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_files_are_the_same_on_every_run(kind, start, tmp_path):
    result = boundcalc.simplify("1/n + 1/sqrt(n)")
    for name in "ab":
        result.plot(tmp_path / f"{name}.{kind}")
    assert (tmp_path / f"a.{kind}").read_bytes() == (tmp_path / f"b.{kind}").read_bytes()
    assert (tmp_path / f"a.{kind}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ({"axes": ["q"]}, "does not occur"),
        ({"axes": ["p=2:1"]}, "not a range"),
        ({"axes": ["p=5:6"]}, "nothing to draw"),
    ],
)
def test_a_bad_view_is_refused(view, message):
    with pytest.raises(boundcalc.InputError, match=message):
        boundcalc.simplify("n^(-1/p)", assume="p <= 2").plot(**view)


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["n", "d", "3", "log(n)", "log(1 + d/n)"])
    shape = rng.choice(["({} + {})", "({} * {})", "({} / {})", "min({}, {})", "max({}, {})", "sqrt({})", "({})^p"])
    return shape.format(random_formula(rng, depth - 1), random_formula(rng, depth - 1))


@pytest.mark.parametrize("seed", range(25))
def test_exponents_agree_with_evaluation_at_a_huge_n(seed):
    rng = random.Random(seed)
    formula, a, p = parse_formula(random_formula(rng, 3)), rng.choice([1, 3, 6, 9]), rng.choice([0.5, 1.5])
    n, d, p_symbol = (Symbol(name, positive=True) for name in "ndp")
    exponent = Scaling({p_symbol: np.array(p)}, {n: np.array(1.0), d: np.array(a / 4)}).exponent(formula)
    with mpmath.workdps(1500):
        value = lambdify([n, d, p_symbol], evaluated(formula), "mpmath")(
            mpmath.mpf(10) ** 1200, mpmath.mpf(10) ** (300 * a), p
        )
        assert exponent == pytest.approx(float(mpmath.log10(value)) / 1200, abs=0.03)
