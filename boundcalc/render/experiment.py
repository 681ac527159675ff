"""A numerical check in each format: text, JSON, LaTeX and a log-log plot."""

from __future__ import annotations

from dataclasses import asdict, replace
from math import log
from statistics import geometric_mean
from textwrap import fill
from typing import TYPE_CHECKING

from click import style

from boundcalc.derivation import Answer
from boundcalc.derivation.experiment import Check, is_by_value
from boundcalc.render import latex, phrases, text
from boundcalc.render.data import as_data, printed
from boundcalc.render.phrases import Phrase
from boundcalc.render.pictures import draw
from boundcalc.render.report import report_body
from boundcalc.syntax import latex as as_tex
from boundcalc.syntax import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CAVEAT = "An experiment proves nothing, and a slope cannot see a log factor."


@text.as_text.register
def _as_text(answer: Check, explain: bool = False) -> str:
    verdict = style(answer.verdict.capitalize(), fg=text.COLOURS.get(answer.status, "green"), bold=True)
    rows = [(label, text.sentence(phrase)) for label, phrase in _summary(answer)]
    table = [f"  {cells[0]:>10}" + "".join(f"{cell:>13}" for cell in cells[1:]) for cells in _table(answer)]
    blocks = [
        f"{verdict}: {answer.comparison.reason}.",
        "\n".join(
            fill(words, 110, initial_indent=f"  {label:12}", subsequent_indent=" " * 14) for label, words in rows
        ),
        _sketch(answer) if answer.on_terminal and _is_drawable(answer) else "",
        "\n".join(table),
        "\n".join([*map(text.sentence, answer.notes), _CAVEAT]),
        "\n".join(text.steps(answer.regimes[0].steps)) if explain else "",
        text.footer(answer),
    ]
    return "\n\n".join(filter(None, blocks))


@as_data.register
def _as_data(answer: Check, explain: bool = False) -> dict[str, object]:
    details = {
        **asdict(answer.comparison),
        "relation": answer.bound.op,
        "bound": answer.bound.right,
        "claimed": answer.claimed,
        "setup": answer.setup,
        "moving": answer.moving,
        "path": {link.left: link.right for link in answer.path},
        "seed": answer.seed,
    }
    return as_data.dispatch(Answer)(replace(answer, extra={"check": printed(details)}), explain)


@latex.as_latex.register
def _as_latex(answer: Check, explain: bool = False) -> str:
    (_, bound), *rest = _summary(answer)
    header, *body = _table(answer)
    rows = [[f"${as_tex(answer.moving)}$", *header[1:]], *([_scientific(cell) for cell in row] for row in body)]
    lines = [" & ".join(row) + r" \\" for row in rows]
    words = [
        latex.sentence((f"Tested, as {'claimed' if answer.claimed else 'derived'}: ", *bound, ".")),
        *(latex.sentence((f"{label.capitalize()}: ", *phrase, ".")) for label, phrase in rest),
        f"Verdict: \\textbf{{{answer.verdict}}}; {latex.sentence((answer.comparison.reason,))}.",
        *map(latex.sentence, answer.notes),
        _CAVEAT,
    ]
    table = [r"\begin{center}\begin{tabular}{rrrrr}", lines[0] + r" \hline", *lines[1:], r"\end{tabular}\end{center}"]
    blocks = [latex.setting(answer), "\n".join(words), "\n".join(table), latex.argument(answer) if explain else ""]
    return "\n\n".join(filter(None, blocks))


@report_body.register
def _report_body(answer: Check) -> str:
    argument = latex.argument(answer, cite=True)
    blocks = [_as_latex(answer), _pgfplot(answer) if _is_drawable(answer) else ""]
    return "\n\n".join(filter(None, (*blocks, argument and f"\\paragraph{{Derivation of the bound.}}\n{argument}")))


@draw.register(Check)
def _draw(answer: Check, axes: Axes) -> None:
    points = answer.comparison.measurements
    sizes, slope = [point.size for point in points], answer.comparison.measured_slope
    measured = "measured, ±2 standard errors" + (f" (slope {slope:.3f})" if slope is not None else "")
    predicted = f"{_curve_name(answer)} (slope {answer.comparison.predicted_slope:.3f})"
    errors = [2 * point.error for point in points]
    axes.errorbar(sizes, [point.mean for point in points], errors, fmt="o", markersize=4, capsize=3, label=measured)
    axes.plot(sizes, _curve(answer), label=predicted)
    axes.set(xscale="log", yscale="log", xlabel=plain(answer.moving), ylabel=answer.bound.left.name.replace("_", " "))
    axes.set_title(f"{plain(answer.bound)}: {answer.verdict}", wrap=True, parse_math=False)
    axes.legend()


