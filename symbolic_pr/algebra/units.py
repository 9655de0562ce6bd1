"""A component as a product with a unit vector, x_j = e_jᵀx, so that the rules for bases serve components too."""

from ..expr.build import vector
from ..expr.nodes import ONE, Entry, Expr, Mul, Sym, Trait, Transpose
from ..expr.shapes import shape_of
from ..expr.walk import transform
from .words import Word, flipped, word_tree

_NAME = "unit"


def unit(size: Expr, position: Expr) -> Sym:
    return vector(_NAME, size, Trait.BASIS)[position]


def is_unit(expr: Expr) -> bool:
    return isinstance(expr, Sym) and expr.name == _NAME


def sides(entry: Entry) -> tuple[Expr, Expr]:
    """The u and v of an entry uᵀAv. For a vector, one of them is the number one."""
    shape = shape_of(entry.array)
    rows = ONE if shape.rows == ONE else unit(shape.rows, entry.positions[0])
    return rows, ONE if shape.columns == ONE else unit(shape.columns, entry.positions[-1])


def as_product(entry: Entry) -> Expr:
    left, right = sides(entry)
    return Mul((Transpose(left), entry.array, right))


def with_units(expr: Expr) -> Expr:
    def opened(node: Expr) -> Expr:
        if not isinstance(node, Entry):
            return node
        left, right = sides(node)
        return Mul(tuple(part for part in (Transpose(left), node.array, right) if part not in (ONE, Transpose(ONE))))

    return transform(expr, opened)


def as_entry(inner: Word) -> Entry | None:
    """The component that an inner product is, if it begins or ends in a unit vector."""
    if not is_unit(inner[0].base) or (is_unit(inner[-1].base) and inner[1].transposed):
        inner = flipped(inner)
    first, last = inner[0].base, inner[-1].base
    if not (isinstance(first, Sym) and is_unit(first)):
        return None
    if isinstance(last, Sym) and is_unit(last):
        return Entry(word_tree(inner[1:-1]), (*first.positions, *last.positions))
    rest = flipped(inner[1:]) if len(inner) == 2 and inner[1].transposed else inner[1:]
    return Entry(word_tree(rest), first.positions)
