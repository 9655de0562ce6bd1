"""A member that differs from its neighbour by one slip of the pen.

A step that rests on something unsaid is rarely one edit away from an identity. A slip always is:

    (a + b)^2 = a^2 - 2ab + b^2
"""

from collections.abc import Iterator, Set
from itertools import chain, islice

from ...expr.nodes import (
    COUNTING,
    ZERO,
    Add,
    Call,
    Derivative,
    Expr,
    Integral,
    Matrix,
    Neg,
    Num,
    Operator,
    Pow,
    Reduce,
    Sym,
    Transpose,
)
from ...expr.walk import children, free_symbols, is_func, mentions, walk
from ...notation.symbols import is_capital
from ...proof.decide import unnamed
from ...proof.verdict import Verdict
from ...work import affordable
from ..evidence.context import context_of, size_of
from ..evidence.facts import may_be_restricted, may_have_changed, used_facts
from ..evidence.of_edit import best_evidence, neighbour_of
from ..evidence.unknowns import has_differentials
from ..judging.dropping import class_index, over_classes
from ..judging.equality import MOST_STRAIN, is_granted, judge_equality, nearest_views, premises_for, promising
from ..judging.links import EQUALITIES, Judged
from ..lexicon import CUES
from ..model.claim import Claim
from ..model.conventions import Assumption, Convention
from ..model.definitions import Definition, is_name, keys_in
from ..model.dots import DOTS
from ..model.facts import Naming
from ..model.view import View
from ..policy import cost_of, slips_worth_seeking
from ..prose.mood import Mood
from ..repair.edits import ALL_SLIPS, Slip
from ..repair.search import Repair, repairs
from ..suspicion import Evidence, Suspicion, Verified
from .near_miss import suspicion_of
from .wrong_number import is_other_arithmetic

_GROWTH, _NEAR = 2, 400
_MOST_VIEWS, _MOST_REPAIRS, _STEPS_FOR_A_LINK = 5, 2, 120_000
# Edits of letters are many, so they are tried last.
_OF_LETTERS = frozenset({Slip.SYMBOL, Slip.LETTER, Slip.SPARE_LETTER})
_ROUNDS = (ALL_SLIPS - _OF_LETTERS, _OF_LETTERS)
# The readings that show a slip which the usual one hides behind another difference.
_REVEALING = {
    Assumption.SYMMETRIC,
    Assumption.INDEPENDENT,
    Assumption.TWO_VALUES,
    Convention.MEAN_AS_SUM,
    Convention.LAWS,
    Convention.FROM_ZERO,
    Convention.BINOMIAL,
    Convention.LISTED,
    Convention.TABLES,
    Convention.FADING,
    Convention.DENSITY,
    Convention.ONE_SIDED,
    Convention.INNER_PRODUCTS,
}
_OF_BINDING = {Convention.CALLS, Convention.WIDE, Convention.TIGHT, Convention.RAISED_INDICES}


def wrong_step(link: Judged) -> Iterator[Suspicion]:
    claim = link.claim
    if claim.relation not in EQUALITIES or not claim.is_readable:
        return
    if link.standing.view or link.standing.is_excused:
        yield from _there_and_back(link)
        yield from _hidden_by_sizes(link)
        return
    if not any(map(keys_in, claim.sides)) and is_other_arithmetic(claim):
        return
    # A member that agrees with its other neighbour is the less likely to be wrong.
    sides = (
        (0, 1)
        if link.after and link.after.standing.holds and not (link.before and link.before.standing.holds)
        else (1, 0)
    )
    views = list(islice(affordable(_searched(claim), _STEPS_FOR_A_LINK), _MOST_VIEWS))
    is_explained = False
    for slips, view in ((slips, view) for slips in _ROUNDS for view in affordable(views, _STEPS_FOR_A_LINK)):
        second_best: list[Suspicion] = []
        for side in (side for side in sides if side != claim.lone_name or link.before):
            for repair, suspicion in _near_misses(link, view, side, slips):
                is_explained |= Evidence.RELATED in suspicion.evidence
                if _is_second_best(view, repair):
                    second_best.append(suspicion)
                else:
                    yield suspicion
        yield from second_best
    yield from _odd_one_out(link)
    if not is_explained:
        yield from _self_contained(link, views)


