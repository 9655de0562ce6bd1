"""Judging one claim, which is meant as an identity under what is given."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from ..errors import InputError
from ..expr.definitions import is_probability
from ..expr.nodes import SCALAR, ZERO, Call, Expr, Integral, Label, Sym
from ..expr.walk import is_func, transform, walk
from ..jupyter import Shown
from ..latex.printer import to_latex
from ..latex.vocabulary import STATISTICS
from ..proof.verdict import Counterexample, Decision, Verdict, unchecked
from ..reading.calls import may_hide_function
from ..reading.usage import written
from ..work import TooMuchWork, limited
from .blame import find_blame
from .chain import ChainInContext
from .comparison import Comparison
from .document import Document
from .inequalities import ORDER_SIGNS, judge_inequality
from .ledger import Ledger
from .results import Side
from .scope import Scope
from .source import Source
from .statements import collect_facts

_DELIMITERS = (("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))
_UNDERSTOOD = {"f", "g", "h", r"\Gamma", *STATISTICS}
_WORST_FIRST = (Verdict.REFUTED, Verdict.UNCHECKED, Verdict.CONFIRMED, Verdict.PROVED)


@dataclass(frozen=True)
class Verification(Shown):
    """`fix` is the whole claim, mended. Of a chain, `left` and `right` are the link that decided the verdict."""

    verdict: Verdict
    reason: str
    counterexample: Counterexample | None
    left: Side
    right: Side
    # The search for a fix costs more than the verdict, so it waits until somebody asks.
    find_fix: Callable[[], str | None] = field(default=lambda: None, repr=False, compare=False)

    @cached_property
    def fix(self) -> str | None:
        with suppress(TooMuchWork, RecursionError), limited("fix"):
            return self.find_fix()
        return None


def verify_claim(claim: str, given: str = "") -> Verification:
    try:
        with limited("claim"):
            return _verified(_read(claim, given))
    except (TooMuchWork, RecursionError) as obstacle:
        reason = "the formula is nested too deeply" if isinstance(obstacle, RecursionError) else str(obstacle)
        left, _, right = claim.partition("=")
        return Verification(Verdict.UNCHECKED, reason, None, Side(left.strip()), Side(right.strip()))


def _verified(context: ChainInContext) -> Verification:
    decisions = [_judge(context, link) for link in range(len(context.chain.relations))]
    link = min(range(len(decisions)), key=lambda n: _WORST_FIRST.index(decisions[n].verdict))
    decision, ledger = decisions[link], Ledger(context.document)
    left, right = (ledger.side(context, link, offset) for offset in (0, 1))
    result = Verification(decision.verdict, decision.reason, decision.counterexample, left, right)
    return replace(result, find_fix=partial(_mended, context, link)) if decision.verdict is Verdict.REFUTED else result


def _mended(context: ChainInContext, link: int) -> str | None:
    blame = find_blame(context, link) if context.comparison(link) else None
    if blame is None or blame.repair is None or blame.is_trivial:
        return None
    text, whole, repair = context.document.source.text, context.passage.formula.span, blame.repair
    return (text[whole.start : repair.span.start] + repair.text + text[repair.span.end : whole.end]).strip()


def _read(claim: str, given: str) -> ChainInContext:
    """The claim is read as the display that follows the given prose."""
    claim = claim.strip()
    for opener, closer in _DELIMITERS:
        if claim.startswith(opener) and claim.endswith(closer) and len(claim) > len(opener + closer):
            claim = claim[len(opener) : -len(closer)]
    if given.strip() and not Source(given, ".txt").formulas:
        raise InputError(
            'what is given names no symbol; put its mathematics between dollar signs, as in "$A$ is symmetric"'
        )
    prefix = given.strip() + "\n\n\\["
    document = Document(Source(f"{prefix}{' '.join(claim.split())} \\]", ".txt"))
    passage = document.passages[-1] if document.passages else None
    if passage is None or passage.formula.outer.end != len(document.source.text):
        raise InputError("the claim is not one formula")
    if passage.problem:
        raise InputError(f"cannot read the claim: {passage.problem}")
    if len(passage.chains) != 1 or not passage.chains[0].relations:
        raise InputError("the claim must be one equation, such as (AB)^T = B^T A^T; conditions go in --given")
    chain = passage.chains[0]
    facts = collect_facts(document, until=passage)
    return ChainInContext(document, passage, chain, Scope(facts, chain.span), has_premises=True)


def _judge(context: ChainInContext, link: int) -> Decision:
    comparison = context.comparison(link)
    if comparison is None:
        problem = next(filter(None, (member.problem for member in context.chain.members[link : link + 2])), None)
        if problem is None and context.chain.relations[link].text in ORDER_SIGNS:
            return _inequality(context, link)
        return unchecked(str(problem or "only equations and inequalities between two formulas are checked"))
    if comparison.confirmation:
        return comparison.confirmation
    decision = comparison.refutation
    if decision.verdict is not Verdict.REFUTED:
        return decision
    if comparison.approximate and not comparison.is_arithmetic:
        return unchecked("approximations are not checked")
    if doubt := _doubt(context, comparison):
        return unchecked(doubt)
    for proviso, symbols in comparison.excuses():
        # What is given is all that is assumed of a declared symbol.
        if not symbols or not any(context.scope.declarations(_untyped(symbol)) for symbol in symbols):
            return unchecked(f"holds if {proviso}")
        return replace(decision, reason=f"{decision.reason}; it would hold if {proviso}")
    return decision


def _inequality(context: ChainInContext, link: int) -> Decision:
    decision, (left, right) = judge_inequality(context, link), context.members[link : link + 2]
    assert left is not None and right is not None
    comparison = Comparison(left, right, context.scope, has_premises=True)
    doubt = _doubt(context, comparison) if decision.verdict is Verdict.REFUTED else None
    return unchecked(doubt) if doubt else decision


def _doubt(context: ChainInContext, comparison: Comparison) -> str | None:
    if comparison.suspicion.mismatch and not any(isinstance(n, Call) for n in walk(comparison.left, comparison.right)):
        return None
    if fact := comparison.reliance(strictly=False):
        stated = " ".join(context.document.source.text[slice(*fact.span)].strip("$").split())
        return f"it may rely on what is given of ${stated}$, which random values cannot be made to meet"
    left, right = (
        {n for n in walk(side) if isinstance(n, Call) and is_probability(n)} for side in comparison.views[-1].sides
    )
    notation = comparison.fullest.notation if comparison.fullest else None
    if left != right and not (notation and notation.is_joint):
        return "it is not known how these probabilities are related"
    if (
        notation
        and notation.integrals_as_sums
        and any(isinstance(n, Integral) for n in walk(*comparison.views[-1].sides))
    ):
        return "it does not follow by linearity, and its integrals cannot be evaluated"
    if any(is_func(node, "drawn") for node in walk(*comparison.views[-1].sides)):
        return "it does not follow from the mean and variance alone"
    for call in written(comparison.views[-1].sides):
        if isinstance(call, Call) and not is_probability(call) and call.head.name not in _UNDERSTOOD:
            return f"it is not known what the function ${to_latex(call.head)}$ is"
    if head := may_hide_function(
        [comparison.left, comparison.right], context.document.functions, context.scope.declared
    ):
        return f"${to_latex(head)}$ may be a function"
    return None


def _untyped(symbol: Sym) -> Sym:
    """A typed symbol as the parser gave it."""

    def plain(node: Expr) -> Expr:
        if isinstance(node, Label):
            return ZERO if node.text == "0" else Sym(node.text) if len(node.text) == 1 else node
        return replace(node, shape=SCALAR, traits=frozenset()) if isinstance(node, Sym) else node

    result = transform(symbol, plain)
    assert isinstance(result, Sym)
    return result
