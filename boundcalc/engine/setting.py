"""What is known about the symbols of a question: deciding conditions, and comparing bounds."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from sympy import Expr, S, Symbol

from boundcalc import prover
from boundcalc.calculus.algebra import collected, substitute, symbols
from boundcalc.calculus.crosscheck import proves
from boundcalc.derivation import Context, Relation
from boundcalc.engine.bounds import Bound, When, joined
from boundcalc.engine.formulas import calls_in
from boundcalc.engine.library.statements import UPPER, Side
from boundcalc.engine.ranges import Range, compare_numbers, simple
from boundcalc.kernel.domain import is_evidently_positive


@dataclass
class Setting:
    context: Context
    whole: frozenset[Symbol] = frozenset()
    constants_matter: bool = False  # only exact bounds count, and they are compared exactly
    dummies: set[Symbol] = field(default_factory=set)  # symbols that range over all values inside a rule
    _truths: dict[tuple[Relation, When], bool | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.context = replace(self.context, assumptions=tuple(a.map(collected) for a in self.context.assumptions))

    def under(self, when: When) -> Context:
        return self.context.assuming(*when)

    def holds(self, relation: Relation, when: When = ()) -> bool:
        evident = self._evident(relation, when)
        return proves(relation, self.under(when)) if evident is None else evident

    def truth(self, relation: Relation, when: When = ()) -> bool | None:
        """True or False where that is proved."""
        if (relation, when) not in self._truths:
            self._truths[relation, when] = self._truth(relation, when)
        return self._truths[relation, when]

    def _truth(self, relation: Relation, when: When) -> bool | None:
        if (evident := self._evident(relation, when)) is not None:
            return evident
        if relation.symbols & self.dummies or self._is_evidently_open(relation, when):
            return None
        context = self.under(when)
        if proves(relation, context):
            return True
        return False if any(proves(negation, context) for negation in relation.negations()) else None

    def _evident(self, relation: Relation, when: When) -> bool | None:
        """What takes no prover: numbers, constants, and a symbol against a number."""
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
        if self.context.is_constant(relation) and is_evidently_positive(left) and is_evidently_positive(right):
            return op not in ("<<", ">>")
        return None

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
            return [(*when, plain or condition)]
        if self.context.is_constant(condition):
            context = self.under(when)
        elif len(condition.symbols) == 1 and not condition.is_order and not condition.left.has(S.Exp1):
            # An exact condition on one symbol means the same whether that symbol moves or not.
            known = (a for a in self.under(when).assumptions if simple(a) and a.symbols == condition.symbols)
            context = Context(tuple(known), condition.symbols)
        else:
            return [(*when, condition)]
        found = [case.when for case in prover.cases(condition, context) if case.holds]
        cases = [joined(when, tuple(simple(c := part.map(collected)) or c for part in case)) for case in found]
        return [case for case in cases if self.is_possible(case)] if found else [(*when, condition)]

    def is_possible(self, when: When) -> bool:
        """False only if one condition is proved to fail, given those before it."""
        return all(self.truth(condition, when[:i]) is not False for i, condition in enumerate(when))

    def specialized(self, formula: Expr, when: When) -> Expr:
        """With the value of each symbol that an equation among the conditions fixes."""
        fixed = {c.left: c.right for c in when if c.op == "=" and c.left.is_Symbol and c.right.is_Number}
        return substitute(formula, fixed) if fixed.keys() & symbols(formula) else formula

    def is_as_good(self, a: Expr, b: Expr, side: Side, when: When, sign: str = "~") -> bool:
        """Whether `a` is as good a bound as `b`: in order (~), exactly (=), or better in order (<)."""
        a, b = self.specialized(a, when), self.specialized(b, when)
        if any(calls_in(a)) or any(calls_in(b)):
            return a == b and sign != "<"
        small, large = (a, b) if side == UPPER else (b, a)
        if sign == "=" or self.constants_matter:
            return self.holds(Relation(small, "<=", large), when)
        return self.holds(Relation(small, "<<" if sign == "<" else "<~", large), when)

    def supersedes(self, a: Bound, b: Bound) -> bool:
        """Whether `b` is of no use to whoever has `a`."""
        if not (a.assumes <= b.assumes and all(self.truth(condition, b.when) for condition in a.when)):
            return False
        if a.value == b.value:
            return a.is_exact >= b.is_exact
        if b.is_exact and not a.is_exact:
            return self.is_as_good(a.value, b.value, a.side, b.when, "<")
        if not self.is_as_good(a.value, b.value, a.side, b.when):
            return False
        return not b.is_exact or not self.is_as_good(b.value, a.value, a.side, b.when, "=")
