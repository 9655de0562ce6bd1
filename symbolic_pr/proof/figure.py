"""A figure as data. Reports draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Mark:
    """`shade` picks one of the report's colours; 0 is black."""

    kind: Literal["line", "dashed", "area", "dots", "arrow"]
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


@dataclass(frozen=True)
class Figure:
    caption: str
    panels: Sequence[Panel]
