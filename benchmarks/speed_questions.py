"""The questions of the speed benchmark. The first of each kind only warms a process up, and is not counted.

The expected answers are model-labelled. An answer counts as right if it has the expected verdict or order.
"""

from typing import NamedTuple


class Question(NamedTuple):
    kind: str
    text: str
    expected: str
    option: str = ""  # the symbol to choose or solve for, or the estimator


def _of(kind: str, *rows: tuple[str, ...]) -> list[Question]:
    return [Question(kind, *row) for row in rows]


# As n -> oo.
ORDERS = _of(
    "prove",
    ("log(n + 1)^2/n + exp(-n) << 1/sqrt(n)", "proved"),
    ("log(n)^3 << n^(1/4)", "proved"),
    ("n*log(n) <~ n^(3/2)", "proved"),
    ("(log(n)/n)^(2/3) <~ n^(-2/3)", "refuted"),
    ("log(n)/sqrt(n) <~ n^(-1/3)", "proved"),
    ("n^(-4/5) + log(n)/n ~~ n^(-4/5)", "proved"),
    ("sqrt(n + 1) - sqrt(n) ~~ 1/sqrt(n)", "proved"),
    ("log(1 + 1/n) ~~ 1/n", "proved"),
    ("n^5*exp(-sqrt(n)) << 1/n", "proved"),
    ("log(log(n)) >~ log(n)", "refuted"),
    ("(n + 2)^3/(n^2 + 1) <~ sqrt(n)", "refuted"),
    ("exp(sqrt(log(n))) << n^(1/10)", "proved"),
    ("2^n << 3^n/n^2", "proved"),
    ("sqrt(n*log(log(n))) <~ sqrt(n)", "refuted"),
    ("log(n^2 + n) ~~ log(n)", "proved"),
)

# For all positive values.
ALGEBRAIC = _of(
    "inequality",
    ("u^4 + 3 >= 4*u", "proved"),
    ("x*y <= x^2/4 + y^2", "proved"),
    ("(x + y + z)^2 <= 3*(x^2 + y^2 + z^2)", "proved"),
    ("x/(1 + x) <= x", "proved"),
    ("(x + y)^3 <= 4*(x^3 + y^3)", "proved"),
    ("(x + y)^2 <= x^2 + y^2", "refuted"),
    ("1/(x + y) <= (1/x + 1/y)/4", "proved"),
    ("x^3 + y^3 + z^3 >= 3*x*y*z", "proved"),
    ("(a*x + b*y)^2 <= (a^2 + b^2)*(x^2 + y^2)", "proved"),
    ("x^2*y <= x^3 + y^2", "refuted"),
    ("(x + y)/(1 + x + y) <= x/(1 + x) + y/(1 + y)", "proved"),
    ("x*y + y*z + z*x <= (x + y + z)^2/4", "refuted"),
)

