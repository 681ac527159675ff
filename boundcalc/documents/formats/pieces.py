"""LaTeX source as tokens that know their place, and a stream that reads their arguments."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from boundcalc.derivation.document import Place

DIRECTIVE = re.compile(r"[%\s]*boundcalc\s*:\s*(.*?)\s*", re.IGNORECASE | re.DOTALL)

_VERBATIM = re.compile(
    r"""\\begin\s*\{(verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?|tikzpicture|thebibliography)\}
        (?:.*?\\end\s*\{\1\}|.*)
    |\\(?:verb\*?|lstinline)([^A-Za-z\s{\[])[^\n]*?\2
    |\\(?:url|href|path|lstinline)\{[^{}]*\}""",
    re.VERBOSE | re.DOTALL,
)
_INTERNAL = re.compile(r"\\[A-Za-z]*@[A-Za-z@]*")


class Piece(NamedTuple):
    """`kind` is char, space, par, macro, builtin (a macro never to be expanded), {, }, $, comment, begin or end."""

    kind: str
    text: str
    place: Place


def lex(source: str, start: Place) -> Iterator[Piece]:
    """The tokens of LaTeX source, without verbatim text and without comments other than ours."""
    from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
    from pylatexenc.macrospec import LatexContextDb

    walker = LatexWalker(source, latex_context=LatexContextDb())
    state = walker.make_parsing_state()
    place, counted, position = start, 0, 0
    while True:
        try:
            token = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        if token.pre_space:
            yield Piece("par" if token.pre_space.count("\n") > 1 else "space", " ", place)
        if lines := source.count("\n", counted, token.pos):
            place = Place(place.file, place.line + lines)
        counted, position = token.pos, token.pos + token.len
        if token.tok == "char":
            yield Piece("par", " ", place) if token.arg == "\n\n" else Piece("char", token.arg, place)
        elif token.tok == "comment":
            if directive := DIRECTIVE.fullmatch(token.arg):
                yield Piece("comment", directive[1], place)
        elif token.tok in ("brace_open", "brace_close"):
            yield Piece(token.arg, token.arg, place)
        elif token.arg in ("$", "$$") and token.tok != "macro":
            yield from [Piece("$", "$", place)] * len(token.arg)
        elif skipped := _VERBATIM.match(source, token.pos):
            position = skipped.end()
        elif internal := _INTERNAL.match(source, token.pos):
            position = internal.end()
            yield Piece("macro", internal[0][1:], place)
        else:
            yield Piece("macro", token.arg if token.tok == "macro" else token.arg[1:], place)


def spelled(pieces: Iterable[Piece]) -> str:
    """Tokens as source text again."""
    return "".join(map(spell, pieces))


def spell(piece: Piece) -> str:
    if piece.kind in ("macro", "builtin"):
        return f"\\{piece.text} " if piece.text.isalpha() else f"\\{piece.text}"
    return f"\\{piece.kind}{{{piece.text}}}" if piece.kind in ("begin", "end") else piece.text


class Stream:
    """Tokens to be read, in front of which others can be put back."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.sources = [iter(pieces)]
        self.pending: list[Piece] = []  # the last one comes first

    def take(self) -> Piece | None:
        if self.pending:
            return self.pending.pop()
        while self.sources:
            if piece := next(self.sources[-1], None):
                return piece
            self.sources.pop()
        return None

    def put_back(self, pieces: list[Piece]) -> None:
        self.pending += reversed(pieces)

    def accept(self, text: str, kind: str = "char", skip_space: bool = True) -> bool:
        """Take the next token if it is this one."""
        seen = []
        while piece := self.take():
            if piece.text == text and piece.kind == kind:
                return True
            seen.append(piece)
            if piece.kind != "space" or not skip_space:
                break
        self.put_back(seen)
        return False

    def until(self, is_end: Callable[[Piece], bool]) -> list[Piece]:
        """The tokens before the first one outside braces that ends them. That one is dropped."""
        found, depth = [], 0
        while (piece := self.take()) and not (depth <= 0 and is_end(piece)):
            depth += (piece.kind == "{") - (piece.kind == "}")
            found.append(piece)
        return found

    def argument(self) -> list[Piece]:
        """A group without its braces, or else one token."""
        piece = self.take()
        while piece and piece.kind == "space":
            piece = self.take()
        if piece is None or piece.kind == "}":
            self.put_back([piece] if piece else [])
            return []
        return self.until(lambda closer: closer.kind == "}") if piece.kind == "{" else [piece]

    def optional(self) -> list[Piece] | None:
        """An argument in square brackets, if there is one."""
        return self.until(lambda piece: piece[:2] == ("char", "]") or piece.kind == "par") if self.accept("[") else None

    def word(self) -> str:
        return "".join(piece.text for piece in self.argument()).strip()
