"""The two standards of evidence: a quick proof for a side condition, a proof and numbers for an answer."""

from itertools import islice

from sympy import Integral, Symbol

from boundcalc.calculus.algebra import symbols
from boundcalc.calculus.paths import paths
from boundcalc.derivation import Context, Relation
from boundcalc.prover import holds

_PATHS = 2


def is_known(relation: Relation, context: Context) -> bool:
    """Whether the prover sees it quickly. For comparisons that may well be false."""
    return holds(relation, context, quick=True)


def survives(claim: Relation, context: Context, names: frozenset[Symbol] | None = None) -> bool:
    """False if it fails numerically along a path: the first that can be evaluated, and one more if that is cheap."""
    sample = islice(paths(names or symbols(claim.left) | symbols(claim.right), context), 3 * _PATHS)
    verdicts = (verdict for path in sample if (verdict := path.meets(claim.left, claim.op, claim.right)) is not None)
    return all(islice(verdicts, 1 if claim.left.has(Integral) else _PATHS))


def is_certified(claim: Relation, context: Context) -> bool:
    return holds(claim, context) and survives(claim, context)
