"""How many exact claims are decided, and how fast. An mpmath oracle judges every verdict; a wrong one stops the run.

python -m benchmarks.exact [COUNT]
"""

import random
import statistics
import sys
import time
from collections import Counter

from boundcalc import deadline, prove
from boundcalc.errors import OutOfTime
from tests.claims.test_repairs import LINES as REPAIRS
from tests.exact.support import FALSE, TRUE, decide, judged, near_miss, question, random_claim, truth, violation


def outcome(text: str, seed: int) -> str:
    try:
        with deadline.limit(deadline.DEFAULT_SECONDS):
            verdict = judged(text, seed)
    except OutOfTime:
        verdict = "undecided"
    if verdict == "undecided":
        relation, context = question(text)
        point = violation(relation, context, random.Random(seed), tries=300)
        if point is not None and truth(relation, point) == "undefined":
            return "undefined somewhere"
    return verdict


def milliseconds(text: str) -> float:
    start = time.process_time()
    decide(*question(text))
    return 1000 * (time.process_time() - start)


def repair_milliseconds(line: str) -> float:
    claim, assumed, parameters = (part.strip() for part in f"{line.split('=>')[0]}||".split("|")[:3])
    start = time.process_time()
    prove(claim, assume=[assumed] if assumed else [], const=parameters.split())
    return 1000 * (time.process_time() - start)


def main(count: int) -> None:
    times = [milliseconds(text) for text in (*TRUE, *FALSE)]
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"list: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
    print(f"false claims with their repairs: median {statistics.median(map(repair_milliseconds, REPAIRS)):.0f} ms")
    print("list:", dict(Counter(outcome(text, 0) for text in (*TRUE, *FALSE))), flush=True)
    for generate in (near_miss, random_claim):
        outcomes = Counter(outcome(generate(random.Random(seed)), seed) for seed in range(count))
        print(f"{generate.__name__}:", dict(outcomes), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
