"""Files saved by a release open in every later one. Never regenerate these: add files for a new version."""

import shutil
from pathlib import Path

import pytest

import boundcalc
from boundcalc.syntax import plain

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", ["order", "series", "exact", "sum"])
def test_a_certificate_of_version_1_is_accepted(name):
    assert boundcalc.recheck(HERE / f"{name}-v1.json").status == "proved"


@pytest.mark.parametrize("name", ["leading", "cancelling", "exponential", "rounded"])
def test_a_certificate_of_version_2_is_accepted(name):
    assert boundcalc.recheck(HERE / f"{name}-v2.json").status == "proved"


def test_an_experiment_of_version_1_is_resumed_with_nothing_lost(tmp_path):
    saved = Path(shutil.copy(HERE / "experiment-v1.jsonl", tmp_path))
    assert boundcalc.check("expected_max(subgaussians(N, sigma))", save=saved).status == "ok"
    assert saved.read_text().startswith((HERE / "experiment-v1.jsonl").read_text())


def test_a_rule_file_of_version_1_is_used():
    result = boundcalc.derive("risk(least_squares(ridges(2)))", rules=[HERE / "rules-v1"])
    assert plain(result.answer.regimes[0].value) == "n^(-4/5)"
