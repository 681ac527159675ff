"""The time limit stops code that never looks at it, in any thread, and nothing else."""

import importlib
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from boundcalc import deadline
from boundcalc.api.asking import ask
from boundcalc.errors import OutOfTime


def stubborn(_=None):
    """Never checks the deadline, and swallows every Exception. It gives up in the end, so a test fails, not hangs."""
    end = time.monotonic() + 30
    while time.monotonic() < end:
        try:
            sum(range(100))
        except Exception:
            continue


def test_stubborn_code_is_stopped():
    assert "out of time" in ask("prove", {"timeout": 0.01}, stubborn).data()["message"]


def test_only_the_overdue_thread_is_stopped():
    def patient():
        with deadline.limit(60):
            while not hasty.done():
                time.sleep(0.01)
        return "finished"

    with ThreadPoolExecutor(2) as pool:
        hasty = pool.submit(ask, "prove", {"timeout": 0.01}, stubborn)
        assert pool.submit(patient).result() == "finished"
        assert "out of time" in hasty.result().data()["message"]


def test_an_inner_limit_ends_without_the_outer():
    with deadline.limit(60):
        with pytest.raises(OutOfTime), deadline.limit(0.01):
            stubborn()
        time.sleep(0.2)  # rounds of the watchdog, which must now keep quiet
        assert deadline.remaining() > 0


def test_an_inner_limit_does_not_extend_the_outer():
    with pytest.raises(OutOfTime), deadline.limit(0.01), deadline.limit(600):
        stubborn()
    assert deadline.remaining() == float("inf")


def test_an_import_is_not_left_half_done(tmp_path, monkeypatch):
    (tmp_path / "slow_to_load.py").write_text("import time\nfor _ in range(30): time.sleep(0.01)\nloaded = True")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(OutOfTime), deadline.limit(0.01):
        importlib.import_module("slow_to_load")
        stubborn()
    assert sys.modules.pop("slow_to_load").loaded
