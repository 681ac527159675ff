"""The search for a path on which the assumptions hold and a claim fails."""

from boundcalc.claims.witness.search import find
from boundcalc.claims.witness.witness import Witness

__all__ = ["Witness", "find"]
