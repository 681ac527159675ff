"""Every example in the README and the manual runs, and prints what the page says.

A `console` block holds commands after `$ `, each followed by its output; `...` stands for any text. A `pycon` block is
a doctest. The examples of one page run in order in one folder, which starts with a copy of `examples/`.
`$ cat FILE` for a file that is not there yet creates it from the text shown.

To rewrite the output that no longer matches: BOUNDCALC_REFRESH=1 pytest tests/test_manual.py
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from boundcalc.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(?P<kind>console|pycon)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?P<line>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)


def matches(shown, printed):
    def steady(text):
        return re.sub(r" +$", "", re.sub(r'"seconds": [\d.e-]+', '"seconds": 0', text), flags=re.MULTILINE).strip("\n")

    pattern = re.escape(steady(shown) + "\n")
    pattern = re.sub(r"(?m)^(\\ )*\\\.\\\.\\\.\\\n", ".*", pattern).replace(r"\.\.\.", ".*")
    return bool(re.fullmatch(pattern, steady(printed) + "\n", re.DOTALL))


class Session(doctest.DocTestRunner):
    """Runs the blocks of one page, and returns each with the output that it really gives."""

    def __init__(self):
        super().__init__(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        self.names, self.exit_code, self.corrections = {}, 0, []

    def block(self, match):
        body = COMMAND.sub(self.command, match["body"]) if match["kind"] == "console" else self.python(match["body"])
        return f"```{match['kind']}\n{body}```"

    def command(self, match):
        printed = self.output(match["line"].replace("\\\n", ""), match["shown"])
        return match[0] if matches(match["shown"], printed) else f"$ {match['line']}\n{printed}"

    def output(self, line, shown):
        words = shlex.split(line, comments=True)
        if words[0] == "cat" and len(words) == 2 and not Path(words[1]).exists():
            Path(words[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(words[1]).write_text(shown.rstrip("\n") + "\n", encoding="utf-8")
        if words[0] == "boundcalc" and not re.search(r"[|<>;&$*]", re.sub(r"'[^']*'", "", line)):
            result = CliRunner().invoke(main, words[1:], prog_name="boundcalc", catch_exceptions=False)
            self.exit_code = result.exit_code
            return result.output
        run = subprocess.run(
            ["sh", "-c", f"(exit {self.exit_code}); {line}"],
            env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.exit_code = run.returncode
        return run.stdout

    def python(self, body):
        test = doctest.DocTestParser().get_doctest(body, self.names, "manual", None, 0)
        self.run(test, clear_globs=False)
        self.names, lines = test.globs, body.splitlines(keepends=True)
        while self.corrections:
            example, got = self.corrections.pop()
            start = example.lineno + example.source.count("\n")
            lines[start : start + example.want.count("\n")] = [re.sub(r"(?m)^\n", "<BLANKLINE>\n", got)]
        return "".join(lines)

    def report_failure(self, out, test, example, got):
        self.corrections.append((example, got))

    def report_unexpected_exception(self, out, test, example, exc_info):
        raise exc_info[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_print_what_the_page_says(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    written = page.read_text(encoding="utf-8")
    actual = BLOCK.sub(Session().block, written)
    if actual != written and os.environ.get("BOUNDCALC_REFRESH"):
        page.write_text(actual, encoding="utf-8")
    assert written.splitlines() == actual.splitlines()


@pytest.mark.parametrize(
    ("shown", "printed", "expected"),
    [
        ("a\nb\n", "a\nb\n", True),
        ("a\n", "a\nb\n", False),
        ("", "a\n", False),
        ("a\n...\n", "a\n", True),
        ("a\n  ...\nd\n", "a\nb\nc\nd\n", True),
        ("a\n...\nd\n", "a\nb\nc\n", False),
        ("slope ... fits\n", "slope -0.66 fits\n", True),
    ],
)
def test_an_ellipsis_is_the_only_wildcard(shown, printed, expected):
    assert matches(shown, printed) is expected
