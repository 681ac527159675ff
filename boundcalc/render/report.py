"""An answer as a LaTeX document: the statement, its proof and the references."""

import re
from collections.abc import Iterable, Iterator
from functools import singledispatch

from boundcalc.derivation import Answer, Citation, Step
from boundcalc.engine.deriving import Derived
from boundcalc.render import latex, phrases
from boundcalc.render.displays import aligned
from boundcalc.render.escaping import escape

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{%s}
\newtheorem{proposition}{Proposition}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5\baselineskip}
\allowdisplaybreaks
\sloppy
"""
# Each further package, and the commands that show a need for it.
_PACKAGES = {
    "graphicx": r"\resizebox",
    "longtable": "{longtable}",
    "booktabs": r"\toprule",
    "pgfplots": "{tikzpicture}",
}
_TITLES = {"proved": "A proof", "refuted": "A counterexample", "undecided": "An undecided question", "ok": "A formula"}


@singledispatch
def report_body(answer: Answer) -> str:
    """What stands between the title and the references."""
    if answer.command == "read" and answer.status == "ok":
        return f"The input was read as\n{aligned([('', latex.as_latex(answer))], '.')}"
    statement, argument = latex.as_latex.dispatch(Answer)(answer), latex.argument(answer, cite=True)
    if answer.status == "undecided" and not answer.regimes:
        return f"{statement}\n\n{argument}".strip()
    argument = re.sub(r"\n(\\\]|\\end\{align\*\})$", r" \\qedhere\n\1", argument)
    proof = f"\n\n\\begin{{proof}}\\relax\n{argument}\n\\end{{proof}}" if argument else ""
    return f"\\begin{{proposition}}\n{statement}\n\\end{{proposition}}{proof}"


@report_body.register
def _(answer: Derived) -> str:
    definitions = latex.steps(answer.glossary)
    return report_body.dispatch(Answer)(answer) + f"\n\n\\paragraph{{Definitions.}}\n{definitions}" * bool(definitions)


def document(answer: Answer) -> str:
    body = report_body(answer)
    title = latex.sentence(answer.title) or _TITLES[answer.status]
    entries = "".join(f"\\bibitem{{{key}}} {_reference(work)}\n" for key, work in _works(answer).items())
    blocks = [
        _PREAMBLE % ",".join(_packages(body)) + "\\pgfplotsset{compat=1.16}\n" * ("pgfplots" in _packages(body)),
        f"\\begin{{document}}\n\\section*{{{title}}}\n",
        f"{body}\n",
        _notation(body),
        entries and f"\\begin{{thebibliography}}{{99}}\n{entries}\\end{{thebibliography}}\n",
        "\\end{document}\n",
    ]
    return "\n".join(filter(None, blocks))


def fragment(answer: Answer) -> str:
    """The body alone. Its citations are the keys of `bibtex`."""
    body = report_body(answer)
    define = "\\ifcsname proposition\\endcsname\\else\\newtheorem{proposition}{Proposition}\\fi\n"
    return f"% Packages needed: {', '.join(_packages(body))}\n{define * ('{proposition}' in body)}{body}\n"


def bibtex(answer: Answer) -> str:
    entries = []
    for key, work in _works(answer).items():
        fields = {
            "author": " and ".join(map(_field, work.authors)),
            "title": f"{{{_field(work.title)}}}",
            "howpublished": _field(work.venue),
            "year": work.year,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@misc{{{key},\n{lines}}}\n")
    return "\n".join(entries)


def _field(text: str) -> str:
    """BibTeX counts braces even behind a backslash."""
    return escape(text).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")


def _packages(body: str) -> list[str]:
    return ["amsmath", "amssymb", "amsthm", *(name for name, sign in _PACKAGES.items() if sign in body)]


def _notation(body: str) -> str:
    meanings = {
        (r"\lesssim", r"\gtrsim", r"\asymp"): r"$A \lesssim B$ means that $A \le CB$ from some point on, "
        r"for a constant $C$ that depends on the fixed symbols only. "
        r"$A \asymp B$ means $A \lesssim B \lesssim A$.",
        (r"\ll ", r"\gg "): r"$A \ll B$ means $A/B \to 0$, so $n \gg 1$ means $n \to \infty$.",
    }
    needed = [meaning for signs, meaning in meanings.items() if any(sign in body for sign in signs)]
    return f"\\paragraph{{Notation.}} {' '.join(needed)}\n" if needed else ""


def _works(answer: Answer) -> dict[str, Citation]:
    """The cited works by key, in the order in which they are first cited."""
    steps = (*answer.steps, *(step for regime in answer.regimes for step in regime.steps))
    return {phrases.citation_key(citation): citation for citation in _citations(steps)}


def _citations(steps: Iterable[Step]) -> Iterator[Citation]:
    for step in steps:
        if step.citation:
            yield step.citation
        yield from _citations(step.substeps)


def _reference(work: Citation) -> str:
    authors = latex.sentence(phrases.listed(work.authors, " and "))
    published = ", ".join(filter(None, (escape(work.venue), str(work.year or ""))))
    parts = (authors, f"\\emph{{{escape(work.title)}}}", published)
    return " ".join(f"{part.rstrip('.')}." for part in parts if part)
