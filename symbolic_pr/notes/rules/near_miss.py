"""What the rules that look for a near miss have in common: the evidence of an edit, and its verification."""

from collections.abc import Iterator

from ...expr.nodes import (
    ONE,
    ZERO,
    Add,
    Call,
    Derivative,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    Reduce,
    Rel,
    Sym,
    Transpose,
    as_expr,
)
from ...expr.walk import altered, children, factors_of, free_symbols, is_func, map_children, walk
from ...latex.parser import UNNAMED_INDEX
from ...notation.symbols import is_capital
from ...numeric.world import POSITIVE_WORLDS
from ...proof.verdict import Verdict, unchecked
from ..judging.equality import KINKED
from ..judging.links import EQUALITIES, Judged
from ..lexicon import CUES
from ..model.chance import is_statistic
from ..model.claim import Claim
from ..model.conventions import OF_LAWS, Assumption, Convention
from ..model.definitions import Definition, is_name, is_probability, keys_in
from ..model.dots import DOTS
from ..model.facts import Naming, Unread
from ..model.kinds import valued
from ..model.lowering import UNREAD_DOTS
from ..model.view import View
from ..repair.alignment import all_factors
from ..repair.change import rewritten
from ..repair.edits import Edit, Slip
from ..repair.search import Repair, Test, with_side, written
from ..repair.spelling import differing_parts
from ..suspicion import Evidence, Suspicion, Verified
from .context import context_of, used_facts
from .excuses import (
    changes_unknowns,
    has_differentials,
    is_a_sign_label,
    is_an_implicit_slope,
    is_by_symmetry,
    is_degenerate,
    is_stated,
    is_summed_by_group,
    is_words,
    may_be_a_property,
    may_be_restricted,
    may_end_in_a_tag,
    may_have_changed,
    may_have_other_ends,
    may_sum_to_one,
)

_FAINTEST, _LEAST_REWRITTEN = 1e-10, 4
# The slips that a property of one symbol could explain.
_OF_STRUCTURE = {Slip.ORDER, Slip.POWER, Slip.TRANSPOSE, Slip.INVERSE}


def neighbour_of(link: Judged, side: int) -> Judged | None:
    """The link on the other side of a member."""
    other = link.before if side == 0 else link.after
    return other if other and other.claim.relation in EQUALITIES and other.claim.is_readable else None


def effect_on_neighbour(link: Judged, repair: Repair) -> int:
    """1 if the edit mends the neighbouring link too, and -1 if it breaks one that held."""
    other = neighbour_of(link, repair.side)
    # Bare letters in a row are being given their values.
    if other is None or all(len(walk(side)) <= 2 and keys_in(side) for side in link.claim.sides):
        return 0
    sides = with_side(other.claim.sides, 1 - repair.side, repair.edit.result)
    is_empty = sides[0] == sides[1] or ZERO in sides
    if not is_empty and any(view.seems_to_hold_for(sides) for view in _views_to_mend(other)):
        return 1
    view = other.standing.view if other.standing.is_settled else None
    return 0 if view is None or view.options or view.seems_to_hold_for(sides) or not view.seems_to_hold else -1


def best_evidence(link: Judged, view: View, side: int) -> frozenset[Evidence]:
    """What any edit of that side has against it, with all that one could have in its favour."""
    other = neighbour_of(link, side)
    held = other.standing.view if other and other.standing.is_settled else None
    hoped = {
        # An edit that mends one link changes the member's value.
        Evidence.BREAKS: held and not (held.options or held.sense or held.premises) and held.seems_to_hold,
        Evidence.MENDS_BOTH: other and _views_to_mend(other),
        Evidence.NAMED: link.claim.lone_name is not None and any(isinstance(name, Definition) for name in view.names),
    }
    context = context_of(link, view)
    return context.union(_of_view(view, context), (evidence for evidence, is_there in hoped.items() if is_there))


def _views_to_mend(link: Judged) -> list[View]:
    views = [] if link.standing.holds else link.claim.views[:3]
    near = (view for view in views if len(view.unmatched) <= 2 and not view.obstacle and not view.seems_to_hold)
    return [view for view in near if not any(may_have_changed(fact, view.setting) for fact in used_facts(view))]


def _of_view(view: View, context: frozenset[Evidence]) -> Iterator[Evidence]:
    if context.isdisjoint({Evidence.UNREAD, Evidence.UNKNOWN_MACRO}) and changes_unknowns(view):
        yield Evidence.UNKNOWN_PARTS
    if has_differentials(view) or is_summed_by_group(view) or any(map(is_an_implicit_slope, view.sides)):
        yield Evidence.DEGENERATE


