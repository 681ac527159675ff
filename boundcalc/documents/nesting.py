"""What becomes of a scope at the boundaries of paragraphs, sections, environments and files."""

import re
from dataclasses import replace

from boundcalc.derivation import Relation
from boundcalc.documents.items import DISPLAY, FILE, GENERAL, Boundary
from boundcalc.documents.scope import REMEMBERED, Hint, Scope
from boundcalc.documents.words import Reach

_PROOF = re.compile(r"proof.*|pf|solution", re.IGNORECASE)
_ASSUMPTION = re.compile(r"(assum|asmp|condition|hypothes).*", re.IGNORECASE)


class Nesting:
    def __init__(self) -> None:
        self._open: list[tuple[str, Scope]] = []
        self._theorem: tuple[Hint, ...] = ()  # the hypotheses of the environment that just ended, for its proof

    def crossed(self, boundary: Boundary, scope: Scope) -> Scope:
        match boundary.kind:
            case "paragraph":
                hints = tuple(h._replace(is_asserted=True) if h.reach == Reach.CASE else h for h in scope.hints)
                return replace(scope, hints=hints).ending(Reach.PARAGRAPH)
            case "case":
                left = [hint._replace(is_asserted=True) for hint in scope.hints[: boundary.name == GENERAL]]
                return replace(scope, hints=(*left, *scope.hints[len(left) :])).ending(Reach.CASE)
            case "section":
                self._theorem = ()
                return scope.ending(Reach.SECTION)
            case "begin":
                self._open.append((boundary.name, scope))
                theorem, self._theorem = self._theorem, self._theorem if boundary.name in (DISPLAY, FILE) else ()
                return replace(scope, hints=(*theorem, *scope.hints)) if _PROOF.fullmatch(boundary.name) else scope
        if not self._open or self._open[-1][0] != boundary.name:
            return scope
        outer = self._open.pop()[1]
        if boundary.name == DISPLAY:  # its comments end with it; what it defines does not
            described = outer.described & scope.described
            return replace(
                scope, assumptions=outer.assumptions, described=described, fixed=outer.fixed, moving=outer.moving
            )
        if boundary.name == FILE:  # the next file may or may not mean the same: from here on, that only helps to prove
            hints = (*(Hint(fact, Reach.DOCUMENT) for fact in _added(scope, outer)), *scope.hints)[:REMEMBERED]
            kept = {name: value for name, value in outer.definitions.items() if scope.definitions.get(name) is value}
            described = outer.described & scope.described
            return replace(scope, assumptions=outer.assumptions, described=described, definitions=kept, hints=hints)
        stated = [
            *_added(scope, outer),
            *(hint.relation for hint in scope.hints if hint not in outer.hints and not hint.is_asserted),
        ]
        if _ASSUMPTION.fullmatch(boundary.name):
            return replace(outer, hints=scope.ending(Reach.CASE).hints)
        self._theorem = () if _PROOF.fullmatch(boundary.name) else tuple(Hint(fact, Reach.SECTION) for fact in stated)
        return outer


def _added(inner: Scope, outer: Scope) -> list[Relation]:
    """The assumptions and definitions that were made inside."""
    new = {name: value for name, value in inner.definitions.items() if outer.definitions.get(name) is not value}
    equations = [Relation(inner.declarations.symbol(name), "=", value) for name, value in new.items()]
    return [*inner.assumptions[len(outer.assumptions) :], *equations]
