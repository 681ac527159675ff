"""Facts as a problem of real arithmetic for Z3. Logarithms, exponentials and factorials become free unknowns."""

import math
import threading
from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any, Literal

from gmpy2 import mpq

from boundcalc import deadline
from boundcalc.kernel import constants, signs
from boundcalc.kernel.exact import forms
from boundcalc.kernel.exact.enclosures import ball, precision
from boundcalc.kernel.exact.scope import Fact, Scope
from boundcalc.kernel.scalars import UNIT, Constant, Polynomial, Ratio, Scalar, is_whole
from boundcalc.kernel.signs import ANY, NONNEGATIVE, POSITIVE, Signs
from boundcalc.kernel.terms import Atom, Term

Engine = Literal["nlsat", "smt", "integers"]
Clause = Sequence[Sequence[Fact]]  # all the facts of one of these hold

MAX_EFFORT = 20_000_000  # in Z3's own units, so that answers do not depend on the machine's load
GLANCE = 40_000
MAX_DEGREE, MAX_ROOT = 64, 12  # beyond these Z3 is too slow, so the power becomes a free unknown
_thread = threading.local()
_OPERATORS = {allowed: "distinct" if op == "!=" else op for op, allowed in signs.OF_RELATION.items()}


class Problem:
    """Satisfiable if the clauses are, at a point of the scope."""

    def __init__(self, scope: Scope, clauses: Sequence[Clause], engine: Engine) -> None:
        self.scope, self.engine = scope, engine
        self.names: dict[object, str] = {}
        self.is_faithful = True  # no power has become a free unknown
        self._lines: list[str] = []
        self._roots: dict[Atom, int] = {}
        for fact in (fact for clause in clauses for case in clause for fact in case):
            for atom, k in forms.nested_powers(fact.term):
                if type(k) is not Ratio:
                    self._roots[atom] = math.lcm(self._roots.get(atom, 1), int(k.denominator))
        for clause in clauses:
            cases = [_apply("and", [_compare(self._term(f.term), f.signs) for f in case]) for case in clause]
            self._assert(_apply("or", cases))
        self.text = "\n".join(self._lines)

    def verdict(self, effort: int = MAX_EFFORT, seconds: float = math.inf) -> str:
        """One of "sat", "unsat" and "unknown"."""
        memory = _memory(self.engine, self.text)
        for share, fresh in ((min(effort // 8, GLANCE), False), (effort, True)):
            if not memory and (verdict := self.solve(share, seconds, fresh)[0]) != "unknown":
                memory.append(verdict)
        return memory[0] if memory else "unknown"

    def solve(self, effort: int, seconds: float, fresh: bool = True) -> tuple[str, Any]:
        """Z3's verdict and its solver. A fresh context is slow to make, but earlier problems cannot sway it."""
        import z3

        if not (fresh or hasattr(_thread, "context")):
            _thread.context = z3.Context()
        context = z3.Context() if fresh else _thread.context
        solver = z3.Tactic("qfnra-nlsat" if self.engine == "nlsat" else "smt", context).solver()
        milliseconds = max(1, int(1000 * min(seconds, deadline.remaining(), 1e6)))
        solver.set(rlimit=effort, timeout=milliseconds, ctrl_c=False)
        solver.from_string(self.text)
        verdict = str(solver.check())
        deadline.check()
        return verdict, solver

    def _assert(self, formula: str) -> None:
        self._lines.append(f"(assert {formula})")

    def _declare(self, key: object, possible: Signs, integer: bool = False) -> str:
        name = self.names[key] = f"x{len(self.names)}"
        self._lines.append(f"(declare-const {name} {'Int' if integer and self.engine == 'integers' else 'Real'})")
        if possible != ANY:
            self._assert(_compare(name, possible))
        return name

    def _term(self, term: Term) -> str:
        products = [[self._scalar(c), *(self._power(*item) for item in m.powers)] for m, c in term.items]
        return _apply("+", [_apply("*", factors) for factors in products]) if products else "0.0"

    def _power(self, atom: Atom, k: Scalar) -> str:
        root = 1 if is_whole(k) else self._roots.get(atom, 1)
        if type(k) is Ratio or abs(k) * root > MAX_DEGREE or root > MAX_ROOT:
            self.is_faithful = False
            possible = POSITIVE if atom.signs == POSITIVE else NONNEGATIVE if atom.signs == NONNEGATIVE else ANY
            return self.names.get((atom, k)) or self._declare((atom, k), possible)
        base = self._atom(atom)
        if k.denominator > 1:
            if (atom, "root") not in self.names:
                self._assert(f"(= {base} {_apply('*', [self._declare((atom, 'root'), NONNEGATIVE)] * root)})")
            base, k = self.names[atom, "root"], k * root
        raised = _apply("*", [base] * abs(int(k)))
        return raised if k > 0 else f"(/ 1.0 {raised})"

    def _atom(self, atom: Atom) -> str:
        if atom in self.names:
            return self.names[atom]
        if atom.kind not in ("sum", "abs", "max", "min"):
            name = self._declare(atom, self.scope.atom_signs(atom), atom.is_integer)
            if atom.kind == "floor":
                self._assert(f"(<= {name} {(inner := self._term(atom.inner[0]))})")
                self._assert(f"(< {inner} (+ {name} 1.0))")
            return name
        parts = [self._term(part) for part in atom.inner]
        if atom.kind == "abs":
            parts.append(f"(- {parts[0]})")
        test = "<" if atom.kind == "min" else ">"
        return reduce(lambda a, b: self._define(atom, f"(ite ({test} {a} {b}) {a} {b})"), parts[1:], parts[0])

    def _define(self, atom: Atom, value: str) -> str:
        name = self.names[atom] = f"d{len(self._lines)}"
        self._lines.append(f"(define-fun {name} () Real (to_real {value}))")
        return name

    def _scalar(self, scalar: Scalar) -> str:
        if type(scalar) is not Ratio:
            size = f"(/ {abs(scalar.numerator)}.0 {scalar.denominator}.0)"
            return size if scalar >= 0 else f"(- {size})"
        above = self._polynomial(scalar.numerator)
        return above if scalar.denominator == UNIT else f"(/ {above} {self._polynomial(scalar.denominator)})"

    def _polynomial(self, polynomial: Polynomial) -> str:
        products = [[self._scalar(c), *(self._constant(g) for g, k in m for _ in range(k))] for m, c in polynomial]
        return _apply("+", [_apply("*", factors) for factors in products])

    def _constant(self, g: Constant) -> str:
        if g not in self.names:
            name, value = self._declare(g, ANY), ball(g.scalar)
            with precision(32):
                low, high = (self._scalar(mpq(constants.rational(end))) for end in (value.lower(), value.upper()))
            self._assert(f"(and (<= {low} {name}) (<= {name} {high}))")
            if g.root:
                self._assert(f"(= {_apply('*', [name] * g.root[0])} {self._scalar(g.root[1])})")
        return self.names[g]


@lru_cache(maxsize=64)
def _memory(engine: Engine, text: str) -> list[str]:
    """Holds Z3's verdict on a recent problem, so that checking a proof just found does not solve it again."""
    return []


def _apply(operator: str, operands: Sequence[str]) -> str:
    return operands[0] if len(operands) == 1 else f"({operator} {' '.join(operands)})"


def _compare(value: str, allowed: Signs) -> str:
    return f"({_OPERATORS[allowed]} {value} 0.0)" if allowed in _OPERATORS else "true" if allowed else "false"
