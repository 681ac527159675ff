"""Another command's answer as a LaTeX document."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

import click

from boundcalc.cli.failures import EXIT_CODES
from boundcalc.cli.frame import QuestionCommand, parse_question

if TYPE_CHECKING:
    from boundcalc.api.result import Result
    from boundcalc.derivation import Answer


class _ReportCommand(QuestionCommand):
    """Takes its own options from anywhere on the line, and leaves the rest to the command that it wraps."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own, asked, rest = [], [], iter(args)
        for arg in rest:
            if arg in ("-o", "--output", "--bibtex"):
                own += [arg, *islice(rest, 1)]
            elif arg.partition("=")[0] in ("--output", "--bibtex", "--fragment", "--json", *ctx.help_option_names):
                own.append(arg)
            else:
                asked.append(arg)
        return super().parse_args(ctx, [*own, "--", *asked] if asked else own)

    def result(self, ctx: click.Context) -> Result[Answer]:
        """Ask the question, and write the files."""
        from boundcalc.api.files import write

        command, inner = parse_question(list(ctx.params["question"]), dict(ctx.default_map or {}))
        with inner:
            result = command.result(inner)
        if ctx.params["output"]:
            result.report(ctx.params["output"], fragment=ctx.params["fragment"])
        if ctx.params["bibtex"]:
            write(ctx.params["bibtex"], result.bibtex())
        return result

    def data(self, ctx: click.Context) -> dict[str, object]:
        result = self.result(ctx)
        return result.data() | {"report": result.report(fragment=ctx.params["fragment"]), "bibtex": result.bibtex()}

    def invoke(self, ctx: click.Context) -> None:
        if ctx.params["json"]:
            super().invoke(ctx)  # which exits
        result = self.result(ctx)
        if not ctx.params["output"]:
            click.echo(result.report(fragment=ctx.params["fragment"]), nl=False)
        ctx.exit(EXIT_CODES[result.status])


@click.command(cls=_ReportCommand)
@click.argument("question", nargs=-1, required=True, metavar="COMMAND ...")
@click.option("-o", "--output", type=click.Path(), metavar="FILE", help="Write here instead of to standard output.")
@click.option("--fragment", is_flag=True, help="Leave out the preamble and the references, to paste into a paper.")
@click.option("--bibtex", type=click.Path(), metavar="FILE", help="Write the cited works as BibTeX entries.")
@click.option("--json", is_flag=True, help='Print the answer as JSON, with the keys "report" and "bibtex".')
def report() -> None:
    """Write a complete LaTeX document for another command's question: statement, proof and references.

    The exit code is that of the question.

    \b
    Examples:
      boundcalc report derive 'risk(least_squares(holder(beta, d)))' -o rate.tex
      boundcalc report prove 'log(n) << sqrt(n)' --fragment
    """
