"""The contents of a problem file, in which numbers are replaced in the style of the ones that stood there."""

from collections.abc import Mapping
from copy import deepcopy
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import sympy

from ...latex.printer import to_latex
from ..trees import Arrangement
from ..values import Exact

Data = dict[str, Any]


class Draft:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.data = deepcopy(dict(data))
        self._has_decimals = "Decimal(" in repr(data)

    def put(self, value: Any, *path: str | int) -> None:
        """Only where the file has that key."""
        holder: Any = self.data
        for part in path[:-1]:
            holder = holder[part]
        if isinstance(holder, dict) and path[-1] not in holder:
            return
        like = holder[path[-1]]
        written = partial(as_written, like=f"{like}." if self._has_decimals and "/" not in str(like) else str(like))
        value = sympy.Matrix(value) if isinstance(value, np.ndarray) else value
        if isinstance(like, list) and isinstance(like[0], list):
            holder[path[-1]] = [list(map(written, row)) for row in value.tolist()]
        else:
            entries = list(map(written, value if isinstance(value, sympy.MatrixBase | list) else [value]))
            holder[path[-1]] = entries if isinstance(like, list) else entries[0]


def as_written(value: Exact, like: str) -> int | Decimal | str:
    """A percentage or a decimal, if the text `like` has one."""
    value = sympy.sympify(value, strict=True)
    if value.is_infinite:
        return "inf" if value > 0 else "-inf"
    if not value.is_Rational:
        return to_latex(Arrangement(prefers_decimals=False).tree(value))
    if "%" in like and 10**6 % value.q == 0:
        return f"{Decimal(100 * value.p) / value.q:f}%"
    if value.is_Integer:
        return int(value)
    return Decimal(value.p) / value.q if "." in like and 10**6 % value.q == 0 else str(value)
