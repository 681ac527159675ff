"""Every experiment that `check` can run."""

from boundcalc.numerics.experiments import curves, ellipsoids, interpolators, junk, linear, penalized, spaces, tails
from boundcalc.numerics.experiments.experiment import Experiment

EXPERIMENTS: tuple[Experiment, ...] = tuple(
    experiment
    for module in (curves, penalized, ellipsoids, linear, spaces, interpolators, junk, tails)
    for experiment in module.EXPERIMENTS
)
