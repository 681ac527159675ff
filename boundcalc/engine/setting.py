"""What is known about the symbols of a question: deciding conditions, and splitting on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from sympy import Expr, S, Symbol

from boundcalc import deadline, prover
from boundcalc.calculus.algebra import coefficient, collected, divide, factors, multiply, power, substitute, symbols
from boundcalc.calculus.evidence.checks import plausible
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.simplification import shortest
from boundcalc.derivation import Context, Relation
from boundcalc.engine.bounds import When, joined
from boundcalc.engine.ranges import Range, compare_numbers, compare_powers, simple
from boundcalc.errors import OutOfTime
from boundcalc.kernel.domain import is_evidently_positive

T = TypeVar("T")

_SHARE_OF_TIME = 1 / 3  # of what is left


@dataclass
class Setting:
    context: Context
    whole: frozenset[Symbol] = frozenset()
    constants_matter: bool = False  # only exact bounds count, and they are compared exactly
    dummies: set[Symbol] = field(default_factory=set)  # symbols that range over all values inside a rule
    ran_out_of_time: bool = False
    _proved: dict[tuple[Relation, When, bool], bool] = field(default_factory=dict)
    _truths: dict[tuple[Relation, When], bool | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.context = replace(self.context, assumptions=tuple(a.map(collected) for a in self.context.assumptions))

    def under(self, when: When) -> Context:
        return self.context.assuming(*when)

    def holds(self, relation: Relation, when: When = (), quick: bool = False) -> bool:
        if (evident := self._evident(relation, when)) is not None:
            return evident
        if (relation, when, quick) not in self._proved:
            context = self.under(when)
            found = self.in_time(lambda: plausible(relation, context) and prover.holds(relation, context, quick), False)
            self._proved[relation, when, quick] = found
        return self._proved[relation, when, quick]

    def shortened(self, formula: Expr, when: When) -> Expr:
        """Of the same order, and laid out for reading."""
        if formula.is_Symbol:
            return formula
        return self.in_time(lambda: shortest(formula, self.under(when), quick=True), tidy(formula))

    def in_time(self, work: Callable[[], T], otherwise: T) -> T:
        """One hard side question must not cost the whole answer."""
        try:
            with deadline.limit(deadline.remaining() * _SHARE_OF_TIME):
                return work()
        except OutOfTime:
            deadline.check()
            self.ran_out_of_time = True
            return otherwise

    def truth(self, relation: Relation, when: When = ()) -> bool | None:
        """True or False where that is proved."""
        if (relation, when) not in self._truths:
            self._truths[relation, when] = self._truth(relation, when)
        return self._truths[relation, when]

    def _truth(self, relation: Relation, when: When) -> bool | None:
        if (evident := self._evident(relation, when)) is not None:
            return evident
        unconstrained = relation.symbols & self.dummies.difference(*(condition.symbols for condition in when))
        if unconstrained or self._is_evidently_open(relation, when):
            return None
        if self.holds(relation, when):
            return True
        negations = [replace(relation, op=op) for op in ("<", ">")] if relation.op == "=" else relation.negations()
        return False if any(self.holds(negation, when, quick=True) for negation in negations) else None

    def _evident(self, relation: Relation, when: When) -> bool | None:
        """What takes no prover: numbers, powers of a growing symbol, and a symbol against a number."""
        left, op, right = relation.left, relation.op, relation.right
        if left == right:
            return op in ("=", "<=", ">=", "~~", "<~", ">~")
        if (verdict := compare_numbers(relation)) is not None:
            return verdict
        assumed = (*self.context.assumptions, *when)
        if relation in assumed or relation.mirrored() in assumed:
            return True
        if any(negation in assumed or negation.mirrored() in assumed for negation in relation.negations()):
            return False
        if not relation.is_order:
            plain = simple(relation)
            return self._range(plain.left, when).decides(plain) if plain else None
        if not (is_evidently_positive(left) and is_evidently_positive(right)):
            return None
        moving = [
            (b, k) for b, k in factors(divide(left, right)) if not symbols(b) | symbols(k) <= self.context.parameters
        ]
        return compare_powers(moving, op, assumed)

    def _range(self, symbol: Symbol, when: When) -> Range:
        return Range.of(symbol, (*self.context.assumptions, *when), symbol in self.whole)

    def _is_evidently_open(self, relation: Relation, when: When) -> bool:
        """Whether it compares with a number a symbol of which nothing is known but its range."""
        plain = simple(relation)
        assumed = (*self.context.assumptions, *when)
        return plain is not None and all(simple(a) for a in assumed if plain.left in a.symbols)

    def admitting(self, conditions: Iterable[Relation], when: When = ()) -> list[When] | Relation:
        """The cases in which the conditions hold as well as `when`; or one of them that fails."""
        alternatives = [when]
        for condition in conditions:
            alternatives = [case for known in alternatives for case in self._cases(condition, known)]
            if not alternatives:
                return condition
        return alternatives

    def _cases(self, condition: Relation, when: When) -> list[When]:
        if (verdict := self.truth(condition, when)) is not None:
            return [when] if verdict else []
        if (plain := simple(condition)) or condition.symbols & self.dummies:
            return [(*when, self._as_point(plain or condition, when))]
        if self.context.is_constant(condition) and not condition.is_order:
            context = self.under(when)
        elif len(condition.symbols) == 1 and not condition.is_order and not condition.left.has(S.Exp1):
            # An exact condition on one symbol means the same whether that symbol moves or not.
            known = (a for a in self.under(when).assumptions if simple(a) and a.symbols == condition.symbols)
            context = Context(tuple(known), condition.symbols)
        else:
            return [(*when, self._plain_order(condition, when) if condition.is_order else condition)]
        found = [case.when for case in prover.cases(condition, context) if case.holds]
        cases = [joined(when, tuple(simple(c := part.map(collected)) or c for part in case)) for case in found]
        return [case for case in cases if self.is_possible(case)] if found else [(*when, condition)]

    def _plain_order(self, condition: Relation, when: When) -> Relation:
        """`n >~ (R^2*n)^(1/3)` becomes `R <~ n`."""
        context = self.under(when)
        ratio = divide(*(collected(self.shortened(side, when)) for side in (condition.left, condition.right)))
        found = sorted(factors(coefficient(ratio)[1]), key=lambda factor: str(factor[0]) != "n")
        signs = [self._sign(k, when) for _, k in found]
        if not found or 0 in signs or not all(context.is_constant(k) for _, k in found):
            return condition
        unit = multiply(S(signs[0]), found[0][1])
        above, below = (
            multiply(
                *(
                    power(b, divide(multiply(S(s), k), unit))
                    for (b, k), s in zip(found, signs, strict=True)
                    if s == wanted
                )
            )
            for wanted in (1, -1)
        )
        plain = Relation(above, condition.op, below)
        return plain.mirrored() if signs[0] == 1 and below != 1 else plain

    def _sign(self, formula: Expr, when: When) -> int:
        """0 unless it is proved positive or negative."""
        if self.holds(Relation(formula, ">", S.Zero), when):
            return 1
        return -int(self.holds(Relation(formula, "<", S.Zero), when))

    def cases_of(self, condition: Relation, when: When) -> list[When]:
        """The condition and its negations, as far as they can hold."""
        if condition.op in ("=", "!="):
            options = [Relation(condition.left, op, condition.right) for op in ("<", "=", ">")]
        else:
            options = sorted((condition, *condition.negations()), key=lambda option: option.op[0] == ">")
        return [(self._as_point(option, when),) for option in options if self.truth(option, when) is not False]

    def _as_point(self, condition: Relation, when: When) -> Relation:
        """`p <= 1` is `p = 1` where p >= 1."""
        point = replace(condition, op="=")
        return point if simple(condition) and self._evident(point, (*when, condition)) else condition

    def outside(self, cells: list[When], region: When) -> list[When]:
        """What is left of the cells without the region."""
        found = []
        for cell in cells:
            if any(self.truth(condition, cell) is False for condition in region):
                found.append(cell)
                continue
            for condition in region:
                options = (joined(cell, case) for case in self.cases_of(condition, cell))
                found += [option for option in options if not self.truth(condition, option)]
                cell = joined(cell, (condition,))
        return found

    def is_possible(self, when: When) -> bool:
        """False only if one condition is proved to fail, given those before it."""
        return all(self.truth(condition, when[:i]) is not False for i, condition in enumerate(when))

    def specialized(self, formula: Expr, when: When) -> Expr:
        """With the value of each symbol that an equation among the conditions fixes."""
        fixed = {
            c.left: c.right
            for c in (*self.context.assumptions, *when)
            if c.op == "=" and c.left.is_Symbol and c.right.is_Number
        }
        return substitute(formula, fixed) if fixed.keys() & symbols(formula) else formula
