"""A whole class's answers in one CSV file: a row for each student, and a column for each answer."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import dropwhile, islice
from pathlib import Path

from ..errors import InputError
from ..problems.table_file import read_table_text, split_rows

MAX_STUDENTS = 5000


@dataclass(frozen=True)
class Student:
    """`identity` holds the columns that are no answers, such as a name and a number."""

    identity: dict[str, str]
    answers: dict[str, str]
    line: int = 0

    @property
    def name(self) -> str:
        return " ".join(filter(None, map(str.strip, self.identity.values())))


def read_class(path: Path, column_named: Callable[[str], str | None], wanted: Sequence[str]) -> list[Student]:
    """The header is the first row that names an answer. Its separator is that of the file."""
    text = read_table_text(path)
    try:
        starts = {d: list(islice(csv.reader(io.StringIO(text[:100_000]), delimiter=d), 20)) for d in ",;\t"}
        headers = [
            (n, -len(row), d) for d, rows in starts.items() for n, row in enumerate(rows) if any(map(column_named, row))
        ]
        if not headers:
            raise InputError(f"{path} has no column for an answer; expected {', '.join(wanted)}")
        rows = split_rows(path, text, min(headers)[2], keeps_spaces=True)
    except (csv.Error, ValueError) as error:
        raise InputError(str(error) if isinstance(error, ValueError) else f"cannot read {path}: {error}") from error
    (_, header), *rows = dropwhile(lambda row: not any(map(column_named, row[1])), rows)
    head = [column_named(name) or name.strip() for name in header]
    marked = set(map(column_named, header))
    if repeated := next((name for name in head if name and head.count(name) > 1), None):
        raise InputError(f"{path}: two columns are called {repeated}")
    if not 0 < len(rows) <= MAX_STUDENTS:
        raise InputError(f"{path}: expected 1 to {MAX_STUDENTS:,} students below the header")
    for name in (name for name in head if name not in marked):
        if meant := get_close_matches(name.casefold(), [key for key in wanted if key not in head], n=1, cutoff=0.75):
            raise InputError(
                f"{path}: the column {name!r} would not be marked; call it {meant[0]}, or something unlike that"
            )
    width, students = max(n for n, name in enumerate(head, 1) if name), []
    for line, row in rows:
        if any(map(str.strip, row[width:])):
            raise InputError(f"{path}, line {line}: a cell has no column; put an answer with commas in quotation marks")
        if row == header:
            continue
        cells = {name: row[n] if n < len(row) else "" for n, name in enumerate(head) if name}
        identity = {name: cell for name, cell in cells.items() if name not in marked} or {"row": str(line)}
        students.append(Student(identity, {name: cell for name, cell in cells.items() if name in marked}, line))
    return students