_MESSAGES = ("this does not equal the formula after it", "this does not equal the formula before it")


def _near_misses(link: Judged, view: View, side: int, slips: Set[Slip]) -> list[tuple[Repair, Suspicion]]:
    """The likeliest first."""
    found = repairs(view, view.sides, side, slips=slips & slips_worth_seeking(best_evidence(link, view, side)))
    lasting = islice((repair for repair in found if _holds_at_other_sizes(view, repair)), _MOST_REPAIRS)
    extra = frozenset([Evidence.FAR_FACT] if _rests_on_a_claim(link.claim, view) else [])
    pairs = [(each, suspicion_of(link, view, each, "wrong-step", _MESSAGES[side], extra=extra)) for each in lasting]
    return sorted(pairs, key=lambda pair: cost_of(pair[1]))


def _rests_on_a_claim(claim: Claim, view: View) -> bool:
    return not all(is_granted(fact, claim) for fact in view.premises)


def _is_second_best(view: View, repair: Repair) -> bool:
    """Where the other side can be mended too, a mark was rather lost than added, and (-x - μ)² is not meant."""
    edit = repair.edit
    if edit.slip is Slip.INDEX:
        # Where all ranges are the same, either of two indices will do.
        mixed = (view.but(variation=variation) for variation in (1, 2))
        return not all(other.obstacle or other.seems_to_hold_for(repair.sides) for other in mixed)
    if isinstance(edit.old, Transpose | Pow) and edit.new is children(edit.old)[0]:
        return True
    sums = (node.base for node in walk(edit.result) if isinstance(node, Pow) and isinstance(node.base, Add))
    return edit.slip is Slip.SIGN and isinstance(edit.new, Neg) and any(each.terms[0] is edit.new for each in sums)


def _there_and_back(link: Judged) -> Iterator[Suspicion]:
    """An assumption is no excuse for a step that the next one undoes."""
    after = neighbour_of(link, 1)
    if link.standing.holds or not after or after.standing.holds:
        return
    for view in nearest_views(promising(link.claim))[:1]:
        if not view.unmatched and _is_usable(view) and not view.seems_to_hold:
            found = _near_misses(link, view, 1, ALL_SLIPS)
            yield from (suspicion for _, suspicion in found if Evidence.MENDS_BOTH in suspicion.evidence)


def _hidden_by_sizes(link: Judged) -> Iterator[Suspicion]:
    """It holds where all sizes are the same, and a slip that has nothing to do with sizes shows at others."""
    view = link.standing.view
    if link.standing.holds or view is None or view.options or view.premises or not view.seems_to_hold:
        return
    mixed = (view.but(variation=variation) for variation in (1, 2, 3))
    for other in islice((each for each in mixed if _is_usable(each) and each.comparison.plainly_differs), 1):
        for side in (side for side in (1, 0) if side != link.claim.lone_name):
            found = _near_misses(link, other, side, {Slip.SIGN, Slip.RATIO, Slip.INDEX})
            yield from (each for repair, each in found if not isinstance(repair.edit.old, Reduce))


def _holds_at_other_sizes(view: View, repair: Repair) -> bool:
    """A number that closes the gap may only be the size of the samples, and the sign of a determinant its parity."""
    if repair.edit.slip is Slip.SIGN and view.typing.has_arrays and any(is_func(n, "det") for n in walk(*view.typed())):
        larger = view.but(least_size=view.least_size + 1)
        return bool(larger.obstacle) or larger.seems_to_hold_for(repair.sides)
    is_of_a_size = repair.edit.slip is Slip.POWER and view.typing.has_arrays and view.names
    if repair.edit.slip not in (Slip.FACTOR, Slip.NUMBER, Slip.LIMIT) and not is_of_a_size:
        return True
    larger = view.but(least_size=view.least_size + 2)
    return larger.seems_to_hold_for(repair.sides) if not larger.obstacle else repair.edit.slip is Slip.FACTOR


