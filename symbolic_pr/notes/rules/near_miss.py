"""What the rules that look for a near miss have in common: the evidence around an edit, and its verification."""

from collections.abc import Iterator

from ...expr.build import INFINITY
from ...expr.nodes import (
    ZERO,
    Add,
    Call,
    Derivative,
    Expr,
    Integral,
    Neg,
    Num,
    Operator,
    Reduce,
    Sym,
)
from ...expr.walk import children, free_symbols, is_func, walk
from ...numeric.world import POSITIVE_WORLDS
from ...proof.verdict import Verdict
from ..judging.equality import KINKED
from ..judging.links import EQUALITIES, Judged
from ..lexicon import CUES
from ..model.chance import is_statistic
from ..model.claim import Claim
from ..model.conventions import OF_LAWS, Assumption
from ..model.definitions import keys_in
from ..model.facts import Naming, Unread
from ..model.kinds import valued
from ..model.view import View
from ..prose.mood import Mood
from ..repair.edits import Slip
from ..repair.search import Repair, Test, with_side, written
from ..repair.spelling import differing_parts
from ..suspicion import Evidence, Suspicion, Verified
from .excuses import (
    has_differentials,
    is_degenerate,
    is_set_to_a_constant,
    is_unknown,
    is_words,
    may_be_a_property,
    may_be_the_authors_own,
    may_be_two_formulas,
    may_have_changed,
    may_sum_to_one,
    speaks_of_another_law,
)

_SHORT, _LONG, _FAINTEST = 5, 16, 1e-10
# The slips that a property of one symbol could explain.
_OF_STRUCTURE = {Slip.ORDER, Slip.POWER, Slip.TRANSPOSE, Slip.INVERSE}


def size_of(*exprs: Expr) -> int:
    return sum(isinstance(node, Sym | Num) for node in walk(*exprs))


def neighbour_of(link: Judged, side: int) -> Judged | None:
    """The link on the other side of a member."""
    other = link.before if side == 0 else link.after
    return other if other and other.claim.relation in EQUALITIES and other.claim.is_readable else None


def effect_on_neighbour(link: Judged, repair: Repair) -> int:
    """1 if the edit mends the neighbouring link too, and -1 if it breaks one that held."""
    other = neighbour_of(link, repair.side)
    if other is None:
        return 0
    sides = with_side(other.claim.sides, 1 - repair.side, repair.edit.result)
    if other.standing.is_settled:
        view = other.standing.view
        return 0 if view is None or view.options or view.seems_to_hold_for(sides) or not view.seems_to_hold else -1
    if sides[0] == sides[1] or ZERO in sides:
        return 0
    views = [view for view in other.claim.views[:3] if len(view.strangers) <= 2 and not view.obstacle]
    return int(any(view.seems_to_hold_for(sides) for view in views))


def context_of(link: Judged, view: View) -> Iterator[Evidence]:
    claim, setting, page = link.claim, link.claim.setting, link.claim.setting.page
    lead_in, facts, size = page.prose.lead_in(setting.passage.number), used_facts(view), size_of(*view.plain[:2])
    is_worked_out = any(map(_is_to_work_out, claim.sides)) or bool(view.options & set(OF_LAWS))
    is_supposed = (
        setting.mood in (Mood.ASSUMED, Mood.TO_SOLVE)
        and not link.after
        and (not link.before or setting.mood is Mood.TO_SOLVE)
    )
    found = {
        Evidence.IN_CHAIN: link.before or link.after,
        Evidence.WORKED_OUT: is_worked_out,
        Evidence.CONDITION: is_supposed or is_set_to_a_constant(link, view),
        Evidence.APPROXIMATE: claim.relation == "≈",
        Evidence.ASSUMING: any(isinstance(option, Assumption) for option in view.options),
        Evidence.LONG: size >= _LONG,
        Evidence.SHORT: size <= _SHORT and not view.typing.kinds.surely_has_arrays and not is_worked_out,
        Evidence.REDEFINED: any(may_have_changed(fact, setting) for fact in facts)
        or (bool(view.options & set(OF_LAWS)) and speaks_of_another_law(claim))
        or any(may_be_two_formulas(setting, member) for member in (claim.first, claim.second)),
        Evidence.FAR_FACT: any(
            page.section_at(fact.span.start) != page.section_at(setting.chain.span.start)
            for fact in facts
            if not setting.scope.is_cited(fact)
        ),
        Evidence.GUESSED_LAYOUT: any(member.guessed for member in claim.members)
        and not all(m.items[0].kind in "+-" for m in claim.members),
    }
    yield from (evidence for evidence, is_there in found.items() if is_there)
    if claim.lone_name is None:
        return
    name = claim.sides[claim.lone_name]
    is_restated = any(fact.definition.applied_to(name) is not None and not _is_at_a_value(name, fact) for fact in facts)
    is_redefined = claim.relation == ":=" or setting.mood is not Mood.ASSERTED or CUES["redefinition"].search(lead_in)
    if is_restated:
        yield (
            Evidence.REDEFINED
            if is_redefined or (found[Evidence.FAR_FACT] and isinstance(name, Derivative))
            else Evidence.CONCLUDED
            if CUES["substitution"].search(lead_in)
            else Evidence.RESTATED
        )
    elif not link.before and (
        claim.relation == ":=" or CUES["hedge"].search(lead_in) or may_be_the_authors_own(name, view)
    ):
        yield Evidence.REDEFINED


