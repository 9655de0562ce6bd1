"""An equation that follows from an earlier one: a multiple of it, or its solution."""

from dataclasses import dataclass, replace
from fractions import Fraction

from ..expr.definitions import Definition, unfold
from ..expr.nodes import ZERO, Expr, Sym, as_expr
from ..expr.walk import mentions
from ..latex.printer import to_latex
from ..numeric.compare import constant_ratio
from ..proof.verdict import Decision, Verdict, unchecked
from .chain import ChainInContext
from .comparison import Comparison
from .edits import STRONG, edits
from .facts import variables
from .ledger import Ledger
from .lexicon import CUES
from .repair import working_edits, written_out

_REMEMBERED = 3
_CONSTANTS = {Sym("e"), Sym(r"\pi")}


@dataclass(frozen=True, eq=False)
class Equation:
    context: ChainInContext
    left: Expr
    right: Expr
    line: int
    # It was itself shown to follow from one before it, so these rows are a derivation and not a system.
    is_derived: bool = False
    is_wrong: bool = False

    @property
    def sides(self) -> set[Expr]:
        return {self.left, self.right}


class Equations:
    """Remembers the last equations of a section that are not identities."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.earlier: list[Equation] = []
        self.all: list[Equation] = []

    def follow(self, context: ChainInContext, link: int, *, is_definition: bool) -> tuple[Equation, Decision] | None:
        """The earlier equation that this one was judged against, and the verdict."""
        comparison = context.comparison(link)
        if comparison is None or not variables(comparison.left, comparison.right):
            return None
        line = self.ledger.source.line_of(context.chain.span.start)
        equation = Equation(context, comparison.left, comparison.right, line)
        self.earlier = [e for e in self.earlier[-_REMEMBERED:] if e.context.scope.section == context.scope.section]
        cited = [e for e in self.all if context.scope.is_cited(e.context.chain.span) and e not in self.earlier]
        related = [e for e in (*cited, *self.earlier) if not is_definition or mentions(_residual(e), equation.left)]
        if any(equation.sides == earlier.sides for earlier in self.earlier):
            return None
        found = next(((e, d) for e in reversed(related) if (d := _follows(e, equation))), None)
        if (
            found is None
            and related
            and (previous := related[-1]) in (*cited, *self.earlier[-1:])
            and (decision := self._slip(previous, equation, link))
        ):
            found = previous, decision
        if not is_definition:
            holds = found is not None and found[1].verdict.holds
            self.earlier.append(replace(equation, is_derived=holds, is_wrong=found is not None and not holds))
            self.all.append(self.earlier[-1])
        return found

    def _slip(self, previous: Equation, equation: Equation, link: int) -> Decision | None:
        """An error, if the equation is presented as the next step and one edit would make it that."""
        context = equation.context
        is_next_row = previous.context.passage is context.passage and previous.is_derived
        says_so = context.chain.lead == "⇒" or (
            bool(CUES["consequence"].search(context.lead_in)) and not context.is_supposed
        )
        says_so |= (
            isinstance(equation.left, Sym)
            and bool(CUES["solving"].search(context.lead_in))
            and len(variables(*equation.sides)) > 2
        )
        says_so &= not CUES["another"].search(context.lead_in)
        is_adjacent = previous.context.passage is context.passage or equation.line - previous.line <= 6
        is_adjacent |= context.scope.is_cited(previous.context.chain.span)
        is_alike = variables(*previous.sides) - _CONSTANTS == variables(*equation.sides) - _CONSTANTS
        members = context.chain.members[link : link + 2]
        if (
            previous.is_wrong
            or not (is_alike and is_adjacent and (is_next_row or says_so))
            or any(m.guessed for m in members)
        ):
            return None
        for member, side, other in ((1, equation.right, equation.left), (0, equation.left, equation.right)):

            def edited(expr: Expr, member: int = member) -> Equation:
                return replace(equation, right=expr) if member else replace(equation, left=expr)

            def works(expr: Expr) -> bool:
                is_copy = edited(expr).sides == previous.sides
                return not is_copy and _follows(previous, edited(expr)) is not None

            for edit in working_edits(side, edits(side, other, STRONG), works):
                multiple = _multiple(previous, edited(edit.applied_to(side)))
                wrong = multiple and replace(multiple[1], left=equation.left - equation.right)
                wrong = wrong or _solution(previous, equation)
                if wrong is None or wrong.refutation.verdict is not Verdict.REFUTED:
                    continue
                if wrong.is_rounded_early:
                    return unchecked("it follows only if its numbers were rounded early")
                if excuse := next(wrong.excuses(), None):
                    return unchecked(f"it follows from line {previous.line} if {excuse[0]}")
                repair = written_out(edit, context, link + member, works)
                reason = f"this equation does not follow from the one at line {previous.line}"
                decision = replace(wrong.refutation, reason=reason)
                self.ledger.accuse(
                    context.passage, members[member].span, "wrong-equation", decision, repair, "with it, it does"
                )
                return decision
        return None


def _follows(previous: Equation, equation: Equation) -> Decision | None:
    if multiple := _multiple(previous, equation):
        factor, comparison = multiple
        how = "rearranged" if abs(factor) == 1 else f"times ${to_latex(as_expr(factor))}$"
    elif comparison := _solution(previous, equation):  # type: ignore[assignment]
        how = f"solved for ${to_latex(equation.left)}$"
    else:
        return None
    decision = comparison.confirmation
    if decision is None or not decision.verdict.holds:
        return None
    return replace(decision, reason=f"the equation of line {previous.line}, {how}: {decision.reason}")


def _residual(equation: Equation) -> Expr:
    return equation.left if equation.right == ZERO else equation.left - equation.right


def _multiple(previous: Equation, equation: Equation) -> tuple[Fraction, Comparison] | None:
    """The claim that, with everything moved to the left, this equation is a number times the previous one."""
    residuals = Comparison(_residual(equation), _residual(previous), equation.context.scope, attempts=24)
    for view in (view for view in residuals.views if not any(view.unmatched)):
        reading = next(view.readings.usual(), None)
        ratio = reading and constant_ratio(*reading.sides)
        if ratio and (factor := Fraction(ratio).limit_denominator(64)):
            return factor, replace(residuals, right=as_expr(factor) * residuals.right)
    return None


def _solution(previous: Equation, equation: Equation) -> Comparison | None:
    """The claim that x = …, put into the previous equation, makes that an identity."""
    unknown = equation.left
    if not isinstance(unknown, Sym) or mentions(equation.right, unknown) or not mentions(_residual(previous), unknown):
        return None
    if not variables(equation.right) - _CONSTANTS <= variables(_residual(previous)):
        return None
    solved = [Definition(unknown, equation.right)]
    return Comparison(
        unfold(previous.left, solved), unfold(previous.right, solved), previous.context.scope, attempts=12
    )
