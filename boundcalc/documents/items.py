"""What a document consists of, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from boundcalc.derivation.document import Place

ASIDE = "¶"  # stands in a formula for words, which are kept in `Math.asides`
DEFINING = (":=", "=:")
DISPLAY = "display"  # the name of the boundary around a display that holds comments
FILE = "included file"  # and of that around a file that the body of a document includes
GENERAL = "general"  # and of the end of a case after which the text leaves its last hypothesis behind
ROW = r"\\"
GAP = r"\gap "  # a wide space, which may end a statement


class Prose(NamedTuple):
    text: str
    formula: str = ""  # one that states nothing, for which the text stands


class Comment(NamedTuple):
    """What follows `boundcalc:` in a comment."""

    text: str
    place: Place
    tex: bool = False  # it stands among formulas in TeX


class Boundary(NamedTuple):
    kind: Literal["begin", "end", "section", "case", "paragraph"]
    name: str = ""  # of the environment


@dataclass
class Math:
    """A display or an inline formula, with macros expanded and the place of every character."""

    display: bool
    tex: bool = True
    one_statement: bool = False  # its rows are one long line, as in multline
    text: str = ""
    places: list[Place] = field(default_factory=list)
    asides: dict[int, list[Item]] = field(default_factory=dict)
    comments: list[tuple[int, Comment]] = field(default_factory=list)

    def write(self, text: str, place: Place) -> None:
        self.text += text
        self.places += [place] * len(text)

    def write_aside(self, items: list[Item], place: Place) -> None:
        self.asides[len(self.text)] = items
        self.write(ASIDE, place)


class Sign(NamedTuple):
    """The relation sign of one link, and the comments that stand before it inside its display."""

    text: str
    op: str  # the canonical spelling
    place: Place
    comments: tuple[Comment, ...] = ()


@dataclass
class Chain:
    """Sides with a relation sign between each two."""

    sides: list[str]
    signs: list[Sign]
    display: bool
    tex: bool
    is_remark: bool = False  # it follows another statement in its row, as a side condition does
    doubt: str = ""  # why it may have been put together wrongly

    def link(self, position: int) -> str:
        return f"{self.sides[position]} {self.signs[position].text} {self.sides[position + 1]}"

    def equated(self, position: int) -> str:
        """The link, with a definition written as an equation."""
        is_defining = self.signs[position].op in DEFINING
        return " = ".join(self.sides[position : position + 2]) if is_defining else self.link(position)


Item: TypeAlias = Prose | Comment | Boundary | Math | Chain
