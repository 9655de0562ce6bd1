"""Worlds that meet stated equations and inequalities, found by Gauss-Newton steps on their raw numbers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import Misfit, Unsupported
from ..expr.nodes import Rel, Trait
from ..expr.walk import open_indices
from ..work import affordable, spend, spent
from .arithmetic import Value, is_number, largest, transposed
from .evaluate import Frame
from .world import Table, Worlds

_MOST_UNKNOWNS, _MOST_STEPS, _PATIENCE, _MOST_STALLS = 100, 20, 7, 3
_MOST_WORK = 1_000_000
_STEP, _LONGEST_MOVE, _MET = 1e-7, 4.0, 1e-12
_DAMPING, _TINY = 1e-11, 1e-100
_ORDER = {"<": -1, "≤": -1, ">": 1, "≥": 1}
_DISCRETE = {Trait.COUNT, Trait.INDEX, Trait.INTEGER, Trait.BINARY, Trait.SIGN}


def meeting(worlds: Worlds, premises: Sequence[Rel]) -> tuple[Worlds, Value]:
    """The worlds, moved, and which of them now meet the premises. An equation holds at all values of its indices."""
    if not premises:
        return worlds, np.ones(len(worlds), dtype=bool)
    frame, start = Frame(worlds), spent()
    frame.used = {}
    with np.errstate(all="ignore"):
        gaps, scales = _gaps(frame, premises)
        narrow, tables = worlds.narrowed(frame.used), list(frame.used)
        numbers = np.concatenate(
            [np.zeros((len(worlds), 0)), *(_by_world(frame, narrow.raw(t)) for t in tables)], axis=1
        )
        # Each step evaluates the premises once for every unknown.
        if numbers.shape[1] > _MOST_UNKNOWNS or numbers.shape[1] * (spent() - start + gaps.size // 50) > _MOST_WORK:
            raise Unsupported("what is stated of its symbols has too many unknowns")
        if not numbers.size or not (is_open := abs(gaps / scales).max(axis=1, initial=0) >= _MET).any():
            return worlds, are_met(frame, premises)
        _solve(narrow, premises, tables, numbers, np.flatnonzero(is_open))
        solved = _placed(narrow, tables, numbers)
        moved = {table: worlds.raw(table).copy() for table in tables}
        for table, raw in moved.items():
            raw[slice(None) if table in worlds.rows else sorted(frame.used[table])] = solved.moved[table]
        found = replace(worlds, moved={**worlds.moved, **moved})
        return found, are_met(Frame(found), premises)


def are_met(frame: Frame, premises: Sequence[Rel]) -> Value:
    """In each world, as they stand."""
    is_met = np.ones(len(frame.worlds), dtype=bool)
    with np.errstate(all="ignore"):
        for premise in premises:
            if premise.op == "=":
                is_met &= abs(np.divide(*_gaps(frame, [premise]))).max(axis=1) < _MET
            else:
                is_met &= _by_world(frame, _at_all_indices(frame, premise).holds(premise)).all(axis=1)
    return is_met


def _solve(worlds: Worlds, premises: Sequence[Rel], tables: list[Table], numbers: Value, moving: Value) -> None:
    """Moves those rows of `numbers`, each until its world meets the premises, is undefined or comes no nearer."""
    count, unknowns = numbers.shape
    nudges, met = _STEP * np.eye(unknowns + 1, unknowns, -1), count - len(moving)
    least, stalls, copies = np.full(count, np.inf), np.zeros(count), worlds
    for turn in affordable(range(_MOST_STEPS), _MOST_WORK // 4):
        if not turn or len(copies) != len(moving) * len(nudges):
            copies = worlds.only(moving.repeat(len(nudges)))
        probes = _placed(copies, tables, (numbers[moving, None, :] + nudges).reshape(-1, unknowns))
        gaps, scales = (part.reshape(len(moving), len(nudges), -1) for part in _gaps(Frame(probes), premises))
        misses, sizes = abs(gaps[:, 0] / scales[:, 0]).max(axis=1), abs(gaps[:, 0]).sum(axis=1)
        stalls[moving] = np.where(sizes < 0.9 * least[moving], 0, stalls[moving] + 1)
        least[moving] = np.minimum(least[moving], sizes)
        met += np.count_nonzero(misses < _MET)
        is_open = (misses >= _MET) & (stalls[moving] < _MOST_STALLS)
        if not is_open.any() or (turn > _PATIENCE and (met > 0.4 * count or not (met or (misses < 1e-3).any()))):
            return
        moving = moving[is_open]
        step = _newton_step(gaps[is_open])
        # A linear premise may lie far off; a step on any other is held back.
        if len(premises) > 2 or unknowns > 2:
            step *= np.minimum(1, _LONGEST_MOVE / abs(step).max(axis=1, keepdims=True))
        numbers[moving] -= step


def _newton_step(gaps: Value) -> Value:
    """From the gaps in each world, and in its copies with one unknown nudged in each."""
    gaps = np.where(np.isfinite(gaps), gaps, 0)
    slopes = (gaps[:, 1:] - gaps[:, :1]) / _STEP
    spend(slopes.size * slopes.shape[1] // 20)
    # Most premises are one equation between numbers, which needs no decomposition.
    if slopes.shape[2] == 1:
        squares = (slopes**2).sum(axis=1)
        return slopes[..., 0] * gaps[:, 0] / np.where(squares, squares, np.inf)
    # A slight damping stands in for the pseudo-inverse, whose decomposition takes several times as long.
    is_wide = slopes.shape[1] > slopes.shape[2]
    gram = transposed(slopes) @ slopes if is_wide else slopes @ transposed(slopes)
    gram += (_DAMPING * largest(gram) + _TINY) * np.eye(gram.shape[-1])
    wanted = gaps[:, 0, :, None]
    return (slopes @ np.linalg.solve(gram, wanted) if is_wide else np.linalg.solve(gram, slopes @ wanted))[..., 0]


def _gaps(frame: Frame, premises: Sequence[Rel]) -> tuple[Value, Value]:
    """By world: numbers that are all zero where the premises hold, and the scale of each."""
    gaps, scales = [np.zeros((len(frame.worlds), 0))], [np.zeros((len(frame.worlds), 0))]
    for premise in (premise for premise in premises if premise.op != "≠"):
        inner = _at_all_indices(frame, premise)
        left, right = inner.value(premise.left), inner.value(premise.right)
        if left.shape[-2:] != right.shape[-2:] and not (is_number(right) and not right.any()):
            raise Misfit("the sides of a premise have different shapes")
        gap = left - right
        if premise.op != "=":
            # What fails is moved a little way inside, by another distance in each world.
            margin = 0.02 + 0.4 * abs(frame.worlds.raw(("margin", 1, 1, 1))[0])
            gap = np.where(_ORDER[premise.op] * np.real(gap) > 0, 0, _ORDER[premise.op] * np.real(gap) - margin)
        scale = _by_world(frame, np.ones(gap.shape) + largest(left) + largest(right))
        for part in [gap.real, gap.imag] if gap.dtype == complex else [gap]:
            gaps.append(_by_world(frame, part))
            scales.append(scale)
    return np.concatenate(gaps, axis=1), np.concatenate(scales, axis=1)


def _at_all_indices(frame: Frame, premise: Rel) -> Frame:
    """A premise about indices alone, as i ≠ j, is about their values here and now."""
    indices = open_indices(premise)
    if (
        all(getattr(side, "traits", _DISCRETE) & _DISCRETE for side in (premise.left, premise.right))
        and premise.op != "="
    ):
        return frame
    for index in indices:
        last = max(frame.worlds.sizes.values(), default=frame.worlds.usual_size + 2)
        frame = frame.binding(index, frame.axis(np.arange(1.0, last + 1)), on_new_axis=True)
    return frame


def _by_world(frame: Frame, value: Value) -> Value:
    worlds_first = value if value.ndim == 3 else np.moveaxis(value, -3, 0)
    rows = worlds_first.reshape(len(worlds_first), -1)
    return rows if len(rows) == len(frame.worlds) else rows.repeat(len(frame.worlds), axis=0)


def _placed(worlds: Worlds, tables: list[Table], numbers: Value) -> Worlds:
    moved, start = dict(worlds.moved), 0
    for table in tables:
        slots, _, *shape = moved[table].shape
        end = start + moved[table][:, 0].size
        moved[table], start = numbers[:, start:end].reshape(len(worlds), slots, *shape).swapaxes(0, 1), end
    return replace(worlds, moved=moved)
