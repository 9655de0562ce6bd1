"""Seeded values that meet the assumptions by construction.

They are exact fractions, so an orthogonal matrix is still orthogonal when mpmath rechecks it.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..expr.nodes import Add, Entry, Expr, Integral, Reduce, Sym, Trait
from ..expr.walk import free_symbols, is_func, rational, walk

Exact = NDArray[Any]


class Undefined(Exception):
    """The sample lies outside the domain of the formula."""


class Style(Enum):
    VARIED = auto()
    SMALL = auto()
    """Whole numbers, for a reader."""
    TAME = auto()
    """Between a half and two in size, so that a fixed grid resolves every integrand."""


class Sample:
    """The sizes and free indices of one trial. A `small` one is meant to be read by a person."""

    def __init__(self, exprs: Sequence[Expr], number: int, *, small: bool = False) -> None:
        counts, indices, is_integrated, stops_short, is_bounded, compares_indices = _survey(tuple(exprs))
        self.number = number
        self.style = Style.TAME if is_integrated else Style.SMALL if small else Style.VARIED
        random = Random(number)
        least = max(2, len(indices) + stops_short) + (number // 8 if small else number % 3)
        if small:
            sizes = [least + (random.randrange(2) if number % 8 > 3 else 0) for _ in range(len(counts) + 1)]
        else:
            sizes = random.sample(range(least, least + len(counts) + 2), len(counts) + 1)
        self.unnamed_count = sizes[-1]
        positions = range(1, (min(sizes) - stops_short if is_bounded or small else len(indices) + 6) + 1)
        chosen = positions if small and number % 2 == 0 else random.sample(positions, len(indices))
        self.integers = dict(zip(counts, sizes, strict=False)) | dict(zip(indices, chosen, strict=False))
        if number % 4 == 2 and len(indices) > 1 and compares_indices:
            self.integers |= dict.fromkeys(indices, chosen[0])


@lru_cache(maxsize=64)
def _survey(exprs: tuple[Expr, ...]) -> tuple[list[Sym], list[Sym], bool, bool, bool, bool]:
    nodes, symbols = walk(*exprs), list(dict.fromkeys(_integers(exprs)))
    indices = [symbol for symbol in symbols if Trait.INDEX in symbol.traits]
    traits = {trait for node in nodes if isinstance(node, Sym) for trait in node.traits}
    kinds = set(map(type, nodes))
    return (
        [symbol for symbol in symbols if Trait.COUNT in symbol.traits],
        indices,
        Integral in kinds or bool(traits & {Trait.DENSITY, Trait.DECAYING}),
        # A free index must also lie within a sum that ends at n - 1.
        bool(indices) and any(isinstance(node, Reduce) and isinstance(node.upper, Add) for node in nodes),
        bool(kinds & {Reduce, Entry}) or Trait.BASIS in traits,
        Trait.BASIS in traits or any(is_func(node, "delta", "cases") for node in nodes),
    )


def draw(member: Sym, size: tuple[int, int], number: int, style: Style, part: str) -> Exact:
    """The value of a symbol with numbered indices. It depends on nothing else in the formula."""
    small = style is Style.SMALL
    if Trait.ONES in member.traits:
        return np.full(size, Fraction(1))
    if Trait.BASIS in member.traits:
        place = rational(member.positions[0]) or 0
        if not 0 < place <= size[0]:
            raise Undefined
        return _basis(size[0], f"{number}{member.family}")[:, int(place) - 1 : int(place)]
    random = Random(f"{number}{member.family}{[rational(position) for position in member.positions]}{part}")

    def entry() -> Fraction:
        return (
            Fraction(random.choice((-1, 0, 1, 1, 2)))
            if small
            else Fraction(random.choice((-1, 1)) * random.randint(2, 31), 16)
        )

    if member.shape.is_scalar:
        return np.array([[_scalar(member.traits, number % 5, random, style)]])
    return _array(
        member.traits, *size, entry, random, reflects=number % 2 == 1 if number < 2 else random.random() < 0.4
    )


def _scalar(traits: frozenset[Trait], turn: int, random: Random, style: Style) -> Fraction:
    """Samples take turns: positive, either sign, within (0, 1), negative, large."""
    if traits & {Trait.COUNT, Trait.INDEX}:
        return Fraction(random.randint(2, 5))
    small, is_tame = style is Style.SMALL, style is Style.TAME
    if (turn == 2 and not is_tame) or Trait.PROBABILITY in traits:
        return Fraction(random.randint(1, 9), 10) if small else Fraction(random.randint(3, 61), 64)
    size = Fraction(random.randint(1, 4)) if small else Fraction(random.randint(9, 191), 64)
    if is_tame:
        size = Fraction(random.randint(9, 28), 16)
    elif turn == 4:
        return size * 10 + 1
    is_negative = turn == 3 or (turn == 1 and random.random() < 0.5)
    return -size if is_negative and Trait.POSITIVE not in traits else size


def _integers(exprs: Sequence[Expr]) -> Iterator[Sym]:
    """The free counts and indices of the formulas and of their sizes."""
    sizes = [size for node in walk(*exprs) if isinstance(node, Sym) for size in node.shape]
    for expr in (*exprs, *dict.fromkeys(sizes)):
        integers = (
            symbol for symbol in free_symbols(expr) if Trait.COUNT in symbol.traits or Trait.INDEX in symbol.traits
        )
        yield from (symbol for symbol in integers if not any(map(free_symbols, symbol.positions)))


def _array(
    traits: frozenset[Trait], rows: int, columns: int, entry: Callable[[], Fraction], random: Random, *, reflects: bool
) -> Exact:
    if Trait.ORTHONORMAL_COLUMNS in traits or Trait.ORTHONORMAL_ROWS in traits:
        if (rows < columns and Trait.ORTHONORMAL_COLUMNS in traits) or (
            rows > columns and Trait.ORTHONORMAL_ROWS in traits
        ):
            raise Undefined
        size = max(rows, columns)
        # One reflection is symmetric, which would hide a missing transpose.
        reflections = 1 if Trait.SYMMETRIC in traits else 2 * max(size // 2, 1) + reflects
        return _orthogonal(size, reflections, random)[:rows, :columns]
    values = np.array([[entry() for _ in range(columns)] for _ in range(rows)])
    eye = np.eye(rows, columns, dtype=int)
    is_positive = bool(traits & {Trait.POSITIVE, Trait.PROBABILITY})
    if Trait.DIAGONAL in traits:
        return eye * (abs(values) + 1 if is_positive or Trait.DEFINITE in traits else _away_from_zero(values))
    if Trait.DEFINITE in traits:
        return np.asarray(values @ values.T + eye)
    if is_positive:
        values = (abs(values) + 1) / (4 if Trait.PROBABILITY in traits else 1)
    if Trait.INVERTIBLE in traits:
        lower, pivots = np.tril(values, -1) + eye, eye * _away_from_zero(values)
        return np.asarray(lower @ (pivots @ lower.T if Trait.SYMMETRIC in traits else np.triu(values, 1) + pivots))
    return np.triu(values) + np.triu(values, 1).T if Trait.SYMMETRIC in traits else values


@lru_cache(maxsize=100)
def _basis(size: int, seed: str) -> Exact:
    return _orthogonal(size, max(size - 1, 2), Random(seed))


def _away_from_zero(values: Exact) -> Exact:
    return np.asarray(values + 3 * (values == 0))


def _orthogonal(size: int, reflections: int, random: Random) -> Exact:
    """A product of Householder reflections, kept in integers until the last step."""
    result, scale = np.eye(size, dtype=int).astype(object), 1
    for turn in range(reflections):
        axis = np.array([random.choice((-2, -1, 1, 2, 3)) for _ in range(size)], dtype=object)
        if size == 2 and turn == 0 and reflections > 1:
            axis[1] = 0
        square = int(axis @ axis)
        result, scale = result * square - 2 * np.outer(result @ axis, axis), scale * square
    return np.asarray(result * Fraction(1, scale))