def _summary(answer: Check) -> list[tuple[str, Phrase]]:
    comparison, when = answer.comparison, answer.regimes[0].when
    slopes = f"predicted {comparison.predicted_slope:z.3f}"
    if comparison.interval:
        low, high = comparison.interval
        slopes += f", measured {comparison.measured_slope:z.3f} (95% interval {low:z.3f} to {high:z.3f})"
    rows: list[tuple[str, Phrase]] = [
        ("claimed" if answer.claimed else "derived", (answer.bound, *[" if "] * bool(when), *phrases.conditions(when))),
        ("slope", (f"{slopes}, in ", answer.moving)),
        ("measured", (answer.setup,)),
        ("along", phrases.listed(answer.path)),
        ("seed", (str(answer.seed),)),
    ]
    return [(label, phrase) for label, phrase in rows if phrase]


def _table(answer: Check) -> list[list[str]]:
    rows = [
        [str(point.size), f"{point.mean:.4g}", f"{point.error:.2g}", f"{point.predicted:.4g}", str(point.repetitions)]
        for point in answer.comparison.measurements
    ]
    return [[plain(answer.moving), "mean", "std. error", "bound", "repetitions"], *rows]


def _scientific(number: str) -> str:
    digits, _, exponent = number.partition("e")
    return f"${digits} \\cdot 10^{{{int(exponent)}}}$" if exponent else f"${digits}$"


def _is_drawable(answer: Check) -> bool:
    return answer.comparison.interval is not None


def _curve_name(answer: Check) -> str:
    return ("claimed" if answer.claimed else "derived") + ("" if is_by_value(answer.bound.op) else ", constant fitted")


def _curve(answer: Check) -> list[float]:
    """The bound at each size. A hidden constant is fitted to the measurements."""
    points = answer.comparison.measurements
    ratios = [point.mean / point.predicted for point in points if point.mean > 0]
    constant = geometric_mean(ratios) if ratios and not is_by_value(answer.bound.op) else 1
    return [constant * point.predicted for point in points]


def _sketch(answer: Check) -> str:
    from plotext import figure

    points = answer.comparison.measurements
    sizes, means, curve = [point.size for point in points], [point.mean for point in points], _curve(answer)
    figure.clear()
    figure.plot_size(76, 18)
    figure.draw(figure.signal(list(map(log, sizes)), list(map(log, curve)), marker="braille").lines())
    figure.draw(figure.signal(list(map(log, sizes)), list(map(log, means)), marker="o"))
    ends = min(means + curve), max(means + curve)
    heights = [ends[0], geometric_mean(ends), ends[1]]
    figure.ruler("x").ticks(list(map(log, sizes)), list(map(str, sizes)))
    figure.ruler("y").ticks(list(map(log, heights)), [f"{height:.3g}" for height in heights])
    figure.title(f"log-log in {plain(answer.moving)}.  o measured,  line {_curve_name(answer)}")
    return str(figure.build().string(colorless=True)).rstrip()


def _pgfplot(answer: Check) -> str:
    points = answer.comparison.measurements
    marks = " ".join(f"({p.size},{p.mean:.5e}) +- (0,{min(2 * p.error, 0.99 * p.mean):.3e})" for p in points)
    line = " ".join(f"({point.size},{height:.5e})" for point, height in zip(points, _curve(answer), strict=True))
    legend = "legend style={at={(0.5,1.03)}, anchor=south, draw=none}, legend columns=2"
    return "\n".join(
        [
            r"\begin{center}\begin{tikzpicture}",
            rf"\begin{{loglogaxis}}[width=0.7\linewidth, height=0.45\linewidth, xlabel={{${as_tex(answer.moving)}$}},",
            f"  {legend}]",
            rf"\addplot[only marks, mark size=1.5pt, error bars/.cd, y dir=both, y explicit] coordinates {{{marks}}};",
            rf"\addplot[no marks] coordinates {{{line}}};",
            rf"\legend{{{{measured, $\pm 2$ standard errors\quad}}, {{{_curve_name(answer)}}}}}",
            r"\end{loglogaxis}",
            r"\end{tikzpicture}\end{center}",
        ]
    )
