"""A symbol that the page has only once, in a step whose neighbour has a near twin in its place.

    p = Beta(a + N_1, b + M_2) = θ^(a + N_1 - 1) (1 - θ)^(b + N_2 - 1) / B(a + N_1, b + N_2)

The twin has the same subscript, and the member must share its other symbols with that neighbour.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from ..model.glyphs import Glyph, Row, equations, spelled, within
from ..model.page import Page, Passage
from ..repair.letters import replaced
from ..suspicion import Suspicion, plain

_SHARED = 3


def lone_symbol(page: Page, passage: Passage) -> Iterator[Suspicion]:
    for members in (members for members in equations(passage.rows[0]) if len(members) > 2):
        for pair in pairwise(map(_symbols, members[1:])):
            for own, other in (pair, pair[::-1]):
                if len(own.keys() & other.keys()) < _SHARED:
                    continue
                for letter, subscript in sorted(own.keys() - other.keys()):
                    twins = [twin for twin, below in other.keys() - own.keys() if below == subscript]
                    if subscript and len(twins) == 1 and _counts(page)[letter] == 1:
                        lone = own[letter, subscript]
                        message = f"this symbol stands nowhere else, and the member beside it has ${twins[0]}$"
                        yield plain("symbol", lone.span, message, replaced(page.source, lone, twins[0]))


def _symbols(member: Row) -> dict[tuple[str, str], Glyph]:
    return {(glyph.text, spelled(glyph.below)): glyph for glyph in within(member) if glyph.kind == "letter"}


@lru_cache(maxsize=1)
def _counts(page: Page) -> Counter[str]:
    """How often each letter stands outside subscripts."""
    glyphs = [glyph for passage in page.passages for row in passage.rows for glyph in row]
    return Counter(glyph.text for glyph in glyphs) - Counter(index.text for glyph in glyphs for index in glyph.below)
