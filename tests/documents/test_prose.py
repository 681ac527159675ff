"""The many ways in which a text says what a symbol is, or asserts a step."""

import pytest

import boundcalc
from boundcalc.render.text import sentence


@pytest.fixture
def verdicts(tmp_path):
    def of(text, suffix="tex"):
        path = tmp_path / f"main.{suffix}"
        path.write_text(text, encoding="utf-8")
        return [step.verdict for step in boundcalc.verify(path).answer.checked]

    return of


def lines(text):
    return text.strip().split("\n")


VECTORS = r"""
Suppose the vectors $u,v$ are orthogonal.
Since $u \perp v$, we are done.
Let $u, v$ have $\langle u, v\rangle = 0$.
Let $u, v \in \mathbf{R}^n$.
Let $u$ and $v$ be elements of a Hilbert space.
Let $u$ and $v$ lie in $\mathbb{R}^d$.
Take $u, v \in S^{d-1}$.
Take $u, v \in L^2(P)$.
For two orthogonal unit vectors, $u$ and $v$, this is clear.
\begin{lemma} Let $u,v$ be \emph{orthogonal}. \end{lemma} \section{Proofs}
We write $u$ and $v$ for the two orthogonal components.
Denote by $u$ the projection.
Let $u := (1, 0)$.
Let u and v be vectors.
"""


@pytest.mark.parametrize("words", lines(VECTORS))
def test_vectors_are_neither_refuted_nor_compared(words, verdicts):
    found = verdicts(rf"{words} One. Two. Three. \[ (u+v)^2 = u^2+v^2 \] \[ u + v \ge v \]")[-2:]
    assert [verdict.status for verdict in found] == ["undecided"] * 2
    assert all("may be vectors or matrices" in sentence(verdict.message) for verdict in found)


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        (r"By Pythagoras, \[ (u+v)^2 = u^2+v^2 \]", "tex"),
        (r"\[ (u+v)^2 = u^2+v^2 \quad \text{for orthogonal } u, v. \]", "tex"),
        ("Let **u** and **v** be orthogonal.\n\n$$(u+v)^2 = u^2+v^2$$", "md"),
        ("$$(u+v)^2 = u^2+v^2$$\n\nHere $u, v \\in \\mathbb{R}^d$.", "md"),
        ("Let u, v in R^d be given.\n\n  (u+v)^2 = u^2+v^2", "txt"),
        ("Let u, v ∈ ℝⁿ.\n\n  (u+v)^2 = u^2+v^2", "txt"),
    ],
)
def test_pythagoras_is_no_slip(text, suffix, verdicts):
    assert verdicts(text, suffix)[-1].status == "undecided"


MATRICES = r"""
Let $A$ and $B$ be $n \times n$ matrices.
Let $0 \preceq A \preceq B$.
Let $A, B \in \mathbb{S}_+^d$.
Let $A$ and $B$ be linear maps.
The matrix $A$ has full rank.
Let $A = \mathrm{diag}(a)$.
Let $A = \begin{pmatrix} 1 & 2 \\ 3 & 4\end{pmatrix}$.
Consider $(A'A)^{-1}$.
Define the matrix $M := A + B$.
"""


@pytest.mark.parametrize("words", lines(MATRICES))
def test_matrices_distribute_but_do_not_commute(words, verdicts):
    found = verdicts(rf"{words} \[ AB = BA \] \[ A(B + A) = AB + A^2 \]")[-2:]
    assert [verdict.status for verdict in found] == ["undecided", "proved"]


SIGNED = r"""
Take any real $x$.
Let $a > 0, x \in \mathbb{R}$.
Let $x \in (-\infty, \infty)$.
Let $x \in [-B, B]$.
Let $x \in \mathbb{R}\setminus\{0\}$.
Let $x$ be a standard normal variable.
Let $x$ be uniform on $[-1,1]$.
Let $x \sim P$.
Let $x$ be a number, not necessarily positive.
Let $x$ be a negative number.
Let $x$ be a random variable with positive variance.
Let $x$ take values in $\mathbb{R}$.
Here $\mathbb{E} x = 0$.
Let $(x_t)_{t \ge 1}$ be a martingale, and $x = x_1$.
"""


@pytest.mark.parametrize("words", lines(SIGNED))
def test_signed_symbols_range_over_the_reals(words, verdicts):
    found = verdicts(rf"{words} One. \[ x + x^3 \ge x \] \[ x^{{2k+1}} \ge 0 \] \[ 2x \le 1 + x^2 \]")[-3:]
    assert [verdict.status for verdict in found] == ["undecided", "undecided", "proved"]


