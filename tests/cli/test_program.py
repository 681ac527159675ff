"""The command as a shell sees it: exit codes, streams, signals and completion."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from boundcalc.cli import main
from boundcalc.cli.program import COMMANDS

PROGRAM = [sys.executable, "-m", "boundcalc"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def run(*args, **keywords):
    return CliRunner().invoke(main, args, prog_name="boundcalc", catch_exceptions=False, **keywords)


@pytest.mark.parametrize(
    ("args", "code", "status"),
    [
        (["simplify", "n + 1"], 0, "ok"),
        (["prove", "log(n) << n"], 0, "proved"),
        (["prove", "n << log(n)"], 1, "refuted"),
        (["prove", "n +"], 2, "error"),
        (["prove"], 2, "error"),
        (["rate", "--entropy", "eps^(-w)", "--timeout", "1e-9"], 3, "undecided"),
    ],
)
def test_exit_codes(args, code, status):
    assert run(*args).exit_code == code
    result = run(*args, "--json")
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (code, status)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["read", ""], "empty"),
        (["read", "sqrt(n"], "never closed"),
        (["prove", "n"], "expected a relation"),
        (["simplify", "1/(n-n)"], "n - n != 0"),
        (["simplify", "9^9^9^9"], "too large"),
        (["simplify", "factorial(10^12)"], "too large"),
        (["simplify", "n", "-a", "d > 2", "-a", "d < 1"], "contradictory"),
        (["simplify", "n", "--rules", "missing"], "does not exist"),
        (["simplify", "a", "+", "b"], "single quotes"),
        (["simplfy", "n"], "Did you mean 'simplify'"),
        (["solve", "1 < x < 2", "--for", "x"], "one relation"),
        (["optimize", "x", "--over", "y"], "does not occur"),
        (["derive", "uniform_convexity(lp(1/2, d))"], "p >= 1"),
        (["verify", "missing.tex"], "missing.tex"),
        (["batch", "missing.jsonl"], "missing.jsonl"),
        (["report", "simplify", "n", "-o", "missing/n.tex"], "cannot write"),
        (["report", "batch", "-"], "does not answer a question"),
        (["simplify", "n", "--plot", "n.gif"], ".pdf, .png or .svg"),
    ],
)
def test_bad_input_names_its_cause(args, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_the_caret_stands_under_the_place():
    _, formula, carets, *_ = run("read", "x + " * 50 + "sqrt(n").stderr.splitlines()
    assert formula[carets.index("^") :] == "(n"


@pytest.mark.parametrize("formula", ["-x^2", "-a*h", "-log(x)"])
def test_a_formula_may_start_with_a_minus_sign(formula):
    assert run("read", formula, "-a", "-x < -1").stdout.splitlines()[0] == formula
    assert run("report", "simplify", f"{formula} + 1 - ({formula})").exit_code == 0


def test_a_relation_can_be_read():
    assert run("read", r"a \lesssim b \le c").stdout.splitlines()[0] == "a <~ b <= c"
    assert run("read", "a <~ b <= c", "--latex").stdout == "a \\lesssim b \\le c\n"


def test_colour_is_for_terminals_and_can_be_refused():
    assert "\x1b" not in run("prove", "n > 0").stdout
    assert "\x1b[32m" in run("prove", "n > 0", color=True, env={"NO_COLOR": None}).stdout
    assert "\x1b" not in run("prove", "n > 0", color=True, env={"NO_COLOR": "1"}).stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"boundcalc {command} " in run(command, "--help").stdout.partition("\n")[2]


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from boundcalc.cli.program import COMMANDS, main\n"
        "for name in COMMANDS: main([name, '--help'], standalone_mode=False)\n"
        "sys.exit(' '.join({'sympy', 'numpy', 'z3'} & sys.modules.keys()) or None)"
    )
    assert subprocess.run([sys.executable, "-c", script], **PIPES).stderr == ""


@pytest.mark.parametrize(
    ("line", "offered"),
    [("boundcalc sim", "simplify"), ("boundcalc derive risk(least_squares(holde", "risk(least_squares(holder(")],
)
def test_completion(line, offered):
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" ")), "_BOUNDCALC_COMPLETE": "bash_complete"}
    assert f"plain,{offered}" in run(env=words).stdout.splitlines()


def test_one_bad_line_never_stops_a_batch():
    good = json.dumps({"args": ["read", "n"], "id": 7}).encode()
    bad = [b"{", b"\xff", b"", b"[]", b'{"args": []}', b'{"args": [1]}', b"[" * 10**5, b"x" * 3 * 10**6]
    bad += [
        json.dumps({"args": args}).encode()
        for args in (["nothing"], ["read", "--help"], ["check", "--list"], ["batch", "-"], ["read", "("])
    ]
    result = run("batch", "-", input=b"\n".join(line for fault in bad for line in (fault, good)))
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(answer["status"], answer.get("id")) for answer in answers] == [("error", None), ("ok", 7)] * len(bad)
    assert all(answer["seconds"] >= 0 for answer in answers)
    assert result.exit_code == 0


def test_a_line_of_a_batch_overrides_its_time_limit():
    lines = [json.dumps({"args": ["rate", "--entropy=eps^(-w)", *own]}) for own in ([], ["--timeout=60"])]
    output = run("batch", "--timeout=1e-9", "-", input="\n".join(lines)).stdout
    assert [json.loads(line)["status"] for line in output.splitlines()] == ["undecided", "ok"]


def ask(process):
    print(json.dumps({"args": ["read", "n"]}), file=process.stdin, flush=True)


def test_a_batch_streams_and_ctrl_c_ends_it_quietly():
    with subprocess.Popen(
        [*PROGRAM, "batch", "-"], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **PIPES
    ) as process:
        ask(process)
        assert json.loads(process.stdout.readline())["status"] == "ok"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "")


def test_a_closed_pipe_ends_it_quietly():
    with subprocess.Popen([*PROGRAM, "batch", "-"], **PIPES) as process:
        process.stdout.close()
        ask(process)
        assert (process.wait(60), process.stderr.read()) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_a_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*PROGRAM, "--help"], **PIPES | {"stdout": full}, env=os.environ | {"LC_ALL": "C"})
    assert (done.returncode, done.stderr) == (2, "error: No space left on device\n")