def evidence_of(link: Judged, view: View, repair: Repair) -> frozenset[Evidence]:
    claim, edit, setting = link.claim, repair.edit, link.claim.setting
    context, effect = context_of(link, view), effect_on_neighbour(link, repair)
    is_replaced_whole = edit.slip is Slip.SYMBOL and isinstance(edit.old, Sym) and edit.old is view.sides[repair.side]
    # The name that a chain begins with may be a new member of its family.
    is_replaced_whole |= edit.slip is Slip.INDEX and edit.old is claim.sides[0] and not link.before
    is_in_the_name = repair.side == 0 and not link.before and is_name(claim.sides[0])
    is_replaced_whole |= edit.slip is Slip.INDEX and is_in_the_name and bool(view.sense)
    is_of_layout = edit.slip in (Slip.TRANSPOSE, Slip.ORDER) and not isinstance(edit.old, Call)
    is_of_a_variable = edit.slip is Slip.SYMBOL or (
        edit.slip in (Slip.INDEX, Slip.ORDER) and _is_an_event(claim, edit.old)
    )
    whole = view.sides[repair.side]
    is_in_the_sum = edit.slip is Slip.FACTOR and isinstance(whole, Reduce) and edit.old is whole.body
    is_in_bars = edit.slip is Slip.SIGN and is_func(whole, "bars", "det") and edit.new == Neg(whole.args[0])
    found = {
        Evidence.MENDS_BOTH: effect > 0,
        Evidence.BREAKS: effect < 0,
        Evidence.NAMED: any(isinstance(name, Definition) and name in view.unfolding.used for name in view.names)
        and claim.lone_name is not None,
        Evidence.DEGENERATE: is_degenerate(view.sides[repair.side], edit.result)
        or is_words(edit.old)
        or is_replaced_whole
        or is_a_sign_label(edit)
        or (
            edit.slip is Slip.LETTER and claim.lone_name is not None and claim.sides[claim.lone_name] in walk(edit.new)
        ),
        Evidence.SAME_SIDES: repair.sides[0] == repair.sides[1] or (edit.result in setting.members() and effect <= 0),
        Evidence.TRIVIAL: not (view.sense or used_facts(view)) and 0 < rewritten(*repair.sides) < _LEAST_REWRITTEN,
        Evidence.SCALED: edit.is_whole and Evidence.WORKED_OUT not in context,
        Evidence.MAY_BE_SCALED: (edit.is_whole or is_in_the_sum or is_in_bars)
        and (ZERO in (setting.members()[0], setting.members()[-1]) or CUES["up_to_constant"].search(setting.words)),
        Evidence.CONDITION: ZERO in claim.sides
        and Evidence.IN_CHAIN not in context
        and edit.slip not in (Slip.SIGN, Slip.FACTOR),
        # Books lay out a derivative by an array in either way.
        Evidence.GUESSED_SHAPE: is_of_layout
        and (
            not is_surely_array(claim, view, edit.old, edit.slip)
            or any(isinstance(node, Derivative) for node in walk(edit.old))
        ),
        Evidence.RELATED: may_be_a_property(view, repair)
        or (isinstance(edit.new, Derivative) and "'" in setting.text(setting.chain.span))
        or is_stated(claim, repair)
        or (edit.slip is Slip.LIMIT and (may_have_other_ends(claim) or Convention.FADING in view.options))
        or (edit.slip in (Slip.SIGN, Slip.ORDER) and is_by_symmetry(claim))
        or _may_be_as_likely(claim, view, edit)
        or (is_of_a_variable and _holds_if_independent(claim, view))
        or ((is_of_a_variable or edit.slip is Slip.INDEX) and _has_guessed_index(claim, edit))
        or (edit.slip in (Slip.FACTOR, Slip.NUMBER) and may_end_in_a_tag(claim))
        or (edit.slip is Slip.INVERSE and _only_cancels(view, repair))
        or (edit.slip in (Slip.LETTER, Slip.SPARE_LETTER) and (may_be_restricted(claim, view) or _is_a_label(edit)))
        or (edit.slip in _OF_STRUCTURE and (Evidence.ASSUMING in context or _may_be_special(claim, edit)))
        or (Evidence.ASSUMING in context and (claim.lone_name is not None or edit.slip in (Slip.INDEX, Slip.SYMBOL))),
        # With the edit it would only repeat a definition, so it rather gives a new one.
        Evidence.REDEFINED: not link.before
        and edit.slip is Slip.FUNCTION
        and any(edit.result == fact.definition.name for fact in used_facts(view)),
        Evidence.RENAMED: _may_undo_a_substitution(claim, view, edit),
    }
    is_of_letter = edit.slip in (Slip.SYMBOL, Slip.INDEX) and not isinstance(edit.old, Reduce)
    substituted = _substituted(claim, view, repair) if is_of_letter else ()
    return context.union(
        _of_view(view, context), substituted, (evidence for evidence, is_there in found.items() if is_there)
    )


