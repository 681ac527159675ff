"""A region of the parameters, and the signs of scalars in it."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from boundcalc import deadline
from boundcalc.errors import Undecided
from boundcalc.kernel import constants, signs
from boundcalc.kernel.axioms import Clause, Condition, axioms
from boundcalc.kernel.elimination import is_infeasible
from boundcalc.kernel.scalars import ONE, UNIT, Constant, Ratio, Scalar, polynomial_at, polynomial_signs, quotient
from boundcalc.kernel.signs import ANY, EACH, NONZERO, POSITIVE, ZERO, Signs

Z3_EFFORT = 2_000_000  # in Z3's own units, so that answers do not depend on the machine's load
_COMPARISONS = dict(
    zip(range(1, 7), (operator.lt, operator.eq, operator.le, operator.gt, operator.ne, operator.ge), strict=True)
)


class Region:
    """The values of the parameters that meet some conditions. Only a `thorough` one asks Z3 for signs."""

    def __init__(self, conditions: Iterable[Condition] = (), thorough: bool = True) -> None:
        self.conditions = tuple(conditions)
        self._thorough = thorough
        self.settled: list[Condition] = []  # the signs that were asked for, and that no condition states
        self._known: dict[Ratio, Signs] = {}  # of irreducible factors
        for scalar, allowed in self.conditions:
            if type(scalar) is Ratio:
                content, factors = scalar.factors
                open_ones = [(f, k) for f, k in factors if f.signs != POSITIVE]
                if len(open_ones) == 1 and open_ones[0][1] % 2:
                    factor = open_ones[0][0]
                    allowed = signs.times(signs.of(content), allowed)
                    self._known[factor] = self._known.get(factor, factor.signs) & allowed

    def where(self, scalar: Scalar, allowed: Signs) -> Region:
        return Region((*self.conditions, (scalar, allowed)))

    def sign(self, scalar: Scalar) -> Signs:
        """The one sign that a scalar has throughout the region."""
        if type(scalar) is not Ratio:
            return signs.of(scalar)
        if scalar.signs in EACH and not scalar.divisors:
            return scalar.signs
        content, factors = scalar.factors
        result = signs.of(content)
        for factor, k in factors:
            if (sign := self._known.get(factor)) is None or sign not in EACH:
                sign = self._known[factor] = self._settle(factor)
                self.settled.append((factor, sign))
            if sign == ZERO and k < 0:
                raise ZeroDivisionError
            result = signs.times(result, sign if k % 2 else signs.squared(sign))
        return result

    def _settle(self, factor: Ratio) -> Signs:
        possible = self.evident(factor)
        for thorough in (False, True)[: 1 + self._thorough]:
            if possible not in EACH:
                possible = sum(s for s in EACH if s & possible and not self.excludes(factor, s, thorough))
        if possible not in EACH and possible:
            raise Undecided("the sign of a constant is not fixed")
        return possible or POSITIVE  # an empty region has every sign

    def evident(self, scalar: Scalar) -> Signs:
        """The signs that are left after a look at the conditions and the coefficients."""
        if type(scalar) is not Ratio or scalar.signs in EACH or not scalar.parameters:
            return constants.known_signs(scalar)
        content, factors = scalar.factors
        result = signs.of(content)
        for factor, k in factors:
            possible = self._known.get(factor, ANY) & polynomial_signs(factor.numerator, self._of_constant)
            result = signs.times(result, possible if k % 2 else signs.squared(possible))
        return result

    def _of_constant(self, g: Constant) -> Signs:
        possible = self._known.get(g.scalar, g.signs)
        if g.kind in ("log", "abs", "power", "floor") and possible not in EACH:
            inner = self.evident(g.args[0])
            if g.kind == "log" and inner == POSITIVE:
                return possible & self.evident(g.args[0] - ONE)
            if g.kind in ("abs", "power") and not inner & ZERO:
                return POSITIVE
        return possible

    def excludes(self, scalar: Scalar, allowed: Signs, thorough: bool) -> bool:
        """Whether the scalar is shown to take none of these signs in the region."""
        return self.where(scalar, allowed).is_empty(thorough)

    def is_empty(self, thorough: bool = True) -> bool:
        """Whether it is shown to be empty: by exact linear arithmetic or, if `thorough`, by Z3."""
        if any(not self.evident(scalar) & allowed for scalar, allowed in self.conditions):
            return True
        live = ([c for c in clause if self.evident(c[0]) & c[1]] for clause in self._axioms)
        if is_infeasible(map(self._cleared, (*self.conditions, *(clause[0] for clause in live if len(clause) == 1)))):
            return True
        if not thorough:
            return False
        return str(self.ask_z3[0]) == "unsat"

    def _cleared(self, condition: Condition) -> Condition:
        """The condition as one on a polynomial, without the factors whose signs are evident from their form."""
        scalar, allowed = condition
        if type(scalar) is not Ratio or scalar.denominator == UNIT:
            return condition
        above, below = quotient(scalar.numerator, UNIT), quotient(scalar.denominator, UNIT)
        sign = self.evident(below) & NONZERO
        return (above, signs.times(sign, allowed)) if sign in EACH else (above * below, allowed)

    @cached_property
    def constants(self) -> list[Constant]:
        return sorted({g for scalar, _ in self.conditions if type(scalar) is Ratio for g in scalar.all_constants})

    @cached_property
    def _axioms(self) -> list[Clause]:
        return list(axioms(self.constants))

    @cached_property
    def ask_z3(self) -> tuple[Any, dict[Constant, Any]]:
        """Z3's verdict on the conditions and, if it finds them satisfiable, its values for the constants."""
        import z3

        context = z3.Context()
        unknowns = {
            g: z3.ToReal(z3.Int(i, context)) if g.integer else z3.Real(i, context) for i, g in enumerate(self.constants)
        }

        def value(scalar: Scalar) -> Any:
            if type(scalar) is not Ratio:
                return z3.RealVal(str(scalar), context)
            above, below = (
                polynomial_at(p, unknowns.__getitem__, value) for p in (scalar.numerator, scalar.denominator)
            )
            return above if scalar.denominator == UNIT else above / below

        solver = z3.Solver(ctx=context)
        solver.set(rlimit=Z3_EFFORT, timeout=max(1, int(1000 * min(deadline.remaining(), 5))), ctrl_c=False)
        for clause in (*([condition] for condition in self.conditions), *self._axioms):
            solver.add(z3.Or([_COMPARISONS[allowed](value(scalar), 0) for scalar, allowed in clause]))
        solver.add([unknowns[g] ** g.root[0] == value(g.root[1]) for g in unknowns if g.root])
        verdict = solver.check()
        deadline.check()
        return verdict, {g: solver.model().eval(x, True) for g, x in unknowns.items()} if verdict == z3.sat else {}
