"""Writing output files whole or not at all."""

import shutil
import uuid
from os import PathLike
from pathlib import Path

from boundcalc.errors import InputError


def write(path: str | PathLike[str], content: str | bytes) -> None:
    """Replace the file at `path` in one step, so that a failure leaves the old one as it was."""
    data = content.encode() if isinstance(content, str) else content
    try:
        target = Path(path)
        if target.exists() and not target.is_file():  # a pipe or a device is written to, never replaced
            target.write_bytes(data)
        else:
            _replace(target.resolve(), data)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write the file: {getattr(error, 'strerror', error)}", file=str(path)) from error


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".boundcalc-{uuid.uuid4().hex}")
    try:
        draft.write_bytes(data)
        if target.exists():
            target.open("ab").close()  # a read-only file stays protected
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
