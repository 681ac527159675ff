"""A step that the search may try."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from typing import NamedTuple, ParamSpec, TypeVar

from boundcalc.errors import Undecided
from boundcalc.kernel.exact.checker import AnyRule

P = ParamSpec("P")
T = TypeVar("T")


class Move(NamedTuple):
    """A `final` move loses nothing, so no later one is tried in its place."""

    rule: AnyRule
    cost: int = 1
    final: bool = False


def tentative(source: Callable[P, Iterator[T]]) -> Callable[P, Iterator[T]]:
    """A source of guesses that just ends if one of them is undefined or too large, so that others get their turn."""

    @wraps(source)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        with suppress(Undecided, ZeroDivisionError):
            yield from source(*args, **kwargs)

    return guarded
