"""Whole documents. Each sample says in comments what the verdicts on its lines must be."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

import boundcalc

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())
EXAMPLES = Path(__file__).parents[2] / "examples"
MARKER = re.compile(r"(?:%|#|<!--) ((?:[PRUNG] ?)+)(?:-->)?$")
STATUS = {"P": "proved", "R": "refuted", "U": "undecided", "N": "unchecked", "G": "premise"}


def statuses(path):
    found = defaultdict(list)
    for step in boundcalc.verify(path, step_timeout=120).answer.checked:
        found[step.place.line].append(step.verdict.status)
    return dict(found)


def numbered(path):
    return enumerate(path.read_text(encoding="utf-8").split("\n"), 1)


def marked(path):
    return {
        n: [STATUS[mark] for mark in found[1].split()] for n, line in numbered(path) if (found := MARKER.search(line))
    }


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_verdicts(path):
    assert statuses(path) == marked(path)


@pytest.mark.parametrize("name", ["layouts.tex", "notes.md", "steps.txt"])
def test_a_file_as_windows_saves_it_reads_the_same(name, tmp_path):
    sample, saved = SAMPLES[0].with_name(name), tmp_path / name
    content = (
        sample.read_text(encoding="utf-8").rstrip().replace("    ", "\t").replace("\n", "\r\n").encode("utf-8-sig")
    )
    saved.write_bytes(content)
    assert statuses(saved) == marked(sample)
    assert saved.read_bytes() == content


@pytest.mark.parametrize("name", ["ridgeless.tex", "chaining.tex", "penalized.tex"])
def test_the_retraced_sources_are_proved_but_for_their_slips(name):
    found = statuses(EXAMPLES / name)
    slips = {number for number, line in numbered(EXAMPLES / name) if line.endswith("% as printed")}
    assert {line: on_line for line, on_line in found.items() if set(on_line) - {"proved", "premise"}} == {
        line: ["refuted"] for line in slips
    }
    assert sum(on_line.count("proved") for on_line in found.values()) >= 5
