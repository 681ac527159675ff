"""Sentences about witnesses."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from boundcalc.derivation import Relation, Sentence, Step, listed
from boundcalc.errors import Undecided
from boundcalc.kernel.asymptotics.numbers import enclosure
from boundcalc.kernel.asymptotics.scale import UNIT
from boundcalc.kernel.asymptotics.series import Series
from boundcalc.kernel.scalars import ONE, Ratio
from boundcalc.prover.formulas import T, of_terms
from boundcalc.prover.witness import Witness

MAX_DIGITS = 400


def located(witness: Witness) -> Sentence:
    """The start of a sentence: "at x = 1, " or "along d = 1, n = t, as t grows, "."""
    values = witness.values
    if not values:
        return ()
    equations = listed((Relation(symbol, "=", value) for symbol, value in values.items()), ", ")
    if not any(value.has(T) for value in values.values()):
        return "at ", *equations, ", "
    whose = ("the ", T, " on the right") if any(symbol.name == "t" for symbol in values) else (T,)
    return "along ", *equations, ", as ", *whose, " grows" + " through the integers" * witness.rounds + ", "


def outcome(failed: Relation, witness: Witness) -> Sentence:
    """How the relation fails on the witness."""
    with suppress(Undecided):
        left, right = (witness.expansion(side, exact=not failed.is_order) for side in (failed.left, failed.right))
        if failed.is_order and left.size and right.size:
            ratio = left.size / right.size
            if ratio == UNIT:
                return ("the two sides have the same order",)
            return f"left/right {'grows' if ratio > UNIT else 'vanishes'} like ", of_terms([(ratio, ONE)])
        if failed.is_order:
            return ("the right side is 0" if left.size else "the left side is 0" if right.size else "both sides are 0",)
        if all(side.number is not None and _is_short(side) for side in (left, right)):
            return "the left side is ", *_value(left), " and the right side is ", *_value(right)
    return (failed.negations()[0],)


def _is_short(value: Series) -> bool:
    return all(len(str(weight)) <= MAX_DIGITS for _, weight in value.terms)


def _value(constant: Series) -> Sentence:
    if type(constant.number) is Ratio:
        return of_terms(constant.terms), f" (about {float(enclosure(constant.number)):.6g})"
    return (of_terms(constant.terms),)


def evidence(failed: Relation, assumptions: Sequence[Relation], witness: Witness) -> Iterator[Step]:
    """The leading terms that show the assumptions to hold and the relation to fail."""

    def leading(relation: Relation) -> tuple[Relation, ...]:
        shown = []
        for formula in (relation.left, relation.right):
            with suppress(Undecided):
                value = witness.expansion(formula, exact=True)
                is_telling = formula.free_symbols and not formula.is_Symbol and (relation.is_order or not value.error)
                if is_telling and _is_short(value):
                    terms = value.terms if not value.error else [(value.terms[0][0], ONE)]
                    shown.append(Relation(formula, "~~" if value.error else "=", of_terms(terms)))
        return tuple(shown)

    values = tuple(Relation(symbol, "=", value) for symbol, value in witness.values.items())
    if values:
        yield Step(("Take",), values)
    for assumption in assumptions:
        yield Step(("The assumption ", assumption, " is met."), leading(assumption))
    yield Step(("But ", failed, " fails: ", *outcome(failed, witness), "."), leading(failed))
