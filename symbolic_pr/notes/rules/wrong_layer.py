"""A step of backpropagation that does not keep to the page's own forward step.

z⁽ˡ⁾ = W⁽ˡ⁾a⁽ˡ⁻¹⁾ + b⁽ˡ⁾,  δ⁽ˡ⁾ = ∂C/∂z⁽ˡ⁾,  and then  δ⁽ˡ⁾ = W⁽ˡ⁾ᵀδ⁽ˡ⁺¹⁾ ⊙ f'(z⁽ˡ⁾)
"""

from collections.abc import Iterator

from ...expr.nodes import as_expr
from ...latex.printer import to_latex
from ..judging.links import Judged
from ..model.layers import clashes
from ..suspicion import Suspicion, plain


def wrong_layer(link: Judged) -> Iterator[Suspicion]:
    for part, shift in clashes(link.claim):
        span, written = part.node.span or link.claim.members[1].span, to_latex(part.node)
        if shift is None:
            yield plain("shape", span, f"by the forward step of the page, ${written}$ is the wrong way round here")
        else:
            layer = to_latex(part.counter + as_expr(shift) if shift else part.counter)
            yield plain("index", span, f"by the forward step of the page, ${written}$ should be of layer ${layer}$")
