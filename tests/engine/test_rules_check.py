"""`rules check` passes the true rules, and fails when a slip is planted."""

import json
import shutil
from pathlib import Path

import boundcalc.rules
import pytest
from click.testing import CliRunner

from boundcalc.cli import main
from boundcalc.engine import checking
from boundcalc.engine.library import Library
from boundcalc.engine.library.files import blocks_in


def check(*arguments):
    result = CliRunner().invoke(main, ["rules", "check", "--json", *map(str, arguments)])
    return result.exit_code, json.loads(result.output)


def test_true_rules_pass_and_the_untested_are_counted():
    code, report = check("holder", "hoeffding", "convex-sets-entropy")
    assert (code, report["findings"]) == (0, [])
    assert "convex-sets-entropy" in report["untested"]
    assert not {"holder", "hoeffding"} & set(report["untested"])


@pytest.mark.parametrize(
    ("statement", "when"),
    [
        ("uniform_smoothness(lp(p, d)) <= (p - 1)/2", ["2 <= p < oo"]),
        ("uniform_convexity(hilbert(d)) = 1/8", []),
        ("entropy(holder(beta, d), eps) <~ eps^(-d/(2*beta))", []),
        ("minimax(total_variation(k)) >~ n^(-k/(2*k + 1))", []),
        ("expected_max(subgaussians(N, sigma)) <= sigma*sqrt(log(N))", []),
        ("entropy(finite(N), eps) <= 1", ["N < 1"]),
    ],
)
def test_a_planted_slip_is_found(rules, statement, when):
    code, report = check(
        "--rules", rules(f'[[rule]]\nid = "slip"\nstates = ["{statement}"]\nwhen = {json.dumps(when)}')
    )
    assert code == 1
    assert all("slip" in [rule["id"] for rule in finding["suspects"]] for finding in report["findings"])


@pytest.mark.parametrize(
    ("file", "old", "new", "rule"),
    [
        (
            "banach-spaces",
            "uniform_smoothness(Lp(p)) = p - 1",
            "uniform_smoothness(Lp(p)) = p",
            "function-space-smoothness",
        ),
        ("banach-spaces", "~~ d^(1/p + 1/2)", "~~ d^(1/p + 1/4)", "lp-mean-norm"),
        ("smooth-classes", "eps^(-d/m)", "eps^(-d/(m + 1))", "sobolev"),
        ("tails", "<= b^2/4", "<= b^2/8", "hoeffding"),
    ],
)
def test_a_slip_that_agrees_with_all_other_rules_is_found_by_experiment(tmp_path, file, old, new, rule):
    folder = shutil.copytree(Path(boundcalc.rules.__file__).parent, tmp_path / "rules")
    path = folder / f"{file}.toml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    library = Library(blocks_in(folder, is_builtin=True))
    _, findings = checking.tested(library, [r for r in library.rules() if r.id == rule])
    assert any("measured" in "".join(part for part in finding.says if isinstance(part, str)) for finding in findings)
