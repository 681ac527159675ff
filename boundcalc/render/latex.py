"""An answer as LaTeX for the body of a paper."""

import re
from collections.abc import Iterable, Sequence
from functools import singledispatch
from typing import TypeAlias

from sympy import Expr

from boundcalc.derivation import Answer, Op, Regime, Relation, Step
from boundcalc.render import phrases
from boundcalc.render.displays import LINE, aligned, shrunk, width
from boundcalc.render.escaping import escape
from boundcalc.render.phrases import Part, Phrase
from boundcalc.syntax import RELATION_SIGNS, chains, latex

_Row: TypeAlias = tuple[Regime, Op, Expr]
_DISPLAY_END = r"\n\\\]|\n\\end\{align\*\}|\n\\end\{aligned\}\$\}\\\]"
_STRANDED = re.compile(rf"((?:{_DISPLAY_END})\n)([,.;:]) ?")  # punctuation that belongs inside the display before it
_DEEPEST_LIST = 3  # LaTeX nests few lists, and each narrows the line


@singledispatch
def as_latex(answer: Answer, explain: bool = False) -> str:
    if answer.command == "read" and answer.status == "ok":
        return r", \quad ".join(map(latex, phrases.formulas(answer) or phrases.as_typed(answer.claims)))
    return "\n\n".join(filter(None, (statement(answer), remarks(answer), argument(answer) if explain else "")))


def sentence(parts: Phrase) -> str:
    """Words and formulas. A formula too wide to stand in a line of text is displayed."""
    text = "".join(map(_part, parts))
    return _STRANDED.sub(r"\2\1", text).strip()


def _part(part: Part) -> str:
    if isinstance(part, str):
        return escape(part)
    tex = latex(part)
    if width(tex) <= LINE / 2:
        return f"${tex}$"
    links = (part,) if isinstance(part, Relation) else part
    return f"\n{display(links) if isinstance(links, tuple) else aligned([('', tex)])}\n"


def display(relations: Sequence[Relation], end: str = "") -> str:
    """Relations on one line if they fit, or else one below the other. A side that continues a chain is not repeated."""
    runs = phrases.as_typed(relations)
    line = r", \qquad ".join(map(latex, runs))
    if width(line) <= LINE:
        return aligned([("", line)], end)
    rows = []
    for chain in runs:
        for index, link in enumerate(chain):
            comma = "," * (link is chain[-1] and chain is not runs[-1])
            rows.append(("" if index else latex(link.left), f"{RELATION_SIGNS[link.op]} {latex(link.right)}{comma}"))
    return aligned(rows, end)


def steps(argument: Iterable[Step], depth: int = 0, *, cite: bool = False) -> str:
    """An argument in sentences and displays. With `cite`, sources are `\\cite` commands rather than names."""
    paragraphs = []
    for step in argument:
        says = sentence(step.says)
        words = says.rstrip(".:")
        text = f"{words}{_source(step, cite)}{says[len(words) :]}"
        text += f"\n{display(step.shows, '.')}" if step.shows else ""
        inner = steps(step.substeps, depth + 1, cite=cite)
        if inner and depth < _DEEPEST_LIST:
            inner = f"\\begin{{list}}{{}}{{\\leftmargin=1em}}\\item\\relax\n{inner}\n\\end{{list}}"
        paragraphs.append(f"{text}\n{inner}".strip())
    return "".join(text + ("\n" if text.endswith(("\\]", "}")) else "\n\n") for text in paragraphs).strip()


def _source(step: Step, cite: bool) -> str:
    if step.citation is None:
        return ""
    if not cite:
        return f" ({escape(phrases.cited(step.citation))})"
    place = f"[{{{escape(step.citation.at)}}}]" * bool(step.citation.at)
    return f"~\\cite{place}{{{phrases.citation_key(step.citation)}}}"


def argument(answer: Answer, *, cite: bool = False) -> str:
    """The steps of the answer, then those of each regime."""
    blocks = [steps(answer.steps, cite=cite)]
    for regime in (regime for regime in answer.regimes if regime.steps):
        case = sentence(("Case ", *phrases.conditions(regime.when, " and "), "."))
        blocks.append(f"{{\\itshape {case}}}\n" * bool(regime.when) + steps(regime.steps, cite=cite))
    return "\n\n".join(filter(None, blocks))


def statement(answer: Answer) -> str:
    """What was established, with all its hypotheses."""
    return "\n".join(filter(None, (setting(answer), sentence(_definition(answer)), _conclusion(answer))))


