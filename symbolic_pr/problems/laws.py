"""The laws that a class may have. Each has its keys, its exact density, and its logarithm in floats for the check."""

import math
from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import sympy
from pydantic import Field, model_validator
from sympy import oo

from .densities import Density, Piece
from .schema import MAX_CLASSES, End, Matrix, NamedClass, Number, Pdf, Problem, Samples, Table, Vector, Word, x
from .signs import Array, Signs
from .values import Exact


class Family(Table):
    """A law on the line. When the axis is scaled, its `places` move, its `lengths` grow and its `rates` shrink."""

    places: ClassVar[tuple[str, ...]] = ()
    lengths: ClassVar[tuple[str, ...]] = ()
    rates: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def density(self) -> Density: ...

    @abstractmethod
    def log_density(self, points: Array, signs: Signs) -> Array:
        """Inside the support."""

    @property
    def positives(self) -> dict[str, Exact]:
        return {key: getattr(self, key) for key in (*self.lengths, *self.rates)}


class Uniform(Family):
    low: Number
    high: Number
    places = ("low", "high")

    @property
    def positives(self) -> dict[str, Exact]:
        return {"high - low": self.high - self.low}

    def density(self) -> Density:
        low, high, height = self.low, self.high, 1 / (self.high - self.low)
        return Density(
            height, [Piece(low, high, height, height * x)], (low + high) / 2, (high - low) / 4, is_symmetric=True
        )

    def log_density(self, points: Array, signs: Signs) -> Array:
        return np.full(points.shape, -np.log(signs.number(self.high - self.low)))


class _Located(Family):
    location: Number
    scale: Number
    places = ("location",)
    lengths = ("scale",)

    def _standardised(self, points: Array, signs: Signs) -> Array:
        return (points - signs.number(self.location)) / signs.number(self.scale)


class Laplace(_Located):
    def density(self) -> Density:
        location, scale = self.location, self.scale
        rising, falling = sympy.exp((x - location) / scale) / 2, sympy.exp((location - x) / scale) / 2
        pieces = [Piece(-oo, location, rising / scale, rising), Piece(location, oo, falling / scale, -falling)]
        return Density(sympy.exp(-abs(x - location) / scale) / (2 * scale), pieces, location, scale, is_symmetric=True)

    def log_density(self, points: Array, signs: Signs) -> Array:
        return -abs(self._standardised(points, signs)) - math.log(2 * signs.number(self.scale))


class Cauchy(_Located):
    def density(self) -> Density:
        location, scale = self.location, self.scale
        formula = scale / (sympy.pi * ((x - location) ** 2 + scale**2))
        piece = Piece(-oo, oo, formula, sympy.atan((x - location) / scale) / sympy.pi)
        return Density(formula, [piece], location, scale, is_symmetric=True)

    def log_density(self, points: Array, signs: Signs) -> Array:
        return -np.log1p(self._standardised(points, signs) ** 2) - math.log(math.pi * signs.number(self.scale))


class Exponential(Family):
    rate: Number
    rates = ("rate",)

    def density(self) -> Density:
        formula = self.rate * sympy.exp(-self.rate * x)
        return Density(formula, [Piece(sympy.S.Zero, oo, formula, -formula / self.rate)], 1 / self.rate, 1 / self.rate)

    def log_density(self, points: Array, signs: Signs) -> Array:
        return math.log(signs.number(self.rate)) - signs.number(self.rate) * points


class Normal(Table):
    mean: Vector
    sd: Number = None
    variance: Number = None
    covariance: Matrix = None

    @model_validator(mode="after")
    def _spread(self) -> Self:
        return self.one_of("sd", "variance", "covariance")


class Class(NamedClass):
    likelihood: Number = None
    samples: Samples = None
    normal: Normal | None = None
    uniform: Uniform | None = None
    laplace: Laplace | None = None
    cauchy: Cauchy | None = None
    exponential: Exponential | None = None
    pdf: Pdf = None
    support: tuple[End, End] | None = None

    @model_validator(mode="after")
    def _model(self) -> Self:
        if (self.pdf is None) != (self.support is None):
            raise ValueError("pdf and support go together")
        return self.one_of(*(key for key in type(self).model_fields if key not in {"name", "prior", "support"}))

    @property
    def family(self) -> tuple[str, Family] | None:
        """With its key."""
        return next(((key, law) for key, law in self if isinstance(law, Family)), None)


class Fitted(Problem):
    ddof: Literal[0, 1] = 0
    covariance: Annotated[Literal["separate", "pooled", "sum"], Word] = "separate"
    classes: list[Class] = Field(alias="class", min_length=2, max_length=MAX_CLASSES)


class TwoClasses(Fitted):
    classes: list[Class] = Field(alias="class", min_length=2, max_length=2)
