"""Floating-point values of positive formulas when t is as large as exp(exp(10^180))."""

import ast
import operator
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import gmpy2
from gmpy2 import mpfr, mpq

PRECISION = gmpy2.context(precision=1000)
_ROUGH = gmpy2.context(precision=80)  # for terms of moderate size
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


class Log(NamedTuple):
    """The logarithm of a number, as `far`*log(t) + `near`. No float could hold log(t) itself."""

    far: Any
    near: Any

    def plus(self, other: "Log", times: Any = 1) -> "Log":
        return Log(self.far + other.far * times, self.near + other.near * times)


class Point(NamedTuple):
    log_log_t: Any
    logs: Mapping[str, Log]
    parameters: Mapping[str, Any]


ONE = Log(0, 0)


@lru_cache(maxsize=4096)
def parse(text: str) -> ast.expr:
    return ast.parse(text.strip().replace("^", "**"), mode="eval").body


def log_of(node: ast.expr, point: Point) -> Log:
    """Its `near` part is -inf for 0, and NaN for a negative number."""
    match node:
        case ast.Constant(int(number)):
            return Log(0, _log_whole(number))
        case ast.Name(name):
            return Log(0, mpfr(1)) if name == "e" else point.logs[name]
        case ast.BinOp(base, ast.Pow(), exponent):
            return ONE.plus(log_of(base, point), value_of(exponent, point))
        case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
            return log_of(left, point).plus(log_of(right, point), 1 if isinstance(op, ast.Mult) else -1)
        case ast.BinOp(left, ast.Add(), right):
            low, high = sorted((log_of(left, point), log_of(right, point)), key=_size)
            return high if low.far != high.far else Log(high.far, high.near + _log1p_exp(low.near - high.near))
        case ast.BinOp(left, ast.Sub(), right):
            high, low = log_of(left, point), log_of(right, point)
            return (
                high if low.far < high.far else Log(high.far, high.near + gmpy2.log(-gmpy2.expm1(low.near - high.near)))
            )
        case ast.Call(ast.Name("log"), [ast.BinOp(ast.Constant(1), ast.Add(), x)]) if log_of(x, point) < (0, -100):
            return log_of(x, point)
        case ast.Call(ast.Name("log"), [x]):
            far, near = log_of(x, point)
            return Log(0, point.log_log_t + _ROUGH.log(far) if far else _ROUGH.log(near))
        case ast.Call(ast.Name("exp"), [x]):
            return Log(0, value_of(x, point))
        case ast.Call(ast.Name("sqrt"), [x]):
            return ONE.plus(log_of(x, point), mpq(1, 2))
        case ast.Call(ast.Name("max" | "min" as name), arguments):
            return (max if name == "max" else min)((log_of(x, point) for x in arguments), key=_size)
    raise ValueError(f"cannot evaluate {ast.unparse(node)}")


def value_of(node: ast.expr, point: Point) -> Any:
    """The value of an exponent: exact, if it is made of parameters."""
    match node:
        case ast.Constant(int(number)):
            return mpq(number)
        case ast.Name(name) if name in point.parameters:
            return point.parameters[name]
        case ast.BinOp(base, ast.Pow(), ast.Constant(int(power))):
            return value_of(base, point) ** power
        case ast.UnaryOp(ast.USub(), x):
            return -value_of(x, point)
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](value_of(left, point), value_of(right, point))
    far, near = log_of(node, point)
    return gmpy2.exp(gmpy2.inf(1 if far > 0 else -1) if far else near)


def _size(log: Log) -> Any:
    return (False,) if log.near == -gmpy2.inf() else (True, *log)


def _log1p_exp(x: Any) -> Any:
    return _ROUGH.log1p(_ROUGH.exp(x))


_log_whole = lru_cache(maxsize=4096)(gmpy2.log)
