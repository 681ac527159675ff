"""Many questions in one process: a line of JSON in, a line of JSON out."""

import functools
import gc
import json
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import BinaryIO

import click

from boundcalc.cli.failures import failure_data
from boundcalc.cli.frame import RULES, TIMEOUT, parse_question
from boundcalc.errors import InputError, LimitError, OutOfTime

MAX_LINE_BYTES = 1_000_000
_LINES_REMEMBERED = 200


@click.command(params=[TIMEOUT, RULES])
@click.argument("file", type=click.File("rb"))
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def batch(file: BinaryIO, **defaults: object) -> None:
    """Answer each line of FILE (- is standard input) with one line of JSON, in order.

    A line is {"args": [COMMAND, ...]}; an "id" beside "args" is copied to the answer. The options given here
    apply to each line that does not set them. The exit code is 0 whatever the answers are.

    \b
    Example:
      echo '{"args": ["prove", "log(n) << n"]}' | boundcalc batch -
    """
    given = {name: value for name, value in defaults.items() if value}
    for count, line in enumerate(_lines(file), 1):
        with redirect_stdout(sys.stderr):  # nothing but the answers may reach the reader
            answer = _answer(line, given)
        click.echo(answer)
        if count % _LINES_REMEMBERED == 0:
            _forget()


def _forget() -> None:
    """Empty the bounded tables of intermediate results. Each is small, but together they would double the memory."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("boundcalc.")]
    for function in (member for module in modules for member in vars(module).values()):
        if (
            isinstance(function, functools._lru_cache_wrapper)
            and (function.cache_info().maxsize or 0) > _LINES_REMEMBERED
        ):
            function.cache_clear()
    gc.collect(1)  # formulas refer to each other in cycles


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """The lines, each cut just past the limit so that none can fill the memory."""
    while line := file.readline(MAX_LINE_BYTES + 1):
        rest = line
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = file.readline(MAX_LINE_BYTES + 1)
        yield line


def _answer(line: bytes, defaults: dict[str, object]) -> str:
    start = time.perf_counter()
    label = {}
    try:
        request = _decode(line)
        label = {"id": request["id"]} if isinstance(request.get("id"), str | int) else {}
        args = request.get("args")
        if not (isinstance(args, list) and args and all(isinstance(arg, str) for arg in args)):
            raise InputError('"args" must be a list of strings that starts with a command')
        command, ctx = parse_question(args, defaults)
        with ctx:
            return json.dumps(label | command.data(ctx))
    except (Exception, OutOfTime) as failure:
        return json.dumps(label | failure_data(failure, time.perf_counter() - start))


def _decode(line: bytes) -> dict[str, object]:
    if len(line) > MAX_LINE_BYTES:
        raise LimitError(f"the line is longer than {MAX_LINE_BYTES:,} bytes")
    try:
        request = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the line is not valid JSON: {error}") from error
    if not isinstance(request, dict):
        raise InputError('the line must be an object, as in {"args": ["read", "n^2"]}')
    return request
