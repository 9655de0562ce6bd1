"""Which named formula a link states, if the words around it name one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import combinations

import numpy as np

from ...catalog.entries import Entry, Wording, catalog
from ...errors import Unsupported
from ...expr.nodes import (
    ZERO,
    Add,
    Call,
    Derivative,
    Expr,
    Func,
    Label,
    Neg,
    Operator,
    Pow,
    Reduce,
    Rel,
    Sym,
    Trait,
    Transpose,
)
from ...expr.walk import altered, children, free_symbols, is_func, transform, walk
from ...latex.vocabulary import STATISTICS
from ..model.claim import Claim
from ..model.definitions import is_name
from ..model.page import Page
from ..model.standard import distribution_of, members
from ..prose.sentences import DISPLAY
from .roles import SLOTS, Casts, distinct_roles, is_role, plain, recast, roles_in

_NEAR = 260
_SIGNS = {"=": "=", ":=": "=", "←": "=", "<": "<", "≤": "<", ">": ">", "≥": ">"}
# Where an entry has one of these, the same letter on a page has the same role.
_RESERVED = {r"\sigma", r"\Sigma", r"\mu"}
_DEFINITE = {r"\Sigma", r"\Lambda", "S"}
_COUNTS = {"TP", "FP", "FN", "TN"}


@cache
def pattern(words: str) -> re.Pattern[str]:
    return re.compile(words or "(?!)", re.IGNORECASE | re.ASCII | re.DOTALL)


def is_label(expr: Expr) -> bool:
    """Whether a left side only says what the right side is."""
    is_bound = isinstance(expr, Call) and any(isinstance(arg, Rel) and arg.op != "=" for arg in expr.args)
    return (is_name(expr) or isinstance(expr, Call | Derivative)) and not is_bound


def letter_of(expr: Expr) -> str:
    """The letter that a name goes by. That of a derivative is ∇."""
    match expr:
        case Derivative():
            return "∇"
        case Sym(name) | Call(Sym(name)):
            return STATISTICS.get(name, name)
        case Pow(inner) | Func(_, (inner, *_)) | Operator(body=inner):
            return letter_of(inner)
    return ""


def shows_arrays(expr: Expr) -> bool:
    return any(isinstance(node, Transpose) or is_func(node, "norm", "inner") for node in walk(expr))


def tree_of(sides: Sequence[Expr], relation: str = "", *, is_loose: bool = False) -> Expr:
    """What is fingerprinted: the right side, or with a relation the greater side less the other."""
    if relation:
        lesser, greater = sides[::-1] if _SIGNS[relation] == ">" else sides
        return plain(Add((greater, Neg(lesser))), is_loose=is_loose)
    return plain(sides[1], free_symbols(sides[0]), is_loose=is_loose)


@lru_cache(maxsize=1024)
def _parsed(wording: Wording) -> tuple[Expr, tuple[Expr, ...]]:
    tree = tree_of(members(wording.latex), wording.relation, is_loose=wording.is_loose)
    return tree, distinct_roles(tree)


@lru_cache(maxsize=1)
def _on_topic(page: Page) -> list[Entry]:
    text = page.prose.text.lower() + " ".join(words_in(page.nodes))
    topics = {topic for topic in {entry.topic for entry in catalog()} if pattern(topic).search(text)}
    return [entry for entry in catalog() if entry.topic in topics]


def words_in(nodes: Sequence[Expr]) -> list[str]:
    """The names in formulas that are words, as in g_{MQDF} or recall, and those of laws."""
    symbols = (node for node in nodes if isinstance(node, Sym))
    labels = ((s.name, "".join(i.text for i in s.indices if isinstance(i, Label))) for s in symbols)
    words = [word for pair in labels for word in pair if len(word) > 1 and word[0].isalpha()]
    stated = (distribution_of(node, 1) or distribution_of(node) for node in nodes if isinstance(node, Call))
    return list(dict.fromkeys([*words, *(f"{each.law.title} distribution" for each in stated if each and each.law)]))


@dataclass(frozen=True)
class Match:
    """`players` gives each role of the wording the page's symbol. The page has `factor` times the wording."""

    entry: Entry
    wording: Wording
    players: dict[Expr, Expr]
    factor: Fraction

    @property
    def is_scaled(self) -> bool:
        return self.factor != 1

    @property
    def letters(self) -> set[tuple[str, str]]:
        return {(letter_of(role), letter_of(player)) for role, player in self.players.items()}

    def beside(self, tree: Expr) -> tuple[Expr, Expr]:
        """The wording in the page's symbols and the page's tree, in both of which covariances are known as such."""
        definite = {
            player.family
            for role, player in self.players.items()
            if isinstance(player, Sym) and letter_of(role) in _DEFINITE and len(set(_scripts(role))) < 2
        }

        def typed(node: Expr) -> Expr:
            is_definite = isinstance(node, Sym) and node.family in definite and len(set(_scripts(node))) < 2
            return altered(node, traits=frozenset({Trait.DEFINITE})) if is_definite else node

        return transform(recast(_parsed(self.wording)[0], self.players, tree), typed), transform(tree, typed)


