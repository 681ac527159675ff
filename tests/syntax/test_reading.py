"""Formulas as people write them, against trees built directly with SymPy."""

import pytest
from sympy import (
    Abs,
    E,
    Function,
    Integral,
    Max,
    Min,
    Rational,
    Sum,
    Symbol,
    binomial,
    ceiling,
    exp,
    factorial,
    floor,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)

from boundcalc.derivation import Relation
from boundcalc.errors import AmbiguousError, InputError, LimitError, Undecided
from boundcalc.syntax import (
    Declarations,
    default_parameters,
    evaluated,
    is_opaque,
    known_bounds,
    parse_formula,
    parse_name,
    parse_relations,
    plain,
    read,
    substitute,
)

a, b, c, d, h, j, k, n, p, t, w, x, T, eps, sigma, delta = symbols(
    "a b c d h j k n p t w x T eps sigma delta", positive=True
)
half = Rational(1, 2)


def named(name):
    return Symbol(name, positive=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a/b*c", a * c / b),
        (r"\frac{k{-}1}{2{\cdot}n}", (k - 1) / (2 * n)),
        (r"\sqrt{\vphantom{b^2}\smash[b]{a}}\mkern2mu c\label{eq:x}", sqrt(a) * c),
        (r"\mathopen{}\left(a+b\right)\mathclose{}^2", (a + b) ** 2),
        (r"\begin{align*}a\cdotp b\end{align*}", a * b),
        (r"\sum_{j\in[n]} j", Sum(j, (j, 1, n))),
        ("sum_{j=1}^n j", Sum(j, (j, 1, n))),
        ("2^3^2", 512),
        ("-x^2", -(x**2)),
        ("x^2/2", x**2 / 2),
        ("n^10", n**10),
        ("eps^-w*d", d / eps**w),
        ("2*-x", -2 * x),
        ("0.25*x + 1e-2", x / 4 + Rational(1, 100)),
        ("width*depth/n", named("width") * named("depth") / n),
        ("x2 + lambda_min", named("x2") + named("lambda_min")),
        ("epsilon + ϵ + \\varepsilon", 3 * eps),
        ("3nd", 3 * n * d),
        ("2 klog(d)", 2 * k * log(d)),
        ("2 h1 n", 2 * named("h1") * n),
        ("log_2(n) - log10(d)", log(n) / log(2) - log(d) / log(10)),
        ("log log n", log(log(n))),
        (r"\log n\log d", log(n) * log(d)),
        (r"\log(n)^2", log(n) ** 2),
        (r"\log_2^3 n", (log(n) / log(2)) ** 3),
        (r"\log_2n", log(n) / log(2)),
        (r"\log{2n}", log(2 * n)),
        (r"\log n!", log(factorial(n))),
        (r"\log\sqrt n", log(sqrt(n))),
        (r"1\vee\log n", Max(1, log(n), evaluate=False)),
        (r"\frac12x", x / 2),
        (r"\frac ab", a / b),
        (r"\tfrac1n\sqrt d", sqrt(d) / n),
        (r"\sigma^2d", sigma**2 * d),
        (r"\sigma^2_1", named("sigma_1") ** 2),
        (r"\sigma_{\max}^2", named("sigma_max") ** 2),
        (r"\eta_t\sigma", named("eta_t") * sigma),
        (r"d2^{d}", d * 2**d),
        (r"n^\alpha d", n ** named("alpha") * d),
        (r"2^{2^k}", 2 ** (2**k)),
        (r"n^\frac12", sqrt(n)),
        (r"\sqrt[3]{n}", n ** Rational(1, 3)),
        (r"\binom nk", binomial(n, k)),
        (r"10{,}000\,n", 10000 * n),
        (r"\hat\theta_n + \bar{x} + x' + r^*", named("thetahat_n") + named("xbar") + named("xprime") + named("rstar")),
        (r"{\sigma}_1 x_{t + 1}", named("sigma_1") * named("x_{t+1}")),
        (r"(x-1)_+^2", Max(x - 1, 0, evaluate=False) ** 2),
        (r"|a||b-c|", a * Abs(b - c)),
        ("||x-1|-a|", Abs(Abs(x - 1) - a)),
        (r"\min{\{a, b\}}", Min(a, b, evaluate=False)),
        ("⌊n/2⌋·⌈x⌉", floor(n / 2) * ceiling(x)),
        ("n⁻¹ + x₁² + ½π", 1 / n + named("x_1") ** 2 + pi / 2),
        ("√(k log(ed/k)/n)", sqrt(k * log(E * d / k) / n)),
        ("√n log n", sqrt(n) * log(n)),
        ("µ∆", named("mu") * named("Delta")),
        ("𝑙𝑜𝑔(𝑛)\u00a0+ e^x", log(n) + exp(x)),
        ("sum(1/j, j, 1, oo)", Sum(1 / j, (j, 1, oo))),
        (r"\sum_{t=1}^T 1/\sqrt t + d", Sum(1 / sqrt(t), (t, 1, T)) + d),
        (r"\sum\limits_{j>k} j^{-2}", Sum(j**-2, (j, k + 1, oo))),
        (r"\sum_{1\le j\le n} j", Sum(j, (j, 1, n))),
        (r"\int_0^1 x + 1\,dx", Integral(x + 1, (x, 0, 1))),
        (r"\int_a^b \frac{dx}{x} + c", Integral(1 / x, (x, a, b)) + c),
        (
            r"\int_0^\delta \sqrt{d\log(1/\epsilon)}\,\mathrm{d}\epsilon",
            Integral(sqrt(d * log(1 / eps)), (eps, 0, delta)),
        ),
        (r"\int_0^1 dk x^2\,dx", Integral(d * k * x**2, (x, 0, 1))),
    ],
)
def test_reads(text, expected):
    assert evaluated(parse_formula(text)) == expected


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        ("a/bc + 2x", "a/(b*c)", "a*c/b"),
        (r"d/n\log n", "d/(n*log(n))", "d*log(n)/n"),
        ("1/2n", "1/(2*n)", "n/2"),
        (r"\log 2n/d", "log(2*n/d)", "log(2*n)/d"),
        (r"\log nd", "log(n*d)", "d*log(n)"),
        (r"\log n\,d", "log(n*d)", "d*log(n)"),
        (r"\log n^2", "log(n^2)", "log(n)^2"),
        ("n^-1/2", "n^(-1/2)", "n^(-1)/2"),
        ("n^1/2", "n^(1/2)", "n^(1)/2"),
        ("e^-2x", "e^(-2*x)", "x*e^(-2)"),
        (r"\sigma^10", "sigma^10", "sigma^1*0"),
        ("√d/n", "sqrt(d/n)", "sqrt(d)/n"),
        ("√2n", "sqrt(2*n)", "sqrt(2)*n"),
        (r"a+b\wedge c", "min(a + b, c)", "a + min(b, c)"),
        (r"a\wedge b\vee c", "max(min(a, b), c)", "min(a, max(b, c))"),
        (r"\log n\vee 1", "max(log(n), 1)", "log(max(n, 1))"),
        (r"\log^{-1}n", "1/log(n)", "exp(n)"),
        (r"\log^{(2)}n", "log(n)^2", "log(log(n))"),
        ("σ2", "sigma^2", "sigma_2"),
        (r"2\frac12", "2*1/2", "2 + 1/2"),
    ],
)
def test_ambiguous_forms_name_two_readings_that_can_be_pasted(text, one, other):
    with pytest.raises(AmbiguousError) as caught:
        parse_formula(text)
    assert caught.value.message == f"ambiguous: write {one} or {other}"
    assert evaluated(parse_formula(one)) != evaluated(parse_formula(other))


