"""The command group. Each command's module loads only when it is run, so that `--help` is instant."""

from importlib import import_module
from typing import Any

import click

from boundcalc import __version__
from boundcalc.cli.failures import reported

# name: (module of boundcalc.cli, summary)
COMMANDS = {
    "derive": ("derive", "Derive the best known bounds on a quantity, from cited rules."),
    "rate": ("calculus", "Turn an entropy into an estimator's squared error."),
    "dudley": ("calculus", "Evaluate Dudley's entropy integral."),
    "simplify": ("calculus", "Find the shortest formula of the same order."),
    "optimize": ("calculus", "Find the order of an infimum or a supremum."),
    "solve": ("calculus", "Find the threshold at which a relation flips."),
    "prove": ("prove", "Prove a claim, or refute it with a counterexample."),
    "recheck": ("prove", "Check a saved certificate with the kernel alone."),
    "verify": ("verify", "Check each step of a derivation in a paper."),
    "check": ("check", "Compare a rate with a numerical experiment."),
    "read": ("calculus", "Show how a formula is understood."),
    "report": ("report", "Write another command's answer as a LaTeX document."),
    "rules": ("rules", "List, show or check the knowledge base."),
    "batch": ("batch", "Answer many questions in one process."),
}


def load(name: str) -> click.Command:
    if name not in COMMANDS:
        from difflib import get_close_matches

        guess = "".join(f" Did you mean '{match}'?" for match in get_close_matches(name, COMMANDS, n=1))
        raise click.UsageError(f"No such command '{name}'.{guess}")
    command: click.Command = getattr(import_module(f"boundcalc.cli.{COMMANDS[name][0]}"), name)
    return command


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return None if ctx.resilient_parsing and cmd_name not in COMMANDS else load(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with reported(ctx, as_json=False):  # --help prints from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reported(ctx, as_json="--json" in ctx.args):
            return super().invoke(ctx)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="boundcalc", message="%(prog)s %(version)s")
def main() -> None:
    """Derive, prove and cross-check rates in statistics and learning theory.

    \b
    Examples:
      boundcalc derive 'risk(least_squares(holder(beta, d)))'
      boundcalc prove 'sqrt(d/n) <~ d/n'
      boundcalc verify paper.tex

    Exit codes: 0 answered or proved, 1 refuted, 2 bad input, 3 undecided or out of time.
    """
