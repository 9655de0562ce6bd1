"""Whether the page's symbols fit the roles that a match gives them.

A match hands out the roles by arithmetic alone, so N may play N_k and a prior may play a posterior. Such a formula may
be right in the author's own letters, so it is not accused. It is not upheld either.
"""

from collections.abc import Sequence
from itertools import permutations

from ...expr.definitions import INDEX_LETTERS
from ...expr.nodes import Call, Derivative, Expr, Num, Rel, Sym
from ...expr.walk import children, free_symbols, mentions, rational, walk
from ..model.definitions import is_probability, operands
from ..model.standard import members
from .casting import Match, letter_of, mark_of, scripts_of, shifted_indices
from .letters import are_alike, are_interchangeable, is_a_count
from .roles import arity

# A role or the wording's name, with what the page has for it.
Pair = tuple[Expr, Expr]
_SCATTERS = {"_w", "_b", "_t"}
# From what is observed to what is predicted. A hat outranks them all.
_TARGETS = "typqao"
# An m may be the number of samples too.
_OTHER_COUNTS = {*"nNkKcCdD"}
_MOMENTS = {r"\mu", "m", r"\sigma", r"\Sigma"}
_OF_A_CLASS = {"n", "N", "k", r"\mu", "m", "p", "P"}


def is_miscast(matches: Sequence[Match], name: Expr) -> bool:
    """Of the one whose letters fit best. `name` is the left side, which counts where the wording defines something."""
    match = max(matches, key=lambda each: sum((a == b) + are_alike(a, b) for a, b in _letters(each)))
    # A squared difference is the same either way round.
    first = matches[0]
    casts = (each.players.items() for each in matches if (each.wording, each.factor) == (first.wording, first.factor))
    if all(any(_trade_label_and_prediction(*two) for two in permutations(cast, 2)) for cast in casts):
        return True
    roles = list(match.players.items())
    return (
        any(_has_other_mark(*pair) or _has_other_conditions(*pair, roles, name) for pair in roles)
        or _has_other_number(roles, name)
        or any(_are_parted(*two) or _mix_up_parameters(*two) for two in permutations(roles, 2))
        or (not match.wording.relation and _goes_against_the_name((members(match.wording.latex)[0], name), roles))
    )


def fits(match: Match, name: Expr) -> bool:
    return match.has_usual_letters and not match.has_traded_letters and not is_miscast([match], name)


def passes_over_a_letter(match: Match, introduced: Sequence[Expr]) -> bool:
    """One role has an unusual letter, though the words before it have introduced the usual one."""
    odd = [
        role for role, player in match.players.items() if not are_interchangeable(letter_of(role), letter_of(player))
    ]
    if len(odd) != 1 or len(match.players) < 2 or any(letter == letter_of(odd[0]) for _, letter in match.letters):
        return False
    alone = (tree for tree in introduced if type(tree) is type(odd[0]) and letter_of(tree) == letter_of(odd[0]))
    return any(bool(free_symbols(tree)[1:]) == bool(free_symbols(odd[0])[1:]) for tree in alone)


def _goes_against_the_name(names: Pair, roles: list[Pair]) -> bool:
    tests = (_lacks_index, _is_of_another_class, _breaks_recursion)
    is_unfit = any(test(names, pair) for test in tests for pair in roles)
    return is_unfit or _has_other_event(names) or _lacks_argument(names, roles)


def _letters(match: Match) -> list[tuple[str, str]]:
    return [(letter_of(role), letter_of(player)) for role, player in match.players.items()]


def _has_other_mark(role: Expr, player: Expr) -> bool:
    """As S_b for a covariance or for S_w, and S_1 for S_w."""
    is_numbered = any(isinstance(script, Num) for script in scripts_of(player))
    if letter_of(role) == r"\Sigma" and (letter_of(player), mark_of(player)) == ("S", "_b"):
        return True
    return mark_of(role) in _SCATTERS and (is_numbered or mark_of(player) in _SCATTERS - {mark_of(role)})


def _has_other_number(roles: list[Pair], name: Expr) -> bool:
    """As β_2 for β_1, where no other symbol has a number that could make it that of a class."""
    numbered = [(role, player) for role, player in roles if any(isinstance(s, Num) for s in scripts_of(player))]
    if len(numbered) != 1 or any(isinstance(script, Num) for script in scripts_of(name)):
        return False
    ((role, player),) = numbered
    usual = [script for script in scripts_of(role) if isinstance(script, Num)]
    return letter_of(role) == letter_of(player) and bool(usual) and usual != scripts_of(player)


def _has_other_conditions(role: Expr, player: Expr, roles: list[Pair], name: Expr) -> bool:
    """A prior, a likelihood and a posterior do not play each other."""
    if not (isinstance(role, Call) and isinstance(player, Call) and is_probability(role) and is_probability(player)):
        return False
    usual, own = operands(role), operands(player)
    places = [[any(map(_is_of_a_class, part)) for part in each] for each in (usual, own)]
    if len(set(places[0])) == 2 and places[0] == places[1][::-1]:
        return True
    if usual[1]:
        is_told_apart = player.head.indices or player.head.upper or player.head.name == "q"
        return not (own[1] or is_told_apart) and len(player.args) < len(role.args)
    # A free law q may depend on anything, and all may be given what the name is given.
    given = operands(name)[1] if isinstance(name, Call) else ()
    elsewhere = {letter_of(node) for node in walk(name, *(other for _, other in roles if other is not player))}
    observed = {letter_of(each) for each in own[1] if each not in given} & elsewhere & {"x", "X"}
    return bool(observed) and role.head.name != "q"


