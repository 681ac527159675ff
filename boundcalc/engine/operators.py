"""The calculus that rules call for: closing sums and integrals, and finding where two formulas meet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from sympy import Expr, Integral, S, Sum, Symbol, log, postorder_traversal

from boundcalc import calculus, deadline
from boundcalc.calculus import algebra
from boundcalc.calculus.algebra import add, collected, divide, multiply, power, substitute, symbols, terms
from boundcalc.derivation import Context, Regime, Relation
from boundcalc.engine.bounds import When, joined
from boundcalc.engine.formulas import as_power, is_call, symbol
from boundcalc.engine.setting import Setting
from boundcalc.errors import InputError, OutOfTime, Undecided

Case = tuple[Expr, When]

_SHARE_OF_TIME = 1 / 4  # of what is left, for one question to the calculus


@dataclass
class Operators:
    """Each method returns cases. Where the calculus is undecided there is none, and the route is dropped."""

    setting: Setting
    scale: Symbol  # the variable of the entropy inside `dudley(H, r)`
    ran_out_of_time: bool = False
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
        return self._ask(calculus.close, when, node)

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
        if rest != 1 or (len(parts) > 1 and not all(self._falls(part, variable, k, when) for part in parts)):
            parts = (left,)
        # A sum of terms that fall against the other side meets it where the last of them does.
        found = [self._term_meeting(part, right, variable, when) for part in parts]
        cases = [(add(*(p for p, _ in choice)), joined(*(w for _, w in choice))) for choice in product(*found)]
        return [case for case in cases if self.setting.is_possible(case[1])]

    def _falls(self, term: Expr, variable: Symbol, against: Expr, when: When) -> bool:
        weight, k, rest = as_power(term, variable)
        is_slow = all(isinstance(base, log) for base, _ in algebra.factors(rest))
        if _is_dudley(rest):
            k, is_slow = add(k, S.One), True
        is_positive = algebra.coefficient(weight)[0] > 0
        return is_slow and is_positive and self.setting.holds(Relation(k, "<", against), when)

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
        squares = self._of_entropy(calculus.rate, rescaled, when)
        return [(multiply(divide(noise, stretch), power(square, S.Half)), case) for square, case in squares]

    def _of_entropy(self, ask: Callable[..., tuple[Regime, ...]], entropy: Expr, when: When, *more: Expr) -> list[Case]:
        """The calculus knows the scale as eps, so the user's own eps must stay out of it."""
        eps = symbol("eps")
        if self.scale == eps:
            return self._ask(ask, when, entropy, *more)
        if any(eps in symbols(formula) for formula in (entropy, *more)):
            return []
        return self._ask(ask, when, substitute(entropy, {self.scale: eps}), *more, hiding=eps)

    def _ask(
        self, ask: Callable[..., tuple[Regime, ...]], when: When, *arguments: object, hiding: Symbol | None = None
    ) -> list[Case]:
        key = (ask.__name__, when, *arguments)
        if key not in self._done:
            context = self.setting.under(when)
            context = replace(context, assumptions=tuple(a for a in context.assumptions if hiding not in a.symbols))
            self._done[key] = list(self._cases(ask, arguments, context, when))
        return self._done[key]

    def _cases(
        self, ask: Callable[..., tuple[Regime, ...]], arguments: tuple[object, ...], context: Context, when: When
    ) -> Iterator[Case]:
        try:
            with deadline.limit(deadline.remaining() * _SHARE_OF_TIME):
                regimes = ask(*arguments, context)
        except (Undecided, InputError):
            return
        except OutOfTime:
            deadline.check()
            self.ran_out_of_time = True
            return
        for regime in regimes:
            case = joined(when, tuple(condition.map(collected) for condition in regime.when))
            if regime.value is not None and not regime.value.has(S.Infinity) and self.setting.is_possible(case):
                yield collected(regime.value), case


def _is_dudley(formula: Expr) -> bool:
    return is_call(formula) and formula.name == "dudley"
