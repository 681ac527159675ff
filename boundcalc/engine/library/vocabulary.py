"""The names of objects and quantities, and the check that a formula uses them rightly."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from sympy import Expr, Function, Max, Min, Symbol
from sympy.core.function import AppliedUndef

from boundcalc import syntax
from boundcalc.calculus.algebra import collected
from boundcalc.derivation import Relation
from boundcalc.engine.formulas import OPERATORS, calls_in, fill, is_call
from boundcalc.engine.library.entries import Object, Quantity, Signature, decode, did_you_mean
from boundcalc.engine.library.files import Block
from boundcalc.errors import InputError

NUMBER, COUNT, FORMULA = "number", "count", "formula in "
MAX_COUNT = 20

_CALL = re.compile(r"(?<![\\\w])([A-Za-z]\w{2,})\(")
_SIGNATURE = re.compile(r"\s*[A-Za-z]\w*\(\s*(?:[A-Za-z]\w*\s*(?:,\s*[A-Za-z]\w*\s*)*)?\)\s*")
_FUNCTIONS = {"log", "sqrt", "exp", "min", "max", "abs", "floor", "ceiling", "factorial", "binomial", "integral", "sum"}


class Vocabulary:
    """The signatures, each decoded when first used."""

    def __init__(self, blocks: Mapping[str, Block]) -> None:
        self._blocks = blocks
        self.in_order = tuple(blocks)
        self._signatures: dict[str, Signature] = {}

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self._blocks)

    @cached_property
    def _declarations(self) -> syntax.Declarations:
        return syntax.Declarations(calls=self.names | OPERATORS.keys())

    def __getitem__(self, name: str) -> Signature:
        if name not in self._signatures:
            block = self._blocks[name]
            signature = decode(block, Object) if block.kind == "object" else decode(block, Quantity)
            _check(signature)
            self._signatures[name] = signature
        return self._signatures[name]

    def kind(self, name: str) -> str:
        """What a call of this name stands for: a kind of object, or a number."""
        signature = self[name] if name in self._blocks else None
        return signature.kind if isinstance(signature, Object) else NUMBER

    def is_quantity(self, formula: Expr) -> bool:
        return is_call(formula) and formula.name in self._blocks and self._blocks[formula.name].kind == "quantity"

    def check_spelling(self, text: str) -> None:
        """Refuse a word that is used as a call and is no known name."""
        for call in _CALL.finditer(text):
            name = call[1]
            if name not in self._declarations.calls and name not in _FUNCTIONS:
                hint = did_you_mean(name, self.names) or "`boundcalc rules list` shows the known names"
                raise InputError(f"'{name}' is not a known quantity or object", text, call.span(1), hint)

    def formula(self, text: str) -> Expr:
        self.check_spelling(text)
        return syntax.parse_formula(text, self._declarations)

    def relations(self, text: str) -> tuple[Relation, ...]:
        self.check_spelling(text)
        return syntax.parse_relations(text, self._declarations)

    def completed(self, formula: Expr, kind: str = NUMBER, is_pattern: bool = False) -> Expr:
        """The formula with the default arguments filled in, if it is of this kind. In a pattern, a symbol is of any."""
        if kind in (NUMBER, COUNT) or kind.startswith(FORMULA):
            if kind == COUNT and not is_pattern and not (formula.is_Integer and 0 <= formula <= MAX_COUNT):
                raise InputError(f"{syntax.plain(formula)} must be a whole number, at most {MAX_COUNT}")
            return fill(formula, {call: self._call(call, NUMBER, is_pattern) for call in calls_in(formula)})
        if isinstance(formula, Max | Min):
            formula = Function(type(formula).__name__.lower())(*formula.args, *formula.args[: 2 - len(formula.args)])
        if is_call(formula):
            return self._call(formula, kind, is_pattern)
        if is_pattern and formula.is_Symbol:
            return formula
        raise InputError(f"expected {_a(kind)}, but found {syntax.plain(formula)}", hint=self._examples(kind))

    def _call(self, call: AppliedUndef, kind: str, is_pattern: bool) -> Expr:
        if call.name in OPERATORS and is_pattern:
            if len(call.args) != OPERATORS[call.name]:
                raise InputError(f"{call.name} takes {OPERATORS[call.name]} arguments")
            return call.func(*(self.completed(argument, NUMBER, is_pattern) for argument in call.args))
        if call.name not in self._blocks:
            raise InputError(f"'{call.name}' is not a known quantity or object")
        if (found := self.kind(call.name)) != kind:
            raise InputError(f"expected {_a(kind)}, but {call.name} is {_a(found)}", hint=self._examples(kind))
        if kind == NUMBER and not is_pattern:
            raise InputError(f"{call.name} cannot stand inside another formula")
        return self.call(call, is_pattern)

    def call(self, call: AppliedUndef, is_pattern: bool = False) -> Expr:
        """A call of a known name, with its arguments checked and completed."""
        signature = self[call.name]
        names, given = signature.arguments, list(call.args)
        missing = [name for name in names[len(given) :] if name not in signature.optional]
        if len(given) > len(names) or any(name not in signature.defaults for name in missing):
            raise InputError(f"{call.name} is written {signature.signature}, not {syntax.plain(call)}")
        for name in missing:
            with signature.block.blaming("defaults"):
                given.append(collected(self.formula(signature.defaults[name])))
        kinds = (signature.takes.get(name, NUMBER) for name in names)
        return call.func(*(self.completed(a, kind, is_pattern) for a, kind in zip(given, kinds, strict=False)))

    def arguments(self, call: AppliedUndef) -> dict[Symbol, Expr]:
        """What the symbols of the signature stand for in a call."""
        return dict(zip(map(self._declarations.symbol, self[call.name].arguments), call.args, strict=False))

    def bound_symbols(self, call: AppliedUndef) -> Iterator[tuple[Expr, str]]:
        """The arguments that are functions, each with the name of its variable."""
        signature = self[call.name]
        for name, argument in zip(signature.arguments, call.args, strict=False):
            if (kind := signature.takes.get(name, NUMBER)).startswith(FORMULA):
                yield argument, kind.removeprefix(FORMULA)

    def open_symbols(self, formula: Expr) -> set[Symbol]:
        """The symbols of a goal, without the variables of the functions in it."""
        if not is_call(formula):
            return set(formula.free_symbols)
        bound = dict(self.bound_symbols(formula))
        return {s for a in formula.args for s in self.open_symbols(a) if s.name != bound.get(a)}

    def _examples(self, kind: str) -> str | None:
        of_kind = (self[name].signature for name in self._blocks if kind != NUMBER and self.kind(name) == kind)
        examples = sorted(of_kind, key=len)[:4]
        return f"for example {', '.join(examples)}" if examples else None


def _a(kind: str) -> str:
    return f"{'an' if kind[:1] in 'aeiou' else 'a'} {kind}"


def _check(signature: Signature) -> None:
    if not _SIGNATURE.fullmatch(signature.signature) or len(set(signature.arguments)) < len(signature.arguments):
        raise signature.block.error("a signature is a name with distinct symbols in brackets: f(a, b)", "signature")
    for key in ("takes", "defaults", "optional", "fixed", "whole", "zero", "infinite"):
        for name in getattr(signature, key):
            if name not in signature.arguments:
                raise signature.block.error(f"'{name}' is not an argument of {signature.signature}", key)
