"""Check the rules: that they parse, can apply, agree with each other, and agree with numerical experiments."""

from collections.abc import Collection
from dataclasses import dataclass

from boundcalc.engine.checking.consistency import crossings, vacuous
from boundcalc.engine.checking.findings import Finding
from boundcalc.engine.checking.grid import Grid
from boundcalc.engine.checking.testing import tested
from boundcalc.engine.library import Library, Rule


@dataclass(frozen=True)
class Report:
    rules: tuple[Rule, ...]
    objects: int  # on the grid
    untested: tuple[Rule, ...]  # no experiment could have contradicted them
    findings: tuple[Finding, ...]


def check(library: Library, rules: Collection[Rule]) -> Report:
    """Check these rules against all that the library knows. A mistake of form raises InputError."""
    for block in library.blocks:
        library.validate(block)
    findings = [finding for rule in rules for finding in vacuous(rule, library)]
    grid = Grid(library)
    objects = list(grid.objects_for(rules))
    for term in objects:
        findings += crossings(library, list(grid.questions_on(term)), rules)
    reached, refuted = tested(library, rules)
    untested = tuple(rule for rule in rules if rule not in reached)
    return Report(tuple(rules), len(objects), untested, _roots([*findings, *refuted]))


def _roots(findings: list[Finding]) -> tuple[Finding, ...]:
    """Without those that only repeat a finding with fewer suspects."""
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: len(finding.suspects)):
        if not any(set(other.suspects) <= set(finding.suspects) for other in kept):
            kept.append(finding)
    return tuple(kept)
