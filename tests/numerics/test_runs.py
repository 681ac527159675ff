"""Saving, resuming and sharing out the trials changes no result."""

import json

import pytest

import boundcalc
from boundcalc.errors import InputError
from boundcalc.numerics.workers import Task

QUESTION = "risk(least_squares(monotone(1)))"


def run(question=QUESTION, claim="n^(-2/3)", **options):
    return boundcalc.check(question, claim, **{"jobs": 1, "sizes": "50:2000:4", **options}).answer.comparison


def test_the_seed_fixes_the_result():
    assert run(seed=3) == run(seed=3) != run(seed=4)


def test_processes_change_nothing():
    assert run(jobs=2) == run()


def test_a_local_cluster_changes_nothing():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local) as cluster:
        assert run(cluster=cluster.scheduler_address) == run()
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 4
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        with pytest.raises(InputError, match="no workers"):
            run(cluster=cluster.scheduler_address)


def test_an_interrupted_run_resumes_to_the_same_result(tmp_path, monkeypatch):
    file, calls, real = tmp_path / "run.jsonl", [], Task.run

    def counted(task, seconds):
        calls.append((task.size, task.index))
        if len(calls) == 4:
            raise KeyboardInterrupt
        return real(task, seconds)

    whole = run(seed=5)
    monkeypatch.setattr(Task, "run", counted)
    with pytest.raises(KeyboardInterrupt):
        run(seed=5, save=file)
    assert len(file.read_text().splitlines()) == 1 + 3
    assert run(save=file) == whole
    assert len(calls) == len(set(calls)) + 1

    calls.clear()
    assert run(claim="1/n", save=file).verdict == "disagrees"
    assert not calls


def test_a_file_cut_anywhere_by_a_crash_is_completed(tmp_path):
    file = tmp_path / "run.jsonl"
    whole, content = run(save=file), file.read_bytes()
    header = content.index(b"\n")
    for length in (0, 9, header, header + 1, header + 30, len(content) // 2, len(content) - 1):
        file.write_bytes(content[:length])
        assert run(save=file) == whole
        assert file.read_bytes() == content


@pytest.mark.parametrize(
    ("damage", "options", "message"),
    [
        (lambda text: "my notes\n", {}, "left alone"),
        (lambda text: "my notes", {}, "left alone"),
        (lambda text: text.replace('"version":1', '"version":2'), {}, "format version 2"),
        (lambda text: text.replace('"index":0', '"index":"0"', 1), {}, ":2: not a trial"),
        (str, {"seed": 1}, "its seed is 0"),
        (str, {"along": "sigma = 1"}, "its arguments"),
        (str, {"question": "gaussian_width(monotone(1))"}, "its experiment"),
    ],
)
def test_another_file_is_refused_and_kept(tmp_path, damage, options, message):
    file = tmp_path / "run.jsonl"
    run(save=file)
    file.write_text(before := damage(file.read_text()))
    with pytest.raises(InputError, match=message):
        run(save=file, **options)
    assert file.read_text() == before


def test_the_file_holds_the_raw_measurements(tmp_path):
    comparison = run(save=tmp_path / "run.jsonl", repetitions=100)
    header, *trials = map(json.loads, (tmp_path / "run.jsonl").read_text().splitlines())
    values = [value for trial in trials if trial["size"] == 2000 for value in trial["values"]]
    assert (header["format"], header["version"]) == ("boundcalc-check", 1)
    assert len(values) == comparison.measurements[-1].repetitions >= 100
    assert sum(values) / len(values) == pytest.approx(comparison.measurements[-1].mean)


@pytest.mark.parametrize("place", ["missing/run.jsonl", "."])
def test_an_unusable_place_is_bad_input(tmp_path, place):
    with pytest.raises(InputError):
        run(save=tmp_path / place)


def test_what_was_measured_in_time_is_reported(monkeypatch):
    real, clock = Task.run, iter(range(9, -99, -1))
    monkeypatch.setattr(Task, "run", lambda task, seconds: real(task, seconds) if task.size < 2000 else None)
    monkeypatch.setattr("boundcalc.numerics.workers.Workers.seconds_left", lambda _: next(clock))
    comparison = run()
    assert (comparison.verdict, len(comparison.measurements)) == ("inconclusive", 3)
