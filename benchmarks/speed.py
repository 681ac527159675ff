"""boundcalc's speed, as ratios to its peers and to itself on smaller inputs, all measured in one run.

usage: python benchmarks/speed.py [--cases BATCH.jsonl] [--verbose]

It needs the `peers` extra, and takes a minute or two. `--cases` replaces the questions of the percentile row.
"""

import argparse
import compileall
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

from speed_questions import ALGEBRAIC, EVERYDAY, FORMULAS, ORDERS, Question
from speed_tools import CAP, Timing, time_each

import boundcalc

Timings = dict[Question, Timing]
Row = tuple[str, str, str, bool]  # what, target, measured, whether the target is met

BOUNDCALC = [sys.executable, "-m", "boundcalc"]
ROUNDS = 3


def timings(tool: str, questions: list[Question]) -> Timings:
    """The best of a few fresh processes, so that every answer is a first answer. Wrong ones are not asked again."""
    best: Timings = {}
    for _ in range(ROUNDS):
        asked = [question for question in questions if question not in best or best[question].is_right]
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            found = pool.submit(time_each, tool, asked).result()
        best |= {question: min(timing, best.get(question, timing)) for question, timing in found.items()}
    return best


def speedups(ours: Timings, theirs: Timings) -> dict[Question, float]:
    """On the questions that the peer gets right. If we miss one, the ratio is as if we had taken the whole cap."""
    seconds = {question: timing.seconds if timing.is_right else CAP for question, timing in ours.items()}
    return {question: timing.seconds / seconds[question] for question, timing in theirs.items() if timing.is_right}


def against_peers(ours: Timings, peers: dict[str, Timings]) -> Iterator[Row]:
    ratios = speedups(ours, peers["SymPy"])
    mean, worst = statistics.geometric_mean(ratios.values()), min(ratios.values())
    yield f"against SymPy, {len(ratios)} questions", "10x as fast", f"{mean:.1f}x", mean >= 10
    for kind in dict.fromkeys(question.kind for question in ratios):
        mean = statistics.geometric_mean(ratio for question, ratio in ratios.items() if question.kind == kind)
        yield f"... `{kind}` alone", "", f"{mean:.1f}x", True
    yield "... the worst question", "no slower", f"{worst:.1f}x", worst >= 1
    for peer, subject in (("asymptotic", "orders in one variable"), ("Z3", "algebraic claims")):
        ratios = speedups(ours, peers[peer])
        if own := [ratio for question, ratio in ratios.items() if peer != "Z3" or not ours[question].called_z3]:
            mean = statistics.geometric_mean(own)
            yield f"against {peer}, {len(own)} {subject}", "2x as fast", f"{mean:.1f}x", mean >= 2
    if shared := [1 / ratio for question, ratio in ratios.items() if ours[question].called_z3]:
        mean = statistics.geometric_mean(shared)
        yield f"... {len(shared)} more, where we call Z3", "1.5x its time", f"{mean:.2f}x", mean <= 1.5


def wall_time(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def cold_starts() -> Iterator[Row]:
    compileall.compile_dir(Path(boundcalc.__file__).parent, quiet=1)  # as installing a wheel does
    commands = {
        "sympy": [sys.executable, "-c", "import sympy"],
        "derive": [*BOUNDCALC, "derive", "risk(least_squares(lipschitz(d)))", "--const", "d"],
        "--help": [*BOUNDCALC, "--help"],
    }
    rounds = [{name: wall_time(command) for name, command in commands.items()} for _ in range(9)]
    best = {name: min(times[name] for times in rounds) for name in commands}
    for name, target in (("derive", 1.6), ("--help", 0.35)):
        ratio = best[name] / best["sympy"]
        measured = f"{ratio:.2f}x ({1000 * best[name]:.0f} ms)"
        yield f"a cold `boundcalc {name}`", f"{target}x `import sympy`", measured, ratio <= target


def batch(lines: list[list[str]]) -> tuple[float, list[dict]]:
    """Peak memory in MB (on Linux), and the answers."""
    asked = "".join(json.dumps({"args": args}) + "\n" for args in lines)
    # A child's peak starts from its parent's, so a small process stands between this process and the measured one.
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); print(resource.getrusage(-1).ru_maxrss)"
    command = [sys.executable, "-c", script, *BOUNDCALC, "batch", "-"]
    *answers, peak = subprocess.check_output(command, input=asked, text=True).splitlines()
    return int(peak) / 1024, [json.loads(answer) for answer in answers]


def percentile(lines: list[list[str]], sympy: Timings) -> Iterator[Row]:
    seconds = sorted(answer["seconds"] for answer in batch(lines)[1])
    slow = seconds[int(0.95 * len(seconds))]
    median = statistics.median(timing.seconds for timing in sympy.values() if timing.is_right)
    measured = f"{slow / median:.1f}x ({1000 * slow:.0f} ms against {1000 * median:.0f} ms)"
    yield f"95th percentile of {len(seconds)} questions", "5x SymPy's median", measured, slow <= 5 * median


