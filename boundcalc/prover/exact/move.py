"""A step that the search may try."""

from typing import NamedTuple

from boundcalc.kernel.exact.checker import AnyRule


class Move(NamedTuple):
    """Moves come cheapest first. A `final` one loses nothing, so no later one is tried in its place."""

    rule: AnyRule
    cost: int = 0
    final: bool = False
    then: AnyRule | None = None  # applied to the last goal that the rule leaves
