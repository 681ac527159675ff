"""What a command returns to Python."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sympy import Expr, Symbol

from boundcalc import deadline
from boundcalc.api import expressions
from boundcalc.derivation import Answer, Regime, Relation, Status
from boundcalc.errors import OutOfTime, Undecided
from boundcalc.syntax import evaluated

if TYPE_CHECKING:
    from matplotlib.figure import Figure

A = TypeVar("A", bound=Answer, covariant=True)
T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Result(Generic[A]):
    """An answer, with the ways to use it. `answer` holds all of it as plain data."""

    answer: A
    timeout: float = deadline.DEFAULT_SECONDS  # for writing out the derivation, which is put off until it is asked for
    originals: Mapping[Symbol, Symbol] = field(default_factory=dict)  # the caller's own SymPy symbols
    spellings: Mapping[str, str] = field(default_factory=dict)  # TeX commands, as the caller wrote them

    @property
    def status(self) -> Status:
        return self.answer.status

    def __bool__(self) -> bool:
        """True if it was answered or proved, so that `if prove(...)` means what it says."""
        return self.status in ("ok", "proved")

    @property
    def regimes(self) -> tuple[Regime, ...]:
        return tuple(expressions.restored(regime, self.originals) for regime in self.answer.regimes)

    @property
    def value(self) -> Expr:
        """The formula (for `derive`, the upper bound): a Piecewise if it depends on the regime."""
        return self._formula([(regime.when, regime.value) for regime in self.regimes], "value")

    @property
    def lower(self) -> Expr:
        """The lower bound of `derive`."""
        return self._formula([(regime.when, regime.lower) for regime in self.regimes], "lower bound")

    @property
    def witness(self) -> dict[Symbol, Expr]:
        """A counterexample to a refuted claim: a number, or a formula in t, for each symbol."""
        return {self.originals.get(symbol, symbol): evaluated(value) for symbol, value in self.answer.witness.items()}

    def function(self, *arguments: str | Symbol, lower: bool = False) -> Callable[..., Any]:
        """The formula as a NumPy function of `arguments` (by default its symbols, alphabetically).

        Hidden constants are taken as 1, in the formula and in the conditions. Where no regime applies it is nan.
        """
        return expressions.vectorized(self.lower if lower else self.value, [str(name) for name in arguments])

    def text(self, explain: bool = False, *, styled: bool = False) -> str:
        from click import unstyle

        from boundcalc.render.text import as_text

        text = self._written(as_text, explain)
        return text if styled else unstyle(text)

    def latex(self, explain: bool = False) -> str:
        from boundcalc.render.latex import as_latex

        return self._respelled(self._written(as_latex, explain))

    def data(self, explain: bool = False) -> dict[str, object]:
        """The object that `--json` prints."""
        from boundcalc.render.data import as_data

        return self._written(as_data, explain)

    def report(self, path: str | PathLike[str] | None = None, *, fragment: bool = False) -> str:
        """A complete LaTeX document, or its body alone. It is also written to `path`, if one is given."""
        from boundcalc.api.files import write
        from boundcalc.render import report

        text = self._respelled(self._written(report.fragment if fragment else report.document))
        if path is not None:
            write(path, text)
        return text

    def bibtex(self) -> str:
        from boundcalc.render.report import bibtex

        return self._written(bibtex)

    def plot(
        self, path: str | PathLike[str] | None = None, *, axes: Iterable[str] = (), fixed: Iterable[str] = ()
    ) -> Figure:
        """A picture of the answer. `axes` such as `["p=1:2", "d"]` vary; `fixed` such as `["k=n^(1/2)"]` do not."""
        from boundcalc.api.plotting import plot

        return plot(self.answer, path, axes, fixed)

    def __repr__(self) -> str:
        return self.text()

    def _repr_latex_(self) -> str | None:
        """Jupyter shows this; for the longer answers of `verify` and `check`, it shows the text."""
        from boundcalc.render.notebook import as_notebook

        return None if self.answer.command in ("verify", "check") else self._respelled(as_notebook(self.answer))

    def _written(self, write: Callable[..., T], *options: bool) -> T:
        try:
            with deadline.limit(max(self.timeout, deadline.DEFAULT_SECONDS)):
                return write(self.answer, *options)
        except OutOfTime:
            raise Undecided("out of time while writing out the derivation") from None

    def _respelled(self, tex: str) -> str:
        return re.sub(r"\\[A-Za-z]+", lambda command: self.spellings.get(command[0], command[0]), tex)

    def _formula(self, pieces: list[tuple[tuple[Relation, ...], Expr | None]], name: str) -> Expr:
        known = [(when, formula) for when, formula in pieces if formula is not None]
        if not known:
            raise Undecided(f"this answer has no {name}: {self.data().get('message', self.status)}")
        return expressions.piecewise(known)
