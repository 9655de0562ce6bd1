"""The edits that make a link hold, and the check of a fix by reading it again."""

from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import chain, count, islice

import numpy as np

from ...errors import Unsupported
from ...expr.build import product, total
from ...expr.nodes import ZERO, Div, Expr, Mul, Neg, Num, Reduce, Span, Sym, as_expr
from ...expr.walk import factors_of, is_func, rational, substitute, terms_of, unsigned, walk
from ...latex.chains import Chain, read_chains
from ...latex.tokens import Unreadable
from ...latex.vocabulary import IDENTITY, ONES
from ...work import affordable
from ..model.claim import Claim
from ..model.definitions import keys_in
from ..model.dots import DOTS
from ..model.inference import loose_shape
from ..model.setting import Setting
from ..model.unmatched import doubled
from ..model.view import Sides, View
from .edits import ALL_SLIPS, Edit, Slip, edits, material_of
from .needs import Needs
from .spelling import Patch, patches, widened

_SHORT = 15
_USUAL = {Slip.SIGN, Slip.RATIO, Slip.TRANSPOSE, Slip.POWER}
MAX_EDITS, _STEPS_FOR_A_SIDE = 250, 180_000
Test = Callable[[Sides], bool]


@dataclass(frozen=True)
class Repair:
    """An edit of one side, 0 or 1, and the sides after it."""

    side: int
    edit: Edit
    sides: Sides


def with_side(sides: Sides, side: int, new: Expr) -> Sides:
    return (new, sides[1]) if side == 0 else (sides[0], new)


def candidates(
    view: View, sides: Sides, side: int, slips: Set[Slip] = ALL_SLIPS, is_array: Callable[[Expr], bool] | None = None
) -> Iterator[Repair]:
    def is_typed_as_array(expr: Expr) -> bool:
        try:
            return (
                view.typing.has_arrays and not loose_shape(view.typing(view.lowering(view.unfolding(expr)))).is_scalar
            )
        except Unsupported:
            return False

    # A misfit is mended whatever the other side is.
    unmatched = () if is_array else view.unmatched
    spare = [each.name for each in view.unfolding.definitions if isinstance(each.name, Sym) and each.name.positions]
    material = material_of(
        sides[side], sides[1 - side], is_array or is_typed_as_array, [*view.unfolded, *spare], unmatched
    )
    found = sorted(islice(edits(sides[side], material, slips), MAX_EDITS), key=_rank)
    return (Repair(side, edit, with_side(sides, side, edit.result)) for edit in found)


def _rank(edit: Edit) -> int:
    """Not all edits of a long member are tried, so the usual kinds go first. A factor is rather taken than undone."""
    if edit.slip in _USUAL:
        return 0
    return 1 if edit.slip is Slip.FACTOR and len(walk(edit.new)) < len(walk(edit.old)) else 2


def repairs(
    view: View, sides: Sides, side: int, test: Test | None = None, slips: Set[Slip] = ALL_SLIPS
) -> Iterator[Repair]:
    is_lacking = bool(slips) and sides is view.sides and _lacks_a_letter(view, side)
    if is_lacking:
        slips = slips & {Slip.SYMBOL, Slip.TERM, Slip.FACTOR, Slip.POWER}
    if view.unmatched:
        slips = slips & {Slip.SYMBOL, Slip.TERM}
    if not slips:
        return iter(())
    own = [] if test or view.sense or Slip.NUMBER not in slips or _is_pinned(view) else _rescaled(view, side)
    found = (
        repair
        for repair in chain(candidates(view, sides, side, slips), own)
        if not (is_lacking and keys_in(repair.edit.new) <= keys_in(sides[side]))
    )
    holds = test or (partial(_holds_after_edit, view, side) if sides is view.sides else view.seems_to_hold_for)
    return (repair for repair in affordable(found, _STEPS_FOR_A_SIDE) if holds(repair.sides))


def _holds_after_edit(view: View, side: int, sides: Sides) -> bool:
    needs = view.setting.shared((Needs, view, side), lambda: Needs(view, side))
    return needs.may_be_met_by(sides[side]) and view.seems_to_hold_for(sides)


def _lacks_a_letter(view: View, side: int) -> bool:
    """What only the other side has must cancel there, or else it is missing here. A short side is searched anyway."""
    other, letters = view.sides[1 - side], view.exclusive[1 - side]
    if not letters or view.unmatched or len(walk(view.sides[side])) <= _SHORT:
        return bool(letters and view.unmatched)
    changed = doubled(letters, other)
    return changed is other or not view.seems_to_hold_for((other, changed))


