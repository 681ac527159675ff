"""A picture of an answer, in a style that suits a paper."""

import io
import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from sympy import Expr, Symbol

from boundcalc import syntax
from boundcalc.api.files import write
from boundcalc.derivation import Answer
from boundcalc.errors import InputError
from boundcalc.render.charts import chart
from boundcalc.render.phrases import formulas
from boundcalc.render.pictures import draw
from boundcalc.render.scaling import Scaling
from boundcalc.render.view import Span, Wishes

# Each format, and the metadata whose removal makes its bytes the same on every run.
_FORMATS: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_STYLE = {
    "font.family": "serif",
    "font.serif": ["STIXGeneral"],
    "font.size": 11,
    "mathtext.fontset": "cm",
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "boundcalc",
}


def plot(answer: Answer, path: str | PathLike[str] | None, axes: Iterable[str], fixed: Iterable[str]) -> Figure:
    kind = "png" if path is None else Path(path).suffix[1:].lower()
    if kind not in _FORMATS:
        raise InputError("a picture is a .pdf, .png or .svg file", file=str(path))
    wishes = _wishes(answer, axes, fixed)
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.5, 3.4), layout="constrained")
        if wishes == Wishes():
            draw(answer, figure.add_subplot())
        else:
            chart(answer, figure.add_subplot(), wishes)
        picture = io.BytesIO()
        figure.savefig(picture, format=kind, dpi=200, metadata=_FORMATS[kind])
    if path is not None:
        write(path, picture.getvalue())
    return figure


def _wishes(answer: Answer, axes: Iterable[str], fixed: Iterable[str]) -> Wishes:
    relations = [*answer.context.assumptions, *(relation for regime in answer.regimes for relation in regime.when)]
    symbols = set().union(*(f.free_symbols for f in formulas(answer)), *(relation.symbols for relation in relations))
    known = {symbol.name: symbol for symbol in symbols}

    def split(texts: Iterable[str]) -> dict[Symbol, str]:
        pairs = [text.partition("=") for text in ([texts] if isinstance(texts, str) else texts)]
        return {own(syntax.parse_name(name.strip())): rest for name, _, rest in pairs}

    def own(name: str) -> Symbol:
        return known.get(name, Symbol(name))

    def formula(text: str) -> Expr:
        parsed = syntax.parse_formula(text, syntax.Declarations(names=frozenset(known)))
        return syntax.substitute(parsed, {symbol: own(symbol.name) for symbol in parsed.free_symbols})

    def span(text: str) -> Span:
        ends = [float(Scaling({}, {}).value(formula(end))) for end in text.split(":")]
        if len(ends) != 2 or not -math.inf < ends[0] < ends[1] < math.inf:
            raise InputError(f"'{text}' is not a range", hint="write two numbers, as in --axis p=1:2")
        return ends[0], ends[1]

    return Wishes(
        axes={symbol: span(text) if text else None for symbol, text in split(axes).items()},
        fixed={symbol: formula(text) for symbol, text in split(fixed).items()},
    )
