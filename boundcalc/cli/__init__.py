"""The `boundcalc` command: a thin layer of click over `boundcalc.api`."""

from boundcalc.cli.program import main

__all__ = ["main"]
