"""What the rules that look for a near miss have in common: the evidence around an edit, and its verification."""

from collections.abc import Iterator

from ...expr.build import INFINITY
from ...expr.nodes import ZERO, Call, Derivative, Expr, Integral, Num, Operator, Reduce, Sym
from ...expr.walk import free_symbols, is_func, walk
from ...proof.verdict import Verdict
from ..judging.links import EQUALITIES, Judged
from ..lexicon import CUES
from ..model.claim import Claim
from ..model.conventions import Assumption
from ..model.definitions import Definition, key_of, keys_in
from ..model.facts import Naming, Unread
from ..model.kinds import valued
from ..model.view import View
from ..prose.mood import Mood
from ..repair.edits import Slip
from ..repair.search import Repair, Test, with_side, written
from ..repair.spelling import differing_parts
from ..suspicion import Evidence, Suspicion, Verified

_SHORT, _LONG = 5, 16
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
    if sides[0] == sides[1]:
        return 0
    views = [view for view in other.claim.views[:3] if not view.obstacle]
    return int(any(view.seems_to_hold_for(sides) for view in views))


def context_of(link: Judged, view: View) -> Iterator[Evidence]:
    claim, setting = link.claim, link.claim.setting
    lead_in, is_last = setting.page.prose.lead_in(setting.passage.number), link.after is None
    if link.before or link.after:
        yield Evidence.IN_CHAIN
    if any(_is_to_work_out(side) for side in claim.sides):
        yield Evidence.WORKED_OUT
    if setting.mood in (Mood.ASSUMED, Mood.TO_SOLVE) and is_last and (not link.before or setting.mood is Mood.TO_SOLVE):
        yield Evidence.CONDITION
    if CUES["reason"].search(lead_in):
        yield Evidence.REASON_GIVEN
    if claim.relation == "≈":
        yield Evidence.APPROXIMATE
    if any(isinstance(option, Assumption) for option in view.options):
        yield Evidence.ASSUMING
    size = size_of(*view.unfolded[:2])
    if size >= _LONG or (size <= _SHORT and not view.typing.kinds.surely_has_arrays):
        yield Evidence.SHORT if size <= _SHORT else Evidence.LONG
    facts = used_facts(view)
    if any(
        setting.page.section_at(fact.span.start) != setting.page.section_at(setting.chain.span.start) for fact in facts
    ):
        yield Evidence.FAR_FACT
    if claim.lone_name is not None and any(
        fact.definition.applied_to(claim.sides[claim.lone_name]) == fact.definition.value for fact in facts
    ):
        yield Evidence.RESTATED
        if claim.relation == ":=" or setting.mood is not Mood.ASSERTED or CUES["redefinition"].search(lead_in):
            yield Evidence.REDEFINED
    elif (
        claim.lone_name is not None
        and not link.before
        and (CUES["hedge"].search(lead_in) or _may_be_the_authors_own(claim.sides[claim.lone_name], view))
    ):
        yield Evidence.REDEFINED


def _may_be_the_authors_own(name: Expr, view: View) -> bool:
    """A plain letter that has a standard meaning here may as well be defined anew."""
    is_standard = any(isinstance(each, Definition) and each.key == key_of(name) for each in view.names)
    return (
        is_standard
        and isinstance(name, Call)
        and len(name.args) < 3
        and name.head.name in {r"\phi", r"\varphi", r"\psi", "B", "U", "N"}
    )


def used_facts(view: View) -> list[Naming]:
    return [name for name in view.names if isinstance(name, Naming) and name.definition in view.unfolding.used]


def _is_to_work_out(side: Expr) -> bool:
    return isinstance(side, Derivative | Integral | Operator) or (isinstance(side, Reduce) and side.upper == INFINITY)


def evidence_of(link: Judged, view: View, repair: Repair) -> frozenset[Evidence]:
    claim, edit, setting = link.claim, repair.edit, link.claim.setting
    found = set(context_of(link, view))
    if effect_on_neighbour(link, repair) > 0:
        found.add(Evidence.MENDS_BOTH)
    if repair.sides[0] == repair.sides[1]:
        found.add(Evidence.SAME_SIDES)
    if edit.is_whole:
        found.add(Evidence.SCALED)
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
    is_bound = any(
        isinstance(node, Reduce) and node.index == now for node in own for _, now in differing_parts(old, new)
    )
    if not (is_stray or is_bound) and not any(
        letter == getattr(node, "name", node) or letter == node for letter in letters for node in other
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


def suspicion_of(
    link: Judged,
    view: View,
    repair: Repair,
    code: str,
    message: str,
    test: Test | None = None,
    extra: frozenset[Evidence] = frozenset(),
) -> Suspicion:
    claim = link.claim

    def verify() -> Verified | None:
        decision = view.decide(seeks_proof=False)
        if decision.verdict is not Verdict.REFUTED:
            return None
        holds = test or view.seems_to_hold_for
        effect = effect_on_neighbour(link, repair)
        patch = written(claim, view, repair, holds) if effect >= 0 else None
        reason = f"with it, {'both neighbouring steps hold' if effect > 0 else 'the step holds'}"
        return Verified(
            decision.saying(f"{message}: {repair.edit.slip}" if not decision.mismatch else decision.reason),
            patch,
            reason,
        )

    span = repair.edit.old.span or claim.members[repair.side].span
    rests_on = (*(fact.span for fact in used_facts(view)), *(premise.span for premise in view.premises))
    member = (claim.first, claim.second)[repair.side]
    return Suspicion(code, span, verify, evidence_of(link, view, repair) | extra, repair.edit.slip, member, rests_on)
