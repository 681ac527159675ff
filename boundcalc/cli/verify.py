"""The `verify` command."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Unpack

import click

import boundcalc
from boundcalc.cli.frame import question
from boundcalc.render.progress import progress_bar

if TYPE_CHECKING:
    from boundcalc.api.question import Options
    from boundcalc.api.result import Result
    from boundcalc.derivation.document import Verification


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
    with progress_bar("Checking steps", sys.stderr.isatty()) as progress:
        return boundcalc.verify(files, step_timeout=step_timeout, progress=progress, **options)
