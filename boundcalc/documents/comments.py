"""The `boundcalc:` comments that tell what the prose says."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Mul

from boundcalc import syntax
from boundcalc.derivation import Context, Relation
from boundcalc.documents.items import Comment
from boundcalc.documents.problem import is_consistent
from boundcalc.documents.scope import Scope
from boundcalc.errors import InputError, Undecided
from boundcalc.syntax.tokens import scan

_KEYWORD = re.compile(r"([A-Za-z]*)[\s:]*(.*)", re.DOTALL)
_HINT = "a comment starts with assume, const, var, real, integer or given"


def is_given(comment: Comment) -> bool:
    return re.match(r"given\b", comment.text, re.IGNORECASE) is not None


def applied(comment: Comment, scope: Scope) -> Scope:
    """The scope after a comment other than `given`. A comment that cannot be read is bad input."""
    keyword, rest = _KEYWORD.findall(comment.text)[0]
    try:
        return _applied(keyword.lower(), rest.replace("$", " "), scope)
    except InputError as error:
        error.file, error.line = comment.place
        raise
    except Undecided as reason:
        raise InputError(str(reason), file=comment.place.file, line=comment.place.line) from None


def _applied(keyword: str, text: str, scope: Scope) -> Scope:
    if keyword == "assume":
        for statement in _statements(text):
            scope = assuming(syntax.parse_relations(statement, replace(scope.declarations, in_document=True)), scope)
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


def assuming(relations: tuple[Relation, ...], scope: Scope) -> Scope:
    scope = scope.assuming(relations).declaring(real=signed_symbols(relations))
    stated = tuple(relation.map(scope.expand) for relation in scope.assumptions)
    if not is_consistent(Context(stated, frozenset(map(scope.declarations.symbol, scope.fixed)))):
        message = (
            f"the assumptions are contradictory: nothing satisfies {', '.join(map(syntax.plain, scope.assumptions))}"
        )
        raise InputError(message, hint="a comment holds to the end of its environment")
    return scope


def signed_symbols(relations: tuple[Relation, ...]) -> Iterator[str]:
    """The symbols that these relations evidently allow to be negative: `-1 < x`, `x <= 0`."""

    def is_negative(formula: Expr) -> bool:
        first = Mul.make_args(formula)[0]
        return bool(first.is_Number and first < 0)

    for relation in relations:
        rising = relation.mirrored() if relation.op.startswith(">") else relation
        if rising.op in ("<", "<="):
            if rising.right.is_Symbol and is_negative(rising.left):
                yield rising.right.name
            elif rising.left.is_Symbol and (rising.right == 0 or is_negative(rising.right)):
                yield rising.left.name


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
