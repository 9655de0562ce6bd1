"""Signs that a difference which one edit would mend was meant by the author."""

import re
from collections import Counter
from itertools import pairwise, permutations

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
    Operator,
    Pow,
    Reduce,
    Rel,
    Sym,
    Transpose,
)
from ...expr.walk import factors_of, free_symbols, is_func, mentions, terms_of, walk
from ...latex.vocabulary import GREEK
from ..judging.equality import KINKED, is_overridden
from ..judging.links import Judged
from ..lexicon import CUES
from ..model.chance import is_statistic
from ..model.claim import Claim
from ..model.definitions import Definition, is_name, is_probability, key_of, keys_in
from ..model.dependence import subject_of
from ..model.facts import Naming, Unread
from ..model.lowering import UNREAD_RANGE
from ..model.probability import is_divergence
from ..model.senses import Upto
from ..model.setting import Setting
from ..model.view import View
from ..repair.alignment import all_factors, differences
from ..repair.edits import Edit, Slip
from ..repair.search import Repair

_GAP = re.compile(r"\n|\\[ ;]|\\q?quad|\\\\|~")
_TAG = re.compile(r"[)}] \(\d+\)$")
_LONG_CALL, _LONG_LINK, _NEAR, _AT_ONCE = 14, 30, 1000, 40
_OF_SCALE = {Slip.FACTOR, Slip.SIGN, Slip.INVERSE, Slip.NUMBER}


def may_be_two_formulas(setting: Setting, member: int) -> bool:
    """In a = 1 b = 2, only a gap ends the first formula."""
    first, middle = setting.members()[0], setting.chain.members[member].read()
    if not (0 < member < len(setting.chain.relations) and first and is_name(first) and isinstance(middle, Mul)):
        return False
    before, last = middle.factors[-2:]
    gap = setting.page.source.math[before.span.end : last.span.start] if before.span and last.span else ""
    return is_name(last) and "&" not in gap and bool(_GAP.search(gap))


def changes_unknowns(view: View) -> bool:
    """The step does more than copy what is unknown in it, or else it is too short to show that."""
    left, right = ({node for node in walk(side) if _is_unknown(node)} for side in view.plain[:2])
    is_copied = left == right and len(walk(*view.sides)) >= _LONG_LINK and not view.sense
    is_copied &= not any(isinstance(node, Derivative | Integral) for node in walk(*view.plain[:2]))
    return bool(left or right) and not is_copied


def _is_unknown(node: Expr) -> bool:
    if isinstance(node, Call):
        return not is_statistic(node) and not is_probability(node)
    return is_func(node, "opaque", "conj", "prime")


def has_differentials(view: View) -> bool:
    return all(any(map(_is_differential, walk(side))) for side in view.sides)


def is_summed_by_group(view: View) -> bool:
    """One side sums where y_i = k, and the samples do not know what range such labels have."""
    left, right = (
        sum(each.op == "=" for node in walk(side) if isinstance(node, Reduce) for each in node.conditions)
        for side in view.sides
    )
    counts = [sum(isinstance(node, Reduce) for node in walk(side)) for side in view.sides]
    return bool((left or right) and view.lowering.doubts) and counts[0] != counts[1]


def _is_differential(node: Expr) -> bool:
    """The d of dA or d(xy), or the δ of a variation, outside an integral, was read as a factor or a function."""
    if isinstance(node, Call):
        return node.head == Sym("d") and len(node.args) == 1
    pairs = pairwise(node.factors) if isinstance(node, Mul) else ()
    return any(first in (Sym("d"), Sym(r"\delta")) and not is_func(second, "ln", "log") for first, second in pairs)


def is_words(expr: Expr) -> bool:
    """A remark, or a command that was not understood."""
    return is_func(expr, "opaque") or (isinstance(expr, Sym) and (" " in expr.name.strip() or len(expr.name) > 14))


def is_degenerate(before: Expr, after: Expr) -> bool:
    def trivial(expr: Expr) -> int:
        return sum(
            (isinstance(node, Add) and any(Neg(term) in node.terms for term in node.terms))
            or (isinstance(node, Div) and node.top == node.bottom)
            or (isinstance(node, Reduce) and not mentions(node.body, node.index))
            for node in walk(expr)
        )

    return trivial(after) > trivial(before)


