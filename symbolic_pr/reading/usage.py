"""The shapes that each symbol may have, from its declaration, then its use, then its font."""

from collections.abc import Iterator, Sequence
from functools import cache

from ..expr.definitions import INDEX_LETTERS, is_probability
from ..expr.nodes import (
    ORTHOGONAL,
    SCALAR,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Func,
    Label,
    Matrix,
    Mul,
    Neg,
    Num,
    Pow,
    Reduce,
    Shape,
    Sym,
    Trait,
    Transpose,
)
from ..expr.walk import altered, rational, walk
from ..latex.printer import to_latex
from .declared import COLUMN, MATRIX, ROW, SQUARE, Declarations, Declared, is_capital, kin

Choices = list[tuple[int, Shape]]
"""Shapes with the cost of assuming each, cheapest first."""

IDENTITY = Shape(Sym("identity"), Sym("identity"))
SIZE_LETTERS = ("d", "n", "p", "D", "N", "m", "M", "k", "K")
_VECTOR_LETTERS = {*"xyzwuvabm", r"\mu", r"\theta", r"\beta", r"\phi", r"\varphi"}
_SCALAR_CAPITALS = {*"NKJLZ", r"\Delta"}
_SQUARE_TRAITS = {Trait.SYMMETRIC, Trait.DEFINITE, Trait.INVERTIBLE}
_ARRAY_FUNCTIONS = {"tr", "det", "norm", "inner", "diag", "hadamard", "prime"}
_NOT_SCALAR_FUNCTIONS = _ARRAY_FUNCTIONS | {"bars", "dot", "times", "sqrt", "conj", "named", "numerator", "component"}
_NOT_SCALAR_FUNCTIONS |= {"E", "cov", "normal", "cases", "drawn"}


def may_be_identity(symbol: Sym) -> bool:
    """I and I_n, but not the indicator I_nk."""
    return symbol.name == "I" and len(symbol.indices) < 2 and not symbol.accents


def written(exprs: Sequence[Expr]) -> list[Expr]:
    """Every node, less the names that have been replaced by their values."""
    nodes, kept, skipped_until = walk(*exprs), [], 0
    for position, node in enumerate(nodes):
        if position >= skipped_until:
            kept.append(node)
            if isinstance(node, Func) and node.name == "named":
                skipped_until = position + 1 + len(walk(node.args[0]))
    return kept


