"""The other optimal rules on the line, where decisions tie or no class has density."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ...forms import Test
from ...rounded import EXACT, Rounded
from ...signs import Signs
from ...working.regions import Stretch


def optimal_boundaries(parts: Sequence[Stretch]) -> Test:
    """The boundaries of a rule that is optimal everywhere, or the ends of the ranges in which they may lie."""

    def test(typed: Rounded, signs: Signs) -> bool:
        cuts, edges = typed.ascending(), np.array([signs.number(e) for e in (parts[0].low, *(p.high for p in parts))])
        if cuts.are([edges[n + 1] for n, (left, right) in enumerate(pairwise(parts)) if left.best != right.best]):
            return True
        if not ((edges[0] < cuts.values) & (cuts.values < edges[-1])).all() or (np.diff(cuts.values) == 0).any():
            return False
        room, possible = cuts.room + EXACT * abs(cuts.values), None
        for low, high in zip([-np.inf, *(cuts.values + room)], [*(cuts.values - room), np.inf], strict=True):
            met = [set(p.best) for n, p in enumerate(parts) if edges[n] < high and low < edges[n + 1]]
            best = set.intersection(*met) if met else set()
            possible = best if possible is None else {action for action in best if possible - {action}}
        return bool(possible)

    return test


def optimal_regions(parts: Sequence[Stretch], keys: Sequence[str]) -> Callable[[list[str]], bool]:
    """The decisions, from left to right, of a rule that is optimal everywhere."""

    def accepts(names: list[str]) -> bool:
        # The places in `names` that the rule can have reached.
        reached = {-1}
        for part in parts:
            allowed = [name in (keys[action] for action in part.best) for name in names]
            reached = {n for last in reached for n in (last, last + 1) if 0 <= n < len(names) and allowed[n]}
            for n in range(1, len(names)):
                if n - 1 in reached and allowed[n]:
                    reached.add(n)
        return len(names) - 1 in reached and all(left != right for left, right in pairwise(names))

    return accepts
