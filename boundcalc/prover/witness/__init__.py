"""The search for a path on which the assumptions hold and a claim fails."""

from boundcalc.prover.witness.search import find, is_met
from boundcalc.prover.witness.witness import Witness

__all__ = ["Witness", "find", "is_met"]