class Usage:
    """How the formulas of one link use their symbols. A `unit` is a set of symbols with one shape."""

    def __init__(self, exprs: Sequence[Expr], declared: Declarations) -> None:
        self.labelled, self.unit = cache(self._labelled), cache(self._unit)
        self.declared, self.nodes = declared, written(exprs)
        symbols = [node for node in self.nodes if isinstance(node, Sym)]
        sums = [node for node in self.nodes if isinstance(node, Reduce)]
        self.bound = {node.index for node in sums}
        limits = [limit for node in sums for limit in (node.lower, node.upper) if limit]
        shapes = (declared(node).shape for node in walk(*exprs) if isinstance(node, Sym))
        sizes = [size for shape in shapes if shape for size in shape]
        sizes += [size for symbol in symbols if may_be_identity(symbol) for size in symbol.indices]
        self.counts = {s for s in walk(*limits, *sizes) if isinstance(s, Sym) and s.name[0] != "?"} - self.bound
        self.counts -= {p for s in self.counts for p in s.positions}
        self.from_zero = any(limit == ZERO for limit in limits)
        self.indices = self._indices(symbols, sums)
        self.counts -= self.indices
        subscripts = {id(n) for s in symbols for p in (*s.indices, *s.upper) for n in walk(p)}
        variables = [s for s in symbols if id(s) not in subscripts and s not in self.indices | self.counts | self.bound]
        self._varying = {kin(self.labelled(s)) for s in variables if not all(isinstance(p, Num) for p in s.positions)}
        self.units: dict[Sym, list[Sym]] = {}
        for symbol in variables:
            self.units.setdefault(self.unit(symbol), []).append(symbol)
        self._classify()

    def _indices(self, symbols: list[Sym], sums: list[Reduce]) -> set[Sym]:
        subscripts = [p for symbol in symbols if not may_be_identity(symbol) for p in symbol.positions]
        chosen = [
            a
            for n in self.nodes
            if isinstance(n, Func) and n.name in {"delta", "component"}
            for a in n.args[n.name != "delta" :]
        ]
        compared = [side for node in sums for c in node.conditions if c.op != "∈" for side in (c.left, c.right)]
        computed = [p for p in subscripts if not isinstance(p, Sym) or p.indices]
        letters = {p for p in subscripts if isinstance(p, Sym) and p.name in INDEX_LETTERS}
        found = letters | {node for node in walk(*chosen, *compared, *computed) if isinstance(node, Sym)}
        # The n of x_n beside a sum up to n is the count; the i of a sum up to i is still an index.
        return {symbol for symbol in found if symbol not in self.counts or symbol.name in "ij"}

    def _labelled(self, symbol: Sym) -> Sym:
        """With the subscripts that select nothing turned into labels, and all others into indices."""
        if not symbol.indices and not symbol.upper:
            return symbol

        def slot(subscript: Expr) -> Expr:
            if isinstance(subscript, Sym) and not any(
                subscript in kind for kind in (self.bound, self.indices, self.counts)
            ):
                return Label(subscript.name if subscript == Sym(subscript.name) else to_latex(subscript))
            if isinstance(subscript, Sym):
                return altered(subscript, traits=frozenset({Trait.INDEX}))
            return Label("0") if subscript == ZERO and not self.from_zero else subscript

        return altered(symbol, indices=tuple(map(slot, symbol.indices)), upper=tuple(map(slot, symbol.upper)))

    def _unit(self, symbol: Sym) -> Sym:
        """Σ_11 and Σ_12 may differ in shape, but x_1 has that of x_k."""
        family = kin(labelled := self.labelled(symbol))
        return family if family in self._varying else labelled

    def _units_of(self, exprs: Iterator[Expr]) -> set[Sym]:
        return {self.unit(e.head if isinstance(e, Call) else e) for e in exprs if isinstance(e, Sym | Call)}

    def _classify(self) -> None:
        arrays, scalars = [], []
        for node in self.nodes:
            match node:
                case Transpose(arg):
                    arrays.append(arg)
                case Func(name, args) if name in _ARRAY_FUNCTIONS:
                    arrays += args[: 1 if name == "norm" else None]
                case Div(_, below) | Pow(_, below):
                    scalars.append(below)
                case Func(name, args) if name not in _NOT_SCALAR_FUNCTIONS:
                    scalars += args
                case Matrix(entries):
                    has_blocks = _has_blocks(entries)
                    scalars += (entry for entry in entries if not (has_blocks and _has_capital(entry)))
                case Call(head) if is_probability(node):
                    scalars.append(head)
        self.arrays = self._units_of(term for expr in arrays for term in _plain_terms(expr))
        self.scalars = self._units_of(term for expr in scalars for term in _plain_terms(expr))
        roots = [n.base for n in self.nodes if isinstance(n, Pow) and (rational(n.exponent) or 1).denominator > 1]
        self.rooted = self._units_of(iter(roots))
        self.heads = self._units_of(node for node in self.nodes if isinstance(node, Call))
        self.has_bold = any(symbol.bold for symbols in self.units.values() for symbol in symbols)
        stated = [self.statement(unit) for unit in self.units]
        capitals = {unit.name for unit in self.units if is_capital(unit) and unit not in self.heads}
        self.has_arrays = bool(
            arrays
            or self.has_bold
            or any(s.shape and not s.shape.is_scalar and s.firm for s in stated)
            or any(isinstance(node, Matrix) for node in self.nodes)
            or (
                any(map(may_be_identity, self.units))
                and "I" in capitals
                and (len(capitals) > 1 or any(_is_scaled_identity(node) for node in self.nodes))
            )
            or any(s.shape and not s.shape.is_scalar and is_capital(u) for u, s in zip(self.units, stated, strict=True))
        )

    def statement(self, unit: Sym) -> Declared:
        return self.declared(self.units[unit][0])

    def choices(self, unit: Sym, *, capitals_are_matrices: bool = False) -> Choices:
        statement = self.statement(unit)
        square = SQUARE if statement.traits & _SQUARE_TRAITS or statement.traits >= ORTHOGONAL else MATRIX
        if statement.shape and statement.firm and unit not in self.heads:
            stated = SQUARE if statement.shape == MATRIX and square == SQUARE else statement.shape
            # Samples x_k may be declared, and x_i still be used for a component of x.
            return [(0, stated), *[(2, SCALAR)] * (self._has_parent(unit) and not self.has_bold and stated.is_vector)]
        if capitals_are_matrices and is_capital(unit) and unit not in self.heads:
            return [(0, IDENTITY if may_be_identity(unit) else SQUARE)]
        if not self.has_arrays:
            return [(0, SCALAR)]
        guessed = self._guessed(unit, square)
        if statement.shape is None or unit in self.heads or (unit in self.scalars and not statement.shape.is_scalar):
            return guessed
        return [(0, statement.shape), *((cost + 1, shape) for cost, shape in guessed if shape != statement.shape)]

    def _has_parent(self, unit: Sym) -> bool:
        return bool(unit.indices) and altered(unit, indices=()) in self.units

    def _guessed(self, unit: Sym, matrix: Shape) -> Choices:
        is_bold = any(symbol.bold for symbol in self.units[unit])
        if unit.name == "1":
            return [(0, COLUMN), (1, ROW)]
        if may_be_identity(unit) and unit not in self.heads and unit not in self.scalars:
            return [(0, IDENTITY)]
        if unit in self.scalars and not is_bold and unit not in self.arrays:
            return [(0, SCALAR)]
        if unit in self.heads and not is_bold and unit not in self.arrays:
            return [(0, SCALAR), (1, COLUMN), (2, matrix)]
        is_array = is_bold or unit in self.arrays
        if is_capital(unit):
            if is_array:
                return [(0, matrix), (1, COLUMN), (3, ROW)]
            if unit.name in _SCALAR_CAPITALS or self.has_bold:
                return [(0, SCALAR), (1, matrix), (2, COLUMN)]
            return [(0, matrix), (1, COLUMN), (2, SCALAR)]
        if is_array:
            return [(0, COLUMN), (2, ROW), (4, matrix)]
        is_likely_vector = unit.name in _VECTOR_LETTERS and not self.has_bold and not self._has_parent(unit)
        return [(0, COLUMN), (1, SCALAR)] if is_likely_vector else [(0, SCALAR), (1, COLUMN)]


def _has_blocks(entries: Sequence[Expr]) -> bool:
    """Capitals are blocks where one of them is transposed or inverted, or is the identity."""
    signs = (
        isinstance(n, Transpose) or n == Sym("I") or (isinstance(n, Pow) and rational(n.exponent) == -1)
        for n in walk(*entries)
    )
    return any(signs)


def _has_capital(entry: Expr) -> bool:
    return any(isinstance(node, Sym) and is_capital(node) for node in walk(entry))


def _is_scaled_identity(node: Expr) -> bool:
    return isinstance(node, Mul) and isinstance(last := node.factors[-1], Sym) and may_be_identity(last)


def _plain_terms(expr: Expr) -> Iterator[Expr]:
    """What has the shape of `expr` itself."""
    match expr:
        case Add(terms):
            for term in terms:
                yield from _plain_terms(term)
        case Neg(arg) | Pow(arg, _) | Func("named", (_, arg)):
            yield from _plain_terms(arg)
        case Mul(factors) if len(rest := [f for f in factors if not isinstance(f, Num)]) == 1:
            yield from _plain_terms(rest[0])
        case _:
            yield expr
