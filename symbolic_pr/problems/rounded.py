"""Numbers that someone has rounded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .signs import Array

EXACT = 1e-9


@dataclass(frozen=True)
class Rounded:
    """`room` is how far rounding may have moved each entry."""

    values: Array
    room: Array

    def are(self, right: Any) -> bool:
        right = np.asarray(right, dtype=float)
        if self.values.shape != right.shape:
            return False
        size = np.nan_to_num(abs(right), posinf=0)
        # Beside a much larger entry, a tiny one may be given as 0.
        room = self.room * (1 + EXACT) + EXACT * size + 1e-13 * size.max(initial=0)
        with np.errstate(invalid="ignore"):
            return bool(((self.values == right) | (abs(self.values - right) <= room)).all())

    def are_multiple_of(self, right: Array, *, positive: bool = False) -> bool:
        """Whether one factor brings every entry of `right` within its room."""
        if self.values.shape != right.shape or not self.values.any():
            return False
        room, is_used = self.room + EXACT * abs(self.values).max(), abs(right) > EXACT * abs(right).max()
        ends = np.sort([(self.values + sign * room)[is_used] / right[is_used] for sign in (-1, 1)], axis=0)
        is_sure = is_used.any() and ends[0].max() <= ends[1].min() and not (positive and ends[1].min() <= 0)
        return bool(is_sure and (abs(self.values) <= room)[~is_used].all())

    def solve(self, matrix: Array, right: Array | float = 0) -> bool:
        """Whether `matrix` times them can be `right`."""
        noise = EXACT * abs(matrix).max() * abs(self.values).max()
        return bool((abs(matrix @ self.values - right) <= abs(matrix) @ self.room + noise).all())

    def lie_between(self, low: Any, high: Any) -> bool:
        return self.are(np.clip(self.values, low, high))

    def __getitem__(self, index: Any) -> "Rounded":
        return Rounded(self.values[index], self.room[index])

    def __matmul__(self, other: "Rounded") -> "Rounded":
        room = abs(self.values) @ other.room + self.room @ abs(other.values) + self.room @ other.room
        return Rounded(self.values @ other.values, room + EXACT * abs(self.values) @ abs(other.values))

    @classmethod
    def exactly(cls, values: Array) -> "Rounded":
        return cls(values, np.zeros(values.shape))

    @property
    def T(self) -> "Rounded":
        return Rounded(self.values.T, self.room.T)

    def shaped(self, *shape: int) -> "Rounded":
        return Rounded(self.values.reshape(shape), self.room.reshape(shape))

    def ascending(self) -> "Rounded":
        return self[np.argsort(self.values)]
