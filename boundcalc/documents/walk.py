"""One pass over a document, sentence by sentence, with the scopes that are open."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from boundcalc import deadline, syntax
from boundcalc.derivation import Relation
from boundcalc.derivation.document import ChainSummary, DocumentStep, Place, Verdict
from boundcalc.documents import comments, constants
from boundcalc.documents.definitions import define, reader
from boundcalc.documents.formats import Files
from boundcalc.documents.hypotheses import is_imposed, taking, with_afterthoughts
from boundcalc.documents.items import DEFINING, Boundary, Chain, Comment
from boundcalc.documents.links import Link
from boundcalc.documents.nesting import Nesting
from boundcalc.documents.problem import Problem
from boundcalc.documents.scope import Scope
from boundcalc.documents.sentences import Part, Statement
from boundcalc.documents.summaries import summary
from boundcalc.documents.verdicts import decide
from boundcalc.documents.words import Reach
from boundcalc.errors import InputError, OutOfTime, reason_for
from boundcalc.syntax.vocabulary import RELATIONS

_ORDER_CLASS = re.compile(
    r"[{\s]*(\\(wide)?tilde|\\mathcal|[{\s])*(O|o|\\Omega|\\omega|\\Theta)[}\s]*(\\left|\\[bB]ig+l?)?\s*\("
)
_HYPOTHESIS = Verdict("premise", ("a hypothesis of the text",))
_SET_OR_MATRIX = re.compile(
    r"(\\left|\\[bB]ig+l?)?\s*(\\\{.*(:|,|\\mid|\|).*\\\}|\([^()]*,[^()]*\))(_.*)?|.*\{\\[a-zB]?matrix .*"
)
_D = r"\s*(?:d|\\(?:mathrm|rm|text)\s*\{?d\}?|\{\\rm d\})"
_DERIVATIVE = re.compile(
    rf"\\[dt]?frac\s*\{{{_D}(?:[^{{}}]|\{{[^{{}}]*\}})*\}}\s*\{{{_D}[\s\\,]*(?:\\[a-z]+|[a-mo-z])\s*(?:[_^]\w)?\}}"
)
_LIMIT = re.compile(r"0|\+?\s*(\\infty|∞|oo)")


def step_positions(chain: Chain) -> list[int]:
    """The links that compare numbers. `x \\in A` and `X \\sim N(0, 1)` are no steps."""

    def compares(position: int) -> bool:
        op, right = chain.signs[position].op, chain.sides[position + 1]
        if any(_SET_OR_MATRIX.fullmatch(side) for side in chain.sides[position : position + 2]):
            return op in DEFINING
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
        self._nesting = Nesting()
        self._is_given = False

    def run(self, units: Iterable[list[Part] | Boundary]) -> None:
        for unit in units:
            if isinstance(unit, Boundary):
                self.scope = self._nesting.crossed(unit, self.scope)
            elif unit:
                self._sentence(unit)

    def _sentence(self, parts: list[Part]) -> None:
        statements = [part for part in parts if isinstance(part, Statement)]
        for position, part in enumerate(parts):
            if isinstance(part, Comment):
                self._comment(part)
            elif isinstance(part, Boundary):
                self.scope = self._nesting.crossed(part, self.scope)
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
        """A `given` passes over the hypotheses and definitions that lead up to a display in their sentence."""
        chain, steps = statement.chain, []
        positions = step_positions(chain)
        self.scope = replace(self.scope, kinds=statement.kinds)
        is_lead_in = not chain.display and any(after.chain.display and step_positions(after.chain) for after in later)
        for position, sign in enumerate(chain.signs):
            for comment in sign.comments:
                self._comment(comment)
            if position in positions:
                is_passed = is_lead_in and (statement.supposed is not None or sign.op in DEFINING)
                is_given, self._is_given = self._is_given and not is_passed, self._is_given and is_passed
                with_later = partial(with_afterthoughts, later=later, leads_with_hypothesis=leads_with_hypothesis)
                steps.append(self._step(statement, position, is_given, with_later))
                self._on_step()
        self.steps += (
            step for step in steps if step.reading or statement.supposed is None or step.verdict.status == "premise"
        )
        if statement.supposed is None:
            self.chains += filter(None, [summary(steps)] * chain.display)
        is_open = all(s.verdict.status != "refuted" for s in steps) and not any(s.op in DEFINING for s in chain.signs)
        if is_open and (statement.supposed is not None or statement.is_reason):
            self.scope = taking(statement, statement.supposed or Reach.SENTENCE, self.scope)

    def _step(
        self, statement: Statement, position: int, is_given: bool, with_later: Callable[[Scope], Scope]
    ) -> DocumentStep:
        chain = statement.chain
        place, before = chain.signs[position].place, self.scope
        relation: Relation | None = None
        try:
            with deadline.limit(self._seconds):
                if chain.signs[position].op in DEFINING:
                    self.scope, relation = define(chain, position, self.scope)
                    verdict = Verdict("premise", ("a definition" + " that could not be read" * (relation is None),))
                elif _DERIVATIVE.search(chain.link(position)) and "d" not in self.scope.described:
                    verdict = Verdict("unchecked", ("derivatives are not read",))
                else:
                    reading = syntax.read(chain.link(position), reader(chain, self.scope))
                    relation = reading.relations[0]
                    verdict = (
                        self._premise(reading, place)
                        if is_given
                        else self._checked(statement, position, reading, with_later(self.scope))
                    )
        except InputError as error:
            verdict = Verdict("unchecked", (error.message,))
        except OutOfTime:
            deadline.check()
            verdict = Verdict("undecided", ("out of time; --step-timeout sets the limit",))
        except Exception as failure:
            verdict = Verdict("undecided" if relation else "unchecked", (reason_for(failure),))
        definitions = before.definitions_in(relation) if relation and verdict.status != "premise" else ()
        return DocumentStep(place, self._files.line(place), relation, verdict, definitions)

    def _premise(self, reading: syntax.Reading, place: Place) -> Verdict:
        for relation in () if reading.up_to_logs else reading.relations:
            self.scope = self.scope.given(constants.own(relation, place.line))
        return Verdict("premise", ("given",))

    def _checked(self, statement: Statement, position: int, reading: syntax.Reading, scope: Scope) -> Verdict:
        """A hypothesis or a choice that is not proved is a premise of the prose: it helps to prove, never to refute."""
        relation, *others = reading.relations
        link = Link.of(statement, position, relation, scope, bool(reading.up_to_logs))
        is_free = is_imposed(link, self.scope)
        is_hypothesis = statement.supposed is not None and is_free
        if (
            (is_hypothesis and link.is_condition)
            or (others and (statement.supposed is not None or link.is_condition))
            or link.is_default
        ):
            return _HYPOTHESIS
        if others:
            return Verdict("unchecked", ("a list of relations",))
        scope = replace(scope, fixed=scope.fixed.union(symbol.name for symbol in reading.parameters))
        verdict = decide(link, Problem.of(relation, scope))
        if verdict.status != "undecided":
            return verdict
        if is_hypothesis:
            if relation.op == "=" and relation.left.is_Symbol and statement.supposed in (Reach.SECTION, Reach.DOCUMENT):
                self.scope = self.scope.reopening(relation.left.name)
            return _HYPOTHESIS
        if link.is_choice and not syntax.is_opaque(relation.left):
            is_free &= not link.doubt
            reach = Reach.SECTION if link.stands_alone else Reach.PARAGRAPH
            self.scope = self.scope.hinting(relation, reach, is_asserted=not is_free)
            return Verdict("premise", ("it gives a symbol its value",)) if is_free else verdict
        return verdict
