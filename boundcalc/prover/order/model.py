"""A branch that linear arithmetic cannot close, seen through the solution that keeps it open."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from boundcalc.kernel import algebra
from boundcalc.kernel.order.branch import Rejected
from boundcalc.kernel.signs import ZERO
from boundcalc.kernel.terms import ONE, Term
from boundcalc.prover.order.linear import INFINITE, Programs
from boundcalc.prover.order.tableau import Tableau, has_logs


@dataclass(frozen=True)
class Model:
    tableau: Tableau
    programs: Programs
    claimed: Term | None  # the difference of the sides, if the goal is exact

    def order(self, term: Term) -> Any:
        """The logarithm of a term, up to a constant."""
        if term in self.tableau.zeros:
            return -(INFINITE**2)
        return self.programs.value(algebra.log_monomial(algebra.factored(term)[0]))

    def outgrows(self, a: Term, b: Term) -> bool:
        return bool(self.order(a) - self.order(b) > INFINITE)

    def alike(self, a: Term, b: Term) -> bool:
        return bool(abs(self.order(a) - self.order(b)) < INFINITE)

    def live(self, terms: Iterable[Term]) -> list[Term]:
        """The terms that are known not to be zero."""
        branch = self.tableau.branch
        return [term for term in terms if not term.signs_given(branch.possible, branch.scalar_sign) & ZERO]

    def pivots(self, term: Term) -> list[Term]:
        """The summands that lead a sum, the simplest first; none if the sum cancels."""
        with suppress(Rejected):
            sign = self.tableau.branch.sign
            leading = [p for p in self.live(term.summands) if not has_logs(p) and self.alike(p, term)]
            leading.sort(key=lambda part: (not part.is_constant, -self.order(part)))
            return [part for part in leading if sign(part) == sign(term)]
        return []

    @property
    def values_matter(self) -> bool:
        return bool(self.tableau.forms or self.tableau.zeros) or self.claimed is not None

    @property
    def is_delicate(self) -> bool:
        """Whether the goal is exact or rests on a sum being small, so that constants may decide it."""
        forms = (*self.tableau.forms, *self.tableau.zeros)
        return self.claimed is not None or any(
            (len(term.items) > 1 or has_logs(term)) and self.outgrows(ONE, term) for term in forms
        )
