"""Judge a verdict numerically, with none of boundcalc's code.

A ratio counts as unbounded when it keeps rising over three values of t, each far beyond the last.
"""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import gmpy2
from gmpy2 import mpfr

from benchmarks.near_misses.generator import Claim
from benchmarks.near_misses.huge import PRECISION, Log, Point, log_of, parse, value_of

FAR = tuple((mpfr(log_log_t), Log(1, 0)) for log_log_t in (1e20, 1e60, 1e180))
# For paths on which a high power of log(log(log(t))) still hides a power of log(log(t)) at the first of those.
FARTHER = tuple((mpfr(log_log_t), Log(1, 0)) for log_log_t in (1e45, 1e90, 1e180))
# For paths with exp(t), and for those such as t + 1, whose second term must stay visible.
NEARER = [tuple((0, Log(0, mpfr(x))) for x in logs) for logs in ((1e12, 1e48, 1e192), (30, 120, 480), (20, 60, 180))]
RELATION = re.compile(r"(<~|>~|~~|<<|>>|<=|>=|!=|<|>|=)")
VALUES = ["1/4", "1/2", "2/3", "1", "1", "3/2", "2", "2", "3", "4", "10"]
POWERS = ["-2", "-1", "-1/2", "-1/3", "0", "0", "0", "0", "1/3", "1/2", "1", "1", "1", "3/2", "2", "3"]
SLOW_POWERS = ["0"] * 6 + ["1", "-1", "1/2", "2"]

Path = Mapping[str, str]


def is_witness(claim: Claim, witness: Path) -> bool:
    """Whether the assumptions hold along it and the claim fails."""
    with gmpy2.context(PRECISION):
        for scales in (FAR, FARTHER, *NEARER):
            points = _points(witness, claim.parameters, scales)
            if all(_holds(relation, points) for relation in claim.assumptions) and _holds(claim.text, points) is False:
                return True
    return False


def counterexample(claim: Claim, paths: int) -> Path | None:
    """The first of so many random paths that meet the assumptions on which the claim fails."""
    with gmpy2.context(PRECISION):
        for path in islice(_paths(claim), paths):
            if not _holds(claim.text, _points(_hastened(path, claim), claim.parameters, FAR), keeps_pace=0.99):
                return path
    return None


def _hastened(path: Path, claim: Claim) -> Path:
    """The same curve with t for log(t), if its symbols see only that: else a constant could hide log(log(n))."""
    own = {name: path[name] for name in _names(claim.text)}
    if any("*t^(0)*" not in text for name, text in own.items() if name not in claim.parameters):
        return path
    return {name: text.replace("t^(0)*log(t)", "t") for name, text in own.items()}


def _points(path: Path, parameters: Sequence[str], scales: Sequence[tuple[Any, Log]]) -> list[Point]:
    exact = {name: value_of(parse(path[name]), Point(0, {}, {})) for name in parameters if name in path}
    return [Point(scale[0], {name: _along(text, scale) for name, text in path.items()}, exact) for scale in scales]


@lru_cache(maxsize=20_000)
def _along(text: str, scale: tuple[Any, Log]) -> Log:
    return log_of(parse(text), Point(scale[0], {"t": scale[1]}, {}))


def _paths(claim: Claim) -> Iterator[Path]:
    rng = random.Random(0)
    names = sorted(_names(" ".join((claim.text, *claim.assumptions))), key=lambda name: (name != "n", name))

    def extend(path: dict[str, str], name: str) -> bool:
        due = [r for r in claim.assumptions if name in _names(r) and _names(r) <= {*path, name}]
        for _ in range(12):
            path[name] = rng.choice(VALUES)
            if name not in claim.parameters:
                path[name] += f"*t^({rng.choice(POWERS)})*log(t)^({rng.choice(SLOW_POWERS)})"
            points = _points(path, claim.parameters, FAR)
            if all(_holds(relation, points) for relation in due):
                return True
        return False

    for _ in range(300):
        path: dict[str, str] = {}
        if all(extend(path, name) for name in names):
            yield path


@lru_cache(maxsize=4096)
def _names(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z]+\b(?!\()", text)) - {"e"}


def _holds(chain: str, points: Sequence[Point], keeps_pace: float = 0.6) -> bool | None:
    """None if a side is negative. A ratio that rises ever more slowly may be converging: see `keeps_pace`."""
    parts = RELATION.split(chain)
    for left, op, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        if op[0] == ">":
            left, op, right = right, op.replace(">", "<"), left
        sides = [(log_of(parse(left), point), log_of(parse(right), point)) for point in points]
        if any(gmpy2.is_nan(mpfr(side.near)) for side in sides[2]):
            return None
        gaps = [_gap(*pair) for pair in sides]
        rises, falls = _diverges(gaps, keeps_pace), _diverges([-gap for gap in gaps], min(keeps_pace, 0.6))
        level = abs(gaps[2]) < 1e-250 or (abs(gaps[2]) < 1e-20 and op != "<")
        truth = {"<~": not rises, "<<": falls, "~~": not (rises or _diverges([-gap for gap in gaps], keeps_pace))}
        truth |= {"<=": gaps[2] < 0 or level, "<": gaps[2] < 0 and not level, "=": level, "!=": not level}
        if not truth[op]:
            return False
    return True


def _gap(a: Log, b: Log) -> Any:
    """The logarithm of the ratio."""
    if a.near == b.near == -gmpy2.inf():
        return 0
    infinite = gmpy2.is_infinite(mpfr(a.near - b.near))
    return gmpy2.inf(1 if a.far > b.far else -1) if a.far != b.far and not infinite else a.near - b.near


def _diverges(logs: Sequence[Any], keeps_pace: float) -> bool:
    first, second = logs[1] - logs[0], logs[2] - logs[1]
    return bool(logs[2] == gmpy2.inf() or (second > 0.01 and second > keeps_pace * first))
