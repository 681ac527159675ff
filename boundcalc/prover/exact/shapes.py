"""What kind of term a goal is about."""

from collections.abc import Iterable

from boundcalc.kernel.exact import forms
from boundcalc.kernel.exact.enclosures import constant_sign
from boundcalc.kernel.exact.scope import Goal
from boundcalc.kernel.exact.smt import MAX_DEGREE, MAX_ROOT
from boundcalc.kernel.scalars import Ratio
from boundcalc.kernel.signs import POSITIVE, Signs
from boundcalc.kernel.terms import Atom, Term

TRANSCENDENTAL = ("log", "exp", "power", "factorial", "binomial")
TRANSCENDENTAL_WEIGHT = 25
PIECEWISE = ("abs", "max", "min")


def of_kind(term: Term, *kinds: str) -> list[Atom]:
    return [atom for atom in forms.atoms(term) if atom.kind in kinds]


def is_algebraic(term: Term) -> bool:
    """Whether Z3 can be told all about it."""
    exponents = (k for _, k in forms.nested_powers(term))
    tame = all(type(k) is not Ratio and abs(k.numerator) <= MAX_DEGREE and k.denominator <= MAX_ROOT for k in exponents)
    return tame and not of_kind(term, *TRANSCENDENTAL)


def size(term: Term) -> int:
    return sum(1 + sum(1 + sum(map(size, atom.inner)) for atom, _ in monomial.powers) for monomial, _ in term.items)


def weight(term: Term) -> int:
    """A guess at how hard it is to find the sign."""
    return size(term) + TRANSCENDENTAL_WEIGHT * len(of_kind(term, *TRANSCENDENTAL))


def positive_part(term: Term) -> Term:
    """The summands with positive coefficients."""
    return Term.of(item for item in term.items if constant_sign(item[1]) == POSITIVE)


def in_order(symbols: Iterable[Atom]) -> list[Atom]:
    return sorted(symbols, key=str)


def fresh(goal: Goal, possible: Signs) -> Atom:
    """A symbol whose name the goal does not use."""
    taken = {symbol.args[0] for symbol in goal.symbols}
    names = (*"uvszw", *(f"u_{i}" for i in range(len(taken) + 1)))
    return Atom.of("symbol", next(name for name in names if name not in taken), possible, False)
