"""A source with every formula split into chains."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ..expr.definitions import head_of
from ..expr.nodes import Call, Derivative, Expr, Sym
from ..expr.walk import walk
from ..latex.chains import Chain, read_chains
from ..latex.tokens import Unreadable
from ..latex.vocabulary import EXPECTATION
from ..reading.calls import function_key, is_surely_function
from ..reading.declared import kin
from .lexicon import CUES
from .source import Formula, Source


@dataclass(frozen=True)
class Passage:
    """One formula of the notes. It has either chains or a `problem`."""

    formula: Formula
    chains: list[Chain]
    problem: Unreadable | None = None

    @property
    def exprs(self) -> list[Expr]:
        return [member.expr for chain in self.chains for member in chain.members if member.expr is not None]


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.passages = [self._passage(formula) for formula in source.formulas]
        self._join_continuations()
        calls = (node for passage in self.passages for node in walk(*passage.exprs) if isinstance(node, Call))
        # The letters that are surely functions somewhere.
        self.functions = {function_key(call.head) for call in calls if is_surely_function(call)}
        self.operators = self._operators()

    def passage_at(self, position: int) -> Passage | None:
        return next((passage for passage in self.passages if passage.formula.outer.start == position), None)

    @cached_property
    def uses(self) -> Counter[Sym]:
        """How often each symbol, or one of its family, stands in the notes."""
        nodes = walk(*(expr for passage in self.passages for expr in passage.exprs))
        return Counter(kin(node) for node in nodes if isinstance(node, Sym))

    def _operators(self) -> dict[str, str]:
        """The plain letters that stand for an expectation or a variance in these notes."""
        prose = self.source.prose
        if CUES["energy"].search(prose) and not CUES["expectation"].search(prose):
            return {}
        nodes = walk(*(expr for passage in self.passages for expr in passage.exprs))
        slopes = [node.body for node in nodes if isinstance(node, Derivative)]
        if any(isinstance(body, Sym | Call) and head_of(body).name == "E" for body in slopes):
            return {}
        has_means = not self.functions.isdisjoint({"E", EXPECTATION}) or "方差" in prose
        return {"E": EXPECTATION} | ({"D": "Var", "V": "Var"} if has_means and CUES["variance"].search(prose) else {})

    def _passage(self, formula: Formula) -> Passage:
        try:
            return Passage(
                formula, read_chains(self.source.math, formula.span, self.source.macros_at(formula.span.start))
            )
        except Unreadable as problem:
            return Passage(formula, [], problem)
        except RecursionError:
            return Passage(formula, [], Unreadable("the formula is nested too deeply", formula.span))

    def _join_continuations(self) -> None:
        """A display that opens with "=" carries on the chain of the display just above it."""
        last: Passage | None = None
        end = 0
        for passage in self.passages:
            first = passage.chains[0] if passage.chains else None
            is_adjacent = not self.source.prose[end : passage.formula.outer.start].strip()
            end = passage.formula.outer.end
            carries_on = first and first.relations and not first.members[0].items and not passage.formula.is_ignored
            if first and carries_on and last and last.chains and is_adjacent:
                last.chains[-1].members += first.members[1:]
                last.chains[-1].relations += first.relations
                del passage.chains[0]
            if passage.chains or passage.problem:
                last = passage
