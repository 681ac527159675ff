"""The statements of a proof by contradiction, and what one branch of it has established.

A proof follows one sequence of values of the variables, and passes to a subsequence at each split.
So every statement means "from some point on".
"""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from boundcalc.errors import BoundcalcError
from boundcalc.kernel import algebra
from boundcalc.kernel.scalars import Scalar
from boundcalc.kernel.signs import EACH, POSITIVE, ZERO, Signs
from boundcalc.kernel.terms import Atom, Term


class Fact(NamedTuple):
    """A relation. `<~` is left <= C*right for some C > 0; `<<` is right > 0 and left/right -> 0."""

    left: Term
    op: Literal["<", "<=", "=", "!=", "<~", "<<"]
    right: Term


class Row(NamedTuple):
    """A term, read as linear in its monomials, is <= 0, is < 0, is bounded above, or falls to -oo."""

    term: Term
    kind: Literal["<=", "<", "bounded", "falls"]


class Signed(NamedTuple):
    atom: Atom
    sign: Signs


Statement = Fact | Row | Signed


class Rejected(BoundcalcError):
    """A step of a proof does not apply."""


class Unsigned(Rejected):
    """A step needs the sign of an atom that its branch has not established."""

    def __init__(self, atom: Atom) -> None:
        super().__init__("a step needs a sign that has not been established")
        self.atom = atom


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)


class Branch:
    def __init__(self, scalar_sign: Callable[[Scalar], Signs]) -> None:
        self.scalar_sign = scalar_sign
        self.statements: set[Statement] = set()
        self.signs: dict[Atom, Signs] = {}
        self.read: set[Statement] = set()  # what the steps have relied on

    def copy(self) -> "Branch":
        other = Branch(self.scalar_sign)
        other.statements, other.signs = set(self.statements), dict(self.signs)
        return other

    def add(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            self.statements.add(statement)
            if type(statement) is Signed:
                self.signs[statement.atom] = statement.sign

    def recall(self, statement: Statement) -> None:
        require(statement in self.statements, "a step uses a statement that has not been established")
        self.read.add(statement)

    def possible(self, atom: Atom) -> Signs:
        if atom.signs in EACH:
            return atom.signs
        if atom in self.signs:
            self.read.add(Signed(atom, self.signs[atom]))
            return self.signs[atom]
        return atom.signs_given(self.possible, self.scalar_sign)

    def atom_sign(self, atom: Atom) -> Signs:
        if (sign := self.possible(atom)) not in EACH:
            raise Unsigned(atom.args[0] if atom.kind == "abs" else atom)
        return sign

    def require_defined(self, term: Term) -> None:
        """No atom that is zero has an exponent that is not positive, so the term may be multiplied and factored."""
        for monomial, _ in term.items:
            for atom, exponent in () if monomial.is_positive else monomial.powers:
                if atom.signs & ZERO and self.scalar_sign(exponent) != POSITIVE:
                    require(self.atom_sign(atom) != ZERO, "a step divides by zero")

    def sign(self, term: Term) -> Signs:
        """The one sign that the term has."""
        if term.signs in EACH:
            return term.signs
        self.require_defined(term)
        monomial, c = algebra.factored(term)
        if (sign := Term(((monomial, c),)).signs_given(self.possible, self.scalar_sign)) not in EACH:
            for atom, _ in monomial.powers:
                self.atom_sign(atom)
            raise Rejected("a step divides by zero")
        return sign

    def log(self, term: Term, exact: bool = True) -> Term:
        """log|term|, or that up to a constant, for a term that is not zero."""
        self.require_defined(term)
        monomial, c = algebra.factored(term)
        nonzero = monomial.is_positive or all(self.atom_sign(atom) != ZERO for atom, _ in monomial.powers)
        require(nonzero and self.scalar_sign(c) != ZERO, "a step takes the logarithm of zero")
        return algebra.log(term) if exact else algebra.log_monomial(monomial)

    def size(self, term: Term) -> Term:
        """|term|, for a term that is not zero."""
        sign = self.sign(term)
        require(sign != ZERO, "a step needs a term that is not zero")
        return term if sign == POSITIVE else -term
