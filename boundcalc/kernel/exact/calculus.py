"""Derivatives and one-sided limits of terms."""

from functools import lru_cache

from boundcalc.kernel import algebra, scalars
from boundcalc.kernel.algebra import power, product, total
from boundcalc.kernel.exact import forms
from boundcalc.kernel.exact.enclosures import constant_sign
from boundcalc.kernel.exact.scope import Fact, Rejected, require
from boundcalc.kernel.scalars import Ratio, Scalar, is_whole
from boundcalc.kernel.signs import NEGATIVE, NONZERO
from boundcalc.kernel.terms import ONE, ZERO, Atom, Monomial, Term


def is_smooth(term: Term, x: Atom) -> bool:
    """Whether it is continuous in x where defined, and has a derivative away from its `singularities`."""
    return all(a.kind in ("symbol", "sum", "log", "exp", "abs") for a in forms.atoms(term) if x in a.symbols)


def poles(term: Term, x: Atom) -> list[Term]:
    """The parts in x that must not vanish for the term to be defined, innermost first."""
    found = []
    for atom, k in forms.nested_powers(term):
        if x in atom.symbols:
            found += [*atom.inner] * (atom.kind == "log") + [atom.term] * (constant_sign(k) == NEGATIVE)
    return list(dict.fromkeys(found))


def singularities(term: Term, x: Atom) -> list[Term]:
    """The parts in x that must not vanish for the term to have a derivative, innermost first."""
    found = []
    for atom, k in forms.nested_powers(term):
        if x in atom.symbols:
            found += [*atom.inner] * (atom.kind in ("log", "abs")) + [atom.term] * (not is_whole(k) or k < 0)
    return list(dict.fromkeys(found))


@lru_cache(maxsize=4096)
def derivative(term: Term, x: Atom) -> Term:
    return total(
        product(Monomial.of([*monomial.powers, (atom, -scalars.ONE)]).term, _of_atom(atom, x)).scaled(c * k)
        for monomial, c in term.items
        for atom, k in monomial.powers
        if x in atom.symbols
    )


def _of_atom(atom: Atom, x: Atom) -> Term:
    if atom is x:
        return ONE
    inner = derivative(atom.inner[0], x)
    match atom.kind:
        case "sum":
            return inner
        case "log":
            return algebra.quotient(inner, atom.inner[0])
        case "exp":
            return product(atom.term, inner)
        case "abs":
            return product(atom.term, algebra.quotient(inner, atom.inner[0]))
    raise Rejected(f"{atom.kind} has no derivative")


class Limit:
    """Finite limits as a positive symbol falls to zero. They are right where the `conditions` hold."""

    def __init__(self, u: Atom) -> None:
        self.u, self.log = u, Atom.of("log", u)
        self.conditions: list[Fact] = []

    def of(self, term: Term) -> Term:
        if self.u not in term.symbols:
            return term
        return total(self._of_product(m).scaled(c) for m, c in forms.expanded(forms.simplified(term)).items)

    def _of_product(self, monomial: Monomial) -> Term:
        """The product is convergent factors, times a power of log(u), times exp(growth)."""
        factors, logs, growth = [], scalars.ZERO, ZERO
        for atom, k in monomial.powers:
            if atom is self.u:
                growth += self.log.term.scaled(k)
            elif atom is self.log or (atom.kind == "abs" and atom.args[0] is self.log):
                logs += k
            else:
                try:
                    factors.append(self._of_power(atom, k))
                except Rejected:
                    require(atom.kind == "exp", "a factor has no evident limit")
                    growth += atom.inner[0].scaled(k)
        if growth:
            self._require_fall(growth)
        elif not any(self.log in (atom, *atom.args) for atom, _ in monomial.powers):
            return product(*factors)
        else:
            require(constant_sign(logs) == NEGATIVE, "a logarithm diverges")
        return ZERO

    def _of_power(self, atom: Atom, k: Scalar) -> Term:
        if self.u not in atom.symbols:
            return power(atom.term, k)
        inner = forms.simplified(self.of(atom.inner[0]))
        if atom.kind == "log":
            self._require(Fact(inner, NONZERO))
        value = forms.BUILDERS[atom.kind](inner)
        if constant_sign(k) == NEGATIVE:
            self._require(Fact(value, NONZERO))
        return power(value, k)

    def _require_fall(self, growth: Term) -> None:
        """It tends to -oo at least as fast as log(u) does."""
        by_size: dict[tuple[Scalar, Scalar], Term] = {}
        for monomial, c in growth.items:
            rest = dict(monomial.powers)
            a, b = rest.pop(self.u, scalars.ZERO), rest.pop(self.log, scalars.ZERO)
            require(type(a) is not Ratio and is_whole(b), "an exponent has no evident size")
            leading = self.of(Monomial.of(rest.items()).term).scaled(-c if b % 2 else c)
            by_size[-a, b] = by_size.get((-a, b), ZERO) + leading
        require(max(by_size) >= (0, 1), "an exponent has no evident limit")
        self._require(Fact(by_size[max(by_size)], NEGATIVE))

    def _require(self, fact: Fact) -> None:
        if fact.term.is_constant:
            require(constant_sign(fact.term.offset) & fact.signs, "the limit is not evidently finite")
        else:
            self.conditions.append(fact)
