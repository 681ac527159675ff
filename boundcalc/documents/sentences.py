"""Chains grouped into sentences, each with what the words around it say about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from boundcalc.derivation import Relation
from boundcalc.documents import words
from boundcalc.documents.chains import mention
from boundcalc.documents.items import DISPLAY, Boundary, Chain, Comment, Item, Prose
from boundcalc.documents.words import Reach


@dataclass(frozen=True)
class Statement:
    chain: Chain
    supposed: Reach | None = None  # for a hypothesis, how long it lasts
    is_wanted: bool = False  # "we need ...": wrong only if it can never hold
    chooses: bool = False  # "take ...": what follows the chosen value in its chain is a claim
    is_reason: bool = False  # "since ..."
    is_conclusion: bool = False  # "hence ..."
    is_eventual: bool = False  # "for n large enough"
    doubt: str = ""  # why it is never to be refuted


Part = Statement | Comment | Boundary


def sentences(items: Iterable[Item]) -> Iterator[list[Part] | Boundary]:
    """A paragraph break before or after a display does not end the sentence that it stands in."""
    current: list[Item] = []
    broken = False
    for item in items:
        if isinstance(item, Prose) and not item.text.strip():
            continue
        if item == Boundary("paragraph") and current:
            broken = True
            continue
        if broken and not isinstance(item, Comment) and not _goes_on(current, item):
            yield _classified(current)
            yield Boundary("paragraph")
            current = []
        broken = broken and isinstance(item, Comment)
        if isinstance(item, Boundary) and item.name != DISPLAY:
            yield _classified(current)
            yield item
            current = []
        elif isinstance(item, Prose):
            *finished, rest = words.SENTENCE_END.split(item.text)
            for text in finished:
                yield _classified([*current, Prose(text)])
                current = []
            current += [Prose(rest)] * bool(rest.strip())
        else:
            current.append(item)
    yield _classified(current)


def _goes_on(sentence: list[Item], item: Item) -> bool:
    if isinstance(item, Chain) or item == Boundary("begin", DISPLAY):
        return (isinstance(item, Boundary) or item.display) and not isinstance(sentence[-1], Chain)
    return isinstance(item, Prose) and item.text.lstrip()[0].islower()


def _classified(sentence: list[Item]) -> list[Part]:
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
    parts: list[Part] = []
    previous, count, has_choice = None, 0, False
    for item in sentence:
        if isinstance(item, Chain):
            previous = _statement(item, clauses[count], clauses[count + 1], previous)
            doubt = previous.doubt or "its sentence says that something exists" * (is_existential and not is_eventual)
            is_met = has_choice and bool(words.PURPOSE.search(clauses[count]))
            previous = replace(previous, is_wanted=previous.is_wanted and not is_met)
            parts.append(replace(previous, is_eventual=is_eventual, doubt=doubt))
            has_choice |= item.signs[0].op == ":="
            count += 1
        elif isinstance(item, Comment | Boundary):
            parts.append(item)
    return parts


def as_claimed(statement: Statement, position: int, relation: Relation) -> Statement:
    """The statement as it bears on one link. In "take m := 4d = O(d)", only the first is a choice."""
    first = statement.chain.signs[0].op
    follows = first == ":=" or (first == "=" and (relation.op == "=" or relation.is_order))
    if statement.chooses and position > 0 and follows:
        return replace(statement, is_wanted=False, doubt=statement.chain.doubt)
    return statement


def _statement(chain: Chain, before: str, after: str, previous: Statement | None) -> Statement:
    stands_alone = chain.display and not chain.is_remark
    is_denied = words.DENIES.search(before) or words.IS_DENIED.match(after)
    doubt = chain.doubt or "the words around it may deny it" * bool(is_denied)
    if previous and not (stands_alone and previous.chain.is_remark):
        if words.CONTINUES.fullmatch(before):
            return replace(previous, chain=chain, doubt=doubt or previous.doubt * (previous.supposed is not None))
        if not before.strip(" ,") and chain.display == previous.chain.display:  # "if A, B" may or may not claim B
            return replace(
                previous, chain=chain, is_wanted=previous.is_wanted or previous.supposed is not None, doubt=doubt
            )
    supposed = None
    if words.SUPPOSES.search(before):
        supposed = Reach.DOCUMENT if words.THROUGHOUT.search(before) else Reach.SECTION
    elif words.CONDITIONS.search(before):
        supposed = Reach.SENTENCE if previous and previous.supposed is None else Reach.PARAGRAPH
    elif words.IMPLIES.match(after):
        supposed = Reach.SENTENCE
    chooses = bool(words.CHOOSES.search(before)) and not doubt
    if supposed is not None and stands_alone and words.SUBSTITUTES.search(before):
        return Statement(chain, supposed, is_wanted=True, doubt=doubt)
    if supposed is not None:
        return Statement(chain, supposed, chooses=chooses, doubt="it stands where a hypothesis would")
    if (words.FOR_ALL if stands_alone else words.QUALIFIES).search(before):
        return Statement(chain, Reach.SENTENCE, is_wanted=True, chooses=chooses, doubt=doubt)
    return Statement(
        chain,
        is_wanted=bool(words.WANTS.search(before) or words.IS_WANTED.match(after)),
        is_reason=bool(words.JUSTIFIES.search(before)),
        is_conclusion=bool(words.CONCLUDES.search(before)),
        doubt=doubt,
    )
