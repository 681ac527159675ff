"""From measurements to a verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from boundcalc.derivation.experiment import Comparison, Measurement, Verdict, is_by_value
from boundcalc.derivation.relation import Op
from boundcalc.numerics.solvers.solution import Array

MARGIN = 0.05  # slopes this close are the same
_FALSE_ALARM = 1e-4  # for one size and one side of a bound with explicit constants


@dataclass(frozen=True)
class Prediction:
    """`quantity op bound`, given by the bound's value at each size."""

    op: Op
    values: Mapping[int, float]
    is_limit: bool = False  # only the limit of the measurements is bounded
    accuracy: float = 1e-5

    @property
    def forbidden(self) -> tuple[int, ...]:
        """The directions in which a measurement would contradict it."""
        return (1, -1) if self.op in ("=", "~~") else (1,) if self.op in ("<", "<=", "<~") else (-1,)


def compare(samples: Mapping[int, Sequence[float]], prediction: Prediction) -> Comparison:
    """Fit the slope of `log(measured/predicted)`, so that log factors and sums of terms are accounted for."""
    measurements = tuple(
        Measurement(size, float(np.mean(values)), _standard_error(values), len(values), prediction.values[size])
        for size, values in sorted(samples.items())
        if len(values) >= 2
    )
    predicted_slope = float(_slope_weights(list(prediction.values)) @ np.log(list(prediction.values.values())))
    comparison = Comparison("inconclusive", "", measurements, predicted_slope)
    if len(measurements) < len(prediction.values):
        comparison = replace(comparison, reason="the time was up before every size had been measured twice")
    elif min(point.mean for point in measurements) <= 0:
        comparison = replace(comparison, reason="some means are not positive, so they have no slope")
    else:
        difference, half_width, error = _difference_of_slopes(measurements)
        verdict, reason = _by_slope(difference - half_width, difference + half_width, prediction.forbidden)
        slope = predicted_slope + difference
        interval = slope - half_width, slope + half_width
        comparison = Comparison(verdict, reason, measurements, predicted_slope, slope, interval, error)
    return _by_value(comparison, prediction) if is_by_value(prediction.op) and measurements else comparison


def _standard_error(values: Sequence[float]) -> float:
    return float(np.std(values, ddof=1)) / math.sqrt(len(values))


def _slope_weights(sizes: Sequence[int]) -> Array:
    """Unweighted, so that what is estimated does not depend on how the repetitions were shared out."""
    centred = np.log(sizes) - np.log(sizes).mean()
    return np.asarray(centred / (centred @ centred))


def _difference_of_slopes(points: Sequence[Measurement]) -> tuple[float, float, float]:
    """The estimate, the half-width of its 95% interval, and its standard error from sampling.

    Points that bend away from a line by more than their own errors widen the interval, as in ordinary regression:
    a bend shows that the sizes are too small for the slope to have settled.
    """
    weights = _slope_weights([point.size for point in points])
    ratios = np.log([point.mean / point.predicted for point in points])
    variances = np.array([(point.error / point.mean) ** 2 for point in points])
    slope, shares, spread = weights @ ratios, weights**2 * variances, weights @ weights
    residuals = ratios - ratios.mean() - slope * weights / spread
    leverage = 1 / len(points) + weights**2 / spread
    bend = max(0, residuals @ residuals - (1 - leverage) @ variances) / (len(points) - 2) * spread
    parts = np.append(shares, bend)
    freedom = _freedom(parts, [point.repetitions - 1 for point in points] + [len(points) - 2])
    return float(slope), float(stdtrit(freedom, 0.975)) * math.sqrt(parts.sum()), math.sqrt(shares.sum())


def _by_slope(low: float, high: float, forbidden: tuple[int, ...]) -> tuple[Verdict, str]:
    if low >= -MARGIN and high <= MARGIN:
        return "agrees", f"the slopes differ by less than {MARGIN}"
    if low > MARGIN or high < -MARGIN:
        side = 1 if low > 0 else -1
        reason = f"the measured slope is {'above' if side > 0 else 'below'} the predicted one by more than {MARGIN}"
        return ("disagrees", reason) if side in forbidden else ("slack", f"{reason}: the bound has room to spare here")
    return "inconclusive", f"the slopes may differ by more than {MARGIN}, or by less"


def _by_value(comparison: Comparison, prediction: Prediction) -> Comparison:
    """A bound with explicit constants must hold at each size, and on average over the sizes."""
    points, accuracy = comparison.measurements, prediction.accuracy
    if prediction.is_limit:  # allow as much again as the measurements moved over the larger half of the sizes
        if len(points) < len(prediction.values):
            return comparison
        middle, last = points[(len(points) - 1) // 2], points[-1]
        points, accuracy = (last,), accuracy + abs(last.mean / last.predicted - middle.mean / middle.predicted)
    groups = [(f"at size {point.size}", (point,)) for point in reversed(points)] + [("on average", points)]
    for where, group in groups:
        ratio = float(np.mean([point.mean / point.predicted for point in group]))
        variances = np.array([(point.error / point.predicted / len(group)) ** 2 for point in group])
        error = math.sqrt(variances.sum())
        allowance = accuracy + error * stdtrit(
            _freedom(variances, [p.repetitions - 1 for p in group]), 1 - _FALSE_ALARM
        )
        if any(side * (ratio - 1) > allowance for side in prediction.forbidden):
            reason = f"{where} the mean is {ratio:.3g} times the bound, which sampling error cannot explain"
            return replace(comparison, verdict="disagrees", reason=reason)
    if comparison.verdict == "disagrees":  # the measurements may be approaching the bound, never to cross it
        return replace(
            comparison, verdict="inconclusive", reason=f"the bound holds at each size, yet {comparison.reason}"
        )
    is_close = abs(ratio - 1) <= allowance
    values = (
        f"the values match within {allowance:.1%}" if is_close else f"the values average {ratio:.3g} times the bound"
    )
    return replace(comparison, reason=f"{comparison.reason}; {values}", value_error=error if is_close else None)


def _freedom(variances: Array, freedoms: Sequence[int]) -> float:
    """Welch and Satterthwaite's degrees of freedom for a sum of estimated variances."""
    shares = (variances + 1e-100) / (variances + 1e-100).sum()
    return float(1 / (shares**2 / np.array(freedoms)).sum())
