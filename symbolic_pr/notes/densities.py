"""A formula that the notes call a standard density, compared with that density."""

from dataclasses import replace

from ..catalog import densities as catalog
from ..expr.definitions import is_probability
from ..expr.nodes import Call, Expr, Func, Reduce, Span, Sym, Trait
from ..expr.walk import walk
from ..latex.printer import to_latex
from ..proof.verdict import Decision, Verdict
from .chain import ChainInContext
from .comparison import Comparison
from .edits import edits
from .facts import Declaration, Fact, Scope, variables
from .ledger import Ledger
from .lexicon import CUES
from .prose import Description
from .repair import working_edits, written_out

_ATTEMPTS = 60


def judge_density(context: ChainInContext, link: int, ledger: Ledger) -> Decision | None:
    """None unless the link spells out a density, and it is clear whether it does so rightly."""
    name, written = context.members[link : link + 2]
    if name is None or written is None or context.chain.relations[link].text not in {"=", ":="}:
        return None
    density = catalog.named(name, written) or _in_prose(context, name, written)
    if density is None or any(isinstance(node, Reduce) for node in walk(written)):
        return None
    scope = _with_positive(context, density, Trait.DEFINITE if catalog.determinants_in(written) else Trait.POSITIVE)
    forms = [form for form in density.forms if _has_same_parts(form, written)]
    comparisons = [Comparison(form, written, scope) for form in forms]
    for comparison in comparisons:
        if comparison.holds and (decision := comparison.confirmation):
            return replace(decision, reason=f"the {density.family} density: {decision.reason}")
    if not comparisons or CUES["up_to_constant"].search(context.document.source.around(context.passage.formula)):
        return None
    if not all(map(_surely_differs, comparisons)) or _has_right_rival(context, link, forms, scope):
        return None

    def works(edited: Expr) -> bool:
        return Comparison(forms[0], edited, scope, attempts=_ATTEMPTS).holds

    member, edit = context.chain.members[link + 1], next(working_edits(written, edits(written, written), works), None)
    repair = written_out(edit, member, written, ledger.source.math, context.read, works) if edit else None
    reason = f"this is not the {density.family} density, which is ${to_latex(forms[0])}$"
    decision = replace(comparisons[0].refutation, reason=reason)
    ledger.accuse(
        context.passage, member.span, "named-formula", decision, repair, "with it, the formula is that density"
    )
    return decision


def _in_prose(context: ChainInContext, name: Expr, written: Expr) -> catalog.Density | None:
    """For p(x | …) = …, where the words before it speak of a normal distribution and of no relative of it."""
    start = context.passage.formula.outer.start
    words = context.document.source.prose[max(start - 300, 0) : start]
    is_density = isinstance(name, Call) and is_probability(name) and name.separators[:1] != (",",)
    if is_density and CUES["normal"].search(words) and not CUES["not_normal"].search(words):
        density = catalog.normal_like(written)
        return density if density and isinstance(name, Call) and variables(name.args[0]) <= variables(written) else None
    return None


def _with_positive(context: ChainInContext, density: catalog.Density, trait: Trait) -> Scope:
    span, facts = context.chain.span, context.scope.facts
    for symbol in {node for node in walk(*density.positive) if isinstance(node, Sym)}:
        if variables(symbol) <= variables(*density.positive):
            statement = Declaration(symbol, Description(None, frozenset({trait})))
            # A chain does not see facts that have its own span.
            before = Span(span.start, span.start)
            facts.add(Fact(statement, before, facts.source.line_of(span.start), span.start, span.end))
    return Scope(facts, span)


def _has_same_parts(form: Expr, written: Expr) -> bool:
    """Γ is an unknown function here, so Γ(a + 1) / a must not be held against Γ(a)."""

    def parts(expr: Expr) -> tuple[object, ...]:
        return variables(expr) - {Sym("e")}, {node for node in walk(expr) if isinstance(node, Call)}

    return parts(form) == parts(written)


def _surely_differs(comparison: Comparison) -> bool:
    decision = comparison.refutation
    is_refuted = decision.verdict is Verdict.REFUTED and not decision.mismatch and comparison.confirmation is None
    has_norm = any(isinstance(node, Func) and node.name == "norm" for node in walk(comparison.right))
    return is_refuted and not has_norm and next(comparison.excuses(), None) is None


def _has_right_rival(context: ChainInContext, link: int, forms: list[Expr], scope: Scope) -> bool:
    rivals = map(context.settled, context.chain.members[link + 1].rival_parses())
    return any(Comparison(form, rival, scope).holds for rival in rivals for form in forms)
