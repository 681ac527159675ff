"""The range of the unknowns: the assumptions that mention them, and the places where the formula is defined."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, Integral, Max, Min, S, Sum, Symbol

from boundcalc.calculus.algebra import add, collected, extremum, factors, substitute, subtract, symbols
from boundcalc.calculus.balancing.envelopes import Envelope, image, leaves, over, reciprocal
from boundcalc.calculus.balancing.isolation import isolate
from boundcalc.calculus.balancing.monomials import Monomial, gate
from boundcalc.calculus.balancing.reading import Reader, with_signs_shown
from boundcalc.calculus.closure import close
from boundcalc.calculus.evidence.checks import is_known
from boundcalc.calculus.regimes.merging import merge
from boundcalc.calculus.regimes.splitting import Split, by_regime
from boundcalc.calculus.signs import signed_parts
from boundcalc.derivation import Context, Op, Regime, Relation
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import conditions
from boundcalc.prover import contradictory
from boundcalc.syntax import plain

_RELAXED: dict[Op, Op] = {"<": "<~", "<=": "<~", ">": ">~", ">=": ">~", "=": "~~"}
_STRICT: dict[Op, Op] = {"<": "<<", "<=": "<<", ">": ">>", ">=": ">>"}
_OPEN: dict[Op, Op] = {"<=": "<", ">=": ">"}


def relaxed(relation: Relation) -> Relation:
    """The same up to constants."""
    return replace(relation, op=_RELAXED.get(relation.op, relation.op))


def strict(relation: Relation) -> Relation:
    """With room for any constant: `<=` becomes `<<`."""
    return replace(relation, op=_STRICT.get(relation.op, relation.op))


def put(relation: Relation, values: Mapping[Expr, Expr]) -> Relation:
    return relation.map(lambda side: substitute(side, values))


def domain(*formulas: Expr) -> list[Relation]:
    return [condition.map(collected) for formula in formulas for condition in conditions(formula, assumed=True)]


def in_every_regime(
    compute: Callable[[Context], Iterable[Regime]], context: Context, needed: Iterable[Relation]
) -> tuple[Regime, ...]:
    """The merged results wherever the question is defined. A failure names the regime that it happened in."""
    defined = context.assuming(*needed)
    if defined != context and contradictory(defined):
        raise InputError("under these assumptions the formula is defined nowhere")

    def located(regime: Context) -> list[Regime]:
        try:
            return list(compute(regime))
        except Undecided as failure:
            if when := regime.assumptions[len(defined.assumptions) :]:
                raise Undecided(f"where {' and '.join(map(plain, when))}, {failure}") from None
            raise

    if not (regimes := by_regime(located, defined)):
        raise Undecided("no case meets the assumptions")
    return merge(regimes, defined)


def sides(relation: Relation, unknowns: Collection[Symbol], context: Context) -> tuple[Expr, Expr]:
    """Its two sides, with every negative term moved across if it is exact."""
    left, right = (with_signs_shown(collected(side), unknowns, context) for side in (relation.left, relation.right))
    if relation.is_order:
        return left, right
    return signed_parts(subtract(left, right))


def _at_boundary(formula: Expr, context: Context) -> Expr:
    """With the value of each parameter that an assumption such as w = 2 fixes."""
    formula = collected(formula)
    for given in context.assumptions:
        if given.op == "=" and context.is_constant(given):
            for side in (given, given.mirrored()):
                if side.left.is_Symbol and side.left not in symbols(side.right):
                    formula = substitute(formula, {side.left: collected(side.right)})
                    break
    return formula


def without_totals(formula: Expr, unknowns: Collection[Symbol], context: Context) -> Expr:
    """One closed form of the same order, valid wherever the unknowns are."""
    formula = _at_boundary(formula, context)
    if not formula.has(Sum, Integral):
        return formula
    regimes = close(formula, context)
    for condition in (condition for regime in regimes for condition in regime.when):
        if condition.symbols.isdisjoint(unknowns):
            raise Split([case] for case in (condition, *condition.negations()))
    values = [collected(regime.value) for regime in regimes]
    if any(value.has(S.Infinity) for value in values):
        raise Undecided("a sum or integral in the question diverges")
    for whole in (*values, extremum(Min, *values), add(*values)):
        if all(
            value == whole or is_known(Relation(value, "~~", whole), context.assuming(*regime.when))
            for value, regime in zip(values, regimes, strict=True)
        ):
            return whole
    raise Undecided("a sum or integral has no single closed form over the range of the unknowns")


@dataclass(frozen=True)
class Range:
    unknowns: tuple[Symbol, ...]
    context: Context

    @cached_property
    def constraints(self) -> tuple[Relation, ...]:
        """With the unknown alone on the left, where there is just one and it can be isolated."""
        given = (r for r in self.context.assumptions if r.op != "!=" and not r.symbols.isdisjoint(self.unknowns))
        whole = (Relation(x, ">=", S.One) for x in self.unknowns if x.is_integer)
        return tuple(dict.fromkeys((*(found for r in given for found in self._isolated(r)), *whole)))

    def _isolated(self, relation: Relation) -> Iterator[Relation]:
        x, *others = (x for x in self.unknowns if x in relation.symbols)
        relation = relation.map(collected)
        if not (others or relation.is_order):
            elsewhere = replace(self.context, assumptions=tuple(r for r in self.context.assumptions if r != relation))
            for context in (elsewhere, self.context):
                try:
                    found = isolate(relation, x, context)
                except Split:
                    continue
                if isinstance(found, bool):
                    return
                relation = found if found.left == x else relation
                break
        yield relation.mirrored() if relation.right == x else relation

    def is_end(self, constraint: Relation) -> bool:
        return constraint.left in self.unknowns and symbols(constraint.right).isdisjoint(self.unknowns)

    @cached_property
    def is_interval(self) -> bool:
        """Whether there is one real unknown, which takes every value between its bounds."""
        x, *others = self.unknowns
        if others or x.is_integer or not all(map(self.is_end, self.constraints)):
            return False
        between = self.outer.assuming(*self.constraints)
        return all(is_known(r, between) for r in self.context.assumptions if r.op == "!=" and x in r.symbols)

    @property
    def interior(self) -> Context:
        """Strictly between the bounds."""
        return self.outer.assuming(*(replace(c, op=_OPEN.get(c.op, c.op)) for c in self.constraints))

    def ends(self, x: Symbol, side: str) -> list[Relation]:
        """The bounds on x from below (">") or from above ("<")."""
        bounds = (c for c in self.constraints if c.left == x and self.is_end(c))
        return [c for c in bounds if side in c.op or c.op in ("=", "~~")]

    @cached_property
    def consequences(self) -> tuple[Relation, ...]:
        """What the bounds say of the other symbols: no lower one exceeds an upper one."""
        pairs = ((low, high) for x in self.unknowns for low in self.ends(x, ">") for high in self.ends(x, "<"))
        return tuple(
            Relation(low.right, "<~" if low.is_order or high.is_order else "<=", high.right)
            for low, high in pairs
            if low != high
        )

    @cached_property
    def outer(self) -> Context:
        """What is known of the other symbols. Formulas are shortened here, where no unknown can come back in."""
        known = (r for r in self.context.assumptions if r.symbols.isdisjoint(self.unknowns))
        return Context(tuple(dict.fromkeys((*known, *self.consequences))), self.context.parameters)

    def is_flat(self, constraint: Relation) -> bool:
        """Whether it is exact, and linear in the logs of the unknowns.

        A point that meets such constraints up to constants is within constants of one that meets them (Hoffman 1952).
        """
        parts = (*factors(constraint.left), *factors(constraint.right))
        moving = [(base, k) for base, k in parts if not (symbols(base) | symbols(k)).isdisjoint(self.unknowns)]
        powers = all(base.is_Symbol and self.context.is_constant(k) for base, k in moving)
        rounds = self.is_end(constraint) or not any(x.is_integer for x in self.unknowns)
        return powers and rounds and not constraint.is_order and not symbols(constraint.left).isdisjoint(self.unknowns)

    def gates(self) -> Iterator[Envelope]:
        """Envelopes that are infinite outside the range. Constraints that cannot be read are left out."""
        reader = Reader(self.unknowns, self.context)
        for constraint in self.constraints:
            left, right = (constraint.left, constraint.right)
            if not self.is_end(constraint):
                left, right = sides(constraint, self.unknowns, self.context)
            if not (left and right):
                continue
            try:
                ratio = over(reader.read(left), reader.read(right))
            except Undecided:
                continue
            if any(self._is_only_logs(leaf) for leaf in leaves(ratio)):
                continue
            if ">" not in constraint.op:
                yield image(ratio, gate)
            if "<" not in constraint.op:
                yield image(reciprocal(ratio), gate)

    def _is_only_logs(self, monomial: Monomial) -> bool:
        return bool(monomial.shapes("growth")) or any(
            monomial.has(x) and not (monomial.gated or monomial).degree(x) for x in self.unknowns
        )

    def clamped(self, x: Symbol, value: Expr) -> Expr:
        """The nearest value that meets the exact bounds on x."""
        for kind, side in ((Max, ">"), (Min, "<")):
            for end in self.ends(x, side):
                if not (end.is_order or is_known(put(end, {x: value}), self.context)):
                    value = extremum(kind, value, end.right)
        return value