FORMULAS = [
    *_of(
        "simplify",
        ("(n + log(n))^2/(n + 5) + integral(1/x^2, x, 1, n)", "n"),
        ("1/sqrt(n) + log(n)/n + n^(-2/3)", "n^(-1/2)"),
        ("(n^2 + 3*n)*(log(n) + 1)/(n + 1)", "n*log(n)"),
        ("sqrt(n^2 + n) - n + 1/n", "1"),
        ("log(n^3 + 2)/sqrt(4*n + 1)", "log(n)/sqrt(n)"),
        ("(n + 1)^4 - n^4", "n^3"),
        ("sum(j^2, j, 1, n)", "n^3"),
        ("integral(log(x)/x, x, 1, n)", "log(n)^2"),
        ("integral(x^(-3/2), x, 1/n, 1)", "sqrt(n)"),
    ),
    *_of(
        "optimize",
        ("h^3 + 2/(n*h^2)", "n^(-3/5)", "h"),
        ("h^4 + 1/(n*h)", "n^(-4/5)", "h"),
        ("h^2 + d/(n*h)", "(d/n)^(2/3)", "h"),
        ("D^2/eta + eta*G^2*n", "D*G*sqrt(n)", "eta"),
        ("log(n)/eta + eta*n/8", "sqrt(n*log(n))", "eta"),
        ("m^(-2) + sigma^2*m/n", "(sigma^2/n)^(2/3)", "m"),
        ("t + d/(n*sqrt(t))", "(d/n)^(2/3)", "t"),
        ("h^(2*b) + 1/(n*h)", "n^(-2*b/(2*b + 1))", "h"),
    ),
    *_of(
        "solve",
        ("x^3*n ~~ log(n)", "(log(n)/n)^(1/3)", "x"),
        ("sqrt(d/m) <= 1/n", "d*n^2", "m"),
        ("h^2 ~~ 1/(n*h^3)", "n^(-1/5)", "h"),
        ("exp(-n*t^2) <= 1/n", "sqrt(log(n)/n)", "t"),
        ("r^2 ~~ r*sqrt(d/n) + d/n", "sqrt(d/n)", "r"),
        ("2^(-T) <= 1/n", "log(n)", "T"),
        ("h^b ~~ 1/sqrt(n*h)", "n^(-1/(2*b + 1))", "h"),
    ),
    *_of(
        "rate",
        ("eps^(-1/3)", "n^(-6/7)", "ls"),
        ("1/eps", "n^(-2/3)", "ls"),
        ("eps^(-1/2)", "n^(-4/5)", "ls"),
        ("eps^(-3/2)", "n^(-4/7)", "ls"),
        ("eps^(-2/3)", "n^(-3/4)", "ls"),
        ("eps^(-3)", "n^(-1/3)", "ls"),
        ("eps^(-4)", "n^(-1/3)", "minimax"),
        ("eps^(-w)", "n^(-2/(2 + w))", "minimax"),
    ),
]

# Questions of everyday size that no peer takes, as command lines. With those above they give the 95th percentile.
EVERYDAY = [
    ["prove", "k*log(e*d/k) <~ d", "-a", "1 <= k <= d"],
    ["prove", "sqrt(k*log(d)/n) <~ k*log(d)/n", "-a", "2 <= k <= d <= n"],
    ["prove", "n^(-1/w) <~ n^(-2/(2 + w))", "-a", "w <= 2"],
    ["prove", "log(binomial(d, k)) <~ k*log(e*d/k)", "-a", "1 <= k <= d"],
    ["prove", "log(1 + x) >= x/(1 + x)"],
    ["prove", "exp(-x) <= 1 - x/2", "-a", "x <= 1"],
    ["simplify", "sqrt(d/n) + d/n + log(1/delta)/n", "-a", "1 <= d <= n", "-a", "delta <= 1/2"],
    ["simplify", "sum(j^(-a), j, 1, n)"],
    ["simplify", "sum(min(1/n, j^(-2*b)), j, 1, oo)", "-a", "b > 1/2"],
    ["optimize", "h^(2*b) + log(n)/(n*h^d)", "--over", "h"],
    ["optimize", "x + y + 1/(n*x*y)", "--over", "x,y"],
    ["solve", "d*log(n)/n <= eps", "--for", "n", "-a", "eps <= 1/10", "-a", "d >= 1", "-a", "n >= 3"],
    ["dudley", "eps^(-w)", "--radius", "1"],
    ["dudley", "d*log(1/eps)", "--radius", "1", "-a", "1 <= d <= n"],
    ["rate", "--entropy", "eps^(-w)"],
    ["rate", "--entropy", "log(1/eps)/eps"],
    ["derive", "risk(least_squares(holder(beta, d)))"],
    ["derive", "risk(least_squares(sparse(k, d)))", "-a", "2 <= 2*k <= d <= n"],
    ["derive", "minimax(sobolev(m, d))"],
    ["derive", "uniform_convexity(lp(p, d))", "--const", "p", "-a", "1 < p <= 2", "-a", "d >= 2"],
]
