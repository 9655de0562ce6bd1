"""A source with every formula split into chains."""

from dataclasses import dataclass

from ..expr.nodes import Call, Expr
from ..expr.walk import walk
from ..latex.chains import Chain, read_chains
from ..latex.tokens import Unreadable
from ..reading.calls import is_surely_function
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
        self.functions = {call.head.name for call in calls if is_surely_function(call)}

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
