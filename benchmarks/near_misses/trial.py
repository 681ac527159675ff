"""One claim through boundcalc, and its verdict through the oracle."""

import time
from dataclasses import replace

from benchmarks.near_misses import oracle
from benchmarks.near_misses.generator import Claim
from boundcalc import deadline
from boundcalc.claims import settle
from boundcalc.derivation import Context
from boundcalc.errors import OutOfTime
from boundcalc.syntax import parse_formula, parse_relations, plain

SECONDS = 5


def trial(claim: Claim, paths: int, repair: bool) -> tuple[str, float, object]:
    """The verdict or the fault that was found in it, the processor time taken, and the evidence."""
    start = time.process_time()
    context = Context(parse_relations(", ".join(claim.assumptions)), frozenset(map(parse_formula, claim.parameters)))
    try:
        with deadline.limit(SECONDS):
            answer = settle(parse_relations(claim.text), context, repair=repair)
    except OutOfTime:
        return "undecided", time.process_time() - start, "out of time"
    seconds = time.process_time() - start
    if answer.status == "proved" and (path := oracle.counterexample(claim, paths)):
        return "false proof", seconds, path
    if answer.status == "refuted":
        witness = {symbol.name: plain(value) for symbol, value in answer.witness.items()}
        if not oracle.is_witness(claim, witness):
            return "failing witness", seconds, witness
        repaired = replace(claim, assumptions=(*claim.assumptions, *map(plain, answer.repair)))
        if answer.repair and (path := oracle.counterexample(repaired, paths)):
            return "false repair", seconds, (repaired.assumptions, path)
    return answer.status, seconds, ""