def _is_pinned(view: View) -> bool:
    """A premise leaves its one symbol no choice, and at a single point any term can be scaled to close the gap."""
    return any(len(keys_in(premise)) == 1 and getattr(premise, "op", "") == "=" for premise in view.plain[2:])


def _rescaled(view: View, side: int) -> Iterator[Repair]:
    """A term, or all of them, with the coefficient that would close the gap, where that is a simple fraction."""
    whole, value = view.sides[side], view.comparison.trial.frame.evaluate
    terms = terms_of(whole)
    choices = [(term, terms[:place], terms[place + 1 :]) for place, term in enumerate(terms)]
    for term, before, after in (*choices, *([(whole, (), ())] if terms[1:] else [])):
        others = with_side(view.sides, side, total((*before, *after)))
        with suppress(Unsupported, ValueError, OverflowError), np.errstate(all="ignore"):
            gap, without = (np.subtract(*map(value, view.typed(sides))) for sides in (view.sides, others))
            ratios = np.real(without / (without - gap))
            # NumPy's median would import its masked arrays.
            finite = sorted(ratios[np.isfinite(ratios)].tolist()) or [0]
            factor = Fraction(finite[len(finite) // 2]).limit_denominator(12)
            if term.span and 0 < abs(factor) < 25 and factor not in (1, -1, 2, Fraction(1, 2)):
                scaled = _scaled(unsigned(term), abs(factor))
                new = Neg(scaled) if isinstance(term, Neg) != (factor < 0) else scaled
                result = total((*before, new, *after))
                edit = Edit(Slip.NUMBER, term, new, result, term is whole)
                yield Repair(side, edit, with_side(view.sides, side, result))


def _scaled(term: Expr, factor: Fraction) -> Expr:
    """With the factor taken into its coefficient, if it has one."""
    if isinstance(term, Div) and isinstance(term.top, Num) and (term.top.value * factor).denominator == 1:
        return Div(as_expr(term.top.value * factor), term.bottom)
    first, *others = factors_of(term)
    coefficient = rational(first)
    if coefficient is None or any(isinstance(node, Num) and node.places for node in walk(first)):
        return Mul((as_expr(factor), term))
    return product([as_expr(coefficient * factor), *others])


def written(claim: Claim, view: View, repair: Repair, test: Test) -> Patch | None:
    """The repair in the author's text, if the text then reads as intended."""
    setting, member = claim.setting, claim.sides[repair.side]
    if isinstance(repair.edit.old, Reduce) and DOTS in walk(claim.members[repair.side].read() or ZERO):
        # The sum may stand for the author's dots, and has no limits in the text.
        return None
    for patch in patches(repair.edit, setting.page.source.math, member):
        sides = reread(claim, patch, view)
        if sides and len(walk(*sides)) <= len(walk(*repair.sides)) + 2 and test(_sized_as(sides, repair.sides)):
            return widened(patch, setting.page.source.math, member)
    return None


def _sized_as(sides: Sides, intended: Sides) -> Sides:
    """An identity matrix has its size by its place in the text, which a patch moves."""
    moved, known = ([node for node in walk(*pair) if is_func(node, IDENTITY, ONES)] for pair in (sides, intended))
    same = dict(zip(moved, known, strict=False))
    return substitute(sides[0], same), substitute(sides[1], same)


def reread(claim: Claim, patch: Patch, view: View) -> Sides | None:
    setting, source = claim.setting, claim.setting.page.source
    span = next(f.span for n in count(setting.passage.number) if (f := source.formulas[n]).span.end >= patch.span.end)
    text = patch.applied(source.math, span)
    try:
        chains = read_chains(text, Span(0, len(text)), source.macros_at(span.start), setting.page.words)
    except Unreadable:
        return None
    place = patch.span.start - span.start
    changed = next(
        (m for each in chains for m in each.members if m.span.end >= place + len(patch.text.rstrip("} ")) and m.items),
        None,
    )
    old = next((m for m in claim.members if m.span.end >= patch.span.start), claim.members[1])
    if changed is None:
        return None
    patched = Chain([changed if m is old else m for m in setting.chain.members], setting.chain.relations)
    again = Setting(setting.page, setting.passage, patched, setting.scope.facts)
    return Claim(again, claim.first, claim.second, claim.relation).sides_under(view.options)
