"""Chains grouped into sentences, each with what the words around it say about it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from boundcalc.documents import words
from boundcalc.documents.chains import mention
from boundcalc.documents.descriptions import kinds_after
from boundcalc.documents.items import DISPLAY, GENERAL, Boundary, Chain, Comment, Item, Prose
from boundcalc.documents.kinds import Kinds
from boundcalc.documents.words import Force, Reach

_ROUNDING = re.compile("floor|ceil|[⌊⌈]")
_ORDER_SIGN = re.compile(r"\\(?:lesssim|gtrsim|asymp)|[≲≳≍]|(?:\\mathcal\W*)?O\b")


@dataclass(frozen=True)
class Statement:
    chain: Chain
    supposed: Reach | None = None  # for a hypothesis, how long it lasts
    force: Force = Force.IF_FREE
    is_wanted: bool = False  # "we need ...": wrong only if it can never hold
    chooses: bool = False  # "take ...": what follows the chosen value in its chain is a claim
    is_reason: bool = False  # "since ..."
    is_conclusion: bool = False  # "hence ..."
    is_eventual: bool = False  # "for n large enough"
    is_loose: bool = False  # "to first order", "in expectation", "by orthogonality"
    hides_constants: bool = False
    hides_logs: bool = False
    doubt: str = ""  # why it is never to be refuted
    kinds: Kinds = field(default_factory=dict)


Part = Statement | Comment | Boundary


def sentences(items: Iterable[Item]) -> Iterator[list[Part] | Boundary]:
    """A sentence such as "Here u is a vector" tells the kinds in the one before it, too."""
    units = [unit for unit in _split(items) if isinstance(unit, Boundary) or any(map(_says_something, unit))]
    known: Kinds = {}
    hides_logs = False
    for position, unit in enumerate(units):
        if isinstance(unit, Boundary):
            yield unit
            continue
        text = _words(unit)
        hides_logs |= _lets_signs_hide_logs(unit)
        known = here = kinds_after(unit, known)
        following = next((u for u in units[position + 1 : position + 3] if u != Boundary("paragraph")), None)
        if isinstance(following, list) and _opens(following, words.LOOKS_BACK):
            here = kinds_after(following, known)
        yield from [Boundary("case", GENERAL * _opens(unit, words.IN_GENERAL))] * _opens(unit, words.ENDS_CASE)
        nearby = " ".join(_words(u) for u in units[max(position - 2, 0) : position + 3] if isinstance(u, list))
        is_loose = bool(words.LOOSELY.search(text) or words.OF_VECTORS.search(nearby))
        parts = _classified(unit, hides_logs)
        yield [replace(p, kinds=here, is_loose=is_loose) if isinstance(p, Statement) else p for p in parts]
        yield from [Boundary("case")] * bool(words.CONTRADICTS.search(text))


def _lets_signs_hide_logs(sentence: list[Item]) -> bool:
    """As in "we use \\lesssim to hide logarithms", unless that is said of a sign with a tilde."""
    text, formulas = _words(sentence), [item.formula for item in sentence if isinstance(item, Prose)]
    is_notation = any(map(_ORDER_SIGN.match, formulas)) or words.THROUGHOUT.search(text)
    return bool(is_notation and words.IGNORES_LOGS.search(text)) and not re.search("tilde|Õ", "".join(formulas))


def _words(sentence: list[Item]) -> str:
    return "".join(item.text for item in sentence if isinstance(item, Prose))


def _says_something(item: Item) -> bool:
    return not isinstance(item, Prose) or bool(item.text.strip())


def _opens(sentence: list[Item], cue: re.Pattern[str]) -> bool:
    first = next((item for item in sentence if not isinstance(item, Comment)), None)
    return isinstance(first, Prose) and cue.match(first.text) is not None


def _split(items: Iterable[Item]) -> Iterator[list[Item] | Boundary]:
    """A paragraph break before or after a display does not end the sentence that it stands in."""
    current: list[Item] = []
    broken = False
    for item in items:
        if not _says_something(item):
            continue
        if item == Boundary("paragraph") and current:
            broken = True
            continue
        if broken and not isinstance(item, Comment) and not _goes_on(current, item):
            yield current
            yield Boundary("paragraph")
            current = []
        broken = broken and isinstance(item, Comment)
        if isinstance(item, Boundary) and item.name != DISPLAY:
            yield current
            yield item
            current = []
        elif isinstance(item, Prose):
            *finished, rest = words.SENTENCE_END.split(item.text)
            for text in finished:
                yield [*current, Prose(text)]
                current = []
            current += [item._replace(text=rest)] * bool(rest.strip())
        else:
            current.append(item)
    yield current


def _goes_on(sentence: list[Item], item: Item) -> bool:
    if isinstance(item, Chain) or item == Boundary("begin", DISPLAY):
        return (isinstance(item, Boundary) or item.display) and not isinstance(sentence[-1], Chain)
    return isinstance(item, Prose) and item.text.lstrip()[0].islower()


def _classified(sentence: list[Item], hides_logs: bool) -> list[Part]:
    clauses = [""]  # the words before each chain, and after the last
    for item in sentence:
        if isinstance(item, Chain):
            clauses.append("")
        elif isinstance(item, Prose):
            clauses[-1] = (clauses[-1] + item.text)[-300:]
    marks = [mention(item.sides[0]) for item in sentence if isinstance(item, Chain)]
    whole = "".join(clause + mark for clause, mark in zip(clauses, [*marks, ""], strict=True))
    if words.OF_CONSTANT.search(whole):  # "there is a constant such that" leads to a claim
        clauses = [clause.replace("such that", "then") for clause in clauses]
    is_eventual, is_existential = (
        bool(words.EVENTUALLY.search(words.LARGE_CONSTANT.sub(" ", whole))),
        bool(words.EXISTS.search(whole) and not words.OF_CONSTANT.search(whole)),
    )
    in_manner = partial(
        replace,
        is_eventual=is_eventual,
        hides_constants=bool(words.IGNORES_CONSTANTS.search(whole)),
        hides_logs=hides_logs or bool(words.IGNORES_LOGS.search(whole)),
    )
    parts: list[Part] = []
    previous: Statement | None = None
    count, has_choice, has_claim = 0, False, False
    for item in sentence:
        if isinstance(item, Chain):
            is_last = count + 1 == len(marks) or bool(clauses[count + 1].strip(" ,"))
            if is_last and _is_main_clause(previous, clauses[count], clauses[count + 1]) and not has_claim:
                previous = None if _opens(sentence, words.OPENS_CONDITION) else previous
            previous = _statement(item, clauses[count], clauses[count + 1], previous)
            if not has_claim and words.RESTRICTS.search(clauses[count]) and _opens(sentence, words.OPENS_HYPOTHESIS):
                previous = replace(previous, supposed=Reach.SECTION, force=Force.ALWAYS)
            has_claim |= previous.supposed is None
            doubt = previous.doubt or "its sentence says that something exists" * (is_existential and not is_eventual)
            doubt = doubt or "it is about another case" * _opens(sentence, words.OTHER_CASE)
            is_whole = _ROUNDING.search("".join(item.sides)) and words.DIVISIBLE.search(whole)
            doubt = doubt or "the words may make the rounding exact" * bool(is_whole)
            is_met = has_choice and bool(words.PURPOSE.search(clauses[count]))
            previous = replace(previous, is_wanted=previous.is_wanted and not is_met)
            parts.append(in_manner(previous, doubt=doubt))
            has_choice |= item.signs[0].op == ":="
            count += 1
        elif isinstance(item, Comment | Boundary):
            parts.append(item)
    return parts


def _is_main_clause(previous: Statement | None, before: str, after: str) -> bool:
    """Whether B is what "If A, B." claims."""
    return previous is not None and before.strip() == "," and words.ENDS_CLAUSE.match(after) is not None


def _statement(chain: Chain, before: str, after: str, previous: Statement | None) -> Statement:
    stands_alone = chain.display and not chain.is_remark
    is_denied = words.DENIES.search(before) or words.IS_DENIED.match(after)
    doubt = chain.doubt or "the words around it may deny it" * bool(is_denied)
    if previous and not (stands_alone and previous.chain.is_remark):
        if words.CONTINUES.fullmatch(before):
            return replace(previous, chain=chain, doubt=doubt or previous.doubt * (previous.supposed is not None))
        if not before.strip(" ,") and chain.display == previous.chain.display:  # "if A, B" may or may not claim B
            force = previous.force if previous.supposed and previous.supposed > Reach.PARAGRAPH else Force.IF_CONDITION
            is_wanted = previous.is_wanted or previous.supposed is not None
            return replace(previous, chain=chain, force=min(force, previous.force), is_wanted=is_wanted, doubt=doubt)
    supposed = None
    is_limit = chain.signs[0].op == r"\to" and words.LIMIT.search(before + chain.sides[0])
    if words.SUPPOSES.search(before):
        supposed = Reach.DOCUMENT if words.THROUGHOUT.search(before) else Reach.SECTION
    elif words.CONDITIONS.search(before):
        supposed = Reach.SENTENCE if previous and previous.supposed is None else Reach.PARAGRAPH
    elif is_limit or (words.IMPLIES.match(after) and not words.JUSTIFIES.search(before)):
        supposed = Reach.SENTENCE
    if supposed and words.OPENS_CASE.search(before):
        supposed = Reach.CASE
    elif supposed and words.EXAMPLE.search(before):
        supposed = Reach.PARAGRAPH
    chooses = bool(words.CHOOSES.search(before)) and not doubt
    if supposed is not None and stands_alone and words.SUBSTITUTES.search(before):
        return Statement(chain, supposed, is_wanted=True, doubt=doubt)
    if supposed is not None:
        is_withheld = words.WITHHOLDS.search(before) or words.IS_DISMISSED.match(after) or words.IS_DENIED.match(after)
        force = Force.NEVER if is_withheld else Force.ALWAYS
        return Statement(chain, supposed, force, chooses=chooses, doubt="it stands where a hypothesis would")
    if words.SOLVES.search(before):
        return Statement(chain, Reach.SECTION, Force.ALWAYS, is_wanted=True, doubt=doubt)
    qualifies = not stands_alone and words.QUALIFIES.search(before)
    if qualifies or (words.FOR_ALL if stands_alone else words.ADDS).search(before):
        force = Force.IF_CONDITION if qualifies else Force.IF_FREE
        return Statement(chain, Reach.SENTENCE, force, is_wanted=True, chooses=chooses, doubt=doubt)
    return Statement(
        chain,
        is_wanted=bool(words.WANTS.search(before) or words.IS_WANTED.match(after)),
        is_reason=bool(words.JUSTIFIES.search(before)),
        is_conclusion=bool(words.CONCLUDES.search(before)),
        doubt=doubt,
    )
