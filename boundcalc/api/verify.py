"""Check the steps of a document."""

import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Unpack

from boundcalc import documents
from boundcalc.api.asking import ask
from boundcalc.api.question import Options, Question
from boundcalc.api.result import Result
from boundcalc.derivation.document import Verification
from boundcalc.documents.comments import assuming
from boundcalc.errors import InputError
from boundcalc.render import document as _renderers  # noqa: F401

STEP_SECONDS = 10.0

File = str | PathLike[str]


def verify(
    files: File | Iterable[File],
    *,
    step_timeout: float = STEP_SECONDS,
    progress: documents.Progress | None = None,
    **options: Unpack[Options],
) -> Result[Verification]:
    """A verdict on each step of the derivations in LaTeX, Markdown or plain-text files.

    `assume`, `const` and the like hold throughout, as comments at the top of each file would. `timeout` limits the
    whole run, and by default does not. `progress` is called with the number of steps done and of all steps.
    """
    paths = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
    if not paths:
        raise InputError("there is no file to verify")
    if not step_timeout > 0:
        raise InputError("the time limit of a step must be a positive number of seconds")

    def work(question: Question) -> Verification:
        scope = documents.Scope(question.declarations, fixed=frozenset(question.const), moving=frozenset(question.var))
        if assumptions := question.relations(options.get("assume", ())):
            scope = assuming(assumptions, scope)
        return documents.verify(list(dict.fromkeys(paths)), scope, step_timeout, progress)

    return ask("verify", options, work, kind=Verification, default_timeout=math.inf)
