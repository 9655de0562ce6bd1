"""The notation that has a meaning only beside the rest of its link: signals, events, densities and samples."""

from collections.abc import Sequence

from ...expr.nodes import Call, Expr
from ...expr.walk import free_symbols, substitute, walk
from ..lexicon import CUES
from .conventions import Assumption, Choices, Convention
from .densities import by_density, density_in
from .events import by_slack, pivot_of
from .samples import factorised
from .setting import Setting
from .signals import signals_in


class WritingOut:
    """For the two sides of one link, and for their near misses."""

    def __init__(self, sides: Sequence[Expr], setting: Setting, choose: Choices) -> None:
        self.signals = signals_in(sides, setting, choose)
        has_calls = Call in map(type, walk(*sides))
        pivot, density = (pivot_of(sides), density_in(sides)) if has_calls else (None, None)
        products = factorised(sides) if has_calls else {}
        self._density = density if density and choose(Convention.DENSITY) else None
        self._pivot = pivot if pivot and choose(Convention.EVENTS) else None
        is_granted = all(_are_independent(product.body, setting) for product in products.values())
        self._products = products if is_granted or choose(Assumption.INDEPENDENT) else {}

    def __call__(self, expr: Expr) -> Expr:
        expr = substitute(self.signals(expr) if self.signals else expr, self._products)
        expr = by_density(expr, self._density) if self._density else expr
        return by_slack(expr, self._pivot) if self._pivot else expr


def _are_independent(member: Expr, setting: Setting) -> bool:
    """As a fact about their letter, or by the words shortly before the link."""
    assert isinstance(member, Call)
    name, words = free_symbols(member.args[0])[0].name, setting.page.prose.before(setting.passage.number, 250)
    is_said = CUES["independent"].search(words) and not CUES["denied_independence"].search(words)
    return bool(is_said) or any(setting.scope.are_independent({letter}) for letter in (name, name.upper()))
