"""Limits on the size of a formula, and evaluation that stays within them."""

import math

import sympy
from sympy import Add, Expr, Mul, Pow, Rational

from boundcalc.errors import LimitError

MAX_LENGTH = 20_000  # characters
MAX_DEPTH = 100  # brackets, powers and functions inside each other; a bracket counts twice
MAX_DIGITS = 4000  # of any number that exact arithmetic would have to write out
TOO_LARGE = f"this number is too large: written out, it would pass the limit of {MAX_DIGITS} digits"


def _magnitude(formula: Expr) -> float:
    """An estimate from above of the numbers in a formula, with each symbol counted as 1."""
    if isinstance(formula, Rational):
        return math.inf if abs(formula.p) > formula.q << 1000 else float(abs(formula.p) / formula.q)
    if isinstance(formula, Add):
        return sum(map(_magnitude, formula.args))
    if isinstance(formula, Mul):
        return math.prod(max(_magnitude(factor), 1e-300) for factor in formula.args)
    size = digits(formula)
    return math.inf if size > 300 else 10**size


def digits(formula: Expr) -> float:
    """An estimate of the digits in the longest number that evaluating the formula could produce."""
    if isinstance(formula, Rational):
        return math.log10(max(abs(formula.p), formula.q))
    if isinstance(formula, Pow):
        size = digits(formula.base)
        return size and size * (1 if formula.exp.free_symbols else max(1, _magnitude(formula.exp)))
    sizes = [digits(argument) for argument in formula.args]
    if isinstance(formula, sympy.factorial | sympy.binomial) and not formula.args[-1].free_symbols:
        return sizes[0] * _magnitude(formula.args[-1]) if sizes[0] else 0.0
    if isinstance(formula, sympy.exp):  # exp(k*log(2)) turns into 2^k
        inner = sum(digits(logarithm.args[0]) for logarithm in formula.atoms(sympy.log))
        return inner and inner * max(_magnitude(term.as_coeff_Mul()[0]) for term in Add.make_args(formula.args[0]))
    if isinstance(formula, Add) and not formula.free_symbols:
        return max(sizes) + math.log10(len(sizes))
    return sum(sizes) if isinstance(formula, Mul) else max(sizes, default=0.0)


def evaluated(formula: Expr) -> Expr:
    """The formula after SymPy's automatic evaluation. Raises LimitError rather than build a huge number."""
    if not formula.args:
        return formula
    arguments = [evaluated(argument) for argument in formula.args]
    explosive = isinstance(formula, Pow | sympy.exp | sympy.factorial | sympy.binomial)
    if explosive and digits(Expr.__new__(formula.func, *arguments)) > MAX_DIGITS:
        raise LimitError(TOO_LARGE)
    if isinstance(formula, sympy.Min | sympy.Max) and any(argument.free_symbols for argument in arguments):
        return formula.func(*arguments, evaluate=False)  # comparing the arguments takes SymPy milliseconds
    result = formula.func(*arguments)
    leaves_language = isinstance(formula, sympy.binomial) and result.has(sympy.gamma)
    return formula.func(*arguments, evaluate=False) if leaves_language else result
