"""One chain in its context: what each of its links claims, and whether it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from ..expr.definitions import head_of, is_position, is_probability
from ..expr.nodes import Call, Const, Expr, Neg, Pow, Sym
from ..expr.walk import children, is_func, rational, walk
from ..latex.chains import Chain, parse
from .comparison import Comparison
from .document import Document, Passage
from .facts import variables
from .lexicon import CUES, WORDS
from .members import members_of, settle
from .rounding import printed_numbers
from .scope import Scope
from .senses import senses, variables_in
from .source import FORMULA
from .statements import is_name

EQUALITIES = {"=", "≈"}
_DISCRIMINANT_LETTERS = {"g", "G", "d", "h", r"\delta"}


class Claim(Enum):
    NAMING = auto()
    """A bare name on one side."""
    DEMAND = auto()
    """An equation to be met: it ends in a constant, or the prose supposes it."""
    LONE = auto()
    """A single equation, which may be an identity or a condition."""
    STEP = auto()
    """Two compound members inside a chain."""


@dataclass
class ChainInContext:
    document: Document
    passage: Passage
    chain: Chain
    scope: Scope
    has_premises: bool = False
    _edited: dict[tuple[int, Expr, Expr], Comparison] = field(default_factory=dict)
    _comparisons: dict[int, Comparison] = field(default_factory=dict)

    @cached_property
    def members(self) -> list[Expr | None]:
        return members_of(self.chain, self.document, self.scope)

    def read(self, latex: str) -> Expr:
        return self.settled(parse(latex, macros=self.document.source.macros_at(self.chain.span.start)))

    def settled(self, expr: Expr) -> Expr:
        """A tree parsed afresh, read as a member of this chain."""
        others = [member.expr for member in self.chain.members if member.expr is not None]
        return settle([expr, *others], self.document, self.scope)[0]

    @cached_property
    def lead_in(self) -> str:
        return self.document.source.lead_in(self.passage.formula) + " " + self.chain.lead

    @cached_property
    def is_supposed(self) -> bool:
        """Whether the prose, since its last "then", asks for the equation and does not assert it."""
        clause = CUES["conclusion"].split(self.lead_in)[-1]
        earlier, _, last = clause.rpartition(FORMULA)
        is_listed = (
            bool(earlier) and bool(WORDS["conjunction"].fullmatch(last.strip())) and not self.passage.formula.is_display
        )
        return bool(CUES["condition"].search(clause if is_listed else CUES["premise"].sub("", earlier) + last))

    @cached_property
    def class_index(self) -> Sym | None:
        """The i of a discriminant g_i(x)."""
        name = self.members[0]
        if not isinstance(name, Sym | Call) or (isinstance(name, Call) and is_probability(name)):
            return None
        indices = [p for p in head_of(name).positions if isinstance(p, Sym) and (is_position(p) or p.name == "c")]
        is_usual = isinstance(name, Call) and name.head.name in _DISCRIMINANT_LETTERS
        has_prior = any(isinstance(n, Call) and is_probability(n) for n in walk(*filter(None, self.members)))
        is_about_classes = CUES["classes"].search(self.document.source.around(self.passage.formula, 400))
        return indices[0] if len(indices) == 1 and (is_about_classes or (is_usual and has_prior)) else None

    @cached_property
    def _variable(self) -> list[Sym]:
        """What the chain is a function of: the prose may say, or the arguments of the first member."""
        prose, start = self.document.source.prose, self.passage.formula.outer.start
        for match in CUES["function_of"].finditer(prose, max(start - len(self.lead_in) - 4, 0), start):
            named = self.document.passage_at(match.end())
            if named and named is not self.passage and (found := [e for e in named.exprs if isinstance(e, Sym)]):
                return found
        first = self.members[0]
        while is_func(first, "ln", "log") or isinstance(first, Neg):
            first = children(first)[0]
        if not isinstance(first, Call):
            return []
        cut = next((n + 1 for n, separator in enumerate(first.separators) if separator != ","), len(first.args))
        return [symbol for argument in first.args[:cut] for symbol in variables_in(argument)]

    def comparison(self, link: int) -> Comparison | None:
        """None unless the link is an equality between two readable members."""
        if not 0 <= link < len(self.chain.relations) or (sign := self.chain.relations[link].text) not in {
            *EQUALITIES,
            "∝",
        }:
            return None
        left, right = self.members[link : link + 2]
        if left is None or right is None or (link == len(self.members) - 2 and self.chain.listed_after):
            return None
        if link not in self._comparisons:
            is_step = self.claim(link) is Claim.STEP
            plain = Comparison(left, right, self.scope, sign == "≈", self.class_index, self.has_premises, is_step)
            is_loose = bool(CUES["up_to_constant"].search(self.lead_in))
            needs_variable = is_loose or sign == "∝" or Const("const") in walk(left, right)
            named = self._variable if needs_variable else []
            options = [replace(plain, sense=sense) for sense in senses(left, sign, right, named, is_loose=is_loose)]
            holding = (option for option in options if len(options) > 1 and option.confirmation)
            self._comparisons[link] = next(holding, options[0] if options else plain)
        return self._comparisons[link]

    def with_member(self, link: int, member: int, expr: Expr, attempts: int) -> Comparison | None:
        comparison = self.comparison(link)
        if comparison is None:
            return None
        left, right = (expr, comparison.right) if member == link else (comparison.left, expr)
        return self._edited.setdefault(
            (link, left, right), replace(comparison, left=left, right=right, attempts=attempts)
        )

    def shown(self, link: int) -> Sequence[Expr | None]:
        """The sides of a link for a reader: typed where that is possible, else as parsed."""
        comparison = self.comparison(link)
        reading = comparison and next(comparison.as_written.readings.usual(), None)
        return reading.sides if reading else self.members[link : link + 2]

    def distrust(self) -> None:
        """The chain has an error, so what it defines must not accuse others."""
        names = {node.name for node in walk(*filter(None, self.members)) if isinstance(node, Sym)}
        self.scope.facts.distrust(self.chain.span, names)

    def defines_name(self, link: int) -> bool:
        """False for g_i(x) = g_j(x), which sets two defined things equal."""
        left, right = self.members[link : link + 2]
        is_boundary = isinstance(left, Call) and isinstance(right, Call) and variables(left) == variables(right)
        return _is_name_or_square(left) and not is_boundary

    def claim(self, link: int) -> Claim:
        left, right = self.members[link : link + 2]
        if _is_name_or_square(left) or _is_name_or_square(right):
            return Claim.NAMING
        is_last = link == len(self.members) - 2
        ends_in_constant = any(_is_constant(side) for side in ((left, right) if link == 0 else (right,)))
        if is_last and (ends_in_constant or (self.is_supposed and link == 0)):
            return Claim.DEMAND
        return Claim.LONE if len(self.members) == 2 else Claim.STEP


def _is_name_or_square(expr: Expr | None) -> bool:
    """σ² and r² are names too."""
    return is_name(expr) or (isinstance(expr, Pow) and isinstance(expr.base, Sym) and rational(expr.exponent) == 2)


def _is_constant(expr: Expr | None) -> bool:
    return expr is not None and (printed_numbers(expr) is not None or not variables(expr))