def may_have_changed(fact: Naming, setting: Setting) -> bool:
    """A letter takes other numbers as an example goes on, where a table or a function stays."""
    start = setting.page.source.formulas[setting.page.prose.sentence(setting.passage.number).first].outer.start
    others = setting.scope.recent(Naming, fact.definition.key)
    is_one_of_several = any(
        other.is_number and other.span.start >= start and other.definition.value != fact.definition.value
        for other in others
        if other.definition.name == fact.definition.name or free_symbols(fact.definition.name)[1:]
    )
    # As g(r) = r, which is to be solved.
    is_a_fixed_point = fact.definition.value in fact.definition.parameters
    # The matrices of one exercise are not those of the next.
    is_of_another = len({other.definition.value for other in others if other.is_number}) > 1
    is_of_another &= fact.is_number and not setting.scope.is_within(fact, _NEAR)
    # What follows at once solves for it anew.
    later = (other for other in setting.scope.recent(Naming, fact.definition.key, _AT_ONCE) if other not in others)
    is_of_another |= fact.is_number and any(other.definition.name == fact.definition.name for other in later)
    # A function may have been given another formula since.
    is_of_another |= bool(fact.definition.parameters) and _is_followed_by_another(fact, others, setting)
    return (
        is_a_fixed_point
        or is_of_another
        or (
            fact.is_number
            and (fact.span.start < start or is_one_of_several)
            and not any(isinstance(node, Matrix) for node in walk(fact.definition.value))
            and not _is_put_in(fact, setting)
        )
    )


def _is_followed_by_another(fact: Naming, others: list[Naming], setting: Setting) -> bool:
    later = (other for other in others if other.span.start > fact.span.end and other.definition.parameters)
    return not setting.scope.is_within(fact, _NEAR) and not setting.scope.is_cited(fact) and any(later)


def _is_put_in(fact: Naming, setting: Setting) -> bool:
    """The chain itself goes on with that number in the place of the letter."""
    name, value = fact.definition.name, fact.definition.value
    steps = (pair for pair in pairwise(setting.members()) if None not in pair)
    changes = (
        change
        for before, after in steps
        for change in differences(before or ZERO, after or ZERO)
        if after != value
        and not any(isinstance(node, Matrix) for node in walk(change.after))
        and len(keys_in(change.before)) <= len(walk(change.after))
    )
    return any(name in walk(change.before) and value in walk(change.after) for change in changes if not change.slip)


def speaks_of_another_law(claim: Claim) -> bool:
    scope, page = claim.setting.scope, claim.setting.page
    spans = [fact.span for side in claim.sides for s in free_symbols(side) if (fact := scope.distribution(s))]
    return bool(spans) and page.says_between(max(spans, key=lambda span: span.end), scope.span, "another_law")


def is_set_to_a_constant(link: Judged, view: View) -> bool:
    """An equation with 0, 1 or I on a side is a condition, unless it is the sum of what definitions give."""
    is_constant = [
        not keys_in(side) and not any(isinstance(n, Integral | Reduce) for n in walk(side)) for side in link.claim.sides
    ]
    chain = [member for member in link.claim.setting.members() if member is not None]
    is_stationary = ZERO in link.claim.sides and any(isinstance(node, Derivative) for node in walk(*chain))
    is_evaluated = (
        (link.before and link.before.claim.relation == "=")
        or view.names
        or any(isinstance(node, Integral | Reduce) for node in walk(*link.claim.sides))
        or (ZERO not in link.claim.sides and any(isinstance(node, Operator) for node in walk(*link.claim.sides)))
    )
    return sum(is_constant) == 1 and (is_stationary or not is_evaluated)


def may_be_one_case(view: View) -> bool:
    """The slope of |x| is written out for each sign in turn."""
    nodes = walk(*view.plain[:2])
    slopes = [node.body for node in nodes if isinstance(node, Derivative)]
    return any(is_func(node, "bars", *KINKED) for node in walk(*slopes)) and not view.typing.has_arrays


def is_an_update(claim: Claim) -> bool:
    """As A = A - B, which programs write."""
    name, value = claim.sides
    return isinstance(name, Sym) and mentions(value, name)


def may_be_restricted(claim: Claim, view: View) -> bool:
    """The page says something of its symbols that the view does not use."""
    scope, symbols = claim.setting.scope, [symbol for side in view.plain for symbol in free_symbols(side)]
    constraints = scope.constraints(frozenset(symbol.family for symbol in symbols))
    stated = {fact.span for fact in constraints if not is_overridden(fact, view)}
    return bool(
        (stated - {name.span for name in view.names if isinstance(name, Naming)} and not view.premises)
        or any(scope.description(symbol).is_unread for symbol in symbols)
        or any(fact.is_formula for symbol in symbols for fact in scope.recent(Unread, symbol.name))
    )


