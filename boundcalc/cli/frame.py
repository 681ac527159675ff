"""What the commands that answer a question share: their options, and the way an answer is printed."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from boundcalc.cli.failures import EXIT_CODES, colour
from boundcalc.cli.program import load
from boundcalc.deadline import DEFAULT_SECONDS

if TYPE_CHECKING:
    from boundcalc.api.result import Result
    from boundcalc.derivation import Answer


def _listed(*names: str, metavar: str, help: str) -> click.Option:
    return click.Option(names, multiple=True, metavar=metavar, help=help)


TIMEOUT = click.Option(
    ["--timeout"], type=float, metavar="SECONDS", help=f"The time limit (usually {DEFAULT_SECONDS:g})."
)
RULES = click.Option(
    ["--rules"], multiple=True, type=click.Path(exists=True), metavar="DIR", help="A folder of your own rules."
)
_QUESTION_OPTIONS = (
    _listed("-a", "--assume", metavar="REL", help="An assumption, such as '1 <= k <= d'. Repeatable."),
    _listed("--const", metavar="NAMES", help="Parameters: held fixed, and constants may depend on them."),
    _listed("--var", metavar="NAMES", help="Variables, even if they stand in an exponent."),
    _listed("--real", metavar="NAMES", help="Symbols that may be zero or negative."),
    _listed("--integer", metavar="NAMES", help="Symbols that are whole numbers."),
    TIMEOUT,
    RULES,
)
_OUTPUT_OPTIONS = (
    click.Option(["--json"], is_flag=True, help="Print one JSON object."),
    click.Option(["--latex"], is_flag=True, help="Print LaTeX."),
    click.Option(["--explain"], is_flag=True, help="Show the derivation."),
    click.Option(["--plot"], type=click.Path(), metavar="FILE", help="Draw the answer in a .pdf, .png or .svg file."),
    _listed("--axis", "plot_axes", metavar="NAME[=LOW:HIGH]", help="What --plot varies; twice for a phase diagram."),
    _listed("--fix", "plot_fixed", metavar="NAME=VALUE", help="What --plot holds, such as p=3/2 or d=n^2."),
)
_OUTPUT_NAMES = frozenset(option.name for option in _OUTPUT_OPTIONS)


class QuestionCommand(click.Command):
    """A command whose callback returns a Result. The terminal, `batch` and `report` all ask through it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args if ctx.resilient_parsing else self._formulas_last(args))
        except click.UsageError as error:
            if "extra argument" not in error.message:
                raise
            raise click.UsageError(f"{error.message}. Put each formula in single quotes.", ctx) from error

    def result(self, ctx: click.Context) -> Result[Answer]:
        """Ask the question. Shared options that were not given are left to the library's defaults."""
        unset = {option.name for option in _QUESTION_OPTIONS if ctx.params.get(option.name or "") in (None, ())}
        keywords = {name: value for name, value in ctx.params.items() if name not in _OUTPUT_NAMES | unset}
        assert self.callback
        result: Result[Answer] = ctx.invoke(self.callback, **keywords)
        if ctx.params.get("plot") and (result.status != "undecided" or result.answer.regimes):
            result.plot(ctx.params["plot"], axes=ctx.params["plot_axes"], fixed=ctx.params["plot_fixed"])
        return result

    def data(self, ctx: click.Context) -> dict[str, object]:
        """The answer as a JSON object."""
        result, explain = self.result(ctx), ctx.params["explain"]
        return result.data(explain) | ({"latex": result.latex(explain)} if ctx.params["latex"] else {})

    def invoke(self, ctx: click.Context) -> None:
        if ctx.params["json"]:
            data = self.data(ctx)
            output, status = json.dumps(data), str(data["status"])
        else:
            result, explain = self.result(ctx), ctx.params["explain"]
            output = result.latex(explain) if ctx.params["latex"] else result.text(explain, styled=True)
            status = result.status
        click.echo(output, color=colour())
        ctx.exit(EXIT_CODES[status])

    def _formulas_last(self, args: list[str]) -> list[str]:
        """Move arguments such as `-x^2` behind a `--`, where click does not take them for options."""
        takes_value = {
            name: not option.is_flag
            for option in self.params
            if isinstance(option, click.Option)
            for name in option.opts
        }
        options, formulas, rest = [], [], iter(args)
        for arg in rest:
            if arg == "--":
                formulas += list(rest)
            elif takes_value.get(arg):
                value = next(rest, None)
                if value is None:
                    return args
                options += [arg, value]
            elif arg in takes_value or arg == "-h" or arg.startswith("--"):
                options.append(arg)
            else:
                formulas.append(arg)
        return [*options, "--", *formulas]


def question(callback: Callable[..., Result[Answer]]) -> QuestionCommand:
    """Make a command of a function that takes its own options, and the shared ones as keywords."""
    command = click.command(cls=QuestionCommand)(callback)
    own = {name for parameter in command.params for name in parameter.opts}
    command.params += [option for option in (*_QUESTION_OPTIONS, *_OUTPUT_OPTIONS) if own.isdisjoint(option.opts)]
    return command


def parse_question(args: list[str], defaults: dict[str, object] | None = None) -> tuple[QuestionCommand, click.Context]:
    """The command that `args` names, and its options. `--help` is not one of them here."""
    command = load(args[0])
    if not isinstance(command, QuestionCommand):
        raise click.UsageError(f"'{args[0]}' does not answer a question, so it runs only on its own.")
    return command, command.make_context(f"boundcalc {args[0]}", args[1:], help_option_names=[], default_map=defaults)