def _is_usable(view: View) -> bool:
    return not view.obstacle and view.is_well_shaped and view.typing.strain < MOST_STRAIN


def _searched(claim: Claim) -> Iterator[View]:
    index, views = class_index(claim), promising(claim)
    current = [view for view in views if not any(may_have_changed(fact, claim.setting) for fact in _put_in(view))]
    near = [view for view in current or views if view.is_near]
    has_value = any(isinstance(node, Call) and isinstance(node.args[0], Num) for node in walk(*claim.sides))
    may_be_bound_otherwise = claim.lone_name is None and not has_value
    others = (view for view in near if not view.unmatched and _is_usable(view))
    for view in islice(dict.fromkeys(chain(nearest_views(near), islice(others, 3))), 4):
        is_usable = _is_usable(view)
        wanted = _REVEALING | (set() if is_usable else {Assumption.NUMBERS, Convention.FORMAL})
        wanted |= _OF_BINDING if is_usable and may_be_bound_otherwise else set()
        wanted |= set() if free_symbols(view.plain[0] + view.plain[1]) else {Convention.BITS}
        if is_usable:
            yield view
        if not view.unmatched:
            rivals = (rival for rival in claim.rivals(view) if rival.options <= wanted)
            yield from (
                rival
                for rival in rivals
                if _is_usable(rival) or (Assumption.NUMBERS in rival.options and not rival.names and not rival.obstacle)
            )
    for view in views[:2]:
        stated = tuple(fact for fact in premises_for(claim, view) if fact.relation.op == "=")
        granted = tuple(fact for fact in stated if is_granted(fact, claim))
        latest = tuple(fact for fact in stated[:1] if claim.setting.scope.is_live(fact) and claim.first)
        wider = [
            view.but(premises=granted or latest) if granted or latest else None,
            # A letter that only the later side has may depend on the class.
            over_classes(view, index) if index and not view.sense and not view.exclusive[1] else None,
        ]
        yield from (other for other in wider if other and not other.unmatched and _is_usable(other))


def _put_in(view: View) -> list[Naming]:
    return [name for name in view.names if isinstance(name, Naming)]


def _self_contained(link: Judged, views: list[View]) -> Iterator[Suspicion]:
    """Something is worked out or expanded, all of it is understood, and nothing stated could relate its symbols."""
    claim = link.claim
    for view in views if claim.relation == "=" else ():
        lowering, evidence = view.lowering, {*context_of(link, view), Evidence.NO_EDIT}
        is_by_law = view.options == {Convention.LAWS} and not lowering.chance.is_formal
        is_clear = not (lowering.doubts or lowering.joint.calls or view.sense or view.typing.strain or view.unmatched)
        is_clear &= not view.signals
        is_clear &= not any(member.problem for member in claim.members) and Evidence.FAR_FACT not in evidence
        is_clear &= not _rests_on_a_claim(claim, view)
        is_clear &= is_by_law or not (view.options or lowering.chance.calls)
        left, right = (
            {s.family for s in free_symbols(unnamed(side)) if not s.traits & COUNTING} for side in view.typed()
        )
        # An assumption that is left unsaid makes a formula shorter, unless it is of the length of a vector.
        is_expanded = left == right and size_of(claim.sides[1]) >= size_of(claim.sides[0]) + _GROWTH
        is_expanded &= not any(isinstance(node, Call | Matrix) for node in walk(*view.plain))
        is_expanded &= not any(is_func(node, "norm") for node in walk(claim.sides[1]))
        is_worked_out = Evidence.WORKED_OUT in evidence and right <= left
        is_worked_out &= not any(isinstance(node, Derivative | Integral | Operator) for node in walk(claim.sides[1]))
        is_worked_out &= bool(view.names) or not any(isinstance(node, Call) for node in walk(claim.sides[1]))
        is_clear &= not any(isinstance(name, Definition) for name in view.names)
        is_worked_out &= not isinstance(getattr(unnamed(view.typed()[0]), "body", None), Call)
        is_closed = right and ((is_expanded and not is_name(claim.sides[0])) or is_worked_out)
        if (
            is_clear
            and is_closed
            and not _may_hide_a_dependence(view)
            and not _may_rest_on_more(claim, view)
            and not _may_be_another_function(claim)
        ):
            yield _unexplained(claim, view, "this does not equal the formula before it", evidence)


