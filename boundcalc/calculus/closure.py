"""Replace the sums and integrals in a formula by closed forms of the same order."""

from collections.abc import Iterator

from sympy import Abs, Add, Expr, Integral, Max, Min, Mul, S, Sum, Symbol, log

from boundcalc.calculus.algebra import INFINITE, collected, negate, rebuild, substitute
from boundcalc.calculus.enclosures.bounds import enclose, enclosure
from boundcalc.calculus.evidence.checks import crosscheck, is_nonnegative, proves
from boundcalc.calculus.layout import tidy
from boundcalc.calculus.naming import unused_symbol
from boundcalc.calculus.regimes.merging import merge
from boundcalc.calculus.regimes.splitting import Split, by_regime, sign
from boundcalc.calculus.shortening.shortener import Shortener
from boundcalc.calculus.totals.orders import Totals
from boundcalc.calculus.totals.span import Irregular, Span, require_uncancelled, span_of, with_whole_limits
from boundcalc.derivation import Context, Regime, Relation, Step
from boundcalc.errors import Undecided
from boundcalc.kernel.domain import conditions
from boundcalc.prover import holds
from boundcalc.syntax import plain

_DIVERGES = "a sum or an integral in the formula diverges"


def close(formula: Expr, context: Context) -> tuple[Regime, ...]:
    """A formula of the same order without sums and integrals, in every regime. It is `oo` where one diverges."""
    if not formula.has(Sum, Integral):
        return (Regime(value=formula),)

    def compute(regime: Context) -> Iterator[Regime]:
        closure = Closure(regime)
        value = closure.closed(formula)
        if value not in INFINITE:
            crosscheck(formula, value, regime)
        yield Regime(value=tidy(value), steps=tuple(closure.steps))

    context = with_whole_limits(formula, context)
    return merge(by_regime(compute, context), context)