def _holds_if_independent(claim: Claim, view: View) -> bool:
    """A condition that is dropped is one symbol away from many identities."""
    rivals = (
        rival for each in dict.fromkeys((view, *claim.views[:2])) if not each.obstacle for rival in claim.rivals(each)
    )
    return any(Assumption.INDEPENDENT in rival.options and rival.seems_to_hold for rival in rivals)


def _is_an_event(claim: Claim, part: Expr) -> bool:
    """It is a probability, or one of its variables."""
    calls = (node for node in walk(*claim.sides) if isinstance(node, Call) and is_probability(node))
    return any(part is each for call in calls for each in (call, *call.args))


def _may_be_as_likely(claim: Claim, view: View, edit: Edit) -> bool:
    """A law may be symmetric, a prior may be flat, and a p whose square has the integral 1 is no density."""
    is_raised = edit.slip is Slip.POWER and isinstance(edit.old, Pow)
    return bool(
        (edit.slip is Slip.SIGN and not isinstance(edit.old, Call) and _is_an_event(claim, edit.old))
        or (edit.slip is Slip.ORDER and view.sense and _is_an_event(claim, edit.old))
        or (is_raised and ONE in claim.sides and _is_an_event(claim, edit.new))
        # Of a law, only two moments are kept.
        or (is_raised and view.options & set(OF_LAWS) and view.lowering.chance.is_formal)
    )


def _has_guessed_index(claim: Claim, edit: Edit) -> bool:
    """A sum that names no index may run over any index, or over any variable of its probabilities."""
    written = walk(*(member.read() or ZERO for member in claim.members))
    is_unnamed = any(isinstance(node, Reduce) and node.index == UNNAMED_INDEX for node in written)
    return is_unnamed and (edit.slip is Slip.INDEX or _is_an_event(claim, edit.old))


def _only_cancels(view: View, repair: Repair) -> bool:
    """A number that the other side lacks may as well be 1."""
    is_number = not view.typing.has_arrays or is_func(repair.edit.old, "norm", "bars")
    return is_number and keys_in(repair.edit.old).isdisjoint(keys_in(view.plain[1 - repair.side]))


def _is_a_label(edit: Edit) -> bool:
    """A letter that comes or goes may be ±1, and meet its twin."""
    changed = set(factors_of(edit.old)) ^ set(factors_of(edit.new))
    return any(isinstance(factor, Sym) and factor.name in {"y", "t"} for factor in changed)


def _may_be_special(claim: Claim, edit: Edit) -> bool:
    """What is edited may be idempotent, may sum to one, or has a property that was not understood."""
    setting = claim.setting
    prose, number = setting.page.prose, setting.passage.number
    is_norm = is_func(getattr(edit.old, "base", edit.old), "norm")
    may_be_idempotent = CUES["idempotent"].search(prose.before(number, 150) + prose.follow_up(number))
    is_hat_matrix = {symbol.name for symbol in free_symbols(edit.old) if is_capital(symbol)} == {"H"}
    return bool(
        any(setting.scope.description(symbol).is_unread for symbol in free_symbols(edit.old))
        or (edit.slip is Slip.POWER and (may_be_idempotent or is_hat_matrix) and not is_norm)
        or may_sum_to_one(edit.old)
        or may_sum_to_one(edit.new)
    )


def _may_undo_a_substitution(claim: Claim, view: View, edit: Edit) -> bool:
    setting = claim.setting
    unread = tuple(setting.text(member.problem.span) for member in claim.members if member.problem)
    is_argument = any(isinstance(node, Call) and edit.old in node.args for node in walk(*claim.sides))
    return bool(
        (edit.slip is Slip.SYMBOL and view.sense and is_argument)
        or (edit.slip is Slip.TERM and not view.options & set(OF_LAWS))
        or (edit.old.span and setting.text(edit.old.span).lstrip("- ").startswith(unread))
    )


def is_surely_array(claim: Claim, view: View, expr: Expr, slip: Slip) -> bool:
    """The page shows it by a declaration, a bold font or a transpose, for two factors if they are to be swapped."""
    symbols = [use.head if isinstance(use, Call) else use for use in valued(expr)]
    transposed = {node.arg for node in walk(*claim.sides) if isinstance(node, Transpose)}
    shown = [
        symbol
        for symbol in symbols
        if view.lowering.is_array(symbol) or view.typing.kinds.is_shown_as_array(symbol) or {symbol, expr} & transposed
    ]
    return len(shown) >= (2 if slip is Slip.ORDER else 1) or any(
        is_func(node, "named") for node in walk(view.unfolding(expr))
    )


