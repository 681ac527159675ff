"""What the name of a symbol says: how it is written in TeX, and what it depends on."""

import re

from sympy import Symbol

from boundcalc.syntax.vocabulary import DECORATED, GREEK, SUFFIX, SYNONYMS

ORDER_NAME = re.compile(r"(?P<letter>O|o|Omega|omega|Theta)(?P<marks>(?:cal|tilde)*)(?:_(?P<subscript>.+))?")
_NAME = re.compile(r"[A-Za-z]\w*(_\{[^{}]*(\{[^{}]*\}[^{}]*)*\})?")
_COMMANDS = {"cal": "mathcal", "scr": "mathcal", "frak": "mathfrak", "bb": "mathbb", "bf": "boldsymbol"}


def is_opaque(symbol: Symbol) -> bool:
    """Whether the symbol stands for a norm, an expectation or another quantity that cannot be opened."""
    return not _NAME.fullmatch(symbol.name)


def mentions(symbol: Symbol, name: str) -> bool:
    """Whether a name occurs in the symbol's subscript, or inside an opaque quantity: `x_t` depends on `t`."""
    text = symbol.name if is_opaque(symbol) else tex_name(symbol.name).partition("_")[2]
    text = re.sub(r"\\(?:mathrm|operatorname)\{\w{3,}\}", " ", text)
    pieces = {SYNONYMS.get(piece.lstrip("\\"), piece.lstrip("\\")) for piece in re.findall(r"\\[A-Za-z]+|.", text)}
    letter = DECORATED.fullmatch(name.partition("_")[0])
    return letter[1] in pieces if letter else name in symbol.name


def _tex_word(word: str) -> str:
    letter = DECORATED.fullmatch(word)
    if letter is None:
        return "\\infty" if word == "oo" else "\\mathrm{" + re.sub(r"[^A-Za-z0-9]", r"\\_", word) + "}"
    written = "\\varepsilon" if letter[1] == "eps" else f"\\{letter[1]}" if letter[1] in GREEK else letter[1]
    for suffix in SUFFIX.findall(letter[2]):
        marks = {"prime": f"{written}'", "star": f"{written}^*"}
        written = marks.get(suffix) or f"\\{_COMMANDS.get(suffix, suffix)}{{{written}}}"
    return written


def tex_name(name: str) -> str:
    """`\\hat{\\theta}_n` for `thetahat_n`. A subscript in braces is TeX already."""
    head, _, subscript = name.partition("_")
    if not subscript:
        return _tex_word(name)
    if subscript in ("min", "max"):
        subscript = f"{{\\{subscript}}}"
    elif len(subscript) > 1 and not subscript.startswith("{"):
        is_indices = subscript.isdigit() or (len(subscript) == 2 and subscript.isalnum() and subscript not in GREEK)
        subscript = f"{{{subscript if is_indices else _tex_word(subscript)}}}"
    return f"{_tex_word(head)}_{subscript}"
