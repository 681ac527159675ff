"""Running trials here, on all cores, or on a Dask cluster. Each has its own seed, so the place does not matter."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import takewhile

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from boundcalc import deadline
from boundcalc.errors import InputError, OutOfTime, Undecided
from boundcalc.numerics.experiments.experiment import Experiment, Setting
from boundcalc.numerics.store import Trial

_WORTH_A_POOL = 1.5  # seconds of work, which about pay for starting the processes


@dataclass(frozen=True)
class Task:
    experiment: Experiment
    setting: Setting
    size: int
    index: int
    seed: int

    def run(self, seconds: float) -> Trial | None:
        """The finished trial, or None if it took longer than `seconds`."""
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(self.size, self.index)))
        try:
            with deadline.limit(seconds), np.errstate(all="ignore"):
                values = self.experiment.trial(rng, self.experiment.draws_at(self.size), **self.setting)
        except OutOfTime:
            return None
        except (ArithmeticError, np.linalg.LinAlgError, InputError) as error:
            raise Undecided(f"a trial at size {self.size} broke down: {error}") from error
        if not np.all(np.abs(values) < 1e150):
            raise Undecided(f"a trial at size {self.size} left the range of floating-point numbers")
        return Trial(self.size, self.index, values.tolist())


class Workers:
    """`jobs` processes. By default a run starts in this process, and moves to all cores once it proves long."""

    def __init__(self, jobs: int | None, end: float):
        self.jobs, self.end = jobs, end
        self.start = time.monotonic()

    def finish(self, tasks: Iterable[Task]) -> Iterator[Trial]:
        """The trials as they finish, until the time is up."""
        waiting = iter(tasks)
        while self.jobs == 1 or (self.jobs is None and time.monotonic() - self.start < _WORTH_A_POOL):
            if (task := next(waiting, None)) is None or self.seconds_left() <= 0:
                return
            if trial := task.run(self.seconds_left()):
                yield trial
        calls = (
            joblib.delayed(task.run)(self.seconds_left())
            for task in takewhile(lambda _: self.seconds_left() > 0, waiting)
        )
        pool = joblib.Parallel(self.jobs or -1, return_as="generator_unordered", batch_size=1)
        yield from filter(None, pool(calls))

    def seconds_left(self) -> float:
        return self.end - time.monotonic()


@contextmanager
def workers(jobs: int | None, cluster: str | None, seconds: float) -> Iterator[Workers]:
    """Workers for so many seconds, on the Dask scheduler at `cluster` if one is given."""
    end = time.monotonic() + seconds
    with ExitStack() as stack:
        # Threads in the linear algebra would change the last digits, and slow down such small problems.
        stack.enter_context(threadpool_limits(1))
        if cluster is None:
            stack.enter_context(joblib.parallel_config("loky", inner_max_num_threads=1))
        else:
            try:
                from distributed import Client
            except ImportError as error:
                raise InputError("a cluster needs Dask", hint="install boundcalc[cluster]") from error
            try:
                client = stack.enter_context(Client(cluster, timeout=min(10, seconds)))
            except (OSError, ValueError) as error:
                raise InputError(f"cannot reach a Dask scheduler at {cluster}: {error}") from error
            if not client.nthreads():
                raise InputError(f"the Dask cluster at {cluster} has no workers")
            stack.enter_context(joblib.parallel_config("dask"))
        yield Workers(jobs if cluster is None else -1, end)
