"""Shell completion of the catalogue's names, also inside brackets."""

import re
from contextlib import suppress

import click

from boundcalc.errors import InputError


def catalogue_names(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    """`risk(least_squares(` for `risk(lea`."""
    from boundcalc.engine.library import load

    before = re.sub(r"\w*$", "", typed)
    with suppress(InputError):
        names = load(list(ctx.params.get("rules") or ())).words.names
        return sorted(f"{before}{name}(" for name in names if f"{before}{name}".startswith(typed))
    return []
