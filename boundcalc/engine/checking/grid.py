"""The objects on which the rules are tried: sizes stay symbols, and parameters take values from a grid."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, product
from random import Random

from sympy import Expr, Rational, S, preorder_traversal

from boundcalc.derivation import Context
from boundcalc.engine.formulas import call, is_call, symbol
from boundcalc.engine.library import Library, Rule, Signature
from boundcalc.engine.library.entries import Object
from boundcalc.engine.library.statements import BOTH
from boundcalc.engine.library.vocabulary import COUNT, FORMULA, NUMBER
from boundcalc.engine.problem import check_arguments, unstated
from boundcalc.errors import InputError

_VALUES = (Rational(3, 2), S(3), S(1), S(2), Rational(1, 2))
_INSTANCES = 4  # of an object with parameters
_OPERANDS = 2  # objects of each kind on which an operation is tried
_MAX_COMBINATIONS = 1000


class Grid:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._signatures = [library.words[name] for name in library.words.in_order]
        self._objects = [signature for signature in self._signatures if isinstance(signature, Object)]

    def objects_for(self, rules: Collection[Rule]) -> Iterator[Expr]:
        """Instances of the objects that the rules name; for a theorem on a whole kind, of all of that kind."""
        names, kinds = set[str](), set[str]()
        for statement in (s for rule in rules for s in self._library.statements_of(rule)):
            for term in filter(is_call, preorder_traversal(statement.pattern)):
                signature = self._library.words[term.name]
                names.add(term.name)
                open_places = (name for name, a in zip(signature.arguments, term.args, strict=False) if a.is_Symbol)
                kinds |= {
                    signature.takes.get(name, NUMBER) for name in open_places if not isinstance(signature, Object)
                }
        for signature in self._objects:
            if signature.name in names or signature.kind in kinds:
                yield from self._instances(signature)

    def questions_on(self, term: Expr) -> Iterator[Expr]:
        """The quantities of an object that rules bound from both sides."""
        kind = self._library.words.kind(term.name)
        for signature in self._signatures:
            names = [name for name in signature.arguments if name not in (*signature.defaults, *signature.optional)]
            if not isinstance(signature, Object) and names and signature.takes.get(names[0]) == kind:
                others = (S(2) if signature.takes.get(name) == COUNT else symbol(f"{name}_0") for name in names[1:])
                question = self._library.words.call(call(signature.name, term, *others))
                sides = {statement.side for statement in self._library.statements_about(question)}
                if len(sides) > 1 or BOTH in sides:
                    yield question

    def _instances(self, signature: Object) -> list[Expr]:
        names = [name for name in signature.arguments if name not in signature.optional]
        combinations = list(islice(product(*(self._values(signature, name) for name in names)), _MAX_COMBINATIONS))
        if sum(name in signature.fixed or name in signature.takes for name in names) > 1:
            Random(0).shuffle(combinations)
        terms = (call(signature.name, *arguments) for arguments in combinations)
        return list(islice(filter(self._is_allowed, terms), _INSTANCES))

    def _values(self, signature: Signature, name: str) -> list[Expr]:
        kind = signature.takes.get(name, NUMBER)
        if kind.startswith(FORMULA):
            return [symbol(kind.removeprefix(FORMULA)) ** k for k in (Rational(-3, 2), -3)]
        if kind in (NUMBER, COUNT):
            return list(_VALUES) if kind == COUNT or name in (*signature.fixed, *signature.infinite) else [symbol(name)]
        return self._operands(kind, signature)

    def _operands(self, kind: str, operation: Signature) -> list[Expr]:
        """The objects with the most parameters, as they have the most varied bounds."""
        simpler = [s for s in self._objects if s.kind == kind and kind not in s.takes.values() and s is not operation]
        chosen = sorted(simpler, key=lambda signature: -len((*signature.fixed, *signature.infinite)))[:1] + simpler[:1]
        found = [term for signature in chosen for term in self._instances(signature)[:1]]
        return list(dict.fromkeys(found))[:_OPERANDS]

    def _is_allowed(self, term: Expr) -> bool:
        with suppress(InputError):
            check_arguments(self._library, term)
            unstated(self._library, term, Context(), {})
            return True
        return False
