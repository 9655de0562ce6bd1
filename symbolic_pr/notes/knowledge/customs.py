"""Whether a right wording of a named formula goes with what the page has settled on: its labels, signs and shapes."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from ...errors import Unsupported
from ...expr.nodes import ONE, ZERO, Add, Call, Expr, Mul, Neg, Sym, Trait
from ...expr.walk import free_symbols, is_capital, rational, unsigned, walk
from ..model.axes import strays
from ..model.claim import Claim
from ..model.definitions import keys_in
from ..model.facts import Naming
from ..model.kinds import valued
from ..model.layers import clashes
from ..model.page import Page, of_whole_page
from ..model.view import View
from .casting import Match, letter_of, shows_arrays
from .recognition import Statement

# The letters of a product and its offset, and whether that is taken away.
_Offset = tuple[tuple[str, ...], bool]


def other_custom(statement: Statement, match: Match) -> str | None:
    """The custom for which the wording is right, if the page has another."""
    customs = chain(_of_labels(statement, match), _of_numbering(statement.claim), _of_definitions(statement.claim))
    return next(customs, None) or _of_offsets(statement)


def _of_numbering(claim: Claim) -> Iterator[str]:
    if any(clashes(claim)):
        yield "another numbering of its layers"
    if any(strays(claim.setting.page, claim.members[1].read() or ZERO)):
        yield "another range of its sum"


def _of_definitions(claim: Claim) -> Iterator[str]:
    """The page makes one of its symbols from another member of a family than the formula has."""
    symbols = [node for node in walk(*claim.sides) if isinstance(node, Sym)]
    for symbol in (use for use in valued(claim.sides[1]) if isinstance(use, Sym)):
        facts = claim.setting.scope.recent(Naming, symbol.family)[:1]
        value = next((fact.definition.applied_to(symbol) for fact in facts), None) or ZERO
        # As λ_ji for λ(α_j, ω_i), beside ω_j.
        arguments = value.args if isinstance(value, Call) and symbol.positions[1:] else ()
        if any(_has_only_siblings(each, symbols) for each in arguments):
            yield "another order of its indices"
        # As the β_2 of the recurrence for v, beside β_1.
        rates = {each for each in free_symbols(value) if each.positions and all(map(rational, each.positions))}
        if symbol.family in keys_in(value) and len(rates) == 1 and _has_only_siblings(rates.pop(), symbols):
            yield "another rate of decay"


def _has_only_siblings(member: Expr, others: list[Sym]) -> bool:
    return isinstance(member, Sym) and member not in others and any(each.family == member.family for each in others)


def _of_labels(statement: Statement, match: Match) -> Iterator[str]:
    scope, nodes = statement.claim.setting.scope, walk(statement.tree)
    factors = {factor for node in nodes if isinstance(node, Mul) for factor in node.factors}
    for label in free_symbols(statement.tree):
        traits = scope.description(label).traits & {Trait.SIGN, Trait.BINARY}
        if traits == {Trait.SIGN} and Add((ONE, Neg(label))) in nodes:
            yield "labels 0 and 1"
        if traits == {Trait.BINARY} and match.entry.has_signed_labels and label in factors:
            yield "labels 1 and -1"


def _of_offsets(statement: Statement) -> str | None:
    """It has wᵀx - b, where the rest of the page has only wᵀx + b, or the other way round."""
    claim = statement.claim
    own = _offsets_in(walk(*(member.read() or ZERO for member in claim.members)))
    elsewhere = _offsets(claim.setting.page) - own if own else own
    is_other = any(elsewhere[letters, not is_taken] and not elsewhere[letters, is_taken] for letters, is_taken in own)
    return "another sign of its offset" if is_other else None


@of_whole_page
def _offsets(page: Page) -> Counter[_Offset]:
    return _offsets_in(page.nodes)


def _offsets_in(nodes: list[Expr]) -> Counter[_Offset]:
    pairs = (node.terms for node in nodes if isinstance(node, Add) and len(node.terms) == 2)
    return Counter(
        (tuple(map(letter_of, (*valued(product), unsigned(offset)))), isinstance(offset, Neg))
        for product, offset in pairs
        if isinstance(product, Mul) and shows_arrays(product) and isinstance(unsigned(offset), Sym)
    )


def needs_square(view: View) -> bool:
    """The sides agree only since they make a matrix square that the first alone does not, as Xᵀ(XXᵀ)⁻¹X does."""
    if not view.typing.has_arrays or view.sides[0] == view.sides[1]:
        return False
    try:
        alone, both = (_oblong(each.typed()[0]) for each in (view.but(sides=(view.sides[0], view.sides[0])), view))
    except Unsupported:
        return False
    return bool(alone - both)


def _oblong(side: Expr) -> set[str]:
    matrices = (node for node in walk(side) if isinstance(node, Sym) and is_capital(node) and ONE not in node.shape)
    return {matrix.name for matrix in matrices if matrix.shape.rows != matrix.shape.columns}
