"""The checker of certificates for exact claims. It imports nothing from the search."""

from boundcalc.kernel.exact.argument import Argument
from boundcalc.kernel.exact.checker import check

__all__ = ["Argument", "check"]
