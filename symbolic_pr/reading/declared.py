"""What the text says of a symbol, as shape inference needs it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from ..expr.definitions import is_position
from ..expr.nodes import ONE, Expr, Label, Shape, Sym, Trait

# Sizes that are still unknown. Each symbol gets its own copies.
ANY_SIZE, OTHER_SIZE = Sym("?"), Sym("??")
COLUMN, ROW = Shape(ANY_SIZE, ONE), Shape(ONE, ANY_SIZE)
MATRIX, SQUARE = Shape(ANY_SIZE, OTHER_SIZE), Shape(ANY_SIZE, ANY_SIZE)
_ANY_POSITION = Label("*")


@dataclass(frozen=True)
class Declared:
    """A shape that is not `firm` was stated far away or of a relative, and only guides inference."""

    shape: Shape | None = None
    traits: frozenset[Trait] = frozenset()
    firm: bool = False


Declarations = Callable[[Sym], Declared]


@lru_cache(maxsize=10_000)
def kin(symbol: Sym) -> Sym:
    """One key for x_i, x_j and x_1, and different ones for S_w and S_b."""

    def slot(subscript: Expr) -> Expr:
        return _ANY_POSITION if is_position(subscript) else subscript

    if not symbol.indices and not symbol.upper:
        return symbol
    return replace(symbol, indices=tuple(map(slot, symbol.indices)), upper=tuple(map(slot, symbol.upper)))


def is_capital(symbol: Sym) -> bool:
    return symbol.name.lstrip("\\")[0].isupper()
