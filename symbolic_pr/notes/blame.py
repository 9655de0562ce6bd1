"""Which member of a failing link is at fault, and the fix that mends it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ..expr.nodes import Add, Expr, Mul, Sym, as_expr
from ..expr.walk import transform, walk
from ..proof.verdict import Verdict
from ..reading.declared import kin
from .chain import ChainInContext, Claim
from .comparison import REPAIR_ATTEMPTS, members
from .edits import STRONG, WEAK, Edit, edits
from .repair import Repair, first_repair, recomputed, working_edits, written_out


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
    kind: str = ""

    @property
    def is_weak(self) -> bool:
        """An unstated fact, such as that a term vanishes or two symbols are equal, would do what the edit does."""
        return self.kind in WEAK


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
    if _is_at_stake(context, link - 1) and (between := _blame(context, link, link)) and between.is_corroborated:
        return between
    later = _blame(context, link, link + 1)
    if later and (not later.is_weak or later.is_corroborated):
        return later
    earlier = _blame(context, link, link)
    return earlier if earlier and not (later and earlier.is_weak) else later


def stray_symbol(context: ChainInContext, link: int, unmatched: list[Sym]) -> Blame | None:
    """A symbol that the notes use nowhere else, in the place of one that they do."""
    uses = context.document.uses
    for member in (link + 1, link):
        expr, other = context.members[member], context.members[2 * link + 1 - member]
        assert expr is not None and other is not None
        strays = [n for n in walk(expr) if isinstance(n, Sym) and n in unmatched and uses[kin(n)] == 1]
        meant = [s for s in unmatched if uses[kin(s)] > sum(n == s for n in walk(other)) > 0]
        swaps = [
            Edit(old, new, "symbol")
            for old in strays
            for new in meant
            if old.name != new.name or old.indices != new.indices
        ]

        def works(edited: Expr, member: int = member, other: Expr = other) -> bool:
            comparison = context.with_member(link, member, edited, REPAIR_ATTEMPTS)
            return _unordered(edited) != _unordered(other) and comparison is not None and comparison.holds

        if swaps and (repair := first_repair(context, member, swaps, works)):
            return Blame(member, repair, _fix_reason(context, member, repair, [link]))
    return None


def _blame(context: ChainInContext, link: int, member: int, *, only_transposes: bool = False) -> Blame | None:
    expr, other = context.members[member], context.members[2 * link + 1 - member]
    far_link = link + 1 if member > link else link - 1
    if expr is None or other is None:
        return None

    def holds(at: int, edited: Expr) -> bool:
        comparison = context.with_member(at, member, edited, REPAIR_ATTEMPTS)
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
        if mends_both(edit.applied_to(expr)) and (repair := written_out(edit, context, member, mends_both)):
            links = [at for at in (link, far_link) if holds(at, repair.member)]
            reason = _fix_reason(context, member, repair, links)
            return Blame(member, repair, reason, is_trivial, len(links) == 2, edit.kind)
        fallback = fallback or Blame(member, None, is_trivial=is_trivial, kind=edit.kind)
    return fallback


def _candidates(context: ChainInContext, link: int, member: int) -> Iterator[Edit]:
    comparison = context.comparison(link)
    assert comparison is not None
    expr, other = (comparison.right, comparison.left) if member > link else (comparison.left, comparison.right)
    reading = comparison.fullest
    if comparison.is_arithmetic and reading:
        if as_expr(100) in walk(other) and any(item.kind == "%" for item in context.chain.members[member].items):
            return iter(())
        return chain(recomputed(expr, reading.sides[member == link]), edits(expr, other, STRONG))
    if (mismatch := comparison.suspicion.mismatch) is None:
        # A weak edit counts only if it mends the far link too, or as the fix of what is known to be wrong.
        far_link = link + 1 if member > link else link - 1
        is_worth_it = _is_at_stake(context, far_link) or context.claim(link) is Claim.STEP or context.has_premises
        return edits(expr, other, None if is_worth_it else STRONG)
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


def _fix_reason(context: ChainInContext, member: int, repair: Repair, links: list[int]) -> str:
    comparisons = [context.with_member(link, member, repair.member, REPAIR_ATTEMPTS) for link in links]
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
    """For a definition, where there is no value to compare: the transposition or order that makes its shapes fit."""
    expr = context.members[member]
    assert expr is not None

    def fits(edited: Expr) -> bool:
        comparison = context.with_member(link, member, edited, REPAIR_ATTEMPTS)
        return comparison is not None and any(not r.far_fetched for r in comparison.as_written.readings.usual())

    found = list(working_edits(expr, edits(expr, expr, ("transpose",)), fits))
    found = found or list(working_edits(expr, edits(expr, expr, ("order",)), fits))
    if not found:
        return None
    repair = written_out(found[0], context, member, fits) if len(found) == 1 else None
    return Blame(member, repair, "no other edit of that kind makes the shapes fit")