def _is_of_a_class(part: Expr) -> bool:
    return bool(scripts_of(part) or arity(part))


def _are_parted(first: Pair, second: Pair) -> bool:
    """As N / N_k or N_k / K for N_k / N, and m_1 - m for m_1 - m_2."""
    (role, player), (other_role, other) = first, second
    are_symbols = all(isinstance(each, Sym) for each in (*first, *second))
    if not (are_symbols and letter_of(role) == letter_of(other_role) in _OF_A_CLASS and _is_of_a_class(role)):
        return False
    if are_alike(letter_of(player), letter_of(other)):
        is_bare = isinstance(player, Sym) and not (player.indices or player.upper or player.mark or player.accents)
        return is_bare and _is_of_a_class(other)
    return not _is_of_a_class(other_role) and is_a_count(letter_of(player)) and letter_of(other) in _OTHER_COUNTS


def _trade_label_and_prediction(first: Pair, second: Pair) -> bool:
    four = (*first, *second)
    if not all(isinstance(each, Sym) and each.name in {*_TARGETS} for each in four):
        return False
    role, player, other_role, other = ((bool(getattr(e, "accents", ())), _TARGETS.index(letter_of(e))) for e in four)
    return role < other_role and player > other


def _mix_up_parameters(first: Pair, second: Pair) -> bool:
    """The wording has an old and a new θ. The page has one, or marks the other."""
    lasts = [operands(each)[1][-1:] for each in (*first, *second) if isinstance(each, Call) and is_probability(each)]
    if len(lasts) < 4 or not all(lasts) or letter_of(lasts[0][0]) != letter_of(lasts[2][0]):
        return False
    marked = [isinstance(last, Sym) and bool(last.indices or last.upper or last.mark.strip("'")) for (last,) in lasts]
    return lasts[0] != lasts[2] and (lasts[1] == lasts[3] or marked == [True, False, False, True])


def _has_other_event(names: Pair) -> bool:
    """As P(y = 0 | x) for P(y = 1 | x)."""
    known, own = ({rational(arg.right) for arg in children(each) if isinstance(arg, Rel)} - {None} for each in names)
    return bool(known and own) and known != own


def _lacks_argument(names: Pair, roles: list[Pair]) -> bool:
    """The x of f(x) stands on the right as it does in the wording: by itself, within a call, or not at all."""
    usual, own = map(_argument, names)
    if usual is None or own is None or usual.indices:
        return False
    if usual in dict(roles):
        return not any(mentions(player, own) for _, player in roles)
    holders = [player for role, player in roles if usual in children(role)]
    return any(each == own or (isinstance(each, Call) and not mentions(each, own)) for each in holders)


def _argument(name: Expr) -> Sym | None:
    first = name.variable if isinstance(name, Derivative) else name.args[0] if isinstance(name, Call) else None
    return first if isinstance(first, Sym) else None


def _lacks_index(names: Pair, pair: Pair) -> bool:
    """As N for N_k, where the name has its k."""
    role, player = pair
    is_shared = not set(scripts_of(names[0])).isdisjoint(scripts_of(role)) and bool(scripts_of(names[1]))
    is_alike = letter_of(role) in _OF_A_CLASS and are_alike(letter_of(role), letter_of(player))
    return is_shared and is_alike and not scripts_of(player) and not getattr(player, "args", ())[1:]


def _is_of_another_class(names: Pair, pair: Pair) -> bool:
    """As μ_1 in the density of class 2."""
    role, player = pair
    samples = [each for part in free_symbols(names[1]) if part.name in {"x", "y"} for each in scripts_of(part)]
    own, its = ([each for each in scripts_of(side) if _is_plain_index(each)] for side in (names[1], player))
    own = [each for each in own if each not in samples]
    is_free = set(scripts_of(role)) <= set(scripts_of(names[0])) and letter_of(role) in _MOMENTS
    return is_free and len(own) == len(its) == 1 and own != its and type(own[0]) is type(its[0])


def _is_plain_index(script: Expr) -> bool:
    return isinstance(script, Num) or (isinstance(script, Sym) and script.name in INDEX_LETTERS)


def _breaks_recursion(names: Pair, pair: Pair) -> bool:
    """The β_{t+1} of a recursion for β_t is played by α, or the 1/n of μ_n stands in the formula for μ_{n+1}."""
    (known, name), (role, player) = names, pair
    if [role] == scripts_of(known) and len(scripts_of(name)) == 1:
        return scripts_of(name) != [player] and set(free_symbols(scripts_of(name)[0])) == set(free_symbols(player))
    is_earlier = letter_of(role) == letter_of(known) and any(shift for _, shift in shifted_indices(role))
    return is_earlier and letter_of(player) != letter_of(name)
