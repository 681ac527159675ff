"""An answer for the terminal: the result first, then how the question was read. Colours are ANSI codes."""

from collections.abc import Iterable, Iterator
from functools import singledispatch

from click import style

from boundcalc.derivation import Answer, Regime, Step
from boundcalc.render import phrases
from boundcalc.render.phrases import Phrase
from boundcalc.syntax import plain

COLOURS = {"proved": "green", "refuted": "red", "undecided": "yellow"}
_WIDEST_COLUMN = 34  # a longer condition stands on its own line


@singledispatch
def as_text(answer: Answer, explain: bool = False) -> str:
    blocks = [
        _headline(answer),
        "\n".join(_table(answer)),
        "\n".join(map(sentence, answer.notes)),
        "\n".join(_explanation(answer)) if explain else "",
        footer(answer),
    ]
    return "\n\n".join(filter(None, blocks))


def sentence(parts: Phrase) -> str:
    return "".join(part if isinstance(part, str) else plain(part) for part in parts)


def footer(answer: Answer) -> str:
    """The reading, the parameters and the assumptions in force."""
    rows = [(label, sentence(phrase)) for label, phrase in phrases.setting(answer)]
    rows += [("given" * (index == 0), text) for index, text in enumerate(phrases.shared_hypotheses(answer))]
    return "\n".join(f"  {style(label.ljust(10), dim=True)}  {text}" for label, text in rows)


def steps(argument: Iterable[Step], indent: str = "  ", prefix: str = "") -> Iterator[str]:
    """The lines of a numbered argument."""
    for count, step in enumerate(argument, 1):
        number = f"{prefix}{count}. "
        source = style(f" [{phrases.cited(step.citation)}]", dim=True) if step.citation else ""
        yield f"{indent}{number}{sentence(step.says)}{source}"
        inner = indent + " " * len(number)
        yield from (f"{inner}  {plain(chain)}" for chain in phrases.as_typed(step.shows))
        yield from steps(step.substeps, indent + "   ", number.strip())


def _headline(answer: Answer) -> str:
    if answer.status == "ok" or (answer.regimes and not answer.message):
        title = sentence(answer.title) or (plain(answer.subject) if answer.subject is not None else "")
        return title and ", ".join(filter(None, (title, sentence(phrases.constants(answer))))) + ":"
    verdict = style(answer.status.capitalize(), fg=COLOURS[answer.status], bold=True)
    detail = sentence(phrases.constants(answer)) if answer.status == "proved" else ""
    lines = [f"{verdict}: {sentence(answer.message)}" if answer.message else f"{verdict}{detail and ', '}{detail}."]
    if answer.repair:
        options = " ".join(f"--assume '{plain(relation)}'" for relation in answer.repair)
        lines.append(f"It holds with {options}.")
    return "\n".join(lines)


def _table(answer: Answer) -> Iterator[str]:
    if answer.command == "read":
        yield from (
            style(plain(read), bold=True) for read in phrases.formulas(answer) or phrases.as_typed(answer.claims)
        )
        return
    labels = [sentence(phrases.conditions(regime.when)) for regime in answer.regimes]
    width = max((len(label) + 4 for label in labels if 0 < len(label) <= _WIDEST_COLUMN), default=4 * any(labels))
    for label, regime in zip(labels, answer.regimes, strict=True):
        if len(label) > _WIDEST_COLUMN:
            yield f"  {label}"
            label = ""
        for index, line in enumerate(_cell(answer, regime)):
            yield f"  {(label if index == 0 else '').ljust(width)}{line}"


def _cell(answer: Answer, regime: Regime) -> Iterator[str]:
    is_signed = answer.command in ("derive", "check", "solve")
    name = f"{plain(answer.subject)} " if answer.command == "solve" else ""
    found = phrases.bounds(answer, regime)
    for op, formula in found:
        yield f"{name}{op} " * is_signed + style(plain(formula), bold=True)
    if not found:
        yield "no bound" if answer.command == "derive" else "none"
    yield from (f"  {sentence(remark)}" for remark in phrases.remarks(answer, regime))


def _explanation(answer: Answer) -> Iterator[str]:
    if answer.steps:
        yield style("Proof:" if answer.status == "proved" else "Derivation:", bold=True)
        yield from steps(answer.steps)
    for regime in answer.regimes:
        if regime.steps:
            where = sentence(phrases.conditions(regime.when))
            yield style(f"Derivation for {where}:" if where else "Derivation:", bold=True)
            yield from steps(regime.steps)
