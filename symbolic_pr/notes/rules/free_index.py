"""An index that only one member of an equation has, and that nothing gives a value.

    c_ij = Σ_k a_ik b_kl

A formula may hold for every value of such an index, so there must also be a sign that it stands for another one.
"""

from collections import Counter
from collections.abc import Iterator

from ..model.glyphs import Row, equations, letters_in, within
from ..model.indices import Use, bound_by, free_in, uses_in
from ..model.page import USUAL_INDICES, Page, Passage
from ..suspicion import Suspicion, plain

_INDICES = frozenset("ijkl")
_SHORT = 3


def free_index(_page: Page, passage: Passage) -> Iterator[Suspicion]:
    if not passage.has_equation or not any(glyph.text in _INDICES for row in passage.rows[1:] for glyph in row):
        return
    formula = passage.rows[0]
    # The < and > of an inner product cut a member in three.
    if {"<", ">"} <= {glyph.text for glyph in formula}:
        return
    for members in (members for members in equations(formula) if len(members) > 1 and _is_plain(members[0])):
        uses = [list(uses_in(member)) for member in members]
        free = [free_in(own) for own in uses]
        summed = {use.letter.text for own in uses for use in own if use.is_bound_by(use.sums)}
        for number, own in enumerate(uses[1:], 1):
            given = {glyph.text for glyph in formula}.union(*free[:number], *free[number + 1 :])
            counts = Counter(use.letter.text for use in own)
            # g_i = g_j is a condition, and y_i = m_j an assignment.
            defines = len(members[0]) == 1 and members[0][0].text not in counts and len(own) > _SHORT
            has_lost_one = bool(free[0] & _INDICES - counts.keys()) and (
                defines or any(use.sums for use in own) > any(use.sums for use in uses[0])
            )
            for use in (use for use in own if use.letter.text in _INDICES - given and _is_unbound(use)):
                if (
                    use.owner
                    and (has_lost_one or _displaces_summed(use, counts, summed))
                    and _is_plain(members[number])
                ):
                    yield plain("index", use.owner.span, f"nothing gives the index ${use.letter.text}$ a value")


def _is_plain(member: Row) -> bool:
    return bool(member) and not any(glyph.kind in {"macro", "dots", "text", "unknown"} for glyph in within(member))


def _is_unbound(use: Use) -> bool:
    """A sum in an earlier term still reaches it, unless a sum of its own term takes up an index of that one."""
    if not use.owner or use.owner.kind != "letter" or use.letter.below or letters_in(use.owner.indices) - USUAL_INDICES:
        return False
    if any(use.owner in within([binder]) for binder in use.binders) or use.is_bound_by(use.binders):
        return False
    before = {letter for binder in use.earlier if binder not in use.binders for letter in bound_by(binder)}
    return use.letter.text not in before or any(bound_by(total) & before for total in use.sums)


def _displaces_summed(use: Use, counts: Counter[str], summed: set[str]) -> bool:
    """It stands under a sum, and either another sum binds it, or its symbol lacks this sum's index."""
    assert use.owner
    running = {letter for total in use.sums for letter in bound_by(total)}
    is_lone = counts[use.letter.text] == counts[use.owner.text] == 1 and not running & letters_in(use.owner.indices)
    return bool(running) and (use.letter.text in summed or is_lone)
