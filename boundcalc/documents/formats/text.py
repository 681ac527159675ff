"""Plain text: a step on each line, among lines of prose."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from boundcalc.derivation.document import Place
from boundcalc.documents.formats import markdown, tex
from boundcalc.documents.formats.pieces import DIRECTIVE
from boundcalc.documents.items import GAP, ROW, Boundary, Comment, Item, Math, Prose
from boundcalc.documents.words import CONNECTIVES
from boundcalc.syntax.tokens import is_known_word

_RULE = re.compile(r"\s*([-=~*_#]\s*){3,}")
_LABEL = re.compile(r"\s*(?:(?:step\s+)?\d+[.:)]|\(\w{1,3}\)(?=\s{2}|\s[A-Za-z0-9])|[*•])\s+", re.IGNORECASE)
_DASH = re.compile(r"\s*-\s+(?=.*[=<>≤≥≲≳≍≪≫~])")  # at the margin a bullet, else a minus
_AS_WORDS = {
    **dict.fromkeys(("--", "---", "—"), "remark:"),
    **dict.fromkeys(("=>", "==>", "⇒", "⟹"), "implies"),
    **dict.fromkeys(("<=>", "<==>", "⇔", "⟺"), "iff"),
}
_REMARK = re.compile(r"(?:\s{2,}|\t)(?=[(\[][^()\[\]]*[)\]]\s*$)")
_OPERATORS = "=<>~≤≥≲≳≍≪≫≠≔+-−*/^·×"
_CONTINUES = re.compile(r"\s*(?!<?==?>)(?:[=<>≤≥≲≳≍≪≫]|~~|:=)|\s+[-+−*/·×]\s")


def items(source: str, file: str) -> Iterator[Item]:
    block: Math | None = None
    indent = 0  # of the line that began the latest statement
    for number, (whole, following) in enumerate(pairwise([*source.split("\n"), ""]), 1):
        place = Place(file, number)
        line, _, comment = re.sub(r"(^|\s)#", r"\1%", whole).partition("%")
        directive = DIRECTIVE.fullmatch(comment)
        depth = len(line) - len(line.lstrip())
        dash = _DASH.match(line)
        if block and dash and depth <= indent:  # it is not indented to go on from the statement above
            yield block
            block = None
        goes_on = block and depth > max(indent, 3) and _CONTINUES.match(line)
        label = (
            None if goes_on else _LABEL.match(line) or (dash if depth < 4 and not (block and depth > indent) else None)
        )
        indent = indent if goes_on or (block and _CONTINUES.match(line) and not label) else depth
        line = "" if _RULE.fullmatch(line) else line[label.end() :] if label else line
        stretches = [] if "$" in line else list(_stretches(line))
        if stretches and not block and stretches[0][0] and not stretches[-1][0] and _CONTINUES.match(following):
            yield from _prose(line, stretches[:-1], place)  # words lead into a chain of several lines
            stretches = stretches[-1:]
        if stretches and (not stretches[0][0] or (block and _CONTINUES.match(line))):
            block = block or Math(display=True, tex=False)
            _write(stretches, block, place)
        elif block and directive and not line.strip():
            block.comments.append((len(block.text), Comment(directive[1], place)))
            continue
        else:
            yield from [block] if block else []
            block = None
            yield from _prose(line, stretches, place)
            if not whole.strip() or _RULE.fullmatch(whole):
                yield Boundary("section" if whole.strip() else "paragraph")
        if directive and block:
            block.comments.append((len(block.text), Comment(directive[1], place)))
        elif directive:
            yield Comment(directive[1], place)
    yield from [block] if block else []


def _write(stretches: list[tuple[bool, str]], block: Math, place: Place) -> None:
    for is_prose, text in stretches:
        if is_prose:
            block.write_aside([Prose(f" {text} ")], place)
        else:
            block.write(text, place)
    block.write(ROW, place)


def _prose(line: str, stretches: list[tuple[bool, str]], place: Place) -> Iterator[Item]:
    if "$" in line:
        yield from tex.items(markdown.pieces(line, place))
    for is_prose, text in stretches:
        if is_prose:
            yield Prose(f" {text} ")
        else:
            math = Math(display=False, tex=False)
            math.write(text, place)
            yield math


def _stretches(line: str) -> Iterator[tuple[bool, str]]:
    """The line cut into prose (True) and mathematics. A word next to an operator is a name."""
    typed = _REMARK.sub(lambda _: f" {GAP}", line).split()
    words = [_AS_WORDS.get(word, word) for word in typed]

    def is_english(position: int) -> bool:
        word = words[position].strip("()[].,:;!?\"'")
        if word.lower() in CONNECTIVES or typed[position] in _AS_WORDS:
            return True
        if (
            not re.fullmatch(r"[^\W\d_]{2,}([-'’][^\W\d_]{2,}|['’]s)*", word)
            or is_known_word(word)
            or not word[:2].isascii()
        ):
            return False
        before, after = words[position - 1] if position else " ", words[position + 1] if words[position + 1 :] else " "
        beside_operator = before[-1] in _OPERATORS or after[0] in _OPERATORS or after == ":="
        return not beside_operator and (len(word) > 2 or words[position].endswith(":"))

    english = [is_english(position) for position in range(len(words))]
    for position, word in enumerate(words[:-1]):
        english[position] |= (
            word in ("A", "a", "I") and english[position + 1] and (not position or english[position - 1])
        )
    for is_prose, run in groupby(zip(english, words, strict=True), key=lambda pair: pair[0]):
        yield is_prose, " ".join(word for _, word in run)
