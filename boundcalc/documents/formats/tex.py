"""Expanded LaTeX as prose, formulas, comments and boundaries."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from boundcalc.derivation.document import Place
from boundcalc.documents.formats.pieces import Piece, Stream, lex, spell, spelled
from boundcalc.documents.items import FILE, GAP, ROW, Boundary, Comment, Item, Math, Prose
from boundcalc.documents.words import CONNECTIVES
from boundcalc.errors import LimitError

MAX_FORMULA = 50_000
_DISPLAYS = re.compile(
    r"(equation|align|flalign|x?alignat|gather|multline|eqnarray|IEEEeqnarray|displaymath|dmath|math|empheq)\*?"
)
_LAYOUTS = re.compile(r"(aligned|alignedat|split|gathered|multlined|array|IEEEeqnarraybox)\*?")
_WITH_ARGUMENT = re.compile(r"(x?alignat|alignedat|array|IEEEeqnarray.*|empheq)\*?")
_NO_SCOPE = ("document", "subequations", "center", "small", "footnotesize", "split", "aligned")
_SECTIONS = ("chapter", "section", "subsection", "subsubsection")
_TEXT = re.compile(r"text(rm|it|bf|sf|up|normal|sc|tt)?|mbox|hbox|(short)?intertext")
_AS_WORDS = {
    **dict.fromkeys(("implies", "Rightarrow", "Longrightarrow"), " implies "),
    **dict.fromkeys(("iff", "Leftrightarrow", "Longleftrightarrow", "impliedby", "Leftarrow"), " is equivalent to "),
    "forall": " for all ",
    "exists": " for some ",
    "because": " because ",
    "therefore": " therefore ",
}
_COLON = re.compile(r"(\{:\}|:)(\s|\\!)*$")  # of a := that was put together by hand
_BRACED_SIGN = re.compile(r"(?<![_^])\{(:=|=:|[=<>]|\\(leq?|geq?|lesssim|gtrsim|asymp|ll|gg) )$")
_OPERATOR = re.compile(r"[\s&]*([-+=<>/^_]|\\(le|ge|leq|geq|lesssim|gtrsim|asymp|cdot|times) )")
_WIDE = re.compile(r"\s*([1-9][\d.]*\s*(em|ex|cm|in)|\d\d|0?\.\d+\s*(cm|in))")
_DEFINING = re.compile(r"(\\(math|text)[a-z]* ?|\\(rm|tiny) |[{}\s])*(def\.?|\\Delta|\\(var)?triangle)[{}\s]*")
_IN_LAW = re.compile(r"(\\(math|text)[a-z]+ ?|\\rm |[{}\s.])*(d|D|L|p|P|law|dist|a\.s|iid|\?|!)[{}\s.]*")


def items(pieces: Iterable[Piece]) -> Iterator[Item]:
    stream = Stream(pieces)
    words: list[str] = []
    while piece := stream.take():
        if piece.kind in ("char", "space"):
            words.append(" " if piece.text == "~" else piece.text)
        elif found := list(_structure(piece, stream)):
            yield Prose("".join(words))
            yield from found
            words = []
            if piece[:2] == ("end", "document") and not _is_included(piece, stream):
                return
        elif piece.kind == "macro":
            words.append(" ")
    yield Prose("".join(words))


def _is_included(end: Piece, stream: Stream) -> bool:
    """Whether a document that ends here is a part of another, which goes on."""
    following = stream.take()
    while following and following.place.file == end.place.file:
        following = stream.take()
    stream.put_back([following] if following else [])
    return following is not None


def _structure(piece: Piece, stream: Stream) -> Iterator[Item]:
    kind, name, _ = piece
    if kind == "comment":
        yield _comment(piece)
    elif (
        kind == "par" or (kind == "macro" and name in ("par", "item", "paragraph")) or piece[:2] == ("end", "document")
    ):
        yield Boundary("paragraph")
    elif kind == "macro" and name in _SECTIONS:
        stream.accept("*")
        stream.optional()
        stream.argument()
        yield Boundary("section")
    elif kind == "$":
        display = stream.accept("$", "$", skip_space=False)
        inside = _inside(stream, ("$", "$"))
        if display:
            stream.accept("$", "$", skip_space=False)
        yield _math(inside, Math(display))
    elif kind == "macro" and name in ("[", "("):
        yield _math(_inside(stream, ("macro", "]" if name == "[" else ")")), Math(name == "["))
    elif kind == "macro" and name == "ensuremath":
        yield _math(stream.argument(), Math(display=False))
    elif kind == "begin" and _DISPLAYS.fullmatch(name):
        _skip_arguments(name, stream)
        math = Math(display=name != "math", one_statement=name.startswith(("multline", "dmath")))
        yield _math(_inside(stream, ("end", name)), math)
    elif kind in ("begin", "end") and name not in _NO_SCOPE:
        yield Boundary("begin" if kind == "begin" else "end", name)


def _inside(stream: Stream, closer: tuple[str, str]) -> list[Piece]:
    """The tokens of a formula. One that is never closed ends with its paragraph, as it does for TeX."""
    found: list[Piece] = []
    depth = 0
    while (piece := stream.take()) and not (depth <= 0 and piece[:2] == closer):
        if piece.kind == "par" and (depth <= 0 or closer[0] != "end"):
            break
        if len(found) == MAX_FORMULA:
            file, line = found[0].place
            raise LimitError(f"this formula is longer than the limit of {MAX_FORMULA:,} tokens", file=file, line=line)
        depth += (piece.kind == "{") - (piece.kind == "}")
        found.append(piece)
    return found


def _comment(piece: Piece) -> Comment:
    """The formulas in a comment lose their layout as any others do."""
    inside = [part for part in lex(piece.text, piece.place) if part.kind != "comment"]
    return Comment(_math(inside, Math(display=False, tex=False)).text.replace(GAP, " "), piece.place, tex=True)


def _is(wanted: tuple[str, str]) -> Callable[[Piece], bool]:
    return lambda piece: piece[:2] == wanted


def _skip_arguments(environment: str, stream: Stream) -> None:
    if environment.startswith(("empheq", "dmath")):
        stream.optional()
    elif stream.accept("[", skip_space=False):
        position = stream.until(_is(("char", "]")))
        if spelled(position) not in ("t", "b", "c") and position:
            stream.put_back(
                [position[0]._replace(kind="char", text="["), *position, position[-1]._replace(kind="char", text="]")]
            )
    if _WITH_ARGUMENT.fullmatch(environment):
        stream.argument()


def _math(pieces: list[Piece], math: Math) -> Math:
    """Keep what a formula says, and drop how it is laid out."""
    stream, depth = Stream(pieces), 0
    while piece := stream.take():
        kind, name, place = piece
        depth += (kind == "{") - (kind == "}")
        if kind == "comment":
            math.comments.append((len(math.text), _comment(piece)))
        elif kind in ("begin", "end") and (_LAYOUTS.fullmatch(name) or _DISPLAYS.fullmatch(name) or name == FILE):
            math.one_statement |= name.startswith("multline")
            if kind == "begin":
                _skip_arguments(name, stream)
        elif kind in ("begin", "end"):
            math.write(f"{{\\{name.strip('*')} " if kind == "begin" else "}", place)
        elif kind == "macro":
            _command(piece, stream, math, inner=depth > 0)
        elif name == "~" and math.tex:
            _write_space(math, place, inner=depth > 0)
        elif name == "=" and (colon := _COLON.search(math.text[-8:])):
            math.text = math.text[: -len(colon[0])] + ":".rjust(len(colon[0]))
            math.write("=", place)
        elif kind == "}" and (sign := _BRACED_SIGN.search(math.text[-16:])):
            math.text = math.text[: -len(sign[0])] + " " + sign[0][1:]
        elif name == "!" and math.tex:
            math.write("! ", place)  # n!= is no sign of inequality
        elif kind != "$":
            math.write(name, place)
    return math


def _command(piece: Piece, stream: Stream, math: Math, inner: bool) -> None:
    _, name, place = piece
    if name in ("\\", "cr", "newline"):
        stream.accept("*", skip_space=False)
        if stream.accept("[", skip_space=False):
            stream.until(_is(("char", "]")))
        math.write(ROW, place)
    elif name in (" ", ";"):
        _write_space(math, place, inner)
    elif name == "not" and stream.accept("="):
        math.write(r"\ne ", place)
    elif name in ("quad", "qquad"):
        math.write(" " if inner else GAP, place)
    elif name in ("hspace", "vspace", "mspace", "tag"):
        stream.accept("*")
        remark = stream.argument()
        math.write(GAP if name == "hspace" and not inner and _WIDE.match(spelled(remark)) else " ", place)
        if name == "tag" and any(part.kind == "$" for part in remark):
            _put_at_end_of_row(
                [piece._replace(text="text"), piece._replace(kind="{"), *remark, piece._replace(kind="}")], stream
            )
    elif name in ("ensuremath", "underbrace", "overbrace", "underbracket", "overbracket"):
        inside = stream.argument()
        if name != "ensuremath" and stream.accept("_" if name.startswith("under") else "^"):
            stream.argument()
        stream.put_back(inside)
    elif name in ("stackrel", "overset", "underset"):
        _annotated(piece, stream, math)
    elif name in _AS_WORDS and not inner:
        math.write_aside([Prose(_AS_WORDS[name])], place)
    elif _TEXT.fullmatch(name):
        inside = stream.argument()
        text = spelled(inside)
        if name.endswith("intertext"):
            math.write_aside(list(items(inside)), place)
            math.write(ROW, place)
        elif name == "textbf" and len(text) == 1 and text.isalpha():
            math.write(f"\\mathbf{{{text}}}", place)
        elif inner or _is_name(text, math, stream):
            math.write(f"\\mathrm{{{re.sub(r'[^A-Za-z0-9]', '', text) or 'text'}}}", place)
        elif text.strip():
            math.write_aside([Prose(" "), *items(inside), Prose(" ")], place)
    else:
        math.write(spell(piece), place)


def _is_name(text: str, math: Math, stream: Stream) -> bool:
    """Whether words in a formula stand for a quantity: one word, or several beside an operator."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", text):
        return text.lower() not in CONNECTIVES
    following = list(islice(iter(stream.take, None), 4))
    stream.put_back(following)
    is_operand = math.text.rstrip().endswith(tuple("+-=/")) or _OPERATOR.match(spelled(following))
    return bool(is_operand and re.fullmatch(r"[A-Za-z][A-Za-z -]*[A-Za-z]|\([A-Z]{1,3}\)", text))