def _may_hide_a_dependence(view: View) -> bool:
    """A slope is by a symbol that its formula lacks, or a definition is from further back."""
    slopes = (node for node in walk(*view.plain[:2]) if isinstance(node, Derivative))
    is_far = not all(view.setting.scope.is_within(fact, _NEAR) for fact in used_facts(view))
    return is_far or any(
        keys_in(slope.variable).isdisjoint(keys_in(slope.body)) for slope in slopes if not _is_of_an_entry(slope)
    )


def _is_of_an_entry(slope: Derivative) -> bool:
    return bool(getattr(slope.variable, "indices", ()))


def _may_rest_on_more(claim: Claim, view: View) -> bool:
    """Numbered entries beside their vector mean that it has just so many, as do terms beside a sum without limits."""
    symbols = [symbol for side in view.plain for symbol in free_symbols(side)]
    wholes = {symbol.name for symbol in symbols if not symbol.positions}
    return bool(
        ZERO in claim.setting.members()
        or has_differentials(view)
        or len({any(isinstance(n, Reduce) and n.upper is None for n in walk(side)) for side in claim.sides}) > 1
        or may_be_restricted(claim, view)
        # The first terms of a series do not fix the rest.
        or any(DOTS in walk(member.read() or ZERO) for member in claim.members)
        # A matrix of a definition may be symmetric or diagonal.
        or (view.names and any(is_capital(s) and (view.typing.has_arrays or s.indices[1:]) for s in symbols))
        or any("bar" in symbol.accents for symbol in symbols)
        # What holds for any row is a theorem about its entries.
        or not _indices(claim.sides[1]) <= _indices(claim.sides[0])
        or any((s.name in wholes or place == ZERO) and isinstance(place, Num) for s in symbols for place in s.positions)
        or CUES["up_to_constant"].search(claim.setting.words)
    )


def _indices(side: Expr) -> set[Sym]:
    entries = (node for node in walk(side) if isinstance(node, Sym) and node.positions[1:])
    return {place for entry in entries for place in entry.positions if isinstance(place, Sym) and mentions(side, place)}


def _may_be_another_function(claim: Claim) -> bool:
    """A prime also names a second function, unless the page speaks of derivatives or the first has an unknown one."""
    setting = claim.setting
    is_of_slopes = setting.page.speaks_of("derivative") or any(isinstance(n, Call) for n in walk(claim.sides[1]))
    return "'" in setting.text(claim.members[0].span) and not is_of_slopes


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
    view = next((view for view in promising(claim) if len(view.unmatched) < 2 and not view.obstacle), None)
    if (
        view is None
        or view.lowering.doubts
        or not _is_usable(view)
        or (claim.lone_name is not None and not (claim.lone_name == 0 and isinstance(claim.sides[0], Derivative)))
        or after.claim.lone_name == 0
    ):
        return
    beside = keys_in(after.claim.sides[1]) | keys_in(view.unfolded[0] if claim.lone_name is None else ZERO)
    if (
        not keys_in(claim.sides[1])
        or not keys_in((view.unfolded if claim.lone_name is None else claim.sides)[1]) <= beside
    ):
        return
    if any(isinstance(n, Call | Integral) for n in walk(*view.plain)) or ZERO in claim.setting.members():
        return
    is_in_doubt = any(member.problem for member in claim.members) or has_differentials(view)
    is_in_doubt |= Evidence.REDEFINED in context_of(link, view) or all(each.unmatched for each in after.claim.views)
    if is_in_doubt or claim.setting.mood is not Mood.ASSERTED:
        return
    across = judge_equality(Claim(claim.setting, claim.first, claim.second + 1, "="))
    if across.holds and not (across.view and across.view.premises):
        message = "this differs from the formulas before and after it, which equal each other"
        yield _unexplained(claim, view, message, {*context_of(link, view), Evidence.NO_EDIT, Evidence.MENDS_BOTH})
