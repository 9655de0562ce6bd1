"""Derivatives by finite differences, limits and series. One that has not settled is undefined."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..errors import Misfit, Unsupported
from ..expr.build import INFINITY, MINUS_INFINITY
from ..expr.nodes import Call, Derivative, Entry, Expr, Num, Operator, Pow, Reduce, Rel, Sym, Trait
from ..expr.walk import is_func, rational, walk
from .arithmetic import Value, is_number, largest

if TYPE_CHECKING:
    from collections.abc import Hashable

    from .evaluate import Frame

_STENCIL = {-2: 1, -1: -8, 1: 8, 2: -1}
_SERIES_TERMS = 160
# The distances of a limit from its target halve so many times. They are not whole, lest sin(πx) seem to settle.
_HALVINGS, _FIRST_DISTANCE = 7, 0.0137
_SETTLED = 1e-7
_UNBOUNDED = 1e100


class Nudge(NamedTuple):
    """A change to one member of a family, for a finite difference."""

    family: Hashable
    positions: list[Value]
    by: Value


def derivative(frame: Frame, expr: Derivative) -> Value:
    inner, rows, columns = frame.remembered(("by", expr.variable), lambda: _nudged(frame, expr.variable))
    values = frame.along(inner.value(expr.body), len(_STENCIL) * rows * columns)
    values = values.reshape(len(_STENCIL), rows * columns, *values.shape[1:])
    slopes = sum(weight * value for weight, value in zip(_STENCIL.values(), values, strict=True))
    slopes = slopes / (12 * frame.arithmetic.step)
    if rows * columns == 1:
        return slopes[0]
    if not is_number(slopes) and (1 not in slopes.shape[-2:] or 1 not in (rows, columns)):
        raise Misfit("this derivative is not a matrix")
    stacked = np.moveaxis(slopes.reshape(*slopes.shape[:-2], -1), 0, -2)
    return stacked.reshape(*stacked.shape[:-2], rows, columns) if is_number(slopes) else stacked


def _nudged(frame: Frame, variable: Expr) -> tuple[Frame, int, int]:
    """A frame with an axis for each point of the stencil in each direction, and the shape of the variable."""
    array = variable.array if isinstance(variable, Entry) else variable
    symbol = array.head if isinstance(array, Call) else array.args[0] if is_func(array, "named") else array
    if not isinstance(symbol, Sym) or symbol.traits & {Trait.INDEX, Trait.COUNT}:
        raise Unsupported("a derivative is not by a continuous variable")
    rows, columns = frame.value(array).shape[-2:]
    if isinstance(variable, Entry):
        places = [frame.whole(position) for position in variable.positions]
        down, across = np.arange(1, rows + 1)[:, None], np.arange(1, columns + 1)
        is_chosen = (down == places[0]) & (across == places[1]) if places[1:] else down * across == places[0]
        directions, rows, columns = frame.along(is_chosen * 1, 1), 1, 1
    else:
        directions = np.eye(rows * columns, dtype=int).reshape(-1, *[1] * (frame.depth + 1), rows, columns)
    by = np.concatenate([directions * multiple for multiple in _STENCIL]) * frame.arithmetic.step
    inner = frame.inside(len(by))
    inner.nudges = (*frame.nudges, Nudge(symbol.family, frame.positions(symbol), by))
    return inner, rows, columns


def series(frame: Frame, expr: Reduce) -> Value:
    if expr.op != "sum" or expr.conditions or expr.lower is None or expr.upper is None:
        raise Unsupported("of infinite ranges, only plain sums are evaluated")
    steps = np.arange(_SERIES_TERMS, dtype=float)
    if expr.upper != INFINITY:
        places = frame.whole(expr.upper) - frame.axis(steps)
    elif expr.lower == MINUS_INFINITY:
        places = frame.axis(np.ceil(steps / 2) * (-1) ** steps)
    else:
        places = frame.whole(expr.lower) + frame.axis(steps)
    inner = frame.binding(expr.index, frame.arithmetic.lifted(places), on_new_axis=True)
    terms = frame.along(inner.value(expr.body), _SERIES_TERMS)
    sizes = largest(frame.arithmetic.floats(terms))
    # Factorials overflow long after the terms have ceased to matter.
    is_lost = np.logical_or.accumulate(~np.isfinite(sizes))
    kept = np.where(is_lost, 0, sizes)
    is_last = ~is_lost & (np.concatenate([is_lost[4:], np.ones_like(is_lost[:4])]))
    has_settled = (np.where(is_last, kept, 0).max(axis=0) <= 1e-13 * kept.max(axis=0)) & ~is_lost[20]
    return np.where(has_settled, np.where(is_lost, 0, terms).sum(axis=0), np.nan)


def diverges(frame: Frame, expr: Reduce) -> Value:
    """In each world, whether the terms of a series grow by a ratio that does not fall."""
    inner = frame.binding(expr.index, frame.axis(np.array([40.0, 41, 80, 81])), on_new_axis=True)
    with np.errstate(all="ignore"):
        first, second, third, fourth = largest(frame.along(inner.value(expr.body), 4))
        return ((fourth / third >= 1) & (fourth / third >= 0.97 * second / first) & (fourth > 1e-3)).reshape(-1)


def limit(frame: Frame, expr: Operator) -> Value:
    """Of a limit, or of the value at a point."""
    match expr.name, expr.under:
        case "at", (Rel(_, Sym() as variable, target),):
            return frame.binding(variable, frame.value(target)).value(expr.body)
        case "lim", (Rel(_, Sym() as variable, target),) if Trait.INDEX not in variable.traits:
            return _approached(frame, variable, target, expr.body)
    raise Unsupported("this limit or extremum is not evaluated")


def _approached(frame: Frame, variable: Sym, target: Expr, body: Expr) -> Value:
    numbers = (abs(float(node.value)) for node in walk(body) if isinstance(node, Num))
    is_extreme = any(number > 200 or 0 < number < 0.005 or 0 < abs(number - 1) < 0.02 for number in numbers)
    powers = (rational(node.exponent) for node in walk(body) if isinstance(node, Pow) and isinstance(node.base, Num))
    if is_extreme or any(power and abs(float(power)) > 2 for power in powers):
        raise Unsupported("this limit may be approached too slowly to be evaluated")
    distances = frame.axis(_FIRST_DISTANCE / 2.0 ** np.arange(_HALVINGS))
    if target in (INFINITY, MINUS_INFINITY):
        return _side(frame, variable, lambda near: (1 if target == INFINITY else -1) / near, distances, body)
    centre = frame.value(target)
    above, below = (_side(frame, variable, lambda near, s=sign: centre + s * near, distances, body) for sign in (1, -1))
    # x ln x has only one side.
    has_one_side = below != below
    differ = ~has_one_side & (
        abs(frame.arithmetic.floats(above - below)) > _SETTLED * (1 + abs(frame.arithmetic.floats(above)))
    )
    return np.where(differ, np.nan, above)


def _side(frame: Frame, variable: Sym, place: Value, distances: Value, body: Expr) -> Value:
    """By Richardson's extrapolation, or from very near where that fails. What grows without bound is huge."""

    def values_at(near: Value) -> Value:
        inner = frame.binding(variable, place(frame.arithmetic.lifted(near)), on_new_axis=True)
        return frame.along(inner.value(body), len(near))

    def agree(pair: Value) -> Value:
        first, second = frame.arithmetic.floats(pair)
        return abs(first - second) <= _SETTLED * np.maximum(abs(second), 1e-2)

    table, nearest = values_at(distances), values_at(frame.axis(np.array([1.37e-11, 1.37e-13])))
    sizes = abs(frame.arithmetic.floats(table))
    is_growing = (sizes[1] > 1.5 * sizes[0]) & ~(sizes[-1] < 1.5 * sizes[-2])
    # What is bounded may also grow for a long while.
    far = abs(frame.arithmetic.floats(nearest))
    is_growing &= ~(far[1] < 1.01 * far[0]) & ~(far[1] < sizes[-1])
    for order in range(1, _HALVINGS - 1):
        table = (2**order * table[1:] - table[:-1]) / (2**order - 1)
    found = np.where(agree(table), table[1], np.where(agree(nearest), nearest[1], np.nan))
    found = np.where(abs(frame.arithmetic.floats(found)) < 1e-9, 0 * found, found)
    return np.where(is_growing, _UNBOUNDED, found)
