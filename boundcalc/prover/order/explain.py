"""A certificate as a proof that a person can read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gmpy2 import mpq
from sympy import Expr, S

from boundcalc.derivation import Context, Op, Relation, Step, listed
from boundcalc.kernel import algebra, scalars
from boundcalc.kernel.asymptotics.leading import Leading, settled
from boundcalc.kernel.order import series
from boundcalc.kernel.order.branch import Branch, Fact, Rejected, Row, Signed, Statement
from boundcalc.kernel.order.claim import Goal, goals
from boundcalc.kernel.order.lemmas import LEMMAS, Cases
from boundcalc.kernel.order.proof import Cell, Empty, Proof, Refutation, Split, check_cell
from boundcalc.kernel.region import Region
from boundcalc.kernel.scalars import Ratio
from boundcalc.kernel.signs import EACH, NEGATIVE, POSITIVE
from boundcalc.kernel.terms import Monomial, Term
from boundcalc.kernel.translate import from_scalar, from_term
from boundcalc.prover.conditions import as_relation
from boundcalc.prover.order import expansions
from boundcalc.prover.order.cells import Cover
from boundcalc.prover.order.reliance import by_intervals, by_z3, why_empty
from boundcalc.prover.sampling import Point, points

MAX_STEPS = 40  # of one refutation; a longer one is summarised

_REASONS = {
    "summands": "A sum of terms of one sign exceeds each of them",
    "largest": "A sum is at most a multiple of its largest term",
    "attained": "A maximum or minimum is one of its arguments",
    "definition": "By definition, or by Stirling's or Lagrange's formula",
    "triangle": "By the triangle inequality, and as a logarithm grows more slowly than its argument",
    "monotone": "The logarithm is increasing",
    "gap": "A difference a - b has the order of max(a, b) min(1, |log(a/b)|)",
    "multiple": "Multiplying through",
    "falling_power": "A falling power lies between the powers of its extreme factors",
    "tangent": "The logarithm lies below its tangent",
    "expansion": "Multiplying out",
    "taylor": "By Taylor's formula, theta being the positive factor in the remainder",
    "taylor_of_logarithms": "By Taylor's formula, theta being the positive factor in the remainder",
    "integer": "An integer other than 0 is at least 1 in size",
    "next_integer": "Both sides are integers",
    "factorial_bounds": "The factorial is log-convex",
    "binomial_bounds": "By the usual bounds on a binomial coefficient",
    "central_bound": "A binomial coefficient is largest in the middle",
    "size": "Along a subsequence",
    "dichotomy": "Along a subsequence",
    "sign": "By sign",
    "values": "By sign",
}
_SIGN_OPS: dict[int, Op] = {POSITIVE: ">", NEGATIVE: "<"}


def explain(proof: Proof, relation: Relation | None, context: Context) -> tuple[Step, ...]:
    if isinstance(proof, Leading) and relation:
        return tuple(expansions.steps(next(way for way, own in settled(relation, context) if own == proof)))
    cover, wanted = Cover(context), list(goals(relation, context))

    def argument(leaf: Proof, region: Region) -> tuple[Step, ...]:
        if not isinstance(leaf, Cell):
            return (Step((f"By {why_empty(region) or 'linear arithmetic'}, no values of the parameters fit.",)),)
        check_cell(leaf, wanted, asked := Region(region.conditions))
        signs = (*by_intervals(asked), *by_z3(asked))
        if point := next(points(region, cover.parameters), None):
            return *signs, *_argument(leaf, wanted, relation, point)
        return *signs, Step(("The certificate lists the steps of this case.",))

    arguments = [(when, argument(leaf, region)) for when, leaf, region in _leaves(proof, cover.region, ())]
    if len(arguments) == 1:
        return arguments[0][1]
    return tuple(Step(("Case ", *listed(when, ", "), "."), substeps=steps) for when, steps in arguments)


def _leaves(
    proof: Proof, region: Region, when: tuple[Relation, ...]
) -> Iterator[tuple[tuple[Relation, ...], Proof, Region]]:
    """The cases of the parameters, without those that exact arithmetic shows to be empty."""
    if not isinstance(proof, Split):
        yield when, proof, region
        return
    parts = [(sign, case, region.where(proof.scalar, sign)) for sign, case in zip(EACH, proof.cases, strict=True)]
    telling = [(sign, case, part) for sign, case, part in parts if not isinstance(case, Empty) or why_empty(part)]
    for sign, case, part in telling:
        yield from _leaves(case, part, (*when, *[as_relation((proof.scalar, sign))] * (len(telling) > 1)))


def _argument(cell: Cell, wanted: Sequence[Goal], claim: Relation | None, point: Point) -> tuple[Step, ...]:
    """The argument for the claim itself. That its terms are defined and its sides not negative gets one sentence."""
    main = [pair for pair in zip(cell.refutations, wanted, strict=True) if claim in (None, pair[1].relation)]
    steps = [Step(("All terms are defined, and have the signs that the claim needs.",))] * (len(main) < len(wanted))
    for refutation, goal in main:
        branch = Branch(point.sign)
        branch.add((*goal.signs, *goal.given, goal.denial))
        lemmas = _lemmas(refutation)
        if sum(name in _REASONS for name in lemmas) > MAX_STEPS:
            count = lemmas.count("contradiction")
            body: tuple[Step, ...] = (Step((f"Each of {count} cases is contradictory; the certificate lists them.",)),)
        else:
            body = tuple(_steps(refutation, branch))
        steps.append(
            Step(("Suppose instead that ", _relation(goal.denial, branch), " along a sequence."), substeps=body)
        )
    return tuple(steps) if main else (*steps, Step(("The claim is then evident from its form and the assumptions.",)))


def _lemmas(refutation: Refutation) -> list[str]:
    found = [refutation]
    for step in found:
        found += step.cases
    return [step.lemma for step in found]


def _steps(step: Refutation, branch: Branch) -> Iterator[Step]:
    """The steps that say something. A case that is at once contradictory is no case to a reader."""
    while True:
        cases = LEMMAS[step.lemma](branch, *step.args)
        if not cases:
            yield _conclusion(step, branch)
            return
        children = [branch.copy() for _ in cases]
        for child, statements in zip(children, cases, strict=True):
            child.add(statements)
        live = [i for i, rest in enumerate(step.cases) if step.lemma not in ("sign", "size") or not _is_immediate(rest)]
        if len(live) > 1:
            yield Step(
                (_REASONS[step.lemma], ", one of these cases holds."),
                substeps=tuple(_split(step, cases, children, live)),
            )
            return
        chosen = live[0] if live else 0
        if step.lemma in _REASONS and step.lemma not in ("sign", "size", "values"):
            used = [s for s in cases[chosen] if _is_used(s, step.cases[chosen])] or cases[chosen]
            yield Step((_REASONS[step.lemma], ":"), shows=_relations(used, children[chosen]))
        step, branch = step.cases[chosen], children[chosen]


def _split(step: Refutation, cases: Cases, children: list[Branch], live: list[int]) -> Iterator[Step]:
    for i in live:
        shown = _relations(cases[i][:1] if step.lemma in ("sign", "size") else cases[i], children[i])
        first, *rest = _steps(step.cases[i], children[i])
        opening = ("Case ", *listed(shown, ", "), ". ")
        yield (
            Step(opening, substeps=(first, *rest))
            if rest or first.substeps
            else replace(first, says=(*opening, *first.says))
        )


def _is_immediate(step: Refutation) -> bool:
    return all(name in ("contradiction", "logarithms", "values", "signed", "shift") for name in _lemmas(step))


def _is_used(statement: Statement, step: Refutation) -> bool:
    def mentions(argument: object) -> bool:
        return argument == statement or (type(argument) is tuple and any(map(mentions, argument)))

    found = [step]
    for later in found:
        found += later.cases
    return any(mentions(later.args) for later in found)


def _conclusion(step: Refutation, branch: Branch) -> Step:
    if step.lemma == "logarithms":
        return Step(("The signs of the sides contradict ", _relation(step.args[0], branch), "."))
    if step.lemma != "contradiction":
        return Step((_REASONS[step.lemma], ", this cannot be."))
    rows = step.args[0]
    shown = _relations([row for row, _ in rows], branch, join=False)
    if len(rows) == 1:
        return Step(("But ", shown[0], " is impossible."))
    multiplied = all(_as_product(row, branch) for row, _ in rows)
    if all(weight == rows[0][1] for _, weight in rows):
        return Step((f"The {'product' if multiplied else 'sum'} of these is a contradiction:",), shows=shown)
    weights = listed([from_scalar(weight) for _, weight in rows], ", ")
    if multiplied:
        return Step(("Raised to the powers ", *weights, ", these multiply to a contradiction:"), shows=shown)
    return Step(("With the weights ", *weights, ", on a logarithmic scale, these add to a contradiction:"), shows=shown)


def _relations(statements: Sequence[Statement], branch: Branch, join: bool = True) -> tuple[Relation, ...]:
    """Two opposite statements are joined into one."""
    found: list[Relation] = []
    for relation in (_relation(statement, branch) for statement in statements):
        if join and found and relation == Relation(found[-1].right, relation.op, found[-1].left):
            found[-1] = replace(found[-1], op="~~" if relation.is_order else "=")
        else:
            found.append(relation)
    return tuple(found)


def _relation(statement: Statement, branch: Branch) -> Relation:
    if isinstance(statement, Fact):
        return Relation(_formula(statement.left, branch), statement.op, _formula(statement.right, branch))
    if isinstance(statement, Signed):
        return Relation(_formula(statement.atom.term, branch), _SIGN_OPS.get(statement.sign, "="), S.Zero)
    if relation := _as_product(statement, branch):
        return relation
    term, kind = statement
    if kind == "falls":
        return Relation(S.One, "<<", _formula(-term, branch))
    if kind == "bounded":
        return Relation(_formula(term, branch), "<~", S.One)
    above = Term(tuple(item for item in term.items if branch.scalar_sign(item[1]) == POSITIVE))
    return Relation(_formula(above, branch), kind, _formula(above - term, branch))


def _as_product(row: Row, branch: Branch) -> Relation | None:
    """A row that is linear in logarithms, as a relation between two products."""
    if not row.term.is_logarithmic or row.term.is_constant:
        return None
    try:
        monomial, c = algebra.factored(series.exponential(branch, row.term))
        below = Monomial.of((atom, -k) for atom, k in monomial.powers if branch.scalar_sign(k) == NEGATIVE)
    except Rejected:
        return None
    ops: dict[str, Op] = {"<": "<", "<=": "<=", "bounded": "<~", "falls": "<<"}
    top, bottom = (c, scalars.ONE) if type(c) is Ratio else (mpq(c.numerator), mpq(c.denominator))
    sides = (monomial * below).term.scaled(top), below.term.scaled(bottom)
    left, right = (_formula(algebra.absolute(side), branch) for side in sides)
    return Relation(left, ops[row.kind], right)


def _formula(term: Term, branch: Branch) -> Expr:
    """A term as a formula, without the absolute values that the branch has no need of."""
    return from_term(term, branch.possible)
