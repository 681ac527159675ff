"""The thresholds at which a relation flips.

An unknown that occurs once is isolated exactly. Otherwise each term of left/right is small on one side of its root,
and the prover certifies the truth of the relation in each gap between the thresholds that this suggests.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy
from sympy import Expr, Symbol

from boundcalc.calculus.algebra import expand, symbols
from boundcalc.calculus.balancing.envelopes import over
from boundcalc.calculus.balancing.evidence import is_certified, is_known, survives
from boundcalc.calculus.balancing.halflines import Region, half_lines, small_where, truth
from boundcalc.calculus.balancing.reading import Reader, split_exponential
from boundcalc.calculus.balancing.writing import written
from boundcalc.calculus.isolation import isolate
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.ranges import Range, put, sides, where_defined, without_totals
from boundcalc.calculus.regimes import by_regime, decide, merge
from boundcalc.calculus.simplification import shortest
from boundcalc.derivation import Context, Op, Regime, Relation, Sentence, Step
from boundcalc.errors import InputError, Undecided

_EXACT: dict[Op, Op] = {"<~": "<=", "<<": "<", "~~": "<=", "=": "<="}


def solve(relation: Relation, unknown: Symbol, context: Context) -> tuple[Regime, ...]:
    """The value is the largest threshold. A regime in which the relation never flips has a note and no value."""
    if relation.op == "!=":
        raise InputError("solve cannot take !=", hint="solve the equation instead")
    if not unknown.is_positive:
        raise InputError(f"{unknown} is declared real, but a threshold is sought among positive numbers")
    relation = relation.mirrored() if ">" in relation.op else relation

    def compute(regime: Context) -> Iterator[Regime]:
        closed = relation.map(lambda side: without_totals(side, [unknown], regime))
        blurred = relation.left.has(sympy.Sum, sympy.Integral) or relation.right.has(sympy.Sum, sympy.Integral)
        if blurred and not relation.is_order:
            closed = replace(closed, op="~~" if relation.op == "=" else "<~")
        yield _Question(closed, unknown, where_defined(regime, closed.left, closed.right), blurred).solved()

    return merge(by_regime(compute, context), context)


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

    @property
    def _outer(self) -> Context:
        return Range((self.x,), self.context).outer

    def solved(self) -> Regime:
        """An order relation that cannot be solved as such is read with the constant 1, and says so."""
        relation = self.relation
        if not relation.is_order:
            return self._exactly()
        both = (relation.left, relation.right)
        if self.blurred or any(
            side.is_Add or self.x not in symbols(self._exponent(side)) for side in both if side.has(self.x)
        ):
            try:
                return self._balanced(relation)
            except Undecided:
                if self.blurred or relation.op == "<<":
                    raise
        regime = self._exactly()
        return replace(regime, notes=(*regime.notes, ("with the hidden constant taken to be 1",)))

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
        return replace(regime, steps=(Step(("The relation says that",), (last.map(tidy),)), *regime.steps))

    def _isolated(self, bound: Relation) -> Regime:
        exact = tidy(bound.right)
        value = shortest(bound.right, self._outer)
        at_threshold = put(self._exact, {self.x: bound.right})
        if not survives(replace(at_threshold, op="="), self.context):
            raise Undecided("the threshold that was found fails a numerical check")
        step = Step(
            ("Undoing one operation after another, ", self._exact, " says that"), (replace(bound, right=exact),)
        )
        steps = (step, Step(("Up to constants,",), (Relation(exact, "~~", value),))) if exact != value else (step,)
        regime = self._reported([value], ["<" in bound.op, ">" in bound.op], steps)
        if self.relation.is_order or exact == value:
            return regime
        note = ("exactly, ", Relation(self.x, "=" if self.relation.op == "=" else bound.op, exact))
        return replace(regime, notes=(*regime.notes, note), extra={**regime.extra, "exact_value": exact})

    def _balanced(self, relation: Relation) -> Regime:
        left, right = sides(relation, [self.x], self.context)
        if not (left and right):
            left, right = sides(relation.map(expand), [self.x], self.context)
        if not (left and right):
            is_true = is_known(relation, self.context)
            if not (is_true or all(is_known(failure, self.context) for failure in relation.negations())):
                raise Undecided("the relation has no two sides to balance")
            return self._reported([], [is_true], ())
        reader = Reader([self.x], self.context)
        region = small_where(over(reader.read(left), reader.read(right)), self.x, self.context, relation.is_order)
        thresholds, truths = self._flips(region)
        gaps = [self._gap(low, high) for low, high in pairwise([None, *thresholds, None])]
        steps = (
            [
                Step(
                    (
                        "Balance the terms in pairs, putting each root back into the logarithms. This suggests that "
                        "the relation flips at ",
                        *_listed(self.x, thresholds),
                        ".",
                    )
                )
            ]
            if thresholds
            else []
        )
        for gap, is_true in zip(gaps, truths, strict=True):
            claim = self._certified(Relation(left, relation.op, right), is_true, self.context.assuming(*gap))
            where = tuple(part for bound in gap for part in (" and ", bound))[1:] or ("the assumptions hold",)
            steps.append(Step(("Where ", *where, ", the prover confirms that"), (claim,)))
        regime = self._reported(thresholds, truths, tuple(steps))
        if all(is_known(Relation(low, "<<", high), self._outer) for low, high in pairwise(thresholds)):
            return regime
        caveat = ("where two thresholds have the same order, constants decide whether it flips there",)
        return replace(regime, notes=(*regime.notes, caveat))

    def _flips(self, region: Region) -> tuple[list[Expr], list[bool]]:
        """The thresholds in rising order, and the truth of the relation around them."""
        places = {line: written(line.threshold, self._outer) for line in half_lines(region)}
        ordered: list[Expr] = []
        for place in dict.fromkeys(places.values()):
            later = (i for i, other in enumerate(ordered) if decide(Relation(place, "<~", other), self._outer))
            ordered.insert(next(later, len(ordered)), place)

        def is_true(gap: int) -> bool:
            return truth(region, lambda line: (ordered.index(places[line]) < gap) == line.is_above)

        truths = [is_true(gap) for gap in range(len(ordered) + 1)]
        flips = [i for i in range(len(ordered)) if truths[i] != truths[i + 1]]
        return [ordered[i] for i in flips], [truths[0], *(truths[i + 1] for i in flips)]

    def _gap(self, low: Expr | None, high: Expr | None) -> tuple[Relation, ...]:
        ends: tuple[tuple[Op, Expr | None], ...] = ((">>", low), ("<<", high))
        return tuple(Relation(self.x, op, end) for op, end in ends if end is not None)

    def _certified(self, relation: Relation, is_true: bool, context: Context) -> Relation:
        """What is proved on one side of a threshold."""
        ops: list[Op] = ["<", "<<"] if is_true else [">", ">>"]
        if relation.op == "<<":
            ops = ["<<", "<"] if is_true else [">~"]
        elif relation.op == "<~" and is_true:
            ops = ["<~"]
        elif relation.op == "<=" and is_true:
            ops[0] = "<="
        if not any(side.has(sympy.exp) for side in (relation.left, relation.right)) and relation.op != "<<":
            ops.reverse()
        for op in ops:
            claim = replace(relation, op=op)
            if (claim.is_order or not self.blurred) and is_certified(claim, context):
                return claim.map(tidy)
        raise Undecided("the threshold that balancing suggests could not be proved")

    def _reported(self, thresholds: Sequence[Expr], truths: Sequence[bool], steps: tuple[Step, ...]) -> Regime:
        x, is_equation = self.x, self.relation.op in ("=", "~~")
        if not thresholds:
            verdict = "the sides never cross" if is_equation else f"{'holds' if truths[0] else 'fails'} for every "
            return Regime(notes=((verdict,) if is_equation else (verdict, x),), steps=steps)
        if is_equation:
            notes: list[Sentence] = [("the sides meet at ", *_listed(x, thresholds))] if len(thresholds) > 1 else []
            return Regime(value=thresholds[-1], notes=tuple(notes), steps=steps, extra={"thresholds": list(thresholds)})
        above, below = (">>", "<<") if self.relation.op == "<<" else (">~", "<~")
        spans = [
            [Relation(x, op, end) for op, end in ((above, low), (below, high)) if end is not None]
            for (low, high), is_true in zip(pairwise([None, *thresholds, None]), truths, strict=True)
            if is_true
        ]
        note: list[str | Relation] = []
        for span in spans:
            note += [", and for " if note else "holds for ", *[p for bound in span for p in (" and ", bound)][1:]]
        extra = {"side": "above" if truths[-1] else "below", "thresholds": list(thresholds)}
        return Regime(value=thresholds[-1], notes=(tuple(note),), steps=steps, extra=extra)


def _listed(x: Symbol, thresholds: Sequence[Expr]) -> Sentence:
    return tuple(part for place in thresholds for part in (" and ", Relation(x, "~~", place)))[1:]
