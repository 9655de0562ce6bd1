"""An equation that is one slip away from following from the one before it.

2x + 6 = 14  ⇒  x = 5
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ...expr.nodes import ZERO, Add, Div, Label, Mul, Neg, Num, Pow, Sym
from ...expr.walk import walk
from ..judging.consequence import Inference, as_in, is_a_rule, is_close, is_drawn_from
from ..judging.links import Judged
from ..lexicon import CUES
from ..model.definitions import keys_in
from ..model.view import Sides
from ..repair.edits import ALL_SLIPS, Slip
from ..repair.search import repairs
from ..suspicion import Evidence, Suspicion, Verified
from .near_miss import suspicion_of

# With another factor or number, an inequality may only have been weakened.
_OF_RULES = {Slip.RATIO, Slip.SIGN, Slip.INVERSE, Slip.INDEX, Slip.ORDER}
_SYMMETRIC = {r"\Sigma", r"\Omega", r"\Lambda", "S", "K", "Q", "H"}
_ALGEBRA = (Add, Div, Label, Mul, Neg, Num, Pow, Sym)


def wrong_equation(link: Judged) -> Iterator[Suspicion]:
    claim, setting = link.claim, link.claim.setting
    if link.standing.is_settled or not link.inferences:
        return
    # An inference is tried in one reading only.
    if claim.has_an_open_slash:
        return
    lead_in = setting.page.prose.lead_in(setting.passage.number)
    for inference in link.inferences[:2]:
        view, earlier = inference.view, inference.earlier.setting
        is_next = earlier.passage is setting.passage and setting.chain.lead in {"row", "⇒"}
        # An arrow draws on what its own row has before it.
        between = (each for each in setting.passage.chains if earlier.chain.span < each.span < setting.chain.span)
        is_next &= setting.chain.lead != "⇒" or not any(each.lead == "row" and each.relations for each in between)
        is_joined = (is_next or inference.is_recurrence) and is_close(claim, inference)
        if not (is_joined or is_drawn_from(claim, inference)):
            continue

        def test(sides: Sides, inference: Inference = inference) -> bool:
            # What holds anyway does not follow from anything.
            is_empty = (
                sides[0] == sides[1]
                or Neg(ZERO) in sides
                or (inference.view.premises and claim.views[0].seems_to_hold_for(sides))
            )
            return inference.view.seems_to_hold_for(inference.translate(sides)) and not is_empty

        line, slips = (
            setting.page.source.line_of(earlier.chain.span.start),
            _OF_RULES if is_a_rule(claim) else ALL_SLIPS,
        )
        message = (
            f"this does not follow from the rule in line {line}"
            if is_a_rule(claim)
            else f"the slope in line {line} is not zero there"
            if inference.is_stationary
            else f"this does not follow from the equation in line {line}"
        )
        found = (repairs(view, claim.sides, side, test, slips) for side in ((1, 0) if view.premises else (1,)))
        for repair in (first for each in found for first in islice(each, 1)):
            suspicion = suspicion_of(link, view, repair, "wrong-equation", message, test)
            evidence = suspicion.evidence - {
                Evidence.CONDITION,
                Evidence.MAY_BE_SCALED,
                Evidence.SHORT,
                Evidence.TRIVIAL,
                Evidence.RESTRICTED,
            }
            # A solution is put back into its equation.
            evidence |= set() if view.premises else {Evidence.WORKED_OUT}
            # An inference is not tried with symmetric matrices.
            old = repair.edit.old
            is_of_a_matrix = repair.edit.slip is Slip.TRANSPOSE and isinstance(old, Sym) and old.name in _SYMMETRIC
            evidence |= {Evidence.RELATED} if is_of_a_matrix else set()
            # Rows that no arrow joins may be a system.
            is_system = setting.chain.lead == "row" and claim.lone_name is None and CUES["system"].search(lead_in)
            is_case = claim.sides[0] == inference.earlier.sides[0] and not keys_in(claim.sides[1])
            is_twin = setting.chain.lead != "⇒" and (repair.sides == inference.earlier.sides or is_system or is_case)
            evidence |= (
                {Evidence.SAME_SIDES} if is_twin else {Evidence.IN_CHAIN} if setting.chain.lead == "⇒" else set()
            )
            yield replace(suspicion, evidence=frozenset(evidence), rests_on=(earlier.chain.span,))
        if not inference.view.premises and not inference.is_recurrence and inference is link.inferences[0]:
            yield from _no_solution(link, inference, message)


def _no_solution(link: Judged, inference: Inference, message: str) -> Iterator[Suspicion]:
    """It is solved from the display just before, in the same symbols, and no single edit mends it."""
    claim, earlier, view = link.claim, inference.earlier, inference.view
    given, own = (keys_in(as_in(earlier, Add(each.sides))) for each in (earlier, claim))
    is_plain = all(isinstance(node, _ALGEBRA) for node in walk(*earlier.sides, *claim.sides))
    is_next = claim.setting.passage.number - earlier.setting.passage.number == 1 and earlier.lone_name is None
    is_alone = len(earlier.setting.passage.chains) == len(claim.setting.passage.chains) == 1
    is_alone = is_alone and not any(member.problem for member in (*claim.members, *earlier.members))
    if given == own and len(own) > 2 and is_plain and is_next and is_alone and not view.typing.has_arrays:

        def verify() -> Verified | None:
            decision = view.refutation()
            return Verified(decision.saying(message)) if decision else None

        evidence = frozenset({Evidence.NO_EDIT, Evidence.WORKED_OUT})
        rests_on = (earlier.setting.chain.span,)
        yield Suspicion("wrong-equation", claim.members[1].span, verify, evidence, None, claim.second, rests_on)
