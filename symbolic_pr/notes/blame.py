"""Which member of a failing link is at fault, and the fix that mends it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from ..expr.nodes import Add, Expr, Mul
from ..expr.walk import transform
from ..proof.verdict import Verdict
from .chain import ChainInContext, Claim
from .comparison import members
from .edits import Edit, edits
from .repair import Repair, recomputed, working_edits, written_out

# An edited member keeps nearly the shapes that it had, so a short search is enough.
_ATTEMPTS = 60


@dataclass(frozen=True)
class Blame:
    """One edit of `member` makes the link hold. `repair` is None if the link on its far side would then fail."""

    member: int
    repair: Repair | None
    fix_reason: str = ""
    # The edit only makes the two sides the same formula, as it would for the condition AB = BA.
    is_trivial: bool = False
    # The link on the member's far side failed too, and the edit mends that as well.
    is_corroborated: bool = False


def find_blame(context: ChainInContext, link: int) -> Blame | None:
    """The later member is suspected first. The earlier one is beyond suspicion if its own link holds."""
    before = context.comparison(link - 1)
    is_anchored = before is not None and before.holds and context.claim(link - 1) is not Claim.NAMING
    if is_anchored:
        return _blame(context, link, link + 1)
    # An error that the later members carry on is theirs, unless the earlier one plainly lacks a transpose.
    after = context.comparison(link + 1)
    if after and after.holds and (earlier := _blame(context, link, link, only_transposes=True)) and earlier.repair:
        return earlier
    return _blame(context, link, link + 1) or _blame(context, link, link)


def _blame(context: ChainInContext, link: int, member: int, *, only_transposes: bool = False) -> Blame | None:
    expr, other = context.members[member], context.members[2 * link + 1 - member]
    far_link = link + 1 if member > link else link - 1
    if expr is None or other is None:
        return None

    def holds(at: int, edited: Expr) -> bool:
        comparison = context.with_member(at, member, edited, _ATTEMPTS)
        return comparison is not None and comparison.holds

    def mends_both(edited: Expr) -> bool:
        return holds(link, edited) and (not _is_at_stake(context, far_link) or holds(far_link, edited))

    fallback = None
    candidates = edits(expr, other, ("transpose",)) if only_transposes else _candidates(context, link, member)
    for edit in working_edits(expr, candidates, lambda edited: holds(link, edited)):
        # Σ_1 + Σ_2 = 2Σ_1 is true of equal covariances, and no slip of an index.
        if members(edit.applied_to(expr)) | members(other) < members(expr) | members(other) and not _is_at_stake(
            context, far_link
        ):
            continue
        is_trivial = _unordered(edit.applied_to(expr)) == _unordered(other)
        if mends_both(edit.applied_to(expr)) and (repair := _written(context, member, edit, mends_both)):
            links = [at for at in (link, far_link) if holds(at, repair.member)]
            return Blame(member, repair, _fix_reason(context, member, repair, links), is_trivial, len(links) == 2)
        fallback = fallback or Blame(member, None, is_trivial=is_trivial)
    return fallback


def _candidates(context: ChainInContext, link: int, member: int) -> Iterator[Edit]:
    comparison = context.comparison(link)
    assert comparison is not None
    expr, other = (comparison.right, comparison.left) if member > link else (comparison.left, comparison.right)
    reading = comparison.fullest
    if comparison.is_arithmetic and reading:
        return chain(recomputed(expr, reading.sides[member == link]), edits(expr, other))
    if (mismatch := comparison.suspicion.mismatch) is None:
        return edits(expr, other)
    place = mismatch.span or context.chain.span
    by_shape = edits(expr, other, ("transpose", "order", "inverse"))
    return iter(
        sorted(by_shape, key=lambda edit: not (edit.old.span and place.start <= edit.old.span.start < place.end))
    )


def _is_at_stake(context: ChainInContext, link: int) -> bool:
    """Whether a fix must also satisfy this link: it holds now, or it is a step that could be judged."""
    comparison = context.comparison(link)
    if comparison is None:
        return False
    is_understood = context.claim(link) is Claim.STEP and not comparison.unmatched_symbols()
    return (is_understood and comparison.suspicion.verdict is Verdict.REFUTED) or comparison.holds


def _written(context: ChainInContext, member: int, edit: Edit, works: Callable[[Expr], bool]) -> Repair | None:
    expr = context.members[member]
    assert expr is not None
    return written_out(edit, context.chain.members[member], expr, context.document.source.math, context.read, works)


def _fix_reason(context: ChainInContext, member: int, repair: Repair, links: list[int]) -> str:
    comparisons = [context.with_member(link, member, repair.member, _ATTEMPTS) for link in links]
    verdicts = {c.confirmation.verdict for c in comparisons if c and c.confirmation}
    state = Verdict.PROVED if verdicts == {Verdict.PROVED} else Verdict.CONFIRMED
    return f"with it, {'both neighbouring steps are' if len(links) == 2 else 'the step is'} {state}"


def _unordered(expr: Expr) -> Expr:
    def ordered(node: Expr) -> Expr:
        if isinstance(node, Mul):
            return Mul(tuple(part for f in node.factors for part in (f.factors if isinstance(f, Mul) else (f,))))
        return Add(tuple(sorted(node.terms, key=repr))) if isinstance(node, Add) else node

    return transform(expr, ordered)


def fitting_edit(context: ChainInContext, link: int, member: int) -> Blame | None:
    """For a definition, where there is no value to compare: the transposition that makes its shapes fit."""
    expr = context.members[member]
    assert expr is not None

    def fits(edited: Expr) -> bool:
        comparison = context.with_member(link, member, edited, _ATTEMPTS)
        return comparison is not None and any(not r.far_fetched for r in comparison.as_written.readings.usual())

    found = list(working_edits(expr, edits(expr, expr, ("transpose",)), fits))
    if not found:
        return None
    repair = _written(context, member, found[0], fits) if len(found) == 1 else None
    return Blame(member, repair, "no other single transposition makes the shapes fit")
