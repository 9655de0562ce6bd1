"""The forms of answers that are directions, or coordinates along them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .forms import Form, Test
from .rounded import Rounded
from .signs import Array, Signs
from .values import Exact


@dataclass(frozen=True, kw_only=True)
class Axes(Form):
    """Rows of any sign and length."""

    def matches(self, typed: Rounded, right: Array) -> bool:
        typed = with_chosen_scale(typed)
        return all(typed[n].are_multiple_of(axis) for n, axis in enumerate(right))


class Scores(Form):
    """A column for each axis, whose sign is free."""

    def matches(self, typed: Rounded, right: Array) -> bool:
        return all(any(typed[:, n].are(sign * column) for sign in (1, -1)) for n, column in enumerate(right.T))


def with_chosen_scale(axes: Rounded) -> Rounded:
    """In (10, 11) or (1.0, 1.1) the first entry was chosen, and only the others can have been rounded."""
    values, room = axes.values.copy(), axes.room.copy()
    for row, slack in zip(values, room, strict=True):
        whole = np.flatnonzero((row.round() != 0) & (abs(row - row.round()) <= slack))
        if whole.size and abs(np.linalg.norm(row) - 1) > np.linalg.norm(slack):
            row[whole[0]], slack[whole[0]] = row[whole[0]].round(), 0
    return Rounded(values, room)


def lies_in(vector: Rounded, columns: Array) -> bool:
    outside = np.eye(len(columns)) - columns @ np.linalg.pinv(columns)
    return bool(abs(outside).max() < 1e-12) or vector.solve(outside)


def are_independent(rows: Rounded) -> bool:
    """By more than their rounding."""
    lengths = np.linalg.norm(rows.values, axis=1, keepdims=True)
    if not (lengths.all() and np.isfinite(lengths).all()):
        return False
    least = np.linalg.svd(rows.values / lengths, compute_uv=False)[-1]
    return bool(least > np.linalg.norm(rows.room / lengths) + 1e-9)


def in_spaces(spaces: Sequence[Exact]) -> Test:
    """Independent axes, each in the span of the columns of its matrix."""

    def test(typed: Rounded, signs: Signs) -> bool:
        if typed.values.shape != (len(spaces), spaces[0].rows):
            return False
        typed = with_chosen_scale(typed)
        return are_independent(typed) and all(lies_in(typed[n], signs.array(space)) for n, space in enumerate(spaces))

    return test


def along_spaces(data: Exact, spaces: Sequence[Exact]) -> Test:
    """The coordinates of the rows of `data` along unit axes that `in_spaces` would accept."""

    def test(typed: Rounded, signs: Signs) -> bool:
        points = signs.array(data)
        if typed.values.shape != (len(points), len(spaces)):
            return False
        axes = []
        for n, space in enumerate(spaces):
            basis = np.linalg.qr(signs.array(space))[0]
            if not lies_in(typed[:, n], points @ basis):
                return False
            if abs(points @ basis).max() > 1e-12 * abs(points).max():
                axes.append(axis := Rounded.exactly(basis @ np.linalg.pinv(points @ basis)) @ typed[:, n])
                if not (axis @ axis).are(1):
                    return False
        return not axes or are_independent(
            Rounded(*map(np.array, zip(*((a.values, a.room) for a in axes), strict=True)))
        )

    return test
