"""A question to the engine: the quantity, and what its names ask of their arguments."""

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Expr, S, Sum, Symbol

from boundcalc import calculus, prover, syntax
from boundcalc.calculus.algebra import collected, multiply
from boundcalc.derivation import Context, Relation
from boundcalc.engine.formulas import Values, fill, filled, is_call, replaced, subterms, symbol
from boundcalc.engine.library import Library
from boundcalc.engine.search import Search
from boundcalc.engine.setting import Setting
from boundcalc.errors import InputError, Undecided
from boundcalc.kernel.domain import is_evidently_positive


@dataclass(frozen=True)
class Problem:
    library: Library
    subjects: tuple[Expr, ...]
    context: Context
    shared: Values  # what the symbols that all rules share, such as n, stand for
    conjectures: bool = False

    def search(self, *, constants_matter: bool = False, is_thorough: bool = False) -> Search:
        words = self.library.words
        taken = {name for subject in self.subjects for name in words.open_symbols(subject)}
        taken |= {name for assumption in self.context.assumptions for name in assumption.symbols}
        whole = frozenset(a for subject in self.subjects for _, a in marked(self.library, subject, "whole"))
        setting = Setting(self.context, whole, constants_matter)
        taken |= self.context.parameters
        return Search(self.library, setting, self.shared, taken, conjectures=self.conjectures, is_thorough=is_thorough)


def as_subject(library: Library, formula: Expr) -> Expr:
    """The formula as a quantity of an object, with its defaults filled in."""
    words = library.words
    if not words.is_quantity(formula):
        example = f"entropy({syntax.plain(formula)})" if is_call(formula) else "risk(least_squares(lipschitz(1)))"
        raise InputError("derive takes a quantity of an object", hint=f"for example {example}; see `rules list`")
    subject = words.call(formula)
    check_arguments(library, subject)
    return subject


def check_arguments(library: Library, subject: Expr) -> None:
    for term in subterms(subject):
        for argument in term.args:
            if argument.is_number and not is_call(argument) and not _may_be(argument, term, library):
                raise InputError(f"{syntax.plain(argument)} cannot be an argument of {term.name}")


def rival(library: Library, subject: Expr, other: Expr) -> Expr:
    """A second quantity; or the subject, with this object for its outermost one of the same kind."""
    words = library.words
    if words.is_quantity(other) or not is_call(other) or other.name not in words.names:
        return as_subject(library, other)
    kind = words.kind(other.name)
    if not (places := [term for term in subterms(subject) if words.kind(term.name) == kind]):
        raise InputError(f"{syntax.plain(subject)} names no {kind} that {other.name} could replace")
    return as_subject(library, replaced(subject, places[-1], other))


def _may_be(number: Expr, term: Expr, library: Library) -> bool:
    """Arguments are positive and finite, unless the signature says more of them."""
    signature = library.words[term.name]
    name = signature.arguments[term.args.index(number)]
    if number.is_infinite:
        return bool(number.is_extended_positive) and name in signature.infinite
    if name in signature.whole and not number.is_Integer:
        return False
    return bool(number.is_positive or (number == 0 and name in signature.zero))


def marked(library: Library, subject: Expr, key: str) -> Iterator[tuple[Expr, Expr]]:
    """The arguments that their signatures list under a key, each with its call."""
    for term in subterms(subject):
        arguments = library.words.arguments(term)
        yield from ((term, arguments[s]) for s in map(symbol, getattr(library.words[term.name], key)) if s in arguments)


def bound_symbols(library: Library, subject: Expr) -> set[str]:
    return {name for term in subterms(subject) for _, name in library.words.bound_symbols(term)}


def requirements(
    library: Library, subject: Expr, shared: Values, key: str = "requires"
) -> Iterator[tuple[Expr, Relation]]:
    """What each name in the subject requires, or presumes, of its arguments."""
    for term in subterms(subject):
        signature, values = library.words[term.name], {**shared, **library.words.arguments(term)}
        for text in getattr(signature, key):
            with signature.block.blaming(text):
                links = library.words.relations(text)
            yield from ((term, filled(link, values)) for link in links)


