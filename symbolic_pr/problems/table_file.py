"""Samples from a CSV file, as a spreadsheet saves it."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

from ..errors import InputError
from ..textfile import read_text

NARROW = str.maketrans("０１２３４５６７８９．，；－＋／％＝", "0123456789.,;-+/%=")
_NUMBER = re.compile(r"[-+−]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d+)?%?|[-+]?\d+/\d+")


def read_table_text(path: Path) -> str:
    """Excel's line that names the separator, and the fence around a pasted table, become empty rows."""
    return re.sub(r"\Asep=.$|^```\w*$", "", read_text(path), flags=re.MULTILINE)


def read_rows(path: Path, *, numeric: bool) -> list[list[str]]:
    """Empty rows and columns are left out, and so are the words above and beside a table of numbers."""
    try:
        text = read_table_text(path)
    except InputError as error:
        raise ValueError(str(error)) from error
    # A Chinese keyboard types wide digits and commas.
    text = text.translate(NARROW) if numeric else text
    lines = [line for line in text.splitlines() if line.strip()]
    delimiter = next((d for d in "\t;," if 2 * sum(d in line for line in lines) > len(lines)), ",")
    cells = ([cell.strip() for cell in row] for row in csv.reader(io.StringIO(text), delimiter=delimiter))
    rows = [(line, row) for line, row in enumerate(cells, 1) if any(row)]
    while numeric and rows and not any(map(_NUMBER.fullmatch, rows[0][1])):
        rows.pop(0)
    used = sorted({column for _, row in rows for column, cell in enumerate(row) if cell})
    if numeric:
        used = [n for n in used if any(re.search(r"\d", "".join(row[n : n + 1])) for _, row in rows)]
    if not numeric and rows:
        # A title is the only row that fills fewer columns than the table.
        width = Counter(sum(map(bool, row)) for _, row in rows).most_common(1)[0][0]
        rows = rows[next(n for n, (_, row) in enumerate(rows) if sum(map(bool, row)) == width) :]
    if not rows:
        raise ValueError(f"{path} holds no samples")
    numbers = [cell for _, row in rows for cell in row if numeric and _NUMBER.fullmatch(cell)]
    if any("," in cell for cell in numbers) and (
        dotted := [cell for cell in numbers if "." in cell and "," not in cell]
    ):
        raise ValueError(
            f"{path} has both commas and points in its numbers, as in {dotted[0]!r}; save it without thousands marks"
        )
    return [[_cell(f"{path}, line {line}", row, column, numeric) for column in used] for line, row in rows]


def _cell(place: str, row: list[str], column: int, numeric: bool) -> str:
    cell = row[column] if column < len(row) else ""
    if not cell:
        raise ValueError(f"{place}: column {column + 1} is empty")
    if not numeric:
        return cell
    if not _NUMBER.fullmatch(cell):
        raise ValueError(f"{place}: {cell!r} is not a number")
    if "," in cell and ("." in cell or re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+", cell)):
        raise ValueError(f"{place}: the comma in {cell!r} may be a decimal point or not; save the numbers without it")
    return cell.replace(",", ".")
