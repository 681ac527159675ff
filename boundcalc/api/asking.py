"""Answering a question under its time limit, so that every failure is an honest "undecided"."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from boundcalc import deadline
from boundcalc.api.question import Options, Question
from boundcalc.api.result import Result
from boundcalc.derivation import Answer, Context
from boundcalc.errors import InputError, OutOfTime, reason_for

A = TypeVar("A", bound=Answer)


def ask(
    command: str,
    options: Options,
    work: Callable[[Question], A],
    *,
    kind: Callable[..., A] = Answer,  # type: ignore[assignment]
    default_timeout: float = deadline.DEFAULT_SECONDS,
) -> Result[A]:
    """Run `work`, and complete its answer with how the question was read. Only InputError escapes.

    When `work` fails, the answer is `kind(command=..., status="undecided", message=...)`.
    """
    start = time.perf_counter()
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"{command}() got an unexpected keyword argument '{unknown[0]}'")
    seconds = options.get("timeout", default_timeout)
    if not seconds > 0:
        raise InputError("the time limit must be a positive number of seconds")
    question = Question(options)
    try:
        with deadline.limit(seconds):
            question.declare()
            answer = work(question)
    except InputError:
        raise
    except (Exception, OutOfTime) as failure:
        answer = kind(command=command, status="undecided", message=(reason_for(failure),))
    completed = replace(
        answer,
        reading=answer.reading or question.reading,
        context=question.context if answer.context == Context() else answer.context,
        defaults=answer.defaults or question.defaults,
        notes=(*answer.notes, *question.notes),
        seconds=time.perf_counter() - start,
    )
    return Result(completed, seconds, question.originals, question.spellings)
