"""Displayed mathematics that stays inside the margins: aligned, broken at its sums, and shrunk as a last resort."""

import re
from collections.abc import Iterator, Sequence

LINE = 62.0  # the width of a line, in letters; the standard article class holds about as many

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_OPENING = ("{", "(", r"\left", r"\lvert", r"\lfloor", r"\lceil", r"\langle")
_CLOSING = ("}", ")", r"\right", r"\rvert", r"\rfloor", r"\rceil", r"\rangle")
_WIDTHS = {
    **dict.fromkeys(("+", "-", "=", "<", ">", r"\le", r"\ge", r"\ne", r"\lesssim", r"\gtrsim", r"\asymp"), 2.4),
    **dict.fromkeys((r"\log", r"\exp", r"\min", r"\max", r"\inf", r"\sup", r"\sum", r"\int", r"\binom"), 3.2),
    **dict.fromkeys((r"\sqrt", r"\ll", r"\gg", r"\quad", r"\cdot", r"\infty"), 2.0),
    **dict.fromkeys((r"\operatorname", r"\mathrm", r"\text", r"\left", r"\right", r"\,", "&"), 0.3),
    r"\qquad": 4.0,
    **dict.fromkeys(("(", ")", ",", "i", "j", "l", "t", "r"), 0.7),
}


def width(tex: str) -> float:
    """An estimate of the width of a formula, in letters."""
    return _group(iter(_TOKEN.findall(tex)))


def _group(tokens: Iterator[str]) -> float:
    total = 0.0
    for token in tokens:
        if token == "}":
            break
        total += _item(token, tokens)
    return total


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _group(tokens)
    if token == r"\frac":
        return 0.5 + max(_item(next(tokens, ""), tokens), _item(next(tokens, ""), tokens))
    if token in ("^", "_"):
        return 0.75 * _item(next(tokens, ""), tokens)
    return _WIDTHS.get(token, 1.5 if token.isupper() or token in ("m", "w") else 1.0)


def aligned(rows: Sequence[tuple[str, str]], end: str = "") -> str:
    """A display of rows (left side, relation sign and right side), aligned at the signs."""
    if len(rows) == 1 and width(" ".join(rows[0])) <= LINE:
        return f"\\[\n  {' '.join(rows[0]).strip()}{end}\n\\]"
    widest_right = max(width(right) for _, right in rows)
    margin = max(width(left) for left, _ in rows)
    is_stacked = margin > LINE / 4 and margin + widest_right > LINE
    margin = 0 if is_stacked else margin
    lines: list[str] = []
    for left, right in rows:
        if is_stacked:
            lines += _broken(left, LINE, "&") if left else []
        lines += _broken(right, LINE - margin, r"&\quad " if is_stacked else f"{left} &".lstrip())
    body = " \\\\\n  ".join(lines) + end
    if margin + max(width(line.partition("&")[2]) for line in lines) <= LINE + 4:
        return f"\\begin{{align*}}\n  {body}\n\\end{{align*}}"
    return shrunk(f"\\begin{{aligned}}\n  {body}\n\\end{{aligned}}")


def shrunk(tex: str) -> str:
    """A display that is scaled down if it is wider than the line. It needs graphicx."""
    return (
        f"\\[\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{$\\displaystyle\n{tex}$}}\\]"
    )


def _broken(tex: str, room: float, start: str) -> list[str]:
    lines = [""]
    for term in _terms(tex):
        if lines[-1] and width(lines[-1] + term) > room - 4 * (len(lines) > 1):
            lines.append("")
        lines[-1] += term
    return [start + lines[0], *(rf"&\qquad{{}}{line}" for line in lines[1:])]


def _terms(tex: str) -> Iterator[str]:
    """The formula cut before each `+` and `-` that stands outside all brackets."""
    depth = start = 0
    for match in re.finditer(r"\\[A-Za-z]+|[{}()]| [+-] ", tex):
        depth += (match[0] in _OPENING) - (match[0] in _CLOSING)
        if depth == 0 and match[0].startswith(" "):
            yield tex[start : match.start()]
            start = match.start()
    yield tex[start:]
