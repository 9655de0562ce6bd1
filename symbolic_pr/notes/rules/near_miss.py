"""What the rules that look for a near miss have in common: the evidence around an edit, and its verification."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...expr.build import INFINITY
from ...expr.nodes import (
    ONE,
    ZERO,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Func,
    Integral,
    Matrix,
    Mul,
    Neg,
    Num,
    Operator,
    Pow,
    Reduce,
    Rel,
    Sym,
)
from ...expr.walk import children, free_symbols, is_func, mentions, terms_of, walk
from ...numeric.world import POSITIVE_WORLDS
from ...proof.verdict import Verdict
from ..judging.equality import KINKED
from ..judging.links import EQUALITIES, Judged
from ..lexicon import CUES
from ..model.chance import is_statistic
from ..model.claim import Claim
from ..model.conventions import OF_LAWS, Assumption
from ..model.definitions import Definition, is_name, is_probability, key_of, keys_in
from ..model.facts import Naming, Unread
from ..model.kinds import valued
from ..model.setting import Setting
from ..model.view import View
from ..prose.mood import Mood
from ..repair.edits import Slip
from ..repair.search import Repair, Test, with_side, written
from ..repair.spelling import differing_parts
from ..suspicion import Evidence, Suspicion, Verified

_GAP = re.compile(r"\n|\\[ ;]|\\q?quad|\\\\|~")
_SHORT, _LONG, _FAINTEST = 5, 16, 1e-10
# The slips that a property of one symbol could explain.
_OF_STRUCTURE = {Slip.ORDER, Slip.POWER, Slip.TRANSPOSE, Slip.INVERSE}
_OF_SCALE = {Slip.FACTOR, Slip.SIGN, Slip.INVERSE, Slip.NUMBER}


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
        Evidence.CONDITION: is_supposed or _is_set_to_a_constant(link, view),
        Evidence.APPROXIMATE: claim.relation == "≈",
        Evidence.ASSUMING: any(isinstance(option, Assumption) for option in view.options),
        Evidence.LONG: size >= _LONG,
        Evidence.SHORT: size <= _SHORT and not view.typing.kinds.surely_has_arrays and not is_worked_out,
        Evidence.REDEFINED: any(_may_have_changed(fact, setting) for fact in facts)
        or (bool(view.options & set(OF_LAWS)) and _speaks_of_another_law(claim))
        or any(_may_be_two_formulas(setting, member) for member in (claim.first, claim.second)),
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


def _may_be_two_formulas(setting: Setting, member: int) -> bool:
    """In a = 1 b = 2, only a gap ends the first formula."""
    first, middle = setting.members()[0], setting.chain.members[member].read()
    if not (0 < member < len(setting.chain.relations) and first and is_name(first) and isinstance(middle, Mul)):
        return False
    before, last = middle.factors[-2:]
    gap = setting.page.source.math[before.span.end : last.span.start] if before.span and last.span else ""
    return is_name(last) and "&" not in gap and bool(_GAP.search(gap))


def _is_unknown(node: Expr) -> bool:
    if isinstance(node, Call):
        return not is_statistic(node) and not is_probability(node)
    return is_func(node, "opaque", "conj", "prime")


def has_differentials(view: View) -> bool:
    return all(any(map(_is_differential, walk(side))) for side in view.sides)


def _is_differential(node: Expr) -> bool:
    """The d of dA or d(xy), outside an integral, was read as a factor or a function."""
    if isinstance(node, Call):
        return node.head == Sym("d") and len(node.args) == 1
    pairs = pairwise(node.factors) if isinstance(node, Mul) else ()
    return any(first == Sym("d") and not is_func(second, "ln", "log") for first, second in pairs)


def _is_words(expr: Expr) -> bool:
    """A remark, or a command that was not understood."""
    return is_func(expr, "opaque") or (isinstance(expr, Sym) and (" " in expr.name.strip() or len(expr.name) > 14))


def _is_degenerate(before: Expr, after: Expr) -> bool:
    def trivial(expr: Expr) -> int:
        return sum(
            (isinstance(node, Add) and any(Neg(term) in node.terms for term in node.terms))
            or (isinstance(node, Div) and node.top == node.bottom)
            or (isinstance(node, Reduce) and not mentions(node.body, node.index))
            for node in walk(expr)
        )

    return trivial(after) > trivial(before)


def _may_have_changed(fact: Naming, setting: Setting) -> bool:
    """A letter takes other numbers as an example goes on, where a table or a function stays."""
    start = setting.page.source.formulas[setting.page.prose.sentence(setting.passage.number).first].outer.start
    return (
        fact.is_number
        and fact.span.start < start
        and not any(isinstance(node, Matrix) for node in walk(fact.definition.value))
    )


def _speaks_of_another_law(claim: Claim) -> bool:
    scope, page = claim.setting.scope, claim.setting.page
    ends = [fact.span.end for side in claim.sides for s in free_symbols(side) if (fact := scope.distribution(s))]
    return bool(CUES["another_law"].search(page.source.prose, max(ends, default=scope.span.start), scope.span.start))


def _is_at_a_value(use: Expr, fact: Naming) -> bool:
    """f(2) is a claim about f, where f(z) may define it anew."""
    return (
        isinstance(use, Call)
        and not fact.is_number
        and bool(fact.definition.parameters)
        and not any(map(free_symbols, use.args))
    )


def _is_set_to_a_constant(link: Judged, view: View) -> bool:
    """An equation with 0, 1 or I on a side is a condition, unless it is the sum of what definitions give."""
    is_constant = [
        not keys_in(side) and not any(isinstance(n, Integral | Reduce) for n in walk(side)) for side in link.claim.sides
    ]
    chain = [member for member in link.claim.setting.members() if member is not None]
    is_stationary = ZERO in link.claim.sides and any(isinstance(node, Derivative) for node in walk(*chain))
    is_evaluated = (
        link.before
        or view.names
        or any(isinstance(node, Integral | Reduce) for node in walk(*link.claim.sides))
        or (ZERO not in link.claim.sides and any(isinstance(node, Operator) for node in walk(*link.claim.sides)))
    )
    return sum(is_constant) == 1 and (is_stationary or not is_evaluated)


def may_be_the_authors_own(name: Expr, view: View) -> bool:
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
    if effect := effect_on_neighbour(link, repair):
        found.add(Evidence.MENDS_BOTH if effect > 0 else Evidence.BREAKS)
    if any(map(_is_unknown, walk(*view.plain[:2]))):
        found.add(Evidence.UNKNOWN_PARTS)
    if has_differentials(view) or _is_degenerate(view.sides[repair.side], edit.result) or _is_words(edit.old):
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
    if edit.slip in _OF_STRUCTURE and (_may_sum_to_one(edit.old) or _may_sum_to_one(edit.new)):
        found.add(Evidence.RELATED)
    if (
        edit.slip is Slip.SYMBOL
        and view.sense
        and any(isinstance(n, Call) and edit.old in n.args for n in walk(*claim.sides))
    ):
        found.add(Evidence.RENAMED)
    if _may_be_a_property(view, repair):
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


def _may_be_a_property(view: View, repair: Repair) -> bool:
    """What the edit undoes may be so: of a kink, a label, a condition, a formal limit or an unknown function."""
    edit, nodes, (left, right) = repair.edit, walk(*view.plain[:2]), view.sides
    is_kinked = any(is_func(node, "bars", *KINKED) for node in nodes) and any(isinstance(n, Derivative) for n in nodes)
    is_bare = any(isinstance(node, Call) and node.head.name == "∇" for node in nodes)
    is_invariance = isinstance(left, Call) and isinstance(right, Call) and key_of(left) == key_of(right)
    is_label = isinstance(edit.old, Sym) and edit.old.name in "yt" and not edit.old.bold
    is_event = isinstance(edit.old, Call) and is_probability(edit.old) and isinstance(edit.old.args[0], Rel)
    is_step = isinstance(edit.old, Pow) and isinstance(edit.old.base, Sym) and mentions(edit.old.exponent, Sym("t"))
    is_at_a_point = any(isinstance(node, Derivative) and node.variable == edit.new for node in nodes)
    ranges = {node.under for node in nodes if isinstance(node, Operator)}
    return bool(
        (edit.slip is Slip.SIGN and is_kinked)
        or (edit.slip is Slip.NUMBER and is_bare)
        # Nobody raises to the first power, so these superscripts count something.
        or (edit.slip in (Slip.NUMBER, Slip.POWER) and any(isinstance(n, Pow) and n.exponent == ONE for n in nodes))
        or (edit.slip is Slip.POWER and (is_event or is_step))
        or (edit.slip is Slip.SYMBOL and is_at_a_point)
        or (len(ranges) > 1 and isinstance(edit.old, Operator))
        or (edit.slip is Slip.INVERSE and is_label)
        or (edit.slip is Slip.ORDER and is_statistic(edit.old))
        or (ZERO in view.sides and view.lowering.doubts)
        or (is_invariance and edit.slip in _OF_SCALE and not is_statistic(left) and not view.names)
    )


def _may_sum_to_one(expr: Expr) -> bool:
    terms = terms_of(expr.body if isinstance(expr, Reduce) else expr)
    heads = {getattr(term.head if isinstance(term, Call) else term, "name", None) for term in terms}
    return (
        isinstance(expr, Add | Reduce)
        and heads <= {"p", "q", "P", "w", r"\pi", r"\alpha", r"\gamma"}
        and not any(isinstance(t, Func) for t in terms)
    )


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
    """The mended link holds, at least where symbols are positive, and not only because its sides have come to vanish."""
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
        reason = f"with it, {'both neighbouring steps hold' if effect > 0 else 'the step holds'}"
        return Verified(
            decision.saying(f"{message}: {repair.edit.slip}" if not decision.mismatch else decision.reason),
            patch if effect >= 0 else None,
            reason,
        )

    span = repair.edit.old.span or claim.members[repair.side].span
    rests_on = (*(fact.span for fact in used_facts(view)), *(premise.span for premise in view.premises))
    member = (claim.first, claim.second)[repair.side]
    return Suspicion(code, span, verify, evidence, repair.edit.slip, member, rests_on)
