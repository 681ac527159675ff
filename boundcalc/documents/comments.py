"""The `boundcalc:` comments that tell what the prose says."""

import re
from collections.abc import Iterator
from dataclasses import replace

from boundcalc import syntax
from boundcalc.derivation import Context, Relation
from boundcalc.documents.items import Comment
from boundcalc.documents.notation import signed_symbols
from boundcalc.documents.problem import connected, is_consistent, symbols_of
from boundcalc.documents.scope import Scope
from boundcalc.errors import InputError, Undecided
from boundcalc.syntax.tokens import is_known_word, scan

_KEYWORD = re.compile(r"([A-Za-z]*)[\s:]*(.*)", re.DOTALL)
_WHOLE = re.compile(r"(.+?)(?:\\in|∈)\s*(?:\\mathbb[\s{]*N[\s}]*|ℕ)")
_HINT = "a comment starts with assume, const, var, real, integer or given"


def is_given(comment: Comment) -> bool:
    return re.match(r"given\b", comment.text, re.IGNORECASE) is not None


def applied(comment: Comment, scope: Scope) -> Scope:
    """The scope after a comment other than `given`. A comment that cannot be read is bad input."""
    keyword, rest = _KEYWORD.findall(comment.text)[0]
    try:
        return _applied(keyword.lower(), rest.replace("$", " "), scope, comment.tex)
    except InputError as error:
        error.file, error.line = comment.place
        raise
    except Undecided as reason:
        raise InputError(str(reason), file=comment.place.file, line=comment.place.line) from None


def _applied(keyword: str, text: str, scope: Scope, tex: bool) -> Scope:
    if keyword == "assume":
        for statement in _statements(text):
            scope = _assumed(statement, scope, tex)
        return scope
    if keyword not in ("const", "var", "real", "integer"):
        raise InputError(f"unknown comment '{keyword}'", hint=_HINT)
    names = frozenset(syntax.parse_name(part.strip()) for part in _between_commas(text))
    scope = scope.declaring(
        names=names, real=names if keyword == "real" else (), integer=names if keyword == "integer" else ()
    )
    if keyword == "const":
        return replace(scope, fixed=scope.fixed | names, moving=scope.moving - names)
    return replace(scope, moving=scope.moving | names, fixed=scope.fixed - names) if keyword == "var" else scope


def _assumed(statement: str, scope: Scope, tex: bool) -> Scope:
    """Among formulas in TeX, `nh >= 1` is about a product, as it would be there."""
    if whole := _WHOLE.fullmatch(statement):
        names = {syntax.parse_name(part.strip()) for part in whole[1].split(",")}
        return replace(scope.declaring(names=names, integer=names), described=scope.described | names)
    pairs = re.findall(r"(?<![\w\\{])[A-Za-z]{2}(?![\w])", statement)
    is_product = tex and not all(is_known_word(pair) or scope.declarations.declares(pair) for pair in pairs)
    statement = re.sub(r"(?<![\w\\])(?=(mu|nu|xi)(?![A-Za-z]))", r"\\", statement) if is_product else statement
    return assuming(
        syntax.parse_relations(statement, replace(scope.declarations, in_document=True, tex=is_product)), scope
    )


def assuming(relations: tuple[Relation, ...], scope: Scope) -> Scope:
    scope = scope.assuming(relations).declaring(real=signed_symbols(relations))
    expanded = {relation.map(scope.expand): relation for relation in scope.assumptions}
    stated = connected(list(expanded), symbols_of(r.map(scope.expand) for r in relations), len(expanded), frozenset())
    if not is_consistent(Context(stated, frozenset(map(scope.declarations.symbol, scope.fixed)))):
        listed = ", ".join(syntax.plain(expanded[fact]) for fact in stated)
        message = f"the assumptions are contradictory: nothing satisfies {listed}"
        raise InputError(message, hint="a comment holds to the end of its environment")
    return scope


def _between_commas(text: str) -> Iterator[str]:
    depth = start = 0
    for token in scan(text)[0]:
        depth += (token.kind == "open") - (token.kind == "close")
        if depth == 0 and token.text in (",", ";", "and"):
            yield from [text[start : token.start]] * bool(text[start : token.start].strip())
            start = token.end
    yield text[start:]


def _statements(text: str) -> Iterator[str]:
    """Each is read on its own, so that TeX in one does not change how another is read. `a, b > 0` is one."""
    held: list[str] = []
    for part in _between_commas(text):
        held.append(part.strip())
        if any(token.kind == "relation" for token in scan(part)[0]):
            yield ", ".join(held)
            held = []
    if any(held) or not text.strip():
        yield ", ".join(held)
