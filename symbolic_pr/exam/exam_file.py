"""An exam file: its questions, and what each is set from."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from ..errors import InputError
from ..problems.load import read_file, validated
from ..problems.schema import Table
from ..proof.words import say

MAX_QUESTIONS, MAX_VARIANTS = 50, 99


class Text(Table):
    """The lecturer's words, in one language or in both."""

    en: str = ""
    zh: str = ""

    @property
    def words(self) -> str:
        return say(self.en or self.zh, self.zh or self.en)


Words = Annotated[Text, BeforeValidator(lambda value: {"en": value} if isinstance(value, str) else value)]


class Question(Table):
    problem: str | None = None
    derivation: str | None = None
    marks: Annotated[float, Field(gt=0, le=1000, multiple_of=0.5)]
    vary: StrictBool = False
    wording: Words = Text()
    data: StrictBool = True
    only: Annotated[list[str], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _source(self) -> Self:
        if self.derivation is not None and self.vary:
            raise ValueError("a derivation has no numbers to vary")
        if not self.data and not self.wording.words:
            raise ValueError("data = false needs a wording that gives the data")
        return self.one_of("problem", "derivation")


class Exam(Table):
    title: Words = Text(en="Examination", zh="试卷")
    instructions: Words = Text()
    questions: list[Question] = Field(alias="question", min_length=1, max_length=MAX_QUESTIONS)


def read_exam(path: Path) -> Exam:
    data = read_file(path)
    try:
        return validated(Exam, data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
