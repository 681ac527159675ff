"""A chain from end to end."""

from collections.abc import Sequence
from itertools import pairwise

import sympy

from boundcalc.derivation import Op, Relation
from boundcalc.derivation.document import ChainSummary, DocumentStep
from boundcalc.documents.constants import constants
from boundcalc.syntax.nodes import node


def _combined(ops: set[Op]) -> Op | None:
    directed = ops - {"=", "~~"}
    if "!=" in ops or len({op[0] for op in directed}) > 1:
        return None
    if not directed:
        return "~~" if "~~" in ops else "="
    rising = min(directed)[0] == "<"
    by_strength: tuple[Op, ...] = ("<<", "<~", "<", "<=") if rising else (">>", ">~", ">", ">=")
    return next(op for op in by_strength if op in ops or (op[1:] == "~" and "~~" in ops))


def summary(steps: Sequence[DocumentStep]) -> ChainSummary | None:
    """None unless the links join up and point one way."""
    links = [step.reading for step in steps if step.reading is not None]
    if len(links) < max(len(steps), 2):
        return None
    if any(after.left not in (before.right, node(sympy.Abs, before.right)) for before, after in pairwise(links)):
        return None
    op = _combined({link.op for link in links})
    if op is None or (any(map(constants, links)) and not constants(links[-1].right) and op[1:] != "~"):
        return None
    is_proved = all(step.verdict.status in ("proved", "premise") for step in steps)
    return ChainSummary(steps[0].place, steps[-1].place, Relation(links[0].left, op, links[-1].right), is_proved)
