"""One rule to a file. A rule only says what it suspects and on what evidence; the policy makes findings of that."""

from collections.abc import Callable, Iterable

from ..judging.links import Judged
from ..model.page import Page, Passage
from ..suspicion import Suspicion
from .bracket import unpaired_bracket
from .dangling_operator import dangling_operator
from .index import stray_index
from .reversed_bound import reversed_bound
from .shape import misfit
from .wrong_equation import wrong_equation
from .wrong_number import wrong_number
from .wrong_step import wrong_step

FORMULA_RULES: list[Callable[[Page, Passage], Iterable[Suspicion]]] = [unpaired_bracket, dangling_operator, stray_index]
LINK_RULES: list[Callable[[Judged], Iterable[Suspicion]]] = [
    misfit,
    wrong_number,
    wrong_step,
    wrong_equation,
    reversed_bound,
]
