"""The conditions of regimes: their plainest form, and the union of two."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, S, log

from boundcalc.calculus.algebra import coefficient, collected, divide, factors, from_factors, negate, power, subtract
from boundcalc.calculus.evidence.checks import proves
from boundcalc.calculus.layout import tidy
from boundcalc.derivation import Context, Op, Relation
from boundcalc.kernel.domain import is_evidently_positive

When = tuple[Relation, ...]

# Each relation as the outcomes of a comparison that it allows.
_EXACT: dict[Op, str] = {"<": "<", "=": "=", ">": ">", "<=": "<=", ">=": "=>", "!=": "<>"}
_ORDER: dict[Op, str] = {"<<": "<", "~~": "=", ">>": ">", "<~": "<=", ">~": "=>"}


def plainest(relation: Relation, context: Context) -> Relation:
    """An equivalent relation: `1 <= r^(-1/beta)` becomes `r <= 1`."""
    relation = relation.map(collected)
    if relation.right == 0 and not relation.is_order:
        weight, rest = coefficient(relation.left)
        relation = Relation(rest, relation.op if weight > 0 else relation.mirrored().op, S.Zero) if weight else relation
        if rest.func is log:
            relation = Relation(rest.args[0], relation.op, S.One)
    if is_evidently_positive(relation.left) and is_evidently_positive(relation.right):
        weight, ratio = coefficient(divide(relation.left, relation.right))
        if len(found := factors(ratio)) == 1 and (base := found[0][0]).free_symbols:
            k = found[0][1]
            if (relation.is_order and context.is_constant(k)) or weight == 1 or k.is_Rational:
                bound = S.One if relation.is_order else power(weight, divide(S.NegativeOne, k))
                if is_evidently_positive(k) and (context.is_constant(k) or not relation.is_order):
                    relation = Relation(base, relation.op, bound)
                elif is_evidently_positive(negate(k)) and (context.is_constant(k) or not relation.is_order):
                    relation = Relation(base, relation.mirrored().op, bound)
        else:
            shared = from_factors(set(factors(relation.left)) & set(factors(relation.right)))
            relation = relation.map(lambda side: divide(side, shared))
    if relation.right.is_Symbol > relation.left.is_Symbol or not relation.left.free_symbols:
        relation = relation.mirrored()
    return relation.map(tidy)


def needed(when: When, context: Context) -> When:
    """Without the conditions that follow from the others."""
    pinned = {(c.left, c.right) for c in when if c.op == "<=" and replace(c, op=">=") in when}
    kept = list(
        dict.fromkeys(replace(c, op="=") if (c.left, c.right) in pinned and c.op in ("<=", ">=") else c for c in when)
    )
    for condition in tuple(kept):
        others = [other for other in kept if other != condition]
        if condition in context.assumptions or proves(condition, context.assuming(*others)):
            kept = others
    return tuple(kept)


def neighbours(first: When, second: When) -> Sequence[tuple[Relation, Relation, When]]:
    """Pairs of different conditions on the same comparison, each with the conditions that say 'one or the other'."""
    pairs = ((a, b, _either(a, b)) for a in first if a not in second for b in second if b not in first)
    return [(a, b, either) for a, b, either in pairs if either is not None]


def union(first: When, second: When, context: Context) -> When | None:
    """Conditions that hold just where `first` or `second` does, if there are any."""

    def implies(premises: When, conclusions: Sequence[Relation]) -> bool:
        return all(c in premises or proves(c, context.assuming(*premises)) for c in conclusions)

    for a, b, either in neighbours(first, second):
        rest_of_first, rest_of_second = [c for c in first if c != a], [c for c in second if c != b]
        if implies(second, rest_of_first) and implies(first, rest_of_second):
            return tuple(dict.fromkeys((*rest_of_first, *rest_of_second, *either)))
    return None


def _either(a: Relation, b: Relation) -> When | None:
    if a.is_order != b.is_order:
        return None
    outcomes = _ORDER if a.is_order else _EXACT
    for turned in (b, b.mirrored()):
        if _same_comparison(a, turned):
            allowed = {*outcomes[a.op], *outcomes[turned.op]}
            ops = [op for op, found in outcomes.items() if set(found) == allowed]
            return () if len(allowed) == 3 else (Relation(a.left, ops[0], a.right),) if ops else None
    return None


def _same_comparison(a: Relation, b: Relation) -> bool:
    def gap(relation: Relation) -> Expr:
        return (divide if relation.is_order else subtract)(collected(relation.left), collected(relation.right))

    return (a.left, a.right) == (b.left, b.right) or (0 not in (a.right, b.right) and gap(a) == gap(b))
