"""Raw results on disk: a header line, then one JSON line for each finished trial.

Lines are only ever appended, and each is synced, so a crash can damage at most the last. That one is dropped.
"""

import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from boundcalc.errors import InputError

VERSION = 1


class _Stamp(msgspec.Struct, frozen=True):
    format: Literal["boundcalc-check"]
    version: int


class Header(_Stamp, frozen=True):
    """All that the trials depend on, apart from the size."""

    experiment: str
    setup: str
    arguments: dict[str, str]
    seed: int


class Trial(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    size: int
    index: int
    values: Annotated[list[float], msgspec.Meta(min_length=1)]


class Store:
    """The finished trials of one experiment, also kept in `file` if there is one."""

    def __init__(self, file: Path | None, experiment: str, setup: str, arguments: dict[str, str], seed: int | None):
        self.file = file
        self.trials: dict[tuple[int, int], list[float]] = {}
        self.header = Header("boundcalc-check", VERSION, experiment, setup, arguments, seed or 0)
        if file is None:
            return
        try:
            self._load(file, adopt_seed=seed is None)
        except OSError as error:
            raise InputError(f"cannot use this file: {error.strerror}", file=str(file)) from error

    def add(self, trial: Trial) -> None:
        self.trials[trial.size, trial.index] = trial.values
        self._append(trial)

    def samples(self, size: int, count: int | None = None) -> list[float]:
        """The measurements of the first `count` trials at a size, or of all, in an order that timing cannot change."""
        keys = sorted(key for key in self.trials if key[0] == size and (count is None or key[1] < count))
        return [value for key in keys for value in self.trials[key]]

    def _append(self, record: msgspec.Struct) -> None:
        if self.file is None:
            return
        try:
            with self.file.open("ab") as stream:
                stream.write(msgspec.json.encode(record) + b"\n")
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise InputError(f"cannot write this file: {error.strerror}", file=str(self.file)) from error

    def _load(self, file: Path, adopt_seed: bool) -> None:
        if file.exists() and not file.is_file():
            raise InputError("results can only be kept in a regular file", file=str(file))
        content = file.read_bytes() if file.exists() else b""
        if msgspec.json.encode(self.header).startswith(content):
            file.write_bytes(b"")
            self._append(self.header)
            return
        *lines, torn = content.split(b"\n")
        saved = _read_header(lines[0] if lines else b"", file)
        if adopt_seed:
            self.header = msgspec.structs.replace(self.header, seed=saved.seed)
        for name in Header.__struct_fields__:
            if getattr(saved, name) != getattr(self.header, name):
                message = f"this file holds another run: its {name} is {getattr(saved, name)}"
                raise InputError(message, file=str(file), hint="ask the same question again, or choose another file")
        for number, line in enumerate(lines[1:], 2):
            try:
                trial = msgspec.json.decode(line, type=Trial)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise InputError(f"not a trial: {error}", file=str(file), line=number) from error
            self.trials[trial.size, trial.index] = trial.values
        if torn:
            os.truncate(file, len(content) - len(torn))


def _read_header(line: bytes, file: Path) -> Header:
    try:
        if (version := msgspec.json.decode(line, type=_Stamp).version) != VERSION:
            raise InputError(f"this file has format version {version}, and only {VERSION} can be read", file=str(file))
        return msgspec.json.decode(line, type=Header)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError("this is not a file of results from check, so it was left alone", file=str(file)) from error