def presumed(library: Library, subject: Expr, context: Context, shared: Values) -> tuple[Relation, ...]:
    described = {name for assumption in context.assumptions for name in assumption.symbols}
    found = (link for _, link in requirements(library, subject, shared, "presumes"))
    return tuple(dict.fromkeys(link for link in found if link.left.is_Symbol and not link.symbols & described))


def unstated(library: Library, subject: Expr, context: Context, shared: Values) -> tuple[Relation, ...]:
    """The requirements that the assumptions do not imply, and that therefore hold by default."""
    setting, found = Setting(context), list[Relation]()
    for term in subterms(subject):
        _check_functions(library, term, setting)
        for condition in _signs(library, term):
            if (verdict := setting.truth(condition, tuple(found))) is False:
                raise InputError(f"{syntax.plain(condition.left)} must be positive in {syntax.plain(term)}")
            found += [] if verdict else [condition]
    for term, requirement in requirements(library, subject, shared):
        if requirement.left.has(Sum):
            found += _converging(requirement.left, term, setting.under(tuple(found)))
            continue
        verdict = setting.truth(requirement, tuple(found))
        if verdict is False:
            signature = library.words[term.name]
            message = f"{signature.signature} needs {' and '.join(signature.requires)}"
            raise InputError(f"{message}, which fails for {syntax.plain(term)}")
        if verdict is None:
            found.append(requirement)
    if len(found) > 1 and context.assumptions and prover.contradictory(context.assuming(*found)):
        needs = ", ".join(map(syntax.plain, found))
        raise InputError(f"the assumptions contradict what {syntax.plain(subject)} needs: {needs}")
    return tuple(found)


def _converging(total: Expr, term: Expr, context: Context) -> tuple[Relation, ...]:
    """The conditions under which a sum is finite, if they are one regime."""
    try:
        finite = [regime for regime in calculus.close(total, context) if regime.value is not S.Infinity]
    except Undecided:
        return ()
    if not finite:
        raise InputError(f"{syntax.plain(total)} diverges, so {syntax.plain(term)} is not defined")
    return finite[0].when if len(finite) == 1 else ()


def _signs(library: Library, term: Expr) -> Iterator[Relation]:
    signature = library.words[term.name]
    for name, argument in zip(signature.arguments, term.args, strict=False):
        if name not in signature.takes and argument.free_symbols and not is_evidently_positive(argument):
            yield Relation(argument, ">=" if name in signature.zero else ">", S.Zero)


def _check_functions(library: Library, term: Expr, setting: Setting) -> None:
    """An argument that is a function, such as an entropy or a spectrum, is positive somewhere and does not rise."""
    for function, name in library.words.bound_symbols(term):
        variable = symbol(name)
        if not is_evidently_positive(function) and setting.holds(Relation(function, "<", S.Zero), quick=True):
            raise InputError(f"{syntax.plain(function)} is negative, so it cannot be an argument of {term.name}")
        if setting.holds(Relation(fill(function, {variable: multiply(S(2), variable)}), ">", function), quick=True):
            raise InputError(f"{syntax.plain(function)} rises with {name}, so it cannot be an argument of {term.name}")


def needed_fixed(library: Library, subject: Expr, moving: frozenset[Symbol]) -> set[Symbol]:
    """The symbols on which the hidden constants of the subject's facts depend."""
    found: set[Symbol] = set()
    for term, argument in marked(library, subject, "fixed"):
        if clash := sorted(map(str, collected(argument).free_symbols & moving)):
            message = f"the constants for {library.words[term.name].signature} depend on {syntax.plain(argument)}"
            raise InputError(f"{message}, so {clash[0]} must be held fixed")
        found |= argument.free_symbols
    return found


def usually_fixed(library: Library, subject: Expr) -> Iterator[Symbol]:
    for term in subterms(subject):
        inner = (pair for part in subterms(term) for pair in library.words.arguments(part).items())
        yield from (a for name, a in inner if name.name in library.words[term.name].fixes and a.is_Symbol)


def fixable(names: set[Symbol], context: Context) -> set[Symbol]:
    """Those that may be held fixed unasked. An assumption that could force one to move would become contradictory."""

    def is_harmless(assumption: Relation, name: Symbol) -> bool:
        return not assumption.is_order and assumption.symbols <= {name, *context.parameters}

    return {name for name in names if all(is_harmless(a, name) for a in context.assumptions if name in a.symbols)}
