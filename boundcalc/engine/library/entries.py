"""The kinds of entry in a rule file, with their keys. Formulas are still text here."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from difflib import get_close_matches
from typing import Any, TypeVar

from boundcalc.engine.library.files import Block

Texts = tuple[str, ...]
Table = Mapping[str, str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry:
    block: Block


@dataclass(frozen=True, eq=False, kw_only=True)
class Signature(Entry):
    """An object or a quantity."""

    signature: str
    meaning: str = ""
    takes: Table = field(default_factory=dict)  # the kind of each argument that is not a number
    defaults: Table = field(default_factory=dict)
    optional: Texts = ()  # trailing arguments that may be left out, and then stay out
    requires: Texts = ()
    presumes: Texts = ()  # defaults, for symbols of which the user says nothing
    fixed: Texts = ()  # hidden constants depend on these arguments
    fixes: Texts = ()  # arguments of the objects inside it that are parameters, unless the user lets them move
    whole: Texts = ()
    zero: Texts = ()  # these may be 0
    infinite: Texts = ()  # these may be oo

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0].strip()

    @property
    def arguments(self) -> list[str]:
        return self.signature.partition("(")[2].rstrip(") ").replace(",", " ").split()


@dataclass(frozen=True, eq=False, kw_only=True)
class Object(Signature):
    kind: str
    skips: Texts = ()  # general rules that never give the best bound for it, and cost time
    inherits_skips: bool = False  # from its first argument


@dataclass(frozen=True, eq=False, kw_only=True)
class Quantity(Signature):
    grows: bool = False  # with its first argument, under inclusion
    without: Texts = ()  # hypotheses under which it means nothing
    ignores: Texts = ()  # hypotheses that matter only to what is derived from it
    beside: Texts = ()  # quantities that an explanation shows for comparison
    beside_if: str = ""  # a quantity that must have an upper bound for that


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule(Entry):
    id: str
    states: Texts
    title: str = ""
    given: Texts = ()
    when: Texts = ()
    assumes: Texts = ()
    drops: Texts = ()
    without: Texts = ()
    fixed: Texts = ()
    free_of: Texts = ()
    choose: str = ""
    scales: Table = field(default_factory=dict)
    last_resort: bool = False
    reconciles: bool = False
    status: str = "theorem"
    note: str = ""
    cite: str = ""
    at: str = ""

    @property
    def is_conjecture(self) -> bool:
        return self.status == "conjecture"


@dataclass(frozen=True, eq=False, kw_only=True)
class Hypothesis(Entry):
    id: str
    text: str
    excludes: Texts = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class SharedSymbol(Entry):
    name: str
    meaning: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Source(Entry):
    key: str
    authors: Texts
    title: str
    year: int
    venue: str = ""


E = TypeVar("E", bound=Entry)

_SHAPES: dict[object, str] = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    Texts: 'a list of texts, such as ["a", "b"]',
    Table: 'a table of texts, such as { a = "b" }',
}


def decode(block: Block, kind: type[E]) -> E:
    """The entry, once its keys and their types are checked."""
    table, known = block.table(), {key.name: key for key in fields(kind) if key.name != "block"}
    for name, value in table.items():
        if name not in known:
            raise block.error(f"'{name}' is not a key of [[{block.kind}]]", name, did_you_mean(name, known))
        if _shape(value) != known[name].type:
            raise block.error(f"'{name}' must be {_SHAPES[known[name].type]}", name)
    for name, key in known.items():
        if name not in table and key.default is MISSING and key.default_factory is MISSING:
            raise block.error(f"this [[{block.kind}]] lacks the key '{name}'")
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in table.items()}
    return kind(block=block, **values)


def _shape(value: object) -> object:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return Texts
    if isinstance(value, dict) and all(isinstance(item, str) for item in value.values()):
        return Table
    return type(value)


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    close = get_close_matches(name, sorted(known), n=3, cutoff=0.7)
    return f"did you mean {' or '.join(close)}?" if close else None
