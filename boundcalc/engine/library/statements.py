"""One statement of a rule, parsed into a pattern, its premises and a template for the bound."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sympy import Expr, Integral, Pow, Sum, Symbol, log, preorder_traversal

from boundcalc.calculus.algebra import collected, negate, rebuild
from boundcalc.derivation import Relation
from boundcalc.engine.formulas import fill, is_call, symbol
from boundcalc.engine.library.entries import Rule
from boundcalc.engine.library.vocabulary import NUMBER, Vocabulary
from boundcalc.errors import InputError

Side = Literal[-1, 0, 1]
LOWER: Side = -1
BOTH: Side = 0
UPPER: Side = 1

SIDES: dict[str, Side] = {"<=": UPPER, "<~": UPPER, ">=": LOWER, ">~": LOWER, "=": BOTH, "~~": BOTH}


@dataclass(frozen=True)
class Premise:
    """A quantity whose bound the rule needs, and the symbol that stands for that bound."""

    call: Expr
    variable: Symbol
    side: Side | None = None  # None: whichever the formula's monotonicity asks for
    is_exact: bool = False
    power_of: Symbol | None = None  # the bound must be a power of this symbol, and `variable` is minus its exponent


@dataclass(frozen=True, eq=False)
class Statement:
    rule: Rule
    written: Relation
    pattern: Expr
    side: Side
    is_exact: bool
    template: Expr
    when: tuple[Relation, ...]
    premises: tuple[Premise, ...]
    own_symbols: tuple[Symbol, ...]  # those that range over values inside the rule
    scales: tuple[tuple[Symbol, Expr], ...]

    @property
    def contracts(self) -> bool:
        """Whether a premise enters through a logarithm or a root, so that going round a cycle may gain."""
        variables = [premise.variable for premise in self.premises]
        return any(
            (isinstance(part, log) or (part.is_Pow and part.exp.is_Rational and 0 < part.exp < 1))
            and part.has(*variables)
            for part in preorder_traversal(self.template)
        )


def compile_statement(rule: Rule, text: str, words: Vocabulary, shared: Collection[str]) -> Statement:
    premises = []
    for given in rule.given:
        with rule.block.blaming(given):
            premises.append(_premise(_link(given, words), words))

    def named(formula: Expr) -> Expr:
        """With a symbol, and a premise, for each quantity in it."""
        if words.is_quantity(formula):
            premises.append(Premise(formula, symbol(f"#{len(premises)}")))
            return premises[-1].variable
        if not formula.args or isinstance(formula, Sum | Integral):
            calls = [part for part in preorder_traversal(formula) if words.is_quantity(part)]
            # A scale is positive, whatever the parser can tell from the limits of an integral over it.
            indices = formula.variables if formula.args else ()
            positive = {index: symbol(index.name) for index in indices if index.name in rule.scales}
            return fill(formula, positive | {call: named(call) for call in calls})
        return rebuild(formula, map(named, formula.args))

    with rule.block.blaming(text):
        link = _link(text, words)
        kind = words.kind(link.left.name)
        if kind != NUMBER and link.is_order:
            raise InputError("objects are related by =, <= (lies in) or >= (holds)")
        written = link.map(lambda side: words.completed(side, kind, is_pattern=True))
        if not is_call(written.left):
            raise InputError("a statement starts with a quantity or an object")
        template = named(written.right) if kind == NUMBER else written.right
    when: list[Relation] = []
    for condition in rule.when:
        with rule.block.blaming(condition):
            when += [c.map(lambda s: named(words.completed(s, is_pattern=True))) for c in words.relations(condition)]
    with rule.block.blaming("scales"):
        scales = tuple((symbol(name), collected(words.formula(end))) for name, end in rule.scales.items())
    own = [symbol(rule.choose)] if rule.choose else []
    own += [*(name for name, _ in scales), *(premise.power_of for premise in premises if premise.power_of)]
    statement = Statement(
        rule=rule,
        written=written,
        pattern=written.left,
        side=SIDES[link.op],
        is_exact=not link.is_order,
        template=template,
        when=tuple(when),
        premises=tuple(premises),
        own_symbols=tuple(dict.fromkeys(own)),
        scales=scales,
    )
    _check_symbols(statement, text, shared)
    return statement


def _link(text: str, words: Vocabulary) -> Relation:
    links = words.relations(text)
    if len(links) != 1 or links[0].op not in SIDES:
        raise InputError("this must be one relation, with one of the signs <=, >=, =, <~, >~ and ~~")
    if not is_call(links[0].left):
        raise InputError("the left side must be a quantity or an object")
    return links[0]


def _premise(link: Relation, words: Vocabulary) -> Premise:
    if not words.is_quantity(link.left):
        raise InputError("the left side of a premise must be a quantity")
    call, side, bound = words.call(link.left, is_pattern=True), SIDES[link.op], collected(link.right)
    if bound.is_Symbol:
        return Premise(call, bound, side, not link.is_order)
    if link.op == "<~" and isinstance(bound, Pow) and bound.base.is_Symbol and negate(bound.exp).is_Symbol:
        return Premise(call, negate(bound.exp), side, power_of=bound.base)
    raise InputError("the right side of a premise must be a new symbol, or a power such as eps^(-w) after <~")


def _check_symbols(statement: Statement, text: str, shared: Collection[str]) -> None:
    rule = statement.rule
    known = {*statement.pattern.free_symbols, *statement.own_symbols, *map(symbol, shared)}
    for premise in statement.premises:
        if premise.side is not None and premise.variable in statement.pattern.free_symbols:
            raise rule.block.error(f"{premise.variable} names a premise's bound, and also an argument", "given")
    known |= {premise.variable for premise in statement.premises}
    parts = {
        text: [statement.template, *(premise.call for premise in statement.premises if premise.side is None)],
        "given": [premise.call for premise in statement.premises],
        "when": [side for condition in statement.when for side in (condition.left, condition.right)],
        "scales": [end for _, end in statement.scales],
        "fixed": list(map(symbol, rule.fixed)),
        "free_of": list(map(symbol, rule.free_of)),
    }
    for near, formulas in parts.items():
        if unknown := sorted(s.name for formula in formulas for s in formula.free_symbols - known):
            hint = "make it an argument, or declare it in a [[symbol]] entry"
            raise rule.block.error(f"nothing says what '{unknown[0]}' is", near, hint)
    for call in (part for part in preorder_traversal(statement.pattern) if is_call(part)):
        for argument in call.args:
            if argument.free_symbols and not argument.is_Symbol and not is_call(argument):
                raise rule.block.error("an argument on the left must be a symbol, a number or an object", text)
