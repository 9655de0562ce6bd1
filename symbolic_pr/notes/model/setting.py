"""A chain where it stands: its members under each reading, its mood, and what is known there."""

import re
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from ...expr.nodes import Expr, Span
from ...latex.chains import Chain
from ...latex.parser import Reach
from ...latex.tokens import texts_in
from ...memory import cached_property
from ..prose.mood import Mood
from .binding import Binder
from .conventions import USUAL, Choices, Convention, Option, Options
from .facts import Facts, Scope
from .page import Page, Passage

Result = TypeVar("Result")
_RANKED = re.compile(r"[A-Z]_\s*\{\s*(?:\\left)?\(")


class Setting:
    def __init__(self, page: Page, passage: Passage, chain: Chain, facts: Facts) -> None:
        self.page, self.passage, self.chain = page, passage, chain
        self.scope = Scope(facts, chain.span, page.cited_by(passage))
        # To be read only within its own formula, which a check after an edit compares as a whole.
        self.math = page.source.math
        self._bound: dict[Options, list[Expr | None]] = {}
        self._memory: dict[Hashable, Any] = {}
        # The conventions that the usual reading of each member depends on.
        self.asked: list[list[Option]] = []

    @cached_property
    def mood(self) -> Mood:
        """What follows an arrow in a display is a conclusion, whatever the sentence says."""
        mood = self.page.mood(self.passage)
        return Mood.ASSERTED if self.chain.lead == "⇒" and mood is not Mood.QUOTED else mood

    def members(self, options: Options = USUAL) -> list[Expr | None]:
        if options not in self._bound:
            if options and (usual := self.members()) and not options & self._of_binding:
                return usual
            reach = (
                Reach.TIGHT
                if Convention.TIGHT in options
                else Reach.WIDE
                if Convention.WIDE in options
                else Reach.USUAL
            )
            trees = [member.read(reach) for member in self.chain.members]
            plain = options - {Convention.TIGHT, Convention.WIDE}
            if plain != options and trees == [member.read() for member in self.chain.members]:
                return self._bound.setdefault(options, self.members(plain))
            binder = Binder(self.page, [tree for tree in trees if tree is not None], Choices(options), self.passage)
            bound = []
            for tree in trees:
                binder.choose = Choices(options)
                bound.append(None if tree is None else binder.bind(tree))
                if options == USUAL:
                    self.asked.append(list(binder.choose.asked))
            self._bound[options] = bound
        return self._bound[options]

    @cached_property
    def _of_binding(self) -> Options:
        """The options that could change its members."""
        return frozenset({Convention.TIGHT, Convention.WIDE}).union(*self.asked)

    def shared(self, key: Hashable, make: Callable[[], Result]) -> Result:
        """Made once for the views of its links, and dropped with them."""
        if (found := self._memory.get(key, self)) is self:
            found = self._memory[key] = make()
        return cast("Result", found)

    def forget(self) -> None:
        """All but the usual reading, which later chains need."""
        self._memory.clear()
        self._bound = {options: members for options, members in self._bound.items() if options == USUAL}

    def bind(self, tree: Expr) -> Expr:
        """A tree that is no member, in the usual reading."""
        return Binder(self.page, [tree], Choices(), self.passage).bind(tree)

    @property
    def words(self) -> str:
        """Those of its sentence, of one that carries on, and of the reasons in its formula."""
        prose, number = self.page.prose, self.passage.number
        return prose.lead_in(number) + prose.follow_up(number) + self._reasons

    @cached_property
    def _reasons(self) -> str:
        return "".join(f" {words}" for words in texts_in(self.text(self.passage.formula.span)))

    @property
    def has_a_rank(self) -> bool:
        """As X_{(1)}, which is read as X_1 but has another law."""
        return bool(_RANKED.search(self.text(self.chain.span)))

    def text(self, span: Span) -> str:
        return " ".join(self.math[span.start : span.end].split())
