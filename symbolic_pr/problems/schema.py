"""What a problem file of each kind may hold. After validation every number is an exact SymPy value."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import sympy
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    ValidationInfo,
    model_validator,
)

from .formulas import Exact, Reader
from .table_file import read_rows

MAX_SAMPLES, MAX_DIMENSION, MAX_CLASSES, MAX_TSNE_POINTS = 20_000, 30, 30, 30
MAX_NUMBERS = 100_000
x = sympy.Symbol("x", real=True)


def coordinates(dimension: int) -> list[Exact]:
    return [x] if dimension == 1 else [sympy.Symbol(f"x_{n}", real=True) for n in range(1, dimension + 1)]


@dataclass(frozen=True)
class Context:
    reader: Reader
    folder: Path
    # The files of samples that have been read.
    tables: list[Path] = field(default_factory=list)

    def rows(self, value: object, *, numeric: bool) -> object:
        if not isinstance(value, str):
            return value
        self.tables.append(path := self.folder / value)
        return read_rows(path, numeric=numeric)


def _context(info: ValidationInfo) -> Context:
    assert isinstance(info.context, Context)
    return info.context


def _end(value: object, info: ValidationInfo) -> Exact:
    return _context(info).reader.number(value)


def _number(value: object, info: ValidationInfo) -> Exact:
    if (number := _end(value, info)).has(sympy.oo, -sympy.oo):
        raise ValueError("the number must be finite")
    return number


def _vector(value: object, info: ValidationInfo) -> Exact:
    entries = value if isinstance(value, list | tuple) else [value]
    if not entries:
        raise ValueError("the list is empty")
    return sympy.ImmutableMatrix([_number(entry, info) for entry in entries])


def _rows(value: object) -> list[list[Any]]:
    if not isinstance(value, list | tuple) or not 0 < len(value) <= MAX_SAMPLES:
        raise ValueError(f"expected a list of 1 to {MAX_SAMPLES:,} rows")
    rows = [list(row) if isinstance(row, list | tuple) else [row] for row in value]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"the rows are ragged: row {number} has {len(row)} entries, and row 1 has {len(rows[0])}")
    if not 0 < len(rows[0]) <= MAX_DIMENSION + 1:
        raise ValueError(f"a row has 1 to {MAX_DIMENSION + 1} entries")
    if len(rows) * len(rows[0]) > MAX_NUMBERS:
        raise ValueError(f"a table may have at most {MAX_NUMBERS:,} entries")
    return rows


def _matrix(value: object, info: ValidationInfo) -> Exact:
    rows = _rows(value if isinstance(value, list | tuple) else [value])
    return sympy.ImmutableMatrix([[_number(entry, info) for entry in row] for row in rows])


def _samples(value: object, info: ValidationInfo) -> Exact:
    return _matrix(_rows(_context(info).rows(value, numeric=True)), info)


def _categories(value: object, info: ValidationInfo) -> list[list[str]]:
    rows = _context(info).rows(value, numeric=False)
    return [[_category(cell) for cell in row] for row in _rows(rows)]


def _category(value: object) -> str:
    return str(value).strip().casefold()


def _pdf(value: object, info: ValidationInfo) -> Exact:
    return _context(info).reader.formula(str(value), {"x": x})


def _equation(value: object, info: ValidationInfo) -> Exact:
    names = {symbol.name: symbol for symbol in (x, *coordinates(9))}
    sides = [_context(info).reader.formula(side, names) for side in str(value).split("=")]
    if len(sides) == 1:
        # A lone number is the point on the line, and a lone expression is equal to zero.
        sides.append(sympy.S.Zero if sides[0].free_symbols & set(names.values()) else x)
    if len(sides) != 2:
        raise ValueError("expected an equation, such as 'x_1 + x_2 = 2'")
    return sympy.expand(sides[0] - sides[1])


Number = Annotated[Exact, PlainValidator(_number)]
End = Annotated[Exact, PlainValidator(_end)]
Vector = Annotated[Exact, PlainValidator(_vector)]
Matrix = Annotated[Exact, PlainValidator(_matrix)]
Samples = Annotated[Exact, PlainValidator(_samples)]
Pdf = Annotated[Exact, PlainValidator(_pdf)]
Name = Annotated[str, BeforeValidator(str), Field(min_length=1)]
Word = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Keep = Annotated[int, Field(ge=1, strict=True)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def _one_of(self, *keys: str) -> Self:
        if sum(getattr(self, key) is not None for key in keys) != 1:
            raise ValueError(f"give exactly one of {', '.join(keys)}")
        return self


class Normal(Table):
    mean: Vector
    sd: Number = None
    variance: Number = None
    covariance: Matrix = None

    @model_validator(mode="after")
    def _spread(self) -> Self:
        return self._one_of("sd", "variance", "covariance")


class Uniform(Table):
    low: Number
    high: Number


class Located(Table):
    location: Number
    scale: Number


class Exponential(Table):
    rate: Number


class Class(Table):
    name: Name
    prior: Number = None
    likelihood: Number = None
    samples: Samples = None
    normal: Normal | None = None
    uniform: Uniform | None = None
    laplace: Located | None = None
    cauchy: Located | None = None
    exponential: Exponential | None = None
    pdf: Pdf = None
    support: tuple[End, End] | None = None

    @model_validator(mode="after")
    def _model(self) -> Self:
        if (self.pdf is None) != (self.support is None):
            raise ValueError("pdf and support go together")
        return self._one_of("likelihood", "samples", "normal", "uniform", "laplace", "cauchy", "exponential", "pdf")


class SampleClass(Table):
    name: Name
    prior: Number = None
    samples: Samples


class CategoricalClass(Table):
    name: Name
    prior: Number = None
    samples: Annotated[list[list[str]], PlainValidator(_categories)]


class Loss(Table):
    matrix: Matrix = None
    rows: Annotated[Literal["action", "truth"] | None, Word] = None
    reject: Number = None

    @model_validator(mode="after")
    def _orientation(self) -> Self:
        if self.matrix is not None and self.rows is None:
            raise ValueError('a matrix needs rows = "action" or rows = "truth", because textbooks differ')
        return self


class Problem(Table):
    kind: str
    title: str = ""
    symbols: dict[str, str] = Field(default_factory=dict)

    @property
    def parts(self) -> list[Any]:
        """The problem, and its classes if it has any."""
        return [self, *getattr(self, "classes", ())]

    @property
    def sample_tables(self) -> list[Exact]:
        """Those of numbers."""
        return [part.samples for part in self.parts if isinstance(getattr(part, "samples", None), sympy.MatrixBase)]


class Fitted(Problem):
    ddof: Literal[0, 1] = 0
    covariance: Annotated[Literal["separate", "pooled", "sum"], Word] = "separate"
    classes: list[Class] = Field(alias="class", min_length=2, max_length=MAX_CLASSES)


class TwoClasses(Fitted):
    classes: list[Class] = Field(alias="class", min_length=2, max_length=2)


class Bayes(Fitted):
    observe: Vector = None
    loss: Loss | None = None
    ask: list[Literal["nn_error", "bhattacharyya_bound", "chernoff_bound"]] = Field(default_factory=list)


class NeymanPearson(TwoClasses):
    alpha: Number


class Minimax(TwoClasses):
    loss: Loss | None = None


class Sequential(TwoClasses):
    errors: tuple[Number, Number]
    observe: Samples = None


class NaiveBayes(Problem):
    classes: list[CategoricalClass] = Field(alias="class", min_length=2, max_length=MAX_CLASSES)
    observe: list[Annotated[str, PlainValidator(_category)]]
    smoothing: Number = sympy.S.Zero


class Gaussian(Problem):
    mean: Vector
    covariance: Matrix
    observe: Vector = None


class Mqdf(Fitted):
    observe: Vector
    variant: Literal[1, 2]
    h2: Number = None
    keep: Annotated[int, Field(ge=0, strict=True)] | None = None


class Mle(Problem):
    pdf: Pdf
    support: tuple[End, End]
    parameter: Number
    samples: Samples = None


class InverseBoundary(TwoClasses):
    boundary: Annotated[Exact, PlainValidator(_equation)]
    loss: Loss | None = None


class Pca(Problem):
    samples: Samples = None
    covariance: Matrix = None
    keep: Keep | None = None
    standardize: StrictBool = False
    ddof: Literal[0, 1] = 0

    @model_validator(mode="after")
    def _data(self) -> Self:
        return self._one_of("samples", "covariance")


class Scattered(Problem):
    classes: list[SampleClass] = Field(alias="class", min_length=2, max_length=MAX_CLASSES)
    ddof: Literal[0, 1] = 0
    keep: Keep | None = None


class Plane(Scattered):
    classes: list[SampleClass] = Field(alias="class", min_length=2, max_length=2)


class Linear(Problem):
    classes: list[SampleClass] = Field(alias="class", min_length=2, max_length=2)


class Perceptron(Linear):
    mode: Annotated[Literal["single", "batch"], Word] = "single"
    start: Vector = None
    rate: Number = sympy.S.One


class Mse(Linear):
    margins: Vector = None


class Tsne(Problem):
    samples: Samples
    embedding: Samples
    sigma: Vector


KINDS: dict[str, type[Problem]] = {
    "bayes": Bayes, "neyman-pearson": NeymanPearson, "minimax": Minimax, "sequential": Sequential,
    "naive-bayes": NaiveBayes, "gaussian": Gaussian, "mqdf": Mqdf, "divergence": TwoClasses, "mle": Mle,
    "inverse-boundary": InverseBoundary, "pca": Pca, "lda": Scattered, "class-kl": Scattered,
    "discriminant-plane": Plane, "perceptron": Perceptron, "mse": Mse, "tsne": Tsne,
}  # fmt: skip