def setting(answer: Answer) -> str:
    """The parameters, the assumptions and the hypotheses, in sentences."""
    fixed, ranges = phrases.listed(phrases.parameters(answer), " and "), phrases.ranges(answer)
    assumed = phrases.conditions(answer.context.assumptions, " and ")
    hypotheses = "; ".join(text.rstrip(".") for text in phrases.shared_hypotheses(answer))
    sentences: list[Phrase] = [
        ("Symbols: ", *ranges, ".") if ranges else ("All symbols are positive.",),
        fixed and ("Fix ", *fixed, "."),
        assumed and ("Assume that ", *assumed, "."),
        (f"Assume{' further' * bool(assumed)}: {hypotheses}.",) if hypotheses else (),
    ]
    return "\n".join(sentence(parts) for parts in sentences if parts)


def _definition(answer: Answer) -> Phrase:
    """What the symbol on the left of the result stands for."""
    if answer.command == "rate" and answer.regimes:
        what = " ".join(map(str, answer.title)).lower()
        return "Let ", answer.subject, f" be the {what}, at noise level 1, over a class with ", *answer.reading, "."
    if answer.command == "solve" and answer.regimes:
        return "Let ", answer.subject, " be at the threshold where ", *answer.reading, " flips."
    return ()


def _conclusion(answer: Answer) -> str:
    constants = phrases.constants(answer)
    then = sentence(("Then, ", *constants, ",") if constants else ("Then",))
    if answer.regimes:
        return f"{then}\n{results(answer)}"
    if answer.status == "proved":
        return f"{then}\n{display(answer.claims, '.')}" if answer.claims else sentence(("Proved. ", *answer.message))
    asked = (
        f"The claim\n{display(answer.claims)}"
        if answer.claims
        else sentence(("The question ", *phrases.reading(answer)))
    )
    verdict = "is false" if answer.status == "refuted" else "is undecided"
    return f"{asked}\n{verdict}: {sentence(answer.message).rstrip('.')}."


def results(answer: Answer) -> str:
    """One display for all the regimes, or one for their upper bounds and one for their lower."""
    rows = [(regime, op, formula) for regime in answer.regimes for op, formula in phrases.bounds(answer, regime)]
    if all(op in ("=", "~~") for _, op, _ in rows):
        return _cases(answer, _common(rows, "=", "~~"), rows, ".") if rows else "there is no such value."
    upper = [row for row in rows if row[1] not in (">=", ">~")]
    lower = [row for row in rows if row[1] not in ("<=", "<~")]
    sides = [
        (op, side) for op, side in ((_common(upper, "<=", "<~"), upper), (_common(lower, ">=", ">~"), lower)) if side
    ]
    return "\nand\n".join(_cases(answer, op, side, "." * (side is sides[-1][1])) for op, side in sides)


def _common(rows: Sequence[_Row], exact: Op, otherwise: Op) -> Op:
    return exact if all(op in ("=", exact) for _, op, _ in rows) else otherwise


def _cases(answer: Answer, op: Op, rows: Sequence[_Row], end: str) -> str:
    left, sign = subject(answer), RELATION_SIGNS[op]
    cells = [(latex(formula), r",\ ".join(map(latex, chains(regime.when)))) for regime, _, formula in rows]
    if len(cells) == 1:
        line, when = [(left, f"{sign} {cells[0][0]}")], phrases.conditions(rows[0][0].when, " and ")
        return f"{aligned(line)}\n{sentence(('if ', *when, end))}" if when else aligned(line, end)
    span = max(width(value) for value, _ in cells) + max(width(condition) for _, condition in cells) + 8
    if span > 1.25 * LINE:
        return "\n".join(_cases(answer, op, [row], end if row is rows[-1] else ";") for row in rows)
    body = ", \\\\\n    ".join(f"{value} & \\text{{if }} {condition}" for value, condition in cells)
    cases = f"{sign} \\begin{{cases}}\n    {body}{end}\n  \\end{{cases}}"
    if width(left) + span <= LINE:
        return f"\\[\n  {left} {cases}\n\\]"
    stacked = f"  &{left} \\\\\n  &{cases}\n"
    if max(width(left), span) <= LINE:
        return f"\\begin{{align*}}\n{stacked}\\end{{align*}}"
    return shrunk(f"\\begin{{aligned}}\n{stacked}\\end{{aligned}}")


def subject(answer: Answer) -> str:
    if answer.subject is None:
        return ""
    if answer.command == "optimize":
        objective, *chosen = answer.subject.args
        return rf"\{answer.subject.name}_{{{', '.join(map(latex, chosen))}}} \left\{{{latex(objective)}\right\}}"
    if answer.command == "dudley":
        entropy, radius = map(latex, answer.subject.args)
        cut = r"\alpha" if r"\alpha" not in entropy + radius else r"\varepsilon_0"
        integral = rf"\int_{{{cut}}}^{{{radius}}} \sqrt{{\frac{{{entropy}}}{{n}}}}\,\mathrm{{d}}\varepsilon"
        return rf"\inf_{{0 \le {cut} \le {radius}}} \left\{{{cut} + {integral}\right\}}"
    return latex(answer.subject)


def remarks(answer: Answer) -> str:
    return "\n".join(map(sentence, phrases.afterword(answer)))
