"""One step with the facts that bear on it, all with their definitions written out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sympy import Pow, S, Symbol

from boundcalc import prover, syntax
from boundcalc.claims import totals
from boundcalc.derivation import Context, Relation
from boundcalc.documents.arrays import arrays_in
from boundcalc.documents.constants import constants
from boundcalc.documents.scope import Scope
from boundcalc.errors import LimitError, Undecided
from boundcalc.kernel.domain import conditions
from boundcalc.syntax.spelling import mentions

MAX_PREMISES = 10
MAX_HINTS = 8

Facts = tuple[Relation, ...]


def symbols_of(relations: Iterable[Relation]) -> frozenset[Symbol]:
    return frozenset().union(*(relation.symbols for relation in relations))


def domain(relation: Relation) -> Facts:
    """What may be assumed for it to be defined. Where that is not clear, a proof has to show it.

    The `k` of `x^k` may be whole, so a signed `x` stays signed.
    """
    powers = (power for side in (relation.left, relation.right) for power in side.atoms(Pow))
    bases = {p.base for p in powers if p.exp.free_symbols and not all(s.is_nonnegative for s in p.base.free_symbols)}
    with suppress(Undecided):
        needed = (*conditions(relation.left, True), *conditions(relation.right, True))
        return tuple(condition for condition in needed if bases.isdisjoint((condition.left, condition.right)))
    return ()


def signs(relation: Relation) -> Facts:
    """A side of an order relation is taken as nonnegative, if it has a symbol that may not be."""
    sides = (relation.left, relation.right) if relation.is_order else ()
    unsigned = (side for side in sides if not all(symbol.is_nonnegative for symbol in side.free_symbols))
    return tuple(Relation(side, ">=", S.Zero) for side in unsigned)


def connected(facts: Sequence[Relation], known: frozenset[Symbol], limit: int, ignored: frozenset[Symbol]) -> Facts:
    """The facts that lead to the known symbols, the nearest first. Sharing only `ignored` symbols is no connection."""
    found: list[Relation] = []
    remaining = {fact: fact.symbols for fact in facts}
    while near := [fact for fact, own in remaining.items() if own <= known or not known.isdisjoint(own - ignored)]:
        found += sorted(near, key=lambda fact: len(remaining[fact] - known))
        known = known.union(*(remaining.pop(fact) for fact in near))
    return tuple(found[:limit])


def _without_loose_ends(premises: Facts, known: frozenset[Symbol]) -> Facts:
    """A bound on a quantity that nothing else mentions neither helps nor restricts."""
    while True:
        uses = Counter(symbol for premise in premises for symbol in premise.symbols - known)
        kept = tuple(p for p in premises if not any(uses[s] == 1 and _is_bounded(s, p) for s in p.symbols))
        if kept == premises:
            return kept
        premises = kept


def _is_bounded(symbol: Symbol, premise: Relation) -> bool:
    return {symbol} in (premise.left.free_symbols, premise.right.free_symbols) and (
        symbol not in premise.left.free_symbols & premise.right.free_symbols
    )


def _follows(condition: Relation, context: Context) -> bool:
    return not totals.has_totals(condition, *context.assumptions) and prover.holds(condition, context, quick=True)


def _expanded(relations: Iterable[Relation], scope: Scope) -> list[Relation]:
    found = []
    for relation in relations:
        with suppress(LimitError):
            found.append(relation.map(scope.expand))
    return found


@dataclass(frozen=True)
class Problem:
    claim: Relation
    assumed: Facts  # from `assume` comments
    implied: Facts  # that the terms of definitions and premises are defined
    premises: Facts
    hints: Facts  # the likeliest to be meant comes first
    asserted: Facts  # the hints that the text only asserts
    scope: Scope

    @classmethod
    def of(cls, written: Relation, scope: Scope) -> Problem:
        scope = scope.allowing_zero() if written.op in ("<", ">", "!=") else scope
        claim, none = written.map(scope.expand), frozenset[Symbol]()
        n = frozenset({scope.declarations.symbol("n")})
        stated = _expanded(scope.assumptions, scope)
        all_premises = _expanded(scope.premises, scope)
        known = claim.symbols | symbols_of(connected(stated, claim.symbols, len(stated), none))
        premises = connected(all_premises, known, MAX_PREMISES, none)
        prose = _expanded((hint.relation for hint in scope.hints if hint.relation != written), scope)
        near = connected(prose, claim.symbols, MAX_HINTS, n)
        hints = tuple(hint for hint in prose if hint in near)
        defined = [*_expanded(scope.definitions_in(written), scope), *premises]
        implied = [fact for relation in defined for fact in domain(relation) if fact.symbols <= claim.symbols]
        premises = _without_loose_ends(premises, known | symbols_of((*hints, *stated)))
        assumed = connected(stated, known | symbols_of((*premises, *hints)), len(stated), none)
        imposed = _expanded((hint.relation for hint in scope.hints if not hint.is_asserted), scope) if hints else []
        asserted = tuple(hint for hint in hints if hint not in imposed)
        return cls(claim, assumed, tuple(implied), premises, tuple(dict.fromkeys(hints)), asserted, scope)

    @property
    def n(self) -> Symbol:
        return self.scope.declarations.symbol("n")

    def is_described(self, symbol: Symbol) -> bool:
        return symbol.name in self.scope.described and not syntax.is_opaque(symbol)

    def arrays(self, facts: Facts = ()) -> frozenset[Symbol]:
        return arrays_in((self.claim, *self.assumed, *facts), self.scope)

    def held(self, relations: Sequence[Relation]) -> frozenset[Symbol]:
        """The symbols that are fixed whatever the prose may say."""
        declared = {symbol for symbol in symbols_of(relations) if symbol.name in self.scope.fixed}
        unnamed = frozenset().union(*map(constants, relations))
        indices = {
            s for s in symbols_of(relations) - unnamed if any(mentions(constant, s.name) for constant in unnamed)
        }
        return unnamed | declared | indices  # C_d may depend on d

    def context(self, claim: Relation, facts: Facts, *, n_grows: bool | None = None) -> Context:
        """A step is about the values for which it is defined. By default `n` grows if the claim is about orders."""
        everything = (claim, self.claim, *self.assumed, *facts)
        needed = connected(self.assumed, symbols_of((claim, *facts)), len(self.assumed), frozenset())
        symbols = symbols_of((claim, *needed, *facts))
        moving = {symbol for symbol in symbols if symbol.name in self.scope.moving or syntax.is_opaque(symbol)}
        parameters = syntax.default_parameters(everything, self.held(everything), moving) & symbols
        grows = (claim.is_order if n_grows is None else n_grows) and self.n in symbols - parameters
        growth = [Relation(self.n, ">>", S.One)] * grows
        context = Context((), parameters).assuming(*needed, *growth)
        unsigned = (sign for relation in (*facts, claim) for sign in signs(relation))
        for condition in (*self.implied, *(c for relation in (*facts, claim) for c in domain(relation)), *unsigned):
            if totals.has_totals(condition) and not any(map(syntax.is_opaque, condition.symbols)):
                continue  # the bounds on the sum settle it
            if condition.symbols and condition.symbols <= symbols and not _follows(condition, context):
                context = context.assuming(condition)
        return context.assuming(*facts, *syntax.known_bounds(symbols))

    def consistent(self, hints: Facts) -> Facts:
        """These hypotheses from the prose, without those that contradict a likelier one or the comments."""
        if is_consistent(self.context(self.claim, hints)):
            return hints
        kept: Facts = ()
        for hint in hints:
            kept += (hint,) * is_consistent(self.context(self.claim, (*kept, hint)))
        return kept


def is_consistent(context: Context) -> bool:
    plain = tuple(fact for fact in context.assumptions if not totals.has_totals(fact))
    return not prover.contradictory(Context(plain, context.parameters))