def may_be_the_authors_own(name: Expr, view: View) -> bool:
    """A plain letter that has a standard meaning here may as well be defined anew."""
    return (
        isinstance(name, Call)
        and any(isinstance(each, Definition) and each.key == key_of(name) for each in view.names)
        and len(name.args) < 3
        and (
            name.head.name in {r"\phi", r"\varphi", r"\psi", "B", "U", "N"}
            or (name.head.name == r"\sigma" and not view.setting.page.speaks_of("sigmoid"))
        )
    )


def may_be_a_property(view: View, repair: Repair) -> bool:
    """What the edit undoes may be so: of a label, a condition, a formal limit or an unknown function."""
    edit, nodes, (left, right) = repair.edit, walk(*view.plain[:2]), view.sides
    is_bare = any(isinstance(node, Call) and node.head.name == "∇" for node in nodes)
    is_invariance = isinstance(left, Call) and isinstance(right, Call) and key_of(left) == key_of(right)
    is_invariance &= len(walk(left)) < _LONG_CALL or (isinstance(left, Call) and is_probability(left))
    has_formula = any(each.key not in keys_in(each.value) for each in view.unfolding.definitions)
    is_event = isinstance(edit.old, Call) and is_probability(edit.old) and isinstance(edit.old.args[0], Rel)
    is_step = (
        isinstance(edit.old, Pow) and isinstance(edit.old.base, Sym | Call) and _may_count(view, edit.old.exponent)
    )
    is_at_a_point = any(isinstance(n, Derivative) and subject_of(n.variable) == subject_of(edit.new) for n in nodes)
    own, other = (sum(map(is_statistic, walk(view.sides[side]))) for side in (repair.side, 1 - repair.side))
    may_be_a_moment = own < other and edit.old not in walk(view.sides[1 - repair.side])
    is_permuted = any(getattr(place, "positions", ()) for place in getattr(edit.old, "positions", ()))
    is_outermost = edit.new in (edit.result, *(edit.result.args if is_func(edit.result, "bars", "norm") else ()))
    optima = [side.name for side in view.sides if isinstance(side, Operator) and side.name in ("max", "min")]
    integrated = [node.variable for node in nodes if isinstance(node, Integral)]
    ranges = {node.under for node in nodes if isinstance(node, Operator)}
    return bool(
        (edit.slip is Slip.NUMBER and is_bare)
        or (edit.slip in (Slip.FACTOR, Slip.NUMBER) and any(map(_adds_paths, walk(*view.sides))))
        # Of several places of a variable, each may be held fixed in turn.
        or (edit.slip in (Slip.FACTOR, Slip.TERM) and view.names and _splits_a_slope(left, right))
        # A word may be an operator, and what is raised on a function may say which one it is.
        or (edit.slip in (Slip.INVERSE, Slip.POWER) and _is_a_word(edit.old))
        or (edit.slip is Slip.POWER and _is_labelled_above(edit.old))
        # A bar may be the complex conjugate.
        or (edit.slip is Slip.SYMBOL and _is_barred(edit) and any(is_func(node, "bars") for node in nodes))
        or (edit.slip is Slip.INDEX and _is_a_whole_argument(view, edit.old))
        # Nobody raises to the first power, so these superscripts count something.
        or (edit.slip in (Slip.NUMBER, Slip.POWER) and any(isinstance(n, Pow) and n.exponent == ONE for n in nodes))
        or (edit.slip is Slip.POWER and (is_event or is_step))
        # A Kronecker delta may be the first term of the sum.
        or (edit.slip is Slip.LIMIT and any(is_func(term, "delta") for side in view.sides for term in terms_of(side)))
        or (edit.slip is Slip.SYMBOL and (is_at_a_point or may_be_a_moment or _names_the_law(edit)))
        or (edit.slip is Slip.INDEX and (is_permuted or _may_be_a_column(view, edit)))
        or (edit.slip is Slip.SIGN and edit.is_whole and _only_reorders(*repair.sides))
        # Both max f = min -f and min f = min f/2 say that two problems are the same.
        or (edit.slip is Slip.SIGN and set(optima) == {"max", "min"})
        or (edit.slip in (Slip.FACTOR, Slip.NUMBER) and len(optima) == 2 and _scales_the_objective(view, repair))
        # A variable of integration stands for the random variable of the other side.
        or (edit.slip is Slip.INDEX and edit.old in integrated and any(map(is_statistic, nodes)))
        # A series is cut off where its terms vanish.
        or (isinstance(edit.old, Reduce) and edit.slip in (Slip.INDEX, Slip.LIMIT) and _cuts_a_series(view))
        or (edit.slip is Slip.TRANSPOSE and repair.sides[0] == repair.sides[1])
        or (len(ranges) > 1 and isinstance(edit.old, Operator))
        # An orthogonal matrix has its transpose for an inverse, and an unknown function may be symmetric.
        or (edit.slip is Slip.INVERSE and isinstance(edit.old, Transpose))
        or (edit.slip is Slip.ORDER and _may_be_symmetric(view, edit.old))
        or (edit.slip is Slip.POWER and view.sense and view.sense.upto is Upto.OPTIMUM and is_outermost)
        or (ZERO in view.sides and view.lowering.doubts)
        # Only the page knows which values an unknown function takes.
        or (edit.slip is Slip.INDEX and not all(map(keys_in, view.sides)) and any(map(_is_unknown, nodes)))
        or (edit.slip is Slip.FACTOR and UNREAD_RANGE in view.lowering.doubts and bool(view.premises))
        or (is_invariance and edit.slip in _OF_SCALE and not is_statistic(left) and not has_formula)
    )


