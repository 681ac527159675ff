"""Numerical evidence: a screen for guesses before the prover sees them, and a second opinion on answers."""

from collections.abc import Iterable
from itertools import islice

from sympy import Expr, Integral, Sum, Symbol

from boundcalc.calculus.paths import Quantity, paths
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.prover import holds

_PATHS = 12
_COSTLY_PATHS = 2


def plausible(relation: Relation, context: Context, symbols: Iterable[Symbol] = ()) -> bool:
    """False if the relation fails along a sampled path. Calls that pass the same `symbols` share their paths."""
    sample = islice(paths(relation.symbols.union(symbols), context), _PATHS)
    return all(path.meets(relation.left, relation.op, relation.right) is not False for path in sample)


def proves(relation: Relation, context: Context, symbols: Iterable[Symbol] = ()) -> bool:
    """Whether the prover proves a guess. The screen spares it most of the false ones."""
    return plausible(relation, context, symbols) and holds(relation, context)


def crosscheck(truth: Quantity, value: Expr, context: Context, symbols: Iterable[Symbol] = ()) -> None:
    """Raise Undecided if `value` drifts away from the truth along a path on which both can be evaluated."""
    cheap = isinstance(truth, Expr) and not truth.has(Sum, Integral)
    names = value.free_symbols.union(symbols, truth.free_symbols if isinstance(truth, Expr) else ())
    sample = list(islice(paths(names, context), _PATHS))
    if not cheap:  # a few only, and those on which the most happens
        sample = sorted(sample, key=lambda path: -path.moving)[: 2 * _COSTLY_PATHS]
    verdicts = (verdict for path in sample if (verdict := path.meets(truth, "~~", value)) is not None)
    if not all(islice(verdicts, _PATHS if cheap else _COSTLY_PATHS)):
        raise Undecided("the answer that was found fails a numerical check")
