"""A file of notes as formulas, headings and prose, all at their offsets in the file.

The reader of a format marks up a `Draft`, and `Source` is the finished page.
"""

from .draft import CASE_LEVEL, FORMULA, Citation, Formula, Heading, Skipped
from .page import Source

__all__ = ["CASE_LEVEL", "FORMULA", "Citation", "Formula", "Heading", "Skipped", "Source"]
