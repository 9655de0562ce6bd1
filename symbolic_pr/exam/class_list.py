"""A whole class's answers in one CSV file: a row for each student, and a column for each answer."""

import csv
import io
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from ..errors import InputError
from ..problems.table_file import read_table_text
from .marking import Examiner

MAX_STUDENTS = 5000


@dataclass(frozen=True)
class Student:
    """`identity` holds the columns that are no answers, such as a name and a number."""

    identity: dict[str, str]
    answers: dict[str, str]

    @property
    def name(self) -> str:
        return " ".join(filter(None, self.identity.values()))


def read_class(path: Path, examiner: Examiner) -> list[Student]:
    """The header is the first row that names an answer. Its separator is that of the file."""
    text = read_table_text(path)
    try:
        tables = [list(csv.reader(io.StringIO(text), delimiter=d)) for d in ",;\t"]
    except csv.Error as error:
        raise InputError(f"cannot read {path}: {error}") from error
    headers = [(n, table) for table in tables for n, row in enumerate(table[:20]) if any(map(examiner.key_named, row))]
    if not headers:
        raise InputError(f"{path} has no column for an answer; this problem has {', '.join(examiner.answers)}")
    place, table = min(headers, key=lambda header: (header[0], -len(header[1][header[0]])))
    head = [examiner.key_named(name) or name.strip() for name in table[place]]
    if repeated := next((name for name in head if name and head.count(name) > 1), None):
        raise InputError(f"{path}: two columns are called {repeated}")
    rows = [(line, row) for line, row in enumerate(table[place + 1 :], place + 2) if any(map(str.strip, row))]
    if not 0 < len(rows) <= MAX_STUDENTS:
        raise InputError(f"{path}: expected 1 to {MAX_STUDENTS:,} students below the header")
    unanswered = [key for key in examiner.answers if key not in head]
    for name in (name for name in head if name not in examiner.answers):
        if meant := get_close_matches(name.casefold(), unanswered, n=1, cutoff=0.75):
            raise InputError(
                f"{path}: the column {name!r} would not be marked; call it {meant[0]}, or something unlike that"
            )
    width = max(n for n, name in enumerate(head, 1) if name)
    students = []
    for line, row in rows:
        if any(map(str.strip, row[width:])):
            raise InputError(f"{path}, row {line}: a cell has no column; put an answer with commas in quotation marks")
        cells = {name: row[n] if n < len(row) else "" for n, name in enumerate(head) if name}
        identity = {name: cell for name, cell in cells.items() if name not in examiner.answers} or {"row": str(line)}
        students.append(Student(identity, {name: cell for name, cell in cells.items() if name in examiner.answers}))
    return students
