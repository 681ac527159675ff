"""Reading a question: its formulas, its symbols and the assumptions in force."""

import re
from collections.abc import Iterable
from functools import lru_cache
from os import PathLike
from typing import TypeAlias, TypedDict

from sympy import Basic, Expr, S, Symbol

from boundcalc import prover, syntax
from boundcalc.api import expressions
from boundcalc.derivation import Context, Relation, Sentence
from boundcalc.errors import InputError

Formula: TypeAlias = str | Expr | int | float
Statement: TypeAlias = str | Relation | Basic
Statements: TypeAlias = Statement | Iterable[Statement]
Names: TypeAlias = str | Symbol | Iterable[str | Symbol]

_COMMA = re.compile(r",(?![^{]*})")  # not one inside a subscript
# The Greek letters that have two shapes: how a user may write the shape that we do not print, ours, and theirs.
_SHAPES = [
    (re.compile(r"\\epsilon|ϵ"), r"\varepsilon", r"\epsilon"),
    *((re.compile(rf"\\var{name}"), rf"\{name}", rf"\var{name}") for name in ("theta", "phi", "rho", "kappa", "sigma")),
]
_read = lru_cache(maxsize=128)(syntax.read)  # in a batch, assumptions such as `n >> 1` recur


class Options(TypedDict, total=False):
    """The keywords that every command takes."""

    assume: Statements
    const: Names
    var: Names
    real: Names
    integer: Names
    timeout: float
    rules: str | PathLike[str] | Iterable[str | PathLike[str]]


