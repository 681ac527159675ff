"""From SymPy expressions to terms, and back."""

from collections.abc import Callable
from functools import lru_cache

import sympy
from gmpy2 import mpq
from sympy import Expr, S, Symbol
from sympy.core.add import _unevaluated_Add

from boundcalc.errors import Undecided
from boundcalc.kernel import algebra, constants, scalars
from boundcalc.kernel.scalars import Constant, Ratio, Scalar
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, POSITIVE, Signs
from boundcalc.kernel.terms import Atom, Term

_FUNCTIONS: dict[type, Callable[..., Term]] = {
    sympy.Add: lambda *terms: algebra.total(terms),
    sympy.Mul: algebra.product,
    sympy.Pow: algebra.varying_power,
    sympy.log: algebra.log,
    sympy.exp: algebra.exp,
    sympy.Abs: algebra.absolute,
    sympy.Max: lambda *terms: algebra.extremum("max", terms),
    sympy.Min: lambda *terms: algebra.extremum("min", terms),
    sympy.floor: algebra.floor,
    sympy.ceiling: algebra.ceiling,
    sympy.factorial: algebra.factorial,
    sympy.binomial: algebra.binomial,
}


@lru_cache(maxsize=8192)
def to_term(formula: Expr, parameters: frozenset[Symbol]) -> Term:
    """The normal form, equal to the formula wherever `domain.conditions` hold."""
    if formula.is_Rational:
        return Term.constant(mpq(formula.p, formula.q))
    if formula.is_Symbol:
        possible = POSITIVE if formula.is_positive else NONNEGATIVE if formula.is_nonnegative else ANY
        name = f"{formula.name}#{formula.dummy_index}" if formula.is_Dummy else formula.name
        integer = bool(formula.assumptions0.get("integer"))
        if formula in parameters:
            return Term.constant(constants.parameter(name, possible, integer))
        return algebra.symbol(name, possible, integer)
    if formula is S.Exp1 or formula is S.Pi:
        return Term.constant(constants.PI if formula is S.Pi else constants.exp(scalars.ONE))
    if (function := _FUNCTIONS.get(type(formula))) is None:
        raise Undecided(f"the prover cannot work with {formula if formula.is_Atom else type(formula).__name__}")
    if formula.func is sympy.log and len(formula.args) > 1:
        raise Undecided("a logarithm to a base must be written as a quotient")
    try:
        return function(*[to_term(argument, parameters) for argument in formula.args])
    except ZeroDivisionError:
        raise Undecided("the formula divides by zero or takes the logarithm of zero") from None


_TO_SYMPY: dict[str, Callable[..., Expr]] = {
    "sum": lambda x: x,
    "log": sympy.log,
    "exp": sympy.exp,
    "abs": lambda x: sympy.Abs(x, evaluate=False),
    "max": lambda *args: sympy.Max(*args, evaluate=False),
    "min": lambda *args: sympy.Min(*args, evaluate=False),
    "floor": sympy.floor,
    "power": sympy.Pow,
    "factorial": lambda x: sympy.factorial(x, evaluate=False),
    "binomial": lambda *args: sympy.binomial(*args, evaluate=False),
}


def from_term(term: Term, signs_of: Callable[[Atom], Signs] = lambda atom: atom.signs) -> Expr:
    """A term as a SymPy expression. Absolute values are written where the signs of the atoms leave a need."""
    return sympy.Add(
        *(
            sympy.Mul(from_scalar(c), *(_from_atom(atom, signs_of) ** from_scalar(k) for atom, k in monomial.powers))
            for monomial, c in term.items
        )
    )


@lru_cache(maxsize=4096)
def from_scalar(scalar: Scalar) -> Expr:
    if type(scalar) is not Ratio:
        return sympy.Rational(int(scalar.numerator), int(scalar.denominator))
    above, below = (
        _sum([sympy.Mul(from_scalar(c), *(_from_constant(g) ** k for g, k in powers)) for powers, c in polynomial])
        for polynomial in (scalar.numerator, scalar.denominator)
    )
    return above if below is S.One else above / below


def _sum(summands: list[Expr]) -> Expr:
    """A sum of unlike terms. SymPy's own first sum would load its tensor modules, at a tenth of our start-up time."""
    return summands[0] if len(summands) == 1 else _unevaluated_Add(*summands)


def _from_constant(g: Constant) -> Expr:
    if g.kind == "parameter":
        return _symbol(g.args[0], g.signs, g.integer)
    first, *rest = [*map(from_scalar, g.args)] or [None]
    if first is None:
        return S.Pi
    if g.kind in ("log", "power") and scalars.evident_signs(g.args[0]) & ~NONNEGATIVE:
        first = _TO_SYMPY["abs"](first)
    if g.kind == "log":  # it is in its simplest form, and SymPy would load much code to find that out
        return sympy.log(first, evaluate=False)
    return _TO_SYMPY[g.kind](first, *rest)


def _from_atom(atom: Atom, signs_of: Callable[[Atom], Signs]) -> Expr:
    if atom.kind == "symbol":
        return _symbol(*atom.args)
    if atom.kind not in _TO_SYMPY:
        return Symbol("theta", positive=True)  # the bounded factor of Stirling's or Taylor's formula
    first, *rest = (from_term(term, signs_of) for term in atom.inner)
    if atom.kind in ("log", "abs", "power"):
        inner = atom.args[0]
        possible = signs_of(inner) if type(inner) is Atom else inner.signs
        first = first if not possible & NEGATIVE else -first if not possible & POSITIVE else _TO_SYMPY["abs"](first)
    return first if atom.kind == "abs" else _TO_SYMPY[atom.kind](first, *rest)


def _symbol(name: str, possible: Signs, integer: bool) -> Symbol:
    flags = {"integer": True} if integer else {}
    if possible != ANY or not integer:
        flags[{POSITIVE: "positive", NONNEGATIVE: "nonnegative", ANY: "real"}[possible]] = True
    stem, _, index = name.rpartition("#")
    return sympy.Dummy(stem, dummy_index=int(index), **flags) if stem and index.isdigit() else Symbol(name, **flags)
