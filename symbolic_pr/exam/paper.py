"""The papers of an exam: each question as it is printed, with its solution and the marks for each step."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

import sympy

from ..errors import InputError
from ..problems.display import MAX_COLUMNS, MAX_POINTS, MAX_ROWS
from ..problems.load import load, read_file, unknown_word
from ..problems.solution import Solution, Work
from ..proof.words import in_chinese, say
from .derived import derivation_question
from .draft import Data, self_contained
from .exam_file import MAX_VARIANTS, Question, read_exam
from .variants import Version, variants
from .wording import stale_number, worded

# No other answer builds on these, so their steps go when they are not asked for.
_LEAVES = {
    "surface_type", "bayes_error", "bayes_risk", "reject_rate", "nn_error", "bhattacharyya_bound", "chernoff_bound",
    "kl",
}  # fmt: skip


@dataclass(frozen=True)
class Item:
    """`scheme` has the marks of each step. A derivation has no `data`."""

    solution: Solution
    marks: float
    scheme: list[float]
    data: Data | None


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
            original = Version.of(self_contained(data, path.parent))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

        def item(version: Version) -> Item:
            if number := stale_number(question.wording.words, original, version):
                raise InputError(
                    f"the wording has the number {number}, which varies; write a place such as {{{{class.1.prior}}}}"
                )
            return _item(question, _narrowed(version.solution, question.only), version)

        unvaried = item(original)
        return map(item, variants(original, seed)) if question.vary else repeat(unvaried)


def _require_printable(problem: object) -> None:
    holders = [problem, *getattr(problem, "classes", ())]
    holders += [normal for holder in holders if (normal := getattr(holder, "normal", None))]
    for key, value in (field for holder in holders for field in vars(holder).items()):
        is_table = isinstance(value, sympy.MatrixBase) or (key == "samples" and value is not None)
        rows, columns = (getattr(value, "shape", None) or (len(value), len(value[0]))) if is_table else (0, 0)
        if rows > (MAX_POINTS if key in {"samples", "observe", "embedding"} else MAX_ROWS) or columns > MAX_COLUMNS:
            raise InputError(
                f"{key}: a paper can print {MAX_POINTS} samples of {MAX_COLUMNS} features, and this is more"
            )


def _narrowed(solution: Solution, only: Sequence[str] | None) -> Solution:
    if only is None:
        return solution
    for key in only:
        if key not in solution.answers:
            raise InputError(f"only: {unknown_word(key, list(solution.answers))}")
    asked = {key: answer for key, answer in solution.answers.items() if key in only}
    ends = sorted({answer.steps for answer in solution.answers.values()})
    kept: list[int] = []
    for start, end in zip([0, *ends], ends, strict=False):
        keys = {key for key, answer in solution.answers.items() if answer.steps == end}
        if end <= max(answer.steps for answer in asked.values()) and (not start or keys & set(asked) or keys - _LEAVES):
            kept += range(start, end)
    labels = [answer.label for answer in asked.values()]
    listed = "; ".join(
        label if label.startswith(("Bayes", "Bhat", "Chern")) else label[0].lower() + label[1:] for label in labels
    )
    return replace(
        solution,
        tasks=[say(f"Find: {listed}.", f"求：{'；'.join(map(in_chinese, labels))}。")],
        steps=[solution.steps[n] for n in kept],
        answers={key: replace(a, is_listed=True, steps=sum(n < a.steps for n in kept)) for key, a in asked.items()},
        figures=[],
    )


def _item(question: Question, solution: Solution, version: Version | None) -> Item:
    if question.wording.words:
        solution = replace(solution, story=worded(question.wording.words, version), tasks=[])
    if not question.data:
        solution = replace(solution, given=[], shown=[])
    return Item(solution, question.marks, scheme(solution, question.marks), version.data if version else None)


def scheme(solution: Solution, marks: float) -> list[float]:
    """By the work in each step and whether it reaches an answer. In whole marks, or halves if there are too few."""
    ends = {answer.steps for answer in solution.listed}
    weights = [
        0 if step.is_given else _effort(step) + 2 * (number in ends) for number, step in enumerate(solution.steps, 1)
    ]
    earning = sum(map(bool, weights))
    unit = 1 if marks % 1 == 0 and marks >= earning else 0.5
    units = round(marks / unit)
    least = int(units >= earning)
    quotas = [(units - least * earning) * weight / sum(weights) for weight in weights]
    shares = [least * bool(weight) + int(quota) for weight, quota in zip(weights, quotas, strict=True)]
    for place in sorted(range(len(quotas)), key=lambda n: (-(quotas[n] % 1), -n))[: units - sum(shares)]:
        shares[place] += 1
    return [share * unit for share in shares]


def _effort(step: Work) -> int:
    return 1 + min(3, len(step.formulas) + len(step.table) // 2)
