"""The words and signs of the formula language, in all three spellings."""

import re

from boundcalc.derivation import Op

_LETTERS = (
    "alpha α beta β gamma γ delta δ eps ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ "
    "sigma σ tau τ upsilon υ phi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ "
    "Upsilon Υ Phi Φ Psi Ψ Omega Ω ell ℓ"
)
GREEK = dict(zip(_LETTERS.split()[::2], _LETTERS.split()[1::2], strict=True))
SYNONYMS = {"epsilon": "eps", "varepsilon": "eps", "infty": "oo", "infinity": "oo"} | {
    f"var{name}": name for name in ("theta", "phi", "rho", "kappa", "sigma", "Delta", "Gamma", "Lambda", "Sigma")
}

FUNCTIONS = {name: name for name in ("log", "sqrt", "exp", "min", "max", "abs", "floor", "ceiling", "factorial")} | {
    "binomial": "binomial",
    "binom": "binomial",
    "integral": "integral",
    "sum": "sum",
    "ln": "log",
    "ceil": "ceiling",
    "Min": "min",
    "Max": "max",
    "Abs": "abs",
}
# Functions that the language lacks. Their names are never products of letters.
FOREIGN_FUNCTIONS = frozenset(
    re.findall(r"\w+", "sin cos tan cot sinh cosh tanh arcsin arccos arctan erf det dim deg gcd lg sgn poly polylog")
)
# Operators that bind a variable and run to the end of the product that follows.
BINDERS = frozenset(("sup", "inf", "lim", "limsup", "liminf", "prod", "arg", "argmin", "argmax", "nabla", "partial"))

# The suffix that a decoration adds to a name: \hat\theta is thetahat.
DECORATIONS = {name: name for name in ("hat", "bar", "tilde", "check", "dot", "vec", "underline")} | {
    "widehat": "hat",
    "overline": "bar",
    "widetilde": "tilde",
    "mathcal": "cal",
    "cal": "cal",
    "mathscr": "scr",
    "mathfrak": "frak",
    "mathbb": "bb",
    "mathbbm": "bb",
    "mathds": "bb",
    "mathbf": "bf",
    "boldsymbol": "bf",
    "bm": "bf",
    "bf": "bf",
}
DECORATED_LETTERS = {"Õ": "Otilde", "𝒪": "Ocal", "𝔼": "Ebb", "ℙ": "Pbb", "ℝ": "Rbb", "ℕ": "Nbb", "ℤ": "Zbb"}
COMBINING_MARKS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}

_RELATION_SIGNS: dict[Op, str] = {
    "=": "= ==",
    "!=": r"!= ≠ \ne \neq",
    "<": r"< \lt",
    ">": r"> \gt",
    "<=": r"<= ≤ ⩽ ≦ \le \leq \leqslant \leqq",
    ">=": r">= ≥ ⩾ ≧ \ge \geq \geqslant \geqq",
    "<~": r"<~ ≲ \lesssim",
    ">~": r">~ ≳ \gtrsim",
    "~~": r"~~ ≍ \asymp",
    "<<": r"<< ≪ \ll",
    ">>": r">> ≫ \gg",
}
RELATIONS: dict[str, Op] = {sign: op for op, signs in _RELATION_SIGNS.items() for sign in signs.split()}

# Each line: the kind of a token, its canonical text, and its other spellings.
_SIGNS = r"""
    + +
    - -
    * * \cdot \cdotp \centerdot \times \ast · ⋅ × ∙ ∗
    / / \div ÷ ∕ ⁄ \slash
    ^ ^ **
    _ _
    ! !
    , ,
    ' ' ′ \prime
    wedge \wedge \land ∧
    vee \vee \lor ∨
    over \over
    over \choose
    open (
    open [ \lbrack
    open {
    open \{ \lbrace
    open \lceil ⌈
    open \lfloor ⌊
    open \langle ⟨ 〈
    close )
    close ] \rbrack
    close }
    close \} \rbrace
    close \rceil ⌉
    close \rfloor ⌋
    close \rangle ⟩ 〉
    bar | \vert ∣
    bar \| \Vert ‖ ∥
    root √ \surd
    root ∛
    root ∜
    command \frac \dfrac \tfrac \cfrac \nicefrac \sfrac
    command \binom \dbinom \tbinom
    command \sqrt
    command \sum ∑
    command \int ∫
    command \prod ∏
    command \nabla ∇
    command \partial ∂
    name oo ∞
    relation := ≔ ≜ ≝ \coloneqq \coloneq \triangleq \defeq
    relation =: ≕ \eqqcolon \eqdef
    relation \in ∈
    relation \to → -> \rightarrow \longrightarrow
    relation \sim ∼
    relation \approx ≈ \simeq ≃ \cong
    relation \equiv ≡
    relation \propto ∝
    relation \preceq ⪯ \preccurlyeq
    relation \succeq ⪰ \succcurlyeq
    relation \prec ≺
    relation \succ ≻
    relation \subseteq ⊆ \subset ⊂
    relation \supseteq ⊇ \supset ⊃
    relation \notin ∉
    relation \mapsto ↦
    relation \lessapprox ⪅
    relation \gtrapprox ⪆
"""
SIGNS: dict[str, tuple[str, str]] = {
    **{sign: (row[0], row[1]) for row in map(str.split, _SIGNS.strip().splitlines()) for sign in row[1:]},
    **{sign: ("relation", op) for sign, op in RELATIONS.items()},
    **{sign: ("name", name) for name, letter in GREEK.items() for sign in (letter, f"\\{name}")},
    **{f"\\{synonym}": ("name", name) for synonym, name in SYNONYMS.items()},
    **{letter: ("name", name) for letter, name in DECORATED_LETTERS.items()},
    **{f"\\{name}": ("function", FUNCTIONS[name]) for name in ("log", "ln", "exp", "min", "max")},
    r"\lvert": ("open", "|"),
    r"\rvert": ("close", "|"),
    r"\lVert": ("open", r"\|"),
    r"\rVert": ("close", r"\|"),
}
CLOSERS = {
    "(": ")",
    "[": "]",
    "{": "}",
    r"\{": r"\}",
    r"\lceil": r"\rceil",
    r"\lfloor": r"\rfloor",
    r"\langle": r"\rangle",
    "|": "|",
    r"\|": r"\|",
}

_SUFFIXES = "|".join(sorted({*DECORATIONS.values(), "prime", "star"}))
# A letter or a Greek name, then the suffixes of its decorations.
DECORATED = re.compile(rf"({'|'.join(sorted(GREEK, key=len, reverse=True))}|[A-Za-z])((?:{_SUFFIXES})*)")
SUFFIX = re.compile(_SUFFIXES)
