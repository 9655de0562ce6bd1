"""Samples and covariances built from their answer: integer axes first, and then the spread along each."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from ..values import Exact
from .dice import Dice, Miss, grid

Integers = NDArray[Any]
_DIRECTIONS = ((1, 1), (1, 1), (2, 1), (1, 2), (3, 1), (1, 3))


def _contrasts(weights: Sequence[int]) -> Integers:
    """Rows that are orthogonal to each other and to (1, ..., 1) under the weights: Helmert's, for equal ones."""
    rows = np.zeros((len(weights) - 1, len(weights)), dtype=np.int64)
    for n, row in enumerate(rows, 1):
        row[:n], row[n] = weights[n], -sum(weights[:n])
        row //= np.gcd.reduce(row)
    return rows


def _mixed(dice: Dice, rows: Integers) -> Integers:
    """With its columns in another order and with other signs."""
    order = dice.random.sample(range(rows.shape[1]), rows.shape[1])
    return np.asarray(rows[:, order] * [dice.sign() for _ in order])


def axes(dice: Dice, dimension: int, *, is_slanted: bool = True) -> Integers:
    """Orthogonal integer rows, the shortest first."""
    if not is_slanted or dimension == 1:
        rows = np.eye(dimension, dtype=np.int64)
    elif dimension == 2:
        a, b = dice.random.choice(_DIRECTIONS[: 4 + 2 * (dice.reach > 0)])
        rows = np.array([[a, b], [-b, a]])
    else:
        rows = np.vstack([np.ones(dimension, dtype=np.int64), _contrasts([1] * dimension)])
        rows = rows[np.argsort((rows**2).sum(axis=1), kind="stable")]
    return _mixed(dice, rows)


def paired_axes(dice: Dice, dimension: int, rank: int) -> Integers:
    """Each feature shares its variance with a partner, so these are the axes of the correlations as well."""
    lead = dimension - rank + 1 if rank < dimension else 0
    rows = [[1] * lead + [0] * (dimension - lead)] if lead else []
    for start in range(lead, dimension, 2):
        blocks = ([1, 1], [1, -1]) if start + 1 < dimension else ([1],)
        rows += [([0] * start + block + [0] * dimension)[:dimension] for block in blocks]
    return _mixed(dice, np.array(rows))


