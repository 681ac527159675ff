"""Claims for the prover, written as `claim | assumption; assumption | parameters`."""

from boundcalc.derivation import Context
from boundcalc.syntax import Declarations, parse_relations

DECLARATIONS = Declarations(integer=frozenset("ij"))


def question(text):
    claim, assumed, fixed, *_ = [*text.split("|"), "", ""]
    assumptions = tuple(r for a in assumed.split(";") if a.strip() for r in parse_relations(a, DECLARATIONS))
    return parse_relations(claim, DECLARATIONS)[0], Context(
        assumptions, frozenset(map(DECLARATIONS.symbol, fixed.split()))
    )
