"""The time limit of the question in hand.

Searches call `check` in their loops, and Z3 is handed `remaining`. For code that does neither, such as SymPy's,
a watchdog thread raises OutOfTime in the overdue thread. No signal is involved, so this works in any thread.
A single operation on big numbers cannot be interrupted: those are kept short by limits on size.
"""

import ctypes
import functools
import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

from boundcalc.errors import OutOfTime

DEFAULT_SECONDS = 20.0
_GRACE = 0.05  # seconds left to `check` before the watchdog steps in, and between its rounds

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
    outer = _end.get()
    try:
        _watch(min(outer, time.monotonic() + seconds))
        yield
    finally:
        try:
            _watch(outer)
        except OutOfTime:  # an interruption that was already on its way
            _watch(outer)
            raise


def _watch(end: float) -> None:
    _end.set(end)
    _watchdog.watch(threading.get_ident(), end)


class _Watchdog:
    """A thread that looks in on the limited threads every `_GRACE` seconds, and ends when there are none."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._ends: dict[int, float] = {}
        self._lock = threading.Lock()
        self._running = False

    def watch(self, thread: int, end: float) -> None:
        with self._lock:
            if end == math.inf:
                self._ends.pop(thread, None)
                return
            self._ends[thread] = end
            if not self._running:
                threading.Thread(target=self._patrol, name="boundcalc-deadline", daemon=True).start()
                self._running = True

    def _patrol(self) -> None:
        while True:
            time.sleep(_GRACE)
            with self._lock:
                if not self._ends:
                    self._running = False
                    return
                for thread, end in self._ends.items():
                    if time.monotonic() > end + _GRACE and _can_interrupt(sys._current_frames().get(thread)):
                        _interrupt(thread)


def _interrupt(thread: int) -> None:
    _ignore_lost_interruptions()
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(OutOfTime))


@functools.cache
def _ignore_lost_interruptions() -> None:
    """Python prints and drops an exception that lands in a weak reference's callback. The next round repeats it."""
    report = sys.unraisablehook
    sys.unraisablehook = lambda lost: None if lost.exc_type is OutOfTime else report(lost)


def _can_interrupt(frame: FrameType | None) -> bool:
    """Not in an import, a finaliser or this module's own books, which an exception would leave half done."""
    if frame is None or frame.f_code.co_name in ("__enter__", "__exit__"):
        return False
    while frame:
        code = frame.f_code
        if code.co_name == "__del__" or code.co_filename in (__file__, "<frozen importlib._bootstrap>"):
            return False
        frame = frame.f_back
    return True


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_watchdog.reset)
