"""Repeat an experiment until its slope is known well enough, or the time is up."""

import math
from collections.abc import Callable, Mapping

from boundcalc.derivation.experiment import Comparison
from boundcalc.numerics.experiments.experiment import Experiment, Setting
from boundcalc.numerics.statistics import Prediction, compare
from boundcalc.numerics.store import Store
from boundcalc.numerics.workers import Task, Workers

Progress = Callable[[int, int], None]  # the trials finished, and those planned so far

TARGET_ERROR = 0.01  # of the slope
_FINEST_ERROR = 0.002  # more repetitions will not settle a verdict that is still open here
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
    error = comparison.standard_error
    if error is None:
        return None if all(point.error == 0 for point in comparison.measurements) else 2
    if error > TARGET_ERROR:
        return min(4, 1.1 * (error / TARGET_ERROR) ** 2)
    return 2 if comparison.verdict == "inconclusive" and error > _FINEST_ERROR else None
