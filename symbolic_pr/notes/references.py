r"""The earlier formulas that a passage cites with \eqref or by their numbers."""

import re

from ..expr.nodes import Span
from .source import Formula, Source

_LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{([^{}]+)\}")
_CITATION = re.compile(r"\\(?:eq|c|C|auto)?ref\s*\{([^{}]+)\}|[(（](\d+(?:[.-]\d+)*[a-z]?)[)）]")


class References:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.labelled: dict[str, list[Span]] = {}
        for formula in source.formulas:
            for label in _LABEL.findall(source.text, *formula.outer):
                self.labelled.setdefault(label.strip(), []).append(formula.outer)

    def cited_by(self, formula: Formula) -> tuple[Span, ...]:
        """In the formula itself, or in the sentence that leads up to it."""
        if not self.labelled:
            return ()
        # The text and not the prose, because Markdown puts an \eqref between dollar signs.
        reach = len(self.source.lead_in(formula, may_be_finished=True)) + 4
        words = self.source.text[max(formula.outer.start - reach, 0) : formula.outer.end]
        names = [name.strip() for pair in _CITATION.findall(words) for name in "".join(pair).split(",")]
        spans = ([span for span in self.labelled.get(name, ()) if span.end <= formula.outer.start] for name in names)
        return tuple(dict.fromkeys(found[-1] for found in spans if found))
