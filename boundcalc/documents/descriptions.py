"""What a sentence says of the kinds of its symbols: "let u and v be orthogonal vectors"."""

import re
from itertools import chain as chained

from boundcalc.documents.items import Chain, Item, Prose
from boundcalc.documents.kinds import Kind, Kinds, Marks, kind_of
from boundcalc.documents.notation import listed_names, of_set, positive_symbols, shown, spelled

# In these patterns, #3 stands for the fourth formula of the sentence, and in_ARRAY for "in R^d".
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
_INDEXED = re.compile(r"(\w+?_)(?:[\da-z]|\{[a-z\d+-]+\})")


def kinds_after(sentence: list[Item], kinds: Kinds) -> Kinds:
    """What is known once the sentence is read. A mark lasts until the text introduces its symbol anew."""
    formulas = [item for item in sentence if isinstance(item, Chain) or (isinstance(item, Prose) and item.formula)]
    chains = [item for item in formulas if isinstance(item, Chain)]
    text, subjects = _outline(sentence)

    def named(listed: str) -> list[str]:
        return [name for at in re.findall(r"\d+", listed) for name in subjects[int(at)]]

    positive = {name for chain in chains for name in positive_symbols(chain)}
    introduced = named(" ".join(_INTRODUCES.findall(text)))
    said = [(name, Kind.POSITIVE) for name in introduced if name in positive]
    for listed, kind in _described(text):
        said += ((name, Kind.POSITIVE if name in positive and kind == Kind.SIGNED else kind) for name in named(listed))
    ranged = (name for chain in chains if chain.signs[0].op == r"\in" for name in positive_symbols(chain))
    anew = {name for name, _ in said} & set(introduced)
    anew |= {name for name in ranged if kind_of(name, kinds) == Kind.ARRAY}
    new = {**kinds, **dict.fromkeys(anew, Kind.POSITIVE)}
    positive = {name for name, kind in said if kind == Kind.POSITIVE}
    for name, kind in chained(said, *(shown(formula, new, positive) for formula in formulas)):
        indexed = _INDEXED.fullmatch(name)
        new |= {key: max(kind, kind_of(key, new)) for key in (name, indexed[1] if indexed and kind else name)}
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
            text += numbered(positive_symbols(item) or listed_names(item.sides[0]))
        elif isinstance(item, Prose) and not item.formula:
            text += _BARE_LETTER.sub(lambda letter: numbered((letter[0],)), item.text)
        elif isinstance(item, Prose):
            *start, last = text.rsplit(maxsplit=1) or [""]
            kind = of_set(spelled(item.formula)) if last in ("in", "on", "to") else None
            text = f"{''.join(start)} in_{kind.name} " if kind else text + numbered(listed_names(item.formula))
    text = re.sub(r"\bby (#\d+) (?:the|an?) ", r"\1 is ", " ".join(text.split()))  # "denote by x the vector"
    return _SPACE.sub("in_ARRAY", text).replace("independent of", "free of"), subjects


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
