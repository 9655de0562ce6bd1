"""Formulas that the notes call a Kullback-Leibler divergence, compared with the derived one."""

from dataclasses import dataclass, replace

from ..catalog import divergence as catalog
from ..expr.nodes import Call, Expr, Func, Integral, Neg, Operator, Reduce, Sym
from ..expr.walk import walk
from ..latex.printer import to_latex
from ..numeric.compare import seems_equal
from ..proof.decide import decide
from ..proof.verdict import Decision, Verdict
from .assumptions import normalised
from .chain import EQUALITIES, ChainInContext
from .edits import edits
from .ledger import Ledger
from .lexicon import CUES
from .repair import first_repair
from .results import Severity
from .statements import is_name

_REACH = 600


@dataclass(frozen=True)
class _Naming:
    """How the notes name a member. `arguments` is None when only the prose does."""

    arguments: tuple[Expr, ...] | None
    is_negated: bool = False


class Divergences:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        # The last one recognised: its section, the formula, and its two distributions in order.
        self.last: tuple[int, Expr, Expr, Expr] | None = None

    def judge(self, context: ChainInContext, member: int) -> Decision | None:
        """None if the member is not presented as a divergence, or is not understood as one."""
        expr = context.members[member]
        expr = expr.body if isinstance(expr, Operator) and "min" in expr.name else expr
        if expr is None or not any(isinstance(node, Reduce | Integral) for node in walk(expr)):
            return None
        naming = self._naming(context, member)
        found = catalog.candidate(Neg(expr) if naming and naming.is_negated else expr) if naming else None
        if naming is None or found is None:
            return None
        order = found.order(naming.arguments or ())
        orders = [order] if order else [found.distributions, found.distributions[::-1]]
        for first, second in orders:
            if decision := found.equals(found.divergence(first, second)):
                self.last = context.scope.section, expr, first, second
                name = f"the derived divergence of ${to_latex(first)}$ from ${to_latex(second)}$"
                return replace(decision, reason=f"{name}: {decision.reason}")
        for first, second in orders:
            if found.equals(Neg(found.divergence(first, second))):
                self.last = context.scope.section, expr, first, second
                words, example = catalog.harm()
                reason = f"this is the negative of the divergence, so minimising it drives $Q$ away from $P$: {words}"
                return self._accuse(
                    context,
                    member,
                    naming,
                    (first, second),
                    "inverted-ratio",
                    Decision(Verdict.REFUTED, reason, example),
                )
        if order and found.equals(found.divergence(order[1], order[0])):
            reason = (
                f"this is the divergence of ${to_latex(order[1])}$ from ${to_latex(order[0])}$, and not the reverse"
            )
            return self._accuse(context, member, naming, order, "named-formula", Decision(Verdict.REFUTED, reason))
        if order and not CUES["up_to_constant"].search(context.lead_in) and (decision := _differs(found, *order)):
            return self._accuse(context, member, naming, order, "named-formula", decision)
        return None

    def _naming(self, context: ChainInContext, member: int) -> _Naming | None:
        if member and context.chain.relations[member - 1].text not in EQUALITIES | {":="}:
            return None
        for neighbour in (member - 1, member + 1):
            other = context.members[neighbour] if 0 <= neighbour < len(context.members) else None
            if other is not None and context.chain.relations[min(member, neighbour)].text in EQUALITIES | {":="}:
                name = other.arg if isinstance(other, Neg) else other
                while isinstance(name, Reduce):
                    name = name.body
                if (arguments := catalog.named_arguments(name)) is not None:
                    return _Naming(arguments, isinstance(other, Neg))
        earlier = context.members[:member]
        if not all(map(is_name, earlier)) or any(catalog.named_arguments(e) is not None for e in earlier if e):
            return None
        start = context.passage.formula.outer.start
        is_embedding = CUES["embedding"].search(context.document.source.prose, max(start - _REACH, 0), start)
        is_bound = any(
            isinstance(n, Sym) and n.name in {r"\mathcal{L}", r"\mathcal{F}", "F"} for n in walk(*filter(None, earlier))
        )
        lead_in = context.document.source.lead_in(context.passage.formula, may_be_finished=True)
        is_called_so = is_embedding or (CUES["divergence"].search(lead_in) and not is_bound)
        is_stated = context.passage.formula.is_display or member
        return _Naming(None) if is_called_so and is_stated and not CUES["not_a_divergence"].search(lead_in) else None

    def _accuse(
        self,
        context: ChainInContext,
        member: int,
        naming: _Naming,
        order: tuple[Expr, Expr],
        code: str,
        decision: Decision,
    ) -> Decision:
        expr = context.members[member]
        assert expr is not None

        def works(edited: Expr) -> bool:
            edited = edited.body if isinstance(edited, Operator) else edited
            found = catalog.candidate(Neg(edited) if naming.is_negated else edited)
            return found is not None and found.equals(found.divergence(*order)) is not None

        kinds = ("sign", "ratio") if isinstance(expr, Neg) and not naming.is_negated else ("ratio", "sign")
        place = context.chain.members[member]
        repair = first_repair(context, member, edits(expr, expr, (*kinds, "function")), works)
        self.ledger.accuse(
            context.passage, place.span, code, decision, repair, "with it, the formula is the derived divergence"
        )
        return decision

    def note_quotation(self, context: ChainInContext) -> None:
        """Prose that shows the inverted log ratio on its own is talking about it."""
        expr = context.members[0]
        if self.last is None or context.passage.formula.is_display or self.last[0] != context.scope.section:
            return
        if expr is None or not any(isinstance(node, Func) and node.name in {"ln", "log"} for node in walk(expr)):
            return
        _, formula, first, second = self.last
        is_part_of_it = isinstance(formula, Neg) and expr in walk(formula)
        term = catalog.term(first, second)
        for inverted in () if is_part_of_it else (Neg(term), Neg(term) / first):
            if (sides := catalog.typed(expr, inverted)) and seems_equal(*sides):
                message = "the text quotes the inverted ratio; a cost made of it is the negative of the divergence: "
                message += catalog.harm()[0]
                self.ledger.remark(context.chain.span, Severity.NOTE, "quoted-error", message)


def _differs(found: catalog.Candidate, first: Expr, second: Expr) -> Decision | None:
    """Refuted only if it differs even for distributions that sum to one."""
    sides = found.sides(found.divergence(first, second))
    heads = [d.head if isinstance(d, Call) else d for d in (first, second)]
    symbols = {
        n.family: n
        for n in walk(*sides or ())
        if isinstance(n, Sym) and n.name in {getattr(h, "name", "") for h in heads}
    }
    if sides is None or len(symbols) != 2:
        return None
    for symbol in symbols.values():
        sides = normalised(sides, symbol) or sides
    if decide(*sides).verdict is not Verdict.REFUTED:
        return None
    right = to_latex(found.divergence(first, second))
    return Decision(Verdict.REFUTED, f"this is not the divergence that its name says, which is ${right}$")
