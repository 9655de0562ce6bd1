"""A sum that does not use its index, while its term has one that nothing gives a value.

m = (1/n) Σ_{i=1}^n x_j
"""

from collections.abc import Iterator

from ...expr.nodes import Reduce, Sym
from ...expr.walk import free_symbols, walk
from ...latex.printer import to_latex
from ..model.page import USUAL_INDICES, Page, Passage
from ..suspicion import Suspicion, plain


def stray_index(page: Page, passage: Passage) -> Iterator[Suspicion]:
    for chain in (chain for chain in passage.chains if chain.relations):
        trees = [member.expr for member in chain.members]
        for tree in (tree for tree in trees if tree is not None and None not in trees):
            free = free_symbols(tree)
            elsewhere = {symbol for other in trees if other and other is not tree for symbol in free_symbols(other)}
            for total in (node for node in walk(tree) if isinstance(node, Reduce) and node.span):
                used = {node.name.lower() for node in walk(total.body) if isinstance(node, Sym)}
                stray = [
                    s for s in free_symbols(total.body) if s.name in USUAL_INDICES and s in free and s not in elsewhere
                ]
                if stray and total.span and total.index.name.lower() not in used and total.index not in free:
                    index, other = to_latex(total.index), to_latex(stray[0])
                    yield plain(
                        "index", total.span, f"this runs over ${index}$, but its term has ${other}$ and no ${index}$"
                    )
