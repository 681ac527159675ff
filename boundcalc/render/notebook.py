"""An answer for a notebook: plain words, with formulas that MathJax or KaTeX typesets."""

from boundcalc.derivation import Answer
from boundcalc.render import phrases
from boundcalc.render.latex import subject
from boundcalc.render.phrases import Phrase
from boundcalc.syntax import RELATION_SIGNS, chains, latex


def as_notebook(answer: Answer) -> str:
    title = answer.title if answer.status == "ok" else (answer.status.capitalize(),)
    opening = ", ".join(filter(None, (_sentence(title), _sentence(phrases.constants(answer)))))
    rows = [
        *phrases.afterword(answer),
        *((f"Given: {text}.",) for text in phrases.shared_hypotheses(answer)),
        *((f"{label.capitalize()}: ", *phrase, ".") for label, phrase in phrases.setting(answer)),
    ]
    closing = " ".join(map(_sentence, (answer.message, *rows)))
    return "\n".join(filter(None, (opening and f"{opening}:", _display(answer), closing.strip())))


def _sentence(parts: Phrase) -> str:
    return "".join(part.replace("$", r"\$") if isinstance(part, str) else f"${latex(part)}$" for part in parts)


def _display(answer: Answer) -> str:
    rows = [
        (f"{RELATION_SIGNS[op]} {latex(formula)}" if answer.subject is not None else latex(formula), regime.when)
        for regime in answer.regimes
        for op, formula in phrases.bounds(answer, regime)
    ]
    cells = [bound + r" & \text{if } " * bool(when) + r",\ ".join(map(latex, chains(when))) for bound, when in rows]
    if len(rows) > 1 or any(when for _, when in rows):
        cells = [r"\begin{cases}" + r" \\ ".join(cells) + r"\end{cases}"]
    shown = [f"{subject(answer)} {cell}".strip() for cell in cells] or map(latex, phrases.as_typed(answer.claims))
    return "".join(f"$${tex}$$" for tex in shown)
