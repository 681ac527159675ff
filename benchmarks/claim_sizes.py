"""How the time of `prove` grows from 3 to 30 terms, and from 2 to 12 symbols.

usage: python benchmarks/claim_sizes.py [SEED]

Each figure is the median processor time of five random claims of one shape and size, all with known verdicts.
"""

import random
import statistics
import sys
import time
from collections.abc import Callable

import boundcalc

TERMS, SYMBOLS = (3, 10, 30), (2, 6, 12)
REPEATS = 5


def products(terms: int, symbols: list[str], rng: random.Random) -> list[str]:
    """Distinct products of powers, a third of them with a log."""
    found: dict[str, None] = {}
    while len(found) < terms:
        factors = [f"{x}^({rng.choice([-2, -1, 1, 2, 3])}/{rng.randint(1, 3)})" for x in rng.sample(symbols, 2)]
        found["*".join(factors + [f"log({rng.choice(symbols)})"] * (rng.random() < 1 / 3))] = None
    return list(found)


def _pairs(shape: str, terms: list[str], between: str = " + ") -> str:
    return between.join(map(shape.format, terms, terms[1:] + terms[:1]))


# Each shape makes a claim of some terms. The last one is false, since one symbol may grow alone.
SHAPES: dict[str, tuple[Callable[[list[str]], str], str]] = {
    "a sum has the order of its maximum": (lambda t: f"{' + '.join(t)} ~~ max({', '.join(reversed(t))})", "proved"),
    "a sum of maxima": (lambda t: f"{_pairs('max({}, {})', t)} <~ {' + '.join(t)}", "proved"),
    "a maximum of sums": (lambda t: f"max({_pairs('({} + {})', t, ', ')}) <~ {' + '.join(t)}", "proved"),
    "a minimum of minima": (lambda t: f"min({', '.join(t)}) <~ min({_pairs('2*min({}, {})', t, ', ')})", "proved"),
    "a minimum against a mean": (lambda t: f"min({', '.join(t)}) <~ ({'*'.join(t)})^(1/{len(t)})", "proved"),
    "one term too many, with its repair": (lambda t: f"x_0^4 + {' + '.join(t[1:])} <~ max({', '.join(t)})", "refuted"),
}


def milliseconds(shape: str, terms: int, count: int, rng: random.Random) -> float:
    make, verdict = SHAPES[shape]
    symbols, times = [f"x_{i}" for i in range(count)], []
    for _ in range(REPEATS):
        claim, start = make(products(terms, symbols, rng)), time.process_time()
        status = boundcalc.prove(claim, assume=[f"{x} >= 2" for x in symbols]).status
        times.append(1000 * (time.process_time() - start))
        if status != verdict:
            print(f"{status}: {claim}", file=sys.stderr)
    return statistics.median(times)


def main() -> None:
    rng = random.Random(sys.argv[1] if sys.argv[1:] else "0")
    sizes = [(terms, 4) for terms in TERMS] + [(6, count) for count in SYMBOLS] + [(TERMS[-1], SYMBOLS[-1])]
    print("| ms, for terms, symbols |", " | ".join(f"{terms}, {count}" for terms, count in sizes), "|")
    print("| --- " * (1 + len(sizes)) + "|")
    for shape in SHAPES:
        milliseconds(shape, 3, 2, rng)  # loads the code
        print(f"| {shape} |", " | ".join(f"{milliseconds(shape, *size, rng):.0f}" for size in sizes), "|", flush=True)


if __name__ == "__main__":
    main()
