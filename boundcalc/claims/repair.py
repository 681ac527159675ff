"""Further assumptions under which a false claim is proved. Guesses are cheap; only proved ones are offered."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from sympy import Expr, S, binomial, exp, factorial

from boundcalc import prover
from boundcalc.calculus.regimes.conditions import needed
from boundcalc.claims import guesses, totals
from boundcalc.claims.argument import argue
from boundcalc.claims.refutation import GLANCE, LOOK, Refutation, is_large, refute
from boundcalc.derivation import Context, Op, Relation
from boundcalc.errors import InputError, Undecided
from boundcalc.prover.witness import is_met

MAX_CONDITIONS = 3
MAX_SEARCHES = 14
MAX_PROOFS = 4

_SAMPLES: tuple[tuple[Op, Expr], ...] = (
    ("<", S.One / 4),
    ("=", S.One),
    ("=", S(3) / 2),
    ("=", S(2)),
    ("=", S(3)),
    (">", S(9)),
)
_LIMITS: tuple[Op, ...] = (">>", "<<")

Repair = tuple[Relation, ...]


def mends(repair: Repair, claims: Sequence[Relation], context: Context) -> bool:
    """Whether something meets the repair, and the claims are proved under it."""
    narrowed = context.assuming(*repair)
    return is_met(narrowed) and all(argue(claim, narrowed, thorough=False) for claim in claims)


def parameter_ranges(failed: Relation, claims: Sequence[Relation], context: Context) -> list[Repair]:
    """The values of the parameters for which the claims are proved as they stand."""
    if not (context.parameters and failed.is_order) or (_is_hard(failed) and _fails_throughout(failed, context)):
        return []
    found = []
    with suppress(Undecided):
        for case in totals.cases(failed, context):
            for stronger in case.claim.stronger or ():
                found += [case.claim.when + c.when for c in prover.cases(stronger, case.to_prove) if c.holds]
    constant = [when for when in found if when and all(map(context.is_constant, when))]
    return [needed(when, context) for when in constant if mends(when, claims, context)]


def _is_hard(claim: Relation) -> bool:
    return is_large(claim) or any(side.has(exp, factorial, binomial) for side in (claim.left, claim.right))


def _fails_throughout(claim: Relation, context: Context) -> bool:
    """Whether it is refuted for small, middling and large values of each parameter, so that no more need be tried."""
    samples = (context.assuming(Relation(p, op, value)) for p in context.parameters for op, value in _SAMPLES)
    return all(refute(claim, sample, LOOK) or not is_met(sample, GLANCE) for sample in samples)


def weakest(refutation: Refutation, claims: Sequence[Relation], context: Context) -> Repair:
    """The weakest of the conditions that were tried; none if none of them will do."""

    def implies(premises: Repair, conclusions: Repair) -> bool:
        return all(prover.holds(conclusion, context.assuming(*premises), quick=True) for conclusion in conclusions)

    problem = refutation.witness.problem
    if len(problem.symbols) == len(problem.limited) == 1 or all(c.left.is_Atom and c.right.is_Atom for c in claims):
        return ()  # its one symbol tends to a limit already, or nothing is simpler than the claim itself
    best: Repair = ()
    with suppress(Undecided, InputError):  # a guess may be undefined, as where a side is 0
        for repair in _Search(claims, context).repairs(refutation):
            if not best or (implies(best, repair) and not implies(repair, best)):
                best = repair
    return _joined(needed(best, context)) if len(best) > 1 else best


def _joined(repair: Repair) -> Repair:
    """With `a <~ b` and `b <~ a` as one condition."""
    for first, second in combinations(repair, 2):
        if replace(first, op=first.mirrored().op) in (second, second.mirrored()) and first.op in ("<~", ">~"):
            return replace(first, op="~~"), *(other for other in repair if other not in (first, second))
    return repair


def _leaves_room(condition: Relation, context: Context) -> bool:
    """Whether the condition can be met, and not only with equality or by holding its symbols still."""
    if condition.op in ("<=", ">="):
        return is_met(context.assuming(replace(condition, op="<" if condition.op == "<=" else ">")), LOOK)
    if not condition.is_order or len(condition.symbols) == 1:
        return is_met(context, GLANCE)
    limits = (Relation(x, op, S.One) for x in sorted(condition.symbols, key=str) for op in _LIMITS)
    return any(is_met(context.assuming(limit), GLANCE) for limit in limits)


class _Search:
    """Each guess that fails leaves a witness, which rules out later guesses at almost no cost."""

    def __init__(self, claims: Sequence[Relation], context: Context) -> None:
        self._claims = claims
        self._context = context
        self._known: dict[Repair, Refutation] = {}
        self._searches = self._proofs = 0
        self._is_hard = any(map(_is_hard, claims))

    def repairs(self, refutation: Refutation) -> list[Repair]:
        self._known[()] = refutation
        given: Repair = ()
        while len(given) < MAX_CONDITIONS:
            last = self._known[given]
            options = [(*given, guess) for guess in guesses.balances(last.failed, last.witness)]
            if found := list(self._proved(options)):
                return found
            if not (partial := [option for option in options if option in self._known]):
                break
            given = partial[0]
        mentioned = frozenset().union(*(claim.symbols for claim in self._claims))
        symbols = [symbol for symbol in refutation.witness.problem.symbols if symbol in mentioned]
        simple = guesses.simple_conditions(refutation.failed, symbols, self._context.parameters)
        return next(([repair] for repair in self._proved((guess,) for guess in simple)), [])

    def _proved(self, options: Iterable[Repair]) -> Iterator[Repair]:
        for repair in options:
            if self._searches >= MAX_SEARCHES or self._proofs >= MAX_PROOFS:
                return
            narrowed = self._context.assuming(*repair)
            if repair[-1] in self._claims or any(all(map(r.witness.meets, repair)) for r in self._known.values()):
                continue
            self._searches += 1
            again = self._refute(narrowed, GLANCE)
            if not (again or _leaves_room(repair[-1], narrowed)):
                continue
            if again := again or (self._refute(narrowed, LOOK) if self._is_hard else None):
                self._known[repair] = again
                continue
            self._proofs += 1
            if all(argue(claim, narrowed, thorough=False) for claim in self._claims):
                yield repair

    def _refute(self, context: Context, rounds: int) -> Refutation | None:
        return next(filter(None, (refute(claim, context, rounds, self._claims) for claim in self._claims)), None)
