"""Further assumptions under which a false claim is proved. Guesses are cheap; only proved ones are offered."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

from sympy import Expr, S, binomial, exp, factorial

from boundcalc import prover
from boundcalc.calculus.regimes.conditions import needed
from boundcalc.claims import guesses, totals
from boundcalc.claims.argument import argue
from boundcalc.claims.refutation import GLANCE, LOOK, Refutation, refute
from boundcalc.derivation import Context, Op, Relation
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.asymptotics.leading import CARES
from boundcalc.kernel.asymptotics.numbers import signs_in
from boundcalc.kernel.asymptotics.path import Graph, Path
from boundcalc.kernel.asymptotics.series import constant
from boundcalc.kernel.order.claim import premises
from boundcalc.kernel.region import Region
from boundcalc.kernel.translate import to_term
from boundcalc.prover.exact import Neighbours, is_evident
from boundcalc.prover.witness import Witness, is_met

MAX_CONDITIONS = 3
MAX_SEARCHES = 14
MAX_PROOFS = 4
LARGE_CLAIM = 60  # subformulas

_SAMPLES: tuple[tuple[Op, Expr], ...] = (
    ("<", S.One / 4),
    ("=", S.One),
    ("=", S(3) / 2),
    ("=", S(2)),
    ("=", S(3)),
    (">", S(9)),
)
_LIMITS: tuple[Op, ...] = (">>", "<<")
_STRICT: dict[Op, Op] = {"<=": "<", ">=": ">"}

Repair = tuple[Relation, ...]


def mends(repair: Repair, claims: Sequence[Relation], context: Context) -> bool:
    """Whether something meets the repair, and the claims are proved under it."""
    narrowed = context.assuming(*repair)
    return is_met(narrowed) and all(argue(claim, narrowed, thorough=False) for claim in claims)


def parameter_ranges(
    failed: Relation, claims: Sequence[Relation], context: Context, witness: Witness | None = None
) -> list[Repair]:
    """The values of the parameters for which the claims are proved as they stand."""
    if not (context.parameters and failed.is_order) or (witness and _serves_throughout(witness, failed, context)):
        return []
    if _is_hard(failed) and _fails_throughout(failed, context):
        return []
    found = []
    with suppress(Undecided):
        for case in totals.cases(failed, context):
            for stronger in case.claim.stronger or ():
                found += [case.claim.when + c.when for c in prover.cases(stronger, case.to_prove) if c.holds]
    ranges = [when for when in found if when and all(map(context.is_constant, when))]
    unproved = [claim for claim in claims if claim != failed or totals.has_totals(claim, *context.assumptions)]
    return [needed(when, context) if len(when) > 1 else when for when in ranges if mends(when, unproved, context)]


def _is_hard(claim: Relation) -> bool:
    """Whether a short search for a witness is likely to cost less than a failed proof."""
    is_large = len(claim.parts) > LARGE_CLAIM
    return is_large or any(side.has(exp, factorial, binomial) for side in (claim.left, claim.right))


def _serves_throughout(witness: Witness, claim: Relation, context: Context) -> bool:
    """Whether the path of its variables refutes the claim whatever the parameters are."""
    graph = Graph({}, ())
    with suppress(Undecided), signs_in(Region(premises(context).conditions, thorough=False)):
        links = graph.links(claim)
        given = [link for r in context.assumptions if not context.is_constant(r) for link in graph.links(r)]
        values = {
            node: constant(to_term(s, context.parameters).offset)
            if s in context.parameters
            else witness.expansion(s, exact=True)
            for node, s in graph.symbols.items()
        }
        path = Path(values, CARES[:1])
        return not all(map(path.decide, links)) and all(map(path.decide, given))
    return False


def _fails_throughout(claim: Relation, context: Context) -> bool:
    """Whether it is refuted for small, middling and large values of each parameter, so that no more need be tried."""
    samples = (context.assuming(Relation(p, op, value)) for p in context.parameters for op, value in _SAMPLES)
    return all(refute(claim, sample, LOOK) or not is_met(sample, GLANCE) for sample in samples)


def weakest(refutation: Refutation, claims: Sequence[Relation], context: Context) -> Repair:
    """The weakest of the conditions that were tried; none if none of them will do."""
    problem = refutation.witness.problem
    if len(problem.symbols) == len(problem.limited) == 1 or all(c.left.is_Atom and c.right.is_Atom for c in claims):
        return ()  # its one symbol tends to a limit already, or nothing is simpler than the claim itself
    if any(all(is_evident(denial, context) for denial in claim.negations()) for claim in claims):
        return ()
    best: Repair = ()
    search = _Search(claims, context, refutation)
    with suppress(Undecided, InputError):  # a guess may be undefined, as where a side is 0
        best = search.balanced() or search.simple()
    return _joined(needed(best, context)) if len(best) > 1 else best


def _joined(repair: Repair) -> Repair:
    """With `a <~ b` and `b <~ a` as one condition."""
    for first, second in combinations(repair, 2):
        if replace(first, op=first.mirrored().op) in (second, second.mirrored()) and first.op in ("<~", ">~"):
            return replace(first, op="~~"), *(other for other in repair if other not in (first, second))
    return repair


def _leaves_room(condition: Relation, context: Context, hint: Witness) -> bool:
    """Whether the condition can be met, and not only with equality or by holding its symbols still."""
    if not condition.is_order:
        strict = replace(condition, op=_STRICT.get(condition.op, condition.op))
        if is_evident(strict.negations()[0], context):
            return False
        inside = context.assuming(condition, strict)
        if is_met(inside, GLANCE):
            return True
        return strict != condition and not prover.certify(None, inside, quick=True) and is_met(inside, LOOK)
    narrowed = context.assuming(condition)
    if len(condition.symbols) == 1:
        return is_met(narrowed, GLANCE)
    variables = sorted(condition.symbols - context.parameters, key=str)
    limits = [Relation(x, op, S.One) for x in variables for op in _LIMITS]
    limits.sort(key=lambda limit: (limit not in context.assumptions, not hint.meets(limit)))
    return any(is_met(narrowed.assuming(limit), GLANCE) for limit in limits)


class _Search:
    """Each guess that fails leaves a witness, which rules out later guesses at almost no cost."""

    def __init__(self, claims: Sequence[Relation], context: Context, refutation: Refutation) -> None:
        self._claims = claims
        self._context = context
        self._known: dict[Repair, Refutation] = {(): refutation}
        self._neighbours: dict[Repair, Neighbours] = {}
        self._unsettled: set[Repair] = set()  # a proof was sought, and no witness is known
        self._searches = 0
        relations = (*claims, *context.assumptions)
        self._is_pointwise = not (any(relation.is_order for relation in relations) or totals.has_totals(*relations))
        self._is_hard = any(map(_is_hard, claims)) and not self._is_pointwise

    def balanced(self) -> Repair:
        """Hold down the offending term, and then any that takes its place."""
        given: Repair = ()
        while len(given) < MAX_CONDITIONS:
            last = self._known[given]
            options = [(*given, guess) for guess in guesses.balances(last.failed, last.witness, self._context)]
            best: Repair = ()
            for option in options:
                if (not best or self._is_weaker(option, best)) and self._is_open(option):
                    if self._proves(option):  # as most of these do, so a witness is sought only afterwards
                        best = option
                    elif not best:
                        self._refutes(option)
            if best or not (partial := [option for option in options if option in self._known]):
                return best
            given = partial[0]
        return ()

    def simple(self) -> Repair:
        """The first plain comparison that will do. Most will not, so a witness is sought before a proof."""
        refutation = self._known[()]
        mentioned = frozenset().union(*(claim.symbols for claim in self._claims))
        symbols = [symbol for symbol in refutation.witness.problem.symbols if symbol in mentioned]
        for guess in guesses.simple_conditions(refutation.failed, symbols, self._context.parameters):
            if self._is_open(repair := (guess,)) and not self._refutes(repair) and self._proves(repair):
                return repair
            if self._is_spent:
                break
        return ()

    @property
    def _is_spent(self) -> bool:
        return self._searches >= MAX_SEARCHES or len(self._unsettled) >= MAX_PROOFS

    def _is_weaker(self, repair: Repair, other: Repair) -> bool:
        def implies(assumed: Repair, conclusions: Repair) -> bool:
            return all(prover.holds(c, self._context.assuming(*assumed), quick=True) for c in conclusions)

        return implies(other, repair) and not implies(repair, other)

    def _is_open(self, repair: Repair) -> bool:
        """Whether it is new, can be met, and is not met by a known witness."""
        *given, last = repair
        if self._is_spent or last in self._claims or any(self._rules_out(failed, repair) for failed in self._known):
            return False
        self._searches += 1
        return _leaves_room(last, self._context.assuming(*given), self._known[()].witness)

    def _rules_out(self, failed: Repair, repair: Repair) -> bool:
        """Whether the witness against one guess serves against another."""
        found = self._known[failed]
        if not (self._is_pointwise and all(value.is_Rational for value in found.witness.values.values())):
            return all(map(found.witness.meets, repair))
        if failed not in self._neighbours:
            self._neighbours[failed] = Neighbours(found.witness.values, found.failed, self._context)
        return self._neighbours[failed].meet(repair)

    def _proves(self, repair: Repair) -> bool:
        self._unsettled.add(repair)
        return all(argue(claim, self._context.assuming(*repair), thorough=False) for claim in self._claims)

    def _refutes(self, repair: Repair) -> bool:
        narrowed = self._context.assuming(*repair)
        for rounds, claim in product((GLANCE, LOOK) if self._is_hard else (GLANCE,), self._claims):
            if found := refute(claim, narrowed, rounds, self._claims):
                self._known[repair] = found
                self._unsettled.discard(repair)
                return True
        return False
