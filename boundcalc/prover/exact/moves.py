"""The moves that suit a goal, in the order in which they are tried."""

from collections import deque
from collections.abc import Iterator
from itertools import product

from gmpy2 import mpq

from boundcalc.kernel import algebra, signs
from boundcalc.kernel.exact import boxes, forms, rules
from boundcalc.kernel.exact.enclosures import ball, ball_signs, enclose
from boundcalc.kernel.exact.forms import grouped
from boundcalc.kernel.exact.scope import Fact, Goal
from boundcalc.kernel.signs import ANY, EACH, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from boundcalc.kernel.terms import ONE, UNIT, Term
from boundcalc.prover.exact import algebraic, bounds, derivatives, shapes, summands, variables
from boundcalc.prover.exact.move import Move, tentative
from boundcalc.prover.exact.roots import roots
from boundcalc.prover.exact.samples import SPARSE, Samples

BOX_BUDGET = 1500
SHORT = 50


@tentative
def moves(goal: Goal, samples: Samples) -> Iterator[Move]:
    if algebraic.is_false(goal):
        return
    yield from _eliminations(goal)
    if not any(samples):  # perhaps nothing meets the facts
        yield from bounds.solver_calls(goal, thorough=True)
        yield from variables.contradictions(goal)
        return
    if len(goal.stated.term.items) >= summands.LONG:
        yield from summands.moves(goal, samples)
    yield from variables.without_bystanders(goal, samples)
    if len(goal.term.items) == 1 and len(goal.term.items[0][0].powers) > 1:
        yield from _factors(goal, samples)
    yield from bounds.cancellations(goal)
    yield from _cases(goal)
    if goal.signs in (ZERO, NONZERO):
        yield from bounds.solver_calls(goal, thorough=False)
        yield from _inequalities(goal, samples)
    else:
        yield from _for_inequality(goal, samples)


def _for_inequality(goal: Goal, samples: Samples) -> Iterator[Move]:
    yield from _exponentials(goal)
    reductions = iter(()) if shapes.of_kind(goal.term, "factorial", "binomial") else variables.reductions(goal)
    has_plain_facts = all(shapes.is_algebraic(fact.term) for fact in goal.scope.facts)
    if has_plain_facts and _is_short_and_transcendental(goal.term):
        yield from reductions
        if len(goal.term.symbols) > 1 and len(goal.term.items) == 2:
            yield from (move for move in _logarithms(goal, samples) if move.cost == 0)
    if len(goal.symbols) > 1 or not has_plain_facts:
        yield from bounds.solver_calls(goal, thorough=False)
    yield from bounds.by_facts(goal, samples)
    yield from reductions
    if len(goal.term.symbols) == 1:
        yield from _intervals(goal, samples, BOX_BUDGET)
        yield from derivatives.at_once(goal, samples)
    logarithms = list(_logarithms(goal, samples))
    yield from (move for move in logarithms if move.cost == 0)
    yield from bounds.of_special_functions(goal, samples)
    views = derivatives.views(goal)
    plans = derivatives.plans(goal, samples, views)
    yield from (move for plan in plans if plan.easy for move in plan.moves)
    yield from bounds.means(goal, samples)
    yield from bounds.without_a_summand(goal, samples)
    yield from summands.moves(goal, samples)
    yield from (move for move in logarithms if move.cost)
    if len(goal.symbols) > 1:
        if samples.density is SPARSE:  # too few to justify what follows
            return
        yield from bounds.solver_calls(goal, thorough=True)
    if 1 < len(goal.term.symbols) <= 3:
        yield from _intervals(goal, samples, 2 * BOX_BUDGET)
    yield from _mixed(
        (move for plan in plans if not plan.easy for move in plan.moves),
        summands.tails(goal, samples),
        variables.whole_cases(goal),
        bounds.tangents(goal, samples),
        variables.shifts(goal),
        derivatives.cases(goal, samples, views),
        _turning_points(goal, samples),
    )


def _is_short_and_transcendental(term: Term) -> bool:
    """Then Z3 is slow to fail, and a change of variable quick to try."""
    return shapes.size(term) <= SHORT and not shapes.is_algebraic(term) and not shapes.of_kind(term, "floor")


def _mixed(*sources: Iterator[Move]) -> Iterator[Move]:
    """One move from each in turn."""
    waiting = deque(sources)
    while waiting:
        if (move := next(source := waiting.popleft(), None)) is not None:
            yield move
            waiting.append(source)


def _intervals(goal: Goal, samples: Samples, budget: int) -> Iterator[Move]:
    if samples.signs(goal.term) == POSITIVE and _is_positive_at_corners(goal) and boxes.is_positive(goal, budget):
        yield Move(rules.Intervals(), cost=0)


def _is_positive_at_corners(goal: Goal) -> bool:
    """If not, bisection would go on there to its last step."""
    symbols = list(goal.term.symbols)
    facts = [fact for fact in goal.scope.facts if fact.term.symbols <= goal.term.symbols]
    for corner in product(*(boxes.ends(goal.scope, x) for x in symbols)):
        if any(end is None for end in corner):
            return False
        values = dict(zip(symbols, map(ball, corner), strict=True))
        outside = any(not ball_signs(enclose(term, values)) & (allowed | ZERO) for term, allowed in facts)
        if not (outside or enclose(goal.term, values) > 0):
            return False
    return True


