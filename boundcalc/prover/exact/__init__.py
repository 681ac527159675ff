"""The search for proofs of exact claims, and for counterexamples to them. Nothing here is trusted."""

from boundcalc.prover.exact.glances import gaps, is_evident
from boundcalc.prover.exact.neighbours import Neighbours
from boundcalc.prover.exact.refutation import counterexample
from boundcalc.prover.exact.search import certify

__all__ = ["Neighbours", "certify", "counterexample", "gaps", "is_evident"]
