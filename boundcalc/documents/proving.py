"""Proving a step, from as little of the document as will do."""

from collections.abc import Iterator
from dataclasses import replace

import sympy
from sympy import Expr, S

from boundcalc import deadline
from boundcalc.claims.argument import argue
from boundcalc.claims.refutation import GLANCE, refute
from boundcalc.claims.tilde import with_logs
from boundcalc.derivation import Context, Relation, listed
from boundcalc.derivation.document import Verdict
from boundcalc.documents import constants, textbook
from boundcalc.documents.arrays import as_numbers
from boundcalc.documents.problem import Facts, Problem, is_consistent, symbols_of
from boundcalc.syntax import is_opaque, known_bounds, substitute

Stage = tuple[Problem, Facts, Verdict]  # with the verdict that a proof gives


def shown(claim: Relation, context: Context) -> bool:
    """Whether it is proved. A glance for a counterexample is much cheaper than a proof that fails."""
    return refute(claim, context, GLANCE) is None and argue(claim, context) is not None


def prove(problem: Problem, *, opens_chain: bool, up_to_logs: bool, is_eventual: bool) -> Verdict | None:
    """A proof, or else the finding that the step rests on something that the text only asserts."""
    valued = {hint.left for hint in problem.hints if hint.op == "="} & constants.constants(problem.claim)  # C = 4
    for written, stated, found in _with_textbook(_stages(problem)):
        stage, facts = _in_numbers(written, stated)
        claims = (
            with_logs(stage.claim, stage.context(stage.claim, facts))
            if up_to_logs
            else constants.sufficient(stage.claim, opens_chain)
        )
        if not valued.isdisjoint(stage.claim.symbols):
            claims = iter([stage.claim])
        if _has_loose_quantity(stage.claim, (*stage.assumed, *facts)):
            continue
        for claim in claims:
            deadline.check()
            context = _with_sample(stage, claim, stage.context(claim, facts, n_grows=is_eventual or None))
            if shown(claim, context) and is_consistent(context):
                instead = ("as ", claim) if claim != stage.claim and found.status == "proved" else ()
                message = (*instead, *[", "] * bool(instead and found.message), *found.message)
                return replace(found, message=message, context=context)
    return None


def _has_loose_quantity(claim: Relation, facts: Facts) -> bool:
    """Whether the smaller side has an opaque quantity that nothing could bound. Most steps of real papers do."""
    small = (
        claim.symbols if claim.op in ("=", "~~") else (claim.left if claim.op[0] == "<" else claim.right).free_symbols
    )
    lone = {symbol for symbol in small - symbols_of(facts) if is_opaque(symbol) and not known_bounds([symbol])}
    for symbol in lone:
        places = [
            side for side in (claim.left, claim.right) for part in sympy.preorder_traversal(side) if part == symbol
        ]
        if len(places) == 1 and _grows_with(places[0], symbol):
            return claim.op != "!="
    return False


def _grows_with(formula: Expr, symbol: Expr) -> bool:
    """Whether its shape shows it to be unbounded in the symbol."""
    if isinstance(formula, sympy.Pow):
        return bool(formula.exp.is_positive and formula.exp.is_Number) and _grows_with(formula.base, symbol)
    if isinstance(formula, sympy.Mul) and formula.args[0].is_Number and formula.args[0] <= 0:
        return not symbol.is_nonnegative and symbol in formula.args and formula.args[0] != 0
    is_monotone = isinstance(formula, sympy.Add | sympy.Mul | sympy.Abs | sympy.log | sympy.Max)
    return formula == symbol or (is_monotone and any(_grows_with(part, symbol) for part in formula.args))


def _stages(problem: Problem) -> Iterator[Stage]:
    """With the comments alone, then the premises, then the prose."""
    yield problem, (), Verdict("proved")
    if problem.premises:
        yield problem, problem.premises, Verdict("proved", ("using the premises",))
    imposed = tuple(hint for hint in problem.hints if hint not in problem.asserted)
    if imposed and (hints := problem.consistent(imposed)):
        yield *_with_choices(problem, hints), Verdict("proved", ("taking ", *listed(hints), " from the text"))
    if problem.asserted:
        hints = problem.consistent(problem.hints)
        if asserted := [hint for hint in hints if hint in problem.asserted]:
            why = ("it rests on ", *listed(asserted), ", which the text states but does not assume here")
            yield *_with_choices(problem, hints), Verdict("undecided", why, comment="given")


def _with_textbook(stages: Iterator[Stage]) -> Iterator[Stage]:
    """Each stage is tried as it is first, since facts that are not needed make a proof harder."""
    for problem, facts, found in stages:
        yield problem, facts, found
        if known := textbook.facts_about(symbols_of((problem.claim, *problem.assumed, *facts))):
            why = (*found.message, *[", and "] * bool(found.message), "by textbook facts on norms or means")
            yield problem, (*facts, *known), replace(found, message=why) if found.status == "proved" else found


def _in_numbers(problem: Problem, facts: Facts) -> tuple[Problem, Facts]:
    if not (arrays := problem.arrays(facts)):
        return problem, facts
    claim, *assumed = (as_numbers(relation, arrays) for relation in (problem.claim, *problem.assumed))
    implied = tuple(fact for fact in problem.implied if arrays.isdisjoint(fact.symbols))
    stage = replace(problem, claim=claim, assumed=tuple(assumed), implied=implied)
    return stage, tuple(as_numbers(fact, arrays) for fact in facts)


def _with_choices(problem: Problem, hints: Facts) -> tuple[Problem, Facts]:
    """Write out the equations that give a symbol its value, as that is much easier on the prover."""
    relations = [problem.claim, *problem.assumed, *problem.premises, *hints]
    first = len(relations) - len(hints)
    for position in range(first, len(relations)):
        hint = relations[position]
        is_choice = hint.op == "=" and hint.left.is_Symbol and hint.left not in hint.right.free_symbols
        if (
            is_choice
            and not is_opaque(hint.left)
            and hint.left != problem.n
            and hint.left.name not in problem.scope.fixed
        ):
            values = {hint.left: hint.right}
            relations = [relation.map(lambda side: substitute(side, values)) for relation in relations]  # noqa: B023
    claim, assumed, facts = relations[0], relations[1 : 1 + len(problem.assumed)], relations[1 + len(problem.assumed) :]
    return replace(problem, claim=claim, assumed=tuple(assumed)), tuple(f for f in facts if f.left != f.right)


def _with_sample(problem: Problem, claim: Relation, context: Context) -> Context:
    """A sample has at least one point."""
    is_sample = problem.n in claim.symbols and not problem.is_described(problem.n) and not claim.is_order
    return context.assuming(*[Relation(problem.n, ">=", S.One)] * is_sample)
