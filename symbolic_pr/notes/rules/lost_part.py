"""A named formula, in its usual letters, that has lost a part or has one symbol for another of the same letter.

    The responsibility is  γ_k = π_k N_k(x) / Σ_j N_j(x).

`named_formula` asks when no edit mends it. A letter that is gone altogether may be a special case, so it counts
only if it is a count or a value of each sample, and the paragraph has just introduced it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations

from ...catalog.entries import Entry
from ...errors import Unsupported
from ...expr.nodes import ZERO, Call, Expr, Reduce, Sym
from ...expr.walk import altered, free_symbols, mentions, replaced_node, substitute, walk
from ..knowledge.casting import Match, letter_of, parsed
from ..knowledge.letters import are_interchangeable, is_a_count
from ..knowledge.mistakes import STRAY_INDEX, Mistake, mistakes
from ..knowledge.recall import at_defined_sizes, is_upheld
from ..knowledge.recognition import Statement
from ..knowledge.roles import recast
from ..model.view import View
from ..repair.edits import Edit, Slip

_MOST_LOST, _MOST_NAMINGS = 2, 6
_PER_SAMPLE = {"y", "t", r"\gamma", "r"}


def lost_parts(statement: Statement, entries: list[Entry]) -> Iterator[tuple[Slip, list[Edit], Match]]:
    """Each with the match of the right wording. It has edits if the page's formula is built like that wording."""
    arities = tuple(statement.casts.arities)
    is_a_condition = statement.relation not in {"", "="} or ZERO in statement.sides
    for entry in entries:
        near = (w for w in statement.usual_wordings(entry) if -1 <= len(w.arities) - len(arities) <= _MOST_LOST)
        slipped = replace(entry, wordings=[mistake for wording in near for mistake in mistakes(wording, arities)])
        for match in statement.matches([slipped]):
            mistake = match.wording
            assert isinstance(mistake, Mistake)
            # With a part less, a condition is a weaker or a stronger one.
            is_a_case = mistake.is_outer_term or (is_a_condition and mistake.slip in (Slip.FACTOR, Slip.TERM))
            # With the slip, the wording may collapse to a shorter formula.
            is_a_case = is_a_case or mistake.uses > len(statement.uses) + 1
            # A sum of equal terms is written as a multiple.
            is_a_case = is_a_case or (bool(mistake.bound) and Reduce not in map(type, walk(statement.tree)))
            if match.is_scaled or is_a_case or not match.has_usual_letters or _is_a_common_value(match):
                continue
            with suppress(Unsupported):
                players = _with_lost_roles(statement, match, mistake)
                if players and is_upheld(at_defined_sizes(View(statement.claim.setting, match.beside(statement.tree)))):
                    right = Match(entry, mistake.original, players, match.factor)
                    yield mistake.slip, list(_edits(statement, mistake, players)), right


def _is_a_common_value(match: Match) -> bool:
    """Where the wording has a term of the sum, the page has a mean or a symbol with no index at all."""
    strays = (player for role, player in match.players.items() if mentions(role, STRAY_INDEX))
    return any(len(free_symbols(player)) != 2 or not isinstance(player, Sym) or player.accents for player in strays)


def _with_lost_roles(statement: Statement, match: Match, mistake: Mistake) -> dict[Expr, Expr] | None:
    players = dict(match.players)
    for role in (role for role in parsed(mistake.original)[1] if role not in players):
        twins = [player for other, player in match.players.items() if letter_of(other) == letter_of(role)]
        # Of S_w and S_b, neither stands for the other when it is gone.
        twins = twins if free_symbols(role)[1:] or mistake.slip is Slip.SYMBOL else []
        player = next((each for each in (*twins, *_introduced(statement, role)) if type(each) is type(role)), None)
        if isinstance(player, Sym) and isinstance(role, Sym):
            players[role] = altered(player, indices=role.indices, upper=role.upper, span=None)
        elif isinstance(player, Call):
            players[role] = role
        else:
            return None
    return players


def _introduced(statement: Statement, role: Expr) -> list[Sym]:
    """The symbols of the paragraph that the formula does not use, and that could play the role."""
    used, letter = {letter_of(each) for each in statement.casts.roles}, letter_of(role)
    is_indexed = bool(free_symbols(role)[1:])
    # A spread or a step size is often 1, and a mean or a bias 0.
    may_be_lost = is_a_count(letter) or (is_indexed and letter in _PER_SAMPLE)
    # The limit of a sum is a count that the page has, too.
    limits = [n.upper for n in walk(statement.sides[1]) if isinstance(n, Reduce) and isinstance(n.upper, Sym)]
    spare = (
        each
        for each in (*statement.introduced, *limits)
        if each.name not in used and bool(each.positions) == is_indexed
    )
    return [symbol for symbol in spare if may_be_lost and are_interchangeable(symbol.name, letter)]


def _edits(statement: Statement, mistake: Mistake, players: dict[Expr, Expr]) -> Iterator[Edit]:
    """The page's sums have their own indices, so each way to name them is tried."""
    value = statement.sides[1]
    indices = dict.fromkeys(node.index for node in walk(statement.tree) if isinstance(node, Reduce))
    for own in islice(permutations(indices, len(mistake.bound)), _MOST_NAMINGS):
        renaming = dict(zip(mistake.bound, own, strict=True))
        wrong, right = (
            recast(substitute(part, renaming), players, ZERO, own) for part in (mistake.wrong, mistake.right)
        )
        for old in (node for node in walk(value) if node.span and node == wrong):
            new = _keeping(right, old)
            yield Edit(mistake.slip, old, new, replaced_node(value, old, new))


def _keeping(new: Expr, old: Expr) -> Expr:
    """With the author's own nodes, whose text is then copied."""
    own = {node: node for node in reversed(walk(old)) if node.span}
    return substitute(new, own)
