"""The table itself, and the statements that lemmas are written in."""

from collections.abc import Callable

from boundcalc.kernel.order.branch import Branch, Row, Statement, require
from boundcalc.kernel.signs import POSITIVE, ZERO, Signs
from boundcalc.kernel.terms import Term

Cases = list[list[Statement]]
LEMMAS: dict[str, Callable[..., Cases]] = {}


def lemma(function: Callable[..., Cases]) -> Callable[..., Cases]:
    LEMMAS[function.__name__] = function
    return function


def has_sign(term: Term, sign: Signs) -> list[Statement]:
    if sign == ZERO:
        return [Row(term, "<="), Row(-term, "<=")]
    return [Row(-term if sign == POSITIVE else term, "<")]


def bounded(term: Term) -> Row:
    return Row(term.varying, "bounded")


def falls(term: Term) -> Row:
    return Row(term.varying, "falls")


def steady(term: Term) -> list[Statement]:
    return [bounded(term), bounded(-term)]


def log_ratio(branch: Branch, a: Term, b: Term) -> Term:
    require(branch.sign(a) == branch.sign(b) == POSITIVE, "the terms are not positive")
    return branch.log(a) - branch.log(b)
