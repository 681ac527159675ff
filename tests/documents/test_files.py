"""Included files, bad input, limits and the report."""

import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner

import boundcalc
from boundcalc.cli import main
from boundcalc.errors import InputError, LimitError


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text, encoding="utf-8")


def verdicts(**options):
    return [(str(step.place), step.verdict.status) for step in boundcalc.verify("main.tex", **options).answer.checked]


def test_includes_and_local_packages():
    write(
        main_tex="\\usepackage{amsmath,mine}\n\\input defs\n\\begin{document}\n\\include{part}\n"
        "\\[ \\twice{x} \\le x^2 \\]\n\\end{document}",
        mine_sty="\\def\\twice#1{2#1} \\def\\my@loop{\\my@loop} \\my@loop $2 < 1$",
        defs_tex="% boundcalc: assume y > 0",
        part_tex="% boundcalc: assume x >= 2\n\\[ \\twice{y} \\le y \\]\n\\[ x^2 \\le 3x \\]",
    )
    assert verdicts() == [("part.tex:2", "refuted"), ("part.tex:3", "refuted"), ("main.tex:5", "proved")]


def test_the_comments_of_an_included_file_refute_nothing_after_it():
    write(main_tex="\\begin{document}\\input{part}\n\\[ x^2 \\le 3x \\]", part_tex="% boundcalc: assume x >= 2\n")
    assert verdicts() == [("main.tex:2", "undecided")]


def test_a_missing_file_is_reported():
    write(main_tex="\\input{gone}")
    assert "main.tex:1: gone was not found" in boundcalc.verify("main.tex").answer.notes[0][0]


def test_options_act_as_comments():
    write(main_tex="\\[ d^2/n \\le d \\]\n\\[ p/n \\lesssim 1/n \\]")
    assert [status for _, status in verdicts()] == ["undecided", "undecided"]
    assert [status for _, status in verdicts(assume="d <= n", const="p")] == ["proved", "proved"]


@pytest.mark.parametrize(
    ("text", "kind", "words", "line"),
    [
        ("\\def\\a{\\b}\\def\\b{\\a}\n$\\a$", LimitError, "\\a never stops expanding", 2),
        ("\\def\\a#1{#1#1}\n\n\\a\\a", LimitError, "never stops expanding", 3),
        ("\\def\\a{x\\a\\a}\n\\a", LimitError, "never stops expanding", 2),
        ("\n\\input{main}", InputError, "include each other: main.tex -> main.tex", 2),
        ("% boundcalc: asume x > 0", InputError, "unknown comment", 1),
        ("\n% boundcalc: assume x >", InputError, "ends after '>'", 2),
        ("% boundcalc: assume x > 2\n% boundcalc: assume x < 1", InputError, "contradictory", 2),
        ("$" + "x+" * 30000 + "x$", LimitError, "longer than the limit", 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_documents_name_the_place(text, kind, words, line):
    write(main_tex=text)
    with pytest.raises(kind) as caught:
        boundcalc.verify("main.tex")
    assert words in caught.value.message
    assert (caught.value.file, caught.value.line) == ("main.tex", line)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_as_the_cause(encoding):
    Path("main.tex").write_bytes("Hölder".encode(encoding))
    with pytest.raises(InputError, match="UTF-8"):
        boundcalc.verify("main.tex")


def test_definitions_that_explode_leave_a_step_unchecked():
    doubling = "".join(f"$a_{{{k}}} := a_{{{k + 1}}} + a_{{{k + 1}}}$ " for k in range(40))
    write(main_tex=f"{doubling}\n\\[ a_0 \\ge 0 \\]\n$u := 9^9$ \\[ 9^u \\le 1 \\]")
    assert [entry for entry in verdicts() if entry[1] != "premise"] == [
        ("main.tex:2", "unchecked"),
        ("main.tex:3", "unchecked"),
    ]


def test_a_step_out_of_time_does_not_stop_the_rest():
    write(main_tex="\\[ x^3 + 2 \\ge 3x \\] \\[ y^5 + 4 \\ge 5y \\]")
    assert [status for _, status in verdicts(step_timeout=1e-9)] == ["undecided", "undecided"]


def test_the_report():
    write(
        main_tex="% boundcalc: assume d >= 1\n\\[ \\frac{d}{n} \\le \\frac{2d}{n}\n\\lesssim \\sqrt{\\frac{d}{n}} \\]"
    )
    result = CliRunner().invoke(main, ["verify", "main.tex"])
    assert result.exit_code == 1
    assert "main.tex:3: error: refuted: along" in result.output
    assert result.output.endswith("2 steps: 1 proved, 1 refuted, 0 undecided, 0 unchecked.\n")
    data = json.loads(CliRunner().invoke(main, ["verify", "main.tex", "--json"]).output)
    assert data["chains"] == [
        {"file": "main.tex", "line": 2, "last_line": 3, "relation": "d/n <~ sqrt(d/n)", "proved": False}
    ]
    write(main_tex=f"{data['steps'][1]['comment']}\n{Path('main.tex').read_text()}")
    assert CliRunner().invoke(main, ["verify", "main.tex"]).exit_code == 0
    assert [status for _, status in verdicts()] == ["proved", "proved"]


def test_steps_are_never_refuted_through_a_symbol_that_the_prose_may_define():
    """Each step is true for h = n^e, which only the words say."""
    rng, lines = random.Random(0), []
    for _ in range(25):
        e, a, b = rng.choice([-2, -1, 1, 2]), rng.randint(1, 3), rng.randint(-3, 3)
        sign = rng.choice(["=", r"\le", r"\ge", r"\lesssim", r"\gtrsim", r"\asymp"])
        lines.append(
            rf"The bandwidth is a power of the sample size. \[ h^{{{a}}} n^{{{b}}} + n {sign} n^{{{a * e + b}}} + n. \]"
        )
    write(main_tex="\n".join(lines))
    found = [status for _, status in verdicts()]
    assert len(found) == 25
    assert "refuted" not in found


@pytest.mark.parametrize("suffix", ["tex", "md", "txt"])
def test_any_text_is_read_or_refused(suffix):
    rng = random.Random(2)
    parts = [
        *"$$${}&&()[]^_,.=<#%~xxn12 \n\n",
        "$$",
        r"\[",
        r"\]",
        r"\\",
        r"\le ",
        ":=",
        r"\text{",
        r"\begin{align}",
        r"\end{align}",
        r"\begin{proof}",
        r"\end{proof}",
        r"\def\a",
        r"\a ",
        r"\newcommand",
        r"\let",
        r"\tag",
        r"\stackrel",
        r"\underbrace",
        r"\quad ",
        r"\intertext",
        r"\input",
        r"\iffalse",
        " if ",
        "Let ",
        "```",
        "<!--",
        "-->",
        "% boundcalc: given\n",
        "¶",
    ]
    steps = 0
    for _ in range(300):
        Path(f"main.{suffix}").write_text("".join(rng.choices(parts, k=40)), encoding="utf-8")
        try:
            result = boundcalc.verify(f"main.{suffix}")
        except InputError:
            continue
        assert result.text(explain=True)
        steps += len(result.answer.checked)
    assert steps > 10
