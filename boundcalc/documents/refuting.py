"""Refuting a step, which takes more than a counterexample.

A counterexample may choose the symbols that an `assume` comment names, and let n grow. The prose may have defined
or restricted any other symbol, so the step must fail whatever those are, even if they depend on the chosen ones.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from sympy import Expr, S, Symbol, ceiling, floor

from boundcalc import deadline
from boundcalc.claims import totals
from boundcalc.claims.argument import argue
from boundcalc.claims.refutation import GLANCE, LAST_RESORT, LOOK, SEARCH, Refutation, refute
from boundcalc.derivation import Context, Op, Relation, Sentence, listed
from boundcalc.documents import constants
from boundcalc.documents.problem import Facts, Problem, is_consistent
from boundcalc.errors import OutOfTime
from boundcalc.prover.formulas import T
from boundcalc.syntax import substitute

SHARE_FOR_A_PATH = 0.5  # of the time that is left, so that the next path gets its turn
AS_ORDER: dict[Op, Op] = {"<": "<~", "<=": "<~", ">": ">~", ">=": ">~", "=": "~~"}
_TIME = Symbol("t_{path}", positive=True)  # the t of a witness, apart from any t of the document


@dataclass(frozen=True)
class Counterexample:
    found: Refutation
    values: Mapping[Symbol, Expr]  # of the chosen symbols
    message: Sentence
    context: Context


def counterexample(claim: Relation, context: Context) -> Refutation | None:
    """Values of all the symbols for which the claim fails."""
    found = refute(claim, context, GLANCE) or refute(claim, context, SEARCH)
    is_rounded = any(side.has(floor, ceiling) for side in (claim.left, claim.right))
    is_hard = is_rounded or (totals.limits(claim) and not claim.is_order)  # for the short search
    return found or (refute(claim, context, LAST_RESORT) if is_hard else None)


class Refuter:
    def __init__(self, problem: Problem, is_eventual: bool) -> None:
        self.problem = problem
        self.claim = constants.separated(problem.claim)
        self.unnamed = constants.constants(self.claim)
        described = {s for s in self.claim.symbols - self.unnamed if problem.is_described(s) and not is_eventual}
        n = problem.n
        is_free = n in self.claim.symbols and n.name not in problem.scope.fixed
        self.n_grows = self.claim.is_order or (is_free and n not in described)
        self.chosen = frozenset(described | ({n} if is_free else set()))
        self.others = self.claim.symbols - self.chosen

    def context(self, facts: Facts = ()) -> Context:
        """That the text lets a symbol be negative does not help to refute."""
        positive = (Relation(s, ">", S.Zero) for s in sorted(self.chosen, key=str) if self.problem.scope.kind(s.name))
        facts = (*self.problem.premises, *positive, *facts)
        return self.problem.context(self.claim, facts, n_grows=self.n_grows)

    def refute(self, *, everywhere: bool = False) -> Counterexample | None:
        """With `everywhere`, only if the step fails for all values of all its symbols."""
        context = self.context()
        if self.others and not self._is_about_sizes():
            return None
        first = counterexample(self.claim, context)
        if first is None or (
            self.problem.hints
            and not counterexample(self.claim, self.context(self.problem.consistent(self.problem.hints)))
        ):
            return None
        if not (self.others or everywhere) or self._fails_throughout({}, context):
            return self._described(first.polished(), context)
        for found in () if everywhere or not self.chosen else self._candidates(first, context):
            values = {s: value for s, value in found.witness.values.items() if s in self.chosen}
            if self._fails_throughout(values, context):
                return self._described(found, context)
        return None

    def _is_about_sizes(self) -> bool:
        """Unknown symbols may be zero, negative or no numbers at all. An exact step about them can be a constraint."""
        left, right = (side.free_symbols & (self.others - self.unnamed) for side in (self.claim.left, self.claim.right))
        is_balanced = left == right and bool(self.claim.left.free_symbols and self.claim.right.free_symbols)
        return self.claim.is_order or is_balanced or (bool(self.chosen) and self.claim.op != "=")

    def _candidates(self, first: Refutation, context: Context) -> Iterator[Refutation]:
        """A path on which even the orders are wrong is the likeliest to work for all values of the others."""
        ones = context.assuming(*(Relation(symbol, "=", S.One) for symbol in sorted(self.others, key=str)))
        if self.claim.op in AS_ORDER:
            by_order = replace(self.claim, op=AS_ORDER[self.claim.op])
            if found := counterexample(by_order, ones) or counterexample(by_order, context):
                yield found.polished()
        yield first.polished()
        if found := counterexample(self.claim, ones):
            yield found.polished()

    def _fails_throughout(self, values: Mapping[Symbol, Expr], context: Context) -> bool:
        """Whether the negation is proved once the chosen symbols have these values."""
        path = {symbol: substitute(value, {T: _TIME}) for symbol, value in values.items()}

        def along(relation: Relation) -> Relation:
            return relation.map(lambda side: substitute(side, path))

        held = self.problem.held((self.claim, *context.assumptions)) | (context.parameters & self.chosen)
        kept = [along(fact) for fact in context.assumptions if not fact.symbols <= values.keys()]
        moves = any(value.has(_TIME) for value in path.values())
        pinned = Context((*kept, *[Relation(_TIME, ">>", S.One)] * moves), held.difference(values))
        claim = along(self.claim)
        negations = [replace(claim, op="<"), replace(claim, op=">")] if claim.op == "=" else claim.negations()
        with suppress(OutOfTime), deadline.limit(deadline.remaining() * SHARE_FOR_A_PATH):
            return any(not refute(n, pinned, LOOK) and argue(n, pinned) for n in negations) and is_consistent(pinned)
        return False

    def _described(self, found: Refutation, context: Context) -> Counterexample:
        values = found.witness.values
        if not self.others:
            return Counterexample(found, values, found.reason[:-1], context)
        chosen = {symbol: value for symbol, value in values.items() if symbol in self.chosen}
        others = sorted(self.others - self.unnamed, key=str)
        equations = listed((Relation(symbol, "=", value) for symbol, value in chosen.items()), ", ")
        moves = any(value.has(T) for value in chosen.values())
        where = ("along ", *equations, ", as t grows, ") if moves else ("at ", *equations, ", ") if chosen else ()
        whatever = (
            *listed(others, ", "),
            *[" and "] * bool(others and self.unnamed),
            *["the constants"] * bool(self.unnamed),
        )
        verb = " is" if len(others) == 1 and not self.unnamed else " are"
        return Counterexample(found, chosen, (*where, "it fails whatever ", *whatever, verb), context)
