import pytest

from boundcalc.syntax import Declarations, chains, latex, parse_formula, parse_relations, plain


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("sqrt(k*log(e*d/k)/n)", r"\sqrt{\frac{k\log(ed/k)}{n}}"),
        ("n^(-2*beta/(2*beta+d))", r"n^{-2\beta/(2\beta+d)}"),
        ("log(n)^2", r"\log^2 n"),
        ("log(n)/sqrt(n)", r"\frac{\log n}{\sqrt{n}}"),
        ("(log(n)/n)^(1/w)", r"\left(\frac{\log n}{n}\right)^{1/w}"),
        ("sigma^2*lambda_min/(2*n)", r"\frac{\sigma^2\lambda_{\min}}{2n}"),
        ("min(1, d/n)", r"\min\left\{1, \frac{d}{n}\right\}"),
        ("2*exp(-n*eps^2)", r"2 e^{-n\varepsilon^2}"),
        ("a - (b - c)", "a - (b - c)"),
        ("sum(1/j, j, 1, n)", r"\sum_{j=1}^n \frac{1}{j}"),
        ("integral(eps^(-w), eps, 0, 1)", r"\int_0^1 \varepsilon^{-w}\,\mathrm{d}\varepsilon"),
    ],
)
def test_printers_write_as_a_person_would(text, tex):
    formula = parse_formula(text)
    assert (plain(formula), latex(formula)) == (text, tex)


def test_conditions_join_into_chains():
    assert [plain(chain) for chain in chains(parse_relations("w > 0, 2 <= d, w < 2"))] == ["0 < w < 2", "d >= 2"]


def test_text_from_the_user_stays_text():
    formula = parse_formula(r"\|\input{x} \write18 % ^^M $ #\| + x_{\def\a+1}", Declarations(in_document=True))
    assert not any(danger in latex(formula) for danger in (r"\input", r"\write", r"\def", "%", "^^", "$", "#"))