class Question:
    """Reads the parts of one question under its declarations, and remembers how they were read.

    `unknowns` are the symbols of `--for` and `--over`; `calls` are the catalogue's names.
    """

    def __init__(self, options: Options) -> None:
        self.options = options
        self.reading: Sentence = ()
        self.notes: list[Sentence] = []
        self.context = Context()
        self.defaults: tuple[Relation, ...] = ()
        self.originals: dict[Symbol, Symbol] = {}  # our symbol -> the caller's SymPy symbol of that name
        self.spellings: dict[str, str] = {}  # our TeX command -> the caller's
        self.declarations = syntax.Declarations()
        self._subscripts: set[Symbol] = set()  # parameters declared as in \lesssim_p

    def declare(self, *, unknowns: Names = (), calls: frozenset[str] = frozenset()) -> None:
        """Take in the declared names. Call it again, before reading, to add unknowns or the catalogue's names."""
        const, var, real, integer = (_names(self.options.get(kind, ())) for kind in ("const", "var", "real", "integer"))
        self.const, self.var, self._unknowns = const, var, _names(unknowns)
        if both := sorted(set(const) & {*var, *self._unknowns}):
            raise InputError(f"{both[0]} cannot be both held fixed and free to move", hint="take it out of --const")
        self.declarations = syntax.Declarations(
            real=frozenset(real),
            integer=frozenset(integer),
            names=frozenset((*const, *var, *real, *integer, *self._unknowns)),
            calls=calls,
        )

    @property
    def unknowns(self) -> tuple[Symbol, ...]:
        return tuple(map(self.declarations.symbol, self._unknowns))

    @property
    def moving(self) -> frozenset[Symbol]:
        """The symbols that may not become parameters."""
        return frozenset(map(self.declarations.symbol, (*self.var, *self._unknowns)))

    def read(self, text: str, *, drop_order: bool = False) -> syntax.Reading:
        """A formula or relations. What the reader has to tell, or found declared, is kept for the answer."""
        reading = _read(text, self.declarations, drop_order=drop_order)
        self.notes += [(note,) for note in reading.notes if (note,) not in self.notes]
        self._subscripts |= reading.parameters
        self.spellings |= {ours: theirs for pattern, ours, theirs in _SHAPES if pattern.search(text)}
        return reading

    def formula(self, given: Formula, *, drop_order: bool = False) -> Expr:
        if not isinstance(given, str):
            return expressions.adopt(given, self._own_symbol)
        formula = self.read(given, drop_order=drop_order).formula
        return syntax.parse_formula(given, self.declarations) if formula is None else formula  # which says why not

    def relations(self, given: Statements) -> tuple[Relation, ...]:
        """The links of one statement or of several."""
        if isinstance(given, str):
            reading = self.read(given)
            is_plain = reading.relations and not reading.up_to_logs
            return reading.relations if is_plain else syntax.parse_relations(given, self.declarations)  # says why not
        if isinstance(given, Iterable):
            return tuple(link for statement in given for link in self.relations(statement))
        return tuple(link.map(self.formula) for link in expressions.links(given))

    def context_for(self, *asked: Expr | Relation, fixed: Iterable[Symbol] = (), n_grows: bool = True) -> Context:
        """The assumptions and parameters under which `asked` is answered, with the defaults added.

        `fixed` are further parameters. An exact claim passes `n_grows=False`. A question that is about n
        without naming it, such as a rate, lists the symbol n in `asked`.
        """
        symbol = self.declarations.symbol
        # Sorted, so that no answer can depend on the order in which the assumptions were given.
        given = tuple(sorted(set(self.relations(self.options.get("assume", ()))), key=syntax.plain))
        declared = frozenset((*map(symbol, self.const), *self._subscripts, *fixed))
        parameters = syntax.default_parameters((*asked, *given), declared, self.moving)
        self.context = Context(given, parameters)

        n, growth = symbol("n"), Relation(symbol("n"), ">>", S.One)
        if (
            n_grows
            and n not in parameters
            and n not in self.unknowns
            and not {growth, growth.mirrored()} & set(given)
            and any(n in (p.symbols if isinstance(p, Relation) else p.free_symbols) for p in (*asked, *given))
        ):
            self.defaults = (growth,)
            self.context = self.context.assuming(growth)
        if given and prover.contradictory(self.context):
            raise _contradiction(given, self.defaults, parameters)
        return self.context

    def _own_symbol(self, theirs: Symbol) -> Symbol:
        """A caller's symbol is positive, as in text, unless it or an option says that it is real or whole."""
        ours = self.declarations.symbol(theirs.name)
        if theirs.is_real and theirs.name not in self.declarations.real | self.declarations.integer:
            self.declarations = expressions.redeclared(self.declarations, theirs)
            ours = self.declarations.symbol(theirs.name)
        self.originals[ours] = theirs
        return ours


def _names(given: Names) -> tuple[str, ...]:
    """The names in `"p,w"` or in a list, spelled as the parser spells them."""
    if isinstance(given, Symbol):
        return (given.name,)
    if isinstance(given, str):
        return tuple(dict.fromkeys(syntax.parse_name(part.strip()) for part in _COMMA.split(given) if part.strip()))
    if not isinstance(given, Iterable):
        raise InputError(f"{given} is not the name of a symbol")
    return tuple(dict.fromkeys(name for part in given for name in _names(part)))


def _contradiction(
    given: tuple[Relation, ...], defaults: tuple[Relation, ...], parameters: frozenset[Symbol]
) -> InputError:
    """Name a smallest set of assumptions that cannot all hold."""
    core = (*defaults, *given)
    for relation in core:
        rest = tuple(other for other in core if other != relation)
        if rest and prover.contradictory(Context(rest, parameters)):
            core = rest
    listed = ", ".join(map(syntax.plain, core))
    hint: str | None
    if set(defaults) & set(core):
        hint = "n >> 1 is assumed by default; --const n holds n fixed"
    elif any(relation.is_order and relation.symbols & parameters for relation in core):
        hint = "a parameter is held fixed; --var lets it move"
    else:
        hint = "symbols are positive unless declared with --real" if len(core) == 1 else None
    return InputError(f"the assumptions are contradictory: nothing satisfies {listed}", hint=hint)
