"""Ax + b ∼ N(m, C): whether m and C follow from the distributions that the notes have stated."""

from dataclasses import replace

from ..catalog.distributions import NORMAL, law_of
from ..expr.definitions import unfold
from ..expr.nodes import Call, Expr, Reduce, Sym, Trait
from ..expr.walk import walk
from ..latex.printer import to_latex
from ..latex.vocabulary import EXPECTATION
from ..proof.inequality import weakest
from ..proof.verdict import Decision, Verdict
from .chain import ChainInContext
from .comparison import Comparison
from .edits import edits
from .ledger import Ledger
from .repair import first_repair


def judge_normal_law(context: ChainInContext, link: int, ledger: Ledger) -> Decision | None:
    """None unless the left side is made of variables whose distributions are known."""
    subject, law = context.members[link : link + 2]
    if context.chain.relations[link].text != "∼" or subject is None or not isinstance(law, Call) or context.is_supposed:
        return None
    scope, found = context.scope, law_of(law)
    stated = [d for d, fact in scope.definitions(subject, look_ahead=False).items() if scope.is_near(fact)]
    subject = unfold(subject, stated)
    random = {node for node in walk(subject) if isinstance(node, Sym) and scope.distribution_of(node)}
    is_plain = not isinstance(subject, Sym) and not any(isinstance(node, Reduce | Call) for node in walk(subject))
    if found is None or found[0] is not NORMAL or not random or not is_plain:
        return None
    known = scope.definitions(Sym(EXPECTATION)(subject), look_ahead=False)
    if not random <= {definition.name for definition in known}:
        return None
    if len(random) > 1 and not all(Trait.INDEPENDENT in scope.declared(symbol).traits for symbol in random):
        return None
    decisions = []
    for moment, operator, value in zip(("mean", "covariance"), (EXPECTATION, "Cov"), law.args, strict=True):
        comparison = Comparison(Sym(operator)(subject), value, scope)
        if comparison.holds and comparison.confirmation:
            decisions.append(comparison.confirmation)
        elif _surely_differs(comparison, moment):
            return _accused(context, link, comparison, moment, ledger)
        else:
            return None
    decision = weakest(decisions)
    return replace(
        decision, reason=f"the mean and covariance follow, though the family was not checked: {decision.reason}"
    )


def _surely_differs(comparison: Comparison, moment: str) -> bool:
    if comparison.confirmation or comparison.suspicion.mismatch or not comparison.follows_from_left:
        return False
    # Some give a normal its deviation, and some its precision.
    rivals: list[Expr] = [comparison.right**2, comparison.right**-1] if moment == "covariance" else []
    if any(replace(comparison, right=rival).holds for rival in rivals) or next(comparison.excuses(), None):
        return False
    return comparison.reliance(strictly=False) is None and comparison.refutation.verdict is Verdict.REFUTED


def _accused(context: ChainInContext, link: int, comparison: Comparison, moment: str, ledger: Ledger) -> Decision:
    law, place = context.members[link + 1], ("mean", "covariance").index(moment)
    assert isinstance(law, Call)

    def works(edited: Expr) -> bool:
        return isinstance(edited, Call) and replace(comparison, right=edited.args[place], attempts=24).holds

    repair = first_repair(context, link + 1, edits(comparison.right, comparison.left), works)
    subject = comparison.left.args[0] if isinstance(comparison.left, Call) else comparison.left
    decision = replace(comparison.refutation, reason=f"this is not the {moment} of ${to_latex(subject)}$")
    span = comparison.right.span or context.chain.members[link + 1].span
    ledger.accuse(context.passage, span, "named-formula", decision, repair, f"with it, that is the {moment}")
    return decision
