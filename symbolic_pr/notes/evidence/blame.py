"""Which of two members is wrong, where an edit of either would mend their link."""

from collections.abc import Iterator

from ...expr.nodes import Add, Call, Derivative, Div, Expr, Integral, Matrix, Neg, Pow, Transpose
from ...expr.walk import children, is_func, terms_of, unsigned, walk
from ..judging.links import Judged
from ..model.view import View
from ..repair.edits import Edit, Slip
from ..repair.search import Repair
from ..suspicion import Evidence, Suspicion
from .of_edit import telling_departures


def is_rather_the_earlier(link: Judged) -> bool:
    """A member that agrees with its other neighbour, or else with the page's habits, is the less likely to be wrong."""
    before, after = (bool(other and other.standing.holds) for other in (link.before, link.after))
    if before or after:
        return not before
    return bool(telling_departures(link.claim, 0)) and not telling_departures(link.claim, 1)


def edits_the_task(link: Judged, repair: Repair, suspicion: Suspicion) -> bool:
    """The edit would make the first formula of a chain, or one that holds, fit a wrong result, as -∇f does for ∇f."""
    if repair.side == 0 and link.before and link.before.standing.holds and link.before.claim.relation == "=":
        return True
    earlier = link.before and link.before.claim
    is_first = repair.side == 0 and (not earlier or not earlier.is_readable or earlier.lone_name == 0)
    if not is_first or not suspicion.evidence.isdisjoint({Evidence.MENDS_BOTH, Evidence.AS_ELSEWHERE}):
        return False
    edit, task = repair.edit, link.claim.sides[0]
    is_of_an_entry = is_func(task, "bars", "det") and isinstance(task.args[0], Matrix)
    is_of_a_term = edit.slip is Slip.SIGN and edit.old in terms_of(task) and isinstance(unsigned(edit.old), Integral)
    is_of_the_whole = is_of_a_term or (edit.is_whole and isinstance(task, Derivative | Integral))
    is_of_an_argument = isinstance(task, Call) and edit.slip is Slip.POWER and edit.old in task.args
    return (
        is_of_an_entry or is_of_the_whole or is_of_an_argument or edit.slip is Slip.ORDER or _negates_a_first_term(edit)
    )


def is_second_best(view: View, repair: Repair) -> bool:
    """A mark was rather lost than added, and neither (-x - μ)² nor -x + x is meant."""
    edit = repair.edit
    if edit.slip is Slip.INDEX:
        # Where all ranges are the same, either of two indices will do.
        mixed = (view.but(variation=variation) for variation in (1, 2))
        return not all(other.obstacle or other.seems_to_hold_for(repair.sides) for other in mixed)
    if isinstance(edit.old, Transpose | Pow) and edit.new is children(edit.old)[0]:
        return True
    before, after = (_count_faults_of_density(side) for side in (view.sides[repair.side], edit.result))
    return after > before or _negates_a_first_term(edit)


def _count_faults_of_density(side: Expr) -> int:
    """The exponentials of a positive square, and the factorials of a sample above a bar. No density has either."""
    exponents = (node.args[0] for node in walk(side) if is_func(node, "exp"))
    growing = (each for each in exponents if sum(isinstance(node, Neg) for node in _outside_squares(each)) % 2 == 0)
    squares = sum(any(isinstance(node, Pow) and isinstance(node.base, Add) for node in walk(each)) for each in growing)
    tops = walk(*(node.top for node in walk(side) if isinstance(node, Div)))
    return squares + sum(is_func(node, "factorial") and bool(getattr(node.args[0], "positions", ())) for node in tops)


def _outside_squares(expr: Expr) -> Iterator[Expr]:
    yield expr
    for child in () if isinstance(expr, Pow) else children(expr):
        yield from _outside_squares(child)


def _negates_a_first_term(edit: Edit) -> bool:
    nodes = walk(edit.result)
    sums = [node.base for node in nodes if isinstance(node, Pow) and isinstance(node.base, Add)]
    sums += [node.args[0] for node in nodes if is_func(node, "norm") and isinstance(node.args[0], Add)]
    sums += [node for node in nodes if isinstance(node, Add) and edit.old in node.terms]
    return edit.slip is Slip.SIGN and isinstance(edit.new, Neg) and any(each.terms[0] is edit.new for each in sums)
