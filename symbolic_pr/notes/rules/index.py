"""A sum or product that does not use its index, while its term has one that nothing gives a value.

    m = (1/n) Σ_{i=1}^n x_j

The sum of a constant is left alone, and so is a term whose index the other side has too.
"""

from collections.abc import Iterator
from itertools import pairwise

from ..model.glyphs import Glyph, equations, spelled, within
from ..model.indices import SUMS, Use, bound_by, free_in, index_of, plain_letter, uses_in
from ..model.page import USUAL_INDICES, Page, Passage
from ..suspicion import Suspicion, plain


def idle_index(page: Page, passage: Passage) -> Iterator[Suspicion]:
    totals = {glyph: index for glyph in passage.glyphs if glyph.kind in SUMS and (index := index_of(glyph))}
    if not totals:
        return
    for outer, inner in (pair for row in passage.rows for pair in pairwise(row) if all(g in totals for g in pair)):
        if totals[outer].spelling == totals[inner].spelling and "≠" not in spelled(inner.below):
            yield plain("index", inner.span, "this runs over the same index as the one before it")
    counted = {index.text for index in totals.values() if not index.below}
    for members in equations(passage.rows[0]):
        uses = [list(uses_in(member)) for member in members]
        for number, member in enumerate(members):
            given = free_in(uses[0]) if number else free_in(uses[1]) if uses[1:] else set()
            glyphs = within(member)
            unseen = max((glyph.span for glyph in glyphs if glyph.kind in {"macro", "dots"}), default=(0, 0))
            for total, index in ((glyph, totals[glyph]) for glyph in glyphs if glyph in totals and glyph.span > unseen):
                if index.below or _is_used(total, index, uses[number]):
                    continue
                limits = within([total])
                term = [
                    u
                    for u in uses[number]
                    if total in u.binders and u.letter not in limits and not u.is_bound_by(u.binders)
                ]
                for use in term:
                    name = use.letter.text
                    is_index = name in counted or (use.owner and use.owner.kind not in SUMS and name in USUAL_INDICES)
                    if (is_index and name not in given) or _lacks_index(page, use, index, term):
                        message = f"this runs over ${index.text}$, but its term has ${name}$ and no ${index.text}$"
                        yield plain("index", total.span, message)


def _lacks_index(page: Page, use: Use, index: Glyph, term: list[Use]) -> bool:
    """Data or a first member, of a family that has this index elsewhere. Moments are often the same for all."""
    letter = use.letter
    is_member = spelled(letter.indices) == "1" or (letter.text in {"x", "y"} and not letter.indices)
    is_member &= index.text in USUAL_INDICES
    is_moment = any(plain_letter(other.letter.text) in {"e", "v"} for other in term)
    return is_member and not (letter.accents or use.owner or is_moment) and page.symbols[letter.text, index.text] > 0


def _is_used(total: Glyph, index: Glyph, uses: list[Use]) -> bool:
    """Σ_z may run over the values of a Z or a z', unless it excludes one, which only an index does."""
    for use in uses:
        if (
            total in use.earlier
            and use.owner is not total
            and plain_letter(use.letter.text) == plain_letter(index.text)
        ):
            later = use.earlier[use.earlier.index(total) + 1 :]
            is_other = use.letter.below and not use.owner and "≠" in (glyph.text for glyph in total.below)
            if not is_other and not any(
                index_of(b) and use.letter.text in bound_by(b) and total not in use.binders for b in later
            ):
                return True
    return False
