"""What kind of thing a symbol is. It is a positive number unless the document marks it as something else."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum

from boundcalc.syntax.vocabulary import DECORATED


class Kind(IntEnum):
    POSITIVE = 0
    SIGNED = 1  # a real number, or a random variable or a function with such values
    ARRAY = 2  # a vector, a matrix, or anything else that need not commute or compare


Kinds = Mapping[str, Kind]  # by name; `x_` stands for x with any subscript
Marks = Iterator[tuple[str, Kind]]


def kind_of(name: str, kinds: Kinds) -> Kind:
    """What is said of `x` holds for `x_t` and `\\hat x` too, and what is said of `x_1` holds for `x_t`."""
    head, bar, _ = name.partition("_")
    letter = DECORATED.fullmatch(head)
    if letter and re.search("bf|vec", letter[2]):
        return Kind.ARRAY
    bare = letter[1] if letter and not re.search("cal|bb|frak", letter[2]) else head
    found = (kinds[key] for key in (name, head + bar, head, bare + bar, bare) if key in kinds)
    return Kind.POSITIVE if name == "n" else next(found, Kind.POSITIVE)
