"""How a link stands before any rule has looked at it."""

from dataclasses import dataclass

from ...proof.verdict import Decision, unchecked
from ..model.view import View


@dataclass(frozen=True)
class Standing:
    """An excused link does not hold as it is, but does under an assumption that an author may leave unsaid."""

    decision: Decision
    view: View | None = None
    is_excused: bool = False

    @property
    def holds(self) -> bool:
        return self.decision.verdict.holds

    @property
    def is_settled(self) -> bool:
        return self.holds or self.is_excused


def excused(proviso: str, view: View | None = None) -> Standing:
    return Standing(unchecked(f"holds if {proviso}"), view, is_excused=True)
