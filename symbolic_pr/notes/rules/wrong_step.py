"""A member that differs from its neighbour by one slip of the pen.

A step that rests on something unsaid is rarely one edit away from an identity. A slip always is:

    (a + b)^2 = a^2 - 2ab + b^2
"""

from collections.abc import Iterator
from itertools import islice

from ...expr.walk import free_symbols
from ...proof.verdict import Verdict
from ..judging.dropping import class_index, over_classes
from ..judging.equality import MOST_STRAIN, is_granted, judge_equality, nearest_views, premises_for, promising
from ..judging.links import EQUALITIES, Judged
from ..model.claim import Claim
from ..model.conventions import Assumption, Convention
from ..model.definitions import keys_in
from ..model.view import View
from ..policy import cost_of
from ..repair.search import repairs
from ..suspicion import Evidence, Suspicion, Verified
from .near_miss import context_of, effect_on_neighbour, suspicion_of, used_facts

_MOST_REPAIRS = 3
# The readings that show a slip which the usual one hides behind another difference.
_REVEALING = {
    Assumption.SYMMETRIC,
    Assumption.INDEPENDENT,
    Assumption.NUMBERS,
    Convention.MEAN_AS_SUM,
    Convention.LAWS,
    Convention.PRIME_TRANSPOSES,
    Convention.BITS,
    Convention.FORMAL,
}


def wrong_step(link: Judged) -> Iterator[Suspicion]:
    claim = link.claim
    if claim.relation not in EQUALITIES or not claim.is_readable or link.standing.view or link.standing.is_excused:
        return
    for view in _searched(claim):
        found = [
            repair
            for side in (1, 0)
            if side != claim.lone_name or link.before
            for repair in islice(repairs(view, view.sides, side), _MOST_REPAIRS)
        ]
        ranked = [
            (-effect_on_neighbour(link, repair), suspicion_of(link, view, repair, "wrong-step", _MESSAGES[repair.side]))
            for repair in found
        ]
        yield from (suspicion for _, suspicion in sorted(ranked, key=lambda pair: (pair[0], cost_of(pair[1]))))
    yield from _odd_one_out(link)
    yield from _self_contained(link)


_MESSAGES = ("this does not equal the formula after it", "this does not equal the formula before it")


def _searched(claim: Claim) -> Iterator[View]:
    index = class_index(claim)
    for view in nearest_views(promising(claim)):
        is_usable = not view.obstacle and view.is_well_shaped and view.typing.strain < MOST_STRAIN
        if is_usable:
            yield view
            if premises := tuple(
                fact for fact in premises_for(claim, view) if fact.relation.op == "=" and is_granted(fact, claim)
            ):
                yield from [given] if not (given := view.but(premises=premises)).obstacle else ()
            yield from [over_classes(view, index)] if index and not view.sense else ()
        for rival in claim.rivals(view):
            (option,) = rival.options
            is_needed = not is_usable if option in (Assumption.NUMBERS, Convention.FORMAL) else True
            is_needed &= option is not Convention.BITS or not free_symbols(view.unfolded[0] + view.unfolded[1])
            is_needed &= option is not Convention.PRIME_TRANSPOSES or "^t" in claim.setting.text(
                claim.setting.chain.span
            )
            if option in _REVEALING and is_needed and not rival.obstacle and rival.is_well_shaped:
                yield rival


def _self_contained(link: Judged) -> Iterator[Suspicion]:
    """Both sides are fully understood, have the same symbols, and nothing that is stated could relate those."""
    claim = link.claim
    for view in (view for view in nearest_views(promising(claim)) if not view.obstacle and claim.relation == "="):
        left, right = map(keys_in, view.unfolded[:2])
        evidence = {*context_of(link, view), Evidence.NO_EDIT}
        is_clear = not (
            view.lowering.doubts
            or view.lowering.chance.calls
            or view.lowering.joint.calls
            or view.sense
            or view.typing.strain
        )
        is_closed = left == right or (Evidence.WORKED_OUT in evidence and right and right <= left)
        if is_clear and is_closed and left and not claim.setting.scope.constraints(left):
            yield _unexplained(claim, view, "this does not equal the formula before it", evidence)


def _unexplained(claim: Claim, view: View, message: str, evidence: set[Evidence]) -> Suspicion:
    def verify() -> Verified | None:
        decision = view.decide(seeks_proof=False)
        return Verified(decision.saying(message)) if decision.verdict is Verdict.REFUTED else None

    rests_on = tuple(fact.span for fact in used_facts(view))
    return Suspicion(
        "wrong-step", claim.members[1].span, verify, frozenset(evidence), member=claim.second, rests_on=rests_on
    )


def _odd_one_out(link: Judged) -> Iterator[Suspicion]:
    """The members on both sides of one agree with each other, and it has no symbol that they lack."""
    claim, after = link.claim, link.after
    if (
        not after
        or after.standing.view
        or {claim.relation, after.claim.relation} != {"="}
        or not after.claim.is_readable
    ):
        return
    view = next((view for view in promising(claim) if not view.obstacle), None)
    if view is None or view.lowering.doubts or not view.is_well_shaped or view.typing.strain >= MOST_STRAIN:
        return
    if not keys_in(view.unfolded[1]) <= keys_in(view.unfolded[0]) | keys_in(after.claim.sides[1]):
        return
    if judge_equality(Claim(claim.setting, claim.first, claim.second + 1, "=")).holds:
        message = "this differs from the formulas before and after it, which equal each other"
        yield _unexplained(claim, view, message, {*context_of(link, view), Evidence.NO_EDIT, Evidence.MENDS_BOTH})