@pytest.mark.parametrize(
    ("text", "words", "marked"),
    [
        ("sqrt(k*log(d/k)/n", "never closed", "("),
        ("a + b)", "closes nothing", ")"),
        ("a +", "ends after '+'", ""),
        ("", "empty", ""),
        ("a $ b", "unexpected '$'", "$"),
        (r"\sqr{n}", r"unknown command \sqr", r"\sqr"),
        ("lgo(n+1)", "unknown function lgo", "lgo"),
        ("sin(x+1)", "not a function of the language", "sin"),
        ("f(x)", "give its value a name", "f(x)"),
        (r"\Gamma(n+1)", "give its value a name", r"\Gamma(n+1)"),
        (r"\log 1/\delta", "did you mean log(1/delta)?", r"\log 1/\delta"),
        ("kd/k", "ambiguous: write k*d", "kd"),
        ("2 width", "ambiguous", "width"),
        ("|2|x|-1|", "ambiguous", "|"),
        ("log(n, 2)", "one argument", "log(n, 2)"),
        (r"\sum_{i=1}^n x_i", "depends on i", r"\sum_{i=1}^n x_i"),
        ("__import__('os')", "unexpected '_'", "_"),
    ],
)
def test_errors_mark_the_place(text, words, marked):
    with pytest.raises(InputError) as caught:
        parse_formula(text)
    assert words in caught.value.message
    assert text[slice(*caught.value.span)] == marked


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "factorial(10^12)",
        "(10^6)!",
        "binomial(10^9, 10^8)",
        "1e999999999",
        "(2*n)^(10^9)",
        "(1+1/10^6)^(10^6)",
        "exp(10^9*log(2))",
        "2^(1/(1/10^9))",
        "2^floor(exp(50))",
        "9" * 5000,
        "(" * 500 + "x" + ")" * 500,
        "x^" * 500 + "x",
        "log " * 500 + "x",
        "x+" * 20000 + "x",
    ],
    ids=lambda text: text[:24],
)
def test_limits(text):
    with pytest.raises(LimitError):
        evaluated(parse_formula(text))


