"""Numerical evidence: a screen for guesses before the prover sees them, and a second opinion on answers."""

from collections.abc import Iterable
from itertools import islice

from sympy import Expr, Integral, Sum, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.paths import paths
from boundcalc.calculus.trends import QUADRATURE_LADDERS, Quantity
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.prover import holds

_COSTLY_PATHS = 2


def plausible(relation: Relation, context: Context, symbols: Iterable[Symbol] = ()) -> bool:
    """False if the relation fails along a sampled path. Calls that pass the same `symbols` share their paths."""
    left, op, right = relation.left, relation.op, relation.right
    sample = paths(algebra.symbols(left).union(algebra.symbols(right), symbols), context)
    return all(path.meets(left, op, right) is not False for path in sample)


def proves(relation: Relation, context: Context, symbols: Iterable[Symbol] = ()) -> bool:
    """Whether the prover proves a guess. The screen spares it most of the false ones."""
    return plausible(relation, context, symbols) and holds(relation, context)


def crosscheck(truth: Quantity, value: Expr, context: Context, symbols: Iterable[Symbol] = ()) -> None:
    """Raise Undecided if `value` drifts away from the truth along a path on which both can be evaluated."""
    if isinstance(truth, Expr) and not truth.has(Sum, Integral):
        agrees = plausible(Relation(truth, "~~", value), context, symbols)
    else:  # on a few paths only, those on which the most happens
        names = algebra.symbols(value).union(symbols, algebra.symbols(truth) if isinstance(truth, Expr) else ())
        sample = sorted(paths(names, context), key=lambda path: -path.moving)[: 2 * _COSTLY_PATHS]
        verdicts = (path.meets(truth, "~~", value, QUADRATURE_LADDERS) for path in sample)
        agrees = all(islice((verdict for verdict in verdicts if verdict is not None), _COSTLY_PATHS))
    if not agrees:
        raise Undecided("the answer that was found fails a numerical check")
