"""Cut rule files into entries without parsing them, so that a question pays only for the entries that it touches."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from boundcalc.errors import InputError, LimitError

VERSION = 1
MAX_FILE_BYTES = 20_000_000

_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*(\w+)[ \t]*\]\]", re.MULTILINE)
_TOML_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")


@dataclass(frozen=True, eq=False)
class Block:
    """The text of one entry, from its `[[kind]]` line to the next."""

    kind: str
    text: str
    file: str
    line: int
    is_builtin: bool

    def table(self) -> dict[str, Any]:
        try:
            found = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            place = _TOML_PLACE.search(str(error))
            offset = int(place[1]) - 1 if place and place[1] else self.text.rstrip().count("\n")
            message = f"this is not valid TOML: {_TOML_PLACE.sub('', str(error))}"
            raise InputError(message, file=self.file, line=self.line + offset) from None
        if not self.kind:
            return found
        if stray := sorted(found.keys() - {self.kind}):
            raise self.error(f"an entry starts with a line such as [[rule]], not [{stray[0]}]", near=f"[{stray[0]}")
        table: dict[str, Any] = found[self.kind][0]
        return table

    def error(self, message: str, near: str = "", hint: str | None = None) -> InputError:
        return InputError(message, hint=hint, file=self.file, line=self._line_of(near))

    @contextmanager
    def blaming(self, near: str) -> Iterator[None]:
        """Give bad input in the enclosed code the place of the text `near`."""
        try:
            yield
        except InputError as error:
            raise (error if error.file else replace(error, file=self.file, line=self._line_of(near))) from None

    def _line_of(self, near: str) -> int:
        starts_a_line = re.search(rf"^[ \t]*{re.escape(near)}\b", self.text, re.MULTILINE) if near else None
        quoted = self.text.find(f'"{near}"')
        place = starts_a_line.start() if starts_a_line else quoted if quoted >= 0 else max(self.text.find(near), 0)
        return self.line + self.text.count("\n", 0, place)


def blocks_in(folder: Path, is_builtin: bool = False) -> Iterator[Block]:
    """The entries of all rule files under a folder, in the order of the files' names."""
    if not folder.is_dir():
        raise InputError(f"there is no folder of rules at {folder}")
    files = sorted(folder.rglob("*.toml"))
    if not files:
        raise InputError(f"the folder {folder} holds no rule files", hint="their names end in .toml")
    for file in files:
        yield from _blocks(_read(file), f"rules/{file.name}" if is_builtin else str(file), is_builtin)


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise LimitError(f"a rule file may have at most {MAX_FILE_BYTES:,} bytes", file=str(file))
        return file.read_text(encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", file=str(file)) from None
    except UnicodeDecodeError:
        raise InputError("this file is not text in UTF-8", file=str(file)) from None


def _blocks(text: str, file: str, is_builtin: bool) -> Iterator[Block]:
    headers = list(_HEADER.finditer(text))
    starts = [*(header.start() for header in headers), len(text)]
    opening = Block("", text[: starts[0]], file, 1, is_builtin)
    _check_opening(opening)
    line = 1 + opening.text.count("\n")
    for header, end in zip(headers, starts[1:], strict=True):
        block = Block(header[1], text[header.start() : end], file, line, is_builtin)
        yield block
        line += block.text.count("\n")


def _check_opening(opening: Block) -> None:
    table = opening.table()
    if "version" not in table:
        raise opening.error("a rule file starts with its format's version", hint=f"add the line: version = {VERSION}")
    if table["version"] != VERSION:
        raise opening.error(f"this boundcalc reads version {VERSION} of the format, not {table['version']}", "version")
    if stray := sorted(table.keys() - {"version"}):
        raise opening.error(
            f"'{stray[0]}' stands outside any entry", stray[0], "start one with a line such as [[rule]]"
        )
