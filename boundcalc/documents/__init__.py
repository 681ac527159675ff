"""A document to verdicts on its steps: macros, chains, scopes and premises."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from boundcalc.derivation.document import Verification
from boundcalc.documents import formats
from boundcalc.documents.chains import with_chains
from boundcalc.documents.definitions import functions_in
from boundcalc.documents.items import Chain
from boundcalc.documents.scope import Scope
from boundcalc.documents.sentences import sentences
from boundcalc.documents.walk import Walk, step_positions

__all__ = ["Progress", "Scope", "verify"]

Progress = Callable[[int, int], None]  # the steps done, and all of them


def verify(
    paths: Sequence[Path], scope: Scope, seconds_per_step: float, progress: Progress | None = None
) -> Verification:
    """Each file is a document of its own, which starts in `scope`."""
    files = formats.Files()
    documents = [list(with_chains(formats.read(path, files))) for path in paths]
    total = sum(len(step_positions(item)) for items in documents for item in items if isinstance(item, Chain))
    done = iter(range(1, total + 1))
    walks = []
    for items in documents:
        functions = functions_in(items) - scope.declarations.names
        start = replace(scope, declarations=replace(scope.declarations, functions=functions))
        walks.append(Walk(start, files, seconds_per_step, lambda: progress(next(done), total) if progress else None))
        walks[-1].run(sentences(items))
    steps = tuple(step for walk in walks for step in walk.steps)
    return Verification(
        command="verify",
        status="refuted" if any(step.verdict.status == "refuted" for step in steps) else "ok",
        title=(f"The steps of {', '.join(path.name for path in paths)}",),
        checked=steps,
        chains=tuple(chain for walk in walks for chain in walk.chains),
        notes=tuple((note,) for note in files.notes),
    )
