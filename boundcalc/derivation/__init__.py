"""The relations, steps, regimes and verdicts that every room passes on, as plain data."""

from boundcalc.derivation.answer import Answer, Citation, LazySteps, Regime, Sentence, Status, Step, listed
from boundcalc.derivation.relation import Context, Op, Relation

__all__ = [
    "Answer",
    "Citation",
    "Context",
    "LazySteps",
    "Op",
    "Regime",
    "Relation",
    "Sentence",
    "Status",
    "Step",
    "listed",
]