def _substituted(claim: Claim, view: View, repair: Repair) -> Iterator[Evidence]:
    old, new, scope = repair.edit.old, repair.edit.new, claim.setting.scope
    own, other = walk(claim.sides[repair.side]), walk(claim.sides[1 - repair.side], view.plain[1 - repair.side])
    letters = [was for was, _ in differing_parts(old, new)]
    is_stray = (
        claim.setting.page.source.math.count(claim.setting.page.source.math[slice(*old.span or (0, 0))]) == 1
        and repair.edit.slip is Slip.SYMBOL
        and not any(isinstance(place, Num) for place in getattr(old, "positions", ()))
    )
    chain = walk(*filter(None, claim.setting.members()))
    is_given_equal = any(isinstance(node, Rel) and {node.left, node.right} == {old, new} for node in chain)
    if is_given_equal or any(is_statistic(node) and old in children(node) for node in own):
        yield Evidence.RELATED
    if repair.edit.slip is Slip.SYMBOL and new in own and old in other:
        # A substitution would have been made throughout.
        return
    elsewhere = {part for node in other if isinstance(node, Sym) for part in (node.name, node, *node.positions)}
    sums = (node for node in own if isinstance(node, Reduce) and old in walk(node.body))
    is_bound = any(now in (each.index, each.index.name) for each in sums for _, now in differing_parts(old, new))
    if is_bound and repair.edit.slip is Slip.INDEX:
        return
    is_bound |= all(isinstance(letter, Num) for letter in letters) and any(isinstance(n, Reduce) for n in other)
    is_renumbered = any(isinstance(place, Num) for place in getattr(old, "positions", ())) and old not in other
    if repair.edit.slip is Slip.SYMBOL and is_renumbered and new not in own and not is_stray:
        yield Evidence.RENAMED
    is_shifted = any(isinstance(letter, Num | Neg) for letter in letters) and new in other
    is_bound |= isinstance(new, Sym) and old == altered(new, indices=()) and bool(new.indices)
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
        or any(names <= fact.names and fact.is_formula for name in names for fact in scope.recent(Unread, name))
    ):
        yield Evidence.RELATED


def _is_sound(view: View, repair: Repair) -> bool:
    """The mended link holds, at least where symbols are positive, and not only because its sides vanish."""
    mended = view.but(sides=repair.sides)
    if mended.obstacle:
        return False
    sizes = abs(mended.trial.frame.evaluate(mended.typed()[0])).max(axis=(-2, -1)).reshape(-1)
    # A density is small without anything in it cancelling.
    has_decay = any(is_func(factor, "exp") for side in mended.plain[:2] for factor in all_factors(side))
    is_visible = mended.comparison.is_valid & (sizes > (0 if has_decay else _FAINTEST))
    if ZERO not in repair.sides and 2 * is_visible.sum() <= mended.comparison.is_valid.sum():
        return False
    decision = mended.decide(seeks_proof=False)
    if decision.verdict is not Verdict.REFUTED:
        return decision.verdict.holds
    is_smooth = not any(is_func(node, "delta", *KINKED) for node in walk(*mended.typed()))
    is_valid, differs = mended.comparison.is_valid[:POSITIVE_WORLDS], mended.comparison.differs[:POSITIVE_WORLDS]
    return is_smooth and is_valid.sum() > 1 and not differs.any()


def _is_idle(repair: Repair, holds: Test) -> bool:
    """The link holds with any other power or multiple in the place of the edit, so the edit explains nothing."""
    edit = repair.edit
    is_raised = edit.slip is Slip.POWER and isinstance(edit.new, Pow)
    other = Pow(edit.new, as_expr(2)) if is_raised else Mul((as_expr(3), edit.new))

    def put(part: Expr) -> Expr:
        return other if part is edit.new else map_children(part, put)

    is_zero_anyway = ZERO in repair.sides and not is_raised and edit.slip is not Slip.SIGN and edit.result is edit.new
    return (
        not is_zero_anyway
        and (result := put(edit.result)) != edit.result
        and holds(with_side(repair.sides, repair.side, result))
    )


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
        holds = test or view.seems_to_hold_for
        if decision.verdict is not Verdict.REFUTED or not (test or _is_sound(view, repair)):
            return None
        if not view.sense and _is_idle(repair, holds):
            return None
        if UNREAD_DOTS in view.lowering.doubts and DOTS in walk(view.sides[repair.side]):
            # The slip has broken the pattern, so the values of that side mean nothing.
            decision = unchecked(message)
        effect = (Evidence.MENDS_BOTH in evidence) - (Evidence.BREAKS in evidence)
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
