from pathlib import Path

import pytest

from boundcalc import prove

LINES = [line for line in Path(__file__).with_name("literature.txt").read_text().splitlines() if line[:1] not in "#"]


@pytest.mark.parametrize("line", LINES)
def test_verdict(line):
    verdict, claim, assumptions, options = [part.strip() for part in f"{line}||".split("|")][:4]
    declared = dict(option.split(maxsplit=1) for option in options.split(";") if option)
    assume = [assumption for assumption in assumptions.split(";") if assumption]
    assert prove(claim, assume=assume, timeout=120, **declared).status == verdict
