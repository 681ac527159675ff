"""Macros: the ways to define one, and what a use of it stands for. Substitution is all that ever happens."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from boundcalc.derivation.document import Place
from boundcalc.documents.formats.pieces import Piece, Stream, lex, spelled

# A macro that uses one of these is a program. It stays unexpanded, so formulas that use it are unchecked.
_PROGRAMMING = re.compile(r".*@.*|if(?!f$|mmode$).*|If.*|expandafter|csname|futurelet|loop|foreach|catcode|mathchoice")
# Their meaning gives a document its structure, however a class or a package typesets them.
_STRUCTURAL = re.compile(r"begin|end|item|label|tag|input|include|(sub)*section|chapter|paragraph|par|left|right")


@dataclass(frozen=True)
class Parameter:
    """`default` makes it optional; with `closer`, it runs up to that token; a `skipped` one has no number."""

    default: tuple[Piece, ...] | None = None
    closer: Piece | None = None
    skipped: str = ""  # the character that starts it

    def read(self, stream: Stream) -> list[Piece]:
        if self.skipped and self.default is None:
            stream.accept(self.skipped)
            return []
        if closer := self.closer:
            return stream.until(lambda piece: piece[:2] == closer[:2])
        if self.default is None:
            return stream.argument()
        given = stream.optional()
        return list(self.default) if given is None else given


@dataclass(frozen=True)
class Macro:
    body: tuple[Piece, ...]
    parameters: tuple[Parameter, ...] = ()

    def expand(self, stream: Stream, place: Place) -> list[Piece]:
        """The body stands where the macro was used; the arguments keep their own places."""
        read = [(parameter, parameter.read(stream)) for parameter in self.parameters]
        arguments = [argument for parameter, argument in read if not parameter.skipped]
        expanded: list[Piece] = []
        body = iter(self.body)
        for piece in body:
            if piece.text == "#" and piece.kind == "char":
                piece = next(body, piece)
                if piece.text in map(str, range(1, len(arguments) + 1)):
                    expanded += (
                        a._replace(place=place) if a.place.line == 0 else a for a in arguments[int(piece.text) - 1]
                    )
                    continue
            expanded.append(Piece(piece.kind, piece.text, place))
        return expanded


Definitions = Iterator[tuple[str, Macro | None]]  # None: defined in a way that cannot be followed
_NOWHERE = Place("", 0)
_STAR, _SIZE = Parameter(skipped="*"), Parameter(default=(), skipped="[")


def _pieces(source: str) -> list[Piece]:
    return list(lex(source, _NOWHERE))


def _macro(body: list[Piece], parameters: list[Parameter]) -> Macro | None:
    is_program = any(piece.kind == "macro" and _PROGRAMMING.fullmatch(piece.text) for piece in body)
    return None if is_program else Macro(tuple(body), tuple(parameters))


def _optional(default: list[Piece]) -> Parameter:
    return Parameter(default=tuple(piece._replace(place=_NOWHERE) for piece in default))


def _counted(stream: Stream) -> list[Parameter]:
    """The parameters that `[2][default]` declares."""
    count, default = spelled(stream.optional() or []).strip(), stream.optional()
    parameters = [Parameter()] * (int(count) if re.fullmatch(r"[0-9]", count) else 0)
    return parameters if default is None else [_optional(default), *parameters[1:]]


def _name(stream: Stream) -> str:
    stream.accept("*")
    return stream.word()


def _command(stream: Stream, _: Mapping[str, Macro | None]) -> Definitions:
    name, parameters = _name(stream), _counted(stream)
    yield name, _macro(stream.argument(), parameters)


def _provided(stream: Stream, known: Mapping[str, Macro | None]) -> Definitions:
    return ((name, macro) for name, macro in _command(stream, known) if name not in known)


def _environment(stream: Stream, _: Mapping[str, Macro | None]) -> Definitions:
    name, parameters = _name(stream), _counted(stream)
    opening, closing = _macro(stream.argument(), parameters), _macro(stream.argument(), [])
    yield f"begin {name}", closing and opening
    yield f"end {name}", opening and closing


def _def(stream: Stream, _: Mapping[str, Macro | None]) -> Definitions:
    name = stream.word()
    pattern = [piece for piece in stream.until(lambda piece: piece.kind == "{") if piece.kind != "space"]
    body = stream.until(lambda piece: piece.kind == "}")
    starts = [position for position, piece in enumerate(pattern) if piece.text == "#"]
    closers = [pattern[start + 2 : end] for start, end in zip(starts, [*starts[1:], len(pattern)], strict=False)]
    openers = pattern[: starts[0]] if starts else pattern
    if any(opener.kind != "char" for opener in openers) or any(len(closer) > 1 for closer in closers):
        yield name, None
    else:
        parameters = [Parameter(closer=closer[0] if closer else None) for closer in closers]
        yield name, _macro(body, [*(Parameter(skipped=opener.text) for opener in openers), *parameters])


def _let(stream: Stream, known: Mapping[str, Macro | None]) -> Definitions:
    name = stream.word()
    stream.accept("=")
    stream.accept(" ", "space")
    if target := stream.take():
        frozen = Macro((target._replace(kind="builtin") if target.kind == "macro" else target,))
        yield name, None if target.text in ("relax", "undefined") else known.get(target.text, frozen)


def _operator(stream: Stream, _: Mapping[str, Macro | None]) -> Definitions:
    name, body = _name(stream), [piece for piece in stream.argument() if piece.kind != "space" and piece.text != ","]
    is_word = all(piece.kind == "char" for piece in body)
    yield name, _macro([*_pieces(r"\operatorname{"), *body, *_pieces("}")] if is_word else body, [])


def _delimiters(stream: Stream, _: Mapping[str, Macro | None]) -> Definitions:
    name, left, right = _name(stream), stream.argument(), stream.argument()
    body = [*_pieces(r"\left"), *left, *_pieces(r"#1\right"), *right]
    yield name, _macro(body, [_STAR, _SIZE, Parameter()])


def _delimiters_around(stream: Stream, _: Mapping[str, Macro | None]) -> Definitions:
    name, parameters = _name(stream), _counted(stream)
    left, right, inside = stream.argument(), stream.argument(), stream.argument()
    body = [*_pieces(r"\left"), *left, *(p for p in inside if p.text != "delimsize"), *_pieces(r"\right"), *right]
    yield name, _macro(body, [_STAR, _SIZE, *parameters])


def _specified(stream: Stream, _: Mapping[str, Macro | None]) -> Definitions:
    name, signature, body = _name(stream), Stream(stream.argument()), stream.argument()
    parameters = []
    while kind := signature.word():
        if kind not in ("m", "O"):
            yield name, None
            return
        parameters.append(Parameter() if kind == "m" else _optional(signature.argument()))
    yield name, _macro(body, parameters)


DEFINERS: dict[str, Callable[[Stream, Mapping[str, Macro | None]], Definitions]] = {
    **dict.fromkeys(("newcommand", "renewcommand", "DeclareRobustCommand"), _command),
    **dict.fromkeys(("newenvironment", "renewenvironment"), _environment),
    **dict.fromkeys(("def", "gdef", "edef", "xdef"), _def),
    **dict.fromkeys(("NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"), _specified),
    "providecommand": _provided,
    "let": _let,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _delimiters,
    "DeclarePairedDelimiterX": _delimiters_around,
}


def may_redefine(name: str) -> bool:
    return not _STRUCTURAL.fullmatch(name)


# Commands that only decorate their argument, or print nothing that matters here.
PRELUDE = r"""
\def\label#1{} \def\nonumber{} \def\notag{} \def\qedhere{} \def\qed{} \def\allowbreak{} \def\relax{} \def\protect{}
\def\xspace{} \def\IEEEnonumber{} \def\IEEEyesnumber{} \def\IEEEyessubnumber{} \def\IEEEnosubnumber{} \def\IEEEQEDhere{}
\def\IEEEeqnarraynumspace{} \def\IEEEeqnarraymulticol#1#2#3{#3} \def\cancel#1{#1} \def\bcancel#1{#1}
\def\resizebox#1#2#3{#3} \def\scalebox#1#2{#2} \newcommand\allowdisplaybreaks[1][]{}
\def\phantom#1{} \def\hphantom#1{} \def\vphantom#1{} \def\index#1{} \def\nobreak{} \def\hfill{\quad}
\def\ref#1{(ref)} \def\eqref#1{(ref)} \def\cref#1{(ref)} \def\Cref#1{(ref)} \def\autoref#1{(ref)}
\def\lefteqn#1{#1} \def\shoveleft#1{#1} \def\shoveright#1{#1} \def\boxed#1{#1} \def\mathrel#1{#1}
\def\mathbin#1{#1}
\def\mathop#1{{#1}} \def\mathclap#1{#1}
\def\mathllap#1{#1} \def\mathrlap#1{#1} \def\alert#1{#1} \def\emph#1{\textit{#1}}
\def\small{} \def\footnotesize{} \def\scriptsize{} \def\normalsize{} \def\large{} \def\eqno{\quad}
\def\linebreak{} \def\vcentcolon{:} \def\coloneqq{:=} \def\eqqcolon{=:}
\newcommand\displaybreak[1][]{} \newcommand\MoveEqLeft[1][]{} \newcommand\smash[2][]{#2}
\newcommand\color[2][]{} \newcommand\textcolor[3][]{#3} \newcommand\footnote[2][]{\begin{footnote}#2\end{footnote}}
"""
# What these names mean in common packages. A document's own definition, even a provided one, comes first.
CONVENTIONS = r"""
\DeclarePairedDelimiter\abs\lvert\rvert \DeclarePairedDelimiter\norm\lVert\rVert
\DeclarePairedDelimiter\ceil\lceil\rceil \DeclarePairedDelimiter\floor\lfloor\rfloor
\def\eps{\epsilon} \def\dd{\,\mathrm{d}} \def\E{\mathbb{E}} \def\R{\mathbb{R}}
"""
