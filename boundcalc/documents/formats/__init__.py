"""A file in LaTeX, Markdown or plain text, as prose, formulas, comments and boundaries."""

from collections.abc import Iterator
from pathlib import Path

from boundcalc.derivation.document import Place
from boundcalc.documents.formats import markdown, tex, text
from boundcalc.documents.formats.expansion import Expander
from boundcalc.documents.formats.files import Files
from boundcalc.documents.formats.pieces import lex
from boundcalc.documents.items import Item

__all__ = ["Files", "read"]

_LATEX = (".tex", ".ltx", ".latex")
_MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")


def read(path: Path, files: Files) -> Iterator[Item]:
    """The suffix gives the format. Any other file is plain text."""
    source, start, suffix = files.read(path), Place(str(path), 1), path.suffix.lower()
    if suffix not in _LATEX + _MARKDOWN:
        return text.items(source, str(path))
    pieces = lex(source, start) if suffix in _LATEX else markdown.pieces(source, start)
    return tex.items(Expander(path, files).expand(pieces))
