"""The thresholds at which a relation flips.

An unknown that occurs once is isolated exactly. Otherwise each term of left/right is small on one side of its root,
and the prover certifies the truth of the relation in each gap between the thresholds that this suggests.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import sympy
from sympy import Expr, Symbol

from boundcalc.calculus.algebra import collected, symbols
from boundcalc.calculus.balancing import narration
from boundcalc.calculus.balancing.envelopes import over
from boundcalc.calculus.balancing.halflines import Region, half_lines, small_where, truth
from boundcalc.calculus.balancing.isolation import isolate
from boundcalc.calculus.balancing.monomials import as_monomial
from boundcalc.calculus.balancing.narration import in_turn
from boundcalc.calculus.balancing.ranges import Range, domain, in_every_regime, put, sides, without_totals
from boundcalc.calculus.balancing.reading import Reader, split_exponential, with_signs_shown
from boundcalc.calculus.balancing.writing import written
from boundcalc.calculus.evidence.checks import is_certified, is_known, survives
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.regimes.splitting import decide
from boundcalc.calculus.signs import is_difference
from boundcalc.calculus.simplification import shortest, simplify
from boundcalc.derivation import Context, Op, Regime, Relation, Sentence, Step, listed
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import is_evidently_positive

_CONSTANT_ONE = ("with the hidden constant taken to be 1",)
_EXACT: dict[Op, Op] = {"<~": "<=", "~~": "<=", "=": "<="}


def solve(relation: Relation, unknown: Symbol, context: Context) -> tuple[Regime, ...]:
    """The value is the largest threshold. A regime in which the relation never flips has a note and no value."""
    if relation.op == "!=":
        raise InputError("solve cannot take !=", hint="solve the equation instead")
    if not unknown.is_positive:
        raise InputError(f"{unknown} is declared real, but a threshold is sought among positive numbers")
    relation = relation.mirrored() if ">" in relation.op else relation

    def compute(regime: Context) -> Iterator[Regime]:
        closed = relation.map(lambda side: without_totals(side, [unknown], regime))
        blurred = any(side.has(sympy.Sum, sympy.Integral) for side in (relation.left, relation.right))
        yield _Question(closed, unknown, regime, blurred).solved()

    return in_every_regime(compute, context, domain(relation.left, relation.right))


@dataclass(frozen=True)
class _Question:
    relation: Relation  # never with >
    x: Symbol
    context: Context
    blurred: bool  # the sides are known up to constants only

    @property
    def _exact(self) -> Relation:
        """Read with the constant 1. For an equation, the side on which the left is smaller."""
        return replace(self.relation, op=_EXACT.get(self.relation.op, self.relation.op))

    @cached_property
    def _outer(self) -> Context:
        return Range((self.x,), self.context).outer

    def solved(self) -> Regime:
        if self.blurred:
            return self._balanced(self.relation)
        try:
            return self._as_given()
        except Undecided:
            # Where leading terms cancel, as in x - log(1 + x), go by the order of each side.
            blunt = self.relation.map(lambda side: self._order_of(side) if is_difference(side) else side)
            if blunt == self.relation:
                raise
            return replace(self, relation=blunt, blurred=True).solved()

    def _order_of(self, side: Expr) -> Expr:
        regime, *others = simplify(side, self.context)
        return collected(shortest(side, self.context) if others else regime.value)

    def _as_given(self) -> Regime:
        """An order relation that cannot be solved as such is read with the constant 1, and says so."""
        relation = self.relation
        if not relation.is_order:
            return self._exactly()
        moving = [side for side in (relation.left, relation.right) if self.x in symbols(side)]
        is_steep = all(self.x in symbols(self._exponent(side)) for side in moving)
        if relation.op == "<<" or not is_steep:
            try:
                return self._balanced(relation)
            except Undecided:
                if relation.op == "<<":
                    raise
        regime = self._exactly()
        if is_steep and regime.value is None:  # as in exp(-x) >~ 1, where the constant makes the threshold
            with suppress(Undecided):
                return self._balanced(relation)
        return replace(regime, notes=(*regime.notes, _CONSTANT_ONE))

    def _exponent(self, side: Expr) -> Expr:
        return split_exponential(side, self.context)[1]

    def _exactly(self) -> Regime:
        last = isolate(self._exact, self.x, self.context)
        if isinstance(last, bool):
            return self._reported([], [last], ())
        if last.left == self.x and self.x not in symbols(last.right):
            return self._isolated(last)
        if ">" in last.op:
            last = last.mirrored()
        regime = self._balanced(last)
        if (last.left, last.right) == (self.relation.left, self.relation.right):
            return regime
        return replace(regime, steps=in_turn([Step(("The relation says that",), (last.map(tidy),))], regime.steps))

    def _isolated(self, bound: Relation) -> Regime:
        exact = tidy(bound.right)
        if is_evidently_positive(bound.right):
            value = written(as_monomial(bound.right, self.context), self._outer)
        else:
            value = shortest(bound.right, self._outer)
        at_threshold = put(self._exact, {self.x: bound.right})
        if not survives(replace(at_threshold, op="="), self.context):
            raise Undecided("the threshold that was found fails a numerical check")
        step = Step(
            ("Undoing one operation after another, ", self._exact.map(tidy), " says that"),
            (replace(bound, right=exact),),
        )
        steps = (step, Step(("Up to constants,",), (Relation(exact, "~~", value),))) if exact != value else (step,)
        regime = self._reported([value], ["<" in bound.op, ">" in bound.op], steps)
        if self.relation.is_order or exact == value:
            return regime
        note = ("exactly, ", Relation(self.x, "=" if self.relation.op == "=" else bound.op, exact))
        return replace(regime, notes=(*regime.notes, note), extra={**regime.extra, "exact_value": exact})

    def _balanced(self, relation: Relation) -> Regime:
        if relation.is_order or self.blurred:  # no term may change sides
            left, right = (with_signs_shown(side, [self.x], self.context) for side in (relation.left, relation.right))
        else:
            left, right = sides(relation, [self.x], self.context)
        if not (left and right):
            is_true = is_known(relation, self.context)
            if not (is_true or all(is_known(failure, self.context) for failure in relation.negations())):
                raise Undecided("the relation has no two sides to balance")
            return self._reported([], [is_true], ())
        reader = Reader([self.x], self.context)
        op: Op = "<<" if relation.op == "<<" else "<~" if relation.is_order else "<="
        region = small_where(over(reader.read(left), reader.read(right)), self.x, self.context, op)
        thresholds, truths = self._flips(region)
        gaps = [self._gap(low, high) for low, high in pairwise([None, *thresholds, None])]
        steps = [narration.thresholds(self.x, left, right, thresholds)]
        caveats = []
        for gap, is_true in zip(gaps, truths, strict=True):
            claim = self._certified(Relation(left, relation.op, right), is_true, self.context.assuming(*gap))
            steps.append(narration.gap(gap, claim))
            if relation.op == "<~" and not claim.is_order:
                caveats = [_CONSTANT_ONE]
        if not all(is_known(Relation(low, "<<", high), self._outer) for low, high in pairwise(thresholds)):
            caveats.append(("where two thresholds have the same order, constants decide whether it flips there",))
        regime = self._reported(thresholds, truths, in_turn(*steps))
        return replace(regime, notes=(*regime.notes, *caveats))

    def _flips(self, region: Region) -> tuple[list[Expr], list[bool]]:
        """The thresholds in rising order, and the truth of the relation around them."""
        places = {line: written(line.threshold, self._outer) for line in half_lines(region)}
        ordered: list[Expr] = []
        for place in dict.fromkeys(places.values()):
            later = (i for i, other in enumerate(ordered) if self._comes_first(place, other))
            ordered.insert(next(later, len(ordered)), place)

        def is_true(gap: int) -> bool:
            return truth(region, lambda line: (ordered.index(places[line]) < gap) == line.is_above)

        truths = [is_true(gap) for gap in range(len(ordered) + 1)]
        flips = [i for i in range(len(ordered)) if truths[i] != truths[i + 1]]
        return [ordered[i] for i in flips], [truths[0], *(truths[i + 1] for i in flips)]

    def _comes_first(self, a: Expr, b: Expr) -> bool:
        return not is_known(Relation(b, "<~", a), self._outer) and decide(Relation(a, "<~", b), self._outer)

    def _gap(self, low: Expr | None, high: Expr | None) -> tuple[Relation, ...]:
        ends: tuple[tuple[Op, Expr | None], ...] = ((">>", low), ("<<", high))
        return tuple(Relation(self.x, op, end) for op, end in ends if end is not None)

    def _certified(self, relation: Relation, is_true: bool, context: Context) -> Relation:
        """What is proved on one side of a threshold."""
        ops: list[Op] = ["<", "<<"] if is_true else [">", ">>"]
        if relation.op == "<<":
            ops = ["<<" if is_true else ">~"]
        elif relation.op == "<~" and is_true:
            ops = ["<~"]
        elif relation.op == "<=" and is_true:
            ops[0] = "<="
        if not any(side.has(sympy.exp) for side in (relation.left, relation.right)) and relation.op != "<<":
            ops.reverse()
        for op in ops:
            claim = replace(relation, op=op)
            if (claim.is_order or not self.blurred) and is_certified(claim, context):
                return claim
        raise Undecided("the threshold that balancing suggests could not be proved")

    def _reported(self, thresholds: Sequence[Expr], truths: Sequence[bool], steps: Sequence[Step]) -> Regime:
        x, is_equation = self.x, self.relation.op in ("=", "~~")
        if not thresholds:
            verdict = "the sides never cross" if is_equation else f"{'holds' if truths[0] else 'fails'} for every "
            return Regime(notes=((verdict,) if is_equation else (verdict, x),), steps=steps)
        if is_equation:
            notes: list[Sentence] = (
                [("the sides meet at ", *listed(Relation(x, "~~", t) for t in thresholds))]
                if len(thresholds) > 1
                else []
            )
            return Regime(value=thresholds[-1], notes=tuple(notes), steps=steps, extra={"thresholds": list(thresholds)})
        above: Op = ">>" if self.relation.op == "<<" else ">~"
        below: Op = "<<" if self.relation.op == "<<" else "<~"
        spans = [
            [Relation(x, op, end) for op, end in ((above, low), (below, high)) if end is not None]
            for (low, high), is_true in zip(pairwise([None, *thresholds, None]), truths, strict=True)
            if is_true
        ]
        note: list[str | Expr | Relation] = []
        for span in spans:
            note += [", and for " if note else "holds for ", *listed(span)]
        extra = {"side": "above" if truths[-1] else "below", "thresholds": list(thresholds)}
        return Regime(value=thresholds[-1], notes=(tuple(note),), steps=steps, extra=extra)
