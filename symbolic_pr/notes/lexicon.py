"""The lexicon, compiled."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

from ..expr.nodes import SCALAR, Shape, Trait
from ..reading.declared import COLUMN, MATRIX, ROW, SQUARE

_DATA = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
_SHAPES = {"scalar": SCALAR, "column": COLUMN, "row": ROW, "matrix": MATRIX, "square": SQUARE}


def _compiled(pattern: str, *, whole_words: bool = False) -> re.Pattern[str]:
    pattern = pattern.replace("\n", "")
    # ASCII word boundaries let an English word stand next to Chinese.
    return re.compile(f"(?:{pattern})(?![a-z])" if whole_words else pattern, re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Term:
    """An `unmodelled` term assumes something that samples cannot be made to meet."""

    pattern: re.Pattern[str]
    shape: Shape | None
    traits: frozenset[Trait]
    unmodelled: bool


TERMS = [
    Term(
        _compiled(term["words"], whole_words=True),
        _SHAPES.get(term.get("shape")),
        frozenset(Trait[name] for name in term.get("traits", ())),
        term.get("unmodelled", False),
    )
    for term in _DATA["term"]
]
ANY_TERM = _compiled("|".join(term["words"] for term in _DATA["term"]), whole_words=True)
WORDS = {name: _compiled(pattern, whole_words=True) for name, pattern in _DATA["words"].items()}
CUES = {name: _compiled(pattern) for name, pattern in _DATA["cues"].items()}
