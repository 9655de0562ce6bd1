"""What the words beside an inline formula say of its symbols: "the symmetric matrix $A$", "$U$ 是正交矩阵"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from ..expr.nodes import ONE, ORTHOGONAL, Const, Expr, Func, Num, Shape, Sym, Trait
from ..reading.declared import MATRIX, SQUARE, is_capital
from .document import Document, Passage
from .lexicon import ANY_TERM, TERMS, WORDS, Term
from .source import FORMULA

_REACH = 120
_PIECE = re.compile(rf"{FORMULA}+|[A-Za-z]+|\S")
_DIMENSIONAL = re.compile(r"\s*(?:-?\s?dimensional|-vectors?|维|(阶))")


@dataclass(frozen=True)
class Description:
    """`unmodelled` marks an assumption that samples cannot meet, and `unknown` words that the lexicon lacks."""

    shape: Shape | None = None
    traits: frozenset[Trait] = frozenset()
    unmodelled: bool = False
    unknown: bool = False

    def __or__(self, other: "Description") -> "Description":
        return Description(
            sharper(self.shape, other.shape),
            self.traits | other.traits,
            self.unmodelled or other.unmodelled,
            self.unknown or other.unknown,
        )


def sharper(first: Shape | None, second: Shape | None) -> Shape | None:
    """The second, unless it only repeats the first more vaguely."""
    if first is None or second is None:
        return first or second
    is_vague = all(size == ONE or (isinstance(size, Sym) and size.name[0] == "?") for size in second)
    is_alike = [size == ONE for size in first] == [size == ONE for size in second]
    return first if is_vague and is_alike and not (first == MATRIX and second == SQUARE) else second


def subjects(passage: Passage) -> list[Sym]:
    """The symbols that a formula is about: those it lists, declares or defines."""
    members = [m for chain in passage.chains for m in (*chain.listed_before, chain.members[0])]
    exprs = [member.expr for member in members if member.expr != Const("dots")]
    symbols = [expr for expr in exprs if isinstance(expr, Sym)]
    is_list = len(passage.chains) == 1 or not any(chain.relations for chain in passage.chains)
    return (symbols if is_list else symbols[:1]) if len(symbols) == len(exprs) else []


def size_of(expr: Expr | None) -> Shape | None:
    return Shape(*expr.args) if isinstance(expr, Func) and expr.name == "times" else None


def descriptions(document: Document) -> Iterator[tuple[Passage, Description]]:
    reader = _Reader(document)
    groups = list(reader.groups())
    for group, following in zip_longest(groups, groups[1:]):
        before, is_plural = reader.before(group[0])
        is_owned = following and reader.prose[group[-1].formula.outer.end : following[0].formula.outer.start] == " of "
        after, is_shared = reader.after((following if is_owned else group)[-1])
        if reader.is_possessor(group[0]):
            after = Description()
        for passage in group:
            takes_after = passage is group[-1] or is_shared
            takes_before = passage is group[0] or (is_plural and not (takes_after and after.shape))
            description = (before if takes_before else Description()) | (after if takes_after else Description())
            if description.traits >= ORTHOGONAL and not any(map(is_capital, subjects(passage))):
                # Orthogonal vectors are perpendicular to each other.
                description = replace(description, traits=description.traits - ORTHOGONAL, unmodelled=True)
            is_whole = all(is_capital(symbol) and len(symbol.indices) < 2 for symbol in subjects(passage))
            if (
                is_whole
                and not description.shape
                and (Trait.SYMMETRIC in description.traits or description.traits >= ORTHOGONAL)
            ):
                description = replace(description, shape=SQUARE)
            if description != Description():
                yield passage, description


class _Reader:
    def __init__(self, document: Document) -> None:
        self.prose = document.source.prose
        self.passages = document.passages
        self.starting_at = {passage.formula.outer.start: passage for passage in self.passages}

    def groups(self) -> Iterator[list[Passage]]:
        """Formulas that are listed together, as in "$A$, $B$ and $C$"."""
        group: list[Passage] = []
        for passage in self.passages:
            is_size = self._size_at(passage.formula.outer.start) is not None
            if is_size or not subjects(passage):
                continue
            between = self.prose[group[-1].formula.outer.end : passage.formula.outer.start] if group else ""
            if group and not WORDS["conjunction"].fullmatch(between.strip()):
                yield group
                group = []
            group.append(passage)
        if group:
            yield group

    def _size_at(self, position: int) -> tuple[Description, int] | None:
        """A formula that gives a size: "$n \\times p$", "$d$-dimensional"."""
        passage = self.starting_at.get(position)
        if passage is None or len(passage.exprs) != 1 or passage.chains[0].relations:
            return None
        expr, end = passage.exprs[0], passage.formula.outer.end
        if shape := size_of(expr):
            return Description(shape), end
        if isinstance(expr, Sym | Num) and (match := _DIMENSIONAL.match(self.prose, end)):
            return Description(Shape(expr, expr if match[1] else ONE)), match.end()
        return None

    def _phrase(self, start: int, limit: int) -> tuple[Description, int]:
        """The longest run of known words from `start`, and where it ends."""
        found, position = Description(), start
        while piece := _PIECE.search(self.prose, position, limit):
            at = piece.start()
            term = self._term(at, limit)
            if size := self._size_at(at):
                found, position = found | size[0], size[1]
            elif term:
                found, position = found | Description(term[0].shape, term[0].traits, term[0].unmodelled), term[1].end()
            elif filler := WORDS["filler"].match(self.prose, at, limit):
                position = filler.end()
            elif piece[0] in "*_" or (
                piece[0] == "," and WORDS["filler"].match(self.prose, at + 2) is None and self._term_at(at + 2)
            ):
                position = piece.end()
            else:
                break
        return found, position

    def _term(self, position: int, limit: int) -> tuple[Term, re.Match[str]] | None:
        if not ANY_TERM.match(self.prose, position, limit):
            return None
        return next((term, match) for term in TERMS if (match := term.pattern.match(self.prose, position, limit)))

    def _term_at(self, position: int) -> bool:
        return bool(ANY_TERM.match(self.prose, position))

    def before(self, passage: Passage) -> tuple[Description, bool]:
        """The words that end at the formula, and whether they may describe a whole list."""
        end = passage.formula.outer.start
        previous = ""
        for piece in _PIECE.finditer(self.prose, max(end - _REACH, 0), end):
            found, stop = self._phrase(piece.start(), end)
            rest = self.prose[stop:end].strip()
            if stop > piece.start() and (not rest or WORDS["copula"].fullmatch(rest)):
                phrase = self.prose[piece.start() : stop]
                # In "$A$ is symmetric and $B$ ..." the words belong to A.
                is_taken = WORDS["copula"].fullmatch(previous) or re.search(r"(?:and|with|,|且|的)$", phrase)
                if WORDS["negation"].fullmatch(previous) or (is_taken and not phrase.endswith(("vectors", "matrices"))):
                    break
                return found, phrase.endswith("s") or not phrase.isascii()
            previous = piece[0]
        return Description(), False

    def is_possessor(self, passage: Passage) -> bool:
        """In "the covariance of $X$ is diagonal" it is not X that is diagonal."""
        start = passage.formula.outer.start
        return bool(WORDS["possessive"].fullmatch("".join(self.prose[max(start - 12, 0) : start].split()[-1:])))

    def after(self, passage: Passage) -> tuple[Description, bool]:
        start = passage.formula.outer.end
        piece = _PIECE.search(self.prose, start, start + 3)
        copula = piece and WORDS["copula"].match(self.prose, piece.start())
        found, stop = self._phrase(copula.end() if copula else start, start + _REACH)
        following = self.prose[stop : stop + 20].lstrip(" ")
        is_complete = not following[:1].isalpha()
        if not copula:
            # "with $S$ diagonal", but not "$x$ and the matrix $A$".
            is_adjective = is_complete and following[:1] != FORMULA and stop > start and self._term_at(start + 1)
            return found if is_adjective else Description(), True
        joints = list(re.compile(r"\b(?:and|with)\b").finditer(self.prose, start, stop))
        if following[:1] == FORMULA and joints:
            found = self._phrase(copula.end(), joints[-1].start())[0]
        is_owned = copula[0].startswith("ha") and following[:1] == FORMULA and not joints
        if is_owned or re.match(r",? ?respectively", following):
            return Description(unknown=not is_owned), True
        is_unknown = (
            not is_complete and not re.match(r"let\b|\w+ \ue000", following) and not self.prose.endswith("and", 0, stop)
        )
        return replace(found, unknown=is_unknown), bool(WORDS["plural"].fullmatch(copula[0]))
