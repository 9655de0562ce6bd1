"""A sum that runs to the limit of another index.

    Σ_{n=1}^N Σ_{k=1}^K γ_nk …,  twice more Σ_{n=1}^N,  and then  N_k = Σ_{n=1}^K γ_nk

A sum that stops early may be meant, so the page must show that the two limits count different things.
"""

from collections.abc import Iterator

from ...expr.nodes import ZERO
from ...latex.printer import to_latex
from ..judging.links import Judged
from ..model.axes import strays
from ..repair.spelling import Patch
from ..suspicion import Suspicion, plain


def stray_limit(link: Judged) -> Iterator[Suspicion]:
    setting = link.claim.setting
    for member in link.claim.members[bool(link.before) :]:
        for total, usual in strays(setting.page, member.read() or ZERO):
            if total.upper and (span := total.upper.span):
                index, limit = to_latex(total.index), to_latex(usual)
                message = f"elsewhere ${index}$ runs to ${limit}$, and ${to_latex(total.upper)}$ counts something else"
                is_as_typed = setting.text(span) == to_latex(total.upper) and len(limit) == 1
                yield plain("limits", span, message, Patch(span, limit) if is_as_typed else None)
