"""The probability of a whole sample, as the product of those that the link has for its members.

ln p(y | X; θ) = Σ_i ln p(y_i | x_i; θ)
"""

from collections.abc import Sequence

from ...expr.nodes import ONE, ZERO, Call, Expr, Reduce, Sym
from ...expr.walk import altered, mentions, walk
from .definitions import is_probability
from .indices import plain_letter

_DATA = {"d", "s"}


def factorised(sides: Sequence[Expr]) -> dict[Expr, Reduce]:
    nodes = walk(*sides)
    totals = [node for node in nodes if isinstance(node, Reduce) and node.op in {"sum", "prod"}]
    members = [
        (total, node)
        for total in totals
        if total.lower in (None, ZERO, ONE) and all(condition.op == "∈" for condition in total.conditions)
        for node in walk(total.body)
        if isinstance(node, Call) and is_probability(node) and mentions(node.args[0], total.index)
    ]
    wholes = [node for node in nodes if isinstance(node, Call) and is_probability(node)] if members else []
    return {
        whole: altered(total, op="prod", body=member)
        for whole in wholes
        for total, member in members
        if _is_of_all(whole, member, total)
    }


def _is_of_all(whole: Call, member: Call, total: Reduce) -> bool:
    if (whole.head.name.lower(), whole.head.indices, whole.separators) != (
        member.head.name.lower(),
        member.head.indices,
        member.separators,
    ):
        return False
    return all(
        _collects(all_of, one, total) if mentions(one, total.index) else all_of == one
        for all_of, one in zip(whole.args, member.args, strict=True)
    )


def _collects(whole: Expr, member: Expr, total: Reduce) -> bool:
    """It has the member's letter or is called the data, or the member runs over it."""
    if not (isinstance(whole, Sym) and isinstance(member, Sym)) or whole.positions:
        return False
    if member == total.index:
        return any(condition.right == whole for condition in total.conditions)
    letter = plain_letter(whole.name)
    return (letter == plain_letter(member.name) or letter in _DATA) and whole.accents == member.accents
