"""Text to tokens. The three spellings meet here: later stages see one token for `\\sigma`, `σ` and `sigma`."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from boundcalc.errors import AmbiguousError, LimitError
from boundcalc.syntax.declarations import Declarations
from boundcalc.syntax.limits import MAX_LENGTH
from boundcalc.syntax.vocabulary import (
    COMBINING_MARKS,
    DECORATED,
    FOREIGN_FUNCTIONS,
    FUNCTIONS,
    GREEK,
    SIGNS,
    SYNONYMS,
)


class Token(NamedTuple):
    kind: str
    text: str  # the canonical spelling
    start: int
    end: int


@dataclass(frozen=True)
class Spelling:
    tex: bool  # an argument without braces is one character
    loose: bool  # a run of letters is a product


_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᐟⁿⁱᵃᵇᶜᵈᵉᶠᵍʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵅᵝᵞᵟ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
_LOOK_ALIKES = {"−": "-", "–": "-", "‐": "-", "‑": "-", "∆": "Δ", "ˆ": "^", "’": "'", "ᐟ": "/", "ɑ": "α", "ɛ": "ε"}
_INVISIBLE = "\u200b\u2060\u2061\u2062\ufeff"
_UPRIGHT = r"mathrm|mathit|mathsf|mathtt|text(?:rm|it|sf|up|normal|sc)?|mbox|operatorname\*?"
_STYLE = r"""\\[,;:!>\ \n]|\{\}(?![_^])|\\math(?:open|close)\s*\{\}|\\smash\s*\[[tb]+\]
    |\\(?:q?quad|(?:display|text|script)style|(?:no)?limits|(?:neg)?(?:thin|med|thick|en)space|enskip|smash|boxed
        |nonumber|notag|math(?:op|bin|rel|open|close|ord|strut))(?![A-Za-z])
    |\\(?:[hm]space\*?|[hv]?phantom|label)\s*\{(?:[^{}]|\{[^{}]*\})*\}
    |\\(?:m?kern|[hm]skip)\s*-?[\d.]+\s*(?:mu|pt|em|ex|mm)"""
_PATTERN = re.compile(
    rf"""(?P<number>\d{{1,3}}(?:(?:\\,|\{{,\}})\d{{3}})+(?!\d)|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)
    |(?P<word>[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*)
    |(?P<blank>\s+|~(?!~))
    |(?P<style>{_STYLE})
    |(?P<size>\\(?:m?left|m?right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*[.<>]?)
    |(?P<upright>\\(?:{_UPRIGHT})\s*\{{(?P<braced>[A-Za-z](?:[A-Za-z0-9]|\\_)*)\}}
        |\\(?:{_UPRIGHT})\s+(?P<letter>[A-Za-z])|\{{\\(?:rm|it|sf)\s+(?P<switched>[A-Za-z][A-Za-z0-9]*)\s*\}})
    |(?P<superscript>[{_SUPERSCRIPTS}]+)|(?P<subscript>[{_SUBSCRIPTS}]+)|(?P<fraction>[¼-¾⅐-⅞])
    |(?P<sign>\\[A-Za-z]+|\\.|\*\*|<[=~<]|>[=~>]|~~|==|!=|:=|=:|->|.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_WRAPPED = re.compile(
    r"\s*(?:\$\$(.*)\$\$|\$(.*)\$|\\\((.*)\\\)|\\\[(.*)\\\]|"
    r"\\begin\{(?:equation|align|gather|displaymath)\*?\}(.*)\\end\{[a-z]+\*?\})\s*[.,;]?\s*",
    re.DOTALL,
)
_RUN_ON_SUBSCRIPT = re.compile(r"[A-Za-z]+_\d+[A-Za-z].*")  # C_1d
_LOGARITHM = re.compile(r"log(?:_?(\d+)|_([A-Za-z]))")
_RUN_ON = re.compile(r"([A-Za-z]{0,2})(log|sqrt)([A-Za-z]?)")
_INFIX = ("+", "-", "*", "/", "wedge", "vee", "relation")
_PAIRS_OF_LETTERS = ("mu", "nu", "xi")  # in the TeX of a document, e^{-nu^2} is about n and u
_WHOLE_SUBSCRIPTS = ("min", "max", "eff", "opt")


def _fold(character: str) -> str:
    """The ordinary character that a look-alike from a PDF stands for."""
    if character in _INVISIBLE:
        return " "
    folded = unicodedata.normalize("NFKC", character)
    return _LOOK_ALIKES.get(folded, _LOOK_ALIKES.get(character, folded if len(folded) == 1 else character))


def _folded(text: str) -> str:
    keep = _SUPERSCRIPTS + _SUBSCRIPTS
    return "".join(c if c.isascii() or c in SIGNS or c in keep else _fold(c) for c in text)


def _sized(size: str, sign: Token) -> Token:
    """`\\left|` opens and `\\right|` closes, where a bare bar could do either."""
    side = "open" if size.endswith(("left", "l")) else "close" if size.endswith(("right", "r")) else "bar"
    return sign._replace(kind=side)


def scan(text: str, start: int = 0, end: int | None = None) -> tuple[list[Token], Spelling]:
    """The tokens of a stretch of text, with runs of letters still whole. Nothing is refused yet."""
    source = text if text.isascii() else _folded(text)
    tokens: list[Token] = []
    tex = unicode = False
    size = ""
    for match in _PATTERN.finditer(source, start, len(text) if end is None else end):
        if (group := match.lastgroup) == "blank":
            continue
        found, (left, right) = match[0], match.span()
        if group == "word":
            tokens.append(Token("word", found, left, right))
        elif group == "number":
            tokens.append(Token("number", found.replace("\\,", "").replace("{,}", ""), left, right))
        elif group == "sign":
            if found in COMBINING_MARKS and tokens and tokens[-1].kind in ("word", "name"):
                tokens[-1] = Token("name", tokens[-1].text + COMBINING_MARKS[found], tokens[-1].start, right)
                continue
            kind, canonical = SIGNS.get(found) or ("command" if found[1:].isalpha() else "unknown", found)
            token = Token(kind, canonical, left, right)
            tokens.append(_sized(size, token) if size and kind == "bar" else token)
            if kind == "relation":
                continue
        elif group == "upright":
            name = (match["braced"] or match["letter"] or match["switched"]).replace("\\_", "_")
            kind = "function" if name in FUNCTIONS else "operator" if "operatorname" in found else "name"
            tokens.append(Token(kind, FUNCTIONS.get(name, name), left, right))
        elif group == "size" and found[-1] in "<>":
            tokens.append(Token(*SIGNS["⟨" if found[-1] == "<" else "⟩"], left, right))
        elif group in ("superscript", "subscript", "fraction"):
            inner, _ = scan("".join(map(_fold, unicodedata.normalize("NFKC", found))))
            script = [] if group == "fraction" else [("^", "^") if group == "superscript" else ("_", "_")]
            parts = [*script, ("open", "{"), *(token[:2] for token in inner), ("close", "}")]
            tokens += [Token(kind, canonical, left, right) for kind, canonical in parts]
        size = found.strip() if group == "size" else ""
        tex = tex or found[0] in "\\{"
        unicode = unicode or (source is not text and not text[left:right].isascii())
    return tokens, Spelling(tex, tex or unicode)


def _is_function(word: str, declarations: Declarations) -> bool:
    return word in FUNCTIONS or word in declarations.calls or bool(_LOGARITHM.fullmatch(word))


def _has_juxtaposition(tokens: list[Token], declarations: Declarations) -> bool:
    subscripted = [token.text for token in tokens if "_" in token.text]
    if any(_RUN_ON_SUBSCRIPT.fullmatch(text) and not declarations.declares(text) for text in subscripted):
        return True
    for before, after in pairwise(tokens):
        if before.kind in ("word", "number", "close", "!") and after.kind in ("word", "number", "open"):
            is_call = after.kind == "open" and before.kind == "word"
            if not (is_call and (_is_function(before.text, declarations) or before.text in ("O", "o", "Theta"))):
                return True
    return False


def _is_name(word: str, declarations: Declarations) -> bool:
    """Whether a run of letters stays whole, even where others are split."""
    return bool(word in SYNONYMS or word == "oo" or DECORATED.fullmatch(word) or declarations.declares(word))


def is_known_word(word: str) -> bool:
    """Whether the language gives a run of letters a meaning."""
    return word in FOREIGN_FUNCTIONS or _is_function(word, Declarations()) or _is_name(word, Declarations())


class _Words:
    """Turns runs of letters into functions, names, or products of letters."""

    def __init__(self, text: str, spelling: Spelling, declarations: Declarations) -> None:
        self.text, self.spelling, self.declarations = text, spelling, declarations

    def resolve(self, before: Token | None, token: Token, after: Token | None) -> Iterator[Token]:
        _, word, start, end = token
        called = after is not None and after.text == "("
        if before and before.kind == "_" and (not self.spelling.tex or word in _WHOLE_SUBSCRIPTS):
            yield Token("name", SYNONYMS.get(word, word), start, end)
        elif word in ("sum", "int") and after is not None and after.kind == "_":
            yield Token("command", f"\\{word}", start, end)
        elif self.declarations.tex and word in _PAIRS_OF_LETTERS:
            yield from self._split(token, after)
        elif word in FUNCTIONS:
            yield Token("function", FUNCTIONS[word], start, end)
        elif based := _LOGARITHM.fullmatch(word):
            base = ("number", based[1]) if based[1] else ("name", based[2])
            parts = [("function", "log"), ("_", "_"), ("open", "{"), base, ("close", "}")]
            yield from (Token(kind, text, start, end) for kind, text in parts)
        elif (called and word in self.declarations.calls) or (word in FOREIGN_FUNCTIONS and self.spelling.loose):
            yield Token("operator", word, start, end)
        elif not self.spelling.loose or _is_name(word, self.declarations) or word in self.declarations.calls:
            head, bar, subscript = word.partition("_")
            yield Token("name", SYNONYMS.get(head, head) + bar + subscript, start, end)
        elif called and not self.spelling.tex and len(word) > 2 and self._is_unknown_function(word):
            yield Token("operator", word, start, end)
        elif "_" in word:
            yield from self._subscripted(token, after)
        else:
            yield from self._split(token, after)

    def _is_unknown_function(self, word: str) -> bool:
        head = word.partition("_")[0]
        return not (_RUN_ON.fullmatch(word) or _is_name(head, self.declarations) or len(head) < 3)

    def _subscripted(self, token: Token, after: Token | None) -> Iterator[Token]:
        cut = token.start + token.text.index("_")
        bar = Token("_", "_", cut, cut + 1)
        yield from self.resolve(None, Token("word", token.text[: cut - token.start], token.start, cut), bar)
        yield bar
        yield from self.resolve_all(scan(self.text, cut + 1, token.end)[0], bar, after)

    def _split(self, token: Token, after: Token | None) -> Iterator[Token]:
        _, word, start, end = token
        letters = re.split(r"\d", word)[0]
        if letters != word:
            is_base = self.spelling.tex and after is not None and after.kind == "^"  # d2^d
            if word[len(letters) :].isdigit() and _is_name(letters, self.declarations) and not is_base:
                yield Token("name", word, start, end)
                return
            yield from self.resolve(None, Token("word", letters, start, start + len(letters)), None)
            yield from self.resolve_all(scan(self.text, start + len(letters), end)[0], None, after)
            return
        run_on = _RUN_ON.fullmatch(word)
        if len(word) >= 4 and not self.spelling.tex and not run_on:
            message = f"ambiguous: write {'*'.join(word)} or, for one name, \\mathrm{{{word}}}"
            raise AmbiguousError(message, self.text, (start, end), "with every product starred, it is one name too")
        for piece in [*run_on[1], run_on[2], *run_on[3]] if run_on else word:
            yield Token("name" if len(piece) == 1 else "function", piece, start, start + len(piece))
            start += len(piece)

    def resolve_all(self, tokens: list[Token], before: Token | None = None, last: Token | None = None) -> list[Token]:
        resolved: list[Token] = []
        for token, after in zip(tokens, [*tokens[1:], last], strict=False):
            if token.kind == "word" and len(token.text) == 1 and token.text not in self.declarations.calls:
                resolved.append(Token("name", *token[1:]))
            elif token.kind == "word":
                resolved += self.resolve(before, token, after)
            else:
                resolved.append(token)
            before = token
        return resolved


def _refuse_run_together(text: str, tokens: list[Token], declarations: Declarations) -> None:
    """A plain `kd` beside a `k` or a `d` may well be their product."""
    names = {token.text for token in tokens if token.kind == "name"}
    for kind, name, start, end in tokens:
        suspect = kind == "name" and len(name) > 1 and name.isalpha() and not _is_name(name, declarations)
        if suspect and name not in declarations.calls:
            run_on = _RUN_ON.fullmatch(name)
            if names.issuperset(name) or ((len(name) == 2 or run_on) and not names.isdisjoint(name)):
                product = "*".join([*run_on[1], f"{run_on[2]}({run_on[3]})"] if run_on and run_on[3] else name)
                message = f"ambiguous: write {product} or, for one name, \\mathrm{{{name}}}"
                raise AmbiguousError(message, text, (start, end), f"or declare it, as in --var {name}")


def _refuse_bare_denominator(text: str, tokens: list[Token], declarations: Declarations) -> None:
    """Nothing in a plain `a/bc` shows that its products are starred."""
    if any(token.kind == "*" for token in tokens):
        return
    for slash, (kind, name, start, end) in pairwise(tokens):
        is_pair = slash.kind == "/" and kind == "name" and len(name) == 2 and name.isalpha() and name.islower()
        if is_pair and text.count(name) == 1 and not (_is_name(name, declarations) or name in declarations.calls):
            readings = (f"{text[:start]}{pair}{text[end:]}" for pair in (f"({name[0]}*{name[1]})", "*".join(name)))
            hint = f"for one name, write \\mathrm{{{name}}} or declare it, as in --var {name}"
            raise AmbiguousError(f"ambiguous: write {' or '.join(readings)}", text, (start, end), hint)


def _refuse_both_variants(text: str, tokens: list[Token]) -> None:
    """`\\phi` and `\\varphi` are one name, so a formula with both would lose a symbol."""
    typed = {text[token.start : token.end]: token for token in tokens if token.text != "eps"}
    for command, token in typed.items():
        if command.startswith("\\var") and f"\\{token.text}" in typed:
            message = f"ambiguous: {command} and \\{token.text} are both {token.text}; give one of them another name"
            raise AmbiguousError(message, text, (token.start, token.end))


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    """`{\\log} n`, as macros leave it, and `n{+}1`, which only saves space."""

    def is_idle(at: int) -> bool:
        is_script = at < 2 or tokens[at - 2].kind in ("^", "_")
        return tokens[at].kind in ("function", "operator") or (tokens[at].kind in _INFIX and not is_script)

    braced = (at for at in range(1, len(tokens) - 1) if (tokens[at - 1].text, tokens[at + 1].text) == ("{", "}"))
    idle = {brace for at in braced if is_idle(at) for brace in (at - 1, at + 1)}
    return [token for at, token in enumerate(tokens) if at not in idle] if idle else tokens


def _unwrapped(text: str) -> tuple[int, int]:
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped.span(wrapped.lastindex or 0) if wrapped else (0, len(text))


def tokenize(text: str, declarations: Declarations) -> tuple[list[Token], Spelling]:
    """The tokens of a whole formula, closed by one of kind `end`."""
    if len(text) > MAX_LENGTH:
        raise LimitError(f"this formula has {len(text)} characters; the limit is {MAX_LENGTH}")
    start, end = _unwrapped(text)
    tokens, spelling = scan(text, start, end)
    if tokens and tokens[-1].text in (".", ",", ";"):
        end = tokens.pop().start
    tex = spelling.tex or declarations.tex or start > 0
    spelling = Spelling(tex, tex or spelling.loose or _has_juxtaposition(tokens, declarations))
    tokens = _Words(text, spelling, declarations).resolve_all(tokens)
    if tex:
        _refuse_both_variants(text, tokens)
        tokens = _without_idle_braces(tokens)
    if not spelling.loose:
        _refuse_run_together(text, tokens, declarations)
        _refuse_bare_denominator(text, tokens, declarations)
    return [*tokens, Token("end", "", end, end)], spelling


def retokenize(text: str, start: int, end: int, spelling: Spelling, declarations: Declarations) -> list[Token]:
    """The tokens of what is left of a token, once TeX has taken its first character as an argument."""
    return _Words(text, spelling, declarations).resolve_all(scan(text, start, end)[0])


def is_greek(text: str, token: Token) -> bool:
    """Whether the token is a Greek letter typed as one character."""
    return token.text in GREEK and not text[token.start].isascii()