def _is_at_a_value(use: Expr, fact: Naming) -> bool:
    """f(2) is a claim about f, where f(z) may define it anew."""
    return (
        isinstance(use, Call)
        and not fact.is_number
        and bool(fact.definition.parameters)
        and not any(map(free_symbols, use.args))
    )


def used_facts(view: View) -> list[Naming]:
    return [name for name in view.names if isinstance(name, Naming) and name.definition in view.unfolding.used]


def _is_to_work_out(side: Expr) -> bool:
    return isinstance(side, Derivative | Integral | Operator) or (isinstance(side, Reduce) and side.upper == INFINITY)


def evidence_of(link: Judged, view: View, repair: Repair) -> frozenset[Evidence]:
    claim, edit, setting = link.claim, repair.edit, link.claim.setting
    found = set(context_of(link, view))
    if effect := effect_on_neighbour(link, repair):
        found.add(Evidence.MENDS_BOTH if effect > 0 else Evidence.BREAKS)
    if any(map(is_unknown, walk(*view.plain[:2]))):
        found.add(Evidence.UNKNOWN_PARTS)
    if has_differentials(view) or is_degenerate(view.sides[repair.side], edit.result) or is_words(edit.old):
        found.add(Evidence.DEGENERATE)
    if repair.sides[0] == repair.sides[1]:
        found.add(Evidence.SAME_SIDES)
    if edit.is_whole:
        found |= set() if Evidence.WORKED_OUT in found else {Evidence.SCALED}
        words = setting.page.prose.lead_in(setting.passage.number) + setting.page.prose.follow_up(
            setting.passage.number
        )
        if setting.members()[-1] == ZERO or CUES["up_to_constant"].search(words):
            found.add(Evidence.MAY_BE_SCALED)
    if (
        edit.slip in (Slip.TRANSPOSE, Slip.ORDER)
        and not isinstance(edit.old, Call)
        and not is_surely_array(claim, view, edit.old, edit.slip)
    ):
        found.add(Evidence.GUESSED_SHAPE)
    words = setting.page.prose.before(setting.passage.number, 150) + setting.page.prose.follow_up(
        setting.passage.number
    )
    is_unread = any(setting.scope.description(symbol).is_unread for symbol in free_symbols(edit.old))
    if (is_unread and edit.slip in _OF_STRUCTURE) or (
        edit.slip is Slip.POWER
        and CUES["idempotent"].search(words)
        and not is_func(getattr(edit.old, "base", edit.old), "norm")
    ):
        found.add(Evidence.RELATED)
    if edit.slip in _OF_STRUCTURE and (may_sum_to_one(edit.old) or may_sum_to_one(edit.new)):
        found.add(Evidence.RELATED)
    if (
        edit.slip is Slip.SYMBOL
        and view.sense
        and any(isinstance(n, Call) and edit.old in n.args for n in walk(*claim.sides))
    ):
        found.add(Evidence.RENAMED)
    if may_be_a_property(view, repair):
        found.add(Evidence.RELATED)
    text = setting.page.source.math
    unread = tuple(text[slice(*member.problem.span)] for member in claim.members if member.problem)
    if edit.old.span and setting.text(edit.old.span).lstrip("- ").startswith(unread):
        found.add(Evidence.RENAMED)
    if claim.lone_name is not None and Evidence.ASSUMING in found:
        found.add(Evidence.RELATED)
    if edit.slip is Slip.TERM and not view.options & set(OF_LAWS):
        found.add(Evidence.RENAMED)
    if edit.slip in (Slip.SYMBOL, Slip.INDEX):
        found |= set(_substituted(claim, repair))
    return frozenset(found)


def is_surely_array(claim: Claim, view: View, expr: Expr, slip: Slip) -> bool:
    """The page shows it by a declaration, a bold font or a transpose, for two factors if they are to be swapped."""
    symbols = [use.head if isinstance(use, Call) else use for use in valued(expr)]
    shown = [
        symbol for symbol in symbols if view.lowering.is_array(symbol) or view.typing.kinds.is_shown_as_array(symbol)
    ]
    return len(shown) >= (2 if slip is Slip.ORDER else 1) or any(
        is_func(node, "named") for node in walk(view.unfolding(expr))
    )