def scores(dice: Dice, count: int, rank: int) -> Integers:
    """`rank` orthogonal columns that each sum to zero."""
    columns: Integers = np.zeros((count, rank), dtype=np.int64)
    most = 2 + (rank < 3) + dice.reach
    if count < 2 * rank:
        columns = _contrasts([1] * count)[:rank].T * [dice.random.randint(1, max(2, most - 1)) for _ in range(rank)]
    else:
        for pair in range(count // 2):
            columns[2 * pair : 2 * pair + 2, pair % rank] = np.array([1, -1]) * dice.random.randint(1, most)
        if count % 2:
            columns[-3:, (count // 2 - 1) % rank] = np.array([1, 1, -2]) * dice.random.randint(1, most - 1)
    for _ in range(6 * count * (count >= 4)):
        # A reflection in (1, 1, -1, -1) keeps sums, lengths and angles, and integers too if they are even along it.
        rows, mirror = dice.random.sample(range(count), 4), np.array([1, 1, -1, -1])
        along = mirror @ columns[rows]
        reflected = columns[rows] - np.outer(mirror, along // 2)
        if not (along % 2).any() and np.count_nonzero(reflected) >= np.count_nonzero(columns[rows]):
            columns[rows] = reflected
    return _mixed(dice, columns[dice.random.sample(range(count), count)])


def cloud(dice: Dice, count: int, basis: Integers) -> Integers:
    """Distinct points with mean zero, whose scatter has the rows of `basis` as its axes, with distinct spreads."""
    for _ in range(30):
        along = scores(dice, count, len(basis))
        spreads, points = (along**2).sum(axis=0) * (basis**2).sum(axis=1), along @ basis
        if len(set(spreads)) == len(spreads) and (len(np.unique(points, axis=0)) == count or count > 4 * len(basis)):
            return np.asarray(points)
    raise Miss


def class_means(dice: Dice, weights: Sequence[Exact], basis: Integers) -> Integers:
    """Apart from each other. Of three or more, the between-class scatter has the rows of `basis` as its axes."""
    dimension = basis.shape[1]
    if len(weights) == 2:
        offsets = np.array([[0] * dimension, [dice.sign() * dice.random.randint(1, 7) for _ in range(dimension)]])
    else:
        contrasts = _contrasts([int(weight / grid(weights)) for weight in weights])[: len(basis)]
        offsets = (contrasts.T * [dice.sign() * dice.factor() for _ in contrasts]) @ basis[: len(contrasts)]
        # More classes than the axes can tell apart are set off at random.
        offsets += np.array([[dice.integer(3) if len(weights) > len(basis) + 1 else 0 for _ in row] for row in offsets])
    return np.asarray(offsets + np.array([dice.integer(3) for _ in range(dimension)]))


def covariances(dice: Dice, matrices: Sequence[Exact]) -> list[Exact]:
    """With rational eigenvalues. Equal matrices stay equal, and a zero between two groups of features stays."""
    groups = {matrix: _groups(matrix) for matrix in matrices}
    alone = dice.sizes(matrix[g[0], g[0]] for matrix in groups for g in groups[matrix] if len(g) == 1)
    fresh = {}
    for matrix in groups:
        fresh[matrix] = built = sympy.zeros(matrix.rows)
        for group in groups[matrix]:
            old = matrix[group, group]
            block = sympy.Matrix([alone[old[0]]]) if len(group) == 1 else _coupled(dice, old)
            for place, entry in enumerate(block):
                built[group[place // len(group)], group[place % len(group)]] = entry
        if len(groups[matrix]) < matrix.rows and not matrix.free_symbols and has_ties(built):
            raise Miss
    return [fresh[matrix] for matrix in matrices]


def _groups(matrix: Exact) -> list[list[int]]:
    from scipy.sparse.csgraph import connected_components

    count, labels = connected_components(np.array([[entry != 0 for entry in row] for row in matrix.tolist()]))
    return [np.flatnonzero(labels == label).tolist() for label in range(count)]


def _coupled(dice: Dice, old: Exact) -> Exact:
    if old.free_symbols:
        return old * dice.factor()
    rows = axes(dice, old.rows)[: min(rank(old), old.rows - 1)]
    spread = sum((dice.factor() * np.outer(row, row) for row in rows), np.zeros((old.rows, old.rows), dtype=np.int64))
    return (sympy.Matrix(spread) + sympy.eye(old.rows) * (dice.factor() if rank(old) == old.rows else 0)) * grid(old)


def has_ties(matrix: Exact) -> bool:
    """Among its eigenvalues that are not zero."""
    values = np.linalg.eigvalsh(np.array(matrix, dtype=float))
    return bool(np.isclose(values[1:], values[:-1], rtol=1e-9, atol=0)[values[1:] > 1e-9 * values[-1]].any())


def placed(dice: Dice, points: Integers, like: Exact, *, by_column: bool = False) -> Exact:
    """Scaled and shifted to where the samples `like` lie: by one factor, or by one for each column."""
    old = np.array(like, dtype=float)
    steps = [grid(like[:, n]) if by_column else grid(like) for n in range(like.cols)]
    ratios = np.ptp(old, axis=0) / np.maximum(np.ptp(points, axis=0), 1) / np.array(steps, dtype=float)
    columns = []
    for n, step in enumerate(steps):
        ratio = max(1.0, ratios[n] if by_column else ratios.min())
        power = 10 ** int(math.log10(ratio))
        column, unit = points[:, n] * power * max(k for k in (1, 2, 5) if k * power <= ratio), power * step
        shift = round((old[:, n].mean() / float(step) - column.mean()) / power) + dice.integer(1)
        if old[:, n].min() >= 0:
            shift = max(shift, math.ceil((old[:, n].min() / 2 / float(step) - column.min()) / power))
        columns.append([step * int(entry) + (unit * shift if sum(like[:, n]) else 0) for entry in column])
    return sympy.Matrix(columns).T


def scattered(dice: Dice, like: Exact, count: int) -> Integers:
    """Distinct points in about the box that the samples `like` lie in, counted in its steps."""
    box = np.array(like / grid(like), dtype=float)
    low = np.floor(box.min(axis=0)).astype(int)
    least = max(2, math.ceil(count ** (1 / len(low)))) + dice.reach
    sides = [
        (int(min(start, end - least)), int(end))
        if end <= 0 and start < 0
        else (int(start), int(max(end, start + least)))
        for start, end in zip(low, box.max(axis=0), strict=True)
    ]
    points: dict[tuple[int, ...], None] = {}
    while len(points) < count:
        points[tuple(dice.random.randint(*side) for side in sides)] = None
    return np.array(list(points))


def distinct(dice: Dice, like: Exact) -> Exact:
    """As many distinct points as `like` has, in about its box."""
    return sympy.Matrix(scattered(dice, like, like.rows)) * grid(like)


def rank(matrix: Exact) -> int:
    return int(np.linalg.matrix_rank(np.array(matrix, dtype=float)))


def separated(dice: Dice, first: Exact, second: Exact) -> list[Exact]:
    """Two sets of the same sizes, on the two sides of a plane."""
    both = sympy.Matrix.vstack(first, second)
    points = scattered(dice, both, both.rows)
    heights = points @ [dice.integer(2) for _ in range(both.cols)]
    order = np.argsort(heights, kind="stable")
    if heights[order[first.rows - 1]] == heights[order[first.rows]]:
        raise Miss
    return [sympy.Matrix(points[np.sort(part)]) * grid(chain(first, second)) for part in np.split(order, [first.rows])]
