"""Facts with their reach, and those that are in force at a place in the notes."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from ..expr.definitions import Definition, head_of
from ..expr.nodes import Call, Expr, Span, Sym
from ..expr.walk import walk
from ..reading.declared import kin
from .prose import Description
from .source import Source

_NO_VARIABLES = {Sym("I")}
MAX_DEFINITIONS = 30
# The place of what a course declares outside its notes.
EVERYWHERE = Span(-1, -1)


@dataclass(frozen=True)
class Declaration:
    symbol: Sym
    description: Description


@dataclass(frozen=True)
class Retraction:
    """Σ_i ≠ Σ_j, or an update a = a + y: what was known of the name no longer holds."""

    name: Sym | Call


@dataclass(frozen=True)
class Condition:
    """A relation that may be relied on, though samples cannot be made to meet it."""

    sides: tuple[Expr, ...]
    sign: str = field(default="", compare=False)

    @cached_property
    def symbols(self) -> frozenset[Sym]:
        return variables(*self.sides)


@dataclass(frozen=True)
class Distributed:
    symbol: Sym
    law: Call


def variables(*exprs: Expr) -> frozenset[Sym]:
    """The symbols of some parsed formulas, less their indices."""
    symbols = [node for node in walk(*exprs) if isinstance(node, Sym)]
    subscripts = {id(node) for symbol in symbols for node in walk(symbol)[1:]}
    return frozenset(kin(symbol) for symbol in symbols if id(symbol) not in subscripts) - _NO_VARIABLES


Statement = Declaration | Definition | Retraction | Condition | Distributed


@dataclass(eq=False)
class Fact:
    """It is stated at `span`, holds from `start`, which a where-clause moves back, and goes stale at `end`."""

    statement: Statement
    span: Span
    line: int
    start: int
    end: int
    # A definition whose own chain has an error, or that only follows its use, must not accuse.
    is_trusted: bool = True
    # The notes do not spell it out: it is a standard density, moment or function.
    is_standard: bool = False

    @property
    def place(self) -> str:
        return "the course's notation" if self.span == EVERYWHERE else f"line {self.line}"


class Facts:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._headings = [heading.position for heading in source.headings]
        self._by_name: dict[str, list[Fact]] = defaultdict(list)
        self.everything: list[Fact] = []
        # The conditions that judging has removed, and the places of those that were relied on.
        # Trust counts only within a section, so these are all that ties one section to another.
        self.settled: list[tuple[Span, tuple[Expr, ...]]] = []
        self.consulted: set[Span] = set()

    def add(self, fact: Fact) -> None:
        match fact.statement:
            case Declaration(symbol):
                names = {symbol.name}
            case Distributed(symbol):
                names = {symbol.name.upper(), symbol.name.lower()}
            case Definition(name) | Retraction(name):
                names = {head_of(name).name}
            case Condition() as condition:
                names = {symbol.name for symbol in condition.symbols}
        self.everything.append(fact)
        for name_text in names:
            self._by_name[name_text].append(fact)

    def about(self, name: str) -> list[Fact]:
        return self._by_name.get(name, [])

    def definitions_before(self, position: int) -> list[Fact]:
        """Of any name, the latest first."""
        return [f for f in reversed(self.everything) if isinstance(f.statement, Definition) and f.span.end <= position][
            :MAX_DEFINITIONS
        ]

    def section(self, position: int) -> int:
        return bisect_right(self._headings, position)

    def case_end(self, position: int, *, is_supposed: bool) -> int:
        """Where a fact goes stale: when its case ends, or for a supposition, its section."""
        headings, section = self.source.headings, self.section(position)
        level = headings[section - 1].level if section else 0
        if not is_supposed and not (section and headings[section - 1].opens_case):
            return len(self.source.text) + 1
        ends = (h.position for h in headings[section:] if h.level <= level or h.opens_case or not level)
        return next(ends, len(self.source.text) + 1)

    def settle(self, span: Span, sides: tuple[Expr, ...]) -> None:
        """A link that has been judged is no longer a condition that others might rely on."""
        for name in {symbol.name for symbol in variables(*sides)}:
            kept = [fact for fact in self.about(name) if fact.span != span or fact.statement != Condition(sides)]
            self.settled += [(span, sides)] * (len(kept) < len(self.about(name)))
            self._by_name[name] = kept

    def distrust(self, span: Span, names: set[str]) -> None:
        for fact in (fact for name in names for fact in self.about(name) if fact.span == span):
            fact.is_trusted = False
