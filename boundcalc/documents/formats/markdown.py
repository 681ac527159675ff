"""Markdown as LaTeX tokens: its formulas are LaTeX already, and the rest is prose."""

import re
from collections.abc import Iterator

from boundcalc.derivation.document import Place
from boundcalc.documents.formats.pieces import DIRECTIVE, Piece, lex

_PARAGRAPH_TEXT = r"(?:(?!\n[ \t]*\n).)"
_SPANS = re.compile(
    rf"""(?P<fence>^[ \t>]*(?P<marks>`{{3,}}|~{{3,}})(?P<language>[^\n`]*)\n(?P<code>.*?)
        (?:^[ \t>]*(?P=marks)[`~]*[ \t]*$|\Z))
    |<!--(?P<comment>.*?)-->
    |\$`(?P<quoted>[^`\n]+)`\$
    |(?P<ticks>`+){_PARAGRAPH_TEXT}{{1,2000}}?(?P=ticks)
    |(?P<latex>\$\$.+?\$\$|\\\[{_PARAGRAPH_TEXT}+?\\\]|\\\({_PARAGRAPH_TEXT}+?\\\)
        |\\begin\{{(?P<environment>[A-Za-z]+\*?)\}}.{{0,20000}}?\\end\{{(?P=environment)\}}
        |^\\(?:newcommand|renewcommand|def|DeclareMathOperator)\b[^\n]*
        |\$(?!\s)(?:\\.|(?!\n[ \t]*\n)[^$\\`])+(?<!\s)\$(?!\d)|\$[ ][^$\n`]+[ ]\$(?!\d))
    |(?P<heading>^\#{{1,6}}[ \t][^\n]*)
    |(?P<blank>\n[ \t>]*(?=\n)|^[ \t]*(?:[-*+]|\d+\.)[ \t]|\|)
    |\\.""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def pieces(source: str, start: Place) -> Iterator[Piece]:
    position, place = 0, start
    for span in _SPANS.finditer(source):
        prose = source[position : span.start()]
        yield Piece("char", re.sub(r"[*_>\s]+", " ", prose), place)
        place = Place(place.file, place.line + prose.count("\n"))
        is_quoted = span["latex"] and "\n>" in span[0] and source[source.rfind("\n", 0, span.start()) + 1] == ">"
        if span["latex"]:
            yield from _formula(re.sub(r"\n(> ?)+", "\n", span[0]) if is_quoted else span[0], place)
        elif span["quoted"]:
            yield from _formula(f"${span['quoted']}$", place)
        elif span["fence"] and span["language"].strip() in ("math", "{math}"):
            yield from _formula(f"$$\n{span['code']}$$", place)
        elif span["comment"] and (directive := DIRECTIVE.fullmatch(span["comment"])):
            yield Piece("comment", directive[1], place)
        elif span["heading"]:
            yield from lex(r"\section{}", place)
        elif span["blank"] or span["fence"]:
            yield Piece("par", " ", place)
        position, place = span.end(), Place(place.file, place.line + span[0].count("\n"))
    yield Piece("char", source[position:], place)


def _formula(source: str, place: Place) -> Iterator[Piece]:
    """A display may hold our comments, and blank lines."""
    pieces = lex(re.sub(r"<!--(.*?)-->", r"%\1", source), place)
    return (piece._replace(kind="space") if piece.kind == "par" else piece for piece in pieces)
