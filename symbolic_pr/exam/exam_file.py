"""An exam file: its questions, and what each is set from."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StrictBool, field_validator, model_validator

from ..errors import InputError
from ..problems.load import read_file, validated
from ..problems.schema import Table
from ..proof.words import say

MAX_QUESTIONS, MAX_PARTS, MAX_VARIANTS = 50, 26, 99


class Text(Table):
    """The lecturer's words, in one language or in both."""

    en: str = ""
    zh: str = ""

    @property
    def words(self) -> str:
        return say(self.en or self.zh, self.zh or self.en)


Words = Annotated[Text, BeforeValidator(lambda value: {"en": value} if isinstance(value, str) else value)]


Worth = Annotated[float, Field(gt=0, le=1000, multiple_of=0.5)]
Keys = Annotated[list[str], Field(min_length=1)]


class Part(Table):
    """It asks for some answers of the question's problem or derivation, or has a model `answer` of its own."""

    marks: Worth
    wording: Words = Text()
    only: Keys | None = None
    answer: Words | None = None

    @model_validator(mode="after")
    def _task(self) -> Self:
        if self.answer is not None and not (self.answer.words and self.wording.words):
            raise ValueError("a model answer needs words, and a wording that asks for it")
        return self.one_of("only", "answer")


class Question(Table):
    problem: str | None = None
    derivation: str | None = None
    marks: Worth | None = None
    vary: StrictBool = False
    fixed: list[str] = Field(default_factory=list)
    ranges: dict[str, tuple[Any, Any]] = Field(default_factory=dict)
    wording: Words = Text()
    data: StrictBool = True
    only: Keys | None = None
    answer: Words | None = None
    parts: list[Part] = Field(alias="part", default_factory=list, max_length=MAX_PARTS)

    @field_validator("ranges", mode="before")
    @classmethod
    def _with_dotted_keys(cls, ranges: object) -> object:
        """TOML reads class.1.prior = [0.1, 0.3] as tables within tables."""
        if not isinstance(ranges, dict):
            return ranges
        flat: dict[str, object] = {}
        for key, value in ranges.items():
            inner = cls._with_dotted_keys(value)
            flat |= {f"{key}.{rest}": ends for rest, ends in inner.items()} if isinstance(inner, dict) else {key: inner}
        return flat

    @model_validator(mode="after")
    def _source(self) -> Self:
        if self.problem is None and self.vary:
            raise ValueError("only a problem has numbers to vary")
        if (self.fixed or self.ranges) and not self.vary:
            raise ValueError("fixed and ranges need vary = true")
        if (not self.data or self.answer is not None) and not self.wording.words:
            raise ValueError(
                "a model answer needs a wording" if self.data else "data = false needs a wording that gives the data"
            )
        has_source = self.problem is not None or self.derivation is not None
        if not has_source and (self.only or any(part.only for part in self.parts)):
            raise ValueError("only needs a problem or a derivation")
        if not self.parts:
            if self.marks is None:
                raise ValueError("marks is missing")
            return self.one_of("problem", "derivation", "answer")
        if self.only or self.answer:
            raise ValueError("with parts, only and answer belong to each part")
        if self.marks not in {None, total := sum(part.marks for part in self.parts)}:
            raise ValueError(f"the marks of its parts add up to {total:g}, and not to {self.marks:g}")
        return self.one_of("problem", "derivation") if has_source else self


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
