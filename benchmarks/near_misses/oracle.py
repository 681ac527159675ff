"""Judge a verdict in floating point, with none of boundcalc's code.

A positive number is held as its logarithm, so t can be as large as exp(10^600). A ratio counts as unbounded when
it keeps rising over three such scales.
"""

import ast
import random
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, reduce
from itertools import islice
from typing import Any

import gmpy2
from gmpy2 import mpfr

from benchmarks.near_misses.generator import Claim

PRECISION = gmpy2.context(precision=2600)
ROUGH = gmpy2.context(precision=80)  # for the logarithm of a logarithm, which only ever cancels against itself
FAR = ("1e24", "1e120", "1e600")  # values of log(t)
NEAR = ("30", "120", "480")  # for paths such as t + 1, whose second term must stay visible
RELATION = re.compile(r"(<~|>~|~~|<<|>>|<=|>=|<|>)")
VALUES = ["1/4", "1/2", "2/3", "1", "1", "3/2", "2", "2", "3", "4", "10"]
POWERS = ["-2", "-1", "-1/2", "-1/3", "0", "0", "0", "0", "1/3", "1/2", "1", "1", "1", "3/2", "2", "3"]
SLOW_POWERS = ["0", "0", "0", "0", "0", "0", "1", "-1", "1/2", "2"]

Point = Mapping[str, Any]


def is_witness(claim: Claim, witness: Mapping[str, str]) -> bool:
    """Whether the assumptions hold along it and the claim fails."""
    with gmpy2.context(PRECISION):
        for scales in (FAR, NEAR):
            points = [{name: _path(text, scale) for name, text in witness.items()} for scale in scales]
            if all(_holds(relation, points) for relation in claim.assumptions) and not _holds(claim.text, points):
                return True
    return False


def counterexample(claim: Claim, paths: int) -> dict[str, str] | None:
    """The first of so many random paths that meet the assumptions on which the claim fails."""
    with gmpy2.context(PRECISION):
        return next((path for path, points in islice(_paths(claim), paths) if _clearly_fails(claim.text, points)), None)


def _paths(claim: Claim) -> Iterator[tuple[dict[str, str], list[dict[str, Any]]]]:
    rng = random.Random(0)
    names = sorted(
        frozenset().union(*map(_names, (claim.text, *claim.assumptions))), key=lambda name: (name != "n", name)
    )
    for _ in range(1000):
        path: dict[str, str] = {}
        points: list[dict[str, Any]] = [{} for _ in FAR]
        for name in names:
            due = [r for r in claim.assumptions if name in _names(r) and _names(r) <= {*path, name}]
            for _ in range(20):
                path[name] = rng.choice(VALUES)
                if name not in claim.parameters:
                    path[name] += f"*t^({rng.choice(POWERS)})*log(t)^({rng.choice(SLOW_POWERS)})"
                for point, scale in zip(points, FAR, strict=True):
                    point[name] = _path(path[name], scale)
                if all(_holds(relation, points) for relation in due):
                    break
            else:
                break
        else:
            yield path, points


def _clearly_fails(claim: str, points: list[Any]) -> bool:
    """A ratio that rises ever more slowly may be converging, and one that is still small may yet turn."""
    left, op, right = RELATION.split(claim)
    gap = _log(_parse(left), points[2]) - _log(_parse(right), points[2])
    is_far = {"<~": gap > 0.5, "<<": gap > -3, "~~": abs(gap) > 0.5}[op]
    return is_far and not any(_holds(claim, points, keeps_pace) for keeps_pace in (0.65, 0.97))


def _holds(chain: str, points: list[Any], keeps_pace: float = 0.65) -> bool:
    parts = RELATION.split(chain)
    for left, op, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        sides = [(_log(_parse(left), point), _log(_parse(right), point)) for point in points]
        if any(map(gmpy2.is_nan, sides[2])):  # a negative side
            return False
        gaps = [a - b if a != b else 0 for a, b in sides]
        if op[0] == ">":
            gaps, op = [-gap for gap in gaps], op.replace(">", "<")
        rises, falls = _diverges(gaps, keeps_pace), _diverges([-gap for gap in gaps], keeps_pace)
        truth = {"<~": not rises, "<<": falls, "~~": not (rises or falls), "<=": gaps[2] < 1e-20, "<": gaps[2] < 0}
        if not truth[op]:
            return False
    return True


def _diverges(logs: list[Any], keeps_pace: float) -> bool:
    first, second = logs[1] - logs[0], logs[2] - logs[1]
    return bool(logs[2] == gmpy2.inf() or (second > 0.02 and second > keeps_pace * first))


@lru_cache(maxsize=4096)
def _parse(text: str) -> ast.expr:
    return ast.parse(text.strip().replace("^", "**"), mode="eval").body


@lru_cache(maxsize=4096)
def _names(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z]+\b(?!\()", text)) - {"e"}


@lru_cache(maxsize=20_000)
def _path(text: str, log_t: str) -> Any:
    return _log(_parse(text), {"t": mpfr(log_t)})


@lru_cache(maxsize=4096)
def _log_number(number: int) -> Any:
    return gmpy2.log(number)


def _log(node: ast.expr, point: Point) -> Any:
    """The logarithm of a positive formula."""
    match node:
        case ast.Constant(int(number)):
            return _log_number(number)
        case ast.Name(name):
            return mpfr(1) if name == "e" else point[name]
        case ast.BinOp(base, ast.Pow(), exponent):
            return _log(base, point) * _value(exponent, point)
        case ast.BinOp(left, ast.Mult(), right):
            return _log(left, point) + _log(right, point)
        case ast.BinOp(left, ast.Div(), right):
            return _log(left, point) - _log(right, point)
        case ast.BinOp(left, ast.Add(), right):
            low, high = sorted((_log(left, point), _log(right, point)))
            return high + ROUGH.log1p(ROUGH.exp(low - high))
        case ast.BinOp(left, ast.Sub(), right):
            high = _log(left, point)
            return high + ROUGH.log(-ROUGH.expm1(_log(right, point) - high))
        case ast.Call(ast.Name("log"), [ast.BinOp(ast.Constant(1), ast.Add(), x)]) if _log(x, point) < -100:
            return _log(x, point)
        case ast.Call(ast.Name("log"), [x]):
            return ROUGH.log(_log(x, point))
        case ast.Call(ast.Name("exp"), [x]):
            return _value(x, point)
        case ast.Call(ast.Name("sqrt"), [x]):
            return _log(x, point) / 2
        case ast.Call(ast.Name("max" | "min" as name), arguments):
            return reduce(max if name == "max" else min, (_log(x, point) for x in arguments))
    raise ValueError(f"cannot evaluate {ast.unparse(node)}")


def _value(node: ast.expr, point: Point) -> Any:
    """The value of an exponent, to full precision: it multiplies huge logarithms."""
    match node:
        case ast.Constant(int(number)):
            return mpfr(number)
        case ast.UnaryOp(ast.USub(), x):
            return -_value(x, point)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as op, right):
            a, b = _value(left, point), _value(right, point)
            return {ast.Add: a + b, ast.Sub: a - b, ast.Mult: a * b, ast.Div: a / b}[type(op)]
    return _exp(_log(node, point))


_exp = lru_cache(maxsize=256)(gmpy2.exp)
