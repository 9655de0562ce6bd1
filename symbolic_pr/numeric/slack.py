"""The search for the world in which a bound has the least room."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..expr.nodes import Expr, Rel
from .arithmetic import Value
from .evaluate import Frame
from .premises import are_met, meeting
from .world import Table, Worlds

_STARTS, _OFFSPRING, _ROUNDS = 3, 24, 16


def least_slack(
    small: Expr, large: Expr, worlds: Worlds, premises: Sequence[Rel], *, is_costly: bool
) -> tuple[Worlds, Value, int]:
    """Some worlds, their relative slack in ascending order, and at how many of the first ones both sides were defined.

    The tightest worlds are varied at random, by less and less.
    """
    worlds, _ = meeting(worlds, premises)
    slack, tables = _slack(small, large, worlds, premises)
    defined, random = int(np.isfinite(slack).sum()), np.random.default_rng(0)
    best = np.argsort(slack)[:_STARTS]
    worlds, slack = worlds.only(best).narrowed(tables), slack[best]
    # Moving at random would leave an equation, and each round would have to solve it again.
    may_move = tables and defined and all(premise.op != "=" for premise in premises)
    for turn in range(0, _ROUNDS if may_move else 0, _ROUNDS // 2 if is_costly else 1):
        if slack.min() < -1e-6:
            break
        copies = worlds.only(np.repeat(np.arange(len(worlds)), _OFFSPRING))
        reach = 0.5**turn * np.tile(np.geomspace(1e-3, 1, _OFFSPRING) * (np.arange(_OFFSPRING) > 0), len(worlds))
        moved = {t: (raw := copies.raw(t)) + reach[:, None, None] * random.normal(size=raw.shape) for t in tables}
        copies = replace(copies, moved={**copies.moved, **moved})
        found = _slack(small, large, copies, premises)[0].reshape(len(worlds), _OFFSPRING)
        worlds, slack = copies.only(found.argmin(axis=1) + _OFFSPRING * np.arange(len(worlds))), found.min(axis=1)
    return worlds.only(np.argsort(slack)), np.sort(slack), defined


def _slack(small: Expr, large: Expr, worlds: Worlds, premises: Sequence[Rel]) -> tuple[Value, dict[Table, set[int]]]:
    frame = Frame(worlds)
    frame.used = {}
    with np.errstate(all="ignore"):
        low, high = (np.broadcast_to(frame.real(side).reshape(-1), len(worlds)) for side in (small, large))
        slack = (high - low) / (1 + abs(low) + abs(high))
    return np.where(np.isfinite(slack) & are_met(frame, premises), slack, np.inf), frame.used
