"""The calculus of rates: each answer is guessed, then certified by the prover and checked numerically.

simplification, closure, optimization, solving, rates     the questions
optima/, chaining/                                        what only `optimize`, and `dudley` and `rate`, need
balancing/                                                where powers and logs of an unknown cross
totals/, enclosures/                                      sums and integrals: their order, and their constants
shortening/                                               the shortest formula of the same order
regimes/                                                  case splits, and their merging
evidence/                                                 numerical screens, and calls to the prover
algebra, signs, naming, layout                            formulas as trees
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boundcalc.calculus.closure import close
    from boundcalc.calculus.optimization import optimize
    from boundcalc.calculus.rates import dudley, rate
    from boundcalc.calculus.regimes.merging import merge
    from boundcalc.calculus.simplification import simplify
    from boundcalc.calculus.solving import solve

__all__ = ["close", "dudley", "merge", "optimize", "rate", "simplify", "solve"]

_HOMES = {
    "close": "closure",
    "dudley": "rates",
    "merge": "regimes.merging",
    "optimize": "optimization",
    "rate": "rates",
    "simplify": "simplification",
    "solve": "solving",
}

if not TYPE_CHECKING:  # a question loads only the part that it needs

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
