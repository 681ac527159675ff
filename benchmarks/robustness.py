"""Random questions through `batch`, under a 2 GiB cap: none may crash, hit an internal error or overrun its time limit.

usage: python benchmarks/robustness.py [COUNT [SEED]]
"""

import json
import random
import resource
import subprocess
import sys
from collections import Counter

TIME_LIMIT, OVERRUN, MEMORY = 0.5, 1.5, 2 * 2**30
LEAVES = ["n", "n", "d", "k", "x", "x", "eps", "w", "1", "2", "1/2", "0", "e", "pi", "1000", "10^30", "1/10^9", "oo"]
SHAPES = [
    *["({} + {})", "({} - {})", "({}*{})", "({}/{})"] * 3,
    *["({})^({})", "({})^40", "({})^(-1/3)", "({})^w", "sqrt({})", "log({})", "log(1 + {})", "exp({})", "exp(-{})"],
    *["min({}, {})", "max({}, {})", "abs({})", "floor({})", "factorial({})", "binomial({}, {})"],
    *["sum(j*{}, j, 1, {})", "integral({}, x, {}, {})"],
]
SIGNS = ["=", "!=", "<", "<=", ">=", "<~", ">~", "~~", "<<", ">>"]
NAMED = [
    "risk(least_squares(holder({}, {})))",
    "minimax(sparse({}, {}))",
    "width(lp({}, {}))",
    "rademacher(finite({}))",
]


def formula(rng: random.Random, depth: int) -> str:
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES[:12] if rng.random() < 0.8 else LEAVES)
    return rng.choice(SHAPES).format(*(formula(rng, depth - 1) for _ in range(3)))


def relation(rng: random.Random, depth: int) -> str:
    return f"{formula(rng, depth)} {rng.choice(SIGNS)} {formula(rng, depth)}"


def question(rng: random.Random) -> list[str]:
    depth = rng.choice([1, 2, 2, 3, 4])
    asked = rng.choice(
        [
            ["prove", relation(rng, depth)],
            ["prove", relation(rng, depth)],
            ["simplify", formula(rng, depth)],
            ["optimize", f"x*{formula(rng, 1)} + {formula(rng, depth)}", "--over=x", *["--max"] * rng.randrange(2)],
            ["solve", f"x*{relation(rng, depth)}", "--for=x"],
            ["dudley", f"{formula(rng, depth)}/eps", f"--radius={formula(rng, 1)}"],
            ["rate", f"--entropy={formula(rng, depth)}/eps", f"--estimator={rng.choice(['ls', 'minimax'])}"],
            ["derive", rng.choice(NAMED).format(formula(rng, depth // 2), formula(rng, depth // 3))],
        ]
    )
    asked += [f"--assume={relation(rng, rng.randrange(2))}" for _ in range(rng.choice([0, 0, 1, 2]))]
    asked += rng.choice([[], [], [], ["--real=x"], ["--integer=k,n"], ["--const=d"]])
    return rng.choice([asked, [*asked, "--explain", "--latex"], ["report", *asked]])


def main(count: int = 1000, seed: int = 0) -> None:
    rng, tally = random.Random(seed), Counter[str]()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    command = [sys.executable, "-m", "boundcalc", "batch", f"--timeout={TIME_LIMIT}", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as batch:
        for args in (question(rng) for _ in range(count)):
            print(json.dumps({"args": args}), file=batch.stdin, flush=True)
            answer = json.loads(batch.stdout.readline() or sys.exit(f"the process died on {args}"))
            is_fault = "internal error" in answer.get("message", "") or answer["seconds"] > TIME_LIMIT + OVERRUN
            tally["fault" if is_fault else answer["status"]] += 1
            if is_fault:
                print(f"{answer['seconds']:.1f} s, {answer.get('message')}: {json.dumps(args)}", flush=True)
    print(dict(tally))
    sys.exit(tally["fault"] > 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
