"""How often `check` is wrong, and what each default check says and costs.

    OMP_NUM_THREADS=1 python benchmarks/verdicts.py rates [WORD ...]     # error rates over 50 seeds
    OMP_NUM_THREADS=1 python benchmarks/verdicts.py survey [WORD ...]    # every experiment once

Everything runs in one process, and times are CPU times. The time limit is raised, so that load changes no verdict.
"""

import sys
import time
from collections import Counter
from unittest import mock

import boundcalc
from boundcalc.numerics.experiments import EXPERIMENTS
from boundcalc.numerics.workers import Task

SEEDS = 50

# Rates that are known to be tight. They are written here, so that the benchmark does not rest on `derive`.
TRUE_RATES = {
    "risk(least_squares(lipschitz(1)))": "n^(-2/3)",
    "risk(least_squares(monotone(1)))": "n^(-2/3)",
    "risk(least_squares(convex(1)))": "n^(-4/5)",
    "risk(least_squares(total_variation(1)))": "n^(-2/3)",
    "risk(least_squares(l1_ball(d)))": "sqrt(log(d)/n)",
    "risk(least_squares(sparse(k, d)))": "k*log(e*d/k)/n",
    "risk(least_squares(sobolev(2, 1)))": "n^(-4/5)",
    "risk(smoothing_spline(2))": "n^(-4/5)",
    "risk(adaptive_spline(0))": "n^(-2/3)",
    "risk(kernel_ridge(exp(-j)))": "log(n)/n",
    "critical_radius(lipschitz(1))": "n^(-1/3)",
    "gaussian_width(monotone(1))": "n^(-1/2)",
    "noise_error(min_norm(lp(3/2, d)))": "n/d",
    "restricted_eigenvalue(junk_features(k, lambda))": "lambda/n",
}
EIGENVALUES = "j^(-2)"


def verdicts(quantity, rate, seed):
    """For the true rate, a faster one and a slower one. The three runs draw the same trials, so each is made once."""
    made, run = {}, Task.run

    def remembered(task, seconds):
        if (task.size, task.index) not in made:
            made[task.size, task.index] = run(task, seconds)
        return made[task.size, task.index]

    with mock.patch.object(Task, "run", remembered):
        claims = rate, f"({rate})*n^(-0.12)", f"({rate})*n^0.12"
        results = [boundcalc.check(quantity, claim, seed=seed, jobs=1, timeout=300) for claim in claims]
    return [result.answer.verdict for result in results]


def rates(chosen):
    print("| quantity | true rate: agrees | inconclusive | false alarms | 0.12 too fast: disagrees | too slow: slack |")
    print("| --- " * 6 + "|")
    for quantity in filter(chosen, TRUE_RATES):
        runs = [verdicts(quantity, TRUE_RATES[quantity], seed) for seed in range(SEEDS)]
        true, fast, slow = map(Counter, zip(*runs, strict=True))
        counts = (
            true["agrees"],
            true["inconclusive"],
            true["slack"] + true["disagrees"],
            fast["disagrees"],
            slow["slack"],
        )
        print(f"| `{quantity}` |", " | ".join(map(str, counts)), "|", flush=True)


def survey(chosen):
    print("| question | verdict | predicted slope | measured | CPU seconds |\n" + "| --- " * 5 + "|")
    for question in filter(chosen, (experiment.name.replace("(mu)", f"({EIGENVALUES})") for experiment in EXPERIMENTS)):
        start = time.process_time()
        try:
            data = boundcalc.check(question, jobs=1, timeout=60).data()
        except boundcalc.InputError as error:
            data = {"message": f"refused: {error}"}
        check = data.get("check") or {"verdict": data["message"]}
        slopes = (
            f"{check[key]:z.3f}" if check.get(key) is not None else "" for key in ("predicted_slope", "measured_slope")
        )
        print(
            f"| `{question}` | {check['verdict']} | {' | '.join(slopes)} | {time.process_time() - start:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    mode, *words = sys.argv[1:] or ["rates"]
    {"rates": rates, "survey": survey}[mode](lambda text: not words or any(word in text for word in words))
