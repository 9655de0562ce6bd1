"""A transform of a function that the page writes out, which no convention gives.

ℒ{exp(-at)} = 1 / (s - a)
"""

from collections.abc import Iterator
from itertools import islice

from ..judging.links import Judged
from ..knowledge.transforms import Transform, transform_in
from ..model.claim import Claim
from ..repair.search import repairs, written
from ..suspicion import Evidence, Suspicion, Verified


def wrong_transform(link: Judged) -> Iterator[Suspicion]:
    claim = link.claim
    found = None if link.standing.is_settled else transform_in(claim)
    if found and not any(view.obstacle for view in found.views.values()):
        evidence = frozenset({Evidence.NAMED})
        yield Suspicion(
            "named-formula", claim.members[1].span, lambda: _verified(claim, found), evidence, member=claim.second
        )


def _verified(claim: Claim, found: Transform) -> Verified | None:
    view = next(iter(found.views.values()))
    if not (decision := view.refutation()):
        return None
    mends = (
        written(claim, view, r, lambda sides: view.seems_to_hold_for((view.sides[0], sides[1])))
        for r in islice(repairs(view, view.sides, 1), 1)
    )
    message = f"this is not {found.title} of that function" + (
        ", under any usual kernel" if len(found.views) > 1 else ""
    )
    return Verified(
        decision.saying(message), next(mends, None) if len(found.views) == 1 else None, "with it, the step holds"
    )
