"""An answer as plain data for JSON. Formulas are in plain syntax."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import singledispatch

from sympy import Basic

from boundcalc.derivation import Answer, Citation, Regime, Relation, Step
from boundcalc.render import phrases
from boundcalc.render.text import sentence
from boundcalc.syntax import plain


@singledispatch
def as_data(answer: Answer, explain: bool = False) -> dict[str, object]:
    optional = {
        "message": sentence(answer.message),
        "results": [_regime(regime, explain) for regime in answer.regimes],
        "repair": printed(answer.repair),
        "notes": [sentence(note) for note in answer.notes],
        "explanation": printed(list(answer.steps)) if explain else None,
    }
    return {
        "status": answer.status,
        "command": answer.command,
        **{key: value for key, value in optional.items() if value},
        **(
            {"witness": printed(answer.witness)}
            if answer.witness or (answer.claims and answer.status == "refuted")
            else {}
        ),
        "reading": sentence(phrases.reading(answer)),
        "parameters": printed(phrases.parameters(answer)),
        "assumptions": printed(answer.context.assumptions),
        "defaults": printed(answer.defaults),
        **{key: printed(value) for key, value in answer.extra.items()},
        "seconds": answer.seconds,
    }


def printed(item: object) -> object:
    """The same structure in lists and dictionaries, with each formula and relation printed."""
    match item:
        case Basic() | Relation():
            return plain(item)
        case Step():
            parts = {"shows": item.shows, "citation": item.citation, "substeps": item.substeps}
            return {"says": sentence(item.says)} | {key: printed(value) for key, value in parts.items() if value}
        case Citation():
            return printed(asdict(item))
        case Mapping():
            return {printed(key): printed(value) for key, value in item.items()}
        case list() | tuple():
            return [printed(member) for member in item]
    return item


def _regime(regime: Regime, explain: bool) -> dict[str, object]:
    formulas = {"value": regime.value, "lower": regime.lower}
    optional = {
        "value_is_exact": regime.value_is_exact,
        "lower_is_exact": regime.lower_is_exact,
        "at": regime.at,
        "hypotheses": regime.hypotheses,
        "notes": [sentence(note) for note in regime.notes],
        "explanation": list(regime.steps) if explain else None,
    }
    return {
        "when": printed(regime.when),
        **{key: plain(formula) for key, formula in formulas.items() if formula is not None},
        **{key: printed(value) for key, value in optional.items() if value},
        **{key: printed(value) for key, value in regime.extra.items()},
    }
