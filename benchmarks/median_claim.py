"""The median order claim in `batch`, against SymPy's time for the same claims.

usage: python benchmarks/median_claim.py [--cases FILE] [--verbose]

The claims are those of tests/claims/literature.txt. FILE replaces them: lines for `batch`, each with an "expect" that
is "proved" or "refuted".
"""

import argparse
import gc
import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import sympy
from speed_tools import CAP, limit_verdict

from boundcalc import deadline, syntax
from boundcalc.errors import BoundcalcError, OutOfTime

ROUNDS = 5
WARM_UP = ["log(n + 1)^2/n + exp(-n) << 1/sqrt(n)", "y/sqrt(n) + y^2/n^q <~ y/sqrt(n)"]  # these load the code


class Claim(NamedTuple):
    args: tuple[str, ...]  # what follows `prove`
    expect: str


class Timing(NamedTuple):
    seconds: float
    verdict: str
    whole_line: float = 0.0


def literature() -> list[Claim]:
    claims = []
    for line in (Path(__file__).parents[1] / "tests/claims/literature.txt").read_text().splitlines():
        if line[:1] not in "#":
            verdict, text, assumptions, options = [part.strip() for part in f"{line}||".split("|")][:4]
            pairs = [("assume", a) for a in assumptions.split(";") if a]
            pairs += [tuple(option.split(maxsplit=1)) for option in options.split(";") if option]
            claims.append(Claim((text, *(part for name, value in pairs for part in (f"--{name}", value))), verdict))
    return claims


def is_of_orders(claim: Claim) -> bool:
    try:
        links = syntax.parse_relations(claim.args[0])
    except BoundcalcError:
        return False
    return claim.expect in ("proved", "refuted") and all(link.is_order for link in links)


def in_batch(claims: list[Claim]) -> list[Timing]:
    """The time that each answer states, and the time since the answer before it."""
    with tempfile.TemporaryFile("w+") as lines:
        lines.writelines(json.dumps({"args": ["prove", *claim.args]}) + "\n" for claim in claims)
        lines.seek(0)
        command = [sys.executable, "-m", "boundcalc", "batch", "-"]
        with subprocess.Popen(command, stdin=lines, stdout=subprocess.PIPE) as process:
            start, arrivals = time.perf_counter(), [(line, time.perf_counter()) for line in process.stdout]
    timings = []
    for line, arrival in arrivals:
        answer = json.loads(line)
        timings.append(Timing(answer["seconds"], answer["status"], max(arrival - start, answer["seconds"])))
        start = arrival
    return timings


def in_sympy(claims: list[Claim]) -> list[Timing]:
    """The limit of the ratio as n grows, or as the symbol moves that is assumed to. It is told no other assumption."""
    timings = []
    gc.freeze()
    for claim in claims:
        links = [link.map(syntax.evaluated) for link in syntax.parse_relations(claim.args[0])]
        symbols = {symbol.name: symbol for link in links for symbol in link.symbols}
        ends = {"".join(arg.split()) for arg in claim.args[1:]}
        moves = [(x, sympy.oo) for name, x in symbols.items() if name == "n" or f"{name}>>1" in ends]
        moves += [(x, 0) for name, x in symbols.items() if f"{name}<<1" in ends]
        start = time.perf_counter()
        try:
            with deadline.limit(CAP):
                verdicts = {limit_verdict(link, *min(moves, key=str)) for link in links}
        except (Exception, OutOfTime):
            verdicts = {"undecided"}
        verdict = next(v for v in ("refuted", "undecided", "proved") if v in verdicts)
        timings.append(Timing(time.perf_counter() - start, verdict))
    return timings


def measured(claims: list[Claim]) -> tuple[dict[Claim, Timing], dict[Claim, Timing]]:
    """Our times and SymPy's: the best of a few fresh processes, so that every answer is a first answer."""
    warm_up, ours, theirs = [Claim((text,), "") for text in WARM_UP], {}, {}
    for _ in range(ROUNDS):
        for claim, timing in zip(claims, in_batch(warm_up + claims)[len(warm_up) :], strict=True):
            ours[claim] = min(timing, ours.get(claim, timing))
        asked = [claim for claim in claims if claim not in theirs or theirs[claim].verdict == claim.expect]
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            for claim, timing in zip(
                asked, pool.submit(in_sympy, warm_up + asked).result()[len(warm_up) :], strict=True
            ):
                theirs[claim] = min(timing, theirs.get(claim, timing))
    return ours, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print each claim's times, in ms")
    options = parser.parse_args()
    lines = map(json.loads, options.cases.read_text().splitlines()) if options.cases else ()
    claims = [Claim(tuple(line["args"][1:]), line["expect"]) for line in lines] or literature()
    claims = list(dict.fromkeys(filter(is_of_orders, claims)))
    ours, theirs = measured(claims)
    shared = [claim for claim in claims if theirs[claim].verdict == claim.expect]
    for claim in claims if options.verbose else ():
        peer = f"{1000 * theirs[claim].seconds:8.1f}" if claim in shared else " " * 8
        print(f"{1000 * ours[claim].seconds:8.2f} {peer} {ours[claim].verdict:9} {' '.join(claim.args)}")

    def median(timings: dict[Claim, Timing], among: list[Claim], field: str = "seconds") -> float:
        return 1000 * statistics.median(getattr(timings[claim], field) for claim in among)

    right = sum(ours[claim].verdict == claim.expect for claim in claims)
    print(f"{len(claims)} claims: boundcalc gets {right} right, and SymPy {len(shared)}, in a median of", end=" ")
    print(f"{median(theirs, shared):.1f} ms.\n\n| boundcalc's median | ms | SymPy's is |\n| --- | --- | --- |")
    for what, own in (
        ("on the claims that SymPy gets right", median(ours, shared)),
        ("... with the options read and the JSON written", median(ours, shared, "whole_line")),
        ("on all the claims", median(ours, claims)),
    ):
        print(f"| {what} | {own:.2f} | {median(theirs, shared) / own:.1f}x |")
    ratios = [theirs[claim].seconds / ours[claim].seconds for claim in shared]
    print(f"\nClaim by claim, the median ratio is {statistics.median(ratios):.1f}x", end=" ")
    print(
        f"and the geometric mean {statistics.geometric_mean(ratios):.1f}x; {sum(r < 1 for r in ratios)} are below 1x."
    )


if __name__ == "__main__":
    main()
