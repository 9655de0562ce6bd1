"""How an operation gives up, and keeps the steps that it has made."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ...errors import Unsupported
from ..step import WrongStep

if TYPE_CHECKING:
    from ..derivation import Derivation


class Stuck(Unsupported):
    """`reached` has the steps so far."""

    def __init__(self, reason: str, reached: Derivation) -> None:
        super().__init__(reason)
        self.reached = reached


@contextmanager
def after(reached: Derivation) -> Iterator[None]:
    """Whatever fails within has come at least this far."""
    try:
        yield
    except Stuck:
        raise
    except Unsupported as obstacle:
        raise Stuck(str(obstacle), reached) from obstacle
    except WrongStep as error:
        raise Stuck(f"the next line, ${error.step.latex}$, failed its check", reached) from error
