"""An answer as a picture."""

from __future__ import annotations

from functools import singledispatch
from typing import TYPE_CHECKING

from boundcalc.derivation import Answer

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@singledispatch
def draw(answer: Answer, axes: Axes) -> None:
    """Draw the answer."""
