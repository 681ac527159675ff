"""The time limit of the question in hand."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from boundcalc.errors import OutOfTime

_end: ContextVar[float] = ContextVar("deadline", default=math.inf)


def remaining() -> float:
    """Seconds left, to pass on to a library that has a time limit of its own."""
    return _end.get() - time.monotonic()


def check() -> None:
    """Raise OutOfTime if the limit has passed. Searches call this in their loops."""
    if remaining() < 0:
        raise OutOfTime


@contextmanager
def limit(seconds: float) -> Iterator[None]:
    """Limit the enclosed work. An inner limit never extends an outer one."""
    token = _end.set(min(_end.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _end.reset(token)
