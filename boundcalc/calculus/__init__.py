"""The calculus of rates: each answer is guessed, then certified by the prover and checked numerically."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boundcalc.calculus.closure import close
    from boundcalc.calculus.merging import merge
    from boundcalc.calculus.optimization import optimize
    from boundcalc.calculus.rates import dudley, rate
    from boundcalc.calculus.simplification import simplify
    from boundcalc.calculus.solving import solve

__all__ = ["close", "dudley", "merge", "optimize", "rate", "simplify", "solve"]

_HOMES = {
    "close": "closure",
    "dudley": "rates",
    "merge": "merging",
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
