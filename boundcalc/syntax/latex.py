"""Formulas as a careful author would type them in LaTeX. They need amsmath and amssymb, and nothing else."""

import re
from collections.abc import Sequence

import sympy
from sympy import Add, Expr, Pow, S

from boundcalc.derivation import Op, Relation
from boundcalc.syntax.shapes import Quotient, is_quotient, quotient, terms
from boundcalc.syntax.spelling import ORDER_NAME, is_opaque, tex_name
from boundcalc.syntax.vocabulary import BINDERS, DECORATED, GREEK, SIGNS

RELATION_SIGNS: dict[Op, str] = {
    "=": "=",
    "!=": r"\ne",
    "<": "<",
    "<=": r"\le",
    ">": ">",
    ">=": r"\ge",
    "<~": r"\lesssim",
    ">~": r"\gtrsim",
    "~~": r"\asymp",
    "<<": r"\ll",
    ">>": r"\gg",
}
_CONSTANTS = {S.Exp1: "e", S.Pi: r"\pi", S.Infinity: r"\infty"}
_FENCES = {
    sympy.Abs: (r"\lvert", r"\rvert"),
    sympy.floor: (r"\lfloor", r"\rfloor"),
    sympy.ceiling: (r"\lceil", r"\rceil"),
}
_TALL = re.compile(r"\\frac|\\sum|\\int|\\binom")
# The commands that may stand in a name taken from the user's text. Any other is printed as a word.
_HARMLESS = frozenset(
    {text[1:] for _, text in SIGNS.values() if text.startswith("\\")} - {"over", "choose"}
    | (BINDERS - {"argmin", "argmax"})
    | (GREEK.keys() - {"eps"})
    | {sign[1:] for sign in RELATION_SIGNS.values()}
    | set(re.findall(r"\w+", "varepsilon infty log exp min max Pr cdot top star dagger mid ldots dots cdots cup cap"))
    | set(re.findall(r"\w+", "mathrm operatorname mathbb mathcal mathfrak mathbf boldsymbol hat bar tilde check dot"))
    | set(re.findall(r"\w+", "vec underline widehat widetilde overline sin cos tan det dim circ otimes setminus"))
)


def latex(item: Expr | Relation | Sequence[Relation]) -> str:
    """A formula, a relation, or a chain of relations that share their sides."""
    if isinstance(item, Relation | Sequence):
        links = [item] if isinstance(item, Relation) else item
        return latex(links[0].left) + "".join(f" {RELATION_SIGNS[link.op]} {latex(link.right)}" for link in links)
    text = _formula(item)
    return text if re.search(r"[\\{]", text) else re.sub(r"(?<=[A-Za-z])(?=[A-Za-z])", " ", text)  # kd would be a name


def _harmless(text: str) -> str:
    def piece(match: re.Match[str]) -> str:
        if match[1]:
            return match[0] if match[1] in _HARMLESS else f"\\mathrm{{{match[1]}}}"
        return match[0] if match[0] in (r"\|", r"\{", r"\}", r"\_") else r"\cdot "

    return re.sub(r"\\([A-Za-z]+)|\\.?|\^\^|[#$%&~]|[^ -~]", piece, text)


def _symbol(symbol: sympy.Symbol) -> str:
    return _harmless(symbol.name if is_opaque(symbol) else tex_name(symbol.name))


def _joined(*pieces: str) -> str:
    """Concatenate, with a space where a command would swallow a letter."""
    text = ""
    for piece in pieces:
        text += " " * bool(piece[:1].isalnum() and re.search(r"\\[A-Za-z]+$", text[-20:])) + piece
    return text


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    return _joined(f"\\left{left}", text, f"\\right{right}") if _TALL.search(text) else _joined(left, text, right)


def _formula(formula: Expr, inline: bool = False, gap: str = " ") -> str:
    """`inline` writes quotients with a slash. `gap` stands around `+` and `-`; exponents have none."""
    if formula.is_Symbol:
        return _symbol(formula)
    if isinstance(formula, Add):
        first, *rest = terms(formula)
        signed = (f"{gap}{'-' if term.negative else '+'}{gap}{_quotient(term, inline, gap)}" for term in rest)
        return "-" * first.negative + _quotient(first, inline, gap) + "".join(signed)
    if is_quotient(formula):
        parts = quotient(formula)
        return "-" * parts.negative + _quotient(parts, inline, gap)
    if isinstance(formula, Pow):
        return _power(formula.base, formula.exp, inline, gap)
    if formula.is_Atom:
        return _CONSTANTS.get(formula) or str(formula)
    return _function(formula, inline, gap)


def _script(formula: Expr) -> str:
    text = _formula(formula, True, "")
    return text if len(text) == 1 else f"{{{text}}}"


def _power(base: Expr, exponent: Expr, inline: bool, gap: str) -> str:
    if exponent is S.Half:
        return f"\\sqrt{{{_formula(base, inline, gap)}}}"
    script = "{1}" if exponent is S.One else _script(exponent)
    if isinstance(base, sympy.log) and (exponent.is_Symbol or (exponent.is_Rational and exponent.p > 0)):
        return _logarithm(base.args[0], f"^{script}", gap)
    text = _formula(base, inline, gap)
    if base.is_Symbol and "^" in text and not is_opaque(base):
        return f"{{{text}}}^{script}"
    is_bare = (base.is_Atom and not is_quotient(base)) or base.func in _FENCES
    if base.is_Symbol and is_opaque(base):
        is_bare = text.startswith((r"\|", r"\langle")) or text.endswith("]")
    return f"{text if is_bare else _fenced(text)}^{script}"


