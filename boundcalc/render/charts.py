"""Pictures of rates: the bounds along one axis, or a phase diagram over two."""

import re

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from sympy import Expr, Symbol

from boundcalc import syntax
from boundcalc.derivation import Answer, Relation
from boundcalc.errors import InputError
from boundcalc.render import phrases
from boundcalc.render.phrases import Part, Phrase
from boundcalc.render.scaling import Grid
from boundcalc.render.view import View, Wishes, choose
from boundcalc.syntax.nodes import power

# Paul Tol's "bright" and "light" schemes, which survive colour blindness and grey print.
_UPPER, _LOWER = "#4477AA", "#EE6677"
_FILLS = ("#77AADD", "#EEDD88", "#FFAABB", "#44BB99", "#99DDFF", "#EE8866", "#BBCC33", "#AAAA00", "#DDDDDD")
_IN_MATHTEXT = {r"\le": r"\leq", r"\ge": r"\geq", r"\ne": r"\neq", r"\lvert": "|", r"\rvert": "|"}
_VISIBLE = 0.003  # the share of the picture below which a region is a boundary


def chart(answer: Answer, axes: Axes, wishes: Wishes) -> None:
    if not phrases.formulas(answer):
        raise InputError(f"this answer of {answer.command} has no formula to draw")
    with np.errstate(all="ignore"):
        view = choose(answer, wishes)
        (_curves if len(view.axes) == 1 else _phases)(answer, axes, view)
    first, *_ = view.axes
    axes.set(xlabel=_axis_label(view, first, "a"), xlim=view.axes[first])
    if view.is_logarithmic(first):
        axes.set_xscale("log")
    held = phrases.listed(Relation(s, "~~" if view.is_exponent(s) else "=", value) for s, value in view.fixed.items())
    title = () if answer.command == "simplify" else answer.title
    axes.set_title(_label((*title, *[", with " if title else "With "] * bool(held), *held)), wrap=True)


def _heights(answer: Answer, view: View, formulas: list[Expr | None]) -> Grid:
    """The exponent (with no base, the value) of the formula of whichever regime holds at each point."""
    scaling, index = view.scaling(), view.regimes(answer)
    heights = np.full(index.shape, np.nan)
    for count, formula in enumerate(formulas):
        if formula is not None:
            own = scaling.value(formula) if view.base is None else view.direction * scaling.exponent(formula).round(6)
            heights = np.where(index == count, own, heights)
    return np.where(np.isfinite(heights), heights, np.nan)


def _curves(answer: Answer, axes: Axes, view: View) -> None:
    ((symbol, _),), (x,), index = view.axes.items(), view.ticks(), view.regimes(answer)
    upper = _heights(answer, view, [regime.value for regime in answer.regimes])
    lower = _heights(answer, view, [regime.lower for regime in answer.regimes])
    if np.isnan(upper).all() and np.isnan(lower).all():
        raise InputError("the answer is not a power of its variables, so it has no exponent to draw")
    axes.plot(x, upper, color=_UPPER, label="upper bound")
    if not np.isnan(lower).all():
        axes.plot(x, lower, color=_LOWER, linestyle="--", label="lower bound")
        axes.fill_between(x, lower, upper, color=_UPPER, alpha=0.12, linewidth=0)
        axes.legend(loc="lower right" if np.nanmean(np.diff(np.fmax(upper, lower))) > 0 else "lower left")
    axes.set_ylabel(_height_label(view))
    if view.is_logarithmic(symbol):
        axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.set_ylim(top=high * (high / low) ** 0.15 if view.is_logarithmic(symbol) else high + 0.15 * (high - low))

    regions, terms = _regions(answer, view)
    runs = [run for run in np.split(np.arange(len(x)), np.flatnonzero(np.diff(regions)) + 1) if len(run) > 2]
    for run in runs:
        if run is not runs[0]:
            axes.axvline(x[run[0]], color="0.5", linewidth=0.7, linestyle=":")
        if regions[run[0]] >= 0 and index[run[0]] >= 0:
            axes.text(
                run.mean() / len(x), 0.96, terms[regions[run[0]]], transform=axes.transAxes, ha="center", va="top"
            )


def _phases(answer: Answer, axes: Axes, view: View) -> None:
    (x, y), (_, second) = view.ticks(), view.axes
    regions, terms = _regions(answer, view)
    handles: list[Patch | Line2D] = []
    for count in (count for count in range(len(terms)) if (regions == count).mean() > _VISIBLE):
        fill = _FILLS[len(handles) % len(_FILLS)]
        axes.contourf(x, y, regions == count, levels=[0.5, 1.5], colors=[fill])
        handles.append(Patch(color=fill, label=terms[count]))
    heights = _heights(answer, view, [r.lower if r.value is None else r.value for r in answer.regimes])
    if not np.isnan(heights).all():
        low, high = np.nanquantile(heights, [0.05, 0.85])
        if high - low > 1e-3:
            levels = [level for level in MaxNLocator(7).tick_values(low, high) if low < level < high]
            lines = axes.contour(x, y, heights, levels, colors="0.25", linewidths=0.5, linestyles="solid")
            axes.clabel(lines, fontsize="x-small")
            handles.append(Line2D([], [], color="0.25", linewidth=0.5, label=_height_label(view)))
    axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1))
    axes.set_ylabel(_axis_label(view, second, "b"))
    if view.is_logarithmic(second):
        axes.set_yscale("log")


def _regions(answer: Answer, view: View) -> tuple[Grid, list[str]]:
    """The terms that lead somewhere, and the index of the leader at each point; -1 where there is none."""
    scaling, index = view.scaling(), view.regimes(answer)
    regions = np.full(index.shape, -1)
    terms: dict[str, int] = {}
    for count, regime in enumerate(answer.regimes):
        for _, formula in phrases.bounds(answer, regime)[:1]:
            for where, term in scaling.leaders(formula):
                number = terms.setdefault(_label((term,)), len(terms))
                regions = np.where((index == count) & where & (regions < 0), number, regions)
    return regions, list(terms)


def _height_label(view: View) -> str:
    return "value" if view.base is None else _label(("exponent of ", view.base))


def _axis_label(view: View, symbol: Symbol, letter: str) -> str:
    if not view.is_exponent(symbol):
        return _label((symbol,))
    name = Symbol(letter if all(letter != other.name for other in (*view.parameters, *view.axes)) else f"{letter}_0")
    return _label((name, ", where ", Relation(symbol, "=", power(view.base, view.direction * name))))


def _label(parts: Phrase) -> str:
    return "".join(map(_part, parts))


def _part(part: Part) -> str:
    """Matplotlib typesets most of LaTeX; a formula beyond it is written in plain syntax."""
    if not isinstance(part, str):
        tex = re.sub(r"\\[A-Za-z]+", lambda command: _IN_MATHTEXT.get(command[0], command[0]), syntax.latex(part))
        try:
            MathTextParser("path").parse(f"${tex}$")
        except ValueError:
            return _part(syntax.plain(part))
        return f"${tex}$"
    return part.replace("$", r"\$")
