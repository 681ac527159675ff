"""Which symbols the words or the notation of a document mark as other than positive numbers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache

from sympy import Abs, Add, Expr, Mul, Symbol

from boundcalc import syntax
from boundcalc.derivation import Relation
from boundcalc.documents.items import Chain, Item, Prose
from boundcalc.errors import InputError, Undecided
from boundcalc.syntax.nodes import is_visibly_nonnegative
from boundcalc.syntax.opaque import normalised
from boundcalc.syntax.tokens import tokenize
from boundcalc.syntax.vocabulary import DECORATED, GREEK


class Kind(IntEnum):
    POSITIVE = 0
    SIGNED = 1  # a real number, or a random variable or a function with such values
    ARRAY = 2  # a vector, a matrix, or anything else that need not commute or compare


MAX_LIST = 200  # characters

Kinds = Mapping[str, Kind]  # by name; `x_` stands for x with any subscript
Marks = Iterator[tuple[str, Kind]]

# Words. In these patterns, #3 stands for the fourth formula of the sentence, and in_ARRAY for "in R^d".
_NOUNS = {
    Kind.ARRAY: r"in_array|(?:eigen|co)?vector|matri(?:x|ces)|tensor|operator|linear map|project(?:ion|or)|gradient"
    r"|hessian|complex|orthogonal|orthonormal|perpendicular|symmetric|(?:semi-?)?definite|psd|invertible|idempotent"
    r"|column|row",
    Kind.SIGNED: r"in_signed|real|signed|negative|non-?positive|necessarily|(?:either|any|arbitrary) sign|random"
    r"|variable(?<=random variable)|function|indicator|independent|uncorrelated|i\.?i\.?d\.?|gaussian|normal|rademacher"
    r"|cent(?:e?red)|mean.zero|zero.mean|martingale|correlation|residual",
    Kind.POSITIVE: r"positive|scalar|number|integer|constant",
}
_NOUN = "|".join(f"(?:{nouns})s?" for nouns in _NOUNS.values())
_LIST = r"#\d+(?:(?:\s*,)?\s*(?:and\s+|or\s+)?#\d+)*"
_LINKING = r"of|in|on|for|with|by|to|at|from|than|that|which|whose|where|and|if|then|so|such|when|is|are|be|we|as"
_MODIFIERS = rf"(?:(?!(?:{_LINKING})\b)[\w#.'’-]+,?\s*){{0,8}}"
_VERB = r"(?:(?:may|can|to) )?(?:be|is|are|denotes?|has|have|for the|(?:lie|take|live|belong)s?)(?: of)? |(?=in_)"
_PREDICATE = re.compile(rf"({_LIST})\s*(?:{_VERB})({_MODIFIERS})")
_APPOSITION = re.compile(rf"((?:[\w-]+ ){{0,2}}\b(?:{_NOUN}))(?:(?<=s),)? ({_LIST})(?!\d| ?-)", re.IGNORECASE)
_BARE_LETTER = re.compile(r"(?<![\w'’.-])([b-zB-HJ-Z])(?![\w'’-]|\.\w)")  # a symbol outside a formula
_SPACE = re.compile(r"\b(?:in|of) (?:an? |the )?(?:Hilbert|Banach|Euclidean|inner.product|vector) space")
_MEASURE = re.compile(  # "the matrix dimension" is no matrix
    r"(?<!real )(?<!negative )\b(?:norm|dimension|size|length|rank|level|variance|radius|bound|width|step"
    r"|scale|parameter|constant|proxy|index|complexity|error|probability|condition number)s?\W*$"
)
_POSITIVE = re.compile(r"\b(?<!non-)(?<!necessarily )(?:positive|non-?negative)\b(?! or)")
_INTRODUCES = re.compile(rf"\b(?:let|fix)\s+(?:\w+\s+){{0,3}}({_LIST})", re.IGNORECASE)

# Notation, as `normalised` spells it.
_LETTER = rf"(?:\\(?:varepsilon|{'|'.join(GREEK)})(?![a-z]) ?|[A-Za-z])"
_NAME = rf"(?:\\(?:hat|bar|tilde)\{{{_LETTER}\}}|{_LETTER})(?:'|\^\*)?(?:_(?:\{{[^{{}}]*\}}|\\[a-z]+ ?|\w)(?:\^\*)?)?"
_SUM = rf"{_NAME}(?:[-+,]{_NAME})*"
TRANSPOSE = r"\^\{?(?:\\top|\\intercal|\\dagger|\\mathrm\{?T)"
_AS_ARRAY = re.compile(
    rf"\\\|({_SUM})\\\||\\langle ?({_SUM})\\rangle|({_NAME}){TRANSPOSE} ?({_NAME})?"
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


def kind_of(name: str, kinds: Kinds) -> Kind:
    """What is said of `x` holds for `x_t` and `\\hat x` too, and what is said of `x_1` holds for `x_t`."""
    head, bar, _ = name.partition("_")
    letter = DECORATED.fullmatch(head)
    if letter and re.search("bf|vec", letter[2]):
        return Kind.ARRAY
    bare = letter[1] if letter and not re.search("cal|bb|frak", letter[2]) else head
    found = (kinds[key] for key in (name, head + bar, head, bare + bar, bare) if key in kinds)
    return Kind.POSITIVE if name == "n" else next(found, Kind.POSITIVE)


def leading_name(text: str) -> str:
    """`x` for the opaque `x^{(k)}` and `\\mathbb{E}[x]`."""
    text = text.removeprefix(r"\mathbb E[")
    found = re.match(rf"\\(?:boldsymbol|vec)\W*{_LETTER}\}}?|{_NAME}", text)
    return next(iter(_names(found[0])), "") if found else ""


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


def after(sentence: list[Item], kinds: Kinds) -> Kinds:
    """What is known once the sentence is read. A mark lasts until the text introduces its symbol anew."""
    formulas = [item for item in sentence if isinstance(item, Chain) or (isinstance(item, Prose) and item.formula)]
    chains = [item for item in formulas if isinstance(item, Chain)]
    text, subjects = _outline(sentence)

    def named(listed: str) -> list[str]:
        return [name for at in re.findall(r"\d+", listed) for name in subjects[int(at)]]

    positive = {name for chain in chains for name in _positive(chain)}
    ranged = (name for chain in chains if chain.signs[0].op == r"\in" for name in _positive(chain))
    said = [(name, Kind.POSITIVE) for name in named(" ".join(_INTRODUCES.findall(text))) if name in positive]
    said += ((name, Kind.POSITIVE) for name in ranged if kind_of(name, kinds) == Kind.ARRAY)
    for listed, kind in _described(text):
        said += ((name, Kind.POSITIVE if name in positive and kind == Kind.SIGNED else kind) for name in named(listed))
    new = {**kinds, **{name: Kind.POSITIVE for name, _ in said}}
    positive = {name for name, kind in said if kind == Kind.POSITIVE}

    def mark(marks: Iterable[tuple[str, Kind]]) -> None:
        for name, kind in marks:
            indexed = re.fullmatch(r"(\w+?_)(?:[\da-z]|\{[a-z\d+-]+\})", name)
            new.update({key: max(kind, new.get(key, kind)) for key in (name, indexed[1] if indexed else name)})

    mark(said)
    for item in formulas:
        written = item.formula if isinstance(item, Prose) else " , ".join(map(item.link, range(len(item.signs))))
        bold = (name for letter in _BOLD.findall(written) for name in _names(letter))
        mark((name, Kind.ARRAY) for name in (*bold, *_used(_AS_ARRAY, written)))
        mark((name, Kind.SIGNED) for name in _used(_AS_SIGNED, written) if name not in new)
        mark(_stated(item, new, positive) if isinstance(item, Chain) else ())
    return new


def _outline(sentence: list[Item]) -> tuple[str, list[tuple[str, ...]]]:
    """The words, with a number for each formula, and the symbols that each formula is about."""
    subjects: list[tuple[str, ...]] = []

    def numbered(names: tuple[str, ...]) -> str:
        subjects.append(names)
        return f" #{len(subjects) - 1} "

    text = ""
    for item in sentence:
        if isinstance(item, Chain):
            text += numbered(_positive(item) or _names(item.sides[0]))
        elif isinstance(item, Prose) and not item.formula:
            text += _BARE_LETTER.sub(lambda letter: numbered((letter[0],)), item.text)
        elif isinstance(item, Prose):
            *start, last = text.rsplit(maxsplit=1) or [""]
            kind = _of_set(_spelled(item.formula)) if last in ("in", "on", "to") else None
            text = f"{''.join(start)} in_{kind.name} " if kind else text + numbered(_names(item.formula))
    text = re.sub(r"\bby (#\d+) (?:the|an?) ", r"\1 is ", " ".join(text.split()))  # "denote by x the vector"
    return _SPACE.sub("in_ARRAY", text).replace("independent of", "free of"), subjects


def _of_set(spelled: str) -> Kind:
    return next((kind for kind, sets in _SETS.items() if sets.fullmatch(spelled)), Kind.POSITIVE)


def _described(text: str) -> Marks:
    """The formulas that the words describe: "let #0 and #1 be unit vectors", "for all real #2"."""
    phrases = [(found[1], found[2]) for found in _PREDICATE.finditer(text)]
    for found in _APPOSITION.finditer(text):
        is_plural = found[1].endswith(("s", "real"))
        phrases.append((found[2] if is_plural else found[2].split()[0], re.split(rf"\b(?:{_LINKING})\b", found[1])[-1]))
    for formulas, phrase in ((formulas, phrase.lower()) for formulas, phrase in phrases):
        kind = next((kind for kind, nouns in _NOUNS.items() if re.search(rf"\b(?:{nouns})s?\b", phrase)), None)
        if kind is not None and not _MEASURE.search(phrase):
            yield formulas, Kind.POSITIVE if kind == Kind.SIGNED and _POSITIVE.search(phrase) else kind


def _positive(chain: Chain) -> tuple[str, ...]:
    """The symbols of `x > 0`, `1 \\le k` or `\\delta \\in (0, 1)`."""
    bound, subject = chain.sides[:2] if chain.signs[0].op in ("<", "<=") else chain.sides[1::-1]
    is_floor = re.match(r"[(\[]?\d(?!.*\^)|\\mathbb (?:N|[RZ][_^]\{?[+>])(?!.*\^)", _spelled(bound))
    return _names(subject) if is_floor and chain.signs[0].op in ("<", "<=", ">", ">=", r"\in") else ()


def _stated(chain: Chain, kinds: Kinds, positive: set[str]) -> Marks:
    """What the relations of a chain show. The words have called some symbols `positive`."""
    for position, sign in enumerate(chain.signs):
        names, right = _names(chain.sides[position]), _spelled(chain.sides[position + 1])
        if sign.op == r"\in" and (kind := _of_set(right)):
            yield from ((name, kind) for name in names if kind == Kind.ARRAY or name not in positive)
        elif sign.op in (r"\sim", r"\equiv") and _DISTRIBUTION.fullmatch(right):
            is_array = re.search(r"(?<![A-Za-z])I(?![a-z])|\\Sigma", right)
            yield from ((name, Kind.ARRAY if is_array else Kind.SIGNED) for name in names)
        elif sign.op.startswith((r"\prec", r"\succ")):
            yield from ((name, Kind.ARRAY) for name in (*names, *_names(chain.sides[position + 1])))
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
    for found in uses.finditer(_spelled(formula)):
        yield from (name for part in filter(None, found.groups()) for name in _names(part, "[-+,]"))


@lru_cache(maxsize=16)
def _spelled(formula: str) -> str:
    with suppress(InputError):
        return normalised(tokenize(formula, syntax.Declarations(in_document=True, tex=True))[0])
    return ""


@lru_cache(maxsize=1024)
def _names(text: str, separator: str = ",") -> tuple[str, ...]:
    """The bare symbols of a list such as `x_1, \\dots, x_n` or `(x, y)`."""
    if len(text) > MAX_LIST:
        return ()
    names = []
    inner = wrapped[1] if (wrapped := _WRAPPED.fullmatch(text)) else text
    for part in re.split(rf"{separator}(?![^{{}}()]*[}})])", inner):
        with suppress(InputError):
            names.append(syntax.parse_name(part.strip()))
    return tuple(names)
