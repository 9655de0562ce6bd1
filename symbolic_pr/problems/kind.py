"""What a kind of problem provides, and finding a kind by its name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from . import kinds
from .checks.compare import Expected
from .schema import Problem
from .signs import Signs
from .slips import Case, Slip
from .solution import Sheet
from .variation.dice import Dice
from .variation.draft import Draft

# From the problem, the symbols' values and the exact answers in floats, to what the answers should be.
Check = Callable[[Any, Signs, Expected], Expected]


@dataclass(frozen=True)
class Variation:
    """How a variant is drawn, and the answers that tell whether it is the same task and can be done by hand."""

    redraw: Callable[[Any, Draft, Dice], object]
    # These stay as they are, these keep their number of zeros, and these are to be rational.
    same: Sequence[str] = ()
    zeros: Sequence[str] = ()
    rational: Sequence[str] = ()
    # These stay of about their size: an error rate, and a number of rounds, which must also lie in the range.
    error: str = ""
    rounds: str = ""
    allowed_rounds: range = range(10**6)


@dataclass(frozen=True)
class Kind:
    title: str
    schema: type[Problem]
    solve: Callable[[Any, Sheet], object]
    check: Check
    variation: Variation
    slips: Callable[[Case], Iterable[Slip]] = lambda _: ()
    # Its symbols are what is solved for, and not data that the answers depend on.
    has_unknowns: bool = False


@cache
def kind_names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in iter_modules(kinds.__path__))


def kind_named(name: str) -> Kind:
    """The name must be one of `kind_names`. Only its own module is imported."""
    kind: Kind = import_module(f".{name.replace('-', '_')}", kinds.__name__).KIND
    return kind