def _substituted(claim: Claim, repair: Repair) -> Iterator[Evidence]:
    old, new, scope = repair.edit.old, repair.edit.new, claim.setting.scope
    own, other = (list(walk(claim.sides[side])) for side in (repair.side, 1 - repair.side))
    letters = [was for was, _ in differing_parts(old, new)]
    is_stray = (
        claim.setting.page.source.math.count(claim.setting.page.source.math[slice(*old.span or (0, 0))]) == 1
        and repair.edit.slip is Slip.SYMBOL
    )
    if any(is_statistic(node) and old in children(node) for node in own):
        yield Evidence.RELATED
    elsewhere = {part for node in other if isinstance(node, Sym) for part in (node.name, node, *node.positions)}
    is_bound = any(
        isinstance(node, Reduce) and node.index == now for node in own for _, now in differing_parts(old, new)
    )
    is_bound |= all(isinstance(letter, Num) for letter in letters) and any(isinstance(n, Reduce) for n in other)
    is_shifted = any(isinstance(letter, Num | Neg) for letter in letters) and new in other
    if not (is_stray or is_bound or (is_shifted and any(isinstance(n, Add) for n in walk(old)))) and not any(
        letter in elsewhere for letter in letters
    ):
        yield Evidence.RENAMED
    pair = keys_in(old) | keys_in(new)
    names = {symbol.name for symbol in (*free_symbols(old)[:1], *free_symbols(new)[:1])}
    is_equated = any(fact.keys == pair for fact in scope.constraints(pair) if fact.relation.op == "=")
    is_named = any(
        keys_in(fact.definition.value) <= pair and keys_in(fact.definition.value)
        for key in pair
        for fact in scope.recent(Naming, key)
    )
    if (
        is_equated
        or (is_named and len(pair) > 1)
        or any(names <= fact.names and fact.words[0] == "$" for name in names for fact in scope.recent(Unread, name))
    ):
        yield Evidence.RELATED


def _is_sound(view: View, repair: Repair) -> bool:
    """The mended link holds, at least where symbols are positive, and not only because its sides vanish."""
    mended = view.but(sides=repair.sides)
    if mended.obstacle:
        return False
    sizes = abs(mended.trial.frame.evaluate(mended.typed()[0])).max(axis=(-2, -1)).reshape(-1)
    is_visible = mended.comparison.is_valid & (sizes > _FAINTEST)
    if ZERO not in repair.sides and 2 * is_visible.sum() <= mended.comparison.is_valid.sum():
        return False
    decision = mended.decide(seeks_proof=False)
    if decision.verdict is not Verdict.REFUTED:
        return decision.verdict.holds
    is_smooth = not any(is_func(node, *KINKED) for node in walk(*mended.typed()))
    return is_smooth and mended.seems_to_hold and not mended.comparison.differs[:POSITIVE_WORLDS].any()


def suspicion_of(
    link: Judged,
    view: View,
    repair: Repair,
    code: str,
    message: str,
    test: Test | None = None,
    extra: frozenset[Evidence] = frozenset(),
) -> Suspicion:
    claim, evidence = link.claim, evidence_of(link, view, repair) | extra

    def verify() -> Verified | None:
        decision = view.decide(seeks_proof=False)
        if decision.verdict is not Verdict.REFUTED or not (test or _is_sound(view, repair)):
            return None
        holds = test or view.seems_to_hold_for
        effect = effect_on_neighbour(link, repair)
        patch = written(claim, view, repair, holds)
        # An edit that cannot be written in the author's text was hardly the author's slip.
        if patch is None and effect <= 0 and evidence != {Evidence.LONG, Evidence.IN_CHAIN}:
            return None
        # Up to a constant, any symbol that does not vary would do as well.
        is_the_only_way = not (view.sense and repair.edit.slip is Slip.SYMBOL)
        reason = f"with it, {'both neighbouring steps hold' if effect > 0 else 'the step holds'}"
        return Verified(
            decision.saying(f"{message}: {repair.edit.slip}" if not decision.mismatch else decision.reason),
            patch if effect >= 0 and is_the_only_way else None,
            reason,
        )

    span = repair.edit.old.span or claim.members[repair.side].span
    rests_on = (*(fact.span for fact in used_facts(view)), *(premise.span for premise in view.premises))
    member = (claim.first, claim.second)[repair.side]
    return Suspicion(code, span, verify, evidence, repair.edit.slip, member, rests_on)
