"""Substitution, expansion and factorisation of terms. Each keeps the value wherever the term is defined."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from typing import Any

import flint
from gmpy2 import mpq

from boundcalc import deadline
from boundcalc.errors import Undecided
from boundcalc.kernel import algebra, scalars
from boundcalc.kernel.algebra import distribute, factored, power, product, total
from boundcalc.kernel.scalars import Constant, Ratio, Scalar
from boundcalc.kernel.terms import Atom, Monomial, Term

MAX_EXPANDED_SIZE = 3000
MAX_FACTORED_DEGREE = 48
MAX_FACTORED_SIZE = 300

BUILDERS: dict[str, Callable[..., Term]] = {
    "sum": lambda x: x,
    "log": algebra.log,
    "exp": algebra.exp,
    "abs": algebra.absolute,
    "max": lambda *terms: algebra.extremum("max", terms),
    "min": lambda *terms: algebra.extremum("min", terms),
    "floor": algebra.floor,
    "power": lambda base, exponent: algebra.varying_power(algebra.absolute(base), exponent),
    "factorial": algebra.factorial,
    "binomial": algebra.binomial,
}


@lru_cache(maxsize=8192)
def atoms(term: Term) -> tuple[Atom, ...]:
    """Its atoms at every depth, innermost first."""
    found = (a for atom, _ in term.powers for a in (*(b for part in atom.inner for b in atoms(part)), atom))
    return tuple(dict.fromkeys(found))


def nested_powers(term: Term) -> Iterator[tuple[Atom, Scalar]]:
    """Its powers of atoms at every depth, innermost first."""
    for part in (*(part for atom in atoms(term) for part in atom.inner), term):
        yield from part.powers


def grouped(term: Term, is_key: Callable[[Atom], bool]) -> dict[Monomial, Term]:
    """The coefficient of each product of the atoms that are keys."""
    groups: dict[Monomial, list[tuple[Monomial, Scalar]]] = {}
    for monomial, c in term.items:
        key = Monomial.of(item for item in monomial.powers if is_key(item[0]))
        groups.setdefault(key, []).append((Monomial.of(item for item in monomial.powers if not is_key(item[0])), c))
    return {key: Term.of(items) for key, items in groups.items()}


def coefficients(term: Term, atom: Atom) -> dict[Monomial, Term]:
    """The coefficient of each power of the atom."""
    return grouped(term, lambda other: other is atom)


def parts_in(term: Term, x: Atom) -> dict[Monomial, Term]:
    """The coefficient of each product that depends on the symbol."""
    return grouped(term, lambda atom: x in atom.symbols)


def rebuilt(term: Term, image: Callable[[Atom, Scalar], Term | None]) -> Term:
    """The term with each power of an atom replaced by its image, if it has one."""
    summands = []
    for monomial, c in term.items:
        images = [(item, image(*item)) for item in monomial.powers]
        changed = [new for _, new in images if new is not None]
        kept = Monomial.of(item for item, new in images if new is None) if changed else monomial
        summands.append((product(kept.term, *changed) if changed else kept.term).scaled(c))
    return total(summands)


def mapped(atom: Atom, exponent: Scalar, change: Callable[[Term], Term]) -> Term | None:
    """The power of an atom with its arguments changed, or None if they stay the same."""
    parts = tuple(map(change, atom.inner))
    return None if parts == atom.inner else power(BUILDERS[atom.kind](*parts), exponent)


@lru_cache(maxsize=8192)
def substituted(term: Term, old: Atom, new: Term) -> Term:
    """Raises ZeroDivisionError if that makes the term evidently undefined."""
    if old not in atoms(term):
        return term
    return rebuilt(term, lambda a, k: power(new, k) if a is old else mapped(a, k, lambda t: substituted(t, old, new)))


def expanded(term: Term) -> Term:
    """Multiply out the whole parts of small powers of sums."""
    return total(_expanded(monomial).scaled(c) for monomial, c in term.items)


@lru_cache(maxsize=8192)
def _expanded(monomial: Monomial) -> Term:
    for atom, k in monomial.powers:
        if type(k) is Ratio:
            continue
        if atom.kind == "sum" and 1 <= k <= algebra.MAX_EXPANDED_POWER:
            deadline.check()
            rest = Monomial.of([*monomial.powers, (atom, mpq(-int(k)))]).term
            return expanded(reduce(distribute, [atom.term] * int(k), rest))
        if atom.kind == "abs" and k >= 2:
            even = mpq(int(k) // 2 * 2)
            return _expanded(Monomial.of([*monomial.powers, (atom, -even), (atom.args[0], even)]))
    return monomial.term


@lru_cache(maxsize=8192)
def simplified(term: Term) -> Term:
    """A product of powers of irreducible sums, at every depth. Most terms that vanish identically become zero."""
    term = rebuilt(term, _simplified_power)
    try:
        return _factorised(term)
    except Undecided:  # too large to multiply out
        return term


def regrouped(term: Term) -> Term:
    """A sum over its distinct products of logarithms and exponentials, each with a simplified coefficient."""
    groups = grouped(expanded(term), lambda atom: atom.kind in ("log", "exp"))
    return total(product(key.term, simplified(c)) for key, c in groups.items())


def _simplified_power(atom: Atom, exponent: Scalar) -> Term | None:
    if atom.kind == "exp":
        return mapped(atom, exponent, lambda argument: expanded(simplified(argument)))
    return mapped(atom, exponent, simplified)


def _factorised(term: Term) -> Term:
    common: list[Term] = []
    for attempt in range(4):
        if len(term.items) < 2:
            return product(*common, _with_exponents_merged(term))
        monomial, c = factored(term)
        known = {atom for atom, _ in term.powers}
        sums = [a for a, k in monomial.powers if a.kind == "sum" and a not in known]
        if not sums:
            return product(*common, _with_exponents_merged(monomial.term.scaled(c)))
        if _expanded_size(sums[0].term) > MAX_EXPANDED_SIZE:
            return product(*common, term)
        common.append(Monomial.of([*monomial.powers, (sums[0], -scalars.ONE)]).term.scaled(c))
        term = expanded(sums[0].term)
        if attempt == 0:
            term = _with_exponents_merged(term)
        if term == sums[0].term:
            break
    return product(*common, *_irreducible_factors(term))


def _expanded_size(term: Term) -> int:
    """Roughly how many summands it has once multiplied out."""
    counts = 0
    for monomial, _ in term.items:
        sums = [(a, int(k)) for a, k in monomial.powers if a.kind == "sum" and type(k) is not Ratio]
        sums = [(a, k) for a, k in sums if 0 < k <= algebra.MAX_EXPANDED_POWER]
        plain = math.prod(math.comb(len(atom.term.items) + k - 1, k) for atom, k in sums)
        bases = {base for atom, _ in sums for base, _ in atom.term.powers}
        counts += min(plain, math.comb(len(bases) + 2 * sum(k for _, k in sums), len(bases)))
    return counts


def _irreducible_factors(term: Term) -> list[Term]:
    if not 1 < len(term.items) <= MAX_FACTORED_SIZE or all(m.lone or not m.powers for m, _ in term.items):
        return [term]
    ring = _Ring(term)
    if not ring.holds(term):
        return [term]
    scale = common_denominator(term)
    content, factors = ring.polynomial(term.scaled(scale)).factor()
    if len(factors) == 1 and factors[0][1] == 1:
        return [term]
    return [Term.constant(_rational(content) / scale), *(power(ring.term(f), mpq(int(k))) for f, k in factors)]


def _with_exponents_merged(term: Term) -> Term:
    """Put each exponent that is a quotient in one form, so that x^(w/(2+w)) * x^(2/(2+w)) is x."""
    return total(_merged(monomial).scaled(c) for monomial, c in term.items)


@lru_cache(maxsize=4096)
def _merged(monomial: Monomial) -> Term:
    exponentials = [(atom, k) for atom, k in monomial.powers if atom.kind == "exp"]
    if not any(inner.kind == "sum" for atom, _ in exponentials for inner, _ in atom.args[0].powers):
        return monomial.term
    by_base = grouped(Term.of((atom.args[0], k) for atom, k in exponentials), lambda atom: atom.kind == "log")
    argument = total(distribute(logs.term, _divided(exponent)) for logs, exponent in by_base.items())
    return product(Monomial.of(p for p in monomial.powers if p[0].kind != "exp").term, algebra.exp(argument))


def _divided(term: Term) -> Term:
    """A quotient in lowest terms, as a polynomial plus a proper fraction."""
    monomial, c = factored(_factorised(term))
    reciprocal = Monomial.of((a, k) for a, k in monomial.powers if type(k) is not Ratio and k < 0)
    below = power(reciprocal.term, -scalars.ONE)
    above, below = expanded(product(monomial.term, below)), expanded(below)
    ring = _Ring(above, below)
    if not all(ring.holds(side) and common_denominator(side) == 1 for side in (above, below)):
        return term
    quotient, remainder = map(ring.term, divmod(ring.polynomial(above), ring.polynomial(below)))
    return (quotient + distribute(remainder, reciprocal.term)).scaled(c)


def common_denominator(term: Term) -> Scalar:
    denominators = {c.denominator: None for _, c in term.items if type(c) is Ratio}
    return math.prod((scalars.quotient(d, scalars.UNIT) for d in denominators), start=scalars.ONE)


def _rational(number: Any) -> Scalar:
    return mpq(int(number.p), int(number.q))


class _Ring:
    """Polynomials in the constants of some terms and in roots of their atoms."""

    def __init__(self, *terms: Term) -> None:
        self.roots: dict[Atom, int] = {}
        irrational: dict[tuple[Atom, Scalar], None] = {}
        for atom, k in (item for term in terms for item in term.powers):
            if type(k) is Ratio:
                irrational[atom, k] = None
            else:
                self.roots[atom] = math.lcm(self.roots.get(atom, 1), int(k.denominator))
        self.generators = [*((atom, mpq(1, root)) for atom, root in self.roots.items()), *irrational]
        self.constants: list[Constant] = sorted(
            {g for term in terms for _, c in term.items if type(c) is Ratio for g in c.all_constants}
        )
        self.context = flint.fmpq_mpoly_ctx.get(("x", max(1, len(self.generators) + len(self.constants))), "lex")

    def holds(self, term: Term) -> bool:
        """Whether the term is a polynomial of modest degree, with coefficients that stay so when multiplied."""
        if not all(type(k) is Ratio or 0 < k * self.roots[a] <= MAX_FACTORED_DEGREE for a, k in term.powers):
            return False
        cleared = term.scaled(common_denominator(term))
        return all(type(c) is not Ratio or c.denominator == scalars.UNIT for _, c in cleared.items)

    def polynomial(self, term: Term) -> Any:
        coefficients = {}
        for monomial, c in term.items:
            degrees = dict.fromkeys(self.generators, 0)
            for atom, k in monomial.powers:
                if type(k) is Ratio:
                    degrees[atom, k] = 1
                else:
                    degrees[atom, mpq(1, self.roots[atom])] = int(k * self.roots[atom])
            for powers, r in c.numerator if type(c) is Ratio else [((), c)]:
                key = (*degrees.values(), *(dict(powers).get(g, 0) for g in self.constants)) or (0,)
                coefficients[key] = flint.fmpq(int(r.numerator), int(r.denominator))
        return self.context.from_dict(coefficients)

    def term(self, polynomial: Any) -> Term:
        summands = []
        for degrees, r in polynomial.terms():
            monomial = Monomial.of((atom, k * int(d)) for (atom, k), d in zip(self.generators, degrees, strict=False))
            rest = zip(self.constants, degrees[len(self.generators) :], strict=False)
            summands.append(
                (monomial, math.prod((scalars.whole_power(g.scalar, int(d)) for g, d in rest), start=_rational(r)))
            )
        return Term.of(summands)
