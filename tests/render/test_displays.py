"""Breaking a display across lines changes its layout and nothing else."""

import random
import re

import pytest

from boundcalc.render.displays import LINE, aligned, width
from boundcalc.syntax import latex, parse_formula

TERMS = ["sqrt(a + b)", "(a - b)^2", "log(1 + a/b)", "min(a + 1, b)", "(a + b)/(a - 1)", "abs(a - b)*n^(1 - a)", "a*b"]


@pytest.mark.parametrize("seed", range(20))
def test_a_long_sum_is_broken_between_its_terms(seed):
    rng = random.Random(seed)
    tex = latex(parse_formula("n" + "".join(rng.choice("+-") + rng.choice(TERMS) for _ in range(30))))
    lines = [
        re.sub(r"^\s*(x &= |&\\qquad\{\})| \\\\$", "", line) for line in aligned([("x", f"= {tex}")]).splitlines()[1:-1]
    ]
    assert "".join(lines) == tex
    assert all(width(line) <= LINE for line in lines)
    for line in lines:
        parse_formula(f"0 {line}" if line is not lines[0] else line)  # raises if a bracket was cut