def _write_space(math: Math, place: Place, inner: bool) -> None:
    """Three spaces in a row are a wide one."""
    is_wide = not inner and re.search(r"(\\; *){2}$", math.text[-12:])
    math.write(GAP if is_wide else r"\;", place)


def _put_at_end_of_row(pieces: list[Piece], stream: Stream) -> None:
    row = stream.until(_is(("macro", "\\")))
    stream.put_back([*row, *pieces, pieces[0]._replace(text="\\")])


def _annotated(piece: Piece, stream: Stream, math: Math) -> None:
    """A note over a sign is dropped, unless it changes the meaning of the sign."""
    note, base = stream.argument(), stream.argument()
    text, sign = spelled(note), spelled(base).strip()
    place = base[0].place if base else piece.place
    if sign == "=" and _DEFINING.fullmatch(text):
        math.write(":=", place)
    elif _IN_LAW.fullmatch(text):
        math.write(r"\equiv ", place)
    elif piece.text == "underset" and re.search(r"\\(sup|inf|max|min|lim|arg|operatorname|mathbb)", sign):
        stream.put_back([*base, Piece("char", "_", place), Piece("{", "{", place), *note, Piece("}", "}", place)])
    elif sign.isalnum():  # a decorated symbol, not a sign
        math.write(spell(piece) + f"{{{text}}}{{{sign}}}", place)
    else:
        stream.put_back(base)
