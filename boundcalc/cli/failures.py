"""Exit codes, and the one place where a failure becomes a message."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from boundcalc.errors import InputError, OutOfTime, reason_for
from boundcalc.render.failure import error_data, error_text

EXIT_CODES = {"ok": 0, "proved": 0, "refuted": 1, "error": 2, "undecided": 3, "interrupted": 130, "closed pipe": 141}


def failure_data(failure: BaseException, seconds: float) -> dict[str, object]:
    """The JSON object for a question that raised `failure`."""
    error = _as_input_error(failure)
    if error:
        return {**error_data(error), "seconds": seconds}
    return {"status": "undecided", "message": reason_for(failure), "seconds": seconds}


@contextmanager
def reported(ctx: click.Context, *, as_json: bool) -> Iterator[None]:
    """End the program with a message and an exit code, never a traceback, if the enclosed code fails."""
    start = time.perf_counter()
    try:
        yield
    except click.exceptions.Exit:
        raise
    except (KeyboardInterrupt, click.Abort):
        ctx.exit(EXIT_CODES["interrupted"])
    except BrokenPipeError:
        ctx.exit(EXIT_CODES["closed pipe"])
    except (Exception, OutOfTime) as failure:
        if isinstance(failure, click.UsageError) and not as_json:
            raise
        data = failure_data(failure, time.perf_counter() - start)
        if as_json and not isinstance(failure, OSError):
            click.echo(json.dumps(data))
        else:
            error = _as_input_error(failure)
            click.echo(error_text(error) if error else f"Undecided: {data['message']}", err=True, color=colour())
        ctx.exit(EXIT_CODES[str(data["status"])])


def colour() -> bool | None:
    """Whether to colour output; None leaves it to click, which colours a terminal only."""
    return False if os.environ.get("NO_COLOR") else None


def _as_input_error(failure: BaseException) -> InputError | None:
    match failure:
        case InputError():
            return failure
        case click.ClickException():
            return InputError(failure.format_message())
        case click.exceptions.Exit():
            return InputError("this is not a question, so it runs only on its own")
        case OSError():
            return InputError(failure.strerror or str(failure), file=failure.filename)
    return None
