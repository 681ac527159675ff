"""The commands whose answer is a formula in each regime."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Unpack

import click

import boundcalc
from boundcalc.cli.frame import question

if TYPE_CHECKING:
    from boundcalc.api.question import Options
    from boundcalc.api.result import Result
    from boundcalc.derivation import Answer


@question
@click.argument("formula")
def read(formula: str, **options: Unpack[Options]) -> Result[Answer]:
    """Show how a formula or a relation in plain text, LaTeX or Unicode is understood.

    \b
    Examples:
      boundcalc read '\\sqrt{k\\log(ed/k)/n}'
      boundcalc read 'σ²d/n' --latex
    """
    return boundcalc.read(formula, **options)


@question
@click.argument("formula")
def simplify(formula: str, **options: Unpack[Options]) -> Result[Answer]:
    """Find the shortest formula of the same order. Sums and integrals become closed forms.

    \b
    Examples:
      boundcalc simplify 'sqrt(d/n) + d/n' -a 'd <= n'
      boundcalc simplify 'sum(j^(-a), j, 1, n)'
    """
    return boundcalc.simplify(formula, **options)


@question
@click.argument("formula")
@click.option("--over", required=True, multiple=True, metavar="NAMES", help="The symbols to choose.")
@click.option("--max", "maximum", is_flag=True, help="Find the supremum.")
def optimize(formula: str, over: tuple[str, ...], maximum: bool, **options: Unpack[Options]) -> Result[Answer]:
    """Find the order of an infimum over positive reals, and where it is reached.

    Assumptions on the chosen symbols are constraints.

    \b
    Examples:
      boundcalc optimize 'h^(2*beta) + 1/(n*h^d)' --over h
      boundcalc optimize 'D^2/eta + eta*G^2*T' --over eta -a 'eta <= 1'
    """
    return boundcalc.optimize(formula, over, maximum=maximum, **options)


@question
@click.argument("relation")
@click.option("--for", "unknown", required=True, metavar="NAME", help="The symbol to solve for.")
def solve(relation: str, unknown: str, **options: Unpack[Options]) -> Result[Answer]:
    """Find the order of the threshold at which a relation flips, and the side on which it holds.

    \b
    Examples:
      boundcalc solve 'sqrt(d/n) <= eps' --for n
      boundcalc solve 'n*h^d ~~ log(1/h)' --for h
    """
    return boundcalc.solve(relation, unknown, **options)


@question
@click.argument("entropy")
@click.option("--radius", default="1", show_default=True, metavar="D", help="The radius of the class.")
def dudley(entropy: str, radius: str, **options: Unpack[Options]) -> Result[Answer]:
    """Evaluate Dudley's bound for an entropy H in eps.

    This is the order of the infimum, over 0 <= a <= D, of a + integral(sqrt(H/n), eps, a, D).

    \b
    Examples:
      boundcalc dudley 'eps^(-w)' --radius 1
      boundcalc dudley 'd*log(D/eps)' --radius D -a '1 <= d <= n'
    """
    return boundcalc.dudley(entropy, radius, **options)


@question
@click.option("--entropy", required=True, metavar="H", help="The metric entropy, a formula in eps.")
@click.option("--estimator", type=click.Choice(["ls", "minimax"]), default="ls", show_default=True)
def rate(entropy: str, estimator: Literal["ls", "minimax"], **options: Unpack[Options]) -> Result[Answer]:
    """Turn an entropy into a squared error r^2, at noise level 1.

    For ls, r is the smallest radius from which on dudley(H, r) <~ r^2. For minimax, H(r) ~~ n*r^2.

    \b
    Examples:
      boundcalc rate --entropy 'eps^(-w)'
      boundcalc rate --entropy 'd*log(1/eps)' --estimator minimax -a '1 <= d <= n'
    """
    return boundcalc.rate(entropy, estimator, **options)
