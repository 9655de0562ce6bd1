"""What an expectation means: a weighted mean over the outcomes of an arbitrary finite distribution."""

from dataclasses import replace

from .build import count, index, scalar, summation
from .nodes import Expr, Func, Reduce, Sym, Trait
from .walk import transform, walk

_OUTCOMES, _WEIGHT = count("outcomes"), scalar("weight", Trait.POSITIVE)


def is_random(expr: Expr) -> bool:
    """Whether a random symbol stands in it outside every expectation."""
    return any(isinstance(node, Sym) and Trait.RANDOM in node.traits for node in walk(as_weighted_sums(expr)))


def as_weighted_sums(expr: Expr) -> Expr:
    """All random symbols share the outcomes, so nothing is taken to be independent."""
    if not any(isinstance(node, Func) and node.name == "E" for node in walk(expr)):
        return expr
    return transform(expr, lambda node: _mean(node.args[0]) if isinstance(node, Func) and node.name == "E" else node)


def _mean(body: Expr) -> Expr:
    inner = {node.index for node in walk(body) if isinstance(node, Reduce) and node.upper == _OUTCOMES}
    outcome = index(f"outcome{len(inner)}")

    def drawn(node: Expr) -> Expr:
        if not (isinstance(node, Sym) and Trait.RANDOM in node.traits):
            return node
        return replace(node, upper=(*node.upper, outcome), traits=node.traits - {Trait.RANDOM})

    weighted = summation(outcome, _WEIGHT[outcome] * transform(body, drawn), _OUTCOMES)
    return weighted / summation(outcome, _WEIGHT[outcome], _OUTCOMES)
