"""The standards of evidence.

A guess is screened along paths before the prover sees it. A side condition needs a quick proof, and an answer needs
a proof and the numbers as a second opinion.
"""

from collections.abc import Iterable
from itertools import islice

from sympy import Expr, Integral, S, Sum, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.evidence.paths import paths
from boundcalc.calculus.evidence.trends import QUADRATURE_LADDERS, Quantity
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.prover import holds

_PATHS = 2  # for a check that is costly, or that follows a proof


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
        sample = sorted(paths(names, context), key=lambda path: -path.moving)[: 2 * _PATHS]
        verdicts = (path.meets(truth, "~~", value, QUADRATURE_LADDERS) for path in sample)
        agrees = all(islice((verdict for verdict in verdicts if verdict is not None), _PATHS))
    if not agrees:
        raise Undecided("the answer that was found fails a numerical check")


def is_known(relation: Relation, context: Context) -> bool:
    """Whether the prover sees it quickly. For comparisons that may well be false."""
    return holds(relation, context, quick=True)


def is_positive(formula: Expr, context: Context) -> bool:
    return is_evidently_positive(formula) or is_known(Relation(formula, ">", S.Zero), context)


def is_nonnegative(formula: Expr, context: Context) -> bool:
    return is_evidently_positive(formula) or proves(Relation(formula, ">=", S.Zero), context)


def survives(claim: Relation, context: Context, names: frozenset[Symbol] | None = None) -> bool:
    """False if it fails numerically along a path: the first that can be evaluated, and one more if that is cheap."""
    sample = islice(paths(names or algebra.symbols(claim.left) | algebra.symbols(claim.right), context), 3 * _PATHS)
    verdicts = (verdict for path in sample if (verdict := path.meets(claim.left, claim.op, claim.right)) is not None)
    return all(islice(verdicts, 1 if claim.left.has(Integral) else _PATHS))


def is_certified(claim: Relation, context: Context) -> bool:
    return holds(claim, context) and survives(claim, context)
