"""The textbook facts that relate opaque quantities: triangle, Cauchy-Schwarz and Jensen inequalities."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, permutations, product
from typing import NamedTuple

from sympy import Abs, Integer, Symbol

from boundcalc.derivation import Relation
from boundcalc.syntax.nodes import add, multiply, node, power

MAX_QUANTITIES = 8
_NORM = re.compile(r"\\\|(?P<body>[^|]+)\\\|(?:_(?P<index>(?![pqrs]$|\\alpha|.*(?:[./]|frac)).+))?")  # no quasi-norms
_INNER = re.compile(r"\\langle ?(?P<left>[^|,]+),(?P<right>[^|,]+)\\rangle(?:_(?P<index>.+))?")
_MEAN = re.compile(r"\\mathbb E\[([^|\[\]]+)\]")
_RUNS_ON = re.compile(r"\\(?:sum|int|sup|inf(?!ty)|max|min|pm|mp|mathbb E|langle|[cl]?dots)")  # a sign may not end it
_SCRIPT = re.compile(r"_(?:\{[^{}]*\}|\\[A-Za-z]+|.)|\^[*t]|'|\}")
_LAST_LETTER = re.compile(r"(?:\\([A-Za-z]+)|([A-Za-z]))$")

Sum = frozenset[tuple[str, int]]  # each term with its coefficient


class _Norm(NamedTuple):
    symbol: Symbol
    body: Sum
    space: str


def facts_about(symbols: Iterable[Symbol]) -> tuple[Relation, ...]:
    ordered = sorted(symbols, key=str)
    matches = ((symbol, _NORM.fullmatch(symbol.name)) for symbol in ordered)
    norms = [_Norm(symbol, _sum(found["body"]), found["index"] or "") for symbol, found in matches if found]
    inner = [(symbol, found) for symbol in ordered if (found := _INNER.fullmatch(symbol.name))]
    if len(norms) + len(inner) > MAX_QUANTITIES:
        return ()
    angles = (fact for symbol, found in inner for fact in _angles(symbol, found, norms))
    return (*_triangles(norms), *angles, *_means(ordered))


def _sum(text: str) -> Sum:
    """`a - (b - c)` as its terms."""
    if _RUNS_ON.search(text):
        return frozenset({(text, 1)})
    terms, depth, start = Counter[str](), 0, 0
    for at, character in enumerate(f"{text}+"):
        depth += (character in "([{") - (character in ")]}")
        is_script = at < len(text) and text[:at].endswith(("^", "_", "/", "+", "-", r"\cdot"))
        if character in "+-" and depth == 0 and at > start and not is_script:
            sign, term = -1 if text[start] == "-" else 1, text[start + (text[start] in "+-") : at]
            parts = _sum(term[1:-1]) if re.fullmatch(r"\([^(),]*\)", term) else {(term, 1)}
            terms.update({part: sign * count for part, count in parts})
            start = at
    return frozenset((term, count) for term, count in terms.items() if count)


def _combined(*parts: tuple[int, Sum]) -> Sum:
    terms = Counter[str]()
    for sign, part in parts:
        terms.update({term: sign * count for term, count in part})
    return frozenset((term, count) for term, count in terms.items() if count)


def _is_vector(term: str) -> bool:
    """Whether the product ends in a small letter, as `X\\hat\\beta_0` does."""
    last = _LAST_LETTER.search(_SCRIPT.sub("", term))
    return last is not None and (last[2] or last[1]).islower() and last[1] not in ("top", "intercal", "dagger")


def _triangles(norms: list[_Norm]) -> Iterator[Relation]:
    for a, b in combinations(norms, 2):
        if a.space == b.space and a.body in (b.body, _combined((-1, b.body))):
            yield Relation(a.symbol, "=", b.symbol)
    for a, (b, c) in product(norms, combinations(norms, 2)):
        sums = (_combined((s, b.body), (t, c.body)) for s, t in product((1, -1), repeat=2))
        if a.space == b.space == c.space and a.body in sums:
            yield Relation(a.symbol, "<=", add(b.symbol, c.symbol))


def _angles(inner: Symbol, found: re.Match[str], norms: list[_Norm]) -> Iterator[Relation]:
    """A norm must name the space of the inner product: a bare one may be any norm, and `_2` of a matrix is spectral."""
    left, right = _sum(found["left"]), _sum(found["right"])
    are_vectors = all(_is_vector(term) for term, _ in (*left, *right))
    own = (found["index"],) if found["index"] else ("F", "2") if are_vectors else ("F",)
    dual = () if found["index"] or not are_vectors else (("1", r"\infty"), (r"\infty", "1"))
    for a, b in (pair for pair in permutations(norms, 2) if (pair[0].body, pair[1].body) == (left, right)):
        is_euclidean = a.space == b.space and a.space in own
        if is_euclidean or (a.space, b.space) in dual:
            yield Relation(node(Abs, inner), "<=", multiply(a.symbol, b.symbol))
        for c, sign in product(norms if is_euclidean else (), (1, -1)):
            if c.space == a.space and c.body == _combined((1, left), (sign, right)):
                first, second, whole = (power(norm.symbol, Integer(2)) for norm in (a, b, c))
                yield Relation(whole, "=", add(first, second, multiply(Integer(2 * sign), inner)))


def _means(symbols: list[Symbol]) -> Iterator[Relation]:
    named = {symbol.name: symbol for symbol in symbols}
    for mean, body in ((symbol, found[1]) for symbol in symbols if (found := _MEAN.fullmatch(symbol.name))):
        square = body if re.fullmatch(r"(?:\\[A-Za-z]+|[A-Za-z])(?:_\w)?", body) else f"({body})"
        if second := named.get(rf"\mathbb E[{square}^2]"):
            yield Relation(power(mean, Integer(2)), "<=", second)
            if variance := named.get(rf"\mathrm{{Var}}({body})"):
                yield Relation(add(variance, power(mean, Integer(2))), "=", second)
