"""Derive, prove and cross-check rates in statistics and learning theory.

Each command is a function here. Names load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from boundcalc.api.calculus import dudley, optimize, rate, read, simplify, solve
    from boundcalc.api.check import check
    from boundcalc.api.derive import derive
    from boundcalc.api.prove import prove, recheck
    from boundcalc.api.result import Result
    from boundcalc.api.verify import verify
    from boundcalc.derivation import Regime, Relation
    from boundcalc.errors import AmbiguousError, BoundcalcError, InputError, LimitError, Undecided

_HOMES = {
    "api.calculus": ("dudley", "optimize", "rate", "read", "simplify", "solve"),
    "api.check": ("check",),
    "api.derive": ("derive",),
    "api.prove": ("prove", "recheck"),
    "api.result": ("Result",),
    "api.verify": ("verify",),
    "derivation": ("Regime", "Relation"),
    "errors": ("AmbiguousError", "BoundcalcError", "InputError", "LimitError", "Undecided"),
}

__all__ = [
    "AmbiguousError",
    "BoundcalcError",
    "InputError",
    "LimitError",
    "Regime",
    "Relation",
    "Result",
    "Undecided",
    "check",
    "derive",
    "dudley",
    "optimize",
    "prove",
    "rate",
    "read",
    "recheck",
    "simplify",
    "solve",
    "verify",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # hidden from type checkers, so that they still catch a misspelled name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"boundcalc.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'boundcalc' has no attribute '{name}'")
