"""Standard assumptions that an author may have made without saying so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..expr.build import expectation, vector
from ..expr.nodes import ONE, ORTHOGONAL, Call, Expr, Reduce, Shape, Sym, Trait, as_expr
from ..expr.walk import children, free_symbols, map_children, substitute, transform, walk
from ..latex.printer import to_latex

_STRUCTURE = {Trait.SYMMETRIC, Trait.DEFINITE, Trait.DIAGONAL, *ORTHOGONAL}
_PROJECTION_LETTERS = {"H", "P", "M", r"\Pi"}
# Covariances and data.
_NEVER_ORTHOGONAL = {r"\Sigma", r"\Lambda", "X", "Y"}
_INTEGER = {Trait.INDEX, Trait.COUNT}


def standard_assumptions(
    sides: Sequence[Expr], unnamed_sizes: Sequence[Expr]
) -> Iterator[tuple[str, list[Sym], list[Expr]]]:
    """Each assumption in words, the symbols that it concerns, and the sides under it."""
    found = {node.family: node for node in walk(*sides) if isinstance(node, Sym) and not node.traits & _INTEGER}
    symbols = [symbol for symbol in found.values() if symbol.name not in {"weight", "1"}]
    for symbol in symbols:
        name = f"${to_latex(symbol)}$"
        # With nothing else in the formula, a unit length would make any two powers of it agree.
        is_alone = len(symbols) == 1 and symbol.shape.is_vector and all(map(free_symbols, sides))
        for words, traits in () if is_alone else _options(symbol):
            yield f"{name} is {words}", [symbol], _giving(sides, [symbol], *traits)
        if symbol.shape.is_scalar and (summed := normalised(sides, symbol)):
            yield f"the {name} sum to one", [symbol], summed
            if len(symbol.positions) == 2:
                yield (
                    f"the {name} are symmetric and sum to one",
                    [symbol],
                    _giving(summed, [symbol], Trait.INTERCHANGEABLE),
                )
        if _is_square(symbol) and symbol.name in _PROJECTION_LETTERS and not symbol.positions:
            axis = vector("axis", symbol.shape.rows, Trait.ORTHONORMAL_COLUMNS)
            yield f"{name} is a projection", [symbol], [substitute(side, {symbol: axis * axis.T}) for side in sides]
        if symbol.traits & ORTHOGONAL and not _is_square(symbol) and not symbol.shape.is_vector:
            yield f"{name} is square", [symbol], [_resized(side, *symbol.shape) for side in sides]
    for size in (size for size in unnamed_sizes if size in walk(*sides)):
        for number in (2, 3):
            yield f"the dimension is {number}", [], [_resized(side, as_expr(number), size) for side in sides]
    if len(random := [s for s in symbols if Trait.RANDOM in s.traits]) > 1:
        yield "the random symbols are independent", random, _giving(sides, random, Trait.INDEPENDENT)
    for symbol in random:
        centred = [transform(side, partial(_centred, symbol)) for side in sides]
        yield f"${to_latex(symbol)}$ has the mean zero", [symbol], centred
    if len(numbers := [s for s in symbols if s.shape.is_scalar and Trait.POSITIVE not in s.traits]) > 1:
        yield "all the numbers are positive", numbers, _giving(sides, numbers, Trait.POSITIVE)
    if len(squares := [s for s in symbols if _is_square(s) and not s.traits & _STRUCTURE]) > 1:
        yield "all the matrices are symmetric", squares, _giving(sides, squares, Trait.SYMMETRIC)


def _giving(sides: Sequence[Expr], symbols: Sequence[Sym], *traits: Trait) -> list[Expr]:
    families = {symbol.family for symbol in symbols}

    def given(node: Expr) -> Expr:
        is_chosen = isinstance(node, Sym) and node.family in families
        return replace(node, traits=node.traits | set(traits)) if is_chosen and isinstance(node, Sym) else node

    return [transform(side, given) for side in sides]


def _centred(symbol: Sym, node: Expr) -> Expr:
    return node - expectation(node) if isinstance(node, Sym) and node.family == symbol.family else node


def _is_square(symbol: Sym) -> bool:
    return not symbol.shape.is_scalar and symbol.shape.rows == symbol.shape.columns


def _options(symbol: Sym) -> Iterator[tuple[str, frozenset[Trait]]]:
    if symbol.shape.is_scalar:
        if not symbol.traits & {Trait.POSITIVE, Trait.PROBABILITY}:
            yield "positive", frozenset({Trait.POSITIVE})
        if len(symbol.positions) == 2:
            yield "symmetric in its indices", frozenset({Trait.INTERCHANGEABLE})
    elif symbol.traits & _STRUCTURE:
        return
    elif symbol.shape.is_vector:
        yield (
            "a unit vector",
            frozenset({Trait.ORTHONORMAL_COLUMNS if symbol.shape.columns == ONE else Trait.ORTHONORMAL_ROWS}),
        )
    elif _is_square(symbol):
        yield "symmetric", frozenset({Trait.SYMMETRIC})
        yield "positive definite", frozenset({Trait.DEFINITE})
        if symbol.name not in _NEVER_ORTHOGONAL:
            yield "orthogonal", ORTHOGONAL
    elif symbol.name not in _NEVER_ORTHOGONAL:
        yield "orthonormal in its columns", frozenset({Trait.ORTHONORMAL_COLUMNS})
        yield "orthonormal in its rows", frozenset({Trait.ORTHONORMAL_ROWS})


def _resized(expr: Expr, keep: Expr, drop: Expr) -> Expr:
    def resized(node: Expr) -> Expr:
        if node == drop or not isinstance(node, Sym):
            return keep if node == drop else node
        return replace(node, shape=Shape(*map(resized, node.shape)))

    return transform(expr, resized)


def normalised(sides: Sequence[Expr], symbol: Sym) -> list[Expr] | None:
    """The sides with a family scaled to sum to one, over the range that they themselves sum it over."""

    def is_member(node: Expr) -> bool:
        return isinstance(node, Sym | Call) and (node.head if isinstance(node, Call) else node).family == symbol.family

    def enclosing(node: Expr, around: tuple[Reduce, ...]) -> Iterator[tuple[Expr, list[Reduce]]]:
        if is_member(node):
            yield node, [bounds for bounds in around if bounds.index in walk(node) and bounds.op == "sum"]
        elif isinstance(node, Reduce):
            yield from enclosing(node.body, (*around, node))
        else:
            for child in children(node):
                yield from enclosing(child, around)

    member, ranges = max(
        (f for side in sides for f in enclosing(side, ())), key=lambda f: len(f[1]), default=(symbol, [])
    )
    if not ranges:
        return None
    whole = member
    for bounds in reversed(ranges):
        whole = replace(bounds, body=whole)

    def scaled(node: Expr) -> Expr:
        return node / whole if is_member(node) else map_children(node, scaled)

    return _giving([scaled(side) for side in sides], [symbol], Trait.POSITIVE)
