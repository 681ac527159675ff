"""Conditions that might repair a false claim."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations, product
from math import gcd, lcm

import sympy
from sympy import Expr, Max, Min, Rational, S, Symbol

from boundcalc.calculus import algebra
from boundcalc.calculus.layout import tidy
from boundcalc.claims import totals
from boundcalc.derivation import Context, Op, Relation
from boundcalc.kernel.asymptotics.scale import UNIT, Scale
from boundcalc.kernel.domain import is_evidently_positive
from boundcalc.kernel.exact import forms
from boundcalc.kernel.translate import from_term
from boundcalc.prover.exact import gaps
from boundcalc.prover.witness import Witness

MAX_PIECES = 4
MAX_GAP_TERMS = 5
MAX_PAIRED_SYMBOLS = 4


def balances(failed: Relation, witness: Witness, context: Context) -> list[Relation]:
    """Conditions that hold the offending term of the claim down to one of its rivals."""
    if failed.op in ("=", "!=") or failed == totals.FALSE:
        return []
    claim = failed.mirrored() if failed.op[0] == ">" else failed
    if not claim.is_order:
        return list(islice(_shorter(_by_gap(claim, context), failed), 1))
    small, large = algebra.collected(claim.left), algebra.collected(claim.right)
    if claim.op == "~~" and _size(small, witness) < _size(large, witness):
        small, large = large, small
    pairs = islice(product(_pieces(small, True, witness), _pieces(large, False, witness)), MAX_PIECES)
    found = (c for a, b in pairs for c in _comparisons(algebra.divide(a, b), "<<" if claim.op == "<<" else "<~"))
    return sorted(_shorter(dict.fromkeys(found), failed), key=_weight)


def _shorter(conditions: Iterable[Relation], claim: Relation) -> Iterator[Relation]:
    return (c for c in conditions if c.symbols and _weight(c) < _weight(claim) and not totals.has_totals(c))


def _weight(relation: Relation) -> int:
    return sum(algebra.nodes(algebra.collected(side)) for side in (relation.left, relation.right))


def _size(formula: Expr, witness: Witness) -> Scale:
    return witness.expansion(formula).size or UNIT


def _pieces(formula: Expr, upper: bool, witness: Witness) -> list[Expr]:
    """Products that bound the formula: each one that will do, or where all are needed, the one that prevails."""
    if formula.is_Mul:
        choices = product(*(_pieces(factor, upper, witness) for factor in formula.args))
        return [algebra.multiply(*choice) for choice in islice(choices, MAX_PIECES)]
    if formula.is_Pow and is_evidently_positive(formula.exp) != is_evidently_positive(algebra.negate(formula.exp)):
        bases = _pieces(formula.base, upper == is_evidently_positive(formula.exp), witness)
        return [algebra.power(base, formula.exp) for base in bases]
    if formula.func in (Max, Min) or (formula.is_Add and all(witness.expansion(a).sign >= 0 for a in formula.args)):
        largest = formula.func is not Min
        ranked = sorted(formula.args, key=lambda arg: _size(arg, witness), reverse=largest)
        return [piece for arg in ranked[: 1 if upper == largest else None] for piece in _pieces(arg, upper, witness)]
    if formula.func is sympy.log:
        return _log_pieces(formula, upper, witness)
    return [formula]


def _log_pieces(formula: Expr, upper: bool, witness: Witness) -> list[Expr]:
    """log(1 + x) is about x when that is small, and the log of a product is a sum of logs."""
    argument = formula.args[0]
    if argument.is_Add and S.One in argument.args:
        rest = algebra.subtract(argument, S.One)
        return [rest] if _size(rest, witness) < UNIT else [algebra.log(rest), S.One]
    parts = [
        algebra.power(base, k / abs(k)) for base, k in algebra.factors(argument) if k.is_Rational and base.free_symbols
    ]
    logs = [algebra.log(part) for part in parts if witness.meets(Relation(part, ">", S.One))]
    if len(parts) < 2 or not logs:
        return [formula]
    return [max(logs, key=lambda log: _size(log, witness))] if upper else [*logs, formula]


def _comparisons(ratio: Expr, op: Op) -> Iterator[Relation]:
    """Plain ways to ask for `ratio op 1`, with no fractions or roots where they can be cleared."""
    found = {base: k for base, k in algebra.factors(ratio) if base.free_symbols or k.free_symbols}
    exponent = found.pop(sympy.E, None)
    if not all(map(_is_plain, found)):
        return
    if exponent is not None:
        room = algebra.negate(exponent)
        if not found:
            yield _oriented(Relation(exponent, "<~", S.One))
        elif is_evidently_positive(room):
            yield Relation(room, ">=" if op == "<~" else ">>", algebra.log(algebra.from_factors(found.items()))).map(
                tidy
            )
        return
    unit = next((size for k in found.values() for size in (k, algebra.negate(k)) if is_evidently_positive(size)), S.One)
    scaled = {base: algebra.exponent(algebra.divide(k, unit)) for base, k in found.items()}
    if found and all(k.is_Rational for k in scaled.values()):
        step = Rational(gcd(*(k.p for k in scaled.values())), lcm(*(k.q for k in scaled.values())))
        found = {base: k / step for base, k in scaled.items()}
    below = {base: algebra.negate(k) for base, k in found.items() if is_evidently_positive(algebra.negate(k))}
    above = {base: k for base, k in found.items() if base not in below}
    yield _oriented(Relation(algebra.from_factors(above.items()), op, algebra.from_factors(below.items())))


def _is_plain(base: Expr) -> bool:
    """A symbol, its reciprocal, or a log of such a thing."""
    return bool(base.is_Atom or ((base.func is sympy.log or base.is_Pow) and all(map(_is_plain, base.args))))


def _oriented(relation: Relation) -> Relation:
    """With a lone symbol on the left, and n on the right if there is the choice."""

    def rank(side: Expr) -> tuple[bool, bool, bool]:
        return bool(side.free_symbols), side.is_Symbol, not (side.is_Symbol and side.name == "n")

    return (relation.mirrored() if rank(relation.right) > rank(relation.left) else relation).map(tidy)


def _by_gap(claim: Relation, context: Context) -> Iterator[Relation]:
    """For an exact claim: that the gap between its sides, less its factors of known sign, has the right sign."""
    for place, gap in enumerate(gaps(claim, context)):
        if len(gap.items) == 2 and all(atom.kind in ("symbol", "log") for atom in forms.atoms(gap)):
            yield from _sign_condition([algebra.collected(from_term(part)) for part in gap.summands], claim.op)
        if not place and len(gap.items) <= MAX_GAP_TERMS:  # as the user wrote it, with logarithms left whole
            written = algebra.subtract(algebra.collected(claim.right), algebra.collected(claim.left))
            yield from _sign_condition(_without_common_factors(written), claim.op)


def _without_common_factors(formula: Expr) -> list[Expr]:
    terms = algebra.terms(algebra.expand(formula))
    powers = [dict(algebra.factors(algebra.coefficient(term)[1])) for term in terms]
    bases = dict.fromkeys(base for own in powers for base in own if is_evidently_positive(base))
    exponents = {base: [own.get(base, S.Zero) for own in powers] for base in bases}
    common = algebra.from_factors((b, min(ks)) for b, ks in exponents.items() if all(k.is_Rational for k in ks))
    return [algebra.divide(term, common) for term in terms]


def _sign_condition(terms: Sequence[Expr], op: Op) -> Iterator[Relation]:
    """That `0 op` their sum, written without minus signs."""
    below = [algebra.negate(term) for term in terms if algebra.coefficient(term)[0] < 0]
    above = [term for term in terms if algebra.coefficient(term)[0] > 0]
    factors = [factor for term in terms for factor in algebra.factors(term)]
    if not (below and above and all(_is_plain(base) and k.is_Rational for base, k in factors)):
        return
    if len(terms) == 2:  # roots can be cleared, and a lone symbol set free
        degree = S(lcm(*(k.q for _, k in factors)))
        sides = [algebra.power(side, degree) for side in (*below, *above)]
        weight = next((algebra.coefficient(a)[0] for a, b in permutations(sides) if b.is_number), S.One)
        below, above = ([algebra.divide(side, weight)] for side in sides)
    yield _oriented(Relation(algebra.add(*below), op, algebra.add(*above)))


def simple_conditions(failed: Relation, symbols: Sequence[Symbol], parameters: frozenset[Symbol]) -> Iterator[Relation]:
    """Comparisons of a symbol with a number or with another symbol, the weaker ones first."""
    pairs = list(permutations(symbols, 2)) if len(symbols) <= MAX_PAIRED_SYMBOLS else []
    pairs = [(x, y) for x, y in pairs if (x in parameters) == (y in parameters)]
    moving = [x for x in symbols if failed.is_order and x not in parameters]
    moving_pairs = [(x, y) for x, y in pairs if x in moving]
    written = sorted({abs(number) for side in (failed.left, failed.right) for number in side.atoms(Rational) if number})
    yield from (Relation(x, ">=", S.Zero) for x in symbols if not x.is_nonnegative)
    yield from (c for x in symbols if x not in moving for c in _thresholds(x, written[:MAX_PIECES] * (x in parameters)))
    yield from (_oriented(Relation(x, "<~", y)) for x, y in moving_pairs)
    yield from (Relation(x, "<=", y) for x, y in pairs)
    yield from (Relation(x, "<", y) for x, y in pairs if x not in moving)
    yield from (Relation(y, ">=", algebra.multiply(S(2), x)) for x, y in pairs)
    yield from (Relation(x, "<~", algebra.power(y, S.Half)) for x, y in moving_pairs)
    yield from (bound for x in moving for bound in (Relation(x, "<~", S.One), Relation(x, ">~", S.One)))
    yield from (condition for x in moving for condition in _thresholds(x, []))
    yield from (Relation(x, "<=", algebra.power(y, S.NegativeOne)) for x, y in pairs)
    yield from (Relation(x, "~~", y) for x, y in moving_pairs)


def _thresholds(x: Symbol, further: Sequence[Expr]) -> Iterator[Relation]:
    numbers = sorted({S.Half, S.One, S(2), *further})
    sides: tuple[tuple[Op, Op, list[Expr]], ...] = ((">=", ">", numbers), ("<=", "<", numbers[::-1]))
    for weak, strict, bounds in sides:
        for bound in bounds:
            yield Relation(x, weak, bound)
            if bound == 1:
                yield Relation(x, strict, bound)
