"""A position in a formula's tokens, and the errors that point at it."""

from typing import NoReturn

from sympy import Expr

from boundcalc.errors import AmbiguousError, InputError, LimitError
from boundcalc.syntax.declarations import Declarations
from boundcalc.syntax.limits import MAX_DIGITS, TOO_LARGE, digits
from boundcalc.syntax.plain import plain
from boundcalc.syntax.tokens import Token, retokenize, tokenize
from boundcalc.syntax.vocabulary import CLOSERS


class Cursor:
    def __init__(self, text: str, declarations: Declarations) -> None:
        self.text = text
        self.declarations = declarations
        self.tokens, self.spelling = tokenize(text, declarations)
        self.at = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    @property
    def last(self) -> Token:
        return self.tokens[max(self.at - 1, 0)]

    def peek(self, ahead: int) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.tokens[self.at]
        if token.kind == "end":
            self.unexpected()
        self.at += 1
        return token

    def accept(self, kind: str) -> bool:
        found = self.tokens[self.at].kind == kind
        self.at += found
        return found

    def cut_one_character(self) -> None:
        """Split the next token as TeX does when it needs an argument: `\\frac12`, `\\frac d2`."""
        kind, text, start, end = self.next
        if len(text) > 1 and (kind == "number" or (kind == "name" and text[1:].isdigit())) and text[0] != ".":
            rest = retokenize(self.text, start + 1, end, self.spelling, self.declarations)
            self.tokens[self.at : self.at + 1] = [Token(kind, text[0], start, start + 1), *rest]

    def after_group(self, at: int) -> int:
        """The position after the token at `at`, or after the whole group if it opens one."""
        opener = self.tokens[at]
        if opener.kind not in ("open", "bar"):
            return min(at + 1, len(self.tokens) - 1)
        depth = 0
        for position in range(at + 1, len(self.tokens)):
            kind, text, _, _ = self.tokens[position]
            if depth == 0 and (kind == "close" or (kind == opener.kind == "bar" and text == opener.text)):
                return position + 1
            depth += (kind == "open") - (kind == "close")
        raise self.never_closed(opener)

    def close(self, opener: Token) -> None:
        closer = CLOSERS[opener.text]
        if self.next.kind in ("close", "bar") and self.next.text == closer:
            self.at += 1
        elif self.next.kind == "end":
            raise self.never_closed(opener)
        else:
            self.unexpected(f"expected '{closer}'")

    def span(self, first: Token) -> tuple[int, int]:
        """From a token to the last one taken."""
        return first.start, max(first.end, self.last.end)

    def typed(self, token: Token) -> str:
        return self.text[token.start : token.end]

    def error(self, message: str, first: Token, hint: str | None = None) -> InputError:
        return InputError(message, self.text, self.span(first), hint)

    def never_closed(self, opener: Token) -> InputError:
        hint = f"add '{CLOSERS[opener.text]}' where it ends"
        return InputError("this bracket is never closed", self.text, (opener.start, opener.end), hint)

    def unexpected(self, hint: str | None = None) -> NoReturn:
        token = self.next
        if token.kind != "end":
            typed = self.typed(token)
            message = f"unexpected '{typed}'" if typed.isprintable() else f"unexpected character {typed!a}"
            if token.kind == "close" and hint is None:
                message = "this bracket closes nothing"
        else:
            message = f"the formula ends after '{self.typed(self.last)}'" if self.at else "the formula is empty"
        raise InputError(message, self.text, (token.start, max(token.end, token.start + 1)), hint)

    def ambiguous(self, first: Token, one: Expr | str, other: Expr | str, hint: str | None = None) -> NoReturn:
        readings = (reading if isinstance(reading, str) else plain(reading) for reading in (one, other))
        raise AmbiguousError(f"ambiguous: write {' or '.join(readings)}", self.text, self.span(first), hint)

    def bounded(self, formula: Expr, first: Token) -> Expr:
        """The formula, unless it stands for a number too large to write out."""
        if digits(formula) > MAX_DIGITS:
            raise LimitError(TOO_LARGE, self.text, self.span(first))
        return formula
