"""Distances between points."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
import sympy

from ...proof.words import say
from ..schema import Word
from ..signs import Array, Signs
from ..slips import Case, Slip, mistake
from ..solution import Sheet
from ..tidy import tidy
from ..values import Exact

Metric = Annotated[Literal["euclidean", "manhattan", "chebyshev"], Word]
METRICS = {
    "euclidean": (say("Euclidean", "欧氏距离"), 2, r"\sqrt{\sum_j (a_j - b_j)^2}"),
    "manhattan": (say("Manhattan", "曼哈顿距离"), 1, r"\sum_j |a_j - b_j|"),
    "chebyshev": (say("Chebyshev", "切比雪夫距离"), np.inf, r"\max_j |a_j - b_j|"),
}


def state_metric(sheet: Sheet, metric: str) -> None:
    name, _, formula = METRICS[metric]
    sheet.convention("metric", metric, f"Distances are {name}: ${formula}$.", f"采用{name.chinese} ${formula}$。")


def distance(signs: Signs, metric: str, first: Exact, second: Exact) -> Exact:
    gaps = [a - b for a, b in zip(first, second, strict=True)]
    if metric == "euclidean":
        return sympy.sqrt(tidy(sum(gap**2 for gap in gaps)))
    sizes = [gap * signs.of(gap) for gap in gaps]
    return sum(sizes) if metric == "manhattan" else sizes[signs.least([-size for size in sizes])[0]]


def float_distances(metric: str, rows: Array, others: Array) -> Array:
    return np.asarray(np.linalg.norm(rows[:, None] - others[None], ord=METRICS[metric][1], axis=2))


def other_metrics(case: Case) -> Iterator[Slip]:
    for metric, (name, _, _) in METRICS.items():
        if metric != case.problem.metric:
            yield mistake(f"its distances are {name}", f"用的是{name.chinese}", data=case.data | {"metric": metric})
