"""Settle many near misses and check every verdict: python -m benchmarks.near_misses [--count N] [--seed S]."""

import argparse
import statistics
import sys
from collections import Counter
from itertools import islice

from benchmarks.near_misses.generator import near_misses
from benchmarks.near_misses.trial import trial

HONEST = {"proved", "refuted", "undecided"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--paths", type=int, default=25, help="random paths on which each proof is tested")
    parser.add_argument("--repair-every", type=int, default=10, help="how often a repair is sought and tested")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    times = []
    for index, claim in enumerate(islice(near_misses(options.seed), options.count)):
        outcome, seconds, detail = trial(claim, options.paths, repair=index % options.repair_every == 0)
        tally[outcome] += 1
        times.append(1000 * seconds)
        if outcome not in ("proved", "refuted"):
            print(f"{outcome}: {claim.text} | {'; '.join(claim.assumptions)} | {detail}", flush=True)
        if (index + 1) % 1000 == 0:
            print(f"{index + 1} done: {dict(tally)}", file=sys.stderr, flush=True)
    cuts = statistics.quantiles(times, n=20)
    print(", ".join(f"{count} {outcome}" for outcome, count in tally.most_common()))
    print(f"processor time: median {cuts[9]:.1f} ms, 95th percentile {cuts[18]:.0f} ms")
    return int(tally["proved"] + tally["refuted"] < 0.97 * options.count or not tally.keys() <= HONEST)


if __name__ == "__main__":
    sys.exit(main())
