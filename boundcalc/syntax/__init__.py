"""Text to SymPy and back: one grammar for plain, LaTeX and Unicode, and a printer for plain and for LaTeX."""

from boundcalc.syntax.declarations import Declarations, default_parameters
from boundcalc.syntax.latex import RELATION_SIGNS, latex
from boundcalc.syntax.limits import evaluated
from boundcalc.syntax.nodes import substitute
from boundcalc.syntax.opaque import known_bounds
from boundcalc.syntax.plain import plain
from boundcalc.syntax.reading import Reading, parse_formula, parse_name, parse_relations, read
from boundcalc.syntax.shapes import chains
from boundcalc.syntax.spelling import is_opaque

__all__ = [
    "RELATION_SIGNS",
    "Declarations",
    "Reading",
    "chains",
    "default_parameters",
    "evaluated",
    "is_opaque",
    "known_bounds",
    "latex",
    "parse_formula",
    "parse_name",
    "parse_relations",
    "plain",
    "read",
    "substitute",
]
