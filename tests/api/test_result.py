"""Results as SymPy expressions, NumPy functions, files and notebook output."""

import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import boundcalc
from boundcalc.api.asking import ask
from boundcalc.api.files import write


def test_every_exported_name_loads():
    assert all(getattr(boundcalc, name).__name__ == name for name in boundcalc.__all__)


def test_a_function_follows_the_regimes():
    rate = boundcalc.rate("eps^(-w)").function("n", "w")
    expected = [1000 ** (-2 / 3), np.log(1000) / np.sqrt(1000), 1000 ** (-1 / 4)]
    assert rate(1000, [1, 2, 4]) == pytest.approx(expected)
    assert rate(w=1, n=np.array([8, 27])) == pytest.approx([1 / 4, 1 / 9])
    with pytest.raises(TypeError, match="n, w"):
        rate(1000)


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("min(lambda, 3) + max(1, lambda)", [4, 7]),
        ("binomial(lambda, 2) + factorial(lambda)", [3, 30]),
        ("sum(j, j, 1, lambda)", [3, 10]),
        ("integral(x, x, 0, lambda)", [2, 8]),
        ("5", [5, 5]),
    ],
)
def test_a_function_takes_arrays(formula, values):
    assert boundcalc.read(formula).function("lambda")([2, 4]) == pytest.approx(values)


def test_an_answer_without_a_formula_says_so():
    with pytest.raises(boundcalc.Undecided, match="no lower bound"):
        _ = boundcalc.simplify("n + 1").lower


@pytest.mark.parametrize(
    ("failure", "message"),
    [(MemoryError(), "out of memory"), (RecursionError(), "nested too deeply"), (KeyError("x"), "internal error")],
)
def test_a_failure_is_undecided_never_an_answer(failure, message, monkeypatch):
    def work(question):
        raise failure

    monkeypatch.delenv("BOUNDCALC_DEBUG")
    result = ask("prove", {}, work)
    assert (result.status, bool(result)) == ("undecided", False)
    assert message in result.data()["message"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    pytest.importorskip("resource")
    target = tmp_path / "paper.tex"
    target.write_text("old")
    script = (
        "import resource, sys; from boundcalc.api.files import write;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); write(sys.argv[1], 'new' * 1000)"
    )
    run = subprocess.run([sys.executable, "-B", "-c", script, target], capture_output=True, text=True)
    assert "cannot write the file" in run.stderr
    assert (target.read_text(), list(tmp_path.iterdir())) == ("old", [target])


def test_a_write_follows_a_link_and_keeps_the_mode(tmp_path):
    target, link = tmp_path / "paper.tex", tmp_path / "link.tex"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write(link, "new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any(r"\begin{cases}" in data.get("text/latex", "") for data in shown)
    assert any("image/png" in data for data in shown)
    assert any("out of time" in data.get("text/plain", "") for data in shown)
