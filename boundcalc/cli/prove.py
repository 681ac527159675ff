"""The commands `prove` and `recheck`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

import click

import boundcalc
from boundcalc.cli.frame import question
from boundcalc.deadline import DEFAULT_SECONDS

if TYPE_CHECKING:
    from boundcalc.api.question import Options
    from boundcalc.api.result import Result
    from boundcalc.derivation import Answer


@question
@click.argument("claim")
@click.option("--save", type=click.Path(), metavar="FILE", help="Save the certificate of a proof, for `recheck`.")
def prove(claim: str, save: str | None, **options: Unpack[Options]) -> Result[Answer]:
    """Prove or refute a relation, or a chain of them.

    A proof is checked by a small kernel. A refutation comes with a witness and, where there is one, a further
    assumption that makes the claim true.

    \b
    boundcalc prove 'k*log(e*d/k) <~ d' -a '1 <= k <= d' --explain
    boundcalc prove 'sqrt(d/n) <~ d/n'
    boundcalc prove 'log(1 + x) <= x' --save tangent.json
    """
    return boundcalc.prove(claim, save=save, **options)


@question
@click.argument("file", type=click.Path())
def recheck(file: str, **options: Unpack[Options]) -> Result[Answer]:
    """Check a certificate saved by `prove --save`.

    The claim and its assumptions are those in the file. A certificate that the kernel rejects is bad input.

    \b
    boundcalc recheck tangent.json --explain
    """
    if unused := sorted(options.keys() - {"timeout"}):
        raise click.UsageError(f"--{unused[0]} has no effect here: the certificate states its own claim in full.")
    return boundcalc.recheck(file, timeout=options.get("timeout", DEFAULT_SECONDS))
