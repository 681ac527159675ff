"""The report of `verify`, in each format. A diagnostic starts with `file:line:`, which editors understand."""

from collections.abc import Iterator
from pathlib import PurePath

from click import style

from boundcalc.derivation import Answer
from boundcalc.derivation.document import ChainSummary, DocumentStep, Verification
from boundcalc.render import latex, phrases
from boundcalc.render.data import as_data, printed
from boundcalc.render.escaping import escape
from boundcalc.render.phrases import Phrase
from boundcalc.render.report import report_body
from boundcalc.render.text import COLOURS, as_text, sentence
from boundcalc.syntax import plain

_SEVERITY = {"refuted": "error", "undecided": "warning"}
_WIDEST_SOURCE = 160


def _comment(step: DocumentStep) -> str:
    """The comment to paste in, in the syntax of the step's file."""
    text = f"boundcalc: {step.verdict.comment}"
    return f"<!-- {text} -->" if PurePath(step.place.file).suffix.lower().endswith(("md", "markdown")) else f"% {text}"


def _counts(answer: Verification) -> str:
    counts = answer.counts
    premises = counts.pop("premise")
    steps = sum(counts.values())
    tally = ", ".join(f"{count} {status}" for status, count in counts.items())
    besides = f"; {premises} more taken as {'premises' if premises > 1 else 'a premise'}" * bool(premises)
    return f"{steps} step{'s' * (steps != 1)}: {tally}{besides}."


def _details(step: DocumentStep, explain: bool) -> Iterator[tuple[str, Phrase]]:
    verdict = step.verdict
    if step.reading:
        yield "read as", (step.reading,)
    if step.definitions:
        yield "where", phrases.listed(step.definitions, ", ")
    if verdict.context.assumptions and (explain or verdict.status == "refuted"):
        yield "assuming", phrases.conditions(verdict.context.assumptions)
    if verdict.context.parameters and explain:
        yield "parameters", phrases.listed(sorted(verdict.context.parameters, key=str), ", ")
    if verdict.comment:
        yield "holds with" if verdict.repair else "to settle", (_comment(step),)


def _is_listed(step: DocumentStep, explain: bool) -> bool:
    """Without --explain, the steps that call for action: the refuted ones, and those that an assumption would prove."""
    return explain or step.verdict.status == "refuted" or bool(step.verdict.repair)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _diagnostic(step: DocumentStep, explain: bool) -> str:
    status, message = step.verdict.status, sentence(step.verdict.message)
    label = style(f"{_SEVERITY.get(status, 'note')}: {status}", fg=COLOURS.get(status), bold=True)
    source = step.source if len(step.source) <= _WIDEST_SOURCE else f"{step.source[:_WIDEST_SOURCE]}..."
    rows = [("source", source), *((name, sentence(phrase)) for name, phrase in _details(step, explain))]
    lines = [f"{step.place}: {label}{': ' * bool(message)}{_printable(message)}"]
    return "\n".join([*lines, *(f"  {style(name.ljust(10), dim=True)}  {_printable(text)}" for name, text in rows)])


def _brief(step: DocumentStep) -> str:
    return _printable(f"{step.place}: note: {step.verdict.status}: {sentence(step.verdict.message)}") + (
        f" ({_printable(_comment(step))})" if step.verdict.comment else ""
    )


def _chain(chain: ChainSummary) -> str:
    outcome = "proves" if chain.is_proved else "would prove"
    return f"{chain.first}: note: the chain to line {chain.last.line} {outcome} {_printable(plain(chain.relation))}"


@as_text.register
def _text(answer: Verification, explain: bool = False) -> str:
    if answer.status == "undecided":
        return as_text.dispatch(Answer)(answer, explain)
    others = [
        s for s in answer.checked if s.verdict.status in ("undecided", "unchecked") and not _is_listed(s, explain)
    ]
    blocks = [
        "\n".join(map(_brief, others)),
        "\n".join(_chain(chain) for chain in answer.chains if explain or chain.is_proved),
        *(_diagnostic(step, explain) for step in answer.checked if _is_listed(step, explain)),
        "\n".join(_printable(sentence(note)) for note in answer.notes),
        style(_counts(answer), bold=True),
    ]
    return "\n\n".join(filter(None, blocks))


def _step_data(step: DocumentStep) -> dict[str, object]:
    verdict = step.verdict
    optional = {
        "reading": step.reading,
        "message": sentence(verdict.message),
        "definitions": step.definitions,
        "assumptions": verdict.context.assumptions,
        "parameters": sorted(verdict.context.parameters, key=str),
        "witness": verdict.witness,
        "repair": verdict.repair,
        "comment": verdict.comment and _comment(step),
    }
    required = {"file": step.place.file, "line": step.place.line, "status": verdict.status, "source": step.source}
    return {**required, **{key: printed(value) for key, value in optional.items() if value}}


@as_data.register
def _data(answer: Verification, explain: bool = False) -> dict[str, object]:
    general = as_data.dispatch(Answer)(answer, explain)
    if answer.status == "undecided":
        return general
    chains = [
        {
            "file": c.first.file,
            "line": c.first.line,
            "last_line": c.last.line,
            "relation": plain(c.relation),
            "proved": c.is_proved,
        }
        for c in answer.chains
    ]
    kept = {key: general[key] for key in ("status", "command", "notes", "seconds") if key in general}
    return kept | {"counts": answer.counts, "steps": list(map(_step_data, answer.checked)), "chains": chains}


def _paragraph(step: DocumentStep) -> str:
    verdict = step.verdict
    heading = f"{PurePath(step.place.file).name}, line {step.place.line}: {verdict.status}."
    shown = f"\n{latex.display((step.reading,))}" if step.reading else ""
    sentences: list[Phrase] = [
        ("Here ", *phrases.listed(step.definitions, " and "), ".") if step.definitions else (),
        ("Assumed: ", *phrases.conditions(verdict.context.assumptions), ".") if verdict.context.assumptions else (),
        ("Reason: ", *verdict.message, ".") if verdict.message else (),
        ("It holds if ", *phrases.conditions(verdict.repair, " and "), ".") if verdict.repair else (),
    ]
    return "\n".join(
        [f"\\medskip\\noindent\\textbf{{{escape(heading)}}}{shown}", *map(latex.sentence, filter(None, sentences))]
    )


@latex.as_latex.register
def _latex(answer: Verification, explain: bool = False) -> str:
    if answer.status == "undecided":
        return latex.sentence(("Undecided: ", *answer.message))
    listed = (step for step in answer.checked if _is_listed(step, explain))
    return "\n\n".join([escape(_counts(answer)), *map(_paragraph, listed), *map(latex.sentence, answer.notes)])


@report_body.register
def _report(answer: Verification) -> str:
    return _latex(answer, explain=True)
