"""A printed mean, covariance or eigenvalue that the example's own data do not give.

The points are {(1, 2), (3, 4), (5, 9)}. Their mean is (3, 4).
"""

from collections.abc import Iterator

import numpy as np

from ...catalog.statistics import Table
from ...proof.counterexample import show
from ...proof.decide import decide_recomputed
from ..judging.links import Judged
from ..knowledge.worked import Worked, examples_of
from ..lexicon import CUES
from ..repair.numbers import retyped
from ..suspicion import Suspicion, Verified, plain


def wrong_statistic(link: Judged) -> Iterator[Suspicion]:
    claim, page = link.claim, link.claim.setting.page
    if not (worked := examples_of(page).worked.get(claim)):
        return
    number, span, kind, nearest = claim.setting.passage.number, claim.members[1].span, worked.kind, worked.nearest
    right = nearest.value if nearest.exact is None else nearest.exact
    words = page.prose.lead_in(number) if page.prose.lead_in(number).strip() else page.prose.before(number, 80)
    if not CUES[f"worked_{kind}"].search(words):
        return
    given = f"the data give {show(np.atleast_2d(right), 5)}"
    if worked.fits(nearest.value) and nearest.exact is not None:
        yield plain("rounding", span, f"this {kind} comes from a matrix that was rounded early; {given}")
    elif not worked.is_direct or kind == "eigenvector" or worked.fits(right):
        return
    elif worked.fits(right, slack=3):
        yield plain("rounding", span, f"{given}; this may have been rounded early or cut off")
    else:
        yield Suspicion("wrong-number", span, lambda: _verified(link, worked, right), member=claim.second)


def unusual_convention(link: Judged) -> Iterator[Suspicion]:
    claim, page = link.claim, link.claim.setting.page
    worked = examples_of(page).worked.get(claim)
    is_unusual = worked and worked.nearest.convention and link.standing.holds and not link.standing.view
    if worked and is_unusual and not CUES["names_convention"].search(page.prose.lead_in(claim.setting.passage.number)):
        yield plain("convention", claim.members[1].span, f"this fits the data if {worked.nearest.convention}")


def _verified(link: Judged, worked: Worked, right: Table) -> Verified:
    message = f"this is not the {worked.kind} of the numbers on the page, under any usual convention"
    decision = decide_recomputed(right, worked.printed, worked.room).saying(message)
    patch = retyped(link.claim, np.ravel(right)) if right.size == worked.printed.size else None
    return Verified(decision, patch, "recomputed from the data")
