"""Guess the leading terms of a formula by Taylor's and Stirling's series. Nothing here is trusted."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce

from gmpy2 import mpq
from sympy import Abs, Expr, S, Symbol

from boundcalc import deadline
from boundcalc.calculus.algebra import collected
from boundcalc.calculus.evidence.checks import plausible
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.kernel import algebra, constants, scalars
from boundcalc.kernel.scalars import Scalar
from boundcalc.kernel.terms import ONE, Atom, Monomial, Term
from boundcalc.kernel.translate import from_term, to_term

_DEGREES = (1, 2, 3, 5)


class Expansion:
    """Each power, log and exponential is expanded about the largest term of its argument, as the paths show it."""

    def __init__(self, context: Context, symbols: frozenset[Symbol]) -> None:
        self._context, self._symbols = context, symbols
        self._degree = 0
        self.open_comparison: Relation | None = None  # the first that the paths left open

    def leading_terms(self, formula: Expr) -> Iterator[Expr]:
        """Guesses from ever longer series."""
        for self._degree in _DEGREES:
            try:
                series = self._term(to_term(formula, self._context.parameters))
            except (Undecided, ZeroDivisionError):
                return
            yield collected(from_term(Term.of(self._largest(series))))

    def _below(self, small: Monomial, large: Monomial) -> bool:
        return plausible(Relation(_magnitude(small), "<~", _magnitude(large)), self._context, self._symbols)

    def _largest(self, term: Term) -> list[tuple[Monomial, Scalar]]:
        kept: list[tuple[Monomial, Scalar]] = []
        for monomial, c in sorted(term.items, key=lambda item: len(item[0].powers)):
            deadline.check()
            if not any(self._below(monomial, other) for other, _ in kept):
                kept = [item for item in kept if not self._below(item[0], monomial)] + [(monomial, c)]
        return kept

    def _leave_open(self, a: Monomial, b: Monomial) -> None:
        self.open_comparison = self.open_comparison or Relation(_magnitude(a), "<~", _magnitude(b))

    def _term(self, term: Term) -> Term:
        return algebra.total(self._monomial(monomial).scaled(c) for monomial, c in term.items)

    def _monomial(self, monomial: Monomial) -> Term:
        growing = [(atom, k) for atom, k in monomial.powers if atom.kind in ("exp", "power", "factorial", "binomial")]
        parts = [self._power(self._atom(atom), k) for atom, k in monomial.powers if (atom, k) not in growing]
        exponential = self._exp(algebra.total(self._log_of_atom(atom).scaled(k) for atom, k in growing))
        return reduce(algebra.distribute, parts, exponential)

    def _atom(self, atom: Atom) -> Term:
        match atom.kind:
            case "sum":
                return self._term(atom.inner[0])
            case "floor":
                return self._term(atom.inner[0])
            case "log":
                return self._log_of_atom(atom.args[0])
            case "max" | "min" | "abs":
                whole = from_term(atom.term)
                for part in (atom.inner[0], -atom.inner[0]) if atom.kind == "abs" else atom.inner:
                    if plausible(Relation(from_term(part), "=", whole), self._context, self._symbols):
                        return self._term(part)
        return atom.term

    def _log_of_atom(self, atom: Atom) -> Term:
        match atom.kind:
            case "exp":
                return self._term(atom.inner[0])
            case "power":
                return algebra.distribute(self._term(atom.inner[1]), self._log(self._term(atom.inner[0])))
            case "factorial":
                return self._stirling(atom.inner[0])
            case "binomial":
                top, bottom = atom.inner
                return self._stirling(top) - self._stirling(bottom) - self._stirling(top - bottom)
        return self._log(self._atom(atom))

    def _stirling(self, x: Term) -> Term:
        """log(x!)."""
        if x.is_constant:
            return Term.constant(constants.log(constants.factorial(x.offset)))
        x = self._term(x)
        main = algebra.distribute(x + algebra.number(1, 2), self._log(x)) - x
        correction = self._power(x, -scalars.ONE).scaled(mpq(1, 12)) if self._degree > 1 else algebra.number(0)
        return main + Term.constant(constants.log(2 * constants.PI) / 2) + correction

    def _about_largest(self, term: Term) -> tuple[Term, Term]:
        """(u, v) with term = u*(1 + v), where v is small or else zero."""
        largest = self._largest(term) if len(term.items) > 1 else term.items
        if len(largest) > 1:
            self._leave_open(largest[0][0], largest[1][0])
        if len(largest) != 1:
            return term, algebra.number(0)
        lead = Term.of(largest)
        return lead, algebra.distribute(term - lead, algebra.power(lead, -scalars.ONE))

    def _series(self, small: Term, ratios: Iterable[Scalar]) -> Term:
        """1 + r1*small + r1*r2*small^2 + ..."""
        result = last = ONE
        for ratio in ratios:
            last = algebra.distribute(last, small).scaled(ratio)
            result += last
        return result

    def _power(self, base: Term, k: Scalar) -> Term:
        if k in (1, 2, 3):
            return reduce(algebra.distribute, [base] * int(k))
        lead, small = self._about_largest(base)
        series = self._series(small, ((k - mpq(i)) / mpq(i + 1) for i in range(self._degree)))
        return algebra.distribute(algebra.power(lead, k), series)

    def _log(self, argument: Term) -> Term:
        lead, small = self._about_largest(argument)
        series = self._series(small, (mpq(-i, i + 1) for i in range(1, self._degree)))
        return algebra.log(lead) + algebra.distribute(small, series)

    def _exp(self, argument: Term) -> Term:
        unit = ONE.items[0][0]
        small = Term.of(item for item in argument.varying.items if self._below(item[0], unit))
        for monomial, _ in (argument.varying - small).items:
            if not self._below(unit, monomial):
                self._leave_open(monomial, unit)
        series = self._series(small, (mpq(1, i + 1) for i in range(self._degree)))
        return algebra.distribute(algebra.exp(argument - small), series)


@lru_cache(maxsize=4096)
def _magnitude(monomial: Monomial) -> Expr:
    formula = from_term(monomial.term) if monomial.powers else S.One
    return formula if monomial.is_positive else Abs(formula, evaluate=False)
