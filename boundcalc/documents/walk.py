"""One pass over a document, sentence by sentence, with the scopes that are open."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from boundcalc import deadline, syntax
from boundcalc.derivation import Relation
from boundcalc.derivation.document import ChainSummary, DocumentStep, Verdict
from boundcalc.documents import comments, constants
from boundcalc.documents.definitions import DEFINING, define, reader, suppose
from boundcalc.documents.formats import Files
from boundcalc.documents.items import DISPLAY, Boundary, Chain, Comment
from boundcalc.documents.problem import Problem
from boundcalc.documents.scope import Hint, Scope
from boundcalc.documents.sentences import Part, Statement
from boundcalc.documents.summaries import summary
from boundcalc.documents.verdicts import Link, decide
from boundcalc.documents.words import Reach
from boundcalc.errors import InputError, OutOfTime, Undecided, reason_for
from boundcalc.syntax.vocabulary import RELATIONS

_PROOFS = re.compile(r"proof.*|pf|solution", re.IGNORECASE)
_ORDER_CLASS = re.compile(
    r"[{\s]*(\\(wide)?tilde|\\mathcal|[{\s])*(O|o|\\Omega|\\omega|\\Theta)[}\s]*(\\left|\\[bB]ig+l?)?\s*\("
)
_LIMIT = re.compile(r"0|\+?\s*(\\infty|∞|oo)")


def step_positions(chain: Chain) -> list[int]:
    """The links that compare numbers. `x \\in A` and `X \\sim N(0, 1)` are no steps."""

    def compares(position: int) -> bool:
        op, right = chain.signs[position].op, chain.sides[position + 1]
        if op in (r"\approx", r"\lessapprox", r"\gtrapprox"):
            return chain.display
        special = _ORDER_CLASS.match(right) if op == r"\in" else op == r"\to" and _LIMIT.fullmatch(right)
        return bool(right and (op in RELATIONS or op in DEFINING or special))

    return list(filter(compares, range(len(chain.signs))))


class Walk:
    def __init__(self, scope: Scope, files: Files, seconds: float, on_step: Callable[[], None]) -> None:
        self.scope, self._files, self._seconds, self._on_step = scope, files, seconds, on_step
        self.steps: list[DocumentStep] = []
        self.chains: list[ChainSummary] = []
        self._outer: list[tuple[str, Scope]] = []
        self._theorem: tuple[Hint, ...] = ()  # the hypotheses of the environment that just ended, for its proof
        self._is_given = False

    def run(self, units: Iterable[list[Part] | Boundary]) -> None:
        for unit in units:
            if isinstance(unit, Boundary):
                self._cross(unit)
            elif unit:
                self._sentence(unit)

    def _cross(self, boundary: Boundary) -> None:
        if boundary.kind == "begin":
            self._outer.append((boundary.name, self.scope))
            if _PROOFS.fullmatch(boundary.name):
                self.scope = replace(self.scope, hints=(*self._theorem, *self.scope.hints))
            self._theorem = self._theorem if boundary.name == DISPLAY else ()
        elif boundary.kind != "end":
            self.scope = self.scope.ending(Reach.SECTION if boundary.kind == "section" else Reach.PARAGRAPH)
            self._theorem = () if boundary.kind == "section" else self._theorem
        elif self._outer and self._outer[-1][0] == boundary.name:
            inner, (_, outer) = self.scope, self._outer.pop()
            if boundary.name == DISPLAY:  # its comments end with it; what it defines does not
                kept = replace(inner, assumptions=outer.assumptions, described=outer.described & inner.described)
                self.scope = replace(kept, fixed=outer.fixed, moving=outer.moving)
                return
            stated = [
                *inner.assumptions[len(outer.assumptions) :],
                *(h.relation for h in inner.hints if h not in outer.hints),
            ]
            defined = [
                (name, value) for name, value in inner.definitions.items() if outer.definitions.get(name) is not value
            ]
            stated += [Relation(inner.declarations.symbol(name), "=", value) for name, value in defined]
            self._theorem = () if _PROOFS.fullmatch(boundary.name) else tuple(Hint(r, Reach.SECTION) for r in stated)
            self.scope = outer

    def _sentence(self, parts: list[Part]) -> None:
        statements = [part for part in parts if isinstance(part, Statement)]
        for position, part in enumerate(parts):
            if isinstance(part, Comment):
                self._comment(part)
            elif isinstance(part, Boundary):
                self._cross(part)
            else:
                later = [after for after in parts[position + 1 : position + 12] if isinstance(after, Statement)]
                self._statement(part, later, leads_with_hypothesis=statements[0].supposed is not None)
        self.scope = self.scope.ending(Reach.SENTENCE)

    def _comment(self, comment: Comment) -> None:
        if comments.is_given(comment):
            self._is_given = True
        else:
            with deadline.limit(max(self._seconds, deadline.DEFAULT_SECONDS)):
                self.scope = comments.applied(comment, self.scope)

    def _statement(self, statement: Statement, later: list[Statement], leads_with_hypothesis: bool) -> None:
        """A `given` passes over the hypotheses that lead up to a step in its sentence."""
        chain, steps = statement.chain, []
        positions = step_positions(statement.chain)
        is_preamble = not chain.display and any(after.chain.display and step_positions(after.chain) for after in later)
        for position, sign in enumerate(chain.signs):
            for comment in sign.comments:
                self._comment(comment)
            if position in positions:
                is_given = (
                    self._is_given and sign.op not in DEFINING and not (is_preamble and statement.supposed is not None)
                )
                self._is_given &= not is_given
                steps.append(self._step(statement, position, is_given, later, leads_with_hypothesis))
                self._on_step()
        if statement.supposed is not None and not any(sign.op in DEFINING for sign in chain.signs):
            self.scope = suppose(chain, statement.supposed, self.scope)
        self.steps += steps
        if statement.supposed is None and chain.display and (whole := summary(steps)):
            self.chains.append(whole)

    def _step(
        self, statement: Statement, position: int, is_given: bool, later: list[Statement], leads: bool
    ) -> DocumentStep:
        chain = statement.chain
        place, before = chain.signs[position].place, self.scope
        relation: Relation | None = None
        try:
            with deadline.limit(self._seconds):
                if chain.signs[position].op in DEFINING:
                    self.scope, relation = define(chain, position, self.scope)
                    verdict = Verdict(
                        "premise", ("a definition",) if relation else ("a definition that could not be read",)
                    )
                else:
                    reading = syntax.read(chain.link(position), reader(chain, self.scope))
                    relation = reading.relations[0]
                    link = Link(statement, position, relation, bool(reading.up_to_logs))
                    if is_given:
                        verdict = self._premise(link, reading.relations)
                    elif len(reading.relations) > 1:
                        verdict = Verdict(
                            "premise" if statement.supposed is not None else "unchecked", ("a list of conditions",)
                        )
                    else:
                        scope = _with_afterthoughts(self.scope, later, leads)
                        fixed = scope.fixed.union(symbol.name for symbol in reading.parameters)
                        verdict = self._checked(link, replace(scope, fixed=fixed))
        except InputError as error:
            verdict = Verdict("unchecked", (error.message,))
        except (Exception, OutOfTime) as failure:
            verdict = Verdict(
                "unchecked" if relation is None and isinstance(failure, Undecided) else "undecided",
                (reason_for(failure),),
            )
        definitions = before.definitions_in(relation) if relation and verdict.status != "premise" else ()
        return DocumentStep(place, self._files.line(place), relation, verdict, definitions)

    def _premise(self, link: Link, relations: tuple[Relation, ...]) -> Verdict:
        for relation in () if link.up_to_logs else relations:
            self.scope = self.scope.given(constants.own(relation, link.statement.chain.signs[link.position].place.line))
        return Verdict("premise", ("given",))

    def _checked(self, link: Link, scope: Scope) -> Verdict:
        """A hypothesis or a choice that is not proved is a premise of the prose: it helps to prove, never to refute."""
        statement, relation = link.statement, link.relation
        is_condition = link.is_condition(relation.map(scope.expand))
        is_hypothesis = statement.supposed is not None and (
            link.position == 0 or is_condition or not statement.chain.display
        )
        if is_hypothesis and is_condition:
            return Verdict("premise", ("a hypothesis of the text",))
        if statement.supposed is not None:
            link = replace(link, statement=replace(statement, doubt="it stands where a hypothesis would"))
        verdict = decide(link, Problem.of(relation, scope))
        if verdict.status != "undecided":
            return verdict
        if is_hypothesis:
            return Verdict("premise", ("a hypothesis of the text",))
        if is_condition and relation.op == "=" and relation.left.is_Symbol and not syntax.is_opaque(relation.left):
            self.scope = self.scope.hinting([relation], Reach.SECTION if statement.chain.display else Reach.PARAGRAPH)
            return Verdict("premise", ("it gives a symbol its value",))
        if is_condition and statement.is_reason:
            self.scope = self.scope.hinting([relation], Reach.SENTENCE)
        return verdict


def _with_afterthoughts(scope: Scope, later: list[Statement], leads_with_hypothesis: bool) -> Scope:
    """With what the sentence adds after a step: "..., where x > 1". In "if A then B, if C ...", that counts least."""
    earlier = scope.hints
    for statement in _side_conditions(later):
        scope = suppose(statement.chain, Reach.SENTENCE, scope)
    added = tuple(hint for hint in scope.hints if hint not in earlier)
    return replace(scope, hints=(*earlier, *added)) if leads_with_hypothesis else scope


def _side_conditions(later: list[Statement]) -> Iterator[Statement]:
    """Those up to the next step that follows them."""
    found = False
    for statement in later:
        chain = statement.chain
        is_aside = chain.is_remark or not chain.display
        is_short = all(len(side) < 25 for side in chain.sides)
        if (
            statement.supposed is not None
            or chain.signs[0].op in DEFINING
            or (is_aside and is_short and (statement.is_reason or chain.is_remark))
        ):
            found = True
            yield statement
        elif found:
            return
