"""The grammar of a formula, by precedence climbing. Loosest first:

formula  = sum [("\\over" | "\\choose") sum]
sum      = product {("+" | "-") product} | product {"\\wedge" product} | product {"\\vee" product}
product  = signed {["*" | "/"] signed}
signed   = {"+" | "-"} factor
factor   = atom {"!" | "^" exponent}
atom     = number | symbol | group | function | fraction | root | sum or integral | opaque quantity

Where two readers would differ, the parser stops and names both readings.
"""

from fractions import Fraction

import sympy
from sympy import Expr, Rational, S

from boundcalc.errors import LimitError
from boundcalc.syntax import binders, functions, opaque, symbols
from boundcalc.syntax.cursor import Cursor
from boundcalc.syntax.declarations import Declarations
from boundcalc.syntax.limits import MAX_DEPTH, MAX_DIGITS, TOO_LARGE
from boundcalc.syntax.nodes import add, divide, multiply, negate, node, power
from boundcalc.syntax.plain import plain, plain_operand
from boundcalc.syntax.tokens import Token, is_greek

_STARTS = frozenset(("number", "name", "function", "operator", "command", "open", "root"))
_ENCLOSED = {"|": sympy.Abs, r"\lceil": sympy.ceiling, r"\lfloor": sympy.floor}
_LATTICE = {"wedge": sympy.Min, "vee": sympy.Max}
_JOINS = ("+", "-", *_LATTICE)
_ENDS_PRODUCT = frozenset((*_JOINS, "relation", "close", ",", "end"))


def _join(kind: str, left: Expr, right: Expr) -> Expr:
    return node(_LATTICE[kind], left, right) if kind in _LATTICE else add(left, negate(right) if kind == "-" else right)


