"""A formula that the page calls a density, whose integral is not one, though it would be but for one slip.

The density is  p(x) = exp(-αx) / α  for x ≥ 0.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...expr.build import INFINITY, integral
from ...expr.nodes import ONE, ZERO, Add, Call, Expr, Rel, Sym
from ...expr.walk import altered, free_symbols, is_complex, is_func, mentions, walk
from ..judging.links import Judged
from ..knowledge.recognition import on_its_range
from ..lexicon import CUES
from ..model.claim import Claim
from ..model.setting import Setting
from ..model.view import View
from ..repair.edits import Slip
from ..repair.search import Repair, candidates, written
from ..suspicion import Evidence, Suspicion, Verified

_SLIPS = {Slip.SIGN, Slip.POWER, Slip.INVERSE, Slip.RATIO, Slip.FACTOR, Slip.NUMBER, Slip.FUNCTION}


def improper_density(link: Judged) -> Iterator[Suspicion]:
    claim = link.claim
    if not link.standing.is_settled and claim.relation in {"=", ":="} and not claim.first and claim.is_readable:
        yield from _improper(claim, claim.sides[0])


def improper_expression(setting: Setting) -> Iterator[Suspicion]:
    """As in "has the density …", where the variable is x."""
    claim, words = Claim(setting, 0, 0, ":="), setting.page.prose.lead_in(setting.passage.number)
    if CUES["density"].search(words[-10:]) and claim.is_readable:
        yield from _improper(claim, Sym("p")(Sym("x")))


def _improper(claim: Claim, name: Expr) -> Iterator[Suspicion]:
    words = claim.setting.page.prose.lead_in(claim.setting.passage.number)
    if not CUES["density"].search(words) or CUES["hedge"].search(words) or not (variable := _variable(claim, name)):
        return
    value = on_its_range(claim.sides[1])
    views = [View(claim.setting, (ONE, integral(value, variable, *ends))) for ends in _ranges(claim, variable)]
    if any(view.seems_to_hold or view.typing.has_arrays for view in views):
        return
    for view, repair in ((v, r) for v in views if not v.obstacle for r in candidates(v, (ONE, value), 1)):
        # A slip in the shape of a density is often another density, so only its constant is searched.
        is_constant = repair.edit.old is value or not mentions(repair.edit.old, variable)
        if repair.edit.slip in _SLIPS and is_constant and _integrates_to_one(view, repair.sides[1]):
            span, evidence = claim.members[1].span, frozenset({Evidence.NAMED})
            yield Suspicion(
                "named-formula", span, partial(_verified, claim, view, repair), evidence, repair.edit.slip, claim.second
            )
            return


def _variable(claim: Claim, name: Expr) -> Sym | None:
    """The x of p(x | θ), if the value decays in x, and has no function or letter that could be its normaliser."""
    value = on_its_range(claim.sides[1])
    if not isinstance(name, Call) or name.head.name not in {*"pfq"} or name.separators[:1] == (",",):
        return None
    variable, nodes = name.args[0], walk(value)
    decays = [node for node in nodes if is_func(node, "exp") and mentions(node, variable)]
    is_closed = set(free_symbols(value)) <= {symbol for node in decays for symbol in free_symbols(node)}
    is_plain = not any(
        isinstance(node, Call) or is_func(node, "opaque", "indicator") or hasattr(node, "body") for node in nodes
    )
    return (
        variable if isinstance(variable, Sym) and decays and is_closed and is_plain and not is_complex(value) else None
    )


def _ranges(claim: Claim, variable: Sym) -> list[tuple[Expr, Expr]]:
    """The line and the half line, unless the page bounds the variable by anything else."""
    page, number = claim.setting.page, claim.setting.passage.number
    chains = (chain for passage in page.passages[max(number - 2, 0) : number + 3] for chain in passage.chains)
    bounds = [[m.read() for m in c.members] for c in chains if any(sign.text in "<≤>≥∈" for sign in c.relations)]
    bounds += [[node.left, node.right] for node in walk(claim.sides[1]) if isinstance(node, Rel)]
    is_free = all(
        set(sides) <= {variable, ZERO, INFINITY, -INFINITY}
        for sides in bounds
        if any(side and mentions(side, variable) for side in sides)
    )
    is_spoken = CUES["interval"].search(page.prose.sentence(number).text + page.prose.follow_up(number))
    return [(-INFINITY, INFINITY), (ZERO, INFINITY)] if is_free and not is_spoken else []


def _integrates_to_one(view: View, value: Expr) -> bool:
    return view.seems_to_hold_for((ONE, altered(view.sides[1], body=value)))


def _verified(claim: Claim, view: View, repair: Repair) -> Verified | None:
    if not (decision := view.refutation()):
        return None
    patch = written(
        claim,
        view,
        replace(repair, sides=(claim.sides[0], Add((claim.sides[1], repair.sides[1])))),
        lambda sides: _integrates_to_one(view, on_its_range(sides[1])),
    )
    return Verified(
        decision.saying(f"this density does not integrate to one: {repair.edit.slip}"), patch, "with it, it does"
    )
