"""The files of a document. They are only ever read."""

from pathlib import Path

from boundcalc.derivation.document import Place
from boundcalc.errors import InputError, LimitError

MAX_BYTES = 10_000_000


class Files:
    """Reads each file once, and keeps its lines for the report."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self._lines: dict[str, list[str]] = {}

    def read(self, path: Path) -> str:
        name = str(path)
        if name not in self._lines:
            self._lines[name] = _text(path).split("\n")
        return "\n".join(self._lines[name])

    def line(self, place: Place) -> str:
        return self._lines[place.file][place.line - 1].strip()


def _text(path: Path) -> str:
    name = str(path)
    try:
        if not path.is_file():
            raise InputError("this is not a file" if path.exists() else "there is no such file", file=name)
        if path.stat().st_size > MAX_BYTES:
            raise LimitError(f"this file is larger than the limit of {MAX_BYTES:,} bytes", file=name)
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            "this file is not in the UTF-8 encoding", hint="save it as UTF-8", file=name, line=line
        ) from None
    except (OSError, ValueError) as error:
        raise InputError(f"this file cannot be read: {error}", file=name) from None
    if "\0" in text:
        raise InputError("this file is not text in the UTF-8 encoding", hint="save it as UTF-8", file=name)
    return text