class Parser(Cursor):
    def __init__(self, text: str, declarations: Declarations) -> None:
        super().__init__(text, declarations)
        self.notes: list[str] = []
        self.depth = 0
        self.in_bars = False  # the innermost open bracket is a bare bar
        self.has_order_term = False
        self.called: set[str] = set()

    def formula(self) -> Expr:
        top = self.sum()
        if self.tokens[self.at].kind != "over":
            return top
        sign = self.take()
        bottom = self.sum()
        return divide(top, bottom) if sign.text == r"\over" else self.bounded(node(sympy.binomial, top, bottom), sign)

    def sum(self) -> Expr:
        first = self.tokens[self.at]
        terms = [self.product()]
        kind = self.tokens[self.at].kind
        if kind not in _JOINS:
            return terms[0]
        family = (kind,) if kind in _LATTICE else ("+", "-")
        while self.next.kind in family:
            self._note_flattened_power()
            sign = self.take()
            term = self.product()
            terms.append(negate(term) if sign.kind == "-" else term)
        whole = node(_LATTICE[kind], *terms) if kind in _LATTICE else add(*terms)
        if self.next.kind in _JOINS:
            other, right = self.take().kind, self.product()
            inner = _join(other, term, right)
            regrouped = node(whole.func, *terms[:-1], negate(inner) if sign.kind == "-" else inner)
            self.ambiguous(first, _join(other, whole, right), regrouped)
        return whole

    def _note_flattened_power(self) -> None:
        """`n−1/2` is what a PDF leaves of a power."""
        if self.typed(minus := self.next) != "−":
            return
        base, top, slash = self.last, self.peek(1), self.peek(2)
        if (
            base.end == minus.start
            and minus.end == top.start
            and (base.kind, top.kind, slash.kind) == ("name", "number", "/")
        ):
            exponent = f"{top.text}/{self.peek(3).text}"
            self.notes.append(f"Read as {base.text} - {exponent}. For a power, write {base.text}^(-{exponent}).")

    def starts_factor(self) -> bool:
        """Whether a further factor follows with no sign before it."""
        token = self.tokens[self.at]
        return token.kind in _STARTS or (token.kind == "bar" and not (self.in_bars and token.text == "|"))

    def product(self) -> Expr:
        first = self.tokens[self.at]
        factors = [self.signed()]
        while self.tokens[self.at].kind not in _ENDS_PRODUCT:
            if self.accept("*"):
                factors.append(self.signed())
            elif self.accept("/"):
                top, bottom = multiply(*factors), self.signed()
                if self.starts_factor():
                    rest = self.juxtaposed()
                    self.ambiguous(first, divide(top, multiply(bottom, rest)), divide(multiply(top, rest), bottom))
                factors = [divide(top, bottom)]
            elif self.starts_factor():
                factors.append(self._adjacent(factors[-1]))
            else:
                break
        return factors[0] if len(factors) == 1 else multiply(*factors)

    def juxtaposed(self) -> Expr:
        """The factors that follow with no sign between them."""
        factors = [self.factor()]
        while self.starts_factor():
            factors.append(self.factor())
        return multiply(*factors)

    def _adjacent(self, previous: Expr) -> Expr:
        before, first = self.last, self.next
        if (
            first.kind == "bar"
            and self.peek(1).kind in ("+", "-")
            and any(t.kind == "bar" for t in self.tokens[: self.at])
        ):
            raise self.error("ambiguous: these bars pair up in two ways; write abs(...) or \\left| ... \\right|", first)
        if first.text == "{" and self.peek(1).kind in ("+", "-"):
            raise self.error("ambiguous: braces do not show in print; write round brackets for a product", first)
        factor = self.factor()
        if first.kind == "number" and before.end == first.start and is_greek(self.text, before):
            self.ambiguous(before, f"{before.text}^{first.text}", f"{before.text}_{first.text}")
        if before.kind == "number" and previous.is_Integer and factor.is_Rational and first.text != "(":
            mixed = f"{previous}{first.text}" if first.kind == "number" else add(previous, factor)
            self.ambiguous(before, f"{previous}*{plain(factor)}", mixed)
        return factor

    def signed(self) -> Expr:
        negative = False
        while self.tokens[self.at].kind in ("+", "-"):
            negative ^= self.take().kind == "-"
        return negate(self.factor()) if negative else self.factor()

    def factor(self) -> Expr:
        first, base = self.tokens[self.at], self.atom()
        return self.scripted(base, first) if self.tokens[self.at].kind in ("!", "^") else base

    def scripted(self, base: Expr, first: Token) -> Expr:
        """The base with the factorials and powers that follow it."""
        if self.accept("!"):
            if self.next.kind == "!":
                raise self.error(
                    "double factorials are not part of the language", first, "write (n!)! for two factorials"
                )
            base = self.bounded(node(sympy.factorial, base), first)
        if self.next.kind == "^":
            base = self.bounded(power(base, self.exponent(base, first)), first)
        return base

    def exponent(self, base: Expr, first: Token) -> Expr:
        """What follows a `^`. Powers group to the right, and take a sign."""
        is_tex = self.spelling.tex and self.typed(self.take()) == "^"
        self.at += not self.spelling.tex
        signed = self.next.kind in ("+", "-")
        negative = signed and self.take().kind == "-"
        start = self.next
        if is_tex and start.kind == "number" and len(start.text) > 1 and not signed:
            self.take()
            typed, hint = f"{plain_operand(base)}^", f"TeX needs braces: ^{{{start.text}}}"
            self.ambiguous(first, typed + start.text, f"{typed}{start.text[0]}*{start.text[1:]}", hint)
        self._descend()
        if start.kind == "name" and self.spelling.loose and (is_tex or self.peek(1).kind != "_"):
            value = symbols.single(self)
        else:
            value = self.group() if start.text == "{" else self.atom()
        if self.next.kind == "^" or not is_tex:
            value = self.scripted(value, start)
        self.depth -= 1
        value = negate(value) if negative else value
        if start.kind != "open":
            self._refuse_open_ended(base, value, first, signed or (start.kind == "name" and not is_tex))
        return value

    def _refuse_open_ended(self, base: Expr, exponent: Expr, first: Token, may_run_on: bool) -> None:
        """`n^-1/2` and `e^-2x`: the exponent has no bracket to end it."""
        if exponent in (S.One, S.NegativeOne) and self.accept("/"):
            bottom, typed = self.signed(), plain_operand(base)
            self.ambiguous(
                first, f"{typed}^({plain(divide(exponent, bottom))})", f"{typed}^({exponent})/{plain_operand(bottom)}"
            )
        if may_run_on and self.next.kind in ("name", "number") and self.next.start == self.last.end:
            rest, typed = self.juxtaposed(), plain_operand(base)
            self.ambiguous(
                first,
                f"{typed}^({plain(multiply(exponent, rest))})",
                f"{plain_operand(rest)}*{typed}^({plain(exponent)})",
            )

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(
                f"this formula nests deeper than the limit of {MAX_DEPTH}", self.text, self.span(self.next)
            )

    def atom(self) -> Expr:
        self._descend()
        token = self.tokens[self.at]
        if token.kind == "number":
            value = self._number()
        elif token.kind == "name" or symbols.is_next(self):
            value = symbols.named(self)
        elif opaque.is_next(self):
            value = opaque.quantity(self)
        elif token.kind == "bar":
            value = self.group()
        elif token.kind == "open":
            value = self._subscripted_group()
        elif token.text in (r"\sum", r"\int"):
            value = binders.bound(self)
        elif token.kind in ("function", "operator", "command", "root"):
            value = functions.applied(self)
        else:
            self.unexpected("expected a number, a symbol or a bracket" if self.at else None)
        self.depth -= 1
        return value

    def _number(self) -> Expr:
        token = self.take()
        if token.text.isdigit() and len(token.text) <= MAX_DIGITS:
            return sympy.Integer(int(token.text))
        mantissa, _, scale = token.text.lower().partition("e")
        if self.spelling.tex and scale in ("-1", "+1") and mantissa.isdigit() and mantissa != "1":
            self.ambiguous(token, f"{mantissa}*e {scale[0]} 1", f"{mantissa}*10^({int(scale)})")
        if len(scale) > 6 or len(mantissa) + abs(int(scale or 0)) > MAX_DIGITS:
            raise LimitError(TOO_LARGE, self.text, self.span(token))
        return Rational(*Fraction(token.text).as_integer_ratio())

    def _subscripted_group(self) -> Expr:
        """A group; `(x)_+` is the positive part. In a document, any other subscript makes it opaque."""
        start, end = self.at, self.after_group(self.at)
        if self.tokens[end].kind != "_":
            return self.group()
        script_end = opaque.after_argument(self, end + 1)
        if [token.text for token in self.tokens[end + 1 : script_end] if token.text not in "{}"] != ["+"]:
            return opaque.taken(self, start, script_end) if self.declarations.in_document else self.group()
        inner, self.at = self.group(), script_end
        return node(sympy.Max, inner, S.Zero)

    def group(self) -> Expr:
        opener = self.next
        inner, *others = self.listed()
        if others:
            raise self.error(
                "a list is not a formula", opener, "only min, max and other functions take several arguments"
            )
        return node(_ENCLOSED[opener.text], inner) if opener.text in _ENCLOSED else inner

    def listed(self) -> list[Expr]:
        """The formulas inside the bracket that comes next."""
        self._descend()
        opener = self.take()
        outside, self.in_bars = self.in_bars, opener.kind == "bar"
        if self.next.kind == "end":
            raise self.never_closed(opener)
        items = [self.formula()]
        while self.accept(","):
            items.append(self.formula())
        self.close(opener)
        self.in_bars = outside
        self.depth -= 1
        return items

    def argument(self) -> Expr:
        """The argument of a TeX command: a group, or else one character or command."""
        self.cut_one_character()
        if self.next.text == "{":
            return self.group()
        return symbols.single(self) if self.next.kind == "name" else self.atom()