def _scales_the_objective(view: View, repair: Repair) -> bool:
    objective = view.sides[repair.side]
    return repair.edit.old is objective or repair.edit.old is getattr(objective, "body", None)


def _cuts_a_series(view: View) -> bool:
    left, right = ({node.upper == INFINITY for node in walk(side) if isinstance(node, Reduce)} for side in view.sides)
    return bool(view.lowering.doubts) and left != right


def may_end_in_a_tag(claim: Claim) -> bool:
    """A number in brackets stands apart after a formula in letters, where it may number the equation."""
    return any(_TAG.search(claim.setting.text(member.span)) for member in claim.members) and all(
        map(keys_in, claim.sides)
    )


def _names_the_law(edit: Edit) -> bool:
    """The step may say which density a p(…) is."""
    old, new = (isinstance(each, Call) and is_probability(each) for each in (edit.old, edit.new))
    return isinstance(edit.old, Call) and isinstance(edit.new, Call) and old != new


def _is_barred(edit: Edit) -> bool:
    return isinstance(edit.old, Sym) and edit.old.accents == ("bar",) and edit.old.name == getattr(edit.new, "name", "")


def _adds_paths(side: Expr) -> bool:
    """The terms of a chain rule are partial slopes, though one of them is written like the total slope."""
    products = [[f for f in all_factors(term) if isinstance(f, Derivative) and is_name(f)] for term in terms_of(side)]
    return len(products) > 1 and all(products) and any(slopes[1:] for slopes in products)


def _splits_a_slope(left: Expr, right: Expr) -> bool:
    return isinstance(right, Add) and all(isinstance(term, Derivative) for term in (left, *right.terms))


def _is_a_word(part: Expr) -> bool:
    return isinstance(part, Sym) and len(part.name.lstrip("\\")) > 2 and part.name not in GREEK and "{" not in part.name


def _is_labelled_above(old: Expr) -> bool:
    """As the β of d^β(s)."""
    if not (isinstance(old, Pow) and isinstance(old.base, Call) and isinstance(old.exponent, Sym)):
        return False
    above, argument = old.exponent.span, old.base.args[0].span
    return bool(above and argument and above.start < argument.start)


def _is_a_whole_argument(view: View, part: Expr) -> bool:
    """A function of a vector is a function of its entries."""
    calls = (node for node in walk(*view.sides) if isinstance(node, Call) and not is_probability(node))
    is_whole = isinstance(part, Sym) and not part.indices
    has_slope = any(isinstance(node, Derivative) for node in walk(*view.sides))
    return is_whole and has_slope and any(part is arg for call in calls for arg in call.args)


def may_sum_to_one(expr: Expr) -> bool:
    terms = terms_of(expr.body if isinstance(expr, Reduce) else expr)
    heads = {getattr(term.head if isinstance(term, Call) else term, "name", None) for term in terms}
    return (
        isinstance(expr, Add | Reduce)
        and heads <= {"p", "q", "P", "w", r"\pi", r"\alpha", r"\gamma"}
        and not any(isinstance(t, Func) for t in terms)
    )


