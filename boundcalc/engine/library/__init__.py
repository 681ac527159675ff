"""The rule files, read into objects, quantities and statements."""

from boundcalc.engine.library.catalogue import Library, load
from boundcalc.engine.library.entries import Hypothesis, Rule, Signature
from boundcalc.engine.library.statements import Premise, Statement

__all__ = ["Hypothesis", "Library", "Premise", "Rule", "Signature", "Statement", "load"]
