"""The papers of an exam: each question as it is printed, with its solution and the marks for each step."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

import sympy

from ..errors import InputError
from ..problems.display import MAX_COLUMNS, MAX_POINTS, MAX_ROWS, Display
from ..problems.load import load, read_file
from ..problems.schema import Problem
from ..problems.solution import Solution
from ..problems.variation.draft import Data
from .derived import derivation_question
from .exam_file import MAX_VARIANTS, Question, read_exam
from .narrowing import narrowed
from .scheme import scheme
from .variants import Version, variants
from .wording import require_current, worded


@dataclass(frozen=True)
class Item:
    """`scheme` has the marks of each step. A derivation has no `data`."""

    solution: Solution
    marks: float
    scheme: list[float]
    data: Data | None
    is_varied: bool = False


@dataclass(frozen=True)
class Paper:
    title: str
    instructions: str
    number: int
    items: list[Item]


class Setter:
    """Reads and solves everything that the exam file names, so that a fault shows before any variant is drawn."""

    def __init__(self, path: Path, seed: int) -> None:
        self.path, self.exam, self.inputs = path, read_exam(path), [path]
        with self._naming("title or instructions"):
            self.title, self.instructions = worded(self.exam.title.words), worded(self.exam.instructions.words)
        self._items = []
        for number, question in enumerate(self.exam.questions, 1):
            with self._naming(f"question {number}"):
                self._items.append(self._versions(question, f"{seed}/{number}"))

    def papers(self, count: int) -> Iterator[Paper]:
        if not 1 <= count <= MAX_VARIANTS:
            raise InputError(f"an exam has 1 to {MAX_VARIANTS} variants")
        if count > 1 and not any(question.vary for question in self.exam.questions):
            raise InputError(f"{self.path}: the variants would all be the same; set vary = true in a question")
        return (Paper(self.title, self.instructions, n, self._next_items()) for n in range(1, count + 1))

    def _next_items(self) -> list[Item]:
        items = []
        for number, versions in enumerate(self._items, 1):
            with self._naming(f"question {number}"):
                items.append(next(versions))
        return items

    @contextmanager
    def _naming(self, part: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {part}: {error}") from error

    def _versions(self, question: Question, seed: str) -> Iterator[Item]:
        if question.derivation is not None:
            return repeat(_item(question, derivation_question(question.derivation, question.only), None))
        self.inputs.append(path := self.path.parent / str(question.problem))
        data = read_file(path)
        try:
            _require_printable(load(data, path.parent).problem)
            original = Version.of(load(data, path.parent).data)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

        def item(version: Version) -> Item:
            require_current(question.wording.words, original, version, has_all_data=not question.data)
            return _item(
                question,
                narrowed(
                    version.solution, question.only, version.loaded.kind.title, Display(version.loaded.has_decimals)
                ),
                version,
            )

        unvaried = item(original)
        return map(item, variants(original, seed)) if question.vary else repeat(unvaried)


def _require_printable(problem: Problem) -> None:
    holders = problem.parts
    holders += [normal for holder in holders if (normal := getattr(holder, "normal", None))]
    for key, value in (field for holder in holders for field in vars(holder).items()):
        is_table = isinstance(value, sympy.MatrixBase) or (key == "samples" and value is not None)
        rows, columns = (getattr(value, "shape", None) or (len(value), len(value[0]))) if is_table else (0, 0)
        if rows > (MAX_POINTS if key in {"samples", "observe", "embedding"} else MAX_ROWS) or columns > MAX_COLUMNS:
            raise InputError(
                f"{key}: a paper can print {MAX_POINTS} samples of {MAX_COLUMNS} features, and this is more"
            )


def _item(question: Question, solution: Solution, version: Version | None) -> Item:
    if question.wording.words:
        solution = replace(solution, story=worded(question.wording.words, version), tasks=[])
    if not question.data:
        solution = replace(solution, given=[], shown=[])
    return Item(
        solution, question.marks, scheme(solution, question.marks), version.data if version else None, question.vary
    )
