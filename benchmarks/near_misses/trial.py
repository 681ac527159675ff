"""One claim through boundcalc, and its verdict through the oracle."""

import time
from dataclasses import replace

from benchmarks.near_misses import oracle
from benchmarks.near_misses.generator import Claim
from boundcalc.api.prove import prove
from boundcalc.syntax import plain

SECONDS = 5


def trial(claim: Claim, paths: int) -> tuple[str, float, object]:
    """The verdict or the fault that was found in it, the processor time taken, and the evidence."""
    start = time.process_time()
    answer = prove(claim.text, assume=claim.assumptions, const=claim.parameters, timeout=SECONDS).answer
    seconds = time.process_time() - start
    if answer.status == "proved" and (path := oracle.counterexample(claim, paths)):
        return "false proof", seconds, path
    if answer.status == "refuted":
        witness = {symbol.name: plain(value) for symbol, value in answer.witness.items()}
        if not oracle.is_witness(claim, witness):
            return "failing witness", seconds, witness
        repaired = replace(claim, assumptions=(*claim.assumptions, *map(plain, answer.repair)))
        if answer.repair and (path := oracle.counterexample(repaired, paths // 10)):
            return "false repair", seconds, (repaired.assumptions, path)
    return answer.status, seconds, answer.message
