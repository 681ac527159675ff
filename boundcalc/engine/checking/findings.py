"""What a check of the rules can find."""

from dataclasses import dataclass

from sympy import Expr

from boundcalc.derivation import Sentence
from boundcalc.engine.bounds import Bound
from boundcalc.engine.library import Rule
from boundcalc.engine.library.statements import LOWER, UPPER
from boundcalc.engine.search import Search


@dataclass(frozen=True)
class Finding:
    suspects: tuple[Rule, ...]  # one of them is wrong
    says: Sentence


def rules_of(*bounds: Bound) -> tuple[Rule, ...]:
    return tuple(dict.fromkeys(link.rule for bound in bounds for link in bound.ancestry() if link.rule))


def all_bounds(search: Search, subject: Expr) -> list[Bound]:
    """Those that lost too: a false rule need not give the best bound."""
    for side in (UPPER, LOWER):
        search.solve(subject, side)
    return [
        b for side in (UPPER, LOWER) for found in (search.table, search.lost) for b in found.get((subject, side), ())
    ]
