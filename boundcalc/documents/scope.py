"""What is in force at a point of a document: assumptions, definitions, premises and hypotheses from the prose."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from sympy import Expr, Symbol, preorder_traversal

from boundcalc import deadline
from boundcalc.derivation import Relation
from boundcalc.documents.kinds import Kind, Kinds, kind_of
from boundcalc.documents.words import Reach
from boundcalc.errors import LimitError
from boundcalc.syntax import Declarations, is_opaque, substitute
from boundcalc.syntax.declarations import Abbreviation
from boundcalc.syntax.limits import MAX_DIGITS, TOO_LARGE, digits
from boundcalc.syntax.spelling import mentions

MAX_NODES = 2000  # of a formula with its definitions written out
REMEMBERED = 60  # the latest premises, and the latest hypotheses from the prose


class Hint(NamedTuple):
    """A hypothesis from the prose."""

    relation: Relation
    reach: Reach
    is_asserted: bool = False  # the text only asserts it: it can stop a refutation, and proves nothing


@dataclass(frozen=True)
class Scope:
    declarations: Declarations
    assumptions: tuple[Relation, ...] = ()
    described: frozenset[str] = frozenset()  # named in an `assume` comment
    fixed: frozenset[str] = frozenset()
    moving: frozenset[str] = frozenset()
    definitions: Mapping[str, Expr] = field(default_factory=dict)
    premises: tuple[Relation, ...] = ()
    hints: tuple[Hint, ...] = ()  # the latest comes first
    kinds: Kinds = field(default_factory=dict)

    def declaring(self, *, names: Iterable[str] = (), real: Iterable[str] = (), integer: Iterable[str] = ()) -> Scope:
        """A name that is declared is a number, so a bracket after it is a factor."""
        old = self.declarations
        names = frozenset(names)
        new = replace(old, names=old.names | names, real=old.real.union(real), integer=old.integer.union(integer))
        return replace(self, declarations=replace(new, functions=old.functions - names))

    def assuming(self, relations: Iterable[Relation]) -> Scope:
        relations = tuple(relations)
        names = {symbol.name for relation in relations for symbol in relation.symbols}
        assumptions = tuple(dict.fromkeys((*self.assumptions, *relations)))
        return replace(self.declaring(names=names), assumptions=assumptions, described=self.described | names)

    def given(self, premise: Relation) -> Scope:
        return replace(self, premises=(premise.map(self.expand), *self.premises[: REMEMBERED - 1]))

    def hinting(self, relation: Relation, reach: Reach, *, is_asserted: bool = False) -> Scope:
        """A new value of a symbol replaces what the prose said about it before."""
        new = Hint(relation, min(reach, Reach.PARAGRAPH) if self._is_example(relation) else reach, is_asserted)
        replaced = (relation.left, "=") if relation.op == "=" and reach > Reach.SENTENCE else None
        kept = [hint for hint in self.hints if (hint.relation.left, hint.relation.op) != replaced]
        return replace(self, hints=(new, *kept)[:REMEMBERED])

    def allowing_zero(self) -> Scope:
        """The scope for a strict step, in which a symbol with `x >= 0` in the prose is no longer positive."""
        rising = (hint.relation.mirrored() if hint.relation.op == ">=" else hint.relation for hint in self.hints)
        names = (fact.right.name for fact in rising if (fact.left, fact.op) == (0, "<=") and fact.right.is_Symbol)
        return replace(self, kinds={**self.kinds, **{name: kind_of(name, self.kinds) or Kind.SIGNED for name in names}})

    def relates(self, relation: Relation) -> bool:
        """Whether a comment relates its symbols already. Then it is no new condition, but meant to follow."""
        return any(len(fact.map(self.expand).symbols & relation.symbols) > 1 for fact in self.assumptions)

    def _is_example(self, relation: Relation) -> bool:
        """Whether it gives a number to a symbol that a comment lets range more widely."""
        return relation.op == "=" and not relation.right.free_symbols and str(relation.left) in self.described

    def ending(self, reach: Reach) -> Scope:
        return replace(self, hints=tuple(hint for hint in self.hints if hint.reach > reach))

    def defining(self, name: str, value: Expr | None) -> Scope:
        """None stands for a definition that could not be read: the symbol is then no longer ours to choose."""
        scope = replace(self, definitions={key: old for key, old in self.definitions.items() if key != name})
        value = None if value is None else self.expand(value)
        is_circular = value is not None and any(symbol.name == name for symbol in value.free_symbols)
        if value is None or is_circular:
            return replace(scope.abbreviating(name, None), described=self.described - {name})
        own = Symbol(name)
        is_indexed = any(mentions(own, symbol.name) for symbol in value.free_symbols)
        scope = scope.abbreviating(name, Abbreviation((), value) if is_indexed and not name.endswith("_n") else None)
        return replace(scope.declaring(names=[name]), definitions={**scope.definitions, name: value})

    def reopening(self, name: str) -> Scope:
        """The text chooses another value for a symbol, so its definition is over."""
        return self.defining(name, None) if name in self.definitions else self

    def abbreviating(self, name: str, meaning: Abbreviation | None) -> Scope:
        """Have the parser write out a function or an indexed symbol, so that a sum can see its index in it."""
        known = {key: old for key, old in self.declarations.abbreviations if key != name}
        known |= {name: meaning} if meaning else {}
        return replace(self, declarations=replace(self.declarations, abbreviations=tuple(known.items())))

    def expand(self, formula: Expr) -> Expr:
        """The formula with the definitions written out, and each symbol in the range now declared for it."""
        while values := {s: self.definitions[s.name] for s in formula.free_symbols if s.name in self.definitions}:
            deadline.check()
            formula = substitute(formula, values)
            if next(islice(preorder_traversal(formula), MAX_NODES, None), None) is not None:
                raise LimitError(f"with its definitions written out, this formula has over {MAX_NODES} parts")
            if digits(formula) > MAX_DIGITS:
                raise LimitError(TOO_LARGE)
        return self.ranged(formula)

    def ranged(self, formula: Expr) -> Expr:
        """The formula with each symbol in the range that the comments, or else the text, now give it."""
        ranges = {
            s: Symbol(s.name, real=True) if self.kind(s.name) else self.declarations.symbol(s.name)
            for s in formula.free_symbols
            if not is_opaque(s)
        }
        return substitute(formula, ranges) if any(old != new for old, new in ranges.items()) else formula

    def kind(self, name: str) -> Kind:
        """What the text marks a symbol as, unless a comment gives its range or bounds it below by a number."""
        kind = kind_of(name, self.kinds)
        if not kind or name in self.declarations.real | self.declarations.integer:
            return Kind.POSITIVE
        if kind == Kind.ARRAY and name in self.fixed:
            return Kind.POSITIVE
        rising = (fact.mirrored() if fact.op[0] == ">" else fact for fact in self.assumptions)
        floors = (
            fact.left for fact in rising if fact.right.is_Symbol and fact.right.name == name and fact.op[0] == "<"
        )
        is_bounded = any(not any(kind_of(s.name, self.kinds) for s in floor.free_symbols) for floor in floors)
        return Kind.POSITIVE if is_bounded else kind

    def definitions_in(self, relation: Relation) -> tuple[Relation, ...]:
        defined = sorted((s for s in relation.symbols if s.name in self.definitions), key=str)
        return tuple(Relation(symbol, "=", self.definitions[symbol.name]) for symbol in defined)
