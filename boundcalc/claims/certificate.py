"""Certificate files: a claim as text, with an argument for each of its links."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import msgspec

from boundcalc import syntax
from boundcalc.claims import argument
from boundcalc.claims.argument import Argument, argue
from boundcalc.claims.verdict import proved
from boundcalc.derivation import Answer, Context, Relation
from boundcalc.errors import InputError, LimitError, Undecided
from boundcalc.kernel.order import codec
from boundcalc.kernel.order.branch import Rejected, require

VERSION = 2  # version 1 had no proofs by leading terms, and is otherwise the same
MAX_BYTES = 64 * 2**20


class _Header(msgspec.Struct):
    format: Literal["boundcalc certificate"]
    version: int


class _Symbol(msgspec.Struct, forbid_unknown_fields=True):
    real: bool
    integer: bool
    parameter: bool


class _Argument(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    by: str
    proof: Any = None
    parts: "tuple[_Argument, ...]" = ()


class _File(_Header, forbid_unknown_fields=True):
    claims: list[str]
    assumptions: list[str]
    symbols: dict[str, _Symbol]
    arguments: list[_Argument]


def write(claims: Sequence[Relation], context: Context) -> bytes:
    """The certificate of proved claims. It is made for the claims as they will be read back."""
    symbols = frozenset().union(*(relation.symbols for relation in (*claims, *context.assumptions)))
    file = _File(
        format="boundcalc certificate",
        version=VERSION,
        claims=[syntax.plain(claim) for claim in claims],
        assumptions=[syntax.plain(assumption) for assumption in context.assumptions],
        symbols={
            s.name: _Symbol(not s.is_positive, bool(s.is_integer), s in context.parameters)
            for s in sorted(symbols, key=str)
            if not syntax.is_opaque(s)
        },
        arguments=[],
    )
    claims, context = _statement(file)
    for claim in claims:
        if (found := argue(claim, context)) is None:
            raise Undecided("the claim was proved, but no certificate could be made for it as it is written")
        file.arguments.append(_encoded(found))
    return msgspec.json.encode(file) + b"\n"


def recheck(content: bytes) -> Answer:
    """The verdict "proved", if the kernels accept the certificate. Anything else raises InputError."""
    file = _parsed(content)
    claims, context = _statement(file)
    try:
        require(0 < len(claims) == len(file.arguments), "a link of the claim has no argument")
        arguments = list(zip(claims, map(_decoded, file.arguments), strict=True))
        for claim, found in arguments:
            argument.check(found, claim, context)
    except (Rejected, Undecided) as reason:
        raise InputError(f"the certificate is rejected: {reason}") from None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise InputError("the certificate is rejected: a step is malformed") from None
    answer = proved(Answer(command="recheck", status="undecided", claims=claims, context=context), arguments)
    if any(argument.closes_totals(found) for _, found in arguments):
        note = ("The closed forms of sums and integrals were derived again; the kernel checked the rest.",)
        return replace(answer, notes=(*answer.notes, note))
    return answer


def _parsed(content: bytes) -> _File:
    if len(content) > MAX_BYTES:
        raise LimitError(f"a certificate may have at most {MAX_BYTES // 2**20} MiB")
    try:
        if (version := msgspec.json.decode(content, type=_Header).version) not in range(1, VERSION + 1):
            raise InputError(f"the certificate has version {version}, and this boundcalc reads versions 1 to {VERSION}")
        return msgspec.json.decode(content, type=_File)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"this is not a certificate: {error}") from None


def _statement(file: _File) -> tuple[tuple[Relation, ...], Context]:
    symbols = file.symbols.items()
    declarations = syntax.Declarations(
        real=frozenset(name for name, symbol in symbols if symbol.real),
        integer=frozenset(name for name, symbol in symbols if symbol.integer),
        names=frozenset(file.symbols),
    )
    claims, assumptions = (
        tuple(link for text in texts for link in syntax.parse_relations(text, declarations))
        for texts in (file.claims, file.assumptions)
    )
    return claims, Context(assumptions, frozenset(declarations.symbol(name) for name, s in symbols if s.parameter))


def _encoded(found: Argument) -> _Argument:
    proof = codec.encode(found.proof) if found.by == argument.ORDER_KERNEL else found.proof
    return _Argument(found.by, proof, tuple(map(_encoded, found.parts)))


def _decoded(stored: _Argument) -> Argument:
    proof = codec.decode(stored.proof) if stored.by == argument.ORDER_KERNEL else stored.proof
    return Argument(stored.by, proof, tuple(map(_decoded, stored.parts)))
