"""What formulas show of the kinds of their symbols: `\\|x\\|`, `A^\\top`, `t \\in \\mathbb{R}`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from sympy import Abs, Add, Expr, Mul, Symbol

from boundcalc import syntax
from boundcalc.derivation import Relation
from boundcalc.documents.items import Chain, Prose
from boundcalc.documents.kinds import Kind, Kinds, Marks, kind_of
from boundcalc.errors import InputError, Undecided
from boundcalc.syntax.nodes import is_visibly_nonnegative
from boundcalc.syntax.opaque import normalised
from boundcalc.syntax.tokens import tokenize
from boundcalc.syntax.vocabulary import GREEK

MAX_LIST = 200  # characters

# These match formulas as `normalised` spells it.
_LETTER = rf"(?:\\(?:varepsilon|{'|'.join(GREEK)})(?![a-z]) ?|[A-Za-z])"
_NAME = rf"(?:\\(?:hat|bar|tilde)\{{{_LETTER}\}}|{_LETTER})(?:'|\^\*)?(?:_(?:\{{[^{{}}]*\}}|\\[a-z]+ ?|\w)(?:\^\*)?)?"
_SUM = rf"{_NAME}(?:[-+,]{_NAME})*"
TRANSPOSE = r"\^\{?(?:\\top|\\intercal|\\dagger|\\mathrm\{?T)"
_AS_ARRAY = re.compile(
    rf"\\\|({_SUM})\\\||\\langle ?({_SUM})\\rangle|({_NAME}){TRANSPOSE}\}}? ?({_NAME})?({_NAME})?"
    rf"|(?!e|\\gamma|\\rho)({_NAME})\^T({_NAME})|([A-Z])'(?=[A-Z])|\((I(?:_\w)?)[-+]|[-+](?:{_LETTER})?(I(?:_\w)?)\)"
    rf"|(?:\\mathrm\{{(?:[tT]r|trace|rank)\}}|\\det|\\lambda_\{{?\\m(?:in|ax)\}}?)[(\[]({_SUM})[)\]]"
    rf"|({_NAME})\\perp ?({_NAME})|\\[A-Za-z]+"
)
_AS_SIGNED = re.compile(
    rf"(?:\\mathbb E|\\mathrm\{{(?:[vV]ar|[cC]ov|sign|sgn)\}})[(\[]({_SUM})(?:\^\d)?[)\]]|\(({_NAME})\)_\+"
    rf"|\\mathbb E ?({_NAME})(?![\w(\\])"
)
_BOLD = re.compile("[𝐀-𝐳𝑨-𝒛𝚨-𝛡𝜜-𝝕]")
_SETS = {
    Kind.ARRAY: re.compile(
        r"(?:\\math|\\Delta|\\R|\\\{|[RS(\[{]).*\^(?!\{?[+*>])(?:\{.*\}|\\?\w+)(?:_.*)?|\\mathbb C|(?:L|\\ell)[_^].*"
    ),
    Kind.SIGNED: re.compile(
        r"(?:\\mathbb [RZQ]|\\mathbf R|\\mathrm R|R|\\Re?)(?:\\setminus.*)?|(?:[(\[]|\\\{)(?:-|\\pm).*"
    ),
}
_DISTRIBUTION = re.compile(r"(?:\\math[a-z]+ ?)?(?:[A-Z]|\{\w+\}|\\[mn]u|\\pi)(?:_.{1,5})?(?:[(\[].*[)\]])?")
_LISTED = re.compile(r"\([^()]*,.*\)(?:\^.*)?|\{\\[a-zB]?matrix.*|\\mathrm\{diag\}.*")
_WRAPPED = re.compile(r"(?:\\left)?(?:\(|\\\{)(.*?)(?:\\right)?(?:\)|\\\})(?:_.*)?")


def shown(formula: Chain | Prose, kinds: Kinds, positive: set[str]) -> Marks:
    """The marks in a formula, given the kinds so far and the symbols that its sentence calls positive."""
    written = (
        " , ".join(map(formula.link, range(len(formula.signs)))) if isinstance(formula, Chain) else formula.formula
    )
    bold = (name for letter in _BOLD.findall(written) for name in listed_names(letter))
    yield from ((name, Kind.ARRAY) for name in (*bold, *_used(_AS_ARRAY, written)))
    yield from ((name, Kind.SIGNED) for name in _used(_AS_SIGNED, written) if name not in kinds)
    if isinstance(formula, Chain):
        yield from _stated(formula, kinds, positive)


def leading_name(text: str) -> str:
    """`x` for the opaque `x^{(k)}` and `\\mathbb{E}[x]`."""
    text = text if "^" in text else text.removeprefix(r"\mathbb E[")
    found = re.match(rf"\\(?:boldsymbol|vec)\W*{_LETTER}\}}?|{_NAME}", text)
    return next(iter(listed_names(found[0])), "") if found else ""


def signed_symbols(relations: Iterable[Relation]) -> Iterator[str]:
    """The symbols that these relations evidently allow to be negative or zero: `-1 < x`, `xy = 0`, `|x| <= 1`."""

    def is_negative(formula: Expr) -> bool:
        first = Mul.make_args(formula)[0]
        return bool(first.is_Number and first < 0)

    for relation in relations:
        found = [size.args[0] for side in (relation.left, relation.right) for size in side.atoms(Abs)]
        for rising in (way for way in (relation, relation.mirrored()) if way.op in ("<", "<=", "=")):
            found += [rising.right] * (rising.right.is_Symbol and is_negative(rising.left))
            found += [rising.left] * (rising.right == 0 or is_negative(rising.right))
        plain = (formula for formula in found if formula.is_polynomial() and is_visibly_nonnegative(formula))
        yield from (s.name for formula in plain for s in formula.free_symbols if not syntax.is_opaque(s))


def positive_symbols(chain: Chain) -> tuple[str, ...]:
    """The symbols of `x > 0`, `1 \\le k` or `\\delta \\in (0, 1)`."""
    bound, subject = chain.sides[:2] if chain.signs[0].op in ("<", "<=") else chain.sides[1::-1]
    is_floor = re.match(r"[(\[]?\d(?!.*\^)|\\mathbb (?:N|[RZ][_^]\{?[+>])(?!.*\^)", spelled(bound))
    return listed_names(subject) if is_floor and chain.signs[0].op in ("<", "<=", ">", ">=", r"\in") else ()


def of_set(spelled: str) -> Kind:
    return next((kind for kind, sets in _SETS.items() if sets.fullmatch(spelled)), Kind.POSITIVE)


def _stated(chain: Chain, kinds: Kinds, positive: set[str]) -> Marks:
    """What the relations of a chain show. The words have called some symbols `positive`."""
    for position, sign in enumerate(chain.signs):
        names, right = listed_names(chain.sides[position]), spelled(chain.sides[position + 1])
        if sign.op == r"\in" and (kind := of_set(right)):
            yield from ((name, kind) for name in names if kind == Kind.ARRAY or name not in positive)
        elif sign.op in (r"\sim", r"\equiv") and _DISTRIBUTION.fullmatch(right):
            is_array = re.search(r"(?<![A-Za-z])I(?![a-z])|\\Sigma", right)
            yield from ((name, Kind.ARRAY if is_array else Kind.SIGNED) for name in names)
        elif sign.op.startswith((r"\prec", r"\succ")):
            yield from ((name, Kind.ARRAY) for name in (*names, *listed_names(chain.sides[position + 1])))
        elif sign.op in ("=", ":=") and _LISTED.fullmatch(right):
            yield from ((name, Kind.ARRAY) for name in names)
        with suppress(InputError, Undecided):
            relations = syntax.parse_relations(
                chain.equated(position), syntax.Declarations(in_document=True, tex=chain.tex)
            )
            yield from ((name, Kind.SIGNED) for name in signed_symbols(r for r in relations if not r.is_order))
            if position == 0 and relations and relations[0].op == "=":
                yield from _equated(names, relations[0].right, kinds)


def _equated(names: tuple[str, ...], value: Expr, kinds: Kinds) -> Marks:
    """A symbol has the kind of its value. The value of an array is made of arrays."""
    if any(kind_of(name, kinds) == Kind.ARRAY for name in names):
        terms = Add.make_args(value)
        capitals = (f for term in terms for f in Mul.make_args(term) if f.is_Symbol and f.name[0].isupper())
        yield from ((part.name, Kind.ARRAY) for part in (*terms, *capitals) if part.is_Symbol)
    elif kind := _of_value(value, kinds):
        yield from ((name, kind) for name in names)


def _of_value(value: Expr, kinds: Kinds) -> Kind:
    """The kind of `z` in `z = x - y`."""
    if isinstance(value, Symbol):
        return Kind(not value.is_nonnegative) if syntax.is_opaque(value) else kind_of(value.name, kinds)
    if isinstance(value, Add) and any(term.is_Number for term in value.args):  # 1 - p and 2m - 1 are meant as sizes
        return max((_of_value(symbol, kinds) for symbol in value.free_symbols), default=Kind.POSITIVE)
    if isinstance(value, Add | Mul):
        return max(_of_value(part, kinds) for part in value.args)
    return Kind.SIGNED if value.is_Number and value < 0 else Kind.POSITIVE


def _used(uses: re.Pattern[str], formula: str) -> Iterator[str]:
    for found in uses.finditer(spelled(formula)):
        yield from (name for part in filter(None, found.groups()) for name in listed_names(part, "[-+,]"))


@lru_cache(maxsize=16)
def spelled(formula: str) -> str:
    with suppress(InputError):
        return normalised(tokenize(formula, syntax.Declarations(in_document=True, tex=True))[0])
    return ""


@lru_cache(maxsize=1024)
def listed_names(text: str, separator: str = ",") -> tuple[str, ...]:
    """The bare symbols of a list such as `x_1, \\dots, x_n` or `(x, y)`."""
    if len(text) > MAX_LIST:
        return ()
    names = []
    inner = wrapped[1] if (wrapped := _WRAPPED.fullmatch(text)) else text
    for part in re.split(rf"{separator}(?![^{{}}()]*[}})])", inner):
        with suppress(InputError):
            names.append(syntax.parse_name(part.strip()))
    return tuple(names)
