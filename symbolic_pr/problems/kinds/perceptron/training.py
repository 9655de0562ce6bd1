"""The updates of a perceptron. Two classes have one row of weights, and more have a row for each."""

from dataclasses import dataclass
from itertools import islice, permutations
from typing import Annotated, Any, Literal

import numpy as np
import sympy
from pydantic import Field

from ....errors import InputError
from ...schema import MAX_CLASSES, Matrix, Number, SampleClass, Word
from ...signs import Array, Signs
from ...values import Exact
from ...working.linear import Linear, as_fractions, augmented, is_separable

MAX_UPDATES = 20_000
# Most exercises end sooner, and then need no test of separability.
_BEFORE_TESTING = 100


class Perceptron(Linear):
    classes: list[SampleClass] = Field(alias="class", min_length=2, max_length=MAX_CLASSES)
    mode: Annotated[Literal["single", "batch"], Word] = "single"
    start: Matrix = None
    rate: Number = sympy.S.One

    @property
    def first_weights(self) -> Exact:
        """One row of `start` serves every class."""
        rows, width = len(self.classes) if len(self.classes) > 2 else 1, self.dimension + 1
        if self.start is None:
            return sympy.zeros(rows, width)
        if len(self.start) == width and 1 in self.start.shape:
            return sympy.Matrix([list(self.start)] * rows)
        if self.start.shape != (rows, width):
            raise InputError(
                f"start: expected {width} entries{', or a row of them for each class' if rows > 1 else ''}"
            )
        return self.start


@dataclass(frozen=True)
class Update:
    """`scores` are those of the first misclassified sample, before the update."""

    misclassified: list[int]
    scores: Any
    weights: Any


def train(problem: Perceptron, signs: Signs) -> list[Update]:
    samples = as_fractions(augmented(sympy.Matrix.vstack(*problem.sample_tables)))
    labels = [n for n, table in enumerate(problem.sample_tables) for _ in range(table.rows)]
    weights, rate = as_fractions(problem.first_weights), as_fractions(sympy.Matrix([problem.rate])).item()
    is_batch, place = problem.mode == "batch", 0
    history: list[Update] = []
    while True:
        order = range(len(samples)) if is_batch else [*range(place, len(samples)), *range(place)]
        corrections = ((k, _correction(signs, weights @ samples[k], labels[k])) for k in order)
        wrong = list(islice((pair for pair in corrections if any(pair[1])), None if is_batch else 1))
        if not wrong:
            return history
        if len(history) == _BEFORE_TESTING and not is_separable(_margins(problem, signs)):
            raise InputError("class.samples: the classes are not linearly separable, so the perceptron never stops")
        if len(history) * (len(samples) if is_batch else 1) >= MAX_UPDATES * (5 if is_batch else 1):
            raise InputError(f"class.samples: the data are separable, but it takes more than {len(history):,} updates")
        scores, place = weights @ samples[wrong[0][0]], wrong[0][0] + 1
        weights = weights + sum(np.outer(change, samples[k]) for k, change in wrong) * rate
        history.append(Update([k for k, _ in wrong], scores, weights))


def _correction(signs: Signs, scores: Any, label: int) -> list[int]:
    """How often each row of weights gains the sample."""
    if len(scores) == 1:
        side = -1 if label else 1
        return [side if signs.of(side * scores[0]) <= 0 else 0]
    change = [-1 if n != label and signs.of(score - scores[label]) >= 0 else 0 for n, score in enumerate(scores)]
    change[label] = int(any(change))
    return change


def _margins(problem: Perceptron, signs: Signs) -> Array:
    """Kesler's construction: a row for each sample and rival, whose product with all the weights is to be positive."""
    units, clouds = np.eye(len(problem.classes)), [signs.array(augmented(table)) for table in problem.sample_tables]
    return np.vstack(
        [np.kron(units[own] - units[rival], clouds[own]) for own, rival in permutations(range(len(units)), 2)]
    )
