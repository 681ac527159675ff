"""Proofs as JSON data, and back.

The data is a table. Each entry is a tag and its fields, and a field that is itself an object is the index of an
earlier entry. The last entry is the proof. Decoding goes through the ordinary constructors, so whatever the table
says, the result is a well-formed term.
"""

from collections.abc import Callable
from typing import Any

from gmpy2 import mpq

from boundcalc.errors import Undecided
from boundcalc.kernel import constants, scalars
from boundcalc.kernel.asymptotics.leading import Leading
from boundcalc.kernel.order.branch import Fact, Rejected, Row, require
from boundcalc.kernel.order.lemmas import LEMMAS
from boundcalc.kernel.order.proof import Cell, Empty, Proof, Refutation, Split
from boundcalc.kernel.scalars import Constant, Ratio, Scalar
from boundcalc.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, POSITIVE
from boundcalc.kernel.terms import Atom, Monomial, Term

_TUPLES: dict[type, str] = {
    tuple: "list",
    Fact: "fact",
    Row: "row",
    Refutation: "step",
    Split: "split",
    Cell: "cell",
    Empty: "empty",
    Leading: "leading",
}
# The types of each kind of atom's arguments.
_ATOMS: dict[str, tuple[type, ...]] = {
    "log": (Atom,),
    "abs": (Atom,),
    "exp": (Monomial,),
    "power": (Term, Term),
    "binomial": (Term, Term),
    "remainder": (str, Term, Term, int),
    "symbol": (str, int, bool),
} | dict.fromkeys(("sum", "floor", "factorial", "stirling"), (Term,))


def encode(proof: Proof) -> list[list[Any]]:
    table: dict[tuple[Any, ...], int] = {}
    indices: dict[int, tuple[int, object]] = {}  # by identity, each with its object to keep that alive
    pending: list[Any] = [proof]
    while pending:
        item = pending[-1]
        tag, parts = _parts(item)
        if tag is not None and (missing := [part for part in parts if id(part) not in indices]):
            pending += missing
            continue
        entry = (tag, *(indices[id(part)][0] for part in parts)) if tag else parts
        indices[id(pending.pop())] = table.setdefault(entry, len(table)), item
    return [list(entry) for entry in table]


def _parts(item: Any) -> tuple[str | None, tuple[Any, ...]]:
    """A tag and the objects inside; or no tag and a finished entry."""
    match item:
        case bool() | int() | str():
            return None, (type(item).__name__, item)
        case tuple():
            return _TUPLES[type(item)], item
        case Term():
            return "term", item.items
        case Monomial():
            return "monomial", item.powers
        case Atom():
            return f"atom {item.kind}", item.args
        case Ratio():
            return "ratio", (item.numerator, item.denominator)
        case Constant(kind="parameter"):
            return "parameter", (item.args[0], item.signs, item.integer)
        case Constant():
            return f"constant {item.kind}", item.args
    return None, ("rational", str(item))


def decode(table: Any) -> Proof:
    """The proof that a table describes. Raises Rejected if it describes none."""
    built: list[Any] = []
    try:
        for tag, *fields in table:
            if tag in _LITERALS:
                require(type(fields[0]).__name__ == ("str" if tag == "rational" else tag), "a field has the wrong type")
                built.append(_LITERALS[tag](*fields))
            else:
                require(all(type(i) is int and i >= 0 for i in fields), "an entry does not refer to earlier ones")
                kind, _, name = tag.partition(" ")
                built.append(_BUILDERS[kind](*[name] * bool(name), *(built[i] for i in fields)))
        return _proof(built[-1])
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, Undecided) as error:
        raise Rejected(f"entry {len(built)} of the proof is malformed") from error


def _typed(item: Any, *types: type) -> Any:
    require(type(item) in types, "a field has the wrong type")
    return item


def _proof(item: Any) -> Proof:
    proof: Proof = _typed(item, Split, Cell, Empty, Leading)
    return proof


def _scalar(item: Any) -> Scalar:
    return _typed(item, Ratio, mpq)


def _ratio(*polynomials: Any) -> Scalar:
    def value(polynomial: Any) -> Scalar:
        total = scalars.ZERO
        for powers, c in polynomial:
            for g, k in powers:
                c = _scalar(c) * scalars.whole_power(_scalar(g), _typed(k, int))
            total += _scalar(c)
        return total

    numerator, denominator = map(value, polynomials)
    return numerator / denominator


def _monomial(*powers: Any) -> Monomial:
    for atom, exponent in powers:
        whole = scalars.is_whole(_scalar(exponent))
        require(whole or not _typed(atom, Atom).signs & NEGATIVE, "a root of what may be negative")
    return Monomial.of(powers)


def _atom(kind: str, *args: Any) -> Atom:
    expected = (Term,) * max(1, len(args)) if kind in ("max", "min") else _ATOMS[kind]
    require(tuple(map(type, args)) == expected, "a field has the wrong type")
    require(kind != "symbol" or args[1] in (POSITIVE, NONNEGATIVE, ANY), "a symbol has no range")
    return Atom.of(kind, *args)


def _parameter(name: Any, possible: Any, integer: Any) -> Scalar:
    require(possible in (POSITIVE, NONNEGATIVE, ANY), "a symbol has no range")
    return constants.parameter(_typed(name, str), possible, _typed(integer, bool))


def _step(lemma: Any, args: Any, cases: Any) -> Refutation:
    require(lemma in LEMMAS, "a step names no lemma")
    return Refutation(lemma, _typed(args, tuple), tuple(_typed(case, Refutation) for case in cases))


def _fact(left: Any, op: Any, right: Any) -> Fact:
    return Fact(_typed(left, Term), op, _typed(right, Term))


def _row(term: Any, kind: Any) -> Row:
    return Row(_typed(term, Term), kind)


def _split(scalar: Any, cases: Any) -> Split:
    return Split(_scalar(scalar), tuple(map(_proof, cases)))


def _cell(refutations: Any) -> Cell:
    return Cell(tuple(_typed(refutation, Refutation) for refutation in refutations))


_LITERALS: dict[str, Callable[..., Any]] = {"bool": bool, "int": int, "str": str, "rational": mpq}
_BUILDERS: dict[str, Callable[..., Any]] = {
    "list": lambda *parts: parts,
    "parameter": _parameter,
    "constant": lambda kind, *args: constants.BUILDERS[kind](*map(_scalar, args)),
    "ratio": _ratio,
    "atom": _atom,
    "monomial": _monomial,
    "term": lambda *items: Term.of((_typed(m, Monomial), _scalar(c)) for m, c in items),
    "fact": _fact,
    "row": _row,
    "step": _step,
    "split": _split,
    "cell": _cell,
    "empty": Empty,
    "leading": Leading,
}