@dataclass(frozen=True, eq=False)
class Statement:
    """A link as a candidate: the name that its chain begins with and a later member, or else a whole relation."""

    claim: Claim
    sides: tuple[Expr, Expr]
    relation: str

    @cached_property
    def clause(self) -> str:
        """The words that introduce it, and those in its name."""
        prose, number = self.claim.setting.page.prose, self.claim.setting.passage.number
        lead_in = prose.lead_in(number)
        words = lead_in if any(map(str.isalpha, lead_in)) else prose.before(number, 100).rpartition(DISPLAY)[2]
        names = (member for member in self.claim.setting.members()[: self.claim.second] if member and is_label(member))
        return " ".join([words, *words_in(walk(*names))])

    @cached_property
    def paragraph(self) -> str:
        """With the words shortly before it, and the heading that it stands under."""
        page, start = self.claim.setting.page, self.claim.setting.chain.span.start
        section = page.section_at(start)
        place = page.source.headings[section - 1].position if section else 0
        heading = page.source.prose[place : min(place + 100, start)].lstrip().partition("\n")[0] if section else ""
        return (
            f"{heading} {page.prose.before(self.claim.setting.passage.number, min(_NEAR, start - place))} {self.clause}"
        )

    @cached_property
    def named(self) -> list[Entry]:
        """Those that its own clause names come first."""
        entries = [entry for entry in _on_topic(self.claim.setting.page) if pattern(entry.cue).search(self.paragraph)]
        return sorted(entries, key=lambda entry: (not self.introduces(entry), not self.is_called(entry)))

    def introduces(self, entry: Entry) -> bool:
        return bool(pattern(entry.cue).search(self.clause))

    def rules_out(self, entry: Entry) -> bool:
        return bool(pattern(entry.unless).search(self.paragraph))

    def is_called(self, entry: Entry) -> bool:
        letter = letter_of(self.sides[0])
        is_word = len(letter) > 1 and letter.isalpha() and pattern(entry.cue).search(letter)
        return bool(self.relation or is_word or letter in entry.names)

    @property
    def others(self) -> list[Entry]:
        return [entry for entry in _on_topic(self.claim.setting.page) if entry not in self.named]

    @cached_property
    def tree(self) -> Expr:
        return tree_of(self.sides, self.relation)

    @cached_property
    def uses(self) -> list[Expr]:
        return roles_in(self.tree)

    def resembles(self, entry: Entry) -> bool:
        """It has about as many roles, and uses of them, as some wording."""
        count, roles = len(self.uses), len(self.casts.roles)
        return any(
            self._may_be(w) and abs(w.uses - count) <= 1 + count // 4 and abs(len(w.arities) - roles) <= (roles < 7)
            for w in entry.wordings
        )

    @cached_property
    def casts(self) -> Casts:
        return Casts(distinct_roles(self.tree))

    def matches(
        self, entries: Sequence[Entry], tree: Expr | None = None, casts: Casts | None = None
    ) -> Iterator[Match]:
        """Of its own tree, or of another with the given casts."""
        casts = casts or self.casts
        pairs = [(e, w) for e in entries for w in e.wordings if w.arities == casts.arities and self._may_be(w)]
        try:
            values = casts.fingerprints(tree or self.tree) if pairs else np.zeros((0, 2))
        except Unsupported:
            return
        with np.errstate(all="ignore"):
            ratios = values[:, 0] / values[:, 1]
        for entry, wording in pairs:
            first, second = wording.fingerprint
            for cast in np.flatnonzero(abs(ratios * second - first) < 1e-9 * abs(first)):
                roles = _parsed(wording)[1]
                players = {roles[place]: own for own, place in zip(casts.roles, casts.orders[:, cast], strict=True)}
                match = Match(entry, wording, players, Fraction(values[cast, 0] / first).limit_denominator(10**6))
                if _keeps_letters(match) and _keeps_indices({**players, members(wording.latex)[0]: self.sides[0]}):
                    yield match

    @cached_property
    def _has_limits(self) -> bool:
        return any(isinstance(node, Reduce) and node.upper for node in walk(self.sides[1]))

    @cached_property
    def _may_have_arrays(self) -> bool:
        return shows_arrays(self.tree) or any(is_func(node, "bars", "dot") for node in walk(self.tree))

    def _may_be(self, wording: Wording) -> bool:
        kinds = {_SIGNS.get(relation, "").replace(">", "<") for relation in (wording.relation, self.relation)}
        is_shaped = self._may_have_arrays or not wording.has_arrays
        return len(kinds) == 1 and is_shaped and not (wording.is_loose and self._has_limits)


