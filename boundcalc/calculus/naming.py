"""Names for the symbols that an argument brings in."""

from itertools import chain, count

from sympy import Expr, Symbol

from boundcalc.calculus.algebra import symbols
from boundcalc.derivation import Context


def unused_symbol(name: str, context: Context, *formulas: Expr) -> Symbol:
    """A positive symbol, with the given name if that is free."""
    taken = {
        s.name for s in context.parameters.union(*(r.symbols for r in context.assumptions), *map(symbols, formulas))
    }
    names = chain((name, "u", "v", "y"), (f"u_{i}" for i in count(1)))
    return Symbol(next(candidate for candidate in names if candidate not in taken), positive=True)
