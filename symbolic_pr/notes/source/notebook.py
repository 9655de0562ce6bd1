"""The Markdown cells of a Jupyter notebook as one text, with the place of each line in the file."""

import json
import re
from bisect import bisect_right
from dataclasses import dataclass

from ...errors import InputError

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
# The cells of other kinds that a reader sees as notes, or that define macros.
_ALSO_READ = {"code": re.compile(r"\A%%(?:latex|markdown)\s"), "raw": re.compile(r"\\(?:newcommand|def|begin)\b")}


@dataclass(frozen=True)
class Origin:
    """In an Office file, `line` is the number of the paragraph or slide, and there is no cell."""

    line: int
    cell: int | None


def read_notebook(saved: str, path: str) -> tuple[str, list[Origin]]:
    # Each string takes its line along as a prefix, since the decoder keeps no positions.
    starts = [0, *(match.end() for match in re.finditer("\n", saved))]

    def numbered(match: re.Match[str]) -> str:
        is_key = saved[match.end() : match.end() + 20].lstrip().startswith(":")
        return match[0] if is_key else f'"{bisect_right(starts, match.start())}:{match[0][1:]}'

    rows: list[str] = []
    origins: list[Origin] = []
    try:
        for number, cell in enumerate(json.loads(_STRING.sub(numbered, saved))["cells"], 1):
            kind, source = cell["cell_type"].partition(":")[2], cell.get("source", [])
            lines = _rows([source] if isinstance(source, str) else source)
            if kind == "markdown" or (kind in _ALSO_READ and _ALSO_READ[kind].search("\n".join(r for _, r in lines))):
                rows += (row for _, row in lines)
                origins += (Origin(line, number) for line, _ in lines)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"cannot read {path}: it is not a Jupyter notebook of format 4") from error
    return "\n".join(rows), origins or [Origin(1, 1)]


def _rows(pieces: list[str]) -> list[tuple[int, str]]:
    """Ends with an empty row, which parts the cell from the next."""
    rows: list[tuple[int, str]] = []
    for line, _, text in (piece.partition(":") for piece in pieces):
        first, *others = re.split(r"\r\n?|\n", text)
        begun = rows.pop() if rows else (0, "")
        rows += [(begun[0] if begun[1] else int(line), begun[1] + first), *((int(line), row) for row in others)]
    return rows + [(line, "") for line, _ in rows[-1:]]
