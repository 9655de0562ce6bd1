"""A vector beside a factor, where the page writes that product with a transpose everywhere else.

z = w^T x,  p = σ(w^T x),  and then  q = 1 - σ(w x)
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from ...expr.nodes import ONE, Add, Call, Expr, Mul, Num, Sym, Transpose
from ...expr.walk import altered, is_capital, transform, walk
from ...latex.printer import to_latex
from ..model.page import Page, Passage, of_whole_page
from ..repair.edits import Slip
from ..suspicion import Suspicion, plain

_USUAL, _NEAR = 2, 300


def lost_transpose(page: Page, passage: Passage) -> Iterator[Suspicion]:
    for first, second in _pairs(walk(*passage.trees)) if _counts(page) else ():
        if first.span and _may_be_a_vector(first) and not _are_entries(first, second):
            counts, left, right = _counts(page), _any_member(first), _any_member(second)
            is_outvoted = counts[Transpose(left), right] >= _USUAL * counts[left, right] ** 2 > 0
            if is_outvoted and not _may_be_a_number(page, passage, first):
                usual = to_latex(Mul((Transpose(first), second)))
                yield plain("shape", first.span, f"the page has ${usual}$ for this elsewhere: {Slip.TRANSPOSE}")


@of_whole_page
def _counts(page: Page) -> Counter[tuple[Expr, Expr]]:
    """Nothing, on a page that has too few transposes to show a habit."""
    pairs = list(_pairs(page.nodes))
    has_habit = sum(isinstance(first, Transpose) for first, _ in pairs) >= _USUAL
    return Counter((_any_member(first), _any_member(second)) for first, second in pairs if has_habit)


def _pairs(nodes: list[Expr]) -> Iterator[tuple[Expr, Expr]]:
    """Up to the first transpose of each product. A vector after that may close an inner product."""
    for factors in (node.factors for node in nodes if isinstance(node, Mul)):
        for first, second in pairwise(factors):
            yield first, second
            if isinstance(first, Transpose):
                break


def _may_be_a_vector(factor: Expr) -> bool:
    """A square matrix fits with and without its transpose."""
    terms = factor.terms[:1] if isinstance(factor, Add) else (factor,)
    symbol = terms[0].head if isinstance(terms[0], Call) else terms[0]
    return isinstance(symbol, Sym) and not is_capital(symbol) and not symbol.name[1:].isupper()


def _may_be_a_number(page: Page, passage: Passage, factor: Expr) -> bool:
    """The page may have turned to the case of one dimension, in a sentence or a formula with no transpose."""
    is_aside = not page.is_set_off(passage) or page.says_before(passage.formula.outer.start, "scalar", _NEAR)
    is_aside |= not any(isinstance(node, Transpose) for node in walk(*passage.trees))
    return is_aside and not any(getattr(node, "bold", False) for node in walk(factor))


def _are_entries(*factors: Expr) -> bool:
    """They are not bold, and both have an index, or one has a number."""
    indices = [factor.indices if isinstance(factor, Sym) and not factor.bold else () for factor in factors]
    return all(indices) or any(isinstance(index, Num) for index in indices[0])


def _any_member(factor: Expr) -> Expr:
    """x_i and x_j alike."""

    def unnumbered(node: Expr) -> Expr:
        if not isinstance(node, Sym) or not (node.indices or node.upper):
            return node
        indices, upper = (tuple(ONE if isinstance(i, Sym) else i for i in each) for each in (node.indices, node.upper))
        return altered(node, indices=indices, upper=upper)

    return transform(factor, unnumbered)
