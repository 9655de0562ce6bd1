"""One letter or digit in place of another."""

import re

from ..model.glyphs import Glyph
from ..source import Source
from .spelling import Patch


def replaced(source: Source, glyph: Glyph, new: str) -> Patch | None:
    """In the author's font and braces. None if the text does not show the glyph, as when a macro made it."""
    written = source.text[slice(*glyph.head)]
    tokens = [token for token in re.finditer(r"\\[A-Za-z]+|.", written) if token[0] == glyph.text]
    is_bare = re.sub(r"\\[A-Za-z]+|[{}\s]", "", written) in {"", glyph.text}
    if len(tokens) != 1 or not is_bare or not re.fullmatch(r"\w|\\[A-Za-z]+", new):
        return None
    before, after = written[: tokens[0].start()], written[tokens[0].end() :]
    if new[0] == "\\" and (after + source.text[glyph.head.end :][:1])[:1].isalpha():
        new += " "
    if new[0].isalpha() and re.search(
        r"\\[A-Za-z]+$", source.text[max(glyph.head.start - 30, 0) : glyph.head.start] + before
    ):
        new = " " + new
    return Patch(glyph.head, before + new + after)
