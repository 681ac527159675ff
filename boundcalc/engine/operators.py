"""The calculus that rules call for: closing sums and integrals, and finding where two formulas meet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from sympy import Expr, Integral, S, Sum, Symbol, log, postorder_traversal

from boundcalc import calculus
from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import add, collected, divide, multiply, power, substitute, symbols, terms
from boundcalc.derivation import Context, Regime, Relation
from boundcalc.engine.bounds import When, joined
from boundcalc.engine.formulas import Values, as_power, is_call, symbol
from boundcalc.engine.setting import Setting
from boundcalc.errors import InputError, Undecided

Case = tuple[Expr, When]
Ask = Callable[..., tuple[Regime, ...]]


@dataclass
class Operators:
    """Each method returns cases. Where the calculus is undecided there is none, and the route is dropped."""

    setting: Setting
    scale: Symbol  # the variable of the entropy inside `dudley(H, r)`
    size: Symbol  # the user's spelling of n
    _done: dict[tuple[object, ...], list[Case]] = field(default_factory=dict)

    def closed(self, formula: Expr, when: When) -> Iterator[tuple[Expr, When, bool]]:
        """Without sums, integrals and Dudley bounds, and whether the constants were kept.

        A Dudley bound at a radius that is still to be chosen stays as it is.
        """
        node = next(filter(self._is_open, postorder_traversal(formula)), None)
        if node is None:
            yield formula, when, True
            return
        cases = self._power_integral(node, when)
        is_exact = cases is not None
        if cases is None:
            cases = [] if self.setting.constants_matter else self._order_of(node, when)
        for value, case in cases:
            for whole, final, was_exact in self.closed(substitute(formula, {node: value}), case):
                yield whole, final, is_exact and was_exact

    def _is_open(self, node: Expr) -> bool:
        if _is_dudley(node):
            return not symbols(node.args[1]) & self.setting.dummies
        return isinstance(node, Sum | Integral)

    def _order_of(self, node: Expr, when: When) -> list[Case]:
        if _is_dudley(node):
            entropy, radius = node.args
            return self._of_entropy(calculus.dudley, entropy, when, algebra.coefficient(radius)[1])
        cases = self._ask(calculus.close, when, node)
        return [(collected(self.setting.shortened(value, case)), case) for value, case in cases]

    def _power_integral(self, node: Expr, when: When) -> list[Case] | None:
        """The exact value of the integral of a power from 0, where it converges."""
        if not isinstance(node, Integral) or node.limits[0][1] != 0:
            return None
        variable, _, end = node.limits[0]
        weight, k, rest = as_power(node.function, variable)
        if rest != 1:
            return None
        k = algebra.exponent(add(k, S.One))
        cases = self.setting.admitting([Relation(k, ">", S.Zero)], when)
        return [] if isinstance(cases, Relation) else [(divide(multiply(weight, power(end, k)), k), c) for c in cases]

    def meeting(self, condition: Relation, variable: Symbol, when: When) -> list[Case]:
        """The order of the variable at which the two sides meet."""
        left, right = condition.left, condition.right
        if as_power(right, variable)[2] != 1:
            left, right = right, left
        _, k, rest = as_power(right, variable)
        parts = terms(algebra.expand(left))
        level = [part for part in parts if rest == 1 and as_power(part, variable)[1:] == (k, 1)]
        if 0 < len(level) < len(parts):  # These terms keep pace with the other side, and must stay below it.
            cases = self.setting.admitting(
                [Relation(substitute(divide(add(*level), right), {variable: S.One}), "<~", S.One)], when
            )
            falling = replace(condition, left=add(*(part for part in parts if part not in level)), right=right)
            is_sum_below = (left is condition.left) == (condition.op[0] == "<")
            if is_sum_below and not isinstance(cases, Relation):
                return [found for case in cases for found in self.meeting(replace(falling, op="<~"), variable, case)]
        if rest != 1 or (len(parts) > 1 and not all(self._falls(part, variable, k, when) for part in parts)):
            parts = (left,)
        # A sum of terms that fall against the other side meets it where the last of them does.
        return self._summed([self._term_meeting(part, right, variable, when) for part in parts])

    def _falls(self, term: Expr, variable: Symbol, against: Expr, when: When) -> bool:
        weight, k, rest = as_power(term, variable)
        is_slow = all(isinstance(base, log) for base, _ in algebra.factors(rest))
        if _is_dudley(rest):
            k, is_slow = add(k, S.One), True
        return is_slow and _is_added(weight) and self.setting.holds(Relation(k, "<", against), when)

    def _term_meeting(self, left: Expr, right: Expr, variable: Symbol, when: When) -> list[Case]:
        weight, k, rest = as_power(divide(left, right), variable)
        if rest == 1:
            if not self.setting.holds(Relation(k, "!=", S.Zero), when) or not self.setting.context.is_constant(k):
                return []
            return [(power(algebra.coefficient(weight)[1], divide(S.NegativeOne, k)), when)]
        if _is_dudley(rest):
            return self._dudley_meeting(weight, k, rest, variable, when)
        return self._ask(calculus.solve, when, Relation(left, "~~", right), variable)

    def _dudley_meeting(self, weight: Expr, k: Expr, bound: Expr, variable: Symbol, when: When) -> list[Case]:
        """Where weight*dudley(H, stretch*r) meets r^2, by a change of units to the standard question."""
        entropy, radius = bound.args
        stretch, degree, rest = as_power(radius, variable)
        if (k, degree, rest) != (-2, 1, 1):
            return []
        if variable in symbols(entropy):
            closed = self._of_entropy(calculus.dudley, entropy, when, radius)
            square = power(variable, -k)
            crossings = (self.meeting(Relation(multiply(weight, v), "~~", square), variable, w) for v, w in closed)
            return [case for found in crossings for case in found if not any(variable in c.symbols for c in case[1])]
        stretch = algebra.coefficient(stretch)[1]
        noise = multiply(algebra.coefficient(weight)[1], stretch, stretch)
        rescaled = substitute(entropy, {self.scale: multiply(noise, self.scale)})
        # Dudley's bound for a sum is at most the sum of the bounds, and terms with sizes in them are easier apart.
        parts = terms(rescaled)
        if symbols(rescaled) <= {self.scale, *self.setting.context.parameters} or not all(map(_is_added, parts)):
            parts = (rescaled,)
        squares = self._summed([self._of_entropy(calculus.rate, part, when) for part in parts])
        return [(multiply(divide(noise, stretch), power(square, S.Half)), case) for square, case in squares]

    def _summed(self, found: list[list[Case]]) -> list[Case]:
        cases = [(add(*(value for value, _ in choice)), joined(*(w for _, w in choice))) for choice in product(*found)]
        return [case for case in cases if self.setting.is_possible(case[1])]

    def _of_entropy(self, ask: Ask, entropy: Expr, when: When, *more: Expr) -> list[Case]:
        """The calculus knows the scale as eps and the sample size as a positive n, so the symbols trade names."""
        pairs = ((self.scale, symbol("eps")), (self.size, symbol("n")))
        return self._ask(
            ask, when, entropy, *more, swap={a: b for pair in pairs for a, b in (pair, pair[::-1]) if a != b}
        )

    def _ask(self, ask: Ask, when: When, *arguments: Expr | Relation, swap: Values | None = None) -> list[Case]:
        key = (ask.__name__, when, *arguments)
        if key not in self._done:
            self._done[key] = list(self._cases(ask, arguments, swap or {}, when))
        return self._done[key]

    def _cases(self, ask: Ask, arguments: tuple[Expr | Relation, ...], swap: Values, when: When) -> Iterator[Case]:
        def renamed(formula: Expr) -> Expr:
            return substitute(formula, swap)

        context = self.setting.under(when)
        if swap:
            assumptions = tuple(assumption.map(renamed) for assumption in context.assumptions)
            context = Context(assumptions, frozenset(map(renamed, context.parameters)))
            arguments = tuple(map(renamed, arguments))
        try:
            regimes: tuple[Regime, ...] = self.setting.in_time(lambda: ask(*arguments, context), ())
        except (Undecided, InputError):
            return
        for regime in regimes:
            case = joined(when, tuple(condition.map(renamed) for condition in regime.when))
            if regime.value is not None and not regime.value.has(S.Infinity) and self.setting.is_possible(case):
                yield renamed(regime.value), case


def _is_dudley(formula: Expr) -> bool:
    return is_call(formula) and formula.name == "dudley"


def _is_added(term: Expr) -> bool:
    return bool(algebra.coefficient(term)[0] > 0)
