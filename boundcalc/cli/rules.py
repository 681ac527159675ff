"""The commands that list, show and check the rules."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from boundcalc.cli.failures import EXIT_CODES

if TYPE_CHECKING:
    from boundcalc.engine.checking import Report

_CHECK_SECONDS = 1800


def _with_shared_options(command: Callable[..., Any]) -> Callable[..., Any]:
    folders = click.option("--rules", "folders", multiple=True, metavar="DIR", help="A folder of your own rules.")
    return folders(click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")(command))


@click.group()
def rules() -> None:
    """List, show or check the knowledge base.

    A NAME is a rule's id, an object, a quantity, a topic (a rule file's name), a source's key, or `conjecture`.

    \b
    Examples:
      boundcalc rules list
      boundcalc rules show holder
      boundcalc rules check --rules my-rules
    """


@rules.command("list")
@click.argument("names", nargs=-1)
@click.option("--markdown", is_flag=True, help="Print the whole catalogue as a page of the manual.")
@_with_shared_options
def list_(names: tuple[str, ...], markdown: bool, folders: tuple[str, ...], as_json: bool) -> None:
    """List the quantities, the objects and the rules; or only the rules that NAMES pick."""
    from boundcalc.engine.library import descriptions, load

    library = load(folders)
    if markdown:
        click.echo("\n".join(descriptions.markdown(library)))
        return
    sections: dict[str, list[tuple[str, str]]] = {}
    if not names:
        for kind, signatures in descriptions.signatures(library).items():
            sections[kind] = [(signature.signature, signature.meaning) for signature in signatures]
    for rule in descriptions.rules_named(library, names) if names else library.rules():
        text = f"{'CONJECTURE: ' * rule.is_conjecture}{rule.title} ({descriptions.credit(library, rule)})"
        sections.setdefault(f"rules on {descriptions.topic(rule)}", []).append((rule.id, text.strip()))
    _emit(sections, as_json)


@rules.command()
@click.argument("names", nargs=-1, required=True)
@_with_shared_options
def show(names: tuple[str, ...], folders: tuple[str, ...], as_json: bool) -> None:
    """Show what NAMES mean, and the rules about them in full."""
    from boundcalc.engine.library import descriptions, load

    library = load(folders)
    found = descriptions.rules_named(library, names)
    signatures = [library.words[name] for name in names if name in library.words.names]
    sections = {signature.signature: list(descriptions.signature_fields(signature)) for signature in signatures}
    for rule in found:
        sections[f"{rule.id}: {rule.title}".removesuffix(": ")] = list(descriptions.rule_fields(library, rule))
    _emit(sections, as_json)


@rules.command()
@click.argument("names", nargs=-1)
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=_CHECK_SECONDS, metavar="SECONDS")
@click.option("--untested", is_flag=True, help="Name the rules that no experiment could test.")
@_with_shared_options
def check(names: tuple[str, ...], timeout: float, untested: bool, folders: tuple[str, ...], as_json: bool) -> None:
    """Check the rules against each other and against numerical experiments. Exits with 1 if one fails.

    It checks the rules that NAMES pick; without NAMES, those of --rules; without either, all.
    """
    from boundcalc import deadline
    from boundcalc.engine import checking
    from boundcalc.engine.library import descriptions, load

    with deadline.limit(timeout):
        library = load(folders)
        own = [rule for rule in library.rules() if not (folders and rule.block.is_builtin)]
        report = checking.check(library, descriptions.rules_named(library, names) if names else own)
    data = _report_data(report)
    click.echo(json.dumps(data) if as_json else "\n".join(_report_lines(data, untested)))
    raise click.exceptions.Exit(EXIT_CODES[data["status"]])


def _emit(sections: dict[str, list[tuple[str, str]]], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"status": "ok", "sections": sections}))
        return
    for i, (heading, rows) in enumerate(sections.items()):
        width = max(len(name) for name, _ in rows)
        click.echo("\n" * bool(i) + click.style(heading, bold=True))
        click.echo("\n".join(f"  {name:{width}}  {text}".rstrip() for name, text in rows))


def _report_data(report: Report) -> dict[str, Any]:
    from boundcalc.render.text import sentence

    findings = [
        {
            "message": click.unstyle(sentence(finding.says)),
            "suspects": [{"id": r.id, "file": r.block.file, "line": r.block.line} for r in finding.suspects],
        }
        for finding in report.findings
    ]
    return {
        "status": "refuted" if findings else "ok",
        "rules": len(report.rules),
        "objects": report.objects,
        "untested": [rule.id for rule in report.untested],
        "findings": findings,
    }


def _report_lines(data: dict[str, Any], name_untested: bool) -> Iterable[str]:
    for finding in data["findings"]:
        yield f"FAILED: {finding['message']}"
        yield from (f"  {rule['file']}:{rule['line']}: {rule['id']}" for rule in finding["suspects"])
    count, untested = data["rules"], len(data["untested"])
    yield f"Rules checked: {count}. Objects on which lower and upper bounds were compared: {data['objects']}."
    yield f"Tested numerically: {count - untested}. Could not be tested numerically: {untested}."
    if name_untested:
        yield from (f"  {name}" for name in data["untested"])
    yield f"Failures: {len(data['findings'])}." if data["findings"] else "No failures."
