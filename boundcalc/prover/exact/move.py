"""A step that the search may try."""

from typing import NamedTuple

from boundcalc.kernel.exact.checker import AnyRule


class Move(NamedTuple):
    """A `final` move loses nothing, so no later one is tried in its place."""

    rule: AnyRule
    cost: int = 1
    final: bool = False
