"""How a result shows in Jupyter without importing `report`, which lies above it."""

from collections.abc import Callable
from typing import Any, ClassVar


class Shown:
    """The package sets `as_markdown` when it is imported. `report.markdown.shown` must know each subclass."""

    as_markdown: ClassVar[Callable[[Any], str]]

    def _repr_markdown_(self) -> str:
        return Shown.as_markdown(self)
