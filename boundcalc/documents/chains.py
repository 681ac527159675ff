"""A formula cut into chains of relations. Rows continue a chain; words, commas and wide spaces end one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from boundcalc.documents.items import ASIDE, DISPLAY, GAP, ROW, Boundary, Chain, Comment, Item, Math, Prose, Sign
from boundcalc.syntax.tokens import Token, scan

_LAYOUT = ("&", GAP.strip())
_PUNCTUATION = (",", ";", ".", ":")
_OPERATORS = ("+", "-", "*", "/", "wedge", "vee")
_UNSEEN = re.compile(r"\\\\|&|\\gap |(?:\\[,;:! ]|[\s~])+$")
_LABEL = re.compile(r"[(\[][^-+/^]*[)\]]|\\mathrm\{\w+\}|\\(square|blacksquare|Box|checkmark)")
_SUBSCRIPT = re.compile(r"\s*_\s*(\{[^{}]*\}|\\[A-Za-z]+|\w)")  # of \lesssim_p
_OPERATOR_IN_WORDS = re.compile(r"[\s-]*(?:(?:th|st)\s+)?(?:smallest|largest|quantile|times|plus|minus)\b")
MENTION = " X "  # stands in the prose for a formula that states nothing
_CONSTANTS = re.compile(r"(?:[Cc]'*(?:_(?:\d|\{\d\}))?\s*(?:,\s*|$))+")


def mention(formula: str) -> str:
    """What stands for a formula among the words. Unnamed constants are told apart: to choose one changes nothing."""
    return " XC " if _CONSTANTS.fullmatch(formula) else MENTION


@dataclass
class _Run:
    """The tokens of one statement."""

    tokens: list[Token] = field(default_factory=list)
    signs: list[Token] = field(default_factory=list)
    is_remark: bool = False
    doubt: str = ""

    @property
    def is_open(self) -> bool:
        return bool(self.tokens) and self.tokens[-1].kind in (*_OPERATORS, "relation")


def _rows(math: Math) -> Iterator[list[tuple[Token, bool]]]:
    """The tokens of each row, and whether each is outside all brackets. A row goes on while a bracket is open."""
    row: list[tuple[Token, bool]] = []
    depth, has_words = 0, False
    for token in scan(math.text)[0]:
        if token.text == ROW and depth == 0:
            yield row
            row, has_words = [], False
        elif not (token.kind == "close" and depth == 0 and has_words):  # else its bracket opened among the words
            depth = max(depth - (token.kind == "close"), 0)
            if token.text == "(" and depth == 0 and math.text[token.end : token.end + 4].lstrip().startswith(ASIDE):
                row.append((token._replace(kind="command", text=GAP.strip(), end=token.start), True))
            row.append((token, depth == 0))
            depth += token.kind == "open"
            has_words |= token.text == ASIDE
    yield row


def _segments(row: list[tuple[Token, bool]]) -> Iterator[_Run | Token]:
    """The statements of a row, with the words and punctuation between them."""
    run = _Run()
    for position, (token, outside) in enumerate(row):
        if not outside or token.text not in (*_LAYOUT, *_PUNCTUATION, ASIDE):
            run.tokens.append(token)
            run.signs += [token] * (outside and token.kind == "relation")
            continue
        following = next((row[at][0] for at in range(position + 1, len(row)) if row[at][0].text not in _LAYOUT), None)
        if token.text in _LAYOUT:
            joins = following is None or following.kind in (*_OPERATORS, "relation")
            is_tag = following is not None and following.text == "(" and token.text != "&" and len(run.tokens) > 1
            if run.is_open or joins or not (run.signs or is_tag):
                continue
        elif token.text == "," and run.tokens and not run.signs and following and following.text != ASIDE:
            run.tokens.append(token)  # a, b > 0
            continue
        if run.tokens:
            yield run
        yield token
        run = _Run()
    if run.tokens:
        yield run


def _continues(run: _Run, main: _Run, math: Math, has_left_column: bool) -> bool:
    """Whether the first statement of a row goes on from that of the row above."""
    first = run.tokens[0]
    if main.is_open or first.kind == "relation" or (math.one_statement and not (main.signs and run.signs)):
        return True
    if first.kind in _OPERATORS:
        return first.kind != "-" or not run.signs or math.one_statement or not has_left_column
    if main.signs and not run.signs and math.tex:
        main.doubt = "a row of this display may or may not belong to it"
        return True
    return False


def split(math: Math, last_side: str) -> Iterator[Item]:
    """The chains of a formula and the words among them. A display that starts with a sign goes on from `last_side`."""
    parts: list[_Run | Token] = []
    main: _Run | None = None
    for row in _rows(math):
        is_first = True
        for part in _segments(row):
            if isinstance(part, _Run):
                has_left_column = row[0][0].text not in _LAYOUT and (
                    math.tex or not math.text.startswith(" ", part.tokens[0].end)
                )
                if is_first and main and _continues(part, main, math, has_left_column):
                    main.tokens += part.tokens
                    main.signs += part.signs
                    is_first = False
                    continue
                main, part.is_remark, is_first = part if is_first else main, not is_first, False
            parts.append(part)
    comments = list(math.comments)
    for position, part in enumerate(parts):
        if isinstance(part, Token):
            yield from math.asides.get(part.start) or [Prose(f"{part.text} " if part.text in _PUNCTUATION else " ")]
        elif part.signs and not _is_enumeration(parts[position + 1 : position + 3]):
            if _is_cut_short(parts[position + 1 : position + 6], math):
                part.doubt = "what follows it in its row may or may not belong to it"
            yield from _chain(part, math, "" if position else last_side, comments)
        elif len(part.tokens) > 2 and (part.tokens[0].text, part.tokens[-1].text) == ("(", ")") and part.is_remark:
            yield from split(_inside(math, part.tokens[0].end, part.tokens[-1].start), "")
        else:
            formula = math.text[part.tokens[0].start : part.tokens[-1].end]
            yield Prose(mention(formula), formula)
    yield from (comment for _, comment in comments)


def _inside(math: Math, start: int, end: int) -> Math:
    """A remark in brackets, such as `(x \\ge 1)`."""
    inner = Math(display=False, tex=math.tex)
    inner.write_aside([Prose(" where ")], math.places[start])
    inner.asides |= {at - start + 1: items for at, items in math.asides.items() if start <= at < end}
    inner.text, inner.places = inner.text + math.text[start:end], inner.places + math.places[start:end]
    return inner


def _is_cut_short(following: list[_Run | Token], math: Math) -> bool:
    """Whether a side may go on after words (`+ c`) or after a wide space (a factor)."""
    between = list(takewhile(lambda part: isinstance(part, Token), following))
    rest = following[len(between)] if following[len(between) :] else None
    if not isinstance(rest, _Run) or not rest.is_remark:
        return False
    is_spaced = all(isinstance(part, Token) and part.text in _LAYOUT for part in between)
    is_label = _LABEL.fullmatch(math.text[rest.tokens[0].start : rest.tokens[-1].end])
    is_sentence = len(rest.tokens) > 2 and any(token.kind == "relation" or token.text == ASIDE for token in rest.tokens)
    said = (item for part in between if isinstance(part, Token) for item in math.asides.get(part.start, ()))
    is_operator = any(isinstance(item, Prose) and _OPERATOR_IN_WORDS.match(item.text) for item in said)
    return is_operator or rest.tokens[0].kind in ("+", "*", "/") or (is_spaced and not is_label and not is_sentence)


def _is_enumeration(following: list[_Run | Token]) -> bool:
    """`i = 1, \\dots, n`"""
    match following:
        case [Token(text=","), _Run(tokens=[first, *_]) as rest] if rest.is_remark:
            return "dots" in first.text or first.text == "…" or (not rest.signs and first.kind == "number")
        case [Token(text=","), Token(text=".")]:
            return True
    return False


def _text(math: Math, tokens: list[Token], start: int, end: int) -> str:
    """The source of a side: its own tokens and the spacing between them, without remarks on earlier rows."""
    text, position = "", start
    for token in tokens:
        if start <= token.start < end and token.end > position:
            between = math.text[position : token.start]
            if ROW in between or ASIDE in between:
                between = " " + re.split(r"\\\\|¶", between)[-1]
            text += between + math.text[token.start : token.end]
            position = token.end
    return _UNSEEN.sub(" ", text).strip()


def _chain(run: _Run, math: Math, last_side: str, comments: list[tuple[int, Comment]]) -> Iterator[Item]:
    subscripts = (_SUBSCRIPT.match(math.text, sign.end) for sign in run.signs)
    run.signs = [
        sign._replace(end=found.end()) if found else sign for sign, found in zip(run.signs, subscripts, strict=True)
    ]
    size = re.search(r"\\(?:left|[bB]igg?l?)\s*$", math.text[max(run.tokens[0].start - 12, 0) : run.tokens[0].start])
    starts = [run.tokens[0].start - (len(size[0]) if size else 0), *(sign.end for sign in run.signs)]
    ends = [*(sign.start for sign in run.signs), run.tokens[-1].end]
    sides = [_text(math, run.tokens, start, end) for start, end in zip(starts, ends, strict=True)]
    doubt = run.doubt
    if not sides[0] and math.display and last_side and not run.is_remark:
        sides[0], doubt = last_side, "its left side was taken from the display before it"
    elif not sides[0]:
        del sides[0], run.signs[0]
        if not run.signs:
            yield Prose(MENTION, math.text[run.tokens[0].start : run.tokens[-1].end])
            return
    signs = []
    for sign in run.signs:
        earlier = [entry for entry in comments if entry[0] <= sign.start]
        comments[:] = comments[len(earlier) :]
        typed = math.text[sign.start : sign.end]
        signs.append(Sign(typed, sign.text, math.places[sign.start], tuple(comment for _, comment in earlier)))
    yield Chain(sides, signs, math.display, math.tex, run.is_remark, doubt)


def with_chains(items: Iterator[Item] | list[Item]) -> Iterator[Item]:
    """The document with every formula replaced by its chains."""
    last_side, may_end = "", False
    for item in items:
        if isinstance(item, Math) or (isinstance(item, Prose) and item.text.strip()):
            starts_anew = item.display if isinstance(item, Math) else item.text.lstrip()[0].isupper()
            yield from [Prose(". ")] * (may_end and starts_anew)  # many authors put no full stop in a display
            may_end = isinstance(item, Math) and item.display and not item.text.rstrip(" \\").endswith(",")
        if not isinstance(item, Math):
            yield item
            continue
        is_scope = item.tex and bool(item.comments)
        yield from [Boundary("begin", DISPLAY)] * is_scope
        for part in with_chains(list(split(item, last_side))):
            if isinstance(part, Chain) and part.display and not part.is_remark:
                last_side = part.sides[-1]
            yield part
        yield from [Boundary("end", DISPLAY)] * is_scope
