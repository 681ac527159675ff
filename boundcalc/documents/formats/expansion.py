"""Macros and included files, followed until only LaTeX's own commands are left."""

import os
from collections import ChainMap
from collections.abc import Iterable, Iterator
from pathlib import Path

from boundcalc import deadline
from boundcalc.derivation.document import Place
from boundcalc.documents.formats.files import Files
from boundcalc.documents.formats.macros import CONVENTIONS, DEFINERS, PRELUDE, Macro, may_redefine
from boundcalc.documents.formats.pieces import Piece, Stream, lex, spelled
from boundcalc.documents.items import FILE
from boundcalc.errors import InputError, LimitError

MAX_EXPANSION = 200_000  # tokens from one use of a macro
MAX_TOKENS = 10_000_000  # tokens from all macros and included files
MAX_INCLUDE_DEPTH = 30
_INCLUDES = ("input", "include", "subfile", "import", "subimport")
_PACKAGES = ("usepackage", "RequirePackage")


class Expander:
    def __init__(self, root: Path, files: Files) -> None:
        self._root, self._files = root, files
        self._open = [root.resolve()]  # the files being read, outermost first
        self._packages: set[Path] = set()
        self._total = 0
        self._in_body = False
        self._macros: ChainMap[str, Macro | None] = ChainMap()
        self._learn(lex(CONVENTIONS, Place("", 0)))
        self._conventions, self._macros = self._macros, ChainMap()
        self._learn(lex(PRELUDE, Place("", 0)))

    def expand(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        stream, run, origin = Stream(pieces), 0, None
        while True:
            if not stream.pending:
                run, origin = 0, None
            if (piece := stream.take()) is None:
                return
            if piece.kind in ("macro", "builtin"):
                if (expanded := self._replacement(piece, stream)) is None:
                    yield from self._command(piece, stream)
                    continue
                origin, run = origin or piece, run + len(expanded) + 1
                if run > MAX_EXPANSION:
                    file, line = origin.place
                    raise LimitError(f"the macro \\{origin.text} never stops expanding", file=file, line=line)
                self._spend(len(expanded), piece)
                stream.put_back(expanded)
            elif piece.kind == "comment":
                yield self._expanded_comment(piece)
            else:
                self._group(piece.kind)
                self._in_body |= piece[:2] == ("begin", "document")
                yield piece

    def _expanded_comment(self, comment: Piece) -> Piece:
        inside = (piece for piece in lex(comment.text, comment.place) if piece.kind != "comment")
        return comment._replace(text=spelled(self.expand(inside)))

    def _replacement(self, piece: Piece, stream: Stream) -> list[Piece] | None:
        if piece.kind == "builtin":
            return None
        if piece.text in ("begin", "end"):
            name = stream.word()
            boundary = Piece(piece.text, name, piece.place)
            macro = self._macros.get(f"{piece.text} {name}")
            inside = macro.expand(stream, piece.place) if macro else []
            return [boundary, *inside] if piece.text == "begin" else [*inside, boundary]
        if piece.text == "ifmmode":
            return self._branches(stream)[0]
        if piece.text == "iffalse":
            return self._branches(stream)[1]
        macro = self._macros.get(piece.text, self._conventions.get(piece.text))
        return macro.expand(stream, piece.place) if macro else None

    @staticmethod
    def _branches(stream: Stream) -> tuple[list[Piece], list[Piece]]:
        branches: tuple[list[Piece], list[Piece]] = ([], [])
        depth, side = 0, 0
        while piece := stream.take():
            name = piece.text if piece.kind == "macro" else ""
            if name == "fi" and depth == 0:
                break
            if name == "else" and depth == 0:
                side = 1
            else:
                depth += (name.startswith("if") and name not in ("iff", "ifthenelse")) - (name == "fi")
                branches[side].append(piece)
        return branches

    def _group(self, kind: str) -> None:
        """A definition ends with the braces or the environment around it."""
        if kind in ("{", "begin") and len(self._macros.maps) < 1000:
            self._macros.maps.insert(0, {})
        elif kind in ("}", "end") and len(self._macros.maps) > 1:
            del self._macros.maps[0]

    def _command(self, piece: Piece, stream: Stream) -> Iterator[Piece]:
        if piece.text in _INCLUDES:
            if path := self._included(piece, stream):
                yield from [Piece("begin", FILE, piece.place)] * (in_body := self._in_body)
                yield from self.expand(self._reading(path, piece))
                yield from [Piece("end", FILE, piece.place)] * in_body
        elif not self._declaration(piece, stream):
            yield piece._replace(kind="macro")

    def _declaration(self, piece: Piece, stream: Stream) -> bool:
        """Take in a definition or a local package, if that is what the command starts."""
        if piece.text in DEFINERS:
            for name, macro in DEFINERS[piece.text](stream, self._macros):
                if may_redefine(name) or not piece.place.file:
                    self._macros.maps[-1 if piece.text in ("gdef", "xdef") else 0][name] = macro
        elif piece.text in _PACKAGES:
            stream.optional()
            for name in stream.word().split(","):
                path = self._find(name.strip(), ".sty", piece)
                if path and path not in self._packages:
                    self._packages.add(path)
                    self._learn(self._reading(path, piece))
        return piece.text in DEFINERS or piece.text in _PACKAGES

    def _learn(self, pieces: Iterable[Piece]) -> None:
        """Take the definitions from a package, and nothing else."""
        stream = Stream(pieces)
        while piece := stream.take():
            if piece.kind != "macro" or self._declaration(piece, stream):
                continue
            if piece.text == "input" and (path := self._find(stream.word(), ".tex", piece)):
                self._learn(self._reading(path, piece))

    def _included(self, piece: Piece, stream: Stream) -> Path | None:
        if stream.accept("{", "{"):
            inside = stream.until(lambda closer: closer.kind == "}")
        else:
            inside = stream.until(lambda after: after.kind != "char")
        name = spelled(self.expand(inside)).strip()
        name = str(Path(name, stream.word())) if piece.text.endswith("import") else name
        path = self._find(name, ".tex", piece)
        if path is None:
            self._files.notes.append(f"{piece.place}: {name} was not found, so nothing in it was checked.")
        return path

    def _find(self, name: str, suffix: str, piece: Piece) -> Path | None:
        """As TeX does, look from the folder of the main file; then from that of the file in hand."""
        folders = (self._root.parent, Path(piece.place.file).parent)
        names = (name + suffix, name) if suffix == ".tex" else (name + suffix,)
        return next((folder / full for folder in folders for full in names if os.path.isfile(folder / full)), None)  # noqa: PTH113

    def _reading(self, path: Path, piece: Piece) -> Iterator[Piece]:
        file, line = piece.place
        if path.resolve() in self._open:
            cycle = [*self._open[self._open.index(path.resolve()) :], path]
            raise InputError(f"files include each other: {' -> '.join(p.name for p in cycle)}", file=file, line=line)
        if len(self._open) > MAX_INCLUDE_DEPTH:
            raise LimitError(f"files are included more than {MAX_INCLUDE_DEPTH} deep", file=file, line=line)
        source = self._files.read(path)
        self._spend(len(source) + 1000, piece)
        self._open.append(path.resolve())
        for token in lex(source, Place(str(path), 1)):
            if token[:2] == ("macro", "endinput"):
                break
            yield token
        self._open.pop()

    def _spend(self, tokens: int, piece: Piece) -> None:
        deadline.check()
        self._total += tokens
        if self._total > MAX_TOKENS:
            file, line = piece.place
            raise LimitError(f"the document expands past the limit of {MAX_TOKENS:,} tokens", file=file, line=line)