def command_line(question: Question) -> list[str]:
    if question.kind == "rate":
        return ["rate", "--entropy", question.text, "--estimator", question.option]
    option = {"optimize": ["--over", question.option], "solve": ["--for", question.option]}.get(question.kind, [])
    return [question.kind.replace("inequality", "prove"), question.text, *option]


def terms(size: int, _: Path) -> list[list[str]]:
    total = " + ".join(f"{i}*n^({i}/{size})*log(n)^{i % 3}" for i in range(1, size + 1))
    return [["simplify", total], ["prove", f"{total} <~ n^2"]]


def rules(size: int, folder: Path) -> list[list[str]]:
    entry = """
[[object]]
signature = "family{i}(d)"
kind = "class"
meaning = "a class made up for the benchmark"
fixed = ["d"]

[[rule]]
id = "family{i}"
title = "its entropy"
states = ["family{i}(d) = holder({i}, d)"]
cite = "kolmogorov-tikhomirov-1959"
"""
    (own := folder / f"rules{size}").mkdir(exist_ok=True)
    (own / "families.toml").write_text("version = 1\n" + "".join(entry.format(i=i + 1) for i in range(size)))
    return [["derive", "risk(least_squares(family1(d)))", "--rules", str(own)]]


def steps(size: int, folder: Path) -> list[list[str]]:
    step = "Hence \\[ \\frac{{{i} \\log n}}{{n}} + n^{{-1/{i}}} \\lesssim n^{{-1/{i}}}. \\]\n"
    (paper := folder / f"paper{size}.tex").write_text("".join(step.format(i=i + 2) for i in range(size)))
    return [["verify", str(paper)]]


def lines(size: int, _: Path) -> list[list[str]]:
    shapes = [("prove", "log(n)^{i} << n^(1/{i})"), ("simplify", "x{i}*(n + {i})/n^(1/{i})"), ("read", "{i}x/n^{i}")]
    return [[shapes[i % 3][0], shapes[i % 3][1].format(i=i + 2)] for i in range(size)]


def growth(make: Callable[[int, Path], list[list[str]]], size: int, folder: Path) -> Row:
    """Each size runs in a fresh process, after a tiny question of the same kind that loads the code."""
    what, target = f"{size} to {10 * size} {make.__name__}", "linear time" + ", flat memory" * (make is lines)
    measured = []
    for count in (size, 10 * size):
        warm_up = make(3, folder)
        peak, answers = batch(warm_up + make(count, folder))
        if failed := [answer for answer in answers if answer["status"] not in ("ok", "proved")]:
            return what, target, f"{failed[0]['status']} at {count}", False
        measured.append((sum(answer["seconds"] for answer in answers[len(warm_up) :]), peak))
    (short, small), (long, large) = measured
    text = f"{long / short:.1f}x the time ({long:.2f} s), {large / small:.2f}x the memory ({large:.0f} MB)"
    is_met = long / short <= 15 and (make is not lines or large / small <= 1.25)
    return what, target, text, is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print each question's times, in ms")
    options = parser.parse_args()
    versions = ", ".join(f"{name} {version(name)}" for name in ("sympy", "z3-solver", "asymptotic"))
    print(f"Python {platform.python_version()}, {os.cpu_count()} {platform.machine()} cores; {versions}\n")

    questions = [*ORDERS, *ALGEBRAIC, *FORMULAS]
    ours = timings("boundcalc", questions)
    asked = {"SymPy": [*ORDERS, *FORMULAS], "Z3": ALGEBRAIC, "asymptotic": ORDERS}
    peers = {peer: timings(peer, own) for peer, own in asked.items()}
    for question in ours if options.verbose else ():
        found = {tool: times[question] for tool, times in ({"boundcalc": ours} | peers).items() if question in times}
        cells = (f"{tool} {1000 * t.seconds:.1f}" + " (missed)" * (not t.is_right) for tool, t in found.items())
        print(f"{question.kind:10} {question.text:48} {', '.join(cells)}")

    cases = [*map(command_line, questions), *EVERYDAY]
    if options.cases:
        cases = [json.loads(line)["args"] for line in options.cases.read_text().splitlines()]
    print("| what | target | measured | |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        folder, sizes = Path(name), {terms: 20, rules: 200, steps: 100, lines: 1000}
        scaled = (growth(make, size, folder) for make, size in sizes.items())
        for rows in (against_peers(ours, peers), cold_starts(), percentile(cases, peers["SymPy"]), scaled):
            for what, target, measured, is_met in rows:
                print(f"| {what} | {target} | {measured} | {target and ('met' if is_met else 'missed')} |", flush=True)


if __name__ == "__main__":
    main()