@pytest.mark.parametrize(
    ("text", "readings"), [("a/bc", "a/(b*c) or a/b*c"), (r"\frac{1}{2e-1}", "2*e - 1 or 2*10^(-1)")]
)
def test_what_could_be_one_name_or_number_is_ambiguous(text, readings):
    with pytest.raises(AmbiguousError) as caught:
        parse_formula(text)
    assert readings in caught.value.message


def test_large_but_harmless_numbers_are_read():
    assert evaluated(parse_formula("n^(10^9) + 10^100 + 100!")) == n**10**9 + 10**100 + factorial(100)


def test_trees_keep_what_evaluation_would_hide():
    assert plain(parse_formula("x/x + 1/(n-n)")) == "x/x + 1/(n - n)"


def test_declarations():
    declared = Declarations(real=frozenset("x"), integer=frozenset("k"), names=frozenset({"rank"}))
    expected = {Symbol("x", real=True), Symbol("k", integer=True, positive=True), named("rank")}
    assert parse_formula("2 rank x k", declared).free_symbols == expected


def test_catalogue_calls():
    declared = Declarations(calls=frozenset({"risk", "hilbert_ball", "vc", "sum"}))
    risk, ball, vc, total = map(Function, ("risk", "hilbert_ball", "vc", "sum"))
    assert parse_formula("risk(sum(hilbert_ball(), vc(d)))", declared) == risk(total(ball(), vc(d)))


def test_the_index_of_a_sum_is_positive_only_if_its_range_is():
    indices = [parse_formula(f"sum(j, j, {lower}, n)").limits[0][0] for lower in ("1", "0", "-n")]
    assert [(index.is_positive, index.is_nonnegative) for index in indices] == [
        (True, True),
        (None, True),
        (None, None),
    ]


