"""Any text as LaTeX that prints it, in the default font encoding and with no further package."""

import re
import unicodedata

from boundcalc.syntax import RELATION_SIGNS

_SIGNS: dict[str, str] = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{str(sign): f"${command}$" for sign, command in RELATION_SIGNS.items() if sign != "="},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "|": r"$\vert$",
    '"': r'\texttt{"}',
    "`": r"\textasciigrave{}",
    "[": "{[}",  # never the optional argument of what stands before it
    "]": "{]}",
    "*": "$*$",
    "--": "-{}-",
    "-> oo": r"$\to\infty$",
    "->": r"$\to$",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ß": r"\ss{}",
    "ı": r"\i{}",
}
_SPECIAL = re.compile("|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True))) + r"|[^ -~]")
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_TYPESET = frozenset("αβγδεϵζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ–—‘’“”…×·±²³¹§−≤≥≠≪≫≲≳≈≍∞→∈√∑∫∧∨ℓ‖⟨⟩")
_LONG_WORD = re.compile(r"(\S{20,})")
_SYLLABLE = re.compile(r".{1,11}?[/(,_*+.]|.{1,12}")  # the pieces of a long word, between which a line may break


def escape(text: str) -> str:
    runs = (_SYLLABLE.findall(run) if index % 2 else [run] for index, run in enumerate(_LONG_WORD.split(text)))
    return "".join(r"\allowbreak{}".join(_SPECIAL.sub(_spelled, piece) for piece in pieces) for pieces in runs)


def _spelled(match: re.Match[str]) -> str:
    sign = match[0]
    if sign in _SIGNS:
        return _SIGNS[sign]
    if sign.isspace():
        return " "
    if sign in _TYPESET:
        from pylatexenc.latexencode import unicode_to_latex

        return f"{{{unicode_to_latex(sign)}}}"
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"{{\\{_ACCENTS[marks[0]]}{{{letter}}}}}"
    return f"{{[U+{ord(sign):04X}]}}"
