"""One line of a derivation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..algebra.export import to_sympy
from ..expr.definitions import Definition, unfold
from ..expr.nodes import Expr, Rel, Sym
from ..latex.printer import to_latex
from .decide import decide, decide_dropping
from .verdict import Decision, Verdict


@dataclass(frozen=True)
class Step:
    """`subject = value`. The claim is that `value` equals the `previous` line; without one it is a definition."""

    subject: Expr
    value: Expr
    why: str
    previous: Expr | None = None
    definitions: tuple[Definition, ...] = ()
    # Terms that do not depend on this index were left out.
    dropping: Sym | None = None

    @cached_property
    def decision(self) -> Decision:
        if self.previous is None:
            return Decision(Verdict.DEFINITION, "it names something")
        before, after = (unfold(side, self.definitions) for side in (self.previous, self.value))
        return decide(before, after) if self.dropping is None else decide_dropping(before, after, self.dropping)

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict

    @property
    def relation(self) -> str:
        return "=" if self.dropping is None else r"\doteq"

    @property
    def latex(self) -> str:
        return f"{to_latex(self.subject)} {self.relation} {to_latex(self.value)}"

    def to_sympy(self) -> Any:
        return to_sympy(Rel("=", self.subject, self.value))

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"


class WrongStep(Exception):
    def __init__(self, step: Step) -> None:
        example = step.decision.counterexample
        super().__init__(
            f"the step ${step.latex}$ is wrong: {step.decision.reason}" + (f"; {example}" if example else "")
        )
        self.step = step