def test_substitution_does_not_capture():
    total = substitute(parse_formula("sum(j*x, j, 1, 3)"), {x: j})
    assert evaluated(total).doit() == 6 * j


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 < w <= 2, kd >= 1", "0 < w; w <= 2; kd >= 1"),
        (r"width \le n", "width <= n"),
        ("a, b > 1", "a > 1; b > 1"),
        (r"\delta \in (0, 1]", "0 < delta; delta <= 1"),
        (r"n \to \infty", "n >> 1"),
        ("a ≲ b ≪ c ≍ d", "a <~ b; b << c; c ~~ d"),
        ("a - b = O(c)", "abs(a - b) <~ c"),
        (r"a \in \mathcal{O}(c)", "a <~ c"),
        (r"a = \Omega(b)", "a >~ b"),
        (r"a = \Theta(b) = \omega(c)", "a ~~ b; b >> c"),
        ("a = b + o(c)", "abs(a - b) << c"),
        ("a <= b + O(c)", "max(a - b, 0) <~ c"),
        ("a >= 1 - o(c)", "max(1 - a, 0) << c"),
        ("a = b(1 + O(c))", "abs(a - b) <~ b*c"),
        (r"a = b - \Theta(c)", "b - a ~~ c"),
        ("a = O(b) + d*O(c)", "a <~ b + d*c"),
        ("a = O(b) = o(c)", "a <~ b; b << c"),
        ("a + o(b) = o(c)", "a << c; b <~ c"),
        ("a + o(1) = b + o(1)", "abs(a - b) << 1"),
        ("O(a) + o(c) = o(c)", "a << c"),
        ("O(log(a)) + O(b) = O(c)", "abs(log(a)) + b <~ c"),
        ("a + O(c) <= b + O(c)", "max(a - b, 0) + c <~ c"),
        (r"a = b - 2\Omega(c)", "b - a >~ 2*c"),
        (r"a = (1 - b)\Theta(c)", "a ~~ (1 - b)*c"),
        (r"\Theta + \Omega = 1", "Theta + Omega = 1"),
    ],
)
def test_relations(text, expected):
    assert "; ".join(map(plain, parse_relations(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("a = n^{O(1)}", "O(a) = b", "a >= O(b)", "a = O_P(b)", r"a = \tilde O(b)", "a = (1 + o(1))^n"),
        *("a = O(b) + o(c)", "-Theta(a) = Omega(a)", "a + O(b) <= 2*a + O(1)", "a - Theta(a) <= a + O(1)"),
    ],
)
def test_order_notation_without_a_plain_meaning_is_undecided(text):
    with pytest.raises(Undecided):
        parse_relations(text)


def test_what_a_reading_tells():
    assert read(r"p d \lesssim_p d").parameters == read("p*d = O_p(d)").parameters == {p}
    assert read(r"a = \widetilde{O}(b)").up_to_logs == {Relation(a, "<~", b)}
    assert "little-o" in read(r"a \ll b").notes[0]
    assert "n^(-1/2)" in read("n−1/2").notes[0]
    dropped = read("O(n)", drop_order=True)
    assert dropped.formula == n
    assert "dropped" in dropped.notes[0]
    with pytest.raises(AmbiguousError):
        read(r"a \approx b")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (r"\|x\|_2^2", r"\left\lVert x \right\rVert^2_{2}", True),
        ("||x||", "‖x‖", True),
        (r"\mathbb{E}\big[X^{2}\big]", r"\mathbb E[X^2]", True),
        (r"\operatorname{Var}(X)", r"\operatorname{Var}\left( X \right)", True),
        (r"\mathbb{E}[X]^2", r"\mathbb{E}[X^2]", False),
        (r"\|x\|_1", r"\|x\|_2", False),
        (r"\|x^{1}2\|", r"\|x^{12}\|", False),
        (r"\|\frac{a}{bc}\|", r"\|\frac{ab}{c}\|", False),
    ],
)
def test_opaque_quantities_are_equal_only_as_text(one, other, same):
    first, second = parse_formula(one), parse_formula(other)
    assert (first == second) == same
    assert all(map(is_opaque, first.free_symbols))


def test_opaque_quantities_know_only_their_signs():
    norm, mean, chance = map(parse_formula, (r"\|x\|", r"\mathbb{E}[X]", r"\mathbb{P}(X > t)"))
    assert [(q.is_positive, q.is_nonnegative) for q in (norm, mean, chance)] == [
        (None, True),
        (None, None),
        (None, True),
    ]
    assert known_bounds([norm, mean, chance, x]) == (Relation(chance, "<=", 1),)


@pytest.mark.parametrize(
    ("text", "declared", "expected"),
    [("n^(-2/(2+w))", (), {w}), ("x^x + 2^k + d^n", (), set()), ("p^k", (p,), {p}), ("sum(x^j, j, 1, n)", (), set())],
)
def test_default_parameters(text, declared, expected):
    assert default_parameters([parse_formula(text)], declared) == expected


def test_names():
    assert [parse_name(text) for text in (r"\lambda_{\min}", "epsilon", "σ₁", "width")] == [
        "lambda_min",
        "eps",
        "sigma_1",
        "width",
    ]
    with pytest.raises(InputError):
        parse_name("a+b")
