"""Numbers that may be meant in another arithmetic than the usual one."""

import re

import numpy as np

from ...expr.nodes import Div, Func, Matrix, Neg, Num, Sym
from ...expr.walk import all_factors, is_func, walk
from ..lexicon import CUES
from ..model.claim import Claim
from ..model.page import Page, of_whole_page
from ..model.units import unit_of
from ..model.view import View

# As in another base, or after a comma that cut a number in two.
_LEADING_ZERO = re.compile(r"(?<![\d.,_^{])(?<!,\})0\d")
_ORDER = re.compile(r"[\d ]+|[pq]")
_ODDS = re.compile(r"\s*:\s*\d")
_REMAINDER = re.compile(r"[\s~]\\?%[\s~]*-?\d")
_CONVERSIONS = (7, 8, 10, 12, 24, 60, 100, 365, 1024, 3600, np.log(2))


@of_whole_page
def _has_a_finite_field(page: Page) -> bool:
    return any(letter == r"\mathbb{F}" and _ORDER.fullmatch(index) for letter, index in page.symbols)


def may_be_modular(claim: Claim) -> bool:
    """The page is about codes or has a finite field, and the link only adds and multiplies."""
    page, nodes = claim.setting.page, walk(*claim.sides)
    if _has_a_finite_field(page):
        has_decimals = any(isinstance(node, Num) and node.places for node in nodes)
        return not has_decimals and not any(isinstance(n, Div | Func) and not is_func(n, "dot", "times") for n in nodes)
    if not page.speaks_of("binary_field"):
        return False
    is_of_words = any(isinstance(node, Matrix | Sym) for node in nodes)
    return is_of_words and not any(isinstance(n, Div | Neg) or is_func(n, "ln", "log", "exp", "sqrt") for n in nodes)


def is_other_arithmetic(claim: Claim) -> bool:
    """The words name one, or it has a unit, a convolution, a : b = c : d, or a list that a comma may have cut."""
    setting = claim.setting
    prose, number = setting.page.prose, setting.passage.number
    has_unit = CUES["unit"].match(prose.after(number, 12)) or (
        setting.chain.listed_after or setting.chain.listed_before
    )
    is_convolved = "*" in setting.text(setting.chain.span) and any(
        isinstance(node, Matrix) for node in walk(*claim.sides)
    )
    # Three vectors have no inner product, so their dots multiply entry by entry.
    dotted = (all_factors(node) for node in walk(*claim.sides) if is_func(node, "dot"))
    is_entrywise = any(sum(isinstance(f, Matrix) and f.width == 1 for f in factors) > 2 for factors in dotted)
    chains = setting.passage.chains
    is_a_ratio = setting.chain.lead == ":" and any(chain.lead == ":" for chain in chains if chain is not setting.chain)
    is_a_ratio |= bool(_ODDS.match(setting.page.source.math[setting.chain.span.end : setting.chain.span.end + 6]))
    return bool(
        has_unit
        or may_be_modular(claim)
        or is_convolved
        or is_entrywise
        or _is_the_size_of_a_square(claim)
        or is_a_ratio
        or _REMAINDER.search(setting.text(setting.chain.span))
        or _LEADING_ZERO.search(setting.text(setting.chain.span))
        or CUES["other_arithmetic"].search(prose.before(number, 80) + setting.words)
    )


def _is_the_size_of_a_square(claim: Claim) -> bool:
    """A side is worked out, perhaps to be rounded down, and the result is given as 7 × 7 or 7 × 7 × 64."""
    factors, is_last = all_factors(claim.sides[1]), len(claim.setting.members()) == claim.second + 1
    if not (is_last and is_func(claim.sides[1], "times") and isinstance(factors[0], Num) and factors[0] == factors[1]):
        return False
    sides = (claim.sides[0], Func("floor", (claim.sides[0],)))
    return any(View(claim.setting, (side, factors[0])).seems_to_hold for side in sides)


def has_a_unit(view: View) -> bool:
    return any(member and unit_of(member) for member in view.setting.members())


def is_in_other_units(view: View) -> bool:
    left, right = (view.trial.frame.evaluate(side) for side in view.typed())
    scales = (1e3, 1e6, 1e9, *([100] if "%" in view.setting.text(view.setting.chain.span) else []))
    scales += _CONVERSIONS if has_a_unit(view) else ()
    return any(np.allclose(left * scale**power, right, rtol=0.02, atol=0) for scale in scales for power in (1, -1))
