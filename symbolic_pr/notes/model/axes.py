"""How far each index of a page runs: the n of γ_nk up to N, and its k up to K."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from ...expr.nodes import ONE, ZERO, Call, Expr, Reduce, Sym
from ...expr.walk import walk
from .page import Page, of_whole_page

_HABIT = 2
# A letter, with one of its places for an index.
_Place = tuple[str, int]


class _Axes(NamedTuple):
    """The limits are counted by the index of their sum, and by the places in which that stands."""

    of_indices: Counter[tuple[str, Expr]]
    of_places: Counter[tuple[_Place, Expr]]
    # Two limits that count different things, so that neither sum is a part of the other.
    apart: set[frozenset[Expr]]


def strays(page: Page, member: Expr) -> Iterator[tuple[Reduce, Expr]]:
    """Each sum that runs to the limit of another index, with the limit that its own has elsewhere."""
    for total, own in _sums(walk(member)):
        axes, index, places = _axes(page), total.index.name, _places(total)
        is_alone = axes.of_indices[index, own] == 1 and all(axes.of_places[place, own] <= 1 for place in places)
        others = {name: count for (name, limit), count in axes.of_indices.items() if limit == own and name != index}
        # Where the index of that limit is absent, its letter may count something else again.
        is_beside_it = any(isinstance(node, Sym) and node.name in others for node in walk(member))
        if is_alone and is_beside_it and sum(others.values()) >= _HABIT:
            usual = (limit for (name, limit), count in axes.of_indices.items() if name == index and count >= _HABIT)
            for limit in usual:
                if frozenset({own, limit}) in axes.apart and any(axes.of_places[place, limit] for place in places):
                    yield total, limit


@of_whole_page
def _axes(page: Page) -> _Axes:
    sums = list(_sums(page.nodes))
    of_places = Counter((place, limit) for total, limit in sums for place in _places(total))
    nested = (
        frozenset({limit, inner_limit})
        for total, limit in sums
        for inner, inner_limit in _sums(walk(total.body))
        if _places(total).isdisjoint(_places(inner))
    )
    of_one_letter = (
        frozenset({limit, other_limit})
        for ((letter, slot), limit), ((other, other_slot), other_limit) in combinations(of_places, 2)
        if letter == other and slot != other_slot
    )
    return _Axes(Counter((total.index.name, limit) for total, limit in sums), of_places, {*nested, *of_one_letter})


def _sums(nodes: Iterable[Expr]) -> Iterator[tuple[Reduce, Expr]]:
    """Those from the first member up to a letter."""
    for node in nodes:
        if isinstance(node, Reduce) and node.lower in (ZERO, ONE) and isinstance(node.upper, Sym):
            yield from [] if node.upper.indices or node.upper.upper else [(node, node.upper)]


def _places(total: Reduce) -> set[_Place]:
    """The brackets of α_t(i) hold one more index."""
    scripts = (
        (node.name, (*node.indices, *node.upper))
        if isinstance(node, Sym)
        else (node.head.name, (*node.head.indices, *node.args))
        for node in walk(total.body)
        if isinstance(node, Sym | Call)
    )
    return {(letter, slot) for letter, own in scripts for slot, script in enumerate(own) if script == total.index}
