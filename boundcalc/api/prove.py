"""Settling a claim, and checking a saved certificate."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from boundcalc.api import files
from boundcalc.api.asking import ask
from boundcalc.api.question import Options, Question, Statement
from boundcalc.api.result import Result
from boundcalc.claims import settle
from boundcalc.deadline import DEFAULT_SECONDS
from boundcalc.derivation import Answer
from boundcalc.errors import InputError


def prove(claim: Statement, *, save: str | PathLike[str] | None = None, **options: Unpack[Options]) -> Result[Answer]:
    """Prove or refute a relation, or a chain of them. `save` names a file for the certificate of a proof.

    >>> prove("d/n <~ sqrt(d/n)", assume="d <= n").status
    'proved'
    """

    def work(question: Question) -> Answer:
        reading = question.read(claim) if isinstance(claim, str) else None
        claims = reading.relations if reading and reading.relations else question.relations(claim)
        question.reading = claims
        context = question.context_for(*claims, n_grows=any(link.is_order for link in claims))
        if reading and reading.up_to_logs:
            from boundcalc.claims.tilde import exhibited

            question.reading = claims = tuple(exhibited(c, context) if c in reading.up_to_logs else c for c in claims)
            question.notes.append(("The logarithms that the tilde hides are written out below.",))
        answer = settle(claims, context)
        if save is not None and answer.status == "proved":
            from boundcalc.claims import certificate

            files.write(save, certificate.write(claims, context))
        elif save is not None:
            question.notes.append(("No certificate was saved: there is no proof.",))
        return answer

    return ask("prove", options, work)


def recheck(file: str | PathLike[str], *, timeout: float = DEFAULT_SECONDS) -> Result[Answer]:
    """Have the kernel check a certificate saved by `prove`. One that it rejects raises InputError."""
    from boundcalc.claims import certificate

    def work(_: Question) -> Answer:
        try:
            with Path(file).open("rb") as stream:
                content = stream.read(certificate.MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the file: {getattr(error, 'strerror', error)}", file=str(file)) from error
        try:
            answer = certificate.recheck(content)
        except InputError as error:
            raise replace(error, file=str(file)) from None
        return replace(answer, reading=answer.claims)

    return ask("recheck", {"timeout": timeout}, work)
