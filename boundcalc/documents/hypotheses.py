"""What the prose may impose, and what it only asserts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from boundcalc import syntax
from boundcalc.documents.definitions import reader
from boundcalc.documents.items import DEFINING
from boundcalc.documents.links import Link
from boundcalc.documents.scope import Scope
from boundcalc.documents.sentences import Statement
from boundcalc.documents.words import Force, Reach
from boundcalc.errors import InputError, Undecided


def is_imposed(link: Link, scope: Scope) -> bool:
    """Whether the link is a hypothesis: the words say so, or it is a condition on symbols that are still free."""
    statement = link.statement
    if link.follows_choice or statement.chain.doubt or statement.force == Force.NEVER:
        return False
    if statement.force == Force.ALWAYS or (statement.supposed is not None and link.is_choice):
        return True
    if not link.is_condition or statement.force == Force.IF_CONDITION:
        return link.is_condition
    return not _is_settled(link, scope) and (not statement.is_reason or _may_be_recalled(link, scope))


def _may_be_recalled(link: Link, scope: Scope) -> bool:
    """Whether a reason can be a standing condition: on plain symbols, and on one that no comment describes."""
    symbols = link.expanded.symbols
    if any(map(syntax.is_opaque, symbols)):
        return False
    free = {symbol.name for symbol in symbols} - scope.described
    if len(symbols) > 1:
        return bool(free - {"n"})
    rising = link.relation.mirrored() if link.relation.op[0] == ">" else link.relation
    return bool(free) and (rising.right.is_Symbol or (rising.left.is_Symbol and free != {"n"}))


def _is_settled(link: Link, scope: Scope) -> bool:
    """Whether the document has related its symbols already, or given one its value. Then it is meant to follow."""
    symbols = {symbol.name for symbol in link.expanded.symbols}
    hints = (hint.relation for hint in scope.hints if not hint.is_asserted)
    for fact in (*scope.assumptions, *scope.premises, *hints):
        shared = symbols & {symbol.name for symbol in fact.symbols}
        has_value = fact.op == "=" and fact.left.is_Symbol and fact.left.name in shared
        is_sign = 0 in (fact.left, fact.right)
        if has_value or (len(shared) > 1) or (len(symbols) == len(fact.symbols) == len(shared) and not is_sign):
            return True
    return False


def taking(statement: Statement, reach: Reach, scope: Scope) -> Scope:
    """The scope with a hypothesis, a reason or a remark of the prose. Links that cannot be read are left out."""
    chain, before = statement.chain, scope
    for position, sign in enumerate(chain.signs):
        with suppress(InputError, Undecided):
            for relation in syntax.parse_relations(chain.equated(position), reader(chain, scope)):
                link = Link.of(statement, position, relation, before)
                if not relation.symbols or link.is_update:
                    continue
                if sign.op in DEFINING or is_imposed(link, before):
                    scope = scope.hinting(relation, reach)
                elif statement.supposed is not None or (link.is_condition and not before.relates(link.expanded)):
                    scope = scope.hinting(relation, reach, is_asserted=True)
    return scope


def with_afterthoughts(scope: Scope, later: list[Statement], leads_with_hypothesis: bool) -> Scope:
    """With what the sentence adds after a step: "..., where x > 1". In "if A then B, if C ...", that counts least."""
    earlier = scope.hints
    for statement in _side_conditions(later):
        scope = taking(statement, Reach.SENTENCE, scope)
    added = tuple(hint for hint in scope.hints if hint not in earlier)
    return replace(scope, hints=(*earlier, *added)) if leads_with_hypothesis else scope


def _side_conditions(later: list[Statement]) -> Iterator[Statement]:
    """Those up to the next step that follows them."""
    found = False
    for statement in later:
        chain = statement.chain
        is_aside = (chain.is_remark and not statement.is_conclusion) or (statement.is_reason and not chain.display)
        if statement.supposed is not None or chain.signs[0].op in DEFINING or is_aside:
            found = True
            yield statement
        elif found:
            return
