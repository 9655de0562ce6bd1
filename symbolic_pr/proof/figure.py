"""A figure as data. Reports draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Mark:
    """`shade` picks one of the report's colours; 0 is black."""

    kind: Literal["line", "dashed", "dotted", "area", "region", "dots", "arrow"]
    points: Points
    shade: int = 0
    label: str = ""


@dataclass(frozen=True)
class Panel:
    title: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    marks: Sequence[Mark]
    x_label: str = ""
    # Distances mean the same in both directions, so right angles look right.
    is_plane: bool = False
    y_label: str = ""


@dataclass(frozen=True)
class Figure:
    caption: str
    panels: Sequence[Panel]


def points(xs: ArrayLike, ys: ArrayLike) -> Points:
    return [(float(x), float(y)) for x, y in zip(np.ravel(xs), np.ravel(ys), strict=True)]


def ellipse(mean: NDArray[np.float64], covariance: NDArray[np.float64], radius: float = 1) -> Points:
    angles = np.linspace(0, 2 * np.pi, 49)
    return points(*(mean + radius * np.linalg.cholesky(covariance) @ np.array([np.cos(angles), np.sin(angles)])))
