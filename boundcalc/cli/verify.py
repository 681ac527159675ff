"""The `verify` command."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Unpack

import click

import boundcalc
from boundcalc.cli.frame import question

if TYPE_CHECKING:
    from boundcalc.api.question import Options
    from boundcalc.api.result import Result
    from boundcalc.derivation.document import Verification


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("Checking steps", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@question
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option(
    "--step-timeout",
    type=float,
    default=10.0,
    show_default=True,
    metavar="SECONDS",
    help="The time limit of each step.",
)
def verify(files: tuple[str, ...], step_timeout: float, **options: Unpack[Options]) -> Result[Verification]:
    """Check each step of the derivations in LaTeX, Markdown or plain-text files.

    The exit code is 1 only if a step is refuted. --explain lists every step. Comments say what the prose says:

    \b
      % boundcalc: assume d >= 2, k <= d
      % boundcalc: const w
      % boundcalc: given

    \b
    Examples:
      boundcalc verify paper.tex
      boundcalc verify notes.md --assume 'd <= n' --explain
    """
    with _progress_bar() as progress:
        return boundcalc.verify(files, step_timeout=step_timeout, progress=progress, **options)