class Closure:
    """Closes formulas in one context, asking for regimes where it must."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.steps: list[Step] = []

    def closed(self, formula: Expr) -> Expr:
        """For a formula as the user wrote it."""
        require_uncancelled(formula)
        tidied = collected(formula)
        for total in map(collected, _totals(formula)):
            if not tidied.has(total) and self._total(total) in INFINITE:  # collecting terms has cancelled it
                raise Undecided(_DIVERGES)
        return self.of(tidied)

    def of(self, formula: Expr) -> Expr:
        if not formula.has(Sum, Integral):
            return formula
        if isinstance(formula, Sum | Integral):
            return self._total(formula)
        is_plain_power = formula.is_Pow and self.context.is_constant(formula.exp) and not formula.exp.has(Sum, Integral)
        if is_plain_power or formula.func in (Mul, Min, Max, Abs, Add):
            done = len(self.steps)
            parts = [self.of(part) for part in formula.args]
            if any(part in INFINITE for part in parts):
                return self._infinite(formula, parts)
            if not formula.is_Add or all(is_nonnegative(part, self.context) for part in parts):
                return rebuild(formula, parts)
            del self.steps[done:]
        if formula.func is log and (found := self._log_between_bounds(formula)) is not None:
            return found
        return self._with_constants(formula)

    def _log_between_bounds(self, formula: Expr) -> Expr | None:
        """Bounds on a total that are far apart may still have logs of the same order."""
        if not isinstance(total := formula.args[0], Sum | Integral):
            return None
        bounds = enclosure(total, self.context)
        if bounds.lower is None or bounds.upper is None:
            return None
        ends = [Shortener(self.context).shortest(rebuild(formula, [end])) for end in (bounds.lower, bounds.upper)]
        if not proves(Relation(ends[0], "~~", ends[1]), self.context):
            return None
        self.steps += [*bounds.steps, Step(("Take logs:",), (Relation(tidy(formula), "~~", tidy(ends[1])),))]
        return ends[1]

    def _infinite(self, formula: Expr, parts: list[Expr]) -> Expr:
        finite, infinite = [p for p in parts if p not in INFINITE], {p for p in parts if p in INFINITE}
        if infinite == {S.Infinity}:
            if formula.func is Min:
                return rebuild(formula, parts)
            if formula.is_Pow:
                return (S.Zero, S.One, S.Infinity)[sign(formula.exp, self.context) + 1]
            if not formula.is_Mul or proves(Relation(rebuild(formula, finite), ">", S.Zero), self.context):
                return S.Infinity
        raise Undecided(_DIVERGES)

    def _total(self, total: Sum | Integral) -> Expr:
        body, span, orientation = span_of(total, self.context)
        for needed in conditions(body) if orientation else ():
            is_on_sign = needed.op != "!=" and needed.left.func is not Abs and not needed.left.has(Sum, Integral)
            if is_on_sign and span.x in needed.symbols and not holds(needed, span.interior):
                raise Undecided(f"each term of a sum or integral must be defined, and {plain(needed)} was not proved")
        done = len(self.steps)
        value = self._order(body, span) if orientation else S.Zero
        if value in INFINITE and span.divergent() is S.Zero:
            self.steps[done:] = [Step(("The range is a single point:",), (Relation(tidy(total), "=", S.Zero),))]
            return S.Zero
        return negate(value) if orientation < 0 else value

    def _order(self, body: Expr, span: Span) -> Expr:
        done = len(self.steps)
        try:
            value = Totals(self.steps).of(self._inner(body, span), span)
        except Split as split:
            # An exact closed form may cover both sides of a threshold at once.
            if all(self.context.is_constant(c) for case in split.cases for c in case):
                raise
            try:
                value = self._from_bounds(body, span, done, exactly=True)
            except (Split, Irregular):
                raise split from None
        except Irregular:
            value = self._from_bounds(body, span, done)
        shortener = Shortener(self.context)
        value = shortener.shortest(value)
        self.steps += shortener.steps
        return value

    def _from_bounds(self, body: Expr, span: Span, done: int, *, exactly: bool = False) -> Expr:
        bounds = enclose(body, span)
        if exactly and not bounds.is_exact:
            raise Irregular
        if (
            bounds.lower is None
            or bounds.upper is None
            or not (bounds.is_exact or span.outside(bounds.lower, "~~", bounds.upper))
        ):
            raise Irregular
        self.steps[done:] = bounds.steps
        return bounds.upper

    def _inner(self, body: Expr, span: Span) -> Expr:
        """The body with its own sums and integrals closed."""
        if not body.has(Sum, Integral):
            return body
        inner = Closure(span.inside)
        try:
            value = inner.of(body)
        except Split as split:
            if any(span.x in condition.symbols for case in split.cases for condition in case):
                raise Irregular from None
            raise
        if value in INFINITE or not span.is_nonnegative(value):
            raise Irregular
        self.steps += inner.steps
        return value

    def _with_constants(self, formula: Expr) -> Expr:
        """Inside a log, an exponent or a difference the order of a total may not be enough, so the prover decides."""
        names: dict[Expr, Expr] = {}
        orders: dict[Expr, Expr] = {}
        context = self.context
        for total in _totals(formula):
            bounds = enclosure(total, self.context)
            self.steps += bounds.steps
            if bounds.is_exact:
                names[total] = bounds.lower
                continue
            name = names[total] = Symbol(unused_symbol("S", context, formula).name, real=True)
            orders[name] = self._total(total)
            if orders[name] in INFINITE:
                raise Undecided(_DIVERGES)
            facts = (Relation(name, ">=", bounds.lower), Relation(name, "<=", bounds.upper))
            context = context.assuming(Relation(name, "~~", orders[name]), *(f for f in facts if f.right is not None))
        named = substitute(formula, names)
        if not orders:
            return named
        value = Shortener(self.context).shortest(substitute(named, orders))
        if not proves(Relation(named, "~~", value), context):
            raise Undecided(
                "the order depends on the constants in a sum or an integral, which are not known well enough"
            )
        self.steps.append(Step(("It follows that",), (Relation(tidy(formula), "~~", tidy(value)),)))
        return value


def _totals(formula: Expr) -> list[Expr]:
    if isinstance(formula, Sum | Integral):
        return [formula]
    return list(dict.fromkeys(total for part in formula.args for total in _totals(part)))
