"""Claims up to logarithms. A tilde does not say which it hides, so they are proved by exhibiting some."""

from collections.abc import Iterator
from dataclasses import replace

import sympy
from sympy import Expr, Integer, S

from boundcalc.claims.argument import argue
from boundcalc.claims.refutation import GLANCE, refute
from boundcalc.derivation import Context, Relation
from boundcalc.errors import Undecided
from boundcalc.syntax.nodes import add, divide, multiply, node, power

LOG_POWERS = (1, 2, 3, 4, 8)


def with_logs(claim: Relation, context: Context) -> Iterator[Relation]:
    """The claim, then weaker ones with a power of the logarithm of its variables, which may be large or small."""
    yield claim
    variables = [symbol for symbol in sorted(claim.symbols - context.parameters, key=str) if symbol.is_positive]
    sizes: list[Expr] = [
        v if Relation(v, ">>", S.One) in context.assumptions else add(v, divide(S.One, v)) for v in variables
    ]
    if sizes and claim.op in ("<~", ">~"):
        logarithm = node(sympy.log, multiply(*sizes))
        for exponent in LOG_POWERS:
            factor = logarithm if exponent == 1 else power(logarithm, Integer(exponent))
            yield replace(claim, right=(multiply if claim.op == "<~" else divide)(claim.right, factor))


def exhibited(claim: Relation, context: Context) -> Relation:
    """The first of those that is proved."""
    for candidate in with_logs(claim, context):
        if refute(candidate, context, GLANCE) is None and argue(candidate, context):
            return candidate
    raise Undecided("a tilde does not say which logarithms it hides, and no power of one was found that would do")
