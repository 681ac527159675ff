"""An answer as a picture. NumPy and Matplotlib load only when one is drawn."""

from __future__ import annotations

from functools import singledispatch
from typing import TYPE_CHECKING

from boundcalc.derivation import Answer

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@singledispatch
def draw(answer: Answer, axes: Axes) -> None:
    """Draw the answer in the view that shows it best."""
    from boundcalc.render.charts import chart
    from boundcalc.render.view import Wishes

    chart(answer, axes, Wishes())
