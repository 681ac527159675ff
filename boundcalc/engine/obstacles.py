"""Why a rule gave no bound, and how to tell the user what is missing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sympy import Expr, Symbol

from boundcalc.derivation import Relation, Sentence
from boundcalc.engine.bounds import Goal
from boundcalc.engine.library import Library, Rule
from boundcalc.engine.library.statements import BOTH, LOWER, UPPER

MAX_REASONS = 3
MAX_FACTS = 6

BOUND_NAMES = {UPPER: "an upper bound on ", LOWER: "a lower bound on ", BOTH: "the value of "}


@dataclass(frozen=True)
class Lacking:
    rule: Rule | None
    goal: Goal


@dataclass(frozen=True)
class Failed:
    rule: Rule
    condition: Relation


@dataclass(frozen=True)
class Moving:
    rule: Rule
    symbols: frozenset[Symbol]


@dataclass(frozen=True)
class Clash:
    rule: Rule
    hypotheses: tuple[str, ...]


@dataclass(frozen=True)
class Unsolved:
    rule: Rule
    problem: Expr | Relation


Obstacle = Lacking | Failed | Moving | Clash | Unsolved


def in_the_way(goal: Goal, obstacles: Mapping[Goal, Sequence[Obstacle]], solved: set[Goal]) -> Iterator[Obstacle]:
    """The obstacles to a goal, nearest first, through the premises that have no bound either."""
    waiting, seen = [goal], {goal}
    for current in waiting:
        for obstacle in obstacles.get(current, ()):
            if not isinstance(obstacle, Lacking):
                yield obstacle
            elif obstacle.goal not in seen and obstacle.goal not in solved:
                seen.add(obstacle.goal)
                waiting.append(obstacle.goal)
                yield obstacle


def reasons(asked: Expr, obstacles: Sequence[Obstacle], library: Library) -> Sentence:
    """The failed hypotheses, which the user may be able to change, and then the facts that would open a route."""
    lacking = [o.goal for o in obstacles if isinstance(o, Lacking) and o.rule]
    lacking = [goal for goal in lacking if (goal[0].name, goal[0].args[:1]) != (asked.name, asked.args[:1])]
    nearest = {subject.name: (subject, side) for subject, side in reversed(lacking)}  # one for each quantity
    facts = sorted(nearest.values(), key=lacking.index)[:MAX_FACTS]
    said = [*dict.fromkeys(_reason(o, library) for o in obstacles if not isinstance(o, Lacking))][:MAX_REASONS]
    if facts:
        listed = [part for subject, side in facts for part in ("; ", BOUND_NAMES[side], subject)][1:]
        said.append(("These would help: ", *listed, "."))
    return tuple(part for sentence in said for part in (" ", *sentence))


def _reason(obstacle: Failed | Moving | Clash | Unsolved, library: Library) -> Sentence:
    rule = f"The rule {obstacle.rule.id} "
    match obstacle:
        case Failed(condition=condition) if not condition.symbols and obstacle.rule.when and condition.left.is_Number:
            return (f"{rule}needs {' and '.join(obstacle.rule.when)}.",)
        case Failed(condition=condition):
            return (f"{rule}needs ", condition, ".")
        case Moving(symbols=symbols):
            return (f"{rule}needs {', '.join(sorted(map(str, symbols)))} to be held fixed.",)
        case Clash(hypotheses=names):
            texts = [f'"{library.hypothesis(name).text}"' for name in names]
            return (rule + (f"would mix {' with '.join(texts)}." if len(texts) > 1 else f"cannot use {texts[0]}."),)
        case Unsolved(problem=problem):
            return (f"{rule}leads to ", problem, ", for which no closed form was found.")