def _logarithm(argument: Expr, script: str, gap: str) -> str:
    text = _formula(argument, True, gap)
    is_bare = (argument.is_Atom and not is_quotient(argument) and argument != 1) or isinstance(argument, sympy.log)
    if is_bare and not (argument.is_Symbol and (is_opaque(argument) or "^" in text)):
        return f"\\log{script}{'' if text.startswith(chr(92)) and not script else ' '}{text}"
    return f"\\log{script}{_fenced(text)}"


def _function(formula: Expr, inline: bool, gap: str) -> str:
    first = formula.args[0] if formula.args else S.One
    if isinstance(formula, sympy.log):
        return _logarithm(first, "", gap)
    if isinstance(formula, sympy.exp):
        script = _script(first)
        return f"e^{script}" if len(script) <= 24 else f"\\exp{_fenced(_formula(first, inline, gap))}"
    if formula.func in _FENCES:
        return _fenced(_formula(first, inline, gap), *_FENCES[formula.func])
    if isinstance(formula, sympy.factorial):
        text = _formula(first, inline, gap)
        return f"{text if first.is_Atom and not is_quotient(first) else _fenced(text)}!"
    if isinstance(formula, sympy.binomial):
        return "\\binom" + "".join(f"{{{_formula(argument, True, gap)}}}" for argument in formula.args)
    if isinstance(formula, sympy.Sum | sympy.Integral):
        text = _formula(first, inline, gap)
        text = _fenced(text) if isinstance(first, Add) else text
        for index, lower, upper in formula.limits:
            if isinstance(formula, sympy.Sum):
                text = f"\\sum_{{{_symbol(index)}={_formula(lower, True, '')}}}^{_script(upper)} {text}"
            else:
                text = f"\\int_{_script(lower)}^{_script(upper)} {text}\\,\\mathrm{{d}}{_symbol(index)}"
        return text
    arguments = ", ".join(_formula(argument, inline, gap) for argument in formula.args)
    if isinstance(formula, sympy.Min | sympy.Max):
        return f"\\{type(formula).__name__.lower()}" + _fenced(arguments, r"\{", r"\}")
    name = re.sub(r"[^A-Za-z0-9]", r"\\_", type(formula).__name__)
    return f"\\operatorname{{{name}}}{_fenced(', '.join(_formula(argument, True) for argument in formula.args))}"


def _ends_open(factor: Expr) -> bool:
    """Whether a factor written after this one could be taken as part of it."""
    base = factor.base if isinstance(factor, Pow) and factor.exp is not S.Half else factor
    if isinstance(base, sympy.log):
        return not _formula(factor).endswith((")", "}")) or base.args[0].is_Symbol or _ends_open(base.args[0])
    return False


def _swallows(factor: Expr) -> bool:
    """Whether it would take the rest of a product as its own."""
    if factor.is_Symbol:
        return is_opaque(factor) and not factor.name.startswith((r"\|", r"\langle")) and factor.name[-1] != "]"
    return isinstance(factor, sympy.Sum | sympy.Integral)


def _could_be_called(factor: Expr) -> bool:
    if not factor.is_Symbol:
        return False
    head = factor.name.partition("_")[0]
    return bool(ORDER_NAME.fullmatch(factor.name)) or head in ("Gamma", "Phi") or not DECORATED.fullmatch(head)


def _product(factors: list[Expr], inline: bool, gap: str, closed: bool = False) -> str:
    """Numbers go first and bare logarithms last, where they need no brackets. If `closed`, more follows."""
    ordered = sorted(factors, key=lambda f: 0 if f.is_Integer else 3 if _swallows(f) else 2 if _ends_open(f) else 1)
    text = ""
    for position, factor in enumerate(ordered):
        written = _formula(factor, inline, gap)
        followed = closed or position + 1 < len(ordered)
        if isinstance(factor, Add) or is_quotient(factor) or (_swallows(factor) and followed):
            written = _fenced(written)
        if position:
            previous = ordered[position - 1]
            is_call = _could_be_called(previous) and written.startswith(("(", r"\left("))
            if written[0].isdigit() or is_call or (_ends_open(previous) and not written.startswith(r"\log")):
                written = f" \\cdot {written}"
            elif written[0].isalpha() and _needs_space(text, written):
                written = f" {written}"
        text = _joined(text, written)
    return text or "1"


def _needs_space(before: str, after: str) -> bool:
    """Whether letters would run together into a word (`p i`), a subscript (`x_i n`) or a number (`2 e`)."""
    run = re.search(r"[A-Za-z0-9_^]*$", before)
    left, right = run[0] if run else "", re.split(r"[^A-Za-z]", after)[0]
    letters = re.split(r"\d", left)[-1] + right
    is_word = letters in GREEK or letters in ("oo", "ln", "lg") or len(letters) > 2
    return is_word or "_" in left or "^" in left or (left[-1:].isdigit() and right in ("e", "E"))


def _quotient(parts: Quotient, inline: bool, gap: str) -> str:
    def whole(factors: list[Expr]) -> str:
        return _formula(factors[0], True, gap) if len(factors) == 1 else _product(factors, True, gap)

    if not parts.bottom:
        is_lone = len(parts.top) == 1 and not parts.negative
        return _formula(parts.top[0], inline, gap) if is_lone else _product(parts.top, inline, gap)
    if not inline:
        return f"\\frac{{{whole(parts.top)}}}{{{whole(parts.bottom)}}}"
    top, bottom = _product(parts.top, True, gap, closed=True), _product(parts.bottom, True, gap, closed=True)
    if re.search(r"\\log\S* \d+$", top):  # \log 2/\delta reads two ways
        top = _fenced(top)
    return f"{top}/{_fenced(bottom) if len(parts.bottom) > 1 else bottom}"