def _keeps_letters(match: Match) -> bool:
    reserved = _COUNTS | {letter for letter in _RESERVED if any(letter in w.latex for w in match.entry.wordings)}
    heads = {node.head for node in walk(_parsed(match.wording)[0]) if isinstance(node, Call)}
    return (
        all(role == letter for role, letter in match.letters if letter in reserved or role in _COUNTS)
        and not {("p", "q"), ("q", "p")} <= match.letters
        and all(isinstance(player, Sym) for role, player in match.players.items() if role in heads)
    )


def _keeps_indices(players: dict[Expr, Expr]) -> bool:
    """If μ_i and μ_j are played by m_1 and m_2, then P_i is not played by P_2, nor Σ by S_1."""
    scripts = [(_scripts(role), _scripts(player)) for role, player in players.items()]
    pairs = {pair for ours, theirs in scripts if len(ours) == len(theirs) for pair in zip(ours, theirs, strict=True)}
    taken = {theirs for ours, theirs in pairs if not isinstance(ours, Label)}
    return not any(not ours and taken.intersection(theirs) for ours, theirs in scripts[:-1]) and not any(
        (first[0], second[1]) in pairs or (second[0], first[1]) in pairs
        for first, second in combinations(pairs, 2)
        if first[0] != second[0] and first[1] != second[1]
    )


def _scripts(role: Expr) -> list[Expr]:
    if isinstance(role, Sym):
        return [script for script in (*role.indices, *role.upper) if script not in (*SLOTS, Label("|"), ZERO)]
    return [role.right] if isinstance(role, Rel) else [script for part in children(role) for script in _scripts(part)]


def on_its_range(value: Expr) -> Expr:
    """The first case, where the other is zero."""
    return value.args[0] if is_func(value, "cases") and value.args[2:3] == (ZERO,) and len(value.args) < 5 else value


@lru_cache(maxsize=64)
def statement_of(claim: Claim) -> Statement | None:
    """None unless the words name a formula, and the link can be fingerprinted."""
    if claim.relation not in _SIGNS or not claim.is_readable:
        return None
    first, (left, right) = claim.setting.members()[0], claim.sides
    name = left if is_label(left) else first
    is_definition = _SIGNS[claim.relation] == "=" and name is not None and is_label(name)
    if is_definition and is_role(right):
        return None
    statement = (
        Statement(claim, (name or left, on_its_range(right)), "")
        if is_definition
        else Statement(claim, (left, right), claim.relation)
    )
    try:
        return statement if statement.named and statement.casts.roles else None
    except Unsupported:
        return None
