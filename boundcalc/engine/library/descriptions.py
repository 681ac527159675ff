"""The entries in words, for `rules list`, `rules show` and the manual's catalogue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from boundcalc.engine.library.catalogue import Library
from boundcalc.engine.library.entries import Object, Rule, Signature, did_you_mean
from boundcalc.engine.library.statements import BOTH, LOWER, UPPER
from boundcalc.errors import InputError

_DIRECTIONS = {UPPER: "upper", LOWER: "lower", BOTH: "two-sided"}


def signatures(library: Library) -> dict[str, list[Signature]]:
    """The quantities, and then the objects of each kind."""
    found: dict[str, list[Signature]] = {"quantity": []}
    for signature in map(library.words.__getitem__, library.words.in_order):
        found.setdefault(signature.kind if isinstance(signature, Object) else "quantity", []).append(signature)
    return found


def rules_named(library: Library, names: Sequence[str]) -> list[Rule]:
    """The rules with these ids, in these files, citing these works, or about these objects and quantities."""
    rules, found = list(library.rules()), dict[Rule, None]()
    for name in names:
        about = re.compile(rf"\b{re.escape(name)}\(")
        matches = [r for r in rules if name in (r.id, r.cite, topic(r), r.status) or any(map(about.search, r.states))]
        if not matches and name not in library.words.names:
            known = {*library.words.names, *(word for rule in rules for word in (rule.id, rule.cite, topic(rule)))}
            raise InputError(f"no rule, object, quantity or topic is called '{name}'", hint=did_you_mean(name, known))
        found |= dict.fromkeys(matches)
    return list(found)


def topic(rule: Rule) -> str:
    return re.split(r"[/\\]", rule.block.file)[-1].removesuffix(".toml")


def credit(library: Library, rule: Rule) -> str:
    if not (citation := library.citation(rule)):
        return "no source given"
    surnames = [re.sub(r"^(?:[A-ZÉ]\S+ )+(?=\S)(?<!Le )(?<!De )", "", author) for author in citation.authors]
    authors = " and ".join(filter(None, (", ".join(surnames[:-1]), surnames[-1])))
    return ", ".join(filter(None, (f"{authors} {citation.year}", citation.at)))


def signature_fields(signature: Signature) -> Iterator[tuple[str, str]]:
    yield "meaning", signature.meaning
    yield from (("takes", f"{name}: {kind}") for name, kind in signature.takes.items())
    yield from (("default", f"{name} = {value}") for name, value in signature.defaults.items())
    yield from (("requires", text) for text in signature.requires)
    yield from (("presumes", text) for text in signature.presumes)
    if signature.fixed:
        yield "held fixed", ", ".join(signature.fixed)
    yield "defined at", f"{signature.block.file}:{signature.block.line}"


def rule_fields(library: Library, rule: Rule) -> Iterator[tuple[str, str]]:
    for text, statement in zip(rule.states, library.statements_of(rule), strict=True):
        yield _DIRECTIONS[statement.side] if library.words.is_quantity(statement.pattern) else "objects", text
    yield from (("given", text) for text in rule.given)
    yield from (("when", text) for text in rule.when)
    if rule.choose:
        yield "for every", rule.choose
    if rule.fixed:
        yield "held fixed", ", ".join(rule.fixed)
    yield from (("assumes", library.hypothesis(name).text) for name in rule.assumes)
    yield "status", rule.status
    citation = library.citation(rule)
    yield "source", credit(library, rule) + (f": {citation.title}" if citation else "")
    if rule.note:
        yield "note", rule.note
    yield "defined at", f"{rule.block.file}:{rule.block.line}"


def markdown(library: Library) -> Iterator[str]:
    def row(*cells: str) -> str:
        return f"| {' | '.join(cell.replace('|', '&#124;') for cell in cells)} |"

    def prose(text: str) -> str:
        return re.sub(r"([*_<])", r"\\\1", text).replace("\\<", "&lt;")

    def code(texts: Iterable[str]) -> str:
        return "<br>".join(f"`{text}`" for text in texts)

    yield "# Catalogue\n"
    yield "The names that [`derive`](derive.md) knows, and the rules that it uses."
    yield "`boundcalc rules list --markdown` writes this page from the rule files."
    for kind, found in signatures(library).items():
        yield f"\n## {'Quantities' if kind == 'quantity' else f'Objects: {kind}'}\n"
        yield from (row("name", "meaning", "requires", "held fixed"), row(*["---"] * 4))
        for s in found:
            defaults = "".join(f"; by default {name} = {value}" for name, value in s.defaults.items() if name != value)
            yield row(code([s.signature]), prose(s.meaning + defaults), code(s.requires), code(s.fixed))
    for name, group in groupby(library.rules(), key=topic):
        yield f"\n## Rules: {name.replace('-', ' ')}\n"
        yield from (row("rule", "states", "provided that", "source"), row(*["---"] * 4))
        for rule in group:
            words = [prose(library.hypothesis(hypothesis).text) for hypothesis in rule.assumes]
            words += [f"{fixed} is held fixed" for fixed in rule.fixed]
            provided = "<br>".join(filter(None, (code((*rule.given, *rule.when)), *words)))
            label = f"{rule.id}{' (**conjecture**)' * rule.is_conjecture}"
            yield row(label, code(rule.states), provided, credit(library, rule))
