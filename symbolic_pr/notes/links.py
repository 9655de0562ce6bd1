"""The verdict of each link of a chain. A difference becomes an error only with evidence of a claim."""

from dataclasses import replace

from ..errors import Unsupported
from ..expr.definitions import Definition, is_probability
from ..expr.nodes import Call, Derivative, Expr, Matrix, Num, Reduce, Span, Sym
from ..expr.shapes import UNEQUAL_SHAPES
from ..expr.walk import walk
from ..latex.printer import to_latex
from ..proof.verdict import Decision, Verdict, unchecked
from ..reading.usage import written
from .blame import Blame, find_blame, fitting_edit
from .chain import ChainInContext, Claim
from .comparison import Comparison
from .excuses import excuses
from .facts import variables
from .ledger import Ledger
from .results import Severity
from .rounding import printed_numbers
from .statements import is_name

NAMES = Decision(Verdict.DEFINITION, "it names something")
STATES = Decision(Verdict.DEFINITION, "it states a condition")
_CLAIMING_SIGNS = {
    "<": "inequalities",
    ">": "inequalities",
    "≤": "inequalities",
    "≥": "inequalities",
    "∝": "proportions",
    "↔": "transform pairs",
}
_EXAMPLE_LINES = 6


class LinkJudge:
    def __init__(self, context: ChainInContext, ledger: Ledger) -> None:
        self.context, self.ledger = context, ledger
        self.blamed: set[int] = set()

    def judge(self, link: int) -> Decision:
        context = self.context
        comparison = context.comparison(link)
        if comparison is None:
            return self._without_comparison(link)
        claim = context.claim(link)
        is_new_name = (
            claim is Claim.NAMING
            and len(comparison.views) == 1
            and variables(comparison.left) != variables(comparison.right)
        )
        if not is_new_name and comparison.confirmation:
            return comparison.confirmation
        if link in self.blamed and claim is not Claim.NAMING:
            is_refuted = comparison.refutation.verdict is Verdict.REFUTED
            return (
                replace(comparison.refutation, reason="its left side is the formula that is wrong")
                if is_refuted
                else comparison.refutation
            )
        if claim is Claim.NAMING:
            return self._naming(link, comparison)
        decision = comparison.suspicion
        if decision.verdict is not Verdict.REFUTED:
            return STATES if claim is Claim.DEMAND and context.is_supposed else decision
        if not decision.mismatch and not self._is_worked_number(comparison) and claim is Claim.DEMAND:
            is_stated = context.is_supposed or len(comparison.views) == 1
            return STATES if is_stated else unchecked("it is not an identity, so it is taken as a condition")
        return self._difference(link, comparison, claim)

    def _without_comparison(self, link: int) -> Decision:
        context = self.context
        sign, (left, right) = context.chain.relations[link].text, context.members[link : link + 2]
        is_stipulated = sign in {":=", "←", "∈", "∼", "≻", "⪰"} or (is_name(left) and sign not in {"∝", "↔"})
        if (
            is_stipulated
            and (right is not None or sign != "=")
            and (sign not in _CLAIMING_SIGNS or isinstance(left, Sym))
        ):
            return NAMES if sign in {":=", "←"} else STATES
        if problem := next(filter(None, (m.problem for m in context.chain.members[link : link + 2])), None):
            return unchecked(str(problem))
        if sign in _CLAIMING_SIGNS:
            is_bound = context.is_supposed or (isinstance(right, Sym) and isinstance(left, Num))
            return STATES if is_bound else unchecked(f"{_CLAIMING_SIGNS[sign]} are not checked")
        return (
            STATES if sign == "≠" and is_name(right) else unchecked("only equations between two formulas are checked")
        )

    def _naming(self, link: int, comparison: Comparison) -> Decision:
        """A definition cannot be wrong, unless the shapes that the text declares do not fit in it."""
        member = link + is_name(comparison.left)
        sides = (comparison.left, comparison.right)
        if self._has_firm_mismatch(comparison) and not self._is_judged_elsewhere(member, link):
            if blame := fitting_edit(self.context, link, member):
                return self._accuse(link, comparison, blame)
            return unchecked(f"the shapes do not fit as declared: {comparison.suspicion.reason}")
        if (
            (
                all(any(isinstance(n, Call) and is_probability(n) for n in walk(side)) for side in sides)
                and not self.context.is_supposed
            )
            and isinstance(comparison.left, Call)
            and is_probability(comparison.left)
            and not is_name(comparison.right)
        ):
            return unchecked("the rules of probability are not checked")
        return NAMES if self.context.defines_name(link) or not is_name(comparison.left) else STATES

    def _is_judged_elsewhere(self, member: int, link: int) -> bool:
        other = link + 1 if member > link else link - 1
        return member in self.blamed or (
            self.context.comparison(other) is not None and self.context.claim(other) is Claim.STEP
        )

    def _has_firm_mismatch(self, comparison: Comparison) -> bool:
        """Whether the shapes cannot fit, in a way that does not rest on a guess about any array."""
        declared = self.context.scope.declared
        symbols = [node for node in walk(comparison.left, comparison.right) if isinstance(node, Sym)]
        if (
            sum(bool((shape := declared(s).shape) and declared(s).firm and not shape.is_scalar) for s in set(symbols))
            < 2
        ):
            return False
        readings = comparison.as_written.readings
        if any(not reading.far_fetched for reading in readings.usual()) or isinstance(readings.obstacle, Unsupported):
            return False
        mismatch = comparison.suspicion.mismatch
        return mismatch is not None and mismatch.template in {UNEQUAL_SHAPES, "{} cannot multiply {}"}

    def _is_worked_number(self, comparison: Comparison) -> bool:
        """Plain arithmetic, or arithmetic on values that the same example has just given."""
        if not comparison.is_arithmetic:
            return False
        scope, used = self.context.scope, comparison.views[-1].used
        if not used:
            return (
                not all(isinstance(side, Num) for side in (comparison.left, comparison.right))
                or len(self.context.members) > 2
            )
        line = self.ledger.source.line_of(self.context.chain.span.start)
        # "n - 1 = 19" may well open the next example, where a longer calculation goes on with this one.
        is_calculation = len(self.context.members) > 2
        is_close = all((is_calculation and line - f.line <= _EXAMPLE_LINES) or _has_table(f.statement) for f in used)
        return is_close and not self.context.is_supposed and all(f.is_trusted and scope.is_near(f) for f in used)

    def _difference(self, link: int, comparison: Comparison, claim: Claim) -> Decision:
        context, decision = self.context, comparison.suspicion
        if comparison.is_rounded_early:
            return self._rounded_early(link, comparison)
        is_number = self._is_worked_number(comparison)
        unmatched = comparison.unmatched_symbols()
        is_understood = not unmatched or (claim is not Claim.LONE and comparison.may_be_mended())
        if not (is_understood or is_number or decision.mismatch or _applies_operator(comparison.left)):
            return unchecked(_needs_relation(unmatched))
        if excuse := next(excuses(context, link, comparison), None):
            return unchecked(excuse)
        if not is_number and not decision.mismatch and (fact := comparison.reliance(strictly=True)):
            return unchecked(f"it may rely on what line {fact.line} says")
        blame = find_blame(context, link) if is_number or comparison.may_be_mended() else None
        # A chain in one unknown may end in the equation that is to be solved.
        may_be_solved = link == len(context.members) - 2 and len(variables(comparison.left, comparison.right)) < 2
        if may_be_solved and not (is_number or _applies_operator(comparison.left) or (blame and not blame.is_trivial)):
            return unchecked("it is not an identity, so it is taken as an equation to solve")
        if is_number or (blame and self._is_evidence(blame, comparison, claim)):
            return self._accuse(link, comparison, blame)
        if decision.mismatch:
            if self._has_firm_mismatch(comparison) and (
                blame := fitting_edit(context, link, link + 1) or fitting_edit(context, link, link)
            ):
                return self._accuse(link, comparison, replace(blame, repair=None))
            return unchecked(f"no shapes were found that fit: {decision.reason}")
        if unmatched:
            return unchecked(_needs_relation(unmatched))
        if fact := comparison.reliance(strictly=False):
            return unchecked(f"it may rely on what line {fact.line} says")
        if _may_hide_relation(comparison):
            return unchecked("it is not an identity, but its symbols may be related in a way that is not stated")
        is_last = link == len(context.members) - 2
        if (claim is Claim.STEP or _applies_operator(comparison.left)) and not (is_last and context.is_supposed):
            return self._accuse(link, comparison, blame)
        return unchecked("it is not an identity, so it is taken as a condition")

    def _is_evidence(self, blame: Blame, comparison: Comparison, claim: Claim) -> bool:
        """An equation that one edit turns into an identity was meant as one, unless it is to be solved."""
        if blame.is_corroborated or comparison.suspicion.mismatch or _applies_operator(comparison.left):
            return True
        return not blame.is_trivial and (claim is Claim.STEP or len(variables(comparison.left, comparison.right)) > 1)

    def _rounded_early(self, link: int, comparison: Comparison) -> Decision:
        reason = "it agrees only if the numbers in it were themselves rounded, or the result was cut off"
        example, span = comparison.refutation.counterexample, self.context.chain.members[link + 1].span
        if example and self._is_worked_number(comparison) and printed_numbers(comparison.right):
            message = f"from the printed numbers this comes to {example.left}; it may have been rounded early"
            self.ledger.remark(span, Severity.WARNING, "rounding", message)
        return unchecked(reason)

    def _accuse(self, link: int, comparison: Comparison, blame: Blame | None) -> Decision:
        context, decision = self.context, comparison.refutation
        if decision.verdict is not Verdict.REFUTED:
            return decision
        member = blame.member if blame else link + 1
        span: Span = context.chain.members[member].span
        if decision.mismatch:
            code, inside = "shape", decision.mismatch.span
            span = inside if inside and span.start <= inside.start < span.end else span
        elif self._is_worked_number(comparison):
            code, decision = "wrong-number", replace(decision, reason="the numbers do not agree")
        else:
            code = "wrong-step"
            decision = replace(
                decision, reason=f"this does not equal the formula {'before' if member > link else 'after'} it"
            )
        self.blamed.add(member)
        repair, fix_reason = (blame.repair, blame.fix_reason) if blame else (None, None)
        self.ledger.accuse(context.passage, span, code, decision, repair, fix_reason)
        names = {node.name for node in walk(*filter(None, context.members)) if isinstance(node, Sym)}
        context.scope.facts.distrust(context.chain.span, names)
        return decision


def _has_table(statement: object) -> bool:
    return isinstance(statement, Definition) and any(isinstance(node, Matrix) for node in walk(statement.value))


def _applies_operator(left: Expr) -> bool:
    """The derivative of a written-out formula is there to be computed."""
    return isinstance(left, Derivative) and not isinstance(left.body, Sym | Call)


def _needs_relation(symbols: list[Sym]) -> str:
    names = ", ".join(f"${to_latex(symbol)}$" for symbol in symbols[:4])
    return f"it needs to be known how {names} {'relates' if len(symbols) == 1 else 'relate'} to the other symbols"


def _may_hide_relation(comparison: Comparison) -> bool:
    """x̄ beside x_i, sums over data and unknown functions all come with properties that prose may have given."""
    nodes = list(written(comparison.views[-1].sides))
    has_estimate = any(isinstance(node, Sym) and (node.accents or node.mark) for node in nodes)
    return has_estimate or any(
        isinstance(node, Reduce) or (isinstance(node, Call) and not _is_prior(node)) for node in nodes
    )


def _is_prior(call: Call) -> bool:
    return is_probability(call) and len(call.args) == 1
