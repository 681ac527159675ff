"""What an answer says, before any format has spelled it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from sympy import Expr, Symbol

from boundcalc import syntax
from boundcalc.derivation import Answer, Citation, Op, Regime, Relation

Part: TypeAlias = "str | Expr | Relation | tuple[Relation, ...]"  # a tuple is a chain, such as 0 < w < 2
Phrase: TypeAlias = tuple[Part, ...]

_ONE_SIDED = ("derive", "check")  # their value is an upper bound; any other command's is the order itself


def listed(parts: Iterable[Part], last: str = ", ") -> Phrase:
    pieces: list[Part] = [piece for part in parts for piece in (", ", part)][1:]
    if len(pieces) > 1:
        pieces[-2] = last
    return tuple(pieces)


def conditions(relations: Iterable[Relation], last: str = ", ") -> Phrase:
    return listed(syntax.chains(relations), last)


def parameters(answer: Answer) -> list[Symbol]:
    return sorted(answer.context.parameters, key=str)


def bounds(answer: Answer, regime: Regime) -> list[tuple[Op, Expr]]:
    """How the subject compares with each formula of a regime: the upper bound first."""
    is_same = (regime.value, regime.value_is_exact) == (regime.lower, regime.lower_is_exact)
    is_tight = is_same and regime.extra.get("tight", True)  # not if their hypotheses exclude each other
    if answer.command not in _ONE_SIDED or is_tight:
        return [("=" if regime.value_is_exact else "~~", regime.value)] if regime.value is not None else []
    sides: list[tuple[Op, Expr]] = [
        ("<=" if regime.value_is_exact else "<~", regime.value),
        (">=" if regime.lower_is_exact else ">~", regime.lower),
    ]
    return [(op, formula) for op, formula in sides if formula is not None]


def formulas(answer: Answer) -> list[Expr]:
    return [formula for regime in answer.regimes for _, formula in bounds(answer, regime)]


def constants(answer: Answer) -> Phrase:
    """What the hidden constants depend on, if there are any."""
    ops = [op for regime in answer.regimes for op, _ in bounds(answer, regime)] + [c.op for c in answer.claims]
    if not {"<~", ">~", "~~"}.intersection(ops):
        return ()
    fixed = parameters(answer)
    return ("up to constants that depend on ", *listed(fixed, " and ")) if fixed else ("up to absolute constants",)


def shared_hypotheses(answer: Answer) -> list[str]:
    """The hypotheses of every regime that has a result."""
    regimes = [regime for regime in answer.regimes if bounds(answer, regime)]
    return [text for text in regimes[0].hypotheses if all(text in r.hypotheses for r in regimes)] if regimes else []


def remarks(answer: Answer, regime: Regime) -> list[Phrase]:
    """All that goes with one regime's formulas."""
    op: Op = "=" if regime.value_is_exact else "~~"
    reached = listed(Relation(symbol, op, value) for symbol, value in regime.at.items())
    shared = shared_hypotheses(answer)
    own = [text for text in regime.hypotheses if text not in shared]
    return [*[("reached at ", *reached)] * bool(reached), *regime.notes, *[(f"given: {'; '.join(own)}",)] * bool(own)]


def afterword(answer: Answer) -> Iterator[Phrase]:
    """The sentences that follow a statement: the repair, what goes with each regime, and the notes."""
    if answer.repair:
        yield "The claim holds if also ", *conditions(answer.repair, " and "), "."
    for regime in answer.regimes:
        said = remarks(answer, regime)
        if said and regime.when:
            yield "Case ", *conditions(regime.when, " and "), "."
        yield from map(_as_sentence, said)
    yield from answer.notes


def setting(answer: Answer) -> list[tuple[str, Phrase]]:
    """How the question was read, as labelled rows."""
    given = conditions(relation for relation in answer.context.assumptions if relation not in answer.defaults)
    defaults = (*conditions(answer.defaults), " (default)") if answer.defaults else ()
    rows = [
        ("read as", reading(answer)),
        ("parameters", listed(parameters(answer)) or ("none",)),
        ("assuming", (*given, *["; "] * bool(given and defaults), *defaults) or ("nothing more",)),
        ("symbols", ranges(answer)),
    ]
    return [(label, phrase) for label, phrase in rows if phrase]


def reading(answer: Answer) -> Phrase:
    links = [part for part in answer.reading if isinstance(part, Relation)]
    return listed(as_typed(links)) if len(links) == len(answer.reading) else answer.reading


def as_typed(links: Sequence[Relation]) -> list[tuple[Relation, ...]]:
    """Links joined into chains, in their own order and direction."""
    chains: list[tuple[Relation, ...]] = []
    for link in links:
        if chains and chains[-1][-1].right == link.left:
            chains[-1] += (link,)
        else:
            chains.append((link,))
    return chains


def ranges(answer: Answer) -> Phrase:
    """Such as "k: whole and positive; x: real; the others: positive"."""
    parts = (*answer.reading, *answer.claims, *answer.context.assumptions)
    symbols = {
        s for p in parts if not isinstance(p, str) for s in (p.symbols if isinstance(p, Relation) else p.free_symbols)
    }
    kinds: dict[str, list[Symbol]] = {}
    for symbol in sorted(symbols, key=str):
        sign = "positive " if symbol.is_positive else "nonnegative " if symbol.is_nonnegative else ""
        kinds.setdefault(sign + ("integer" if symbol.is_integer else "real"), []).append(symbol)
    if kinds.keys() <= {"positive real"}:
        return ()
    return tuple(piece for kind, members in kinds.items() for piece in ("; ", *listed(members), f" {kind}"))[1:]


def cited(citation: Citation) -> str:
    """Such as "Yang and Barron 1999, Theorem 1"."""
    names = [surname(author) for author in citation.authors]
    authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names) or citation.title
    return " ".join(filter(None, (authors, str(citation.year or "")))) + f", {citation.at}" * bool(citation.at)


def surname(author: str) -> str:
    """`van de Geer` for `Sara van de Geer` and for `van de Geer, Sara`."""
    if "," in author:
        return author.partition(",")[0]
    words = author.split()
    return " ".join(words[next((i for i, word in enumerate(words) if word[0].islower()), -1) :])


def citation_key(citation: Citation) -> str:
    """The key in the letters that LaTeX and BibTeX both take."""
    return re.sub(r"[^A-Za-z0-9:-]", "-", citation.key)


def _as_sentence(phrase: Phrase) -> Phrase:
    """With a capital and a full stop."""
    first, *rest = phrase
    parts = (first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest)
    return parts if isinstance(parts[-1], str) and parts[-1].endswith(".") else (*parts, ".")
