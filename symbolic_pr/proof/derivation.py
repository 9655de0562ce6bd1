"""A derivation states a model and applies operations. Every step is judged as it is made."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from ..algebra import rewrite
from ..algebra.solve import solution
from ..errors import Unsupported
from ..expr.build import ln, product, total
from ..expr.definitions import Definition, unfold
from ..expr.nodes import ONE, ZERO, Call, Derivative, Expr, Rel, Sym
from ..expr.walk import map_children, mentions, substitute, transform
from .decide import decide, decide_dropping
from .figure import Figure
from .formula import Formula
from .inequality import decide_at_most, decide_logarithms, decide_multiple, excess
from .step import Step, WrongStep
from .verdict import Decision, Verdict
from .words import say

Name = Sym | Call
Operation = Callable[[Expr], Expr]
_COEFFICIENTS = (
    say("The quadratic coefficient.", "二次项系数。"),
    say("The linear coefficient.", "一次项系数。"),
    say("The constant term.", "常数项。"),
)
_JUDGING_AT_ONCE = ContextVar("judging_at_once", default=True)


@contextmanager
def judging_on_demand() -> Iterator[None]:
    """Steps made within are judged when their verdict is asked for, so using a result does not prove it again."""
    token = _JUDGING_AT_ONCE.set(False)
    try:
        yield
    finally:
        _JUDGING_AT_ONCE.reset(token)


@dataclass(frozen=True)
class Derivation:
    """Each operation returns a longer copy, so one derivation can be continued in several ways.

    The line being worked on says that `subject` stands in `relation` to `value`, or it is a rule: then `value`
    is a relation itself. Terms are ordered by their power of `variable`.
    """

    title: str
    variable: Sym | None = None
    name: str = ""
    assumptions: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    results: Mapping[str, Formula] = field(default_factory=dict)
    figures: tuple[Callable[[Derivation], Figure], ...] = ()
    definitions: tuple[Definition, ...] = ()
    subject: Expr | None = None
    relation: str = "="
    value: Expr = ZERO

    @property
    def holds(self) -> bool:
        return all(step.verdict.holds or step.verdict is Verdict.DEFINITION for step in self.steps)

    def _repr_latex_(self) -> str:
        rows = (rf"& {step.continued_latex} && \text{{{step.verdict}}}" for step in self.steps)
        return r"$$\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}$$"

    # The model

    def assume(self, *sentences: str, having: Mapping[Any, Expr] | None = None) -> Derivation:
        """State assumptions in words. `having` enforces one that no trait can, such as P₂ = 1 - P₁."""
        longer = replace(self, assumptions=(*self.assumptions, *sentences))
        for name, value in (having or {}).items():
            longer = longer._binding(name, value)
        return longer

    def define(self, name: Name, value: Expr, *, why: str) -> Derivation:
        """Name a formula, and make it the line being worked on."""
        return replace(self.given(name, value, why=why), subject=name, relation="=", value=value)

    def given(self, name: Name, value: Expr, *, why: str) -> Derivation:
        """Name a formula, and carry on with the same line."""
        return self._with(Step(name, "=", value, why))._binding(name, value)

    def consider(self, expr: Expr) -> Derivation:
        return replace(self, subject=expr, relation="=", value=expr)

    def resume(self, name: Name) -> Derivation:
        """Go back to the latest form of a defined name."""
        return replace(self.consider(name), value=self._value_of(name))

    def forget(self, *names: Name) -> Derivation:
        """From here on, use only the traits of the names and not their definitions."""
        return replace(self, definitions=tuple(d for d in self.definitions if d.name not in names))

    def _value_of(self, name: Name) -> Expr:
        values = (definition.applied_to(name) for definition in reversed(self.definitions))
        return next(filter(None, values), name)

    def _binding(self, name: Name, value: Expr) -> Derivation:
        return replace(self, definitions=(*self.forget(name).definitions, Definition(name, value)))

    def _with(self, step: Step) -> Derivation:
        if _JUDGING_AT_ONCE.get() and step.verdict is Verdict.REFUTED:
            raise WrongStep(step, len(self.steps) + 1)
        return replace(self, steps=(*self.steps, step))

    def _meaning(self, expr: Expr) -> Expr:
        return unfold(expr, self.definitions)

    def _advance(self, link: str, value: Expr, why: str, judge: Callable[[Expr, Expr], Decision]) -> Derivation:
        """Carry the line on. `judge` sees the old and the new value with all definitions put in."""
        relation = link if self.relation == "=" or self.subject is None else self.relation
        if {link, self.relation} == {"≤", "≥"}:
            raise Unsupported("a chain cannot hold both ≤ and ≥")
        is_below = bool(self.steps) and (self.steps[-1].subject, self.steps[-1].value) == (self.subject, self.value)

        def judged(new: Expr) -> Decision:
            return judge(self._meaning(self.value), self._meaning(new))

        longer = self._with(
            Step(self.subject, relation, value, why, judged, link if is_below or link in "⇔⇒" else None)
        )
        longer = replace(longer, value=value, relation=relation if relation in "≤≥" else "=")
        is_defined = any(definition.name == self.subject for definition in self.definitions)
        if is_defined and isinstance(self.subject, Name) and relation in "=≐" and not mentions(value, self.subject):
            return longer._binding(self.subject, value)
        return longer

    # Equalities

    def restate(self, value: Expr, *, why: str) -> Derivation:
        """Continue with a formula that is claimed to be equal. Raises `WrongStep` if it is not."""
        return self._advance("=", value, why, decide)

    def apply(self, *operations: Operation, why: str) -> Derivation:
        """One step that is made of the operations, in order."""
        return self.restate(_applied(self.value, operations), why=why)

    def unfolded(self, expr: Expr, *names: Name) -> Expr:
        return unfold(expr, [d for d in self.definitions if any(d.applied_to(name) is not None for name in names)])

    def unfold(self, *names: Name, then: tuple[Operation, ...] = (), why: str) -> Derivation:
        """Put in the definitions of the names, and then apply some operations."""
        return self.restate(_applied(self.unfolded(self.value, *names), then), why=why)

    def assuming(self, name: Name, value: Expr, *, why: str) -> Derivation:
        """Specialise the model, and put the value in."""
        return self.given(name, value, why=why).unfold(name, then=(self.simplified,), why=say("Put this in.", "代入。"))

    def replacing(self, old: Expr, new: Expr, *, why: str) -> Derivation:
        return self.restate(self.simplified(transform(self.value, lambda node: new if node == old else node)), why=why)

    def simplified(self, expr: Expr) -> Expr:
        return rewrite.simplify(expr, self.variable)

    def expanded(self, expr: Expr) -> Expr:
        return rewrite.expand(expr, self.variable)

    def expand(self, *, why: str) -> Derivation:
        return self.apply(self.expanded, why=why)

    def expand_logs(self, *, why: str) -> Derivation:
        return self.apply(rewrite.expand_logs, self.simplified, why=why)

    def drop_terms_free_of(self, index: Sym, *, why: str) -> Derivation:
        kept = total(term for term in rewrite.signed_terms(self.value) if mentions(term, index))
        return self.dropping(index, kept, why=why) if kept != self.value else self

    def dropping(self, index: Sym, kept: Expr, *, why: str) -> Derivation:
        """Continue with a formula that is claimed to lack only terms that are free of the index."""
        return self._advance("≐", kept, why, lambda old, new: decide_dropping(old, new, index))

    def differentiate(self, variable: Sym, *, then: tuple[Operation, ...] = (), why: str) -> Derivation:
        """Go on with the gradient of the line. Defined names stay names, by the chain rule."""
        slope = _applied(rewrite.differentiate(self.value, variable, self.definitions), then)
        subject = Derivative(self.subject or self.value, variable)
        return replace(self, subject=subject, value=Derivative(self.value, variable)).restate(slope, why=why)

    def collect(self, *, quadratic: Sym | None = None, linear: Sym, constant: Sym, why: str) -> Derivation:
        """Write the line as xᵀWx + wᵀx + w₀ in the variable, and define the coefficients under these names."""
        x, longer = self.variable, self
        if x is None:
            raise Unsupported("collecting terms needs a derivation with a variable")
        values = rewrite.taylor_coefficients(self.value, x)
        for name, value, role in zip((quadratic, linear, constant), values, _COEFFICIENTS, strict=True):
            if name is not None:
                tidied = rewrite.combine_logs(value) if name is constant else rewrite.factor(value)
                longer = longer.given(name, tidied, why=role)
        terms = [product([x.T, quadratic, x])] if quadratic else []
        return longer.restate(total([*terms, linear.T * x, constant]), why=why)

    # Inequalities

    def at_most(self, value: Expr, *, slack: Expr | None = None, why: str) -> Derivation:
        """Continue with an upper bound. It is proved if it exceeds the line by `slack`, a square or the like."""
        gap = slack and self._meaning(slack)
        return self._advance("≤", value, why, lambda old, new: decide_at_most(old, new, gap))

    def at_least(self, value: Expr, *, slack: Expr | None = None, why: str) -> Derivation:
        gap = slack and self._meaning(slack)
        return self._advance("≥", value, why, lambda old, new: decide_at_most(new, old, gap))

    # Rules and equations

    def rule(self, relation: Rel, *, why: str) -> Derivation:
        """State a decision rule or an equation, to be transformed."""
        return replace(self._with(Step(None, "", relation, why)), subject=None, relation="=", value=relation)

    def equivalently(self, relation: Rel, *, times: Expr = ONE, after: Expr = ONE, why: str) -> Derivation:
        """Continue with the rule rearranged and multiplied: by `times` from the left, by `after` from the right.

        A line that is no rule is taken to be set to zero.
        """
        start = self if isinstance(self.value, Rel) else replace(self, subject=None, value=Rel("=", self.value, ZERO))

        def judge(old: Expr, new: Expr) -> Decision:
            assert isinstance(old, Rel) and isinstance(new, Rel)
            return decide_multiple(old, new, self._meaning(times), self._meaning(after))

        return start._advance("⇒" if relation.op == "=" else "⇔", relation, why, judge)

    def multiply(self, times: Expr, *, after: Expr = ONE, unfolding: tuple[Name, ...] = (), why: str) -> Derivation:
        """Multiply both sides of the rule, or of the line set to zero."""
        old = self.value if isinstance(self.value, Rel) else Rel("=", self.value, ZERO)
        tidy = self.expanded if old.op == "=" else self.simplified
        new = map_children(old, lambda side: tidy(self.unfolded(product([times, side, after]), *unfolding)))
        return self.equivalently(new, times=times, after=after, why=why)

    def take_logs(self, *, why: str) -> Derivation:
        def judge(old: Expr, new: Expr) -> Decision:
            assert isinstance(old, Rel) and isinstance(new, Rel)
            return decide_logarithms(old, new)

        return self._advance(
            "⇔", map_children(self.value, lambda s: self.simplified(rewrite.expand_logs(ln(s)))), why, judge
        )

    def solve(self, unknown: Name, *, named: Name | None = None, giving: Expr | None = None, why: str) -> Derivation:
        """Solve the equation, or the line set to zero, and define `named` as the solution.

        Only linear equations are solved. For others, or for a neater form, `giving` states the solution.
        """
        vanishing = excess(self.value) if isinstance(self.value, Rel) else self.value
        value, name, model = giving or solution(vanishing, unknown), named or unknown, self.forget(unknown)

        def judge(root: Expr) -> Decision:
            return decide(substitute(model._meaning(vanishing), {unknown: model._meaning(root)}), ZERO)

        return replace(self._with(Step(name, "=", value, why, judge))._binding(name, value), subject=name, value=value)

    # Theorems

    def cite(self, theorem: str, statement: Rel, *, tried_on: Mapping[Any, Expr] | None = None, why: str) -> Derivation:
        """Use a theorem from the literature. It is checked numerically, on an instance if need be, and not proved."""
        model = self.assume(having=tried_on)

        def judge(value: Expr) -> Decision:
            left, right = model._meaning(statement.left), model._meaning(value)
            decision = decide_at_most(left, right) if statement.op == "≤" else decide(left, right)
            is_upheld = decision.verdict.holds
            return (
                replace(decision, verdict=Verdict.CONFIRMED, reason="cited, and checked numerically")
                if is_upheld
                else decision
            )

        step = Step(statement.left, statement.op, statement.right, why, judge, theorem=theorem)
        return replace(self._with(step), subject=statement.left, relation=statement.op, value=statement.right)

    # Results

    def result(self, key: str, *names: Name, case: str = "") -> Derivation:
        """Keep the line as a result, or the value of the first name with the others put in."""
        formula = Formula(self.value, self.subject, self.relation, case)
        if names:
            formula = Formula(self.unfolded(names[0], *names), names[0], case=case)
        return replace(self, results={**self.results, key: formula})

    def result_is_zero(self, key: str) -> Derivation:
        """Keep as a result the equation that the line vanishes."""
        return replace(self, results={**self.results, key: Formula(Rel("=", self.value, ZERO))})

    def illustrate(self, draw: Callable[[Derivation], Figure]) -> Derivation:
        """`draw` gets the finished derivation, and is called only for a report that shows figures."""
        return replace(self, figures=(*self.figures, draw))


def _applied(value: Expr, operations: tuple[Operation, ...]) -> Expr:
    for operation in operations:
        value = operation(value)
    return value