def _eliminations(goal: Goal) -> Iterator[Move]:
    for term, allowed in goal.scope.facts:
        if allowed == ZERO:
            solved = [(x, root) for x in shapes.in_order(term.symbols) for root in roots(term, x)]
            for x, root in sorted(
                solved, key=lambda pair: (len(roots(term, pair[0])), pair[0].is_integer, shapes.size(pair[1]))
            ):
                yield Move(rules.Replace(x, root), cost=0, final=len(roots(term, x)) == 1 and shapes.is_algebraic(term))
    for x in shapes.in_order(goal.symbols):
        low, high = boxes.ends(goal.scope, x)
        if low is not None and low == high:
            yield Move(rules.Replace(x, Term.constant(low)), cost=0, final=True)


def _factors(goal: Goal, samples: Samples) -> Iterator[Move]:
    """A sign for each factor, or else cases on the simplest factor that has none."""
    masks = {}
    for atom, k in goal.term.powers:
        seen = samples.signs(atom.term) & NONZERO
        masks[atom] = (
            (NONZERO if k % 2 == 0 else seen) if goal.signs != NONNEGATIVE else ANY if k % 2 == 0 else seen | ZERO
        )
    changing = [atom for atom, k in goal.term.powers if k % 2 and masks[atom] & NONZERO == NONZERO]
    if goal.signs == NONZERO or not changing:
        yield Move(rules.Factors(tuple(mask or NONZERO for mask in masks.values())), cost=0)
    for atom in sorted(changing or masks, key=lambda atom: shapes.size(atom.term))[:2]:
        if goal.scope.atom_signs(atom) not in EACH:
            yield Move(rules.Split(atom.term, EACH))


def _cases(goal: Goal) -> Iterator[Move]:
    for atom in algebraic.kinks(goal)[:1]:
        if len(algebraic.kinks(goal)) > 2:
            yield from bounds.solver_calls(goal, thorough=len(algebraic.kinks(goal)) > 4)
        yield Move(algebraic.split_on(atom), cost=0, final=True)
    for atom in shapes.of_kind(goal.term, "power")[:1]:
        part = atom.inner[1] if goal.scope.signs(atom.inner[0]) == ZERO else atom.inner[0]
        if goal.scope.signs(part) not in EACH:
            yield Move(rules.Split(part, EACH), cost=0, final=True)


def _inequalities(goal: Goal, samples: Samples) -> Iterator[Move]:
    if goal.signs == ZERO:
        yield Move(rules.Meet((NONNEGATIVE, NONPOSITIVE)))
    elif (seen := samples.signs(goal.term)) in (POSITIVE, NEGATIVE):
        yield Move(rules.Meet((seen,)))
    else:
        yield from _exponentials(goal)
        yield from _turning_points(goal, samples)


@tentative
def _exponentials(goal: Goal) -> Iterator[Move]:
    """Be rid of logarithms whose coefficients are in constant proportion."""
    groups = grouped(goal.term, lambda atom: atom.kind == "log")
    rest = groups.pop(UNIT, None)
    if groups and all(key.is_log for key in groups):
        lead = next(iter(groups.values()))
        ratios = [forms.simplified(algebra.quotient(c, lead)) for c in (*groups.values(), *[rest] * bool(rest)) if c]
        if all(ratio.is_constant for ratio in ratios) and (side := goal.scope.signs(lead)) in (POSITIVE, NEGATIVE):
            yield Move(rules.Exponentials(lead.scaled(mpq(1 if side == POSITIVE else -1))), cost=0)


@tentative
def _logarithms(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Take logarithms where one side is a product with an exponential in it."""
    groups = grouped(goal.term, lambda atom: atom.kind in ("exp", "factorial", "binomial"))
    if list(groups) == [UNIT]:
        return
    lone = sorted((key for key in groups if key is not UNIT), key=lambda key: -shapes.size(key.term))
    sides = []
    for key in lone[:3]:
        part = algebra.distribute(key.term, groups[key])
        if (seen := samples.signs(part)) in (POSITIVE, NEGATIVE):
            sides.append(part if seen == POSITIVE else goal.term - part)
    sides.append(shapes.positive_part(goal.term))
    for left in dict.fromkeys(sides):
        right = left - goal.term
        if not (left and right):
            continue
        if len(groups) > 2 and all(len(grouped(side, lambda a: a.kind == "exp")) > 1 for side in (left, right)):
            continue
        logs = shapes.of_kind(algebra.log(left) - algebra.log(right), "log")
        plain = all(
            shapes.is_algebraic(atom.inner[0]) or atom in forms.atoms(goal.term)
            for atom in logs
            if atom.args[0].kind == "sum"
        )
        if samples.signs(right) == POSITIVE:
            yield Move(rules.Logarithms(left), cost=0 if plain and len(groups) <= 2 else 2)
        elif samples.signs(right) & POSITIVE and len(groups) == 2:
            yield Move(rules.Split(right, (POSITIVE, NONPOSITIVE)), cost=2)


@tentative
def _turning_points(goal: Goal, samples: Samples) -> Iterator[Move]:
    """Settle the signs of the logarithms and exponents, and of the symbols that have none."""
    terms = [atom.term for atom in shapes.of_kind(goal.term, "log", "symbol")]
    terms += [atom.inner[0] for atom in shapes.of_kind(goal.term, "exp")]
    if len(goal.term.symbols) == 2:
        first, second = shapes.in_order(goal.term.symbols)
        terms += [first.term - second.term, first.term - ONE, second.term - ONE]
    for term in dict.fromkeys(terms):
        if goal.scope.signs(term) & NONZERO == NONZERO:
            if (seen := samples.signs(term)) & NONZERO == NONZERO:
                yield Move(rules.Split(term, (NONNEGATIVE, NONPOSITIVE)), cost=2)
            elif seen and not signs.within(seen, ZERO) and goal.scope.reduced(Fact(term, seen | ZERO)) != goal.fact:
                yield Move(rules.Have(term, seen | ZERO), cost=2)
