"""The file of a Bayes decision."""

from typing import Literal

from pydantic import Field

from ...laws import Fitted
from ...schema import Loss, Vector


class Bayes(Fitted):
    observe: Vector = None
    loss: Loss | None = None
    ask: list[Literal["nn_error", "bhattacharyya_bound", "chernoff_bound"]] = Field(default_factory=list)
