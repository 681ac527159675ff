"""Make a true claim by rewriting a random rate, then change one exponent, atom or operator on one side."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Tree = Any  # an atom as text, ("^", tree, exponent), or an operator with its operands

ATOMS = {
    "n": ["n", "n", "n", "log(n)", "log(log(n))"],
    "d": ["d", "d", "log(e*d)", "log(1 + d/n)", "log(n*d)", "log(e + n/d)"],
    "k": ["k", "k", "log(e*d/k)", "log(e*d/k)", "log(1 + k)"],
    "delta": ["delta", "log(1/delta)", "log(d/delta)", "log(log(n)/delta)"],
    "sigma": ["sigma", "sigma", "log(1 + sigma)"],
    "h": ["h"],
}
RANGES = {"n": "n >> 1", "d": "d >= 1", "k": "1 <= k <= d", "delta": "delta <= 1/2"}
# Further assumptions, each with an atom and a bound on it that it implies.
REGIMES = [
    ("d", "d <= n", "d", "n"),
    ("d", "d << n", "log(1 + d/n)", "(d/n)"),
    ("d", "d >= n", "n", "d"),
    ("d", "d ~~ n", "log(1 + d/n)", "1"),
    ("d", "d <= n^3", "log(n*d)", "log(n)"),
    ("d", "log(e*d) <~ n", "log(e*d)", "n"),
    ("k", "k <= sqrt(d)", "log(e*d)", "log(e*d/k)"),
    ("k", "k*log(e*d/k) <~ n", "k", "n"),
    ("delta", "delta >= 1/n", "log(1/delta)", "log(n)"),
    ("delta", "delta <= 1/log(n)", "log(log(n)/delta)", "log(1/delta)"),
    ("sigma", "sigma <~ 1", "sigma", "1"),
    ("sigma", "sigma^2*n >~ d", "d", "(sigma^2*n)"),
    ("h", "h << 1", "h", "1"),
    ("h", "n*h >= 1", "1", "(n*h)"),
]
BOUNDS = [
    ("log(log(n))", "log(n)"),
    ("log(n)", "sqrt(n)"),
    ("log(n)", "log(n*d)"),
    ("k", "d"),
    ("log(e*d/k)", "log(e*d)"),
    ("log(e*d/k)", "(d/k)"),
    ("log(1 + d/n)", "(d/n)"),
    ("log(1 + d/n)", "log(e*d)"),
    ("log(n*d)", "(log(n) + log(e*d))"),
    ("log(d/delta)", "(log(e*d) + log(1/delta))"),
    ("log(1 + sigma)", "sqrt(sigma)"),
    ("log(1 + k)", "log(e*d)"),
]
PARAMETER_RANGES = ["w > 0", "w < 2", "w <= 2", "w >= 2", "w > 2", "1 <= w <= 4", "w >= 1"]
EXPONENTS = ["1", "1", "1", "1/2", "1/2", "2", "1/3", "2/3", "3/2"]
SYMBOLIC_EXPONENTS = ["w", "1/w", "w/2", "2/(2 + w)", "w/(2*w + 1)", "2*w/(2*w + 1)"]
JOINS = ["+", "+", "max", "min"]


@dataclass(frozen=True)
class Claim:
    text: str
    assumptions: tuple[str, ...]
    parameters: tuple[str, ...]


def near_misses(seed: int) -> Iterator[Claim]:
    rng = random.Random(seed)
    while True:
        yield _Maker(rng).claim()


class _Maker:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.parameters = ("w",) if rng.random() < 0.4 else ()
        names = ["n", "d", *rng.sample(["k", "delta", "sigma", "h"], rng.randint(0, 4 - len(self.parameters)))]
        self.atoms = [atom for name in names for atom in ATOMS[name]]
        self.exponents = EXPONENTS + SYMBOLIC_EXPONENTS * len(self.parameters)
        self.assumptions = [RANGES[name] for name in names if name in RANGES]
        self.assumptions += [rng.choice(PARAMETER_RANGES) for _ in self.parameters]
        self.bounds = [pair for pair in BOUNDS if set(re.findall(r"[a-z]+\b(?!\()", " ".join(pair))) <= {"e", *names}]
        for name in rng.sample(names[1:], min(rng.randint(0, 2), len(names) - 1)):
            _, assumption, atom, bound = rng.choice([regime for regime in REGIMES if regime[0] == name])
            self.assumptions.append(assumption)
            self.bounds.append((atom, bound))

    def claim(self) -> Claim:
        small = self.rate()
        sides = [small, self.rewritten(small, upwards=True)]
        changed = self.rng.randrange(2)
        sides[changed] = self.mutated(sides[changed])
        relation = self.rng.choice(["<~"] * 6 + ["~~", "<<"])
        return Claim(f"{_text(sides[0])} {relation} {_text(sides[1])}", tuple(self.assumptions), self.parameters)

    def product(self) -> Tree:
        def factor() -> Tree:
            return "^", self.rng.choice(self.atoms), self.rng.choice(self.exponents)

        tree = factor()
        for _ in range(self.rng.randint(0, 2)):
            tree = (self.rng.choice("*/"), tree, factor())
        return tree

    def rate(self) -> Tree:
        tree = self.product()
        for _ in range(self.rng.randint(0, 2)):
            tree = (self.rng.choice(JOINS), tree, self.product())
        if self.rng.random() < 0.25:
            tree = ("*", ("^", tree, self.rng.choice(self.exponents)), self.product())
        return tree

    def rewritten(self, tree: Tree, upwards: bool) -> Tree:
        """A bound on the tree, from above or from below."""
        draw = self.rng.random()
        if isinstance(tree, str):
            pairs = self.bounds if upwards else [(high, low) for low, high in self.bounds]
            options = [new for old, new in pairs if old == tree]
            return self.rng.choice(options) if options and draw < 0.3 else tree
        operator, a, b = tree
        a = self.rewritten(a, upwards)
        if operator == "^":
            return operator, a, b
        b = self.rewritten(b, upwards != (operator == "/"))
        mean = ("*", ("^", a, "1/3"), ("^", b, "2/3"))
        if operator in ("+", "max"):
            return mean if not upwards and draw < 0.3 else (self.rng.choice(["+", "max"]), b, a)
        if operator == "min":
            return mean if upwards and draw < 0.4 else ("/", ("*", a, b), ("+", a, b)) if draw < 0.7 else ("min", b, a)
        if operator == "*" and upwards and draw < 0.1:
            return "+", ("^", a, "3"), ("^", b, "3/2")
        return operator, a, b

    def mutated(self, tree: Tree) -> Tree:
        if isinstance(tree, str):
            return self.rng.choice([atom for atom in self.atoms if atom != tree])
        operator, a, b = tree
        draw = self.rng.random()
        if operator == "^":
            if draw < 0.5:
                return operator, a, self.rng.choice([exponent for exponent in self.exponents if exponent != b])
            return operator, self.mutated(a), b
        if draw < 0.15:
            return self.rng.choice([other for other in ("+", "max", "min", "*", "/") if other != operator]), a, b
        return (operator, self.mutated(a), b) if draw < 0.6 else (operator, a, self.mutated(b))


def _text(tree: Tree, nested: bool = False) -> str:
    if isinstance(tree, str):
        return tree
    operator, a, b = tree
    if operator in ("max", "min"):
        return f"{operator}({_text(a)}, {_text(b)})"
    if operator == "^":
        base = _text(a, True) if isinstance(a, str) and "^" not in a else f"({_text(a)})"
        return _text(a, nested) if b == "1" else f"{base}^({b})"
    text = f"{_text(a)} + {_text(b)}" if operator == "+" else f"{_text(a, True)}{operator}{_text(b, True)}"
    return f"({text})" if nested else text