def _may_be_symmetric(view: View, call: Expr) -> bool:
    if not isinstance(call, Call) or is_probability(call) or is_divergence(call):
        return False
    return is_statistic(call) or all(each.key != key_of(call) for each in view.unfolding.definitions)


def _may_be_a_column(view: View, edit: Edit) -> bool:
    """The entries of a_i may be a_ki as well as a_ik, and a table that stands nowhere whole may be symmetric."""
    old, new = edit.old, edit.new
    if not (isinstance(old, Sym) and isinstance(new, Sym) and old.indices[1:] and old.indices == new.indices[::-1]):
        return False
    namesakes = (node for node in walk(*view.sides) if isinstance(node, Sym) and node.name.lower() == old.name.lower())
    ranks = {len(symbol.indices) for symbol in namesakes}
    return 1 in ranks or 0 not in ranks


def _only_reorders(left: Expr, right: Expr) -> bool:
    """Factors may anticommute."""
    first, second = (factors_of(side.arg if isinstance(side, Neg) else side) for side in (left, right))
    return first != second and Counter(first) == Counter(second)


def is_an_implicit_slope(side: Expr) -> bool:
    """Partial derivatives do not cancel like fractions: where F stays the same, dy/dx is -F_x / F_y."""
    slope = side.arg if isinstance(side, Neg) else None
    if not (isinstance(slope, Div) and isinstance(slope.top, Derivative) and isinstance(slope.bottom, Derivative)):
        return False
    return slope.top.body == slope.bottom.body


def is_a_sign_label(edit: Edit) -> bool:
    """A label that is ±1 is its own inverse."""
    return edit.slip is Slip.INVERSE and isinstance(edit.old, Sym) and edit.old.name in "yt" and not edit.old.bold


def _may_count(view: View, superscript: Expr) -> bool:
    """It is a time, a set, or an index that the link does not sum over."""
    is_summed = any(isinstance(node, Reduce) and node.index == superscript for node in walk(*view.sides))
    is_index = isinstance(superscript, Sym) and superscript.name in view.setting.page.summed_letters
    is_a_set = isinstance(superscript, Sym) and superscript.name.startswith(r"\mathcal")
    return mentions(superscript, Sym("t")) or (is_index and not is_summed) or is_a_set


def is_stated(claim: Claim, repair: Repair) -> bool:
    """The edit is a recent equation, or lies in one side of one whose other side the link has opposite it."""
    scope, own, other = claim.setting.scope, walk(claim.sides[repair.side]), walk(claim.sides[1 - repair.side])
    recent = (fact.relation for fact in scope.constraints(keys_in(claim.sides[0])) if scope.is_within(fact, _NEAR))
    return any(
        relation.op == "="
        and here in own
        and ((there in other and repair.edit.old in walk(here)) or (here, there) == (repair.edit.old, repair.edit.new))
        for relation in recent
        for here, there in permutations((relation.left, relation.right))
    )


def only_drops_factors(claim: Claim) -> bool:
    """Any of them may be a constant."""
    before, after = (set(factors_of(side)) for side in claim.sides)
    return claim.relation == "∝" and after < before


def is_by_symmetry(claim: Claim) -> bool:
    """Its sentence says that something is even or symmetric, and it has an unknown function or law."""
    calls = (node for node in walk(*claim.sides) if isinstance(node, Call) and not is_statistic(node))
    return any(calls) and bool(CUES["symmetry"].search(claim.setting.words))


def may_have_other_ends(claim: Claim) -> bool:
    """A sum does not say where it begins, or a last factor is written out as 1."""
    nodes = walk(*claim.sides)
    has_a_one = any(is_func(node, "dot", "times") and node.args[-1] == ONE for node in nodes)
    return has_a_one or any(isinstance(node, Reduce) and node.lower is None for node in nodes)


def may_have_a_set_limit(claim: Claim) -> bool:
    """A limit that only one side has was given a value shortly before. Values are not put into limits."""
    scope = claim.setting.scope
    left, right = (
        {symbol for node in walk(side) if isinstance(node, Reduce) for symbol in free_symbols(node.upper or ZERO)}
        for side in claim.sides
    )
    lone = (left - set(walk(claim.sides[1]))) | (right - set(walk(claim.sides[0])))
    if any(isinstance(node, Transpose) for node in walk(*claim.sides)):
        # A product of vectors has a sum whose limit is not written.
        return False
    return any(scope.is_within(fact, _NEAR) for symbol in lone for fact in scope.recent(Naming, symbol.family))