def test_a_symbol_that_may_be_zero_is_not_strictly_positive(verdicts):
    found = verdicts(r"Let $b \ge 0$. \[ a + b > a \] \[ a + b \ge a \] \[ a + b > b \]")[1:]
    assert [verdict.status for verdict in found] == ["undecided", "proved", "proved"]


NUMBERS = r"""
The noise is Gaussian with scale $k$.
There are $k$ vectors.
We average $k$ independent copies.
Here $k$ is the number of columns.
Draw a random $k$-dimensional vector.
Let $k$ be the largest eigenvalue of a matrix.
The constant $k$ is independent of $n$.
Let $k \in \mathbb{R}$ be positive.
Let $\theta \in \mathbb{R}^k$.
Let $k_i$ be Rademacher variables.
We set $k$ later.
We use $O(\cdot)$ to hide constants, and $\tilde O(\cdot)$ to hide logarithms.
The sign $\lesssim$ does not hide logarithms.
"""


@pytest.mark.parametrize("words", lines(NUMBERS))
def test_words_about_other_things_hide_no_slip(words, verdicts):
    assert verdicts(rf"{words} \[ k\log n/n \lesssim k/n \]")[-1].status == "refuted"


ASSERTIONS = r"""
Since SLIP, STEP
STEP where we used the fact that SLIP.
Combining this with SLIP gives STEP
Let $d \ge 1$; as SLIP, STEP
Since for $d \ge 1$, SLIP, we get STEP
Note that when $d > 0$, SLIP, and so STEP
Since SLIP implies the claim, STEP
We arrive at SLIP, and thus STEP
We rely on SLIP to get STEP
"""


@pytest.mark.parametrize("words", lines(ASSERTIONS))
def test_what_is_asserted_proves_nothing(words, verdicts):
    text = words.replace("SLIP", r"$\sqrt{d/n} \le d/n$").replace("STEP", r"\[ \sqrt{d/n} + d/n \le 2d/n \]")
    assert [verdict.status for verdict in verdicts(text) if verdict.status != "premise"] == ["undecided"] * 2


def test_a_step_names_the_assertion_that_it_rests_on(verdicts):
    step = verdicts(r"Let $\delta < 1$. Since $\delta \le 1/2$, \[ \delta^2 \le \delta/2. \]")[-1]
    assert sentence(step.message) == "it rests on delta <= 1/2, which the text states but does not assume here"


def test_the_solution_of_an_equation_is_checked(verdicts):
    right, wrong = (verdicts(rf"Solving $r^2 = 1/n$ gives $r = {r}$.")[-1].status for r in ("n^{-1/2}", "1/n"))
    assert (right, wrong) == ("proved", "undecided")


WITHDRAWN = r"""
Suppose $d \le n$. That was easy. Without this assumption,
Suppose $d \le n$. That was easy. In general,
We do not assume $d \le n$. Still,
Unless $d \le n$, we have
If $d \le n$ or $k \le n$, we have
If $d \le n$, there is nothing to prove. Hence
For example, take $d = 1$. \par Now
"""


@pytest.mark.parametrize("words", lines(WITHDRAWN))
def test_a_hypothesis_that_is_not_in_force_proves_nothing(words, verdicts):
    assert verdicts(rf"{words} \[ d/n \le \sqrt{{d/n}} \]")[-1].status == "undecided"


@pytest.mark.parametrize(
    "words", [r"Without loss of generality $d \le n$.", r"\begin{assumption} Let $d \le n$. \end{assumption}"]
)
def test_a_standing_hypothesis_is_used(words, verdicts):
    assert verdicts(f"% boundcalc: assume d >= 1\n{words} \\[ d/n \\le \\sqrt{{d/n}} \\]")[-1].status == "proved"


def test_a_quadratic_form_is_a_number(verdicts):
    found = verdicts(
        "% boundcalc: assume n >= 2\n% boundcalc: given\n"
        r"\[ |x^\top A y| \le 1/n \] \[ (x^\top A y)^2 \le 1/4 \] \[ x^\top A y \le C/\sqrt n \] \[ y^\top A x \le 1 \]"
    )
    assert [verdict.status for verdict in found] == ["premise", "proved", "proved", "undecided"]


def test_rounding_may_be_exact(verdicts):
    assert verdicts(r"For even $n$, \[ \lfloor n/2 \rfloor = n/2 \]")[-1].status == "undecided"


def test_only_an_introduction_narrows_a_kind(verdicts):
    text = r"Let $x \in \mathbb{R}$. {} \[ x + x^3 \ge x \]"
    assert verdicts(text.replace("{} ", "If $x$ is positive, good. "))[-1].status == "undecided"
    assert verdicts(text.replace("{} ", "Now let $x$ be positive. "))[-1].status == "proved"
