"""What can be said of a claim."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from ..expr.shapes import ShapeError


class Verdict(StrEnum):
    PROVED = "proved"
    CONFIRMED = "confirmed"
    REFUTED = "refuted"
    DEFINITION = "definition"
    UNCHECKED = "unchecked"

    @property
    def holds(self) -> bool:
        return self in {Verdict.PROVED, Verdict.CONFIRMED}


@dataclass(frozen=True)
class Counterexample:
    """`values` maps symbols, in LaTeX, to numbers or nested lists of them, all as text."""

    values: dict[str, str]
    left: str
    right: str
    # The definitions that give the other symbols their values.
    using: str = ""
    names: tuple[str, str] = field(default=("the left side is", "the right side is"), repr=False)

    def __str__(self) -> str:
        sides = f"{self.names[0]} {self.left} and {self.names[1]} {self.right}"
        listed = ", ".join(f"${name}$ = {value}" for name, value in self.values.items())
        return ", ".join(filter(None, [listed and f"at {listed}", self.using and f"with {self.using}", sides]))


@dataclass(frozen=True)
class Decision:
    """In a reason, as in every message, mathematics stands between dollar signs."""

    verdict: Verdict
    reason: str
    counterexample: Counterexample | None = None
    mismatch: ShapeError | None = None
    # The largest relative difference that the cross-check saw.
    residual: float | None = None
    # What the verdict rests on: traits of symbols, premises, definitions and conventions.
    assumptions: tuple[str, ...] = ()

    def saying(self, reason: str) -> "Decision":
        return replace(self, reason=reason)

    def assuming(self, *assumptions: str) -> "Decision":
        return replace(self, assumptions=tuple(dict.fromkeys((*self.assumptions, *assumptions))))


def unchecked(reason: str) -> Decision:
    return Decision(Verdict.UNCHECKED, reason)


def definition(reason: str = "it names something") -> Decision:
    return Decision(Verdict.DEFINITION, reason)


def weakest(decisions: Iterable[Decision]) -> Decision:
    order = (Verdict.REFUTED, Verdict.UNCHECKED, Verdict.DEFINITION, Verdict.CONFIRMED, Verdict.PROVED)
    return min(decisions, key=lambda decision: order.index(decision.verdict))
