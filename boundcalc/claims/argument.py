"""Arguments for a claim: certificates of the two kernels, and the reductions that lead to them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

from sympy import Integer, Mul, S, binomial, exp

from boundcalc import prover
from boundcalc.claims import termwise, totals
from boundcalc.derivation import Context, Relation, Step, listed
from boundcalc.errors import Undecided
from boundcalc.kernel import exact as exact_kernel
from boundcalc.kernel.order import proof as order_kernel
from boundcalc.kernel.order.branch import require
from boundcalc.prover import exact
from boundcalc.prover.order.explain import explain

ORDER_KERNEL, EXACT_KERNEL = "order kernel", "exact kernel"
LARGE = Integer(1000)
SHORT_CLAIM = 40  # subformulas; an exact proof of a longer order claim is too slow to be worth a try


class Duty(NamedTuple):
    """One of the things to prove after a reduction, with the steps that lead to it and the case that it covers."""

    relation: Relation
    context: Context
    steps: tuple[Step, ...] = ()
    when: tuple[Relation, ...] = ()
    is_routine: bool = False  # its proof is checked, but not written out


@dataclass(frozen=True)
class Argument:
    """`by` names a kernel, which checks `proof`, or one of REDUCTIONS, with an argument for each of its duties."""

    by: str
    proof: Any = None
    parts: tuple[Argument, ...] = ()


def _closing(relation: Relation, context: Context, method: str | None = None) -> Iterator[Duty]:
    for needed, inside in totals.inner_conditions(relation, context):
        yield Duty(needed, inside, is_routine=True)
    for case in totals.cases(relation, context, method):
        yield from (Duty(needed, case.to_prove, when=case.claim.when) for needed in totals.outer_conditions(relation))
        for stronger in case.claim.stronger or (totals.FALSE,):
            yield Duty(stronger, case.to_prove, case.claim.steps, case.claim.when)


def _term_by_term(relation: Relation, context: Context) -> Iterator[Duty]:
    (terms, inside), *others = termwise.requirements(relation, context)
    yield Duty(terms, inside, (Step(("Term by term, it is enough to show that ", terms, ".")),))
    yield from (Duty(*other) for other in others)


def _with_constant(constant: Integer, relation: Relation, context: Context) -> Iterator[Duty]:
    require(relation.op in ("<~", ">~", "~~"), "a constant cannot prove this relation")
    relation = relation.mirrored() if relation.op == ">~" else relation
    for link in (relation, relation.mirrored())[: 2 if relation.op == "~~" else 1]:
        bound = Relation(link.left, "<=", Mul(constant, link.right, evaluate=False) if constant != 1 else link.right)
        yield Duty(bound, context, (Step(("It is enough to show that ", bound, ".")),))
        yield Duty(Relation(link.left, ">=", S.Zero), context)


REDUCTIONS: dict[str, Callable[[Relation, Context], Iterator[Duty]]] = {
    "closed forms": _closing,
    **{method: partial(_closing, method=method) for method in totals.SHARPER},
    "term by term": _term_by_term,
    "constant 1": partial(_with_constant, S.One),
    "large constant": partial(_with_constant, LARGE),
}


def argue(relation: Relation, context: Context, *, thorough: bool = True) -> Argument | None:
    """A checked argument that the relation is defined and holds, if one is found. The cheap ways come first."""
    names = ("constant 1", "large constant") if thorough and relation.op in ("<~", ">~", "~~") else ()
    reduced = (_reduce(name, relation, context, False) for name in names)
    if totals.has_totals(relation, *context.assumptions):
        return (
            _reduce("term by term", relation, context, False)
            or _reduce("closed forms", relation, context, thorough)
            or next(filter(None, (_reduce(method, relation, context, False) for method in totals.SHARPER)), None)
            or next(filter(None, reduced), None)
        )
    if relation.is_order:
        early = next(reduced, None) if thorough and _is_short_exponential(relation, context) else None
        late = filter(None, reduced if len(relation.parts) <= SHORT_CLAIM else ())
        return early or _by_orders(relation, context, thorough) or next(late, None)
    is_sign = relation.right is S.Zero and not relation.left.is_Add  # as in the conditions for being defined
    if is_sign or any(assumption.is_order for assumption in context.assumptions):
        return _by_orders(relation, context, thorough) or _exactly(relation, context)
    return _exactly(relation, context) or _by_orders(relation, context, thorough)


def _is_short_exponential(relation: Relation, context: Context) -> bool:
    """Such a claim often holds with constant 1, which is then proved far sooner than its orders are searched."""
    exponents = (part.args[-1] for part in relation.parts if part.is_Pow or part.func is exp)
    is_short = len(relation.parts) <= SHORT_CLAIM and all(part.func is not binomial for part in relation.parts)
    return is_short and not all(map(context.is_constant, exponents))


def _by_orders(relation: Relation, context: Context, thorough: bool) -> Argument | None:
    proof = prover.certify(relation, context, quick=not thorough)
    return None if proof is None else Argument(ORDER_KERNEL, proof)


@lru_cache(maxsize=64)
def _exactly(relation: Relation, context: Context) -> Argument | None:
    certificate = exact.certify(relation, _eventually(context))
    return None if certificate is None else Argument(EXACT_KERNEL, certificate)


def _reduce(name: str, relation: Relation, context: Context, thorough: bool) -> Argument | None:
    parts = []
    with suppress(Undecided):
        for duty in REDUCTIONS[name](relation, context):
            if (part := argue(duty.relation, duty.context, thorough=thorough)) is None:
                return None
            parts.append(part)
        return Argument(name, parts=tuple(parts))
    return None


def _eventually(context: Context) -> Context:
    """With the exact relations that hold from some point on: `a << b` gives `1000*a <= b`."""
    small = [r if r.op == "<<" else r.mirrored() for r in context.assumptions if r.op in ("<<", ">>")]
    return context.assuming(*(Relation(Mul(LARGE, r.left, evaluate=False), "<=", r.right) for r in small))


def check(argument: Argument, relation: Relation, context: Context) -> None:
    """Raise Rejected unless the argument establishes the relation."""
    if argument.by == ORDER_KERNEL:
        order_kernel.check(argument.proof, relation, context)
    elif argument.by == EXACT_KERNEL:
        accepted = not relation.is_order and exact_kernel.check(argument.proof, relation, _eventually(context))
        require(bool(accepted), "a step of the exact argument fails")
    else:
        require(argument.by in REDUCTIONS, "it names an unknown reduction")
        duties = list(REDUCTIONS[argument.by](relation, context))
        require(len(duties) == len(argument.parts), "a part of the claim is left out")
        for part, duty in zip(argument.parts, duties, strict=True):
            check(part, duty.relation, duty.context)


def steps(argument: Argument, relation: Relation, context: Context) -> Iterator[Step]:
    if argument.by == ORDER_KERNEL:
        yield from explain(argument.proof, relation, context)
    elif argument.by == EXACT_KERNEL:
        eventual = _eventually(context)
        if further := eventual.assumptions[len(context.assumptions) :]:
            yield Step(("From some point on, the assumptions give",), further)
        if checked := exact_kernel.check(argument.proof, relation, eventual):
            yield from checked.steps()
    else:
        for part, duty in zip(argument.parts, REDUCTIONS[argument.by](relation, context), strict=True):
            own = () if duty.is_routine else (*duty.steps, *steps(part, duty.relation, duty.context))
            yield from (Step(("Suppose that ", *listed(duty.when), "."), substeps=own),) if duty.when else own


def closes_totals(argument: Argument) -> bool:
    return argument.by in ("closed forms", *totals.SHARPER) or any(map(closes_totals, argument.parts))
