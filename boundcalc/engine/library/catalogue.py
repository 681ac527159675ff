"""All entries, indexed by name and by the head of each statement."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path

from sympy import Expr

from boundcalc import deadline
from boundcalc.derivation import Citation
from boundcalc.engine.formulas import is_call
from boundcalc.engine.library.entries import (
    Hypothesis,
    Object,
    Quantity,
    Rule,
    SharedSymbol,
    Source,
    decode,
    did_you_mean,
)
from boundcalc.engine.library.files import Block, blocks_in
from boundcalc.engine.library.statements import Statement, compile_statement
from boundcalc.engine.library.vocabulary import Vocabulary

CHECKED_AT_ONCE = 40  # so many of a user's entries are checked before any question; the others, when first used

_NAMING_KEYS = {
    "object": "signature",
    "quantity": "signature",
    "rule": "id",
    "hypothesis": "id",
    "source": "key",
    "symbol": "name",
}
_NAMES = {k: re.compile(rf"""^[ \t]*{key}[ \t]*=[ \t]*["']\s*([^"'(\n]+)""", re.M) for k, key in _NAMING_KEYS.items()}
_STATES = re.compile(r"^[ \t]*states[ \t]*=(.*?)(?=^[ \t]*\w+[ \t]*=|\Z)", re.M | re.S)
_HEAD = re.compile(r"""["']\s*(\w+)\(\s*(?:(\w+)\()?""")

Head = tuple[str, str]  # the name on the left of a statement, and that of its first argument if it is an object


class Library:
    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = list(blocks)
        self._named: dict[str, dict[str, Block]] = defaultdict(dict)
        self._by_head: dict[Head, list[Block]] = defaultdict(list)
        self._rules: dict[Block, Rule] = {}
        self._statements: dict[Head, list[Statement]] = {}
        self._hypotheses: dict[str, Hypothesis] = {}
        for block in self.blocks:
            self._index(block)
        self.words = Vocabulary(self._named["signature"])
        self.shared_symbols = tuple(self._named["symbol"])

    def _index(self, block: Block) -> None:
        if block.kind not in _NAMING_KEYS:
            raise block.error(f"[[{block.kind}]] is not a kind of entry", hint=did_you_mean(block.kind, _NAMING_KEYS))
        key = _NAMING_KEYS[block.kind]
        if not (found := _NAMES[block.kind].search(block.text)):
            block.table()
            raise block.error(f"this [[{block.kind}]] needs the key '{key}', with a text in quotes")
        name, named = found[1].strip(), self._named[key if key == "signature" else block.kind]
        if first := named.get(name):
            raise block.error(f"'{name}' is already defined, at {first.file}:{first.line}", key)
        named[name] = block
        if block.kind == "rule":
            states = _STATES.search(block.text)
            heads = dict.fromkeys(_HEAD.findall(states[1])) if states else {}
            if not heads:
                decode(block, Rule)
                raise block.error("a rule states a relation whose left side is a quantity or an object", "states")
            for head in heads:
                self._by_head[head].append(block)

    def statements_about(self, term: Expr) -> list[Statement]:
        """Those whose left side may match the term: first the ones about its own first argument."""
        inner = [term.args[0].name] if term.args and is_call(term.args[0]) else []
        return [statement for name in (*inner, "") for statement in self._with_head((term.name, name))]

    def _with_head(self, head: Head) -> list[Statement]:
        if head not in self._statements:
            found = [self._rule(block) for block in self._by_head.get(head, ())]
            self._statements[head] = [
                compile_statement(rule, text, self.words, self.shared_symbols)
                for rule in found
                for text in rule.states
                if _HEAD.findall(f'"{text}')[:1] == [head]
            ]
        return self._statements[head]

    def _rule(self, block: Block) -> Rule:
        if block not in self._rules:
            rule = decode(block, Rule)
            if rule.status not in ("theorem", "conjecture"):
                raise block.error('the status is "theorem" or "conjecture"', "status")
            self._require("hypothesis", block, assumes=rule.assumes, drops=rule.drops, without=rule.without)
            self._require("source", block, cite=[rule.cite] if rule.cite else [])
            self._rules[block] = rule
        return self._rules[block]

    def _require(self, kind: str, block: Block, **lists: Sequence[str]) -> None:
        for key, names in lists.items():
            for name in names:
                if name not in self._named[kind]:
                    hint = did_you_mean(name, self._named[kind]) or f"add a [[{kind}]] entry"
                    raise block.error(f"there is no {kind} '{name}'", key, hint)

    def rules(self) -> Iterator[Rule]:
        return map(self._rule, self._named["rule"].values())

    def statements_of(self, rule: Rule) -> list[Statement]:
        return [compile_statement(rule, text, self.words, self.shared_symbols) for text in rule.states]

    def hypothesis(self, name: str) -> Hypothesis:
        if name not in self._hypotheses:
            self._hypotheses[name] = decode(self._named["hypothesis"][name], Hypothesis)
        return self._hypotheses[name]

    def clash(self, names: frozenset[str]) -> tuple[str, str] | None:
        """Two of the hypotheses that exclude each other."""
        pairs = ((name, other) for name in sorted(names) for other in self.hypothesis(name).excludes)
        return next((pair for pair in pairs if pair[1] in names), None)

    def barred_for(self, subject: Expr) -> tuple[str, ...]:
        """The hypotheses under which a bound on this quantity means nothing."""
        signature = self.words[subject.name]
        return signature.without if isinstance(signature, Quantity) else ()

    def skipped_for(self, subject: Expr) -> set[str]:
        """What its object skips; and, for an estimator of a class, what the class does."""
        skipped, kinds = set[str](), set[str]()
        while subject.args and is_call(subject := subject.args[0]):
            if isinstance(signature := self.words[subject.name], Object) and signature.kind not in kinds:
                skipped.update(signature.skips)
                kinds |= set() if signature.inherits_skips else {signature.kind}
        return skipped

    def grows(self, subject: Expr) -> bool:
        signature = self.words[subject.name]
        return isinstance(signature, Quantity) and signature.grows and is_call(subject.args[0])

    def citation(self, rule: Rule) -> Citation | None:
        if not rule.cite:
            return None
        source = decode(self._named["source"][rule.cite], Source)
        return Citation(source.key, source.authors, source.title, source.year, source.venue, rule.at)

    def validate(self, block: Block) -> None:
        """Parse all of an entry, and raise InputError at its first mistake."""
        deadline.check()
        match block.kind:
            case "rule":
                self.statements_of(self._rule(block))
            case "hypothesis":
                self._require("hypothesis", block, excludes=decode(block, Hypothesis).excludes)
            case "source":
                decode(block, Source)
            case "symbol":
                decode(block, SharedSymbol)
            case _:
                self._validate_signature(block)

    def _validate_signature(self, block: Block) -> None:
        signature = self.words[block.table()["signature"].partition("(")[0].strip()]
        for text in (*signature.requires, *signature.presumes):
            with block.blaming(text):
                names = {s.name for link in self.words.relations(text) for s in link.symbols}
            if unknown := sorted(names - {*signature.arguments, *self.shared_symbols}):
                raise block.error(f"'{unknown[0]}' is not an argument of {signature.signature}", text)
        for text in signature.defaults.values():
            with block.blaming("defaults"):
                self.words.formula(text)
        if isinstance(signature, Object):
            self._require("rule", block, skips=signature.skips)
        if isinstance(signature, Quantity):
            self._require("hypothesis", block, without=signature.without, ignores=signature.ignores)
            for text in filter(None, (*signature.beside, signature.beside_if)):
                with block.blaming(text):
                    self.words.completed(self.words.formula(text), is_pattern=True)


@cache
def _builtin() -> Library:
    return Library(blocks_in(Path(str(import_module("boundcalc.rules").__file__)).parent, is_builtin=True))


def load(folders: Sequence[str | PathLike[str]] = ()) -> Library:
    """The built-in rules, and those in the user's folders."""
    if not folders:
        return _builtin()
    own = [block for folder in dict.fromkeys(map(Path, folders)) for block in blocks_in(folder)]
    library = Library([*_builtin().blocks, *own])
    for block in own[:CHECKED_AT_ONCE]:
        library.validate(block)
    return library
