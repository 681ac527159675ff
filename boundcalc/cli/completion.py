"""Shell completion of the catalogue's names, also inside brackets."""

import re
from contextlib import suppress

import click

from boundcalc.errors import InputError


def catalogue_names(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    """`risk(least_squares(` for `risk(lea`, and the signature too, so that the shell leaves the quote open."""
    from boundcalc.engine.library import load

    before = re.sub(r"\w*$", "", typed)
    with suppress(InputError):
        words = load(list(ctx.params.get("rules") or ())).words
        names = sorted(name for name in words.names if f"{before}{name}".startswith(typed))
        signatures = [before + words[name].signature for name in names]
        return [f"{before}{names[0]}(", *signatures] if len(names) == 1 else signatures
    return []
