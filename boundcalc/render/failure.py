"""Bad input, for the terminal and as JSON."""

from click import style

from boundcalc.errors import InputError

_MARGIN = 60  # characters shown on each side of the place


def error_text(error: InputError) -> str:
    lines = [f"{style('error:', fg='red', bold=True)} {error}"]
    if error.text and error.span:
        start, end = error.span
        first = max(start - _MARGIN, 0)
        shown = "".join(c if c.isprintable() else " " for c in error.text[first : start + 2 * _MARGIN])
        carets = "^" * max(min(end - start, len(shown) - start + first), 1)
        lines += [f"  {shown}", f"  {' ' * (start - first)}{style(carets, fg='red', bold=True)}"]
    if error.hint:
        lines.append(f"{style('hint:', bold=True)} {error.hint}")
    return "\n".join(lines)


def error_data(error: InputError) -> dict[str, object]:
    details = {"hint": error.hint, "text": error.text, "span": error.span, "file": error.file, "line": error.line}
    return {"status": "error", "message": str(error)} | {key: value for key, value in details.items() if value}
