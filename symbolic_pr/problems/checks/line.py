"""Decisions on the line: by bisection on the log densities, and Gauss-Legendre integration."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from ..signs import Array
from .models import Law

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def nodes(laws: list[Law], cuts: list[float]) -> tuple[Array, Array]:
    edges = np.unique(
        np.concatenate([cuts, *(law.landmarks for law in laws), [end for law in laws for end in law.support]])
    )
    edges = edges[np.isfinite(edges)]
    halves = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + halves * (1 + _NODES)).ravel(), (halves * _WEIGHTS).ravel()


def log_densities(laws: list[Law], points: Array) -> Array:
    return np.array([law.log_at(points) for law in laws])


def chooser(laws: list[Law], weights: Array) -> Callable[[Array], Array]:
    """The best action at each point, the first in a tie, and -1 where no class has density."""

    def choose(points: Array) -> Array:
        logs = log_densities(laws, points)
        with np.errstate(invalid="ignore"):
            risks = weights @ np.nan_to_num(np.exp(logs - logs.max(axis=0)))
        is_best = risks <= risks.min(axis=0) + 1e-13 * abs(weights).max()
        return np.where(np.isfinite(logs.max(axis=0)), is_best.argmax(axis=0), -1)

    return choose


def regions(laws: list[Law], weights: Array, hints: list[float]) -> tuple[list[float], list[int]]:
    """The claimed boundaries only add points to the grid, so that a narrow region is not stepped over."""
    choose = chooser(laws, weights)
    centre, scale = (
        np.median(laws[0].landmarks),
        min(np.diff(np.quantile(law.landmarks, [0.48, 0.52])).item() for law in laws),
    )
    grid = nodes(laws, [])[0][5::12]
    # Beyond this, rounding decides between densities whose ratio tends to a constant.
    reach = max(
        [1e4 * (scale + np.ptp([np.median(law.landmarks) for law in laws])), *(3 * abs(h - centre) for h in hints)]
    )
    grid = np.unique([*grid[abs(grid - centre) <= reach], *((a + b) / 2 for a, b in pairwise(hints))])
    actions = choose(grid)
    changes = np.flatnonzero(np.diff(actions))
    low, high = grid[changes], grid[changes + 1]
    for _ in range(70 if len(changes) else 0):
        middle = (low + high) / 2
        is_left = choose(middle) == actions[changes]
        low, high = np.where(is_left, middle, low), np.where(is_left, high, middle)
    spans = zip([-np.inf, *high], [*high, np.inf], [actions[0], *actions[changes + 1]], strict=True)
    wide = [(start, int(action)) for start, end, action in spans if end - start > 1e-6 * scale]
    merged = [span for before, span in pairwise([(0, -2), *wide]) if span[1] != before[1]]
    return [float(b[0]) for a, b in pairwise(merged) if -1 not in (a[1], b[1])], [
        action for _, action in merged if action >= 0
    ]


def chances(laws: list[Law], choose: Callable[[Array], Any], cuts: list[float], actions: int) -> Array:
    points, weights = nodes(laws, cuts)
    return np.asarray(
        (choose(points) == np.arange(actions)[:, None]) @ (np.exp(log_densities(laws, points)) * weights).T
    )


def overlap(laws: list[Law], power: float) -> float:
    points, lengths = nodes(laws, [])
    logs = log_densities(laws, points)
    both = np.isfinite(logs).all(axis=0)
    return float(lengths[both] @ np.exp(np.array([power, 1 - power]) @ logs[:, both]))


def divergence(first: Law, second: Law) -> float:
    points, lengths = nodes([first, second], [])
    own, other = log_densities([first, second], points)
    has_mass = own > -700
    terms = lengths[has_mass] * np.exp(own[has_mass]) * (own[has_mass] - other[has_mass])
    # A tail that still adds this much at the far end of the grid never stops adding.
    is_endless = (
        abs(terms[abs(points[has_mass] - np.median(first.landmarks)) > 1e-2 * np.ptp(first.landmarks)]).sum() > 1e-3
    )
    return np.inf if is_endless else float(terms.sum())


def alternating_errors(laws: list[Law], cuts: Array) -> Array:
    """Of the rule that begins with the first class, and changes at each cut."""
    made = chances(laws, lambda points: np.searchsorted(np.sort(cuts), points) % 2, list(cuts), 2)
    return np.array([made[1, 0], made[0, 1]])


def threshold_rule(laws: list[Law], cuts: list[float]) -> Array | None:
    """The errors of the rule with these boundaries, if it is a likelihood-ratio rule at all."""
    points, lengths = nodes(laws, cuts)
    logs = log_densities(laws, points)
    used = logs.max(axis=0) > -600
    ratios, parity = np.clip(logs[1][used] - logs[0][used], -1e9, 1e9), np.searchsorted(cuts, points[used]) % 2
    masses = np.exp(logs[:, used]) * lengths[used]
    for side in (0, 1):
        is_second = parity == side
        low, high = ratios[~is_second].max(initial=-np.inf), ratios[is_second].min(initial=np.inf)
        if low <= high + 1e-7:
            return np.array([masses[0][is_second].sum(), masses[1][~is_second].sum()])
    return None
