"""Repeat an experiment until its slope is known well enough, or the time is up."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress

from boundcalc import deadline
from boundcalc.derivation.experiment import Comparison
from boundcalc.errors import OutOfTime
from boundcalc.numerics.experiments.experiment import Experiment, Setting
from boundcalc.numerics.statistics import MARGIN, Prediction, compare
from boundcalc.numerics.store import Store
from boundcalc.numerics.workers import Task, Workers

Progress = Callable[[int, int], None]  # the trials finished, and those planned so far

TARGET_ERROR = 0.01  # of the slope
_VALUE_ERROR = 0.007  # relative, of values that lie near a bound with explicit constants
_FINEST_ERROR = 0.002  # more repetitions will not settle a verdict that is still open here
_GRACE = 0.2  # seconds to wait for the trials that are under way when the time is up
_FIRST_LOOK = 6  # repetitions at each size: with fewer, their spread is too uncertain to go by


def study(
    experiment: Experiment,
    settings: Mapping[int, Setting],
    prediction: Prediction,
    store: Store,
    workers: Workers,
    repetitions: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Each round is planned from the trials of earlier rounds alone, so a resumed run ends as an unbroken one would."""

    def run(counts: Mapping[int, int]) -> None:
        planned = [(size, index) for index in range(max(counts.values())) for size in counts if index < counts[size]]
        missing = [key for key in planned if key not in store.trials]
        tasks = (Task(experiment, settings[size], size, index, store.header.seed) for size, index in missing)
        for done, trial in enumerate(workers.finish(tasks), len(planned) - len(missing) + 1):
            store.add(trial)
            if progress:
                progress(done, len(planned))

    with suppress(OutOfTime), deadline.limit(workers.seconds_left() + _GRACE):
        run(dict.fromkeys(settings, 1))
        wanted = repetitions or _FIRST_LOOK
        counts = {size: math.ceil(wanted / max(1, len(store.samples(size, 1)))) for size in settings}
        if repetitions is None:
            counts = dict.fromkeys(settings, max(counts.values()))
        run(counts)
        while repetitions is None and workers.seconds_left() > 0:
            growth = _growth(compare({size: store.samples(size, count) for size, count in counts.items()}, prediction))
            if growth is None:
                break
            counts = dict.fromkeys(settings, math.ceil(growth * max(counts.values())))
            run(counts)
    return compare({size: store.samples(size) for size in settings}, prediction)


def _growth(comparison: Comparison) -> float | None:
    """By what factor to multiply the trials, if they are too few."""
    error, interval = comparison.standard_error, comparison.interval
    if error is None or interval is None:
        return None if all(point.error == 0 for point in comparison.measurements) else 2
    distance = max(interval[0] - comparison.predicted_slope, comparison.predicted_slope - interval[1])
    if error > TARGET_ERROR * (3 if distance > 4 * MARGIN else 1):  # a glaring difference needs less care
        return min(4, 1.1 * (error / TARGET_ERROR) ** 2)
    if (comparison.value_error or 0) > _VALUE_ERROR:
        return 2
    return 2 if comparison.verdict == "inconclusive" and distance <= MARGIN and error > _FINEST_ERROR else None
