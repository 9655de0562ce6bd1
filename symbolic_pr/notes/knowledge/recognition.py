"""Which named formula a link states, if the words around it name one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache

import numpy as np

from ...catalog.entries import Entry, Wording, catalog
from ...errors import Unsupported
from ...expr.nodes import ZERO, Call, Expr, Label, Operator, Reduce, Sym
from ...expr.walk import is_func, walk
from ...memory import cached_property
from ..model.chance import is_statistic, operands
from ..model.claim import Claim, of_claim
from ..model.page import Page, of_whole_page
from ..model.standard import distribution_of, members
from ..prose.sentences import DISPLAY, INLINE
from .casting import OPTIMA, SIGNS, Match, is_label, letter_of, parsed, shows_arrays, tree_of
from .roles import Casts, distinct_roles, is_role, roles_in

_NEAR = 260
NAMELESS = Sym("?name")


@cache
def pattern(words: str) -> re.Pattern[str]:
    return re.compile(words or "(?!)", re.IGNORECASE | re.ASCII | re.DOTALL)


@of_whole_page
def _on_topic(page: Page) -> list[Entry]:
    return _entries_for(page.prose.text.lower() + " ".join(words_in(page.nodes)))


@lru_cache(maxsize=1)
def _entries_for(text: str) -> list[Entry]:
    """The words stay the same from one claim under a given to the next, and through the edit of a formula."""
    topics = {topic for topic in {entry.topic for entry in catalog()} if pattern(topic).search(text)}
    return [entry for entry in catalog() if entry.topic in topics and entry.wordings]


def words_in(nodes: Sequence[Expr]) -> list[str]:
    """The names in formulas that are words, as in g_{MQDF} or recall, and those of laws."""
    symbols = (node for node in nodes if isinstance(node, Sym))
    labels = ((s.name, "".join(i.text for i in s.indices if isinstance(i, Label))) for s in symbols)
    words = [word for pair in labels for word in pair if len(word) > 1 and word[0].isalpha()]
    stated = (distribution_of(node, 1) or distribution_of(node) for node in nodes if isinstance(node, Call))
    return list(dict.fromkeys([*words, *(f"{each.law.title} distribution" for each in stated if each and each.law)]))


@dataclass(frozen=True, eq=False)
class Statement:
    """A link as a candidate: the name that its chain begins with and a later member, or else a whole relation."""

    claim: Claim
    sides: tuple[Expr, Expr]
    relation: str

    @cached_property
    def clause(self) -> str:
        """The words that introduce it, with those in its name and the laws stated among them."""
        prose, number = self.claim.setting.page.prose, self.claim.setting.passage.number
        lead_in = prose.lead_in(number)
        words = lead_in if any(map(str.isalpha, lead_in)) else prose.before(number, _NEAR).rpartition(DISPLAY)[2]
        names = (member for member in self.claim.setting.members()[: self.claim.second] if member and is_label(member))
        inline = self.claim.setting.page.passages[number - words.count(INLINE) : number]
        laws = (
            chain.members[-1].read()
            for each in inline
            for chain in each.chains
            if chain.relations[-1:] and chain.relations[-1].text == "∼"
        )
        return " ".join([words, *words_in(walk(*names, *filter(None, laws)))])

    @cached_property
    def paragraph(self) -> str:
        """With the words shortly before it, and the heading that it stands under."""
        page, start = self.claim.setting.page, self.claim.setting.chain.span.start
        heading, reach = page.heading_over(start, _NEAR)
        return f"{heading} {page.prose.before(self.claim.setting.passage.number, reach)} {self.clause}"

    @cached_property
    def named(self) -> list[Entry]:
        """Those that its own clause names come first."""
        topical = _on_topic(self.claim.setting.page)
        cues = {cue for cue in {entry.cue for entry in topical} if pattern(cue).search(self.paragraph)}
        entries = [entry for entry in topical if entry.cue in cues]
        return sorted(entries, key=lambda entry: (not self.introduces(entry), not self.is_called(entry)))

    def introduces(self, entry: Entry) -> bool:
        return bool(pattern(entry.cue).search(self.clause))

    def rules_out(self, entry: Entry) -> bool:
        return bool(pattern(entry.unless).search(self.paragraph)) or self._is_of_another_variable(entry)

    def _is_of_another_variable(self, entry: Entry) -> bool:
        """What is known of E[X] is not said of E[X²]."""
        name = self.sides[0]
        if self.relation or not isinstance(name, Call) or not is_statistic(name):
            return False
        is_plain = all(isinstance(arg, Sym) for arg in operands(name)[0])
        return not is_plain and is_statistic(members(entry.wordings[0].latex)[0])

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
                roles = parsed(wording)[1]
                players = {roles[place]: own for own, place in zip(casts.roles, casts.orders[:, cast], strict=True)}
                match = Match(entry, wording, players, Fraction(values[cast, 0] / first).limit_denominator(10**6))
                if match.keeps_letters() and match.keeps_indices(self.sides[0]):
                    yield match

    @cached_property
    def _has_limits(self) -> bool:
        return any(isinstance(node, Reduce) and node.upper for node in walk(self.sides[1]))

    @cached_property
    def _may_have_arrays(self) -> bool:
        return shows_arrays(self.tree) or any(is_func(node, "bars", "dot") for node in walk(self.tree))

    def _may_be(self, wording: Wording) -> bool:
        kinds = {SIGNS.get(relation, "").replace(">", "<") for relation in (wording.relation, self.relation)}
        is_shaped = self._may_have_arrays or not wording.has_arrays
        return len(kinds) == 1 and is_shaped and not (wording.is_loose and self._has_limits)


def on_its_range(value: Expr) -> Expr:
    """The only case that is not zero."""
    cases = [case for case in value.args[::2] if case != ZERO] if is_func(value, "cases") else []
    return cases[0] if len(cases) == 1 else value


def value_in(claim: Claim, side: Expr) -> Expr:
    """Without the maximum that a formula on its own is put under."""
    is_objective = claim.first == claim.second and isinstance(side, Operator) and side.name in OPTIMA
    return on_its_range(side.body if is_objective and isinstance(side, Operator) else side)


@of_claim
def statement_of(claim: Claim) -> Statement | None:
    """None unless the words name a formula. A formula without a relation is a claim of one member with itself."""
    if claim.relation not in SIGNS or not claim.is_readable:
        return None
    first, (left, right) = claim.setting.members()[0], claim.sides
    name = NAMELESS if claim.first == claim.second else left if is_label(left) else first
    is_definition = SIGNS[claim.relation] == "=" and name is not None and is_label(name)
    if is_definition and is_role(right):
        return None
    statement = (
        Statement(claim, (name or left, value_in(claim, right)), "")
        if is_definition
        else Statement(claim, (left, right), claim.relation)
    )
    try:
        return statement if statement.named and statement.casts.roles else None
    except Unsupported:
        return None
