"""The command `check`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import boundcalc
from boundcalc.cli.completion import catalogue_names
from boundcalc.cli.frame import question

if TYPE_CHECKING:
    from boundcalc.api.result import Result
    from boundcalc.derivation import Answer


def _list(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    if not ctx.help_option_names:  # inside `batch` or `report`, whose output is not for this
        raise click.UsageError("--list is not a question, so it runs only on its own.")
    from boundcalc.numerics.experiments import EXPERIMENTS

    click.echo("\n".join(sorted(text for experiment in EXPERIMENTS for text in experiment.questions)))
    ctx.exit()


@question
@click.argument("quantity", shell_complete=catalogue_names)
@click.option("--claim", metavar="RATE", help="Test this rate, not the derived one. It may start with >~, ~~, <= or =.")
@click.option("--along", multiple=True, metavar="NAME=VALUE", help="The path of another symbol, such as 'd = 4*n'.")
@click.option("--sizes", metavar="SIZES", help="100,1000,10000, or LOW:HIGH, or LOW:HIGH:COUNT.")
@click.option(
    "--repetitions", type=int, metavar="N", help="Draws at each size. By default, as many as the slope needs."
)
@click.option("--seed", type=int, metavar="N", help="The seed of all draws (0, or that of the saved run).")
@click.option("--save", type=click.Path(), metavar="FILE", help="Keep each trial in FILE, and resume from it.")
@click.option("--jobs", type=int, metavar="N", help="Processes to use. By default, all cores once a run proves long.")
@click.option("--cluster", metavar="ADDRESS", help="Run the trials on the Dask scheduler at ADDRESS.")
@click.option("--list", is_flag=True, is_eager=True, expose_value=False, callback=_list, help="List the experiments.")
def check(quantity: str, **options: Any) -> Result[Answer]:
    """Compare a bound with a numerical experiment.

    The real estimator is fitted, or the real width computed, over a range of sizes. The verdict is agrees or slack
    (exit code 0), disagrees (1) or inconclusive (3).

    \b
    boundcalc check 'risk(least_squares(lipschitz(1)))'
    boundcalc check 'risk(least_squares(monotone(1)))' --claim 'n^(-4/5)' --plot monotone.pdf
    boundcalc check 'noise_error(min_norm(lp(3/2, d)))' --along 'd = 8*n^(5/4)' --save run.jsonl
    """
    return boundcalc.check(quantity, interactive=True, **options)
