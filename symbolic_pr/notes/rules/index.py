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
    totals = [glyph for row in passage.rows for glyph in row if glyph.kind in SUMS]
    if not totals:
        return
    for outer, inner in (pair for row in passage.rows for pair in pairwise(row)):
        first, second = (index_of(glyph) if glyph.kind in SUMS else None for glyph in (outer, inner))
        if first and second and first.spelling == second.spelling and "≠" not in spelled(inner.below):
            yield plain("index", inner.span, "this runs over the same index as the one before it")
            return
    counted = {index.text for total in totals if (index := index_of(total)) and not index.below}
    for members in equations(passage.rows[0]):
        uses = [list(uses_in(member)) for member in members]
        free = [free_in(own) for own in uses]
        for number, member in enumerate(members):
            glyphs = within(member)
            given = free[0] if number else set().union(*free[1:2])
            for total in (glyph for glyph in glyphs if glyph.kind in SUMS):
                index = index_of(total)
                if not index or index.below or _is_used(total, index, uses[number]):
                    continue
                if any(glyph.kind in {"macro", "dots"} and glyph.span >= total.span for glyph in glyphs):
                    continue
                term = [use for use in uses[number] if total in use.binders and not use.is_bound_by(use.binders)]
                for use in term:
                    name = use.letter.text
                    is_index = name in counted or (use.owner and use.owner.kind not in SUMS and name in USUAL_INDICES)
                    if is_index and name not in given and use.owner is not total and use.letter not in total.above:
                        message = f"this runs over ${index.text}$, but its term has ${name}$ and no ${index.text}$"
                        yield plain("index", total.span, message)
                        return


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
