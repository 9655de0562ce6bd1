"""The verdict of each link of a chain. A difference becomes an error only with evidence of a claim."""

from dataclasses import replace

from ..expr.nodes import Num, Span, Sym
from ..latex.printer import to_latex
from ..proof.verdict import Decision, Verdict, unchecked
from .blame import Blame, find_blame, fitting_edit, stray_symbol
from .chain import ChainInContext, Claim
from .comparison import Comparison
from .evidence import Evidence
from .excuses import excuses
from .inequalities import ORDER_SIGNS, judge_inequality
from .ledger import Ledger
from .results import Severity
from .rounding import printed_numbers
from .statements import is_name

NAMES = Decision(Verdict.DEFINITION, "it names something")
STATES = Decision(Verdict.DEFINITION, "it states a condition")


class LinkJudge:
    def __init__(self, context: ChainInContext, ledger: Ledger) -> None:
        self.context, self.ledger = context, ledger
        self.blamed: set[int] = set()

    def judge(self, link: int) -> Decision:
        context = self.context
        comparison = context.comparison(link)
        if comparison is None:
            return self._without_comparison(link)
        claim, evidence = context.claim(link), Evidence(context, link, comparison)
        if not evidence.is_new_name and comparison.confirmation:
            return comparison.confirmation
        if link in self.blamed and claim is not Claim.NAMING:
            is_refuted = comparison.refutation.verdict is Verdict.REFUTED
            return (
                replace(comparison.refutation, reason="its left side is the formula that is wrong")
                if is_refuted
                else comparison.refutation
            )
        if claim is Claim.NAMING:
            return self._naming(link, evidence)
        decision = comparison.suspicion
        if decision.verdict is not Verdict.REFUTED:
            return STATES if claim is Claim.DEMAND and context.is_supposed else decision
        if claim is Claim.DEMAND and not (decision.mismatch or evidence.is_worked_number):
            if evidence.asserts_value and (found := self._difference(link, evidence)).verdict is Verdict.REFUTED:
                return found
            is_stated = context.is_supposed or len(comparison.views) == 1
            return STATES if is_stated else unchecked("it is not an identity, so it is taken as a condition")
        return self._difference(link, evidence)

    def _without_comparison(self, link: int) -> Decision:
        context = self.context
        sign, (left, right) = context.chain.relations[link].text, context.members[link : link + 2]
        if sign == "∈" and left is not None and not is_name(left):
            alone = Evidence(context, link, Comparison(left, left, context.scope))
            if alone.has_firm_mismatch and alone.has_unequal_sizes:
                return self._accuse(link - 1, alone, None)
        is_stipulated = sign in {":=", "←", "∈", "∼", "≻", "⪰"} or (is_name(left) and sign != "↔")
        if is_stipulated and (right is not None or sign != "=") and (sign not in ORDER_SIGNS or isinstance(left, Sym)):
            return NAMES if sign in {":=", "←"} else STATES
        if problem := next(filter(None, (m.problem for m in context.chain.members[link : link + 2])), None):
            return unchecked(str(problem))
        if sign in ORDER_SIGNS:
            is_bound = context.is_supposed or (isinstance(right, Sym) and isinstance(left, Num))
            return STATES if is_bound else self._inequality(link)
        if sign == "≠" and is_name(right):
            return STATES
        return unchecked("only equations and inequalities between two formulas are checked")

    def _inequality(self, link: int) -> Decision:
        decision = judge_inequality(self.context, link)
        if decision.verdict is Verdict.REFUTED:
            span = self.context.chain.members[link + 1].span
            self.ledger.accuse(self.context.passage, span, "wrong-number", decision)
        return decision

    def _naming(self, link: int, evidence: Evidence) -> Decision:
        """A definition cannot be wrong, unless its shapes do not fit or the name has a value already."""
        comparison = evidence.comparison
        member = link + is_name(comparison.left)
        if evidence.has_firm_mismatch and not self._is_judged_elsewhere(member, link):
            if (blame := fitting_edit(self.context, link, member)) or evidence.has_unequal_sizes:
                return self._accuse(link, evidence, blame)
            return unchecked(f"the shapes do not fit as declared: {comparison.suspicion.reason}")
        if evidence.restates_name:
            is_different = comparison.suspicion.verdict is Verdict.REFUTED
            decision = self._difference(link, evidence) if is_different else comparison.suspicion
            if decision.verdict is Verdict.REFUTED or evidence.is_rule_of_probability or evidence.is_computed:
                return decision
        return NAMES if self.context.defines_name(link) or not is_name(comparison.left) else STATES

    def _is_judged_elsewhere(self, member: int, link: int) -> bool:
        other = link + 1 if member > link else link - 1
        return member in self.blamed or (
            self.context.comparison(other) is not None and self.context.claim(other) is Claim.STEP
        )

    def _difference(self, link: int, evidence: Evidence) -> Decision:
        context, comparison, claim = self.context, evidence.comparison, self.context.claim(link)
        mismatch = comparison.suspicion.mismatch
        if comparison.is_rounded_early:
            return self._rounded_early(link, evidence)
        is_number, is_computed = evidence.is_worked_number, evidence.is_computed
        unmatched = comparison.unmatched_symbols()
        if unmatched and evidence.may_have_stray_symbol and (blame := stray_symbol(context, link, unmatched)):
            return self._accuse(link, evidence, blame)
        is_understood = not unmatched or (comparison.may_be_mended() and (claim is Claim.STEP or evidence.is_rich))
        if not (is_understood or is_number or mismatch or is_computed):
            return unchecked(_needs_relation(unmatched))
        if excuse := next(excuses(context, link, comparison), None):
            return unchecked(excuse)
        if not is_number and not mismatch and (fact := comparison.reliance(strictly=True)):
            return unchecked(f"it may rely on what {fact.place} says")
        blame = find_blame(context, link) if is_number or comparison.may_be_mended() else None
        if is_number or (blame and evidence.is_shown_by(blame)):
            return self._accuse(link, evidence, blame)
        if evidence.may_be_solved:
            return unchecked("it is not an identity, so it is taken as an equation to solve")
        if mismatch:
            if evidence.has_firm_mismatch:
                blame = fitting_edit(context, link, link + 1) or fitting_edit(context, link, link)
                if blame or evidence.has_unequal_sizes:
                    return self._accuse(link, evidence, blame and replace(blame, repair=None))
            return unchecked(f"no shapes were found that fit: {comparison.suspicion.reason}")
        if unmatched and not (is_computed and comparison.follows_from_left):
            return unchecked(_needs_relation(unmatched))
        if fact := comparison.reliance(strictly=False):
            return unchecked(f"it may rely on what {fact.place} says")
        if evidence.may_hide_relation:
            return unchecked("it is not an identity, but its symbols may be related in a way that is not stated")
        is_asked_for = link == len(context.members) - 2 and context.is_supposed
        if (claim is Claim.STEP or is_computed) and not is_asked_for:
            return self._accuse(link, evidence, blame)
        return unchecked("it is not an identity, so it is taken as a condition")

    def _rounded_early(self, link: int, evidence: Evidence) -> Decision:
        comparison = evidence.comparison
        reason = "it agrees only if the numbers in it were themselves rounded, or the result was cut off"
        example, span = comparison.refutation.counterexample, self.context.chain.members[link + 1].span
        if example and evidence.is_worked_number and printed_numbers(comparison.right):
            message = f"from the printed numbers this comes to {example.left}; it may have been rounded early"
            self.ledger.remark(span, Severity.WARNING, "rounding", message)
        return unchecked(reason)

    def _accuse(self, link: int, evidence: Evidence, blame: Blame | None) -> Decision:
        context, comparison = self.context, evidence.comparison
        decision = comparison.refutation
        if decision.verdict is not Verdict.REFUTED:
            return decision
        member = blame.member if blame else link + 1
        span: Span = context.chain.members[member].span
        if decision.mismatch:
            code, inside = "shape", decision.mismatch.span
            span = inside if inside and span.start <= inside.start < span.end else span
        elif comparison.standard_fact(comparison.left) and member > link:
            usual = to_latex(comparison.fullest.sides[0]) if comparison.fullest else ""
            reason = f"this is not ${to_latex(comparison.left)}$, which is ${usual}$"
            code, decision = "named-formula", replace(decision, reason=reason)
        elif evidence.is_worked_number:
            code, decision = "wrong-number", replace(decision, reason="the numbers do not agree")
        else:
            reason = f"this does not equal the formula {'before' if member > link else 'after'} it"
            code, decision = (
                "wrong-step",
                replace(decision, reason=", ".join(filter(None, [reason, comparison.sense.doubt]))),
            )
        self.blamed.add(member)
        repair, fix_reason = (blame.repair, blame.fix_reason) if blame else (None, None)
        self.ledger.accuse(context.passage, span, code, decision, repair, fix_reason)
        context.distrust()
        return decision


def _needs_relation(symbols: list[Sym]) -> str:
    names = ", ".join(dict.fromkeys(f"${to_latex(symbol)}$" for symbol in symbols[:4]))
    return f"it needs to be known how {names} {'relates' if len(symbols) == 1 else 'relate'} to the other symbols"
