"""The table of lemmas. Each takes a branch and some terms, checks its side conditions, and returns cases.

One of the cases must hold, with all of its statements. So no case is a contradiction.
"""

from boundcalc.kernel.order.lemmas import facts, functions, linear, sums
from boundcalc.kernel.order.lemmas.table import LEMMAS, Cases

__all__ = ["LEMMAS", "Cases", "facts", "functions", "linear", "sums"]
