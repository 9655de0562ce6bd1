"""A derivation states a model and applies operations. Every step is judged as it is made."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from ..algebra import rewrite
from ..expr.build import product, total
from ..expr.definitions import Definition, head_of, unfold
from ..expr.nodes import ZERO, Call, Derivative, Expr, Rel, Sym
from ..expr.walk import mentions, transform
from .formula import Formula
from .step import Step, WrongStep
from .verdict import Verdict

Name = Sym | Call


@dataclass(frozen=True)
class Derivation:
    """Each operation returns a longer copy, so one derivation can be continued in several ways.

    The line being worked on is `subject = value`. Terms are ordered by their power of `variable`.
    """

    title: str
    variable: Sym | None = None
    name: str = ""
    assumptions: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    results: Mapping[str, Formula] = field(default_factory=dict)
    definitions: tuple[Definition, ...] = ()
    subject: Expr = ZERO
    value: Expr = ZERO

    @property
    def holds(self) -> bool:
        return all(step.verdict.holds or step.verdict is Verdict.DEFINITION for step in self.steps)

    def _repr_latex_(self) -> str:
        rows = (rf"& {step.latex} && \text{{{step.verdict}}}" for step in self.steps)
        return r"$$\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}$$"

    # The model

    def assume(self, *sentences: str) -> Derivation:
        """Say in words what the traits of the symbols and the definitions stand for."""
        return replace(self, assumptions=(*self.assumptions, *sentences))

    def define(self, name: Name, value: Expr, *, why: str) -> Derivation:
        """Name a formula, and make it the line being worked on."""
        named = replace(self, steps=(*self.steps, Step(name, value, why)), subject=name, value=value)
        return named._binding(name, value)

    def given(self, name: Name, value: Expr, *, why: str) -> Derivation:
        """Name a formula, and carry on with the same line."""
        return replace(self.define(name, value, why=why), subject=self.subject, value=self.value)

    def consider(self, expr: Expr) -> Derivation:
        return replace(self, subject=expr, value=expr)

    def forget(self, name: Name) -> Derivation:
        """From here on, use only the traits of `name` and not its definition."""
        return replace(self, definitions=tuple(d for d in self.definitions if d.name != name))

    def _binding(self, name: Name, value: Expr) -> Derivation:
        return replace(self, definitions=(*self.forget(name).definitions, Definition(name, value)))

    # Steps

    def restate(self, value: Expr, *, why: str, dropping: Sym | None = None) -> Derivation:
        """Continue with a formula that is claimed to be equal. Raises `WrongStep` if it is not."""
        step = Step(self.subject, value, why, self.value, self.definitions, dropping)
        if step.verdict is Verdict.REFUTED:
            raise WrongStep(step)
        longer = replace(self, steps=(*self.steps, step), value=value)
        is_defined = any(definition.name == self.subject for definition in self.definitions)
        return longer._binding(self.subject, value) if is_defined and isinstance(self.subject, Name) else longer

    def apply(self, *operations: Callable[[Expr], Expr], why: str) -> Derivation:
        """One step that is made of the operations, in order."""
        value = self.value
        for operation in operations:
            value = operation(value)
        return self.restate(value, why=why)

    def unfolded(self, expr: Expr, *names: Name) -> Expr:
        families = {head_of(name).family for name in names}
        return unfold(expr, [definition for definition in self.definitions if definition.head.family in families])

    def unfold(self, *names: Name, why: str) -> Derivation:
        return self.restate(self.unfolded(self.value, *names), why=why)

    def unfold_and_expand(self, *names: Name, why: str) -> Derivation:
        return self.restate(rewrite.expand(self.unfolded(self.value, *names), self.variable), why=why)

    def assuming(self, name: Name, value: Expr, *, why: str) -> Derivation:
        """Specialise the model, and put the value in."""
        special = self.given(name, value, why=why)
        return special.restate(self.simplified(special.unfolded(self.value, name)), why="Put this in.")

    def replacing(self, old: Expr, new: Expr, *, why: str) -> Derivation:
        return self.restate(self.simplified(transform(self.value, lambda node: new if node == old else node)), why=why)

    def simplified(self, expr: Expr) -> Expr:
        return rewrite.simplify(expr, self.variable)

    def expand(self, *, why: str) -> Derivation:
        return self.restate(rewrite.expand(self.value, self.variable), why=why)

    def expand_logs(self, *, why: str) -> Derivation:
        return self.apply(rewrite.expand_logs, self.simplified, why=why)

    def drop_terms_free_of(self, index: Sym, *, why: str) -> Derivation:
        kept = total(term for term in rewrite.signed_terms(self.value) if mentions(term, index))
        return self if kept == self.value else self.restate(kept, why=why, dropping=index)

    def differentiate(self, variable: Sym, *, why: str) -> Derivation:
        """Go on with the gradient of the line. Defined names stay names, by the chain rule."""
        slope = rewrite.differentiate(self.value, variable, self.definitions)
        started = replace(self, subject=Derivative(self.subject, variable), value=Derivative(self.value, variable))
        return started.restate(slope, why=why)

    def collect(self, *, quadratic: Sym | None = None, linear: Sym, constant: Sym, why: str) -> Derivation:
        """Write the line as xᵀWx + wᵀx + w₀ in the variable, and define the coefficients under these names."""
        x, longer = self.variable, self
        if x is None:
            raise ValueError("collecting terms needs a derivation with a variable")
        names = {"quadratic": quadratic, "linear": linear, "constant": constant}
        for (role, name), value in zip(names.items(), rewrite.taylor_coefficients(self.value, x), strict=True):
            if name is not None:
                tidied = rewrite.combine_logs(value) if name is constant else rewrite.factor(value)
                longer = longer.given(name, tidied, why=f"The {role} coefficient.")
        terms = [product([x.T, quadratic, x])] if quadratic else []
        return longer.restate(total([*terms, linear.T * x, constant]), why=why)

    # Results

    def result(self, key: str, *names: Name) -> Derivation:
        """Keep the line as a result, or the value of the first name with the others put in."""
        formula = Formula(self.unfolded(names[0], *names), names[0]) if names else Formula(self.value, self.subject)
        return replace(self, results={**self.results, key: formula})

    def result_is_zero(self, key: str) -> Derivation:
        """Keep as a result the equation that the line vanishes."""
        return replace(self, results={**self.results, key: Formula(Rel("=", self.value, ZERO))})
