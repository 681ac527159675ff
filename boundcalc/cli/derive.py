"""The command that derives bounds from the rules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

import click

import boundcalc
from boundcalc.cli.completion import catalogue_names
from boundcalc.cli.frame import question

if TYPE_CHECKING:
    from boundcalc.api.question import Options
    from boundcalc.api.result import Result
    from boundcalc.derivation import Answer


@question
@click.argument("quantity", shell_complete=catalogue_names)
@click.option("--at", multiple=True, metavar="NAME=VALUE,...", help="Evaluate the bounds at these values.")
@click.option("--target", metavar="LEVEL", help="Find the sample size at which the upper bound falls to this level.")
@click.option("--versus", metavar="OTHER", help="Compare with another quantity, or with another object in its place.")
@click.option("--routes", is_flag=True, help="Show the routes that lost, and by how much.")
@click.option("--conjectures", is_flag=True, help="Use conjectures too. What rests on one is marked.")
def derive(
    quantity: str,
    at: tuple[str, ...],
    target: str | None,
    versus: str | None,
    routes: bool,
    conjectures: bool,
    **options: Unpack[Options],
) -> Result[Answer]:
    """Derive the best upper and lower bounds that the rules give on a quantity of an object.

    `boundcalc rules list` shows the quantities and the objects.

    \b
    Examples:
      boundcalc derive 'risk(least_squares(holder(beta, d)))' --explain
      boundcalc derive 'minimax(sparse(k, d))' --target eps
      boundcalc derive 'rademacher(finite(N))' --at n=1000,N=50
      boundcalc derive 'minimax(lipschitz(d))' --versus 'convex(d)'
    """
    return boundcalc.derive(
        quantity, at=at, target=target, versus=versus, routes=routes, conjectures=conjectures, **options
    )
