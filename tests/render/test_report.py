"""Reports compile, with nothing undefined and nothing in the margin, whatever the text in them."""

import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

import boundcalc
from boundcalc.cli import main
from boundcalc.derivation import Answer, Citation, Regime, Relation, Step
from boundcalc.render import escaping, report
from boundcalc.syntax import parse_formula

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
LONG_SUM = " + ".join(f"x_{i}^2*log(n)/sqrt(y_{i})" for i in range(24))
LONG_PRODUCT = "*".join(f"(x_{i} + y_{i})" for i in range(16))
AWKWARD = (
    r"50% & #1 _a^b ~ {x} } \input{missing} \end{document} $ [ ]|<> `q` " + '"' + " é Ł σ ≲ 中 😀 \0 ^^5c " + "W" * 150
)


def compile_cleanly(tex, folder):
    """Run pdflatex, whose log must hold no complaint."""
    (folder / "report.tex").write_text(tex)
    for _ in range(2):
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-no-shell-escape", "report.tex"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "report.log").read_text(errors="replace")
    assert re.findall(r"(?m)^!.*|^Overfull.*|^Missing character.*|.*undefined.*", log) == []
    assert done.returncode == 0


@needs_tex
@pytest.mark.parametrize(
    "args",
    [
        ["derive", "risk(least_squares(holder(beta, d)))"],
        ["derive", "structural_error(min_norm(lp(5/4, d)))", "-a", "2*n <= d <= n^2"],
        ["prove", "k*log(e*d/k) <~ d", "-a", "1 <= k <= d"],
        ["prove", "sqrt(d/n) <~ d/n"],
        ["prove", "log(1 + x) <= x"],
        ["prove", "n^(1/2) << n", "--timeout=1e-9"],
        ["simplify", "sum(j^(-a), j, 1, n)"],
        ["optimize", "D/eta + eta*T", "--over=eta", "-a", "eta <= 1"],
        ["solve", "sqrt(d/n) <= eps", "--for=n"],
        ["dudley", "eps^(-w)", "--radius=D"],
        ["rate", "--entropy=eps^(-w)"],
        ["read", LONG_SUM],
        ["verify", "paper.txt"],
        ["check", "risk(least_squares(lipschitz(1)))"],
    ],
    ids=lambda args: " ".join(args[:2])[:40],
)
def test_the_report_of_each_command_compiles(args, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.txt").write_text("log(n) <~ n\nn <~ log(n)\n")
    result = CliRunner().invoke(main, ["report", *args, "-o", "out.tex"], catch_exceptions=False)
    assert result.output == ""
    compile_cleanly((tmp_path / "out.tex").read_text(), tmp_path)


def awkward_answer():
    wide, solid, n = map(parse_formula, (LONG_SUM, LONG_PRODUCT, "n"))
    work = Citation("a key, with % signs}", (AWKWARD, "Sara van de Geer"), AWKWARD, 2000, AWKWARD, AWKWARD)
    step = Step((AWKWARD, wide, ", ", Relation(solid, "<=", wide), "."), (Relation(wide, "<~", solid),), work)
    for _ in range(9):
        step = Step((AWKWARD,), substeps=(step,))
    regimes = (
        Regime((Relation(n, "<~", solid),), value=wide, lower=solid, hypotheses=(AWKWARD,), steps=(step,)),
        Regime((Relation(n, ">>", solid),), value=n, notes=((AWKWARD,),)),
    )
    notes = ((" ".join(sorted(escaping._TYPESET)),),)
    return Answer(command="derive", status="ok", title=(AWKWARD,), subject=solid, regimes=regimes, notes=notes)


@needs_tex
def test_awkward_text_and_wide_formulas_compile(tmp_path):
    compile_cleanly(report.document(awkward_answer()), tmp_path)


@needs_tex
def test_a_fragment_compiles_inside_a_paper_with_its_bibtex(tmp_path):
    result = boundcalc.derive("risk(least_squares(holder(beta, d)))")
    fragment = result.report(fragment=True)
    packages = fragment.partition("\n")[0].removeprefix("% Packages needed: ")
    paper = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}" + "\n" + fragment
    paper += r"\bibliographystyle{plain}\bibliography{works}\end{document}"
    (tmp_path / "works.bib").write_text(result.bibtex())
    (tmp_path / "report.tex").write_text(paper)
    subprocess.run(["pdflatex", "-interaction=batchmode", "report.tex"], cwd=tmp_path, check=True)
    subprocess.run(["bibtex", "report"], cwd=tmp_path, check=True)
    compile_cleanly(paper, tmp_path)
    assert r"\bibitem" in (tmp_path / "report.bbl").read_text()


def test_a_report_states_the_hypotheses_and_the_counterexample():
    tex = boundcalc.prove("d <~ k", assume="1 <= k <= d").report()
    assert r"Assume that $1 \le k \le d$" in tex
    assert re.search(r"is false: .*\$d = t\$", tex)


def test_greek_letters_keep_the_shape_that_the_user_wrote():
    assert boundcalc.read(r"\epsilon + \varphi").latex() == r"\epsilon + \varphi"
    assert boundcalc.read(r"\varepsilon + \phi").latex() == r"\varepsilon + \phi"


def test_bounds_of_one_side_are_never_shown_as_the_order():
    upper, lower, n = map(parse_formula, ("1/sqrt(n)", "1/n", "n"))
    result = boundcalc.Result(Answer(command="derive", status="ok", subject=n, regimes=(Regime((), upper, lower),)))
    assert re.findall(r"\\(lesssim|gtrsim|asymp)", result.latex()) == ["lesssim", "gtrsim"]
    assert "<~ 1/sqrt(n)\n  >~ 1/n" in result.text()


@pytest.mark.parametrize(("extra", "signs"), [({}, ["asymp"]), ({"tight": False}, ["lesssim", "gtrsim"])])
def test_equal_bounds_are_the_order_unless_they_hold_in_different_settings(extra, signs):
    n = parse_formula("n")
    answer = Answer(command="derive", status="ok", subject=n, regimes=(Regime((), n, n, extra=extra),))
    assert re.findall(r"\\(lesssim|gtrsim|asymp)", boundcalc.Result(answer).latex()) == signs
