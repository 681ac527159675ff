"""A path that has been checked, and the questions that can be put to it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Symbol, ceiling

from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics.path import Path
from boundcalc.kernel.asymptotics.series import Series
from boundcalc.prover.formulas import of_terms
from boundcalc.prover.witness.polish import polished
from boundcalc.prover.witness.problem import Problem
from boundcalc.prover.witness.walk import Walk


@dataclass(frozen=True)
class Witness:
    """A path on which a problem's assumptions and goal hold for all large whole t."""

    problem: Problem
    path: Path

    @classmethod
    def at(cls, point: Mapping[Symbol, Expr], parameters: frozenset[Symbol]) -> Witness:
        """A point that was checked elsewhere."""
        return cls(Problem((), Context((), parameters), point, (), point), Path({}))

    def polished(self) -> Witness:
        if self.problem.is_forced and self.path.values == self.problem.limited:
            return self
        return Witness(self.problem, polished(Walk(self.problem), self.path))

    def expansion(self, formula: Expr, *, exact: bool = False) -> Series:
        return self.path.value(self.problem.graph.node(formula), exact=exact)

    def meets(self, relation: Relation) -> bool:
        return all(map(self.path.meets, self.problem.graph.links(relation)))

    @property
    def rounds(self) -> bool:
        """Whether anything is rounded, so that it matters that t is whole."""
        return self.problem.graph.rounds

    @cached_property
    def values(self) -> dict[Symbol, Expr]:
        """Each symbol as a formula in t: the parameters first, and a symbol named t last."""
        symbols = sorted(self.problem.symbols, key=lambda s: (s.name == "t", s not in self.problem.parameters, s.name))
        return {symbol: self._formula(symbol) for symbol in symbols}

    def _formula(self, symbol: Symbol) -> Expr:
        graph = self.problem.graph
        definition = graph.definitions.get(symbol)
        if definition is not None and definition.is_Rational:
            return definition
        with suppress(Undecided):
            if not (value := self.expansion(symbol, exact=True)).error:
                return of_terms(value.terms)
        if definition is not None:
            return definition.xreplace({inner: self._formula(inner) for inner in definition.free_symbols})
        return ceiling(of_terms(self.path.value(graph.node(symbol).args[0]).terms), evaluate=False)
