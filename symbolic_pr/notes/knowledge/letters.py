"""Which letters books use for the same thing. A formula in its usual letters says by them which one it is."""

from collections.abc import Collection

from ...latex.vocabulary import GREEK

_COUNTS = {*"nNmMdDkKcCTlL", r"\ell"}
_ALIKE = [
    {"P", "p", r"\pi"},
    {r"\Sigma", "S", "C", "K", "V", r"\sigma", "s"},
    {r"\mu", "m"},
    {r"\Delta", "r", "d", "D", r"\delta"},
]
# These go together only among other letters that are usual.
_INTERCHANGEABLE = [
    {"y", "t"},
    {"w", "v", r"\theta", r"\beta", "a"},
    {r"\alpha", "a", r"\lambda"},
    {r"\eta", r"\rho", r"\alpha"},
    {r"\phi", r"\varphi", "u", "K", "k", r"\kappa"},
    {r"\gamma", "r", "w"},
    {"f", "h", "g", r"\sigma"},
    {"x", "o", "z"},
    {r"\Lambda", "L", "D"},
]


def is_a_count(letter: str) -> bool:
    return letter in _COUNTS


def _plain(letter: str) -> str:
    """Without its case or its variant, and e for ε."""
    return letter.lower().replace(r"\var", "\\").replace(r"\epsilon", "e")


def are_alike(first: str, second: str) -> bool:
    return _plain(first) == _plain(second) or any({first, second} <= group for group in _ALIKE)


def are_interchangeable(first: str, second: str) -> bool:
    return are_alike(first, second) or any({first, second} <= group for group in _INTERCHANGEABLE)


def are_twins(first: str, second: str) -> bool:
    """They stand close in one alphabet, so neither says more of its role than the other."""
    places = [ord(GREEK.get(letter, letter)[0]) for letter in (first, second)]
    return abs(places[0] - places[1]) <= 2 or (is_a_count(first) and is_a_count(second))


def are_usual(own: Collection[str], usual: Collection[str]) -> bool:
    """Counts aside, all but one of the page's letters may stand for a usual one, and half of them are those."""
    known = set(map(_plain, usual))
    letters = [letter for letter in own if _plain(letter) in known or not is_a_count(letter)]
    same = sum(_plain(letter) in known for letter in letters)
    strange = sum(not any(are_interchangeable(letter, other) for other in usual) for letter in letters)
    return 2 * same >= len(letters) > 0 and strange <= (len(letters) > 3)
